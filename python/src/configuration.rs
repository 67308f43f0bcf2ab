//! A renderer's settings and look: those of its scene, with some fields overridden.

use serde_json::{Map, Value};
use weft::{Denoiser, Look, Settings};

use crate::convert::overlay;
use crate::error::{Exception, Result};

/// A scene's settings and look, with the fields replaced that `overrides`, a JSON object, names.
pub fn configure(scene: &weft::Scene, overrides: &str) -> Result<(Settings, Look)> {
    let overrides: Map<String, Value> =
        serde_json::from_str(overrides).map_err(Exception::setting)?;
    let mut look = scene.look();
    // As in an EXR file, radiance is denoised only on request.
    if look.denoiser == Denoiser::Auto {
        look.denoiser = Denoiser::Off;
    }
    let settings = overlay(&scene.settings(), &overrides)?;
    settings.validate()?;
    Ok((settings, overlay(&look, &overrides)?))
}

/// The last result of [`configure`], which a loop asks for again at each step.
#[derive(Default)]
pub struct LastConfiguration(Option<Entry>);

struct Entry {
    of_scene: (Settings, Look),
    overrides: String,
    result: (Settings, Look),
}

impl LastConfiguration {
    pub fn configure(&mut self, scene: &weft::Scene, overrides: &str) -> Result<(Settings, Look)> {
        let of_scene = (scene.settings(), scene.look());
        self.0.take_if(|last| last.of_scene != of_scene || last.overrides != overrides);
        if let Some(last) = &self.0 {
            return Ok(last.result.clone());
        }
        let result = configure(scene, overrides)?;
        self.0 = Some(Entry { of_scene, overrides: overrides.into(), result: result.clone() });
        Ok(result)
    }
}
