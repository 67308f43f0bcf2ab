//! A scene's blocks of geometry, and where each is placed.

use std::sync::Arc;

use glam::DAffine3;

use super::blur::Keys;
use super::origin::Origin;
use super::plan::{BlockPlan, PlacedPart};
use super::sorting::{Sorted, sort_into_blocks};
use super::{Hull, Materials, flag};
use crate::abi;
use crate::scene::{Bounds, Part, Scene, Visibility, is_invertible};

/// The most that count as `FEATURE_FEW_QUADRICS`.
const FEW_QUADRICS: u32 = 8;

/// One appearance of a block.
pub(crate) struct Placement {
    pub block: usize,
    pub transform: DAffine3,
    /// 0 for a block in world space.
    pub object: u32,
    /// They stand in for the transform, if it moves while the shutter is open.
    pub keys: Option<Keys>,
}

impl Placement {
    pub fn in_world(block: usize) -> Self {
        Self { block, transform: DAffine3::IDENTITY, object: 0, keys: None }
    }

    /// The hull around all the places to which it takes its block's.
    pub fn sweep(&self, hull: &Hull) -> Hull {
        match &self.keys {
            Some(keys) => keys.sweep(&hull.bounds).into(),
            None => hull.transformed(&self.transform),
        }
    }
}

pub(crate) struct Layout {
    pub origin: Origin,
    /// First what is fixed in world space, then what moves there, then the instanced groups and the
    /// large emitters that move. Emitters and lone quadrics are always in world space.
    pub blocks: Arc<[BlockPlan]>,
    /// Empty when the first block is all there is.
    pub placements: Vec<Placement>,
    basis: Arc<Basis>,
}

/// What the blocks depend on, besides the groups, the materials and the origin.
struct Basis {
    /// For each object, its group and whether it is movable.
    objects: Vec<(usize, bool)>,
    /// The objects that are not just a placement, with their transforms.
    pinned: Vec<(usize, DAffine3)>,
    extents: Arc<[Bounds]>,
}

impl Layout {
    /// The block of all that is merged.
    pub const FIXED: usize = 0;
    pub(super) const MOVING: usize = 1;

    pub fn new(
        scene: &Scene,
        materials: &Materials,
        origin: Origin,
        extents: Arc<[Bounds]>,
    ) -> Self {
        let Sorted { blocks, placements, pinned } = sort_into_blocks(scene, materials, origin);
        let objects = scene.instances.iter().map(|it| (it.group, it.movable)).collect();
        let basis = Arc::new(Basis { objects, pinned, extents });
        Self { origin, blocks: blocks.into(), placements, basis }
    }

    /// The same blocks at the objects' present places; `None` if more than instances has changed.
    /// The scene must have the groups that this was made for, and materials that are laid out alike.
    pub fn with_moved_instances(&self, scene: &Scene) -> Option<Self> {
        let Basis { objects, pinned, .. } = &*self.basis;
        let keeps_blocks = !scene.shutter.is_open()
            && scene.instances.iter().map(|it| (it.group, it.movable)).eq(objects.iter().copied())
            && pinned
                .iter()
                .all(|(index, transform)| scene.instances[*index].transform == *transform);
        let moved = |placement: &Placement| {
            let transform = match placement.object {
                0 => placement.transform,
                object => self.origin.localize(scene.instances[object as usize - 1].transform),
            };
            is_invertible(&transform).then_some(Placement { transform, keys: None, ..*placement })
        };
        let mut placements = keeps_blocks.then(|| Vec::with_capacity(self.placements.len()))?;
        for placement in &self.placements {
            placements.push(moved(placement)?);
        }
        Some(Self {
            origin: self.origin,
            blocks: self.blocks.clone(),
            placements,
            basis: self.basis.clone(),
        })
    }

    /// The box around each of the scene's groups.
    pub fn extents(&self) -> &Arc<[Bounds]> {
        &self.basis.extents
    }

    /// The parts of all blocks, in order.
    pub fn all_parts(&self) -> impl Iterator<Item = &PlacedPart> {
        self.blocks.iter().flat_map(|block| &block.parts)
    }

    pub(super) fn parts(&self, scene: &Scene) -> Vec<abi::Part> {
        let mut parts = Vec::new();
        // Each primitive that glows has an entry in `Lights::of_primitive`, in the order of the parts.
        let mut glowing = 0_u32;
        for block in self.blocks.iter() {
            let (mut triangles, mut quadrics) = (0, 0);
            for placed in &block.parts {
                let (before, count) = match placed.part.triangle_count() {
                    0 => (&mut quadrics, placed.part.shape.is_quadric().into()),
                    count => (&mut triangles, count as u32),
                };
                parts.push(abi::Part {
                    material: placed.part.material as u32,
                    flags: placed.flags(),
                    object: placed.object,
                    light_offset: glowing.wrapping_sub(*before),
                });
                *before += count;
                glowing += if placed.part.is_light(&scene.materials) { count } else { 0 };
            }
        }
        parts
    }

    pub(super) fn features(&self, materials: &Materials) -> u32 {
        let of_part = |placed: &PlacedPart| {
            let Visibility { shadows, reflections, .. } = placed.part.visibility;
            materials.features[placed.part.material]
                | flag(is_partly_hidden(&placed.part), abi::FEATURE_MASKS)
                | flag(!(shadows && reflections), abi::FEATURE_VISIBILITY)
                | flag(placed.part.shape.is_quadric(), abi::FEATURE_QUADRICS)
                | flag(placed.part.segment_count() > 0, abi::FEATURE_CURVES)
                | flag(placed.has_extras(), abi::FEATURE_DETAIL)
        };
        let used = self.all_parts().map(of_part).fold(0, |all, more| all | more);
        let levels = match self.blocks[Self::FIXED].quadric_count() {
            _ if !self.placements.is_empty() => abi::FEATURE_INSTANCES,
            1..=FEW_QUADRICS if used & abi::FEATURE_CURVES == 0 => abi::FEATURE_FEW_QUADRICS,
            _ => 0,
        };
        used | levels | abi::FEATURE_MODELLED_SURFACES
    }
}

pub(super) fn is_partly_hidden(part: &Part) -> bool {
    part.outline || part.visibility != Visibility::ALL
}
