// Tracing, for the cuda backend.
#include "integrator/cuda_loop.h"

namespace weft {

/// Whether the launch has any paths left for a block that begins now.
INLINE bool finds_work(const Launch& launch) {
    u32 taken = peek(&launch.control->next_path);
    return in_all_lanes(__syncthreads_and(taken < launch_size(launch)));
}

}  // namespace weft

#define WEFT_PERSISTENT_KERNEL(name, Arguments, function)                  \
    extern "C" __global__ void weft_##name(const weft::Arguments launch) { \
        if (weft::finds_work(launch)) weft::function(launch);              \
        if (threadIdx.x == 0) launch.control->in_tail = 1;                 \
    }

#define WEFT_PATH_KERNEL(name, Arguments, function)                           \
    extern "C" __global__ void weft_##name(const weft::Arguments launch) {    \
        weft::u32 index = blockIdx.x * blockDim.x + threadIdx.x;              \
        if (index < weft::launch_size(launch)) weft::function(launch, index); \
    }

WEFT_PATH_KERNEL(trace_camera_rays, Launch, trace_camera_ray)
WEFT_PERSISTENT_KERNEL(trace, Launch, trace_with_block)
