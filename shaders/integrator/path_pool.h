// A block's paths and its two queues, in shared memory. There are more paths than threads, so that
// a thread whose ray has ended finds another to trace, and shading finds a path for every thread.
#pragma once

#include "integrator/pooled_path.h"
#include "platform/warp.h"

namespace weft {

/// An entry of a queue: a slot of the pool in its low bits, and above them the ray that is to be
/// traced for it, if any. 0 is none.
using Errand = u32;
constexpr Errand ERRAND_SLOT = (1 << 11) - 1;
constexpr Errand ERRAND_PATH_RAY = 1 << 11;
constexpr Errand ERRAND_SHADOW_RAY = 1 << 12;
constexpr Errand ERRAND_ANY_HIT = 1 << 13;
/// The slot has another errand, and waits for both.
constexpr Errand ERRAND_PAIRED = 1 << 14;
constexpr Errand ERRAND_EXISTS = 1 << 15;

/// A queue's entries, by how many were pushed before them. Its size is a power of two.
struct Ring {
    u16* entries;
    u32 size;

    INLINE u16& operator[](u32 count) const { return entries[count & (size - 1)]; }
};

/// Each queue is filled in one of the block's two phases and emptied in the other.
struct PoolCounters {
    u32 rays_pushed;
    /// Threads that find the queue empty take this beyond `rays_pushed`.
    u32 rays_popped;
    u32 paths_pushed;
    /// For sorting paths; zero otherwise.
    u32 bins[WARP_SIZE];
};

struct PathPool {
    PoolCounters& counters;
    Ring to_trace, to_shade;
    RowLayout layout;
    u32* rows;
    /// The words from one row to the next. They are odd, so that threads seldom meet in a bank.
    u32 stride;
    u32 slots;

    /// Fills the block's shared memory with ended paths, which wait to be shaded after a barrier.
    static INLINE PathPool of_block(const SceneView& scene) {
        extern __shared__ u32 memory[];
        u32 bytes;
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
        u32 words = bytes / sizeof(u32), most = 2u << top_bit(blockDim.x);
        auto* counters = reinterpret_cast<PoolCounters*>(memory);
        Ring to_trace = {reinterpret_cast<u16*>(counters + 1), 2 * most};
        Ring to_shade = {to_trace.entries + to_trace.size, most};
        u32* rows = reinterpret_cast<u32*>(to_shade.entries + to_shade.size);
        RowLayout layout = RowLayout::of(scene);
        // One more word counts the ends of paired errands.
        u32 stride = (layout.end + 1) | 1, slots = min((words - u32(rows - memory)) / stride, most);

        ROLLED for (u32 i = threadIdx.x; i < words; i += blockDim.x) memory[i] = 0;
        __syncthreads();
        ROLLED for (u32 i = threadIdx.x; i < slots; i += blockDim.x) to_shade[i] =
            i | ERRAND_EXISTS;
        if (threadIdx.x == 0) counters->paths_pushed = slots;
        return {*counters, to_trace, to_shade, layout, rows, stride, slots};
    }

    INLINE PooledPath read(const SceneView& scene, Errand errand) const {
        PooledPath all = {};
        auto reader = cursor<Access::Read>(errand, 0);
        reader(all.path.ray);
        reader.hit(all.hit, false);
        reader(all.shadow.ray);
        reader.hit(all.shadow_hit, true);
        reader.flags(all.path, all.shadow);
        reader.rest(scene, all.path, all.passage, all.shadow);
        return all;
    }

    /// Leaves the hits as they are.
    INLINE void write(const SceneView& scene, Errand errand, PooledPath& all) const {
        cursor<Access::Write>(errand, 0)(all.path.ray);
        cursor<Access::Write>(errand, layout.shadow_ray)(all.shadow.ray);
        auto writer = cursor<Access::Write>(errand, layout.flags);
        writer.flags(all.path, all.shadow);
        writer.rest(scene, all.path, all.passage, all.shadow);
    }

    INLINE bool is_alive(Errand errand) const {
        PooledPath all = {};
        cursor<Access::Read>(errand, layout.flags).flags(all.path, all.shadow);
        return all.path.alive;
    }

    /// The shadow ray, if the errand is for that, or else the path's.
    INLINE Ray ray(Errand errand) const {
        Ray ray = {};
        cursor<Access::Read>(errand, ray_word(errand))(ray);
        return ray;
    }

    /// Writes that ray's hit, or reads what there is of it over `hit`.
    template <Access access>
    INLINE Hit hit(Errand errand, Hit hit = {}) const {
        cursor<access>(errand, ray_word(errand) + layout.hit).hit(hit, errand & ERRAND_SHADOW_RAY);
        return hit;
    }

    /// Call once for each errand that ends. Returns whether its slot has no other left.
    INLINE bool completes_slot(Errand errand) const {
        return !(errand & ERRAND_PAIRED) || atomicAdd(row(errand) + layout.end, 1) & 1;
    }

private:
    /// Where the errand's ray begins in its row.
    INLINE u32 ray_word(Errand errand) const {
        return errand & ERRAND_SHADOW_RAY ? layout.shadow_ray : 0;
    }
    INLINE u32* row(Errand errand) const { return rows + (errand & ERRAND_SLOT) * stride; }

    template <Access access>
    INLINE RowCursor<access> cursor(Errand errand, u32 word) const {
        return {row(errand) + word, 0};
    }
};

}  // namespace weft
