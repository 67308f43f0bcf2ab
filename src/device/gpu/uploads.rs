//! The stream that copies from the host go on.
//!
//! The default stream would not do. It is PyTorch's too, and may be waiting for a frame of the last
//! scene while the next is uploaded.

use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys::CUstream;

use crate::abi::Address;
use crate::error::Result;

/// Every method needs the GPU's context to be bound, and so does dropping it.
pub(super) struct Uploads(CUstream);

// SAFETY: the driver lets any thread that has bound the context use the handle.
unsafe impl Send for Uploads {}
// SAFETY: as above; its calls are thread-safe.
unsafe impl Sync for Uploads {}

impl Uploads {
    pub fn new() -> Result<Self> {
        Ok(Self(result::stream::create(StreamKind::NonBlocking)?))
    }

    /// # Safety
    /// `to` must have room for `bytes`, and no other stream may use it before `finish`. Bytes in
    /// pinned memory must stay as they are until then; others have been read when this returns.
    pub unsafe fn begin(&self, to: Address, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { result::memcpy_htod_async(to, bytes, self.0) }?)
    }

    /// Blocks the host until all that were begun have arrived.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the handle is alive.
        Ok(unsafe { result::stream::synchronize(self.0) }?)
    }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        // SAFETY: this owns the handle.
        let _ = unsafe { result::stream::destroy(self.0) };
    }
}
