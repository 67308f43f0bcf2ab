//! Saves a frame in the format that a file's name asks for.

use std::path::Path;

use super::{Aov, exr, jpeg, metadata, npy, png, write_file};
use crate::device::nvtx;
use crate::error::{Error, Result};
use crate::formats::files;
use crate::render::{Capture, Frame, Layer};
use crate::scene::{Denoiser, Look};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The picture as a screen shows it, tagged sRGB, with straight alpha if it is transparent.
    Png,
    /// The picture as a screen shows it, over white if it is transparent.
    Jpeg,
    /// Linear radiance before exposure, premultiplied if it is transparent, and any AOVs.
    Exr,
    /// The same radiance as a NumPy array, without AOVs.
    Npy,
}

impl Format {
    /// The format that a path's extension names, in either case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match files::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "exr" => Ok(Self::Exr),
            "npy" => Ok(Self::Npy),
            _ => Err(Error::Setting(format!(
                "cannot write {}: a picture's name must end in .png, .jpg, .jpeg, .exr or .npy",
                path.display()
            ))),
        }
    }
}

/// How [`Frame::save`] writes. Each format takes the options that concern it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SaveOptions {
    /// PNG: 16 bits a channel in place of 8.
    pub png16: bool,
    /// JPEG: from 1 to 100.
    pub quality: u8,
    /// EXR: half floats for colours and normals. Values past 65,504 are cut to that.
    pub half: bool,
    /// EXR and NumPy: the denoised radiance, in place of the raw.
    pub denoised: bool,
    /// EXR: further layers.
    pub aovs: Vec<Aov>,
    /// An AOV in a PNG: the steps in a scene unit, for depths and positions.
    pub depth_scale: f32,
    /// The scene's name, for the metadata.
    pub scene: Option<String>,
}

impl Default for SaveOptions {
    fn default() -> Self {
        Self {
            png16: false,
            quality: 92,
            half: false,
            denoised: false,
            aovs: vec![],
            depth_scale: 1000.0,
            scene: None,
        }
    }
}

impl SaveOptions {
    /// The program's defaults: an EXR is denoised only by a denoiser that was named.
    pub fn for_look(look: &Look) -> Self {
        let denoised = !matches!(look.denoiser, Denoiser::Auto | Denoiser::Off);
        Self { denoised, ..Self::default() }
    }

    /// The least that a frame must hold to be saved in all these formats.
    pub fn capture(&self, formats: impl IntoIterator<Item = Format>) -> Capture {
        let mut capture = Capture::NONE;
        for format in formats {
            match format {
                Format::Png if self.png16 => capture.display16 = true,
                Format::Png | Format::Jpeg => capture.display = true,
                Format::Npy if self.denoised => capture.denoised = true,
                Format::Npy => capture.radiance = true,
                Format::Exr => {
                    capture.denoised |= self.denoised;
                    capture.radiance |= !self.denoised;
                    capture = capture.with_aovs(&self.aovs);
                }
            }
        }
        capture
    }
}

impl Frame {
    /// Writes a PNG, JPEG, EXR or NumPy file, by the path's extension. A failure or a crash leaves an
    /// existing file as it was.
    ///
    /// The frame must hold what [`SaveOptions::capture`] names for that format.
    pub fn save(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        let frame = &self.to_host()?;
        if let Some(part) = frame.lacks(options.capture([format])) {
            let path = path.display();
            let message = format!("cannot write {path}: the frame was captured without `{part}`");
            return Err(Error::Setting(message));
        }
        let _scope = nvtx::Scope::enter("save picture");
        let metadata = metadata::describe(frame, format, options);
        write_file(path, |file| match format {
            Format::Png => png::write_frame(file, frame, options.png16, metadata),
            Format::Jpeg => jpeg::write_frame(file, frame, options.quality, &metadata),
            Format::Npy => npy::write_layer(file, &frame.picture_layer(options)),
            Format::Exr => exr::write_frame(file, frame, options, &metadata),
        })
    }

    /// The radiance that the options ask for, with alpha only if the picture is transparent. Panics
    /// if the frame was captured without it.
    pub(super) fn picture_layer(&self, options: &SaveOptions) -> Layer {
        let layer = if options.denoised { self.denoised_layer() } else { self.radiance_layer() };
        let layer = layer.expect("`Frame::save` has checked the frame's parts");
        layer.select(0, if self.settings().transparent { 4 } else { 3 })
    }

    fn lacks(&self, needed: Capture) -> Option<&'static str> {
        let parts = [
            ("display", needed.display && self.display().is_empty()),
            ("display16", needed.display16 && self.display16().is_empty()),
            ("radiance", needed.radiance && self.radiance().is_empty()),
            ("denoised", needed.denoised && self.denoised().is_empty()),
            ("hits", needed.hits && self.aov(Aov::HitId).is_none()),
            ("aovs", needed.aovs && self.aov(Aov::Albedo).is_none()),
        ];
        parts.into_iter().find(|(_, is_missing)| *is_missing).map(|(name, _)| name)
    }
}
