//! A binary BVH of the least depth, for shapes that make the usual builder's tree too deep.

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;

/// Halves the boxes again and again along their widest extent. There must be at least one.
pub(super) fn balanced_tree(boxes: &[Aabb]) -> Bvh2 {
    let mut order: Vec<u32> = (0..boxes.len() as u32).collect();
    let mut nodes = vec![Bvh2Node::default()];
    let mut waiting = vec![(0, 0..order.len())];
    while let Some((node, range)) = waiting.pop() {
        let members = &mut order[range.clone()];
        let all =
            members.iter().fold(Aabb::empty(), |all, &index| all.union(&boxes[index as usize]));
        if members.len() == 1 {
            nodes[node] = Bvh2Node::new(all, 1, range.start as u32);
            continue;
        }
        let (axis, half, child) = (all.largest_axis(), members.len() / 2, nodes.len());
        let along = |index: &u32| boxes[*index as usize].center()[axis];
        members.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
        nodes[node] = Bvh2Node::new(all, 0, child as u32);
        nodes.extend([Bvh2Node::default(); 2]);
        let middle = range.start + half;
        waiting.extend([(child, range.start..middle), (child + 1, middle..range.end)]);
    }
    Bvh2 { nodes, primitive_indices: order, ..Bvh2::default() }
}

/// Whether thousands of boxes share a centre, which takes the usual builder quadratic time.
pub(super) fn has_pile(boxes: &[Aabb]) -> bool {
    const BUCKETS: usize = 1 << 16;
    let most = 2000 + 4 * (boxes.len() / BUCKETS) as u32;
    if boxes.len() <= most as usize {
        return false;
    }
    let mut counts = vec![0_u32; BUCKETS];
    boxes.iter().any(|aabb| {
        let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&aabb.center().to_array()));
        let count = &mut counts[hash as usize % BUCKETS];
        *count += 1;
        *count > most
    })
}
