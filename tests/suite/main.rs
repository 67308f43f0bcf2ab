//! Tests of the library and the command line as users meet them.

mod adaptive;
mod api;
mod backends;
mod checkpoint;
mod command;
mod command_line;
mod compare;
mod compatibility;
mod datasets;
mod determinism;
#[cfg(target_os = "linux")]
mod devices;
mod editing;
mod general_kernels;
mod guiding;
mod hits;
mod import_order;
mod inputs;
mod lanes;
mod layers;
mod lifetime;
mod long_runs;
mod motion;
mod outputs;
mod pbrt;
mod post;
mod previews;
mod profiling;
mod running;
mod safety;
mod series;
mod slurm;
mod staging;
mod usage;
mod video;
mod views;
