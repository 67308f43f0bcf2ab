// How the CPU's shading, which may be several paths wide, hands single rays to its traversal.
#pragma once

#include "geometry/ray.h"
#include "scene/features.h"

#define WEFT_TRACE_BATCH WEFT_JOIN(WEFT_BUILD, _trace_batch)

/// Fills in the hits of `RayQuery`s in a `SceneView`. With `any_hit`, they need not be the nearest.
/// Both types are in another namespace on each side, with the same layout.
extern "C" void WEFT_TRACE_BATCH(const void* scene, const void* queries, weft::u32 count,
                                 bool any_hit);

#define WEFT_TRACE_PACKET WEFT_JOIN(WEFT_BUILD, _trace_packet)

/// The same for a varying `Ray` from the camera and its `Hit`, as `trace_packet` does it. `waiting`
/// is a varying `Bool`, which is cleared for the rays whose hits it has found.
extern "C" void WEFT_TRACE_PACKET(const void* scene, const void* camera, const void* rays,
                                  void* waiting, void* hits);

namespace weft {

struct alignas(64) RayQuery {
    Stored<Hit> hit;
    /// Last, so that the rest of a path can follow it.
    Stored<Ray> ray;
};

INLINE void trace_batch(const SceneView& scene, RayQuery* const* queries, u32 count, bool any_hit) {
    WEFT_TRACE_BATCH(&scene, queries, count, any_hit);
}

/// Finds what it quickly can of the hits of neighbouring camera rays, and takes those out of
/// `waiting`.
INLINE Hit trace_together(const SceneView& scene, const CameraView& camera, const Ray& rays,
                          Bool& waiting) {
    Hit hits = {};
    if (WIDTH > 1 && !uses(scene, FEATURE_INSTANCES | FEATURE_CURVES))
        WEFT_TRACE_PACKET(&scene, &camera, &rays, &waiting, &hits);
    return hits;
}

}  // namespace weft
