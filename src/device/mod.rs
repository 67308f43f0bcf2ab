//! Devices: their memory, streams, kernels and tracers, and the libraries that run on them.
//!
//! A [`Processor`] gives memory, streams, events and kernels, on a GPU or on the CPU. A [`Backend`]
//! adds the one thing in which `optix`, `cuda` and `cpu` differ: how rays find surfaces. All is safe
//! to call except queuing work, whose memory the caller must keep alive until the stream has run it.

#![allow(unsafe_code)]

mod compiler;
mod cpu;
mod cuda;
mod diagnosis;
mod gpu;
mod images;
pub(crate) mod kernels;
mod mailbox;
mod memory;
pub(crate) mod nvtx;
pub(crate) mod oidn;
mod optix;
mod own_bvh;
pub(crate) mod platform;
mod pool;
#[cfg(test)]
mod probe;
mod processor;
mod scene;
mod selection;
mod stream;
mod tensor_cores;
mod tracer;

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use diagnosis::{Finding, diagnose};
pub(crate) use images::Images;
pub(crate) use mailbox::Mailbox;
pub(crate) use memory::{Buffer, Bytes};
pub(crate) use optix::OptixDenoiser;
pub(crate) use pool::{Lease, Pool};
#[cfg(test)]
pub(crate) use probe::Probe;
pub(crate) use processor::{Kernel, Processor};
pub(crate) use scene::DeviceScene;
pub use scene::Preloaded;
pub use selection::{BackendKind, Device};
pub(crate) use stream::{Clock, Event, Interval, Role, Stream};
pub(crate) use tensor_cores::TensorCores;
pub(crate) use tracer::{Tracer, Tracers};

use self::compiler::{Programs, Variant};
use crate::abi::{self, Address};
use crate::error::Result;
use crate::prepare::{BlockData, Change, Hull, Placement};

/// No lock here guards anything that a panic could leave half changed.
pub(crate) fn locked<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The cell's value, which is made if it has none. Threads that race may each make one.
fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// A way of tracing rays.
trait Backend: Send + Sync {
    /// `uploaded` points to the device's copy of `block`, where the vertices of its poses follow each other.
    fn accelerate_block(
        &self,
        block: &BlockData,
        uploaded: &abi::Block,
        earlier: Option<Earlier>,
    ) -> Result<Acceleration>;

    /// What rays start from. With no placements, that is the first block alone. `earlier` is what
    /// they started from in the previous scene.
    fn accelerate_scene(
        &self,
        blocks: &[&Acceleration],
        placements: &[Placement],
        features: u32,
        earlier: Option<&Acceleration>,
    ) -> Result<Acceleration>;

    /// Compiles the tracing kernels, which on a GPU may take seconds.
    fn compile(&self, variant: Variant) -> Result<Arc<dyn Programs>>;

    /// The same, without holding up other threads' launches or compilations.
    fn compile_in_background(&self, variant: Variant) -> Result<Arc<dyn Programs>> {
        self.compile(variant)
    }
}

/// An acceleration structure, with the memory that its addresses and handles describe.
struct Acceleration {
    memory: Vec<Buffer>,
    hull: Hull,
    /// For weft's own BVH: its arrays, and the most nodes between its root and a leaf. OptiX has
    /// only a list of its custom primitives.
    nodes: Address,
    primitives: Address,
    depth: u32,
    /// For a deforming block, those arrays in each slice of the shutter's time.
    slices: Vec<abi::Slice>,
    /// For OptiX: the handles over triangles (or instances) and over custom primitives; 0 for none.
    handles: [u64; 2],
    /// `None` if it was built in a way that rules out refitting.
    refits: Option<Refits>,
    /// A GPU's [`Bvh`](crate::prepare::Bvh) that an edit has made, so that the next need not download it.
    host_copy: Option<Box<dyn Any + Send + Sync>>,
}

/// What tells when a structure has been refitted for long enough.
#[derive(Clone, Copy, Default)]
struct Refits {
    count: u32,
    /// For weft's own BVH: [`Bvh::looseness`](crate::prepare::Bvh::looseness) when it was built.
    first_looseness: f32,
}

impl Refits {
    fn one_more(self) -> Self {
        Self { count: self.count + 1, ..self }
    }
}

/// A structure over the same triangles, of which a backend may adapt a copy in place of building one.
#[derive(Clone, Copy)]
struct Earlier<'a> {
    structure: &'a Acceleration,
    change: Change,
}

impl Acceleration {
    fn empty(hull: Hull) -> Self {
        Self {
            memory: Vec::new(),
            hull,
            nodes: 0,
            primitives: 0,
            depth: 0,
            slices: Vec::new(),
            handles: [0; 2],
            refits: None,
            host_copy: None,
        }
    }

    fn bytes(&self) -> usize {
        self.memory.iter().map(Buffer::bytes).sum()
    }

    /// The same structure, for an owner that also keeps this one alive.
    fn alias(&self) -> Self {
        Self { memory: Vec::new(), slices: Vec::new(), host_copy: None, ..*self }
    }
}
