// The cuda backend's loop: a wavefront within each block. Its threads shade together and then trace
// together, so that their lanes stay busy although rays and paths differ in length. Shading's code
// does not fit the instruction cache, but warps that run it at the same time fetch it only once.
#pragma once

#include "integrator/pool_shading.h"
#include "integrator/pool_tracing.h"

namespace weft {

/// How many paths must wait for tracing to pause. More will come before all warps have noticed, and
/// the last few of a launch should not all wait for the slowest.
INLINE u32 paths_to_shade(u32 live) {
    return min(blockDim.x - blockDim.x / 16, divide_up(3 * live, 4));
}

/// A thread's own variable, which the compiler can then no longer hold in registers.
template <class T>
INLINE T& in_local_memory(T& variable) {
    T* address = &variable;
    asm("" : "+l"(address));
    __builtin_assume(__isLocal(address));
    return *address;
}

INLINE void trace_with_block(const Launch& launch) {
    const PathPool pool = PathPool::of_block(launch.scene);
    PoolCounters& counters = pool.counters;
    Pending stack[BVH_STACK_SIZE];
    PausedRay storage = {};
    // Shading needs all the registers. Left to spill this, the compiler does so while tracing too.
    PausedRay& paused = in_local_memory(storage);
    // The slots in use, and how many entries each queue has given or been given.
    u32 live = pool.slots, paths_popped = 0, rays_pushed = 0;
    while (true) {
        __syncthreads();
        if (threadIdx.x == 0) counters.rays_popped = min(counters.rays_popped, rays_pushed);
        u32 count = min(counters.paths_pushed - paths_popped, blockDim.x);
        Errand slot = threadIdx.x < count ? pool.to_shade[paths_popped + threadIdx.x] : 0;
        slot = sort_by_material(launch.scene, pool, slot, paths_popped);
        paths_popped += count;
        bool ended = !in_all_lanes(slot == 0) && shade_with_warp(launch, pool, slot);

        live -= __syncthreads_count(ended);
        if (in_all_lanes(live == 0)) return;
        rays_pushed = counters.rays_pushed;
        trace_with_warp(launch.scene, pool, paths_popped + paths_to_shade(live), paused, stack);
    }
}

}  // namespace weft
