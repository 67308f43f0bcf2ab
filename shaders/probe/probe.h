// Runs single functions of the shaders, so that tests check the very code that renders.
#pragma once

#include "abi/probe.h"
#include "bsdf/scatter.h"
#include "integrator/camera.h"
#include "light/lights.h"
#include "medium/phase.h"
#include "traversal/trace_now.h"

namespace weft {

/// Directions are in world space.
INLINE ProbeAnswer probe_bsdf(const SceneView& scene, const ProbeQuestion& question) {
    Vec3 wo = question.point;
    Surface surface =
        surface_at(scene, {wo, -wo, FAR_AWAY, 0, 0}, {1, question.index, 0, {0.3f, 0.3f}});
    Bool present = true;
    Shading shading = shading_at(scene, surface, wo, Sampler{}, 1, present);
    ScatterQuery query = {true, true, shading.frame.to_local(question.direction), question.u};
    Scattering found = scatter(scene, surface, shading, query);
    const BsdfSample& next = found.next;
    return {shading.frame.to_world(next.wi),
            next.pdf,
            next.weight,
            next.eta,
            found.light.value,
            found.light.pdf,
            found.albedo,
            select(found.mirror_like, Word(1), Word(0))};
}

/// `hit` is what lies in this direction.
INLINE Emission light_towards(const SceneView& scene, const Receiver& receiver, const Ray& ray,
                              const Hit& hit) {
    if (common(hit.found())) {
        Surface surface = surface_at(scene, ray, hit);
        bool front = common(dot(surface.normal, ray.direction) < 0);
        if (!(surface.header.flags & (front ? MATERIAL_EMITS : MATERIAL_EMITS_BOTH_SIDES)))
            return {};
        return {light_from_surface(scene, {receiver, SINGLE_DIRECTION, 1}, surface, hit.primitive),
                surface_light_pdf(scene, receiver, surface, hit.primitive)};
    }
    const LightsView& lights = scene.lights;
    Real pdf = lights.environment.probability *
               environment_emission(lights.environment, receiver.normal, ray.direction).pdf;
    for (u32 i = 0; i < lights.sun_count; ++i) {
        Sun sun = lights.suns[i];
        pdf += sun.probability * sun_emission(sun, ray.direction).pdf;
    }
    return {light_from_afar(scene, {receiver, SINGLE_DIRECTION, 1}, ray.direction), pdf};
}

/// The topics that trace a ray.
INLINE ProbeAnswer probe_with_ray(const SceneView& scene, u32 topic,
                                  const ProbeQuestion& question) {
    ProbeAnswer answer = {};
    Receiver receiver = {question.point, question.normal, 0};
    Ray ray = {question.point, question.direction, FAR_AWAY, 0, 0};
    if (topic == PROBE_LIGHT_SAMPLE) {
        LightSample sample = sample_lights(scene, receiver, question.u);
        if (common(sample.pdf == 0)) return answer;
        answer = {sample.wi, sample.pdf, sample.weight, 1, {}, 0, {}, 0};
        ray = {question.point, sample.wi, sample.t_max, 0, 0};
    }
    if (topic != PROBE_LIGHT_VALUE) answer.index = u32(common(trace_now(scene, ray, true).found()));
    if (topic == PROBE_LIGHT_SAMPLE) return common(answer.index) ? ProbeAnswer{} : answer;
    Hit hit = trace_now(scene, ray, false);
    if (topic == PROBE_RAY) {
        answer.density = select(hit.found(), hit.distance, FAR_AWAY);
    } else {
        Emission found = light_towards(scene, receiver, ray, hit);
        answer.value = found.radiance;
        answer.density = found.pdf;
    }
    return answer;
}

CPU_OUTLINE void probe(const ProbeArguments& arguments, u32 index) {
    const SceneView& scene = arguments.scene;
    ProbeQuestion question = arguments.questions[index];
    ProbeAnswer answer = {};
    if (arguments.topic == PROBE_BSDF) {
        answer = probe_bsdf(scene, question);
    } else if (arguments.topic == PROBE_LIGHT_PICK) {
        const LightsView& lights = scene.lights;
        Receiver receiver = {question.point, question.normal, 0};
        LightPick pick = pick_light(lights.nodes, receiver, question.u.x);
        answer.index = pick.light;
        answer.pdf = pick.probability;
        answer.density =
            pick_probability(lights.nodes, receiver, gather(lights.lights, question.index).node);
    } else if (arguments.topic == PROBE_PHASE) {
        Phase phase = Phase::around(question.point, question.normal.x);
        answer.wi = phase.sample(question.u);
        answer.pdf = phase.evaluate(answer.wi);
        answer.density = phase.evaluate(question.direction);
    } else if (arguments.topic == PROBE_SAMPLER) {
        Sampler sampler = Sampler::start(0, Word(question.u.y), 0u, Word(question.u.x));
        Vec2 bounce = sampler.pair(1, Decision::Direction),
             light = sampler.pair(2, Decision::Light);
        answer.wi = {bounce.x, bounce.y, 0};
        answer.value = {light.x, light.y, 0};
    } else if (arguments.topic == PROBE_FILTER) {
        Vec2 offset = sample_filter(arguments.camera, question.u);
        answer.wi = {offset.x, offset.y, 0};
    } else {
        answer = probe_with_ray(scene, arguments.topic, question);
    }
    store_lanes(true, answer, [&](u32) { return arguments.answers + index; });
}

}  // namespace weft
