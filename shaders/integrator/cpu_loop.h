// The CPU's loop. A wave of paths is traced together; each path then waits until enough others have
// hit its material to fill the vector lanes, and those are shaded together. A medium on the way to
// the hit has a group of its own, after which the path waits again.
#pragma once

#include <stddef.h>

#include "integrator/groups.h"
#include "integrator/vertex.h"
#include "traversal/ray_batch.h"

namespace weft {

/// New paths are started while fewer rays than this are ready.
constexpr u32 WAVE_RAYS = WIDTH > 8 ? 256 : 128;

/// Where a path is kept between two stages. It begins like a `RayQuery`, and is traced as one.
struct alignas(64) PathSlot {
    Stored<Hit> hit;
    Stored<Path> path;
};
static_assert(offsetof(PathSlot, path) == offsetof(RayQuery, ray) && offsetof(Path, ray) == 0);

class Wave {
public:
    explicit Wave(const Launch& launch) : launch(launch) {}

    /// Takes paths until the launch has none left, so that the lanes run empty only once.
    INLINE void trace() {
        u32 size = launch_size(launch), next = take_share();
        while (next < size || ready_count > 0) {
            while (next < size && ready_count + arrived_count < WAVE_RAYS) {
                start(next, min(size - next, WIDTH));
                next += WIDTH;
                if (next % SHARE_PATHS == 0) next = take_share();
            }
            find_hits();
            if (next >= size && ready_count < WAVE_RAYS / 4) shade_all();
            find_shadows();
        }
    }

private:
    /// The most paths that are ready or waiting at once.
    static constexpr u32 CAPACITY = WAVE_RAYS + (Groups::CAPACITY + 1) * WIDTH;
    static constexpr u32 SHADOW_GROUPS = WAVE_RAYS / WIDTH;

    const Launch& launch;
    /// Those from `untouched` on have never been used.
    PathSlot slots[CAPACITY];
    /// One for each slot. Most scenes have no use for them, and so keep them out of the cache.
    Stored<Passage> passages[CAPACITY];
    /// Paths are `ready` to be traced, and have then `arrived` at their hits.
    PathSlot *vacant[CAPACITY + 1], *ready[CAPACITY + 1], *arrived[CAPACITY + 1];
    u32 vacant_count = 0, untouched = 0, ready_count = 0, arrived_count = 0;
    Groups groups;
    ShadowRay shadows[SHADOW_GROUPS];
    u32 shadow_count = 0;

    static INLINE Word lane_numbers() {
        return from_lanes([](u32 lane) { return lane; });
    }

    INLINE u32 take_share() const {
        return __atomic_fetch_add(&launch.control->next_path, SHARE_PATHS, __ATOMIC_RELAXED);
    }

    OUTLINE void start(u32 first, u32 count) {
        Path path = {};
        Passage passage = {};
        start_path(launch, first + min(lane_numbers(), count - 1), path, passage,
                   lane_numbers() < count);
        while (vacant_count < WIDTH) vacant[vacant_count++] = slots + untouched++;
        PathSlot* taken[WIDTH];
        memcpy(taken, vacant + (vacant_count -= WIDTH), sizeof taken);
        Bool waiting = path.alive;
        Hit hit = trace_together(launch.scene, launch.camera, path.ray, waiting);
        put_back(path, passage, taken, true, waiting);
        if (!any(path.alive != waiting)) return;
        store_lanes(true, hit, [&](u32 lane) { return &taken[lane]->hit; });
        arrived_count = append_lanes(path.alive != waiting, taken, arrived, arrived_count);
    }

    /// Stores the paths that `moved`, lists those that are `waiting` as ready, and frees the slots
    /// of those that have ended.
    INLINE void put_back(const Path& path, const Passage& passage, PathSlot* const* into,
                         Bool moved, Bool waiting) {
        if (any(path.alive)) store_lanes(moved, path, [&](u32 lane) { return &into[lane]->path; });
        if (uses(launch.scene, PASSAGE_FEATURES) && any(path.alive))
            store_lanes(moved, passage, [&](u32 lane) { return passages + (into[lane] - slots); });
        ready_count = append_lanes(waiting, into, ready, ready_count);
        vacant_count = append_lanes(moved && !path.alive, into, vacant, vacant_count);
    }

    /// Returns the list's new length. It may write one entry beyond that.
    template <class T>
    static INLINE u32 append_lanes(Bool chosen, T* const* items, T** list, size_t length) {
        Word steps = select(chosen, Word(1), Word(0));
        UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
            list[length] = items[lane];
            length += lane_of(steps, lane);
        }
        return length;
    }

    INLINE u32 ahead_of(const PathSlot* slot) const {
        return member_of(passages[slot - slots], &Passage::ahead);
    }

    /// Paths that keep their hits only wait for this round, in which their shadow rays end. Light
    /// is thus added to a sample in one order, however the groups fill.
    INLINE void trace_paths(PathSlot** paths, size_t count) const {
        PathSlot* fresh[CAPACITY];
        if (uses(launch.scene, FEATURE_SCATTERING)) {
            size_t all = count;
            count = 0;
            for (size_t i = 0; i < all; ++i) {
                fresh[count] = paths[i];
                count += ahead_of(paths[i]) != CROSSED && ahead_of(paths[i]) != WALKED;
            }
            paths = fresh;
        }
        if (count > 0) trace_batch(launch.scene, reinterpret_cast<RayQuery**>(paths), count, false);
    }

    OUTLINE void find_hits() {
        trace_paths(ready, ready_count);
        memcpy(arrived + arrived_count, ready, ready_count * sizeof *ready);
        size_t count = arrived_count + ready_count;
        arrived_count = ready_count = 0;
        // Apart from the loop below, these lookups overlap.
        u64 keys[CAPACITY];
        for (size_t i = 0; i < count; ++i) {
            const Stored<Hit>& hit = arrived[i]->hit;
            u32 instance = member_of(hit, &Hit::instance),
                primitive = member_of(hit, &Hit::primitive);
            keys[i] = WIDTH > 1 ? shading_key(launch.scene, instance, primitive) : 0;
        }
        for (size_t i = 0; uses(launch.scene, FEATURE_SCATTERING) && i < count; ++i) {
            // No surface's key is even.
            u32 ahead = ahead_of(arrived[i]);
            if (WIDTH > 1 && ahead < WALKED) keys[i] = u64(ahead) << 32 | 2;
        }
        for (size_t i = 0; i < count; ++i) {
            if (groups.count == Groups::CAPACITY) shade_all();
            Group& group = groups.find(keys[i]);
            group.members[group.count++] = arrived[i];
            if (group.count == WIDTH) shade(group);
        }
    }

    INLINE void shade_all() {
        groups.clear([&](Group& group) {
            while (group.count > 0) shade(group);
        });
    }

    /// Leaves in the group those paths that turned out to need another material than the first.
    OUTLINE void shade(Group& group) {
        PathSlot** members = group.members;
        for (u32 lane = group.count; lane < WIDTH; ++lane) members[lane] = members[0];
        Path path = load_lanes([&](u32 lane) { return &members[lane]->path; });
        Passage passage = {};
        if (uses(launch.scene, PASSAGE_FEATURES))
            passage = load_lanes([&](u32 lane) { return passages + (members[lane] - slots); });
        Hit hit = load_lanes([&](u32 lane) { return &members[lane]->hit; });
        Bool occupied = lane_numbers() < group.count, present = occupied;
        ShadowRay& shadow = shadows[shadow_count];
        visit_vertex(launch, hit, path, passage, shadow, present);
        put_back(path, passage, members, present, path.alive);
        Bool postponed = occupied && !present;
        group.count = any(postponed) ? append_lanes(postponed, members, members, 0) : 0;
        shadow_count += any(shadow.exists());
        if (shadow_count == SHADOW_GROUPS) find_shadows();
    }

    /// Takes all waiting shadow rays to their ends.
    OUTLINE void find_shadows() {
        RayQuery queries[SHADOW_GROUPS][WIDTH];
        while (shadow_count > 0) {
            trace_shadows(queries);
            u32 unfinished = 0;
            for (u32 i = 0; i < shadow_count; ++i) {
                ShadowRay& shadow = shadows[i];
                Hit hit = load_lanes([&](u32 lane) { return &queries[i][lane].hit; });
                resolve_shadow_ray(launch, shadow, occlusion_by(launch.scene, shadow, hit), hit);
                if (any(shadow.exists())) shadows[unfinished++] = shadow;
            }
            shadow_count = unfinished;
        }
    }

    INLINE void trace_shadows(RayQuery (*queries)[WIDTH]) const {
        RayQuery *unordered[WAVE_RAYS + 1], *ordered[WAVE_RAYS + 1];
        u32 unordered_count = 0, ordered_count = 0;
        for (u32 i = 0; i < shadow_count; ++i) {
            RayQuery* each[WIDTH];
            UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
                each[lane] = &queries[i][lane];
                each[lane]->hit = {};
            }
            const ShadowRay& shadow = shadows[i];
            store_lanes(true, shadow.ray, [&](u32 lane) { return &each[lane]->ray; });
            Bool in_order = shadow.exists() && shadow.ordered;
            unordered_count =
                append_lanes(shadow.exists() && !in_order, each, unordered, unordered_count);
            if (any(in_order)) ordered_count = append_lanes(in_order, each, ordered, ordered_count);
        }
        if (unordered_count > 0) trace_batch(launch.scene, unordered, unordered_count, true);
        if (ordered_count > 0) trace_batch(launch.scene, ordered, ordered_count, false);
    }
};

/// One thread's part of a launch.
INLINE void trace(const Launch& launch, u32) { Wave(launch).trace(); }

}  // namespace weft
