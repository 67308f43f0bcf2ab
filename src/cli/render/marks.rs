//! `--save-at`: raw pictures on the way to the final one.
//!
//! Each mark is a limit that the render stops at and then goes on from, so a picture at 64 samples
//! is the very one that `--spp 64` gives, and the time spent writing it is not counted.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::session::Session;
use crate::cli::options::{Outputs, SamplingOptions, parse};
use crate::cli::{Failure, Outcome};
use crate::{Limits, StopReason};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mark {
    Samples(u32),
    Seconds(f64),
}

impl FromStr for Mark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let mark = match text.strip_suffix('s') {
            Some(seconds) => parse::positive(seconds).ok().map(Self::Seconds),
            None => {
                let count = text.trim_end_matches("spp").parse().ok();
                count.filter(|count| (1..=Limits::MAX_SAMPLES).contains(count)).map(Self::Samples)
            }
        };
        mark.ok_or("expected a sample count such as 64, or a time such as 1.5s")
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Samples(count) => write!(f, "{count}spp"),
            Self::Seconds(seconds) => write!(f, "{seconds}s"),
        }
    }
}

impl Mark {
    /// These limits, with this one in place of its kind's.
    fn put_into(self, mut limits: Limits) -> Limits {
        match self {
            Self::Samples(count) => limits.samples = Some(count),
            Self::Seconds(seconds) => limits.seconds = Some(seconds),
        }
        limits
    }

    /// The limit of this one's kind.
    fn limit_in(self, limits: Limits) -> Option<Self> {
        match self {
            Self::Samples(_) => limits.samples.map(Self::Samples),
            Self::Seconds(_) => limits.seconds.map(Self::Seconds),
        }
    }

    /// Whether a render that stopped for this reason is what it would be at this mark.
    fn is_met_by(self, reason: Option<StopReason>) -> bool {
        match reason {
            Some(StopReason::Time) => matches!(self, Self::Seconds(_)),
            Some(StopReason::Samples | StopReason::Converged) => true,
            _ => false,
        }
    }
}

/// In rising order, each with its file.
pub struct Marks(Vec<(Mark, Outputs)>);

impl Marks {
    /// The files are named after the first of `outputs`.
    pub fn new(marks: &[Mark], outputs: &Outputs) -> Outcome<Self> {
        if marks
            .windows(2)
            .any(|pair| std::mem::discriminant(&pair[0]) != std::mem::discriminant(&pair[1]))
        {
            return Err(Failure::Usage("--save-at takes sample counts or times, not both".into()));
        }
        let mut marks = marks.to_vec();
        marks.sort_by(|one, other| one.partial_cmp(other).expect("times are finite"));
        marks.dedup();
        let with_file = |mark: Mark| {
            let mut name = outputs.paths[0].with_extension("").into_os_string();
            name.push(format!("-{mark}.exr"));
            let mut options = outputs.options.clone();
            options.denoised = false;
            (mark, Outputs { paths: vec![name.into()], options })
        };
        Ok(Self(marks.into_iter().map(with_file).collect()))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().flat_map(|(_, outputs)| outputs.paths.clone())
    }

    /// The whole render's limits, from those that were `given` and those that hold `otherwise`.
    pub fn limits(&self, given: Option<Limits>, otherwise: Limits) -> Outcome<Limits> {
        let Some(&(last, _)) = self.0.last() else {
            return SamplingOptions::refuse_endless(otherwise);
        };
        let limits = given.unwrap_or(Limits::NONE);
        match last.limit_in(limits) {
            Some(limit) if limit < last => {
                Err(Failure::Usage(format!("--save-at {last} is past the limit of {limit}")))
            }
            _ => Ok(SamplingOptions::refuse_endless(limits).unwrap_or(last.put_into(limits))),
        }
    }

    /// Renders and saves up to the last mark, and leaves the renderer aimed at `limits`.
    pub fn render(&self, session: &mut Session, limits: Limits) -> Outcome {
        let Some((_, outputs)) = self.0.first() else { return Ok(()) };
        let capture = outputs.capture();
        session.renderer.reserve(capture)?;
        // A time limit would make a uniform render adaptive, unless the threshold says otherwise.
        let mut base = limits;
        base.noise = if limits.is_adaptive() { limits.noise } else { Some(0.0) };
        for (mark, outputs) in &self.0 {
            session.renderer.set_limits(mark.put_into(base))?;
            let frame = session.render(capture, |_, _| Ok(()))?;
            if !mark.is_met_by(frame.progress().stop_reason) {
                session.console.warn(format_args!("the render stopped before --save-at {mark}"));
                break;
            }
            outputs.save(&frame)?;
            session.stats.add_saved(&frame, &outputs.paths);
            session.console.note(super::progress::summary(&frame, &outputs.paths));
        }
        Ok(session.renderer.set_limits(limits)?)
    }
}
