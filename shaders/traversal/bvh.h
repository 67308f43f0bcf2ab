// Two-level traversal of the compressed BVH, for the cuda backend.
#pragma once

#include "geometry/triangle.h"
#include "traversal/bvh_node.h"
#include "traversal/visibility.h"

namespace weft {

/// Siblings that are still to be visited.
struct alignas(8) Pending {
    u32 first;
    /// For nodes, the top byte holds those to visit, and the low byte says which children are
    /// nodes. With an empty top byte these are instances: the low byte holds those to test, and the
    /// next byte all that the node has.
    u32 bits;
};

constexpr Pending ROOT_NODE = {0, 1 << 24};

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

/// Tests the slab and the sphere that an instance's leaf holds, erring always towards a hit. That
/// is far quicker than entering the instance.
INLINE bool meets_hull(const BvhPrimitive& leaf, const Ray& ray) {
    Vec3 offset = leaf.a - ray.origin, normal = leaf.b;
    float height = dot(offset, normal), inverse = 1 / dot(ray.direction, normal);
    float half = leaf.c.y + 16 * ROUNDING * dot(abs(offset), abs(normal));
    float below = (height - half) * inverse, above = (height + half) * inverse;
    float enter = max(min(below, above), 0.0f), leave = min(max(below, above), ray.t_max);
    Vec3 gap = offset - ray.direction * min(max(dot(offset, ray.direction), enter), leave);
    float radius = leaf.c.x + 16 * ROUNDING * max_component(abs(offset));
    return enter <= leave && length_squared(gap) <= square(radius);
}

/// A ray's way through the tree, one node or primitive at a time.
struct Traversal : Bookmark {
    /// In the current block's space; `t_max` shrinks to the nearest hit.
    Ray ray;
    BoxRay boxes;
    ChildOrder order;
    RayProjection projection;
    const BvhNode* nodes;
    const BvhPrimitive* primitives;
    /// In a deforming block, the primitives at the end of the ray's slice; otherwise null.
    const BvhPrimitive* later;
    KeySpan span;
    Hit hit;
    /// Whether the first hit ends it.
    bool any_hit;
    /// Until it is, no node or primitive may be tested. A `bool` would be packed and unpacked.
    u32 is_aimed;

    INLINE Hit result() const { return {ray.t_max, hit.primitive, hit.instance, hit.at}; }

    /// Goes on from the bookmark. `so_far` is the nearest hit yet, or a miss at the ray's end.
    INLINE void take_up(const Ray& world, const Hit& so_far, bool any) {
        ray = world;
        ray.t_max = so_far.distance;
        hit = so_far;
        any_hit = any;
        is_aimed = false;
    }

    /// Takes the ray into the current block's space. It is a step of its own, so that a warp's rays
    /// that begin, enter an instance or leave one all take it together.
    INLINE void aim(const SceneView& scene, const Ray& world) {
        ray.origin = world.origin;
        ray.direction = world.direction;
        nodes = static_cast<const BvhNode*>(scene.root.nodes);
        primitives = static_cast<const BvhPrimitive*>(scene.root.primitives);
        later = nullptr;
        if (uses(scene, FEATURE_INSTANCES) && instance_depth != NONE) move_into_instance(scene);
        boxes = BoxRay::of(ray.origin, ray.direction);
        projection = RayProjection::along(ray.direction);
        // What blocks a shadow ray is seldom the surface that it leaves, so it starts at the far
        // end.
        order = ChildOrder::along(boxes.inverse, any_hit);
        is_aimed = true;
    }

    INLINE void move_into_instance(const SceneView& scene) {
        Affine to_object = to_object_at(scene, scene.instances[instance], ray.time);
        ray.origin = transform_point(to_object, ray.origin);
        ray.direction = transform_vector(to_object, ray.direction);
        const Block& block = scene.instances[instance].block;
        nodes = static_cast<const BvhNode*>(block.nodes);
        primitives = static_cast<const BvhPrimitive*>(block.primitives);
        if (!deforms(scene, block)) return;
        Slices slices = Slices::of(block, ray.time);
        Slice slice = load(slices.of_lane[0]);
        nodes = static_cast<const BvhNode*>(slice.nodes);
        primitives = static_cast<const BvhPrimitive*>(slice.primitives[0]);
        later = static_cast<const BvhPrimitive*>(slice.primitives[1]);
        span = slices.span;
    }

    INLINE bool has_children() const { return children.bits >> 24 != 0; }

    INLINE void visit_node(Pending* stack) {
        u32 bit = order.first_of(children.bits);
        u32 index = children.first + count_ones(children.bits & ((bit >> 24) - 1));
        children.bits ^= bit;
        if (has_children()) stack[depth++] = children;
        const BvhNode& node = load(nodes + index);
        u32 met = intersect_children(node, boxes, ray.t_max);
        children = {node.first_child, (met & 0xFF000000u) | node.contents >> 24};
        first_primitive = node.first_primitive;
        contents = node.contents;
        untested = met & 0x00FFFFFFu;
    }

    INLINE u32 take_primitive() {
        u32 bit = 1u << top_bit(untested);
        untested ^= bit;
        return count_ones(contents & (bit - 1));
    }

    INLINE void enter_instance(u32 index, Pending* stack) {
        if (has_children()) stack[depth++] = children;
        if (untested != 0) stack[depth++] = {first_primitive, untested | (contents & 255) << 8};
        untested = 0;
        instance = index;
        is_aimed = false;
        children = ROOT_NODE;
        instance_depth = depth;
    }

    INLINE void test_primitive(const SceneView& scene, Pending* stack) {
        u32 index = first_primitive + take_primitive();
        BvhPrimitive leaf = load(primitives + index);
        if (uses(scene, FEATURE_MOTION) && later != nullptr)
            leaf = entry_between(leaf, load(later + index), span);
        if (uses(scene, FEATURE_INSTANCES) && leaf.flags & PRIMITIVE_INSTANCE) {
            if (meets_hull(leaf, ray)) enter_instance(leaf.index, stack);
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
    INLINE bool resume(const SceneView& scene, const Pending* stack) {
        bool pops = untested == 0 && !has_children() && depth != 0;
        if (uses(scene, FEATURE_INSTANCES) && pops && depth == instance_depth) {
            instance_depth = NONE;
            is_aimed = false;
        }
        if (pops) children = stack[--depth];
        if (uses(scene, FEATURE_INSTANCES) && pops && !has_children()) {
            first_primitive = children.first;
            untested = children.bits & 255;
            contents = children.bits >> 8;
        }
        return pops || untested != 0 || has_children();
    }
};

/// Traces one ray to its end.
INLINE Hit trace_ray(const SceneView& scene, const Ray& ray, bool any_hit) {
    Pending stack[BVH_STACK_SIZE];
    Traversal walk = {AT_ROOT};
    walk.take_up(ray, {ray.t_max, NONE, 0, {0, 0}}, any_hit);
    do {
        if (!walk.is_aimed) walk.aim(scene, ray);
        if (walk.untested == 0) walk.visit_node(stack);
        if (walk.untested != 0) walk.test_primitive(scene, stack);
    } while (walk.resume(scene, stack));
    return walk.result();
}

}  // namespace weft
