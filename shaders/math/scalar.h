// Constants and functions of single numbers.
#pragma once

#include "platform/base.h"

namespace weft {

constexpr float PI = 3.14159265358979f;
constexpr float INV_PI = 1 / PI;
constexpr float BELOW_ONE = 0.99999994f;
/// The largest relative error of one rounding.
constexpr float ROUNDING = 5.9604645e-8f;
/// Farther than anything in a scene.
constexpr float FAR_AWAY = 1e30f;

INLINE float square(float x) { return x * x; }
INLINE float clamp(float x, float low, float high) { return min(max(x, low), high); }
INLINE i32 clamp(i32 x, i32 low, i32 high) { return min(max(x, low), high); }
INLINE float saturate(float x) { return clamp(x, 0.0f, 1.0f); }
INLINE float lerp(float a, float b, float t) { return a + (b - a) * t; }
INLINE float safe_sqrt(float x) { return sqrtf(max(x, 0.0f)); }
INLINE bool is_finite(float x) { return (bits_of(x) & 0x7F800000u) != 0x7F800000u; }
INLINE u32 divide_up(u32 a, u32 b) { return (a + b - 1) / b; }

INLINE float round_down(float x) {
#if WEFT_GPU || defined(__SSE4_1__) || defined(__aarch64__)
    return floorf(x);
#else
    float whole = fabsf(x) < 8388608.0f ? float(i32(x)) : x;
    return whole > x ? whole - 1 : whole;
#endif
}

}  // namespace weft
