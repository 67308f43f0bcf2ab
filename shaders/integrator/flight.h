// A path's way through a scattering medium, up to a collision or to whatever its ray has hit.
//
// That is a visit of its own, with its own shadow ray. A path that gets through keeps its hit, and
// the next visit takes it to the surface without tracing again.
#pragma once

#include "integrator/background.h"
#include "integrator/in_scattering.h"
#include "medium/subsurface.h"

namespace weft {

/// Ends a path that collides this often without meeting a surface.
constexpr u32 MOST_COLLISIONS = 2048;

/// Many flights can lead to one vertex, and each needs numbers of its own.
INLINE Sampler flight_sampler(const Path& path, const Passage& passage) {
    return path.sampler.branch(passage.skipped << 12 | passage.collisions);
}

/// The medium that the chosen paths' rays are in.
INLINE Medium medium_ahead(const SceneView& scene, const Passage& passage, Bool chosen) {
    Medium medium = medium_at(scene, passage.ahead, chosen);
    Bool beneath = chosen && has_bits(medium.flags, MEDIUM_SUBSURFACE);
    if (!any(beneath)) return medium;
    // A path that came in some other way, as through glass within the body, has no colour yet.
    Rgb dark = splat(1) - medium.scattering / medium.extinction;
    Rgb similarity = select(passage.similarity != NONE, unpack_unit(passage.similarity),
                            {safe_sqrt(dark.x), safe_sqrt(dark.y), safe_sqrt(dark.z)});
    return select(beneath, beneath_surface(medium, similarity, passage.collisions), medium);
}

/// Notes the medium that each chosen path's new ray is in. Where paths only walk, the ray ends at
/// the next collision, which spares most of the traversal.
CPU_OUTLINE void begin_flight(const SceneView& scene, Path& path, Passage& passage, Bool chosen) {
    // The other paths may never have begun, and so have no media.
    Word body = select(chosen, passage.media.current(), Word(NONE));
    passage.ahead = select(chosen, scattering_medium(scene, body), passage.ahead);
    chosen = chosen && passage.ahead != NONE;
    if (!any(chosen)) return;
    Medium medium = medium_ahead(scene, passage, chosen);
    Bool walks = chosen && has_bits(medium.flags, MEDIUM_WALKS);
    if (!any(walks)) return;
    Real u = flight_sampler(path, passage).pair(path.vertex, Decision::Material).x;
    Real collision = sample_collision(medium, Channels::by(path.throughput), u);
    path.ray.t_max = select(walks, collision, path.ray.t_max);
}

/// Samples how far the paths get within `length`.
INLINE Flight sample_flight(const SceneView& scene, const Medium& medium, const Path& path,
                            const Passage& passage, const Sampler& sampler, Vec2 u, Real length,
                            Real mark, Bool chosen) {
    u32 flags = common(medium.flags);
    if (uses(scene, FEATURE_GRIDS) && flags & MEDIUM_HAS_GRIDS) {
        const MediumGrids& grids = scene.media.grids[common(medium.grids)];
        CellRay ray = in_cells(scene, common(passage.ahead), flags, grids, path.ray, length);
        Word bits = hash(sampler.random_bits(path.vertex), 1u);
        return fly(medium, grids, ray, path.throughput, mark, u, bits, chosen);
    }
    Channels channels = Channels::by(path.throughput);
    Real collision =
        flags & MEDIUM_WALKS ? path.ray.t_max : sample_collision(medium, channels, u.x);
    return fly(medium, channels, collision, length, mark);
}

/// The number of the vertex that follows a collision.
INLINE Word vertex_after_collision(const SceneView& scene, const Medium& medium, const Path& path,
                                   const Passage& passage) {
    Bool counts = !has_bits(medium.flags, MEDIUM_SUBSURFACE) &&
                  (scene.media.counts_every_collision != 0 || passage.collisions == 0);
    return path.vertex + select(counts, Word(1), Word(0));
}

/// Sends the chosen paths on from their collisions. Returns those that live.
INLINE Bool collide(const SceneView& scene, const Medium& medium, const Phase& phase,
                    const Sampler& sampler, Real distance, Word vertex, Path& path,
                    Passage& passage, Bool chosen) {
    Path next = path;
    Vec3 wi = normalize(phase.sample(sampler.pair(path.vertex, Decision::Direction)));
    Word bits = sampler.random_bits(path.vertex);
    // Within a subsurface material the ray stays of the kind that entered, to which the body shows.
    Word kind =
        select(has_bits(medium.flags, MEDIUM_SUBSURFACE), Word(RAY_REFLECTION), Word(RAY_LIGHTING));
    next.ray = {path.ray.origin + path.ray.direction * distance, wi, FAR_AWAY, ray_seed(bits, kind),
                path.ray.time};
    next.pdf = common(medium.flags) & MEDIUM_SEALED ? Real(SINGLE_DIRECTION) : phase.evaluate(wi);
    next.normal = splat(0);
    next.vertex = vertex;
    next.seeks_guides = next.sees_background = false;
    Real chance = min(worth_of(scene, path) / ROULETTE_THROUGHPUT, 1.0f);
    next.throughput *= 1 / chance;
    path = select(chosen, next, path);
    passage.origin = select(chosen, path.ray.origin, passage.origin);
    passage.heading = select(chosen, optical_direction(path), passage.heading);
    passage.collisions += select(chosen, Word(1), Word(0));
    return chosen && unit_float(bits) < chance && passage.collisions < MOST_COLLISIONS;
}

/// Notes what the camera sees of the medium: it covers the background where it scatters or absorbs,
/// and a collision is a point that faces the ray, with the medium's albedo.
INLINE void record_flight(const Launch& launch, const Flight& flight, const Path& path,
                          const Passage& passage, Bool chosen) {
    Bool seeks = chosen && flight.collides && path.seeks_guides;
    if (any(seeks)) {
        Vec3 position = path.ray.origin + path.ray.direction * flight.distance;
        record_guides(launch, path, seeks, flight.albedo, -path.ray.direction,
                      passage.travelled + flight.distance, camera_depth(launch.camera, position));
    }
    Path after = path;
    after.throughput *= flight.weight;
    record_object(launch, path, chosen && (flight.collides || !uncovers(launch, after)),
                  passage.object);
}

/// Takes paths that are all in one medium through it, and starts their shadow rays. Those that do
/// not collide then keep their hit.
CPU_OUTLINE void cross_medium(const Launch& launch, const Hit& hit, Path& path, Passage& passage,
                              ShadowRay& shadow, Bool present) {
    const SceneView& scene = launch.scene;
    Medium medium = medium_ahead(scene, passage, true);
    u32 flags = common(medium.flags);
    Real far = flags & MEDIUM_WALKS ? Real(FAR_AWAY) : min(path.ray.t_max, FAR_AWAY);
    Real length = select(hit.found(), hit.distance, far);

    // A camera ray ends on a lamp, as on a surface. Other rays gain its light on their way.
    LampLight lamps = find_lamps(launch, path, passage, min(length, path.ray.t_max));
    length = select(path.ray.from_camera(), min(lamps.nearest, length), length);
    Sampler sampler = flight_sampler(path, passage);
    Vec2 u = flags & MEDIUM_WALKS ? Vec2{} : sampler.pair(path.vertex, Decision::Material);
    Flight flight =
        sample_flight(scene, medium, path, passage, sampler, u, length, lamps.nearest, present);
    Rgb gained = flight.emitted + lamps.radiance * flight.at_mark;
    if (any(max_component(gained) > 0)) add_light(launch, path, present, gained);
    record_flight(launch, flight, path, passage, present);

    Phase phase = Phase::around(path.ray.direction, medium.anisotropy);
    Word vertex = vertex_after_collision(scene, medium, path, passage);
    Bool scatters = present && (path.vertex < launch.max_depth || (flags & MEDIUM_SUBSURFACE) != 0);
    // A sample that ends on a transparent picture's shadow catcher can hold no light besides.
    bool at_collision = (uses(scene, FEATURE_GRIDS) && flags & MEDIUM_HAS_GRIDS) ||
                        (uses(scene, FEATURE_SHADOW_CATCHERS) && launch.transparent);
    Bool gathers = scatters && (flight.collides || !at_collision);
    if (!(flags & MEDIUM_SEALED) && any(gathers)) {
        InScattering sample =
            sample_in_scattering(scene, medium, path, flight, length, at_collision,
                                 sampler.pair(path.vertex, Decision::Light), u.y);
        Word bits = hash(sampler.random_bits(path.vertex));
        estimate_in_scattering(launch, path, passage, sample, phase, vertex, bits, gathers, shadow);
    }

    path.throughput *= flight.weight;
    Bool arrives = present && !flight.collides;
    passage.ahead =
        select(arrives, Word(flags & MEDIUM_SUBSURFACE ? WALKED : CROSSED), passage.ahead);
    if (flags & MEDIUM_WALKS) path.ray.t_max = FAR_AWAY;
    Bool goes_on = scatters && flight.collides;
    if (any(goes_on))
        goes_on =
            collide(scene, medium, phase, sampler, flight.distance, vertex, path, passage, goes_on);
    path.alive = goes_on || (arrives && (path.seeks_guides || max_component(path.throughput) > 0));
}

}  // namespace weft
