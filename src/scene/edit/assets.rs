//! Textures as items of a scene.

use super::{Stored, stored_in, used_by};
use crate::scene::catalog::{List, Named};
use crate::scene::{Material, Scene, Texture};

/// Materials hold their textures themselves. One uses a listed texture if it has the same picture.
impl Stored for Texture {
    stored_in!(Textures, "texture", catalog.textures);

    fn read(scene: &Scene, index: usize) -> Self {
        scene.catalog.textures[index].item.clone().expect("a handle's place is taken")
    }

    fn grow(scene: &mut Scene) {
        scene.catalog.textures.push(Named { name: "".into(), item: None });
    }

    fn write(self, scene: &mut Scene, index: usize) {
        let Some(old) = scene.catalog.textures[index].item.replace(self.clone()) else { return };
        for material in scene.materials.iter_mut() {
            material.change_textures(|used| used.follow_change(&old, &self));
        }
        if let Some(environment) = &mut scene.environment
            && environment.map.as_ref() == old.image()
            && old.image().is_some()
        {
            environment.map = self.image().cloned();
        }
    }

    fn check_unused(scene: &Scene, index: usize) -> Result<(), String> {
        let texture = Self::read(scene, index);
        let uses = |it: &Material| it.textures().iter().any(|used| used.uses(&texture));
        match scene.materials.iter().position(uses) {
            Some(user) => Err(used_by::<Material>(scene, user)),
            None => Ok(()),
        }
    }

    fn erase(scene: &mut Scene, index: usize) {
        scene.catalog.textures[index].item = None;
    }
}
