//! Edits of many items at once, which change them in place.

use super::{Object, objects};
use crate::error::Result;
use crate::scene::validation::check_placement;
use crate::scene::{Id, Material, Scene, Transform};

impl Scene {
    /// Moves many objects, more quickly than [`Scene::set_transform`] would.
    pub fn set_transforms(&mut self, moves: &[(Id<Object>, Transform)]) -> Result<()> {
        for (object, transform) in moves {
            let index = self.resolve(*object)?;
            let extent = self.groups[self.instances[index].group].extent();
            extent
                .and_then(|extent| check_placement(extent, &transform.0))
                .map_err(|message| self.refuse::<Object>("change", index, message))?;
        }
        for (object, transform) in moves {
            let instance = &self.instances[object.index()];
            if transform.0 != instance.transform && !self.groups[instance.group].parts.is_empty() {
                objects::loosen(self, object.index());
            }
        }
        let instances = &mut self.instances[..];
        for (object, transform) in moves {
            instances[object.index()].transform = transform.0;
        }
        Ok(())
    }

    /// Gives many materials a plain [`Parameter::Color`](crate::Parameter::Color), more quickly than
    /// [`Scene::set`] would.
    pub fn set_colors(&mut self, colors: &[(Id<Material>, [f32; 3])]) -> Result<()> {
        for &(material, color) in colors {
            self.materials[self.resolve(material)?].check_color(color)?;
        }
        let materials = &mut self.materials[..];
        colors
            .iter()
            .try_for_each(|&(material, color)| materials[material.index()].set_color(color))
    }
}
