//! Decides what to launch next. It holds no device state, so any schedule can be replayed in a test.
//!
//! Which pixels a pass covers is decided on the device. The planner only chooses how many paths
//! each launch may take, and when to stop; neither changes what the film converges to.

use std::collections::VecDeque;

use super::StopReason;
use crate::abi::Report;
use crate::scene::Limits;

/// A launch to enqueue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Order {
    pub initial: bool,
    pub paths: u32,
}

/// How launches are sized.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// Fewer paths than this would leave the device mostly idle.
    pub least_paths: u32,
    pub most_paths: u32,
    /// How long a launch should take.
    pub seconds: f64,
    /// How many launches may be queued.
    pub depth: usize,
}

/// What the size of a device says of its launches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    /// The paths a second that are assumed until a launch has been timed.
    pub first_rate: f64,
    least_paths: u32,
    /// Keeps a launch clear of a display's watchdog, even when the rate was measured on a lighter
    /// part of the picture, or on another scene.
    most_paths: u32,
}

impl Capacity {
    /// For a GPU with this many multiprocessors, or else for the CPU.
    pub fn of(multiprocessors: Option<u32>) -> Self {
        match multiprocessors {
            Some(count) => Self {
                first_rate: 2.5e5 * f64::from(count),
                least_paths: count << 11,
                most_paths: count << 16,
            },
            None => Self { first_rate: 1e6, least_paths: 1 << 12, most_paths: u32::MAX },
        }
    }

    /// For launches of about this length, in a buffer with `room` for so many paths. With no limit
    /// on their length, launches fill the buffer.
    pub fn pace(&self, seconds: f64, room: u32) -> Pace {
        let most_paths = if seconds.is_finite() { room.min(self.most_paths) } else { room };
        Pace { least_paths: self.least_paths, most_paths, seconds, depth: 3 }
    }
}

pub(super) struct Planner {
    limits: Limits,
    /// Pixels that no launch of the initial pass covers yet.
    uncovered: u32,
    /// The sizes of the launches whose reports are still to come.
    queued: VecDeque<u32>,
    latest: Option<Report>,
    resumed: bool,
    /// Paths a second.
    rate: f64,
    /// Set once no new pass may begin.
    ending: Option<StopReason>,
}

impl Planner {
    pub fn new(limits: Limits, pixels: u32, rate: f64) -> Self {
        Self {
            limits,
            uncovered: pixels,
            queued: VecDeque::new(),
            latest: None,
            resumed: false,
            rate,
            ending: None,
        }
    }

    /// Goes on with a film whose next pass is being selected afresh. One report is due for that.
    pub fn resume(&mut self, limits: Limits) {
        *self = Self {
            queued: VecDeque::from([0]),
            latest: self.latest,
            resumed: true,
            ..Self::new(limits, 0, self.rate)
        };
    }

    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub fn latest(&self) -> Option<&Report> {
        self.latest.as_ref()
    }

    pub fn queued(&self) -> usize {
        self.queued.len()
    }

    /// Whether every pixel will have a sample once the queued launches have run.
    pub fn covers_frame(&self) -> bool {
        self.uncovered == 0
    }

    /// Whether every pixel is known to have one already.
    pub fn has_whole_film(&self) -> bool {
        self.resumed || self.latest.is_some_and(|report| report.passes > 0)
    }

    /// Whether no new pass will begin.
    pub fn is_ending(&self) -> bool {
        self.ending.is_some() || self.is_complete()
    }

    /// Ends the render after the current pass.
    pub fn interrupt(&mut self) {
        self.ending.get_or_insert(StopReason::Interrupted);
    }

    /// The size of a launch that should take so long.
    pub fn paths_for(&self, seconds: f64, pace: &Pace) -> u32 {
        ((self.rate * seconds) as u32).clamp(pace.least_paths.min(pace.most_paths), pace.most_paths)
    }

    /// `elapsed` counts from the first launch.
    pub fn next(&mut self, elapsed: f64, pace: &Pace) -> Option<Order> {
        if self.queued.len() >= pace.depth {
            return None;
        }
        let most = self.paths_for(pace.seconds, pace);
        let order = if self.uncovered > 0 {
            let paths = self.uncovered.div_ceil(self.uncovered.div_ceil(most));
            self.uncovered -= paths;
            Order { initial: true, paths }
        } else {
            let left = self.limits.seconds.map_or(f64::INFINITY, |limit| limit - elapsed);
            let unclaimed =
                left - self.queued.iter().map(|paths| f64::from(*paths)).sum::<f64>() / self.rate;
            if left <= 0.0 {
                self.ending.get_or_insert(StopReason::Time);
            }
            let paths = match self.ending {
                _ if self.is_complete() => return None,
                // What is left of the pass is known only when all reports are in.
                Some(_) if !self.queued.is_empty() => return None,
                Some(_) => most.min(self.rest_of_pass()?),
                None if unclaimed <= 0.0 => return None,
                None => self.paths_for(pace.seconds.min(unclaimed), pace),
            };
            Order { initial: false, paths }
        };
        self.queued.push_back(order.paths);
        Some(order)
    }

    /// Takes the oldest queued launch's report, and how long that launch took.
    pub fn finished(&mut self, report: Report, seconds: f64) {
        let asked = self.queued.pop_front().unwrap_or(0);
        let traced =
            report.traced.saturating_sub(self.latest.map_or(0, |before| before.traced)) as f64;
        // A launch that was mostly overhead says little about the rate.
        if asked > 0 && (traced >= f64::from(asked) / 4.0 || traced / seconds > self.rate) {
            self.learn_rate(traced, seconds);
        }
        self.latest = Some(report);
    }

    /// Takes the time of a launch. The rate falls at once, and rises by halves.
    pub fn learn_rate(&mut self, paths: f64, seconds: f64) {
        if seconds > 0.0 {
            self.rate = (paths / seconds).min((self.rate + paths / seconds) / 2.0);
        }
    }

    /// Why the render has stopped, once it has and all its launches have run.
    pub fn stop_reason(&self) -> Option<StopReason> {
        let report = self.latest.filter(|_| self.queued.is_empty() && self.uncovered == 0)?;
        match report.entries {
            0 if report.capped > 0 => Some(StopReason::Samples),
            0 => Some(StopReason::Converged),
            _ => self.ending.filter(|_| self.rest_of_pass().is_none()),
        }
    }

    fn is_complete(&self) -> bool {
        self.queued.front() != Some(&0) && self.latest.is_some_and(|report| report.entries == 0)
    }

    /// The paths that must still be traced before the render may end. Only a time limit cuts a
    /// pass short, and only where pixels may have different counts anyway.
    fn rest_of_pass(&self) -> Option<u32> {
        let may_cut = self.ending == Some(StopReason::Time) && self.limits.is_adaptive();
        let report = self.latest.filter(|report| report.cursor > 0 && !may_cut)?;
        Some((report.entries - report.cursor).saturating_mul(report.samples))
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
