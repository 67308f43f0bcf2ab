// Tracing, for the cuda backend.
#include "geometry/bvh.h"
#include "integrator/integrator.h"
#include "platform/counters.h"

namespace weft {

constexpr u32 WARP = 0xFFFFFFFFu;
/// How many times a warp takes 32 paths before it retires, while the post stream waits.
constexpr u32 BRIEF_BATCHES = 2;

/// A warp's share of the launch. Lanes whose paths have ended take new ones together, so that the
/// warp stays full although its paths differ in length.
template <bool Initial>
INLINE void trace_with_warp(const Launch& launch) {
    // Stream priority acts only when a block retires, so blocks are brief while a frame is due.
    bool brief = blockIdx.x < launch.first_lasting_block &&
                 *static_cast<const volatile u32*>(launch.frames_finished) != launch.frames_begun;
    u32 batches = __shfl_sync(WARP, brief ? BRIEF_BATCHES : NONE - 1, 0);
    u32 size = launch_size(launch), next = 0, end = 0;
    Path path = {};
    while (true) {
        for (u32 idle; batches != NONE && (idle = __ballot_sync(WARP, !path.alive)) != 0;) {
            if (next == end) {
                if (lanes_below() == 0) {
                    next = batches == 0 ? size : atomicAdd(&launch.control->next_path, 32);
                }
                next = __shfl_sync(WARP, next, 0);
                end = min(next + 32, size);
                batches = next < size ? batches - 1 : NONE;
                if (batches == NONE) break;
            }
            u32 index = next + count_ones(idle & lanes_below());
            if (!path.alive && index < end) start_path<Initial>(launch, index, path);
            next = min(next + count_ones(idle), end);
        }
        if (!__any_sync(WARP, path.alive)) return;
        if (path.alive) extend_path<BvhTracer>(launch, path);
    }
}

}  // namespace weft

extern "C" __global__ void weft_initial(const weft::Launch launch) {
    weft::trace_with_warp<true>(launch);
}

extern "C" __global__ void weft_refine(const weft::Launch launch) {
    weft::trace_with_warp<false>(launch);
}
