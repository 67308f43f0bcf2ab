//! The render loop: it keeps the trace stream fed, and hands snapshots to the post stream.
//!
//! `Tracing` and `PostStream` own the buffers that kernels use, and keep each alive for as long as
//! a stream may touch it. That is what lets them offer a safe interface to the loop.

mod budget;
mod camera_keys;
mod film;
mod follower;
mod frame;
mod frames;
mod guiding;
mod hits;
mod layer;
mod planner;
mod pose;
mod post;
mod progress;
mod renderer;
#[cfg(test)]
mod tests;
mod tracing;

pub use budget::MemoryUse;
pub(crate) use film::FilmState;
pub use frame::{Capture, Frame};
pub use frames::{Previews, Schedule};
pub use layer::{Element, Layer};
pub use post::{StageFrame, StagePlanes, StageResult, Temporal};
pub(crate) use progress::Earlier;
pub use progress::{Pass, Progress, Span, StopReason};
pub use renderer::Renderer;
