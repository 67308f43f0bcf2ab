//! Acceleration structures for the backends that traverse weft's own BVH.

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::{Acceleration, Buffer, Earlier, Processor, Refits};
use crate::abi::{self, BVH_STACK_SIZE};
use crate::error::{Error, Result};
use crate::prepare::{BlockData, Bvh, Change, Hull, Items, Node, Placement, WideNode};
use crate::scene::Bounds;

/// An edit's leaves of up to this size are uploaded with their nodes, which saves a call to the driver.
const MOST_JOINED_BYTES: usize = 32 << 10;

pub(super) fn over_block(
    processor: &Processor,
    block: &BlockData,
    earlier: Option<Earlier>,
) -> Result<Acceleration> {
    if !block.later.is_empty() {
        return over_slices(processor, block);
    }
    let items = Items::of_block(block)?;
    Build { processor, items, hull: block.hull(), below: 0, earlier, next_pose: None }.run()
}

/// A BVH for each slice, since one over the whole of the shutter's time would have long boxes.
fn over_slices(processor: &Processor, block: &BlockData) -> Result<Acceleration> {
    let build = |(pose, next): (&BlockData, &BlockData)| {
        let (items, hull) = (Items::of_slice(pose, next)?, Bounds::EMPTY.into());
        Build { processor, items, hull, below: 0, earlier: None, next_pose: Some(next) }.run()
    };
    let pairs = Vec::from_iter(block.poses().zip(&block.later));
    let mut all = Acceleration::empty(block.hull());
    for tree in pairs.into_par_iter().map(build).collect::<Result<Vec<_>>>()? {
        all.depth = all.depth.max(tree.depth);
        all.slices.extend(tree.slices);
        all.memory.extend(tree.memory);
    }
    Ok(all)
}

pub(super) fn over_scene(
    processor: &Processor,
    blocks: &[&Acceleration],
    placements: &[Placement],
    earlier: Option<&Acceleration>,
) -> Result<Acceleration> {
    if placements.is_empty() {
        return Ok(blocks[0].alias());
    }
    let hulls = Vec::from_iter(placements.iter().map(|each| each.sweep(&blocks[each.block].hull)));
    let items = Items::of_instances(&hulls)?;
    // Entering an instance also sets its waiting siblings aside.
    let below = 1 + blocks.iter().map(|block| block.depth).max().unwrap_or(0);
    let change = Change { moves: true, flags: false };
    let earlier =
        earlier.filter(|it| !it.memory.is_empty()).map(|structure| Earlier { structure, change });
    // Nothing places the scene as a whole, so it needs no hull.
    Build { processor, items, hull: Bounds::EMPTY.into(), below, earlier, next_pose: None }.run()
}

struct Build<'a> {
    processor: &'a Processor,
    items: Items<'a>,
    hull: Hull,
    /// The stack that the items themselves need.
    below: u32,
    earlier: Option<Earlier<'a>>,
    /// Where the items are at the end of their slice, if they deform.
    next_pose: Option<&'a BlockData>,
}

impl Build<'_> {
    fn run(self) -> Result<Acceleration> {
        match self.processor {
            Processor::Gpu(_) => self.run_as::<abi::BvhNode>(),
            Processor::Cpu(cores) if cores.has_sixteen_lanes() => self.run_as::<WideNode<16>>(),
            Processor::Cpu(_) => self.run_as::<WideNode<8>>(),
        }
    }

    fn run_as<N: Node>(mut self) -> Result<Acceleration> {
        if let Some(next) = self.next_pose {
            return self.run_slice::<N>(next);
        } else if let Some(earlier) = self.earlier
            && let Some(bvh) = self.adapt::<N>(earlier)?
        {
            return self.upload(bvh, earlier.structure.refits.map(Refits::one_more));
        }
        // The pieces of a split triangle cannot be refitted, so what has moved once is kept whole.
        self.items.are_moving = self.earlier.is_some_and(|earlier| earlier.change.moves);
        let is_split = !self.items.are_moving && self.items.split_slivers();
        let bvh = N::tree_over(&self.items);
        let refits = (!is_split && !N::hurries(&self.items))
            .then(|| Refits { count: 0, first_looseness: bvh.looseness(&self.items) });
        self.upload(bvh, refits)
    }

    fn run_slice<N: Node>(&self, next: &BlockData) -> Result<Acceleration> {
        let bvh = N::tree_over(&self.items);
        let leaves: Vec<_> = bvh.leaves.par_iter().map(|leaf| N::reposed(leaf, next)).collect();
        let (mut tree, later) =
            (self.upload(bvh, None)?, Buffer::arriving(self.processor, &leaves, "the BVH")?);
        let primitives = [tree.primitives, later.address()];
        tree.slices.push(abi::Slice { nodes: tree.nodes, primitives, ..Default::default() });
        tree.memory.push(later);
        Ok(tree)
    }

    /// An earlier BVH brought up to date, unless a new one is better.
    fn adapt<N: Node>(&self, earlier: Earlier) -> Result<Option<Bvh<N, N::Leaf>>> {
        let Earlier { structure, change } = earlier;
        let copy = || self.on_host::<N>(structure);
        Ok(match structure.refits {
            _ if !change.moves => copy()?.and_then(|bvh| bvh.refilled(&self.items)),
            Some(refits) => {
                copy()?.and_then(|bvh| bvh.refitted(&self.items, refits.first_looseness))
            }
            None => None,
        })
    }

    /// `None` if the structure is not one BVH.
    fn on_host<N: Node>(&self, structure: &Acceleration) -> Result<Option<Bvh<N, N::Leaf>>> {
        if let Some(kept) = &structure.host_copy {
            return Ok(kept.downcast_ref().cloned());
        }
        let [nodes, leaves] = &structure.memory[..] else { return Ok(None) };
        self.processor.finish_uploads()?;
        // SAFETY: nothing writes a BVH once it is uploaded.
        let (nodes, leaves) = unsafe { (nodes.read()?, leaves.read()?) };
        Ok(Some(Bvh { nodes, leaves, depth: structure.depth }))
    }

    fn upload<N: Node>(
        &self,
        bvh: Bvh<N, N::Leaf>,
        refits: Option<Refits>,
    ) -> Result<Acceleration> {
        let stack = bvh.depth + self.below;
        if stack > BVH_STACK_SIZE {
            return Err(Error::Setting(format!(
                "the scene's shapes nest {stack} levels deep, past the limit of {BVH_STACK_SIZE}; \
                 remove shapes that lie on top of each other, or use the optix backend"
            )));
        }
        let is_kept = self.earlier.is_some() && self.processor.is_gpu();
        let arrays: [&[u8]; 2] = [cast_slice(&bvh.nodes), cast_slice(&bvh.leaves)];
        let upload = |bytes: &[u8]| Buffer::arriving(self.processor, bytes, "the BVH");
        let memory = match is_kept && arrays[1].len() <= MOST_JOINED_BYTES {
            true => vec![upload(&arrays.concat())?],
            false => vec![upload(arrays[0])?, upload(arrays[1])?],
        };
        let nodes = memory[0].address();
        Ok(Acceleration {
            nodes,
            primitives: memory.get(1).map_or(nodes + arrays[0].len() as u64, Buffer::address),
            memory,
            depth: bvh.depth,
            refits,
            host_copy: is_kept.then(|| Box::new(bvh) as _),
            ..Acceleration::empty(self.hull)
        })
    }
}
