//! JPEG files.

use std::io::{self, Write};

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use crate::render::Frame;

const COMMENT_MARKER: [u8; 2] = [0xFF, 0xFE];

pub(super) fn write_frame(
    mut file: impl Write,
    frame: &Frame,
    quality: u8,
    description: &str,
) -> io::Result<()> {
    let ((width, height), mut bytes) = (frame.size(), Vec::new());
    let pixels: Vec<[u8; 3]> = frame.display().iter().map(over_white).collect();
    JpegEncoder::new_with_quality(&mut bytes, quality)
        .encode(pixels.as_flattened(), width, height, ExtendedColorType::Rgb8)
        .map_err(io::Error::other)?;
    // The encoder writes no comments. One may follow the JFIF segment, whose length is at byte 4.
    let (head, rest) = bytes.split_at(4 + usize::from(u16::from_be_bytes([bytes[4], bytes[5]])));
    let length = u16::try_from(description.len() + 2).map_err(io::Error::other)?.to_be_bytes();
    [head, &COMMENT_MARKER, &length, description.as_bytes(), rest]
        .into_iter()
        .try_for_each(|part| file.write_all(part))
}

/// Blends the encoded values, as a browser does when it shows the PNG on a white page.
fn over_white(&[r, g, b, alpha]: &[u8; 4]) -> [u8; 3] {
    [r, g, b].map(|value| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8)
}
