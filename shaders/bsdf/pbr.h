// glTF 2.0's material: a clearcoat over a sheen over the base. Each layer passes on the share of
// light that it does not reflect towards the viewer.
#pragma once

#include "bsdf/pbr_base.h"
#include "bsdf/sheen.h"

namespace weft {

/// The lobe of a rough clearcoat with this normal, if its facets reflected everything: x is the
/// value and y the density.
OUTLINE Vec2 clearcoat_lobe(Vec3 normal, float alpha, Vec3 wo, Vec3 wi) {
    Frame frame = Frame::around(normal);
    wo = frame.to_local(wo);
    wi = frame.to_local(wi);
    if (wi.z <= 0) return {0, 0};
    Microfacet facets = {alpha, alpha, false};
    float pdf = facets.reflection_pdf(wo, normalize(wo + wi));
    return {pdf * facets.correlated_shadowing(wo, wi), pdf};
}

OUTLINE Vec3 draw_clearcoat_facet(Vec3 normal, float alpha, Vec3 wo, Vec2 u) {
    Frame frame = Frame::around(normal);
    return frame.to_world(Microfacet{alpha, alpha, false}.sample_visible(frame.to_local(wo), u));
}

struct Pbr {
    PbrBase base;
    bool layered;
    /// `up` is the true normal.
    Vec3 wo, up;
    Vec3 coat_normal;
    /// The share of light that the coat reflects, and the same over the albedo of its lobe.
    float coat, coat_scale, coat_alpha;
    Rgb sheen, sheen_albedo;
    float sheen_roughness;
    /// The share of light that reaches the base.
    float beneath;
    /// Of sampling each layer, unless one above it was taken.
    float coat_chance, sheen_chance;

    static INLINE Pbr at(const SceneView& scene, const Surface& surface, const Shading& s) {
        Pbr b = {};
        b.base = PbrBase::at(scene, surface, s);
        b.layered = uses(scene, FEATURE_PBR_LAYERS) && s.has(MATERIAL_LAYERED);
        b.beneath = 1;
        if (!b.layered) return b;
        b.wo = s.wo;
        b.up = s.frame.to_local(s.up);
        // The coats are on the outside of a volume.
        if (b.base.eta < 1) return b;
        b.add_clearcoat(scene, surface, s);
        b.add_sheen(scene, surface, s);
        float below = mean(b.sheen_albedo + b.base_albedo());
        b.coat_chance = b.coat > 0 ? b.coat / (b.coat + below) : 0;
        b.sheen_chance = below > 0 ? mean(b.sheen_albedo) / below : 0;
        return b;
    }

    INLINE void add_clearcoat(const SceneView& scene, const Surface& surface, const Shading& s) {
        InputReader read = {scene, s.material->inputs, surface.point};
        float strength = read.share(INPUT_CLEARCOAT);
        if (strength == 0) return;
        // The base's normal map does not apply to the coat.
        Vec3 normal = s.smooth_normal, view = s.frame.to_world(wo);
        Input map = load(read.inputs + INPUT_CLEARCOAT_NORMAL);
        if (uses(scene, FEATURE_DETAIL) && map.texture != NONE) {
            normal = mapped_normal(scene, surface, map) * (s.front ? 1.0f : -1.0f);
        }
        normal = lean_towards(keep_reflection_above(normal, view, s.up), view, 1e-3f);
        coat_normal = s.frame.to_local(normal);
        float cosine = dot(coat_normal, wo), roughness = read.share(INPUT_CLEARCOAT_ROUGHNESS);
        coat = strength * lerp(0.04f, 1.0f, schlick_weight(cosine));
        coat_alpha = square(roughness);
        const Vec4* table = albedo_table(scene.tables, s.header.table);
        coat_scale = coat / read_albedo(table, ALBEDO_TABLE_SIZE, cosine, roughness).x;
        beneath = 1 - coat;
    }

    INLINE void add_sheen(const SceneView& scene, const Surface& surface, const Shading& s) {
        InputReader read = {scene, s.material->inputs, surface.point};
        Rgb color = min(read.color(INPUT_SHEEN), splat(1));
        if (!(max_component(color) > 0)) return;
        sheen_roughness = read.share(INPUT_SHEEN_ROUGHNESS);
        const Vec4* table = albedo_table(scene.tables, s.material->sheen_table);
        float albedo = read_albedo(table, ALBEDO_TABLE_SIZE, wo.z, sheen_roughness).x;
        // At grazing angles the fitted lobe reflects more than it receives.
        sheen = color * (beneath / max(albedo, 1.0f));
        sheen_albedo = sheen * albedo;
        beneath = max(beneath - max_component(sheen_albedo), 0.0f);
    }

    INLINE BsdfValue evaluate(Vec3 wi) const {
        BsdfValue result = base.evaluate(wi);
        if (!layered) return result;
        // Under a tilted normal, a reflection must not pass for light that came through the
        // surface.
        bool above = dot(up, wi) > 0;
        result = {result.value * (above || wi.z <= 0 ? beneath : 0),
                  result.pdf * (1 - sheen_chance)};
        if (sheen_chance > 0 && wi.z > 0) {
            if (above) result.value += sheen * sheen_value(wo, wi, sheen_roughness);
            result.pdf += sheen_chance / (2 * PI);
        }
        result.pdf *= 1 - coat_chance;
        if (coat_alpha >= SMOOTH_ALPHA) {
            Vec2 lobe = clearcoat_lobe(coat_normal, coat_alpha, wo, wi);
            if (above) result.value += splat(lobe.x * coat_scale);
            result.pdf += lobe.y * coat_chance;
        }
        return result;
    }

    INLINE BsdfSample sample(Vec2 u) const {
        BsdfSample drawn = {{}, {}, 1, 1};
        if (layered && decide(u.x, coat_chance)) {
            if (coat_alpha < SMOOTH_ALPHA) {
                return {reflect(wo, coat_normal), splat(coat / coat_chance), SINGLE_DIRECTION, 1};
            }
            drawn.wi = reflect(wo, draw_clearcoat_facet(coat_normal, coat_alpha, wo, u));
            if (dot(drawn.wi, coat_normal) <= 0) return BsdfSample::failed();
        } else if (layered && decide(u.x, sheen_chance)) {
            drawn.wi = sample_cap(u, 1);
        } else {
            drawn = base.draw(u);
            if (layered) drawn.weight *= beneath / ((1 - coat_chance) * (1 - sheen_chance));
            if (drawn.pdf != 1) return drawn;
        }
        return BsdfSample::of(drawn.wi, evaluate(drawn.wi), drawn.eta);
    }

    INLINE Rgb base_albedo() const { return (base.diffuse + base.facet_albedo) * beneath; }

    INLINE Rgb albedo() const { return base_albedo() + sheen_albedo + splat(coat); }

    INLINE bool is_mirror_like() const { return base.mirror_like && sheen_chance < 0.1f; }
};

}  // namespace weft
