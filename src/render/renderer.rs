//! The renderer: one scene on one device.

mod changes;
mod guided;
mod interactive;
mod shortage;
mod status;
mod submitting;
mod views;

use std::collections::VecDeque;
use std::time::Duration;

use self::shortage::Needing;
use super::film::Goal;
use super::follower::Follower;
use super::frame::Origin;
use super::frames::{FilmSoFar, Frames};
use super::guiding::Trainer;
use super::planner::{Capacity, Pace, Planner};
use super::progress::{Earlier, History};
use super::tracing::Tracing;
use super::{Capture, Frame, MemoryUse, Pass, Previews, Progress, Span};
use crate::device::{Device, nvtx};
use crate::error::{Error, Result};
use crate::scene::{Camera, Limits, Scene, Settings};

/// A GPU's film is polled without sleeping for this long, since a small picture may take less time than
/// a few of the system's shortest sleeps.
const SLEEPLESS_SECONDS: f64 = 0.002;
/// Long launches waste least on their tails, but a frame or a change must wait for one.
const LONG_LAUNCH_SECONDS: f64 = 0.05;

/// Renders one scene on one device, progressively.
///
/// [`Renderer::render`] does a whole render. For more control, call [`Renderer::poll`] and
/// [`Renderer::pause`] in a loop: the device works in the background, a few launches ahead.
/// A renderer may be moved between threads.
pub struct Renderer {
    // Declared before `tracing`, whose stream it uses.
    frames: Frames,
    tracing: Tracing,
    // Declared after `tracing`, which waits for the stream that uses it.
    trainer: Trainer,
    /// For submitted pictures; the one that was used last is at the back.
    followers: VecDeque<Follower>,
    device: Device,
    capacity: Capacity,
    camera: Camera,
    settings: Settings,
    goal: Goal,
    planner: Planner,
    history: History,
    /// The clock's time at the film's first launch, moved on by any time spent stopped since.
    began: Option<f64>,
    /// The time spent rendering, while it is stopped.
    stopped_after: Option<f64>,
    /// Whether tracing is to wait once the initial pass has run.
    held: bool,
    earlier: Earlier,
    generation: u64,
    /// Why a launch could not be queued. Its report will never come, so the render cannot go on.
    failure: Option<String>,
}

impl Renderer {
    /// Builds the scene on the device and compiles kernels for it. Nothing is traced yet.
    pub fn new(device: &Device, scene: &Scene, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        scene.look.validate()?;
        let _scope = nvtx::Scope::enter("set up");
        device
            .with_fallback(|chosen| {
                Self::build(device, Tracing::new(chosen, scene, settings)?, scene, settings)
            })
            .map_err(|error| shortage::explain(error, device, scene, settings))
    }

    fn build(
        device: &Device,
        tracing: Tracing,
        scene: &Scene,
        settings: &Settings,
    ) -> Result<Self> {
        let capacity = Capacity::of(device.multiprocessors());
        let mut renderer = Self {
            frames: Frames::new(&tracing, scene.look())?,
            tracing,
            trainer: Trainer::default(),
            followers: VecDeque::new(),
            device: device.clone(),
            capacity,
            camera: scene.camera.clone(),
            settings: settings.clone(),
            goal: goal(scene, settings.limits),
            planner: Planner::new(settings.limits, 0, capacity.first_rate),
            history: History::default(),
            began: None,
            stopped_after: None,
            held: false,
            earlier: Earlier::default(),
            generation: 0,
            failure: None,
        };
        renderer.restart()?;
        renderer.tracing.warm_up()?;
        renderer.trainer.anticipate(&mut renderer.tracing, settings)?;
        renderer.restart()?;
        Ok(renderer)
    }

    /// Renders until a limit is reached, and returns the picture.
    pub fn render(&mut self) -> Result<Frame> {
        self.reserve(Capture::default())?;
        while self.poll()?.stop_reason.is_none() {
            self.pause();
        }
        self.capture(Capture::default())
    }

    /// Collects what the device has finished and gives it more to do. It never waits.
    ///
    /// Once the device has failed, every call returns an error.
    pub fn poll(&mut self) -> Result<Progress> {
        if let Some(failure) = &self.failure {
            return Err(Error::Device(failure.clone()));
        }
        self.advance().map_err(|error| self.explain(error, Needing::Frames))
    }

    fn advance(&mut self) -> Result<Progress> {
        let began = *self.began.get_or_insert_with(|| self.tracing.now());
        self.history.mark_pass(&self.progress());
        while let Some(launched) = self.tracing.poll()? {
            self.planner.finished(launched.report, launched.select.end - launched.trace.start);
            self.history.add_launch(&launched, began);
            self.history.mark_pass(&self.progress());
            self.frames.note_launch(&self.progress(), &launched.report);
        }
        while let Some(interval) = self.trainer.poll(&self.tracing)? {
            self.history.add_span("pilot", false, interval);
        }
        self.poll_followers()?;
        self.frames.collect(&mut self.history)?;
        while self.queue_work(began)? {}
        if let Some(report) = self
            .planner
            .latest()
            .filter(|_| self.stopped_after.is_none() && self.planner.stop_reason().is_some())
        {
            let done = u64::from(report.pixels) * u64::from(report.cursor);
            let pixels = done.div_ceil(report.entries.max(1).into()) as u32;
            self.history.add_pass(pixels, report.traced, self.seconds());
            self.stopped_after = Some(self.seconds());
        }
        self.note_hold();
        Ok(self.progress())
    }

    /// Waits for as long as the device can be left alone between two polls.
    pub fn pause(&self) {
        let on_gpu = self.device.processor.is_gpu();
        if on_gpu && self.began.is_some_and(|began| self.tracing.now() - began < SLEEPLESS_SECONDS)
        {
            return std::thread::yield_now();
        }
        std::thread::sleep(Duration::from_micros(if on_gpu { 50 } else { 1000 }));
    }

    /// Whether the render has stopped and all its frames have arrived, so that polling can stop.
    pub fn is_idle(&self) -> bool {
        self.stopped_after.is_some() && !self.frames.is_busy()
    }

    /// Ends the render after the current pass.
    pub fn interrupt(&mut self) {
        self.planner.interrupt();
    }

    /// Allocates and warms what such a frame needs, its denoiser included, so that no time is lost
    /// on that while rendering.
    pub fn reserve(&mut self, capture: Capture) -> Result<()> {
        if capture.hits {
            self.tracing.prepare_hits()?;
        }
        self.frames
            .reserve(&self.tracing, capture)
            .map_err(|error| self.explain(error, Needing::Frames))
    }

    /// Asks for a frame of the film as the queued launches leave it. Tracing goes on meanwhile, and
    /// [`Renderer::take_captured`] gives the frames in the order in which they were asked for.
    pub fn request(&mut self, capture: Capture) {
        self.frames.requests.push_back(capture);
    }

    /// Like [`Renderer::request`], but waits until the snapshot is queued. The renderer may then
    /// start on another picture, while this one is denoised and copied.
    pub fn request_now(&mut self, capture: Capture) -> Result<()> {
        self.request(capture);
        loop {
            self.poll()?;
            if self.frames.requests.is_empty() {
                return Ok(());
            }
            self.pause();
        }
    }

    /// The oldest frame asked for that has reached the host.
    pub fn take_captured(&mut self) -> Option<Frame> {
        self.frames.captured.pop_front()
    }

    /// Asks for a frame and waits for it, and for any asked for before it.
    pub fn capture(&mut self, capture: Capture) -> Result<Frame> {
        self.request(capture);
        loop {
            self.poll()?;
            if !self.frames.awaits_capture()
                && let Some(frame) = self.frames.captured.pop_back()
            {
                return Ok(frame);
            }
            self.pause();
        }
    }

    /// The newest preview, if one has arrived since the last call.
    pub fn take_preview(&mut self) -> Option<Frame> {
        self.frames.preview.take()
    }

    /// The settings of the present film.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The finished passes of the present film.
    pub fn passes(&self) -> &[Pass] {
        &self.history.passes
    }

    /// What the two streams have done since the last call, at most the newest 65,536 spans. It waits
    /// for submitted pictures, whose work counts as the trace stream's.
    pub fn take_timeline(&mut self) -> Vec<Span> {
        self.followers.iter().for_each(Follower::finish);
        // Their frames report any failure.
        let _ = self.poll_followers();
        self.history.spans.drain(..).collect()
    }

    /// The device memory that the scene and the film take.
    pub fn memory(&self) -> MemoryUse {
        let (scene, frame) = self.tracing.bytes();
        let followers: usize = self.followers.iter().map(Follower::bytes).sum();
        MemoryUse { scene, frame: frame + followers + self.trainer.bytes() }
    }

    fn seconds(&self) -> f64 {
        self.stopped_after
            .unwrap_or_else(|| self.began.map_or(0.0, |began| self.tracing.now() - began))
    }

    /// Enqueues the frames that are due and the next launch. Returns whether there was a launch.
    fn queue_work(&mut self, began: f64) -> Result<bool> {
        if self.planner.covers_frame() {
            let film = self.film_so_far(began);
            self.frames.begin_due(&mut self.tracing, &film)?;
            if self.held || self.frames.holds_tracing(self.tracing.now(), film.launches_ahead) {
                return Ok(false);
            }
        }
        if !self.tracing.has_room() || self.awaits_guiding()? {
            return Ok(false);
        }
        let film = self.film_so_far(began);
        let elapsed = self.earlier.seconds + self.seconds();
        let Some(order) = self.planner.next(elapsed, &self.pace()) else { return Ok(false) };
        // A frame that fails must not leave the launch half queued.
        let mut frame = Ok(());
        let launched = self.tracing.launch(order.initial, order.paths, |tracing| {
            if !order.initial {
                frame = self.frames.begin_in_tail(tracing, &film);
            }
        });
        launched.inspect_err(|error| self.failure = Some(error.to_string()))?;
        self.frames.outdated = true;
        frame.map(|()| true)
    }

    /// What the present film is a picture of, before any of it is traced.
    fn origin(&self) -> Origin {
        Origin {
            settings: self.settings.clone(),
            camera: self.camera.clone(),
            look: self.frames.look.clone(),
            progress: Progress::default(),
            report: Default::default(),
            generation: self.generation,
            is_preview: false,
        }
    }

    fn film_so_far(&self, began: f64) -> FilmSoFar {
        let report = self.planner.latest().copied().unwrap_or_default();
        let origin = Origin { progress: self.progress(), report, ..self.origin() };
        FilmSoFar { origin, launches_ahead: self.planner.queued(), began }
    }

    fn pace(&self) -> Pace {
        self.pace_of(match self.frames.previews {
            Previews::Off => LONG_LAUNCH_SECONDS,
            Previews::PerSecond(rate) => self
                .frames
                .launch_seconds(rate, self.tracing.now())
                .clamp(0.002, LONG_LAUNCH_SECONDS),
            Previews::EveryPass | Previews::EveryPassUncopied => f64::INFINITY,
        })
    }

    fn pace_of(&self, seconds: f64) -> Pace {
        self.capacity.pace(seconds, self.tracing.launch_capacity())
    }
}

fn goal(scene: &Scene, limits: Limits) -> Goal {
    Goal { limits, exposure: scene.look.exposure.exp2(), metered: scene.look.auto_exposure }
}
