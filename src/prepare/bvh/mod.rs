//! Builds the wide BVHs that the cuda and cpu backends traverse: first a binary tree, which
//! each of the two then collapses into its own format.

mod balanced;
mod compressed;
mod hurried;
mod items;
mod refit;
mod wide;

pub(crate) use items::Items;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
pub(crate) use refit::Node;
pub(crate) use wide::WideNode;

use crate::abi;

#[derive(Clone)]
pub(crate) struct Bvh<Node, Leaf> {
    /// The root comes first, and exists even when there are no leaves.
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// The most nodes between the root and a leaf.
    pub depth: u32,
}

/// A binary tree of at most this many levels is collapsed by recursion.
const DEEPEST_BINARY_TREE: u32 = 160;

impl<Node, Leaf> Bvh<Node, Leaf> {
    /// Panics if there are no items.
    fn build(items: &Items, collapse: impl Fn(&Bvh2) -> Self) -> Self {
        let boxes = &items.boxes;
        // Boxes that coincide are merged one at a time, into a chain.
        (!balanced::has_pile(boxes))
            .then(|| binary_tree(boxes, items.are_moving))
            .filter(|binary| binary_depth(binary) <= DEEPEST_BINARY_TREE)
            .map(|binary| collapse(&binary))
            .filter(Self::is_shallow)
            .unwrap_or_else(|| collapse(&balanced::balanced_tree(boxes)))
    }

    /// Whether it leaves room on the traversal's stack, which two levels share.
    fn is_shallow(&self) -> bool {
        self.depth < abi::BVH_STACK_SIZE * 2 / 3
    }
}

/// Each of its leaves holds one box.
fn binary_tree(boxes: &[Aabb], are_moving: bool) -> Bvh2 {
    // Moving and larger scenes trade some of the tree's quality for the time that it takes to build.
    let (search, reinsertion) = match boxes.len() {
        // So small a share of so few nodes would hardly change the tree.
        ..500 if are_moving => (PlocSearchDistance::Low, 0.0),
        _ if are_moving => (PlocSearchDistance::Low, 0.02),
        ..20_000 => (PlocSearchDistance::Medium, 1.0),
        20_000..800_000 => (PlocSearchDistance::Medium, 0.15),
        _ => (PlocSearchDistance::Low, 0.02),
    };
    let indices = (0..boxes.len() as u32).collect();
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut binary = builder.build(search, boxes, indices, SortPrecision::U64, 2);
    if reinsertion > 0.0 {
        ReinsertionOptimizer::default().run(&mut binary, reinsertion, None);
    }
    binary
}

fn binary_depth(tree: &Bvh2) -> u32 {
    let (mut waiting, mut deepest) = (vec![(0, 1)], 1);
    while let Some((index, depth)) = waiting.pop() {
        let node = &tree.nodes[index as usize];
        deepest = deepest.max(depth);
        if !node.is_leaf() {
            waiting.extend([(node.first_index, depth + 1), (node.first_index + 1, depth + 1)]);
        }
    }
    deepest
}
