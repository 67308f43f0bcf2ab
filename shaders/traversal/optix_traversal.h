// Finding what rays hit, for the optix backend.
#pragma once

#include "platform/optix.h"
#include "traversal/visibility.h"

namespace weft {

/// OptiX's kinds for triangles are from 128 up.
constexpr u32 QUADRIC_HIT_KIND = 0;
/// Its attributes are the parameter and the `Hit`'s primitive.
constexpr u32 CURVE_HIT_KIND = 1;
constexpr u32 BACK_FACE_HIT_KIND = 0xFF;

/// The nearest hit in OptiX's structure, or with `any_hit` any.
INLINE Hit traverse(const SceneView& scene, const Ray& ray, float t_min, bool any_hit) {
    using namespace optix;
    // An empty scene has no structure, and nor has one of a few quadrics alone.
    if (scene.traversable == 0) return Hit::miss();
    u32 flags = uses(scene, FEATURE_MASKS) ? RAY_FLAG_NONE : RAY_FLAG_DISABLE_ANYHIT;
    if (wants_fronts(scene, ray)) flags = RAY_FLAG_ENFORCE_ANYHIT;
    if (uses(scene, FEATURE_CULLING) && ray.from_camera())
        flags |= RAY_FLAG_CULL_BACK_FACING_TRIANGLES;
    if (any_hit) flags |= RAY_FLAG_TERMINATE_ON_FIRST_HIT;
    Vec3 o = ray.origin, d = ray.direction;
    optix::traverse(scene.traversable, o.x, o.y, o.z, d.x, d.y, d.z, t_min, ray.t_max,
                    uses(scene, FEATURE_MOTION) ? ray.time : 0, flags, ray.seed);
    if (!found_anything()) return Hit::miss();
    bool quadric = uses(scene, FEATURE_QUADRICS) && !uses(scene, FEATURE_FEW_QUADRICS) &&
                   found_kind() == QUADRIC_HIT_KIND;
    Hit hit = {found_distance(),
               found_primitive() | (quadric ? HIT_QUADRIC : 0),
               uses(scene, FEATURE_INSTANCES) ? found_instance() : 0,
               {float_of(found_attribute<0>()), float_of(found_attribute<1>())}};
    if (uses(scene, FEATURE_CURVES) && found_kind() == CURVE_HIT_KIND) {
        hit.primitive = found_attribute<1>();
        hit.at.y = 0;
    }
    return hit;
}

/// OptiX cannot delay back faces, so a second ray looks for a front face in the same place.
INLINE Hit prefer_front_face(const SceneView& scene, Ray ray, Hit hit) {
    if (!hit.found() || optix::found_kind() != BACK_FACE_HIT_KIND) return hit;
    ray.t_max = hit.distance * BACK_FACE_DELAY;
    ray.seed |= RAY_WANTS_FRONTS;
    Hit front = traverse(scene, ray, hit.distance / BACK_FACE_DELAY, true);
    return select(front.found(), front, hit);
}

/// Also tests the quadrics that OptiX's structure leaves out.
INLINE Hit trace_ray(const SceneView& scene, Ray ray, bool any_hit) {
    Hit hit = traverse(scene, ray, 0, any_hit);
    if (uses(scene, FEATURE_MODELLED_SURFACES) && !any_hit)
        hit = prefer_front_face(scene, ray, hit);
    for (u32 i = 0; uses(scene, FEATURE_FEW_QUADRICS) && i < scene.quadric_count; ++i) {
        if (hit.found()) ray.t_max = hit.distance;
        float distance = quadric_stop(scene, scene.root.quadrics, 0, i, ray);
        if (distance > 0) hit = {distance, i | HIT_QUADRIC, 0, {0, 0}};
    }
    return hit;
}

}  // namespace weft
