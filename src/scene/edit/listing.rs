//! Gives handles to the shapes and textures that importers have put into a scene.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::scene::catalog::Named;
use crate::scene::{Scene, Shape};

/// Makes a scene that has just been loaded ready for editing.
pub(crate) fn list_items(scene: &mut Scene) {
    list_shapes(scene);
    list_textures(scene);
}

/// A shape is named after the first object that shows it.
fn list_shapes(scene: &mut Scene) {
    let catalog = &mut scene.catalog;
    catalog.group_users = vec![0; scene.groups.len()];
    let mut names = vec![None; scene.groups.len()];
    for instance in scene.instances.iter() {
        catalog.group_users[instance.group] += 1;
        names[instance.group].get_or_insert(&instance.name);
    }
    // Parts that an animation deforms may share a mesh at rest, but each bends its own way.
    let deformers = scene.animation.actors.iter().flat_map(|actor| &actor.deformers);
    let deformed: HashSet<_> = deformers.map(|it| (it.group, it.part)).collect();
    let mut known = HashMap::new();
    for (index, group) in scene.groups.iter_mut().enumerate() {
        for (number, part) in group.parts.iter_mut().enumerate() {
            let key = (part.shape.identity(), deformed.get(&(index, number)));
            part.listed = *known.entry(key).or_insert_with(|| {
                let name = names[index].cloned().unwrap_or_default();
                match &part.shape {
                    Shape::Mesh(mesh) => Some(append(&mut catalog.meshes, name, mesh)),
                    Shape::Curves(curves) => Some(append(&mut catalog.curves, name, curves)),
                    Shape::Points(points) => Some(append(&mut catalog.points, name, points)),
                    Shape::Sphere | Shape::Disk | Shape::Cylinder => None,
                }
            });
        }
    }
}

/// Returns the new item's place.
fn append<T>(list: &mut Vec<Named<Arc<T>>>, name: Arc<str>, item: &Arc<T>) -> usize {
    list.push(Named { name, item: item.clone() });
    list.len() - 1
}

/// A texture is named after the first material that reads it: `Wood`, `Wood.1`, and so on.
fn list_textures(scene: &mut Scene) {
    let mut known = HashSet::new();
    for material in scene.materials.iter() {
        let used = material.textures();
        let mut textures = Vec::from_iter(used.into_iter().flat_map(|it| it.sources()));
        textures.retain(|it| it.image().is_some_and(|image| known.insert(Arc::as_ptr(image))));
        for (number, texture) in textures.into_iter().enumerate() {
            let name = match number {
                0 => material.name.as_str().into(),
                _ => format!("{}.{number}", material.name).into(),
            };
            scene.catalog.textures.push(Named { name, item: Some(texture.clone()) });
        }
    }
}
