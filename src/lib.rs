//! A progressive path tracer.

mod error;
mod scene;

pub use error::{Error, Place, Result, Warning};
pub use scene::{
    Camera, CameraOptions, Crop, Denoiser, Ground, Limits, LoadOptions, Look, PixelFilter,
    ProjectionKind, Scene, Settings, Summary, UpAxis, ViewTransform,
};
