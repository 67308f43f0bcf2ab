//! Small pictures that the host does not wait for, several of them in flight together.

use super::Renderer;
use crate::error::{Error, Result};
use crate::render::film::single_launch_paths;
use crate::render::follower::{Follower, Intervals};
use crate::render::guiding::needs_trial;
use crate::render::{Capture, Frame};

/// Pictures of up to this many pixels are too small to fill a GPU.
pub(super) const SMALL_PIXELS: u32 = 1 << 19;
/// All but one of these share a GPU, while the host prepares another.
const PICTURES_IN_FLIGHT: usize = 7;

impl Renderer {
    /// Queues a whole picture of the present scene, camera, settings and look, and returns its frame
    /// while the device still works on it. All of those may be changed at once, for the next picture.
    /// The renderer's own film is left as it is. With seven pictures in flight, this waits for the first.
    ///
    /// The frame is the one that a render would give. Its slices and statistics wait for it, and its
    /// layers can be [ordered on a stream](crate::Layer::order_stream).
    ///
    /// Gives `None` for a picture that must be rendered in the usual way: one that is large, would take
    /// over about 50 ms, or finds no memory; and one with adaptive sampling, a time limit, guiding,
    /// stages or earlier frames to blend with.
    pub fn submit(&mut self, capture: Capture) -> Result<Option<Frame>> {
        self.poll_followers()?;
        let order = self.frames.order_for_follower(capture);
        let Some(order) = order.filter(|_| self.is_one_short_launch()) else { return Ok(None) };
        let submitted = self.take_follower().and_then(|follower| {
            let others = self.followers.iter().filter(|other| !other.is_idle()).count() as u32;
            let frame =
                follower.submit(&self.tracing, &self.goal, &order, self.origin(), others)?;
            self.followers.push_back(follower);
            Ok(frame)
        });
        match submitted {
            Err(Error::OutOfGpuMemory { .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    fn is_one_short_launch(&self) -> bool {
        let (settings, pace) = (&self.settings, self.pace_of(super::LONG_LAUNCH_SECONDS));
        let most_paths = self.planner.paths_for(pace.seconds, &pace);
        settings.pixel_count() <= SMALL_PIXELS
            && !needs_trial(settings)
            && single_launch_paths(settings).is_some_and(|paths| paths <= most_paths)
    }

    /// An idle follower that suits the present settings. One is added only while all are busy.
    fn take_follower(&mut self) -> Result<Follower> {
        let mut idle = self.followers.iter().position(Follower::is_idle);
        if idle.is_none() && self.followers.len() == PICTURES_IN_FLIGHT {
            self.followers[0].finish();
            self.poll_followers()?;
            idle = Some(0);
        }
        let idle = idle.and_then(|at| self.followers.remove(at));
        let suitable = idle.filter(|follower| follower.suits(&self.tracing, &self.settings));
        suitable.map_or_else(|| Follower::new(&self.tracing, &self.settings), Ok)
    }

    /// Learns from the pictures that followers have finished. Never waits.
    pub(super) fn poll_followers(&mut self) -> Result<()> {
        let mut has_met_busy = false;
        for follower in &self.followers {
            // Later pictures seldom end sooner, and each question is a call to the driver.
            if has_met_busy && !follower.is_idle() {
                continue;
            }
            if let Some(Intervals { paths, trace, post }) = follower.poll(&self.tracing)? {
                self.planner.learn_rate(paths as f64, trace.end - trace.start);
                self.history.add_trace_span("initial", trace, Some(0));
                self.history.add_span("post", false, post);
            }
            has_met_busy |= !follower.is_idle();
        }
        Ok(())
    }
}
