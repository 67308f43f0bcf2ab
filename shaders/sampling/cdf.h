// Sampling a piecewise constant distribution.
#pragma once

#include "abi/light.h"

namespace weft {

INLINE Word bucket_of(Real u, u32 cells) { return min(Word(u * float(cells)), cells - 1); }

/// A cell at or, mostly, just before the one that `sample_cdf` picks.
INLINE Word guess_cell(const Stored<CdfEntry>* cdf, Word first, u32 cells, Real u) {
    return gather(cdf, first + bucket_of(u, cells)).guide;
}

/// Picks one of the `cells` from entry `first` on with `u`, and stretches `u` back over [0, 1).
INLINE Word sample_cdf(const Stored<CdfEntry>* cdf, Word first, u32 cells, Real& u) {
    auto entry = [&](Word index) { return gather(cdf, first + index); };
    Word bucket = bucket_of(u, cells);
    Word low = entry(bucket).guide, high = entry(bucket + 1).guide;
    for (Bool open; any(open = low < high);) {
        Word middle = (low + high + 1) >> 1;
        Bool below = entry(middle).cumulative <= u;
        low = select(open && below, middle, low);
        high = select(open && !below, middle - 1, high);
    }
    Real start = entry(low).cumulative;
    u = clamp((u - start) / (entry(low + 1).cumulative - start), 0.0f, BELOW_ONE);
    return low;
}

}  // namespace weft
