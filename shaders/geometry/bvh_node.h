// Tests a ray against the eight boxes of a node, erring always towards a hit.
#pragma once

#include "abi/geometry.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace weft {

/// A ray as the box test wants it.
struct BoxRay {
    Vec3 origin, inverse;
    /// Bits 2, 1, 0: whether the ray runs up the x, y, z axis.
    u32 octant;

    static INLINE BoxRay of(Vec3 origin, Vec3 direction) {
        // A zero component becomes one too small to matter, so that no infinity arises.
        float least = max_component(abs(direction)) * 1e-12f;
        auto invert = [&](float d) { return 1 / copysignf(max(fabsf(d), least), d); };
        Vec3 inverse = {invert(direction.x), invert(direction.y), invert(direction.z)};
        return {origin, inverse,
                u32(inverse.x > 0) << 2 | u32(inverse.y > 0) << 1 | (inverse.z > 0)};
    }
};

/// On one axis, the ray enters plane q at `q × step + enter` and leaves it at `q × step + leave`.
struct Slab {
    float step, enter, leave;
};

/// The bits of `BvhNode::contents` that belong to a child.
constexpr u32 child_bits(u32 child) { return 7u << 3 * child | 1u << (24 + child); }

#if WEFT_GPU

/// Byte `index` of `word`, as the float 1 + byte ÷ 2^15: one instruction, and no conversion.
INLINE float plane_value(u32 word, u32 index) {
    return float_of(__byte_perm(word, 0x3F800000u, 0x7604u | index << 4));
}

INLINE Slab slab_for(float node_origin, u32 exponent, float origin, float inverse) {
    float step = float_of((exponent + 15) << 23) * inverse;
    float start = multiply_add(node_origin - origin, inverse, -step);
    float margin = (fabsf(start) + fabsf(step)) * (6 * ROUNDING);
    return {step, start - margin, start + margin};
}

#else

INLINE float plane_value(u32 word, u32 index) { return float(word >> 8 * index & 255); }

INLINE Slab slab_for(float node_origin, u32 exponent, float origin, float inverse) {
    float step = float_of(exponent << 23) * inverse;
    float start = (node_origin - origin) * inverse;
    float margin = multiply_add(fabsf(step), 255, fabsf(start)) * (6 * ROUNDING);
    return {step, start - margin, start + margin};
}

#endif

/// The bits of `node.contents` whose boxes the ray meets within `reach`.
INLINE u32 intersect_children(const BvhNode& node, const BoxRay& ray, float reach) {
    Slab slabs[3] = {
        slab_for(node.origin.x, node.exponents & 255, ray.origin.x, ray.inverse.x),
        slab_for(node.origin.y, node.exponents >> 8 & 255, ray.origin.y, ray.inverse.y),
        slab_for(node.origin.z, node.exponents >> 16, ray.origin.z, ray.inverse.z)};
#ifdef __AVX2__
    __m256 enter = _mm256_setzero_ps(), leave = _mm256_set1_ps(reach);
    UNROLL for (u32 axis = 0; axis < 3; ++axis) {
        auto distances = [&](u32 side, float start) {
            const void* bytes = node.planes + 4 * axis + 2 * side;
            __m256i planes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)bytes));
            return _mm256_fmadd_ps(_mm256_cvtepi32_ps(planes), _mm256_set1_ps(slabs[axis].step),
                                   _mm256_set1_ps(start));
        };
        u32 up = ray.octant >> (2 - axis) & 1;
        enter = _mm256_max_ps(enter, distances(1 - up, slabs[axis].enter));
        leave = _mm256_min_ps(leave, distances(up, slabs[axis].leave));
    }
    u32 met = _mm256_movemask_ps(_mm256_cmp_ps(enter, leave, _CMP_LE_OQ));
    u32 spread = (met | met << 8) & 0x00F00Fu;
    spread = (spread | spread << 4) & 0x0C30C3u;
    spread = (spread | spread << 2) & 0x249249u;
    return (met << 24 | spread * 7) & node.contents;
#else
    u32 met = 0;
    UNROLL for (u32 child = 0; child < 8; ++child) {
        // Floats that are not negative order like their bits, and any negative one is below zero,
        // which is all that this test needs. Integers have a three-way minimum in hardware.
        i32 enter = 0, leave = i32(bits_of(reach));
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            u32 low = node.planes[4 * axis + child / 4],
                high = node.planes[4 * axis + 2 + child / 4];
            bool up = ray.octant >> (2 - axis) & 1;
            const Slab& slab = slabs[axis];
            float first =
                multiply_add(plane_value(up ? low : high, child % 4), slab.step, slab.enter);
            float last =
                multiply_add(plane_value(up ? high : low, child % 4), slab.step, slab.leave);
            enter = max(enter, i32(bits_of(first)));
            leave = min(leave, i32(bits_of(last)));
        }
        if (enter <= leave) met |= child_bits(child);
    }
    return met & node.contents;
#endif
}

/// Moves the top byte's bit i to bit i XOR octant. The builder places children so that the highest
/// bit is then the nearest child.
INLINE u32 nearest_first(u32 children, u32 octant) {
    auto exchange = [&](u32 distance, u32 lower) {
        u32 shift = octant & distance;
        children = (children & lower) << shift | (children & ~lower) >> shift;
    };
    exchange(1, 0x55000000u);
    exchange(2, 0x33000000u);
    exchange(4, 0x0F000000u);
    return children;
}

}  // namespace weft
