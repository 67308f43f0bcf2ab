// From radiance to the pixels of a screen.
#pragma once

#include "abi/post.h"

namespace weft {

INLINE float encode_srgb(float linear) {
    linear = saturate(linear);
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

INLINE void display(const DisplayArguments& arguments, u32 index) {
    Vec4 color = arguments.color[index];
    Rgb exposed = xyz(color) * (color.w > 0 ? arguments.exposure / color.w : 0);
    auto byte = [](float value) { return u32(value * 255 + 0.5f); };
    arguments.display[index] = byte(encode_srgb(exposed.x)) | byte(encode_srgb(exposed.y)) << 8 |
                               byte(encode_srgb(exposed.z)) << 16 | byte(color.w) << 24;
    auto word = [](float value) { return u64(value * 65535 + 0.5f); };
    arguments.display16[index] = word(encode_srgb(exposed.x)) | word(encode_srgb(exposed.y)) << 16 |
                                 word(encode_srgb(exposed.z)) << 32 | word(color.w) << 48;
}

}  // namespace weft
