//! All that a front end shows besides the picture. The page gets it as JSON.

use serde::Serialize;

use super::figures::Figures;
use super::form::Section;
use crate::scene::{Scene, View};

/// More warnings than this are only counted.
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct State {
    /// How many commands it takes in.
    pub commands: u64,
    /// The scene's.
    pub name: String,
    /// The view's width and height.
    pub size: [u32; 2],
    pub view: View,
    pub paused: bool,
    pub playing: bool,
    pub form: Vec<Section>,
    pub figures: Figures,
    pub warnings: Vec<String>,
    /// It stays until it is dismissed, or a scene has loaded.
    pub error: Option<String>,
    pub notice: Option<Notice>,
}

/// A message that is shown for a moment, each time that its number changes.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Notice {
    pub number: u64,
    pub text: String,
}

pub(super) fn warnings(scene: &Scene) -> Vec<String> {
    let (listed, rest) = scene.warnings.split_at(scene.warnings.len().min(MOST_WARNINGS));
    let more = (!rest.is_empty()).then(|| format!("{} more; `weft info` lists all", rest.len()));
    listed.iter().map(ToString::to_string).chain(more).collect()
}
