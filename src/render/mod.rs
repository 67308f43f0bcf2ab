//! The render loop: it keeps the trace stream fed, and hands snapshots to the post stream.

mod frame;
mod frames;
mod planner;
mod progress;
mod renderer;
#[cfg(test)]
mod tests;

pub use frame::{Capture, Frame};
pub use frames::{Previews, Schedule};
pub(crate) use progress::Earlier;
pub use progress::{Pass, Progress, Span, StopReason};
pub use renderer::Renderer;
