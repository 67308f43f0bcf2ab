// Tracing, for the optix backend: two ray-generation programs, and programs that judge hits.
#define WEFT_OPTIX

#include "hits/hits.h"
#include "integrator/vertex.h"
#include "traversal/optix_traversal.h"

extern "C" {
/// Path tracing reads only its first member.
__constant__ weft::HitLaunch weft_launch;
}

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

/// Each turn traces one ray, to a light or to the path's next vertex, so that no thread idles
/// through its neighbours' shadow rays. The launch's size is only a hint: threads take paths until
/// the device's own count is used up.
INLINE void generate_rays(const Launch& launch) {
    u32 size = launch_size(launch);
    Path path = {};
    Passage passage = {};
    Hit kept = {};
    ShadowRay shadow = {};
    while (true) {
        bool on_shadow = shadow.exists(), present = true;
        if (!path.alive && !on_shadow) {
            u32 index = atomicAdd(&launch.control->next_path, 1);
            if (index >= size) return;
            start_path(launch, index, path, passage);
            if (!path.alive) continue;
        }
        Hit hit = kept;
        if (on_shadow || !keeps_hit(launch.scene, passage.ahead)) {
            hit = trace_ray(launch.scene, select(on_shadow, shadow.ray, path.ray),
                            on_shadow && !shadow.ordered);
            reorder_by_hit(launch.scene, on_shadow, hit);
        }
        if (on_shadow) {
            resolve_shadow_ray(launch, shadow, occlusion_by(launch.scene, shadow, hit), hit);
        } else {
            kept = hit;
            visit_vertex(launch, hit, path, passage, shadow, present);
        }
    }
}

INLINE u32 current_instance() {
    return uses(weft_launch.launch.scene, FEATURE_INSTANCES) ? optix::instance_id() : 0;
}

INLINE Ray current_ray() {
    using namespace optix;
    return {{object_ray_origin_x(), object_ray_origin_y(), object_ray_origin_z()},
            {object_ray_direction_x(), object_ray_direction_y(), object_ray_direction_z()},
            ray_tmax(),
            payload(),
            uses(weft_launch.launch.scene, FEATURE_MOTION) ? ray_time() : 0};
}

/// The custom primitive that the current ray is being tested against, at the ray's time.
INLINE BvhPrimitive current_entry(const SceneView& scene, const Block& block) {
    auto entry = [](const void* all) {
        return load(static_cast<const BvhPrimitive*>(all) + optix::primitive_index());
    };
    if (!deforms(scene, block)) return entry(block.primitives);
    Slices slices = Slices::of(block, optix::ray_time());
    const Slice& slice = *slices.of_lane[0];
    return entry_between(entry(slice.primitives[0]), entry(slice.primitives[1]), slices.span);
}

}  // namespace weft

using namespace weft;

extern "C" __global__ void __raygen__trace() { generate_rays(weft_launch.launch); }

extern "C" __global__ void __raygen__hits() { record_hit(weft_launch, optix::launch_index()); }

extern "C" __global__ void __anyhit__triangle() {
    if (!uses(weft_launch.launch.scene, FEATURE_MASKS) &&
        !wants_fronts(weft_launch.launch.scene, current_ray()))
        return;
    optix::Barycentrics at = optix::triangle_barycentrics();
    Hit hit = {0, optix::primitive_index(), current_instance(), {at.u, at.v}};
    if (!triangle_stops(weft_launch.launch.scene, current_ray(), hit)) optix::ignore_intersection();
}

/// A block's custom primitives are its quadrics, and then its pieces of curves.
extern "C" __global__ void __intersection__custom() {
    const SceneView& scene = weft_launch.launch.scene;
    u32 instance = current_instance();
    if (uses(scene, FEATURE_CURVES)) {
        BvhPrimitive entry = current_entry(scene, block_of(scene, instance));
        if (!uses(scene, FEATURE_QUADRICS) || entry.flags & PRIMITIVE_CURVE) {
            Hit hit = curve_stop(scene, as_piece(entry), instance, current_ray());
            if (hit.distance > 0)
                optix::report_intersection(hit.distance, CURVE_HIT_KIND, bits_of(hit.at.x),
                                           hit.primitive);
            return;
        }
    }
    float distance = quadric_stop(scene, block_of(scene, instance).quadrics, instance,
                                  optix::primitive_index(), current_ray());
    if (distance > 0) optix::report_intersection(distance, QUADRIC_HIT_KIND);
}
