// Tracing, for the optix backend: two ray-generation programs, and programs that judge hits.
#define WEFT_OPTIX

#include "hits/hits.h"
#include "integrator/optix_loop.h"

extern "C" {
/// Path tracing reads only its first member.
__constant__ weft::HitLaunch weft_launch;
}

namespace weft {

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

extern "C" __global__ void __raygen__trace() {
    generate_rays(weft_launch.launch);
    weft_launch.launch.control->in_tail = 1;
}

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
