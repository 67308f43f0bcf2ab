//! Collapses a binary tree over instances into the GPU's format, in a fraction of the time that the
//! best collapse takes. A tree over instances that move may serve for one frame only.

use glam::{BVec3A, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;

use super::compressed::depth;
use super::{Bvh, Items};
use crate::abi;

const WIDTH: usize = 8;

/// Each leaf holds one item.
pub(super) fn collapse(binary: &Bvh2, items: &Items) -> Bvh<abi::BvhNode, abi::BvhPrimitive> {
    let (mut nodes, mut leaves) = (Vec::new(), Vec::with_capacity(items.boxes.len()));
    // For each wide node, made or still to be made, the binary one that it stands for.
    let mut sources = vec![&binary.nodes[0]];
    let mut children = Vec::with_capacity(WIDTH);
    while let Some(&source) = sources.get(nodes.len()) {
        gather_children(binary, source, &mut children);
        let slots = by_octant(source.aabb(), &mut children);
        let mut node = abi::BvhNode {
            first_child: sources.len() as u32,
            first_primitive: leaves.len() as u32,
            ..Default::default()
        };
        for (slot, child) in slots.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            if child.is_leaf() {
                node.contents |= 1 << slot;
                leaves.push(items.primitive(binary.primitive_indices[child.first_index as usize]));
            } else {
                node.contents |= 1 << (24 + slot);
                sources.push(child);
            }
        }
        node.quantise(source.aabb(), &slots.map(|child| child.map(|it| *it.aabb())));
        nodes.push(node);
    }
    Bvh { depth: depth(&nodes), nodes, leaves }
}

/// Starts from the node itself, and opens the largest inner node for as long as there is room.
fn gather_children<'a>(binary: &'a Bvh2, node: &'a Bvh2Node, children: &mut Vec<&'a Bvh2Node>) {
    children.clear();
    children.push(node);
    while children.len() < WIDTH {
        let inner = children.iter_mut().filter(|child| !child.is_leaf());
        // The bits of positive floats are in their order.
        let Some(largest) = inner.max_by_key(|it| it.aabb().half_area().to_bits()) else { break };
        let first = largest.first_index as usize;
        *largest = &binary.nodes[first];
        children.push(&binary.nodes[first + 1]);
    }
}

/// Gives each child the free slot that lies most nearly in its direction, since traversal takes the
/// slots in an order that depends only on a ray's signs. The outermost children choose first.
fn by_octant<'a>(all: &Aabb, children: &mut [&'a Bvh2Node]) -> [Option<&'a Bvh2Node>; WIDTH] {
    let offset = |child: &Bvh2Node| child.aabb().center() - all.center();
    children.sort_unstable_by_key(|child| !offset(child).length_squared().to_bits());
    let directions: [Vec3A; WIDTH] = std::array::from_fn(|slot| {
        let is_high = BVec3A::new(slot & 4 != 0, slot & 2 != 0, slot & 1 != 0);
        Vec3A::select(is_high, Vec3A::ONE, Vec3A::NEG_ONE)
    });
    let mut slots = [None; WIDTH];
    for &mut child in children {
        let fits = directions.map(|direction| direction.dot(offset(child)));
        let free = slots.iter_mut().zip(fits).filter(|(slot, _)| slot.is_none());
        if let Some((slot, _)) = free.max_by(|a, b| a.1.total_cmp(&b.1)) {
            *slot = Some(child);
        }
    }
    slots
}
