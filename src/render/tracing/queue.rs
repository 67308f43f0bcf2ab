//! The launches that are queued on the trace stream, and their reports.

use super::Tracing;
use crate::abi;
use crate::device::{Event, Interval, Mailbox, Processor, Stream, nvtx};
use crate::error::Result;
use crate::render::film::{FilmKernels, FilmState, Goal};

/// The most launches that may be queued, stale ones included.
const QUEUE_SIZE: usize = 8;

/// A launch that has run.
pub struct Launched {
    pub report: abi::Report,
    pub initial: bool,
    /// Tracing, then accumulation and selection.
    pub trace: Interval,
    pub select: Interval,
}

/// A place in the queue.
pub(super) struct Ticket {
    report: Mailbox<abi::Report>,
    events: [Event; 3],
    generation: u32,
    initial: bool,
}

impl Ticket {
    /// One for each place.
    pub(super) fn all(processor: &Processor) -> Result<Vec<Self>> {
        (0..QUEUE_SIZE).map(|_| Self::new(processor)).collect()
    }

    fn new(processor: &Processor) -> Result<Self> {
        let events = [Event::new(processor)?, Event::new(processor)?, Event::new(processor)?];
        let report = Mailbox::new(processor, "a launch's report")?;
        Ok(Self { report, events, generation: 0, initial: false })
    }
}

impl Tracing {
    /// Makes queued launches do nothing, and their reports not count.
    pub(super) fn abandon_queue(&mut self) {
        self.film.view.generation = self.film.view.generation.wrapping_add(1);
        self.newest_generation.publish(self.film.view.generation);
    }

    /// Replaces the film that `restart` began by a saved one of the same size. Reports like a launch.
    pub fn restore(&mut self, state: &FilmState) -> Result<()> {
        assert_eq!(state.pixels.len(), (self.film.view.width * self.film.view.height) as usize);
        self.abandon_queue();
        self.unstarted = None;
        self.stream.finish()?;
        // SAFETY: the stream is idle, and no other uses the film.
        unsafe { self.film.pixels.write(state.pixels) }?;
        let first_step = state.step.min(abi::THRESHOLD_STEPS - 1);
        let view = abi::FilmView { first_step, first_exposure: state.exposure, ..self.film.view };
        self.select_after(view, FilmKernels::start, state.noise)
    }

    /// Keeps the film, whose initial pass must have run, and goes on towards another goal. Reports
    /// like a launch.
    pub fn retarget(&mut self, goal: &Goal) -> Result<()> {
        let judged_against = self.film.view.noise;
        self.abandon_queue();
        self.film.aim(goal);
        self.select_after(self.film.view, FilmKernels::select_again, judged_against)
    }

    fn select_after(
        &mut self,
        view: abi::FilmView,
        first: unsafe fn(&FilmKernels, &Stream, &abi::FilmView) -> Result<()>,
        judged_against: f32,
    ) -> Result<()> {
        if !self.has_room() {
            self.stream.finish()?;
            self.spare.extend(self.queued.drain(..));
        }
        // SAFETY: as in `launch`.
        self.enqueue(view, |this, view, traced| unsafe {
            first(&this.kernels, &this.stream, view)?;
            this.kernels.rejudge(&this.stream, view, judged_against)?;
            this.stream.record(traced)?;
            this.select(view)
        })
    }

    /// # Safety
    /// The view must be of this one's film, with the report of the ticket that is being queued.
    unsafe fn select(&self, view: &abi::FilmView) -> Result<()> {
        let _scope = nvtx::Scope::enter("select");
        // SAFETY: as in `launch`; the report's place is the ticket's until its last event.
        unsafe { self.kernels.select(&self.stream, view) }
    }

    pub fn has_room(&self) -> bool {
        !self.spare.is_empty()
    }

    /// Enqueues the next part of the current pass, of at most `paths` paths, and the selection that
    /// follows if that ends the pass. There must be room. `beside` is called between the tracing and
    /// the adding of its samples, and may enqueue work that reads the film as it was before.
    pub fn launch(
        &mut self,
        initial: bool,
        paths: u32,
        beside: impl FnOnce(&mut Self),
    ) -> Result<()> {
        // One entry's samples must fit, or the launch would overrun its buffer.
        let least = if initial { 1 } else { abi::MOST_PASS_SAMPLES };
        let launch_paths = paths.clamp(least, self.film.launch_capacity);
        let view = abi::FilmView { initial: initial.into(), launch_paths, ..self.film.view };
        self.stream.wait(&self.handover.frame_made)?;
        // SAFETY: this owns the scene and the film, and waits for the stream before it frees them.
        self.enqueue(view, |this, view, traced| unsafe {
            let scope = nvtx::Scope::enter(if initial { "initial" } else { "refine" });
            if let Some(start) = this.unstarted.take() {
                this.kernels.start(&this.stream, &start)?;
            }
            this.kernels.begin_launch(&this.stream, view)?;
            this.stream.record(&this.handover.launch_begun)?;
            this.trace(&abi::Launch { initial: view.initial, ..this.launch }, launch_paths)?;
            drop(scope);
            this.stream.record(traced)?;
            beside(this);
            this.kernels.end_launch(&this.stream, view)?;
            this.select(view)
        })
    }

    /// Enqueues the tracing kernel alone, for at most `paths` paths of this scene.
    ///
    /// # Safety
    /// As for `Tracer::launch`.
    pub unsafe fn trace(&mut self, launch: &abi::Launch, paths: u32) -> Result<()> {
        self.read_scene()?;
        // SAFETY: the caller's promise.
        unsafe { self.tracers.for_launch(&launch.scene)?.launch(&self.stream, launch, paths) }
    }

    /// Takes a place in the queue for `work`, which records the event that it is given where its
    /// tracing ends, and reports last.
    fn enqueue(
        &mut self,
        mut view: abi::FilmView,
        work: impl FnOnce(&mut Self, &abi::FilmView, &Event) -> Result<()>,
    ) -> Result<()> {
        let mut ticket = self.spare.pop().expect("the caller checked for room");
        (ticket.generation, ticket.initial) = (view.generation, view.initial != 0);
        view.report = ticket.report.address();
        self.stream.record(&ticket.events[0])?;
        work(self, &view, &ticket.events[1])?;
        self.stream.record(&ticket.events[2])?;
        self.queued.push_back(ticket);
        Ok(())
    }

    /// The oldest launch of the present film that has finished since the last call. Never waits.
    pub fn poll(&mut self) -> Result<Option<Launched>> {
        while let Some(ticket) = self.queued.front()
            && ticket.events[2].is_reached()?
        {
            let [start, traced, selected] = &ticket.events;
            let trace = self.clock.between(start, traced)?;
            let launched = Launched {
                report: ticket.report.read(),
                initial: ticket.initial,
                trace,
                select: Interval::starting(trace.end, traced, selected)?,
            };
            let current = ticket.generation == self.film.view.generation;
            self.spare.extend(self.queued.pop_front());
            if current {
                return Ok(Some(launched));
            }
        }
        Ok(None)
    }

    /// Runs the tracing kernel once over nothing, since a driver finishes loading a kernel, and sizes
    /// its stacks, only at its first launch. `restart` must come before and after.
    pub fn warm_up(&mut self) -> Result<()> {
        let current = self.film.view.generation;
        self.abandon_queue();
        self.film.view.generation = current;
        self.launch(false, self.film.launch_capacity, |_| ())?;
        self.abandon_queue();
        self.stream.finish()
    }
}
