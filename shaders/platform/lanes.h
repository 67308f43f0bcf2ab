// Eight numbers at a time on the CPU, as the compiler's own vector types.
#pragma once

#include "platform/base.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace weft {

constexpr u32 LANES = 8;

using Floats = float __attribute__((vector_size(4 * LANES)));
using Words = u32 __attribute__((vector_size(4 * LANES)));
/// What comparing gives: all bits set in a lane where it holds.
using Mask = i32 __attribute__((vector_size(4 * LANES)));

/// From any address.
template <class Vector>
INLINE Vector load_lanes(const void* from) {
    Vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

template <class Vector>
INLINE void store_lanes(void* to, Vector value) {
    memcpy(to, &value, sizeof value);
}

INLINE Floats spread(float x) { return Floats{x, x, x, x, x, x, x, x}; }

#ifdef __AVX2__

INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
/// Bit i is the sign bit of lane i.
INLINE u32 bits_of(Mask mask) { return _mm256_movemask_ps(Floats(mask)); }
/// Lane i gets the lane that the low three bits of `from[i]` name.
template <class Vector>
INLINE Vector permute(Vector values, Words from) {
    return Vector(_mm256_permutevar8x32_ps(Floats(values), __m256i(from)));
}

#else

INLINE Floats min(Floats a, Floats b) { return a < b ? a : b; }
INLINE Floats max(Floats a, Floats b) { return a > b ? a : b; }
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }
INLINE u32 bits_of(Mask mask) {
    u32 bits = 0;
    UNROLL for (u32 lane = 0; lane < LANES; ++lane) bits |= u32(mask[lane]) >> 31 << lane;
    return bits;
}
template <class Vector>
INLINE Vector permute(Vector values, Words from) {
    Vector moved;
    UNROLL for (u32 lane = 0; lane < LANES; ++lane) moved[lane] = values[from[lane] & 7];
    return moved;
}

#endif

/// Eight lane numbers of four bits each, for `permute`.
INLINE Words unpack_lanes(u32 packed) { return packed >> Words{0, 4, 8, 12, 16, 20, 24, 28}; }

/// For each set of lanes, their numbers in order.
struct SetLanes {
    u32 packed[1 << LANES] = {};

    constexpr SetLanes() {
        for (u32 bits = 0; bits < 1 << LANES; ++bits) {
            for (u32 lane = LANES; lane-- > 0;) {
                if (bits >> lane & 1) packed[bits] = packed[bits] << 4 | lane;
            }
        }
    }
};

/// The permutation that moves the lanes with these bits to the front.
INLINE Words set_lanes(u32 bits) {
    static constexpr SetLanes TABLE;
    return unpack_lanes(TABLE.packed[bits]);
}

}  // namespace weft
