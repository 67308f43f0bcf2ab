//! A picture of the film at one moment.

use std::sync::Arc;

use super::follower::Arrival;
use super::post::Planes;
use super::{Element, FilmState, Layer, Progress};
use crate::abi;
use crate::device::Lease;
use crate::error::Result;
use crate::scene::{Camera, Denoiser, Look, Settings, View};

/// Which parts of a frame are kept, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capture {
    /// The picture as a screen shows it.
    pub display: bool,
    /// The same with 16 bits a channel.
    pub display16: bool,
    /// Linear radiance and alpha.
    pub radiance: bool,
    /// The same after denoising.
    pub denoised: bool,
    /// Albedo, normal, depth, object id, sample count and error.
    pub aovs: bool,
    /// The ground truth: the AOVs of the ray through each pixel's centre.
    pub hits: bool,
    /// All that is needed to continue the render.
    pub film: bool,
    /// Leaves the parts in the GPU's memory, where only [`Layer`]s reach them: the frame's slices
    /// are empty until [`Frame::to_host`]. On the cpu backend it has no effect.
    pub on_device: bool,
    /// Of the AOVs, only the plane that holds the depth.
    pub(crate) depth: bool,
}

impl Capture {
    /// Nothing, to set single parts on.
    pub const NONE: Self = Self {
        display: false,
        display16: false,
        radiance: false,
        denoised: false,
        aovs: false,
        hits: false,
        film: false,
        on_device: false,
        depth: false,
    };
    /// Only what a screen shows.
    pub const DISPLAY: Self = Self { display: true, ..Self::NONE };
    pub(crate) const DEPTH: Self = Self { depth: true, ..Self::NONE };

    pub(super) fn planes(self) -> Planes<bool> {
        let Self { display, display16, radiance, denoised, aovs, hits, film, depth, .. } = self;
        Planes {
            display,
            display16,
            color: radiance,
            denoised,
            rgb: false,
            albedo: aovs,
            normal: aovs,
            details: aovs || depth,
            hits,
            film,
        }
    }
}

impl Default for Capture {
    /// The picture for a screen, and its radiance.
    fn default() -> Self {
        Self { radiance: true, ..Self::DISPLAY }
    }
}

/// The film at one moment. Pixels run row by row from the top left; a part that was not captured
/// is empty. Dropping a frame gives its memory back to the renderer, and it may outlive that.
pub struct Frame {
    pub(crate) planes: Planes<Option<Arc<Lease>>>,
    pub(crate) origin: Origin,
    pub(crate) latency: f64,
    pub(crate) denoiser: Denoiser,
    pub(crate) exposure: f32,
    pub(crate) scale: [f32; 2],
    /// Present if it was handed out unfinished. What the device measures is then only in there.
    pub(crate) arrival: Option<Arc<Arrival>>,
}

/// What a frame is a picture of.
#[derive(Clone)]
pub(crate) struct Origin {
    pub settings: Settings,
    pub camera: Camera,
    pub look: Look,
    pub progress: Progress,
    pub report: abi::Report,
    /// Counts the renderer's restarts.
    pub generation: u64,
    pub is_preview: bool,
}

fn values<T: bytemuck::Pod>(plane: &Option<Arc<Lease>>) -> &[T] {
    plane.as_deref().map_or(&[], Lease::values)
}

impl Frame {
    /// Waits until a frame from [`Renderer::submit`](crate::Renderer::submit) is finished, and says
    /// whether the device failed. All others are finished when they arrive.
    pub fn wait(&self) -> Result<()> {
        self.arrival.as_ref().map_or(Ok(()), |arrival| arrival.wait().map(drop))
    }

    /// The frame with all that the device measures, unless that has failed.
    fn finished(&self) -> &Self {
        self.arrival.as_ref().and_then(|arrival| arrival.wait().ok()).unwrap_or(self)
    }

    /// The width and height in pixels; those of the crop window, if there is one.
    pub fn size(&self) -> (u32, u32) {
        let window = self.origin.settings.window();
        (window.width, window.height)
    }

    /// sRGB with straight alpha, after the frame's [`Look`].
    pub fn display(&self) -> &[[u8; 4]] {
        values(&self.planes.display)
    }

    /// Like [`Frame::display`], with 16 bits a channel and never dithered.
    pub fn display16(&self) -> &[[u16; 4]] {
        values(&self.planes.display16)
    }

    /// Like [`Frame::radiance`], after denoising; equal to it when the denoiser is off.
    pub fn denoised(&self) -> &[[f32; 4]] {
        values(&self.planes.denoised)
    }

    /// The denoiser that ran: never `Auto`, and `Off` if no captured part needed one.
    pub fn denoiser(&self) -> Denoiser {
        self.denoiser
    }

    /// The stops applied to the display pixels, metering included. A [`Look`] with this exposure
    /// and no `auto_exposure` shows later frames equally bright.
    pub fn exposure(&self) -> f32 {
        self.finished().exposure
    }

    /// The values at the two ends of the logarithmic scale on which the display pixels show depths,
    /// sample counts or errors, to within 2%. `None` for any other [`View`], or if nothing was seen.
    pub fn view_range(&self) -> Option<[f32; 2]> {
        /// The stops by which `find_range` in the shaders widens the range at either end.
        const MARGIN: f32 = 1.0 / 32.0;
        let scale = self.finished().scale;
        let [low, high] = [scale[0] + MARGIN, scale[1] - MARGIN].map(f32::exp2);
        match self.look().view {
            _ if self.display().is_empty() && self.display16().is_empty() => None,
            View::Error => Some([1e-3, 1.0]),
            View::Depth | View::SampleCount => (low <= high).then_some([low, high]),
            _ => None,
        }
    }

    /// The look that the frame was made with.
    pub fn look(&self) -> &Look {
        &self.origin.look
    }

    /// The camera that it was taken with.
    pub fn camera(&self) -> &Camera {
        &self.origin.camera
    }

    /// [`Frame::display`] as a layer, if it was captured.
    pub fn display_layer(&self) -> Option<Layer> {
        self.layer(&self.planes.display, Element::U8, 4)
    }

    /// [`Frame::display16`] as a layer, if it was captured.
    pub fn display16_layer(&self) -> Option<Layer> {
        self.layer(&self.planes.display16, Element::U16, 4)
    }

    /// [`Frame::radiance`] as a layer, if it was captured.
    pub fn radiance_layer(&self) -> Option<Layer> {
        self.layer(&self.planes.color, Element::F32, 4)
    }

    /// [`Frame::denoised`] as a layer, if it was captured.
    pub fn denoised_layer(&self) -> Option<Layer> {
        let layer = self.layer(&self.planes.denoised, Element::F32, 4)?;
        Some(Layer { rgb: self.planes.rgb.clone(), ..layer })
    }

    /// The whole of one of its planes, whose pixels hold `pixel_length` numbers.
    pub(crate) fn layer(
        &self,
        plane: &Option<Arc<Lease>>,
        element: Element,
        pixel_length: usize,
    ) -> Option<Layer> {
        let (lease, size) = (plane.clone()?, self.size());
        Some(Layer { lease, size, element, pixel_length, channels: 0..pixel_length, rgb: None })
    }

    /// The same frame on the host. Parts that are on a GPU are copied, and this waits for that.
    pub fn to_host(&self) -> Result<Self> {
        self.wait()?;
        let frame = self.finished();
        let planes = Planes { rgb: &None, ..frame.planes.as_ref() }
            .try_map(|plane| plane.as_ref().map(Lease::on_host).transpose())?;
        Ok(Self { planes, origin: frame.origin.clone(), arrival: None, ..*frame })
    }

    /// The settings of its film.
    pub fn settings(&self) -> &Settings {
        &self.origin.settings
    }

    /// Linear RGB before exposure and denoising, premultiplied, and alpha.
    pub fn radiance(&self) -> &[[f32; 4]] {
        values(&self.planes.color)
    }

    /// The render's progress when the snapshot was taken, with the time until it reached the host.
    pub fn progress(&self) -> &Progress {
        &self.finished().origin.progress
    }

    /// Seconds from the snapshot's start until the frame was on the host.
    pub(crate) fn latency(&self) -> f64 {
        self.latency
    }

    /// The details plane of `abi::SnapshotView`.
    pub(crate) fn details(&self) -> &[[f32; 4]] {
        values(&self.planes.details)
    }

    /// Its planes of albedo and of normals.
    pub(crate) fn guides(&self) -> [&[[f32; 4]]; 2] {
        [&self.planes.albedo, &self.planes.normal].map(values)
    }

    pub(crate) fn film(&self) -> FilmState<'_> {
        let Origin { report, settings, .. } = &self.finished().origin;
        FilmState {
            pixels: values(&self.planes.film),
            step: report.step,
            exposure: report.exposure,
            noise: settings.limits.noise.unwrap_or(0.0),
        }
    }
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frame")
            .field("size", &self.size())
            .field("progress", self.progress())
            .finish_non_exhaustive()
    }
}
