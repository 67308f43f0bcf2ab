// Rays, and what they hit.
#pragma once

#include "abi/geometry.h"

namespace weft {

struct Ray {
    Vec3 origin;
    /// Of unit length in world space.
    Vec3 direction;
    float reach;
    /// Decides which partly opaque surfaces stop the ray. Its lowest bit marks a camera ray.
    u32 noise;

    INLINE bool from_camera() const { return noise & 1; }
};

/// Set in `Hit::primitive` for a quadric.
constexpr u32 HIT_QUADRIC = 1u << 31;

struct Hit {
    float distance;
    /// `NONE` for a miss.
    u32 primitive;
    u32 instance;
    /// A triangle's barycentric coordinates.
    Vec2 at;

    INLINE bool found() const { return primitive != NONE; }
};

}  // namespace weft
