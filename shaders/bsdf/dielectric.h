// Smooth, rough and thin glass (Walter et al. 2007, "Microfacet Models for Refraction through
// Rough Surfaces").
#pragma once

#include "bsdf/contract.h"
#include "bsdf/fresnel.h"
#include "bsdf/roughness.h"

namespace weft {

struct Dielectric {
    Vec3 wo;
    bool thin, rough;
    /// The far side's index over the viewer's.
    float eta;
    Microfacet facets;
    Rgb reflected, transmitted;

    static INLINE Dielectric at(const SceneView& scene, const Surface& surface, const Shading& s) {
        Dielectric b = {};
        b.wo = s.wo;
        b.thin = s.header.kind == MATERIAL_THIN_DIELECTRIC;
        b.rough = s.has(MATERIAL_ROUGH);
        b.eta = s.front || b.thin ? s.header.eta : 1 / s.header.eta;
        if (b.rough) b.facets = roughness_at(scene, surface, s);
        b.reflected = read_color(scene, s.material->inputs[INPUT_SPECULAR], surface.point);
        b.transmitted = read_color(scene, s.material->inputs[INPUT_COLOR], surface.point);
        return b;
    }

    INLINE BsdfValue evaluate(Vec3 wi) const {
        if (!rough) return {};
        bool reflects = wi.z > 0;
        Vec3 m = facing(normalize_or(wo + wi * (reflects ? 1 : eta), {0, 0, 1}), {0, 0, 1});
        float out = dot(wo, m), in = dot(wi, m);
        if (out <= 0 || in * wi.z <= 0) return {};
        float reflectance = fresnel_dielectric(out, eta).reflectance;
        float pdf = facets.reflection_pdf(wo, m);
        if (reflects)
            return {reflected * (pdf * reflectance * facets.masking(wi)), pdf * reflectance};
        pdf *=
            (1 - reflectance) * 4 * out * -in * square(eta) / max(square(out + eta * in), 1e-12f);
        // Radiance is compressed or spread as it crosses the boundary.
        return {transmitted * (pdf * facets.masking(wi) / square(eta)), pdf};
    }

    INLINE BsdfSample sample(Vec2 u) const {
        if (rough) return sample_rough(u);
        Refraction refraction = fresnel_dielectric(wo.z, eta);
        float reflectance = refraction.reflectance;
        // A sheet adds up the bounces between its two faces.
        if (thin) reflectance = 2 * reflectance / (1 + reflectance);
        if (u.x < reflectance) return {{-wo.x, -wo.y, wo.z}, reflected, SINGLE_DIRECTION, 1};
        if (thin) return {-wo, transmitted, SINGLE_DIRECTION, 1};
        return {refract(wo, {0, 0, 1}, eta, refraction), transmitted / square(eta),
                SINGLE_DIRECTION, eta};
    }

    INLINE BsdfSample sample_rough(Vec2 u) const {
        Vec3 m = facets.sample_visible(wo, u);
        Refraction refraction = fresnel_dielectric(max(dot(wo, m), 0.0f), eta);
        // The choice depends on the facet, so it takes a third number, hashed from the two.
        bool reflects = unit_float(hash(bits_of(u.x), hash(bits_of(u.y)))) < refraction.reflectance;
        Vec3 wi = reflects ? reflect(wo, m) : refract(wo, m, eta, refraction);
        if (reflects != (wi.z > 0)) return BsdfSample::failed();
        return BsdfSample::of(wi, evaluate(wi), reflects ? 1 : eta);
    }

    INLINE Rgb albedo() const { return transmitted; }

    INLINE bool is_mirror_like() const {
        return max(facets.alpha_x, facets.alpha_y) <= MIRROR_LIKE_ALPHA;
    }
};

}  // namespace weft
