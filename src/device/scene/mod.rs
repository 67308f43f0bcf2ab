//! A scene in a device's memory. It shares all that is unchanged with the scene before it, and never
//! writes to that, so the earlier scene stays whole if building this one fails.

mod geometry;
mod lights;
mod materials;
mod media;
mod preloaded;

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use glam::DVec3;

use self::geometry::DeviceGeometry;
use self::lights::DeviceLights;
use self::materials::DeviceMaterials;
use self::media::DeviceMedia;
pub use self::preloaded::Preloaded;
use super::{Buffer, Device, Processor, get_or_make};
use crate::abi::{self, Address};
use crate::error::Result;
use crate::prepare::{Prepared, scene_in_effect};
use crate::scene::Settings;

/// Owns everything that `view` points to.
pub(crate) struct DeviceScene {
    pub view: abi::SceneView,
    pub origin: DVec3,
    /// What it was made from.
    pub prepared: Prepared,
    geometry: Arc<DeviceGeometry>,
    materials: Arc<DeviceMaterials>,
    lights: Arc<DeviceLights>,
    media: DeviceMedia,
    parts: Arc<Buffer>,
    has_arrived: OnceLock<()>,
}

impl DeviceScene {
    pub fn new(device: &Device, prepared: Prepared, previous: Option<&Self>) -> Result<Self> {
        let processor = &device.processor;
        let Prepared { layout, materials, features, .. } = &prepared;
        // The features decide whether OptiX needs a structure over the blocks.
        let geometry = match previous.filter(|old| old.view.features == *features) {
            Some(old) if Arc::ptr_eq(&old.prepared.layout, layout) => old.geometry.clone(),
            _ => {
                DeviceGeometry::new(device, layout, *features, previous.map(|old| &*old.geometry))?
                    .into()
            }
        };
        let materials = match previous {
            Some(old) if Arc::ptr_eq(&old.prepared.materials, materials) => old.materials.clone(),
            _ => DeviceMaterials::new(processor, materials, previous.map(|old| &*old.materials))?
                .into(),
        };
        Self::around(device, prepared, geometry, materials, previous)
    }

    /// Adds the lights and the parts.
    fn around(
        device: &Device,
        prepared: Prepared,
        geometry: Arc<DeviceGeometry>,
        materials: Arc<DeviceMaterials>,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let processor = &device.processor;
        let Prepared { layout, lights, parts, features, .. } = &prepared;
        let lights = match previous {
            Some(old) if Arc::ptr_eq(&old.prepared.lights, lights) => old.lights.clone(),
            _ => DeviceLights::new(processor, lights, previous.map(|old| &*old.lights))?.into(),
        };
        let parts = match previous {
            Some(old) if old.prepared.parts == *parts => old.parts.clone(),
            _ => Buffer::arriving(processor, parts, "the scene's parts")?.into(),
        };
        let media = DeviceMedia::new(processor, &prepared.media, previous.map(|old| &old.media))?;
        let view = abi::SceneView {
            media: media.view,
            lights: lights.view,
            parts: parts.address(),
            features: *features,
            ..materials.complete(geometry.view)
        };
        Ok(Self {
            view,
            origin: layout.origin.point,
            prepared,
            geometry,
            materials,
            lights,
            media,
            parts,
            has_arrived: OnceLock::new(),
        })
    }

    /// Must come before a kernel reads the scene. The host's other work meanwhile hides the uploads.
    pub fn finish_uploads(&self, processor: &Processor) -> Result<()> {
        get_or_make(&self.has_arrived, || processor.finish_uploads()).copied()
    }

    pub fn view_with(&self, settings: &Settings) -> abi::SceneView {
        scene_in_effect(self.view, settings)
    }

    /// The device memory that it holds.
    pub fn bytes(&self) -> usize {
        self.geometry.bytes()
            + self.materials.bytes()
            + self.lights.bytes()
            + self.media.bytes()
            + self.parts.bytes()
    }
}

/// Begins to upload arrays, and keeps them.
struct Arrays {
    processor: Processor,
    buffers: Vec<Buffer>,
}

impl Arrays {
    fn new(processor: &Processor) -> Self {
        Self { processor: processor.clone(), buffers: Vec::new() }
    }

    fn add<T: Pod>(&mut self, values: &[T], purpose: &str) -> Result<Address> {
        let buffer = Buffer::arriving(&self.processor, values, purpose)?;
        let address = buffer.address();
        self.buffers.push(buffer);
        Ok(address)
    }

    fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}
