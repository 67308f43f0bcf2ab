// Tracing a ray in the midst of shading, on any backend. The loops are faster, so this is for rays
// that are few or short.
#pragma once

#if defined(WEFT_OPTIX)
#include "traversal/optix_traversal.h"
#elif defined(__CUDACC_RTC__)
#include "traversal/bvh.h"
#else
#include "traversal/ray_batch.h"
#endif

namespace weft {

/// The nearest hit of each of the chosen rays, or with `any_hit` any. The others miss.
INLINE Hit trace_now(const SceneView& scene, const Ray& ray, bool any_hit, Bool chosen = true) {
#if WEFT_GPU
    return chosen ? trace_ray(scene, ray, any_hit) : Hit::miss();
#else
    RayQuery queries[WIDTH], *batch[WIDTH];
    store_lanes(true, ray, [&](u32 lane) { return &queries[lane].ray; });
    store_lanes(true, Hit::miss(), [&](u32 lane) { return &queries[lane].hit; });
    u32 count = 0;
    for (u32 lane = 0; lane < WIDTH; ++lane) {
        if (lane_of(chosen, lane)) batch[count++] = queries + lane;
    }
    if (count > 0) trace_batch(scene, batch, count, any_hit);
    return load_lanes([&](u32 lane) { return &queries[lane].hit; });
#endif
}

}  // namespace weft
