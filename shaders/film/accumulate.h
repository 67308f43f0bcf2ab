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

/// Adds `count` samples, from the first of the launch's entry number `entry` on. Those that are
/// not finite count as black, and in `report`.
INLINE void add_samples(const FilmView& film, Pixel& pixel, u32 entry, u32 count, Report& report) {
    const Report& pass = film.control->report;
    const Sample* samples = film.samples + entry * pass.samples;
    float exposure = pass.exposure;
    for (u32 i = 0; i < count; ++i) {
        const Sample& sample = load(samples + i);
        bool finite = is_finite(sample.color.radiance);
        if (!finite) add_to(&report.non_finite, 1);
        add_sample(film, pixel, sample, finite ? sample.color.radiance : splat(0));
        update_error(pixel, film.noise, exposure);
    }
}

/// Starts the pixel of an entry in a pass over all pixels. It overwrites, so starting again needs
/// no pass to clear the film. Returns the pixel's index.
INLINE u32 accumulate_first(const FilmView& film, u32 entry, u32 count, Report& report) {
    PixelPosition at = tiled_pixel(film.control->report.cursor + entry, film.width, film.height);
    Pixel pixel = {};
    pixel.wanted = MINIMUM_SAMPLES;
    add_samples(film, pixel, entry, count, report);
    u32 index = at.y * film.width + at.x;
    film.pixels[index] = pixel;
    return index;
}

/// A pixel's first entry in the launch adds the samples of its others too.
INLINE void accumulate(const FilmView& film, u32 entry) {
    Report& pass = film.control->report;
    u32 entries = film.control->launch_entries;
    if (entry >= entries) return;
    if (film.initial) {
        accumulate_first(film, entry, 1, pass);
        return;
    }
    const Stored<Task>* tasks = film.tasks + pass.cursor;
    auto place = [&](u32 of) { return tasks[of].y * film.width + tasks[of].x; };
    u32 own = place(entry), last = entry;
    if (entry > 0 && place(entry - 1) == own) return;
    while (last + 1 < entries && place(last + 1) == own) ++last;
    Pixel pixel = film.pixels[own];
    add_samples(film, pixel, entry, (last - entry) * pass.samples + tasks[last].allowance, pass);
    film.pixels[own] = pixel;
    // `end_launch` adds the launch's full size, so that most entries need no atomic.
    u32 missing = pass.samples - tasks[last].allowance;
    if (missing != 0) add_to(&pass.traced, u64(0) - missing);
}

}  // namespace weft
