// All of a scene's lights as one: sampling them, and weighing the light that a ray finds.
#pragma once

#include "light/area.h"
#include "light/corner_warp.h"
#include "light/environment.h"
#include "light/punctual.h"
#include "light/sun.h"
#include "light/tree.h"

namespace weft {

INLINE LightSample sample_light(const SceneView& scene, const Light& light,
                                const Receiver& receiver, Vec2 u) {
    return branch(
        uses(scene, FEATURE_RARE_LIGHTS) && kind_of(light) >= LIGHT_POINT,
        [&] { return sample_punctual(light, receiver.position); },
        [&] { return sample_area_light(scene, light, receiver.position, u); });
}

INLINE LightSample sample_local_light(const SceneView& scene, const Receiver& receiver, Vec2 u) {
    const LightsView& lights = scene.lights;
    bool tree = uses(scene, FEATURE_LIGHT_TREE);
    LightPick pick = tree ? pick_light(lights.nodes, receiver, u.x) : LightPick{0, 1};
    if (all(pick.probability == 0)) return LightSample::failed();
    Light light = light_at(scene, gather(lights.lights, pick.light), receiver.time);
    CornerWarp warp = CornerWarp::of(light, receiver);
    u = warp.warp(u);
    LightSample sample = sample_light(scene, light, receiver, u);
    sample = sample.picked_with(pick.probability * lights.local_probability * warp.density(u));
    return select(pick.probability == 0, LightSample::failed(), sample);
}

/// Samples a sun or the environment.
INLINE LightSample sample_far_light(const SceneView& scene, const Receiver& receiver, Vec2 u) {
    const LightsView& lights = scene.lights;
    LightSample sample = LightSample::failed();
    Bool waiting = true;
    Real remaining = 1 - lights.local_probability;
    for (u32 i = 0; uses(scene, FEATURE_RARE_LIGHTS) && i < lights.sun_count && any(waiting); ++i) {
        Sun sun = sun_at(scene, i, receiver.time);
        Bool picked = decide(u.x, min(sun.probability / remaining, 1.0f)) && waiting;
        if (any(picked))
            sample = select(picked, sample_sun(sun, u).picked_with(sun.probability), sample);
        waiting = waiting && !picked;
        remaining -= sun.probability;
    }
    const EnvironmentView& map = lights.environment;
    if (!uses(scene, FEATURE_ENVIRONMENT) || map.probability == 0 || !any(waiting)) return sample;
    return select(waiting, sample_environment(map, receiver.normal, u).picked_with(map.probability),
                  sample);
}

CPU_OUTLINE LightSample sample_lights(const SceneView& scene, const Receiver& receiver, Vec2 u) {
    Bool local = uses(scene, FEATURE_LOCAL_LIGHTS) ? decide(u.x, scene.lights.local_probability)
                                                   : Bool(false);
    return branch(
        local, [&] { return sample_local_light(scene, receiver, u); },
        [&] { return sample_far_light(scene, receiver, u); });
}

/// The density with which `sample_lights` finds this point of an area light.
INLINE Real light_pdf(const SceneView& scene, const Light& light, const Receiver& receiver,
                      Vec3 position, Vec3 normal) {
    const LightsView& lights = scene.lights;
    Real pdf = lights.local_probability * CornerWarp::of(light, receiver).density(light, position) *
               area_light_pdf(scene, light, receiver.position, position, normal);
    if (uses(scene, FEATURE_LIGHT_TREE))
        pdf *= pick_probability(lights.nodes, receiver, light.node);
    return pdf;
}

/// The same for a point of an emitting surface.
INLINE Real surface_light_pdf(const SceneView& scene, const Receiver& receiver,
                              const Surface& surface, Word primitive) {
    const LightsView& lights = scene.lights;
    // Glowing curves and points are not among the lights.
    if (is_curve(scene, common(primitive))) return 0;
    Word index =
        gather(lights.of_primitive, surface.part.light_offset + (primitive & ~HIT_QUADRIC));
    Bool sampled = index != NONE;
    if (!any(sampled)) return 0;
    Light light = gather(lights.lights, select(sampled, index, Word(0)));
    light = light_at(scene, light, receiver.time);
    return select(sampled, light_pdf(scene, light, receiver, surface.position, surface.normal), 0);
}

/// False only if nothing along the ray can shine: all light is in the tree, and it misses the root.
INLINE Bool may_find_light(const SceneView& scene, const Ray& ray) {
    constexpr u32 OTHER_LIGHT = FEATURE_ENVIRONMENT | FEATURE_RARE_LIGHTS | FEATURE_RARE_MATERIALS |
                                FEATURE_CURVES | FEATURE_SCATTERING | FEATURE_MOTION;
    if (uses(scene, OTHER_LIGHT) || !uses(scene, FEATURE_LOCAL_LIGHTS)) return true;
    LightNode root = scene.lights.nodes[0];
    return ray.meets_sphere(root.center, 1.01f * root.radius_squared);
}

/// How a ray that finds a light was drawn.
struct Arrival {
    Receiver receiver;
    Real pdf;
    /// The share of what it finds that a shadow ray from there would find too.
    Real contested;

    /// Its weight in multiple importance sampling, against sampling the lights with this density.
    INLINE Real weight(Real light_pdf) const {
        Real weight = mis_weight(pdf, light_pdf) * contested + (1 - contested);
        return select(pdf == SINGLE_DIRECTION, 1, weight);
    }
};

/// The light from an emitting surface that a ray hit, weighted against sampling the lights.
CPU_OUTLINE Rgb light_from_surface(const SceneView& scene, const Arrival& arrival,
                                   const Surface& surface, Word primitive) {
    const Material& material = scene.materials[surface.part.material];
    Rgb radiance = read_color(scene, material.emission, surface.point);
    if (all(arrival.pdf == SINGLE_DIRECTION)) return radiance;
    return radiance *
           arrival.weight(surface_light_pdf(scene, arrival.receiver, surface, primitive));
}

/// The same for a ray that left the scene.
INLINE Rgb light_from_afar(const SceneView& scene, const Arrival& arrival, Vec3 direction) {
    const LightsView& lights = scene.lights;
    Rgb total = {0, 0, 0};
    auto add = [&](Emission found, Real probability) {
        total += found.radiance * arrival.weight(found.pdf * probability);
    };
    if (uses(scene, FEATURE_ENVIRONMENT)) {
        add(environment_emission(lights.environment, arrival.receiver.normal, direction),
            lights.environment.probability);
    }
    for (u32 i = 0; uses(scene, FEATURE_RARE_LIGHTS) && i < lights.sun_count; ++i) {
        Sun sun = sun_at(scene, i, arrival.receiver.time);
        add(sun_emission(sun, direction), sun.probability);
    }
    return total;
}

}  // namespace weft
