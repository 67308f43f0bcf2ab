//! Runs the kernels of `shaders/neural/balance.h` over a whole frame.

use glam::Vec4;

use crate::abi::{self, Address, BalanceArguments};
use crate::device::{Images, Kernel, Processor, Stream, kernels};
use crate::error::Result;

/// In a larger picture, so many samples are summed that its mean takes care of itself.
const MOST_HELD_CELLS: u32 = 512;

pub(super) struct Balance {
    measure: Kernel<BalanceArguments>,
    judge: Kernel<BalanceArguments>,
    hold: Kernel<BalanceArguments>,
    apply: Kernel<BalanceArguments>,
}

fn cells(size: [u32; 2]) -> u32 {
    size.iter().map(|side| side.div_ceil(abi::BALANCE_CELL)).product()
}

impl Balance {
    pub fn new(processor: &Processor) -> Result<Self> {
        Ok(Self {
            measure: processor.kernel(kernels::MEASURE_EXCESS)?,
            judge: processor.kernel(kernels::JUDGE_EXCESS)?,
            hold: processor.kernel(kernels::HOLD_MEAN)?,
            apply: processor.kernel(kernels::BALANCE_LIGHT)?,
        })
    }

    pub fn scratch_bytes(size: [u32; 2]) -> usize {
        cells(size) as usize * (size_of::<Vec4>() + size_of::<f32>())
    }

    /// Scales the images' output in place.
    ///
    /// # Safety
    /// This, the images and `scratch_bytes` at `scratch` must stay alive, and be left alone, until
    /// the stream has run it.
    pub unsafe fn enqueue(&self, stream: &Stream, images: &Images, scratch: Address) -> Result<()> {
        let ([width, height], cells) = (images.size(), cells(images.size()));
        let arguments = BalanceArguments {
            raw: images.snapshot.color,
            details: images.snapshot.details,
            picture: images.output,
            sums: scratch,
            changes: scratch + u64::from(cells) * size_of::<Vec4>() as u64,
            width,
            height,
        };
        // SAFETY: the caller's promise; no thread reads what another of its launch writes.
        unsafe {
            stream.launch(&self.measure, &arguments, cells)?;
            stream.launch(&self.judge, &arguments, cells)?;
            stream.launch(&self.hold, &arguments, u32::from(cells <= MOST_HELD_CELLS))?;
            stream.launch(&self.apply, &arguments, images.pixels())
        }
    }
}
