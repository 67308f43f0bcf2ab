// What goes into the filter and what comes out: the light on surfaces, and a catcher's shadow.
#pragma once

#include "post/filter.h"
#include "post/mixed_pixel.h"

namespace weft {

/// Added to the albedo, for the coat that shines even on black.
constexpr float ALBEDO_FLOOR = 0.05f;
/// What smoothing removed is taken for noise up to this many times the variance.
constexpr float RESIDUAL_TOLERANCE = 2;
/// With fewer samples, a patch may have missed its rare bright paths, and look darker and surer
/// than it is.
constexpr float TRUSTED_SAMPLES = 64;
/// The weight of each adjacent pixel in hiding the ragged edges that one sample leaves. It
/// falls with the samples, and is gone after 16.
constexpr float EDGE_SOFTENING = 0.25f;

INLINE void leave_out(const FilterArguments& arguments, u32 index) {
    arguments.guides[index] = {{0, 0, 0}, LEFT_OUT};
    arguments.target[index] = {0, 0, 0, 0};
}

/// A pixel's radiance is its signal times `tint` times `cover`.
struct Modulation {
    Rgb tint;
    /// 0 for a pixel that the filter leaves out: the background, which has next to no noise.
    float cover;
};

INLINE Modulation modulation_at(const SnapshotView& snapshot, u32 index) {
    Rgb albedo = xyz(load(snapshot.albedo + index));
    float cover = snapshot.normal[index].w > 0 ? 1 : 0;
    if (snapshot.cover && cover > 0) {
        Vec2 shares = snapshot.cover[index];
        cover = shares.x;
        if (cover > 0) albedo = albedo / (shares.x + shares.y);
    }
    return {albedo + splat(ALBEDO_FLOOR), cover};
}

INLINE void gather_light(const FilterArguments& arguments, u32 thread) {
    const SnapshotView& snapshot = arguments.snapshot;
    FilterPixel pixel(snapshot, thread);
    Modulation modulation = modulation_at(snapshot, pixel.index);
    if (modulation.cover == 0) return leave_out(arguments, pixel.index);
    Rgb divisor = modulation.tint * modulation.cover;
    Vec4 albedo = load(snapshot.albedo + pixel.index);
    arguments.guides[pixel.index] = pack_guide(guide_at(snapshot, pixel, xyz(albedo)));
    arguments.target[pixel.index] = with_w(xyz(load(snapshot.color + pixel.index)) / divisor,
                                           albedo.w / square(luminance(divisor)));
}

/// Where the smoothed picture is further from the samples than their variance allows, it has lost
/// detail, and they are mixed back in as a Wiener filter would. So it fades out as they converge.
INLINE void resolve_light(const FilterArguments& arguments, u32 thread) {
    const SnapshotView& snapshot = arguments.snapshot;
    FilterPixel pixel(snapshot, thread);
    Vec4 raw = load(snapshot.color + pixel.index);
    Modulation own = modulation_at(snapshot, pixel.index);
    if (own.cover == 0) {
        arguments.target[pixel.index] = raw;
        return;
    }
    Rgb smoothed = xyz(load(arguments.source + pixel.index)) * own.tint;
    float own_luminance = luminance(smoothed);
    float residual = square(own_luminance * own.cover - luminance(xyz(raw)));
    float variance = snapshot.albedo[pixel.index].w, total = 1;
    float count = max(fabsf(snapshot.details[pixel.index].x), 1.0f);
    float softening = EDGE_SOFTENING / count * falloff(count / 4 - 0.25f);
    MixedPixel mixed = {{smoothed, own.tint, load(snapshot.normal + pixel.index)}, count, variance};
    each_neighbour<1>(snapshot, pixel, 1, [&](u32 index, i32 spread) INLINED {
        Modulation modulation = modulation_at(snapshot, index);
        if (modulation.cover == 0) return;
        Rgb other = xyz(load(arguments.source + index)) * modulation.tint;
        residual += square(luminance(other * modulation.cover - xyz(load(snapshot.color + index))));
        variance += snapshot.albedo[index].w;
        // A brighter neighbour gives no more than an equal one would, so that lamps do not swell.
        float weight = softening / float(spread) * min(own_luminance / luminance(other), 1.0f);
        smoothed += other * weight;
        total += weight;
        mixed.add({other, modulation.tint, load(snapshot.normal + index)}, spread);
    });
    smoothed += xyz(mixed.borrowed());
    total += mixed.borrowed().w;
    float restored = variance < 0 ? 0 : max(1 - RESIDUAL_TOLERANCE * variance / residual, 0.0f);
    restored *= square(count) / (square(count) + square(TRUSTED_SAMPLES));
    Rgb light = lerp(smoothed * (own.cover / total), xyz(raw), restored);
    arguments.target[pixel.index] = with_w(light, raw.w);
}

/// The signal is the share of the catcher's light that is blocked.
INLINE void gather_shadow(const FilterArguments& arguments, u32 thread) {
    const SnapshotView& snapshot = arguments.snapshot;
    FilterPixel pixel(snapshot, thread);
    Vec2 cover = snapshot.cover[pixel.index];
    if (cover.y == 0) return leave_out(arguments, pixel.index);
    float shadow = saturate((snapshot.color[pixel.index].w - cover.x) / cover.y);
    // Each sample is lit or not. A few that all agree do not prove that the next would.
    float samples = cover.y * fabsf(snapshot.details[pixel.index].x);
    float chance = (shadow * samples + 0.5f) / (samples + 1);
    arguments.guides[pixel.index] = pack_guide(guide_at(snapshot, pixel, splat(0)));
    arguments.target[pixel.index] = with_w(splat(shadow), chance * (1 - chance) / samples);
}

INLINE void resolve_shadow(const FilterArguments& arguments, u32 index) {
    const SnapshotView& snapshot = arguments.snapshot;
    Vec2 cover = snapshot.cover[index];
    // A network lets a little light spill onto pixels where no surface is.
    Rgb light = cover.x > 0 ? xyz(arguments.target[index]) : splat(0);
    float alpha = cover.y > 0 ? saturate(cover.x + cover.y * arguments.source[index].x)
                              : snapshot.color[index].w;
    arguments.target[index] = with_w(light, alpha);
}

}  // namespace weft
