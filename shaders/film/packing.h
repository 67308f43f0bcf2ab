// The compact forms in which a path hands its guides to the film.
#pragma once

#include "math/vector.h"

namespace weft {

/// Three numbers from 0 to 1. There is an even number of steps, so that a half is exact.
INLINE Word pack_unit(Vec3 v) {
    auto field = [](Real x) { return Word(saturate(x) * 1022 + 0.5f); };
    return field(v.x) | field(v.y) << 10 | field(v.z) << 20;
}

INLINE Vec3 unpack_unit(Word bits) {
    return Vec3{Real(bits & 1023), Real(bits >> 10 & 1023), Real(bits >> 20)} * (1.0f / 1022);
}

INLINE Word pack_normal(Vec3 normal) { return pack_unit(normal * 0.5f + splat(0.5f)); }

INLINE Vec3 unpack_normal(Word bits) {
    auto field = [&](u32 shift) { return (Real(bits >> shift & 1023) - 511) * (1.0f / 511); };
    return {field(0), field(10), field(20)};
}

}  // namespace weft
