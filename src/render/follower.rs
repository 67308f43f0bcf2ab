//! A film and a stream beside a renderer's own, for one small picture at a time.
//!
//! All work for such a picture is known beforehand, so it is queued in one go and its frame is
//! handed out at once. The follower keeps the scene alive meanwhile, whatever its leader, the
//! renderer's own `Tracing`, goes on to.

#![expect(unsafe_code, reason = "it launches kernels")]

use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::film::Goal;
use super::frame::Origin;
use super::post::{FinishedFrame, PostOrder, PostStream};
use super::tracing::{LaunchRecord, Tracing};
use super::{Frame, Progress, StopReason};
use crate::device::{Event, Interval, locked};
use crate::error::{Error, Result};
use crate::scene::Settings;

/// The renderer shares it with the frame that it is making, which may be waited for on any thread.
pub(super) struct Follower(Arc<Mutex<State>>);

struct State {
    // Declared before `tracing`, whose stream it uses.
    post: PostStream,
    tracing: Tracing,
    // Declared after `tracing`, which waits for the stream that writes it.
    record: LaunchRecord,
    job: Option<Job>,
    /// Those of the last picture, until the renderer takes them.
    intervals: Option<Intervals>,
}

/// A picture that is queued.
struct Job {
    origin: Origin,
    /// The clock's time when it was queued.
    began: f64,
    done: Arc<Event>,
    arrival: Arc<Arrival>,
}

/// When the parts of a picture's work ran.
pub(super) struct Intervals {
    pub paths: u64,
    pub trace: Interval,
    /// From there to the finished frame.
    pub post: Interval,
}

/// Where a frame that was handed out early finds its finished self.
pub(crate) struct Arrival {
    follower: Weak<Mutex<State>>,
    outcome: OnceLock<Result<Frame, String>>,
}

impl Follower {
    /// With room for a picture of these settings, of the leader's scene.
    pub fn new(leader: &Tracing, settings: &Settings) -> Result<Self> {
        let tracing = leader.follower(settings)?;
        let post = PostStream::of_follower(&tracing)?;
        let record = LaunchRecord::new(&tracing.device.processor)?;
        Ok(Self(Arc::new(Mutex::new(State { post, tracing, record, job: None, intervals: None }))))
    }

    /// Whether it can trace such a picture on the leader's backend.
    pub fn suits(&self, leader: &Tracing, settings: &Settings) -> bool {
        let Tracing { device, film, .. } = &locked(&self.0).tracing;
        device.backend() == leader.device.backend() && film.holds_single_launch(settings)
    }

    pub fn is_idle(&self) -> bool {
        locked(&self.0).job.is_none()
    }

    /// The device memory of its film.
    pub fn bytes(&self) -> usize {
        locked(&self.0).tracing.film.bytes()
    }

    /// Queues a picture of the leader's scene beside so many `others`, and returns its unfinished frame.
    /// The follower must be idle and suit the picture, and is of no more use after an error.
    pub fn submit(
        &self,
        leader: &Tracing,
        goal: &Goal,
        order: &PostOrder,
        origin: Origin,
        others: u32,
    ) -> Result<Frame> {
        let state = &mut *locked(&self.0);
        let State { post, tracing, record, .. } = state;
        let began = tracing.now();
        tracing.follow(leader);
        tracing.restart(&origin.camera, &origin.settings, goal)?;
        post.reserve(tracing, order, 0)?;
        // SAFETY: the record outlives the stream, and is read only when the job is done.
        unsafe { tracing.launch_whole_film(record, others) }?;
        let (planes, denoiser, done) = post.begin_and_lend(tracing, order)?;

        let arrival =
            Arc::new(Arrival { follower: Arc::downgrade(&self.0), outcome: OnceLock::new() });
        state.job = Some(Job { origin: origin.clone(), began, done, arrival: arrival.clone() });
        // Work on the host may fail, which no stream that reads the frame would learn.
        if state.post.waits_for_host(denoiser) {
            state.finish();
            arrival.outcome()?;
        }
        let (latency, exposure, scale) = Default::default();
        Ok(Frame { planes, origin, latency, denoiser, exposure, scale, arrival: Some(arrival) })
    }

    /// Waits for its picture, if it has one.
    pub fn finish(&self) {
        locked(&self.0).finish();
    }

    /// Completes its picture if the device has, and then lets go of any scene but the leader's.
    /// Gives each picture's intervals once. Never waits for the device.
    pub fn poll(&self, leader: &Tracing) -> Result<Option<Intervals>> {
        let mut state = locked(&self.0);
        if state.job.as_ref().map_or(Ok(true), |job| job.done.is_reached())? {
            state.finish();
            state.tracing.follow(leader);
        }
        Ok(state.intervals.take())
    }
}

impl State {
    fn finish(&mut self) {
        let Some(Job { origin, began, done, arrival }) = self.job.take() else { return };
        let outcome = done.finish().and_then(|()| self.collect(origin, began, &done));
        arrival.outcome.get_or_init(|| outcome.map_err(|error| error.to_string()));
    }

    /// The frame of a picture whose work has all run.
    fn collect(&mut self, mut origin: Origin, began: f64, done: &Event) -> Result<Frame> {
        let FinishedFrame { planes, denoiser, exposure, scale, .. } = self
            .post
            .take_oldest()?
            .ok_or_else(|| Error::Device("a picture's work was lost".into()))?;
        let trace = self.tracing.clock.between(&self.record.began, &self.record.traced)?;
        let post @ Interval { start, end } =
            Interval::starting(trace.end, &self.record.traced, done)?;
        let report = self.record.report.read();
        origin.report = report;
        origin.progress = Progress {
            seconds: end - began,
            samples: report.traced,
            non_finite_samples: report.non_finite,
            passes: report.passes,
            pixels: origin.settings.pixel_count(),
            capped_pixels: report.capped,
            seconds_left: Some(0.0),
            stop_reason: Some(StopReason::Samples),
            ..Progress::default()
        };
        self.intervals = Some(Intervals { paths: report.traced, trace, post });
        Ok(Frame { planes, origin, latency: end - start, denoiser, exposure, scale, arrival: None })
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Arrival {
    /// The finished frame, which this waits for.
    pub(super) fn wait(&self) -> Result<&Frame> {
        if self.outcome.get().is_none()
            && let Some(follower) = self.follower.upgrade()
        {
            locked(&follower).finish();
        }
        self.outcome()
    }

    /// It may wait for a follower that another thread is dropping.
    fn outcome(&self) -> Result<&Frame> {
        self.outcome.wait().as_ref().map_err(|message| Error::Device(message.clone()))
    }
}
