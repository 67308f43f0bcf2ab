//! Sharing a GPU between tracing and the post stream.
//!
//! A launch holds every multiprocessor until it runs out of paths to start, whatever the streams'
//! priorities. Its last few paths then leave most of the GPU idle, and that tail is where post work
//! costs least. The next launch would shut that work out again, so it waits for what is left.

use super::Tracing;
use crate::abi;
use crate::device::{Event, Processor, Stream};
use crate::error::Result;

/// The events by which the two streams take turns.
pub(super) struct Handover {
    /// The latest launch has cleared `Control::in_tail`.
    pub launch_begun: Event,
    /// The kernels of the latest frame have run.
    pub frame_made: Event,
}

impl Handover {
    pub fn new(processor: &Processor) -> Result<Self> {
        Ok(Self { launch_begun: Event::new(processor)?, frame_made: Event::new(processor)? })
    }
}

impl Tracing {
    /// Makes later work on `post` wait for the tail of the launch that is being queued.
    ///
    /// # Safety
    /// It must be called from the `beside` of `launch`, which must then make the trace stream wait for
    /// some of that later work.
    pub unsafe fn await_tail(&self, post: &Stream) -> Result<()> {
        let flag = self.launch.control + std::mem::offset_of!(abi::Control, in_tail) as u64;
        post.wait(&self.handover.launch_begun)?;
        // SAFETY: the launch sets the flag, and by the caller's promise the next cannot yet clear it.
        unsafe { post.wait_for_flag(flag) }
    }

    /// Makes a GPU's later launches wait for all that `post` holds now.
    pub fn yield_to(&self, post: &Stream) -> Result<()> {
        if self.device.processor.is_gpu() { post.record(&self.handover.frame_made) } else { Ok(()) }
    }
}
