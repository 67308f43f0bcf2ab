//! Streams and events for the CPU, so that it runs the same loop as a GPU.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

use bytemuck::Pod;
use rayon::ThreadPool;

use super::{Cores, RangeFunction};
use crate::abi::Address;
use crate::device::stream::Role;
use crate::error::{Error, Result};

type Job = Box<dyn FnOnce(&ThreadPool) + Send>;

/// A thread that runs jobs in order, and spreads each over a pool.
pub(crate) struct CpuStream {
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl CpuStream {
    pub fn new(cores: &Arc<Cores>, role: Role) -> Result<Self> {
        let (jobs, queue) = channel::<Job>();
        let cores = cores.clone();
        let name = if role == Role::Post { "weft post" } else { "weft trace" };
        let run = move || {
            let pool = if role == Role::Post { &cores.post } else { &cores.trace };
            queue.into_iter().for_each(|job| job(pool));
        };
        let thread = std::thread::Builder::new().name(name.into()).spawn(run);
        let thread =
            thread.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
    }

    pub fn enqueue(&self, job: impl FnOnce(&ThreadPool) + Send + 'static) -> Result<()> {
        let sent = self.jobs.as_ref().and_then(|jobs| jobs.send(Box::new(job)).ok());
        sent.ok_or_else(|| Error::Device("a rendering thread has failed".into()))
    }

    /// Threads take `chunk` indices at a time, in order, so that they work on the same part of the
    /// picture and finish together.
    ///
    /// # Safety
    /// `function` must take an `A`, whose pointers stay valid until the stream has run it.
    pub unsafe fn launch<A: Pod + Send + Sync>(
        &self,
        function: RangeFunction,
        arguments: A,
        count: u32,
        chunk: u32,
    ) -> Result<()> {
        self.enqueue(move |pool| {
            let next = AtomicU32::new(0);
            let work = || {
                while let Some(begin) =
                    Some(next.fetch_add(chunk, Ordering::Relaxed)).filter(|begin| *begin < count)
                {
                    // SAFETY: the caller's promise; each index is taken once.
                    unsafe {
                        function((&raw const arguments).cast(), begin, count.min(begin + chunk))
                    };
                }
            };
            if count <= chunk {
                work();
            } else {
                pool.broadcast(|_| work());
            }
        })
    }

    /// # Safety
    /// Both ranges must stay valid until the stream has run the copy, and not overlap.
    pub unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        self.enqueue(move |_| {
            let [to, from] = [to, from]
                .map(|address| std::ptr::with_exposed_provenance_mut::<u8>(address as usize));
            // SAFETY: the caller's promise.
            unsafe { to.copy_from_nonoverlapping(from, bytes) };
        })
    }

    pub fn record(&self, event: &CpuEvent) -> Result<()> {
        let event = event.clone();
        let recording = {
            let mut state = event.state();
            state.recorded += 1;
            state.recorded
        };
        self.enqueue(move |_| {
            let mut state = event.state();
            state.reached = state.reached.max(recording);
            state.time = Some(Instant::now());
            event.0.1.notify_all();
        })
    }

    pub fn wait(&self, event: &CpuEvent) -> Result<()> {
        let event = event.clone();
        let recording = event.state().recorded;
        self.enqueue(move |_| {
            drop(event.0.1.wait_while(event.state(), |state| state.reached < recording))
        })
    }

    pub fn finish(&self) -> Result<()> {
        let (done, wait) = channel();
        self.enqueue(move |_| done.send(()).unwrap_or_default())?;
        wait.recv().map_err(|_| Error::Device("a rendering thread has failed".into()))
    }
}

impl Drop for CpuStream {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

#[derive(Default)]
struct EventState {
    recorded: u64,
    reached: u64,
    time: Option<Instant>,
}

#[derive(Clone, Default)]
pub(crate) struct CpuEvent(Arc<(Mutex<EventState>, Condvar)>);

impl CpuEvent {
    fn state(&self) -> MutexGuard<'_, EventState> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_reached(&self) -> bool {
        let state = self.state();
        state.reached == state.recorded
    }

    /// Blocks the caller until it is reached.
    pub fn finish(&self) {
        drop(self.0.1.wait_while(self.state(), |state| state.reached < state.recorded));
    }

    pub fn seconds_since(&self, earlier: &Self) -> f64 {
        let later = self.state().time;
        later
            .zip(earlier.state().time)
            .map_or(0.0, |(later, earlier)| (later - earlier).as_secs_f64())
    }
}
