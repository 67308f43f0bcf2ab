// From a hit to the point on the surface that it stands for.
#pragma once

#include "geometry/quadric.h"
#include "geometry/ray.h"
#include "math/frame.h"
#include "platform/features.h"

namespace weft {

/// Where textures are read.
struct TexturePoint {
    Vec2 uv, second_uv;
    /// The vertex colour, which multiplies base colour and opacity.
    Vec4 tint;
};

struct Surface {
    Vec3 position;
    /// How far along the normal a new ray must start to be clear of rounding errors.
    float clearance;
    /// Both on the front side: the true normal, and the interpolated one.
    Vec3 normal, shading_normal;
    TexturePoint point;
    Part part;
    MaterialHeader header;
    /// Only with `FEATURE_DETAIL`. `tangent.w` is the bitangent's sign.
    Derivatives derivatives;
    Vec4 tangent;

    /// The origin of a ray that leaves in this direction.
    INLINE Vec3 origin_towards(Vec3 direction) const {
        return position + normal * copysignf(clearance, dot(normal, direction));
    }
};

/// A bound on rounding errors across a surface, given the magnitudes that went into each
/// coordinate (after van Antwerpen 2023, "Solving Self-Intersection Artifacts in DirectX
/// Raytracing").
INLINE float clearance_for(Vec3 magnitudes, Vec3 normal) {
    float across = dot(magnitudes, abs(normal));
#ifdef WEFT_OPTIX
    // OptiX's distance is interpolated from the corners, so errors along the surface count too.
    across += max_component(magnitudes);
#endif
    return 8 * ROUNDING * across + 1e-30f;
}

INLINE Block block_of(const SceneView& scene, u32 instance) {
    if (uses(scene, FEATURE_INSTANCES)) return load(&scene.instances[instance].block);
    return scene.root;
}

INLINE Part part_of(const SceneView& scene, u32 instance, u32 index) {
    if (uses(scene, FEATURE_INSTANCES)) index += scene.instances[instance].first_part;
    return load(scene.parts + index);
}

/// A triangle's vertices, and the attributes between them.
struct Corners {
    Triangle triangle;
    Vertex a, b, c;

    static INLINE Corners of(const Block& block, u32 primitive) {
        Triangle t = load(block.triangles + primitive);
        return {t, load(block.vertices + t.vertices[0]), load(block.vertices + t.vertices[1]),
                load(block.vertices + t.vertices[2])};
    }

    INLINE Vec3 area_normal() const {
        return cross(b.position - a.position, c.position - a.position);
    }

    template <class Read>
    INLINE auto extra(const Block& block, Vec2 at, Read read) const {
        const u32* index = triangle.vertices;
        return interpolate(read(block.extras[index[0]]), read(block.extras[index[1]]),
                           read(block.extras[index[2]]), at);
    }

    INLINE TexturePoint texture_point(const SceneView& scene, const Block& block, u32 flags,
                                      Vec2 at) const {
        Vec2 uv = flags & PART_UV ? interpolate<Vec2>({a.u, a.v}, {b.u, b.v}, {c.u, c.v}, at) : at;
        TexturePoint point = {uv, uv, {1, 1, 1, 1}};
        if (!uses(scene, FEATURE_DETAIL)) return point;
        if (flags & PART_SECOND_UV) {
            point.second_uv = extra(block, at, [](const VertexExtra& e) { return e.second_uv; });
        }
        if (flags & PART_COLORS) {
            point.tint = extra(block, at, [](const VertexExtra& e) {
                const u16* rgba = e.color;
                return Vec4{float(rgba[0]), float(rgba[1]), float(rgba[2]), float(rgba[3])} *
                       (1.0f / 65535);
            });
        }
        return point;
    }

    INLINE Derivatives derivatives(u32 flags, Vec3 normal) const {
        Vec3 first = b.position - a.position, second = c.position - a.position;
        Vec2 p = {b.u - a.u, b.v - a.v}, q = {c.u - a.u, c.v - a.v};
        float determinant = p.x * q.y - p.y * q.x;
        if (!(flags & PART_UV) || !(fabsf(determinant) > 1e-30f)) {
            Frame any = Frame::around(normal);
            return {any.x, any.y};
        }
        return {(first * q.y - second * p.y) / determinant,
                (second * p.x - first * q.x) / determinant};
    }
};

/// In the space of the triangle's block.
INLINE Surface triangle_surface(const SceneView& scene, const Block& block, const Hit& hit) {
    Corners corners = Corners::of(block, hit.primitive);
    Vec3 a = corners.a.position, b = corners.b.position, c = corners.c.position;
    Surface s = {};
    s.part = part_of(scene, hit.instance, corners.triangle.part);
    s.position = interpolate(a, b, c, hit.at);
    s.shading_normal = s.normal = normalize_or(corners.area_normal(), {0, 0, 1});
    s.clearance = clearance_for(abs(s.position) + abs(b - a) + abs(c - a), s.normal);
    if (s.part.flags & PART_SMOOTH) {
        Vec3 blended = interpolate(corners.a.normal, corners.b.normal, corners.c.normal, hit.at);
        s.shading_normal = normalize_or(blended, s.normal);
        s.normal = facing(s.normal, s.shading_normal);
    }
    s.point = corners.texture_point(scene, block, s.part.flags, hit.at);
    if (uses(scene, FEATURE_DETAIL)) {
        s.derivatives = corners.derivatives(s.part.flags, s.normal);
        s.tangent =
            s.part.flags & PART_TANGENTS
                ? corners.extra(block, hit.at, [](const VertexExtra& e) { return e.tangent; })
                : with_w(s.derivatives.u, 1);
    }
    return s;
}

/// Carries a surface from an object's space to the world's.
INLINE void place_surface(const SceneView& scene, const Affine& to_world, const Affine& to_object,
                          Surface& s) {
    Vec3 normal = transform_transposed(to_object, s.normal);
    float stretch = inverse_sqrt(length_squared(normal));
    Vec3 magnitudes = transform_magnitude(to_world, s.position);
    s.position = transform_point(to_world, s.position);
    // The next ray is carried back into the object's space, with errors of its own.
    float return_trip = clearance_for(transform_magnitude(to_object, s.position), s.normal) / 2;
    s.normal = normal * stretch;
    s.clearance = (s.clearance + return_trip) * stretch + clearance_for(magnitudes, s.normal) / 2;
    s.shading_normal = normalize(transform_transposed(to_object, s.shading_normal));
    if (uses(scene, FEATURE_DETAIL)) {
        const Vec4* rows = to_world.rows;
        bool mirrored = dot(xyz(rows[0]), cross(xyz(rows[1]), xyz(rows[2]))) < 0;
        s.derivatives = {transform_vector(to_world, s.derivatives.u),
                         transform_vector(to_world, s.derivatives.v)};
        s.tangent = with_w(transform_vector(to_world, xyz(s.tangent)),
                           mirrored ? -s.tangent.w : s.tangent.w);
    }
}

/// In world space, given a point on the unit shape.
INLINE Surface quadric_surface(const SceneView& scene, const Quadric& quadric, Vec3 local,
                               bool flipped) {
    u32 kind = quadric.kind;
    Surface s = {};
    s.position = local;
    s.shading_normal = s.normal = quadric_normal(kind, local) * (flipped ? -1.0f : 1.0f);
    s.clearance = 16 * ROUNDING;
    Vec2 uv = uses(scene, FEATURE_TEXTURES) ? quadric_uv(kind, local) : Vec2{0, 0};
    s.point = {uv, uv, {1, 1, 1, 1}};
    if (uses(scene, FEATURE_DETAIL)) {
        s.derivatives = quadric_derivatives(kind, local);
        s.tangent = with_w(s.derivatives.u, 1);
    }
    place_surface(scene, load(&quadric.to_world), load(&quadric.to_object), s);
    return s;
}

/// The point on the unit shape that is nearest to one in the world.
INLINE Vec3 quadric_point(const Quadric& quadric, Vec3 position) {
    return snap_to_quadric(quadric.kind, transform_point(load(&quadric.to_object), position));
}

INLINE Surface surface_at(const SceneView& scene, const Ray& ray, const Hit& hit) {
    Block block = block_of(scene, hit.instance);
    Surface s;
    if (uses(scene, FEATURE_QUADRICS) && hit.primitive & HIT_QUADRIC) {
        // Quadrics are only ever in blocks that lie in world space.
        const Quadric& quadric = block.quadrics[hit.primitive & ~HIT_QUADRIC];
        Part part = part_of(scene, hit.instance, quadric.part);
        Vec3 local = quadric_point(quadric, ray.origin + ray.direction * hit.distance);
        s = quadric_surface(scene, quadric, local, part.flags & PART_FLIPPED);
        s.part = part;
    } else {
        s = triangle_surface(scene, block, hit);
        if (uses(scene, FEATURE_INSTANCES) && scene.instances[hit.instance].object != 0) {
            const Instance& instance = scene.instances[hit.instance];
            place_surface(scene, load(&instance.to_world), load(&instance.to_object), s);
            s.part.object = instance.object;
        }
    }
    s.header = load(&scene.materials[s.part.material].header);
    return s;
}

}  // namespace weft
