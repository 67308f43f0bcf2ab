//! Turns runs into figures.
//!
//! To events, a kernel that waits for multiprocessors looks like one that runs. So post time is
//! taken from the serial schedule, where nothing waits, and what is hidden from wall time saved.

use serde::Serialize;

use super::run::{FrameTimes, Mode, Run};
use crate::{BackendKind, Denoiser, Device, Previews, Schedule, Settings};

const VERSION: u32 = 1;
/// Latency grows if it rises by more than this factor and by more than these seconds.
const GROWTH: (f64, f64) = (1.5, 1e-3);
const FRAMES_FOR_A_TREND: usize = 24;

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    pub scene: &'a str,
    pub backend: BackendKind,
    pub device: String,
    pub settings: Settings,
    pub runs: usize,
    pub passes: usize,
    pub samples: u64,
    pub frames_per_second: f64,
    pub no_post_work: Case<'a>,
    pub every_pass: Pair<'a>,
    pub every_pass_uncopied: Pair<'a>,
    pub fixed_rate: Pair<'a>,
    /// With a frame after every pass: what the overlap saves when frames stay on the device, and
    /// what it saves beyond that when they are copied.
    pub kernels: Saving,
    pub copy: Saving,
}

/// The same frames on both schedules.
#[derive(Serialize)]
pub struct Pair<'a> {
    pub serial: Case<'a>,
    pub overlap: Case<'a>,
    #[serde(flatten)]
    pub saving: Saving,
}

/// What the overlapped schedule saves of some post work.
#[derive(Clone, Copy, Serialize)]
pub struct Saving {
    /// The work's time on the serial schedule.
    pub post_seconds: f64,
    pub saved_seconds: f64,
    /// The largest spread among the cases that were compared.
    pub spread_seconds: f64,
    pub hidden: f64,
}

/// Figures are medians over the runs.
#[derive(Serialize)]
pub struct Case<'a> {
    pub schedule: Schedule,
    pub denoiser: Denoiser,
    pub wall_seconds: f64,
    /// From the quickest run to the slowest.
    pub spread_seconds: f64,
    each_wall_seconds: Vec<f64>,
    /// The speed of tracing, as a share of that with no post work.
    pub speed_kept: f64,
    pub frames: usize,
    pub latency: Option<Latency>,
    /// The run of the median wall time.
    #[serde(skip)]
    pub typical: &'a Run,
}

/// From a snapshot's start until the frame is on the host, in seconds, over all runs' frames.
#[derive(Serialize)]
pub struct Latency {
    pub median: f64,
    pub percentile_99: f64,
    /// The median over the first third of each run's frames, and over the last.
    pub early: f64,
    pub late: f64,
    /// Unknown with too few frames.
    pub grows: Option<bool>,
}

impl<'a> Report<'a> {
    /// `runs` holds at least one for each mode.
    pub fn new(
        scene: &'a str,
        device: &Device,
        settings: Settings,
        modes: &[Mode; 7],
        runs: &'a [Vec<Run>],
    ) -> Self {
        let alone = median(runs[0].iter().map(|run| run.traced));
        let case = |index: usize| Case::new(modes[index].schedule, &runs[index], alone);
        let pair = |serial: usize| Pair::new(case(serial), case(serial + 1), &runs[serial]);
        let (every_pass, uncopied, passes) = (pair(1), pair(3), &runs[0][0].passes);
        let (both, kernels) = (every_pass.saving, uncopied.saving);
        let copy = Saving::new(
            post_seconds(&runs[1], |frame| frame.copy),
            both.saved_seconds - kernels.saved_seconds,
            both.spread_seconds.max(kernels.spread_seconds),
        );
        Self {
            version: VERSION,
            scene,
            backend: device.backend(),
            device: device.name(),
            settings,
            runs: runs[0].len(),
            passes: passes.len(),
            samples: passes.iter().map(|pass| pass.samples).sum(),
            frames_per_second: if let Previews::PerSecond(rate) = modes[5].previews {
                rate
            } else {
                0.0
            },
            no_post_work: case(0),
            kernels,
            copy,
            every_pass,
            every_pass_uncopied: uncopied,
            fixed_rate: pair(5),
        }
    }
}

impl<'a> Pair<'a> {
    fn new(serial: Case<'a>, overlap: Case<'a>, serial_runs: &[Run]) -> Self {
        let saving = Saving::new(
            post_seconds(serial_runs, |frame| frame.kernels + frame.copy),
            serial.wall_seconds - overlap.wall_seconds,
            serial.spread_seconds.max(overlap.spread_seconds),
        );
        Self { serial, overlap, saving }
    }
}

impl Saving {
    fn new(post_seconds: f64, saved_seconds: f64, spread_seconds: f64) -> Self {
        Self { post_seconds, saved_seconds, spread_seconds, hidden: saved_seconds / post_seconds }
    }
}

fn post_seconds(runs: &[Run], part: fn(&FrameTimes) -> f64) -> f64 {
    median(runs.iter().map(|run| run.frames.iter().map(part).sum()))
}

impl<'a> Case<'a> {
    /// `alone` is how long tracing takes with no post work.
    fn new(schedule: Schedule, runs: &'a [Run], alone: f64) -> Self {
        let mut ranked: Vec<&Run> = runs.iter().collect();
        ranked.sort_by(|one, other| one.wall().total_cmp(&other.wall()));
        let typical = ranked[rank(ranked.len(), 0.5)];
        Self {
            schedule,
            denoiser: typical.denoiser,
            wall_seconds: typical.wall(),
            spread_seconds: ranked[ranked.len() - 1].wall() - ranked[0].wall(),
            each_wall_seconds: runs.iter().map(Run::wall).collect(),
            speed_kept: alone / median(runs.iter().map(|run| run.traced)),
            frames: typical.frames.len(),
            latency: Latency::new(&runs.iter().map(Run::latencies).collect::<Vec<_>>()),
            typical,
        }
    }
}

impl Latency {
    fn new(runs: &[Vec<f64>]) -> Option<Self> {
        let all = Some(runs.concat()).filter(|all| !all.is_empty())?;
        let third = |run: &[f64]| run.len().div_ceil(3);
        let early = median(runs.iter().flat_map(|run| &run[..third(run)]).copied());
        let late = median(runs.iter().flat_map(|run| &run[run.len() - third(run)..]).copied());
        let grows = (all.len() >= FRAMES_FOR_A_TREND)
            .then_some(late > early * GROWTH.0 && late > early + GROWTH.1);
        Some(Self {
            median: median(all.iter().copied()),
            percentile_99: quantile(all, 0.99),
            early,
            late,
            grows,
        })
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values.collect(), 0.5)
}

/// There must be at least one value.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[rank(values.len(), share)]
}

/// The index of the least of `count` sorted values that this share of them does not exceed.
fn rank(count: usize, share: f64) -> usize {
    ((count as f64 * share).ceil() as usize).clamp(1, count) - 1
}
