//! Files that a render leaves behind. Each is written whole or not at all.

mod aov;
mod checkpoint;
mod compare;
mod exr;
mod file;
mod jpeg;
mod metadata;
mod picture;
mod png;
mod trace;

pub use aov::Aov;
pub use checkpoint::{Checkpoint, Merged, Part};
pub(crate) use compare::Comparison;
pub(crate) use file::{check_writable, write_file};
pub use picture::{Format, SaveOptions};
pub use trace::save_trace;
