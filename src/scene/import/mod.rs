//! Reads scene files: one importer a format.

pub(crate) mod bitmap;
pub(crate) mod files;
pub(crate) mod limits;

use std::path::{Path, PathBuf};

use self::files::Files;
use super::{Environment, Part, Rgb, Scene};
use crate::error::{Error, Result};

/// Choices that are made while a scene is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Values for a Mitsuba scene's `$name` parameters.
    pub parameters: Vec<(String, String)>,
    /// An HDR or EXR environment map that replaces the scene's.
    pub environment: Option<PathBuf>,
}

type Importer = fn(&Path, &LoadOptions) -> Result<Scene>;

/// The importer for each extension.
const IMPORTERS: &[(&str, Importer)] = &[];

impl Scene {
    /// Reads a scene or a model, with all that it refers to. The extension decides the format.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        let mut scene = import(path, options)?;
        check_totals(&scene).map_err(|message| Error::invalid(path, message))?;
        replace_environment(&mut scene, options)?;
        Ok(scene)
    }
}

/// A file's contents as they stand, with nothing added.
fn import(path: &Path, options: &LoadOptions) -> Result<Scene> {
    let extension = files::extension(path);
    let Some((_, load)) = IMPORTERS.iter().find(|(known, _)| *known == extension) else {
        std::fs::metadata(path).map_err(|error| Error::read(path, error))?;
        let known: Vec<&str> = IMPORTERS.iter().map(|(known, _)| *known).collect();
        let message = format!("not a scene file; weft reads .{}", known.join(", ."));
        return Err(Error::invalid(path, message));
    };
    let mut scene = load(path, options)?;
    scene.name = files::stem(path);
    Ok(scene)
}

fn check_totals(scene: &Scene) -> Result<(), String> {
    let parts = scene.groups.iter().flat_map(|group| &group.parts);
    limits::TRIANGLES.check(parts.map(Part::triangle_count).sum::<usize>())?;
    limits::INSTANCES.check(scene.instances.len())
}

fn replace_environment(scene: &mut Scene, options: &LoadOptions) -> Result<()> {
    if let Some(path) = &options.environment {
        let files = Files::default();
        scene.environment = Some(Environment::new(Rgb::ONE, Some(files.image(path)?)));
        files.record(scene);
    }
    Ok(())
}
