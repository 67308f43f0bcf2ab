//! Which frames an animation has, and what the scene looks like in each.

use clap::value_parser;

use super::range::{FRAME_LIMIT, FrameRange};
use crate::cli::options::parse;
use crate::cli::{Failure, Outcome};
use crate::{LoadOptions, Scene};

const USUAL_RATE: f64 = 24.0;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Animations and batches")]
#[command(group = clap::ArgGroup::new("motion").multiple(true).conflicts_with("save_at"))]
pub struct MotionOptions {
    /// Render these frames to numbered files: all, 0-47, 0-47:2 (every other) or 1,5,10-12
    #[arg(long, value_name = "RANGE", group = "motion")]
    frames: Option<FrameRange>,
    /// Frames a second: frame N shows the animation at N ÷ RATE seconds. A turntable plays the
    /// animation only if this is given [default: 24]
    #[arg(long, value_name = "RATE", value_parser = parse::positive, requires = "motion")]
    fps: Option<f64>,
    /// Turn the scene once about its vertical axis, in frames 0 to N-1
    #[arg(long, value_name = "N", group = "motion")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(FRAME_LIMIT)))]
    turntable: Option<u32>,
}

impl MotionOptions {
    pub fn is_moving(&self) -> bool {
        self.frames.is_some() || self.turntable.is_some()
    }

    /// Whether anything but the view changes from frame to frame.
    pub fn plays(&self) -> bool {
        self.fps.is_some() || (self.frames.is_some() && self.turntable.is_none())
    }

    /// An option that changes nothing in this scene, and why.
    pub fn unused(&self, scene: &Scene) -> Option<&'static str> {
        let is_unused =
            self.fps.is_some() && self.turntable.is_some() && scene.animation_names().is_empty();
        is_unused
            .then_some("--fps needs a scene with an animation; a turntable has no rate of its own")
    }

    fn rate(&self) -> f64 {
        self.fps.unwrap_or(USUAL_RATE)
    }

    /// Makes automatic framing leave room for the motion.
    pub fn apply(&self, options: &mut LoadOptions) {
        options.camera.frame_turntable = self.turntable.is_some();
        options.camera.frame_animation = self.plays();
    }

    /// The frames to render, where they do not depend on the scene. A still is `None`.
    pub fn known_frames(&self) -> Outcome<Option<Vec<Option<u32>>>> {
        Ok(match (&self.frames, self.turntable) {
            (None, None) => Some(vec![None]),
            (Some(FrameRange::These(frames)), Some(count)) if frames.last() >= Some(&count) => {
                let message = format!("--turntable {count} has only frames 0 to {}", count - 1);
                return Err(Failure::Usage(message));
            }
            (Some(FrameRange::These(frames)), _) => {
                Some(frames.iter().copied().map(Some).collect())
            }
            (_, Some(count)) => Some((0..count).map(Some).collect()),
            (Some(FrameRange::All), None) => None,
        })
    }

    /// The timeline of a scene that has just been loaded.
    pub fn timeline(&self, scene: &mut Scene) -> Outcome<Timeline> {
        let start = scene.time().unwrap_or(0.0);
        let length = match self.turntable {
            Some(count) => {
                // This fixes the axis, which must not depend on the frame that comes first.
                scene.turn(0.0)?;
                count
            }
            None if !self.is_moving() => 1,
            None if scene.animation_names().is_empty() => {
                let message = "the scene has no animation; --turntable N turns a still one";
                return Err(Failure::Usage(message.into()));
            }
            // Key times are single precision, so the last may lie a hair before its frame.
            None => (((scene.duration() - start) * self.rate() + 1e-2) as u32).saturating_add(1),
        };
        let frames = match self.known_frames()? {
            Some(frames) => frames,
            None if length <= FRAME_LIMIT => (0..length).map(Some).collect(),
            None => {
                let message = format!("the animation is past the limit of {FRAME_LIMIT} frames");
                return Err(Failure::Usage(message));
            }
        };
        if frames.last() >= Some(&Some(length))
            && let Some(file) = scene.stage.file.clone()
        {
            let last = length - 1;
            scene.warn(
                &*file,
                format!("the animation ends at frame {last}; later ones hold its pose"),
            );
        }
        Ok(Timeline { motion: self.clone(), start, length, frames })
    }
}

pub struct Timeline {
    motion: MotionOptions,
    /// The time of frame 0.
    start: f64,
    /// The frames of the whole motion, whichever of them are rendered.
    pub length: u32,
    pub frames: Vec<Option<u32>>,
}

impl Timeline {
    /// The result depends on the frame alone, not on those shown before.
    pub fn show(&self, frame: u32, scene: &mut Scene) -> Outcome {
        if self.motion.plays() {
            scene.pose(self.start + f64::from(frame) / self.motion.rate());
        }
        if let Some(count) = self.motion.turntable {
            scene.turn(360.0 * f64::from(frame) / f64::from(count))?;
        }
        Ok(())
    }
}
