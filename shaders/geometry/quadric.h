// The unit sphere, disk and cylinder.
#pragma once

#include "math/affine.h"

namespace weft {

/// The distances at which a ray crosses a quadric, nearest first; negative where it does not.
INLINE Vec2 intersect_quadric(const Quadric& quadric, Vec3 origin, Vec3 direction) {
    Affine to_object = load(&quadric.to_object);
    Vec3 o = transform_point(to_object, origin), d = transform_vector(to_object, direction);
    u32 kind = quadric.kind;
    if (kind == QUADRIC_DISK) {
        float t = -o.z / d.z;
        return {square(o.x + t * d.x) + square(o.y + t * d.y) <= 1 ? t : -1, -1};
    }
    // Working from the point nearest the centre keeps the precision for far, small shapes
    // (Haines et al. 2019, "Precision Improvements for Ray/Sphere Intersection").
    float z = kind == QUADRIC_SPHERE ? 1.0f : 0.0f;
    Vec3 from = {o.x, o.y, o.z * z}, along = {d.x, d.y, d.z * z};
    float inverse = 1 / dot(along, along);
    float middle = -dot(from, along) * inverse;
    float gap = 1 - length_squared(from + along * middle);
    if (!(gap >= 0)) return {-1, -1};
    float large = middle + copysignf(sqrtf(gap * inverse), middle);
    float small = (dot(from, from) - 1) * inverse / large;
    Vec2 t = {min(small, large), max(small, large)};
    if (kind == QUADRIC_SPHERE) return t;
    auto within = [&](float at) { return fabsf(o.z + at * d.z - 0.5f) <= 0.5f ? at : -1; };
    return {within(t.x), within(t.y)};
}

/// The nearest point on the surface.
INLINE Vec3 snap_to_quadric(u32 kind, Vec3 p) {
    if (kind == QUADRIC_DISK) return {p.x, p.y, 0};
    if (kind == QUADRIC_SPHERE) return normalize(p);
    Vec3 around = normalize({p.x, p.y, 0});
    return {around.x, around.y, p.z};
}

INLINE Vec3 quadric_normal(u32 kind, Vec3 p) {
    return kind == QUADRIC_DISK ? Vec3{0, 0, 1} : Vec3{p.x, p.y, kind == QUADRIC_SPHERE ? p.z : 0};
}

INLINE Vec2 quadric_uv(u32 kind, Vec3 p) {
    float turns = turns_to(p.x, p.y), radius = sqrtf(p.x * p.x + p.y * p.y);
    if (kind == QUADRIC_DISK) return {radius, turns};
    return {turns, kind == QUADRIC_SPHERE ? atan2f(radius, p.z) * INV_PI : p.z};
}

/// ∂p/∂u and ∂p/∂v.
struct Derivatives {
    Vec3 u, v;
};

INLINE Derivatives quadric_derivatives(u32 kind, Vec3 p) {
    Vec3 outward = normalize_or({p.x, p.y, 0}, {1, 0, 0});
    Vec3 around = Vec3{-p.y, p.x, 0} * (2 * PI);
    if (kind == QUADRIC_DISK) return {outward, around};
    if (kind == QUADRIC_CYLINDER) return {around, {0, 0, 1}};
    return {around, Vec3{outward.x * p.z, outward.y * p.z, -dot(outward, p)} * PI};
}

}  // namespace weft
