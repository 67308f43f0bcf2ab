//! A progressive path tracer.

mod abi;
mod backend;
mod error;
mod prepare;
mod render;
mod scene;

pub use backend::{BackendKind, Device, Finding, diagnose};
pub use error::{Error, Place, Result, Warning};
pub use render::{Capture, Frame, Pass, Previews, Progress, Renderer, Schedule, Span, StopReason};
pub use scene::{
    Camera, CameraOptions, Crop, Denoiser, Ground, Limits, LoadOptions, Look, PixelFilter,
    ProjectionKind, Scene, Settings, Summary, UpAxis, View, ViewTransform,
};
