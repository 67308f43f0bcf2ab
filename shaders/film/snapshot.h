// Resolves the film's sums into a snapshot's means.
#pragma once

#include "abi/post.h"
#include "film/error.h"

namespace weft {

INLINE void resolve_pixel(const SnapshotArguments& arguments, const Pixel& pixel, u32 index) {
    const FilmView& film = arguments.film;
    const SnapshotView& snapshot = arguments.snapshot;
    float count = float(max(pixel.count, 1u)), guides = min(count, float(GUIDE_SAMPLES));
    Rgb sum = {float(pixel.radiance[0]), float(pixel.radiance[1]), float(pixel.radiance[2])};
    float shadow = pixel.catcher_light > 0 ? pixel.catcher_blocked / pixel.catcher_light : 0;
    float alpha = pixel.covered == pixel.count
                      ? 1
                      : min((float(pixel.covered) + float(pixel.caught) * shadow) / count, 1.0f);
    // Distances are means over the samples that hit something.
    float hits = float(max(pixel.covered + pixel.caught, 1u)) * (guides / count);
    bool stopped =
        pixel.count >= film.sample_limit || (film.adaptive && pixel.wanted <= pixel.count);
    float error = sqrtf(squared_error(pixel, film.control->report.exposure));
    snapshot.color[index] = with_w(sum / count, snapshot.cover ? alpha : 1);
    if (snapshot.cover) {
        snapshot.cover[index] = Vec2{float(pixel.covered), float(pixel.caught)} * (1 / count);
    }
    snapshot.backdrop[index] = snapshot.cover ? 0 : pixel.catcher_light / guides;
    snapshot.albedo[index] = with_w(pixel.albedo / guides, variance_of_mean(pixel));
    snapshot.normal[index] = with_w(pixel.normal / guides, pixel.distance / hits);
    snapshot.details[index] = {stopped ? -count : count, error, float(pixel.object),
                               pixel.depth / hits};
}

INLINE void take_snapshot(const SnapshotArguments& arguments, u32 index) {
    resolve_pixel(arguments, load(arguments.film.pixels + index), index);
}

/// Leaves plain sample counts for a frame's user, once the post stream's kernels have read the
/// signs.
INLINE void clear_stop_flags(const SnapshotView& snapshot, u32 index) {
    snapshot.details[index].x = fabsf(snapshot.details[index].x);
}

}  // namespace weft
