// A path as a row of words in a GPU's shared memory. The row has words only for the features that
// the kernel is compiled for, so the driver's compiler settles its layout.
#pragma once

#include "integrator/shadow_ray.h"

namespace weft {

struct PooledPath {
    Path path;
    Passage passage;
    ShadowRay shadow;
    Hit hit, shadow_hit;
};

/// With only these, nothing reads a ray's seed and nothing refracts.
constexpr u32 PLAIN_FEATURES = FEATURE_INSTANCES | FEATURE_QUADRICS | FEATURE_FEW_QUADRICS |
                               FEATURE_TEXTURES | FEATURE_GLOSS | FEATURE_DETAIL |
                               FEATURE_ENVIRONMENT | FEATURE_LOCAL_LIGHTS | FEATURE_LIGHT_TREE |
                               FEATURE_RARE_LIGHTS | FEATURE_MODELLED_SURFACES;

enum class Access { Count, Read, Write };

/// Goes along a row, and reads, writes or only counts its words. In order they are the path's ray
/// and its hit, the shadow ray and its hit, the flags and the rest.
template <Access access>
struct RowCursor {
    u32* row;
    u32 count;

    INLINE void operator()(u32& value) {
        if (access == Access::Read) value = row[count];
        if (access == Access::Write) row[count] = value;
        count += 1;
    }
    INLINE void operator()(float& value) {
        u32 bits = bits_of(value);
        (*this)(bits);
        value = float_of(bits);
    }
    INLINE void operator()(Vec3& v) { (*this)(v.x, v.y, v.z); }
    INLINE void operator()(Media& media) { UNROLL for (u32& medium : media.stack) (*this)(medium); }
    INLINE void operator()(Ray& ray) {
        (*this)(ray.origin, ray.direction, ray.t_max);
        if (may_use(~PLAIN_FEATURES)) (*this)(ray.seed);
        if (may_use(FEATURE_MOTION)) (*this)(ray.time);
    }
    template <class First, class Second, class... Others>
    INLINE void operator()(First& first, Second& second, Others&... others) {
        (*this)(first);
        (*this)(second, others...);
    }

    /// Of a shadow ray that can pass nothing, it only matters whether it has a hit.
    INLINE void hit(Hit& hit, bool of_shadow_ray) {
        (*this)(hit.primitive);
        if (of_shadow_ray && !may_use(FEATURE_CROSSINGS)) return;
        (*this)(hit.distance, hit.at.x, hit.at.y);
        if (may_use(FEATURE_INSTANCES)) (*this)(hit.instance);
    }

    INLINE void flags(Path& path, ShadowRay& shadow) {
        packed(path.vertex, path.alive, path.seeks_guides, path.sees_background, path.dispersed,
               shadow.tests_catcher, shadow.ordered, shadow.punctual);
    }

    INLINE void rest(const SceneView& scene, Path& path, Passage& passage, ShadowRay& shadow) {
        (*this)(path.index, path.sampler.pixel_seed, path.sampler.reversed_index, path.throughput,
                path.pdf, path.normal, shadow.light);
        if (access == Access::Read) {
            // A path keeps its slot for as long as it has a shadow ray.
            shadow.index = path.index;
            path.eta_squared = 1;
        }
        if (may_use(~PLAIN_FEATURES)) (*this)(path.eta_squared);
        if (is_guided(scene)) (*this)(path.guiding_gain);
        if (may_use(PASSAGE_FEATURES)) (*this)(passage.origin, passage.heading, passage.skipped);
        if (may_use(FEATURE_MEDIA)) (*this)(passage.media, shadow.media);
        if (may_use(FEATURE_CROSSINGS)) (*this)(shadow.crossings, shadow.bent, shadow.passed);
        if (may_use(FEATURE_SCATTERING)) {
            (*this)(passage.ahead, passage.collisions, passage.travelled, passage.similarity,
                    passage.object);
        }
    }

private:
    /// A number and some flags in one word.
    template <class... Flags>
    INLINE void packed(u32& number, Flags&... flags) {
        u32 bits = number, place = sizeof...(flags);
        ((bits = bits << 1 | flags), ...);
        (*this)(bits);
        number = bits >> place;
        ((flags = bits >> --place & 1), ...);
    }
};

/// Where a row's parts begin.
struct RowLayout {
    /// Each hit lies this far behind the start of its ray.
    u32 hit;
    u32 shadow_ray, flags, end;

    static INLINE RowLayout of(const SceneView& scene) {
        PooledPath any = {};
        RowCursor<Access::Count> cursor = {};
        RowLayout layout;
        cursor(any.path.ray);
        layout.hit = cursor.count;
        cursor.hit(any.hit, false);
        layout.shadow_ray = cursor.count;
        cursor(any.shadow.ray);
        cursor.hit(any.shadow_hit, true);
        layout.flags = cursor.count;
        cursor.flags(any.path, any.shadow);
        cursor.rest(scene, any.path, any.passage, any.shadow);
        layout.end = cursor.count;
        return layout;
    }
};

}  // namespace weft
