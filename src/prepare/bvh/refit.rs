//! Fits a BVH to shapes that have moved, and tells when it has become too loose to keep.

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use obvhs::aabb::Aabb;

use super::{Bvh, Items};
use crate::abi;
use crate::prepare::BlockData;

/// A refitted BVH is given up when the geometric mean of its nodes' areas, relative to that of its
/// items', has grown by this many powers of two. An arithmetic mean would see only the largest boxes.
const MOST_LOOSENING: f32 = 0.5;

/// The least number of leaves or triangles that is worth a task of its own.
pub(super) const TASK_SIZE: usize = 4096;

/// A node of one of the formats that the shaders traverse. Children always follow their parent.
pub(crate) trait Node: Pod + Send + Sync {
    type Leaf: Pod + Send + Sync;

    /// Builds a BVH from nothing.
    fn tree_over(items: &Items) -> Bvh<Self, Self::Leaf>;

    /// Whether that is so quick for these items that a refit is not worth trying.
    fn hurries(_items: &Items) -> bool {
        false
    }

    /// The box around its children.
    fn bounds(&self) -> Aabb;

    /// A leaf of a deforming block as it is in another pose.
    fn reposed(leaf: &Self::Leaf, pose: &BlockData) -> Self::Leaf;

    /// Brings a leaf up to date and returns its box; `None` if one of its items is gone.
    fn refill(leaf: &mut Self::Leaf, items: &Lookup) -> Option<Aabb>;

    /// Sets its children's boxes, given those of all leaves and of all later nodes, and returns
    /// their union.
    fn enclose(&mut self, leaves: &[Aabb], nodes: &[Aabb], items: &Lookup) -> Option<Aabb>;
}

/// Finds items by the numbers that a BVH holds, and notes which were asked for.
pub(crate) struct Lookup<'a> {
    items: &'a Items<'a>,
    /// By the number of a shape or an instance, its item; `NONE` for a triangle without area.
    places: Vec<u32>,
    was_found: Vec<AtomicBool>,
}

impl<'a> Lookup<'a> {
    fn new(items: &'a Items<'a>) -> Self {
        let mut places = vec![abi::NONE; items.indices.last().map_or(0, |&last| last as usize + 1)];
        for (item, &index) in items.indices.iter().enumerate() {
            places[index as usize] = item as u32;
        }
        Self { items, places, was_found: items.boxes.iter().map(|_| false.into()).collect() }
    }

    /// The triangle, or else the quadric or instance, with this number.
    pub(super) fn find(&self, index: u32, is_triangle: bool) -> Option<(abi::BvhPrimitive, Aabb)> {
        let first = if is_triangle { 0 } else { self.items.triangle_count() };
        let item = *self.places.get(first + index as usize)?;
        self.was_found.get(item as usize)?.store(true, Ordering::Relaxed);
        Some((self.items.primitive(item), self.items.boxes[item as usize]))
    }
}

impl<N: Node> Bvh<N, N::Leaf> {
    /// How much larger its nodes are than its items, as a power of two.
    pub fn looseness(&self, items: &Items) -> f32 {
        mean_log_area(self.nodes.iter().map(N::bounds)) - mean_log_area(items.boxes.iter().copied())
    }

    /// The tree with the present contents of its leaves, and with the boxes that it had. The items
    /// must not be split. `None` if they are not the ones that it was built over.
    pub fn refilled(mut self, items: &Items) -> Option<Self> {
        self.refill_leaves(&Lookup::new(items))?;
        Some(self)
    }

    /// The tree with new boxes too; `None` also if it is then much looser than it was when built.
    pub fn refitted(mut self, items: &Items, first_looseness: f32) -> Option<Self> {
        let lookup = Lookup::new(items);
        let leaves = self.refill_leaves(&lookup)?;
        let mut boxes = vec![Aabb::empty(); self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            boxes[index] = node.enclose(&leaves, &boxes, &lookup)?;
        }
        let has_all = lookup.was_found.into_iter().all(AtomicBool::into_inner);
        (has_all && self.looseness(items) <= first_looseness + MOST_LOOSENING).then_some(self)
    }

    fn refill_leaves(&mut self, lookup: &Lookup) -> Option<Vec<Aabb>> {
        use rayon::prelude::*;
        let leaves = self.leaves.par_iter_mut().with_min_len(TASK_SIZE);
        leaves.map(|leaf| N::refill(leaf, lookup)).collect()
    }
}

fn mean_log_area(boxes: impl ExactSizeIterator<Item = Aabb>) -> f32 {
    // A positive float's bits are nearly linear in its logarithm.
    let count = boxes.len().max(1) as f64;
    let bits: u64 = boxes.map(|aabb| u64::from(aabb.half_area().abs().to_bits())).sum();
    (bits as f64 / count / f64::from(1 << 23)) as f32
}
