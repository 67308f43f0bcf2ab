//! `weft._weft`: the library's public API, bound as thinly as it can be.
//!
//! What users see is the Python code in `python/weft`. It checks and converts their arguments, so
//! vectors and matrices arrive here as lists, and arrays as dense buffers of the right type.

mod assets;
mod configuration;
mod convert;
mod curves;
mod dlpack;
mod error;
mod frame;
mod lighting;
mod loading;
mod media;
mod motion;
mod objects;
mod process;
mod renderer;
mod scene;
mod stage;
mod video;
mod viewer;
mod viewpoint;
mod views;

use pyo3::prelude::*;

#[pymodule]
mod _weft {
    #[pymodule_export]
    use super::{
        assets::{Material, Mesh, Texture},
        curves::{Curves, Points},
        frame::{Frame, Layer},
        lighting::{Environment, Light, color_temperature},
        loading::load_scene,
        media::{Grid, Medium},
        motion::Trajectory,
        objects::{Model, Object},
        process::run_command_line,
        renderer::{Device, Renderer},
        scene::{Handle, Handles, Scene},
        stage::Plane,
        video::Video,
        viewer::Viewer,
        viewpoint::Camera,
        views::{load_cameras, save_views},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
