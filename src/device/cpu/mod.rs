//! The cpu backend: the shaders as `cc` built them, on all cores.

mod stream;

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
pub(crate) use stream::{CpuEvent, CpuStream};

use super::{
    Acceleration, Backend, Earlier, Kernel, Processor, Programs, Stream, Tracer, Variant, kernels,
    own_bvh,
};
use crate::abi;
use crate::error::{Error, Result};
use crate::prepare::{BlockData, Placement};

pub(crate) type RangeFunction = unsafe extern "C" fn(arguments: *const u8, begin: u32, end: u32);

include!(concat!(env!("OUT_DIR"), "/cpu_kernels.rs"));

/// Each stream has its own threads, so that post work does not queue behind a whole launch.
pub(crate) struct Cores {
    trace: ThreadPool,
    post: ThreadPool,
    build: Build,
}

/// The shaders, compiled for one instruction set.
struct Build {
    name: &'static str,
    functions: fn(&str) -> Option<RangeFunction>,
    has_sixteen_lanes: bool,
}

impl Cores {
    /// `RAYON_NUM_THREADS` limits the threads, and `WEFT_SIMD` the instruction set.
    pub fn new() -> Result<Self> {
        let pool = |name: &'static str| {
            let builder =
                ThreadPoolBuilder::new().thread_name(move |index| format!("weft {name} {index}"));
            builder.build().map_err(|error| Error::Device(format!("cannot start threads: {error}")))
        };
        Ok(Self { trace: pool("trace")?, post: pool("post")?, build: best_build()? })
    }

    pub fn name(&self) -> String {
        format!("{} CPU threads, {}", self.trace.current_num_threads(), self.build.name)
    }

    /// Otherwise its BVH is eight wide.
    pub fn has_sixteen_lanes(&self) -> bool {
        self.build.has_sixteen_lanes
    }

    pub fn function(&self, name: &str) -> Result<RangeFunction> {
        (self.build.functions)(name)
            .ok_or_else(|| Error::Device(format!("there is no kernel named {name}")))
    }
}

fn best_build() -> Result<Build> {
    let limit = std::env::var("WEFT_SIMD").unwrap_or_default().to_ascii_lowercase();
    if !["", "avx512", "avx2", "portable"].contains(&&*limit) {
        return Err(Error::Setting(format!(
            "WEFT_SIMD is {limit:?}; it must be avx512, avx2 or portable"
        )));
    }
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        if limit != "portable" && has!("avx2", "fma", "bmi1", "bmi2", "popcnt") {
            if limit != "avx2" && has!("avx512f", "avx512vl", "avx512dq", "avx512bw") {
                return Ok(Build {
                    name: "AVX-512",
                    functions: weft_avx512,
                    has_sixteen_lanes: true,
                });
            }
            return Ok(Build { name: "AVX2", functions: weft_avx2, has_sixteen_lanes: false });
        }
    }
    Ok(Build { name: "portable code", functions: weft_portable, has_sixteen_lanes: false })
}

pub(crate) struct CpuBackend(pub Arc<Cores>);

impl Backend for CpuBackend {
    fn accelerate_block(
        &self,
        block: &BlockData,
        _: &abi::Block,
        earlier: Option<Earlier>,
    ) -> Result<Acceleration> {
        own_bvh::over_block(&Processor::Cpu(self.0.clone()), block, earlier)
    }

    fn accelerate_scene(
        &self,
        blocks: &[&Acceleration],
        placements: &[Placement],
        _: u32,
        earlier: Option<&Acceleration>,
    ) -> Result<Acceleration> {
        own_bvh::over_scene(&Processor::Cpu(self.0.clone()), blocks, placements, earlier)
    }

    fn compile(&self, _: Variant) -> Result<Arc<dyn Programs>> {
        Ok(self.0.clone())
    }
}

impl Programs for Cores {
    fn tracer(self: Arc<Self>) -> Result<Box<dyn Tracer>> {
        let threads = self.trace.current_num_threads() as u32;
        let processor = Processor::Cpu(self);
        let (trace, record_hit) =
            (processor.kernel(kernels::TRACE)?, processor.kernel(kernels::RECORD_HIT)?);
        Ok(Box::new(CpuTracer { trace, record_hit, threads }))
    }
}

struct CpuTracer {
    trace: Kernel<abi::Launch>,
    record_hit: Kernel<abi::HitLaunch>,
    threads: u32,
}

impl Tracer for CpuTracer {
    unsafe fn launch(&mut self, stream: &Stream, launch: &abi::Launch, paths: u32) -> Result<()> {
        // As on a GPU, each thread takes paths until the launch's own count is used up.
        let threads = self.threads.min(paths.div_ceil(abi::SHARE_PATHS));
        // SAFETY: the caller's promise.
        unsafe { stream.launch_in_shares(&self.trace, launch, threads, 1) }
    }

    unsafe fn find_hits(
        &mut self,
        stream: &Stream,
        launch: &abi::HitLaunch,
        pixels: u32,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&self.record_hit, launch, pixels) }
    }
}
