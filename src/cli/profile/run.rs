//! One measured render.

use crate::cli::Outcome;
use crate::{Denoiser, Pass, Previews, Progress, Renderer, Schedule, Settings, Span};

/// The first and the last stage of every frame.
pub const SNAPSHOT: &str = "snapshot";
pub const COPY: &str = "copy to host";

/// What runs beside tracing, and where.
#[derive(Clone, Copy)]
pub struct Mode {
    pub previews: Previews,
    pub schedule: Schedule,
}

/// Times count from the first launch. It ends with the first frame of the finished film: the host
/// runs ahead, so a varying few launches that find nothing to do, and their frames, come after that.
pub struct Run {
    pub spans: Vec<Span>,
    pub passes: Vec<Pass>,
    pub frames: Vec<FrameTimes>,
    pub denoiser: Denoiser,
    /// When the last ray was traced.
    pub traced: f64,
}

pub struct FrameTimes {
    pub start: f64,
    pub end: f64,
    /// The seconds of the stages between the snapshot and the copy, and of the copy.
    pub kernels: f64,
    pub copy: f64,
}

impl Mode {
    pub fn run(&self, renderer: &mut Renderer, settings: &Settings) -> Outcome<Run> {
        renderer.set_schedule(self.schedule);
        renderer.set_previews(self.previews)?;
        renderer.set_settings(settings)?;
        renderer.take_timeline();
        let (mut spans, mut denoiser) = (Vec::new(), Denoiser::Off);
        until_idle(renderer, |renderer| {
            spans.extend(renderer.take_timeline());
            denoiser = renderer.take_preview().map_or(denoiser, |frame| frame.denoiser());
        })?;
        Ok(Run::new(spans, renderer.passes().to_vec(), denoiser))
    }
}

pub fn until_idle(
    renderer: &mut Renderer,
    mut each: impl FnMut(&mut Renderer),
) -> Outcome<Progress> {
    loop {
        let progress = renderer.poll()?;
        each(renderer);
        if renderer.is_idle() {
            return Ok(progress);
        }
        renderer.pause();
    }
}

impl Run {
    fn new(mut spans: Vec<Span>, passes: Vec<Pass>, denoiser: Denoiser) -> Self {
        let origin = spans.first().map_or(0.0, |first| first.start);
        for span in &mut spans {
            (span.start, span.end) = (span.start - origin, span.end - origin);
        }
        let last_launch = spans.iter().rposition(|span| span.pass.is_some());
        let traced = last_launch.map_or(0.0, |index| spans[index].end);
        // The span after a launch adds its samples to the film, which any earlier snapshot lacks.
        let whole = last_launch.map_or(0.0, |index| spans[index + 1].end);
        let mut frames = frames(&spans);
        frames.truncate(frames.partition_point(|frame| frame.start < whole) + 1);
        let mut run = Self { spans, passes, frames, denoiser, traced };
        let end = run.wall();
        run.spans.retain(|span| span.end <= end);
        run
    }

    /// Until the last frame was on the host.
    pub fn wall(&self) -> f64 {
        self.frames.last().map_or(self.traced, |frame| frame.end)
    }

    pub fn latencies(&self) -> Vec<f64> {
        self.frames.iter().map(|frame| frame.end - frame.start).collect()
    }
}

/// A frame's stages stand together in the timeline.
fn frames(spans: &[Span]) -> Vec<FrameTimes> {
    let length = |span: &Span| span.end - span.start;
    let frame = |piece: &[Span]| {
        let (snapshot, stages) =
            piece[piece.iter().position(|span| span.name == SNAPSHOT)?..].split_first()?;
        let (copy, kernels) = stages.split_last()?;
        let kernels = kernels.iter().map(length).sum();
        Some(FrameTimes { start: snapshot.start, end: copy.end, kernels, copy: length(copy) })
    };
    spans.split_inclusive(|span| span.name == COPY).filter_map(frame).collect()
}
