// What the single-precision convolutions share: they work on quads of 2×2 pixels.
#pragma once

#include "neural/channels.h"

namespace weft {

constexpr u32 BLOCK_WEIGHTS = GROUP_CHANNELS * GROUP_CHANNELS;

/// Turns the sums of the 2×2 pixels from this one on into outputs. `sums_at(corner)` has them.
template <class Sums>
INLINE void finish_quad(const ConvolutionArguments& layer, u32 group, u32 left, u32 top,
                        Sums sums_at) {
    u32 coarse = coarse_place_of(layer, group, left, top);
    Channels added = layer.carried ? Channels::at(layer.carried + coarse) : Channels{};
    added.add(layer.biases + group * GROUP_CHANNELS);
    Channels greatest = {};
    UNROLL for (u32 corner = 0; corner < 4; ++corner) {
        u32 x = left + corner % 2, y = top + corner / 2;
        if (x >= layer.width || y >= layer.height) continue;
        Channels output = sums_at(corner);
        output.add(added.values);
        if (layer.radius) output.raise_to({});
        output.store(layer.output + place_of(layer, group, x, y));
        greatest.raise_to(output);
    }
    if (layer.pooled) greatest.store(layer.pooled + coarse);
}

}  // namespace weft
