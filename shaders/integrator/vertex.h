// What happens at one vertex of a path: emission, next-event estimation with multiple importance
// sampling, scattering and Russian roulette.
#pragma once

#include "bsdf/scatter.h"
#include "integrator/path.h"
#include "light/lights.h"

namespace weft {

/// Light that a path gains unless something blocks this ray.
struct Connection {
    Ray ray;
    Rgb light;
    /// The path's place in the launch's samples.
    u32 index;
    /// Whether the path ends on a shadow catcher, which records the light even if it is blocked.
    bool caught;

    INLINE bool exists() const { return ray.reach > 0; }
};

INLINE void escape(const Launch& launch, Path& path) {
    const EnvironmentView& environment = launch.scene.lights.environment;
    Rgb light =
        light_from_afar(launch.scene, {path.ray.origin, path.normal}, path.pdf, path.ray.direction);
    if (path.vertex == 1) {
        if (environment.has_backdrop) light = environment.backdrop;
        if (launch.transparent || launch.hide_emitters) light = splat(0);
    }
    if (path.seeks_guides) record_guides(launch, path, light, splat(0), 0, 0);
    add_light(launch, path, light);
}

/// Beer's law along the ray. A ray that meets a back side was inside, wherever it came from.
INLINE void absorb(const SceneView& scene, const Surface& surface, bool front, float distance,
                   Path& path) {
    u32 medium =
        !front && surface.header.flags & MATERIAL_ABSORBS ? surface.part.material : path.medium;
    if (medium == NONE) return;
    Vec3 depth = scene.materials[medium].absorption * distance;
    path.throughput *= {expf(-depth.x), expf(-depth.y), expf(-depth.z)};
}

/// Adds what the surface itself gives off, and returns it.
INLINE Rgb gather_emission(const Launch& launch, const Surface& surface, const Shading& shading,
                           u32 primitive, Path& path) {
    const SceneView& scene = launch.scene;
    u32 flags = surface.header.flags;
    Rgb light;
    if (uses(scene, FEATURE_RARE_MATERIALS) && shading.header.kind == MATERIAL_UNLIT) {
        const Input& color = shading.material->inputs[INPUT_COLOR];
        light = read_color(scene, color, surface.point) * xyz(surface.point.tint);
    } else if (flags & (shading.front ? MATERIAL_EMITS : MATERIAL_EMITS_BOTH_SIDES)) {
        light =
            light_from_surface(scene, {path.ray.origin, path.normal}, path.pdf, surface, primitive);
    } else {
        return splat(0);
    }
    add_light(launch, path, light);
    return light;
}

/// Paths whose throughput is above this always go on.
constexpr float ROULETTE_THROUGHPUT = 0.25f;

/// Ends dim paths at random and brightens the others to make up for it.
INLINE bool survives_roulette(const Launch& launch, Path& path, float u) {
    float worth = max_component(path.throughput) * path.eta_squared;
    if (!(worth > 0)) return false;
    // The last ray only looks for emitters: it is cheap, and its share of their light is large.
    if (path.vertex == 1 || path.vertex + 1 == launch.max_depth) return true;
    // The cap ends paths that are trapped in glass or between perfect mirrors.
    float chance = min(worth / ROULETTE_THROUGHPUT, path.vertex < 16 ? 1.0f : 0.9f);
    path.throughput *= 1 / chance;
    return u < chance;
}

/// Moves the path on past `hit`, or ends it.
INLINE Connection visit_vertex(const Launch& launch, const Hit& hit, Path& path) {
    const SceneView& scene = launch.scene;
    Connection connection = {};
    connection.index = path.index;
    path.alive = false;
    if (!hit.found()) {
        escape(launch, path);
        return connection;
    }
    Surface surface = surface_at(scene, path.ray, hit);
    if (launch.hide_emitters && path.vertex == 1 && surface.header.flags & MATERIAL_EMITS) {
        path.ray.origin = surface.origin_towards(path.ray.direction);
        path.ray.reach -= hit.distance;
        path.alive = true;
        return connection;
    }
    Shading shading = shading_at(scene, surface, -path.ray.direction, path.sampler, path.vertex);
    bool rare = uses(scene, FEATURE_RARE_MATERIALS);
    if (rare) absorb(scene, surface, shading.front, hit.distance, path);
    Rgb emitted = gather_emission(launch, surface, shading, hit.primitive, path);
    if (path.vertex == 1) {
        connection.caught = rare && launch.transparent && shading.has(MATERIAL_CATCHES_SHADOWS);
        u32 cover = connection.caught ? COVER_CATCHER_LIT : COVER_SURFACE;
        sample_of(launch, path).color.cover = surface.part.object << 2 | cover;
    }

    bool scatters = (shading.front || !shading.has(MATERIAL_ONE_SIDED)) &&
                    !(rare && shading.header.kind == MATERIAL_UNLIT);
    bool continues = scatters && path.vertex < launch.max_depth;
    if (!continues && !path.seeks_guides) return connection;
    Receiver receiver = {surface.origin_towards(shading.up),
                         shading.has(MATERIAL_TRANSMITS) ? splat(0) : shading.frame.z};
    LightSample light = LightSample::failed();
    if (continues && !shading.has(MATERIAL_SPECULAR)) {
        light = sample_lights(scene, receiver, path.sampler.pair(path.vertex, Decision::Light));
    }
    ScatterQuery query = {light.pdf > 0, path.seeks_guides, shading.frame.to_local(light.wi),
                          path.sampler.pair(path.vertex, Decision::Direction)};
    Scattering scattering = scatter(scene, surface, shading, query);
    if (path.seeks_guides) {
        Rgb albedo = scatters ? scattering.albedo + emitted : emitted;
        record_guides(launch, path, albedo, shading.frame.z, hit.distance,
                      camera_depth(launch.camera, surface.position));
        path.seeks_guides = scattering.mirror_like;
    }
    if (!continues) return connection;

    u32 noise = path.sampler.noise(path.vertex) & ~1u;
    if (light.pdf > 0) {
        float share = connection.caught ? 1 : mis_weight(light.pdf, scattering.light.pdf);
        Rgb lit = scattering.light.value * light.weight *
                  (share * geometry_factor(scene, shading, light.wi));
        connection.light = contribution(launch, path, lit, path.vertex + 1);
        // A ray to the far side starts beyond the surface, so it must not go quite as far.
        float reach =
            dot(light.wi, shading.up) < 0 ? light.reach - 4 * surface.clearance : light.reach;
        if (max_component(lit) > 0) {
            connection.ray = {surface.origin_towards(light.wi), light.wi, reach, noise ^ 2};
        }
    }

    const BsdfSample& next = scattering.next;
    if (next.pdf == 0 || connection.caught) return connection;
    Vec3 wi = normalize(shading.frame.to_world(next.wi));
    if (rare && dot(wi, shading.up) < 0 && surface.header.flags & MATERIAL_ABSORBS) {
        path.medium = shading.front ? surface.part.material : NONE;
    }
    path.throughput *= next.weight * geometry_factor(scene, shading, wi);
    path.eta_squared *= square(next.eta);
    path.ray = {surface.origin_towards(wi), wi, FAR_AWAY, noise};
    path.pdf = next.pdf;
    path.normal = receiver.normal;
    path.alive = survives_roulette(launch, path, unit_float(noise));
    path.vertex += 1;
    return connection;
}

/// Adds a connection's light, once its ray has been traced.
INLINE void connect(const Launch& launch, const Connection& connection, bool blocked) {
    SampleColor& color = launch.samples[connection.index].color;
    if (connection.caught) {
        color.radiance = {luminance(connection.light), 0, 0};
        if (blocked) color.cover |= COVER_CATCHER_SHADOWED;
    } else if (!blocked) {
        color.radiance += connection.light;
    }
}

}  // namespace weft
