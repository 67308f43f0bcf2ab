// Rules that overrule the network, as `training/safeguards.py` does.
#pragma once

#include "neural/features.h"

namespace weft {

/// The index of one of the 3×3 pixels around this one, or of the nearest that is in the level.
INLINE u32 clamped_neighbour(const LevelView& level, u32 stride, u32 x, u32 y, u32 tap) {
    i32 column = clamp(i32(x + tap % 3) - 1, 0, i32(level.width) - 1);
    i32 row = clamp(i32(y + tap / 3) - 1, 0, i32(level.height) - 1);
    return u32(row) * stride + u32(column);
}

/// A pixel is starved if a handful of its samples brought all of its light, so that its variance
/// is above this share of its squared mean; or if it shows a surface and these samples found none.
constexpr float STARVED_VARIANCE = 0.15f, STARVED_BLACK_SAMPLES = 128;

/// What 3×3 pixels tell of the noise in their middle one. That alone has too low a variance if it
/// has missed its rare bright paths, and would be held dark. The edge of a lamp raises neither
/// figure.
struct LocalNoise {
    /// At least the median.
    float variance;
    /// From 0 where up to three are starved, to 1 where most are.
    float starvation;

    static INLINE LocalNoise at(const SnapshotView& snapshot, const LevelView& level, u32 x, u32 y,
                                float count) {
        float variances[9], starved = 0;
        UNROLL for (u32 tap = 0; tap < 9; ++tap) {
            u32 index = clamped_neighbour(level, level.stride, x, y, tap);
            float light = luminance(xyz(load(snapshot.color + index)));
            variances[tap] = snapshot.albedo[index].w;
            starved += light == 0 ? snapshot.details[index].w > 0 && count < STARVED_BLACK_SAMPLES
                                  : variances[tap] > STARVED_VARIANCE * square(light);
        }
        float steadied = variances[4];
        UNROLL for (float candidate : variances) {
            u32 as_large = 0;
            UNROLL for (float other : variances) as_large += other >= candidate;
            if (as_large >= 5) steadied = max(steadied, candidate);
        }
        return {steadied, saturate((starved - 3) / 2)};
    }
};

constexpr float UNRESTRAINED_SAMPLES = 16;

/// With more samples, a pixel may change by little more than four standard errors. So whatever the
/// network gets wrong, as it does around lamps of extreme brightness, vanishes with the noise.
INLINE Rgb restrained(Rgb denoised, Rgb raw, LocalNoise noise, float count) {
    float slack = square(UNRESTRAINED_SAMPLES / count);
    float allowed = 4 * safe_sqrt(noise.variance) + slack * luminance(abs(raw)) +
                    (square(slack) + noise.starvation) * luminance(abs(denoised));
    float change = luminance(abs(denoised - raw));
    return change > allowed ? lerp(raw, denoised, allowed / change) : denoised;
}

/// From this count on, lamps keep the light that their samples found.
constexpr float LAMP_SAMPLES = 4;
/// How many times as bright as its filtered surroundings a lone lamp is at least.
constexpr float LONE_LAMP_CONTRAST = 500;

/// A lamp smaller than a pixel can hold much of a picture's light, and yet look like a firefly. But
/// a sample that hits it has an albedo of 1, while a firefly has that of the surface around it.
INLINE bool shows_lone_lamp(const SnapshotView& snapshot, const LevelView& level, u32 x, u32 y,
                            float count) {
    auto luminance_at = [&](const Vec4* plane, u32 stride, u32 tap) {
        return luminance(xyz(load(plane + clamped_neighbour(level, stride, x, y, tap))));
    };
    float light = luminance_at(snapshot.color, level.stride, 4), lowest = 1, highest = 0;
    u32 dim = 0;
    ROLLED for (u32 tap = 0; tap < 9; ++tap) {
        // A neighbour whose own samples hit the lamp is no part of the surroundings.
        if (LONE_LAMP_CONTRAST * luminance_at(level.filtered_color, level.width, tap) >= light ||
            8 * fabsf(luminance_at(snapshot.color, level.stride, tap)) >= light)
            continue;
        float albedo = luminance_at(snapshot.albedo, level.stride, tap);
        lowest = min(lowest, albedo);
        highest = max(highest, albedo);
        ++dim;
    }
    float step = max(0.5f * (1 - highest) / count, highest - lowest);
    return dim >= 5 && luminance_at(snapshot.albedo, level.stride, 4) > highest + step;
}

}  // namespace weft
