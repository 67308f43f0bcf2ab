// Burley 2015, "Extending the Disney BRDF to a BSDF with Integrated Subsurface Scattering", with
// the values that Mitsuba's `principled` gives. Its lobes simply add up, so it may gain energy.
#pragma once

#include "bsdf/contract.h"
#include "bsdf/fresnel.h"
#include "bsdf/microfacet.h"
#include "material/shading.h"

namespace weft {

/// The long-tailed distribution of the clearcoat's normals, GTR1.
struct BerryFacets {
    float alpha_squared;

    INLINE float density(Vec3 m) const {
        float spread = m.x * m.x + m.y * m.y + alpha_squared * m.z * m.z;
        return (alpha_squared - 1) / (PI * logf(alpha_squared) * spread);
    }

    /// A normal with density `density(m) × m.z`.
    INLINE Vec3 sample(Vec2 u) const {
        float sin2 = saturate((powf(alpha_squared, u.x) - alpha_squared) / (1 - alpha_squared));
        Vec2 p = on_circle(u.y) * sqrtf(sin2);
        return {p.x, p.y, sqrtf(1 - sin2)};
    }
};

struct Disney {
    Vec3 wo;
    /// The far side's index over the viewer's.
    float eta;
    Microfacet facets;
    /// A facet reflects `dielectric` of the exact reflectance, and `head_on` rising to `grazing`.
    float dielectric, grazing;
    Rgb head_on;
    Rgb color, transmitted, diffuse, sheen;
    float roughness, flatness, clearcoat;
    BerryFacets coat;
    /// Of sampling each lobe, unless an earlier one was taken.
    float coat_chance, facet_chance;

    static INLINE Disney at(const SceneView& scene, const Surface& surface, const Shading& s) {
        InputReader read = {scene, s.material->inputs, surface.point};
        Disney b = {};
        b.wo = s.wo;
        bool inside = !s.front && s.has(MATERIAL_TRANSMITS);
        b.eta = inside ? 1 / s.header.eta : s.header.eta;
        b.color = read.color(INPUT_COLOR) * xyz(surface.point.tint);
        b.roughness = read.number(INPUT_ROUGHNESS);
        float alpha = square(b.roughness), aspect = sqrtf(1 - 0.9f * read.share(INPUT_ANISOTROPY));
        b.facets = {max(alpha / aspect, 1e-3f), max(alpha * aspect, 1e-3f), false};
        float metallic = read.share(INPUT_METALLIC);
        float glass = (1 - metallic) * read.share(INPUT_TRANSMISSION);
        b.transmitted =
            Rgb{safe_sqrt(b.color.x), safe_sqrt(b.color.y), safe_sqrt(b.color.z)} * glass;
        b.dielectric = glass;
        b.facet_chance = 1;
        if (!inside) b.add_outer_lobes(read, metallic, glass);
        return b;
    }

    INLINE void add_outer_lobes(const InputReader& read, float metallic, float glass) {
        Rgb hue = luminance(color) > 0 ? color / luminance(color) : splat(1);
        float tinted = (1 - metallic) * read.share(INPUT_SPECULAR_TINT);
        dielectric = 1 - metallic - tinted;
        head_on = color * metallic + hue * (tinted * head_on_reflectance(eta));
        grazing = metallic + tinted;
        diffuse = color * (1 - metallic - glass);
        flatness = read.number(INPUT_FLATNESS);
        sheen = lerp(splat(1), hue, read.number(INPUT_SHEEN_TINT)) *
                ((1 - metallic) * max(read.number(INPUT_SHEEN), 0.0f));
        clearcoat = max(read.number(INPUT_CLEARCOAT), 0.0f) / 4;
        coat = {square(lerp(0.1f, 0.001f, read.share(INPUT_CLEARCOAT_GLOSS)))};

        // Rough facets catch light at all angles, so none is given less than a small share.
        FacetSplit view = split(wo.z);
        float of_facets = max(mean(view.reflected + view.transmitted), 0.04f);
        float of_base = mean(diffuse) + 0.1f * mean(sheen);
        float of_coat = clearcoat * lerp(0.04f, 1.0f, schlick_weight(wo.z));
        coat_chance = of_coat / (of_coat + of_facets + of_base);
        facet_chance = of_base > 0 ? of_facets / (of_facets + of_base) : 1;
    }

    INLINE FacetSplit split(float cosine) const {
        float exact = fresnel_dielectric(cosine, eta).reflectance;
        Rgb reflected =
            splat(dielectric * exact) + lerp(head_on, splat(grazing), schlick_weight(cosine, eta));
        return FacetSplit::of(reflected, transmitted * (1 - exact));
    }

    /// Diffuse, retro-reflection and the flattening that stands in for subsurface scattering.
    INLINE float diffuse_shape(Vec3 wi, float half_cosine) const {
        float in = schlick_weight(wi.z), out = schlick_weight(wo.z);
        float retro = 2 * roughness * square(half_cosine);
        float plain = (1 - in / 2) * (1 - out / 2) + retro * (in + out + in * out * (retro - 1));
        float edges = lerp(1.0f, retro / 2, in) * lerp(1.0f, retro / 2, out);
        return lerp(plain, 1.25f * (edges * (1 / (wi.z + wo.z) - 0.5f) + 0.5f), flatness) * INV_PI;
    }

    INLINE BsdfValue evaluate(Vec3 wi) const {
        FacetLink link = facets.link(wo, wi, eta);
        FacetSplit facet = split(link.cosine);
        float seen = link.pdf * facets.masking(wi),
              pdf = link.pdf * facet_chance * (1 - coat_chance);
        if (wi.z <= 0) {
            return {facet.transmitted * (seen / square(eta)), pdf * (1 - facet.reflection_chance)};
        }
        Rgb base = diffuse * diffuse_shape(wi, link.cosine) + sheen * schlick_weight(link.cosine);
        BsdfValue result = {
            facet.reflected * seen + base * wi.z,
            pdf * facet.reflection_chance + (1 - facet_chance) * (1 - coat_chance) * wi.z * INV_PI};
        if (clearcoat > 0) {
            Vec3 m = normalize(wo + wi);
            Microfacet shadows = {0.25f, 0.25f, false};
            float density = coat.density(m);
            float reflectance = lerp(0.04f, 1.0f, schlick_weight(link.cosine, eta));
            result.value += splat(clearcoat * reflectance * density * shadows.masking(wo) *
                                  shadows.masking(wi) * wi.z);
            result.pdf += coat_chance * density * m.z / (4 * link.cosine);
        }
        return result;
    }

    INLINE BsdfSample sample(Vec2 u) const {
        Vec3 wi;
        bool reflects = true;
        if (decide(u.x, coat_chance)) {
            wi = reflect(wo, coat.sample(u));
        } else if (decide(u.x, facet_chance)) {
            Vec3 m = facets.sample_visible(wo, u);
            float cosine = max(dot(wo, m), 0.0f);
            reflects = third_number(u) < split(cosine).reflection_chance;
            wi = reflects ? reflect(wo, m) : refract(wo, m, eta, fresnel_dielectric(cosine, eta));
        } else {
            wi = sample_cosine_hemisphere(u);
        }
        if (reflects != (wi.z > 0)) return BsdfSample::failed();
        return BsdfSample::of(wi, evaluate(wi), reflects ? 1 : eta);
    }

    INLINE Rgb albedo() const { return color; }

    INLINE bool is_mirror_like() const {
        return facets.alpha_x <= MIRROR_LIKE_ALPHA &&
               max_component(diffuse) <= 0.1f * max_component(color);
    }
};

}  // namespace weft
