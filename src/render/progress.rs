//! What a render has done so far.

use std::collections::VecDeque;

use serde::Serialize;

use super::tracing::Launched;
use crate::device::{Interval, nvtx};

/// The timeline keeps this many of the newest spans, so that an endless render's memory stays flat.
const MOST_SPANS: usize = 1 << 16;

/// Why a render stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StopReason {
    /// Every pixel reached the noise threshold.
    Converged,
    /// Some pixels, or all, reached the sample limit; the others converged.
    Samples,
    /// The time limit was reached.
    Time,
    /// It was told to stop.
    Interrupted,
}

/// The state of a render at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The time spent rendering.
    pub seconds: f64,
    /// Camera paths traced.
    pub samples: u64,
    /// Those that were dropped as NaN or infinite, before a checkpoint too.
    pub non_finite_samples: u64,
    /// The time that was spent before a checkpoint was resumed, which `seconds` leaves out.
    pub earlier_seconds: f64,
    /// The paths that were traced before it, which `samples` leaves out.
    pub earlier_samples: u64,
    /// Passes finished.
    pub passes: u32,
    /// The pixels of the picture.
    pub pixels: u32,
    /// Those in the current pass.
    pub active_pixels: u32,
    /// Those that need more samples, in this pass or a later one.
    pub unfinished_pixels: u32,
    /// Those that the sample limit stopped.
    pub capped_pixels: u32,
    /// An estimate, where there is a limit to estimate it from.
    pub seconds_left: Option<f64>,
    /// Set once the render has stopped.
    pub stop_reason: Option<StopReason>,
}

/// The work that went into a film before it was restored.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Earlier {
    pub seconds: f64,
    pub samples: u64,
    pub non_finite_samples: u64,
}

/// One sweep over the pixels that were active.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pass {
    /// How many pixels it covered.
    pub pixels: u32,
    /// The paths that it traced.
    pub samples: u64,
    /// The time spent rendering when it ended.
    pub seconds: f64,
}

/// Something that a stream did, timed by the device's events.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// `initial`, `refine`, `select`, `snapshot`, or a post stage. A submitted picture has one `post`
    /// for its snapshot and all stages.
    pub name: String,
    /// Whether it ran on the post stream, or on the trace stream.
    pub on_post_stream: bool,
    /// The pass that a launch worked on, counted from 0; `None` for one that found nothing left to
    /// do, and for all other work.
    pub pass: Option<u32>,
    /// In seconds since the renderer was made.
    pub start: f64,
    /// Likewise.
    pub end: f64,
}

/// The passes of the present film, and the timeline of all.
#[derive(Default)]
pub(super) struct History {
    pub passes: Vec<Pass>,
    pub spans: VecDeque<Span>,
    /// The paths traced, and the passes finished, when the last entry of `passes` ended.
    logged: (u64, u32),
    /// The paths traced when the last launch ended.
    traced: u64,
    /// The pass that a profiler is being shown.
    marked: Option<(u32, nvtx::Range)>,
}

impl History {
    pub fn restart(&mut self) {
        self.passes.clear();
        (self.logged, self.traced, self.marked) = ((0, 0), 0, None);
    }

    /// Keeps an NVTX range open for the current pass. Only reports tell the host where one ends.
    pub fn mark_pass(&mut self, progress: &Progress) {
        let Progress { passes, active_pixels, stop_reason, .. } = *progress;
        let current = (stop_reason.is_none() && active_pixels > 0).then_some(passes);
        if current != self.marked.as_ref().map(|(pass, _)| *pass) {
            self.marked = None;
            let open =
                |pass| nvtx::Range::start(format_args!("pass {pass}: {active_pixels} pixels"));
            self.marked = current.map(|pass| (pass, open(pass)));
        }
    }

    /// `origin` is the clock's time when rendering began.
    pub fn add_launch(&mut self, launched: &Launched, origin: f64) {
        let report = &launched.report;
        let has_traced = std::mem::replace(&mut self.traced, report.traced) < report.traced;
        let name = if launched.initial { "initial" } else { "refine" };
        self.add_trace_span(name, launched.trace, has_traced.then_some(self.logged.1));
        self.add_span("select", false, launched.select);
        if report.passes > self.logged.1 {
            self.add_pass(report.last_pass_pixels, report.traced, launched.select.end - origin);
            self.logged.1 = report.passes;
        }
    }

    pub fn add_trace_span(&mut self, name: &str, interval: Interval, pass: Option<u32>) {
        self.add_span(name, false, interval);
        if let Some(span) = self.spans.back_mut() {
            span.pass = pass;
        }
    }

    /// Logs whatever was traced since the last pass, if anything.
    pub fn add_pass(&mut self, pixels: u32, traced: u64, seconds: f64) {
        if traced > self.logged.0 {
            self.passes.push(Pass { pixels, samples: traced - self.logged.0, seconds });
            self.logged.0 = traced;
        }
    }

    pub fn add_span(
        &mut self,
        name: impl Into<String>,
        on_post_stream: bool,
        Interval { start, end }: Interval,
    ) {
        if self.spans.len() == MOST_SPANS {
            self.spans.pop_front();
        }
        self.spans.push_back(Span { name: name.into(), on_post_stream, pass: None, start, end });
    }
}
