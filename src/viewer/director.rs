//! Decides when the renderer starts again, and at which resolution.
//!
//! While the view changes, each film gets one sample a pixel at a resolution that holds the frame
//! rate, and the next begins as soon as its snapshot is safe; changes in between are taken together.
//! Once the view rests, the resolution rises to the full one, and only that film is refined.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::DVec2;

use super::document::{Change, Document};
use super::picture::Picture;
use super::resolution::{Resolution, area};
use super::saving::{Delivery, Shot, Still};
use crate::error::Result;
use crate::render::{Capture, Frame, Previews, Progress, Renderer};
use crate::scene::{Denoiser, Look};

/// The view is at rest after this long without a change.
const SETTLE: Duration = Duration::from_millis(120);
/// Previews of a film that is being refined: the most a second, and their largest share of the time.
const PREVIEW_RATE: f64 = 50.0;
const PREVIEW_SHARE: f64 = 0.25;

/// One film.
struct Take {
    generation: u64,
    scale: f64,
    /// The count of changes that it takes in.
    changes: u64,
    began: Instant,
    /// When the first change came that no earlier film shows; `None` once the view is at rest.
    changed: Option<Instant>,
    /// The seconds until its initial pass had run.
    traced: Option<f64>,
    shown: bool,
    /// Whether its depth was asked for, which is the last thing that a coarse film is needed for.
    probed: bool,
}

/// What a frame was asked for.
enum Purpose {
    Nothing,
    Depth { changes: u64 },
    Still(Box<Shot>, Delivery),
}

pub(super) struct Director {
    pub renderer: Renderer,
    pub progress: Progress,
    pub paused: bool,
    /// The seconds from the last change that was shown until its picture was on the host.
    pub latency: f64,
    resolution: Resolution,
    /// The films whose frames may still arrive, the present one last.
    takes: VecDeque<Take>,
    changes: u64,
    last_change: Instant,
    /// When the first change came that the present film lacks.
    outdated: Option<Instant>,
    scene_outdated: bool,
    preview_rate: f64,
    pictures: u64,
    asked: VecDeque<Purpose>,
    /// Those who wait for a frame at full resolution.
    wanted: Vec<Delivery>,
    /// The depths of the present view.
    depths: Option<Frame>,
}

impl Director {
    pub fn new(mut renderer: Renderer, on_gpu: bool) -> Result<Self> {
        renderer.set_previews(Previews::PerSecond(PREVIEW_RATE))?;
        Ok(Self {
            renderer,
            progress: Progress::default(),
            paused: false,
            latency: 0.0,
            resolution: Resolution::new(on_gpu),
            takes: VecDeque::new(),
            changes: 0,
            last_change: Instant::now(),
            outdated: Some(Instant::now()),
            scene_outdated: false,
            preview_rate: PREVIEW_RATE,
            pictures: 0,
            asked: VecDeque::new(),
            wanted: Vec::new(),
            depths: None,
        })
    }

    /// Goes on with a renderer that was built for another scene.
    pub fn replace_renderer(&mut self, mut renderer: Renderer) -> Result<()> {
        renderer.set_previews(Previews::PerSecond(self.preview_rate))?;
        self.renderer = renderer;
        self.takes.clear();
        for purpose in self.asked.drain(..) {
            if let Purpose::Still(_, deliver) = purpose {
                self.wanted.push(deliver);
            }
        }
        Ok(())
    }

    /// After a failure: no one is left waiting, and the next step starts afresh.
    pub fn give_up(&mut self) {
        self.wanted.clear();
        self.asked.iter_mut().for_each(|purpose| *purpose = Purpose::Nothing);
        self.takes.clear();
        self.outdated = Some(Instant::now());
    }

    pub fn note(&mut self, change: Change, document: &Document) -> Result<()> {
        match change {
            Change::Nothing => {}
            Change::Look => {
                // The real look goes first in any case, since its denoiser may be missing.
                self.renderer.set_look(&document.look)?;
                if !self.is_refining() {
                    self.renderer.set_look(&quick(&document.look))?;
                }
                self.renderer.hurry_preview();
            }
            Change::Limits if self.is_refining() && self.renderer.has_whole_film() => {
                self.renderer.set_limits(document.settings(1.0).limits)?;
            }
            Change::Limits | Change::View | Change::Scene => {
                self.scene_outdated |= change == Change::Scene;
                (self.changes, self.last_change) = (self.changes + 1, Instant::now());
                self.outdated.get_or_insert(self.last_change);
                self.depths = None;
            }
        }
        Ok(())
    }

    /// Has the picture delivered, as soon as there is one at full resolution.
    pub fn want_still(&mut self, deliver: Delivery) {
        self.wanted.push(deliver);
    }

    /// The depth of the surface at a point of the view, once the view has rested.
    pub fn depth_at(&self, at: DVec2) -> Option<f64> {
        let frame = self.depths.as_ref()?;
        let (width, height) = frame.size();
        let pixel = |share: f64, side: u32| ((share * f64::from(side)) as u32).min(side - 1);
        let index = pixel(at.y, height) * width + pixel(at.x, width);
        let [.., details] = frame.aov_planes();
        Some(f64::from(details[index as usize][3])).filter(|depth| *depth > 0.0)
    }

    /// Whether a change would be rendered now, rather than wait for the film before it.
    pub fn is_ready(&self) -> bool {
        let must_be_shown = |take: &Take| take.changed.is_some() && !take.shown;
        let is_safe = self.renderer.has_whole_film() && !self.renderer.owes_preview();
        !self.renderer.owes_capture() && (is_safe || !self.takes.back().is_some_and(must_be_shown))
    }

    /// Whether the present film is the view at rest and at full resolution.
    pub fn is_refining(&self) -> bool {
        let is_final = |take: &Take| take.scale == 1.0 && take.changed.is_none();
        self.outdated.is_none() && self.takes.back().is_some_and(is_final)
    }

    /// Whether nothing will happen until the next command.
    pub fn is_done(&self) -> bool {
        let is_over = self.paused || self.progress.stop_reason.is_some();
        let is_probed = self.takes.back().is_some_and(|take| take.probed);
        self.is_refining() && is_over && is_probed && self.renderer.is_idle()
    }

    /// Does what is due, and returns a new picture if one has arrived. It never waits.
    pub fn step(&mut self, document: &Document) -> Result<Option<Picture>> {
        self.renderer.hold(self.paused || !self.is_refining());
        self.progress = self.renderer.poll()?;
        if let Some(take) = self.takes.back_mut().filter(|_| self.renderer.has_whole_film()) {
            take.traced.get_or_insert_with(|| take.began.elapsed().as_secs_f64());
        }
        let picture = self.renderer.take_preview().and_then(|frame| self.present(frame));
        self.deliver_captures();
        if self.outdated.is_none() {
            self.advance(document)?;
        } else if self.is_ready() {
            self.begin(document, self.resolution.moving(area(document.size())))?;
        }
        if let Some(picture) = &picture {
            self.pace_previews(picture)?;
        }
        Ok(picture)
    }

    fn begin(&mut self, document: &Document, scale: f64) -> Result<()> {
        // A film that is cut short in its initial pass may still yield a frame, full of holes.
        self.takes.retain(|take| take.traced.is_some());
        if self.scene_outdated {
            self.renderer.set_scene(&document.scene)?;
            self.scene_outdated = false;
        }
        let is_final = scale == 1.0 && self.outdated.is_none();
        let look = if is_final { document.look.clone() } else { quick(&document.look) };
        let generation = self.renderer.set_view(document.camera(), &document.settings(scale))?;
        self.renderer.set_look(&look)?;
        self.takes.push_back(Take {
            generation,
            scale,
            changes: self.changes,
            began: Instant::now(),
            changed: self.outdated.take(),
            traced: None,
            shown: false,
            probed: false,
        });
        self.renderer.hold(self.paused || !is_final);
        self.progress = self.renderer.poll()?;
        Ok(())
    }

    /// Takes a view that rests towards its finished picture.
    fn advance(&mut self, document: &Document) -> Result<()> {
        let rests = self.last_change.elapsed() >= SETTLE;
        let Some(take) = self.takes.back_mut().filter(|take| take.shown && rests) else {
            return Ok(());
        };
        if !std::mem::replace(&mut take.probed, true) {
            self.renderer.request(Capture::DEPTH);
            self.asked.push_back(Purpose::Depth { changes: take.changes });
        }
        if take.scale < 1.0 {
            let finer = self.resolution.finer(take.scale, area(document.size()));
            return if self.renderer.owes_capture() { Ok(()) } else { self.begin(document, finer) };
        }
        if take.changed.take().is_some() {
            self.renderer.hold(self.paused);
            self.renderer.set_look(&document.look)?;
        }
        for deliver in self.wanted.drain(..) {
            let shot = Shot::of(document);
            self.renderer.request(shot.capture());
            self.asked.push_back(Purpose::Still(Box::new(shot), deliver));
        }
        Ok(())
    }

    fn present(&mut self, frame: Frame) -> Option<Picture> {
        self.takes.retain(|take| take.generation >= frame.origin.generation);
        let take =
            self.takes.front_mut().filter(|take| take.generation == frame.origin.generation)?;
        if !std::mem::replace(&mut take.shown, true)
            && let Some(changed) = take.changed
        {
            self.latency = changed.elapsed().as_secs_f64();
            // Tracing and post work overlap, so the slower of them sets the frame rate.
            let seconds = take.traced.unwrap_or(0.0).max(frame.latency());
            self.resolution.record(area(frame.size().into()), seconds);
        }
        self.pictures += 1;
        let is_full = take.scale == 1.0;
        Some(Picture { frame, number: self.pictures, changes: take.changes, is_full })
    }

    fn deliver_captures(&mut self) {
        while let Some(frame) = self.renderer.take_captured() {
            match self.asked.pop_front() {
                Some(Purpose::Depth { changes }) if changes == self.changes => {
                    self.depths = Some(frame);
                }
                Some(Purpose::Still(shot, deliver)) => deliver(Still { frame, shot: *shot }),
                _ => {}
            }
        }
    }

    /// A slow denoiser runs less often, so that it leaves the device to tracing.
    fn pace_previews(&mut self, picture: &Picture) -> Result<()> {
        let affordable = PREVIEW_SHARE / picture.frame.latency().max(1e-6);
        let rate = if self.is_refining() { affordable.min(PREVIEW_RATE) } else { PREVIEW_RATE };
        if !(0.8..1.25).contains(&(rate / self.preview_rate)) {
            self.preview_rate = rate;
            self.renderer.set_previews(Previews::PerSecond(rate))?;
        }
        Ok(())
    }
}

/// The look of a moving view. The AI denoisers are too slow for it, and set up anew for each size.
fn quick(look: &Look) -> Look {
    let is_slow = matches!(look.denoiser, Denoiser::Optix | Denoiser::Oidn);
    Look { denoiser: if is_slow { Denoiser::Filter } else { look.denoiser }, ..look.clone() }
}
