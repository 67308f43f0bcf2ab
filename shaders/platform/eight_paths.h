// The types of `varying.h` for eight paths at a time. `one_path.h` says what each function does.
//
// A struct of varying members is a row of registers, and one path's part of it in memory is a row
// of as many words. Reading and writing eight of those is a transposition.
#pragma once

#include "platform/eight_functions.h"

namespace weft {

constexpr u32 WIDTH = LANES;
constexpr u32 VECTOR_ALIGNMENT = sizeof(Real);

template <class T>
constexpr u32 WORDS_IN = sizeof(T) / sizeof(Real);

template <class T>
INLINE Floats& register_of(T& value, u32 index) {
    return reinterpret_cast<Floats*>(&value)[index];
}

template <class T>
struct Stored {
    float words[WORDS_IN<T>];

    /// The same for every path.
    INLINE operator T() const {
        T value;
        FULLY_UNROLL for (u32 i = 0; i < WORDS_IN<T>; ++i) register_of(value, i) = spread(words[i]);
        return value;
    }
};

INLINE bool any(Bool condition) { return bits_of(condition.lanes) != 0; }
INLINE bool all(Bool condition) { return bits_of(condition.lanes) == (1 << WIDTH) - 1; }

/// `T` must have only varying members.
template <class T, class = std::enable_if_t<alignof(T) == VECTOR_ALIGNMENT>>
INLINE T select(Bool condition, T first, T second) {
    FULLY_UNROLL for (u32 i = 0; i < WORDS_IN<T>; ++i) {
        Floats& kept = register_of(second, i);
        kept = _mm256_blendv_ps(kept, register_of(first, i), Floats(condition.lanes));
    }
    return second;
}

INLINE u32 lane_of(Word value, u32 lane) { return value.lanes[lane]; }
INLINE bool lane_of(Bool value, u32 lane) { return value.lanes[lane]; }

template <class T>
INLINE u32 member_of(const Stored<T>& stored, Word T::* member) {
    T layout;
    return bits_of(stored.words[&(layout.*member) - reinterpret_cast<Word*>(&layout)]);
}

template <class T>
INLINE auto common(T value) {
    return lane_of(value, 0);
}

INLINE bool agree(Bool choice, Bool& present) {
    present = present && choice == common(choice);
    return common(choice);
}

template <class Function>
INLINE auto from_lanes(Function f) {
    if constexpr (std::is_same_v<decltype(f(0)), float>) {
        return Real(Floats{f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)});
    } else {
        return Word(Words{f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)});
    }
}

/// Transposes the 4×4 matrices in the low and in the high halves.
INLINE void transpose_halves(Floats (&rows)[4]) {
    Floats a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    Floats c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(a, c, 0x44);
    rows[1] = _mm256_shuffle_ps(a, c, 0xEE);
    rows[2] = _mm256_shuffle_ps(b, d, 0x44);
    rows[3] = _mm256_shuffle_ps(b, d, 0xEE);
}

// The varying type of what a pointer points to. Only for `decltype`.
template <class T>
T varying_at(const Stored<T>*);
Real varying_at(const float*);
Word varying_at(const u32*);

template <class Where>
INLINE auto recall(Where where) {
    decltype(varying_at(where(0))) value;
    constexpr u32 WORDS = WORDS_IN<decltype(value)>;
    const float* from[WIDTH];
    UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) from[lane] =
        reinterpret_cast<const float*>(where(lane));
    FULLY_UNROLL for (u32 first = 0; first + 4 <= WORDS; first += 4) {
        Floats rows[4];
        UNROLL for (u32 i = 0; i < 4; ++i) rows[i] =
            _mm256_loadu2_m128(from[i + 4] + first, from[i] + first);
        transpose_halves(rows);
        UNROLL for (u32 i = 0; i < 4; ++i) register_of(value, first + i) = rows[i];
    }
    UNROLL for (u32 word = WORDS / 4 * 4; word < WORDS; ++word) {
        register_of(value, word) = from_lanes([&](u32 lane) { return from[lane][word]; }).lanes;
    }
    return value;
}

template <class Where>
INLINE auto fetch(Where where) {
    return recall(where);
}

template <class T, class Where>
INLINE void deposit(Bool chosen, T value, Where where) {
    constexpr u32 WORDS = WORDS_IN<T>;
    // The other paths write here, which is quicker than a branch each.
    float nowhere[WORDS], *to[WIDTH];
    uintptr_t bits = bits_of(chosen.lanes), spare = reinterpret_cast<uintptr_t>(nowhere);
    UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
        uintptr_t step = reinterpret_cast<uintptr_t>(where(lane)) - spare;
        to[lane] = reinterpret_cast<float*>(spare + (step & -(bits >> lane & 1)));
    }
    FULLY_UNROLL for (u32 first = 0; first + 4 <= WORDS; first += 4) {
        Floats rows[4];
        UNROLL for (u32 i = 0; i < 4; ++i) rows[i] = register_of(value, first + i);
        transpose_halves(rows);
        UNROLL for (u32 i = 0; i < 4; ++i)
            _mm256_storeu2_m128(to[i + 4] + first, to[i] + first, rows[i]);
    }
    UNROLL for (u32 word = WORDS / 4 * 4; word < WORDS; ++word) {
        UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) to[lane][word] =
            register_of(value, word)[lane];
    }
}

}  // namespace weft
