// Questions that tests put to the shaders, and their answers.
#pragma once

#include "abi/scene.h"

namespace weft {

/// The BSDF of triangle number `index`, seen from the direction `point`.
constexpr u32 PROBE_BSDF = 0;
/// Samples the lights from `point`, which has `normal`. A blocked sample has failed.
constexpr u32 PROBE_LIGHT_SAMPLE = 1;
/// What a ray from there finds of the lights.
constexpr u32 PROBE_LIGHT_VALUE = 2;
/// Picks a light as `index`; `density` is the probability of the light that the question names.
constexpr u32 PROBE_LIGHT_PICK = 3;
/// The pixel filter's offset, as `wi`.
constexpr u32 PROBE_FILTER = 4;
/// The distance to the nearest hit from `point`, as `density`; `index` is 1 if the ray is occluded.
constexpr u32 PROBE_RAY = 5;
/// The phase function with the mean cosine `normal.x`, for a ray that travels along `point`.
constexpr u32 PROBE_PHASE = 6;
/// For sample number `u.x` of the pixel in column `u.y`: the numbers for the first bounce, as `wi`,
/// and for the light after it, as `value`.
constexpr u32 PROBE_SAMPLER = 7;

struct ProbeQuestion {
    Vec3 point;
    Vec3 normal;
    /// Where to evaluate or trace.
    Vec3 direction;
    /// What to sample with.
    Vec2 u;
    Word index;
};

struct ProbeAnswer {
    // The sample.
    Vec3 wi;
    Real pdf;
    Vec3 weight;
    Real eta;
    // The evaluation.
    Vec3 value;
    Real density;
    Vec3 albedo;
    Word index;
};

struct alignas(16) ProbeArguments {
    SceneView scene;
    CameraView camera;
    const Stored<ProbeQuestion>* questions;
    Stored<ProbeAnswer>* answers;
    u32 topic;
    u32 padding[3];
};

}  // namespace weft
