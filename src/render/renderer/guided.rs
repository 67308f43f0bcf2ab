//! Fitting the training of path guiding into a render.

use super::Renderer;
use crate::error::Result;
use crate::render::guiding::Advice;

/// No round of training begins after this share of a time limit. Each takes as long as all before it.
const TRAINING_SHARE: f64 = 0.15;

impl Renderer {
    /// Moves the training on, and returns whether the film's launches must wait for it.
    ///
    /// It follows the initial pass, so that a first picture is not held up.
    pub(super) fn awaits_guiding(&mut self) -> Result<bool> {
        if !self.planner.covers_frame() || self.planner.is_ending() {
            return Ok(false);
        }
        let limit = self.settings.limits.seconds.map(|limit| limit - self.earlier.seconds);
        let has_time = limit.is_none_or(|limit| self.seconds() < TRAINING_SHARE * limit);
        let advice = self.trainer.advance(&mut self.tracing, &self.settings, has_time)?;
        // One unguided sample of a hard picture is as noisy as many guided ones, so it is dropped.
        let traced = self.planner.latest().map_or(0, |report| report.traced);
        if advice == Advice::Guided
            && self.earlier.samples + traced <= self.settings.pixel_count().into()
        {
            self.tracing.empty_film(&self.goal);
            self.plan_film();
            (self.earlier.samples, self.earlier.non_finite_samples) = (0, 0);
        }
        Ok(advice == Advice::Wait)
    }
}
