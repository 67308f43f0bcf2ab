//! The GPU's format: boxes quantised to bytes, and up to three primitives a leaf.

use obvhs::bvh2::Bvh2;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;
use rayon::prelude::*;

use super::{Bvh, Items};
use crate::abi;

impl Bvh<abi::BvhNode, abi::BvhPrimitive> {
    pub fn compressed(items: &Items) -> Self {
        if items.boxes.is_empty() {
            return Self { nodes: vec![abi::BvhNode::default()], leaves: Vec::new(), depth: 1 };
        }
        Self::build(&items.boxes, |binary| Self::collapse(binary, items))
    }

    fn collapse(binary: &Bvh2, items: &Items) -> Self {
        let leaf_size = if items.are_instances() { 1 } else { 3 };
        let wide = bvh2_to_cwbvh(binary, leaf_size, true, false);
        let nodes: Vec<abi::BvhNode> = wide.nodes.par_iter().map(convert).collect();
        let mut order = vec![0; wide.primitive_indices.len()];
        for (node, source) in nodes.iter().zip(&wide.nodes) {
            let first = node.first_primitive as usize;
            for (rank, bit) in (0..24).filter(|bit| node.contents >> bit & 1 == 1).enumerate() {
                order[first + rank] = wide.primitive_indices
                    [first + usize::from(source.child_meta[bit % 8] & 31) + bit / 8];
            }
        }
        let leaves = order.par_iter().map(|&item| items.primitive(item)).collect();
        Self { depth: depth(&nodes), nodes, leaves }
    }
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
