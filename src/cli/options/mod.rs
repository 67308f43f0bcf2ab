//! Groups of options that several subcommands share. Each is a heading in `--help`.

mod camera;
mod device;
mod look;
mod output;
pub mod parse;
mod sampling;
mod scene;
mod viewer;

pub use device::DeviceOptions;
pub use look::LookOptions;
pub use output::{EncodingOptions, Outputs};
pub use sampling::SamplingOptions;
pub use scene::{SCENE_HELP, SceneOptions};
pub use viewer::ViewerOptions;
