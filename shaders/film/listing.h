// Lists the next pass, from the ranks that `select.h` has given the pixels.
//
// All entries of a pass have room for the same number of samples, so that a path finds its own by a
// shift. A pixel that takes more has several in a row, which leaves few paths unused.
#pragma once

#include "film/select.h"

namespace weft {

/// The threshold falls once fewer than one in this many unfinished pixels are above it.
constexpr u32 LEAST_ACTIVE_SHARE = 6;

/// Lowers the threshold if too few pixels are above it.
INLINE void choose_threshold(Control& control) {
    Report& report = control.report;
    auto pixels_at = [&](u32 step) {
        u32 sum = 0;
        for (u32 i = 0; i < ALLOWANCE_CLASSES; ++i)
            sum += control.waiting[step * ALLOWANCE_CLASSES + i];
        return sum;
    };
    u32 unfinished = 0, active = 0;
    float mean_priority = 0;
    for (u32 step = 0; step < THRESHOLD_STEPS; ++step) {
        u32 pixels = pixels_at(step);
        unfinished += pixels;
        if (step <= report.step) active += pixels;
        mean_priority += float(pixels) * exp2f(-float(step));
    }
    mean_priority /= float(max(unfinished, 1u));
    // It stays near the mean, or a frame that is mostly clean background would drag it to nothing.
    while (active < unfinished && pixels_at(0) == 0 &&
           (active == 0 || (active < unfinished / LEAST_ACTIVE_SHARE &&
                            exp2f(1 - float(report.step)) > mean_priority))) {
        active += pixels_at(++report.step);
    }
    report.pixels = active;
    report.unfinished = unfinished;
}

/// A pixel that catches up skips a doubling of its count. Its allowance grows by this factor, which
/// is at most this many classes.
constexpr u32 CATCH_UP_CLASSES = 2;
constexpr u32 CATCH_UP_FACTOR = (1 << CATCH_UP_CLASSES) - 1;
constexpr u32 DEMAND_CLASSES = ALLOWANCE_CLASSES + CATCH_UP_CLASSES;

/// With no noise target, those do that would still be above the threshold at twice their count.
INLINE bool catches_up(const FilmView& film, u32 step) {
    return film.noise == 0 && step > 0 && step + 2 <= film.control->report.step;
}

/// The active pixels, by the logarithm of the samples that they may take, rounded up.
struct Demand {
    u32 pixels[DEMAND_CLASSES];

    static INLINE Demand of(const FilmView& film) {
        Demand demand = {};
        for (u32 step = 0; step <= film.control->report.step; ++step) {
            const u32* waiting = film.control->waiting + step * ALLOWANCE_CLASSES;
            bool is_behind = catches_up(film, step);
            UNROLL for (u32 i = 0; i < ALLOWANCE_CLASSES; ++i) {
                demand.pixels[i + CATCH_UP_CLASSES] += is_behind ? waiting[i] : 0;
                demand.pixels[i] += is_behind ? 0 : waiting[i];
            }
        }
        return demand;
    }

    /// With at most 2^`most` samples a pixel, in entries of 2^`size`.
    INLINE u64 entries(u32 most, u32 size) const {
        u64 sum = 0;
        UNROLL for (u32 i = 0; i < DEMAND_CLASSES; ++i) {
            sum += u64(pixels[i]) << (min(max(i, size), most) - size);
        }
        return sum;
    }
};

/// Gives pixels as many samples as fit a pass, so that a short list still fills the device. Entries
/// are as large as leaves little room unused, but never more than the film's pixels.
INLINE void size_entries(const FilmView& film) {
    Demand demand = Demand::of(film);
    u32 most = top_bit(MOST_PASS_SAMPLES);
    while (most > 0 && demand.entries(most, 0) > film.pass_paths) --most;
    u64 paths = demand.entries(most, 0);
    u32 size = most;
    while (size > 0 && demand.entries(most, size) << size > paths + paths / 32 &&
           demand.entries(most, size - 1) <= film.width * film.height) {
        --size;
    }
    film.control->most_samples = 1u << most;
    film.control->report.samples = 1u << size;
}

INLINE void plan_pass(const FilmView& film, u32) {
    if (!film.control->selecting) return;
    choose_threshold(*film.control);
    size_entries(film);
}

INLINE void compact_list(const FilmView& film, u32 index) {
    Control& control = *film.control;
    if (!control.selecting) return;
    u32 rank = film.ranks[index], step = rank >> ALLOWANCE_BITS;
    u32 allowance = rank & ((1u << ALLOWANCE_BITS) - 1);
    if (allowance == 0 || step > control.report.step) return;
    PixelPosition at = tiled_pixel(index, film.width, film.height);
    u32 count = film.pixels[at.y * film.width + at.x].count, size = control.report.samples;
    if (catches_up(film, step)) allowance *= CATCH_UP_FACTOR;
    allowance = min(min(allowance, film.sample_limit - count), control.most_samples);
    Stored<Task>* entry = film.tasks + append_to(&control.list_length, divide_up(allowance, size));
    for (u32 taken = 0; taken < allowance; taken += size)
        *entry++ = {at.x, at.y, count + taken, min(allowance - taken, size)};
}

}  // namespace weft
