//! Decides when snapshots are taken, and keeps track of the frames that they become.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::frame::Origin;
use super::pose::Pose;
use super::post::{FilmRecord, FinishedFrame, PostOrder, PostStream, Stage, Temporal};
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

/// A frame between its snapshot and the host.
struct Pending {
    origin: Origin,
    /// Launches before its snapshot whose reports are still to come.
    launches_ahead: usize,
    /// The clock's time when its film began.
    began: f64,
    serial: bool,
}

pub(super) struct Frames {
    post: PostStream,
    look: Look,
    pub schedule: Schedule,
    pub previews: Previews,
    temporal: Temporal,
    /// The scene's, if it was set while frames are blended with earlier ones.
    pose: Option<Arc<Pose>>,
    pub requests: VecDeque<Capture>,
    reserved: Option<Capture>,
    /// Whether the film or the look has changed since the last preview.
    pub outdated: bool,
    pub next_preview: f64,
    pending: VecDeque<Pending>,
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
            next_preview: 0.0,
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
            serial: self.schedule == Schedule::Serial,
            uncopied: request.is_none() && self.previews == Previews::EveryPassUncopied,
            temporal: match (self.temporal, request) {
                (Temporal::Previews, Some(_)) => Temporal::Off,
                (temporal, _) => temporal,
            },
        }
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

    /// The launches that frames were waiting on will never report. The next preview is due at once.
    pub fn forget_launches(&mut self) {
        self.pending.iter_mut().for_each(|pending| pending.launches_ahead = 0);
        self.next_preview = 0.0;
    }

    /// Whether frames are on their way, or still to be started.
    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty()
            || !self.requests.is_empty()
            || (self.outdated && self.previews != Previews::Off)
    }

    pub fn awaits_capture(&self) -> bool {
        !self.requests.is_empty() || self.pending.iter().any(|pending| !pending.origin.is_preview)
    }

    /// Whether tracing must pause until a snapshot could be taken.
    pub fn holds_tracing(&self) -> bool {
        matches!(self.previews, Previews::EveryPass | Previews::EveryPassUncopied) && self.outdated
    }

    /// Takes the snapshots that are due, behind the `launches_ahead` queued launches. `origin` gives
    /// the state before those, and `began` the clock's time when the film began.
    pub fn begin_due(
        &mut self,
        tracing: &mut Tracing,
        launches_ahead: usize,
        began: f64,
        origin: impl Fn(&Look) -> Origin,
    ) -> Result<()> {
        while self.post.has_room() {
            let request = self.requests.pop_front();
            if request.is_none() && !self.take_preview_turn(tracing.now(), launches_ahead == 0) {
                break;
            }
            let order = self.order(request);
            let origin = Origin { is_preview: request.is_none(), ..origin(&self.look) };
            let film = FilmRecord::of(tracing, origin.generation, self.pose.clone());
            self.post.begin(tracing, &order, &film)?;
            self.pending.push_back(Pending { origin, launches_ahead, began, serial: order.serial });
        }
        Ok(())
    }

    fn take_preview_turn(&mut self, now: f64, idle: bool) -> bool {
        match self.previews {
            Previews::EveryPass | Previews::EveryPassUncopied if self.outdated => {}
            Previews::PerSecond(rate)
                if self.outdated
                    && (idle || now >= self.next_preview)
                    && self.post.leases() < MOST_LEASES =>
            {
                // Counting from when it was due keeps the rate, although snapshots wait for launches.
                let due = if now - self.next_preview < 1.0 / rate {
                    self.next_preview.min(now)
                } else {
                    now
                };
                self.next_preview = due + 1.0 / rate;
            }
            _ => return false,
        }
        self.outdated = false;
        true
    }

    /// Tells the frames behind a launch what it did.
    pub fn note_launch(&mut self, progress: &Progress, report: &Report) {
        for pending in self.pending.iter_mut().filter(|pending| pending.launches_ahead > 0) {
            pending.launches_ahead -= 1;
            (pending.origin.progress, pending.origin.report) = (*progress, *report);
        }
    }

    /// Moves the frames that have reached the host to `captured` or `preview`.
    pub fn collect(&mut self, history: &mut History) -> Result<()> {
        while self.pending.front().is_some_and(|pending| pending.launches_ahead == 0)
            && let Some(FinishedFrame { planes, stages, denoiser, exposure, scale }) =
                self.post.poll()?
            && let Some(Pending { mut origin, began, serial, .. }) = self.pending.pop_front()
        {
            let (start, end) = (stages[0].1.start, stages[stages.len() - 1].1.end);
            for (index, (name, interval)) in stages.into_iter().enumerate() {
                history.add_span(name, index > 0 && !serial, interval);
            }
            origin.progress.seconds = end - began;
            let frame = Frame { planes, origin, latency: end - start, denoiser, exposure, scale };
            if frame.origin.is_preview {
                self.preview = Some(frame);
            } else {
                self.captured.push_back(frame);
            }
        }
        Ok(())
    }
}
