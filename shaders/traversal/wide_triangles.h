// The watertight test of `triangle.h`, with a ray and a triangle in each lane.
#pragma once

#include "traversal/wide_ray.h"

namespace weft {

/// A vector whose components are in the order of a ray's axes: the fastest is z.
struct Turned {
    Floats x, y, z;

    INLINE Turned operator-(const Turned& b) const { return {x - b.x, y - b.y, z - b.z}; }

    INLINE Floats dot(const Turned& b) const {
        return multiply_add(x, b.x, multiply_add(y, b.y, z * b.z));
    }

    INLINE Turned cross(const Turned& b) const {
        return {multiply_add(y, b.z, -(z * b.y)), multiply_add(z, b.x, -(x * b.z)),
                multiply_add(x, b.y, -(y * b.x))};
    }
};

/// What the test needs of the rays. `WideRay` explains the shear.
struct TurnedRays {
    Turned direction;
    Floats shear[2], t_max;

    static INLINE TurnedRays of(const WideRay& ray) {
        const float* d = ray.direction;
        return {{spread(d[0]), spread(d[1]), spread(d[2])},
                {spread(ray.shear[0]), spread(ray.shear[1])},
                spread(ray.t_max)};
    }
};

struct TriangleTest {
    const TurnedRays& rays;
    /// Relative to the rays' origins.
    Turned corners[3];
    /// For each corner, the edge function of the opposite edge.
    Floats weights[3];

    /// `to_corner(corner, axis)` gives how far that lies from the origins.
    template <class ToCorner>
    INLINE TriangleTest(const TurnedRays& rays, ToCorner to_corner) : rays(rays) {
        Floats across[3], up[3];
        UNROLL for (u32 i = 0; i < 3; ++i) {
            corners[i] = {to_corner(i, 0), to_corner(i, 1), to_corner(i, 2)};
            across[i] = multiply_add(corners[i].z, rays.shear[0], corners[i].x);
            up[i] = multiply_add(corners[i].z, rays.shear[1], corners[i].y);
        }
        UNROLL for (u32 i = 0; i < 3; ++i) {
            u32 a = (i + 1) % 3, b = (i + 2) % 3;
            weights[i] = across[a] * up[b] - up[a] * across[b];
        }
    }

    /// Whether each ray's line passes through its triangle.
    INLINE Mask inside() const {
        return (min(weights[0], min(weights[1], weights[2])) >= 0) |
               (max(weights[0], max(weights[1], weights[2])) <= 0);
    }

    /// Zero for a triangle that is seen edge-on.
    INLINE Floats total() const { return weights[0] + weights[1] + weights[2]; }

    INLINE Turned normal() const {
        return (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    }

    INLINE Mask shows_back() const { return rays.direction.dot(normal()) > 0; }

    /// To each triangle, or the ray's `t_max` where it does not meet it before that.
    INLINE Floats distances() const {
        Floats distance = corners[0].dot(normal()) / rays.direction.dot(normal());
        distance = shows_back() ? distance * BACK_FACE_DELAY : distance;
        Mask met = inside() & (total() != 0) & (distance > 0) & (distance < rays.t_max);
        return met ? distance : rays.t_max;
    }
};

/// What one ray's test of a leaf leaves for choosing a hit.
struct LeafCrossings {
    Floats distances, weights[2], total;

    INLINE Vec2 barycentrics(u32 lane) const {
        return {weights[0][lane] / total[lane], weights[1][lane] / total[lane]};
    }
};

}  // namespace weft
