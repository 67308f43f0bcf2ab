//! The cpu backend: the shaders as `cc` built them, on all cores.

mod stream;

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
pub(super) use stream::{CpuEvent, CpuStream};

use super::{Acceleration, Backend, Processor, Stream, Tracer, own_bvh};
use crate::abi;
use crate::error::{Error, Result};
use crate::prepare::{BlockData, Placement};

pub(super) type RangeFunction = unsafe extern "C" fn(arguments: *const u8, begin: u32, end: u32);

include!(concat!(env!("OUT_DIR"), "/cpu_kernels.rs"));

/// Each stream has its own threads, so that post work does not queue behind a whole launch.
pub(super) struct Cores {
    trace: ThreadPool,
    post: ThreadPool,
    build: (&'static str, fn(&str) -> Option<RangeFunction>),
}

impl Cores {
    /// `RAYON_NUM_THREADS` limits the threads, and `WEFT_PORTABLE` rules out AVX2.
    pub fn new() -> Result<Self> {
        let pool = |name: &'static str| {
            let builder =
                ThreadPoolBuilder::new().thread_name(move |index| format!("weft {name} {index}"));
            builder.build().map_err(|error| Error::Device(format!("cannot start threads: {error}")))
        };
        Ok(Self { trace: pool("trace")?, post: pool("post")?, build: best_build() })
    }

    pub fn name(&self) -> String {
        format!("{} CPU threads, {}", self.trace.current_num_threads(), self.build.0)
    }

    pub fn function(&self, name: &str) -> Result<RangeFunction> {
        self.build.1(name).ok_or_else(|| Error::Device(format!("there is no kernel named {name}")))
    }
}

fn best_build() -> (&'static str, fn(&str) -> Option<RangeFunction>) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi2")
        && std::env::var_os("WEFT_PORTABLE").is_none()
    {
        return ("AVX2", weft_avx2);
    }
    ("portable code", weft_portable)
}

pub(super) struct CpuBackend(pub Arc<Cores>);

impl Backend for CpuBackend {
    fn accelerate_block(&self, block: &BlockData, _: &abi::Block) -> Result<Acceleration> {
        own_bvh::over_block(&Processor::Cpu(self.0.clone()), block)
    }

    fn accelerate_scene(
        &self,
        blocks: &[&Acceleration],
        placements: &[Placement],
        _: u32,
    ) -> Result<Acceleration> {
        own_bvh::over_scene(&Processor::Cpu(self.0.clone()), blocks, placements)
    }

    fn tracer(&self, _: u32) -> Result<Box<dyn Tracer>> {
        Ok(Box::new(CpuTracer {
            initial: self.0.function("initial")?,
            refine: self.0.function("refine")?,
            threads: self.0.trace.current_num_threads() as u32,
        }))
    }
}

struct CpuTracer {
    initial: RangeFunction,
    refine: RangeFunction,
    threads: u32,
}

impl Tracer for CpuTracer {
    unsafe fn launch(
        &mut self,
        stream: &Stream,
        launch: &abi::Launch,
        initial: bool,
        paths: u32,
    ) -> Result<()> {
        let Stream::Cpu(stream) = stream else { unreachable!("the cpu backend has CPU streams") };
        // Vector lanes stand idle at the end of each share, and threads at the end of the launch.
        let share = (paths / (8 * self.threads)).clamp(256, 8192).next_multiple_of(64);
        let function = if initial { self.initial } else { self.refine };
        // SAFETY: the caller's promise; both functions take a `Launch`.
        unsafe { stream.launch(function, *launch, paths, share) }
    }
}
