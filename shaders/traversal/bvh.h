// Two-level traversal of the compressed BVH, for the cuda backend.
#pragma once

#include "geometry/triangle.h"
#include "traversal/bvh_node.h"
#include "traversal/visibility.h"

namespace weft {

/// Siblings that are still to be visited.
struct alignas(8) Pending {
    u32 first;
    /// For nodes, the top byte holds those to visit, nearest highest, and the low byte says which
    /// children are nodes. With an empty top byte these are instances, one bit each.
    u32 bits;
};

constexpr Pending ROOT_NODE = {0, 1u << 31};

/// How far a ray has come in the tree. With its stack, the ray and its hit, that is all that must
/// be kept while a traversal pauses.
struct Bookmark {
    Pending children;
    /// The primitives of the last node: its first, all of its bits, and those still to test.
    u32 first_primitive, contents, untested;
    u32 depth;
    /// The instance being traversed, and the stack's depth when it was entered, or else `NONE`.
    u32 instance, instance_depth;
};

constexpr Bookmark AT_ROOT = {ROOT_NODE, 0, 0, 0, 0, 0, NONE};

/// Tests the box and the sphere that an instance's leaf holds, erring always towards a hit. That is
/// far quicker than entering the instance.
INLINE bool meets_hull(const BvhPrimitive& leaf, const Ray& ray, const BoxRay& boxes) {
    Vec3 offset = leaf.a - ray.origin, middle = offset * boxes.inverse;
    Vec3 half = leaf.b * abs(boxes.inverse) + abs(middle) * (8 * ROUNDING);
    float enter = max(max_component(middle - half), 0.0f);
    float leave = min(-max_component(-middle - half), ray.t_max);
    float along = dot(offset, ray.direction) / length_squared(ray.direction);
    Vec3 gap = offset - ray.direction * min(max(along, enter), leave);
    float radius = leaf.c.x + 16 * ROUNDING * max_component(abs(offset));
    return enter <= leave && length_squared(gap) <= square(radius);
}

/// A ray's way through the tree, one node or primitive at a time.
struct Traversal : Bookmark {
    /// In the current block's space; `t_max` shrinks to the nearest hit.
    Ray ray;
    BoxRay boxes;
    /// The octant whose order children are visited in.
    u32 order;
    RayProjection projection;
    const BvhNode* nodes;
    const BvhPrimitive* primitives;
    /// In a deforming block, the primitives at the end of the ray's slice; otherwise null.
    const BvhPrimitive* later;
    KeySpan span;
    Hit hit;
    /// Whether the first hit ends it.
    bool any_hit;

    INLINE Hit result() const { return {ray.t_max, hit.primitive, hit.instance, hit.at}; }

    INLINE void aim(Vec3 origin, Vec3 direction, const void* tree, const void* leaves) {
        ray.origin = origin;
        ray.direction = direction;
        boxes = BoxRay::of(origin, direction);
        projection = RayProjection::along(direction);
        // What blocks a shadow ray is seldom the surface that it leaves, so it starts at the far
        // end.
        order = any_hit ? boxes.octant ^ 7 : boxes.octant;
        nodes = static_cast<const BvhNode*>(tree);
        primitives = static_cast<const BvhPrimitive*>(leaves);
        later = nullptr;
    }

    INLINE void enter_slice(const Slices& slices) {
        Slice slice = load(slices.of_lane[0]);
        nodes = static_cast<const BvhNode*>(slice.nodes);
        primitives = static_cast<const BvhPrimitive*>(slice.primitives[0]);
        later = static_cast<const BvhPrimitive*>(slice.primitives[1]);
        span = slices.span;
    }

    /// Takes a ray in world space into the space of `instance`.
    INLINE void aim_at_instance(const SceneView& scene) {
        Affine to_object = to_object_at(scene, scene.instances[instance], ray.time);
        const Block& block = scene.instances[instance].block;
        aim(transform_point(to_object, ray.origin), transform_vector(to_object, ray.direction),
            block.nodes, block.primitives);
        if (deforms(scene, block)) enter_slice(Slices::of(block, ray.time));
    }

    /// Goes on from the bookmark. `so_far` is the nearest hit yet, or a miss at the ray's end.
    INLINE void take_up(const SceneView& scene, const Ray& world, const Hit& so_far, bool any) {
        ray = world;
        ray.t_max = so_far.distance;
        hit = so_far;
        any_hit = any;
        if (uses(scene, FEATURE_INSTANCES) && instance_depth != NONE) return aim_at_instance(scene);
        aim(world.origin, world.direction, scene.root.nodes, scene.root.primitives);
    }

    INLINE bool has_children() const { return children.bits >> 24 != 0; }

    INLINE void visit_node(Pending* stack) {
        u32 bit = top_bit(children.bits);
        u32 slot = (bit - 24) ^ order;
        u32 index = children.first + count_ones(children.bits & ((1u << slot) - 1));
        children.bits ^= 1u << bit;
        if (has_children()) stack[depth++] = children;
        const BvhNode& node = load(nodes + index);
        u32 met = intersect_children(node, boxes, ray.t_max);
        children = {node.first_child,
                    (nearest_first(met, order) & 0xFF000000u) | node.contents >> 24};
        first_primitive = node.first_primitive;
        contents = node.contents;
        untested = met & 0x00FFFFFFu;
    }

    INLINE u32 take_primitive() {
        u32 bit = 1u << top_bit(untested);
        untested ^= bit;
        return count_ones(contents & (bit - 1));
    }

    INLINE void enter_instance(const SceneView& scene, u32 index, Pending* stack) {
        if (has_children()) stack[depth++] = children;
        u32 others = 0;
        while (untested != 0) others |= 1u << take_primitive();
        if (others != 0) stack[depth++] = {first_primitive, others};
        instance = index;
        aim_at_instance(scene);
        children = ROOT_NODE;
        instance_depth = depth;
    }

    INLINE void test_primitive(const SceneView& scene, Pending* stack) {
        u32 rank = take_primitive();
        BvhPrimitive leaf = load(primitives + first_primitive + rank);
        if (uses(scene, FEATURE_MOTION) && later != nullptr)
            leaf = entry_between(leaf, load(later + first_primitive + rank), span);
        if (uses(scene, FEATURE_INSTANCES) && leaf.flags & PRIMITIVE_INSTANCE) {
            if (meets_hull(leaf, ray, boxes)) enter_instance(scene, leaf.index, stack);
            return;
        }
        Hit found;
        if (uses(scene, FEATURE_QUADRICS) && leaf.flags & PRIMITIVE_QUADRIC) {
            const Quadric* quadrics = block_of(scene, instance).quadrics;
            float distance = quadric_stop(scene, quadrics, instance, leaf.index, ray);
            if (!(distance > 0)) return;
            found = {distance, leaf.index | HIT_QUADRIC, instance, {0, 0}};
        } else if (uses(scene, FEATURE_CURVES) && leaf.flags & PRIMITIVE_CURVE) {
            found = curve_stop(scene, as_piece(leaf), instance, ray);
            if (!(found.distance > 0)) return;
        } else {
            float delay = uses(scene, FEATURE_MODELLED_SURFACES) ? BACK_FACE_DELAY : 1;
            TriangleHit crossing =
                intersect_triangle(leaf.a - ray.origin, leaf.b - ray.origin, leaf.c - ray.origin,
                                   ray.direction, projection, delay);
            if (!(crossing.distance > 0 && crossing.distance < ray.t_max)) return;
            found = {crossing.distance, leaf.index, instance, crossing.at};
            if (may_pass(scene, leaf.flags, ray) && !triangle_stops(scene, ray, found)) return;
        }
        hit = found;
        ray.t_max = found.distance;
        if (any_hit) untested = children.bits = depth = 0;
    }

    /// Takes the next work off the stack, if the current is used up. False when there is none.
    /// `world_ray()` gives the ray as it began.
    template <class WorldRay>
    INLINE bool resume(const SceneView& scene, WorldRay world_ray, const Pending* stack) {
        if (untested != 0 || has_children()) return true;
        if (depth == 0) return false;
        if (uses(scene, FEATURE_INSTANCES) && depth == instance_depth) {
            Ray world = world_ray();
            aim(world.origin, world.direction, scene.root.nodes, scene.root.primitives);
            instance_depth = NONE;
        }
        children = stack[--depth];
        if (uses(scene, FEATURE_INSTANCES) && !has_children()) {
            first_primitive = children.first;
            untested = children.bits;
            contents = NONE;
        }
        return true;
    }
};

/// Traces one ray to its end.
INLINE Hit trace_ray(const SceneView& scene, const Ray& ray, bool any_hit) {
    Pending stack[BVH_STACK_SIZE];
    Traversal walk = {AT_ROOT};
    walk.take_up(scene, ray, {ray.t_max, NONE, 0, {0, 0}}, any_hit);
    do {
        if (walk.untested == 0) walk.visit_node(stack);
        if (walk.untested != 0) walk.test_primitive(scene, stack);
    } while (walk.resume(scene, [&] { return ray; }, stack));
    return walk.result();
}

}  // namespace weft
