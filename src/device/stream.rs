//! Ordered queues of work, and the events that order them against each other.

use std::time::Instant;

use bytemuck::Pod;

use super::cpu::{CpuEvent, CpuStream};
use super::gpu::{GpuEvent, GpuStream};
use super::processor::{Code, Kernel, Processor};
use crate::abi::Address;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Trace,
    /// Has priority.
    Post,
}

/// Streams, events and kernels only ever meet those of their own processor.
pub(crate) enum Stream {
    Cpu(CpuStream),
    Gpu(GpuStream),
}

pub(crate) enum Event {
    Cpu(CpuEvent),
    Gpu(GpuEvent),
}

fn mixed() -> ! {
    unreachable!("objects of different processors were mixed")
}

impl Stream {
    pub fn new(processor: &Processor, role: Role) -> Result<Self> {
        Ok(match processor {
            Processor::Cpu(cores) => Self::Cpu(CpuStream::new(cores, role)?),
            Processor::Gpu(gpu) => Self::Gpu(GpuStream::new(gpu, role)?),
        })
    }

    /// For what only a GPU backend does.
    pub fn on_gpu(&self) -> &GpuStream {
        let Self::Gpu(stream) = self else { mixed() };
        stream
    }

    /// Enqueues a kernel over the indices below `count`.
    ///
    /// # Safety
    /// All that `arguments` points to must be large enough for that count, stay alive until the
    /// stream has run the kernel, and not be written meanwhile by anything else.
    pub unsafe fn launch<A: Pod + Send + Sync>(
        &self,
        kernel: &Kernel<A>,
        arguments: &A,
        count: u32,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_in_shares(kernel, arguments, count, 1024) }
    }

    /// The same, where each of the CPU's threads takes `share` indices at a time.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn launch_in_shares<A: Pod + Send + Sync>(
        &self,
        kernel: &Kernel<A>,
        arguments: &A,
        count: u32,
        share: u32,
    ) -> Result<()> {
        match (self, &kernel.code) {
            _ if count == 0 => Ok(()),
            // SAFETY: the caller's promise.
            (Self::Cpu(stream), Code::Cpu(function)) => unsafe {
                stream.launch(*function, *arguments, count, share)
            },
            // SAFETY: as above. Listed kernels take their arguments and the count.
            (Self::Gpu(stream), Code::Gpu(function)) => unsafe {
                stream.launch(
                    function,
                    count.div_ceil(256),
                    256,
                    0,
                    &[bytemuck::bytes_of(arguments), bytemuck::bytes_of(&count)],
                )
            },
            _ => mixed(),
        }
    }

    /// Enqueues one of `kernels::cuda`, in blocks of so many threads.
    ///
    /// # Safety
    /// As for `launch`.
    pub(super) unsafe fn launch_blocks<A: Pod>(
        &self,
        kernel: &Kernel<A>,
        arguments: &A,
        blocks: u32,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<()> {
        let function = kernel.on_gpu();
        // SAFETY: the caller's promise. These kernels take their arguments alone.
        unsafe {
            self.on_gpu().launch(
                function,
                blocks,
                threads,
                shared_bytes,
                &[bytemuck::bytes_of(arguments)],
            )
        }
    }

    /// Enqueues a copy between any two buffers.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Cpu(stream) => stream.copy(to, from, bytes),
                Self::Gpu(stream) => stream.copy(to, from, bytes),
            }
        }
    }

    /// Runs `job` on a host thread when the stream gets to it, and holds the stream up meanwhile.
    /// The job must not panic, nor call the GPU's driver, not even by dropping something.
    pub fn call_on_host(&self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        match self {
            Self::Cpu(stream) => stream.enqueue(move |_| job()),
            Self::Gpu(stream) => stream.call_on_host(Box::new(job)),
        }
    }

    pub fn record(&self, event: &Event) -> Result<()> {
        match (self, event) {
            (Self::Cpu(stream), Event::Cpu(event)) => stream.record(event),
            (Self::Gpu(stream), Event::Gpu(event)) => stream.record(event),
            _ => mixed(),
        }
    }

    /// Makes later work wait for the event's latest recording. The host goes on.
    pub fn wait(&self, event: &Event) -> Result<()> {
        match (self, event) {
            (Self::Cpu(stream), Event::Cpu(event)) => stream.wait(event),
            (Self::Gpu(stream), Event::Gpu(event)) => stream.wait(event),
            _ => mixed(),
        }
    }

    /// On a GPU, makes later work wait until the word at `flag` is 1. The CPU's streams do not wait,
    /// since the system shares the cores between them.
    ///
    /// # Safety
    /// The word must stay valid meanwhile. Work that is queued already must set it, and none may clear
    /// it before this stream has gone on.
    pub unsafe fn wait_for_flag(&self, flag: Address) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            // SAFETY: the caller's promise.
            Self::Gpu(stream) => unsafe { stream.wait_for_flag(flag) },
        }
    }

    /// Blocks the host until the stream is idle.
    pub fn finish(&self) -> Result<()> {
        match self {
            Self::Cpu(stream) => stream.finish(),
            Self::Gpu(stream) => stream.finish(),
        }
    }
}

impl Event {
    pub fn new(processor: &Processor) -> Result<Self> {
        Ok(match processor {
            Processor::Cpu(_) => Self::Cpu(CpuEvent::default()),
            Processor::Gpu(gpu) => Self::Gpu(GpuEvent::new(gpu)?),
        })
    }

    pub fn is_reached(&self) -> Result<bool> {
        match self {
            Self::Cpu(event) => Ok(event.is_reached()),
            Self::Gpu(event) => event.is_reached(),
        }
    }

    /// Blocks the host until it is reached.
    pub fn finish(&self) -> Result<()> {
        match self {
            Self::Cpu(event) => event.finish(),
            Self::Gpu(event) => event.finish()?,
        }
        Ok(())
    }

    /// Both must have been reached.
    fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        match (self, earlier) {
            (Self::Cpu(event), Self::Cpu(earlier)) => Ok(event.seconds_since(earlier)),
            (Self::Gpu(event), Self::Gpu(earlier)) => event.seconds_since(earlier),
            _ => mixed(),
        }
    }
}

/// When a stream did something, in seconds on its renderer's clock.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    /// The one between two events that have been reached, the first of them at `start`.
    pub fn starting(start: f64, from: &Event, to: &Event) -> Result<Self> {
        Ok(Self { start, end: start + to.seconds_since(from)? })
    }
}

/// One time line for the host and the device.
pub(crate) struct Clock {
    event: Event,
    instant: Instant,
}

impl Clock {
    pub fn start(processor: &Processor, stream: &Stream) -> Result<Self> {
        let event = Event::new(processor)?;
        stream.finish()?;
        stream.record(&event)?;
        stream.finish()?;
        Ok(Self { event, instant: Instant::now() })
    }

    pub fn now(&self) -> f64 {
        self.instant.elapsed().as_secs_f64()
    }

    /// The event must have been reached.
    pub fn time_of(&self, event: &Event) -> Result<f64> {
        event.seconds_since(&self.event)
    }

    /// Both events must have been reached.
    pub fn between(&self, from: &Event, to: &Event) -> Result<Interval> {
        // The device reports differences as floats, so a short one is not taken from two long ones.
        Interval::starting(self.time_of(from)?, from, to)
    }
}
