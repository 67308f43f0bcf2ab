//! The stages between a snapshot and the copy to the host: denoising, the user's, tone mapping.

use glam::Vec4;

use super::display::Display;
use super::filter::{Filter, Signal};
use super::network::Networks;
use super::neural::NeuralDenoiser;
use super::slot::Slot;
use super::temporal::History;
use super::workspace::{Plane, Workspace};
use super::{Planes, PostOrder, Stage, Temporal};
use crate::abi::{Address, SnapshotView};
use crate::device::{Device, Images, Stream, TensorCores};
use crate::error::Result;
use crate::scene::{Denoiser, View};

/// `Auto` takes the network for no smaller pictures than those that it has been measured on.
const SMALLEST_NEURAL_SIDE: u32 = 90;

/// Frames share its memory, so they must run one after the other, and be done before it is dropped.
pub(super) struct PostPipeline {
    filter: Filter,
    neural: Option<NeuralDenoiser>,
    /// Whether `Auto` has found no room for it at this capacity, and should not try with each frame.
    neural_failed: bool,
    pub networks: Networks,
    pub history: Option<History>,
    pub stages: Vec<Stage>,
    display: Display,
    picture: Plane,
}

impl PostOrder {
    fn is_displayed(&self) -> bool {
        self.planes.display || self.planes.display16
    }

    /// Whether anything in the frame depends on the denoiser and the user's stages.
    fn needs_picture(&self) -> bool {
        self.planes.denoised
            || (self.is_displayed() && matches!(self.look.view, View::Final | View::Split(_)))
    }
}

impl PostPipeline {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            filter: Filter::new(&device.processor)?,
            neural: None,
            neural_failed: false,
            networks: Networks::new(device),
            history: None,
            stages: Vec::new(),
            display: Display::new(&device.processor)?,
            picture: Plane::default(),
        })
    }

    /// The device memory of its planes.
    pub fn bytes(&self) -> usize {
        let planes = [&self.picture, &self.display.bytes, &self.display.words];
        let neural = self.neural.as_ref().map_or(0, NeuralDenoiser::bytes);
        let history = self.history.as_ref().map_or(0, History::bytes);
        self.filter.bytes() + neural + history + planes.map(Plane::bytes).iter().sum::<usize>()
    }

    /// Frees the planes, for when the capacity changes. The streams must be idle.
    pub fn release_planes(&mut self, workspace: &Workspace) -> Result<()> {
        self.filter = Filter::new(&workspace.processor)?;
        self.neural.iter_mut().for_each(NeuralDenoiser::release_scratch);
        self.neural_failed = false;
        self.history = None;
        self.display = Display::new(&workspace.processor)?;
        self.picture = Plane::default();
        Ok(())
    }

    /// Sets up all that such a frame needs and is not there yet, and says which denoiser it gets.
    ///
    /// # Safety
    /// The snapshot's planes must be alive, and used by nothing but the workspace's streams.
    pub unsafe fn prepare(
        &mut self,
        workspace: &Workspace,
        order: &PostOrder,
        snapshot: SnapshotView,
    ) -> Result<Denoiser> {
        self.display.prepare(workspace, order)?;
        if !order.needs_picture()
            || (order.look.denoiser == Denoiser::Off && self.stages.is_empty())
        {
            return Ok(Denoiser::Off);
        }
        workspace.provide::<Vec4>(&mut self.picture, "the denoised picture")?;
        let images = Images { snapshot, output: self.picture.address() };
        let denoiser = match order.look.denoiser {
            Denoiser::Auto if self.tries_neural(workspace, order, images.size()) => {
                Denoiser::Neural
            }
            Denoiser::Auto if order.is_preview => Denoiser::Filter,
            // SAFETY: the caller's promise.
            Denoiser::Auto => unsafe { self.networks.prepare_best(workspace, &images) },
            named @ (Denoiser::Optix | Denoiser::Oidn) => {
                // SAFETY: as above.
                unsafe { self.networks.prepare(workspace, named, &images) }?;
                named
            }
            Denoiser::Neural => {
                self.prepare_neural(workspace, images.size()).map(|()| Denoiser::Neural)?
            }
            other => other,
        };
        if denoiser == Denoiser::Filter || (denoiser != Denoiser::Off && snapshot.cover != 0) {
            self.filter.prepare(workspace)?;
        }
        if order.temporal != Temporal::Off && denoiser != Denoiser::Off && self.history.is_none() {
            self.history = Some(History::new(workspace)?);
        }
        Ok(denoiser)
    }

    /// Prepares the network if `Auto` should take it, and says whether it is ready.
    fn tries_neural(&mut self, workspace: &Workspace, order: &PostOrder, size: [u32; 2]) -> bool {
        let is_fast_enough = !order.is_preview || TensorCores::are_on(&workspace.processor);
        if self.neural_failed || !is_fast_enough || size[0].min(size[1]) < SMALLEST_NEURAL_SIDE {
            return false;
        }
        self.neural_failed = self.prepare_neural(workspace, size).is_err();
        !self.neural_failed
    }

    fn prepare_neural(&mut self, workspace: &Workspace, size: [u32; 2]) -> Result<()> {
        let neural = match &mut self.neural {
            Some(neural) => neural,
            absent => absent.insert(NeuralDenoiser::new(&workspace.processor)?),
        };
        neural.prepare(workspace, size)
    }

    /// Whether a stream stands still while the CPU runs this denoiser.
    pub fn waits_for_host(&self, denoiser: Denoiser) -> bool {
        self.networks.get(denoiser).is_some_and(|network| network.is_on_host())
    }

    /// Returns where the planes of the frame will be; those of the hits and the film are null.
    ///
    /// # Safety
    /// This must have been prepared last for this order and the slot's snapshot, which gave the
    /// slot's denoiser. The slot must stay alive, and be left alone, until its last event.
    pub unsafe fn enqueue(
        &self,
        workspace: &Workspace,
        stream: &Stream,
        order: &PostOrder,
        slot: &mut Slot,
        corner: [u32; 2],
    ) -> Result<Planes<Address>> {
        let (snapshot, denoiser, reported_stops) = (slot.view, slot.denoiser, slot.stops.address());
        let stages = if order.needs_picture() { &self.stages[..] } else { &[] };
        let untouched = denoiser == Denoiser::Off && stages.is_empty();
        let output = if untouched { snapshot.color } else { self.picture.address() };
        let images = Images { snapshot, output };
        let (display, rgb) = (slot.display.unwrap_or(self.display.bytes.address()), slot.rgb);
        // SAFETY: the caller's promise, and each stage has been prepared.
        unsafe {
            if denoiser != Denoiser::Off {
                let denoise = || self.denoise(workspace, stream, denoiser, &images);
                slot.marks.stage(stream, "denoise", denoise)?;
            } else if !untouched {
                stream.copy(output, snapshot.color, images.bytes())?;
            }
            if let Some((history, blend)) = self.history.as_ref().zip(slot.blend.as_ref()) {
                slot.marks.stage(stream, "history", || history.enqueue(stream, blend, &images))?;
            }
            for stage in stages {
                slot.marks
                    .stage(stream, &stage.name, || stage.enqueue(workspace, stream, &images))?;
            }
            if order.is_displayed() {
                let show = || {
                    let targets = [display, rgb];
                    self.display.enqueue(stream, order, &images, corner, targets, reported_stops)
                };
                slot.marks.stage(stream, "tone map", show)?;
                self.display.report_scale(stream, &order.look, slot.scale.address())?;
            }
        }
        slot.fixed_stops =
            (!(order.is_displayed() && order.look.auto_exposure)).then_some(order.look.exposure);
        let SnapshotView { color, albedo, normal, details, .. } = snapshot;
        let display16 = self.display.words.address();
        Ok(Planes {
            display,
            display16,
            denoised: output,
            rgb,
            color,
            albedo,
            normal,
            details,
            hits: 0,
            film: 0,
        })
    }

    /// # Safety
    /// As for `Filter::enqueue` and `Network::enqueue`.
    unsafe fn denoise(
        &self,
        workspace: &Workspace,
        stream: &Stream,
        denoiser: Denoiser,
        images: &Images,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match (self.networks.get(denoiser), &self.neural) {
                (Some(network), _) => network.enqueue(workspace, stream, images)?,
                (_, Some(neural)) if denoiser == Denoiser::Neural => {
                    neural.enqueue(stream, images)?
                }
                _ => self.filter.enqueue(stream, Signal::Light, images)?,
            }
            if images.snapshot.cover != 0 {
                self.filter.enqueue(stream, Signal::Shadow, images)?;
            }
        }
        Ok(())
    }
}
