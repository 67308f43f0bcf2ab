// What happens at one vertex of a path: the medium, the surface, a light, and scattering.
#pragma once

#include "integrator/dispersion.h"
#include "integrator/flight.h"
#include "integrator/recording.h"
#include "integrator/subsurface.h"

namespace weft {

/// Ends dim paths at random and brightens the others to make up for it.
INLINE Bool survives_roulette(const Launch& launch, Path& path, Bool collided, Real u) {
    Real worth = worth_of(launch.scene, path);
    // The cap ends paths that are trapped in glass or between perfect mirrors. A path that has
    // `collided` in a medium on its way here is not, however many vertices it has.
    Real chance =
        min(worth / ROULETTE_THROUGHPUT, select(path.vertex < 16 || collided, 1.0f, 0.9f));
    // The last ray only looks for emitters: it is cheap, and its share of their light is large.
    chance = select(path.vertex == 1 || path.vertex + 1 == launch.max_depth, 1, chance);
    path.throughput *= 1 / chance;
    return worth > 0 && u < chance;
}

/// Sends the path on in a sampled direction. Returns whether it lives.
INLINE Bool bounce(const Launch& launch, const PathVertex& at, const Scattering& scattering,
                   const Steering& steering, Path& path, Passage& passage) {
    const SceneView& scene = launch.scene;
    const BsdfSample& next = scattering.next;
    Vec3 wi = normalize(at.shading.frame.to_world(next.wi));
    Bool transmitted = at.shading.has(MATERIAL_TRANSMITS) && next.wi.z < 0;
    bool subsurface = uses(scene, FEATURE_SCATTERING) && at.shading.has(MATERIAL_SUBSURFACE);
    Bool enters = subsurface && next.wi.z < 0 && next.pdf == SINGLE_DIRECTION;
    if (subsurface) wi = select(enters, into_body(at.shading, wi), wi);
    // Shadow rays pass clear glass too, so the path goes on competing with its last one.
    Bool passes = uses(scene, FEATURE_CLEAR_GLASS) && at.shading.has(MATERIAL_CLEAR) &&
                  transmitted && next.pdf == SINGLE_DIRECTION && !path.ray.from_camera();
    Word bits = path.sampler.random_bits(path.vertex);
    Word seed = select(passes, ray_seed(bits, path.ray.kind()),
                       scattered_seed(scene, bits, next.wi.z, next.pdf));
    path.ray = {at.surface.origin_towards(wi), wi, FAR_AWAY, seed, path.ray.time};
    path.throughput *= next.weight * select(enters, 1, geometry_factor(scene, at.shading, wi));
    path.eta_squared *= square(next.eta);
    path.pdf = select(passes, path.pdf, steering.pdf);
    if (is_guided(scene)) path.guiding_gain = max(path.guiding_gain * steering.gain, 1.0f);
    path.normal = select(passes, path.normal, at.receiver(launch.scene).normal);
    path.sees_background = launch.sees_through_glass != 0 && path.sees_background && transmitted &&
                           scattering.mirror_like;
    Bool collided = uses(scene, FEATURE_SCATTERING) && passage.collisions > 0;
    if (uses(scene, PASSAGE_FEATURES)) {
        passage.media = at.media_towards(scene, wi, passage.media);
        passage.origin = select(passes, passage.origin, path.ray.origin);
        passage.heading = select(passes, passage.heading, optical_direction(path));
        passage.collisions = 0;
        passage.travelled = 0;
    }
    if (subsurface && any(enters)) enter_subsurface(scene, at, enters, passage);
    Bool survives = survives_roulette(launch, path, collided, unit_float(bits));
    path.vertex += 1;
    // The last ray only looks for light, unless it is still to find the path's guides.
    Bool is_last = path.vertex == launch.max_depth && !path.seeks_guides;
    if (any(is_last)) survives = survives && (!is_last || may_find_light(scene, path.ray));
    return survives && next.pdf > 0;
}

/// Whether any hit at all ends the path with nothing gained: its ray is the last, no surface
/// shines, and none lets it pass.
INLINE Bool only_seeks_sky(const Launch& launch, const Path& path) {
    constexpr u32 OTHERS =
        FEATURE_LOCAL_LIGHTS | FEATURE_RARE_MATERIALS | FEATURE_CURVES | PASSAGE_FEATURES;
    const SceneView& scene = launch.scene;
    bool has_others = uses(scene, OTHERS) || scene.lights.of_primitive || is_guided(scene);
    return !has_others && path.vertex == launch.max_depth && !path.seeks_guides;
}

/// Samples a light and the BSDF, and sends the chosen paths on.
INLINE void scatter_at(const Launch& launch, const PathVertex& at, Real distance, Rgb emitted,
                       Path& path, Passage& passage, Bool chosen, ShadowRay& shadow) {
    const SceneView& scene = launch.scene;
    const Shading& shading = at.shading;
    Bool scatters = (shading.front || !shading.has(MATERIAL_ONE_SIDED)) &&
                    !(uses(scene, FEATURE_RARE_MATERIALS) && shading.header.kind == MATERIAL_UNLIT);
    Bool continues = chosen && scatters && path.vertex < launch.max_depth;
    Bool seeks = chosen && path.seeks_guides;
    if (!any(continues || seeks)) return;

    Guidance guidance = Guidance::at(scene, at.surface.position, shading);
    GuidedLight light = {LightSample::failed(), 0u};
    if (any(continues) && !shading.has(MATERIAL_SPECULAR)) {
        light = guidance.sample_light(at.receiver(scene),
                                      path.sampler.pair(path.vertex, Decision::Light));
    }
    ScatterQuery query = {light.sample.pdf > 0, seeks, shading.frame.to_local(light.sample.wi),
                          path.sampler.pair(path.vertex, Decision::Direction)};
    guidance.offer(path.sampler, path.vertex, path.throughput, query);
    Scattering scattering = scatter(scene, at.surface, shading, query);
    if (any(seeks)) {
        Rgb albedo = select(scatters, scattering.albedo + emitted, emitted);
        record_guides(launch, path, seeks, albedo, shading.guide_normal(scene), distance,
                      camera_depth(launch.camera, at.surface.position));
        path.seeks_guides = seeks && scattering.mirror_like;
    }
    if (!any(continues)) return;
    path.dispersed = disperse(scene, shading, path, query.to_light, scattering);
    if (any(query.has_light)) {
        estimate_direct_light(launch, at, path, passage, light.sample, scattering.light,
                              guidance.pdf_towards_light(light.sample.wi, scattering), continues,
                              shadow);
    }
    Steering steering = guidance.steer(scattering);
    if (guidance.applies && is_training(scene))
        record_departure(launch, at, path, light.bin, scattering.next, continues);
    path.alive = bounce(launch, at, scattering, steering, path, passage) && continues;
}

/// What a surface does to the paths that hit it.
enum class Interaction { None, BoundsMedium, CatchesShadow, LeavesBody, Scatters };

/// Paths to which it would do something else than to the first leave `present`.
INLINE Interaction interaction_at(const Launch& launch, const PathVertex& at, const Path& path,
                                  const Passage& passage, Bool& present) {
    bool hidden = at.surface.header.flags & launch.hidden_emitters;
    if (!at.boundary.is_interface || (hidden && agree(path.vertex == 1, present))) {
        return Interaction::None;
    }
    if (uses(launch.scene, FEATURE_SCATTERING)) {
        if (at.shading.has(MATERIAL_BOUNDARY)) return Interaction::BoundsMedium;
        if (leaves_subsurface(at, passage, present)) return Interaction::LeavesBody;
    }
    bool catches = uses(launch.scene, FEATURE_SHADOW_CATCHERS) && launch.catches_shadows &&
                   at.shading.has(MATERIAL_CATCHES_SHADOWS);
    return catches && agree(sees_background(launch.scene, path), present)
               ? Interaction::CatchesShadow
               : Interaction::Scatters;
}

/// Lets the chosen paths go straight on, at no cost in depth.
INLINE void pass_through(const SceneView& scene, const PathVertex& at, Real distance, Path& path,
                         Passage& passage, Bool chosen) {
    bool scattering = uses(scene, FEATURE_SCATTERING);
    path.ray.origin = at.surface.origin_towards(path.ray.direction);
    path.ray.t_max -= distance;
    // If this surface stops shadow rays, the light behind it is the path's alone.
    if (!at.shading.has(MATERIAL_CLEAR | (scattering ? MATERIAL_BOUNDARY : 0)))
        path.pdf = SINGLE_DIRECTION;
    passage.media = at.boundary.beyond;
    // The count also gives the next flight numbers of its own.
    passage.skipped += at.boundary.is_interface && !scattering ? 0 : 1;
    passage.travelled += distance;
    passage.object = select(at.shading.front, at.surface.part.object, Word(0));
    path.alive = chosen && passage.skipped < MOST_SKIPPED;
}

/// Takes paths to their hits and on: the way there, the surface, then a light and scattering.
/// Either all or none have hit something.
INLINE void visit_surface(const Launch& launch, const Hit& hit, Path& path, Passage& passage,
                          ShadowRay& shadow, Bool& present) {
    const SceneView& scene = launch.scene;
    bool scattering = uses(scene, FEATURE_SCATTERING);
    path.alive = false;
    if (!common(hit.found())) {
        Bool escapes = gather_lamps(launch, path, passage, NONE, path.ray.t_max, present);
        return escape(launch, path, passage, escapes);
    }
    Surface surface = surface_at(scene, path.ray, hit);
    Shading shading =
        shading_at(scene, surface, -path.ray.direction, path.sampler, path.vertex, present);
    Boundary boundary = boundary_at(scene, surface, passage.media, shading, present);
    PathVertex at = {surface, shading, boundary};
    Interaction interaction = interaction_at(launch, at, path, passage, present);

    // The way here.
    Bool arrives = gather_lamps(launch, path, passage, boundary.before, hit.distance, present);
    path.throughput *= transmittance(scene, boundary.before, hit.distance);
    passage.media = media_before(scene, surface, shading, passage.media);
    if (interaction == Interaction::None)
        return pass_through(scene, at, hit.distance, path, passage, arrives);

    // The surface.
    bool is_boundary = scattering && interaction == Interaction::BoundsMedium;
    Real distance = distance_from_bounce(scene, passage, hit.distance);
    if (!is_boundary) record_object(launch, path, arrives, surface.part.object);
    if (uses(scene, FEATURE_SHADOW_CATCHERS) && interaction == Interaction::CatchesShadow)
        return catch_shadow(launch, at, path, passage, distance, arrives, shadow);
    Rgb emitted = gather_emission(launch, surface, shading, hit.primitive, path, passage, arrives);
    if (is_boundary) return pass_through(scene, at, hit.distance, path, passage, arrives);

    // A light, and scattering.
    Sampler sampler = path.sampler;
    if (scattering && interaction == Interaction::LeavesBody)
        leave_subsurface(scene, boundary, surface, shading, path, passage);
    scatter_at(launch, at, distance, emitted, path, passage, arrives, shadow);
    path.sampler = sampler;
}

/// Starts the launch's path number `index`, if it is `wanted`.
INLINE void start_path(const Launch& launch, Word index, Path& path, Passage& passage,
                       Bool wanted = true) {
    leave_camera(launch, index, path, passage, wanted);
    if (uses(launch.scene, FEATURE_SCATTERING))
        begin_flight(launch.scene, path, passage, path.alive);
}

/// Moves the paths that are `present` on, or ends them, and starts their shadow rays. All must have
/// the same medium ahead, or none. It may take paths out of `present`: those have left no trace,
/// and are to be undone.
INLINE void visit_vertex(const Launch& launch, const Hit& hit, Path& path, Passage& passage,
                         ShadowRay& shadow, Bool& present) {
    const SceneView& scene = launch.scene;
    bool scattering = uses(scene, FEATURE_SCATTERING), at_surface = true;
    shadow.clear();
    if (is_training(scene)) record_arrival(launch, path, present);
    if (scattering && common(is_medium(passage.ahead))) {
        cross_medium(launch, hit, path, passage, shadow, present);
        // A path that is shaded by itself need not wait, unless its shadow ray is yet to be traced.
        at_surface =
            WIDTH == 1 && all(path.alive && keeps_hit(scene, passage.ahead) && !shadow.exists());
    }
    if (at_surface) visit_surface(launch, hit, path, passage, shadow, present);
    if (!scattering) return;
    begin_flight(scene, path, passage, path.alive && (at_surface || is_medium(passage.ahead)));
}

}  // namespace weft
