// The cuda backend traces a launch's camera rays in a kernel of their own, before all else. Those
// of a warp take nearly the same way through the BVH, which is lost once they mix with other rays.
#pragma once

#include "integrator/vertex.h"
#include "traversal/bvh.h"

namespace weft {

/// Until a path starts, its sample holds the hit of its camera ray.
INLINE Hit& camera_hit_at(const Launch& launch, u32 index) {
    static_assert(sizeof(Hit) <= sizeof(Sample));
    return *reinterpret_cast<Hit*>(launch.samples + index);
}

INLINE void trace_camera_ray(const Launch& launch, u32 index) {
    Path path = {};
    Passage passage = {};
    start_path(launch, index, path, passage);
    // The hit is read before it is known whether the path lives.
    camera_hit_at(launch, index) = path.alive ? trace_ray(launch.scene, path.ray, false) : Hit{};
}

}  // namespace weft
