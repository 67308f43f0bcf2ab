// What the 32 lanes of a GPU's warp do together. All of them must make each call, unless it is
// said.
#pragma once

#include "platform/counters.h"

namespace weft {

constexpr u32 WARP_SIZE = 32;
constexpr u32 ALL_LANES = 0xFFFFFFFFu;

/// The lanes for which a condition holds.
struct Ballot {
    u32 lanes;

    INLINE explicit Ballot(bool condition) : lanes(__ballot_sync(ALL_LANES, condition)) {}

    INLINE u32 count() const { return count_ones(lanes); }
    /// How many of them come before this lane.
    INLINE u32 rank() const { return count_ones(lanes & lanes_below()); }
};

/// Also worth asking of a condition that all lanes share. Unless the compiler sees that they stay
/// together at each branch, it checks that before every later vote.
INLINE bool in_all_lanes(bool condition) { return __all_sync(ALL_LANES, condition); }

/// Adds to a counter once for the whole warp, and returns what it held.
INLINE u32 add_for_warp(u32* counter, u32 amount) {
    u32 before = 0;
    // The lane's number is 0 there. Without it, the compiler would sum over the lanes first.
    if (lanes_below() == 0) before = atomicAdd(counter + threadIdx.x % WARP_SIZE, amount);
    return __shfl_sync(ALL_LANES, before, 0);
}

/// Adds one to a counter in shared memory, and returns what it held. Any lanes may call it, and for
/// a few that is quicker than adding once for the warp.
INLINE u32 count_up(u32* counter) {
    // The offset is 0. Without it, the compiler would add once for the warp after all.
    return atomicAdd(counter + (lanes_below() >> 31), 1);
}

/// The sum of the values of the lanes before this one.
INLINE u32 sum_below(u32 value) {
    u32 sum = value;
    UNROLL for (u32 distance = 1; distance < WARP_SIZE; distance *= 2) {
        u32 further = __shfl_up_sync(ALL_LANES, sum, distance);
        if (threadIdx.x % WARP_SIZE >= distance) sum += further;
    }
    return sum - value;
}

}  // namespace weft
