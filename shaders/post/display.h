// From a frame's planes to the pixels of a screen.
#pragma once

#include "post/transforms.h"
#include "sampling/hash.h"

namespace weft {

/// From dark blue through purple and orange to pale yellow, ever lighter.
INLINE Rgb heat(float share) {
    float at = saturate(share) * 4;
    Rgb color = lerp(Rgb{0.02f, 0.02f, 0.15f}, {0.33f, 0.08f, 0.50f}, saturate(at));
    color = lerp(color, {0.75f, 0.20f, 0.38f}, saturate(at - 1));
    color = lerp(color, {0.98f, 0.55f, 0.10f}, saturate(at - 2));
    return lerp(color, {1.00f, 0.98f, 0.70f}, saturate(at - 3));
}

INLINE Rgb object_color(u32 object) {
    if (object == 0) return splat(0);
    u32 bits = hash(object);
    Rgb random = {float(bits & 255), float(bits >> 8 & 255), float(bits >> 16 & 255)};
    return splat(0.2f) + random * (0.8f / 255);
}

INLINE float on_scale(const Survey& survey, float value) {
    return saturate((log2f(value) - survey.low) / (survey.high - survey.low));
}

/// Exposed and transformed, with straight alpha. A backdrop is not light, and keeps its colour.
INLINE Vec4 shown_picture(const DisplayArguments& arguments, const Vec4* picture, u32 index) {
    Vec4 color = load(picture + index);
    float exposure = exp2f(arguments.survey ? arguments.survey->stops : arguments.stops);
    Rgb exposed = xyz(color) * (color.w > 0 ? exposure / color.w : 0);
    Rgb shown = transform_view(arguments.transform, exposed);
    float backdrop = arguments.snapshot.backdrop[index];
    if (backdrop > 0) shown = lerp(shown, transform_view(TRANSFORM_SRGB, xyz(color)), backdrop);
    return with_w(shown, color.w);
}

/// The views of what is not light. They are opaque.
INLINE Rgb shown_data(const DisplayArguments& arguments, u32 index) {
    const SnapshotView& snapshot = arguments.snapshot;
    Vec4 details = snapshot.details[index];
    switch (arguments.view) {
        case VIEW_ALBEDO:
            return each_channel(xyz(snapshot.albedo[index]), encode_srgb);
        case VIEW_NORMAL:
            return xyz(snapshot.normal[index]) * 0.5f + splat(0.5f);
        case VIEW_DEPTH:
            return splat(details.w > 0 ? 1 - 0.85f * on_scale(*arguments.survey, details.w) : 0);
        case VIEW_OBJECT_ID:
            return object_color(u32(details.z));
        case VIEW_SAMPLE_COUNT:
            return heat(on_scale(*arguments.survey, fabsf(details.x)));
        case VIEW_ERROR:
            return heat(1 + log10f(max(details.y, 1e-3f)) / 3);
        default: {
            Vec4 shown = shown_picture(arguments, snapshot.color, index);
            Rgb grey = splat(luminance(xyz(shown)) * shown.w * 0.6f);
            return details.x > 0 ? lerp(grey, {1, 0.35f, 0.05f}, 0.7f) : grey;
        }
    }
}

/// Where between two codes a value rounds up. The R2 sequence (Roberts 2018) spreads that evenly
/// over any patch of pixels. It stays clear of 0 and 1, so that a value on a code keeps it.
INLINE float dither_threshold(u32 x, u32 y) {
    return 0.02f + 0.96f * unit_float(x * 0xC13FA9A9u + y * 0x91E10DA5u);
}

INLINE u32 quantize(float value, float top, float threshold) {
    return u32(saturate(value) * top + threshold);
}

INLINE void display(const DisplayArguments& arguments, u32 index) {
    u32 y = index / arguments.snapshot.width, x = index - y * arguments.snapshot.width;
    const Vec4* picture = x < arguments.split ? arguments.snapshot.color : arguments.picture;
    Vec4 shown = arguments.view == VIEW_PICTURE ? shown_picture(arguments, picture, index)
                                                : with_w(shown_data(arguments, index), 1);
    if (arguments.display) {
        float threshold =
            arguments.dither ? dither_threshold(arguments.left + x, arguments.top + y) : 0.5f;
        auto byte = [&](float value) { return quantize(value, 255, threshold); };
        arguments.display[index] = byte(shown.x) | byte(shown.y) << 8 | byte(shown.z) << 16 |
                                   quantize(shown.w, 255, 0.5f) << 24;
    }
    if (arguments.display16) {
        auto word = [](float value) { return u64(quantize(value, 65535, 0.5f)); };
        arguments.display16[index] =
            word(shown.x) | word(shown.y) << 16 | word(shown.z) << 32 | word(shown.w) << 48;
    }
    if (arguments.rgb) arguments.rgb[index] = xyz(arguments.picture[index]);
}

}  // namespace weft
