// Integer hashes.
#pragma once

#include "math/scalar.h"

namespace weft {

/// A bijection in which every input bit affects every output bit (constants: Wellons's search).
INLINE Word hash(Word x) {
    x = (x ^ x >> 16) * 0x21F0AAADu;
    x = (x ^ x >> 15) * 0x735A2D97u;
    return x ^ x >> 15;
}

INLINE Word hash(Word a, Word b) { return hash(a ^ (b * 0x9E3779B9u + 0x7F4A7C15u)); }

/// The top bits as a number in [0, 1).
INLINE Real unit_float(Word bits) { return Real(bits >> 8) * (1.0f / 16777216); }

}  // namespace weft
