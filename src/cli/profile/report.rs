//! Turns runs into figures.
//!
//! To events, a kernel that waits for multiprocessors looks like one that runs. So post time is
//! taken from the serial schedule, where nothing waits, and what is hidden from wall time saved.

use serde::Serialize;
use weft::{BackendKind, Denoiser, Device, Previews, Schedule, Settings};

use super::run::{Mode, Run};

const VERSION: u32 = 1;
/// Latency grows if it rises by more than this factor and by more than these seconds.
const GROWTH: (f64, f64) = (1.5, 1e-3);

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
    pub every_pass_undenoised: Pair<'a>,
    pub fixed_rate: Pair<'a>,
    /// The share of the denoiser's kernels that is hidden, with a frame after every pass: what the
    /// overlap saves beyond what it saves with no denoiser.
    pub kernels_hidden: Option<f64>,
    /// The share that is hidden with no denoiser, where the copy is nearly all.
    pub copy_hidden: f64,
}

/// The same frames on both schedules.
#[derive(Serialize)]
pub struct Pair<'a> {
    pub serial: Case<'a>,
    pub overlap: Case<'a>,
    /// The time of all frames' kernels, and of their copies, on the serial schedule.
    pub kernel_seconds: f64,
    pub copy_seconds: f64,
    pub saved_seconds: f64,
    /// The larger of the two cases' spreads.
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
    pub grows: bool,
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
        let (every_pass, undenoised, passes) = (pair(1), pair(3), &runs[0][0].passes);
        let kernels_hidden = (every_pass.serial.denoiser != Denoiser::Off).then(|| {
            (every_pass.saved_seconds - undenoised.saved_seconds)
                / (every_pass.kernel_seconds - undenoised.kernel_seconds)
        });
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
            kernels_hidden,
            copy_hidden: undenoised.hidden,
            every_pass,
            every_pass_undenoised: undenoised,
            fixed_rate: pair(5),
        }
    }
}

impl<'a> Pair<'a> {
    fn new(serial: Case<'a>, overlap: Case<'a>, serial_runs: &[Run]) -> Self {
        let frames = || serial_runs.iter().map(|run| run.frames.iter());
        let kernel_seconds = median(frames().map(|all| all.map(|frame| frame.kernels).sum()));
        let copy_seconds = median(frames().map(|all| all.map(|frame| frame.copy).sum()));
        let saved_seconds = serial.wall_seconds - overlap.wall_seconds;
        Self {
            kernel_seconds,
            copy_seconds,
            saved_seconds,
            spread_seconds: serial.spread_seconds.max(overlap.spread_seconds),
            hidden: saved_seconds / (kernel_seconds + copy_seconds),
            serial,
            overlap,
        }
    }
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
        Some(Self {
            median: median(all.iter().copied()),
            percentile_99: quantile(all, 0.99),
            early,
            late,
            grows: late > early * GROWTH.0 && late > early + GROWTH.1,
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
