// All of a scene's lights as one: sampling them, and weighing the light that a ray finds.
#pragma once

#include "light/area.h"
#include "light/environment.h"
#include "light/punctual.h"
#include "light/sun.h"
#include "light/tree.h"

namespace weft {

INLINE LightSample sample_local_light(const SceneView& scene, const Receiver& receiver, Vec2 u) {
    LightPick pick = {0, 1};
    if (uses(scene, FEATURE_LIGHT_TREE)) pick = pick_light(scene.lights.nodes, receiver, u.x);
    if (pick.probability == 0) return LightSample::failed();
    const Light& light = load(scene.lights.lights + pick.light);
    LightSample sample = uses(scene, FEATURE_RARE_LIGHTS) && light.kind >= LIGHT_POINT
                             ? sample_punctual(light, receiver.position)
                             : sample_area_light(scene, light, receiver.position, u);
    return sample.picked_with(pick.probability * scene.lights.local_probability);
}

INLINE LightSample sample_lights(const SceneView& scene, const Receiver& receiver, Vec2 u) {
    const LightsView& lights = scene.lights;
    if (uses(scene, FEATURE_LOCAL_LIGHTS) && decide(u.x, lights.local_probability)) {
        return sample_local_light(scene, receiver, u);
    }
    if (uses(scene, FEATURE_RARE_LIGHTS)) {
        float remaining = 1 - lights.local_probability;
        for (u32 i = 0; i < lights.sun_count; ++i) {
            const Sun& sun = load(lights.suns + i);
            if (decide(u.x, min(sun.probability / remaining, 1.0f))) {
                return sample_sun(sun, u).picked_with(sun.probability);
            }
            remaining -= sun.probability;
        }
    }
    const EnvironmentView& environment = lights.environment;
    if (!uses(scene, FEATURE_ENVIRONMENT) || environment.probability == 0)
        return LightSample::failed();
    return sample_environment(environment, receiver.normal, u).picked_with(environment.probability);
}

/// The density with which `sample_lights` finds this point of an emitting surface.
INLINE float surface_light_pdf(const SceneView& scene, const Receiver& receiver,
                               const Surface& surface, u32 primitive) {
    const LightsView& lights = scene.lights;
    u32 index = lights.of_primitive[surface.part.light_offset + (primitive & ~HIT_QUADRIC)];
    if (index == NONE) return 0;
    const Light& light = load(lights.lights + index);
    float pdf = lights.local_probability *
                area_light_pdf(scene, light, receiver.position, surface.position, surface.normal);
    if (uses(scene, FEATURE_LIGHT_TREE))
        pdf *= pick_probability(lights.nodes, receiver, light.node);
    return pdf;
}

/// The light from an emitting surface that a ray from `receiver`, drawn with density `pdf`, hit;
/// weighted against sampling the lights.
INLINE Rgb light_from_surface(const SceneView& scene, const Receiver& receiver, float pdf,
                              const Surface& surface, u32 primitive) {
    const Material& material = scene.materials[surface.part.material];
    Rgb radiance = read_color(scene, material.emission, surface.point);
    if (pdf == SINGLE_DIRECTION) return radiance;
    return radiance * mis_weight(pdf, surface_light_pdf(scene, receiver, surface, primitive));
}

/// The same for a ray that left the scene.
INLINE Rgb light_from_afar(const SceneView& scene, const Receiver& receiver, float pdf,
                           Vec3 direction) {
    const LightsView& lights = scene.lights;
    Rgb total = {0, 0, 0};
    auto add = [&](Emission found, float probability) {
        total += found.radiance * mis_weight(pdf, found.pdf * probability);
    };
    if (uses(scene, FEATURE_ENVIRONMENT)) {
        add(environment_emission(lights.environment, receiver.normal, direction),
            lights.environment.probability);
    }
    for (u32 i = 0; uses(scene, FEATURE_RARE_LIGHTS) && i < lights.sun_count; ++i) {
        const Sun& sun = load(lights.suns + i);
        add(sun_emission(sun, direction), sun.probability);
    }
    return total;
}

}  // namespace weft
