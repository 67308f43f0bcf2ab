// The sheen of cloth (Conty Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF").
#pragma once

#include "math/vector.h"

namespace weft {

/// Below this the lobe is a sliver along the horizon that no table resolves.
constexpr float LEAST_SHEEN_ROUGHNESS = 0.07f;

/// The paper's fit of Smith's Λ.
INLINE Real sheen_lambda(Real cosine, Real alpha) {
    Real t = square(1 - alpha);
    auto fit = [t](Real x) {
        Real power = powf(x, lerp(0.19823f, 0.16801f, t));
        return lerp(21.5473f, 25.3245f, t) / (1 + lerp(3.82987f, 3.32435f, t) * power) +
               lerp(-1.97760f, -1.27393f, t) * x + lerp(-4.32054f, -4.85967f, t);
    };
    Real near_end = fit(max(min(cosine, 1 - cosine), 1e-9f));
    return expf(select(cosine < 0.5f, near_end, 2 * fit(0.5f) - near_end));
}

/// The white lobe times the cosine of `wi`, which is above the surface.
OUTLINE Real sheen_value(Vec3 wo, Vec3 wi, Real roughness) {
    Real alpha = square(max(roughness, LEAST_SHEEN_ROUGHNESS));
    Vec3 m = normalize(wo + wi);
    Real sin2 = max(m.x * m.x + m.y * m.y, 1e-12f);
    Real density = (2 + 1 / alpha) * powf(sin2, 0.5f / alpha) / (2 * PI);
    return density / ((1 + sheen_lambda(wo.z, alpha) + sheen_lambda(wi.z, alpha)) * 4 * wo.z);
}

}  // namespace weft
