// The CPU's loop. A wave of paths is traced together; each path then waits until enough others have
// hit its material to fill the vector lanes, and those are shaded together.
#pragma once

#include "integrator/groups.h"
#include "integrator/vertex.h"

namespace weft {

/// New paths are started while fewer rays than this are ready.
constexpr u32 WAVE_RAYS = 128;

class Wave {
public:
    explicit Wave(const Launch& launch) : launch(launch) {}

    /// Traces the launch's paths in this range.
    template <bool Initial>
    INLINE void trace(u32 begin, u32 end) {
        while (begin < end || ready_count > 0) {
            for (; begin < end && ready_count < WAVE_RAYS; begin += WIDTH) {
                start<Initial>(begin, min(end - begin, WIDTH));
            }
            find_hits();
            if (begin >= end && ready_count < WAVE_RAYS / 4) shade_all();
            find_shadows();
        }
    }

private:
    /// The most paths that are ready or waiting at once.
    static constexpr u32 CAPACITY = WAVE_RAYS + (Groups::CAPACITY + 1) * WIDTH;
    static constexpr u32 CONNECTION_GROUPS = WAVE_RAYS / WIDTH;

    const Launch& launch;
    Stored<Path> paths[CAPACITY];
    Stored<Hit> hits[CAPACITY];
    /// Places that were never used start at `untouched`.
    u16 vacant[CAPACITY + 1], ready[CAPACITY + 1];
    u32 vacant_count = 0, untouched = 0, ready_count = 0;
    Groups groups;
    Connection connections[CONNECTION_GROUPS];
    u32 connection_count = 0;

    template <bool Initial>
    OUTLINE void start(u32 first, u32 count) {
        Word lanes = from_lanes([](u32 lane) { return lane; });
        Path path = {};
        start_path<Initial>(launch, first + min(lanes, count - 1), path, lanes < count);
        if (!any(path.alive)) return;
        while (vacant_count < WIDTH) vacant[vacant_count++] = untouched++;
        u16 places[WIDTH];
        memcpy(places, vacant + (vacant_count -= WIDTH), sizeof places);
        deposit(true, path, [&](u32 lane) { return paths + places[lane]; });
        for (u32 lane = 0; lane < WIDTH; ++lane)
            file(places[lane], lane_of(path.alive, lane), true);
    }

    /// Makes a path ready, or its place vacant, if it was `moved`.
    INLINE void file(u16 place, bool alive, bool moved) {
        ready[ready_count] = vacant[vacant_count] = place;
        ready_count += moved & alive;
        vacant_count += moved & !alive;
    }

    OUTLINE void find_hits() {
        u32 count = ready_count;
        if (count == 0) return;
        u16 places[CAPACITY];
        const void* rays[CAPACITY];
        Stored<Hit> found[CAPACITY];
        for (u32 i = 0; i < count; ++i) rays[i] = paths + (places[i] = ready[i]);
        WEFT_TRACE_BATCH(&launch.scene, rays, found, count, false);
        ready_count = 0;
        // Apart from the loop below, these lookups overlap.
        u64 keys[CAPACITY];
        for (u32 i = 0; i < count; ++i) keys[i] = WIDTH > 1 ? group_key(launch.scene, found[i]) : 0;
        for (u32 i = 0; i < count; ++i) {
            hits[places[i]] = found[i];
            if (groups.count == Groups::CAPACITY) shade_all();
            Group& group = groups.find(keys[i]);
            group.members[group.count++] = places[i];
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
        u16 places[WIDTH];
        u32 count = group.count;
        for (u32 lane = 0; lane < WIDTH; ++lane) places[lane] = group.members[min(lane, count - 1)];
        auto stored = [&](u32 lane) { return paths + places[lane]; };
        Path path = recall(stored);
        Hit hit = recall([&](u32 lane) { return hits + places[lane]; });
        Bool occupied = from_lanes([](u32 lane) { return lane; }) < count, present = occupied;
        Connection connection = visit_vertex(launch, hit, path, present);
        if (any(path.alive)) deposit(path.alive, path, stored);
        UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
            file(places[lane], lane_of(path.alive, lane), lane_of(present, lane));
        }
        group.count = 0;
        for (u32 lane = 0; any(present != occupied) && lane < count; ++lane) {
            if (!lane_of(present, lane)) group.members[group.count++] = places[lane];
        }
        if (!any(connection.exists())) return;
        connections[connection_count++] = connection;
        if (connection_count == CONNECTION_GROUPS) find_shadows();
    }

    OUTLINE void find_shadows() {
        Stored<Ray> stored[WAVE_RAYS];
        Stored<Hit> found[WAVE_RAYS + 1];
        const void* rays[WAVE_RAYS + 1];
        u32 results[WAVE_RAYS], count = 0;
        for (u32 i = 0; i < connection_count; ++i) {
            deposit(true, connections[i].ray, [&](u32 lane) { return stored + i * WIDTH + lane; });
            Bool exists = connections[i].exists();
            UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
                rays[count] = stored + i * WIDTH + lane;
                results[i * WIDTH + lane] = count;
                count += lane_of(exists, lane);
            }
        }
        if (count == 0) return;
        WEFT_TRACE_BATCH(&launch.scene, rays, found, count, true);
        found[count] = {};
        for (u32 i = 0; i < connection_count; ++i) {
            Word blocker = from_lanes([&](u32 lane) {
                return HitIdentity::of(found + results[i * WIDTH + lane]).primitive;
            });
            connect(launch, connections[i], blocker != NONE);
        }
        connection_count = 0;
    }
};

template <bool Initial>
INLINE void trace_in_waves(const Launch& launch, u32 begin, u32 end) {
    Wave(launch).trace<Initial>(begin, min(end, launch_size(launch)));
}

}  // namespace weft
