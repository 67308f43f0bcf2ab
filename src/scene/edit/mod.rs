//! Building and editing a scene through handles.
//!
//! Every edit checks all that can go wrong before it changes anything.

mod assets;
mod bulk;
mod lights;
mod listing;
mod materials;
mod models;
mod objects;
mod shapes;

use std::sync::Arc;

pub(crate) use self::listing::list_items;
pub use self::models::Model;
pub use self::objects::{Geometry, Object, Primitive};
use super::catalog::{Id, List};
use super::{Camera, CameraMount, Environment, Material, Mesh, Scene, Transform, limits, names};
use crate::error::{Error, Result};

/// What a [`Scene`] holds under a name and an [`Id`]: a [`Mesh`], [`Curves`](super::Curves),
/// [`Points`](super::Points), [`Texture`](super::Texture), [`Material`], [`Light`](super::Light),
/// [`Camera`], [`Object`] or [`Model`].
#[expect(private_bounds, reason = "only weft can add a kind of item")]
pub trait Item: Stored {}

impl<T: Stored> Item for T {}

/// How a scene keeps one kind of item. Errors are messages about the item.
pub(crate) trait Stored: Sized {
    const LIST: List;
    const NOUN: &'static str;

    /// The length of its list, vacant places included.
    fn count(scene: &Scene) -> usize;
    fn name(scene: &Scene, index: usize) -> &str;
    fn rename(scene: &mut Scene, index: usize, name: &str);
    fn read(scene: &Scene, index: usize) -> Self;

    /// The first place in the list where this item may stand.
    fn first_place(&self) -> usize {
        0
    }

    /// Refuses an item that cannot be written to this place, which may be one past the list's end.
    fn check(&self, _scene: &Scene, _index: usize) -> Result<(), String> {
        Ok(())
    }

    /// Lengthens the list by a placeholder.
    fn grow(scene: &mut Scene);

    /// Replaces an item or a placeholder. The name stays.
    fn write(self, scene: &mut Scene, index: usize);

    /// Refuses to remove an item that another needs.
    fn check_unused(_scene: &Scene, _index: usize) -> Result<(), String> {
        Ok(())
    }

    /// Replaces an item by a placeholder.
    fn erase(scene: &mut Scene, index: usize);
}

/// # Building and editing
///
/// An edit that fails leaves the scene as it was. A [`Renderer`](crate::Renderer) shows edits after
/// [`set_scene`](crate::Renderer::set_scene).
impl Scene {
    /// Adds an item. Names may be empty, and need not differ.
    pub fn add<T: Item>(&mut self, name: &str, item: T) -> Result<Id<T>> {
        let index = next_place::<T>(self, item.first_place());
        limits::INSTANCES
            .check(index + 1)
            .and_then(|()| item.check(self, index))
            .map_err(|message| refusal::<T>("add", index, name, message))?;
        let id = claim(self, index, name);
        item.write(self, index);
        Ok(id)
    }

    /// A copy of an item, to read or to change and [`set`](Scene::set).
    pub fn get<T: Item>(&self, id: Id<T>) -> Result<T> {
        Ok(T::read(self, self.resolve(id)?))
    }

    /// Replaces an item, which keeps its name and its handle. All that uses it shows the new one.
    pub fn set<T: Item>(&mut self, id: Id<T>, item: T) -> Result<()> {
        let index = self.resolve(id)?;
        item.check(self, index).map_err(|message| self.refuse::<T>("change", index, message))?;
        item.write(self, index);
        Ok(())
    }

    /// Removes an item. A mesh, a texture or a material cannot be removed while it is in use.
    pub fn remove<T: Item>(&mut self, id: Id<T>) -> Result<()> {
        let index = self.resolve(id)?;
        T::check_unused(self, index)
            .map_err(|message| self.refuse::<T>("remove", index, message))?;
        T::erase(self, index);
        T::rename(self, index, "");
        self.catalog[T::LIST].vacate(index);
        Ok(())
    }

    /// The first item of this kind and name. The error offers the nearest name.
    pub fn find<T: Item>(&self, name: &str) -> Result<Id<T>> {
        let named = || self.ids::<T>().map(|id| (id, T::name(self, id.index())));
        named().find(|(_, known)| *known == name).map(|(id, _)| id).ok_or_else(|| {
            let known = names::distinct(named().map(|it| it.1).filter(|it| !it.is_empty()));
            Error::Setting(names::unknown(T::NOUN, name, &known))
        })
    }

    /// All items of one kind, in the order of their numbers.
    pub fn ids<T: Item>(&self) -> impl Iterator<Item = Id<T>> {
        let slots = &self.catalog[T::LIST];
        slots.taken(T::count(self)).map(|index| slots.id(index))
    }

    /// An item's name.
    pub fn name_of<T: Item>(&self, id: Id<T>) -> Result<&str> {
        Ok(T::name(self, self.resolve(id)?))
    }

    /// Gives an item another name.
    pub fn rename<T: Item>(&mut self, id: Id<T>, name: &str) -> Result<()> {
        let index = self.resolve(id)?;
        T::rename(self, index, name);
        Ok(())
    }

    /// Moves an object. It is short for changing [`Object::transform`].
    pub fn set_transform(&mut self, object: Id<Object>, transform: Transform) -> Result<()> {
        self.set_transforms(&[(object, transform)])
    }

    /// Gives all of an object one material. Other objects that share its meshes keep theirs.
    pub fn set_material(&mut self, object: Id<Object>, material: Id<Material>) -> Result<()> {
        let mut changed = self.get(object)?;
        changed.primitives.iter_mut().for_each(|primitive| primitive.material = material);
        self.set(object, changed)
    }

    /// Deforms a mesh, as [`Mesh::with_positions`] does.
    pub fn set_positions(&mut self, mesh: Id<Mesh>, positions: &[[f32; 3]]) -> Result<()> {
        self.set(mesh, self.get(mesh)?.with_positions(positions)?)
    }

    /// A mesh without the copy that [`Scene::get`] makes.
    pub fn mesh(&self, mesh: Id<Mesh>) -> Result<&Mesh> {
        Ok(Arc::as_ref(&self.catalog.meshes[self.resolve(mesh)?].item))
    }

    /// The camera that renders. Those that are items are only there to choose from.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Renders through this camera, which no animation moves.
    pub fn set_camera(&mut self, camera: &Camera) {
        self.camera = camera.clone();
        self.mount = CameraMount::default();
    }

    /// Renders through one of the scene's cameras, and follows all later changes to it.
    pub fn use_camera(&mut self, camera: Id<Camera>) -> Result<()> {
        let index = self.resolve(camera)?;
        self.camera = self.cameras[index].clone();
        self.mount = CameraMount { followed: Some(index), ..CameraMount::default() };
        Ok(())
    }

    /// The light from infinitely far away.
    pub fn environment(&self) -> Option<&Environment> {
        self.environment.as_ref()
    }

    /// Changes, replaces or removes the environment. A sky's sun turns and dims with its map, and
    /// goes when that goes.
    pub fn set_environment(&mut self, environment: impl Into<Option<Environment>>) {
        lights::set_environment(self, environment.into());
    }

    fn resolve<T: Stored>(&self, id: Id<T>) -> Result<usize> {
        locate(self, id).map_err(Error::Setting)
    }

    fn refuse<T: Stored>(&self, verb: &str, index: usize, message: String) -> Error {
        refusal::<T>(verb, index, T::name(self, index), message)
    }
}

/// Where a new item goes that may not stand before `start`.
fn next_place<T: Stored>(scene: &Scene, start: usize) -> usize {
    scene.catalog[T::LIST].first_vacant(start).unwrap_or(T::count(scene))
}

/// Takes and names the next place from `start` on. It holds a placeholder.
fn claim<T: Stored>(scene: &mut Scene, start: usize, name: &str) -> Id<T> {
    let index = next_place::<T>(scene, start);
    if index == T::count(scene) {
        T::grow(scene);
    }
    scene.catalog[T::LIST].occupy(index);
    T::rename(scene, index, name);
    scene.catalog[T::LIST].id(index)
}

fn locate<T: Stored>(scene: &Scene, id: Id<T>) -> Result<usize, String> {
    let found = scene.catalog[T::LIST].resolve(id, T::count(scene));
    found.map_err(|fault| format!("the handle of {} {} is {fault}", T::NOUN, id.number()))
}

fn refusal<T: Stored>(verb: &str, index: usize, name: &str, message: String) -> Error {
    Error::Setting(format!("cannot {verb} {}: {message}", names::label(T::NOUN, index, name)))
}

/// Why an item cannot be removed.
fn used_by<T: Stored>(scene: &Scene, index: usize) -> String {
    let user = names::label(T::NOUN, index, T::name(scene, index));
    format!("{user} uses it; change or remove that first")
}

/// The part of [`Stored`] that is the same for all lists whose entries have a `name`.
macro_rules! stored_in {
    ($list:ident, $noun:literal, $($field:ident).+) => {
        const LIST: List = List::$list;
        const NOUN: &'static str = $noun;

        fn count(scene: &Scene) -> usize {
            scene.$($field).+.len()
        }

        fn name(scene: &Scene, index: usize) -> &str {
            &scene.$($field).+[index].name
        }

        fn rename(scene: &mut Scene, index: usize, name: &str) {
            scene.$($field).+[index].name = name.into();
        }
    };
}
use stored_in;
