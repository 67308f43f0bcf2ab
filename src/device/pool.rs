//! Buffers that frames are copied into. They are lent out whole, so that no one copies a frame
//! again, and the loop allocates nothing once enough exist.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use bytemuck::Pod;

use super::gpu::GpuEvent;
use super::{Buffer, Event, Kernel, Processor, Role, Stream, get_or_make, kernels, locked};
use crate::abi::{Address, ChannelArguments};
use crate::error::Result;

/// A buffer that has been given back.
struct Spare {
    buffer: Buffer,
    /// The ends of the work that its last user's streams had queued by then.
    released: Vec<Arc<Event>>,
}

impl Spare {
    fn new(buffer: Buffer) -> Self {
        Self { buffer, released: Vec::new() }
    }

    fn is_free(&self) -> bool {
        self.released.iter().all(|event| event.is_reached().unwrap_or(false))
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        // After a fault nothing runs any more, so the buffer can go either way.
        self.released.iter().for_each(|event| drop(event.finish()));
    }
}

/// What a pool shares with its leases.
#[derive(Default)]
struct Home {
    spare: Mutex<Vec<Spare>>,
    /// What [`Lease::gather`] needs. Each is made when that is first called, unless it was given.
    gathering: OnceLock<Arc<Stream>>,
    copy_channels: OnceLock<Kernel<ChannelArguments>>,
}

pub(crate) struct Pool {
    processor: Processor,
    home: Arc<Home>,
}

impl Pool {
    pub fn new(processor: &Processor) -> Self {
        Self { processor: processor.clone(), home: Arc::default() }
    }

    /// One whose leases are gathered on this stream.
    pub fn gathering_on(processor: &Processor, stream: Arc<Stream>) -> Self {
        let home = Home { gathering: stream.into(), ..Home::default() };
        Self { processor: processor.clone(), home: home.into() }
    }

    /// A buffer of exactly `capacity` bytes, of which the lease shows the first `bytes`.
    pub fn lend(&self, bytes: usize, capacity: usize, on_device: bool) -> Result<Lease> {
        let on_gpu = on_device && self.processor.is_gpu();
        let fits = |spare: &Spare| {
            spare.buffer.bytes() == capacity
                && spare.buffer.gpu().is_some() == on_gpu
                && spare.is_free()
        };
        let found = locked(&self.home.spare).extract_if(.., |spare| fits(spare)).next();
        let allocate = if on_gpu { Buffer::new::<u8> } else { Buffer::for_copies::<u8> };
        let mut spare = match found {
            Some(spare) => spare,
            None => Spare::new(allocate(&self.processor, capacity, "a frame")?),
        };
        spare.released.clear();
        Ok(Lease::new(spare, bytes.min(capacity), Arc::downgrade(&self.home)))
    }

    /// How many buffers are out.
    pub fn leases(&self) -> usize {
        Arc::weak_count(&self.home)
    }
}

/// Part of a frame, on the host or on a GPU. It leaves the renderer only after it has been written,
/// or with the event by which it will be.
pub(crate) struct Lease {
    /// Present until it is dropped.
    memory: Option<Spare>,
    bytes: usize,
    written: OnceLock<Arc<Event>>,
    /// The ends of the copies that `gather` did not wait for.
    gathered: Mutex<Vec<Arc<Event>>>,
    /// The `CUstream`s of others that read it.
    readers: Mutex<Vec<usize>>,
    home: Weak<Home>,
}

impl Lease {
    fn new(memory: Spare, bytes: usize, home: Weak<Home>) -> Self {
        let (written, gathered, readers) = Default::default();
        Self { memory: Some(memory), bytes, written, gathered, readers, home }
    }

    /// Notes that it is complete only at this event, which must never be recorded again.
    pub fn is_written_by(&self, event: Arc<Event>) {
        self.written.get_or_init(|| event);
    }

    /// Blocks the host until it has been written.
    pub fn wait(&self) -> Result<()> {
        self.written.get().map_or(Ok(()), |event| event.finish())
    }

    /// Makes a stream wait until it has been written; or the host, if it is there.
    ///
    /// # Safety
    /// `stream` must be a `CUstream` of the GPU's primary context.
    pub unsafe fn order_stream(&self, stream: *mut c_void) -> Result<()> {
        match self.written.get().map(Arc::as_ref) {
            // SAFETY: the caller's promise.
            Some(Event::Gpu(event)) if self.gpu().is_some() => unsafe {
                event.hold_up(stream.cast())
            },
            _ => self.wait(),
        }
    }

    fn buffer(&self) -> &Buffer {
        &self.memory.as_ref().expect("it has not been dropped").buffer
    }

    pub fn address(&self) -> Address {
        self.buffer().address()
    }

    /// The index of the GPU that holds it; `None` on the host.
    pub fn gpu(&self) -> Option<usize> {
        self.buffer().gpu().map(|gpu| gpu.context().ordinal())
    }

    /// It waits for them. Empty on a GPU, and if the device failed to write them.
    pub fn values<T: Pod>(&self) -> &[T] {
        if self.bytes == 0 || self.gpu().is_some() || self.wait().is_err() {
            return &[];
        }
        // SAFETY: a finished copy wrote these bytes, and weft writes none while they are lent.
        let bytes =
            unsafe { std::slice::from_raw_parts(self.buffer().pointer::<u8>(), self.bytes) };
        bytemuck::cast_slice(bytes)
    }

    /// The same lease if it is on the host, and otherwise a copy, which this waits for.
    pub fn on_host(self: &Arc<Self>) -> Result<Arc<Self>> {
        self.wait()?;
        let Some(gpu) = self.buffer().gpu() else { return Ok(self.clone()) };
        let buffer = Buffer::pageable(self.bytes, "a frame")?;
        // SAFETY: both buffers have this many bytes, and nothing else knows the new one.
        unsafe {
            buffer.pointer::<u8>().write_bytes(0, self.bytes);
            gpu.download(
                std::slice::from_raw_parts_mut(buffer.pointer(), self.bytes),
                self.address(),
            )
        }?;
        Ok(Arc::new(Self::new(Spare::new(buffer), self.bytes, Weak::new())))
    }

    /// A copy of only these bytes of each pixel, in the same place. This waits for it, unless the
    /// lease is on a GPU and was handed out before it was written.
    pub fn gather(&self, pixel_bytes: usize, wanted: Range<usize>) -> Result<Self> {
        let pixels = self.bytes / pixel_bytes;
        let bytes = pixels * wanted.len();
        let Some(gpu) = self.buffer().gpu() else {
            self.wait()?;
            let source = self.values::<u8>().chunks_exact(pixel_bytes);
            let gathered: Vec<u8> =
                source.flat_map(|pixel| &pixel[wanted.clone()]).copied().collect();
            let mut buffer = Buffer::pageable(bytes, "a frame")?;
            // SAFETY: nothing else knows the new buffer.
            unsafe { buffer.write(&gathered) }?;
            return Ok(Self::new(Spare::new(buffer), bytes, Weak::new()));
        };
        let home = self.home.upgrade().unwrap_or_default();
        let pool = Pool { processor: Processor::Gpu(gpu.clone()), home };
        let lease = pool.lend(bytes, bytes, true)?;
        let Pool { processor, home } = &pool;
        let stream =
            get_or_make(&home.gathering, || Ok(Stream::new(processor, Role::Post)?.into()))?;
        let kernel = get_or_make(&home.copy_channels, || processor.kernel(kernels::COPY_CHANNELS))?;
        let arguments = ChannelArguments {
            source: self.address() + wanted.start as u64,
            target: lease.address(),
            source_bytes: pixel_bytes as u32,
            target_bytes: wanted.len() as u32,
        };
        // SAFETY: both leases hold that many pixels, and neither is reused before the copy has run.
        let copy = || unsafe { stream.launch(kernel, &arguments, pixels as u32) };
        let Some(written) = self.written.get() else {
            return copy().and_then(|()| stream.finish()).map(|()| lease);
        };
        let done = Arc::new(Event::new(processor)?);
        stream.wait(written)?;
        copy()?;
        stream.record(&done)?;
        locked(&self.gathered).push(done.clone());
        lease.is_written_by(done);
        Ok(lease)
    }

    /// Keeps the memory as it is until the stream has run all that it holds when the lease ends.
    ///
    /// # Safety
    /// `stream` must be a `CUstream` of the GPU's primary context, and outlive the lease.
    pub unsafe fn add_reader(&self, stream: *mut c_void) {
        let (mut readers, stream) = (locked(&self.readers), stream.expose_provenance());
        if !readers.contains(&stream) {
            readers.push(stream);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(mut spare) = self.memory.take() else { return };
        spare.released.extend(self.written.take());
        spare.released.append(&mut locked(&self.gathered));
        if let Some(gpu) = spare.buffer.gpu() {
            for &stream in locked(&self.readers).iter() {
                let stream = std::ptr::with_exposed_provenance_mut(stream);
                // SAFETY: the promise of `add_reader`'s caller.
                match unsafe { GpuEvent::behind(gpu, stream) } {
                    Ok(event) => spare.released.push(Event::Gpu(event).into()),
                    Err(_) => drop(gpu.finish()),
                }
            }
        }
        if let Some(home) = self.home.upgrade() {
            locked(&home.spare).push(spare);
        }
    }
}
