//! The cuda backend: weft's own BVH, traversed in plain CUDA kernels.

mod occupancy;

use std::sync::Arc;

use self::occupancy::{Grid, Occupancy};
use super::gpu::{Gpu, Module};
use super::{
    Acceleration, Backend, Buffer, Earlier, Event, Kernel, Processor, Programs, Stream, Tracer,
    Variant, kernels, own_bvh,
};
use crate::abi;
use crate::error::Result;
use crate::prepare::{BlockData, Placement};

const PTX: [&str; 2] = [
    include_str!("../../../shaders/ptx/trace.ptx"),
    include_str!("../../../shaders/ptx/trace_extended.ptx"),
];
const EXTENDED_HITS_PTX: &str = include_str!("../../../shaders/ptx/hits_extended.ptx");
/// How often the share of the GPU that yields to the post stream can be refilled with placeholders.
const PLACEHOLDER_WAVES: u32 = 32;
/// How long the post stream waits for the next launch's blocks to take their places.
const GIVE_WAY_CYCLES: u32 = 60_000;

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
        let processor = Processor::Gpu(self.gpu.clone());
        let trace = Kernel::in_module(&self.module, kernels::persistent::TRACE)?;
        let [alone, beside_post] = Occupancy::of(self.variant).grids(&self.gpu, trace.on_gpu())?;
        Ok(Box::new(CudaTracer {
            alone,
            beside_post,
            trace,
            record_hit: None,
            give_way: processor.kernel(kernels::GIVE_WAY)?,
            announce: processor.kernel(kernels::ANNOUNCE)?,
            frames_finished: Buffer::of(&processor, &[0_u32], "the frame count")?,
            frames_begun: 0,
            yielding_launches: 0,
            programs: self,
        }))
    }
}

struct CudaTracer {
    programs: Arc<CudaPrograms>,
    trace: Kernel<abi::PersistentLaunch>,
    /// Compiled when a frame first needs it.
    record_hit: Option<Kernel<abi::HitLaunch>>,
    give_way: Kernel<u32>,
    announce: Kernel<abi::Announcement>,
    alone: Grid,
    beside_post: Grid,
    /// Blocks yield while the post stream's count of frames is behind the host's.
    frames_finished: Buffer,
    frames_begun: u32,
    /// How many of the next launches may meet a frame's kernels.
    yielding_launches: u32,
}

impl Tracer for CudaTracer {
    unsafe fn launch(&mut self, stream: &Stream, launch: &abi::Launch, paths: u32) -> Result<()> {
        let yields = self.yielding_launches > 0;
        self.yielding_launches -= u32::from(yields);
        let grid = if yields { self.beside_post } else { self.alone };
        let Grid { blocks: resident, kept, threads, shared_bytes } = grid;
        let arguments = abi::PersistentLaunch {
            launch: *launch,
            frames_finished: self.frames_finished.address(),
            frames_begun: self.frames_begun,
            first_yielding_block: kept,
            yielding_blocks: if yields { PLACEHOLDER_WAVES * (resident - kept) } else { 0 },
            padding: [0; _],
        };
        let blocks = paths.div_ceil(threads).clamp(1, resident) + arguments.yielding_blocks;
        // SAFETY: the caller's promise.
        unsafe { stream.launch_blocks(&self.trace, &arguments, blocks, threads, shared_bytes) }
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

    fn before_post(&mut self, post: &Stream) -> Result<()> {
        // SAFETY: it touches no memory.
        unsafe { post.launch(&self.give_way, &GIVE_WAY_CYCLES, 1) }
    }

    unsafe fn yield_to_post(&mut self, _: &Stream, post: &Stream, _: &Event) -> Result<()> {
        self.frames_begun = self.frames_begun.wrapping_add(1);
        // A frame may outlast the short launch that follows its snapshot.
        self.yielding_launches = 2;
        let counter = self.frames_finished.address();
        let announcement = abi::Announcement { counter, value: self.frames_begun, padding: 0 };
        // SAFETY: the caller's promise keeps the counter alive, and tracing only takes it as a hint.
        unsafe { post.launch(&self.announce, &announcement, 1) }
    }
}
