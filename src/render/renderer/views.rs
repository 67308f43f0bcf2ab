//! Many views of one scene, several of them in flight together.
//!
//! Each launch ends in a tail, in which a few long paths hold an almost empty GPU. A small picture
//! is mostly tails, so other views, each with a film and streams of its own, fill them.

use std::collections::VecDeque;

use super::Renderer;
use super::submitting::SMALL_PIXELS;
use crate::error::Result;
use crate::render::{Capture, Frame};
use crate::scene::{Camera, Scene};

/// One view fills the tail of another's launch, while the host prepares a third.
const VIEWS_IN_FLIGHT: usize = 3;

/// A renderer, and the view that it is tracing.
struct Lane {
    /// `None` stands for the renderer that was asked.
    helper: Option<Renderer>,
    is_tracing: bool,
    /// The views that it has begun and not yet handed over.
    undelivered: usize,
}

struct Views<'a, Cameras> {
    renderer: &'a mut Renderer,
    lanes: Vec<Lane>,
    cameras: Cameras,
    capture: Capture,
    /// The lane of each view that has been begun, oldest first.
    order: VecDeque<usize>,
}

impl Renderer {
    /// Renders the scene from each of these cameras, with the present settings, look and stages, and
    /// gives the frames in that order. `scene` must be the scene that the renderer has.
    ///
    /// The frames are those that [`Renderer::set_camera`] and a render would give, but on a GPU small
    /// ones come much faster: several are traced at once, also while the caller works on the last.
    /// Their spans are not all in this renderer's timeline. The iterator ends after an error.
    pub fn render_views<'a, Cameras: IntoIterator<Item = Camera>>(
        &'a mut self,
        scene: &Scene,
        cameras: Cameras,
        capture: Capture,
    ) -> Result<impl Iterator<Item = Result<Frame>> + use<'a, Cameras>> {
        self.reserve(capture)?;
        let cameras = cameras.into_iter().fuse();
        // Views that shared the GPU would each get less of their time.
        let is_worthwhile = self.device.processor.is_gpu()
            && self.settings.pixel_count() <= SMALL_PIXELS
            && self.settings.limits.seconds.is_none();
        let most = cameras.size_hint().1.unwrap_or(usize::MAX).min(VIEWS_IN_FLIGHT);
        // Where memory is short, fewer helpers do the same work.
        let helpers =
            (1..most).map_while(|_| is_worthwhile.then(|| self.helper(scene, capture).ok())?);
        let lane = |helper| Lane { helper, is_tracing: false, undelivered: 0 };
        let lanes = [None].into_iter().chain(helpers.map(Some)).map(lane).collect();
        self.frames.captured.clear();
        let mut views =
            Some(Views { renderer: self, lanes, cameras, capture, order: VecDeque::new() });
        Ok(std::iter::from_fn(move || {
            let frame = views.as_mut()?.next_frame().transpose()?;
            views.take_if(|_| frame.is_err());
            Some(frame)
        }))
    }

    /// A renderer like this one, which shares its geometry and textures on the device.
    fn helper(&self, scene: &Scene, capture: Capture) -> Result<Self> {
        let tracing = self.tracing.sibling(scene, &self.settings)?;
        let mut helper = Self::build(&self.device, tracing, scene, &self.settings)?;
        helper.goal = self.goal;
        helper.frames.imitate(&self.frames);
        helper.reserve(capture)?;
        Ok(helper)
    }
}

impl<Cameras: Iterator<Item = Camera>> Views<'_, Cameras> {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        loop {
            (0..self.lanes.len()).try_for_each(|lane| self.tend(lane))?;
            let Some(&oldest) = self.order.front() else { return Ok(None) };
            let lane = &mut self.lanes[oldest];
            if let Some(frame) = lane.helper.as_mut().unwrap_or(self.renderer).take_captured() {
                lane.undelivered -= 1;
                self.order.pop_front();
                return Ok(Some(frame));
            }
            self.renderer.pause();
        }
    }

    /// Moves a lane on, to its next view as soon as the snapshot of the last is queued. Never waits.
    fn tend(&mut self, index: usize) -> Result<()> {
        let lane = &mut self.lanes[index];
        let renderer = lane.helper.as_mut().unwrap_or(self.renderer);
        if lane.undelivered > 0 && renderer.poll()?.stop_reason.is_some() && lane.is_tracing {
            lane.is_tracing = false;
            renderer.request(self.capture);
            renderer.poll()?;
        }
        if !lane.is_tracing
            && lane.undelivered < 2
            && renderer.frames.requests.is_empty()
            && let Some(camera) = self.cameras.next()
        {
            renderer.set_camera(&camera)?;
            renderer.poll()?;
            (lane.is_tracing, lane.undelivered) = (true, lane.undelivered + 1);
            self.order.push_back(index);
        }
        Ok(())
    }
}

impl<Cameras> Drop for Views<'_, Cameras> {
    /// Leaves no frame behind that the renderer's user would take for one of their own.
    fn drop(&mut self) {
        while self.renderer.frames.awaits_capture() && self.renderer.poll().is_ok() {
            self.renderer.pause();
        }
        self.renderer.frames.captured.clear();
    }
}
