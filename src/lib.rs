//! A progressive path tracer.

mod error;
mod scene;

pub use error::{Error, Place, Result, Warning};
pub use scene::{
    Camera, Crop, Denoiser, Limits, LoadOptions, Look, PixelFilter, Scene, Settings, ViewTransform,
};
