//! Turns a scene into the flat arrays that the shaders read. Nothing here touches a device.

mod albedo;
mod block;
mod blur;
mod bvh;
mod camera;
mod coat;
mod curves;
mod environment;
mod hair;
mod hull;
mod lamps;
mod layout;
mod light_tree;
mod lights;
mod majorants;
mod material;
mod media;
mod motion;
mod origin;
mod pieces;
mod plan;
mod principled;
mod sorting;
mod source;
mod surface_lights;
#[cfg(test)]
mod tests;
mod texture;
mod texture_graph;
mod transport;
mod volumes;
mod wavelengths;

use std::fmt::Display;
use std::sync::Arc;

pub(crate) use block::BlockData;
pub(crate) use blur::Keys;
pub(crate) use bvh::{Bvh, Items, Node, WideNode};
pub(crate) use camera::camera_view;
pub(crate) use environment::{EnvironmentMap, to_map};
pub(crate) use hull::Hull;
pub(crate) use layout::{Layout, Placement};
pub(crate) use lights::Lights;
pub(crate) use majorants::Majorants;
pub(crate) use material::Materials;
pub(crate) use media::Media;
pub use motion::Motion;
pub(crate) use plan::{BlockPlan, Change};
pub(crate) use source::Source;
pub(crate) use texture::TexelSource;
pub(crate) use transport::{features_in_effect, scene_in_effect, set_camera_rules, shows_backdrop};
pub(crate) use volumes::Volumes;

use self::origin::Origin;
use self::surface_lights::SurfaceLights;
use crate::abi;
use crate::error::{Error, Result};
use crate::scene::{Scene, Shutter, Size, Visibility, check_memory, validation};

/// All of a scene that is quick to derive. Blocks of geometry and environment maps are not, so
/// they are only described here, and built when no earlier scene had the same.
///
/// What an edit has not touched is shared with the previous `Prepared`, which tells the device what
/// it need not upload again.
pub(crate) struct Prepared {
    pub layout: Arc<Layout>,
    pub materials: Arc<Materials>,
    pub lights: Arc<Lights>,
    pub volumes: Arc<Volumes>,
    pub media: Media,
    pub parts: Arc<Vec<abi::Part>>,
    /// The `FEATURE_` bits that the shaders need for it.
    pub features: u32,
    surface_lights: Arc<SurfaceLights>,
    source: Source,
}

impl Prepared {
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::after(None, scene)
    }

    pub fn shutter(&self) -> Shutter {
        self.source.shutter
    }

    /// The same as `new`, but each step is taken only if something that it reads has changed.
    pub fn after(previous: Option<&Self>, scene: &Scene) -> Result<Self> {
        let source = Source::of(scene);
        let invalid = |message| validation::fault(scene, message);
        validation::check_lights_and_camera(scene).map_err(invalid)?;
        validation::check_motion(scene).map_err(invalid)?;
        let materials = match previous {
            Some(old) if old.source.materials == source.materials => old.materials.clone(),
            _ => {
                validation::check_materials(scene).map_err(invalid)?;
                Materials::new(scene, previous.map(|old| &*old.materials)).into()
            }
        };
        let layout = lay_out(previous, scene, &source, &materials)?;

        // Only volumes make the parts depend on where the blocks are placed.
        let has_same_parts = |old: &&Self| {
            Arc::ptr_eq(&old.layout, &layout)
                || (Arc::ptr_eq(&old.layout.blocks, &layout.blocks) && old.volumes.is_empty())
        };
        let (parts, volumes) = match previous.filter(has_same_parts) {
            Some(old) => (old.parts.clone(), old.volumes.clone()),
            None => {
                let mut parts = layout.parts(scene);
                let volumes = Volumes::new(&layout, &materials, &mut parts).map_err(invalid)?;
                (parts.into(), volumes.into())
            }
        };
        let surface_lights =
            match previous.filter(|old| Arc::ptr_eq(&old.layout.blocks, &layout.blocks)) {
                Some(old) if Arc::ptr_eq(&old.materials, &materials) => old.surface_lights.clone(),
                _ => SurfaceLights::of(scene, &layout, previous.map(|old| &old.surface_lights)),
            };
        let has_same_lights = |old: &&Self| {
            Arc::ptr_eq(&old.surface_lights, &surface_lights)
                && (old.layout.origin, old.source.shutter) == (layout.origin, source.shutter)
                && old.source.has_lights_of(&source)
        };
        let lights = match previous.filter(has_same_lights) {
            Some(old) => old.lights.clone(),
            None => Lights::new(scene, layout.origin.point, &surface_lights.lights).into(),
        };
        let old_media = previous.map(|old| &old.media);
        let media = Media::new(scene, &materials, &volumes, layout.origin.point, old_media);
        let features =
            layout.features(&materials) | lights.features | volumes.features | media.features;
        let features = features | flag(scene.shutter.is_open(), abi::FEATURE_MOTION);
        Ok(Self {
            layout,
            materials,
            lights,
            volumes,
            media,
            parts,
            features,
            surface_lights,
            source,
        })
    }
}

/// The previous layout if it still serves, else one with its blocks if they do, else a new one.
fn lay_out(
    previous: Option<&Prepared>,
    scene: &Scene,
    source: &Source,
    materials: &Arc<Materials>,
) -> Result<Arc<Layout>> {
    let invalid = |message| validation::fault(scene, message);
    let same_groups = previous.filter(|old| {
        (old.source.groups, old.source.shutter) == (source.groups, source.shutter)
            && (Arc::ptr_eq(&old.materials, materials) || materials.lays_out_like(&old.materials))
    });
    let unmoved = same_groups.filter(|old| old.source.instances == source.instances);
    if let Some(old) = unmoved.filter(|old| old.source.camera == source.camera) {
        return Ok(old.layout.clone());
    }
    let extents = match same_groups {
        Some(old) => old.layout.extents().clone(),
        None => validation::check_groups(scene).map_err(invalid)?.into(),
    };
    let placed = validation::check_instances(scene, &extents).map_err(invalid)?;
    let origin = Origin::of(scene, &placed, previous.map(|old| old.layout.origin));
    if let Some(Prepared { layout, .. }) = same_groups.filter(|old| old.layout.origin == origin) {
        if unmoved.is_some() {
            return Ok(layout.clone());
        } else if let Some(moved) = layout.with_moved_instances(scene) {
            return Ok(moved.into());
        }
    }
    let size = Size::of(scene);
    size.check().map_err(invalid)?;
    check_room(working_bytes(size), "the scene's instances and lights")?;
    Ok(Layout::new(scene, materials, origin, extents).into())
}

/// About the most that a scene's layout and lights take of the host's memory while they are made.
fn working_bytes(size: Size) -> usize {
    let (shapes, lights) =
        (size.instances.max(size.unshared.parts), size.lamps + size.unshared.triangles);
    (700 * shapes + 450 * lights) as usize
}

/// Refuses a step that would run out of the host's memory, which would abort the process.
fn check_room(bytes: usize, purpose: impl Display) -> Result<()> {
    check_memory(bytes as u64, purpose).map_err(|shortage| {
        Error::Device(format!("{shortage}; simplify the scene, or give weft more memory"))
    })
}

/// The kinds of ray that pass through, with bit i for the `RAY_` kind i.
fn hidden_from(visibility: Visibility) -> u32 {
    flag(!visibility.camera, 1 << abi::RAY_CAMERA)
        | flag(!visibility.shadows, 1 << abi::RAY_LIGHTING)
        | flag(!visibility.reflections, 1 << abi::RAY_REFLECTION)
}

/// `bits` if `condition` holds.
fn flag(condition: bool, bits: u32) -> u32 {
    if condition { bits } else { 0 }
}
