// Tracing, for the cpu backend.
#include "geometry/bvh.h"
#include "integrator/integrator.h"
#include "platform/cpu_kernel.h"

namespace weft {

template <bool Initial>
INLINE void trace_one(const Launch& launch, u32 index) {
    if (index >= launch_size(launch)) return;
    Path path;
    start_path<Initial>(launch, index, path);
    while (path.alive) extend_path<BvhTracer>(launch, path);
}

INLINE void initial(const Launch& launch, u32 index) { trace_one<true>(launch, index); }
INLINE void refine(const Launch& launch, u32 index) { trace_one<false>(launch, index); }

}  // namespace weft

WEFT_KERNEL(initial, Launch)
WEFT_KERNEL(refine, Launch)
