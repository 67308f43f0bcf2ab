// Tracing, for the optix backend: two ray-generation programs, and hit programs that only report.
#define WEFT_OPTIX

#include "geometry/visibility.h"
#include "integrator/integrator.h"
#include "platform/optix.h"

extern "C" {
__constant__ weft::Launch weft_launch;
}

namespace weft {

/// The payload is a `Hit`. On the way in, the distance's slot holds the ray's noise.
struct OptixTracer {
    static INLINE Hit trace(const SceneView& scene, const Ray& ray, u32 flags) {
        // An empty scene has no structure, and nor has one of a few quadrics alone.
        if (scene.traversable == 0) return {0, NONE, 0, {0, 0}};
        u32 distance = ray.noise, primitive = 0, instance = 0, u = 0, v = 0;
        Vec3 o = ray.origin, d = ray.direction;
        optix::trace(scene.traversable, o.x, o.y, o.z, d.x, d.y, d.z, 0, ray.reach, flags, 0, 1, 0,
                     distance, primitive, instance, u, v);
        return {float_of(distance), primitive, instance, {float_of(u), float_of(v)}};
    }

    static INLINE u32 mask_flags(const SceneView& scene) {
        return uses(scene, FEATURE_MASKS) ? optix::RAY_FLAG_NONE : optix::RAY_FLAG_DISABLE_ANYHIT;
    }

    /// The nearest of the quadrics that OptiX's structure leaves out.
    static INLINE Hit loose_quadric(const SceneView& scene, Ray ray) {
        u32 primitive = NONE;
        for (u32 i = 0; uses(scene, FEATURE_FEW_QUADRICS) && i < scene.quadric_count; ++i) {
            float distance = quadric_stop(scene, scene.root.quadrics, 0, i, ray);
            if (distance > 0) {
                ray.reach = distance;
                primitive = i | HIT_QUADRIC;
            }
        }
        return {ray.reach, primitive, 0, {0, 0}};
    }

    static INLINE Hit closest(const SceneView& scene, const Ray& ray) {
        bool culls = uses(scene, FEATURE_CULLING) && ray.from_camera();
        Hit hit = trace(scene, ray, culls ? optix::RAY_FLAG_ENFORCE_ANYHIT : mask_flags(scene));
        float reach = hit.found() ? hit.distance : ray.reach;
        Hit nearer = loose_quadric(scene, {ray.origin, ray.direction, reach, ray.noise});
        if (nearer.found()) hit = nearer;
        return hit;
    }

    static INLINE bool occluded(const SceneView& scene, const Ray& ray) {
        u32 flags = optix::RAY_FLAG_TERMINATE_ON_FIRST_HIT | optix::RAY_FLAG_DISABLE_CLOSESTHIT;
        return loose_quadric(scene, ray).found() ||
               trace(scene, ray, flags | mask_flags(scene)).found();
    }
};

/// The launch's size is only a hint: threads take paths until the device's own count is used up.
template <bool Initial>
INLINE void generate_rays(const Launch& launch) {
    u32 size = launch_size(launch);
    Path path = {};
    while (true) {
        if (!path.alive) {
            u32 index = atomicAdd(&launch.control->next_path, 1);
            if (index >= size) return;
            start_path<Initial>(launch, index, path);
        }
        if (path.alive) extend_path<OptixTracer>(launch, path);
    }
}

INLINE u32 current_instance() {
    return uses(weft_launch.scene, FEATURE_INSTANCES) ? optix::instance_id() : 0;
}

INLINE Ray current_ray() {
    using namespace optix;
    return {{object_ray_origin_x(), object_ray_origin_y(), object_ray_origin_z()},
            {object_ray_direction_x(), object_ray_direction_y(), object_ray_direction_z()},
            ray_tmax(),
            payload<0>()};
}

INLINE void report_hit(u32 primitive) {
    optix::set_payload<0>(bits_of(optix::ray_tmax()));
    optix::set_payload<1>(primitive);
    optix::set_payload<2>(current_instance());
}

}  // namespace weft

using namespace weft;

extern "C" __global__ void __raygen__initial() { generate_rays<true>(weft_launch); }

extern "C" __global__ void __raygen__refine() { generate_rays<false>(weft_launch); }

extern "C" __global__ void __miss__nothing() { optix::set_payload<1>(NONE); }

extern "C" __global__ void __closesthit__triangle() {
    optix::Barycentrics at = optix::triangle_barycentrics();
    report_hit(optix::primitive_index());
    optix::set_payload<3>(bits_of(at.u));
    optix::set_payload<4>(bits_of(at.v));
}

extern "C" __global__ void __anyhit__triangle() {
    if (!uses(weft_launch.scene, FEATURE_MASKS | FEATURE_CULLING)) return;
    optix::Barycentrics at = optix::triangle_barycentrics();
    Hit hit = {0, optix::primitive_index(), current_instance(), {at.u, at.v}};
    if (!triangle_stops(weft_launch.scene, current_ray(), hit)) optix::ignore_intersection();
}

extern "C" __global__ void __closesthit__quadric() {
    report_hit(optix::primitive_index() | HIT_QUADRIC);
}

extern "C" __global__ void __intersection__quadric() {
    const SceneView& scene = weft_launch.scene;
    u32 instance = current_instance();
    float distance = quadric_stop(scene, block_of(scene, instance).quadrics, instance,
                                  optix::primitive_index(), current_ray());
    if (distance > 0) optix::report_intersection(distance, 0, 0, 0);
}
