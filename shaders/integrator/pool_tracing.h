// The cuda backend's tracing phase: from the queue of rays to the queue of paths.
#pragma once

#include "integrator/path_pool.h"
#include "traversal/bvh.h"

namespace weft {

/// A warp turns to the queues once this many of its rays have ended.
constexpr u32 LANES_TO_TURN = 6;
/// Primitives wait until more than this many in 32 of a warp's rays have one to test.
constexpr u32 LANES_TO_TEST = 10;

/// A thread's ray, as it is kept while the block shades. Its hit is in the pool all the time.
struct alignas(16) PausedRay {
    Errand errand;
    Bookmark bookmark;
};

/// Takes the warp's rays some steps further, but keeps the block waiting for no more than one once
/// `enough` paths have been pushed.
INLINE void walk_with_warp(const SceneView& scene, const PathPool& pool, u32 enough, Errand errand,
                           Traversal& walk, Pending* stack) {
    auto world = [&] { return pool.ray(errand); };
    auto record = [&](const Hit& hit) { pool.hit<Access::Write>(errand, hit); };
    u32 busy = Ballot(!walk.is_at_end()).count();
    u32 few = max(busy, LANES_TO_TURN) - LANES_TO_TURN;
    do {
        walk.step(scene, world, errand & ERRAND_ANY_HIT, stack);
        while (Ballot(walk.untested != 0).count() * WARP_SIZE > busy * LANES_TO_TEST) {
            if (walk.untested != 0)
                walk.test_primitive(scene, record, errand & ERRAND_ANY_HIT, stack);
        }
        busy = Ballot(!walk.is_at_end() & (peek(&pool.counters.paths_pushed) < enough)).count();
    } while (busy > few);
}

/// Goes on with an errand's ray from the walk's bookmark.
INLINE void take_up(const SceneView& scene, const PathPool& pool, Errand errand, Traversal& walk) {
    Ray ray = pool.ray(errand);
    ray.t_max = pool.hit<Access::Read>(errand, {ray.t_max}).distance;
    walk.take_up(scene, ray, errand & ERRAND_ANY_HIT);
}

/// Traces rays until `PoolCounters::paths_pushed` reaches `enough`, or this warp finds no more.
INLINE void trace_with_warp(const SceneView& scene, const PathPool& pool, u32 enough,
                            PausedRay& paused, Pending* stack) {
    Errand errand = paused.errand;
    Traversal walk = {paused.bookmark};
    PoolCounters& counters = pool.counters;
    if (errand != 0) take_up(scene, pool, errand, walk);
    do {
        if (errand == 0) {
            u32 place = count_up(&counters.rays_popped);
            if (place < counters.rays_pushed) errand = pool.to_trace[place];
            if (errand & (ERRAND_PATH_RAY | ERRAND_SHADOW_RAY)) {
                static_cast<Bookmark&>(walk) = AT_ROOT;
                take_up(scene, pool, errand, walk);
            }
        }
        if (in_all_lanes(errand == 0)) break;
        walk_with_warp(scene, pool, enough, errand, walk, stack);

        if (errand != 0 && walk.is_at_end()) {
            if (pool.completes_slot(errand))
                pool.to_shade[count_up(&counters.paths_pushed)] =
                    errand & (ERRAND_SLOT | ERRAND_EXISTS);
            errand = 0;
        }
    } while (in_all_lanes(peek(&counters.paths_pushed) < enough));
    paused = {errand, walk};
}

}  // namespace weft
