// Traverses the CPU's BVH with many rays at a time.
//
// One ray alone waits for each node to load, and mispredicts what to visit next. Here all rays that
// are at a node take a step, then all that are at a leaf: steps overlap, and few branches remain.
#pragma once

#include "traversal/wide_walk.h"

namespace weft {

/// As many as stay in the first cache.
constexpr u32 WALKS_AT_ONCE = 64;

/// How many walks ahead memory is asked for.
constexpr u32 LOOK_AHEAD = 4;

template <class T>
INLINE void prefetch(const T& value) {
    UNROLL for (u32 byte = 0; byte < sizeof(T); byte += 64) {
        __builtin_prefetch(reinterpret_cast<const u8*>(&value) + byte);
    }
}

/// Walks, by their offsets in bytes. Whole vectors are read and written at its end.
struct WalkList {
    u32 offsets[WALKS_AT_ONCE + LANES];
    u32 count = 0;

    INLINE void append(Words walks, Mask chosen) {
        store_vector(offsets + count, compress(walks, bits_of(chosen)));
        count += count_ones(bits_of(chosen));
    }
};

/// The walks in flight, listed by what each must do next.
template <class Walk>
struct WalkPool {
    Walk walks[WALKS_AT_ONCE];
    WalkList vacant, at_node, at_leaf, at_other;

    INLINE Walk& at(u32 offset) {
        return *reinterpret_cast<Walk*>(reinterpret_cast<u8*>(walks) + offset);
    }

    /// Calls `visit(walk, i)` for each of the list's walks, and `prefetch_for` some walks ahead.
    /// That must be `INLINED`, or GCC drops it as having no effect.
    template <class Prefetch, class Visit>
    INLINE void each(const WalkList& list, Prefetch prefetch_for, Visit visit) {
        size_t count = list.count;
        for (size_t i = 1; i < LOOK_AHEAD && i < count; ++i) prefetch_for(at(list.offsets[i]));
        for (size_t i = 0; i < count; ++i) {
            if (i + LOOK_AHEAD < count) prefetch_for(at(list.offsets[i + LOOK_AHEAD]));
            visit(at(list.offsets[i]), i);
        }
    }

    /// Empties the list. `visit` takes each of its walks one step, and returns what comes next.
    template <class Prefetch, class Visit>
    INLINE void step(WalkList& list, Prefetch prefetch_for, Visit visit) {
        // The lanes beyond the last walk go to no list.
        constexpr u32 NO_WALK = 1 << WIDE_KIND_BITS;
        u32 nexts[WALKS_AT_ONCE + LANES];
        size_t count = list.count;
        store_vector(nexts + count, Words{} + NO_WALK);
        each(list, prefetch_for, [&](Walk& walk, size_t i) INLINED { nexts[i] = visit(walk, i); });
        list.count = 0;
        for (size_t i = 0; i < count; i += LANES) {
            Words offsets = load_vector<Words>(list.offsets + i);
            Words next = load_vector<Words>(nexts + i);
            vacant.append(offsets, next == WALK_ENDS);
            at_node.append(offsets, (next & WIDE_NODE) != 0);
            at_leaf.append(offsets, (next & WIDE_LEAF) != 0);
            at_other.append(offsets, (next & WIDE_OTHER) != 0);
        }
    }

    /// As one loop, a leaf's test is so long a chain that a processor cannot overlap two of them.
    INLINE void visit_leaves(const SceneView& scene) {
        LeafCrossings crossings[WALKS_AT_ONCE];
        u32 lanes[WALKS_AT_ONCE];
        each(
            at_leaf, [](Walk& walk) INLINED { prefetch(walk.next_leaf()); },
            [&](Walk& walk, size_t i) INLINED { walk.test_leaf(scene, crossings[i]); });
        each(at_leaf, is_cached, [&](Walk& walk, size_t i) { lanes[i] = walk.pick(crossings[i]); });
        step(at_leaf, is_cached, [&](Walk& walk, size_t i) INLINED {
            return walk.leave_leaf(scene, crossings[i], lanes[i]);
        });
    }

    INLINE void visit_nodes() {
        auto visit = [](Walk& walk, size_t) INLINED { return walk.visit_node(); };
        // Those that were vacant have just started, at the root.
        step(vacant, is_cached, visit);
        step(at_node, [](Walk& walk) INLINED { prefetch(walk.next_node()); }, visit);
    }

    INLINE void visit_others(const SceneView& scene) {
        step(at_other, is_cached, [&](Walk& walk, size_t) { return walk.visit_other(scene); });
    }

    /// In place of a prefetch.
    static constexpr auto is_cached = [](Walk&) {};
};

template <bool AnyHit, bool Extras>
OUTLINE void trace_rays(const SceneView& scene, RayQuery* const* queries, u32 count) {
    using Walk = WideWalk<AnyHit, Extras>;
    WalkPool<Walk> pool;
    for (u32 i = 0; i < WALKS_AT_ONCE; ++i) pool.vacant.offsets[i] = i * sizeof(Walk);
    pool.vacant.count = WALKS_AT_ONCE;
    while (count + pool.at_node.count + pool.at_leaf.count + pool.at_other.count > 0) {
        u32 starting = pool.vacant.count = min(pool.vacant.count, count);
        for (u32 i = 0; i < starting; ++i) pool.at(pool.vacant.offsets[i]).start(scene, *queries++);
        count -= starting;
        pool.visit_nodes();
        pool.visit_leaves(scene);
        pool.visit_others(scene);
    }
}

}  // namespace weft
