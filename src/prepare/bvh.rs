//! Builds the eight-wide BVH that the cuda and cpu backends traverse.

use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::splits::split_aabbs_precise;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::BlockData;
use super::balanced::balanced_tree;
use crate::abi;
use crate::scene::Bounds;

pub(crate) struct Bvh {
    /// The root comes first, and exists even when there are no primitives.
    pub nodes: Vec<abi::BvhNode>,
    pub primitives: Vec<abi::BvhPrimitive>,
    /// The most nodes between the root and a primitive.
    pub depth: u32,
}

impl Bvh {
    pub fn over_block(block: &BlockData) -> Self {
        let corners = |triangle| {
            let [v0, v1, v2] = block.corners(triangle).map(Vec3A::from);
            Triangle { v0, v1, v2 }
        };
        let triangles: Vec<Triangle> = block.triangles.par_iter().map(corners).collect();
        let has_area = |t: &Triangle| {
            (t.v1 - t.v0).as_dvec3().cross((t.v2 - t.v0).as_dvec3()).length_squared() > 0.0
        };
        let (mut boxes, mut indices): (Vec<Aabb>, Vec<u32>) = triangles
            .iter()
            .zip(0..)
            .filter(|(t, _)| has_area(t))
            .map(|(t, index)| (t.aabb(), index))
            .unzip();
        split_slivers(&mut boxes, &mut indices, &triangles);
        drop(triangles);
        let count = block.triangles.len() as u32;
        boxes.extend(block.quadric_bounds.iter().map(rounded_out));
        indices.extend(count..count + block.quadrics.len() as u32);
        Self::build(&boxes, indices, 3, |index| match block.triangles.get(index as usize) {
            Some(triangle) => {
                let [a, b, c] = block.corners(triangle);
                abi::BvhPrimitive {
                    a,
                    b,
                    c,
                    index,
                    flags: block.visibility[triangle.part as usize],
                    padding: 0,
                }
            }
            None => abi::BvhPrimitive {
                index: index - count,
                flags: abi::PRIMITIVE_QUADRIC,
                ..Default::default()
            },
        })
    }

    pub fn over_instances(bounds: &[Bounds]) -> Self {
        let boxes: Vec<Aabb> = bounds.iter().map(rounded_out).collect();
        let leaf = |index| abi::BvhPrimitive {
            index,
            flags: abi::PRIMITIVE_INSTANCE,
            ..Default::default()
        };
        Self::build(&boxes, (0..bounds.len() as u32).collect(), 1, leaf)
    }

    fn build(
        boxes: &[Aabb],
        indices: Vec<u32>,
        leaf_size: u32,
        leaf: impl Fn(u32) -> abi::BvhPrimitive + Sync,
    ) -> Self {
        if boxes.is_empty() {
            return Self { nodes: vec![abi::BvhNode::default()], primitives: Vec::new(), depth: 1 };
        }
        // Larger scenes trade some of the tree's quality for the time that it takes to build.
        let (search, reinsertion) = match boxes.len() {
            ..20_000 => (PlocSearchDistance::Medium, 1.0),
            20_000..800_000 => (PlocSearchDistance::Medium, 0.15),
            _ => (PlocSearchDistance::Low, 0.02),
        };
        let mut binary = PlocBuilder::with_capacity(boxes.len()).build(
            search,
            boxes,
            (0..boxes.len() as u32).collect(),
            SortPrecision::U64,
            2,
        );
        ReinsertionOptimizer::default().run(&mut binary, reinsertion, None);
        let mut wide = bvh2_to_cwbvh(&binary, leaf_size, true, false);
        let mut nodes: Vec<abi::BvhNode> = wide.nodes.par_iter().map(convert).collect();
        // Boxes that coincide are merged one at a time, into a chain. Two levels share the stack.
        if depth(&nodes) >= abi::BVH_STACK_SIZE * 2 / 3 {
            wide = bvh2_to_cwbvh(&balanced_tree(boxes), leaf_size, true, false);
            nodes = wide.nodes.par_iter().map(convert).collect();
        }
        let mut order = vec![0; wide.primitive_indices.len()];
        for (node, source) in nodes.iter().zip(&wide.nodes) {
            let first = node.first_primitive as usize;
            for (rank, bit) in (0..24).filter(|bit| node.contents >> bit & 1 == 1).enumerate() {
                order[first + rank] = wide.primitive_indices
                    [first + usize::from(source.child_meta[bit % 8] & 31) + bit / 8];
            }
        }
        let primitives = order.par_iter().map(|&index| leaf(indices[index as usize])).collect();
        Self { depth: depth(&nodes), nodes, primitives }
    }
}

/// Gives long, slanting triangles several tight boxes in place of one that is mostly empty.
fn split_slivers(boxes: &mut Vec<Aabb>, indices: &mut Vec<u32>, triangles: &[Triangle]) {
    let areas = boxes.iter().map(|aabb| f64::from(aabb.half_area()));
    let mean = (areas.sum::<f64>() / boxes.len().max(1) as f64) as f32;
    let whole = boxes.len();
    // Boxes of over three times the mean area are split where that saves about 30% of it.
    split_aabbs_precise(boxes, indices, triangles, mean * 3.0, mean * 3.0, 1.5, 1.4, 12, 12);
    if boxes.len() > whole {
        // Clipped corners are rounded, and must not end up inside the triangle.
        boxes.par_iter_mut().zip(indices).for_each(|(aabb, index)| {
            let whole = triangles[*index as usize].aabb();
            let margin = whole.min.abs().max(whole.max.abs()) * (4.0 * f32::EPSILON);
            *aabb = Aabb::new(aabb.min - margin, aabb.max + margin).intersection(&whole);
        });
    }
}

fn rounded_out(bounds: &Bounds) -> Aabb {
    let [min, max] = bounds.to_outer_floats();
    Aabb::new(min.into(), max.into())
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
    let planes = [
        node.child_min_x,
        node.child_max_x,
        node.child_min_y,
        node.child_max_y,
        node.child_min_z,
        node.child_max_z,
    ];
    abi::BvhNode {
        origin: node.p,
        exponents: u32::from_le_bytes([node.e[0], node.e[1], node.e[2], 0]),
        first_child: node.child_base_idx,
        first_primitive: node.primitive_base_idx,
        contents,
        padding: 0,
        planes: bytemuck::cast(planes),
    }
}

/// Children always follow their parent.
fn depth(nodes: &[abi::BvhNode]) -> u32 {
    let mut depths = vec![1; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let below = depths[index] + 1;
        depths[node.first_child as usize..][..(node.contents >> 24).count_ones() as usize]
            .fill(below);
    }
    depths.into_iter().max().unwrap_or(1)
}
