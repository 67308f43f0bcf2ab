//! The film's buffers, and the sequences of kernels that work on them.

#![expect(unsafe_code, reason = "it launches kernels")]

use crate::abi::{self, FilmView};
use crate::device::{Buffer, Kernel, Processor, Stream, kernels};
use crate::error::Result;
use crate::scene::{Limits, Settings};

const GPU_LAUNCH_PATHS: usize = 1 << 23;

/// What the film is sampled towards.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Goal {
    pub limits: Limits,
    /// The starting exposure as a factor, and whether metering multiplies it.
    pub exposure: f32,
    pub metered: bool,
}

impl Goal {
    /// The error at which a pixel stops; 0 for never.
    pub fn noise(&self) -> f32 {
        self.limits.noise.unwrap_or(0.0)
    }
}

/// The size of a launch that takes all samples of a picture; `None` if their number is not fixed.
pub(super) fn single_launch_paths(settings: &Settings) -> Option<u32> {
    let limits = settings.limits;
    let samples = limits.samples.filter(|_| !limits.is_adaptive() && limits.seconds.is_none())?;
    settings.pixel_count().checked_mul(samples.checked_next_power_of_two()?)
}

/// All that is needed to continue a render.
pub(crate) struct FilmState<'a> {
    /// Top row first.
    pub pixels: &'a [abi::Pixel],
    pub step: u32,
    pub exposure: f32,
    /// The `Goal::noise` that the pixels were judged against.
    pub noise: f32,
}

pub(super) struct Film {
    /// The most pixels that it has room for.
    pub capacity: usize,
    /// The most paths in a launch.
    pub launch_capacity: u32,
    pub view: FilmView,
    pub pixels: Buffer,
    others: [Buffer; 5],
}

impl Film {
    pub fn new(processor: &Processor, capacity: usize) -> Result<Self> {
        // A GPU needs long launches to make up for their tails; a CPU's should fit its caches.
        let launch_paths = if processor.is_gpu() { GPU_LAUNCH_PATHS } else { 1 << 18 };
        let launch_capacity = launch_paths.min(capacity * abi::MOST_PASS_SAMPLES as usize);
        Self::with_room(processor, capacity, launch_capacity)
    }

    /// With no more room than the single launch of such a picture needs.
    pub fn for_single_launch(processor: &Processor, settings: &Settings) -> Result<Self> {
        let paths = single_launch_paths(settings).unwrap_or(0);
        Self::with_room(processor, settings.pixel_count() as usize, paths as usize)
    }

    fn with_room(processor: &Processor, capacity: usize, launch_capacity: usize) -> Result<Self> {
        let pass_paths = if processor.is_gpu() { 1 << 24 } else { 1 << 21 };
        let pixels = Buffer::new::<abi::Pixel>(processor, capacity, "the film")?;
        let others = [
            Buffer::new::<abi::Control>(processor, 1, "the film")?,
            Buffer::new::<abi::Estimate>(processor, capacity, "the film")?,
            Buffer::new::<u32>(processor, capacity, "the film")?,
            Buffer::new::<abi::Task>(processor, capacity, "the film")?,
            Buffer::new::<abi::Sample>(processor, launch_capacity, "a launch's samples")?,
        ];
        let [control, estimates, ranks, tasks, samples] = others.each_ref().map(Buffer::address);
        let view = FilmView {
            control,
            pixels: pixels.address(),
            estimates,
            ranks,
            tasks,
            samples,
            pass_paths,
            ..Default::default()
        };
        Ok(Self { capacity, launch_capacity: launch_capacity as u32, view, pixels, others })
    }

    /// What `new` allocates for so many pixels on a GPU.
    pub fn gpu_bytes_for(pixels: usize) -> usize {
        let lists = size_of::<abi::Estimate>() + size_of::<u32>() + size_of::<abi::Task>();
        let paths = GPU_LAUNCH_PATHS.min(pixels * abi::MOST_PASS_SAMPLES as usize);
        pixels * (size_of::<abi::Pixel>() + lists) + paths * size_of::<abi::Sample>()
    }

    pub fn bytes(&self) -> usize {
        self.others.iter().chain([&self.pixels]).map(Buffer::bytes).sum()
    }

    pub fn holds_single_launch(&self, settings: &Settings) -> bool {
        settings.pixel_count() as usize <= self.capacity
            && single_launch_paths(settings).is_some_and(|paths| paths <= self.launch_capacity)
    }

    pub fn aim(&mut self, goal: &Goal) {
        self.view.sample_limit = goal.limits.samples.unwrap_or(Limits::MAX_SAMPLES);
        self.view.adaptive = goal.limits.is_adaptive().into();
        self.view.noise = goal.noise();
        (self.view.exposure, self.view.metered) = (goal.exposure, goal.metered.into());
    }
}

type FilmKernel = Kernel<FilmView>;

/// The kernels of `shaders/film/kernels.h`, in the sequences that the loop runs them in.
///
/// Each sequence is unsafe in the same way: the film must outlive the stream's work, and be used on
/// no other stream. Its buffers have an entry for each pixel and path.
pub(super) struct FilmKernels {
    start_film: FilmKernel,
    select_again: FilmKernel,
    rejudge_pixels: FilmKernel,
    begin_launch: FilmKernel,
    accumulate: FilmKernel,
    end_launch: FilmKernel,
    meter_film: FilmKernel,
    adopt_metering: FilmKernel,
    estimate_errors: FilmKernel,
    rank_pixels: FilmKernel,
    plan_pass: FilmKernel,
    compact_list: FilmKernel,
    report_launch: FilmKernel,
    plan_single_launch: FilmKernel,
}

impl FilmKernels {
    pub fn new(processor: &Processor) -> Result<Self> {
        Ok(Self {
            start_film: processor.kernel(kernels::START_FILM)?,
            select_again: processor.kernel(kernels::SELECT_AGAIN)?,
            rejudge_pixels: processor.kernel(kernels::REJUDGE_PIXELS)?,
            begin_launch: processor.kernel(kernels::BEGIN_LAUNCH)?,
            accumulate: processor.kernel(kernels::ACCUMULATE)?,
            end_launch: processor.kernel(kernels::END_LAUNCH)?,
            meter_film: processor.kernel(kernels::METER_FILM)?,
            adopt_metering: processor.kernel(kernels::ADOPT_METERING)?,
            estimate_errors: processor.kernel(kernels::ESTIMATE_ERRORS)?,
            rank_pixels: processor.kernel(kernels::RANK_PIXELS)?,
            plan_pass: processor.kernel(kernels::PLAN_PASS)?,
            compact_list: processor.kernel(kernels::COMPACT_LIST)?,
            report_launch: processor.kernel(kernels::REPORT_LAUNCH)?,
            plan_single_launch: processor.kernel(kernels::PLAN_SINGLE_LAUNCH)?,
        })
    }

    /// Sets up the initial pass, or the selection that a restored film continues with.
    pub unsafe fn start(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.start_film, film, 1) }
    }

    /// Drops the rest of the current pass, so that new limits take effect.
    pub unsafe fn select_again(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.select_again, film, 1) }
    }

    /// Judges the pixels anew, unless `judged_against` is still the film's noise threshold.
    pub unsafe fn rejudge(
        &self,
        stream: &Stream,
        film: &FilmView,
        judged_against: f32,
    ) -> Result<()> {
        let pixels = if film.noise == judged_against { 0 } else { film.width * film.height };
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.rejudge_pixels, film, pixels) }
    }

    /// Picks the range of the list that the next launch traces.
    pub unsafe fn begin_launch(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.begin_launch, film, 1) }
    }

    /// Adds a launch's samples to the film.
    pub unsafe fn end_launch(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        let entries = film.launch_paths.min(film.width * film.height);
        // SAFETY: the caller's promise.
        unsafe {
            // Shares are small, since the first few entries may hold all of the samples.
            stream.launch_in_shares(&self.accumulate, film, entries, 128)?;
            stream.launch(&self.end_launch, film, 1)
        }
    }

    /// Prepares the next pass if one has just ended, and reports to the host.
    pub unsafe fn select(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        let pixels = film.width * film.height;
        // SAFETY: the caller's promise.
        unsafe {
            if film.adaptive != 0 && film.metered != 0 {
                stream.launch(&self.meter_film, film, pixels)?;
                stream.launch(&self.adopt_metering, film, 1)?;
            }
            if film.adaptive != 0 {
                stream.launch(&self.estimate_errors, film, pixels)?;
            }
            stream.launch(&self.rank_pixels, film, pixels)?;
            stream.launch(&self.plan_pass, film, 1)?;
            // One of the CPU's threads is faster than many that contend for the list's end, and
            // keeps neighbours together.
            stream.launch_in_shares(&self.compact_list, film, pixels, pixels)?;
            stream.launch(&self.report_launch, film, 1)
        }
    }

    /// Sets the film up for launches that each take all samples of all pixels.
    pub unsafe fn plan_single_launch(&self, stream: &Stream, film: &FilmView) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.plan_single_launch, film, film.width * film.height) }
    }
}
