//! All that a front end shows besides the picture. The page gets it as JSON.

use serde::Serialize;

use super::document::Document;
use super::figures::Figures;
use crate::render::Schedule;
use crate::scene::{Look, Projection};

/// More warnings than this are only counted.
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct State {
    /// How many commands it takes in.
    pub commands: u64,
    pub scene: Outline,
    pub controls: Controls,
    pub figures: Figures,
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

/// What the scene offers.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Outline {
    pub name: String,
    pub cameras: Vec<String>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    pub duration: f64,
    /// Gives the lens's sliders their range.
    pub diameter: f64,
    pub has_environment: bool,
    /// The name of the map that the user chose.
    pub environment: Option<String>,
    pub warnings: Vec<String>,
    pub warning_count: usize,
}

/// The present value of all that can be edited.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Controls {
    #[serde(flatten)]
    pub look: Look,
    pub noise: f64,
    pub samples: Option<u32>,
    pub depth: u32,
    pub resolution: f64,
    /// The size of the view, and so the picture's aspect.
    pub size: [u32; 2],
    /// `None` unless the camera has perspective.
    pub fov: Option<f64>,
    pub aperture: f64,
    pub focus: f64,
    pub rotation: f64,
    pub camera: Option<usize>,
    pub variant: Option<usize>,
    pub animation: Option<usize>,
    pub time: f64,
    pub schedule: Schedule,
    pub paused: bool,
    pub playing: bool,
}

impl Outline {
    pub fn of(document: &Document) -> Self {
        let scene = &document.scene;
        let label = |(index, name): (usize, &str)| match name {
            "" => format!("Number {index}"),
            _ => name.to_owned(),
        };
        let labels = |names: Vec<&str>| names.into_iter().enumerate().map(label).collect();
        let map = scene.stage.options.environment.as_ref().and_then(|path| path.file_name());
        Self {
            name: scene.name.clone(),
            cameras: labels(scene.camera_names()),
            variants: labels(scene.variant_names()),
            animations: labels(scene.animation_names()),
            duration: scene.duration(),
            diameter: document.navigator.diameter(),
            has_environment: scene.environment.is_some(),
            environment: map.map(|name| name.display().to_string()),
            warnings: scene.warnings.iter().take(MOST_WARNINGS).map(ToString::to_string).collect(),
            warning_count: scene.warnings.len(),
        }
    }
}

impl Controls {
    pub fn of(document: &Document, schedule: Schedule, paused: bool, playing: bool) -> Self {
        let (scene, camera, settings) =
            (&document.scene, document.camera(), document.settings(1.0));
        let index = |names: Vec<&str>, name| names.iter().position(|each| Some(*each) == name);
        let slope = camera.half_extent(settings.width, settings.height).y;
        let has_fov = matches!(camera.projection, Projection::Perspective { .. });
        Self {
            look: document.look.clone(),
            noise: settings.limits.noise.unwrap_or(0.0).into(),
            samples: settings.limits.samples,
            depth: settings.max_depth,
            resolution: document.resolution,
            size: document.navigator.size,
            fov: has_fov.then(|| 2.0 * slope.atan().to_degrees()),
            aperture: camera.aperture,
            focus: camera.focus_distance,
            rotation: scene.environment_rotation().rem_euclid(360.0),
            camera: document.chosen_camera,
            variant: index(scene.variant_names(), scene.variant()),
            animation: index(scene.animation_names(), scene.animation()),
            time: scene.time().unwrap_or(0.0),
            schedule,
            paused,
            playing,
        }
    }
}
