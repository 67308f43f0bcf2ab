// Tracing, for the cuda backend.
#include "integrator/cuda_loop.h"

namespace weft {

/// Longer than the gap between two kernels of a stream.
constexpr u32 PLACEHOLDER_CYCLES = 12000;

/// A tracing block stays until the launch is done, and stream priority acts only when a block
/// retires. So while a frame is being made, part of the grid only holds a place for a moment and
/// retires: the post stream's kernels take that place, and tracing blocks get it back afterwards.
INLINE bool yields_to_post(const PersistentLaunch& grid) {
    if (blockIdx.x - grid.first_yielding_block >= grid.yielding_blocks) return false;
    u32 finished = *static_cast<const volatile u32*>(grid.frames_finished);
    if (!__syncthreads_or(finished != grid.frames_begun)) return false;
    if (threadIdx.x == 0) idle_for(PLACEHOLDER_CYCLES);
    return true;
}

/// Whether the launch has any paths left for a block that begins now.
INLINE bool finds_work(const Launch& launch) {
    u32 taken = *static_cast<volatile u32*>(&launch.control->next_path);
    return __syncthreads_and(taken < launch_size(launch));
}

}  // namespace weft

#define WEFT_PERSISTENT_KERNEL(name, Arguments, function)                 \
    extern "C" __global__ void weft_##name(const weft::Arguments grid) {  \
        if (weft::finds_work(grid.launch) && !weft::yields_to_post(grid)) \
            weft::function(grid.launch);                                  \
    }

WEFT_PERSISTENT_KERNEL(trace, PersistentLaunch, trace_with_block)
