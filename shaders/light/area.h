// Emitting surfaces.
#pragma once

#include "geometry/visibility.h"
#include "light/sample.h"
#include "sampling/warp.h"

namespace weft {

/// A point drawn on a light.
struct LightPoint {
    Vec3 position, normal;
    float clearance;
    /// The density of drawing it, by solid angle.
    float pdf;
    Vec2 uv;
};

/// Converts a density of 1 ÷ area to one by solid angle.
INLINE float solid_angle_pdf(float area, Vec3 offset, Vec3 normal) {
    float squared = length_squared(offset);
    return min(squared / (area * fabsf(dot(offset, normal)) * inverse_sqrt(squared)), 1e15f);
}

INLINE float flat_area(const Light& light) {
    return length(cross(light.first, light.second)) * (light.kind == LIGHT_TRIANGLE ? 0.5f : 1.0f);
}

INLINE LightPoint draw_on_flat(const SceneView& scene, const Light& light, Vec3 from, Vec2 u) {
    Vec2 at = light.kind == LIGHT_TRIANGLE ? sample_triangle(u) : u;
    Vec3 position = light.position + (light.first * at.x + light.second * at.y);
    Vec3 normal = normalize(cross(light.first, light.second));
    Vec2 uv = {0, 0};
    if (uses(scene, FEATURE_RARE_LIGHTS) && light.flags & LIGHT_VARIES) {
        const Vec2* uvs = scene.lights.uvs + light.detail;
        uv = interpolate(uvs[0], uvs[1], uvs[2], at);
    }
    float clearance = clearance_for(abs(position) + abs(light.first) + abs(light.second), normal);
    return {position, normal, clearance, solid_angle_pdf(flat_area(light), position - from, normal),
            uv};
}

/// The height of the cap of directions in which a sphere is seen; 0 from inside it.
INLINE float sphere_cap(const Light& light, Vec3 from) {
    float sin2 = square(light.first.x) / length_squared(light.position - from);
    return sin2 < 1 ? sin2 / (1 + sqrtf(1 - sin2)) : 0;
}

INLINE LightPoint draw_on_sphere(const Light& light, Vec3 from, Vec2 u) {
    float radius = light.first.x, cap = sphere_cap(light, from);
    if (cap == 0) return {};
    Vec3 offset = light.position - from;
    float distance = length(offset);
    // In the frame around the centre's direction, all terms stay of the sphere's own size.
    Vec3 d = sample_cap(u, cap);
    float sin2 = d.x * d.x + d.y * d.y;
    float half_chord = safe_sqrt(radius * radius - distance * distance * sin2);
    Vec3 across = d * (distance * d.z - half_chord);
    Vec3 local = {across.x, across.y, -distance * sin2 - half_chord * d.z};
    Vec3 normal = normalize(Frame::around(offset / distance).to_world(local));
    float clearance = clearance_for((abs(light.position) + splat(radius)) * 4, normal);
    return {light.position + normal * radius, normal, clearance, 1 / (2 * PI * cap), {0, 0}};
}

/// The inverse of the density, by area, with which a point of a stretched quadric is drawn.
INLINE float quadric_area(const Quadric& quadric, Vec3 local) {
    Frame frame = Frame::around(quadric_normal(quadric.kind, local));
    float stretch = length(cross(transform_vector(quadric.to_world, frame.x),
                                 transform_vector(quadric.to_world, frame.y)));
    u32 kind = quadric.kind;
    return stretch * PI * (kind == QUADRIC_SPHERE ? 4.0f : kind == QUADRIC_DISK ? 1.0f : 2.0f);
}

INLINE LightPoint draw_on_quadric(const SceneView& scene, const Light& light, Vec3 from, Vec2 u) {
    const Quadric& quadric = scene.lights.quadrics[light.detail];
    Vec3 local = sample_cap(u, 2);
    if (quadric.kind != QUADRIC_SPHERE) {
        Vec2 p = quadric.kind == QUADRIC_DISK ? sample_disk(u) : on_circle(u.y);
        local = {p.x, p.y, u.x};
    }
    local = snap_to_quadric(quadric.kind, local);
    Surface s = quadric_surface(scene, quadric, local, light.flags & LIGHT_FLIPPED);
    float pdf = solid_angle_pdf(quadric_area(quadric, local), s.position - from, s.normal);
    return {s.position, s.normal, s.clearance, pdf, s.point.uv};
}

INLINE LightSample sample_area_light(const SceneView& scene, const Light& light, Vec3 from,
                                     Vec2 u) {
    bool rare = uses(scene, FEATURE_RARE_LIGHTS), quadrics = uses(scene, FEATURE_QUADRICS);
    LightPoint point;
    if (quadrics && light.kind == LIGHT_SPHERE) {
        point = draw_on_sphere(light, from, u);
    } else if (quadrics && rare && light.kind == LIGHT_QUADRIC) {
        point = draw_on_quadric(scene, light, from, u);
    } else {
        point = draw_on_flat(scene, light, from, u);
    }
    Vec3 offset = point.position - from;
    float height = -dot(offset, point.normal);
    if (!(point.pdf > 0) || (height <= 0 && !(light.flags & LIGHT_TWO_SIDED))) {
        return LightSample::failed();
    }
    Rgb radiance = light.radiance;
    if (rare && light.flags & LIGHT_VARIES) {
        const Material& material = scene.materials[light.material];
        TexturePoint at = {point.uv, point.uv, {1, 1, 1, 1}};
        radiance = read_color(scene, material.emission, at);
        if (material.header.flags & MATERIAL_MASKED) radiance *= opacity_at(scene, material, at);
    }
    // The shadow ray aims just off the surface, by its errors and by those of so long a ray.
    float clearance = point.clearance + 32 * ROUNDING * max_component(abs(offset));
    if (fabsf(height) <= clearance) return LightSample::failed();
    offset += point.normal * copysignf(clearance, height);
    float distance = length(offset);
    return {offset / distance, distance, radiance / point.pdf, point.pdf};
}

/// The density with which `sample_area_light` finds this point of the light.
INLINE float area_light_pdf(const SceneView& scene, const Light& light, Vec3 from, Vec3 position,
                            Vec3 normal) {
    if (uses(scene, FEATURE_QUADRICS) && light.kind == LIGHT_SPHERE) {
        float cap = sphere_cap(light, from);
        return cap > 0 ? 1 / (2 * PI * cap) : 0;
    }
    float area = flat_area(light);
    if (uses(scene, FEATURE_QUADRICS) && uses(scene, FEATURE_RARE_LIGHTS) &&
        light.kind == LIGHT_QUADRIC) {
        const Quadric& quadric = scene.lights.quadrics[light.detail];
        area = quadric_area(quadric, quadric_point(quadric, position));
    }
    return solid_angle_pdf(area, position - from, normal);
}

}  // namespace weft
