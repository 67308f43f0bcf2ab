//! Small values that the host and kernels exchange with no copy.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Pod;

use super::{Buffer, Processor};
use crate::abi::Address;
use crate::error::Result;

/// One value in pinned host memory, which kernels can address. It starts as zeros.
pub(crate) struct Mailbox<T> {
    buffer: Buffer,
    value: PhantomData<T>,
}

impl<T: Pod> Mailbox<T> {
    /// `purpose` names the value in an error.
    pub fn new(processor: &Processor, purpose: &str) -> Result<Self> {
        let buffer = Buffer::on_host::<T>(processor, 1, purpose)?;
        // SAFETY: the buffer is host memory with room for a `T`, and nothing else knows it yet.
        unsafe { buffer.pointer::<T>().write(T::zeroed()) };
        Ok(Self { buffer, value: PhantomData })
    }

    pub fn address(&self) -> Address {
        self.buffer.address()
    }

    /// For a kernel to add to.
    pub fn write(&mut self, value: T) {
        // SAFETY: as in `read`.
        unsafe { self.buffer.pointer::<T>().write_volatile(value) }
    }

    /// The value that a kernel last wrote.
    pub fn read(&self) -> T {
        // SAFETY: the buffer holds a `T`. Whoever launches a kernel that writes it promises to
        // leave it alone until that kernel has run.
        unsafe { self.buffer.pointer::<T>().read_volatile() }
    }
}

impl Mailbox<u32> {
    /// Kernels that are already queued, or running, may see the new value.
    pub fn publish(&self, value: u32) {
        // SAFETY: the buffer holds one aligned word.
        unsafe { AtomicU32::from_ptr(self.buffer.pointer()) }.store(value, Ordering::SeqCst);
    }
}
