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
/// be kept while a traversal pauses. With all zeros it is at its end, where steps do nothing.
struct Bookmark {
    Pending children;
    /// The primitives of the last node: its first, all of its bits, and those still to test.
    u32 first_primitive, contents, untested;
    u32 depth;
    /// The instance being traversed, and the stack's depth when it was entered, or else `NONE`.
    u32 instance, instance_depth;

    INLINE bool has_children() const { return children.bits >> 24 != 0; }
    INLINE bool is_at_end() const { return (untested | children.bits >> 24 | depth) == 0; }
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
    // Unlike `&&`, this takes no branch.
    return (enter <= leave) & (length_squared(gap) <= square(radius));
}

/// A ray's way through the tree, one node or primitive at a time. With `any_hit`, which must be the
/// same for all its steps, the first hit ends it.
struct Traversal : Bookmark {
    /// In the current block's space; `t_max` shrinks to the nearest hit.
    Ray ray;
    /// The `finite_inverse` of its direction.
    Vec3 inverse;
    ChildOrder order;
    RayProjection projection;
    const BvhNode* nodes;
    const BvhPrimitive* primitives;
    /// In a deforming block, the primitives at the end of the ray's slice; otherwise null.
    const BvhPrimitive* later;
    KeySpan span;
    /// Whether it must `aim` before its next node. A `bool` would be packed and unpacked.
    u32 needs_aim;

    /// Goes on from the bookmark, with a ray that ends at the nearest hit so far.
    INLINE void take_up(const SceneView& scene, const Ray& world, bool any_hit) {
        ray.t_max = world.t_max;
        ray.seed = world.seed;
        ray.time = world.time;
        needs_aim = true;
        // Without instances this is the only time, and the steps need not ask.
        if (!uses(scene, FEATURE_INSTANCES)) aim(scene, world, any_hit);
    }

    /// Visits the next node, unless primitives are waiting. `world()` gives the ray as it began.
    template <class World>
    INLINE void step(const SceneView& scene, World world, bool any_hit, Pending* stack) {
        bool pops = untested == 0 && !has_children() && depth != 0;
        if (uses(scene, FEATURE_INSTANCES) && pops && depth == instance_depth) {
            instance_depth = NONE;
            needs_aim = true;
        }
        if (pops) children = stack[--depth];
        if (uses(scene, FEATURE_INSTANCES)) {
            // Aiming hides the wait for the stack.
            if (needs_aim) aim(scene, world(), any_hit);
            if (pops && !has_children()) {
                first_primitive = children.first;
                untested = children.bits & 255;
                contents = children.bits >> 8;
            }
        }
        if (untested == 0 && has_children()) visit_node(stack);
    }

    /// Takes the ray into the current block's space. It is a step of its own, so that a warp's rays
    /// that begin, enter an instance or leave one all take it together.
    INLINE void aim(const SceneView& scene, const Ray& world, bool any_hit) {
        ray.origin = world.origin;
        ray.direction = world.direction;
        nodes = static_cast<const BvhNode*>(scene.root.nodes);
        primitives = static_cast<const BvhPrimitive*>(scene.root.primitives);
        later = nullptr;
        if (uses(scene, FEATURE_INSTANCES) && instance_depth != NONE) move_into_instance(scene);
        inverse = finite_inverse(ray.direction);
        projection = RayProjection::along(ray.direction);
        // What blocks a shadow ray is seldom the surface that it leaves, so it starts at the far
        // end.
        order = ChildOrder::along(inverse, any_hit);
        needs_aim = false;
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

    INLINE void visit_node(Pending* stack) {
        u32 bit = order.first_of(children.bits);
        u32 index = children.first + count_ones(children.bits & ((bit >> 24) - 1));
        children.bits ^= bit;
        if (has_children()) stack[depth++] = children;
        const BvhNode& node = load(nodes + index);
        u32 met = intersect_children(node, ray.origin, inverse, ray.t_max);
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
        needs_aim = true;
        children = ROOT_NODE;
        instance_depth = depth;
    }

    /// Tests one that is waiting, and passes any hit to `record`. It is the nearest so far.
    template <class Record>
    INLINE void test_primitive(const SceneView& scene, Record record, bool any_hit,
                               Pending* stack) {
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
        record(found);
        ray.t_max = found.distance;
        if (any_hit) untested = children.bits = depth = 0;
    }
};

/// Traces one ray to its end.
INLINE Hit trace_ray(const SceneView& scene, const Ray& ray, bool any_hit) {
    Pending stack[BVH_STACK_SIZE];
    Traversal walk = {AT_ROOT};
    Hit hit = Hit::miss(ray.t_max);
    auto world = [&] { return ray; };
    auto record = [&](const Hit& nearer) { hit = nearer; };
    walk.take_up(scene, ray, any_hit);
    do {
        walk.step(scene, world, any_hit, stack);
        while (walk.untested != 0) walk.test_primitive(scene, record, any_hit, stack);
    } while (!walk.is_at_end());
    return hit;
}

}  // namespace weft
