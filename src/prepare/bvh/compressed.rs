//! The GPU's format: boxes quantised to bytes, and up to three primitives a leaf.

use glam::{DVec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;
use rayon::prelude::*;

use super::refit::{Lookup, TASK_SIZE};
use super::{Bvh, Items, Node, hurried};
use crate::abi;
use crate::prepare::BlockData;

/// For x, y and z in turn: each child's low plane and its high one.
type Planes = [[[u8; 2]; 8]; 3];

/// A node holds the length of this many steps, which saves the shaders a product.
const STORED_STEPS: f32 = 65536.0;

impl Node for abi::BvhNode {
    type Leaf = abi::BvhPrimitive;

    fn tree_over(items: &Items) -> Bvh<Self, Self::Leaf> {
        if items.boxes.is_empty() {
            return Bvh { nodes: vec![Self::default()], leaves: Vec::new(), depth: 1 };
        }
        Self::hurries(items)
            .then(|| hurried::tree_over(items))
            .filter(Bvh::is_shallow)
            .unwrap_or_else(|| Bvh::build(items, |binary| Bvh::<Self, _>::collapse(binary, items)))
    }

    fn hurries(items: &Items) -> bool {
        items.are_moving && items.are_instances() && items.boxes.len() < TASK_SIZE
    }

    fn bounds(&self) -> Aabb {
        let planes = bytemuck::cast::<_, Planes>(self.planes);
        let children = || (0..8).filter(|child| self.contents >> child & 0x0101_0101 != 0);
        let highest = planes.map(|pairs| children().map(|at| pairs[at][1]).max().unwrap_or(0));
        let extent = Vec3A::from(highest.map(f32::from)) * self.steps();
        Aabb::new(self.origin.into(), Vec3A::from(self.origin) + extent)
    }

    fn reposed(leaf: &Self::Leaf, pose: &BlockData) -> Self::Leaf {
        pose.in_this_pose(*leaf)
    }

    fn refill(leaf: &mut Self::Leaf, items: &Lookup) -> Option<Aabb> {
        let is_triangle = leaf.flags & (abi::PRIMITIVE_QUADRIC | abi::PRIMITIVE_INSTANCE) == 0;
        let (primitive, aabb) = items.find(leaf.index, is_triangle)?;
        *leaf = primitive;
        Some(aabb)
    }

    fn enclose(&mut self, leaves: &[Aabb], nodes: &[Aabb], _: &Lookup) -> Option<Aabb> {
        let mut children = [None::<Aabb>; 8];
        let held = leaves[self.first_primitive as usize..].iter();
        let inner = nodes.iter().skip(self.first_child as usize);
        let [of_leaves, of_nodes] = [self.contents & 0xFF_FFFF, self.contents >> 24].map(set_bits);
        for (bit, aabb) in of_leaves.zip(held).chain(of_nodes.zip(inner)) {
            children[bit % 8] = Some(children[bit % 8].map_or(*aabb, |so_far| so_far.union(aabb)));
        }
        let all = children.iter().flatten().copied().reduce(|a, b| a.union(&b))?;
        self.quantise(&all, &children);
        Some(all)
    }
}

impl abi::BvhNode {
    /// Rounds the children's boxes outwards, onto a grid of 255 steps that spans `all`.
    pub(super) fn quantise(&mut self, all: &Aabb, children: &[Option<Aabb>; 8]) {
        let offset = |corner: Vec3A| corner.as_dvec3() - all.min.as_dvec3();
        // A flat box gets a step that is tiny, yet far from the floats that a GPU flushes to zero.
        let steps = (offset(all.max).max(DVec3::splat(1e-20)) / 255.0).map(next_power_of_two);
        let steps_a_unit = steps.recip();
        let mut planes = Planes::default();
        for (child, aabb) in children.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            let [low, high] = [aabb.min, aabb.max].map(|corner| offset(corner) * steps_a_unit);
            for (axis, pairs) in planes.iter_mut().enumerate() {
                // Casts round down, and unlike `floor` and `ceil` need no call.
                let below = high[axis] as u8;
                let above = below.saturating_add((f64::from(below) < high[axis]).into());
                pairs[child] = [low[axis] as u8, above];
            }
        }
        (self.origin, self.planes) = (all.min.into(), bytemuck::cast(planes));
        self.set_steps(steps.as_vec3a());
    }

    fn steps(&self) -> Vec3A {
        let [x, y] = [self.steps_xy << 16, self.steps_xy & 0xFFFF_0000].map(f32::from_bits);
        Vec3A::new(x, y, self.steps_z) / STORED_STEPS
    }

    /// They must be powers of two.
    fn set_steps(&mut self, steps: Vec3A) {
        let [x, y, z] = (steps * STORED_STEPS).to_array();
        (self.steps_xy, self.steps_z) = (x.to_bits() >> 16 | y.to_bits(), z);
    }
}

impl Bvh<abi::BvhNode, abi::BvhPrimitive> {
    fn collapse(binary: &Bvh2, items: &Items) -> Self {
        let leaf_size = if items.are_instances() { 1 } else { 3 };
        let wide = bvh2_to_cwbvh(binary, leaf_size, true, false);
        let nodes: Vec<abi::BvhNode> =
            wide.nodes.par_iter().with_min_len(TASK_SIZE).map(convert).collect();
        let mut order = vec![0; wide.primitive_indices.len()];
        for (node, source) in nodes.iter().zip(&wide.nodes) {
            let first = node.first_primitive as usize;
            for (rank, bit) in set_bits(node.contents & 0xFF_FFFF).enumerate() {
                order[first + rank] = wide.primitive_indices
                    [first + usize::from(source.child_meta[bit % 8] & 31) + bit / 8];
            }
        }
        let leaves = order.par_iter().with_min_len(TASK_SIZE).map(|&item| items.primitive(item));
        Self { depth: depth(&nodes), nodes, leaves: leaves.collect() }
    }
}

/// The least that is not below a positive number.
fn next_power_of_two(number: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    f64::from_bits((number.to_bits() + MANTISSA) & !MANTISSA)
}

/// The places of a word's set bits, lowest first.
fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(place as usize)
    })
}

fn convert(node: &CwBvhNode) -> abi::BvhNode {
    let mut contents = u32::from(node.imask) << 24;
    for (child, meta) in node.child_meta.iter().enumerate() {
        if node.imask >> child & 1 == 0 {
            // A leaf's top three bits count its primitives in unary.
            contents |=
                (0..3).map(|k| u32::from(meta >> (5 + k) & 1) << (8 * k + child)).sum::<u32>();
        }
    }
    let planes: Planes = [
        (node.child_min_x, node.child_max_x),
        (node.child_min_y, node.child_max_y),
        (node.child_min_z, node.child_max_z),
    ]
    .map(|(lows, highs)| std::array::from_fn(|child| [lows[child], highs[child]]));
    let mut converted = abi::BvhNode {
        origin: node.p,
        first_child: node.child_base_idx,
        first_primitive: node.primitive_base_idx,
        contents,
        planes: bytemuck::cast(planes),
        ..Default::default()
    };
    converted.set_steps(node.e.map(|exponent| f32::from_bits(u32::from(exponent) << 23)).into());
    converted
}

/// Children always follow their parent.
pub(super) fn depth(nodes: &[abi::BvhNode]) -> u32 {
    let mut depths = vec![1; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let below = depths[index] + 1;
        depths[node.first_child as usize..][..(node.contents >> 24).count_ones() as usize]
            .fill(below);
    }
    depths.into_iter().max().unwrap_or(1)
}
