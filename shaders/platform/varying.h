// The types in which shading is written, so that one source runs a path a thread on the GPU and
// 8 or 16 paths at once on a CPU with AVX2 or AVX-512.
//
// `Real`, `Word`, `Bool` and all that is built of them hold one value for each of `WIDTH` paths.
// `float`, `u32` and `bool` are the same for all. Paths that are shaded together always share their
// material, so only choices that depend on the point need `select` or `branch` in place of `if`.
// A path's result must never depend on which others it is shaded with.
#pragma once

#if defined(WEFT_SHADES) && defined(__AVX2__)
#define WEFT_MANY_PATHS
#include "platform/many_paths.h"
#else
#include "platform/one_path.h"
#endif

namespace weft {

/// `select(condition, first(), second())`, but neither runs unless some path takes it.
template <class First, class Second>
INLINE auto branch(Bool condition, First first, Second second) {
    decltype(first()) result = {};
    if (any(condition)) result = first();
    if (!all(condition)) result = select(condition, result, second());
    return result;
}

/// Each path's entry of an array that no running kernel writes.
template <class T>
INLINE auto gather(const T* array, Word index) {
    return fetch([&](u32 lane) { return array + lane_of(index, lane); });
}

/// Has the CPU ask for those entries early. Its gathers are too long to wait for memory together.
template <class T>
INLINE void expect_gather([[maybe_unused]] const T* array, [[maybe_unused]] Word index) {
#ifdef WEFT_MANY_PATHS
    UNROLL for (u32 lane = 0; lane < WIDTH; ++lane)
        __builtin_prefetch(array + lane_of(index, lane));
#endif
}

}  // namespace weft
