//! The one check that every scene passes on its way to the shaders, which trust their indices.
//!
//! An edit runs the same checks on the one item that it touches. Importers refuse what they can
//! first, since only they know a fault's line.

use std::path::Path;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::geometry::NOT_FINITE;
use super::limits::{NARROWEST_SCENE, WIDEST_SCENE, is_within_reach};
use super::names::label;
use super::{Bounds, Group, Instance, Material, Part, Scene, Shape, Size, Surface, Trajectory};
use crate::error::{Error, Result};

/// Refuses a scene with a stray index, a number that a float cannot hold, or too much in it.
pub(crate) fn validate(scene: &Scene) -> Result<()> {
    let checked = check_materials(scene)
        .and_then(|()| check_instances(scene, &check_groups(scene)?).map(drop))
        .and_then(|()| Size::of(scene).check())
        .and_then(|()| check_lights_and_camera(scene))
        .and_then(|()| check_motion(scene));
    checked.map_err(|message| fault(scene, message))
}

/// An error about a scene as a whole.
pub(crate) fn fault(scene: &Scene, message: String) -> Error {
    Error::invalid(scene.provenance.file.as_deref().unwrap_or(Path::new("the scene")), message)
}

/// Refuses a scene that is too small to trace. It is no part of `validate`, since an animation may
/// shrink everything for a moment.
pub(crate) fn check_width(scene: &Scene) -> Result<(), String> {
    let Bounds { min, max } = scene.bounds();
    let width = (max - min).max_element();
    if width > 0.0 && width < NARROWEST_SCENE && scene.animation.time.is_none() {
        return Err(format!(
            "the scene is {width:.1e} units across, below the limit of {NARROWEST_SCENE:e}; scale it up"
        ));
    }
    Ok(())
}

pub(crate) fn check_materials(scene: &Scene) -> Result<(), String> {
    scene.materials.iter().enumerate().try_for_each(|(index, material)| {
        let name = || label("material", index, &material.name);
        material.check_at(index).map_err(|fault| format!("{}: {fault}", name()))
    })
}

/// Returns the extent of each group.
pub(crate) fn check_groups(scene: &Scene) -> Result<Vec<Bounds>, String> {
    let parts = || scene.groups.iter().flat_map(|group| &group.parts);
    if parts().any(|part| part.material >= scene.materials.len()) {
        return Err(stray("a shape's material"));
    }
    let unread = parts().filter_map(|part| match &part.shape {
        Shape::Mesh(mesh) if !mesh.is_surveyed() => Some(mesh),
        _ => None,
    });
    unread.collect::<Vec<_>>().into_par_iter().for_each(|mesh| _ = mesh.surveyed());
    let extent = |(index, group): (usize, &Group)| {
        group.extent().map_err(|fault| {
            match scene.instances.iter().position(|it| it.group == index) {
                Some(user) => with_object(scene, user, &fault),
                None => fault,
            }
        })
    };
    scene.groups.iter().enumerate().map(extent).collect()
}

/// Returns the box around each instance.
pub(crate) fn check_instances(scene: &Scene, extents: &[Bounds]) -> Result<Vec<Bounds>, String> {
    let (mut all, mut boxes) = (Bounds::EMPTY, Vec::with_capacity(scene.instances.len()));
    for (index, instance) in scene.instances.iter().enumerate() {
        let extent = extents.get(instance.group).ok_or_else(|| stray("an instance's group"))?;
        let blame = |fault: String| with_object(scene, index, &fault);
        let placed = check_placement(*extent, &instance.transform).map_err(blame)?;
        all = [all, placed].into_iter().collect();
        if !is_within_limits(all) && !all.is_empty() {
            return Err(blame(too_wide()));
        }
        boxes.push(placed);
    }
    Ok(boxes)
}

fn with_object(scene: &Scene, index: usize, fault: &str) -> String {
    format!("with {}, {fault}", label("object", index, &scene.instances[index].name))
}

fn stray(what: &str) -> String {
    format!("{what} is out of range; this is a fault in weft")
}

/// Where shapes with this extent come to lie, unless that is past the limits.
pub(super) fn check_placement(extent: Bounds, transform: &DAffine3) -> Result<Bounds, String> {
    let placed = extent.transformed(transform);
    // The usual case, which only a finite transform can give.
    if is_within_limits(placed) && extent.is_near_its_origin() {
        return Ok(placed);
    } else if !transform.is_finite() {
        return Err(NOT_FINITE.into());
    }
    extent.is_empty().then_some(placed).ok_or_else(too_wide)
}

/// False if they are empty.
fn is_within_limits(bounds: Bounds) -> bool {
    (bounds.max - bounds.min).max_element() <= WIDEST_SCENE && is_within_reach(bounds.center())
}

fn too_wide() -> String {
    format!(
        "the scene is past the limit of {WIDEST_SCENE:e} units across; check its positions and \
         transforms"
    )
}

pub(crate) fn check_lights_and_camera(scene: &Scene) -> Result<(), String> {
    for (index, light) in scene.lights.iter().enumerate() {
        light
            .check()
            .map_err(|fault| format!("{}: {fault}", label("light", index, &light.name)))?;
    }
    if let Some(environment) = &scene.environment {
        environment.map.iter().try_for_each(|map| map.check())?;
        if !environment.radiance.is_finite() {
            return Err("the environment is too bright; lower its intensity".into());
        }
    }
    scene.medium.iter().try_for_each(|medium| medium.check())?;
    scene.camera.check()
}

/// Refuses motion that takes anything past the limits while the shutter is open.
pub(crate) fn check_motion(scene: &Scene) -> Result<(), String> {
    const TOO_FAR: &str =
        "it goes too far while the shutter is open; slow it, or shorten the shutter";
    let shutter = scene.shutter;
    if !shutter.is_open() {
        return Ok(());
    }
    let strays = |trajectory: &Option<Trajectory>| {
        let unit = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE };
        trajectory.iter().any(|it| {
            let keys = it.corners(shutter).map(|seconds| it.carry(seconds, &DAffine3::IDENTITY));
            { keys }.any(|key| !key.is_finite() || !unit.transformed(&key).is_near_its_origin())
        })
    };
    for (motion, positions) in
        scene.groups.iter().flat_map(|it| &it.parts).filter_map(|it| it.shape.motion())
    {
        motion.check(positions.len())?;
    }
    let bursts = |part: &Part| {
        let Some((motion, positions)) = part.shape.motion() else { return false };
        let is_near = |at: &Vec3| {
            let placed = part.transform.transform_vector3(at.as_dvec3());
            placed.abs().cmple(DVec3::splat(WIDEST_SCENE)).all()
        };
        motion
            .corners(shutter)
            .any(|at| !motion.key_at(at, positions).positions.iter().all(is_near))
    };
    let burst = scene.groups.iter().position(|group| group.parts.iter().any(bursts));
    let is_lost = |it: &Instance| Some(it.group) == burst || strays(&it.trajectory);
    if let Some(index) = scene.instances.iter().position(is_lost) {
        Err(format!("{}: {TOO_FAR}", label("object", index, &scene.instances[index].name)))
    } else if let Some(index) = scene.lights.iter().position(|light| strays(&light.trajectory)) {
        Err(format!("{}: {TOO_FAR}", label("light", index, &scene.lights[index].name)))
    } else if strays(&scene.camera.trajectory) {
        Err(format!("the camera: {TOO_FAR}"))
    } else {
        Ok(())
    }
}

impl Material {
    /// Refuses it as the material with this index.
    pub(super) fn check_at(&self, index: usize) -> Result<(), String> {
        let textures = self.textures();
        let is_finite = self.has_finite_inputs()
            && textures.iter().all(|texture| texture.transform.is_finite())
            && !self.absorption.is_nan()
            && !matches!(&self.surface, Surface::Pbr(pbr) if !pbr.subsurface_radius.is_finite())
            && self.dispersion.is_finite()
            && !matches!(self.surface, Surface::Conductor { eta, k, .. } if !(eta + k).is_finite());
        if !is_finite {
            return Err("it has a number that is too large".into());
        }
        self.media().try_for_each(|medium| medium.check())?;
        // This also ends the shaders' walk from blend to blend.
        if self.children().iter().any(|&child| child >= index) {
            return Err("its blended materials must come before it, in the same scene".into());
        }
        textures.iter().try_for_each(|texture| texture.check())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::scene::{Environment, Image, Mesh, Rgb, Texels};

    fn change_mesh(scene: &mut Scene, change: fn(&mut Mesh)) {
        let Shape::Mesh(mesh) = &mut scene.groups[0].parts[0].shape else { unreachable!() };
        change(Arc::make_mut(mesh));
    }

    #[test]
    fn every_kind_of_stray_index_is_caught() {
        let mut good = Scene::default();
        let material = good.add_material(Material::new(Surface::Unlit { color: Rgb::ONE.into() }));
        let mesh =
            Mesh { positions: Vec3::AXES.into(), triangles: vec![[0, 1, 2]], ..Mesh::default() };
        good.add_object(
            "",
            vec![Part::new(Shape::Mesh(mesh.into()), material, DAffine3::IDENTITY)],
        );
        validate(&good).unwrap();
        let short_map = |scene: &mut Scene| {
            let map = Image { width: 2, height: 1, texels: Texels::Bytes(vec![[0; 4]]) };
            scene.environment = Some(Environment::new(Rgb::ONE, Some(map.into())));
        };
        type Damage = fn(&mut Scene);
        let damages: [(Damage, &str); 7] = [
            (|scene| scene.instances[0].group = 1, "group"),
            (|scene| scene.groups[0].parts[0].material = 1, "shape's material"),
            (|scene| scene.materials[0].surface = Surface::Sides { materials: [0; 2] }, "blended"),
            (|scene| change_mesh(scene, |mesh| mesh.triangles[0][2] = 3), "vertex"),
            (|scene| change_mesh(scene, |mesh| mesh.normals.push(Vec3::Z)), "normals"),
            (|scene| change_mesh(scene, |mesh| mesh.positions[1].x = f32::NAN), "vertex"),
            (short_map, "image"),
        ];
        for (damage, cause) in damages {
            let mut scene = good.clone();
            damage(&mut scene);
            let message = validate(&scene).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn no_extent_hides_a_transform_that_is_not_finite() {
        let ball = Bounds::of_sphere((DVec3::ONE, 2.0));
        for extent in [Bounds::EMPTY, Bounds::point(DVec3::ZERO), ball] {
            assert_eq!(check_placement(extent, &DAffine3::IDENTITY), Ok(extent));
            for (place, stray) in (0..12).flat_map(|at| [(at, f64::NAN), (at, f64::INFINITY)]) {
                let mut numbers = DAffine3::IDENTITY.to_cols_array();
                numbers[place] = stray;
                let checked = check_placement(extent, &DAffine3::from_cols_array(&numbers));
                assert_eq!(checked, Err(NOT_FINITE.into()));
            }
        }
    }
}
