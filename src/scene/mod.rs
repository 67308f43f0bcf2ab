//! The format-neutral scene. Space is right-handed with +Y up; colours are linear Rec. 709.

pub(crate) mod animation;
mod camera;
mod catalog;
mod curve_basis;
mod curves;
mod edit;
mod enclosure;
mod environment;
mod fresnel;
mod geometry;
pub(crate) mod grid;
mod hair;
mod image;
mod inputs;
mod lamp;
pub(crate) mod lens;
mod light;
mod lighting;
pub(crate) mod limits;
mod look;
mod material;
mod medium;
mod mesh;
mod mount;
pub(crate) mod names;
mod parameters;
pub(crate) mod placement;
mod points;
mod provenance;
mod settings;
mod shutter;
pub(crate) mod size;
pub(crate) mod sky;
mod spacing;
mod subsurface;
mod texture;
mod tracked;
mod trajectory;
mod transform;
pub(crate) mod validation;
pub(crate) mod variants;
mod vertex_motion;
mod visibility;

use std::path::{Path, PathBuf};

pub use camera::{Camera, Intrinsics, ProjectionKind};
pub(crate) use camera::{FitAxis, Projection};
pub use catalog::Id;
pub use curve_basis::CurveBasis;
pub use curves::{CurveProfile, Curves};
pub(crate) use edit::list_items;
pub use edit::{Geometry, Item, Model, Object, Primitive};
pub use environment::Environment;
pub(crate) use environment::{RowPlacement, turn};
pub(crate) use fresnel::{conductor_of, fresnel};
pub(crate) use geometry::{Bounds, Form, Group, Instance, Part, Shape};
pub use grid::Grid;
pub(crate) use hair::{Hair, Pigment};
pub(crate) use image::{Image, Texels, encode_srgb, srgb_to_linear};
pub(crate) use lamp::{Lamp, LampShape};
pub use light::Light;
pub(crate) use light::{LightKind, SpotFalloff};
pub(crate) use limits::check_memory;
pub use look::{Denoiser, Look, View, ViewTransform};
pub use material::Material;
pub(crate) use material::*;
pub use medium::Medium;
pub(crate) use medium::{Exterior, Temperature};
pub use mesh::Mesh;
pub(crate) use mount::{CameraMount, Turntable};
pub use parameters::{Input, MaterialKind, Parameter};
pub use points::Points;
pub(crate) use provenance::{MOST_WARNINGS, Record};
pub use settings::{Crop, GlassShadows, Guiding, Limits, PixelFilter, Settings};
pub use shutter::Shutter;
pub(crate) use size::Size;
pub use subsurface::SubsurfacePreset;
pub(crate) use subsurface::single_scattering_albedo;
pub use texture::{Channel, Encoding, Texture, Wrap};
pub(crate) use texture::{Color, Graph, Operation, Pattern, Scalar, TILE_NUMBERS};
pub(crate) use tracked::{Revision, Tracked};
pub use trajectory::Trajectory;
pub(crate) use trajectory::largest_entry;
pub use transform::Transform;
pub(crate) use transform::{cofactors, is_invertible, orthonormal};
pub(crate) use vertex_motion::{VertexKey, VertexMotion};
pub use visibility::Visibility;

use crate::error::{Error, Place, Result, Warning};

/// Linear Rec. 709 colour.
pub(crate) type Rgb = glam::Vec3;

/// The brightness of a colour.
pub(crate) fn luminance(color: Rgb) -> f32 {
    color.dot(Rgb::new(0.212_671, 0.715_160, 0.072_169))
}

/// A colour that a program gives, of any brightness.
fn light_color(color: [f32; 3], what: &str) -> Result<Rgb> {
    match color.iter().all(|channel| (0.0..=1e20).contains(channel)) {
        true => Ok(color.into()),
        false => Err(Error::Setting(format!("{what} must be from 0 to 1e20, not {color:?}"))),
    }
}

/// Objects, materials, lights and cameras, with the settings that their file asks for.
///
/// A scene is read with [`Scene::load`] or begun with [`Scene::new`], and either can be edited.
///
/// ```
/// use weft::{Camera, Material, Mesh, Object, Parameter, Scene, Transform};
///
/// let mut scene = Scene::new();
/// let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = scene.add("triangle", Mesh::new(&corners, &[[0, 1, 2]])?)?;
/// let red = scene.add("red", Material::default().with(Parameter::Color, [0.8, 0.1, 0.1])?)?;
/// let sail = scene.add("sail", Object::new(mesh, red))?;
/// scene.set_camera(&Camera::look_at([0.0, 0.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], 30.0)?);
///
/// scene.set_transform(sail, Transform::rotation([0.0, 1.0, 0.0], 30.0))?;
/// assert_eq!(scene.find::<Object>("sail")?, sail);
/// assert!(scene.remove(red).is_err(), "the sail still uses it");
/// # Ok::<(), weft::Error>(())
/// ```
///
/// Meshes and images are shared between clones, so cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    // What is rendered.
    pub(crate) groups: Tracked<Group>,
    pub(crate) instances: Tracked<Instance>,
    pub(crate) materials: Tracked<Material>,
    pub(crate) lights: Vec<Light>,
    pub(crate) environment: Option<Environment>,
    /// What fills the space outside all bodies. Where surfaces name their exteriors, the camera's.
    pub(crate) medium: Option<std::sync::Arc<Medium>>,
    /// The camera that renders.
    pub(crate) camera: Camera,
    /// All the cameras of the file, to choose from by name.
    pub(crate) cameras: Vec<Camera>,
    pub(crate) shutter: Shutter,

    // What changes it.
    pub(crate) lighting: lighting::Lighting,
    pub(crate) mount: CameraMount,
    pub(crate) animation: animation::Animation,
    pub(crate) variants: variants::Variants,
    pub(crate) catalog: catalog::Catalog,

    // What a render of it starts with.
    pub(crate) settings: Settings,
    pub(crate) look: Look,

    pub(crate) provenance: provenance::Provenance,
}

impl Scene {
    /// The settings that the scene's file asks for, with defaults where it is silent.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// The exposure, view transform and denoiser that the scene starts with.
    pub fn look(&self) -> Look {
        self.look.clone()
    }

    /// Changes the look that it starts with, whose exposure the noise threshold refers to.
    pub fn set_look(&mut self, look: &Look) {
        self.look = look.clone();
    }

    /// Its file's name without the extension.
    pub fn name(&self) -> &str {
        &self.provenance.name
    }

    /// The file that it was loaded from; `None` for the built-in scene and for one made in code.
    pub fn file(&self) -> Option<&Path> {
        self.provenance.file.as_deref()
    }

    /// Every file that was read for it.
    pub fn sources(&self) -> &[PathBuf] {
        &self.provenance.sources
    }

    /// What was ignored or approximated while loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.provenance.warnings
    }

    /// Adds to its warnings, unless it has this one already.
    pub fn warn(&mut self, place: impl Into<Place>, message: impl Into<String>) {
        self.provenance.warn(place.into(), message.into());
    }

    pub(crate) fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// Adds parts that appear once, where their own transforms put them.
    pub(crate) fn add_object(&mut self, name: impl AsRef<str>, parts: Vec<Part>) -> Id<Object> {
        self.instances.push(Instance::new(
            name.as_ref(),
            self.groups.len(),
            glam::DAffine3::IDENTITY,
        ));
        self.groups.push(Group { parts });
        self.catalog[catalog::List::Objects].id(self.instances.len() - 1)
    }

    /// A box around all shapes; loose around rotated instances.
    pub(crate) fn bounds(&self) -> Bounds {
        let groups: Vec<Bounds> =
            self.groups.iter().map(|group| group.extent().unwrap_or(Bounds::EMPTY)).collect();
        self.instances.iter().map(|each| groups[each.group].transformed(&each.transform)).collect()
    }
}
