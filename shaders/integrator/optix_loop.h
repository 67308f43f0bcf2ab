// The optix backend's loop. Each turn traces one ray, to a light or to the path's next vertex, so
// that no thread idles through its neighbours' shadow rays.
#pragma once

#include "integrator/vertex.h"
#include "traversal/optix_traversal.h"

namespace weft {

/// Where the GPU can, gathers the threads that have traced a shadow ray, those that have missed,
/// and those that have hit each material. The host fills in the placeholder.
INLINE void reorder_by_hit(const SceneView& scene, bool on_shadow, const Hit& hit) {
    constexpr u32 HINT_BITS = 5, MATERIALS = (1 << HINT_BITS) - 2;
    u32 reorders;
    asm("mov.u32 %0, WEFT_REORDERS;" : "=r"(reorders));
    if (reorders == 0) return;
    u32 hint = on_shadow ? 0 : 1;
    if (!on_shadow && hit.found())
        hint = 2 + part_at(scene, hit.instance, hit.primitive).material % MATERIALS;
    optix::reorder(hint, HINT_BITS);
}

/// Threads take paths until the device's own count is used up, unless there is one for each.
INLINE void generate_rays(const Launch& launch) {
    u32 size = launch_size(launch);
    bool one_each = optix::launch_width() >= size, has_more = true;
    Path path = {};
    Passage passage = {};
    Hit kept = {};
    ShadowRay shadow = {};
    while (true) {
        bool on_shadow = shadow.exists(), present = true;
        u32 warp = __activemask();
        while (!on_shadow && !path.alive && has_more) {
            u32 index = one_each ? optix::launch_index() : atomicAdd(&launch.control->next_path, 1);
            if (index < size) start_path(launch, index, path, passage);
            has_more = index < size && !one_each;
        }
        // Otherwise those that began a path may go on to trace by themselves.
        __syncwarp(warp);
        if (!on_shadow && !path.alive) return;
        Hit hit = kept;
        if (on_shadow || !keeps_hit(launch.scene, passage.ahead)) {
            hit = trace_ray(launch.scene, select(on_shadow, shadow.ray, path.ray),
                            on_shadow && !shadow.ordered);
            reorder_by_hit(launch.scene, on_shadow, hit);
        }
        if (on_shadow) {
            // They are the same, and so need one register.
            shadow.index = path.index;
            resolve_shadow_ray(launch, shadow, occlusion_by(launch.scene, shadow, hit), hit);
            // OptiX would keep the ended ray through every traversal.
            if (!uses(launch.scene, FEATURE_CROSSINGS)) shadow.clear();
        } else {
            kept = hit;
            visit_vertex(launch, hit, path, passage, shadow, present);
        }
    }
}

}  // namespace weft
