//! Keeps the renderer from reusing GPU memory that another library's kernels may still read.
//!
//! A library lets go of a tensor when its last reference dies, although kernels that read it may
//! still be queued. They need not be on the stream that it named on taking the tensor, and that
//! stream may be gone by then. So returned layers are kept until the whole GPU has caught up.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::CudaContext;
use weft::Layer;

/// The host waits for the GPU once this many layers, or this many bytes, have been returned.
const MOST_LAYERS: usize = 256;
const MOST_BYTES: usize = 128 << 20;

static RETURNED: Mutex<Vec<Layer>> = Mutex::new(Vec::new());

/// A layer that another library holds.
pub struct Loan(pub Layer);

impl Drop for Loan {
    fn drop(&mut self) {
        if self.0.gpu().is_none() {
            return;
        }
        let mut returned = RETURNED.lock().unwrap_or_else(PoisonError::into_inner);
        returned.push(self.0.clone());
        if returned.len() >= MOST_LAYERS || returned.iter().map(bytes).sum::<usize>() >= MOST_BYTES
        {
            for gpu in BTreeSet::from_iter(returned.iter().filter_map(Layer::gpu)) {
                // After a fault nothing runs any more, so the memory is free either way.
                let _ = CudaContext::new(gpu).and_then(|context| context.synchronize());
            }
            returned.clear();
        }
    }
}

fn bytes(layer: &Layer) -> usize {
    layer.shape().iter().product::<usize>() * layer.element().bytes()
}
