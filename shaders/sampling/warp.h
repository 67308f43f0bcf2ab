// Maps from the unit square to other domains.
#pragma once

#include "math/vector.h"

namespace weft {

/// Uniform over the unit disk (Shirley and Chiu 1997, "A Low Distortion Map Between Disk and
/// Square").
INLINE Vec2 sample_disk(Vec2 u) {
    Real a = 2 * u.x - 1, b = 2 * u.y - 1;
    Bool wide = fabsf(a) > fabsf(b);
    Real radius = select(wide, a, b);
    Real ratio = select(radius == 0, 0, select(wide, b, a) / radius);
    return on_circle(select(wide, 0.5f + ratio / 8, 0.75f - ratio / 8)) * -radius;
}

/// Density `z ÷ π`.
INLINE Vec3 sample_cosine_hemisphere(Vec2 u) {
    Vec2 p = sample_disk(u);
    return {p.x, p.y, safe_sqrt(1 - dot(p, p))};
}

/// Uniform over the cap of the unit sphere around +Z with this height; 2 is the whole sphere.
INLINE Vec3 sample_cap(Vec2 u, Real height) {
    Real drop = u.x * height;
    Vec2 p = on_circle(u.y) * safe_sqrt(drop * (2 - drop));
    return {p.x, p.y, 1 - drop};
}

/// Uniform barycentric coordinates (Heitz 2019, "A Low-Distortion Map Between Triangle and
/// Square").
INLINE Vec2 sample_triangle(Vec2 u) {
    return select(u.y > u.x, Vec2{u.x / 2, u.y - u.x / 2}, Vec2{u.x - u.y / 2, u.y / 2});
}

/// Over [0, 1], with a density that runs linearly from `a` to `b`.
INLINE Real sample_linear(Real u, Real a, Real b) {
    Real total = a + b;
    a /= total;
    b /= total;
    return select(total > 0, min(u / max(a + sqrtf(lerp(a * a, b * b, u)), 1e-20f), BELOW_ONE), u);
}

/// Over [−1, 1], with density `1 − |x|`.
INLINE Real sample_tent(Real u) { return copysignf(1 - sqrtf(2 * min(u, 1 - u)), u - 0.5f); }

/// The inverse of `erf` (Giles 2011, "Approximating the erfinv function").
ONE_COPY Real inverse_erf(Real x) {
    Real w = -logf(max((1 - x) * (1 + x), 1e-7f));
    auto centre = [w = w - 2.5f] {
        Real p = ((2.81022636e-8f * w + 3.43273939e-7f) * w - 3.5233877e-6f) * w - 4.39150654e-6f;
        p = ((p * w + 2.1858087e-4f) * w - 1.25372503e-3f) * w - 4.17768164e-3f;
        return (p * w + 0.246640727f) * w + 1.50140941f;
    };
    auto tail = [w]() mutable {
        w = sqrtf(w) - 3;
        Real p = ((-2.00214257e-4f * w + 1.00950558e-4f) * w + 1.34934322e-3f) * w - 3.67342844e-3f;
        p = ((p * w + 5.73950773e-3f) * w - 7.6224613e-3f) * w + 9.43887047e-3f;
        return (p * w + 1.00167406f) * w + 2.83297682f;
    };
    return x * branch(w < 5, centre, tail);
}

/// A standard normal deviate, cut off at ±4.
INLINE Real sample_normal(Real u) { return 1.41421356f * inverse_erf((2 * u - 1) * 0.99993666f); }

/// The power heuristic's weight for the strategy with density `own` (Veach 1997).
INLINE Real mis_weight(Real own, Real other) { return 1 / (1 + square(other / own)); }

}  // namespace weft
