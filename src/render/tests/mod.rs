//! Tests that run the shaders: statistical ones on single functions, and scenes with a known answer.

#[macro_use]
mod backends;

// Tools.
mod chi_square;
mod sampling;
mod stage;
mod swatches;

mod background;
mod brute_force;
mod curves;
mod direct_light;
mod filters;
mod furnace;
mod glass_shadows;
mod gltf_material;
mod grids;
mod guiding;
mod hair;
mod invariance;
mod lamps;
mod light_sampling;
mod lobes;
mod media;
mod modelled;
mod motion;
mod phase;
mod sampler;
mod scattering;
mod subsurface;
mod surfaces;
mod texture_graphs;
mod tracing;
mod transmission;
