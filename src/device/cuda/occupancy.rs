//! How the cuda backend's tracing kernel shares out a multiprocessor's registers and shared memory.

use crate::abi;
use crate::device::Variant;
use crate::device::gpu::{Function, Gpu, SharedMemory};
use crate::error::Result;

const KIB: u32 = 1024;
const REGISTERS_A_MULTIPROCESSOR: u32 = 1 << 16;
/// The driver hands out shared memory in multiples of this.
const SHARED_STEP: u32 = 256;
/// With this many, little of a block's time is its tail.
const PATHS_A_THREAD: u32 = 20;

/// These make shading's code many times as long as the instruction cache, and short of registers.
const LONG_SHADING: u32 = abi::FEATURE_PBR
    | abi::FEATURE_DISNEY
    | abi::FEATURE_CLEAR_GLASS
    | abi::FEATURE_NESTING
    | abi::FEATURE_EXTENSIONS;

pub(super) struct Occupancy {
    pub registers: usize,
    /// Large blocks fetch the code less often, and have more paths to sort. With several on a
    /// multiprocessor, some work while another waits at a barrier.
    threads: u32,
}

/// Blocks that fill the GPU once.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
}

impl Grid {
    /// The blocks for so many paths. A block ends in a tail however few paths it gets, so a short
    /// launch with `others` beside it takes only its share of them, and keeps those for longer.
    pub fn for_launch(self, paths: u32, others: u32) -> Self {
        let most = paths.div_ceil(self.threads).clamp(1, self.blocks);
        let share = (self.blocks / (others + 1)).max(paths / (self.threads * PATHS_A_THREAD));
        Self { blocks: share.clamp(1, most), ..self }
    }
}

impl Occupancy {
    pub fn of(variant: Variant) -> Self {
        if variant.is_guided() || variant.may_meet(|features| features & LONG_SHADING != 0) {
            Self { registers: 128, threads: 256 }
        } else if variant.may_meet(|features| features & abi::FEATURE_INSTANCES != 0) {
            // Entering instances adds waits for memory, which more warps hide.
            Self { registers: 80, threads: 256 }
        } else {
            Self { registers: 96, threads: 320 }
        }
    }

    pub fn grid(&self, gpu: &Gpu, kernel: &Function) -> Result<Grid> {
        let (shared, threads) = (gpu.shared_memory()?, self.threads);
        kernel.allow_shared_bytes(shared.a_block)?;
        let wanted = REGISTERS_A_MULTIPROCESSOR / (self.registers as u32 * threads);
        let shared_bytes = pool_bytes(shared, wanted);
        let resident = kernel.resident_blocks(threads, shared_bytes)?.max(1);
        Ok(Grid { blocks: resident * gpu.multiprocessors, threads, shared_bytes })
    }
}

/// The shared memory for the paths of each of so many blocks. Up to 100 KiB they take all that a
/// multiprocessor has. Beyond that some serves better as its first cache.
fn pool_bytes(shared: SharedMemory, blocks: u32) -> u32 {
    let all = shared.a_multiprocessor;
    let taken = all.saturating_sub(32 * KIB).clamp(100 * KIB, 164 * KIB).min(all);
    (taken / blocks - shared.reserved_a_block).min(shared.a_block) / SHARED_STEP * SHARED_STEP
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_short_launches_leave_blocks_to_others() {
        let grid = Grid { blocks: 264, threads: 320, shared_bytes: 0 };
        let blocks = |paths| [0, 1, 2].map(|others| grid.for_launch(paths, others).blocks);
        assert_eq!(blocks(0), [1; 3]);
        assert_eq!(blocks(1000), [4; 3]);
        assert_eq!(blocks(1 << 18), [264, 132, 88]);
        assert_eq!(blocks(1 << 20), [264, 163, 163]);
        assert_eq!(blocks(1 << 21), [264; 3]);
    }

    #[test]
    fn pools_fit_each_generation() {
        // Pascal, Turing, the A100, Ada and Hopper.
        for (all, most, reserved, expected) in [
            (96, 48, 0, 48),
            (64, 64, 0, 32),
            (164, 163, 1, 65),
            (100, 99, 1, 49),
            (228, 227, 1, 81),
        ] {
            let [a_multiprocessor, a_block, reserved_a_block] =
                [all, most, reserved].map(|it| it * KIB);
            let shared = SharedMemory { a_multiprocessor, a_block, reserved_a_block };
            assert_eq!(pool_bytes(shared, 2), expected * KIB);
        }
    }
}
