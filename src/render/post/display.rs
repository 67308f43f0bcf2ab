//! Runs the kernels that meter a frame and turn it into a screen's pixels.

use super::PostOrder;
use super::workspace::{Plane, Workspace};
use crate::abi::{self, Address};
use crate::device::{Buffer, Images, Kernel, Processor, Stream, kernels};
use crate::error::Result;
use crate::scene::{Look, View, ViewTransform};

/// A survey reads about this many pixels at most; more would only contend for its bins.
const SURVEYED_PIXELS: u32 = 1 << 17;

pub(super) struct Display {
    survey_frame: Kernel<abi::DisplayArguments>,
    conclude_survey: Kernel<abi::DisplayArguments>,
    display: Kernel<abi::DisplayArguments>,
    survey: Buffer,
    pub bytes: Plane,
    pub words: Plane,
}

impl Display {
    pub fn new(processor: &Processor) -> Result<Self> {
        Ok(Self {
            survey_frame: processor.kernel(kernels::SURVEY_FRAME)?,
            conclude_survey: processor.kernel(kernels::CONCLUDE_SURVEY)?,
            display: processor.kernel(kernels::DISPLAY)?,
            survey: Buffer::of(processor, &[abi::Survey::default()], "a histogram")?,
            bytes: Plane::default(),
            words: Plane::default(),
        })
    }

    pub fn prepare(&mut self, workspace: &Workspace, order: &PostOrder) -> Result<()> {
        if order.planes.display {
            workspace.provide::<u32>(&mut self.bytes, "a frame")?;
        }
        if order.planes.display16 {
            workspace.provide::<u64>(&mut self.words, "a frame")?;
        }
        Ok(())
    }

    /// Shows the images' output, for a film whose top left pixel is the frame's `corner`. The 8-bit
    /// pixels go to `bytes`, the output with no alpha to `rgb` unless that is null, and a metered
    /// exposure to the `f32` at `reported_stops`.
    ///
    /// # Safety
    /// This must have been prepared for the order. It, the images and those places must stay
    /// alive, and be left alone, until the stream has run the kernels.
    pub unsafe fn enqueue(
        &self,
        stream: &Stream,
        order: &PostOrder,
        images: &Images,
        corner: [u32; 2],
        [bytes, rgb]: [Address; 2],
        reported_stops: Address,
    ) -> Result<()> {
        let look = &order.look;
        let surveyed = look.auto_exposure || has_own_scale(look.view);
        let only_if = |wanted: bool, address: Address| if wanted { address } else { 0 };
        let arguments = abi::DisplayArguments {
            snapshot: images.snapshot,
            picture: images.output,
            display: only_if(order.planes.display, bytes),
            display16: only_if(order.planes.display16, self.words.address()),
            rgb,
            survey: only_if(surveyed, self.survey.address()),
            reported_stops,
            left: corner[0],
            top: corner[1],
            stride: images.pixels().div_ceil(SURVEYED_PIXELS),
            ..describe(look, images.snapshot.width)
        };
        // SAFETY: the caller's promise.
        unsafe {
            if surveyed {
                stream.launch(
                    &self.survey_frame,
                    &arguments,
                    images.pixels() / arguments.stride,
                )?;
                stream.launch(&self.conclude_survey, &arguments, 1)?;
            }
            stream.launch(&self.display, &arguments, images.pixels())
        }
    }

    /// Copies the base-2 logarithms of the ends of the last frame's scale, if its view has one that
    /// depends on the frame, to the two `f32`s at `to`.
    ///
    /// # Safety
    /// This and the `f32`s must stay alive until the stream has made the copy.
    pub unsafe fn report_scale(&self, stream: &Stream, look: &Look, to: Address) -> Result<()> {
        if !has_own_scale(look.view) {
            return Ok(());
        }
        let low = self.survey.address() + std::mem::offset_of!(abi::Survey, low) as Address;
        // SAFETY: the caller's promise, and `high` follows `low` in the survey.
        unsafe { stream.copy(to, low, size_of::<[f32; 2]>()) }
    }
}

fn has_own_scale(view: View) -> bool {
    matches!(view, View::Depth | View::SampleCount)
}

/// The arguments that follow from the look.
fn describe(look: &Look, width: u32) -> abi::DisplayArguments {
    let (view, split) = match look.view {
        View::Final => (abi::VIEW_PICTURE, 0),
        View::Raw => (abi::VIEW_PICTURE, width),
        View::Split(share) => (abi::VIEW_PICTURE, (share * width as f32).round() as u32),
        View::Albedo => (abi::VIEW_ALBEDO, 0),
        View::Normal => (abi::VIEW_NORMAL, 0),
        View::Depth => (abi::VIEW_DEPTH, 0),
        View::ObjectId => (abi::VIEW_OBJECT_ID, 0),
        View::SampleCount => (abi::VIEW_SAMPLE_COUNT, 0),
        View::Error => (abi::VIEW_ERROR, 0),
        View::Active => (abi::VIEW_ACTIVE, 0),
    };
    let transform = match look.transform {
        ViewTransform::Srgb => abi::TRANSFORM_SRGB,
        ViewTransform::Agx => abi::TRANSFORM_AGX,
        ViewTransform::Neutral => abi::TRANSFORM_NEUTRAL,
        ViewTransform::Aces => abi::TRANSFORM_ACES,
    };
    abi::DisplayArguments {
        stops: look.exposure,
        metered: look.auto_exposure.into(),
        transform,
        dither: (look.dither && view == abi::VIEW_PICTURE).into(),
        view,
        split,
        ..Default::default()
    }
}
