// Rectangle, disk and sphere lamps. They are no surfaces: rays gain their light and go on.
#pragma once

#include "light/lights.h"

namespace weft {

/// Where rays meet the shining side of a lamp, which is the same for all paths.
struct LampHit {
    /// Not positive for a miss.
    Real distance;
    Vec3 normal;
};

INLINE LampHit intersect_lamp(const Light& lamp, const Ray& ray) {
    Vec3 offset = lamp.position - ray.origin, d = ray.direction;
    u32 kind = common(kind_of(lamp));
    if (kind == LIGHT_SPHERE) {
        Real along = dot(offset, d);
        Real gap = square(lamp.first.x) - length_squared(offset - d * along);
        Real distance = along - safe_sqrt(gap);
        return {select(gap > 0, distance, 0), (d * distance - offset) / lamp.first.x};
    }
    Vec3 area = cross(lamp.first, lamp.second);
    Real facing = dot(d, area), distance = dot(offset, area) / facing;
    Vec3 point = d * distance - offset;
    Real u = dot(point, lamp.first) / length_squared(lamp.first);
    Real v = dot(point, lamp.second) / length_squared(lamp.second);
    Bool within =
        kind == LIGHT_DISK ? u * u + v * v <= 1 : max(fabsf(u - 0.5f), fabsf(v - 0.5f)) <= 0.5f;
    return {select(facing < 0 && within, distance, 0), normalize(area)};
}

struct LampLight {
    Rgb radiance;
    /// The distance to the first lamp; the ray's `t_max` if there is none.
    Real nearest;
};

/// The light of all lamps along a ray, weighted against sampling them. A camera ray sees only the
/// nearest.
CPU_OUTLINE LampLight light_from_lamps(const SceneView& scene, const Arrival& arrival,
                                       const Ray& ray) {
    const LightsView& lights = scene.lights;
    LampLight total = {splat(0), ray.t_max};
    for (u32 index = 0; index < lights.lamp_node_count;) {
        LampNode node = load(lights.lamp_nodes + index);
        Bool near = ray.meets_sphere(node.center, node.radius_squared);
        index = any(near) ? index + 1 : common(node.skip);
        if (!any(near) || common(node.light) == NONE) continue;
        Light lamp = light_at(scene, load(lights.lights + common(node.light)), ray.time);
        LampHit hit = intersect_lamp(lamp, ray);
        Real t_max = select(ray.from_camera(), total.nearest, ray.t_max);
        Bool found =
            near && hit.distance > 0 && hit.distance < t_max && !ray.is_among(hidden_from(lamp));
        if (!any(found)) continue;
        Vec3 position = ray.origin + ray.direction * hit.distance;
        Real weight =
            arrival.weight(light_pdf(scene, lamp, arrival.receiver, position, hit.normal));
        Rgb radiance =
            lamp.radiance * (weight * spread_falloff(lamp, -dot(ray.direction, hit.normal)));
        radiance += select(ray.from_camera(), splat(0), total.radiance);
        total = select(found, {radiance, min(hit.distance, total.nearest)}, total);
    }
    return total;
}

}  // namespace weft
