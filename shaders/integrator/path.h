// A path between two of its rays, and how it writes its result.
#pragma once

#include "abi/film.h"
#include "bsdf/contract.h"
#include "film/packing.h"
#include "film/tiles.h"
#include "integrator/camera.h"

namespace weft {

struct Path {
    /// Its place in the launch's samples.
    u32 index;
    Sampler sampler;
    /// The ray to trace next.
    Ray ray;
    Rgb throughput;
    /// The density with which `ray` was drawn, and the `Receiver` normal where it starts.
    float pdf;
    Vec3 normal;
    /// Undoes the change of radiance in refraction, which says nothing of a path's worth.
    float eta_squared;
    /// The material whose inside the ray is in, or `NONE`.
    u32 medium;
    /// The number of the vertex that `ray` leads to, from 1.
    u32 vertex;
    bool alive;
    /// Whether it has met only mirrors and glass so far, and so has not found its guides.
    bool seeks_guides;
};

/// The number of paths in the current launch, counting those that a pixel's allowance rules out.
INLINE u32 launch_size(const Launch& launch) {
    return launch.control->launch_pixels * launch.control->report.samples;
}

/// Starts the launch's path number `index`. It is not alive if its pixel may not take that sample.
template <bool Initial>
INLINE void start_path(const Launch& launch, u32 index, Path& path) {
    const Report& pass = launch.control->report;
    Task task = {};
    u32 sample = 0;
    if (Initial) {
        PixelPosition pixel = tiled_pixel(pass.cursor + index, launch.width, launch.height);
        task = {pixel.x, pixel.y, 0, 1};
    } else {
        // The samples a pixel in a pass are a power of two.
        task = load(launch.tasks + pass.cursor + (index >> top_bit(pass.samples)));
        sample = index & (pass.samples - 1);
    }
    path.alive = sample < task.allowance;
    if (!path.alive) return;
    u32 x = launch.left + task.x, y = launch.top + task.y;
    path.index = index;
    path.sampler =
        Sampler::start(launch.seed, x, y, launch.first_sample + task.first_sample + sample);
    path.ray = camera_ray(launch.camera, x, y, path.sampler);
    path.throughput = splat(1);
    path.normal = splat(0);
    launch.samples[index].color = {{0, 0, 0}, COVER_BACKGROUND};
    path.pdf = SINGLE_DIRECTION;
    path.eta_squared = 1;
    path.medium = NONE;
    path.vertex = 1;
    path.seeks_guides = true;
}

INLINE Sample& sample_of(const Launch& launch, const Path& path) {
    return launch.samples[path.index];
}

/// Notes what the path met, while it seeks its guides. Later vertices overwrite earlier ones.
INLINE void record_guides(const Launch& launch, const Path& path, Rgb albedo, Vec3 normal,
                          float distance, float depth) {
    SampleGuides& guides = sample_of(launch, path).guides;
    if (path.vertex > 1) {
        distance += guides.distance;
        depth = guides.depth;
    }
    Rgb seen = path.throughput * albedo * path.eta_squared;
    guides = {pack_unit(seen), pack_normal(normal), distance, depth};
}

/// What light adds to the path after this many segments, with the clamp on indirect light.
INLINE Rgb contribution(const Launch& launch, const Path& path, Rgb light, u32 segments) {
    Rgb added = path.throughput * light;
    float peak = max_component(added);
    return segments > 2 && peak > launch.clamp ? added * (launch.clamp / peak) : added;
}

/// Radiance is summed in the path's sample, which takes no registers and outlives the path.
INLINE void add_light(const Launch& launch, const Path& path, Rgb light) {
    sample_of(launch, path).color.radiance += contribution(launch, path, light, path.vertex);
}

}  // namespace weft
