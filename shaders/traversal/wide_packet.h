// Traverses the CPU's BVH with a camera ray in each lane. Neighbours meet much the same boxes and
// triangles, so each of those is fetched once and tested against all. No ray's result depends on
// the others: it has its own part in each step, and the order of the steps is that of its octant.
#pragma once

#include "abi/scene.h"
#include "traversal/wide_triangles.h"

namespace weft {

/// The start of a `Ray`, and a `Hit`, as shading holds them.
struct RayPacket {
    Floats origin[3], direction[3], t_max;
};
struct HitPacket {
    Floats distance;
    Words primitive, instance;
    Floats at[2];
};

/// In a box that is fewer pixels wide, neighbouring rays part ways, and are quicker one by one.
constexpr float LEAST_PACKET_PIXELS = 6;

/// The least and the greatest of some lanes.
struct Range {
    Floats low, high;

    static INLINE Range of(Floats x, Mask chosen) {
        Floats far = spread(INFINITY);
        return {least(chosen ? x : far), -least(chosen ? -x : far)};
    }
};

/// The walk of rays that have one octant and one fastest axis.
struct PacketWalk {
    const WideNode* nodes;
    const WideLeaf* leaves;
    const CameraView& camera;
    HitPacket& hits;
    u32 octant;
    /// The axes as `WideRay` turns them. The arrays below are in this order.
    u32 axes[3];
    Floats origin[3], inverse[3];
    Range origins[3], inverses[3];
    TurnedRays rays;
    /// The rays that have met a quadric or a small box, and those whose hit may let them through.
    Mask given_up, doubtful;

    INLINE PacketWalk(const Block& block, const CameraView& camera, const RayPacket& packet,
                      HitPacket& hits, u32 octant, u32 fastest, Mask chosen)
        : nodes(static_cast<const WideNode*>(block.nodes)),
          leaves(static_cast<const WideLeaf*>(block.primitives)),
          camera(camera),
          hits(hits),
          octant(octant),
          axes{(fastest + 1) % 3, (fastest + 2) % 3, fastest},
          given_up{},
          doubtful{} {
        const Floats* d = packet.direction;
        Floats floor = magnitude(d[fastest]) * LEAST_COMPONENT;
        UNROLL for (u32 i = 0; i < 3; ++i) {
            origin[i] = packet.origin[axes[i]];
            inverse[i] = (falls(i) ? -1.0f : 1.0f) / max(magnitude(d[axes[i]]), floor);
            origins[i] = Range::of(origin[i], chosen);
            inverses[i] = Range::of(inverse[i], chosen);
        }
        Turned turned = {d[axes[0]], d[axes[1]], d[axes[2]]};
        rays = {turned, {-turned.x / turned.z, -turned.y / turned.z}, packet.t_max};
    }

    INLINE bool falls(u32 i) const { return octant >> axes[i] & 1; }

    INLINE const Floats& planes(const WideNode& node, u32 i, bool leaving) const {
        return node.planes[2 * axes[i] + (falls(i) != leaving)];
    }

    /// The children that any ray with an origin and a direction within the ranges may meet.
    INLINE Mask candidates(const WideNode& node) const {
        Floats enter = {}, leave = spread(INFINITY);
        UNROLL for (u32 i = 0; i < 3; ++i) {
            Floats near = planes(node, i, false) - (falls(i) ? origins[i].low : origins[i].high);
            Floats far = planes(node, i, true) - (falls(i) ? origins[i].high : origins[i].low);
            enter = max(enter, min(near * inverses[i].low, near * inverses[i].high));
            leave = min(leave, max(far * inverses[i].low, far * inverses[i].high));
        }
        return (enter <= leave * SLAB_MARGIN) & (node.children != 0);
    }

    /// The `present` rays that go on into a child's box. Those for which it is small give up.
    INLINE Mask enter_box(const WideNode& node, u32 child, Mask present) {
        Floats enter = {}, leave = rays.t_max;
        float size = 0;
        UNROLL for (u32 i = 0; i < 3; ++i) {
            enter = max(enter, (planes(node, i, false)[child] - origin[i]) * inverse[i]);
            leave = min(leave, (planes(node, i, true)[child] - origin[i]) * inverse[i]);
            size = max(size, node.planes[2 * i + 1][child] - node.planes[2 * i][child]);
        }
        Floats pixel =
            (camera.projection == PROJECTION_ORTHOGRAPHIC ? spread(1) : enter + camera.near) *
            fabsf(camera.step.x);
        Mask met = present & (enter <= leave * SLAB_MARGIN);
        given_up |= met & (size < LEAST_PACKET_PIXELS * pixel);
        return met & ~given_up;
    }

    INLINE void visit_leaf(const WideLeaf& leaf, Mask present) {
        u32 count = count_ones(bits_of(leaf.corners[0] == leaf.corners[0]));
        for (u32 lane = 0; lane < count; ++lane) {
            TriangleTest test(rays, [&](u32 corner, u32 i) {
                return leaf.corners[3 * corner + axes[i]][lane] - origin[i];
            });
            if (bits_of(test.inside() & present) == 0) continue;
            Floats distances = test.distances();
            Mask nearer = present & (distances < rays.t_max);
            u32 entry = leaf.triangles[lane];
            Mask may_pass = ((Words{} + entry) & PRIMITIVE_MASKED) != 0;
            if (entry & PRIMITIVE_CULLED) may_pass |= test.shows_back();
            doubtful = nearer ? may_pass : doubtful;
            rays.t_max = nearer ? distances : rays.t_max;
            hits.distance = nearer ? distances : hits.distance;
            hits.primitive = nearer ? entry >> PRIMITIVE_FLAG_BITS : hits.primitive;
            UNROLL for (u32 i = 0; i < 2; ++i) hits.at[i] =
                nearer ? test.weights[i + 1] / test.total() : hits.at[i];
        }
    }

    /// Visits the children that the `present` rays meet, nearest first.
    void visit_node(const WideNode& node, Mask present) {
        Words order = node.orders >> 4 * octant & 15;
        for (u32 bits = bits_of(permute(candidates(node), order)); bits != 0;) {
            u32 rank = top_bit(bits), child = node.children[order[rank]];
            bits ^= 1 << rank;
            Mask met = enter_box(node, order[rank], present);
            if (bits_of(met) == 0) continue;
            if (child & WIDE_NODE) visit_node(nodes[child >> WIDE_KIND_BITS], met);
            if (child & WIDE_LEAF) visit_leaf(leaves[child >> WIDE_KIND_BITS], met);
            if (child & WIDE_OTHER) given_up |= met;
        }
    }
};

/// Finds the hits of the `wanted` rays in a block of triangles and quadrics. Returns those rays for
/// which it could not, and which must be traced one by one.
INLINE Mask trace_packet(const Block& block, const CameraView& camera, const RayPacket& packet,
                         Mask wanted, HitPacket& hits) {
    hits = HitPacket();
    hits.primitive += NONE;
    const Floats* d = packet.direction;
    Floats x = magnitude(d[0]), y = magnitude(d[1]), z = magnitude(d[2]);
    Words octants = Words(d[0]) >> 31 | Words(d[1]) >> 31 << 1 | Words(d[2]) >> 31 << 2;
    Words fastest = z > max(x, y) ? 2 : Words(y > x) & 1;
    Mask undecided = {};
    while (bits_of(wanted) != 0) {
        u32 first = top_bit(bits_of(wanted));
        Mask alike = wanted & (octants == octants[first]) & (fastest == fastest[first]);
        PacketWalk walk(block, camera, packet, hits, octants[first], fastest[first], alike);
        walk.visit_node(walk.nodes[0], alike);
        undecided |= walk.given_up | walk.doubtful;
        wanted &= ~alike;
    }
    return undecided;
}

}  // namespace weft
