//! The neural denoiser's layers on tensor cores, whose PTX older GPUs cannot load.

use super::gpu::Function;
use super::{Processor, Stream};
use crate::abi::{ConvolutionArguments, TENSOR_BLOCK_THREADS};
use crate::error::Result;

/// The compute capability that `cargo xtask ptx` compiles them for.
const FIRST_GENERATION: (i32, i32) = (7, 5);

pub(crate) struct TensorCores(Function);

impl TensorCores {
    pub fn are_on(processor: &Processor) -> bool {
        matches!(processor, Processor::Gpu(gpu) if gpu.generation >= FIRST_GENERATION)
    }

    pub fn of(processor: &Processor) -> Result<Option<Self>> {
        match processor {
            Processor::Gpu(gpu) if Self::are_on(processor) => {
                Ok(Some(Self(gpu.shared_function("convolve_on_tensor_cores")?)))
            }
            _ => Ok(None),
        }
    }

    /// # Safety
    /// As for `Stream::launch`.
    pub unsafe fn convolve(
        &self,
        stream: &Stream,
        layer: &ConvolutionArguments,
        warps: u32,
    ) -> Result<()> {
        let threads = 32 * warps;
        let arguments = [bytemuck::bytes_of(layer), bytemuck::bytes_of(&threads)];
        let blocks = threads.div_ceil(TENSOR_BLOCK_THREADS);
        // SAFETY: the caller's promise; those are the kernel's parameters.
        unsafe { stream.on_gpu().launch(&self.0, blocks, TENSOR_BLOCK_THREADS, 0, &arguments) }
    }
}
