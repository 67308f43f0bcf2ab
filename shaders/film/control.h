// The one-thread kernels that steer the loop on the device. The host only asks for "another launch
// of at most so many paths", and learns later what each one did.
#pragma once

#include "abi/hits.h"
#include "film/meter.h"

namespace weft {

INLINE void begin_selection(Control& control) {
    control.selecting = 1;
    control.list_length = control.report.capped = 0;
    for (u32& bin : control.waiting) bin = 0;
    for (u32& bin : control.needs) bin = 0;
}

/// Sets up the initial pass, or the selection that a restored film continues with.
INLINE void start_film(const FilmView& film, u32) {
    Control& control = *film.control;
    control.report = {};
    control.report.step = film.first_step;
    control.report.exposure = film.first_exposure;
    control.report.samples = 1;
    control.launch_entries = control.selecting = 0;
    for (u32& bin : control.meter) bin = 0;
    if (film.initial) {
        control.report.entries = film.width * film.height;
        control.report.pixels = control.report.unfinished = control.report.entries;
    } else {
        begin_selection(control);
    }
}

/// Drops the rest of the current pass, so that new limits take effect.
INLINE void select_again(const FilmView& film, u32) {
    film.control->report.step = min(film.control->report.step, 1u);
    begin_selection(*film.control);
}

INLINE void store_launch(const StoredLaunch& arguments, u32) {
    *arguments.destination = arguments.launch;
}

/// Takes the next range of the list.
INLINE void begin_launch(const FilmView& film, u32) {
    Control& control = *film.control;
    const Report& pass = control.report;
    bool stale = peek(film.newest_generation) != film.generation;
    u32 left = stale ? 0 : pass.entries - pass.cursor;
    u32 most = max(film.launch_paths / pass.samples, 1u);
    // Equal shares leave no last launch that is too small to fill the device. The host sizes
    // those of the initial pass itself, since it must know where that pass ends.
    if (!film.initial && left > most) most = divide_up(left, divide_up(left, most));
    control.launch_entries = min(left, most);
    control.next_path = control.in_tail = 0;
}

INLINE void end_launch(const FilmView& film, u32) {
    Control& control = *film.control;
    Report& pass = control.report;
    pass.traced += u64(control.launch_entries) * pass.samples;
    pass.cursor += control.launch_entries;
    if (control.launch_entries == 0 || pass.cursor < pass.entries) return;
    pass.passes += 1;
    pass.last_pass_pixels = pass.pixels;
    begin_selection(control);
}

INLINE void adopt_metering(const FilmView& film, u32) {
    Control& control = *film.control;
    u32 readings = 0;
    for (u32 bin : control.meter) readings |= bin;
    if (readings == 0) return;
    control.report.exposure = film.exposure * metered_exposure(control.meter);
    for (u32& bin : control.meter) bin = 0;
}

/// Starts the pass that selection prepared, if it ran, and reports to the host.
INLINE void report_launch(const FilmView& film, u32) {
    Control& control = *film.control;
    Report& report = control.report;
    if (control.selecting) {
        control.selecting = 0;
        report.entries = control.list_length;
        report.cursor = 0;
        report.remaining = 0;
        for (u32 bin = 0; bin < 32; ++bin) {
            report.remaining += float(control.needs[bin]) * 1.44f * exp2f(float(bin));
        }
    }
    *film.report = report;
}

}  // namespace weft
