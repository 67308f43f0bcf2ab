// `Real`, `Word` and `Bool` in vector registers, with the arithmetic of plain numbers.
#pragma once

#include <type_traits>

#include "platform/lanes.h"

#ifdef WEFT_AVX512
#include "platform/avx512.h"
#else
#include "platform/avx2.h"
#endif

namespace weft {

template <class T, class... Among>
using IfOneOf = std::enable_if_t<(std::is_same_v<T, Among> || ...)>;

struct Bool {
    Mask lanes;

    Bool() = default;
    INLINE Bool(Mask mask) : lanes(mask) {}
    INLINE Bool(bool value) : lanes(Mask{} - value) {}
};

struct Real;

struct Word {
    Words lanes;

    Word() = default;
    INLINE Word(Words words) : lanes(words) {}
    template <class T, class = IfOneOf<T, u32, i32, u16>>
    INLINE Word(T value) : lanes(Words{} + u32(value)) {}
    /// Conversions hold below 2^31.
    INLINE explicit Word(Real x);
};

struct Real {
    Floats lanes;

    Real() = default;
    INLINE Real(Floats floats) : lanes(floats) {}
    template <class T, class = IfOneOf<T, float, i32>>
    INLINE Real(T value) : lanes(spread(float(value))) {}
    INLINE explicit Real(Word x) : lanes(__builtin_convertvector(Mask(x.lanes), Floats)) {}
};

INLINE Word::Word(Real x) : lanes(Words(to_integers(x.lanes))) {}

#define WEFT_ARITHMETIC(Type, op)                                          \
    INLINE Type operator op(Type a, Type b) { return a.lanes op b.lanes; } \
    INLINE void operator op## = (Type & a, Type b) { a.lanes = a.lanes op b.lanes; }
#define WEFT_COMPARISON(op)                                                \
    INLINE Bool operator op(Real a, Real b) { return a.lanes op b.lanes; } \
    INLINE Bool operator op(Word a, Word b) { return a.lanes op b.lanes; }

WEFT_ARITHMETIC(Real, +)
WEFT_ARITHMETIC(Real, -)
WEFT_ARITHMETIC(Real, *)
WEFT_ARITHMETIC(Real, /)
WEFT_ARITHMETIC(Word, +)
WEFT_ARITHMETIC(Word, -)
WEFT_ARITHMETIC(Word, *)
WEFT_ARITHMETIC(Word, &)
WEFT_ARITHMETIC(Word, |)
WEFT_ARITHMETIC(Word, ^)
WEFT_COMPARISON(<)
WEFT_COMPARISON(<=)
WEFT_COMPARISON(>)
WEFT_COMPARISON(>=)
WEFT_COMPARISON(==)
WEFT_COMPARISON(!=)

#undef WEFT_ARITHMETIC
#undef WEFT_COMPARISON

INLINE Real operator-(Real a) { return -a.lanes; }
INLINE Word operator<<(Word a, u32 bits) { return a.lanes << bits; }
INLINE Word operator>>(Word a, u32 bits) { return a.lanes >> bits; }

// Both sides are always evaluated.
INLINE Bool operator&&(Bool a, Bool b) { return a.lanes & b.lanes; }
INLINE Bool operator||(Bool a, Bool b) { return a.lanes | b.lanes; }
INLINE Bool operator!(Bool a) { return ~a.lanes; }
INLINE Bool operator!=(Bool a, Bool b) { return a.lanes ^ b.lanes; }
INLINE Bool operator==(Bool a, Bool b) { return !(a != b); }

INLINE Word bits_of(Real x) { return Words(x.lanes); }
INLINE Real float_of(Word bits) { return Floats(bits.lanes); }

INLINE Word reverse_bits(Word x) {
    Words nibbles = in_each_quad(0x0E060A020C040800, 0x0F070B030D050901);
    Words bytes = look_up_bytes(x.lanes, in_each_quad(0x0405060700010203, 0x0C0D0E0F08090A0B));
    return look_up_bytes(nibbles, bytes & 0x0F0F0F0Fu) << 4 |
           look_up_bytes(nibbles, bytes >> 4 & 0x0F0F0F0Fu);
}

// The C library's names would otherwise be hidden by those below.
using ::copysignf, ::fabsf, ::sqrtf;

INLINE Real min(Real a, Real b) { return min(a.lanes, b.lanes); }
INLINE Real max(Real a, Real b) { return max(a.lanes, b.lanes); }
INLINE Word min(Word a, Word b) { return a.lanes < b.lanes ? a.lanes : b.lanes; }
INLINE Real sqrtf(Real x) { return square_root(x.lanes); }
INLINE Real inverse_sqrt(Real x) { return 1 / sqrtf(x); }
INLINE Real round_down(Real x) { return round_down(x.lanes); }
INLINE Real fabsf(Real x) { return float_of(bits_of(x) & 0x7FFFFFFFu); }
INLINE Real copysignf(Real size, Real sign) {
    return float_of(bits_of(fabsf(size)) | (bits_of(sign) & 0x80000000u));
}
INLINE Real multiply_add(Real a, Real b, Real c) { return multiply_add(a.lanes, b.lanes, c.lanes); }
INLINE Real rounded_product(Real a, Real b) { return a * b; }

INLINE Real select(Bool condition, Real first, Real second) {
    return blend(condition.lanes, first.lanes, second.lanes);
}

}  // namespace weft
