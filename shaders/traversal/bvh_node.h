// Tests a ray against the eight boxes of a node, erring always towards a hit.
#pragma once

#include "abi/geometry.h"

namespace weft {

/// A zero component becomes one too small to matter, so that no infinity arises.
INLINE Vec3 finite_inverse(Vec3 direction) {
    float least = max_component(abs(direction)) * 1e-12f;
    auto invert = [&](float d) { return 1 / (d + copysignf(least, d)); };
    return {invert(direction.x), invert(direction.y), invert(direction.z)};
}

/// On one axis, the ray enters plane q at `q × step + enter` and leaves it at `q × step + leave`.
struct Slab {
    float step, enter, leave;
};

/// The one number in all four bytes.
constexpr u32 EACH_BYTE = 0x01010101u;

/// The weights that pick one of a child's two planes.
constexpr u32 LOW_PLANE = 128, HIGH_PLANE = 128 << 16;

/// A plane of the first or the second child in `word`, as the float 1 + byte ÷ 2^16. A dot product
/// both picks and converts it, and runs beside the integer unit, which limits this test.
INLINE float plane_value(u32 word, bool second, u32 plane) {
    u32 bits;
    if (second)
        asm("dp2a.hi.u32.u32 %0, %1, %2, 0x3F800000;" : "=r"(bits) : "r"(plane), "r"(word));
    else
        asm("dp2a.lo.u32.u32 %0, %1, %2, 0x3F800000;" : "=r"(bits) : "r"(plane), "r"(word));
    return float_of(bits);
}

INLINE Slab slab_for(float node_origin, float steps, float origin, float inverse) {
    float step = steps * inverse;
    float start = multiply_add(node_origin - origin, inverse, -step);
    float size = fabsf(start) + fabsf(step);
    return {step, multiply_add(size, -6 * ROUNDING, start),
            multiply_add(size, 6 * ROUNDING, start)};
}

INLINE float saturated_multiply_add(float a, float b, float c) {
    float result;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
    return result;
}

/// Distances are in units of `t_max`, so that a free saturation clips them to the ray.
INLINE u32 children_met(const BvhNode& node, Vec3 origin, Vec3 inverse, float t_max) {
    inverse *= BELOW_ONE / min(t_max, 1e15f);
    Slab slabs[3] = {
        slab_for(node.origin.x, float_of(node.steps_xy << 16), origin.x, inverse.x),
        slab_for(node.origin.y, float_of(node.steps_xy & 0xFFFF0000u), origin.y, inverse.y),
        slab_for(node.origin.z, node.steps_z, origin.z, inverse.z)};
    bool up[3] = {inverse.x > 0, inverse.y > 0, inverse.z > 0};
    u32 met = 0;
    UNROLL for (i32 child = 7; child >= 0; --child) {
        // Floats that are not negative order like their bits, which have a three-way minimum.
        i32 enter[3], leave[3];
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            auto distance = [&](u32 plane, float start) {
                float value = plane_value(node.planes[4 * axis + child / 2], child % 2, plane);
                return bits_of(saturated_multiply_add(value, slabs[axis].step, start));
            };
            enter[axis] = distance(up[axis] ? LOW_PLANE : HIGH_PLANE, slabs[axis].enter);
            leave[axis] = distance(up[axis] ? HIGH_PLANE : LOW_PLANE, slabs[axis].leave);
        }
        i32 gap = max(max(enter[0], enter[1]), enter[2]) - min(min(leave[0], leave[1]), leave[2]);
        met = __funnelshift_l(gap, met, 1);
    }
    return met;
}

/// The bits of `node.contents` whose boxes the ray meets within `t_max`.
INLINE u32 intersect_children(const BvhNode& node, Vec3 origin, Vec3 inverse, float t_max) {
    return children_met(node, origin, inverse, t_max) * EACH_BYTE & node.contents;
}

/// Which of a node's children a ray visits first. The builder places them so that a slot's bits 2,
/// 1 and 0 say whether it is high in x, y and z.
struct ChildOrder {
    /// From the top byte down, the slots on the side that comes first in x, in y and in z.
    u32 sides;

    static INLINE ChildOrder along(Vec3 direction, bool from_far_end) {
        u32 sides = (direction.x > 0 ? 0x0F000000u : 0xF0000000u) |
                    (direction.y > 0 ? 0x330000u : 0xCC0000u) |
                    (direction.z > 0 ? 0x5500u : 0xAA00u);
        return {from_far_end ? ~sides : sides};
    }

    /// One bit of the top byte.
    INLINE u32 first_of(u32 children) const {
        children &= 0xFF000000u;
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            u32 on_side = children & sides << 8 * axis;
            if (on_side != 0) children = on_side;
        }
        return children;
    }
};

}  // namespace weft
