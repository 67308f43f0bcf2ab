// The functions of `avx2.h`, for sixteen lanes.
#pragma once

#include "platform/lanes.h"

namespace weft {

INLINE Floats square_root(Floats x) { return _mm512_sqrt_ps(x); }
INLINE Floats round_down(Floats x) { return _mm512_floor_ps(x); }
INLINE Mask to_integers(Floats x) { return Mask(_mm512_cvttps_epi32(x)); }
INLINE Floats blend(Mask mask, Floats set, Floats clear) {
    return Floats((mask & Mask(set)) | (~mask & Mask(clear)));
}

INLINE Words in_each_quad(u64 low, u64 high) {
    return Words(_mm512_set4_epi64(high, low, high, low));
}
INLINE Words look_up_bytes(Words table, Words at) {
    return Words(_mm512_shuffle_epi8(__m512i(table), __m512i(at)));
}

INLINE void transpose_quads(Floats (&rows)[4]) {
    Floats a = _mm512_unpacklo_ps(rows[0], rows[1]), b = _mm512_unpackhi_ps(rows[0], rows[1]);
    Floats c = _mm512_unpacklo_ps(rows[2], rows[3]), d = _mm512_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm512_shuffle_ps(a, c, 0x44);
    rows[1] = _mm512_shuffle_ps(a, c, 0xEE);
    rows[2] = _mm512_shuffle_ps(b, d, 0x44);
    rows[3] = _mm512_shuffle_ps(b, d, 0xEE);
}

INLINE Floats load_quads(const float* const* from, u32 offset) {
    auto quad = [&](u32 q) INLINED { return _mm_loadu_ps(from[4 * q] + offset); };
    Floats quads = _mm512_insertf32x4(_mm512_castps128_ps512(quad(0)), quad(1), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(quads, quad(2), 2), quad(3), 3);
}
INLINE void store_quads(float* const* to, u32 offset, Floats quads) {
    _mm_storeu_ps(to[0] + offset, _mm512_castps512_ps128(quads));
    _mm_storeu_ps(to[4] + offset, _mm512_extractf32x4_ps(quads, 1));
    _mm_storeu_ps(to[8] + offset, _mm512_extractf32x4_ps(quads, 2));
    _mm_storeu_ps(to[12] + offset, _mm512_extractf32x4_ps(quads, 3));
}

}  // namespace weft
