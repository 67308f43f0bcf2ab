// The frame that a material scatters in: bump maps, normal maps, and normals that face the viewer.
#pragma once

#include "material/texture.h"

namespace weft {

/// On the front side.
INLINE Vec3 mapped_normal(const SceneView& scene, const Surface& surface, const Input& map) {
    Vec3 local = xyz(read_texture(scene, map.texture, surface.point)) * 2 - splat(1);
    Real scale = Vec3(map.value).x;
    local.x *= scale;
    local.y *= select(surface.tangent.w < 0, -scale, scale);
    Frame frame = Frame::along(surface.shading_normal, xyz(surface.tangent));
    return normalize_or(frame.to_world(local), surface.shading_normal);
}

/// On the front side.
INLINE Vec3 bumped_normal(const SceneView& scene, const Surface& surface, const Input& height) {
    Vec2 slope = read_gradient(scene, height, surface.point);
    Vec3 n = surface.shading_normal, u = surface.derivatives.u, v = surface.derivatives.v;
    Vec3 normal = cross(u + n * (slope.x - dot(n, u)), v + n * (slope.y - dot(n, v)));
    return facing(normalize_or(normal, n), surface.normal);
}

/// Tilts a normal towards `wo` until the cosine between them is about `least`.
INLINE Vec3 lean_towards(Vec3 normal, Vec3 wo, Real least) {
    Real shortfall = least - dot(normal, wo);
    if (!any(shortfall > 0)) return normal;
    return select(shortfall > 0, normalize_or(normal + wo * shortfall, wo), normal);
}

/// Tilts a normal just enough that the mirror image of `wo` stays above the true surface, whose
/// normal on the viewer's side is `up` (Keller et al. 2017, "The Iray Light Transport Simulation
/// and Rendering System", appendix A.3).
INLINE Vec3 keep_reflection_above(Vec3 normal, Vec3 wo, Vec3 up) {
    Vec3 mirrored = reflect(wo, normal);
    Real shortfall = min(0.9f * dot(wo, up), 0.01f) - dot(mirrored, up);
    Bool stays = shortfall <= 0 && dot(normal, wo) > 0;
    if (all(stays)) return normal;
    Vec3 lifted = normalize_or(mirrored + up * max(shortfall, 0.0f), up);
    return select(stays, normal, normalize_or(wo + lifted, up));
}

/// Softens the hard edge that relief leaves where light grazes the surface (Conty Estevez, Lecocq
/// and Stein 2019, "A Microfacet-Based Shadowing Function to Solve the Bump Terminator Problem").
/// Both cosines are to the normal without relief.
INLINE Real relief_shadowing(Real cos_tilt, Real cos_light) {
    auto tan_squared = [](Real c) { return max(1 - c * c, 0.0f) / max(c * c, 1e-12f); };
    Real alpha_squared = min(tan_squared(cos_tilt) / 8, 1.0f);
    return 2 / (1 + sqrtf(1 + alpha_squared * tan_squared(cos_light)));
}

}  // namespace weft
