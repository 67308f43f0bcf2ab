// Ranks the pixels for the next pass.
//
// Two questions are kept apart. How many samples a pixel ends with depends only on its own samples
// and its neighbours', never on the order of passes. Which unfinished pixels go next depends on a
// threshold that falls in steps, so that the picture is evenly good whenever it is stopped.
#pragma once

#include "film/error.h"
#include "film/meter.h"
#include "film/tiles.h"

namespace weft {

/// A pixel's rank holds its step above this many bits of allowance.
constexpr u32 ALLOWANCE_BITS = 24;
/// Step s admits priorities above 2^(FIRST_STEP_EXPONENT − s).
constexpr float FIRST_STEP_EXPONENT = 4;

/// A rare bright path raises a pixel's mean along with its variance, which hides its relative
/// error. This factor judges it against its brightest neighbour instead, if that is darker.
INLINE float firefly_factor(const FilmView& film, u32 index, float exposure) {
    auto mean_at = [&](u32 other) { return mean_luminance(film.pixels[other]) * exposure; };
    u32 x = index % film.width, y = index / film.width;
    float own = mean_at(index), around = 0;
    if (x > 0) around = max(around, mean_at(index - 1));
    if (x + 1 < film.width) around = max(around, mean_at(index + 1));
    if (y > 0) around = max(around, mean_at(index - film.width));
    if (y + 1 < film.height) around = max(around, mean_at(index + film.width));
    return min((square(own) + 0.01f) / (square(min(own, around)) + 0.01f), 1e6f);
}

/// Whether a pixel's own samples are kept from deciding how many it gets. Where much of the light
/// comes in rare bright paths, more samples for the pixels that caught one would dilute just those,
/// and darken the picture. A noise target leaves no such choice.
INLINE bool follows_neighbours(const FilmView& film) { return film.is_hard && film.noise == 0; }

/// The warm-up is halved where a misjudged pixel loses little: no light is rare, and no target
/// depends on what is metered.
INLINE u32 warm_up_samples(const FilmView& film) {
    return film.is_hard || film.noise > 0 ? WARM_UP_SAMPLES : WARM_UP_SAMPLES / 2;
}

/// Whether anything depends on a pixel's error yet. Towards a noise target, the time left does.
INLINE bool is_judged(const FilmView& film, u32 count) {
    return film.adaptive && (film.noise > 0 || count >= warm_up_samples(film));
}

INLINE void estimate_errors(const FilmView& film, u32 index) {
    if (!film.control->selecting || !film.adaptive) return;
    const Pixel& pixel = film.pixels[index];
    film.estimates[index] = {0, pixel.wanted};
    if (!is_judged(film, pixel.count)) return;
    float exposure = film.control->report.exposure;
    // Without a target in luminance, saturated colours count by their own channels.
    float error =
        film.noise > 0 ? squared_error(pixel, exposure) : squared_color_error(pixel, exposure);
    if (film.noise == 0 && !follows_neighbours(film))
        error *= firefly_factor(film, index, exposure);
    film.estimates[index].variance = error * float(pixel.count);
}

/// Meters during the warm-up, which is step 0; the last reading then holds for the whole render.
INLINE void meter_film(const FilmView& film, u32 index) {
    const Pixel& pixel = film.pixels[index];
    if (!film.control->selecting || film.control->report.step > 0 || pixel.covered == 0) return;
    meter_luminance(film.control->meter, mean_luminance(pixel));
}

/// Calls `visit(index, across, down)` for the 5×5 pixels around one, with their distances from it.
template <class Visit>
INLINE void each_around(const FilmView& film, PixelPosition at, Visit visit) {
    UNROLL for (i32 dy = -2; dy <= 2; ++dy) {
        u32 row = clamp(i32(at.y) + dy, 0, i32(film.height) - 1) * film.width;
        UNROLL for (i32 dx = -2; dx <= 2; ++dx) {
            visit(row + clamp(i32(at.x) + dx, 0, i32(film.width) - 1), max(dx, -dx), max(dy, -dy));
        }
    }
}

/// An estimate from one pixel alone misses light that is seldom found.
INLINE float dilated_variance(const FilmView& film, PixelPosition at) {
    u32 own = at.y * film.width + at.x;
    bool counts_own = !follows_neighbours(film);
    float by_row[3] = {};
    each_around(film, at, [&](u32 index, i32 across, i32 down) INLINED {
        if (counts_own || index != own)
            by_row[down] += film.estimates[index].variance * float(3 - across);
    });
    float mean = (3 * by_row[0] + 2 * by_row[1] + by_row[2]) * (1.0f / 81);
    // Samples remove most error where some has already occurred, so the pixel's own counts extra.
    return film.noise == 0 && counts_own ? lerp(mean, film.estimates[own].variance, 0.3f) : mean;
}

/// The samples that a pixel's neighbours want of it. Each ring further out follows with fewer.
INLINE u32 dilated_wanted(const FilmView& film, PixelPosition at) {
    u32 wanted = 0;
    each_around(film, at, [&](u32 index, i32 across, i32 down) INLINED {
        i32 ring = max(across, down);
        wanted = max(wanted, film.estimates[index].wanted >> (ring == 0 ? 0 : 2 * ring - 1));
    });
    return wanted;
}

/// The first step at which a pixel is active. Towards a noise target the worst errors go first.
/// Without one, those go first where a sample removes the most error, which lowers its mean
/// fastest.
INLINE u32 step_for(const FilmView& film, float variance, u32 count) {
    if (count < warm_up_samples(film)) return 0;
    // The floor keeps a pixel whose samples all agreed from being passed over for ever.
    float least_variance = square(float(warm_up_samples(film)) / 512);
    float priority = (variance + least_variance) / float(count);
    if (film.noise == 0) priority *= WARM_UP_SAMPLES / float(count);
    return u32(clamp(FIRST_STEP_EXPONENT + 1 - log2f(priority), 1.0f, THRESHOLD_STEPS - 1.0f));
}

INLINE void rank_pixels(const FilmView& film, u32 index) {
    Control& control = *film.control;
    if (!control.selecting) return;
    PixelPosition at = tiled_pixel(index, film.width, film.height);
    u32 count = film.pixels[at.y * film.width + at.x].count;
    u32 wanted = NONE, step = 0;
    float need = FAR_AWAY;
    if (is_judged(film, count)) {
        float variance = dilated_variance(film, at);
        step = step_for(film, variance, count);
        if (film.noise > 0) {
            wanted = dilated_wanted(film, at);
            need = max(variance / square(film.noise), float(wanted));
        }
    }
    // Counts stop at each power of two, where the sampler is at its best.
    u32 target = min(min(wanted, film.sample_limit), 2u << top_bit(count));
    // On a GPU each pass ends in a tail that idles it, so a small picture takes all the rest at
    // once.
    u32 rest = film.sample_limit - min(count, film.sample_limit);
    if (WEFT_GPU && !film.adaptive && rest < film.pass_paths / (2 * film.width * film.height))
        target = film.sample_limit;
    u32 allowance = target > count ? min(target - count, MOST_PASS_SAMPLES) : 0;
    film.ranks[index] = step << ALLOWANCE_BITS | allowance;
    if (allowance == 0) {
        if (wanted > count) count_into(&control.report.capped, 0);
        return;
    }
    count_into(control.waiting, step * ALLOWANCE_CLASSES + top_bit(2 * allowance - 1));
    count_into(control.needs, top_bit(u32(min(need, float(film.sample_limit)) - float(count)) | 1));
}

/// After a change of limits, or on a restored film: judges each pixel against the present target.
INLINE void rejudge_pixels(const FilmView& film, u32 index) {
    Pixel& pixel = film.pixels[index];
    pixel.wanted = next_judgement(pixel, film.noise, film.control->report.exposure);
}

}  // namespace weft
