// The cuda backend's shading phase: from the queue of paths to the queue of rays.
#pragma once

#include "integrator/camera_hits.h"
#include "integrator/path_pool.h"

namespace weft {

/// Deals the block's errands out again, so that neighbouring threads get the same material, and
/// those that will start new paths lie together too. They came from the queue's entry `first` on.
INLINE Errand sort_by_material(const SceneView& scene, const PathPool& pool, Errand errand,
                               u32 first) {
    u32* bins = pool.counters.bins;
    u32 bin = 0, rank = 0;
    if (errand != 0) {
        Hit hit = pool.hit<Access::Read>(errand);
        if (pool.is_alive(errand) && hit.found())
            bin = 1 + part_at(scene, hit.instance, hit.primitive).material % (WARP_SIZE - 1);
        rank = atomicAdd(bins + bin, 1);
    }
    __syncthreads();
    rank += __shfl_sync(ALL_LANES, sum_below(bins[threadIdx.x % WARP_SIZE]), bin);
    if (errand != 0) pool.to_shade[first + rank] = errand;
    __syncthreads();
    if (threadIdx.x < WARP_SIZE) bins[threadIdx.x] = 0;
    return errand != 0 ? pool.to_shade[first + threadIdx.x] : 0;
}

/// Starts a path in each lane that `is_free`, while the launch has any left. Returns whether this
/// lane got one.
INLINE bool start_paths(const Launch& launch, bool is_free, PooledPath& all) {
    u32 size = launch_size(launch);
    bool has_started = false;
    while (true) {
        Ballot free(is_free && !has_started);
        if (free.count() == 0) return has_started;
        u32 first = add_for_warp(&launch.control->next_path, free.count());
        if (first >= size) return has_started;
        u32 index = first + free.rank();
        if (is_free && !has_started && index < size) {
            all.hit = camera_hit_at(launch, index);
            start_path(launch, index, all.path, all.passage);
            has_started = all.path.alive;
        }
    }
}

/// Queues each lane's errands, of which either may be none, next to each other.
INLINE void queue_rays(const PathPool& pool, Errand first, Errand second) {
    Ballot firsts(first != 0), seconds(second != 0);
    u32 place = add_for_warp(&pool.counters.rays_pushed, firsts.count() + seconds.count()) +
                firsts.rank() + seconds.rank();
    Errand paired = first != 0 && second != 0 ? ERRAND_PAIRED : 0;
    if (first != 0) pool.to_trace[place++] = first | paired;
    if (second != 0) pool.to_trace[place] = second | paired;
}

/// Takes each lane's path through one vertex. Those that have hit nothing go first, so that new
/// paths can take their places and join the others. Returns whether the slot has fallen out of use.
INLINE bool shade_with_warp(const Launch& launch, const PathPool& pool, Errand slot) {
    const SceneView& scene = launch.scene;
    PooledPath all = {};
    auto& [path, passage, shadow, hit, shadow_hit] = all;
    bool present = slot != 0;
    if (present) {
        all = pool.read(scene, slot);
        resolve_shadow_ray(launch, shadow, occlusion_by(scene, shadow, shadow_hit), shadow_hit);
    }
    if (hit.found() && only_seeks_sky(launch, path)) path.alive = false;
    // A path keeps its hit until its shadow ray has passed all glass.
    bool waits = uses(scene, FEATURE_CROSSINGS) && shadow.exists();
    bool is_due = path.alive && !waits, visits = is_due && !hit.found();
    // One copy of the long code serves both turns.
    ROLLED for (u32 turn = 0; turn < 2; ++turn) {
        if (turn == 1) {
            bool is_free = present && !path.alive && !shadow.exists();
            visits = start_paths(launch, is_free, all) || (is_due && !visits);
        }
        if (visits) visit_vertex(launch, hit, path, passage, shadow, present);
    }
    if (present) pool.write(scene, slot, all);
    // A new path that has crossed a medium comes back to a hit that the pool has not seen.
    if (visits && keeps_hit(scene, passage.ahead)) pool.hit<Access::Write>(slot, hit);

    bool ordered = uses(scene, FEATURE_CROSSINGS) && shadow.ordered;
    Errand of_shadow = shadow.exists() ? slot | ERRAND_SHADOW_RAY | !ordered * ERRAND_ANY_HIT : 0;
    bool has_ray = path.alive && !waits && !keeps_hit(scene, passage.ahead);
    // With nothing to trace, a slot that is still of use comes back by an errand without a ray.
    bool comes_back = (path.alive || visits) && of_shadow == 0;
    Errand ray = ERRAND_PATH_RAY | only_seeks_sky(launch, path) * ERRAND_ANY_HIT;
    Errand of_path = has_ray ? slot | ray : comes_back ? slot : 0;
    // Tracing writes only the hits that it finds.
    if (has_ray) pool.hit<Access::Write>(slot, Hit::miss(path.ray.t_max));
    if (of_shadow != 0) pool.hit<Access::Write>(of_shadow, Hit::miss(shadow.ray.t_max));
    queue_rays(pool, of_shadow, of_path);
    return present && of_shadow == 0 && of_path == 0;
}

}  // namespace weft
