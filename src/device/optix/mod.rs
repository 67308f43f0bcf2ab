//! The optix backend: NVIDIA's traversal, on RT cores where the GPU has them.

mod accel;
mod builder;
mod context;
mod denoiser;
mod motion;
mod pipeline;
mod quota;

use std::sync::Arc;

use builder::Method;
pub(crate) use context::Context;
pub(crate) use denoiser::OptixDenoiser;
use pipeline::OptixPrograms;

use super::{Acceleration, Backend, Earlier, Programs, Variant};
use crate::abi;
use crate::error::Result;
use crate::prepare::{BlockData, Placement};

/// Curves and points are custom primitives. So are quadrics, unless they are so few that the
/// ray-generation program tests them.
fn has_custom_primitives(features: u32) -> bool {
    features & (abi::FEATURE_QUADRICS | abi::FEATURE_FEW_QUADRICS) == abi::FEATURE_QUADRICS
        || features & abi::FEATURE_CURVES != 0
}

/// Triangles and custom primitives cannot share a structure, so even one block may need two levels.
fn has_two_levels(features: u32) -> bool {
    features & abi::FEATURE_INSTANCES != 0 || has_custom_primitives(features)
}

/// Whatever moves or deforms is an instance. A moving camera or light is no concern of OptiX's.
fn has_moving_shapes(variant: Variant) -> bool {
    variant.blurs() && variant.may_meet(|features| features & abi::FEATURE_INSTANCES != 0)
}

pub(super) struct OptixBackend {
    pub context: Arc<Context>,
    /// Whether its programs reorder threads by their hits.
    pub reorders: bool,
}

impl Backend for OptixBackend {
    fn accelerate_block(
        &self,
        block: &BlockData,
        uploaded: &abi::Block,
        earlier: Option<Earlier>,
    ) -> Result<Acceleration> {
        accel::over_block(&self.context, block, uploaded, earlier)
    }

    fn accelerate_scene(
        &self,
        blocks: &[&Acceleration],
        placements: &[Placement],
        features: u32,
        earlier: Option<&Acceleration>,
    ) -> Result<Acceleration> {
        let method = if earlier.is_some() { Method::Quick } else { Method::Compacted };
        accel::over_scene(&self.context, blocks, placements, has_two_levels(features), method)
    }

    fn compile(&self, variant: Variant) -> Result<Arc<dyn Programs>> {
        Ok(Arc::new(OptixPrograms::compile(&self.context, variant, self.reorders)?))
    }
}
