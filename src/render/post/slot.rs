//! Room for one snapshot on its way to the host.

use glam::{Vec2, Vec4};

use super::Planes;
use super::temporal::Blend;
use super::workspace::{Plane, Workspace};
use crate::abi;
use crate::device::{Clock, Event, Interval, Mailbox, Processor, Stream, nvtx};
use crate::error::Result;
use crate::render::tracing::Tracing;
use crate::scene::Denoiser;

/// Events are made beforehand for weft's own stages and a few of the user's.
const EXPECTED_STAGES: usize = 8;

pub(super) struct Slot {
    pub capacity: usize,
    planes: [Plane; 4],
    cover: Plane,
    backdrop: Plane,
    /// A copy of the film, once a frame has asked for one.
    pub film: Plane,
    /// The ground truth, likewise.
    pub hits: Plane,
    /// The planes, as the present frame uses them.
    pub view: abi::SnapshotView,
    /// The frame's own plane for the 8-bit display, if kernels can write there.
    pub display: Option<abi::Address>,
    /// The frame's own plane for the picture with no alpha, or null.
    pub rgb: abi::Address,
    pub denoiser: Denoiser,
    /// Present if the frame is blended with earlier ones.
    pub blend: Option<Blend>,
    /// The frame's exposure, unless the device meters it and writes it to `stops`.
    pub fixed_stops: Option<f32>,
    pub stops: Mailbox<f32>,
    /// The base-2 logarithms of the ends of the view's scale, if the device chooses them.
    pub scale: Mailbox<[f32; 2]>,
    pub marks: Marks,
}

impl Slot {
    pub fn new(workspace: &Workspace, is_timed: bool) -> Result<Self> {
        let processor = &workspace.processor;
        let (events, stages) = Default::default();
        let mut marks = Marks { processor: processor.clone(), is_timed, events, stages };
        if is_timed {
            (0..EXPECTED_STAGES).try_for_each(|_| marks.add_events())?;
        }
        Ok(Self {
            capacity: workspace.capacity,
            planes: Default::default(),
            cover: Plane::default(),
            backdrop: Plane::default(),
            film: Plane::default(),
            hits: Plane::default(),
            view: abi::SnapshotView::default(),
            display: None,
            rgb: 0,
            denoiser: Denoiser::Off,
            blend: None,
            fixed_stops: Some(0.0),
            stops: Mailbox::new(processor, "a snapshot")?,
            scale: Mailbox::new(processor, "a snapshot")?,
            marks,
        })
    }

    /// Makes room for a snapshot of the film as it is set up now.
    pub fn arrange(
        &mut self,
        workspace: &Workspace,
        tracing: &Tracing,
        wanted: Planes<bool>,
    ) -> Result<()> {
        for plane in &mut self.planes {
            workspace.provide::<Vec4>(plane, "a snapshot")?;
        }
        workspace.provide::<f32>(&mut self.backdrop, "a snapshot")?;
        if wanted.hits {
            workspace.provide::<abi::PixelHit>(&mut self.hits, "the ground truth")?;
        }
        if wanted.film {
            workspace.provide::<abi::Pixel>(&mut self.film, "a checkpoint")?;
        }
        let mut cover = 0;
        if tracing.launch.transparent != 0 {
            workspace.provide::<Vec2>(&mut self.cover, "a snapshot")?;
            cover = self.cover.address();
        }
        let [color, albedo, normal, details] = self.planes.each_ref().map(Plane::address);
        let abi::FilmView { width, height, .. } = tracing.film.view;
        let backdrop = self.backdrop.address();
        self.view =
            abi::SnapshotView { color, albedo, normal, details, cover, backdrop, width, height };
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.planes
            .iter()
            .chain([&self.cover, &self.backdrop, &self.hits, &self.film])
            .map(Plane::bytes)
            .sum()
    }

    pub fn pixels(&self) -> u32 {
        self.view.width * self.view.height
    }

    /// The exposure in stops, once the frame is finished.
    pub fn exposure(&self) -> f32 {
        self.fixed_stops.unwrap_or_else(|| self.stops.read())
    }
}

/// The events around a frame's stages.
pub(super) struct Marks {
    processor: Processor,
    /// Otherwise it notes no stages.
    is_timed: bool,
    /// A start and an end for each stage; kept from frame to frame.
    events: Vec<[Event; 2]>,
    stages: Vec<String>,
}

impl Marks {
    fn add_events(&mut self) -> Result<()> {
        self.events.push([Event::new(&self.processor)?, Event::new(&self.processor)?]);
        Ok(())
    }

    /// Enqueues a stage between two events.
    pub fn stage<T>(
        &mut self,
        stream: &Stream,
        name: &str,
        enqueue: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _scope = nvtx::Scope::enter(name);
        if !self.is_timed {
            return enqueue();
        } else if self.events.len() == self.stages.len() {
            self.add_events()?;
        }
        let [start, end] = &self.events[self.stages.len()];
        stream.record(start)?;
        let result = enqueue()?;
        stream.record(end)?;
        self.stages.push(name.into());
        Ok(result)
    }

    /// The end of the latest stage, of which there must be one.
    pub fn latest(&self) -> &Event {
        &self.events[self.stages.len() - 1][1]
    }

    /// When each stage ran; all must have. This leaves the marks ready for the next frame.
    pub fn take(&mut self, clock: &Clock) -> Result<Vec<(String, Interval)>> {
        self.stages
            .drain(..)
            .zip(&self.events)
            .map(|(name, [start, end])| Ok((name, clock.between(start, end)?)))
            .collect()
    }
}
