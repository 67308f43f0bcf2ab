//! What the post stream is asked to do for one frame.

use super::{Planes, Temporal};
use crate::scene::Look;

/// When a frame is made, and on which stream.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) enum Timing {
    /// All on the trace stream, after the launches that are queued.
    Serial,
    /// The snapshot likewise, and the rest on the post stream.
    AtOnce,
    /// All on the post stream, in the tail of the launch that is being queued.
    InTail,
}

impl Timing {
    /// How many of a frame's stages, from the snapshot on, are on the trace stream.
    pub fn stages_on_trace_stream(self) -> usize {
        match self {
            Self::Serial => usize::MAX,
            Self::AtOnce => 1,
            Self::InTail => 0,
        }
    }
}

/// What to make of a snapshot.
#[derive(Clone)]
pub(in crate::render) struct PostOrder {
    pub look: Look,
    pub planes: Planes<bool>,
    pub on_device: bool,
    pub is_preview: bool,
    pub timing: Timing,
    /// Whether the planes are made but left on the device, to measure the kernels alone.
    pub uncopied: bool,
    /// `Off` if this frame is not blended with earlier ones.
    pub temporal: Temporal,
}
