//! The parts that bound media: which displaces which, which may touch, and which hold the camera.

use std::cmp::Ordering;

use glam::{DAffine3, DVec3};

use super::{Keys, Layout, Materials, Placement, flag};
use crate::abi;
use crate::scene::{Bounds, Part, limits};

/// There are this many ranks, so that no medium is `NONE`.
const RANKS: usize = (1 << (32 - abi::MEDIUM_MATERIAL_BITS)) - 1;
/// With more volumes than this, all may touch: comparing each pair would take too long.
const MOST_COMPARED: usize = 256;

/// One appearance of a part whose material nests.
#[derive(Clone)]
struct Volume {
    part: Part,
    /// From the part's block to the shaders' world.
    placement: DAffine3,
    keys: Option<Keys>,
    bounds: Bounds,
    /// Its place among the scene's parts, and the medium that the shaders know it as.
    index: usize,
    medium: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Volumes {
    all: Vec<Volume>,
    pub(super) features: u32,
}

impl Volumes {
    /// Also gives `parts` their ranks, and marks those that may touch.
    pub(super) fn new(
        layout: &Layout,
        materials: &Materials,
        parts: &mut [abi::Part],
    ) -> Result<Self, String> {
        let mut all = find(layout, materials);
        let ranks = rank(&all, materials)?;
        let touching: Vec<bool> = (0..all.len()).map(|index| may_touch(&all, index)).collect();
        for ((volume, rank), &touches) in all.iter_mut().zip(ranks).zip(&touching) {
            parts[volume.index].flags |=
                rank << abi::PART_RANK_SHIFT | flag(touches, abi::PART_IN_CONTACT);
            volume.medium = rank << abi::MEDIUM_MATERIAL_BITS | volume.part.material as u32;
        }
        Ok(Self { all, features: flag(touching.contains(&true), abi::FEATURE_CONTACTS) })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// For each shape that carries grids: its rank, its medium's entry, its place in the world, and the same as keys if it moves.
    pub(super) fn carrying_grids(
        &self,
        materials: &Materials,
    ) -> impl Iterator<Item = (usize, usize, DAffine3, Option<Keys>)> {
        self.all.iter().filter_map(|Volume { part, placement, keys, medium, .. }| {
            let rank = (medium >> abi::MEDIUM_MATERIAL_BITS) as usize;
            let entry = materials.carried_medium(part.material)?;
            let keys = keys.as_ref().map(|keys| keys.map(|key| *key * part.transform));
            Some((rank, entry, *placement * part.transform, keys))
        })
    }

    /// The media around a point of the shaders' world, as `shaders/integrator/media.h` stacks them.
    pub fn around(&self, point: DVec3) -> [u32; abi::MOST_MEDIA as usize] {
        let holds = |volume: &&Volume| {
            volume.bounds.overlaps(&Bounds::point(point))
                && volume.part.encloses(volume.placement.inverse().transform_point3(point))
        };
        let mut media: Vec<u32> = self.all.iter().filter(holds).map(|it| it.medium).collect();
        media.sort_unstable();
        std::array::from_fn(|place| media.get(place).copied().unwrap_or(abi::NONE))
    }
}

/// Where a part stands among all that nest. Lower ones displace higher ones.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Rung {
    /// Whether it is a bare boundary that lies in no solid. Fog makes way for all solids.
    yields: bool,
    size: f64,
    /// A part that carries grids shares its rung with no other, since its rank finds its placement.
    carrier: Option<usize>,
}

/// The rank of each volume.
fn rank(all: &[Volume], materials: &Materials) -> Result<Vec<u32>, String> {
    let is_bare = |volume: &Volume| {
        materials.entries[volume.part.material].header.flags & abi::MATERIAL_BOUNDARY != 0
    };
    let solids = Vec::from_iter(all.iter().filter(|it| !is_bare(it)).take(MOST_COMPARED));
    let mut rungs = vec![Rung::default(); all.iter().map(|it| it.index + 1).max().unwrap_or(0)];
    for volume @ Volume { part, placement, bounds, index, .. } in all {
        let holds =
            |it: &&Volume| [it.bounds, *bounds].into_iter().collect::<Bounds>() == it.bounds;
        // The largest copy of a part decides for all. An open surface, such as a sea's, holds all.
        let size = part.volume(placement).map_or(f64::INFINITY, f64::abs);
        rungs[*index] = Rung {
            yields: is_bare(volume) && !solids.iter().any(holds),
            size: rungs[*index].size.max(size),
            carrier: materials.carried_medium(part.material).map(|_| *index),
        };
    }
    let mut ladder: Vec<Rung> = all.iter().map(|volume| rungs[volume.index]).collect();
    ladder.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    ladder.dedup();
    let carriers: Vec<Rung> = ladder.iter().copied().filter(|it| it.carrier.is_some()).collect();
    limits::GRID_BODIES.check(carriers.len())?;
    let rank_of = |volume: &Volume| {
        let below = |rungs_of: &[Rung]| rungs_of.partition_point(|it| *it < rungs[volume.index]);
        (below(&ladder) * (RANKS - carriers.len()) / ladder.len() + below(&carriers)) as u32
    };
    Ok(all.iter().map(rank_of).collect())
}

fn find(layout: &Layout, materials: &Materials) -> Vec<Volume> {
    let nests =
        |part: &Part| materials.entries[part.material].header.flags & abi::MATERIAL_NESTS != 0;
    let mut indices = 0..;
    let of_blocks: Vec<Vec<(&Part, usize)>> = (layout.blocks.iter())
        .map(|block| block.parts.iter().map(|placed| &placed.part))
        .map(|parts| parts.zip(&mut indices).filter(|(part, _)| nests(part)).collect())
        .collect();
    let alone = layout.placements.is_empty().then(|| Placement::in_world(0));
    let volumes = layout.placements.iter().chain(&alone).flat_map(|placement| {
        of_blocks[placement.block].iter().map(move |&(part, index)| Volume {
            part: part.clone(),
            placement: placement.transform,
            keys: placement.keys.clone(),
            bounds: part.extent().unwrap_or(Bounds::EMPTY).transformed(&placement.transform),
            index,
            medium: abi::NONE,
        })
    });
    volumes.collect()
}

fn may_touch(all: &[Volume], index: usize) -> bool {
    let [min, max] = all[index].bounds.to_outer_floats().map(|corner| corner.as_dvec3());
    let near = |(other, volume): (usize, &Volume)| {
        other != index && volume.bounds.overlaps(&Bounds { min, max })
    };
    all.len() > MOST_COMPARED || all.iter().enumerate().any(near)
}
