// The instructions that shading needs, for eight lanes.
#pragma once

#include "platform/lanes.h"

namespace weft {

INLINE Floats square_root(Floats x) { return _mm256_sqrt_ps(x); }
INLINE Floats round_down(Floats x) { return _mm256_floor_ps(x); }
INLINE Mask to_integers(Floats x) { return Mask(_mm256_cvttps_epi32(x)); }
INLINE Floats blend(Mask mask, Floats set, Floats clear) {
    return _mm256_blendv_ps(clear, set, Floats(mask));
}

// The rest treat a vector as quads: runs of four lanes.

INLINE Words in_each_quad(u64 low, u64 high) {
    return Words(_mm256_set_epi64x(high, low, high, low));
}
/// Each byte of `at` picks one of the sixteen in the same quad of `table`.
INLINE Words look_up_bytes(Words table, Words at) {
    return Words(_mm256_shuffle_epi8(__m256i(table), __m256i(at)));
}

/// Transposes each 4×4 matrix that a quad of the four rows makes.
INLINE void transpose_quads(Floats (&rows)[4]) {
    Floats a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    Floats c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(a, c, 0x44);
    rows[1] = _mm256_shuffle_ps(a, c, 0xEE);
    rows[2] = _mm256_shuffle_ps(b, d, 0x44);
    rows[3] = _mm256_shuffle_ps(b, d, 0xEE);
}

/// Quad q comes from `from[4 * q] + offset`.
INLINE Floats load_quads(const float* const* from, u32 offset) {
    return _mm256_loadu2_m128(from[4] + offset, from[0] + offset);
}
INLINE void store_quads(float* const* to, u32 offset, Floats quads) {
    _mm256_storeu2_m128(to[4] + offset, to[0] + offset, quads);
}

}  // namespace weft
