//! Builds a GPU's BVH over instances from the top down, in a fraction of the time that a good one
//! takes. A tree over instances that move may serve for one frame only.

use std::ops::Range;

use glam::Vec3A;
use obvhs::aabb::Aabb;

use super::compressed::depth;
use super::{Bvh, Items};
use crate::abi;

const WIDTH: usize = 8;

/// Some items, which become one leaf or one subtree.
#[derive(Clone)]
struct Cluster {
    /// Their places in the list that splitting reorders.
    places: Range<usize>,
    aabb: Aabb,
    centers: Aabb,
    /// The half area of the largest.
    largest: f32,
}

/// Each leaf holds one item. Panics if there are none.
pub(super) fn tree_over(items: &Items) -> Bvh<abi::BvhNode, abi::BvhPrimitive> {
    let count = items.boxes.len();
    let mut order = Order { items: (0..count as u32).collect(), boxes: &items.boxes };
    let (mut nodes, mut leaves) = (Vec::with_capacity(count / 4), Vec::with_capacity(count));
    // One for each node, made or still to be made.
    let mut sources = vec![order.cluster(0..count)];
    let mut children = Vec::with_capacity(WIDTH);
    while let Some(source) = sources.get(nodes.len()).cloned() {
        order.divide(&source, &mut children);
        let slots = by_octant(&source.aabb, &children);
        let mut node = abi::BvhNode {
            first_child: sources.len() as u32,
            first_primitive: leaves.len() as u32,
            ..Default::default()
        };
        for (slot, child) in slots.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            if child.places.len() == 1 {
                node.contents |= 1 << slot;
                leaves.push(items.primitive(order.items[child.places.start]));
            } else {
                node.contents |= 1 << (24 + slot);
                sources.push(child.clone());
            }
        }
        node.quantise(&source.aabb, &slots.map(|child| child.map(|it| it.aabb)));
        nodes.push(node);
    }
    Bvh { depth: depth(&nodes), nodes, leaves }
}

/// The items, with those of each cluster next to each other.
struct Order<'a> {
    items: Vec<u32>,
    boxes: &'a [Aabb],
}

impl Order<'_> {
    fn cluster(&self, places: Range<usize>) -> Cluster {
        let (mut aabb, mut centers, mut largest) = (Aabb::empty(), Aabb::empty(), 0.0_f32);
        for &item in &self.items[places.clone()] {
            let own = &self.boxes[item as usize];
            (aabb, largest) = (aabb.union(own), largest.max(own.half_area()));
            centers.extend(own.center());
        }
        Cluster { places, aabb, centers, largest }
    }

    /// Finds a node's children. It splits clusters that are too many for one node, largest first, and
    /// then dissolves those whose items all fit, so that few nodes are nearly empty.
    fn divide(&mut self, whole: &Cluster, children: &mut Vec<Cluster>) {
        children.clear();
        children.push(whole.clone());
        while children.len() < WIDTH
            && let Some(cluster) = take_largest(children, WIDTH + 1..usize::MAX)
        {
            children.extend(self.split(&cluster));
        }
        while let Some(cluster) = take_largest(children, 2..WIDTH + 2 - children.len()) {
            children.extend(cluster.places.map(|place| self.cluster(place..place + 1)));
        }
    }

    /// Sets apart what spans much of the cluster, such as a floor, or else cuts it in the middle.
    fn split(&mut self, cluster: &Cluster) -> [Cluster; 2] {
        let Cluster { places, aabb, centers, largest } = cluster;
        let (axis, large) = (centers.largest_axis(), aabb.half_area() / 4.0);
        let middle = centers.center()[axis];
        let cut = (*largest > large)
            .then(|| self.partition(places, |it| it.half_area() > large))
            .flatten()
            .or_else(|| self.partition(places, |it| it.center()[axis] < middle))
            .unwrap_or(places.start + places.len() / 2);
        [places.start..cut, cut..places.end].map(|places| self.cluster(places))
    }

    /// Moves the chosen items to the front. Returns where they end, unless they are none or all.
    fn partition(
        &mut self,
        places: &Range<usize>,
        chosen: impl Fn(&Aabb) -> bool,
    ) -> Option<usize> {
        let mut end = places.start;
        // Swapping every item is quicker than a branch that cannot be predicted.
        for place in places.clone() {
            self.items.swap(place, end);
            end += usize::from(chosen(&self.boxes[self.items[end] as usize]));
        }
        (places.start < end && end < places.end).then_some(end)
    }
}

/// Removes the one with the largest box, of those with such a number of items.
fn take_largest(clusters: &mut Vec<Cluster>, counts: Range<usize>) -> Option<Cluster> {
    let eligible = clusters.iter().enumerate().filter(|(_, it)| counts.contains(&it.places.len()));
    // The bits of positive floats are in their order. Counts keep a pile of equal boxes balanced.
    let size = |cluster: &Cluster| (cluster.aabb.half_area().to_bits(), cluster.places.len());
    let (index, _) = eligible.max_by_key(|(_, cluster)| size(cluster))?;
    Some(clusters.swap_remove(index))
}

/// Gives each child the free slot that lies most nearly in its direction, since traversal takes the
/// slots in an order that depends only on a ray's signs.
fn by_octant<'a>(all: &Aabb, children: &'a [Cluster]) -> [Option<&'a Cluster>; WIDTH] {
    let mut slots = [None; WIDTH];
    for child in children {
        let offset = child.aabb.center() - all.center();
        // A slot's bits 2, 1 and 0 say whether it is high in x, y and z.
        let own = offset.cmpgt(Vec3A::ZERO).bitmask().reverse_bits() as usize >> 29;
        let [x, y, z] = offset.abs().to_array();
        let misfits = [0.0, z, y, y + z, x, x + z, x + y, x + y + z];
        let misfit = |flips: &usize| match slots[own ^ flips] {
            None => misfits[*flips].to_bits(),
            Some(_) => u32::MAX,
        };
        slots[own ^ (0..WIDTH).min_by_key(misfit).unwrap_or(0)] = Some(child);
    }
    slots
}
