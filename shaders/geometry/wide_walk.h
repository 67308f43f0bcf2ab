// One ray's way through the CPU's BVH: a node or a leaf at a time, eight boxes or triangles at
// once.
#pragma once

#include "geometry/visibility.h"
#include "platform/lanes.h"

namespace weft {

/// On the stack: the end of the walk, and the way out of an instance.
constexpr u32 WALK_ENDS = 0;
constexpr u32 INSTANCE_ENDS = NONE << WIDE_KIND_BITS | WIDE_OTHER;

struct alignas(64) WideWalk {
    /// Each level leaves up to seven siblings. Whole vectors are read and written at both ends.
    static constexpr u32 STACK_SIZE = BVH_STACK_SIZE * (LANES - 1) + 2 * LANES;

    /// In the current block's space.
    float origin[3], inverse[3];
    /// Shrinks to the nearest hit.
    float reach;
    u32 top;
    const WideNode* nodes;
    const WideLeaf* leaves;
    /// Where, in a node's planes, the ray enters the boxes on each axis.
    u8 entering[3];
    u8 octant;
    /// The axis along which the ray runs fastest comes last.
    u8 axes[3];
    bool in_instance;
    float direction[3];
    u32 instance;
    const Ray* world;
    Hit* hit;
    /// Children that are still to be visited, nearest on top, and where the ray enters them.
    u32 stack[STACK_SIZE];
    float entries[STACK_SIZE];

    INLINE void aim(Vec3 from, Vec3 along, const Block& block) {
        Vec3 size = abs(along);
        // A zero component becomes one too small to matter, so that no infinity arises.
        float smallest = max_component(size) * 1e-12f;
        memcpy(origin, &from, sizeof origin);
        memcpy(direction, &along, sizeof direction);
        octant = 0;
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            float d = direction[axis];
            u32 falls = bits_of(d) >> 31;
            inverse[axis] = 1 / copysignf(max(fabsf(d), smallest), d);
            entering[axis] = (2 * axis + falls) * LANES;
            octant |= falls << axis;
        }
        u32 fastest = size.z > max(size.x, size.y) ? 2 : size.y > size.x;
        axes[0] = 0b001001 >> 2 * fastest & 3;
        axes[1] = 0b010010 >> 2 * fastest & 3;
        axes[2] = fastest;
        nodes = static_cast<const WideNode*>(block.nodes);
        leaves = static_cast<const WideLeaf*>(block.primitives);
    }

    /// The ray and the result must outlive the walk.
    INLINE void start(const SceneView& scene, const Ray& ray, Hit& result) {
        aim(ray.origin, ray.direction, scene.root);
        world = &ray;
        reach = ray.reach;
        in_instance = false;
        instance = 0;
        hit = &(result = {0, NONE, 0, {0, 0}});
        store_lanes(stack, Words{});
        store_lanes(entries, Floats{});
        top = LANES - 1;
        stack[++top] = WIDE_NODE;
    }

    INLINE u32 next() const { return stack[top]; }
    INLINE const WideNode& next_node() const { return nodes[next() >> WIDE_KIND_BITS]; }
    INLINE const WideLeaf& next_leaf() const { return leaves[next() >> WIDE_KIND_BITS]; }

    INLINE Ray local_ray() const {
        return {{origin[0], origin[1], origin[2]},
                {direction[0], direction[1], direction[2]},
                reach,
                world->noise};
    }

    /// Replaces the node on top by those of its children that the ray meets, erring towards a hit.
    template <bool AnyHit>
    INLINE u32 visit_node() {
        u32 base = top;
        const WideNode& node = next_node();
        Floats enter = {}, leave = spread(reach);
        UNROLL for (u32 axis = 0; axis < 3; ++axis) {
            auto distances = [&](u32 first) INLINED {
                return (load_lanes<Floats>(node.planes + first) - origin[axis]) * inverse[axis];
            };
            enter = max(enter, distances(entering[axis]));
            leave = min(leave, distances(entering[axis] ^ LANES));
        }
        Mask met = enter <= leave * (1 + 8 * ROUNDING);
        // What blocks a shadow ray is seldom the surface that it leaves, so it starts far away.
        Words order = unpack_lanes(node.orders[AnyHit ? octant ^ 7 : octant]);
        u32 bits = bits_of(permute(met, order));
        order = permute(order, set_lanes(bits));
        store_lanes(stack + base, permute(load_lanes<Words>(node.children), order));
        if (!AnyHit) store_lanes(entries + base, permute(enter, order));
        top = base + count_ones(bits) - 1;
        return next();
    }

    template <bool AnyHit>
    INLINE void accept(const Hit& found) {
        *hit = found;
        reach = found.distance;
        if (AnyHit) {
            top = 0;
            return;
        }
        // Drops what lies behind the hit from the top of the stack. The rest fails when visited.
        u32 base = top - (LANES - 1);
        Floats distances = load_lanes<Floats>(entries + base);
        u32 bits = bits_of(distances <= reach * (1 + 8 * ROUNDING));
        Words kept = set_lanes(bits);
        store_lanes(stack + base, permute(load_lanes<Words>(stack + base), kept));
        store_lanes(entries + base, permute(distances, kept));
        top = base + count_ones(bits) - 1;
    }

    template <bool AnyHit>
    INLINE u32 visit_leaf(const SceneView& scene) {
        const WideLeaf& leaf = next_leaf();
        top -= 1;
        struct Corner {
            Floats x, y, z, across, up;
        } p[3];
        u32 x = axes[0], y = axes[1], z = axes[2];
        Floats shear_x = spread(-direction[x] * inverse[z]);
        Floats shear_y = spread(-direction[y] * inverse[z]);
        UNROLL for (u32 i = 0; i < 3; ++i) {
            auto row = [&](u32 axis) INLINED {
                return load_lanes<Floats>(leaf.corners + (3 * i + axis) * LANES) - origin[axis];
            };
            p[i].x = row(x), p[i].y = row(y), p[i].z = row(z);
            p[i].across = multiply_add(p[i].z, shear_x, p[i].x);
            p[i].up = multiply_add(p[i].z, shear_y, p[i].y);
        }
        auto edge = [](const Corner& a, const Corner& b)
                        INLINED { return a.across * b.up - a.up * b.across; };
        Floats u = edge(p[1], p[2]), v = edge(p[2], p[0]), w = edge(p[0], p[1]);
        Mask inside = (min(u, min(v, w)) >= 0) | (max(u, max(v, w)) <= 0);
        if (bits_of(inside) == 0) return next();
        Floats ex = p[1].x - p[0].x, ey = p[1].y - p[0].y, ez = p[1].z - p[0].z;
        Floats fx = p[2].x - p[0].x, fy = p[2].y - p[0].y, fz = p[2].z - p[0].z;
        Floats nx = multiply_add(ey, fz, -ez * fy), ny = multiply_add(ez, fx, -ex * fz),
               nz = multiply_add(ex, fy, -ey * fx);
        Floats t = multiply_add(p[0].x, nx, multiply_add(p[0].y, ny, p[0].z * nz)) /
                   multiply_add(spread(direction[x]), nx,
                                multiply_add(spread(direction[y]), ny, direction[z] * nz));
        Floats sum = u + v + w;
        for (u32 bits = bits_of(inside & (t > 0) & (t < reach) & (sum != 0)); bits != 0;
             bits &= bits - 1) {
            u32 lane = __builtin_ctz(bits), entry = leaf.triangles[lane];
            float scale = 1 / sum[lane];
            Hit found = {t[lane],
                         entry >> PRIMITIVE_FLAG_BITS,
                         instance,
                         {v[lane] * scale, w[lane] * scale}};
            if (!(found.distance < reach)) continue;
            if (entry & (PRIMITIVE_MASKED | PRIMITIVE_CULLED) && !stops(scene, entry, found))
                continue;
            accept<AnyHit>(found);
        }
        return next();
    }

    OUTLINE bool stops(const SceneView& scene, u32 flags, Hit found) const {
        return !may_pass(scene, flags, *world) || triangle_stops(scene, local_ray(), found);
    }

    /// Enters or leaves an instance, or tests a quadric.
    template <bool AnyHit>
    OUTLINE u32 visit_other(const SceneView& scene) {
        u32 child = stack[top--], index = child >> WIDE_KIND_BITS;
        if (child == INSTANCE_ENDS) {
            aim(world->origin, world->direction, scene.root);
            in_instance = false;
        } else if (uses(scene, FEATURE_INSTANCES) && !in_instance) {
            const Instance& entered = scene.instances[index];
            aim(transform_point(entered.to_object, world->origin),
                transform_vector(entered.to_object, world->direction), entered.block);
            in_instance = true;
            instance = index;
            entries[++top] = 0;
            stack[top] = INSTANCE_ENDS;
            stack[++top] = WIDE_NODE;
        } else {
            const Quadric* quadrics = block_of(scene, instance).quadrics;
            float distance = quadric_stop(scene, quadrics, instance, index, local_ray());
            if (distance > 0) accept<AnyHit>({distance, index | HIT_QUADRIC, instance, {0, 0}});
        }
        return next();
    }
};

}  // namespace weft
