// A layer of the network in single precision, for GPUs without tensor cores.
#pragma once

#include "neural/quads.h"

namespace weft {

/// Each thread sums one group of outputs for 2×2 pixels.
INLINE void convolve(const ConvolutionArguments& layer, u32 thread) {
    u32 across = halved(layer.width), quads = across * halved(layer.height);
    u32 group = thread / quads, left = thread % across * 2, top = thread % quads / across * 2;
    u32 side = 2 * layer.radius + 1;
    const Vec4* weights =
        static_cast<const Vec4*>(layer.weights) + first_block(layer, group, 0) * BLOCK_WEIGHTS / 4;
    Channels sums[4] = {};
    ROLLED for (u32 block = 0; block < layer.input_groups * side * side; ++block) {
        ChannelGroup inputs[4] = {};
        UNROLL for (u32 corner = 0; corner < 4; ++corner) {
            u32 x = left + corner % 2 + block % side - layer.radius;
            u32 y = top + corner / 2 + block / side % side - layer.radius;
            if (x >= layer.width || y >= layer.height) continue;
            inputs[corner] = load(layer.input + place_of(layer, block / (side * side), x, y));
        }
        UNROLL for (u32 i = 0; i < BLOCK_WEIGHTS; i += 4) {
            Vec4 four = load(weights++);
            UNROLL for (u32 corner = 0; corner < 4; ++corner) {
                float input = from_half(inputs[corner].halves[i / GROUP_CHANNELS]);
                float* sum = sums[corner].values + i % GROUP_CHANNELS;
                sum[0] += input * four.x;
                sum[1] += input * four.y;
                sum[2] += input * four.z;
                sum[3] += input * four.w;
            }
        }
    }
    finish_quad(layer, group, left, top, [&](u32 corner) { return sums[corner]; });
}

}  // namespace weft
