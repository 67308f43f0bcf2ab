//! The post stream: snapshots of the film become frames.

#![expect(unsafe_code, reason = "it launches kernels")]

mod display;
mod filter;
mod network;
mod neural;
mod oidn;
mod optix;
mod order;
mod pipeline;
mod planes;
mod slot;
mod stage;
mod temporal;
mod workspace;

use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use order::{PostOrder, Timing};
use pipeline::PostPipeline;
use planes::PLANE_BYTES;
pub(crate) use planes::Planes;
use slot::Slot;
pub(super) use stage::Stage;
pub use stage::{StageFrame, StagePlanes, StageResult};
pub(super) use temporal::FilmRecord;
pub use temporal::Temporal;
use workspace::Workspace;

use super::tracing::Tracing;
use crate::abi;
use crate::device::{Clock, Event, Interval, Kernel, Lease, Pool, Role, Stream, kernels};
use crate::error::Result;
use crate::scene::Denoiser;

/// With two, one snapshot can be taken while the last is still being made into a frame.
const SLOTS: usize = 2;

/// The device memory that a pixel takes here: for one filtered frame, and with previews, a
/// checkpoint, transparency and 16 bits a channel too.
pub(super) const PIXEL_BYTES: [usize; 2] = {
    let Planes { display, display16, color: floats, film, .. } = PLANE_BYTES;
    let (snapshot, cover) = (4 * floats + size_of::<f32>(), floats / 2);
    let shared = 3 * floats + size_of::<abi::PackedGuide>() + display;
    [shared + snapshot, shared + display16 + SLOTS * (snapshot + cover + film)]
};

type Leases = Planes<Option<Arc<Lease>>>;

/// A frame that has reached the host.
pub(super) struct FinishedFrame {
    pub planes: Leases,
    /// The snapshot comes first, and the copy to the host last. Empty if stages are not timed.
    pub stages: Vec<(String, Interval)>,
    pub denoiser: Denoiser,
    /// In stops.
    pub exposure: f32,
    /// The base-2 logarithms of the ends of the view's scale, for a view that has one.
    pub scale: [f32; 2],
}

pub(super) struct PostStream {
    pipeline: PostPipeline,
    workspace: Workspace,
    clock: Arc<Clock>,
    snapshot: Kernel<abi::SnapshotArguments>,
    clear_stop_flags: Kernel<abi::SnapshotView>,
    /// Whether each stage gets events around it. For a small frame they cost as much as its kernels.
    times_stages: bool,
    pool: Pool,
    spare: Vec<Slot>,
    busy: VecDeque<(Slot, Leases)>,
}

impl PostStream {
    pub fn new(tracing: &Tracing) -> Result<Self> {
        let processor = &tracing.device.processor;
        Self::on(Stream::new(processor, Role::Post)?.into(), Pool::new(processor), tracing)
    }

    /// One for `begin_and_lend` alone, with serial orders, each behind a `launch_whole_film`. It adds
    /// no stream, since a GPU has few queues, and streams that share one wait for each other.
    pub fn of_follower(tracing: &Tracing) -> Result<Self> {
        let processor = &tracing.device.processor;
        let pool = Pool::gathering_on(processor, tracing.stream.clone());
        let mut post = Self::on(tracing.stream.clone(), pool, tracing)?;
        post.snapshot = processor.kernel(kernels::RESOLVE_SINGLE_LAUNCH)?;
        post.times_stages = false;
        Ok(post)
    }

    fn on(post: Arc<Stream>, pool: Pool, tracing: &Tracing) -> Result<Self> {
        let processor = &tracing.device.processor;
        Ok(Self {
            pipeline: PostPipeline::new(&tracing.device)?,
            workspace: Workspace {
                processor: processor.clone(),
                trace: tracing.stream.clone(),
                post,
                capacity: tracing.film.capacity,
                fault: Arc::default(),
            },
            clock: tracing.clock.clone(),
            snapshot: processor.kernel(kernels::TAKE_SNAPSHOT)?,
            clear_stop_flags: processor.kernel(kernels::CLEAR_STOP_FLAGS)?,
            times_stages: true,
            pool,
            spare: Vec::new(),
            busy: VecDeque::new(),
        })
    }

    pub fn has_room(&self) -> bool {
        self.busy.len() < SLOTS
    }

    /// The device memory that it holds, besides that of the networks.
    pub fn bytes(&self) -> usize {
        let slots = self.spare.iter().chain(self.busy.iter().map(|(slot, _)| slot));
        self.pipeline.bytes() + slots.map(Slot::bytes).sum::<usize>()
    }

    /// The buffers that frames hold, here or with their users.
    pub fn leases(&self) -> usize {
        self.pool.leases()
    }

    /// The user's stages, in the order in which they run.
    pub fn stages(&mut self) -> &mut Vec<Stage> {
        &mut self.pipeline.stages
    }

    pub fn copy_stages(&mut self, other: &Self) {
        self.pipeline.stages.clone_from(&other.pipeline.stages);
    }

    /// Keeps later frames from being blended with this film's.
    pub fn discard_history(&mut self, generation: u64) {
        self.pipeline.history.iter_mut().for_each(|history| history.discard(generation));
    }

    /// Frees the history, once the frames that use it are done.
    pub fn forget_history(&mut self) {
        if self.pipeline.history.is_some() {
            self.workspace.finish();
            self.pipeline.history = None;
        }
    }

    /// Loads `Optix` or `Oidn`, or says how to get it.
    pub fn find(&mut self, denoiser: Denoiser) -> Result<()> {
        self.pipeline.networks.load(&self.workspace, denoiser).map(drop)
    }

    /// Sets up now all that `frames` such frames need at once, so that the loop need not. It fails
    /// if the order names a denoiser that cannot be had.
    pub fn reserve(&mut self, tracing: &Tracing, order: &PostOrder, frames: usize) -> Result<()> {
        self.follow_capacity(tracing)?;
        let slots = (0..frames.min(SLOTS - self.busy.len()).max(1))
            .map(|_| self.take_slot(tracing, order))
            .collect::<Result<Vec<_>>>()?;
        self.spare.extend(slots);
        let capacity = self.workspace.capacity;
        (0..frames).map(|_| self.lend(order, capacity)).collect::<Result<Vec<_>>>().map(drop)
    }

    fn follow_capacity(&mut self, tracing: &Tracing) -> Result<()> {
        if tracing.film.capacity != self.workspace.capacity {
            self.workspace.finish();
            self.pipeline.release_planes(&self.workspace)?;
            self.workspace.capacity = tracing.film.capacity;
            self.spare.clear();
            self.pool = Pool::new(&self.workspace.processor);
        }
        Ok(())
    }

    /// A slot for such a frame of the film as it is now, with all else prepared for it too.
    fn take_slot(&mut self, tracing: &Tracing, order: &PostOrder) -> Result<Slot> {
        let mut slot =
            self.spare.pop().map_or_else(|| Slot::new(&self.workspace, self.times_stages), Ok)?;
        slot.arrange(&self.workspace, tracing, order.planes)?;
        // SAFETY: the slot is idle, and preparing leaves no work queued.
        slot.denoiser = unsafe { self.pipeline.prepare(&self.workspace, order, slot.view) }?;
        Ok(slot)
    }

    fn lend(&self, order: &PostOrder, pixels: usize) -> Result<Leases> {
        if order.uncopied {
            return Ok(Planes::default());
        }
        let capacity = self.workspace.capacity;
        let lend =
            |bytes| self.pool.lend(bytes * pixels, bytes * capacity, order.on_device).map(Arc::new);
        order
            .planes
            .zip(PLANE_BYTES)
            .try_map(|(wanted, bytes)| wanted.then(|| lend(bytes)).transpose())
    }

    /// Enqueues a snapshot after the launches queued so far, which must include the whole initial
    /// pass, and the work that makes a frame of it. There must be room.
    pub fn begin(
        &mut self,
        tracing: &mut Tracing,
        order: &PostOrder,
        film: &FilmRecord,
    ) -> Result<()> {
        self.follow_capacity(tracing)?;
        let mut slot = self.take_slot(tracing, order)?;
        let leases = self.lend(order, slot.pixels() as usize)?;
        self.write_in_place(&mut slot, &leases);
        let is_blended = order.temporal != Temporal::Off && slot.denoiser != Denoiser::Off;
        let history = self.pipeline.history.as_mut().filter(|_| is_blended);
        slot.blend = history
            .map(|history| history.advance(&self.workspace, film, order.temporal, slot.view))
            .transpose()?;
        let enqueued = self.enqueue(tracing, order, &mut slot, &leases);
        if enqueued.is_ok() {
            self.busy.push_back((slot, leases));
        } else {
            self.workspace.finish();
            self.pipeline.history = None;
        }
        enqueued
    }

    /// Has kernels write the usual planes straight into their leases, where those are on a GPU.
    fn write_in_place(&self, slot: &mut Slot, leases: &Leases) {
        let on_gpu = |lease: &Option<Arc<Lease>>| {
            lease.as_ref().filter(|lease| lease.gpu().is_some()).map(|lease| lease.address())
        };
        slot.display = on_gpu(&leases.display);
        slot.rgb = leases.rgb.as_ref().map_or(0, |lease| lease.address());
        if slot.denoiser == Denoiser::Off && self.pipeline.stages.is_empty() {
            slot.view.color = on_gpu(&leases.denoised).unwrap_or(slot.view.color);
        }
    }

    /// Like `begin`, but gives the frame's planes at once, with its denoiser and the event that ends
    /// it. `take_oldest` must follow that event, before the next frame is begun.
    pub fn begin_and_lend(
        &mut self,
        tracing: &mut Tracing,
        order: &PostOrder,
    ) -> Result<(Leases, Denoiser, Arc<Event>)> {
        let done = Arc::new(Event::new(&self.workspace.processor)?);
        self.begin(tracing, order, &FilmRecord::of(tracing, 0, None))?;
        self.workspace.post.record(&done)?;
        let (slot, leases) = self.busy.back().expect("a frame has just been begun");
        let promise = |lease: &Option<Arc<Lease>>| {
            Ok(lease.clone().inspect(|lease| lease.is_written_by(done.clone())))
        };
        Ok((leases.as_ref().try_map(promise)?, slot.denoiser, done))
    }

    /// Whether a stream stands still while the CPU runs this denoiser.
    pub fn waits_for_host(&self, denoiser: Denoiser) -> bool {
        self.pipeline.waits_for_host(denoiser)
    }

    fn enqueue(
        &self,
        tracing: &mut Tracing,
        order: &PostOrder,
        slot: &mut Slot,
        leases: &Leases,
    ) -> Result<()> {
        let Workspace { trace, post, .. } = &self.workspace;
        let stream = if order.timing == Timing::Serial { trace } else { post };
        let (first, other) =
            if order.timing == Timing::InTail { (post, trace) } else { (trace, stream) };
        if order.timing == Timing::InTail {
            // SAFETY: only a launch's `beside` gives such orders, and tracing waits for the snapshot.
            unsafe { tracing.await_tail(post) }?;
        }
        self.take_snapshot(tracing, first, order, slot)?;
        if order.timing != Timing::Serial {
            other.wait(slot.marks.latest())?;
        }
        // Frames share scratch memory, so they keep their order even when the schedule changes.
        if let Some((earlier, _)) = self.busy.back() {
            stream.wait(earlier.marks.latest())?;
        }
        let corner = [tracing.launch.left, tracing.launch.top];
        // SAFETY: `take_slot` has just prepared it, and the slot stays in `busy` until it is done.
        let sources =
            unsafe { self.pipeline.enqueue(&self.workspace, stream, order, slot, corner) }?;
        // Tracing is not held up for the seconds that the CPU takes, here or in a frame ahead.
        let mut queued =
            self.busy.iter().map(|(earlier, _)| earlier.denoiser).chain([slot.denoiser]);
        if order.timing != Timing::Serial
            && !queued.any(|denoiser| self.pipeline.waits_for_host(denoiser))
        {
            tracing.yield_to(stream)?;
        }

        let sources = Planes { hits: slot.hits.address(), film: slot.film.address(), ..sources };
        let (snapshot, pixels) = (slot.view, slot.pixels());
        let name = if order.on_device { "copy" } else { "copy to host" };
        // SAFETY: each lease has its plane's size, and stays in `busy` with the slot.
        slot.marks.stage(stream, name, || unsafe {
            if leases.details.is_some() {
                stream.launch(&self.clear_stop_flags, &snapshot, pixels)?;
            }
            let copy = |((lease, source), bytes): ((&Option<Arc<Lease>>, _), usize)| match lease {
                Some(lease) if lease.address() != source => {
                    stream.copy(lease.address(), source, bytes * pixels as usize)
                }
                _ => Ok(()),
            };
            leases.as_ref().zip(sources).zip(PLANE_BYTES).try_map(copy).map(drop)
        })
    }

    fn take_snapshot(
        &self,
        tracing: &mut Tracing,
        stream: &Stream,
        order: &PostOrder,
        slot: &mut Slot,
    ) -> Result<()> {
        let pixels = slot.pixels();
        let arguments = abi::SnapshotArguments { film: tracing.film.view, snapshot: slot.view };
        // SAFETY: the slot has room for the film's pixels, and stays in `busy` until its last event.
        // The film's stream waits for this, and its owner for that stream before freeing the film.
        slot.marks.stage(stream, "snapshot", || unsafe {
            if order.planes.hits {
                tracing.find_hits(slot.hits.address(), pixels)?;
            }
            // A follower's also adds up samples, which the CPU's threads share even in a small picture.
            stream.launch_in_shares(&self.snapshot, &arguments, pixels, 128)?;
            if order.planes.film {
                let bytes = pixels as usize * PLANE_BYTES.film;
                stream.copy(slot.film.address(), arguments.film.pixels, bytes)?;
            }
            Ok(())
        })
    }

    /// The oldest frame, if it has reached the host. Never waits.
    pub fn poll(&mut self) -> Result<Option<FinishedFrame>> {
        let arrived =
            self.busy.front().map(|(slot, _)| slot.marks.latest().is_reached()).transpose()?;
        match arrived {
            Some(true) => self.take_oldest(),
            _ => self.workspace.take_fault().map(|()| None),
        }
    }

    /// The oldest frame, all of whose work must have run.
    pub fn take_oldest(&mut self) -> Result<Option<FinishedFrame>> {
        self.workspace.take_fault()?;
        let Some((mut slot, planes)) = self.busy.pop_front() else { return Ok(None) };
        let stages = slot.marks.take(&self.clock)?;
        let (denoiser, exposure, scale) = (slot.denoiser, slot.exposure(), slot.scale.read());
        if slot.capacity == self.workspace.capacity {
            self.spare.push(slot);
        }
        Ok(Some(FinishedFrame { planes, stages, denoiser, exposure, scale }))
    }
}

impl Drop for PostStream {
    fn drop(&mut self) {
        self.workspace.finish();
    }
}
