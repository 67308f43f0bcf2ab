//! Images, and the material inputs that read them.

use std::sync::Arc;

use glam::Affine2;

use super::Rgb;

/// A decoded picture: RGBA with straight alpha, top row first, at least 1×1.
pub(crate) struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Texels,
}

pub(crate) enum Texels {
    Bytes(Vec<[u8; 4]>),
    /// For files of 16 bits a channel.
    Words(Vec<[u16; 4]>),
    /// Finite and always linear.
    Floats(Vec<[f32; 4]>),
}

impl Image {
    /// One texel as linear RGBA. `srgb` says whether integer colour channels are sRGB-encoded.
    pub fn texel(&self, index: usize, srgb: bool) -> [f32; 4] {
        let [r, g, b, a] = match &self.texels {
            Texels::Bytes(texels) => texels[index].map(|value| f32::from(value) / 255.0),
            Texels::Words(texels) => texels[index].map(|value| f32::from(value) / 65535.0),
            Texels::Floats(texels) => return texels[index],
        };
        let decode = |value: f32| if srgb { srgb_to_linear(value) } else { value };
        [decode(r), decode(g), decode(b), a]
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// A pattern laid over a surface.
#[derive(Clone, Debug)]
pub(crate) struct Texture {
    pub pattern: Pattern,
    /// From the surface's coordinates to the pattern's.
    pub transform: Affine2,
    /// Which of a mesh's two UV sets to use.
    pub uv_set: u8,
}

impl Texture {
    /// A repeating, bilinearly filtered image on the first UV set.
    pub fn bitmap(image: Arc<Image>, srgb: bool) -> Self {
        Self::new(Pattern::Bitmap { image, srgb, nearest: false, wrap: [Wrap::Repeat; 2] })
    }

    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, transform: Affine2::IDENTITY, uv_set: 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    /// Texel centres lie at (i + ½) ÷ size. sRGB is decoded before filtering, and never in alpha.
    Bitmap { image: Arc<Image>, srgb: bool, nearest: bool, wrap: [Wrap; 2] },
    /// Two by two squares in the unit square, with the first colour at the origin.
    Checker([Rgb; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A colour input: `factor × texture`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Color {
    pub factor: Rgb,
    pub texture: Option<Texture>,
}

impl From<Rgb> for Color {
    fn from(factor: Rgb) -> Self {
        Self { factor, texture: None }
    }
}

/// A number input: `offset + factor × one channel of the texture`. A missing texture reads as 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scalar {
    pub factor: f32,
    pub offset: f32,
    pub texture: Option<(Texture, Channel)>,
}

impl From<f32> for Scalar {
    fn from(factor: f32) -> Self {
        Self { factor, offset: 0.0, texture: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
}
