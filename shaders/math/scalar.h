// Constants and functions of single numbers.
#pragma once

#include "platform/varying.h"

namespace weft {

constexpr float PI = 3.14159265358979f;
constexpr float INV_PI = 1 / PI;
constexpr float BELOW_ONE = 0.99999994f;
/// The largest relative error of one rounding.
constexpr float ROUNDING = 5.9604645e-8f;
/// Farther than anything in a scene.
constexpr float FAR_AWAY = 1e30f;

INLINE Real square(Real x) { return x * x; }
INLINE Real clamp(Real x, Real low, Real high) { return min(max(x, low), high); }
INLINE i32 clamp(i32 x, i32 low, i32 high) { return min(max(x, low), high); }
INLINE Real saturate(Real x) { return clamp(x, 0.0f, 1.0f); }
INLINE Real lerp(Real a, Real b, Real t) { return multiply_add(b - a, t, a); }
INLINE Real safe_sqrt(Real x) { return sqrtf(max(x, 0.0f)); }
INLINE Bool is_finite(Real x) { return (bits_of(x) & 0x7F800000u) != 0x7F800000u; }
INLINE Bool has_bits(Word word, u32 bits) { return (word & bits) != 0; }
INLINE u32 divide_up(u32 a, u32 b) { return (a + b - 1) / b; }

}  // namespace weft
