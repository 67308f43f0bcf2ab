//! Memory that kernels can address. Each allocation has one owner, which frees it.

use std::alloc::Layout;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::gpu::Gpu;
use super::processor::Processor;
use crate::abi::Address;
use crate::error::{Error, Result};

/// Enough for any type of the shaders, and a cache line.
const ALIGNMENT: usize = 64;

/// An amount of memory, as messages give it.
pub(crate) struct Bytes(pub usize);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1_000_000 => write!(f, "{} kB", self.0.div_ceil(1000)),
            1_000_000..1_000_000_000 => write!(f, "{:.0} MB", self.0 as f64 / 1e6),
            _ => write!(f, "{:.1} GB", self.0 as f64 / 1e9),
        }
    }
}

fn no_host_room_for(purpose: String) -> Error {
    Error::Device(format!(
        "out of memory: the host has no room for {purpose}; use a smaller frame or scene"
    ))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Residence {
    Device,
    /// On the device too. If it is small, it serves a later scene in place of being freed.
    Scene,
    /// Pinned, and addressable from the device too.
    Host,
}

pub(crate) struct Buffer {
    /// `None` for ordinary host memory, which is all that the cpu backend has.
    owner: Option<(Arc<Gpu>, Residence)>,
    address: Address,
    bytes: usize,
}

impl Buffer {
    /// Room for `count` values, with unspecified contents. `purpose` names them in an error.
    pub fn new<T>(processor: &Processor, count: usize, purpose: &str) -> Result<Self> {
        Self::allocate(processor, Residence::Device, count * size_of::<T>(), purpose)
    }

    /// Pinned host memory, which kernels can address too.
    pub fn on_host<T>(processor: &Processor, count: usize, purpose: &str) -> Result<Self> {
        Self::allocate(processor, Residence::Host, count * size_of::<T>(), purpose)
    }

    /// Host memory that only copies touch. Where pinned memory is scarce, as under WSL2, it is
    /// pageable, and queuing a copy to it waits for that copy.
    pub fn for_copies<T>(processor: &Processor, count: usize, purpose: &str) -> Result<Self> {
        match Self::on_host::<T>(processor, count, purpose) {
            Err(Error::Unavailable { .. }) => Self::pageable(count * size_of::<T>(), purpose),
            pinned => pinned,
        }
    }

    /// A device copy of `values`. It waits for the copy, so it has no place inside the loop.
    pub fn of<T: Pod>(processor: &Processor, values: &[T], purpose: &str) -> Result<Self> {
        Self::new::<T>(processor, values.len(), purpose)?.filled(values)
    }

    /// Like `new`, for a scene or the building of one. Dropping it does not wait for the GPU, and its
    /// memory may be written again at once.
    pub(super) fn for_scene(processor: &Processor, bytes: usize, purpose: &str) -> Result<Self> {
        let buffer = Self::allocate(processor, Residence::Scene, bytes, purpose)?;
        // It may come from a scene whose building failed, and still be awaiting an upload.
        processor.finish_uploads().map(|()| buffer)
    }

    /// Like `of`, in the memory of `for_scene`.
    pub(super) fn of_scene<T: Pod>(
        processor: &Processor,
        values: &[T],
        purpose: &str,
    ) -> Result<Self> {
        Self::allocate(processor, Residence::Scene, size_of_val(values), purpose)?.filled(values)
    }

    /// Like `of_scene`, but no kernel may read it before `Processor::finish_uploads`. So many small
    /// arrays take one wait.
    pub(super) fn arriving<T: Pod>(
        processor: &Processor,
        values: &[T],
        purpose: &str,
    ) -> Result<Self> {
        let mut buffer = Self::allocate(processor, Residence::Scene, size_of_val(values), purpose)?;
        // SAFETY: nothing else knows a new buffer, and no scene's arrays are in pinned memory.
        unsafe { buffer.begin_write(values) }.map(|()| buffer)
    }

    /// It must be new.
    fn filled<T: Pod>(mut self, values: &[T]) -> Result<Self> {
        // SAFETY: nothing else knows a new buffer.
        unsafe { self.write(values) }?;
        Ok(self)
    }

    fn allocate(
        processor: &Processor,
        residence: Residence,
        bytes: usize,
        purpose: &str,
    ) -> Result<Self> {
        match processor {
            _ if bytes == 0 => Ok(Self { owner: None, address: 0, bytes }),
            Processor::Gpu(gpu) => {
                let address = gpu.allocate(residence, bytes, purpose)?;
                Ok(Self { owner: Some((gpu.clone(), residence)), address, bytes })
            }
            Processor::Cpu(_) => Self::pageable(bytes, purpose),
        }
    }

    /// `bytes` must not be 0.
    pub(super) fn pageable(bytes: usize, purpose: &str) -> Result<Self> {
        // SAFETY: the size is not zero.
        let allocated = Layout::from_size_align(bytes, ALIGNMENT)
            .map(|layout| unsafe { std::alloc::alloc(layout) });
        let pointer = allocated.ok().filter(|pointer| !pointer.is_null());
        let shortage = || no_host_room_for(format!("{purpose} ({})", Bytes(bytes)));
        let address = pointer.ok_or_else(shortage)?.expose_provenance() as Address;
        Ok(Self { owner: None, address, bytes })
    }

    /// The GPU whose own memory this is.
    pub(super) fn gpu(&self) -> Option<&Arc<Gpu>> {
        let (gpu, residence) = self.owner.as_ref()?;
        (*residence != Residence::Host).then_some(gpu)
    }

    /// Whether a GPU's driver may read it as soon as a copy from it is queued.
    pub fn is_pageable(&self) -> bool {
        self.owner.is_none()
    }

    /// Null if it is empty.
    pub fn address(&self) -> Address {
        self.address
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Meaningful on the CPU, and for a buffer on the host.
    pub fn pointer<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address as usize)
    }

    /// A copy of its contents, which it waits for.
    ///
    /// # Safety
    /// All of it must have been written, and no stream may be writing to it.
    pub unsafe fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.bytes / size_of::<T>());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        match &self.owner {
            _ if bytes.is_empty() => {}
            // SAFETY: the buffer has that many bytes, and the caller rules out writers.
            Some((gpu, _)) => unsafe { gpu.download(bytes, self.address) }?,
            // SAFETY: as above.
            None => unsafe { self.pointer::<u8>().copy_to(bytes.as_mut_ptr(), bytes.len()) },
        }
        Ok(values)
    }

    /// Overwrites the start of the buffer, and waits for that.
    ///
    /// # Safety
    /// No stream may be using the buffer.
    pub unsafe fn write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        // SAFETY: the caller's promise, and the values outlive the wait.
        unsafe { self.begin_write(values) }?;
        self.owner.as_ref().map_or(Ok(()), |(gpu, _)| gpu.finish_uploads())
    }

    /// # Safety
    /// As for `Gpu::begin_upload`.
    unsafe fn begin_write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        assert!(bytes.len() <= self.bytes);
        match &self.owner {
            _ if bytes.is_empty() => {}
            // SAFETY: the bytes fit, and the caller rules out other users.
            Some((gpu, _)) => unsafe { gpu.begin_upload(self.address, bytes) }?,
            // SAFETY: as above.
            None => unsafe { self.pointer::<u8>().copy_from(bytes.as_ptr(), bytes.len()) },
        }
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        match &self.owner {
            _ if self.bytes == 0 => {}
            // SAFETY: this buffer owns the allocation, and its owner has waited for the streams.
            Some((gpu, residence)) => unsafe { gpu.free(*residence, self.address, self.bytes) },
            // SAFETY: as above; the layout is the one that it was allocated with.
            None => unsafe {
                std::alloc::dealloc(
                    self.pointer(),
                    Layout::from_size_align_unchecked(self.bytes, ALIGNMENT),
                );
            },
        }
    }
}
