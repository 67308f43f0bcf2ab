// A watertight ray-triangle test (after Woop, Benthin and Wald 2013, "Watertight Ray/Triangle
// Intersection").
#pragma once

#include "math/vector.h"

namespace weft {

/// Projects points along a ray onto a plane, in which the ray is the origin. A vertex lands on the
/// same two floats whichever triangle it belongs to.
struct RayProjection {
    Vec3 x, y;

    static INLINE RayProjection along(Vec3 direction) {
        // An instance's scale must not make the products overflow.
        Vec3 d = direction * (1 / max_component(abs(direction)));
        Vec3 x = fabsf(d.x) > fabsf(d.z) ? Vec3{-d.y, d.x, 0} : Vec3{0, -d.z, d.y};
        return {x, cross(d, x)};
    }

    INLINE Vec2 operator()(Vec3 p) const { return {dot(p, x), dot(p, y)}; }
};

/// Twice the signed area of the origin, `a` and `b`. Unfused, its sign is right or it is zero.
INLINE float edge_function(Vec2 a, Vec2 b) {
    return rounded_product(a.x, b.y) - rounded_product(a.y, b.x);
}

struct TriangleHit {
    /// Not positive, or NaN, for a miss.
    float distance;
    Vec2 at;
};

/// The corners are relative to the ray's origin; the direction need not have unit length. The
/// distance to a back face is multiplied by the delay.
INLINE TriangleHit intersect_triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 direction,
                                      const RayProjection& project, float back_face_delay) {
    Vec2 pa = project(a), pb = project(b), pc = project(c);
    float u = edge_function(pb, pc), v = edge_function(pc, pa), w = edge_function(pa, pb);
    // With `&&` a GPU would take two branches.
    if ((min(u, min(v, w)) < 0) & (max(u, max(v, w)) > 0)) return {-1, {0, 0}};
    float scale = 1 / (u + v + w);
    // The distance to the plane. One interpolated from the corners would be as uncertain as the
    // triangle is large, even on a floor that lies exactly along the axes.
    Vec3 normal = cross(b - a, c - a);
    float facing = dot(direction, normal);
    float distance = dot(a, normal) / facing * (facing > 0 ? back_face_delay : 1);
    return {is_finite(scale) ? distance : -1, {v * scale, w * scale}};
}

}  // namespace weft
