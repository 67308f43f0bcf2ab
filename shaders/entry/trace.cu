// Tracing, for the cuda backend.
#include "integrator/warp.h"

namespace weft {

/// How many batches of paths a warp takes before it retires, while the post stream waits.
constexpr u32 BRIEF_BATCHES = 2;

/// Stream priority acts only when a block retires, so blocks are brief while a frame is due.
INLINE PathSupply supply_for_warp(const Launch& launch) {
    bool brief = blockIdx.x < launch.first_lasting_block &&
                 *static_cast<const volatile u32*>(launch.frames_finished) != launch.frames_begun;
    return {0, 0, __shfl_sync(WARP, brief ? BRIEF_BATCHES : NONE - 1, 0)};
}

}  // namespace weft

extern "C" __global__ void weft_initial(const weft::Launch launch) {
    weft::trace_with_warp<true>(launch, weft::supply_for_warp(launch));
}

extern "C" __global__ void weft_refine(const weft::Launch launch) {
    weft::trace_with_warp<false>(launch, weft::supply_for_warp(launch));
}
