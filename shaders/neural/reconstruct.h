// Filters a noisy picture with the kernels that the network predicted, as
// `training/reconstruction.py` does.
//
//   pool_level       averages colour and albedo down a pyramid
//   filter_level     on the way up, mixes 3×3 of a level's pixels with 2×2 of the level below; the
//                    filtered albedo then tells how much texture was lost, which is put back
//   resolve_neural   smooths jagged edges, and mixes the samples back in
#pragma once

#include "neural/safeguards.h"

namespace weft {

// The logits in the first group of each level.
constexpr u32 LOGIT_OWN_TAPS = 0;
constexpr u32 LOGIT_COARSE_TAPS = 9;
constexpr u32 LOGIT_POOLING = 13;
constexpr u32 LOGIT_TEXTURE = 14;
// Those in the second group, which only the finest level has.
constexpr u32 LOGIT_EDGE_TAPS = 0;
constexpr u32 LOGIT_RAW = 9;
constexpr u32 LOGIT_GAIN = 10;

#if WEFT_GPU

INLINE float weight_of(float logit) { return expf(clamp(logit, -20.0f, 20.0f)); }

#else

/// Within 0.01% of the GPU's. Unlike the C library's `expf`, it vectorises.
INLINE float weight_of(float logit) {
    float biased = clamp(logit, -20.0f, 20.0f) * 1.442695f + 127;
    i32 exponent = i32(biased);
    float x = biased - float(exponent);
    return float_of(u32(exponent) << 23) *
           (1 + x * (0.6951169f + x * (0.2276451f + x * 0.0770670f)));
}

#endif

INLINE Channels weights_of(Channels logits) {
    for (float& each : logits.values) each = weight_of(each);
    return logits;
}

INLINE bool contains(const LevelView& level, u32 x, u32 y) {
    return x < level.width && y < level.height;
}

/// A weighted mean of colours, and of their albedos.
struct Mixture {
    Rgb color = splat(0), albedo = splat(0);
    float total = 0;

    INLINE void add(const Vec4* colors, const Vec4* albedos, u32 index, float weight) {
        color += xyz(load(colors + index)) * weight;
        albedo += xyz(load(albedos + index)) * weight;
        total += weight;
    }

    INLINE void store(Vec4* colors, Vec4* albedos, u32 index) const {
        colors[index] = with_w(color / total, 0);
        albedos[index] = with_w(albedo / total, 0);
    }
};

/// `index` is a pixel of the coarser level.
INLINE void pool_level(const PyramidArguments& arguments, u32 index) {
    const LevelView &level = arguments.level, &coarser = arguments.coarser;
    Mixture mixture;
    UNROLL for (u32 corner = 0; corner < 4; ++corner) {
        u32 x = index % coarser.width * 2 + corner % 2, y = index / coarser.width * 2 + corner / 2;
        if (!contains(level, x, y)) continue;
        float logit = from_half(level.logits[y * level.width + x].halves[LOGIT_POOLING]);
        mixture.add(level.color, level.albedo, y * level.stride + x, weight_of(logit));
    }
    mixture.store(coarser.color, coarser.albedo, index);
}

INLINE void filter_level(const PyramidArguments& arguments, u32 index) {
    const LevelView &level = arguments.level, &coarser = arguments.coarser;
    u32 x = index % level.width, y = index / level.width;
    Channels weights = weights_of(Channels::at(level.logits + index));
    Mixture mixture;
    UNROLL for (u32 tap = 0; tap < 9; ++tap) {
        u32 column = x + tap % 3 - 1, row = y + tap / 3 - 1;
        if (!contains(level, column, row)) continue;
        float weight = weights.values[LOGIT_OWN_TAPS + tap];
        mixture.add(level.color, level.albedo, row * level.stride + column, weight);
    }
    UNROLL for (u32 tap = 0; tap < 4; ++tap) {
        u32 column = (x + 1) / 2 + tap % 2 - 1, row = (y + 1) / 2 + tap / 2 - 1;
        if (!contains(coarser, column, row)) continue;
        float bilinear = (column == x / 2 ? 0.75f : 0.25f) * (row == y / 2 ? 0.75f : 0.25f);
        mixture.add(coarser.filtered_color, coarser.filtered_albedo, row * coarser.width + column,
                    bilinear * weights.values[LOGIT_COARSE_TAPS + tap]);
    }
    if (level.filtered_albedo) {
        return mixture.store(level.filtered_color, level.filtered_albedo, index);
    }
    Rgb floor = splat(NEURAL_ALBEDO_FLOOR);
    Rgb texture = (positive(load(level.albedo + y * level.stride + x)) + floor) /
                  (max(mixture.albedo / mixture.total, splat(0)) + floor);
    float share = weights.values[LOGIT_TEXTURE] / (1 + weights.values[LOGIT_TEXTURE]);
    Rgb textured = mixture.color / mixture.total * lerp(splat(1), texture, share);
    level.filtered_color[index] = with_w(textured, 0);
}

/// A backdrop must keep its exact colour wherever nothing disturbs it. On a shadow catcher, it
/// takes this many samples to tell that from a faint shadow.
constexpr float UNSHADOWED_SAMPLES = 32;

INLINE bool is_plain_backdrop(const SnapshotView& snapshot, const LevelView& level, u32 x, u32 y) {
    u32 index = y * level.stride + x;
    if (!snapshot.backdrop || snapshot.backdrop[index] < 1) return false;
    Vec4 details = load(snapshot.details + index);
    if (details.w > 0 && fabsf(details.x) < UNSHADOWED_SAMPLES) return false;
    Rgb own = xyz(load(snapshot.color + index));
    ROLLED for (u32 tap = 0; tap < 9; ++tap) {
        u32 column = x + tap % 3 - 1, row = y + tap / 3 - 1;
        if (!contains(level, column, row)) continue;
        Rgb other = xyz(load(snapshot.color + row * level.stride + column));
        if (max_component(abs(other - own)) > 1e-4f * max_component(own)) return false;
    }
    return true;
}

INLINE void resolve_neural(const ResolveArguments& arguments, u32 thread) {
    const SnapshotView& snapshot = arguments.tile.snapshot;
    const LevelView& level = arguments.finest;
    u32 x = arguments.left + thread % arguments.width, y = arguments.top + thread / arguments.width;
    u32 index = y * level.stride + x;
    auto cover_at = [&](u32 at) { return snapshot.cover ? snapshot.cover[at].x : 1; };
    Vec4 raw = load(snapshot.color + index);
    if (cover_at(index) == 0 || is_plain_backdrop(snapshot, level, x, y)) {
        arguments.output[index] = raw;
        return;
    }
    Channels logits = Channels::at(level.logits + (level.height + y) * level.width + x);
    Channels weights = weights_of(logits);
    Rgb smoothed = splat(0);
    float total = 0, darkest = FAR_AWAY;
    UNROLL for (u32 tap = 0; tap < 9; ++tap) {
        u32 column = x + tap % 3 - 1, row = y + tap / 3 - 1;
        if (!contains(level, column, row)) continue;
        // Alpha stays as it is, so the light must keep this pixel's cover, not take its
        // neighbours'.
        float cover = cover_at(row * level.stride + column);
        float weight = cover > 0 ? weights.values[LOGIT_EDGE_TAPS + tap] : 0;
        Rgb filtered = xyz(load(level.filtered_color + row * level.width + column));
        darkest = min(darkest, luminance(filtered));
        smoothed += filtered * weight;
        total += weight * cover;
    }
    total /= cover_at(index);
    auto gain = [&](u32 i) { return weight_of(1.5f * squash(logits.values[LOGIT_GAIN + i], 4)); };
    // The samples' weight grows with their count, so the result converges to their mean.
    float count = max(fabsf(snapshot.details[index].x), 1.0f);
    float raw_weight = weights.values[LOGIT_RAW] * count / 16;
    Rgb light = smoothed * Rgb{gain(0), gain(1), gain(2)} + xyz(raw) * raw_weight;
    light = light / (total + raw_weight);
    bool stands_out = count >= LAMP_SAMPLES && luminance(xyz(raw)) > LONE_LAMP_CONTRAST * darkest;
    if (stands_out && shows_lone_lamp(snapshot, level, x, y, count)) {
        light = xyz(raw);
    } else if (count > UNRESTRAINED_SAMPLES) {
        light = restrained(light, xyz(raw), LocalNoise::at(snapshot, level, x, y, count), count);
    }
    arguments.output[index] = with_w(light, raw.w);
}

}  // namespace weft
