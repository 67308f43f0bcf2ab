// Several numbers at a time on the CPU, as the compiler's own vector types: sixteen with AVX-512,
// and otherwise eight.
#pragma once

#include "platform/base.h"

#ifdef __SSE__
// GCC 12 warns of the undefined lanes in its own AVX-512 functions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

namespace weft {

// The build says which, since the BVH's layout must not follow a user's `-march`.
#ifdef WEFT_AVX512
constexpr u32 LANES = 16;
#else
constexpr u32 LANES = 8;
#endif

using Floats = float __attribute__((vector_size(4 * LANES)));
using Words = u32 __attribute__((vector_size(4 * LANES)));
/// What comparing gives: all bits set in a lane where it holds.
using Mask = i32 __attribute__((vector_size(4 * LANES)));

/// The same with eight lanes on every processor.
using EightFloats = float __attribute__((vector_size(32)));
using EightWords = u32 __attribute__((vector_size(32)));
using EightMask = i32 __attribute__((vector_size(32)));

/// From any address.
template <class Vector>
INLINE Vector load_vector(const void* from) {
    Vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

template <class Vector>
INLINE void store_vector(void* to, Vector value) {
    memcpy(to, &value, sizeof value);
}

/// Subtracting zero changes no number, not even −0.
INLINE Floats spread(float x) { return x - Floats{}; }

#ifdef __AVX2__

INLINE EightFloats min(EightFloats a, EightFloats b) { return _mm256_min_ps(a, b); }
INLINE EightFloats max(EightFloats a, EightFloats b) { return _mm256_max_ps(a, b); }
INLINE EightFloats multiply_add(EightFloats a, EightFloats b, EightFloats c) {
    return _mm256_fmadd_ps(a, b, c);
}
/// Bit i is the sign bit of lane i.
INLINE u32 bits_of(EightMask mask) { return _mm256_movemask_ps(EightFloats(mask)); }
/// Lane i gets the lane that the low bits of `from[i]` name.
template <class Vector>
INLINE Vector permute(Vector values, EightWords from) {
    return Vector(_mm256_permutevar8x32_ps(EightFloats(values), __m256i(from)));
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

#ifdef WEFT_AVX512

INLINE Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
INLINE Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE u32 bits_of(Mask mask) { return _mm512_movepi32_mask(__m512i(mask)); }
template <class Vector>
INLINE Vector permute(Vector values, Words from) {
    return Vector(_mm512_permutexvar_ps(__m512i(from), Floats(values)));
}

/// Moves the lanes with these bits to the front, in order. The rest is unspecified.
template <class Vector>
INLINE Vector compress(Vector values, u32 bits) {
    return Vector(_mm512_mask_compress_ps(Floats(values), bits, Floats(values)));
}

#else

/// For each set of lanes, their numbers in order, four bits each.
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

inline constexpr SetLanes SET_LANES;

template <class Vector>
INLINE Vector compress(Vector values, u32 bits) {
    return permute(values, SET_LANES.packed[bits] >> Words{0, 4, 8, 12, 16, 20, 24, 28});
}

#endif

INLINE Floats magnitude(Floats x) { return Floats(Words(x) & 0x7FFFFFFFu); }

/// The least of the lanes, in each of them.
INLINE Floats least(Floats x) {
    Words lanes;
    UNROLL for (u32 lane = 0; lane < LANES; ++lane) lanes[lane] = lane;
    UNROLL for (u32 step = 1; step < LANES; step *= 2) x = min(x, permute(x, lanes ^ step));
    return x;
}

/// `condition ? first : second` for integers and pointers, where a branch would be mispredicted.
template <class T>
INLINE T without_branch(bool condition, T first, T second) {
    uintptr_t difference = uintptr_t(first) ^ uintptr_t(second);
    return T(uintptr_t(second) ^ (difference & -uintptr_t(condition)));
}

}  // namespace weft
