//! Keeps the renderer from reusing GPU memory that another library's kernels may still read.
//!
//! A library lets go of a tensor when its last reference dies, although kernels that read it may
//! still be queued. They need not be on the stream that it named on taking the tensor, and that
//! stream may be gone by then. So returned layers are kept until the whole GPU has caught up.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::{CudaContext, CudaEvent, DriverError, sys};
use weft::Layer;

/// A batch is full with this many layers, or this many bytes.
const MOST_LAYERS: usize = 128;
const MOST_BYTES: usize = 64 << 20;

/// The batch that is filling, and the one before it.
static RETURNED: Mutex<[Batch; 2]> = Mutex::new([Batch::EMPTY; 2]);

/// A layer that another library holds.
pub struct Loan(pub Layer);

impl Drop for Loan {
    fn drop(&mut self) {
        if self.0.gpu().is_none() {
            return;
        }
        let [filling, full] = &mut *RETURNED.lock().unwrap_or_else(PoisonError::into_inner);
        filling.bytes += self.0.shape().iter().product::<usize>() * self.0.element().bytes();
        filling.layers.push(self.0.clone());
        if filling.layers.len() >= MOST_LAYERS || filling.bytes >= MOST_BYTES {
            filling.close();
            *full = std::mem::replace(filling, Batch::EMPTY);
        }
    }
}

/// Returned layers. Dropping them waits for the fences, which a GPU has mostly long since passed.
struct Batch {
    fences: Vec<CudaEvent>,
    layers: Vec<Layer>,
    bytes: usize,
}

// After a fault nothing runs any more, so the memory is free whatever the driver answers.
impl Batch {
    const EMPTY: Self = Self { fences: Vec::new(), layers: Vec::new(), bytes: 0 };

    fn close(&mut self) {
        let gpus = BTreeSet::from_iter(self.layers.iter().filter_map(Layer::gpu));
        self.fences.extend(gpus.into_iter().filter_map(|gpu| fence(gpu).ok()?));
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.fences.iter().for_each(|fence| _ = fence.synchronize());
    }
}

/// An event behind all that a GPU's streams hold now. Drivers before CUDA 12.5 cannot record one, so
/// with them this waits for all that, and the GPU runs dry.
#[expect(unsafe_code, reason = "it calls the driver")]
fn fence(gpu: usize) -> Result<Option<CudaEvent>, DriverError> {
    type Record = extern "C" fn(sys::CUcontext, sys::CUevent) -> std::ffi::c_int;
    let context = CudaContext::new(gpu)?;
    let event = context.new_event(None)?;
    // SAFETY: a layer on a GPU has loaded the driver, and that is the function's type.
    let record = unsafe { sys::culib().get::<Record>(b"cuCtxRecordEvent") };
    match record.map(|record| record(context.cu_ctx(), event.cu_event())) {
        Ok(0) => Ok(Some(event)),
        _ => context.synchronize().map(|()| None),
    }
}
