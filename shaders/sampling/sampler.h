// An Owen-scrambled Sobol sampler (Burley 2020, "Practical Hash-based Owen Scrambling").
//
// Every decision on a path draws from its own shuffled and scrambled copy of the first Sobol
// dimensions. Each aligned run of 2^k sample indices is therefore well stratified by itself.
#pragma once

#include "math/vector.h"
#include "sampling/hash.h"

namespace weft {

/// The decisions at one vertex of a path. The camera is vertex 0.
enum class Decision : u32 { Direction, Light, Material };

/// A hash in which each bit depends only on those below it: on reversed bits, an Owen scramble
/// (constants: Vegdahl 2021, "Building a Better LK Hash").
INLINE u32 scramble_reversed(u32 x, u32 seed) {
    x ^= x * 0x3D20ADEAu;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526C56u;
    return x ^ x * 0x53A22864u;
}

/// The second Sobol dimension, bits reversed: the index times Pascal's triangle modulo 2.
INLINE u32 second_sobol_reversed(u32 index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0F0F0F0Fu;
    index ^= index >> 8 & 0x00FF00FFu;
    return index ^ index >> 16;
}

ONE_COPY Vec2 scrambled_sobol(u32 reversed_index, u32 seed) {
    u32 index = reverse_bits(scramble_reversed(reversed_index, seed));
    u32 x_seed = hash(seed), y_seed = x_seed * 0x2C1B3C6Du + seed;
    return {unit_float(reverse_bits(scramble_reversed(index, x_seed))),
            unit_float(reverse_bits(scramble_reversed(second_sobol_reversed(index), y_seed)))};
}

/// Its numbers depend only on the seed, the pixel and the sample's index.
struct Sampler {
    u32 pixel_seed;
    u32 reversed_index;

    static INLINE Sampler start(u32 seed, u32 x, u32 y, u32 index) {
        return {hash(hash(x | y << 16) + seed), reverse_bits(index)};
    }

    INLINE u32 seed_for(u32 vertex, Decision decision) const {
        return hash(pixel_seed, vertex * 3 + u32(decision));
    }

    INLINE Vec2 pair(u32 vertex, Decision decision) const {
        return scrambled_sobol(reversed_index, seed_for(vertex, decision));
    }

    /// Unstratified bits, for decisions whose number is not known beforehand.
    INLINE u32 noise(u32 vertex) const { return hash(pixel_seed + vertex, hash(reversed_index)); }
};

/// Decides an event of this probability with `u`, and stretches `u` back over [0, 1), so that it
/// serves the next decision too and keeps its stratification.
INLINE bool decide(float& u, float probability) {
    bool happens = u < probability;
    u = min((happens ? u : u - probability) / (happens ? probability : 1 - probability), BELOW_ONE);
    return happens;
}

}  // namespace weft
