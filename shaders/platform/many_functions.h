// The C library's functions for a vector of numbers, to within a few units in the last place.
#pragma once

#include "platform/many_numbers.h"

namespace weft {

using ::acosf, ::atan2f, ::cosf, ::erff, ::expf, ::logf, ::powf;

/// The coefficients run from the constant term up.
template <class... Higher>
INLINE Real polynomial(Real x, float lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return lowest;
    } else {
        return multiply_add(polynomial(x, higher...), x, lowest);
    }
}

/// Zero where the result would not be a normal number.
INLINE Real expf(Real x) {
    x = min(max(x, -88.0f), 88.0f);
    Real whole = round_down(multiply_add(x, 1.44269504f, 0.5f));
    // ln 2 in two parts, the first with few enough bits for its product to be exact.
    Real rest = multiply_add(whole, 2.12194440e-4f, multiply_add(whole, -0.693359375f, x));
    Real series = polynomial(rest, 1, 1.0f, 1 / 2.0f, 1 / 6.0f, 1 / 24.0f, 1 / 120.0f, 1 / 720.0f);
    return series * float_of(Word(whole + 127) << 23);
}

/// About −88 for zero.
INLINE Real logf(Real x) {
    // The offset puts the mantissa between √½ and √2, where the series of artanh is short.
    constexpr u32 ROOT_HALF = 0x3F3504F3u;
    Word shifted = bits_of(x) + (0x3F800000u - ROOT_HALF);
    Real mantissa = float_of((shifted & 0x007FFFFFu) + ROOT_HALF);
    Real s = (mantissa - 1) / (mantissa + 1);
    Real series = polynomial(s * s, 2, 2 / 3.0f, 2 / 5.0f, 2 / 7.0f, 2 / 9.0f);
    return multiply_add(Real(shifted >> 23) - 127, 0.693147181f, s * series);
}

INLINE Real powf(Real base, Real exponent) { return expf(exponent * logf(base)); }

/// Within 3 × 10⁻⁷ (Abramowitz and Stegun, 7.1.26).
INLINE Real erff(Real x) {
    Real t = 1 / multiply_add(fabsf(x), 0.3275911f, 1);
    Real series =
        polynomial(t, 0.254829592f, -0.284496736f, 1.421413741f, -1.453152027f, 1.061405429f);
    return copysignf(1 - t * series * expf(-x * x), x);
}

/// Abramowitz and Stegun, 4.4.49, in the first octant.
INLINE Real atan2f(Real y, Real x) {
    Real across = fabsf(x), up = fabsf(y), t = min(across, up) / max(max(across, up), 1e-37f);
    Real angle =
        t * polynomial(t * t, 1, -0.3333314528f, 0.1999355085f, -0.1420889944f, 0.1065626393f,
                       -0.0752896400f, 0.0429096138f, -0.0161657367f, 0.0028662257f);
    angle = select(up > across, 1.57079633f - angle, angle);
    return copysignf(select(x < 0, 3.14159265f - angle, angle), y);
}

INLINE Real acosf(Real x) { return atan2f(sqrtf((1 - x) * (1 + x)), x); }

/// Only thin films need it.
INLINE Real cosf(Real x) {
    for (u32 lane = 0; lane < LANES; ++lane) x.lanes[lane] = ::cosf(x.lanes[lane]);
    return x;
}

}  // namespace weft
