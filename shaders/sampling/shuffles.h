// Reorders a pixel's samples for each decision. Every order keeps aligned runs of 2^k indices
// together, so the decision's own points are as even as ever. But unlike random orders, these also
// spread the samples over the space of several decisions, such as a bounce and the next light.
#pragma once

#include "math/scalar.h"

namespace weft {

/// There is one for each decision at each of four vertices in a row.
constexpr u32 SHUFFLED_DECISIONS = 3, SHUFFLES = 4 * SHUFFLED_DECISIONS;
/// Runs of up to 2^12 samples are spread jointly.
constexpr u32 SHUFFLE_BITS = 12;

/// What each bit of an index adds, modulo 2. `scripts/fit_shuffles.py` prints the rows.
constexpr u32 SHUFFLE_COLUMNS[SHUFFLES][SHUFFLE_BITS] = {
    {1, 2, 6, 14, 29, 57, 66, 148, 458, 523, 1484, 3455},
    {1, 3, 7, 14, 17, 50, 112, 231, 495, 757, 1319, 3914},
    {1, 2, 5, 9, 25, 48, 70, 152, 424, 753, 1662, 2997},
    {1, 3, 4, 13, 27, 63, 80, 213, 450, 929, 1710, 2282},
    {1, 2, 4, 13, 20, 34, 125, 250, 335, 945, 1665, 3440},
    {1, 2, 4, 10, 22, 40, 79, 232, 409, 972, 1282, 3672},
    {1, 3, 6, 8, 16, 55, 81, 144, 309, 520, 1067, 2269},
    {1, 3, 7, 10, 28, 42, 88, 216, 447, 769, 1540, 3142},
    {1, 3, 6, 10, 17, 47, 71, 250, 411, 708, 1136, 2167},
    {1, 2, 5, 15, 25, 61, 111, 236, 416, 535, 1058, 2370},
    {1, 2, 7, 14, 31, 34, 85, 231, 436, 733, 1987, 2728},
    {1, 2, 7, 13, 28, 61, 108, 180, 477, 859, 1462, 3850},
};

#ifdef WEFT_MANY_PATHS

/// For each decision and bit, the four vertices' columns as one vector. Picking among a register's
/// lanes is quicker than reading memory for each.
struct ShuffleVectors {
    u32 columns[SHUFFLED_DECISIONS][SHUFFLE_BITS][WIDTH] = {};

    constexpr ShuffleVectors() {
        for (u32 i = 0; i < SHUFFLES; ++i) {
            for (u32 bit = 0; bit < SHUFFLE_BITS; ++bit)
                columns[i % SHUFFLED_DECISIONS][bit][i / SHUFFLED_DECISIONS] =
                    SHUFFLE_COLUMNS[i][bit];
        }
    }
};

constexpr ShuffleVectors SHUFFLE_VECTORS;

INLINE Word shuffle_within_run(Word index, Word vertex, u32 decision) {
    Word within = 0u;
    UNROLL for (u32 bit = 0; bit < SHUFFLE_BITS; ++bit) {
        Words columns = load_vector<Words>(SHUFFLE_VECTORS.columns[decision][bit]);
        Word column = Word(permute(columns, vertex.lanes));
        within = select(has_bits(index, 1 << bit), within ^ column, within);
    }
    return within;
}

#else

constexpr u32 HALF_SHUFFLE = 1 << SHUFFLE_BITS / 2;

/// For each shuffle and each value of half an index: what the low half adds, and from bit 16 what
/// the high half does.
struct ShuffleTables {
    u32 entries[SHUFFLES * HALF_SHUFFLE] = {};

    constexpr ShuffleTables() {
        for (u32 i = 0; i < SHUFFLES * HALF_SHUFFLE; ++i) {
            const u32* columns = SHUFFLE_COLUMNS[i / HALF_SHUFFLE];
            for (u32 bit = 0; bit < SHUFFLE_BITS / 2; ++bit) {
                if (i >> bit & 1)
                    entries[i] ^= columns[bit] | columns[bit + SHUFFLE_BITS / 2] << 16;
            }
        }
    }
};

constexpr ShuffleTables SHUFFLE_TABLES;

INLINE Word shuffle_within_run(Word index, Word vertex, u32 decision) {
    Word which = vertex * SHUFFLED_DECISIONS + decision;
    auto entry = [&](Word half) {
        return gather(SHUFFLE_TABLES.entries, which * HALF_SHUFFLE + (half & (HALF_SHUFFLE - 1)));
    };
    return (entry(index) & 0xFFFF) ^ entry(index >> SHUFFLE_BITS / 2) >> 16;
}

#endif

/// `vertex` is below 4. The seed moves the result at random, and each run differently.
INLINE Word shuffle(Word index, Word vertex, u32 decision, Word seed) {
    Word within = shuffle_within_run(index, vertex, decision);
    Word run = index >> SHUFFLE_BITS;
    return (run << SHUFFLE_BITS | within) ^ seed ^ (run * (seed | 1)) >> (32 - SHUFFLE_BITS);
}

}  // namespace weft
