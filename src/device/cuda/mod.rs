//! The cuda backend: weft's own BVH, traversed in plain CUDA kernels.

mod occupancy;

use std::sync::Arc;

use self::occupancy::{Grid, Occupancy};
use super::gpu::{Gpu, Module};
use super::{
    Acceleration, Backend, Earlier, Kernel, Processor, Programs, Stream, Tracer, Variant, kernels,
    own_bvh,
};
use crate::abi;
use crate::error::Result;
use crate::prepare::{BlockData, Placement};

const PTX: [&str; 2] = [
    include_str!("../../../shaders/ptx/trace.ptx"),
    include_str!("../../../shaders/ptx/trace_extended.ptx"),
];
const EXTENDED_HITS_PTX: &str = include_str!("../../../shaders/ptx/hits_extended.ptx");
/// A block of camera rays lasts as long as its slowest, so it is small.
const CAMERA_THREADS: u32 = 64;

pub(super) struct CudaBackend {
    gpu: Arc<Gpu>,
}

impl CudaBackend {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self { gpu }
    }
}

impl Backend for CudaBackend {
    fn accelerate_block(
        &self,
        block: &BlockData,
        _: &abi::Block,
        earlier: Option<Earlier>,
    ) -> Result<Acceleration> {
        own_bvh::over_block(&Processor::Gpu(self.gpu.clone()), block, earlier)
    }

    fn accelerate_scene(
        &self,
        blocks: &[&Acceleration],
        placements: &[Placement],
        _: u32,
        earlier: Option<&Acceleration>,
    ) -> Result<Acceleration> {
        own_bvh::over_scene(&Processor::Gpu(self.gpu.clone()), blocks, placements, earlier)
    }

    fn compile(&self, variant: Variant) -> Result<Arc<dyn Programs>> {
        let (ptx, registers) = (variant.choose(PTX), Occupancy::of(variant).registers);
        let module = Module::compile(&self.gpu, &ptx, Some(registers))?;
        Ok(Arc::new(CudaPrograms { gpu: self.gpu.clone(), variant, module }))
    }

    fn compile_in_background(&self, variant: Variant) -> Result<Arc<dyn Programs>> {
        let (ptx, registers) = (variant.choose(PTX), Occupancy::of(variant).registers);
        let module = Module::compile_in_background(&self.gpu, &ptx, Some(registers))?;
        Ok(Arc::new(CudaPrograms { gpu: self.gpu.clone(), variant, module }))
    }
}

struct CudaPrograms {
    gpu: Arc<Gpu>,
    variant: Variant,
    module: Arc<Module>,
}

impl CudaPrograms {
    /// One kernel finds the ground truth of all ordinary scenes. The others get their own.
    fn record_hit(&self) -> Result<Kernel<abi::HitLaunch>> {
        if !self.variant.is_extended() {
            return Processor::Gpu(self.gpu.clone()).kernel(kernels::RECORD_HIT);
        }
        let module = Module::compile(&self.gpu, &self.variant.specialize(EXTENDED_HITS_PTX), None)?;
        Kernel::in_module(&module, kernels::RECORD_HIT)
    }
}

impl Programs for CudaPrograms {
    fn tracer(self: Arc<Self>) -> Result<Box<dyn Tracer>> {
        let trace_camera_rays = Kernel::in_module(&self.module, kernels::cuda::TRACE_CAMERA_RAYS)?;
        let trace = Kernel::in_module(&self.module, kernels::cuda::TRACE)?;
        let grid = Occupancy::of(self.variant).grid(&self.gpu, trace.on_gpu())?;
        Ok(Box::new(CudaTracer {
            programs: self,
            trace_camera_rays,
            trace,
            grid,
            record_hit: None,
        }))
    }
}

struct CudaTracer {
    programs: Arc<CudaPrograms>,
    trace_camera_rays: Kernel<abi::Launch>,
    trace: Kernel<abi::Launch>,
    grid: Grid,
    /// Compiled when a frame first needs it.
    record_hit: Option<Kernel<abi::HitLaunch>>,
}

impl Tracer for CudaTracer {
    unsafe fn launch(&mut self, stream: &Stream, launch: &abi::Launch, paths: u32) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_beside(stream, launch, paths, 0) }
    }

    unsafe fn launch_beside(
        &mut self,
        stream: &Stream,
        launch: &abi::Launch,
        paths: u32,
        others: u32,
    ) -> Result<()> {
        let Grid { blocks, threads, shared_bytes } = self.grid.for_launch(paths, others);
        let camera_blocks = paths.div_ceil(CAMERA_THREADS).max(1);
        // SAFETY: the caller's promise.
        unsafe {
            stream.launch_blocks(
                &self.trace_camera_rays,
                launch,
                camera_blocks,
                CAMERA_THREADS,
                0,
            )?;
            stream.launch_blocks(&self.trace, launch, blocks, threads, shared_bytes)
        }
    }

    unsafe fn find_hits(
        &mut self,
        stream: &Stream,
        launch: &abi::HitLaunch,
        pixels: u32,
    ) -> Result<()> {
        let kernel = match &mut self.record_hit {
            Some(kernel) => kernel,
            none => none.insert(self.programs.record_hit()?),
        };
        // SAFETY: the caller's promise.
        unsafe { stream.launch(kernel, launch, pixels) }
    }
}
