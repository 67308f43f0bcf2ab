//! What the formats that hold only meshes have in common.

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::files;
use crate::scene::{Material, Mesh, Part, Pbr, Rgb, Scene, Shape, Surface};

pub(super) const NO_FACES: &str = "the file has no faces; points and lines cannot be rendered";

/// The material of a mesh whose file gives it none: grey, or white under the mesh's own colours.
pub(super) fn plain(colored: bool) -> Material {
    let base_color = Rgb::splat(if colored { 1.0 } else { 0.6 }).into();
    Material::new(Surface::Pbr(Box::new(Pbr { base_color, ..Pbr::default() })))
}

/// Moves the origin of the UVs from an image's bottom to its top.
pub(super) fn flip_v(mesh: &mut Mesh) {
    mesh.uvs[0].iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
}

/// Adds a file's only mesh.
pub(super) fn add(scene: &mut Scene, path: &Path, mesh: Mesh, material: Material) {
    let material = scene.add_material(material);
    let part = Part::new(Shape::Mesh(Arc::new(mesh)), material, DAffine3::IDENTITY);
    scene.add_object(files::stem(path), vec![part]);
}

/// A mesh with a triangle for every three positions.
pub(super) fn unindexed(positions: Vec<Vec3>) -> Mesh {
    let firsts = (0..positions.len() as u32).step_by(3);
    let triangles = firsts.map(|first| [first, first + 1, first + 2]).collect();
    Mesh { positions, triangles, ..Mesh::default() }
}
