//! Saves the picture, or the view as a scene file.

use std::io::Write;
use std::path::Path;

use super::document::Document;
use crate::error::Result;
use crate::output::{Format, SaveOptions, write_file};
use crate::render::{Capture, Frame};
use crate::scene::{Camera, Scene};

/// Takes a still on the engine's thread, and hands it to another.
pub(super) type Delivery = Box<dyn FnOnce(Still) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Png,
    Exr,
    View,
}

impl FileKind {
    pub const ALL: [Self; 3] = [Self::Png, Self::Exr, Self::View];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Exr => "exr",
            Self::View => "toml",
        }
    }
}

/// The view at the moment when a still was asked for.
pub(super) struct Shot {
    scene: Scene,
    camera: Camera,
    options: SaveOptions,
}

impl Shot {
    pub fn of(document: &Document) -> Self {
        let scene = Some(document.scene.name.clone());
        let options = SaveOptions { scene, ..SaveOptions::for_look(&document.look) };
        Self { scene: document.scene.clone(), camera: document.camera().clone(), options }
    }

    pub fn capture(&self) -> Capture {
        self.options.capture([Format::Png, Format::Exr])
    }
}

/// A frame at full resolution, with all that it is a picture of.
pub(super) struct Still {
    pub frame: Frame,
    pub shot: Shot,
}

impl Still {
    pub fn scene_name(&self) -> &str {
        &self.shot.scene.name
    }

    /// A view that is to be moved elsewhere names its files by absolute paths.
    pub fn save(&self, kind: FileKind, path: &Path, will_move: bool) -> Result<()> {
        let (Shot { scene, camera, options }, frame) = (&self.shot, &self.frame);
        if kind != FileKind::View {
            return frame.save(path, options);
        }
        let destination = (!will_move).then_some(path);
        let text = scene.view_to_toml(camera, frame.settings(), frame.look(), destination)?;
        write_file(path, |file| file.write_all(text.as_bytes()))
    }
}
