// The cuda backend's tracing phase: from the queue of rays to the queue of paths.
#pragma once

#include "integrator/path_pool.h"
#include "traversal/bvh.h"

namespace weft {

/// A warp turns to the queues once this many of its rays have ended.
constexpr u32 LANES_TO_TURN = 6;
/// Primitives wait until more than this many in 32 of a warp's rays have one to test.
constexpr u32 LANES_TO_TEST = 10;

/// A thread's ray, as it is kept while the block shades. Its hit is in the pool meanwhile.
struct PausedRay {
    Errand errand;
    Bookmark bookmark;
};

/// Takes the rays that are `walking` some steps further, but keeps the block waiting for no more
/// than one once `enough` paths have been pushed. Returns whether this lane's ray still is.
INLINE bool walk_with_warp(const SceneView& scene, const PathPool& pool, u32 enough, Errand errand,
                           bool walking, Traversal& walk, Pending* stack) {
    u32 busy = Ballot(walking).count();
    u32 few = max(busy, LANES_TO_TURN) - LANES_TO_TURN;
    do {
        if (uses(scene, FEATURE_INSTANCES) && walking && !walk.is_aimed)
            walk.aim(scene, pool.ray(errand));
        if (walking && walk.untested == 0) walk.visit_node(stack);
        while (Ballot(walk.untested != 0).count() * WARP_SIZE > busy * LANES_TO_TEST) {
            if (walk.untested != 0) walk.test_primitive(scene, stack);
        }
        if (walking) walking = walk.resume(scene, stack);
        busy = Ballot(walking).count();
    } while (busy > few && !has_reached(&pool.counters.paths_pushed, enough));
    return walking;
}

/// Goes on with an errand's ray from the walk's bookmark.
INLINE void take_up(const SceneView& scene, const PathPool& pool, Errand errand, bool was_paused,
                    Traversal& walk) {
    Ray ray = pool.ray(errand);
    Hit so_far = {ray.t_max, NONE, 0, {0, 0}};
    if (was_paused) so_far = pool.hit<Access::Read>(errand, so_far);
    walk.take_up(ray, so_far, errand & ERRAND_ANY_HIT);
    // Without instances this is the only time, and the walk need not ask at each step.
    if (!uses(scene, FEATURE_INSTANCES)) walk.aim(scene, ray);
}

/// Traces rays until `PoolCounters::paths_pushed` reaches `enough`, or this warp finds no more.
INLINE void trace_with_warp(const SceneView& scene, const PathPool& pool, u32 enough,
                            PausedRay& paused, Pending* stack) {
    Errand& errand = paused.errand;
    Traversal walk = {paused.bookmark};
    PoolCounters& counters = pool.counters;
    u32 rays = counters.rays_pushed;
    bool walking = errand != 0;
    if (walking) take_up(scene, pool, errand, true, walk);
    do {
        u32 place = walking ? 0 : count_up(&counters.rays_popped);
        if (!walking && place < rays) errand = pool.to_trace[place];
        bool has_ray = errand & (ERRAND_PATH_RAY | ERRAND_SHADOW_RAY);
        if (has_ray && !walking) {
            static_cast<Bookmark&>(walk) = AT_ROOT;
            take_up(scene, pool, errand, false, walk);
        }
        if (Ballot(errand != 0).count() == 0) break;
        walking = walk_with_warp(scene, pool, enough, errand, has_ray, walk, stack);

        if (has_ray && !walking) pool.hit<Access::Write>(errand, walk.result());
        if (errand != 0 && !walking && pool.completes_slot(errand))
            pool.to_shade[count_up(&counters.paths_pushed)] =
                errand & (ERRAND_SLOT | ERRAND_EXISTS);
        if (!walking) errand = 0;
    } while (!has_reached(&counters.paths_pushed, enough));
    if (walking) pool.hit<Access::Write>(errand, walk.result());
    paused.bookmark = walk;
}

}  // namespace weft
