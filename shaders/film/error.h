// Estimating a pixel's error, and deciding when it has had enough samples.
//
// The variance of single samples overstates the error of a stratified sampler. So samples are taken
// in batches, each an aligned power of two and thus stratified by itself, and the scatter of the
// batches' sums is measured. Batches grow with the count, four to each doubling.
#pragma once

#include "abi/film.h"

namespace weft {

/// The size of the batch that holds the sample with this index.
INLINE u32 batch_size(u32 index) { return index < 8 ? 1 : 1u << (top_bit(index) - 2); }

/// How many of `count` samples lie in finished batches.
INLINE u32 batched(u32 count) { return count & ~(batch_size(count) - 1); }

INLINE double summed_luminance(const Pixel& pixel) {
    return 0.212671 * pixel.radiance[0] + 0.715160 * pixel.radiance[1] +
           0.072169 * pixel.radiance[2];
}

INLINE float mean_luminance(const Pixel& pixel) {
    return float(summed_luminance(pixel)) / float(max(pixel.count, 1u));
}

/// Of the mean luminance; negative while it is unknown.
INLINE float variance_of_mean(const Pixel& pixel) {
    if (pixel.count < 2) return -1;
    return pixel.variance / (float(batched(pixel.count)) * float(pixel.count));
}

/// The square of the error that `--noise` refers to.
INLINE float squared_error(const Pixel& pixel, float exposure) {
    float mean = mean_luminance(pixel) * exposure;
    float squared = max(variance_of_mean(pixel), 0.0f) * square(exposure) / (square(mean) + 0.01f);
    return min(squared, 1e6f);
}

/// The same as a mean over the channels, supposing that all vary in proportion to the luminance.
INLINE float squared_color_error(const Pixel& pixel, float exposure) {
    Rgb sum = {float(pixel.radiance[0]), float(pixel.radiance[1]), float(pixel.radiance[2])};
    Rgb color = sum * (exposure / float(max(pixel.count, 1u)));
    Rgb share = color / max(luminance(color), 1e-20f);
    float weight = mean(share * share / (color * color + splat(0.01f)));
    return min(max(variance_of_mean(pixel), 0.0f) * square(exposure) * weight, 1e6f);
}

/// The count at which to judge the pixel next: the present one if it is good enough, else a little
/// short of where it should be. Judging seldom gives luck few chances to stop a pixel early.
INLINE u32 next_judgement(const Pixel& pixel, float noise, float exposure) {
    if (pixel.count < MINIMUM_SAMPLES) return MINIMUM_SAMPLES;
    float excess = noise > 0 ? squared_error(pixel, exposure) / square(noise) : FAR_AWAY;
    if (excess < 1) return pixel.count;
    u32 most = 2u << top_bit(pixel.count);
    u32 wanted = max(u32(min(0.9f * excess * float(pixel.count), float(most))), pixel.count + 1);
    return min(batched(wanted - 1) + batch_size(wanted - 1), most);
}

/// Call after each sample is counted.
INLINE void update_error(Pixel& pixel, float noise, float exposure) {
    u32 size = batch_size(pixel.count - 1), before = pixel.count - size;
    if (pixel.count & (size - 1)) return;
    double total = summed_luminance(pixel);
    if (before > 0) {
        // How far the batch is from what the earlier ones predict, as in Welford's update.
        float predicted = float(pixel.batch_start) * (float(size) / float(before));
        float surprise = float(total - pixel.batch_start) - predicted;
        pixel.variance += square(surprise) * (float(before) / float(pixel.count));
    }
    pixel.batch_start = total;
    if (pixel.count == pixel.wanted) pixel.wanted = next_judgement(pixel, noise, exposure);
}

}  // namespace weft
