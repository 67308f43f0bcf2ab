//! A progressive path tracer that denoises on a second stream while it traces.
//!
//! ```no_run
//! use weft::{BackendKind, Device, LoadOptions, Renderer, SaveOptions, Scene};
//!
//! let scene = Scene::load("model.glb", &LoadOptions::default())?;
//! let device = Device::open(BackendKind::Auto)?;
//! let frame = Renderer::new(&device, &scene, &scene.settings())?.render()?;
//! frame.save("model.png", &SaveOptions::default())?;
//! # Ok::<(), weft::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read a scene and choose its camera and lighting | [`Scene::load`], [`LoadOptions`] |
//! | Choose what renders | [`Device`], [`diagnose`] |
//! | Set the size, the sampling and when to stop | [`Settings`], [`Limits`] |
//! | Set the exposure, view transform and denoiser | [`Look`] |
//! | Show the picture as it grows | [`Renderer::poll`], [`Previews`] |
//! | Read pixels, or write PNG, JPEG and EXR | [`Frame`], [`Capture`], [`SaveOptions`] |
//! | Look around a scene, in a window or a browser | [`Viewer`], [`Server`] |
//! | Continue a render later, or share it among machines | [`Checkpoint`], [`Part`], [`Merged`] |
//! | Measure error and time | [`Comparison`], [`Renderer::take_timeline`], [`save_trace`] |
//!
//! Everything that can fail returns an [`Error`] that names the file, the place and the remedy.
//! `examples/render.rs` drives the loop itself, to report progress.

mod abi;
mod backend;
mod error;
mod output;
mod prepare;
mod render;
mod scene;
mod viewer;

pub use backend::{BackendKind, Device, Finding, StageFrame, StagePlanes, StageResult, diagnose};
pub use error::{Error, Place, Result, Warning};
pub use output::{
    Aov, Checkpoint, Comparison, Format, Merged, Part, SaveOptions, check_writable, save_trace,
    write_file,
};
pub use render::{
    Capture, Frame, Pass, Previews, Progress, Renderer, Schedule, Span, StopReason, frame_memory,
};
pub use scene::{
    Camera, CameraOptions, Crop, Denoiser, Ground, Limits, LoadOptions, Look, PixelFilter,
    ProjectionKind, Scene, Settings, Summary, UpAxis, View, ViewTransform,
};
#[cfg(feature = "window")]
pub use viewer::Desktop;
pub use viewer::{Benchmark, Server, Viewer};
