// Adds a launch's samples to the film, each pixel's in the order of their indices. The sums are
// therefore the same however the samples were divided into passes and launches.
#pragma once

#include "film/error.h"
#include "film/packing.h"
#include "film/tiles.h"
#include "platform/counters.h"

namespace weft {

INLINE void add_sample(const FilmView& film, Pixel& pixel, const Sample& sample, Rgb radiance) {
    u32 cover = sample.color.cover & COVER_MASK;
    if (cover == COVER_CATCHER_LIT || cover == COVER_CATCHER_SHADOWED) {
        pixel.caught += 1;
        if (pixel.count < GUIDE_SAMPLES) {
            pixel.catcher_light += radiance.x;
            if (cover == COVER_CATCHER_SHADOWED) pixel.catcher_blocked += radiance.x;
        }
    } else {
        pixel.covered += cover == COVER_SURFACE;
        pixel.caught += cover == COVER_SHADOWED_BACKGROUND;
        if (film.has_backdrop && cover != COVER_SURFACE && pixel.count < GUIDE_SAMPLES)
            pixel.catcher_light += 1;
        pixel.radiance[0] += radiance.x;
        pixel.radiance[1] += radiance.y;
        pixel.radiance[2] += radiance.z;
    }
    if (pixel.object == 0) pixel.object = sample.color.cover >> COVER_BITS;
    if (pixel.count < GUIDE_SAMPLES) {
        pixel.albedo += unpack_unit(sample.guides.albedo);
        pixel.normal += unpack_normal(sample.guides.normal);
        pixel.distance += sample.guides.distance;
        pixel.depth += sample.guides.depth;
    }
    pixel.count += 1;
}

INLINE Pixel empty_pixel() {
    Pixel pixel = {};
    pixel.wanted = MINIMUM_SAMPLES;
    return pixel;
}

/// Adds the first `count` samples of the launch's entry number `entry`.
INLINE void add_samples(const FilmView& film, Pixel& pixel, u32 entry, u32 count) {
    Report& pass = film.control->report;
    const Sample* samples = film.samples + entry * pass.samples;
    float exposure = pass.exposure;
    for (u32 i = 0; i < count; ++i) {
        const Sample& sample = load(samples + i);
        bool finite = is_finite(sample.color.radiance);
        if (!finite) add_to(&pass.non_finite, 1);
        add_sample(film, pixel, sample, finite ? sample.color.radiance : splat(0));
        update_error(pixel, film.noise, exposure);
    }
}

/// Returns how many samples the launch's entry number `entry` took.
INLINE u32 accumulate_entry(const FilmView& film, u32 entry) {
    const Report& pass = film.control->report;
    Task task = {};
    if (film.initial) {
        PixelPosition position = tiled_pixel(pass.cursor + entry, film.width, film.height);
        task = {position.x, position.y, 0, 1};
    } else {
        task = load(film.tasks + pass.cursor + entry);
    }
    Pixel& stored = film.pixels[task.y * film.width + task.x];
    // The initial pass overwrites, so starting again needs no pass to clear the film.
    Pixel pixel = empty_pixel();
    if (!film.initial) pixel = stored;
    u32 count = min(task.allowance, pass.samples);
    add_samples(film, pixel, entry, count);
    stored = pixel;
    return count;
}

INLINE void accumulate(const FilmView& film, u32 entry) {
    if (entry >= film.control->launch_pixels) return;
    u32 missing = film.control->report.samples - accumulate_entry(film, entry);
    // `end_launch` adds the launch's full size, so that most entries need no atomic.
    if (missing != 0) add_to(&film.control->report.traced, u64(0) - missing);
}

}  // namespace weft
