// One ray's way through the CPU's BVH: a node or a leaf at a time, all its boxes or triangles at
// once.
#pragma once

#include "traversal/ray_batch.h"
#include "traversal/visibility.h"
#include "traversal/wide_pieces.h"

namespace weft {

/// On the stack: the end of the walk, and the way out of an instance.
constexpr u32 WALK_ENDS = 0;
constexpr u32 INSTANCE_ENDS = NONE << WIDE_KIND_BITS | WIDE_OTHER;

/// With `AnyHit`, the first hit ends it, and may lack its barycentrics. Only with `Extras` may a
/// triangle let the ray through, a leaf hold curves, or anything move.
template <bool AnyHit, bool Extras>
struct alignas(64) WideWalk {
    /// Each level leaves all but one of its children. Whole vectors are read and written at both
    /// ends.
    static constexpr u32 STACK_SIZE = BVH_STACK_SIZE * (LANES - 1) + 2 * LANES;

    /// In the current block's space.
    WideRay ray;
    const WideNode* nodes;
    const WideLeaf* leaves;
    RayQuery* query;
    u32 top;
    u32 instance;
    /// In a deforming block, the leaves at the end of the ray's slice, and how far that has gone.
    const WideLeaf* later;
    float share;
    /// Children that are still to be visited, nearest on top, and where the ray enters them.
    u32 stack[STACK_SIZE];
    float entries[STACK_SIZE];
    /// The query's ray, or `placed` inside an instance.
    const Ray* local;
    Ray placed;

    INLINE void aim(const Ray& along, const Block& block) {
        local = &along;
        ray.aim(along);
        nodes = static_cast<const WideNode*>(block.nodes);
        leaves = static_cast<const WideLeaf*>(block.primitives);
        if (Extras) later = nullptr;
    }

    INLINE void enter_slice(const Slices& slices) {
        const Slice& slice = *slices.of_lane[0];
        nodes = static_cast<const WideNode*>(slice.nodes);
        leaves = static_cast<const WideLeaf*>(slice.primitives[0]);
        later = static_cast<const WideLeaf*>(slice.primitives[1]);
        share = slices.span.share;
    }

    INLINE void start(const SceneView& scene, RayQuery* asked) {
        query = asked;
        query->hit = Hit::miss();
        aim(query->ray, scene.root);
        instance = 0;
        store_vector(stack, Words{} + WALK_ENDS);
        if (!AnyHit) store_vector(entries, Floats{});
        stack[top = LANES] = WIDE_NODE;
    }

    INLINE u32 next() const { return stack[top]; }
    INLINE const WideNode& next_node() const { return nodes[next() >> WIDE_KIND_BITS]; }
    INLINE const WideLeaf& next_leaf() const { return leaves[next() >> WIDE_KIND_BITS]; }

    INLINE Ray local_ray() const {
        return {local->origin, local->direction, ray.t_max, ray.seed, local->time};
    }

    /// Where the top would be without its entry, and without those next that lie behind the hit.
    INLINE u32 below_top() const {
        if (AnyHit) return top - 1;
        Floats below = load_vector<Floats>(entries + top - LANES);
        return top - LANES + top_bit(bits_of(~(below > ray.t_max * SLAB_MARGIN)) | 1);
    }

    INLINE bool is_blocked() const { return AnyHit && query->hit.found(); }

    /// Takes off the top, once its primitives have been tested.
    INLINE u32 pop() {
        top = without_branch(is_blocked(), 0u, below_top());
        return next();
    }

    /// Replaces the node on top by those of its children that the ray meets, erring towards a hit.
    INLINE u32 visit_node() {
        u32 base = top, without_children = below_top();
        const WideNode& node = next_node();
        Floats enter = {}, leave = spread(ray.t_max);
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            enter = max(enter, ray.to_planes(node, axis, false));
            leave = min(leave, ray.to_planes(node, axis, true));
        }
        Mask met = enter <= leave * SLAB_MARGIN;
        // What blocks a shadow ray is seldom the surface that it leaves, so it starts far away.
        Words order = node.orders >> (Words{} + (AnyHit ? ray.shift ^ 7 * 4 : ray.shift));
        u32 bits = bits_of(permute(met, order));
        order = compress(order, bits);
        store_vector(stack + base, permute(node.children, order));
        if (!AnyHit) store_vector(entries + base, permute(enter, order));
        top = without_branch(AnyHit || bits != 0, base + count_ones(bits) - 1, without_children);
        return next();
    }

    INLINE void accept(const Hit& found) {
        query->hit = found;
        ray.t_max = found.distance;
    }

    /// The leaf on top. That of a deforming block is put together in `blended`.
    INLINE const WideLeaf& posed_leaf(WideLeaf& blended) const {
        if (!Extras || !later) return next_leaf();
        blend_leaves(next_leaf(), later[next() >> WIDE_KIND_BITS], share, blended);
        return blended;
    }

    INLINE bool is_at_pieces(const SceneView& scene) const {
        return Extras && uses(scene, FEATURE_CURVES) && holds_pieces(next_leaf());
    }

    /// Tests the triangles of the leaf on top.
    INLINE void test_leaf(const SceneView& scene, LeafCrossings& crossings) const {
        if (is_at_pieces(scene)) {
            crossings.distances = spread(ray.t_max);
            return;
        }
        WideLeaf blended;
        const WideLeaf& leaf = posed_leaf(blended);
        TurnedRays rays = TurnedRays::of(ray);
        TriangleTest test(rays,
                          [&](u32 corner, u32 axis) { return ray.to_corners(leaf, corner, axis); });
        crossings.distances = test.distances();
        if (AnyHit && !Extras) return;
        crossings.weights[0] = test.weights[1];
        crossings.weights[1] = test.weights[2];
        crossings.total = test.total();
    }

    /// The lane of the triangle to try next. Its distance tells whether the ray meets it at all.
    INLINE u32 pick(const LeafCrossings& crossings) const {
        Floats distances = crossings.distances;
        Mask best = AnyHit ? distances < ray.t_max : distances == least(distances);
        return __builtin_ctz(bits_of(best) | 1 << (LANES - 1));
    }

    /// Takes off the leaf on top, with the hit that was picked from it, or tests its pieces.
    INLINE u32 leave_leaf(const SceneView& scene, LeafCrossings& crossings, u32 lane) {
        WideLeaf blended;
        if (is_at_pieces(scene)) return visit_pieces(scene, posed_leaf(blended));
        for (;; lane = pick(crossings)) {
            u32 entry = next_leaf().triangles[lane];
            Vec2 at = AnyHit && !Extras ? Vec2{0, 0} : crossings.barycentrics(lane);
            Hit found = {crossings.distances[lane], entry >> PRIMITIVE_FLAG_BITS, instance, at},
                unwanted;
            bool is_nearer = found.distance < ray.t_max;
            if (Extras && may_pass(scene, entry, *local) && is_nearer && !stops_at(scene, found)) {
                crossings.distances[lane] = ray.t_max;
                continue;
            }
            *without_branch(is_nearer, &query->hit, &unwanted) = found;
            ray.t_max = found.distance;
            return pop();
        }
    }

    INLINE u32 visit_pieces(const SceneView& scene, const WideLeaf& leaf) {
        CapsuleTest test(leaf, ray);
        u32 bits = bits_of(test.met & (test.nearest < ray.t_max));
        for (; bits != 0 && !is_blocked(); bits &= bits - 1) {
            u32 lane = __builtin_ctz(bits);
            if (test.nearest[lane] < ray.t_max) test_piece(scene, leaf, lane);
        }
        return pop();
    }

    OUTLINE void test_piece(const SceneView& scene, const WideLeaf& leaf, u32 lane) {
        Hit found = curve_stop(scene, piece_in(leaf, lane), instance, local_ray());
        if (found.distance > 0) accept(found);
    }

    OUTLINE bool stops_at(const SceneView& scene, Hit found) const {
        return triangle_stops(scene, local_ray(), found);
    }

    /// Enters or leaves an instance, or tests a quadric.
    INLINE u32 visit_other(const SceneView& scene) {
        u32 child = next(), index = child >> WIDE_KIND_BITS;
        if (child == INSTANCE_ENDS) {
            float t_max = ray.t_max;
            aim(query->ray, scene.root);
            ray.t_max = t_max;
        } else if (uses(scene, FEATURE_INSTANCES) && local != &placed) {
            const Instance& entered = scene.instances[instance = index];
            Affine to_object =
                Extras ? to_object_at(scene, entered, local->time) : entered.to_object;
            placed = {transform_point(to_object, local->origin),
                      transform_vector(to_object, local->direction), ray.t_max, ray.seed,
                      local->time};
            aim(placed, entered.block);
            if (Extras && deforms(scene, entered.block))
                enter_slice(Slices::of(entered.block, placed.time));
            entries[top] = 0;
            stack[top] = INSTANCE_ENDS;
            return stack[++top] = WIDE_NODE;
        } else {
            const Quadric* quadrics = block_of(scene, instance).quadrics;
            float distance = quadric_stop(scene, quadrics, instance, index, local_ray());
            if (distance > 0) accept({distance, index | HIT_QUADRIC, instance, {0, 0}});
        }
        return pop();
    }
};

}  // namespace weft
