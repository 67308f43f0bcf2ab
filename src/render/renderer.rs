//! The renderer: one scene on one device.

mod interactive;

use std::time::Duration;

use super::frame::Origin;
use super::frames::Frames;
use super::planner::{Pace, Planner};
use super::progress::{Earlier, History};
use super::{Capture, Frame, Pass, Previews, Progress, Schedule, Span};
use crate::backend::{
    BackendKind, Device, FilmState, Goal, Stage, StageFrame, StageResult, Tracing, nvtx,
};
use crate::error::{Error, Result};
use crate::scene::{Camera, Limits, Look, Scene, Settings};

/// Renders one scene on one device, progressively.
///
/// [`Renderer::render`] does a whole render. For more control, call [`Renderer::poll`] and
/// [`Renderer::pause`] in a loop: the device works in the background, a few launches ahead.
/// A renderer may be moved between threads.
pub struct Renderer {
    // Declared before `tracing`, whose stream it uses.
    frames: Frames,
    tracing: Tracing,
    on_gpu: bool,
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
}

impl Renderer {
    /// Builds the scene on the device and compiles kernels for it. Nothing is traced yet.
    pub fn new(device: &Device, scene: &Scene, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let _scope = nvtx::Scope::enter("set up");
        let tracing = Tracing::new(device, scene, pixel_count(settings) as usize)?;
        let on_gpu = device.backend() != BackendKind::Cpu;
        let mut renderer = Self {
            frames: Frames::new(&tracing, scene.look())?,
            tracing,
            on_gpu,
            camera: scene.camera.clone(),
            settings: settings.clone(),
            goal: goal(scene, settings.limits),
            planner: Planner::new(settings.limits, 0, if on_gpu { 3e8 } else { 1e6 }),
            history: History::default(),
            began: None,
            stopped_after: None,
            held: false,
            earlier: Earlier::default(),
            generation: 0,
        };
        renderer.restart()?;
        renderer.tracing.warm_up()?;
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
    pub fn poll(&mut self) -> Result<Progress> {
        let began = *self.began.get_or_insert_with(|| self.tracing.now());
        self.history.mark_pass(&self.progress());
        while let Some(launched) = self.tracing.poll()? {
            self.planner.finished(launched.report, launched.select.end - launched.trace.start);
            self.history.add_launch(&launched, began);
            self.history.mark_pass(&self.progress());
            self.frames.note_launch(&self.progress(), &launched.report);
        }
        self.frames.collect(&mut self.history)?;
        loop {
            if self.planner.covers_frame() {
                self.begin_frames(began)?;
            }
            let held = self.planner.covers_frame() && (self.held || self.frames.holds_tracing());
            if held || !self.tracing.has_room() {
                break;
            }
            let elapsed = self.earlier.seconds + self.seconds();
            let Some(order) = self.planner.next(elapsed, &self.pace()) else { break };
            self.tracing.launch(order.initial, order.paths)?;
            self.frames.outdated = true;
        }
        if let Some(report) = self
            .planner
            .latest()
            .filter(|_| self.stopped_after.is_none() && self.planner.stop_reason().is_some())
        {
            self.history.add_pass(report.cursor, report.traced, self.seconds());
            self.stopped_after = Some(self.seconds());
        }
        self.note_hold();
        Ok(self.progress())
    }

    /// Sleeps for as long as the device can be left alone between two polls.
    pub fn pause(&self) {
        std::thread::sleep(Duration::from_micros(if self.on_gpu { 50 } else { 1000 }));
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
        self.frames.reserve(&self.tracing, capture)
    }

    /// Asks for a frame of the film as the queued launches leave it. Tracing goes on meanwhile, and
    /// [`Renderer::take_captured`] gives the frames in the order in which they were asked for.
    pub fn request(&mut self, capture: Capture) {
        self.frames.requests.push_back(capture);
    }

    /// Like [`Renderer::request`], but waits until the snapshot is queued. The renderer may then
    /// start on another picture, while this one is denoised and copied.
    pub(crate) fn snapshot(&mut self, capture: Capture) -> Result<()> {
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

    /// What the two streams have done since the last call, at most the newest 65,536 spans.
    pub fn take_timeline(&mut self) -> Vec<Span> {
        self.history.spans.drain(..).collect()
    }

    /// The bytes of device memory that the scene takes, and those of the film.
    pub(crate) fn memory(&self) -> (usize, usize) {
        self.tracing.bytes()
    }

    /// Sets when previews are made.
    pub fn set_previews(&mut self, previews: Previews) -> Result<()> {
        if matches!(previews, Previews::PerSecond(rate) if !(rate > 0.0 && rate.is_finite())) {
            return Err(Error::Setting("the preview rate must be a positive number".into()));
        }
        self.frames.previews = previews;
        if previews == Previews::Off { Ok(()) } else { self.frames.reserve_previews(&self.tracing) }
    }

    /// Sets where post work runs. The film is the same either way, bit for bit.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.frames.schedule = schedule;
    }

    /// Sets how later frames are shown. Tracing goes on. If the look names a denoiser that is
    /// missing, the error says how to get it, and the old look stays.
    pub fn set_look(&mut self, look: &Look) -> Result<()> {
        look.validate()?;
        self.frames.set_look(&self.tracing, look)?;
        self.frames.outdated |= self.planner.covers_frame();
        Ok(())
    }

    /// Adds post work of your own to later frames, or replaces the stage of this name. Stages run in
    /// order between denoising and tone mapping, for each frame that captures or displays the
    /// denoised picture, and the timeline shows each under its name. Tracing goes on.
    ///
    /// `examples/post_kernel.rs` launches a CUDA kernel from one.
    pub fn add_stage(
        &mut self,
        name: &str,
        work: impl FnMut(StageFrame<'_>) -> StageResult + Send + 'static,
    ) -> Result<()> {
        self.frames.outdated |= self.planner.covers_frame();
        self.frames.set_stage(&self.tracing, name, Some(Stage::new(name, work)))
    }

    /// Takes the stage of this name, if there is one, out of later frames. Kernels that it has queued
    /// may still be running until [`Renderer::is_idle`].
    pub fn remove_stage(&mut self, name: &str) -> Result<()> {
        self.frames.outdated |= self.planner.covers_frame();
        self.frames.set_stage(&self.tracing, name, None)
    }

    /// Keeps the film and goes on towards other limits, also after an interruption.
    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        limits.validate()?;
        (self.settings.limits, self.goal.limits) = (limits, limits);
        if !self.planner.has_whole_film() {
            return self.restart();
        }
        self.tracing.retarget(&self.goal)?;
        self.resume();
        Ok(())
    }

    /// Starts again from another viewpoint.
    pub fn set_camera(&mut self, camera: &Camera) -> Result<()> {
        self.camera = camera.clone();
        self.restart()
    }

    /// Starts again with other settings. Only a larger frame than any before allocates.
    pub fn set_settings(&mut self, settings: &Settings) -> Result<()> {
        settings.validate()?;
        let previous = std::mem::replace(&mut self.settings, settings.clone());
        self.restart().inspect_err(|_| self.settings = previous)
    }

    /// Starts again with another scene and its camera. Meshes, images and acceleration structures
    /// that the two scenes share stay on the device. If it fails, the old scene stays.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<()> {
        self.tracing.replace_scene(scene)?;
        self.goal = goal(scene, self.settings.limits);
        self.set_camera(&scene.camera)
    }

    /// Starts again with the present scene after [`Scene::turn`]. Only its camera and its
    /// environment's rotation are read, so nothing is built.
    pub(crate) fn set_turn(&mut self, scene: &Scene) -> Result<()> {
        self.tracing.turn_environment(scene);
        self.set_camera(&scene.camera)
    }

    /// Continues a saved film of this renderer's size.
    pub(crate) fn restore(&mut self, state: &FilmState, earlier: Earlier) -> Result<()> {
        self.restart()?;
        self.tracing.restore(state)?;
        self.earlier = earlier;
        self.resume();
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        self.goal.limits = self.settings.limits;
        self.tracing.restart(&self.camera, &self.settings, &self.goal)?;
        self.planner =
            Planner::new(self.settings.limits, pixel_count(&self.settings), self.planner.rate());
        self.history.restart();
        self.frames.forget_launches();
        self.frames.outdated = false;
        (self.began, self.stopped_after, self.earlier) = (None, None, Earlier::default());
        self.generation += 1;
        Ok(())
    }

    fn resume(&mut self) {
        self.planner.resume(self.settings.limits);
        self.frames.forget_launches();
        self.frames.outdated = true;
        if let Some(seconds) = self.stopped_after.take() {
            self.began = Some(self.tracing.now() - seconds);
        }
    }

    fn seconds(&self) -> f64 {
        self.stopped_after
            .unwrap_or_else(|| self.began.map_or(0.0, |began| self.tracing.now() - began))
    }

    fn begin_frames(&mut self, began: f64) -> Result<()> {
        let (progress, report) =
            (self.progress(), self.planner.latest().copied().unwrap_or_default());
        let (settings, generation) = (&self.settings, self.generation);
        let origin = |look: &Look| Origin {
            settings: settings.clone(),
            look: look.clone(),
            progress,
            report,
            generation,
            is_preview: false,
        };
        self.frames.begin_due(&mut self.tracing, self.planner.queued(), began, origin)
    }

    fn pace(&self) -> Pace {
        // Long launches waste least on their tails, but a frame or a change must wait for one.
        let seconds = match self.frames.previews {
            Previews::Off => 0.05,
            Previews::PerSecond(rate) => (0.8 / rate).clamp(0.002, 0.05),
            Previews::EveryPass | Previews::EveryPassUncopied => f64::INFINITY,
        };
        Pace {
            least_paths: if self.on_gpu { 1 << 18 } else { 1 << 12 },
            most_paths: self.tracing.launch_capacity(),
            seconds,
            depth: 3,
        }
    }

    fn progress(&self) -> Progress {
        let (pixels, seconds, limits) =
            (pixel_count(&self.settings), self.seconds(), self.settings.limits);
        let at_start = Progress {
            seconds,
            non_finite_samples: self.earlier.non_finite_samples,
            earlier_seconds: self.earlier.seconds,
            earlier_samples: self.earlier.samples,
            pixels,
            active_pixels: pixels,
            unfinished_pixels: pixels,
            ..Progress::default()
        };
        let Some(report) = self.planner.latest() else { return at_start };
        let by_samples = match limits.samples {
            Some(samples) if !limits.is_adaptive() && report.traced > 0 => {
                let held = self.earlier.samples + report.traced;
                Some((u64::from(samples) * u64::from(pixels)).saturating_sub(held) as f64)
            }
            None if self.goal.noise() == 0.0 => None,
            _ => Some(f64::from(report.remaining)),
        };
        let estimates = [
            by_samples.map(|paths| paths / self.planner.rate()),
            limits.seconds.map(|limit| (limit - self.earlier.seconds - seconds).max(0.0)),
        ];
        Progress {
            samples: report.traced,
            non_finite_samples: at_start.non_finite_samples.saturating_add(report.non_finite),
            passes: report.passes,
            active_pixels: report.pixels,
            unfinished_pixels: report.unfinished,
            capped_pixels: report.capped,
            seconds_left: estimates.into_iter().flatten().reduce(f64::min),
            stop_reason: self.planner.stop_reason(),
            ..at_start
        }
    }
}

fn pixel_count(settings: &Settings) -> u32 {
    let window = settings.window();
    window.width * window.height
}

fn goal(scene: &Scene, limits: Limits) -> Goal {
    Goal { limits, exposure: scene.look.exposure.exp2(), metered: scene.look.auto_exposure }
}
