//! Builds a GPU's BVH over instances from the top down, in a fraction of the time that a good one
//! takes. A tree over instances that move may serve for one frame only.

use std::num::NonZero;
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
    /// The `area_of` that box.
    area: u32,
}

/// The bits of half of a box's area. They order as the floats do, and compare more quickly.
fn area_of(aabb: &Aabb) -> u32 {
    aabb.half_area().to_bits()
}

/// Each leaf holds one item. Panics if there are none.
pub(super) fn tree_over(items: &Items) -> Bvh<abi::BvhNode, abi::BvhPrimitive> {
    let count = items.boxes.len();
    let boxes = &items.boxes;
    let mut order = Order {
        items: (0..count as u32).collect(),
        boxes,
        centers: boxes.iter().map(Aabb::center).collect(),
        areas: boxes.iter().map(area_of).collect(),
    };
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
    centers: Vec<Vec3A>,
    areas: Vec<u32>,
}

impl Order<'_> {
    fn cluster(&self, places: Range<usize>) -> Cluster {
        let boxes = self.items[places.clone()].iter().map(|&item| &self.boxes[item as usize]);
        let aabb = boxes.fold(Aabb::empty(), |all, own| all.union(own));
        Cluster { places, aabb, area: area_of(&aabb) }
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
            children.extend(cluster.places.map(|place| {
                let item = self.items[place] as usize;
                Cluster { places: place..place + 1, aabb: self.boxes[item], area: self.areas[item] }
            }));
        }
    }

    /// Sets apart what spans much of the cluster, such as a floor, or else cuts it in the middle.
    fn split(&mut self, cluster: &Cluster) -> [Cluster; 2] {
        let (Self { items, centers, areas, .. }, places) = (&mut *self, &cluster.places);
        let (members, mut spread, mut largest) = (&mut items[places.clone()], Aabb::empty(), 0);
        for &item in &*members {
            spread.extend(centers[item as usize]);
            largest = largest.max(areas[item as usize]);
        }
        let (axis, large) = (spread.largest_axis(), (cluster.aabb.half_area() / 4.0).to_bits());
        let middle = spread.center()[axis];
        let first = (largest > large)
            .then(|| partition(members, |item| areas[item] > large))
            .flatten()
            .or_else(|| partition(members, |item| centers[item].as_ref()[axis] < middle))
            .unwrap_or(places.len() / 2);
        let cut = places.start + first;
        [places.start..cut, cut..places.end].map(|places| self.cluster(places))
    }
}

/// Moves the chosen items to the front. Returns how many they are, unless they are none or all.
fn partition(items: &mut [u32], chosen: impl Fn(usize) -> bool) -> Option<usize> {
    let mut count = 0;
    // Swapping every item is quicker than a branch that cannot be predicted.
    for place in 0..items.len() {
        let is_chosen = chosen(items[place] as usize);
        items.swap(place, count);
        count += usize::from(is_chosen);
    }
    (0 < count && count < items.len()).then_some(count)
}

/// Removes the one with the largest box, of those with such a number of items.
fn take_largest(clusters: &mut Vec<Cluster>, counts: Range<usize>) -> Option<Cluster> {
    // One word holds the area, the count and the index, so the largest is found without branches.
    // The count keeps a pile of equal boxes balanced.
    let rank = |(index, cluster): (usize, &Cluster)| {
        let count = cluster.places.len();
        let size = u64::from(cluster.area) << 32 | (count * WIDTH + index) as u64;
        if counts.contains(&count) { size } else { 0 }
    };
    let index = NonZero::new(clusters.iter().enumerate().map(rank).max()?)?.get() as usize % WIDTH;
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
        if slots[own].is_none() {
            slots[own] = Some(child);
            continue;
        }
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
