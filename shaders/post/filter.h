// The built-in denoiser: an edge-avoiding à-trous filter (Dammertz et al. 2010) that each pixel's
// own variance guides (Schied et al. 2017), without reuse of earlier frames.
//
//   gather           divides the light by the albedo, so that textures are not smoothed
//   estimate_noise   steadies the variances, and dims fireflies
//   smooth           three times, ever wider; the variances shrink with the noise
//   resolve          multiplies by the albedo, and gives back what was more than noise
//
// Light is only ever compared with its own deviation, so the scene's brightness does not matter,
// and pixels with many samples are left nearly alone beside pixels with few.
// This file has the two kernels in the middle; `layers.h` has the first and the last.
#pragma once

#include "post/guide.h"

namespace weft {

/// A pixel this many deviations above its neighbours is a firefly, if few of its samples made it
/// so.
constexpr float FIREFLY_DEVIATIONS = 3;
/// How many neighbours a pixel's own variance counts for.
constexpr float OWN_VARIANCE_WEIGHT = 8;
/// A squared difference of this many times its variance lowers a neighbour's weight to about a
/// third. Wider rounds are stricter, since their mistakes cover more.
constexpr float NOISE_TOLERANCE = 5;
/// Is added to that at one sample, and less with more, since a few tell their variance poorly.
constexpr float EARLY_TOLERANCE = 3;
/// A neighbour whose variance is more than this many times a pixel's own loses weight in
/// proportion. A firefly would otherwise pass for noise at any height, and print the taps' grid.
constexpr float BEARABLE_VARIANCE = 64;
/// Keeps two pixels without noise from dividing 0 by 0.
constexpr float LEAST_VARIANCE = 1e-36f;

/// A Gaussian with a deviation of about two taps.
INLINE float tap_weight(i32 spread) { return falloff(0.15f * float(spread)); }

/// A pixel's place in the kernels' order, and in the planes.
struct FilterPixel : PixelPosition {
    u32 index;

    INLINE FilterPixel(const SnapshotView& snapshot, u32 thread)
        : PixelPosition(tiled_pixel_by_rows(thread, snapshot.width, snapshot.height)),
          index(y * snapshot.width + x) {}
};

/// A pixel with one sample has no variance yet, and may be wrong by all of its light.
INLINE float variance_of(Vec4 pixel) {
    return pixel.w >= 0 ? pixel.w : square(luminance(xyz(pixel)));
}

/// Weighted sums over the neighbours on a pixel's surface. Luminances are taken from the pixel's
/// own.
struct Neighbourhood {
    float weight, difference, squared_difference, variance;
};

INLINE Neighbourhood neighbourhood_of(const FilterArguments& arguments, FilterPixel pixel,
                                      const Likeness& likeness, float own_luminance) {
    Neighbourhood sums = {1e-3f, 0, 0, 0};
    each_neighbour<2>(arguments.snapshot, pixel, 1, [&](u32 index, i32 spread) INLINED {
        Vec4 other = load(arguments.source + index);
        float weight =
            tap_weight(spread) * falloff(likeness.distance_to(load(arguments.guides + index)));
        float difference = luminance(xyz(other)) - own_luminance;
        sums.weight += weight;
        sums.difference += weight * difference;
        sums.squared_difference += weight * square(difference);
        sums.variance += weight * variance_of(other);
    });
    return sums;
}

/// How much luminance a pixel loses for being a firefly. That is at most its own deviation, so a
/// highlight that many samples agree on stays, and the loss vanishes as the picture converges.
INLINE float firefly_excess(const Neighbourhood& around, float own_luminance, float own_variance) {
    float above = -around.difference / around.weight;
    float scatter = max(around.squared_difference / around.weight - square(above), 0.0f);
    // Neighbours prove less when they are all alike, and nothing when there are none.
    scatter +=
        square(own_luminance - above) / 4 + own_variance / (4 * square(square(around.weight)));
    float excess = above - FIREFLY_DEVIATIONS * sqrtf(scatter);
    if (!(excess > 0 && own_luminance > 0)) return 0;
    return min(excess, sqrtf(own_variance)) * min(own_variance / square(above), 1.0f);
}

/// A pixel with no like neighbours cannot be smoothed, so on a thin edge one dark sample would stay
/// as a speck. It borrows light from all adjacent pixels, by a mean of roots that lamps sway
/// little.
INLINE Rgb without_speck(const FilterArguments& arguments, FilterPixel pixel, Rgb own,
                         float support) {
    float count = fabsf(arguments.snapshot.details[pixel.index].x);
    float loneliness = falloff(support + (count - 1) / 2);
    if (loneliness == 0) return own;
    Rgb roots = splat(0);
    float total = 1e-3f;
    each_neighbour<1>(arguments.snapshot, pixel, 1, [&](u32 index, i32) INLINED {
        if (arguments.guides[index].depth == LEFT_OUT) return;
        Rgb other = xyz(load(arguments.source + index));
        roots += other * inverse_sqrt(max(luminance(other), 1e-30f));
        total += 1;
    });
    Rgb around = roots * (luminance(roots) / square(total));
    return luminance(around) > luminance(own) ? lerp(own, around, loneliness) : own;
}

INLINE void estimate_noise(const FilterArguments& arguments, u32 thread) {
    FilterPixel pixel(arguments.snapshot, thread);
    Likeness likeness(load(arguments.guides + pixel.index), 1);
    Vec4 own = load(arguments.source + pixel.index);
    if (!likeness.takes_part()) {
        arguments.target[pixel.index] = own;
        return;
    }
    float own_luminance = luminance(xyz(own));
    Neighbourhood around = neighbourhood_of(arguments, pixel, likeness, own_luminance);
    bool is_known = own.w >= 0;
    float own_variance = variance_of(own);

    float excess = firefly_excess(around, own_luminance, own_variance);
    float kept = excess > 0 ? 1 - excess / own_luminance : 1;
    own_variance *= square(kept);

    // The scatter among the pixels, this one included, overstates the noise where the light has
    // detail. The samples' variance overstates it as far as they are stratified. The lesser counts.
    float count = around.weight + 1, mean = (around.difference - excess) / count;
    float scatter = max((around.squared_difference + square(excess)) / count - square(mean), 0.0f);
    float spatial = 2.5f * scatter * count / around.weight + own_variance / count;
    float pooled = (around.variance + OWN_VARIANCE_WEIGHT * own_variance) /
                   (around.weight + OWN_VARIANCE_WEIGHT);
    arguments.target[pixel.index] =
        with_w(without_speck(arguments, pixel, xyz(own) * kept, around.weight),
               is_known ? min(pooled, spatial) : spatial);
}

INLINE void smooth(const FilterArguments& arguments, u32 thread) {
    FilterPixel pixel(arguments.snapshot, thread);
    Likeness likeness(load(arguments.guides + pixel.index), arguments.step);
    Vec4 own = load(arguments.source + pixel.index), sum = own;
    float count = arguments.snapshot.details[pixel.index].x;
    float tolerance = NOISE_TOLERANCE + EARLY_TOLERANCE / (1 + square(count) / 64);
    // A few samples may all be black by chance, and that is no reason to turn light away.
    float bearable = own.w == 0 && fabsf(count) < 8 ? FAR_AWAY : BEARABLE_VARIANCE * own.w;
    float total = 1, strictness = sqrtf(float(arguments.step)) / (3 * tolerance);
    if (likeness.takes_part()) {
        each_neighbour<2>(
            arguments.snapshot, pixel, arguments.step, [&](u32 index, i32 spread) INLINED {
                Vec4 other = load(arguments.source + index);
                // A noisier neighbour's variance counts only by half: in full it would let a lamp's
                // edge bleed, and not at all it would turn away rare bright samples and darken the
                // picture.
                float variance = own.w + 0.5f * (other.w + min(other.w, own.w)) + LEAST_VARIANCE;
                float contrast = length_squared(xyz(other) - xyz(own)) * strictness / variance;
                // Differences that are typical of the noise cost nothing, which keeps more of the
                // light.
                float distance = likeness.distance_to(load(arguments.guides + index)) +
                                 max(0.0f, contrast - 0.3f);
                float weight = tap_weight(spread) * falloff(distance) *
                               min(bearable / (other.w + LEAST_VARIANCE), 1.0f);
                total += weight;
                sum = sum + with_w(xyz(other), other.w * weight) * weight;
            });
    }
    arguments.target[pixel.index] = with_w(xyz(sum) / total, sum.w / square(total));
}

}  // namespace weft
