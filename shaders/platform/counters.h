// Integer counters that many threads add to. Their totals do not depend on the threads' order.
#pragma once

#include "platform/base.h"

namespace weft {

/// What a counter holds by now, while others are changing it.
INLINE u32 peek(const u32* counter) { return *static_cast<const volatile u32*>(counter); }

#if WEFT_GPU

INLINE u32 lanes_below() {
    u32 mask;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
    return mask;
}

INLINE void add_to(u64* counter, u64 amount) { atomicAdd(counter, amount); }
INLINE void raise_to(u32* counter, u32 value) { atomicMax(counter, value); }

/// Takes the next `count` free places in a list. Neighbouring threads get neighbouring places.
INLINE u32 append_to(u32* length, u32 count) {
    u32 peers = __activemask(), before = 0, total = 0;
    for (u32 bit = 0; __any_sync(peers, count >> bit != 0); ++bit) {
        u32 having = __ballot_sync(peers, count >> bit & 1);
        before += count_ones(having & lanes_below()) << bit;
        total += count_ones(having) << bit;
    }
    u32 first = (peers & lanes_below()) == 0 ? atomicAdd(length, total) : 0;
    return __shfl_sync(peers, first, __ffs(peers) - 1) + before;
}

/// Adds one to `bins[bin]`, with one atomic for all of a warp's threads that share the bin.
INLINE void count_into(u32* bins, u32 bin) {
    u32 warp = __activemask();
    for (u32 waiting = warp; waiting != 0;) {
        u32 chosen = __shfl_sync(warp, bin, __ffs(waiting) - 1);
        u32 peers = __ballot_sync(warp, bin == chosen);
        if (bin == chosen && (peers & lanes_below()) == 0) atomicAdd(bins + bin, count_ones(peers));
        waiting &= ~peers;
    }
}

#else

/// A thread's additions, held back so that cores do not fight over the counters' cache lines.
template <class T>
struct Tally {
    static constexpr u32 SIZE = 256;
    T* counters[SIZE];
    T amounts[SIZE];
    bool used;

    INLINE void commit(u32 slot) {
        if (counters[slot]) __atomic_fetch_add(counters[slot], amounts[slot], __ATOMIC_RELAXED);
        counters[slot] = nullptr;
        amounts[slot] = 0;
    }

    INLINE void add(T* counter, T amount) {
        u32 slot = reinterpret_cast<u64>(counter) / sizeof(T) % SIZE;
        if (counters[slot] != counter) commit(slot);
        counters[slot] = counter;
        amounts[slot] += amount;
        used = true;
    }

    INLINE void flush() {
        for (u32 slot = 0; used && slot < SIZE; ++slot) commit(slot);
        used = false;
    }
};

inline thread_local Tally<u32> bin_tally;
inline thread_local Tally<u64> total_tally;

INLINE void add_to(u64* counter, u64 amount) { total_tally.add(counter, amount); }
INLINE void raise_to(u32* counter, u32 value) {
    u32 seen = __atomic_load_n(counter, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(counter, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}
INLINE u32 append_to(u32* length, u32 count) {
    return __atomic_fetch_add(length, count, __ATOMIC_RELAXED);
}
INLINE void count_into(u32* bins, u32 bin) { bin_tally.add(bins + bin, 1); }

/// Must run before a kernel's range counts as done.
INLINE void flush_counters() {
    bin_tally.flush();
    total_tally.flush();
}

#endif

}  // namespace weft
