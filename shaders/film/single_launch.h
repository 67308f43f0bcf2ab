// A whole film from one launch, for a picture whose pixels all take the same few samples. It gives
// the film that passes would, with one tail in place of several and with nothing to select.
#pragma once

#include "film/accumulate.h"
#include "film/snapshot.h"

namespace weft {

/// Lists every pixel with all its samples. The first thread also sets up the pass and its launch.
/// That holds for all later pictures with this size, sample limit and exposure.
INLINE void plan_single_launch(const FilmView& film, u32 index) {
    PixelPosition at = tiled_pixel(index, film.width, film.height);
    film.tasks[index] = {at.x, at.y, 0, film.sample_limit};
    if (index > 0) return;
    Control& control = *film.control;
    control.report = {};
    control.report.exposure = film.exposure;
    control.report.samples = 1u << top_bit(2 * film.sample_limit - 1);
    control.launch_entries = film.width * film.height;
    control.next_path = 0;
}

/// Makes the film of that launch's samples, and its snapshot. The host knows all of the report but
/// the samples that are dropped, which this adds to it.
INLINE void resolve_single_launch(const SnapshotArguments& arguments, u32 entry) {
    const FilmView& film = arguments.film;
    u32 index = accumulate_first(film, entry, film.sample_limit, *film.report);
    Pixel pixel = film.pixels[index];
    resolve_pixel(arguments, pixel, index);
    if (entry == 0) film.control->next_path = 0;
}

}  // namespace weft
