//! Decides when the renderer starts again, and with what kind of film.
//!
//! While the view changes, each film gets one sample a pixel at a resolution that holds the frame
//! rate, and the next begins as soon as its snapshot is safe; changes in between are taken together.
//! Once the view rests, one film finds its depths. Then the resolution rises to the full one, and
//! only that last film is refined.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::captures::Captures;
use super::depth_map::DepthMap;
use super::document::{Change, Document};
use super::picture::Picture;
use super::resolution::{Resolution, area};
use crate::{Denoiser, Frame, Look, Previews, Progress, Renderer, Result, Temporal};

/// The view is at rest after this long without a change.
const SETTLE: Duration = Duration::from_millis(120);
/// The most previews a second, and the largest share of the time that they take from refining.
const PREVIEW_RATE: f64 = 50.0;
const PREVIEW_SHARE: f64 = 0.25;

/// What a film is for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is the first to show the changes that began at this instant.
    Moving(Instant),
    /// It is never shown, and yields a [`DepthMap`].
    Depths,
    /// It shows a view at rest sooner than the full resolution could.
    Coarse,
    /// It has the full resolution, and is refined.
    Final,
}

/// What the renderer traces between two restarts.
struct Film {
    role: Role,
    generation: u64,
    /// The count of changes that it takes in.
    changes: u64,
    is_full: bool,
    began: Instant,
    /// The seconds until its initial pass had run.
    traced: Option<f64>,
    /// Whether it has been shown or, if it is for depths, those have been asked for.
    has_served: bool,
}

pub(super) struct RestartScheduler {
    pub renderer: Renderer,
    pub captures: Captures,
    pub progress: Progress,
    pub paused: bool,
    /// The seconds from the last change that was shown until its picture was on the host.
    pub latency: f64,
    /// Counts the changes that have made the film start again.
    pub changes: u64,
    /// What that count was after the last change that may have moved something in the picture.
    pub moved: u64,
    resolution: Resolution,
    /// The share of the view's width and height that the newest film for showing has.
    scale: f64,
    /// The films whose frames may still arrive, the present one last.
    films: VecDeque<Film>,
    last_change: Instant,
    /// When the first change came that no film for showing has taken in.
    outdated: Option<Instant>,
    scene_outdated: bool,
    preview_rate: f64,
    pictures: u64,
}

impl RestartScheduler {
    pub fn new(renderer: Renderer, on_gpu: bool) -> Self {
        Self {
            renderer,
            captures: Captures::default(),
            progress: Progress::default(),
            paused: false,
            latency: 0.0,
            changes: 0,
            moved: 0,
            resolution: Resolution::new(on_gpu),
            scale: 1.0,
            films: VecDeque::new(),
            last_change: Instant::now(),
            outdated: Some(Instant::now()),
            scene_outdated: false,
            preview_rate: PREVIEW_RATE,
            pictures: 0,
        }
    }

    /// Goes on with a renderer that was built for another scene.
    pub fn replace_renderer(&mut self, renderer: Renderer) {
        self.renderer = renderer;
        self.films.clear();
        self.captures.start_over();
    }

    /// After a failure, leaves no one waiting and has the next step start afresh.
    pub fn give_up(&mut self) {
        self.captures.abandon();
        self.films.clear();
        self.outdated = Some(Instant::now());
    }

    /// Passes a change on to the present film if that can take it, and else plans a restart.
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
            Change::Limits | Change::View | Change::Shading | Change::Scene => {
                self.scene_outdated |= matches!(change, Change::Shading | Change::Scene);
                (self.changes, self.last_change) = (self.changes + 1, Instant::now());
                if change != Change::Shading {
                    self.moved = self.changes;
                }
                self.outdated.get_or_insert(self.last_change);
            }
        }
        Ok(())
    }

    /// Whether the present film may end, so that a change would be rendered now.
    pub fn is_ready(&self) -> bool {
        let may_end = |film: &Film| match film.role {
            _ if film.has_served => true,
            Role::Moving(_) => self.renderer.has_whole_film() && !self.renderer.owes_preview(),
            Role::Depths => !self.captures.wants_depths,
            Role::Coarse | Role::Final => true,
        };
        !self.renderer.owes_capture() && self.films.back().is_none_or(may_end)
    }

    /// Whether the present film is the view at rest and at full resolution.
    pub fn is_refining(&self) -> bool {
        self.outdated.is_none() && self.films.back().is_some_and(|film| film.role == Role::Final)
    }

    /// Whether nothing will happen until the next command.
    pub fn is_done(&self) -> bool {
        let is_over = self.paused || self.progress.stop_reason.is_some();
        self.is_refining() && is_over && self.renderer.is_idle() && !self.captures.wants_still()
    }

    /// Does what is due, and returns a new picture if one has arrived. It never waits.
    pub fn step(&mut self, document: &Document) -> Result<Option<Picture>> {
        self.poll()?;
        let picture = self.renderer.take_preview().and_then(|frame| self.present(frame));
        self.captures.deliver(&mut self.renderer);
        self.request_captures(document);
        if let Some((role, scale)) = self.next_film(area(document.size())) {
            self.begin(document, role, scale)?;
        } else if let Some(picture) = picture.as_ref().filter(|_| self.is_refining()) {
            self.pace_previews(picture)?;
        }
        Ok(picture)
    }

    fn poll(&mut self) -> Result<()> {
        self.renderer.hold(self.paused || !self.is_refining());
        self.progress = self.renderer.poll()?;
        if let Some(film) = self.films.back_mut().filter(|_| self.renderer.has_whole_film()) {
            film.traced.get_or_insert_with(|| film.began.elapsed().as_secs_f64());
        }
        Ok(())
    }

    /// The role and the scale of the film that should begin now, in a view of this many pixels.
    fn next_film(&self, pixels: f64) -> Option<(Role, f64)> {
        if !self.is_ready() {
            return None;
        } else if self.captures.wants_depths && !self.captures.awaits_depths() {
            return Some((Role::Depths, 1.0));
        } else if let Some(changed) = self.outdated {
            return Some((Role::Moving(changed), self.resolution.moving(pixels)));
        }
        match self.films.back().filter(|film| film.has_served)?.role {
            Role::Moving(_) => {
                (self.last_change.elapsed() >= SETTLE).then_some((Role::Depths, 1.0))
            }
            Role::Depths | Role::Coarse => {
                let scale = self.resolution.finer(self.scale, pixels);
                Some((if scale < 1.0 { Role::Coarse } else { Role::Final }, scale))
            }
            Role::Final => None,
        }
    }

    fn begin(&mut self, document: &Document, role: Role, scale: f64) -> Result<()> {
        // A film that is cut short in its initial pass may still yield a frame, full of holes.
        self.films.retain(|film| film.traced.is_some() && film.role != Role::Depths);
        self.renderer.set_temporal(Temporal::Previews);
        if self.scene_outdated {
            self.renderer.set_scene(&document.scene)?;
            self.scene_outdated = false;
        }
        let (mut camera, mut settings) = (document.camera().clone(), document.settings(scale));
        let previews = if role == Role::Depths {
            DepthMap::adapt(&mut camera, &mut settings);
            Previews::Off
        } else {
            (self.outdated, self.scale, self.preview_rate) = (None, scale, PREVIEW_RATE);
            Previews::PerSecond(PREVIEW_RATE)
        };
        if role != Role::Final {
            // History needs new noise in each frame. The last film is the one that a file would get.
            settings.seed = settings.seed.wrapping_add(self.pictures + 1);
        }
        let generation = self.renderer.set_view(&camera, &settings)?;
        let look = if role == Role::Final { document.look.clone() } else { quick(&document.look) };
        self.renderer.set_look(&look)?;
        self.renderer.set_previews(previews)?;
        self.films.push_back(Film {
            role,
            generation,
            changes: self.changes,
            is_full: scale == 1.0,
            began: Instant::now(),
            traced: None,
            has_served: false,
        });
        self.poll()
    }

    fn request_captures(&mut self, document: &Document) {
        let is_refining = self.is_refining();
        let Some(film) = self.films.back_mut().filter(|film| film.traced.is_some()) else { return };
        if film.role == Role::Depths && !std::mem::replace(&mut film.has_served, true) {
            self.captures.request_depths(&mut self.renderer, film.changes);
        } else if is_refining {
            self.captures.request_stills(&mut self.renderer, document);
        }
    }

    fn present(&mut self, frame: Frame) -> Option<Picture> {
        let generation = frame.origin.generation;
        self.films.retain(|film| film.generation >= generation);
        let film = self.films.front_mut().filter(|film| film.generation == generation)?;
        if !std::mem::replace(&mut film.has_served, true)
            && let Role::Moving(changed) = film.role
        {
            self.latency = changed.elapsed().as_secs_f64();
            // Where post work holds up tracing, `traced` includes the wait for the last frame's.
            // Elsewhere the two overlap. Either way the longer time sets the frame rate.
            let seconds = film.traced.unwrap_or(0.0).max(frame.latency());
            self.resolution.record(area(frame.size().into()), seconds);
        }
        let (changes, is_full) = (film.changes, film.is_full);
        let number = self.next_picture_number();
        Some(Picture { frame: frame.into(), outline: None, number, changes, is_full })
    }

    pub fn next_picture_number(&mut self) -> u64 {
        self.pictures += 1;
        self.pictures
    }

    /// Makes a slow denoiser run less often, so that it leaves the device to tracing.
    fn pace_previews(&mut self, picture: &Picture) -> Result<()> {
        let rate = (PREVIEW_SHARE / picture.frame.latency().max(1e-6)).min(PREVIEW_RATE);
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
