//! One exposure for all frames of an animation.

use super::plan::Take;
use crate::cli::Outcome;
use crate::{Denoiser, Limits, Renderer};

/// How many moments are metered, the longer side of their pictures, and their samples a pixel.
const MOMENTS: u32 = 5;
const SIDE: u32 = 128;
const SAMPLES: u32 = 16;

/// Replaces metering by the median of small pictures from all over the motion. They are the same
/// whichever frames are rendered, so frames from other runs and machines match.
///
/// This leaves the renderer with another scene and other settings.
pub fn hold(take: &mut Take, renderer: &mut Renderer) -> Outcome {
    let mut look = take.scene.look();
    if !look.auto_exposure || take.shots[0].frame.is_none() {
        return Ok(());
    }
    let mut settings = take.settings.clone();
    let shrink = settings.width.max(settings.height).div_ceil(SIDE);
    settings.width = settings.width.div_ceil(shrink);
    settings.height = settings.height.div_ceil(shrink);
    (settings.crop, settings.limits) = (None, Limits::uniform(SAMPLES));
    renderer.set_settings(&settings)?;
    let mut plain = look.clone();
    plain.denoiser = Denoiser::Off;
    renderer.set_look(&plain)?;

    let mut readings = Vec::new();
    for moment in 0..MOMENTS {
        let share = (f64::from(moment) + 0.5) / f64::from(MOMENTS);
        take.timeline.show((share * f64::from(take.timeline.length)) as u32, &mut take.scene)?;
        renderer.set_scene(&take.scene)?;
        readings.push(renderer.render()?.exposure());
    }
    readings.sort_by(f32::total_cmp);
    (look.exposure, look.auto_exposure) = (readings[readings.len() / 2], false);
    take.scene.set_look(&look);
    Ok(())
}
