// Orthonormal bases.
#pragma once

#include "math/vector.h"

namespace weft {

struct Frame {
    Vec3 x, y, z;

    /// Some frame around a unit vector (Duff et al. 2017, "Building an Orthonormal Basis,
    /// Revisited").
    static INLINE Frame around(Vec3 z) {
        Real sign = copysignf(1.0f, z.z);
        Real a = -1 / (sign + z.z), b = z.x * z.y * a;
        return {
            {1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
    }

    /// The frame around a unit vector whose x axis is nearest to `tangent`.
    static INLINE Frame along(Vec3 z, Vec3 tangent) {
        Vec3 y = normalize_or(cross(z, tangent), around(z).y);
        return {cross(y, z), y, z};
    }

    INLINE Vec3 to_local(Vec3 v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
    INLINE Vec3 to_world(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace weft
