//! Where the scene is seen from.

use super::parse;
use crate::{LoadOptions, ProjectionKind};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraFlags {
    /// One of the file's cameras, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Frame the shapes as if the file had no camera
    #[arg(long, conflicts_with = "camera")]
    ignore_cameras: bool,
    /// Frame the shapes from this azimuth and elevation, in degrees
    #[arg(long, value_name = "AZ,EL", value_parser = parse::numbers::<2>)]
    #[arg(allow_hyphen_values = true, conflicts_with = "position")]
    angle: Option<[f64; 2]>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::numbers::<3>)]
    #[arg(allow_hyphen_values = true)]
    position: Option<[f64; 3]>,
    /// What it looks at and focuses on
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::numbers::<3>)]
    #[arg(allow_hyphen_values = true)]
    target: Option<[f64; 3]>,
    /// The direction that points up in the picture [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::numbers::<3>)]
    #[arg(allow_hyphen_values = true)]
    camera_up: Option<[f64; 3]>,
    /// The kind of camera
    #[arg(long, value_name = "KIND", ignore_case = true)]
    projection: Option<ProjectionKind>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = parse::positive)]
    fov: Option<f64>,
    /// The height of an orthographic view, in scene units
    #[arg(long, value_name = "HEIGHT", value_parser = parse::positive)]
    ortho_size: Option<f64>,
    /// The lens's radius in scene units, for depth of field
    #[arg(long, value_name = "RADIUS", value_parser = parse::not_negative)]
    aperture: Option<f64>,
    /// The depth that is sharp
    #[arg(long, value_name = "DISTANCE", value_parser = parse::positive)]
    focus_distance: Option<f64>,
}

impl CameraFlags {
    pub fn apply(&self, options: &mut LoadOptions) {
        options.ignore_cameras = self.ignore_cameras;
        let camera = &mut options.camera;
        camera.name = self.camera.clone();
        camera.angle = self.angle;
        camera.position = self.position;
        camera.target = self.target;
        camera.up = self.camera_up;
        camera.projection = self.projection;
        camera.fov = self.fov;
        camera.size = self.ortho_size;
        camera.aperture = self.aperture;
        camera.focus_distance = self.focus_distance;
    }
}
