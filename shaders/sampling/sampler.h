// An Owen-scrambled Sobol sampler (Burley 2020, "Practical Hash-based Owen Scrambling").
//
// Every decision on a path draws from its own shuffled and scrambled copy of the first Sobol
// dimensions. Each aligned run of 2^k sample indices is therefore well stratified by itself. The
// shuffles of neighbouring vertices are matched, so that their decisions are stratified jointly
// too.
#pragma once

#include "math/vector.h"
#include "sampling/hash.h"
#include "sampling/shuffles.h"

namespace weft {

/// The decisions at one vertex of a path; `Count` must stay last. The camera is vertex 0.
enum class Decision : u32 { Direction, Light, Material, Count };

/// A hash in which each bit depends only on those below it: on reversed bits, an Owen scramble
/// (constants: Vegdahl 2021, "Building a Better LK Hash").
INLINE Word scramble_reversed(Word x, Word seed) {
    x ^= x * 0x3D20ADEAu;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526C56u;
    return x ^ x * 0x53A22864u;
}

/// The second Sobol dimension, bits reversed: the index times Pascal's triangle modulo 2.
INLINE Word second_sobol_reversed(Word index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0F0F0F0Fu;
    index ^= index >> 8 & 0x00FF00FFu;
    return index ^ index >> 16;
}

/// A group of vertices shares a random order of the samples, which each decision shuffles again.
ONE_COPY Vec2 scrambled_sobol(Word reversed_index, Word pixel_seed, Word vertex, u32 decision) {
    constexpr u32 DECISIONS = u32(Decision::Count);
    static_assert(DECISIONS == SHUFFLED_DECISIONS);
    Word group_seed = pixel_seed + (vertex >> 2) * 0x9E3779B9u;
    Word seed = hash(pixel_seed, vertex * DECISIONS + decision);
    Word index = shuffle(reverse_bits(scramble_reversed(reversed_index, group_seed)), vertex & 3,
                         decision, seed);
    Word x_seed = hash(seed), y_seed = x_seed * 0x2C1B3C6Du + seed;
    return {unit_float(reverse_bits(scramble_reversed(index, x_seed))),
            unit_float(reverse_bits(scramble_reversed(second_sobol_reversed(index), y_seed)))};
}

/// The first of those two dimensions, in a random order of its own.
INLINE Real scrambled_van_der_corput(Word reversed_index, Word seed) {
    Word index = reverse_bits(scramble_reversed(reversed_index, seed));
    return unit_float(reverse_bits(scramble_reversed(index, hash(seed))));
}

/// The bits of a ray's seed that act as a reversed sample index. The others choose the scrambling.
constexpr u32 SEED_INDEX_BITS = 0xFFFF0000u;

/// Its numbers depend only on the seed, the pixel and the sample's index.
struct Sampler {
    Word pixel_seed;
    Word reversed_index;

    static INLINE Sampler start(u32 seed, Word x, Word y, Word index) {
        return {hash(hash(x | y << 16) + seed), reverse_bits(index)};
    }

    /// A sampler with other numbers, which are stratified just as well.
    INLINE Sampler branch(Word salt) const {
        return {hash(pixel_seed, salt | 1u << 31), reversed_index};
    }

    INLINE Vec2 pair(Word vertex, Decision decision) const {
        return scrambled_sobol(reversed_index, pixel_seed, vertex, u32(decision));
    }

    /// The numbers that hold for a whole path: x for its time, and y for its wavelength. The camera
    /// has no material, which leaves that decision free.
    INLINE Vec2 moment() const { return pair(0, Decision::Material); }

    /// Bits from which `scrambled_van_der_corput` draws numbers that are stratified within the
    /// pixel.
    INLINE Word stratified_bits() const {
        Word scrambling = hash(pixel_seed, reversed_index & ~SEED_INDEX_BITS);
        return (reversed_index & SEED_INDEX_BITS) | (scrambling & ~SEED_INDEX_BITS);
    }

    /// Unstratified bits, for decisions whose number is not known beforehand.
    INLINE Word random_bits(Word vertex) const {
        return hash(pixel_seed + vertex, hash(reversed_index));
    }
};

/// Decides an event of this probability with `u`, and stretches `u` back over [0, 1), so that it
/// serves the next decision too and keeps its stratification.
INLINE Bool decide(Real& u, Real probability) {
    Bool happens = u < probability;
    u = min(select(happens, u, u - probability) / select(happens, probability, 1 - probability),
            BELOW_ONE);
    return happens;
}

}  // namespace weft
