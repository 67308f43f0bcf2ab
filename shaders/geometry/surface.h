// From a hit to the point on the surface that it stands for.
#pragma once

#include "geometry/curve_surface.h"

namespace weft {

/// A triangle's vertices, and the attributes between them.
struct Corners {
    Triangle triangles[WIDTH];
    const Stored<VertexExtra>* extras[WIDTH];
    Vertex a, b, c;
    /// How far a deforming triangle goes between two keys, which bounds the error of interpolating
    /// it.
    Vec3 travel;

    static INLINE Corners of(const SceneView& scene, const Hit& hit, Real time) {
        Corners corners;
        const Stored<Vertex>* vertices[WIDTH];
        visit_blocks(scene, hit.instance, [&](u32 lane, const Block& block, u32) {
            corners.triangles[lane] = load(block.triangles + lane_of(hit.primitive, lane));
            corners.extras[lane] = block.extras;
            vertices[lane] = block.vertices;
        });
        corners.travel = splat(0);
        auto block = [&](u32 lane) { return block_of(scene, lane_of(hit.instance, lane)); };
        if (uses(scene, FEATURE_MOTION) && deforms(scene, block(0))) {
            corners.deform(Slices::at(block, time));
            return corners;
        }
        corners.a = corners.at_corner(vertices, 0);
        corners.b = corners.at_corner(vertices, 1);
        corners.c = corners.at_corner(vertices, 2);
        return corners;
    }

    CPU_OUTLINE void deform(const Slices& slices) {
        auto corner = [&](u32 which) {
            auto at_end = [&](u32 end) {
                return fetch([&](u32 lane) {
                    return slices.of_lane[lane]->vertices[end] + triangles[lane].vertices[which];
                });
            };
            Vertex from = at_end(0), to = at_end(1);
            travel = max(travel, abs(to.position - from.position));
            return Vertex{slices.span.between(from.position, to.position), from.u,
                          slices.span.between(from.normal, to.normal), from.v};
        };
        a = corner(0);
        b = corner(1);
        c = corner(2);
    }

    template <class T>
    INLINE T at_corner(const Stored<T>* const* arrays, u32 corner) const {
        return fetch([&](u32 lane) { return arrays[lane] + triangles[lane].vertices[corner]; });
    }

    INLINE Vec3 area_normal() const {
        return cross(b.position - a.position, c.position - a.position);
    }

    /// The corners' tangent planes, averaged, lie this far in front of a point of the triangle.
    INLINE Real bulge(Vec3 position, Vec2 at) const {
        auto height = [&](const Vertex& v) { return dot(v.position - position, v.normal); };
        return interpolate(height(a), height(b), height(c), at);
    }

    template <class Read>
    INLINE auto extra(Vec2 at, Read read) const {
        return interpolate(read(at_corner(extras, 0)), read(at_corner(extras, 1)),
                           read(at_corner(extras, 2)), at);
    }

    INLINE TexturePoint texture_point(const SceneView& scene, u32 flags, Vec2 at) const {
        Vec2 uv = flags & PART_UV ? interpolate<Vec2>({a.u, a.v}, {b.u, b.v}, {c.u, c.v}, at) : at;
        TexturePoint point = {uv, uv, {1, 1, 1, 1}};
        if (!uses(scene, FEATURE_DETAIL)) return point;
        if (flags & PART_SECOND_UV) {
            point.second_uv = extra(at, [](const VertexExtra& e) { return e.second_uv; });
        }
        if (flags & PART_COLORS) {
            point.tint = extra(at, [](const VertexExtra& e) { return color_of(e); });
        }
        return point;
    }

    INLINE Derivatives derivatives(u32 flags, Vec3 normal) const {
        Vec3 first = b.position - a.position, second = c.position - a.position;
        Vec2 p = {b.u - a.u, b.v - a.v}, q = {c.u - a.u, c.v - a.v};
        Real determinant = p.x * q.y - p.y * q.x;
        auto along_uv = [&] {
            return Derivatives{(first * q.y - second * p.y) / determinant,
                               (second * p.x - first * q.x) / determinant};
        };
        return branch((flags & PART_UV) != 0 && fabsf(determinant) > 1e-30f, along_uv, [&] {
            Frame frame = Frame::around(normal);
            return Derivatives{frame.x, frame.y};
        });
    }
};

/// In the space of the triangle's block.
INLINE Surface triangle_surface(const SceneView& scene, const Hit& hit, Real time) {
    Corners corners = Corners::of(scene, hit, time);
    Vec3 a = corners.a.position, b = corners.b.position, c = corners.c.position;
    Surface s = {};
    s.part = Parts::of(scene, hit.instance, [&](u32 lane) { return corners.triangles[lane].part; });
    s.position = interpolate(a, b, c, hit.at);
    s.shading_normal = s.normal = normalize_or(corners.area_normal(), {0, 0, 1});
    s.clearance = clearance_for(abs(s.position) + abs(b - a) + abs(c - a), s.normal);
    if (uses(scene, FEATURE_MOTION)) s.clearance += clearance_for(corners.travel, s.normal);
    if (s.part.flags & PART_SMOOTH) {
        Vec3 blended = interpolate(corners.a.normal, corners.b.normal, corners.c.normal, hit.at);
        s.shading_normal = normalize_or(blended, s.normal);
        s.normal = facing(s.normal, s.shading_normal);
        if (uses(scene, FEATURE_MODELLED_SURFACES) && s.part.flags & PART_CURVED) {
            s.bulge = corners.bulge(s.position, hit.at);
        }
    }
    s.point = corners.texture_point(scene, s.part.flags, hit.at);
    if (uses(scene, FEATURE_DETAIL)) {
        s.derivatives = corners.derivatives(s.part.flags, s.normal);
        s.tangent = s.part.flags & PART_TANGENTS
                        ? corners.extra(hit.at, [](const VertexExtra& e) { return e.tangent; })
                        : with_w(s.derivatives.u, 1);
    }
    return s;
}

/// Carries a surface from an object's space to the world's.
INLINE void place_surface(const SceneView& scene, const Affine& to_world, const Affine& to_object,
                          Surface& s) {
    Vec3 normal = transform_transposed(to_object, s.normal);
    Real stretch = inverse_sqrt(length_squared(normal));
    Vec3 magnitudes = transform_magnitude(to_world, s.position);
    s.position = transform_point(to_world, s.position);
    // The next ray is carried back into the object's space, with errors of its own.
    Real return_trip = clearance_for(transform_magnitude(to_object, s.position), s.normal) / 2;
    s.normal = normal * stretch;
    s.bulge *= stretch;
    s.clearance = (s.clearance + return_trip) * stretch + clearance_for(magnitudes, s.normal) / 2;
    s.shading_normal = normalize(transform_transposed(to_object, s.shading_normal));
    if (uses(scene, FEATURE_DETAIL)) {
        const Vec4* rows = to_world.rows;
        Bool mirrored = dot(xyz(rows[0]), cross(xyz(rows[1]), xyz(rows[2]))) < 0;
        s.derivatives = {transform_vector(to_world, s.derivatives.u),
                         transform_vector(to_world, s.derivatives.v)};
        s.tangent = with_w(transform_vector(to_world, xyz(s.tangent)),
                           select(mirrored, -s.tangent.w, s.tangent.w));
    }
}

/// In the space of the quadric's block, given a point on the unit shape.
INLINE Surface quadric_surface(const SceneView& scene, const Quadric& quadric, Vec3 local,
                               Bool flipped) {
    Word kind = quadric.kind;
    Surface s = {};
    s.position = local;
    s.shading_normal = s.normal = quadric_normal(kind, local) * select(flipped, -1.0f, 1.0f);
    s.clearance = 16 * ROUNDING;
    Vec2 uv = uses(scene, FEATURE_TEXTURES) ? quadric_uv(kind, local) : Vec2{0, 0};
    s.point = {uv, uv, {1, 1, 1, 1}};
    if (uses(scene, FEATURE_DETAIL)) {
        s.derivatives = quadric_derivatives(kind, local);
        s.tangent = with_w(s.derivatives.u, 1);
    }
    place_surface(scene, quadric.to_world, quadric.to_object, s);
    return s;
}

/// The point on the unit shape that is nearest to one in the block's space.
INLINE Vec3 quadric_point(const Quadric& quadric, Vec3 position) {
    return snap_to_quadric(quadric.kind, transform_point(quadric.to_object, position));
}

/// The instances that the paths have hit.
struct HitInstances {
    const SceneView& scene;
    const Hit& hit;
    Real time;

    INLINE const Instance& at(u32 lane) const {
        return scene.instances[lane_of(hit.instance, lane)];
    }

    /// False for blocks that lie in world space.
    INLINE bool are_placed() const { return uses(scene, FEATURE_INSTANCES) && at(0).object != 0; }

    INLINE bool are_moving() const { return moves(scene, at(0)); }

    CPU_OUTLINE Affine to_world_at(Real moment) const {
        return transform_at(scene.keys, fetch([&](u32 lane) { return &at(lane).track; }), moment);
    }

    INLINE Affine to_world() const {
        if (are_moving()) return to_world_at(time);
        return fetch([&](u32 lane) { return &at(lane).to_world; });
    }
    INLINE Affine to_object() const {
        if (are_moving()) return inverse(to_world());
        return fetch([&](u32 lane) { return &at(lane).to_object; });
    }

    /// A surface's clearance, widened by the errors of interpolating and inverting a transform.
    INLINE Real moving_clearance(const Surface& s) const {
        Vec3 travel = abs(translation(to_world_at(1)) - translation(to_world_at(0)));
        return 4 * s.clearance + clearance_for(travel, s.normal);
    }

    /// A point of the world in the space of their blocks.
    INLINE Vec3 local_point(Vec3 point) const {
        return are_placed() ? transform_point(to_object(), point) : point;
    }
    INLINE Vec3 local_vector(Vec3 vector) const {
        return are_placed() ? transform_vector(to_object(), vector) : vector;
    }
};

/// All paths must have hit the same kind of shape, placed or not, with one material and set of
/// flags.
INLINE Surface surface_at(const SceneView& scene, const Ray& ray, const Hit& hit) {
    HitInstances instances = {scene, hit, ray.time};
    auto position = [&] {
        return instances.local_point(ray.origin + ray.direction * hit.distance);
    };
    bool on_curve = is_curve(scene, common(hit.primitive));
    Surface s;
    if (is_quadric(scene, common(hit.primitive))) {
        Quadric quadric = fetch([&](u32 lane) {
            return block_of(scene, lane_of(hit.instance, lane)).quadrics +
                   (lane_of(hit.primitive, lane) & ~HIT_QUADRIC);
        });
        Parts part =
            Parts::of(scene, hit.instance, [&](u32 lane) { return lane_of(quadric.part, lane); });
        Vec3 local = quadric_point(quadric, position());
        s = quadric_surface(scene, quadric, local, (part.flags & PART_FLIPPED) != 0);
        s.part = part;
    } else if (on_curve) {
        s = curve_surface(scene, hit, position(), instances.local_vector(ray.direction), ray.time);
    } else {
        s = triangle_surface(scene, hit, ray.time);
    }
    if (instances.are_placed()) {
        place_surface(scene, instances.to_world(), instances.to_object(), s);
        s.part.object = from_lanes([&](u32 lane) { return instances.at(lane).object; });
        if (instances.are_moving()) s.clearance = instances.moving_clearance(s);
        // Hair finds its fibre at a right angle to the tangent, and a stretch does not keep angles.
        if (on_curve) s.tangent = with_w(cross(normalize(s.derivatives.v), s.shading_normal), 1);
    }
    s.header = header_of(scene, scene.materials[s.part.material]);
    s.time = ray.time;
    return s;
}

}  // namespace weft
