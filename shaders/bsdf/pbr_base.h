// The glTF material without its coats: GGX facets that reflect and transmit, over a diffuse base.
//
// Light that facets bounce more than once is put back by scaling their lobes (Turquin 2019,
// "Practical Multiple Scattering Compensation for Microfacet Models"), and the diffuse base gets
// exactly what they leave. So a white surface neither loses nor gains energy.
#pragma once

#include "bsdf/albedo.h"
#include "bsdf/contract.h"
#include "bsdf/iridescence.h"
#include "bsdf/microfacet.h"
#include "material/shading.h"

namespace weft {

/// Facets smoother than this are a perfect mirror.
constexpr float SMOOTH_ALPHA = 1e-3f;

/// A reflectance that runs between two colours with the Schlick weight.
struct Schlick {
    Rgb head_on, grazing;

    INLINE Rgb at(float weight) const { return lerp(head_on, grazing, weight); }

    /// Given the x and y of an albedo table.
    INLINE Rgb albedo(Vec4 table) const {
        return head_on * (table.x - table.y) + grazing * table.y;
    }

    /// The factor that puts back the light that facets reflect to each other.
    INLINE Rgb compensation(Vec4 table) const { return splat(1) + head_on * (1 / table.x - 1); }

    INLINE void mix_towards(Rgb color, float share) {
        head_on = lerp(head_on, color, share);
        grazing = lerp(grazing, color, share);
    }
};

struct PbrBase {
    /// In the frame of the facets, whose x axis is `heading` in the shading frame.
    Vec3 wo;
    Vec2 heading;
    bool turned, smooth, transmits;
    /// The far side's index over the viewer's; 1 for a thin wall.
    float eta;
    Microfacet facets;
    Schlick reflection;
    /// A facet transmits `transmitted`, times a share that runs from x to y with the Schlick
    /// weight.
    Rgb transmitted;
    Vec2 passing;
    Rgb diffuse;
    /// Of the facets, reflection and transmission together.
    Rgb facet_albedo;
    /// Of sampling the facets rather than the diffuse base.
    float facet_chance;
    bool mirror_like;

    static INLINE PbrBase at(const SceneView& scene, const Surface& surface, const Shading& s) {
        InputReader read = {scene, s.material->inputs, surface.point};
        bool layered = uses(scene, FEATURE_PBR_LAYERS) && s.has(MATERIAL_LAYERED);
        PbrBase b = {};
        b.wo = s.wo;
        b.transmits = layered && s.has(MATERIAL_TRANSMITS);
        b.eta = !b.transmits ? 1 : s.front ? s.header.eta : 1 / s.header.eta;
        b.turned = layered && s.has(MATERIAL_ORIENTED);
        float anisotropy = b.turned ? b.turn_to_anisotropy(scene, surface, s) : 0;
        Vec4 table = b.roughen(scene, s, read.share(INPUT_ROUGHNESS), anisotropy);

        Rgb color = read.color(INPUT_COLOR) * xyz(surface.point.tint);
        float weight = read.share(INPUT_SPECULAR_WEIGHT);
        // Whatever its weight, a boundary reflects all light beyond the critical angle.
        Schlick dielectric = {min(read.color(INPUT_SPECULAR), splat(1)) * weight,
                              splat(b.eta < 1 ? 1 : weight)};
        Schlick metal = {color, splat(1)};
        float metallic = read.share(INPUT_METALLIC);
        if (layered) add_film(read, table, metallic, dielectric, metal);
        float transmission = b.transmits ? read.share(INPUT_TRANSMISSION) : 0;
        b.combine(table, color, dielectric, metal, metallic, transmission);
        return b;
    }

    /// Returns the strength.
    INLINE float turn_to_anisotropy(const SceneView& scene, const Surface& surface,
                                    const Shading& s) {
        Input input = load(&s.material->inputs[INPUT_ANISOTROPY]);
        Vec3 texel = {1, 0.5f, 1};
        if (uses(scene, FEATURE_TEXTURES) && input.texture != NONE) {
            texel = xyz(read_texture(scene, input.texture, surface.point));
        }
        Vec3 d = normalize_or({2 * texel.x - 1, 2 * texel.y - 1, 0}, {1, 0, 0});
        float cosine = input.value.y, sine = input.value.z;
        heading = {cosine * d.x - sine * d.y, sine * d.x + cosine * d.y};
        // The shading frame's y axis is the bitangent only on the front of a right-handed surface.
        if ((surface.tangent.w < 0) == s.front) heading.y = -heading.y;
        wo = turn(wo, -1);
        return saturate(input.value.x * texel.z);
    }

    /// From the facets' frame to the shading frame, or with `sign` −1 back.
    INLINE Vec3 turn(Vec3 w, float sign) const {
        if (!turned) return w;
        float sine = heading.y * sign;
        return {heading.x * w.x - sine * w.y, sine * w.x + heading.x * w.y, w.z};
    }

    /// Sets the facets, and returns their entry of the albedo table.
    INLINE Vec4 roughen(const SceneView& scene, const Shading& s, float roughness,
                        float anisotropy) {
        float across = square(roughness), along = lerp(across, 1.0f, square(anisotropy));
        facets = {max(along, SMOOTH_ALPHA), max(across, SMOOTH_ALPHA), false};
        smooth = along < SMOOTH_ALPHA;
        if (smooth) {
            float weight = schlick_weight(wo.z, eta);
            return {1, weight, 1, weight};
        }
        const Vec4* table = albedo_table(scene.tables, s.header.table);
        u32 size = ALBEDO_TABLE_SIZE;
        if (eta != 1) {
            size = COARSE_TABLE_SIZE;
            table =
                albedo_table(scene.tables, s.material->facet_tables) + (eta < 1 ? size * size : 0);
        } else if (turned) {
            table = albedo_table(scene.tables, s.material->facet_tables);
            return read_anisotropic_albedo(table, wo, roughness, anisotropy);
        }
        return read_albedo(table, size, wo.z, roughness);
    }

    /// The film is seen at one angle, that of the average facet, so the base's albedo stays known.
    static INLINE void add_film(const InputReader& read, Vec4 table, float metallic,
                                Schlick& dielectric, Schlick& metal) {
        float strength = read.share(INPUT_IRIDESCENCE);
        if (strength == 0) return;
        float nanometres = read.number(INPUT_FILM_THICKNESS);
        if (!(nanometres > 0)) return;
        float cosine = saturate(1 - powf(max(table.y / table.x, 1e-20f), 0.2f));
        float ior = load(read.inputs + INPUT_FILM_IOR).value.x;
        if (metallic < 1) {
            dielectric.mix_towards(film_reflectance(dielectric.head_on, cosine, ior, nanometres),
                                   strength);
        }
        if (metallic > 0) {
            metal.mix_towards(film_reflectance(metal.head_on, cosine, ior, nanometres), strength);
        }
    }

    /// Mixes metal, glass and the opaque dielectric, each with its own compensation.
    INLINE void combine(Vec4 table, Rgb color, Schlick dielectric, Schlick metal, float metallic,
                        float transmission) {
        float opaque = (1 - metallic) * (1 - transmission);
        Rgb reflected = dielectric.albedo(table), boost = dielectric.compensation(table);
        // From inside a volume the opaque share is bare. A boundary over it would trap for ever the
        // light that it scatters beyond the critical angle.
        if (eta < 1) boost = splat(0);
        diffuse = color * (opaque * saturate(1 - max_component(reflected * boost)));
        Rgb of_dielectric = boost * opaque, of_metal = metal.compensation(table) * metallic;
        if (transmits) {
            passing = {1 - max_component(dielectric.head_on),
                       1 - max_component(dielectric.grazing)};
            float passed = passing.x * (table.z - table.w) + passing.y * table.w;
            float glass =
                (1 - metallic) * transmission / max(max_component(reflected) + passed, 1e-3f);
            of_dielectric += splat(glass);
            transmitted = color * glass;
            facet_albedo = transmitted * passed;
        }
        reflection = {dielectric.head_on * of_dielectric + metal.head_on * of_metal,
                      dielectric.grazing * of_dielectric + metal.grazing * of_metal};
        facet_albedo += reflection.albedo(table);
        float diffuse_share = mean(diffuse);
        facet_chance =
            diffuse_share > 0 ? mean(facet_albedo) / (mean(facet_albedo) + diffuse_share) : 1;
        mirror_like = facets.alpha_x <= MIRROR_LIKE_ALPHA && opaque < 0.1f;
    }

    INLINE FacetSplit split(float cosine) const {
        float weight = schlick_weight(cosine, eta);
        Rgb reflected = reflection.at(weight);
        if (!transmits) return {reflected, {}, 1};
        bool trapped = 1 - cosine * cosine >= eta * eta && eta < 1;
        Rgb passed = transmitted * (trapped ? 0 : lerp(passing.x, passing.y, weight));
        return FacetSplit::of(reflected, passed);
    }

    INLINE BsdfValue evaluate(Vec3 wi) const {
        bool reflects = wi.z > 0;
        if (!reflects && !transmits) return {};
        float lambert = max(wi.z, 0.0f) * INV_PI;
        BsdfValue result = {diffuse * lambert, (1 - facet_chance) * lambert};
        if (smooth) return result;
        wi = turn(wi, -1);
        // A thin wall transmits the mirror image of what it would reflect.
        if (eta == 1) wi.z = fabsf(wi.z);
        FacetLink link = facets.link(wo, wi, eta);
        FacetSplit facet = split(link.cosine);
        result.value += (reflects ? facet.reflected : facet.transmitted / square(eta)) *
                        (link.pdf * facets.correlated_shadowing(wo, wi));
        result.pdf += link.pdf * facet_chance *
                      (reflects ? facet.reflection_chance : 1 - facet.reflection_chance);
        return result;
    }

    /// A sample whose density, unless it is 0 or `SINGLE_DIRECTION`, and weight are yet to be
    /// found.
    INLINE BsdfSample draw(Vec2 u) const {
        if (!decide(u.x, facet_chance)) return {sample_cosine_hemisphere(u), {}, 1, 1};
        Vec3 m = smooth ? Vec3{0, 0, 1} : facets.sample_visible(wo, u);
        float cosine = max(dot(wo, m), 0.0f);
        FacetSplit facet = split(cosine);
        Vec3 wi = reflect(wo, m);
        BsdfSample drawn = {{}, facet.reflected, smooth ? SINGLE_DIRECTION : 1, 1};
        float chance = facet.reflection_chance;
        bool reflects = !transmits || (smooth ? u.x : third_number(u)) < chance;
        if (!reflects) {
            wi = eta == 1 ? Vec3{wi.x, wi.y, -wi.z}
                          : refract(wo, m, eta, fresnel_dielectric(cosine, eta));
            drawn.weight = facet.transmitted / square(eta);
            drawn.eta = eta;
            chance = 1 - chance;
        }
        if (reflects != (wi.z > 0)) return BsdfSample::failed();
        drawn.wi = turn(wi, 1);
        drawn.weight = drawn.weight / (chance * facet_chance);
        return drawn;
    }
};

}  // namespace weft
