//! What a viewer needs of a renderer, beyond what a render to files does.

use super::Renderer;
use crate::error::Result;
use crate::scene::{Camera, Settings};

impl Renderer {
    /// Starts again with another camera and other settings, in one restart. Returns the number by
    /// which the new film's frames are known.
    pub(crate) fn set_view(&mut self, camera: &Camera, settings: &Settings) -> Result<u64> {
        self.camera = camera.clone();
        self.set_settings(settings)?;
        Ok(self.generation)
    }

    /// While held, nothing is traced past the initial pass, and no rendering time passes. Frames
    /// are still made.
    pub(crate) fn hold(&mut self, held: bool) {
        self.held = held;
        if !held
            && self.planner.stop_reason().is_none()
            && let Some(seconds) = self.stopped_after.take()
        {
            self.began = Some(self.tracing.now() - seconds);
        }
    }

    /// Stops the clock once a held renderer's last launch has run.
    pub(super) fn note_hold(&mut self) {
        if self.held && self.planner.covers_frame() && self.planner.queued() == 0 {
            self.stopped_after = Some(self.seconds());
        }
    }

    /// Whether the initial pass has run, so that a restart spoils no snapshot of this film.
    pub(crate) fn has_whole_film(&self) -> bool {
        self.planner.has_whole_film()
    }

    /// Whether a preview is still to be started, for the film or the look as they are now.
    pub(crate) fn owes_preview(&self) -> bool {
        self.frames.outdated
    }

    /// Whether a frame that was asked for is still to be started.
    pub(crate) fn owes_capture(&self) -> bool {
        !self.frames.requests.is_empty()
    }

    /// Makes the next preview due at once.
    pub(crate) fn hurry_preview(&mut self) {
        self.frames.hurry_preview();
    }
}
