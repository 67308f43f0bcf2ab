// A path between two of its rays, and how it writes its result.
#pragma once

#include "abi/film.h"
#include "bsdf/contract.h"
#include "film/packing.h"
#include "film/tiles.h"
#include "integrator/camera.h"
#include "integrator/media.h"

namespace weft {

/// A new member of this, `Passage` or `ShadowRay` must also be listed in `pooled_path.h`.
struct Path {
    /// The ray to trace next. The CPU's loop relies on its coming first.
    Ray ray;
    /// Its place in the launch's samples.
    Word index;
    Sampler sampler;
    Rgb throughput;
    /// Where it last sampled a light: the density with which it drew its own direction there, and
    /// the `Receiver` normal.
    Real pdf;
    Vec3 normal;
    /// The factor by which path guiding has lowered the throughput.
    Real guiding_gain;
    /// Undoes the change of radiance in refraction, which says nothing of a path's worth.
    Real eta_squared;
    /// The number of the vertex that `ray` leads to, from 1.
    Word vertex;
    Bool alive;
    /// Whether it has met only mirrors and glass so far, and so has not found its guides.
    Bool seeks_guides;
    /// Whether it still counts as a camera ray to the background and to shadow catchers.
    Bool sees_background;
    /// Whether its throughput holds the tint of its `Wavelength`.
    Bool dispersed;
};

/// What a path keeps only in scenes with `PASSAGE_FEATURES`. It is apart from `Path` so that the
/// CPU need not move it in other scenes.
struct Passage {
    Media media;
    /// Where the path last sampled a light, and its `optical_direction` as it left there.
    Vec3 origin, heading;
    /// How many surfaces it has passed at no cost in depth.
    Word skipped;
    // The rest is for `FEATURE_SCATTERING`.
    /// The scattering medium that the ray has yet to cross, or `NONE`, `CROSSED` or `WALKED`.
    Word ahead;
    /// Since the last bounce on a surface: how many collisions, and how far to the ray's origin.
    Word collisions;
    Real travelled;
    /// Beneath a subsurface material, the packed `similarity_of` its colour; otherwise `NONE`.
    Word similarity;
    /// The object whose medium the ray has last entered.
    Word object;
};

/// The ray has come through a medium, or through a subsurface material, to its hit.
constexpr u32 CROSSED = NONE - 1, WALKED = NONE - 2;

constexpr u32 PASSAGE_FEATURES = FEATURE_MEDIA | FEATURE_CLEAR_GLASS;

/// Paths whose throughput is above this always go on.
constexpr float ROULETTE_THROUGHPUT = 0.25f;

INLINE Bool is_medium(Word ahead) { return ahead < WALKED; }

/// Whether the path's next visit is to the hit of its last, so that its ray must not be traced.
INLINE Bool keeps_hit(const SceneView& scene, Word ahead) {
    return uses(scene, FEATURE_SCATTERING) && (ahead == CROSSED || ahead == WALKED);
}

INLINE bool may_see_through_glass(const SceneView& scene) {
    return uses(scene, FEATURE_MODELLED_SURFACES) &&
           uses(scene, FEATURE_GLASS | FEATURE_PBR_LAYERS);
}

INLINE Bool sees_background(const SceneView& scene, const Path& path) {
    return may_see_through_glass(scene) ? path.sees_background : path.vertex == 1;
}

/// The ray's direction times the index of refraction around it. Parallel faces leave it unchanged.
INLINE Vec3 optical_direction(const Path& path) {
    return path.ray.direction * sqrtf(path.eta_squared);
}

/// What Russian roulette judges a path by. Guiding lowers the throughput of just those paths that
/// head for light.
INLINE Real worth_of(const SceneView& scene, const Path& path) {
    Real worth = max_component(path.throughput) * path.eta_squared;
    return is_guided(scene) ? worth * path.guiding_gain : worth;
}

/// The number of paths in the current launch, counting those that a pixel's allowance rules out.
INLINE u32 launch_size(const Launch& launch) {
    return launch.control->launch_entries * launch.control->report.samples;
}

/// Where these paths' radiance is summed, which takes no registers and outlives them.
INLINE auto color_at(const Launch& launch, Word index) {
    return [samples = launch.samples, index](u32 lane) {
        return &samples[lane_of(index, lane)].color;
    };
}

/// The last word of that colour.
INLINE auto cover_at(const Launch& launch, Word index) {
    return [color = color_at(launch, index)](u32 lane) {
        return reinterpret_cast<u32*>(color(lane) + 1) - 1;
    };
}

INLINE auto guides_at(const Launch& launch, Word index) {
    return [samples = launch.samples, index](u32 lane) {
        return &samples[lane_of(index, lane)].guides;
    };
}

/// Gives the launch's path number `index` its camera ray, if it is `wanted`. It is not alive if its
/// pixel may not take that sample.
INLINE void leave_camera(const Launch& launch, Word index, Path& path, Passage& passage,
                         Bool wanted) {
    const Report& pass = launch.control->report;
    Task task = {0, 0, 0, 1};
    Word sample = 0;
    if (launch.initial) {
        auto pixel = [&](u32 lane) {
            return tiled_pixel(pass.cursor + lane_of(index, lane), launch.width, launch.height);
        };
        task.x = from_lanes([&](u32 lane) { return pixel(lane).x; });
        task.y = from_lanes([&](u32 lane) { return pixel(lane).y; });
    } else {
        // The samples a pixel in a pass are a power of two.
        task = gather(launch.tasks + pass.cursor, index >> top_bit(pass.samples));
        sample = index & (pass.samples - 1);
    }
    path.alive = wanted && sample < task.allowance;
    if (!any(path.alive)) return;
    Word x = launch.left + task.x, y = launch.top + task.y;
    path.index = index;
    path.sampler =
        Sampler::start(launch.seed, x, y, launch.first_sample + task.first_sample + sample);
    path.ray = camera_ray(launch.scene, launch.camera, x, y, path.sampler);
    path.throughput = splat(1);
    path.normal = splat(0);
    path.pdf = SINGLE_DIRECTION;
    path.eta_squared = path.guiding_gain = 1;
    path.vertex = 1;
    path.seeks_guides = path.sees_background = true;
    path.dispersed = false;
    UNROLL for (u32 i = 0; i < MOST_MEDIA; ++i) passage.media.stack[i] = launch.camera_media[i];
    passage.skipped = passage.collisions = passage.object = 0;
    passage.ahead = passage.similarity = NONE;
    passage.travelled = 0;
    passage.origin = path.ray.origin;
    passage.heading = path.ray.direction;
    store_lanes(path.alive, SampleColor{{0, 0, 0}, COVER_BACKGROUND}, color_at(launch, index));
}

/// The throughput as it would be without dispersion, whose colours are only noise to a guide.
INLINE Rgb guide_throughput(const SceneView& scene, const Path& path) {
    if (!uses(scene, FEATURE_RARE_TRANSMISSION) || !any(path.dispersed)) return path.throughput;
    Rgb tint = select(path.dispersed, Wavelength::of(scene, path.sampler).tint, splat(1));
    return path.throughput * Rgb{1 / tint.x, 1 / tint.y, 1 / tint.z};
}

/// Notes what the chosen paths met, while they seek their guides. Later vertices overwrite earlier.
INLINE void record_guides(const Launch& launch, const Path& path, Bool chosen, Rgb albedo,
                          Vec3 normal, Real distance, Real depth) {
    Bool later = chosen && path.vertex > 1;
    if (any(later)) {
        SampleGuides before = load_lanes(guides_at(launch, path.index));
        distance += select(later, before.distance, 0);
        depth = select(later, before.depth, depth);
    }
    Rgb seen = guide_throughput(launch.scene, path) * albedo * path.eta_squared;
    store_lanes(chosen, SampleGuides{pack_unit(seen), pack_normal(normal), distance, depth},
                guides_at(launch, path.index));
}

/// Notes that those of the chosen paths that come straight from the camera met this object.
INLINE void record_object(const Launch& launch, const Path& path, Bool chosen, Word object) {
    Bool first = chosen && path.vertex == 1;
    if (!any(first)) return;
    store_lanes(first, Word(object << COVER_BITS | COVER_SURFACE), cover_at(launch, path.index));
}

/// Replaces the `COVER_` kind of the chosen samples, which keep their object.
INLINE void change_cover(const Launch& launch, Word index, Bool chosen, u32 kind) {
    Word object = load_lanes(cover_at(launch, index)) >> COVER_BITS;
    store_lanes(chosen, Word(object << COVER_BITS | kind), cover_at(launch, index));
}

/// What light adds to the path after this many segments, with the clamp on indirect light.
INLINE Rgb contribution(const Launch& launch, const Path& path, Rgb light, Word segments) {
    Rgb added = path.throughput * light;
    Real peak = max_component(added);
    return added * select(segments > 2 && peak > launch.clamp, launch.clamp / peak, 1);
}

INLINE void add_to_sample(const Launch& launch, Word index, Bool chosen, Rgb radiance) {
    SampleColor color = load_lanes(color_at(launch, index));
    color.radiance += radiance;
    store_lanes(chosen, color, color_at(launch, index));
}

/// Adds light that arrives along the path's ray.
INLINE void add_light(const Launch& launch, const Path& path, Bool chosen, Rgb light) {
    add_to_sample(launch, path.index, chosen, contribution(launch, path, light, path.vertex));
}

}  // namespace weft
