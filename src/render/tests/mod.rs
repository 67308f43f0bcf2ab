//! Tests that run the shaders: statistical ones on single functions, and scenes with a known answer.

#[macro_use]
mod backends;

// Tools.
mod chi_square;
mod sampling;
mod stage;
mod swatches;

mod brute_force;
mod direct_light;
mod filters;
mod furnace;
mod gltf_material;
mod invariance;
mod light_sampling;
mod lobes;
mod surfaces;
mod tracing;
