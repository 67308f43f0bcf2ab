// Rays, and what they hit.
#pragma once

#include "abi/geometry.h"

namespace weft {

/// The bits of `Ray::seed` that hold its `RAY_` kind.
constexpr u32 RAY_KIND = 3;
/// Set in the seed of a ray that passes through all back faces.
constexpr u32 RAY_WANTS_FRONTS = 1 << 2;

/// The seed of a camera ray that is stopped by all that is at least half opaque.
constexpr u32 GROUND_TRUTH_SEED = RAY_CAMERA;

/// A ray's seed, from random bits.
INLINE Word ray_seed(Word bits, Word kind) {
    return (bits & ~(RAY_KIND | RAY_WANTS_FRONTS)) | kind;
}

struct Ray {
    Vec3 origin;
    /// Of unit length in world space.
    Vec3 direction;
    /// Hits count up to this distance.
    Real t_max;
    /// Decides which partly opaque surfaces stop the ray. Its lowest bits hold its kind.
    Word seed;
    /// From 0 as the shutter opens to 1 as it closes. All rays of a path have the same.
    Real time;

    INLINE Word kind() const { return seed & RAY_KIND; }
    INLINE Bool from_camera() const { return has_bits(seed, RAY_CAMERA); }

    /// Whether `kinds` has the bit of its kind.
    INLINE Bool is_among(Word kinds) const {
        Word lighting_or_reflection =
            select(kind() == RAY_REFLECTION, kinds >> RAY_REFLECTION, kinds);
        return has_bits(select(from_camera(), kinds >> RAY_CAMERA, lighting_or_reflection), 1);
    }

    /// Errs towards a hit.
    INLINE Bool meets_sphere(Vec3 center, Real radius_squared) const {
        Vec3 offset = center - origin;
        Real along = clamp(dot(offset, direction), 0.0f, t_max);
        // The second term covers the rounding of a far centre.
        return length_squared(offset - direction * along) <=
               radius_squared + 1e-10f * square(along);
    }

    /// The ray to the same end from another origin.
    INLINE Ray restarted_at(Vec3 start) const {
        Vec3 way = direction * t_max + (origin - start);
        Real distance = length(way);
        Real ahead = select(dot(way, direction) > 0, distance, 0);
        Ray bounded = {start, way / distance, ahead, seed, time};
        return select(t_max < FAR_AWAY, bounded, {start, direction, t_max, seed, time});
    }
};

/// A back face counts as this much farther away than it is, so that of two coincident faces the one
/// that is turned to the ray is hit.
constexpr float BACK_FACE_DELAY = 1 + 64 * ROUNDING;

struct Hit {
    Real distance;
    /// A `HIT_` kind and an index; `NONE` for a miss.
    Word primitive;
    Word instance;
    /// A triangle's barycentric coordinates; for a curve, its segment's parameter and 0.
    Vec2 at;

    static INLINE Hit miss(Real distance = 0) { return {distance, NONE, 0u, {0, 0}}; }

    INLINE Bool found() const { return primitive != NONE; }
};

}  // namespace weft
