//! Runs weft's own neural denoiser: a U-Net that predicts the kernels of a pyramid of filters.
//! `shaders/neural` has its kernels, and `training/` makes its weights.

mod balance;
mod layers;
mod pyramid;
#[cfg(test)]
mod tests;
mod tiles;

use self::balance::Balance;
use self::layers::{LEVELS, Layer};
use self::pyramid::{Level, Pyramid};
use self::tiles::{TILE_PIXELS, Tile, Tiling};
use super::workspace::Workspace;
use crate::abi::{self, Address, ConvolutionArguments};
use crate::device::{Buffer, Images, Kernel, Processor, Stream, TensorCores, kernels};
use crate::error::Result;

/// The patches that one of the CPU's threads convolves at a time.
const CPU_SHARE: u32 = 8;

pub(super) struct NeuralDenoiser {
    tensor_cores: Option<TensorCores>,
    convolve: Kernel<ConvolutionArguments>,
    measure_brightness: Kernel<abi::FeatureArguments>,
    gather_features: Kernel<abi::FeatureArguments>,
    pool_level: Kernel<abi::PyramidArguments>,
    filter_level: Kernel<abi::PyramidArguments>,
    resolve: Kernel<abi::ResolveArguments>,
    balance: Balance,
    layers: Vec<[Layer; 4]>,
    tile_pixels: usize,
    scratch: Option<Buffer>,
}

impl NeuralDenoiser {
    pub fn new(processor: &Processor) -> Result<Self> {
        Self::with(processor, TensorCores::of(processor)?, TILE_PIXELS)
    }

    fn with(
        processor: &Processor,
        tensor_cores: Option<TensorCores>,
        tile_pixels: usize,
    ) -> Result<Self> {
        Ok(Self {
            layers: Layer::upload_all(processor, tensor_cores.is_some())?,
            tensor_cores,
            convolve: processor.kernel(kernels::CONVOLVE)?,
            measure_brightness: processor.kernel(kernels::MEASURE_BRIGHTNESS)?,
            gather_features: processor.kernel(kernels::GATHER_FEATURES)?,
            pool_level: processor.kernel(kernels::POOL_LEVEL)?,
            filter_level: processor.kernel(kernels::FILTER_LEVEL)?,
            resolve: processor.kernel(kernels::RESOLVE_NEURAL)?,
            balance: Balance::new(processor)?,
            tile_pixels,
            scratch: None,
        })
    }

    pub fn bytes(&self) -> usize {
        let weights: usize = self.layers.iter().flatten().map(Layer::bytes).sum();
        weights + self.scratch.as_ref().map_or(0, Buffer::bytes)
    }

    /// The streams must be idle.
    pub fn release_scratch(&mut self) {
        self.scratch = None;
    }

    /// Makes room for frames of this size. If there is too little, it waits for the streams.
    pub fn prepare(&mut self, workspace: &Workspace, size: [u32; 2]) -> Result<()> {
        let pyramid = Pyramid::new(Tiling::new(size, self.tile_pixels).largest(), 0);
        let needed = pyramid.bytes.max(Balance::scratch_bytes(size));
        if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes() < needed) {
            if self.scratch.is_some() {
                workspace.finish();
                self.scratch = None;
            }
            // A viewer changes the size often, within the capacity.
            let side = workspace.capacity.min(self.tile_pixels).isqrt() as u32 + 8;
            let bytes = needed.max(Pyramid::new([side; 2], 0).bytes);
            self.scratch = Some(Buffer::new::<u8>(&workspace.processor, bytes, "the denoiser")?);
        }
        Ok(())
    }

    /// Writes the denoised light to the output, with the snapshot's alpha.
    ///
    /// # Safety
    /// This must have been prepared for the images' size. It and they must stay alive, and be left
    /// alone, until the stream has run it.
    pub unsafe fn enqueue(&self, stream: &Stream, images: &Images) -> Result<()> {
        let scratch = self.scratch.as_ref().map_or(0, Buffer::address);
        for spans in Tiling::new(images.size(), self.tile_pixels).tiles() {
            let tile = Tile::new(images, spans);
            let Pyramid { levels, .. } = Pyramid::new(tile.size(), scratch);
            // SAFETY: the caller's promise; the pyramid of the largest tile fits the scratch memory.
            unsafe {
                self.gather(stream, &tile, &levels[0])?;
                self.predict(stream, &levels)?;
                self.reconstruct(stream, &tile, &levels)?;
            }
        }
        // SAFETY: the caller's promise; the tiles no longer need the scratch memory.
        unsafe { self.balance.enqueue(stream, images, scratch) }
    }

    /// Makes the network's input.
    ///
    /// # Safety
    /// As for `enqueue`, with the levels of this tile. So it is for the next two steps.
    unsafe fn gather(&self, stream: &Stream, tile: &Tile, finest: &Level) -> Result<()> {
        let arguments =
            abi::FeatureArguments { tile: tile.view, cells: finest.inner, features: finest.outer };
        let cells = tile.size().map(|side| side.div_ceil(abi::BRIGHTNESS_CELL));
        // SAFETY: the caller's promise.
        unsafe {
            stream.launch(&self.measure_brightness, &arguments, cells[0] * cells[1])?;
            stream.launch(&self.gather_features, &arguments, finest.pixels())
        }
    }

    /// Runs the U-Net, down the levels and up again.
    unsafe fn predict(&self, stream: &Stream, levels: &[Level; LEVELS]) -> Result<()> {
        let run = |layer: &Layer, level: &Level, [input, output, carried, pooled]: [Address; 4]| {
            let arguments = ConvolutionArguments {
                input,
                output,
                carried,
                pooled,
                ..layer.arguments(level.size)
            };
            // SAFETY: the caller's promise; no layer writes the buffer that it reads.
            unsafe { self.convolve(stream, &arguments) }
        };
        let each = || levels.iter().zip(&self.layers).enumerate();
        for (index, (level, [encode, ..])) in each() {
            let pooled = levels.get(index + 1).map_or(0, |coarser| coarser.outer);
            run(encode, level, [level.outer, level.inner, 0, pooled])?;
        }
        for (index, (level, [_, merge, refine, head])) in each().rev() {
            let carried = levels.get(index + 1).map_or(0, Level::carried);
            run(merge, level, [level.inner, level.outer, carried, 0])?;
            run(refine, level, [level.outer, level.inner, 0, 0])?;
            run(head, level, [level.inner, level.outer, 0, 0])?;
        }
        Ok(())
    }

    /// Filters the tile with the predicted kernels.
    unsafe fn reconstruct(
        &self,
        stream: &Stream,
        tile: &Tile,
        levels: &[Level; LEVELS],
    ) -> Result<()> {
        let mut views = levels.map(|level| level.coarse_view());
        views[0] = levels[0].finest_view(&tile.view);
        let pair = |index: usize| abi::PyramidArguments {
            level: views[index],
            coarser: views.get(index + 1).copied().unwrap_or_default(),
        };
        let ([left, top], [width, height]) = (tile.margin(), tile.written());
        let (finest, output) = (views[0], tile.output);
        let resolve =
            abi::ResolveArguments { tile: tile.view, finest, output, left, top, width, padding: 0 };
        // SAFETY: the caller's promise; no kernel writes the planes that it reads.
        unsafe {
            for (index, coarser) in levels[1..].iter().enumerate() {
                stream.launch(&self.pool_level, &pair(index), coarser.pixels())?;
            }
            for (index, level) in levels.iter().enumerate().rev() {
                stream.launch(&self.filter_level, &pair(index), level.pixels())?;
            }
            stream.launch(&self.resolve, &resolve, width * height)
        }
    }

    /// # Safety
    /// As for `Stream::launch`, with planes of the layer's size.
    unsafe fn convolve(&self, stream: &Stream, layer: &ConvolutionArguments) -> Result<()> {
        let patches =
            |width: u32, height: u32| layer.width.div_ceil(width) * layer.height.div_ceil(height);
        // SAFETY: the caller's promise; each kernel gets the count that its header describes.
        unsafe {
            match (&self.tensor_cores, stream) {
                (Some(tensor_cores), _) => {
                    let shares = layer.output_groups.div_ceil(abi::WARP_GROUPS);
                    let warps = patches(abi::WARP_PATCH_WIDTH, abi::WARP_PATCH_HEIGHT) * shares;
                    tensor_cores.convolve(stream, layer, warps)
                }
                (None, Stream::Gpu(_)) => {
                    stream.launch(&self.convolve, layer, patches(2, 2) * layer.output_groups)
                }
                (None, Stream::Cpu(_)) => {
                    let count = patches(abi::CPU_PATCH_WIDTH, abi::CPU_PATCH_HEIGHT);
                    stream.launch_in_shares(&self.convolve, layer, count, CPU_SHARE)
                }
            }
        }
    }
}
