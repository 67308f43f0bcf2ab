//! Objects: geometry with materials, put somewhere.

use glam::DAffine3;

use super::{Stored, locate, stored_in, used_by};
use crate::scene::animation::Target;
use crate::scene::catalog::{Id, List};
use crate::scene::validation::check_placement;
use crate::scene::{
    Curves, Group, Instance, Material, Mesh, Part, Points, Scene, Shape, Trajectory, Transform,
    Visibility,
};

/// Once a program has changed more fixed objects than this, it is expected to change any. All become
/// movable, so that the merged BVH is not built again for each.
const MOST_LOOSENED: usize = 3;

/// Something in the picture, with one id in the id layers.
///
/// ```
/// use weft::{Geometry, Material, Object, Scene, Transform};
///
/// let mut scene = Scene::new();
/// let grey = scene.add("grey", Material::default())?;
/// let place = Transform::translation([0.0, 1.0, 0.0]);
/// let ball = scene.add("ball", Object::new(Geometry::Sphere, grey).at(place))?;
/// assert_eq!(scene.get(ball)?.primitives[0].material, grey);
/// # Ok::<(), weft::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// What it is made of.
    pub primitives: Vec<Primitive>,
    /// From its own space to the scene's. A scale of 0 hides it.
    pub transform: Transform,
    /// A movable object is an instance, and changing it is quick. Fixed objects share one BVH,
    /// which traces faster. Objects from files are fixed until they are changed.
    pub movable: bool,
    /// A number of the program's choice, for the layer of classes. It is 0 at first.
    pub class: u32,
    /// Which rays see it.
    pub visibility: Visibility,
    /// How it moves while the shutter is open. An animation that drives the object sets this.
    pub trajectory: Option<Trajectory>,
}

/// One surface of an [`Object`], with one material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Primitive {
    /// Its form.
    pub geometry: Geometry,
    /// Its material.
    pub material: Id<Material>,
    /// From the geometry's space to the object's.
    pub transform: Transform,
    /// Swaps front and back.
    pub flipped: bool,
}

/// A mesh, curves, points, or a shape that is traced exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Geometry {
    /// Any number of objects can share one mesh, also with different materials.
    Mesh(Id<Mesh>),
    /// Radius 1 about the origin.
    Sphere,
    /// Radius 1 in the plane z = 0, facing +Z.
    Disk,
    /// Open, with radius 1, from z = 0 to z = 1.
    Cylinder,
    /// They are shared as meshes are.
    Curves(Id<Curves>),
    /// So are these.
    Points(Id<Points>),
}

impl From<Id<Curves>> for Geometry {
    fn from(curves: Id<Curves>) -> Self {
        Self::Curves(curves)
    }
}

impl From<Id<Points>> for Geometry {
    fn from(points: Id<Points>) -> Self {
        Self::Points(points)
    }
}

impl From<Id<Mesh>> for Geometry {
    fn from(mesh: Id<Mesh>) -> Self {
        Self::Mesh(mesh)
    }
}

impl Primitive {
    /// At the object's origin.
    pub fn new(geometry: impl Into<Geometry>, material: Id<Material>) -> Self {
        Self { geometry: geometry.into(), material, transform: Transform::IDENTITY, flipped: false }
    }

    fn of(part: &Part, scene: &Scene) -> Self {
        let index = || part.listed.expect("a scene's shapes are listed before it is edited");
        let geometry = match part.shape {
            Shape::Mesh(_) => Geometry::Mesh(scene.catalog[List::Meshes].id(index())),
            Shape::Curves(_) => Geometry::Curves(scene.catalog[List::Curves].id(index())),
            Shape::Points(_) => Geometry::Points(scene.catalog[List::Points].id(index())),
            Shape::Sphere => Geometry::Sphere,
            Shape::Disk => Geometry::Disk,
            Shape::Cylinder => Geometry::Cylinder,
        };
        let material = scene.catalog[List::Materials].id(part.material);
        Self { geometry, material, transform: Transform(part.transform), flipped: part.flipped }
    }

    fn to_part(self, scene: &Scene) -> Result<Part, String> {
        let (shape, listed) = match self.geometry {
            Geometry::Mesh(mesh) => {
                let index = locate(scene, mesh)?;
                (Shape::Mesh(scene.catalog.meshes[index].item.clone()), Some(index))
            }
            Geometry::Curves(curves) => {
                let index = locate(scene, curves)?;
                (Shape::Curves(scene.catalog.curves[index].item.clone()), Some(index))
            }
            Geometry::Points(points) => {
                let index = locate(scene, points)?;
                (Shape::Points(scene.catalog.points[index].item.clone()), Some(index))
            }
            Geometry::Sphere => (Shape::Sphere, None),
            Geometry::Disk => (Shape::Disk, None),
            Geometry::Cylinder => (Shape::Cylinder, None),
        };
        let part = Part::new(shape, locate(scene, self.material)?, self.transform.0);
        Ok(Part { flipped: self.flipped, listed, ..part })
    }
}

impl Object {
    /// A movable object of one primitive, at the origin.
    pub fn new(geometry: impl Into<Geometry>, material: Id<Material>) -> Self {
        let primitives = vec![Primitive::new(geometry, material)];
        Self {
            primitives,
            transform: Transform::IDENTITY,
            movable: true,
            class: 0,
            visibility: Visibility::ALL,
            trajectory: None,
        }
    }

    /// The same object with this transform.
    pub fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    fn group(&self, scene: &Scene) -> Result<Group, String> {
        let visibility = self.visibility;
        let parts = self.primitives.iter().map(|it| Ok(Part { visibility, ..it.to_part(scene)? }));
        Ok(Group { parts: parts.collect::<Result<_, String>>()? })
    }
}

impl Stored for Object {
    stored_in!(Objects, "object", instances);

    fn read(scene: &Scene, index: usize) -> Self {
        let instance = &scene.instances[index];
        let parts = &scene.groups[instance.group].parts;
        Self {
            primitives: parts.iter().map(|part| Primitive::of(part, scene)).collect(),
            transform: Transform(instance.transform),
            movable: instance.movable,
            class: instance.class,
            visibility: parts.first().map_or(Visibility::ALL, |part| part.visibility),
            trajectory: instance.trajectory.clone(),
        }
    }

    fn check(&self, scene: &Scene, _: usize) -> Result<(), String> {
        check_placement(self.group(scene)?.extent()?, &self.transform.0).map(drop)
    }

    fn grow(scene: &mut Scene) {
        let group = new_group(scene);
        scene.instances.push(Instance::new("", group, DAffine3::IDENTITY));
    }

    fn write(self, scene: &mut Scene, index: usize) {
        let old = Self::read(scene, index);
        if (&self.primitives, self.visibility) != (&old.primitives, old.visibility) {
            let mut group = self.group(scene).expect("the object was checked");
            let old_parts = &scene.groups[scene.instances[index].group].parts;
            for (part, old) in group.parts.iter_mut().zip(old_parts) {
                part.outline = old.outline && part.shows(old.listed, &old.shape);
            }
            replace_group(scene, index, group);
        }
        let instance = &mut scene.instances[index];
        instance.transform = self.transform.0;
        (instance.movable, instance.class) = (self.movable, self.class);
        instance.trajectory = self.trajectory;
        let form = |it: &Primitive| (it.geometry, it.transform, it.flipped);
        let keeps_form = self.primitives.iter().map(form).eq(old.primitives.iter().map(form));
        let is_changed = !keeps_form || self.transform != old.transform;
        // A new object starts as an empty placeholder, which no BVH holds.
        if is_changed && !old.movable && !old.primitives.is_empty() {
            loosen(scene, index);
        }
    }

    fn erase(scene: &mut Scene, index: usize) {
        loosen(scene, index);
        replace_group(scene, index, Group::default());
        scene.animation.release(|target| target == Target::Instance(index));
    }
}

/// Takes an object that changes out of the merged BVH.
pub(super) fn loosen(scene: &mut Scene, index: usize) {
    if !scene.instances[index].movable {
        scene.instances[index].movable = true;
        scene.catalog.loosened += 1;
        if scene.catalog.loosened > MOST_LOOSENED {
            scene.instances.iter_mut().for_each(|instance| instance.movable = true);
            scene.catalog.loosened = 0;
        }
    }
}

/// An empty group for one object.
fn new_group(scene: &mut Scene) -> usize {
    scene.groups.push(Group::default());
    scene.catalog.group_users.push(1);
    scene.groups.len() - 1
}

/// Changes what one object shows, and leaves the others that shared its group as they are.
fn replace_group(scene: &mut Scene, object: usize, new: Group) {
    let mut group = scene.instances[object].group;
    if scene.catalog.group_users[group] > 1 {
        scene.catalog.group_users[group] -= 1;
        group = new_group(scene);
        scene.instances[object].group = group;
    }
    // Animations and variants go on driving the parts that keep their shape or their material.
    let old = &scene.groups[group];
    let keeps = |owner: usize, part: usize, is_same: fn(&Part, &Part) -> bool| {
        owner != group || new.parts.get(part).is_some_and(|it| is_same(it, &old.parts[part]))
    };
    scene.variants.parts.retain(|it| keeps(it.group, it.part, |a, b| a.material == b.material));
    for actor in &mut scene.animation.actors {
        actor.deformers.retain(|it| keeps(it.group, it.part, |a, b| a.shows(b.listed, &b.shape)));
    }
    scene.groups[group] = new;
}

/// Refuses to remove what these parts use.
pub(super) fn check_parts_unused(
    scene: &Scene,
    uses: impl Fn(&Part) -> bool,
) -> Result<(), String> {
    let Some(group) = scene.groups.iter().position(|group| group.parts.iter().any(&uses)) else {
        return Ok(());
    };
    match scene.instances.iter().position(|instance| instance.group == group) {
        Some(user) => Err(used_by::<Object>(scene, user)),
        None => Err("a shape that its file defines uses it".into()),
    }
}
