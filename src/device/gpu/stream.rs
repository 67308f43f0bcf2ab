//! CUDA streams and events.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys::{self, CUevent_flags, CUresult};

use super::gate::Member;
use super::{Function, Gpu};
use crate::abi::Address;
use crate::device::nvtx;
use crate::device::stream::Role;
use crate::error::Result;

type HostJob = Box<dyn FnOnce() + Send>;

pub(crate) struct GpuStream {
    gpu: Arc<Gpu>,
    handle: sys::CUstream,
    fence: GpuEvent,
}

pub(crate) struct GpuEvent {
    gpu: Arc<Gpu>,
    handle: sys::CUevent,
    /// Whether the host has seen its latest recording reached, and so need not ask the driver again.
    was_reached: AtomicBool,
}

// SAFETY: the driver lets any thread that has bound the context use these handles.
unsafe impl Send for GpuStream {}
// SAFETY: as above; its calls are thread-safe.
unsafe impl Sync for GpuStream {}
// SAFETY: as above.
unsafe impl Send for GpuEvent {}
// SAFETY: as above.
unsafe impl Sync for GpuEvent {}

impl GpuStream {
    pub fn new(gpu: &Arc<Gpu>, role: Role) -> Result<Self> {
        let fence = GpuEvent::new(gpu)?;
        let (lowest, highest) = result::stream::get_priority_range()?;
        let priority = if role == Role::Post { highest } else { lowest };
        let handle = result::stream::create_with_priority(StreamKind::NonBlocking, priority)?;
        let name = if role == Role::Post { "weft post" } else { "weft trace" };
        // SAFETY: the stream was just made.
        unsafe { nvtx::name_stream(handle.cast(), name) };
        let stream = Self { gpu: gpu.clone(), handle, fence };
        // SAFETY: the stream leaves the gate when it is dropped, before its handles are destroyed.
        unsafe { gpu.gate.join(stream.member()) }?;
        Ok(stream)
    }

    fn member(&self) -> Member {
        Member { stream: self.handle, fence: self.fence.handle }
    }

    /// Lets `enqueue` put kernels on the raw stream, with the context bound to this thread. It must
    /// queue nothing through weft's own streams.
    pub fn submit<T>(&self, enqueue: impl FnOnce(sys::CUstream) -> Result<T>) -> Result<T> {
        let raw = self.bound()?;
        self.gpu.gate.share(|| enqueue(raw))
    }

    /// Like `submit`, for kernels that no others may run beside, whichever renderer queues them.
    pub fn submit_exclusively<T>(
        &self,
        enqueue: impl FnOnce(sys::CUstream) -> Result<T>,
    ) -> Result<T> {
        let raw = self.bound()?;
        self.gpu.gate.exclude(self.member(), || enqueue(raw))
    }

    /// The raw stream, with its context bound to this thread.
    fn bound(&self) -> Result<sys::CUstream> {
        self.gpu.bind()?;
        Ok(self.handle)
    }

    /// # Safety
    /// `arguments` must be the bytes of the function's one or two parameters, and what they point to
    /// must stay valid until the stream has run it.
    pub unsafe fn launch(
        &self,
        function: &Function,
        blocks: u32,
        threads: u32,
        shared_bytes: u32,
        arguments: &[&[u8]],
    ) -> Result<()> {
        let mut pointers = [std::ptr::null_mut::<c_void>(); 2];
        for (pointer, bytes) in pointers.iter_mut().zip(arguments) {
            *pointer = bytes.as_ptr().cast_mut().cast();
        }
        let (grid, block) = ((blocks, 1, 1), (threads, 1, 1));
        // SAFETY: the caller's promise; the driver copies the parameters before it returns.
        self.submit(|raw| unsafe {
            Ok(result::launch_kernel(
                function.handle,
                grid,
                block,
                shared_bytes,
                raw,
                &mut pointers,
            )?)
        })
    }

    /// # Safety
    /// Both ranges must stay valid until the stream has run this.
    pub unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { sys::cuMemcpyAsync(to, from, bytes, self.bound()?) }.result()?)
    }

    pub fn call_on_host(&self, job: HostJob) -> Result<()> {
        unsafe extern "C" fn run(job: *mut c_void) {
            // SAFETY: the pointer was made from such a box, for this one call.
            let job = unsafe { Box::from_raw(job.cast::<HostJob>()) };
            job();
        }
        let (stream, job) = (self.bound()?, Box::into_raw(Box::new(job)).cast());
        // SAFETY: `run` takes this box, and the driver calls it at most once.
        Ok(unsafe { sys::cuLaunchHostFunc(stream, Some(run), job) }.result()?)
    }

    pub fn record(&self, event: &GpuEvent) -> Result<()> {
        event.was_reached.store(false, Ordering::Release);
        // SAFETY: both handles are alive.
        Ok(unsafe { result::event::record(event.handle, self.bound()?) }?)
    }

    /// # Safety
    /// As for `Stream::wait_for_flag`.
    pub unsafe fn wait_for_flag(&self, flag: Address) -> Result<()> {
        let equal = sys::CUstreamWaitValue_flags::CU_STREAM_WAIT_VALUE_EQ as u32;
        // SAFETY: the caller's promise.
        Ok(unsafe { sys::cuStreamWaitValue32_v2(self.bound()?, flag, 1, equal) }.result()?)
    }

    pub fn wait(&self, event: &GpuEvent) -> Result<()> {
        // SAFETY: both handles are alive.
        Ok(unsafe {
            result::stream::wait_event(
                self.bound()?,
                event.handle,
                sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT,
            )
        }?)
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the handle is alive.
        Ok(unsafe { result::stream::synchronize(self.bound()?) }?)
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        let _ = self.finish();
        self.gpu.gate.leave(self.member());
        // SAFETY: this owns the handle.
        let _ = unsafe { result::stream::destroy(self.handle) };
    }
}

impl GpuEvent {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        gpu.bind()?;
        Ok(Self {
            gpu: gpu.clone(),
            handle: result::event::create(CUevent_flags::CU_EVENT_DEFAULT)?,
            was_reached: false.into(),
        })
    }

    /// An event behind all that a stream of someone else holds now.
    ///
    /// # Safety
    /// The stream must be alive, and of this GPU's context.
    pub unsafe fn behind(gpu: &Arc<Gpu>, stream: sys::CUstream) -> Result<Self> {
        let event = Self::new(gpu)?;
        // SAFETY: the caller's promise.
        unsafe { result::event::record(event.handle, stream) }?;
        Ok(event)
    }

    /// Makes later work on a stream of someone else wait for it.
    ///
    /// # Safety
    /// As for `behind`.
    pub unsafe fn hold_up(&self, stream: sys::CUstream) -> Result<()> {
        self.gpu.bind()?;
        let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: the caller's promise.
        Ok(unsafe { result::stream::wait_event(stream, self.handle, flags) }?)
    }

    /// Blocks the host until it is reached.
    pub fn finish(&self) -> Result<()> {
        if self.was_reached.load(Ordering::Acquire) {
            return Ok(());
        }
        self.gpu.bind()?;
        // SAFETY: the handle is alive.
        Ok(unsafe { result::event::synchronize(self.handle) }?)
    }

    pub fn is_reached(&self) -> Result<bool> {
        if !self.was_reached.load(Ordering::Acquire) && self.query()? {
            self.was_reached.store(true, Ordering::Release);
        }
        Ok(self.was_reached.load(Ordering::Acquire))
    }

    fn query(&self) -> Result<bool> {
        self.gpu.bind()?;
        // SAFETY: the handle is alive.
        match unsafe { result::event::query(self.handle) } {
            Err(error) if error.0 == CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            other => Ok(other.map(|()| true)?),
        }
    }

    pub fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        self.gpu.bind()?;
        // SAFETY: both handles are alive.
        Ok(f64::from(unsafe { result::event::elapsed(earlier.handle, self.handle) }?) / 1e3)
    }
}

impl Drop for GpuEvent {
    fn drop(&mut self) {
        let _ = self.gpu.bind();
        // SAFETY: this owns the handle.
        let _ = unsafe { result::event::destroy(self.handle) };
    }
}
