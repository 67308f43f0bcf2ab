// A ray as the CPU's box and triangle tests want it.
#pragma once

#include "geometry/ray.h"
#include "traversal/wide_node.h"

namespace weft {

/// Covers the rounding of two distances to planes.
constexpr float SLAB_MARGIN = 1 + 8 * ROUNDING;
/// A direction's component counts as at least this share of its largest, so that no infinity
/// arises.
constexpr float LEAST_COMPONENT = 1e-12f;

/// Its axes are rotated so that the one along which it runs fastest comes last. Each eight words
/// are worked out as one vector.
struct alignas(32) WideRay {
    float origin[3], direction[3];
    /// Shrinks to the nearest hit.
    float t_max;
    u32 seed;

    /// Per unit along the last axis, what takes the ray back onto that axis.
    float shear[3], inverse[3];
    float unused[2];

    /// In bytes: where each axis lies among a corner's rows, and where among a node's the planes
    /// through which the ray enters.
    u32 rows[3], entering[3];
    /// Where the bits of its octant begin in `WideNode::orders`.
    u32 shift;
    u32 padding;

    INLINE void aim(const Ray& ray) {
        constexpr u32 ROW = sizeof(Floats), SIGN = 1u << 31;
        static constexpr EightWords TURNS[3] = {
            {1, 2, 0, 4, 5, 3, 6, 7}, {2, 0, 1, 5, 3, 4, 6, 7}, {0, 1, 2, 3, 4, 5, 6, 7}};
        Vec3 size = abs(ray.direction);
        u32 fastest = max(u32(size.y > size.x), 2 * u32(size.z > max(size.x, size.y)));
        EightWords turn = TURNS[fastest], whole = load_vector<EightWords>(&ray);
        EightWords turned = permute(whole, turn);
        store_vector(origin, turned);

        EightWords divisor = permute(turned, EightWords{5, 5, 5, 3, 4, 5, 5, 5});
        EightFloats least = max_component(size) * LEAST_COMPONENT - EightFloats{};
        divisor = EightWords(max(EightFloats(divisor & ~SIGN), least)) | (divisor & SIGN);
        EightFloats along = -EightFloats(permute(turned, EightWords{3, 4, 5, 3, 4, 5, 5, 5}));
        along = __builtin_shufflevector(along, 1 - EightFloats{}, 0, 1, 2, 11, 12, 13, 14, 15);
        store_vector(shear, along / EightFloats(divisor));

        EightWords planes = (turn - 3) * 2 + (turned >> 31);
        store_vector(rows,
                     __builtin_shufflevector(turn, planes, 0, 1, 2, 11, 12, 13, 14, 15) * ROW);
        shift = (bits_of(EightMask(whole)) >> 3 & 7) * 4;
    }

    /// The distances at which it enters or leaves the boxes' slabs along one of its axes.
    INLINE Floats to_planes(const WideNode& node, u32 axis, bool leaving) const {
        u32 offset = entering[axis] ^ (leaving ? sizeof(Floats) : 0);
        return (load_vector<Floats>(reinterpret_cast<const u8*>(node.planes) + offset) -
                origin[axis]) *
               inverse[axis];
    }

    /// How far from its origin, along one of its axes, one corner of each triangle lies.
    INLINE Floats to_corners(const WideLeaf& leaf, u32 corner, u32 axis) const {
        const u8* first = reinterpret_cast<const u8*>(leaf.corners) + rows[axis];
        return load_vector<Floats>(first + 3 * corner * sizeof(Floats)) - origin[axis];
    }
};

}  // namespace weft
