// A point on a surface, whatever its shape, and the part that it belongs to.
#pragma once

#include "geometry/poses.h"
#include "geometry/quadric.h"
#include "geometry/ray.h"
#include "math/frame.h"
#include "scene/features.h"

namespace weft {

INLINE Block block_of(const SceneView& scene, u32 instance) {
    if (uses(scene, FEATURE_INSTANCES)) return load(&scene.instances[instance].block);
    return scene.root;
}

/// Calls `visit(lane, block, first_part)` with each path's instance. It asks about instances only
/// once, which spares the CPU a branch in every lane.
template <class Visit>
INLINE void visit_blocks(const SceneView& scene, Word instance, Visit visit) {
    if (uses(scene, FEATURE_INSTANCES)) {
        UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) {
            const Instance& hit = scene.instances[lane_of(instance, lane)];
            visit(lane, load(&hit.block), hit.first_part);
        }
    } else {
        UNROLL for (u32 lane = 0; lane < WIDTH; ++lane) visit(lane, scene.root, 0);
    }
}

INLINE Part part_of(const SceneView& scene, u32 instance, u32 index) {
    if (uses(scene, FEATURE_INSTANCES)) index += scene.instances[instance].first_part;
    Part part = load(scene.parts + index);
    part.flags &= ~scene.ignored_part_flags;
    return part;
}

INLINE MaterialHeader header_of(const SceneView& scene, const Material& material) {
    MaterialHeader header = load(&material.header);
    header.flags &= ~scene.ignored_material_flags;
    return header;
}

/// These two tell the kind of a `Hit`'s primitive.
INLINE bool is_quadric(const SceneView& scene, u32 primitive) {
    return uses(scene, FEATURE_QUADRICS) && primitive & HIT_QUADRIC;
}
INLINE bool is_curve(const SceneView& scene, u32 primitive) {
    return uses(scene, FEATURE_CURVES) && primitive & HIT_CURVE;
}

/// Which of its block's parts a `Hit`'s primitive belongs to.
INLINE u32 part_index(const SceneView& scene, const Block& block, u32 primitive) {
    if (is_quadric(scene, primitive))
        return member_of(block.quadrics[primitive & ~HIT_QUADRIC], &Quadric::part);
    if (is_curve(scene, primitive)) return block.control_tags[primitive & HIT_INDEX].part;
    return block.triangles[primitive].part;
}

INLINE Part part_at(const SceneView& scene, u32 instance, u32 primitive) {
    return part_of(scene, instance, part_index(scene, block_of(scene, instance), primitive));
}

/// Equal for the hits that `surface_at` can take together, and 0 for a miss.
INLINE u64 shading_key(const SceneView& scene, u32 instance, u32 primitive) {
    if (primitive == NONE) return 0;
    u32 kind = primitive / HIT_CURVE;
    bool placed = uses(scene, FEATURE_INSTANCES) && scene.instances[instance].object != 0;
    Part part = part_at(scene, instance, primitive);
    u64 key = u64(part.material) << 36 | u64(part.flags) << 4 | placed << 3 | kind << 1 | 1;
    if (!uses(scene, FEATURE_MOTION) || !uses(scene, FEATURE_INSTANCES)) return key;
    const Instance& hit = scene.instances[instance];
    return u64(moves(scene, hit)) << 63 | u64(deforms(scene, hit.block)) << 62 | key;
}

/// Where textures are read.
struct TexturePoint {
    Vec2 uv, second_uv;
    /// The vertex colour, which multiplies base colour and opacity.
    Vec4 tint;
};

/// A `Part` for each path.
struct Parts {
    u32 material, flags;
    Word object, light_offset;

    /// `index(lane)` counts from the instance's first part.
    template <class Index>
    static INLINE Parts of(const SceneView& scene, Word instance, Index index) {
        struct alignas(VECTOR_ALIGNMENT) Varying {
            Word material, flags, object, light_offset;
        };
        static_assert(sizeof(Stored<Varying>) == sizeof(Part));
        const Part* parts[WIDTH];
        visit_blocks(scene, instance, [&](u32 lane, const Block&, u32 first_part) {
            parts[lane] = scene.parts + (first_part + index(lane));
        });
        Varying all =
            fetch([&](u32 lane) { return reinterpret_cast<const Stored<Varying>*>(parts[lane]); });
        return {common(all.material), common(all.flags) & ~scene.ignored_part_flags, all.object,
                all.light_offset};
    }
};

struct Surface {
    Vec3 position;
    /// How far along the normal a new ray must start to be clear of rounding errors.
    Real clearance;
    /// Both on the front side: the true normal, and the interpolated one.
    Vec3 normal, shading_normal;
    /// How far in front of a `PART_CURVED` triangle the surface lies that its normals describe.
    Real bulge;
    TexturePoint point;
    Parts part;
    MaterialHeader header;
    /// Only with `FEATURE_DETAIL`. `tangent.w` is the bitangent's sign.
    Derivatives derivatives;
    Vec4 tangent;
    /// That of the ray which found it.
    Real time;

    /// The origin of a ray that leaves in this direction.
    INLINE Vec3 origin_towards(Vec3 direction) const {
        return position + normal * copysignf(clearance, dot(normal, direction));
    }
};

/// A bound on rounding errors across a surface, given the magnitudes that went into each
/// coordinate (after van Antwerpen 2023, "Solving Self-Intersection Artifacts in DirectX
/// Raytracing").
INLINE Real clearance_for(Vec3 magnitudes, Vec3 normal) {
    Real across = dot(magnitudes, abs(normal));
#ifdef WEFT_OPTIX
    // OptiX's distance is interpolated from the corners, so errors along the surface count too.
    across += max_component(magnitudes);
#endif
    return 8 * ROUNDING * across + 1e-30f;
}

/// The colour of a vertex or of a control point.
INLINE Vec4 color_of(const VertexExtra& extra) {
    Word low = extra.color[0], high = extra.color[1];
    return Vec4{Real(low & 65535), Real(low >> 16), Real(high & 65535), Real(high >> 16)} *
           (1.0f / 65535);
}

}  // namespace weft
