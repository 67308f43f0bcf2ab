//! A pixel of the film as 32-bit EXR channels, with nothing lost.

use exr::meta::attribute::SampleType::{self, F32, U32};
use glam::Vec3;

use crate::abi::Pixel;

/// The picture that viewers show, then the film's state, in the order in which EXR sorts them.
/// A double is stored as the high and the low half of its bits.
pub(super) const CHANNELS: [(&str, SampleType); PICTURE_WORDS + STATE_WORDS] = [
    ("A", F32),
    ("B", F32),
    ("G", F32),
    ("R", F32),
    ("weft.albedo.B", F32),
    ("weft.albedo.G", F32),
    ("weft.albedo.R", F32),
    ("weft.batch.high", U32),
    ("weft.batch.low", U32),
    ("weft.catcher.blocked", F32),
    ("weft.catcher.count", U32),
    ("weft.catcher.light", F32),
    ("weft.count", U32),
    ("weft.covered", U32),
    ("weft.depth", F32),
    ("weft.distance", F32),
    ("weft.normal.X", F32),
    ("weft.normal.Y", F32),
    ("weft.normal.Z", F32),
    ("weft.object", U32),
    ("weft.sum.blueHigh", U32),
    ("weft.sum.blueLow", U32),
    ("weft.sum.greenHigh", U32),
    ("weft.sum.greenLow", U32),
    ("weft.sum.redHigh", U32),
    ("weft.sum.redLow", U32),
    ("weft.variance", F32),
    ("weft.wanted", U32),
];

pub(super) const PICTURE_WORDS: usize = 4;
pub(super) const STATE_WORDS: usize = 24;

/// A pixel's values in the `weft.` channels.
pub(super) type Words = [u32; STATE_WORDS];

pub(super) fn to_words(pixel: &Pixel) -> Words {
    let high = |value: f64| (value.to_bits() >> 32) as u32;
    let low = |value: f64| value.to_bits() as u32;
    let [red, green, blue] = pixel.radiance;
    [
        pixel.albedo.z.to_bits(),
        pixel.albedo.y.to_bits(),
        pixel.albedo.x.to_bits(),
        high(pixel.batch_start),
        low(pixel.batch_start),
        pixel.catcher_blocked.to_bits(),
        pixel.caught,
        pixel.catcher_light.to_bits(),
        pixel.count,
        pixel.covered,
        pixel.depth.to_bits(),
        pixel.distance.to_bits(),
        pixel.normal.x.to_bits(),
        pixel.normal.y.to_bits(),
        pixel.normal.z.to_bits(),
        pixel.object,
        high(blue),
        low(blue),
        high(green),
        low(green),
        high(red),
        low(red),
        pixel.variance.to_bits(),
        pixel.wanted,
    ]
}

pub(super) fn from_words(words: &Words) -> Pixel {
    let float = |at: usize| f32::from_bits(words[at]);
    let double = |at: usize| f64::from_bits(u64::from(words[at]) << 32 | u64::from(words[at + 1]));
    Pixel {
        albedo: Vec3::new(float(2), float(1), float(0)),
        batch_start: double(3),
        catcher_blocked: float(5),
        caught: words[6],
        catcher_light: float(7),
        count: words[8],
        covered: words[9],
        depth: float(10),
        distance: float(11),
        normal: Vec3::new(float(12), float(13), float(14)),
        object: words[15],
        radiance: [double(20), double(18), double(16)],
        variance: float(22),
        wanted: words[23],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_of_a_pixel_comes_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pixel = Pixel::default();
        random.fill(bytemuck::bytes_of_mut(&mut pixel));
        assert_eq!(bytemuck::bytes_of(&from_words(&to_words(&pixel))), bytemuck::bytes_of(&pixel));
        assert!(CHANNELS.is_sorted_by_key(|(name, _)| name));
    }
}
