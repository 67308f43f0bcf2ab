//! How a scene is read and staged.

use std::path::{Path, PathBuf};

use super::camera::CameraFlags;
use super::parse;
use crate::cli::{Failure, Outcome};
use crate::{Ground, LoadOptions, Scene, UpAxis};

pub const SCENE_HELP: &str = "A .gltf, .glb, .obj, .ply, .stl, Mitsuba .xml or weft .toml file [default: the built-in scene]";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// The frame's size in pixels [default: the scene's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    size: Option<[u32; 2]>,
    /// Set a Mitsuba scene's parameter; repeatable
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = parse::assignment)]
    parameters: Vec<(String, String)>,
    /// An HDR or EXR environment map, in place of the scene's
    #[arg(long, value_name = "FILE")]
    env: Option<PathBuf>,
    /// Turn the environment about the vertical
    #[arg(long, value_name = "DEGREES", value_parser = parse::finite, allow_hyphen_values = true)]
    env_rotation: Option<f64>,
    /// Use the built-in studio, at a fixed exposure, in place of the file's lights
    #[arg(long)]
    ignore_lights: bool,
    /// The axis that points up in the file [default: z for STL and Blender's PLY, else y]
    #[arg(long, value_name = "AXIS", ignore_case = true, allow_hyphen_values = true)]
    up: Option<UpAxis>,
    /// Lay a floor at the lowest point
    #[arg(long, value_name = "KIND", ignore_case = true)]
    ground: Option<Ground>,
    /// One of a glTF file's scenes, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    gltf_scene: Option<String>,
    /// A material variant, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// An animation, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// Pose the animation at this moment
    #[arg(long, value_name = "SECONDS", value_parser = parse::finite, allow_hyphen_values = true)]
    pose: Option<f64>,
    #[command(flatten)]
    camera: CameraFlags,
}

impl SceneOptions {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.size = self.size;
        options.parameters = self.parameters.clone();
        options.environment = self.env.clone();
        options.environment_rotation = self.env_rotation;
        options.ignore_lights = self.ignore_lights;
        options.up = self.up;
        options.ground = self.ground;
        options.scene = self.gltf_scene.clone();
        options.variant = self.variant.clone();
        options.animation = self.animation.clone();
        options.time = self.pose;
        self.camera.apply(&mut options);
        options
    }

    /// With no path, the built-in scene.
    pub fn load(&self, path: Option<&Path>) -> Outcome<Scene> {
        Self::load_with(path, &self.load_options())
    }

    pub fn load_with(path: Option<&Path>, options: &LoadOptions) -> Outcome<Scene> {
        if path.is_none() && !options.parameters.is_empty() {
            return Err(Failure::Usage("-D needs a Mitsuba scene to set a parameter of".into()));
        }
        Ok(path.map_or_else(|| Scene::builtin_with(options), |path| Scene::load(path, options))?)
    }
}
