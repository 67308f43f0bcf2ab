// The network's activations, which are stored as half floats and computed with as floats.
#pragma once

#include "abi/neural.h"

namespace weft {

#if WEFT_GPU

INLINE float from_half(u16 half) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}

INLINE u16 to_half(float value) {
    u16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
}

#else

// Multiplying moves the exponent from one format's bias to the other's. There are no branches, so
// that loops over channels become vector instructions.
INLINE float from_half(u16 half) {
    return float_of(u32(half & 0x8000) << 16 | u32(half & 0x7FFF) << 13) * 0x1p112f;
}

INLINE u16 to_half(float value) {
    u32 bits = bits_of(value * 0x1p-112f);
    return u16((bits >> 16 & 0x8000) | min(((bits & 0x7FFFFFFF) + 0x1000) >> 13, 0x7BFFu));
}

#endif

struct Channels {
    float values[GROUP_CHANNELS];

    static INLINE Channels at(const ChannelGroup* place) {
        const ChannelGroup& group = load(place);
        Channels channels;
#ifdef WEFT_AVX512
        store_vector(channels.values, _mm512_cvtph_ps(load_vector<__m256i>(&group)));
#else
        for (u32 i = 0; i < GROUP_CHANNELS; ++i) channels.values[i] = from_half(group.halves[i]);
#endif
        return channels;
    }

    INLINE void store(ChannelGroup* place) const {
#ifdef WEFT_AVX512
        store_vector(place,
                     _mm512_cvtps_ph(load_vector<Floats>(values), _MM_FROUND_TO_NEAREST_INT));
#else
        ChannelGroup group;
        for (u32 i = 0; i < GROUP_CHANNELS; ++i) group.halves[i] = to_half(values[i]);
        *place = group;
#endif
    }

    INLINE void add(const float* others) {
        for (u32 i = 0; i < GROUP_CHANNELS; ++i) values[i] += others[i];
    }

    INLINE void raise_to(const Channels& others) {
        for (u32 i = 0; i < GROUP_CHANNELS; ++i) values[i] = max(values[i], others.values[i]);
    }
};

/// The width or the height of the next coarser level.
INLINE u32 halved(u32 length) { return (length + 1) / 2; }

/// Where a pixel's group of channels lies in a layer's input or output.
INLINE u32 place_of(const ConvolutionArguments& layer, u32 group, u32 x, u32 y) {
    return (group * layer.height + y) * layer.width + x;
}

/// The same at half the resolution.
INLINE u32 coarse_place_of(const ConvolutionArguments& layer, u32 group, u32 x, u32 y) {
    return (group * halved(layer.height) + y / 2) * halved(layer.width) + x / 2;
}

/// Counts the blocks of weights that come before those between these two groups.
INLINE u32 first_block(const ConvolutionArguments& layer, u32 output_group, u32 input_group) {
    return (output_group * layer.input_groups + input_group) * (layer.radius ? 9 : 1);
}

}  // namespace weft
