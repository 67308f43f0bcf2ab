//! Decides when snapshots are taken, and keeps track of the frames that they become.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::frame::Origin;
use super::pose::Pose;
use super::post::{FilmRecord, FinishedFrame, PostOrder, PostStream, Stage, Temporal, Timing};
use super::progress::History;
use super::tracing::Tracing;
use super::{Capture, Frame, Progress};
use crate::abi::Report;
use crate::error::Result;
use crate::scene::{Denoiser, Look, Scene};

/// A preview is skipped while this many host buffers are out, so that a slow user causes no backlog.
const MOST_LEASES: usize = 12;
/// Previews that are on their way, waiting to be taken, and being shown.
const RESERVED_PREVIEWS: usize = 6;
/// Previews that are late are made up for, unless this many are.
const MOST_OWED: f64 = 3.0;

/// Where post work runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Schedule {
    /// On its own stream, beside tracing.
    #[default]
    Overlap,
    /// On the trace stream, between launches.
    Serial,
}

/// When frames are made without being asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Previews {
    /// Never.
    #[default]
    Off,
    /// As soon as a film has a sample in every pixel, then up to this many a second, and when the
    /// render stops or the look changes. One is skipped if the post stream is behind.
    PerSecond(f64),
    /// After every launch, of which a large pass has several; tracing waits rather than skip one.
    /// For measurements.
    EveryPass,
    /// The same, but the frames stay on the device and arrive empty, to measure the kernels alone.
    /// Only `weft profile` has a use for it, so it is no part of the stable interface.
    #[doc(hidden)]
    EveryPassUncopied,
}

/// What the host knows of a film, as its reports leave it.
pub(super) struct FilmSoFar {
    pub origin: Origin,
    /// Launches whose reports are still to come.
    pub launches_ahead: usize,
    /// The clock's time when the film began.
    pub began: f64,
}

pub(super) struct Frames {
    post: PostStream,
    pub look: Look,
    pub schedule: Schedule,
    pub previews: Previews,
    temporal: Temporal,
    /// The scene's, if it was set while frames are blended with earlier ones.
    pose: Option<Arc<Pose>>,
    pub requests: VecDeque<Capture>,
    reserved: Option<Capture>,
    /// Whether the film or the look has changed since the last preview.
    pub outdated: bool,
    /// When the next preview is due, on the renderer's clock; `None` for at once.
    next_preview: Option<f64>,
    /// The frames between their snapshots and the host.
    pending: VecDeque<(FilmSoFar, Timing)>,
    pub captured: VecDeque<Frame>,
    pub preview: Option<Frame>,
}

impl Frames {
    pub fn new(tracing: &Tracing, look: Look) -> Result<Self> {
        Ok(Self {
            post: PostStream::new(tracing)?,
            look,
            schedule: Schedule::default(),
            previews: Previews::default(),
            temporal: Temporal::Off,
            pose: None,
            requests: VecDeque::new(),
            reserved: None,
            outdated: false,
            next_preview: None,
            pending: VecDeque::new(),
            captured: VecDeque::new(),
            preview: None,
        })
    }

    /// Takes over how another renderer makes its frames.
    pub fn imitate(&mut self, other: &Self) {
        (self.look, self.schedule) = (other.look.clone(), other.schedule);
        self.post.copy_stages(&other.post);
    }

    /// The device memory that frames take.
    pub fn bytes(&self) -> usize {
        self.post.bytes()
    }

    /// For the frame asked for, or else for a preview.
    fn order(&self, request: Option<Capture>) -> PostOrder {
        PostOrder {
            look: self.look.clone(),
            planes: request.unwrap_or(Capture::DISPLAY).planes(),
            on_device: request.is_some_and(|capture| capture.on_device),
            is_preview: request.is_none(),
            timing: if self.schedule == Schedule::Serial { Timing::Serial } else { Timing::AtOnce },
            uncopied: request.is_none() && self.previews == Previews::EveryPassUncopied,
            temporal: match (self.temporal, request) {
                (Temporal::Previews, Some(_)) => Temporal::Off,
                (temporal, _) => temporal,
            },
        }
    }

    /// For a frame that a follower makes; `None` if it needs this renderer's stages or earlier frames.
    pub fn order_for_follower(&mut self, capture: Capture) -> Option<PostOrder> {
        let mut order = PostOrder { timing: Timing::Serial, ..self.order(Some(capture)) };
        // Tensors are dense. For a small picture, a kernel of its own would cost more than the copy.
        order.planes.rgb = capture.on_device && capture.denoised && capture.display;
        (order.temporal == Temporal::Off && self.post.stages().is_empty()).then_some(order)
    }

    pub fn set_temporal(&mut self, temporal: Temporal) {
        self.temporal = temporal;
        if temporal == Temporal::Off {
            self.pose = None;
            self.post.forget_history();
        }
    }

    /// Notes a new scene, so that later frames can tell what has moved.
    pub fn follow_scene(&mut self, scene: &Scene) {
        let is_needed = self.temporal != Temporal::Off;
        self.pose = is_needed.then(|| Pose::after(self.pose.as_deref(), scene).into());
    }

    /// The same for a scene of which only the environment has changed.
    pub fn follow_turn(&mut self, scene: &Scene) {
        match &mut self.pose {
            Some(pose) => Arc::make_mut(pose).source.environment.clone_from(&scene.environment),
            None => self.follow_scene(scene),
        }
    }

    pub fn discard_history(&mut self, generation: u64) {
        self.post.discard_history(generation);
    }

    pub fn reserve(&mut self, tracing: &Tracing, capture: Capture) -> Result<()> {
        self.reserved = Some(capture);
        self.post.reserve(tracing, &self.order(Some(capture)), 1)
    }

    pub fn reserve_previews(&mut self, tracing: &Tracing) -> Result<()> {
        self.post.reserve(tracing, &self.order(None), RESERVED_PREVIEWS)
    }

    /// Keeps the old look if the new one's denoiser cannot be set up.
    pub fn set_look(&mut self, tracing: &Tracing, look: &Look) -> Result<()> {
        let previous = std::mem::replace(&mut self.look, look.clone());
        let named = matches!(look.denoiser, Denoiser::Optix | Denoiser::Oidn);
        let same = look.denoiser == previous.denoiser && look.view == previous.view;
        let found = if named { self.post.find(look.denoiser) } else { Ok(()) };
        let renewed = found.and_then(|()| if same { Ok(()) } else { self.renew(tracing) });
        renewed.inspect_err(|_| self.look = previous)
    }

    /// Replaces or removes the user's stage of this name, or else appends the stage.
    pub fn set_stage(&mut self, tracing: &Tracing, name: &str, stage: Option<Stage>) -> Result<()> {
        let stages = self.post.stages();
        let found = stages.iter().position(|stage| stage.name == name);
        stages.splice(found.map_or(stages.len()..stages.len(), |at| at..at + 1), stage);
        self.renew(tracing)
    }

    /// Sets up what the previews and the frame reserved last need after a change.
    fn renew(&mut self, tracing: &Tracing) -> Result<()> {
        if self.previews != Previews::Off {
            self.post.reserve(tracing, &self.order(None), 0)?;
        }
        let order = self.reserved.map(|capture| self.order(Some(capture)));
        order.map_or(Ok(()), |order| self.post.reserve(tracing, &order, 0))
    }

    /// The launches that frames were waiting on will never report.
    pub fn forget_launches(&mut self) {
        self.pending.iter_mut().for_each(|(film, _)| film.launches_ahead = 0);
        self.hurry_preview();
    }

    /// Makes the next preview due, and has it made without waiting for a launch's tail.
    pub fn hurry_preview(&mut self) {
        self.next_preview = None;
    }

    /// Whether frames are on their way, or still to be started.
    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty()
            || !self.requests.is_empty()
            || (self.outdated && self.previews != Previews::Off)
    }

    pub fn awaits_capture(&self) -> bool {
        !self.requests.is_empty() || self.pending.iter().any(|(film, _)| !film.origin.is_preview)
    }

    /// How long a launch may take now, at this rate of previews. It gets one preview at most, and costs
    /// a tail. Since the end of a pass cuts many launches short, they may outlast the time between two
    /// previews, but not while those are late.
    pub fn launch_seconds(&self, rate: f64, now: f64) -> f64 {
        // On the serial schedule, the preview that goes with this launch has been taken already.
        let to_take = f64::from(self.schedule == Schedule::Overlap);
        let late = (now - self.next_preview.unwrap_or(0.0)) * rate;
        let owed = (late - to_take).clamp(0.0, MOST_OWED - 1.0);
        (1.35 - 0.35 * owed) / rate
    }

    /// Whether the next launch should wait until there is room for the preview that is due. Unless
    /// every pass is to have one, it waits only while other launches keep the device busy.
    pub fn holds_tracing(&self, now: f64, launches_ahead: usize) -> bool {
        let may_skip = matches!(self.previews, Previews::PerSecond(_)) && launches_ahead == 0;
        self.is_preview_due(now, false) && !self.post.has_room() && !may_skip
    }

    /// Takes the snapshots that cannot wait for a launch's tail, behind the launches that are queued.
    pub fn begin_due(&mut self, tracing: &mut Tracing, film: &FilmSoFar) -> Result<()> {
        while self.post.has_room() {
            let (request, idle) = (self.requests.pop_front(), film.launches_ahead == 0);
            let is_urgent =
                idle || self.next_preview.is_none() || self.schedule == Schedule::Serial;
            if request.is_none() && !(is_urgent && self.is_preview_due(tracing.now(), idle)) {
                break;
            }
            self.begin(tracing, &self.order(request), film)?;
        }
        Ok(())
    }

    /// Has a preview that is due made in the tail of the launch that is being queued.
    pub fn begin_in_tail(&mut self, tracing: &mut Tracing, film: &FilmSoFar) -> Result<()> {
        let is_due =
            self.schedule == Schedule::Overlap && self.is_preview_due(tracing.now(), false);
        if !is_due || !self.post.has_room() {
            return Ok(());
        }
        self.begin(tracing, &PostOrder { timing: Timing::InTail, ..self.order(None) }, film)
    }

    fn begin(&mut self, tracing: &mut Tracing, order: &PostOrder, film: &FilmSoFar) -> Result<()> {
        if order.is_preview {
            self.take_preview_turn(tracing.now());
        }
        let record = FilmRecord::of(tracing, film.origin.generation, self.pose.clone());
        self.post.begin(tracing, order, &record)?;
        let origin = Origin { is_preview: order.is_preview, ..film.origin.clone() };
        self.pending.push_back((FilmSoFar { origin, ..*film }, order.timing));
        Ok(())
    }

    fn is_preview_due(&self, now: f64, idle: bool) -> bool {
        self.outdated
            && match self.previews {
                Previews::Off => false,
                Previews::PerSecond(_) => {
                    (idle || self.next_preview.is_none_or(|due| now >= due))
                        && self.post.leases() < MOST_LEASES
                }
                Previews::EveryPass | Previews::EveryPassUncopied => true,
            }
    }

    fn take_preview_turn(&mut self, now: f64) {
        let period = if let Previews::PerSecond(rate) = self.previews { 1.0 / rate } else { 0.0 };
        // Counting from when it was due keeps the rate, although snapshots wait for launches.
        let kept = self.next_preview.filter(|due| now - due < MOST_OWED * period);
        let due = kept.map_or(now, |due| due.min(now));
        (self.next_preview, self.outdated) = (Some(due + period), false);
    }

    /// Tells the frames behind a launch what it did.
    pub fn note_launch(&mut self, progress: &Progress, report: &Report) {
        for (film, _) in self.pending.iter_mut().filter(|(film, _)| film.launches_ahead > 0) {
            film.launches_ahead -= 1;
            (film.origin.progress, film.origin.report) = (*progress, *report);
        }
    }

    /// Moves the frames that have reached the host to `captured` or `preview`.
    pub fn collect(&mut self, history: &mut History) -> Result<()> {
        while self.pending.front().is_some_and(|(film, _)| film.launches_ahead == 0)
            && let Some(FinishedFrame { planes, stages, denoiser, exposure, scale }) =
                self.post.poll()?
            && let Some((FilmSoFar { mut origin, began, .. }, timing)) = self.pending.pop_front()
        {
            let (start, end) = (stages[0].1.start, stages[stages.len() - 1].1.end);
            for (index, (name, interval)) in stages.into_iter().enumerate() {
                history.add_span(name, index >= timing.stages_on_trace_stream(), interval);
            }
            origin.progress.seconds = end - began;
            let (latency, arrival) = (end - start, None);
            let frame = Frame { planes, origin, latency, denoiser, exposure, scale, arrival };
            if frame.origin.is_preview {
                self.preview = Some(frame);
            } else {
                self.captured.push_back(frame);
            }
        }
        Ok(())
    }
}
