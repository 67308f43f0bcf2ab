// The cuda backend's shading phase: from the queue of paths to the queue of rays.
#pragma once

#include "integrator/path_pool.h"
#include "integrator/vertex.h"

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

/// Starts a path in each lane that `has_slot` but no path, while the launch has any left.
INLINE void start_paths(const Launch& launch, bool has_slot, Path& path, Passage& passage) {
    u32 size = launch_size(launch);
    while (true) {
        bool is_free = has_slot && !path.alive;
        Ballot free(is_free);
        if (free.count() == 0) return;
        u32 first = add_for_warp(&launch.control->next_path, free.count());
        if (first >= size) return;
        u32 index = first + free.rank();
        if (is_free && index < size) start_path(launch, index, path, passage);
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

/// Takes each lane's path through one vertex, or starts another in its place. Returns whether the
/// slot has fallen out of use.
INLINE bool shade_with_warp(const Launch& launch, const PathPool& pool, Errand slot) {
    const SceneView& scene = launch.scene;
    PooledPath all = {};
    auto& [path, passage, shadow, hit, shadow_hit] = all;
    bool present = slot != 0, waits = false;
    if (present) {
        all = pool.read(scene, slot);
        resolve_shadow_ray(launch, shadow, occlusion_by(scene, shadow, shadow_hit), shadow_hit);
        // A path keeps its hit until its shadow ray has passed all glass.
        waits = uses(scene, FEATURE_CROSSINGS) && path.alive && shadow.exists();
        if (path.alive && !waits) visit_vertex(launch, hit, path, passage, shadow, present);
    }
    start_paths(launch, present, path, passage);
    if (present) pool.write(scene, slot, all);

    bool ordered = uses(scene, FEATURE_CROSSINGS) && shadow.ordered;
    Errand of_shadow = shadow.exists() ? slot | ERRAND_SHADOW_RAY | !ordered * ERRAND_ANY_HIT : 0;
    bool has_ray = path.alive && !waits && !keeps_hit(scene, passage.ahead);
    // A path with nothing to trace comes back by an errand without a ray.
    Errand of_path = has_ray ? slot | ERRAND_PATH_RAY : path.alive && of_shadow == 0 ? slot : 0;
    queue_rays(pool, of_shadow, of_path);
    return present && of_shadow == 0 && of_path == 0;
}

}  // namespace weft
