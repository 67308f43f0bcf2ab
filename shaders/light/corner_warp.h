// Draws more points where a near parallelogram lights a surface most: a bilinear fit through what
// its corners add (Hart et al. 2020, "Practical Product Sampling by Fitting and Composing Warps").
#pragma once

#include "light/sample.h"
#include "light/tree.h"
#include "sampling/warp.h"

namespace weft {

/// This share of the points stays even, since the fit knows nothing of the BSDF.
constexpr float EVEN_SHARE = 0.15f;
/// A light whose diagonal is below this share of its distance is even enough.
constexpr float LEAST_WARPED_SIZE = 0.15f;

struct CornerWarp {
    /// Elsewhere the density is 1, and the rest means nothing.
    Bool applies;
    /// The densities at the light's `position`, then along its first edge, its second, and both.
    Real start, first, second, both;

    static INLINE CornerWarp of(const Light& light, const Receiver& receiver) {
        Vec3 offset = light.position - receiver.position;
        Real size = length_squared(light.first) + length_squared(light.second);
        Bool applies = kind_of(light) == LIGHT_PARALLELOGRAM &&
                       length_squared(receiver.normal) > 0 &&
                       size > square(LEAST_WARPED_SIZE) * length_squared(offset);
        if (!any(applies)) return {applies, 1, 1, 1, 1};
        // The cosine at the light is one height over each distance.
        auto irradiance = [&](Vec3 to) {
            Real falloff = 1 / length_squared(to);
            return max(dot(to, receiver.normal), 0.0f) * falloff * falloff;
        };
        Real start = irradiance(offset), first = irradiance(offset + light.first);
        Real second = irradiance(offset + light.second);
        Real both = irradiance(offset + light.first + light.second);
        Real total = start + first + second + both, scale = 4 * (1 - EVEN_SHARE) / total;
        auto density = [&](Real corner) { return corner * scale + EVEN_SHARE; };
        return {applies && total > 1e-30f && total < 1e30f, density(start), density(first),
                density(second), density(both)};
    }

    /// At these shares of the two edges.
    INLINE Real density(Vec2 at) const {
        return select(applies, lerp(lerp(start, second, at.y), lerp(first, both, at.y), at.x), 1);
    }

    INLINE Real density(const Light& light, Vec3 position) const {
        if (!any(applies)) return 1;
        Vec3 normal = normalize(cross(light.first, light.second));
        auto share = [&](Vec3 edge, Vec3 other) {
            Vec3 across = cross(other, normal);
            return saturate(dot(position - light.position, across) / dot(edge, across));
        };
        return density({share(light.first, light.second), share(light.second, light.first)});
    }

    INLINE Vec2 warp(Vec2 u) const {
        if (!any(applies)) return u;
        Real y = sample_linear(u.y, start + first, second + both);
        Real x = sample_linear(u.x, lerp(start, second, y), lerp(first, both, y));
        return select(applies, Vec2{x, y}, u);
    }
};

}  // namespace weft
