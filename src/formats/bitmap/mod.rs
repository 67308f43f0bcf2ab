//! Decodes pictures.

mod openexr;
mod pfm;
mod primaries;
mod purpose;
mod sharing;

use std::io::Cursor;
use std::sync::Arc;

use bytemuck::Pod;
use image::{ImageDecoder, ImageFormat, ImageReader};

pub(super) use self::primaries::Primaries;
pub(super) use self::purpose::Picture;
pub(super) use self::sharing::{ENCODED, shared};
use super::limits::{self, BEST_DEFLATE};
use crate::scene::{Image, Texels};

/// Why there is no picture. The caller adds the place.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Unreadable(String),
    /// It is past a limit, or there is no memory for it.
    #[error("{0}; scale it down")]
    TooLarge(String),
}

/// The brightest texel that is kept; sums over a whole map of these stay finite.
const BRIGHTEST: f32 = 1e20;

/// Decodes a PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, HDR, PFM or EXR file.
///
/// The contents decide the format. `extension` counts only for TGA, which has no signature.
pub(crate) fn decode(bytes: &[u8], extension: &str) -> Result<Arc<Image>, Fault> {
    shared(bytes, || {
        let mut image = decode_exactly(bytes, extension)?;
        if let Texels::Floats(texels) = &mut image.texels {
            texels.iter_mut().for_each(|texel| *texel = texel.map(sanitize));
        }
        Ok(image)
    })
}

/// Like [`decode`], but NaN and infinite texels stay as they are.
pub(crate) fn decode_exactly(bytes: &[u8], extension: &str) -> Result<Image, Fault> {
    let format = image::guess_format(bytes).ok();
    let format =
        if extension == "tga" { format.filter(ImageFormat::reading_enabled) } else { format };
    match format.or_else(|| ImageFormat::from_extension(extension)) {
        _ if pfm::has_signature(bytes) => pfm::decode(bytes),
        Some(ImageFormat::OpenExr) => openexr::decode(bytes),
        Some(format) if format.reading_enabled() => decode_common(bytes, format),
        _ => Err(Fault::Unreadable(
            "not a PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, HDR, PFM or EXR image; convert it to one"
                .into(),
        )),
    }
}

/// Refuses an empty image and one past the limits.
pub(crate) fn check_size(width: u64, height: u64) -> Result<(), Fault> {
    let fault = if width.min(height) == 0 { Fault::Unreadable } else { Fault::TooLarge };
    Image::check_size(width, height).map_err(fault)
}

/// Refuses an image for which, at so many bytes a texel, there is no memory.
pub(crate) fn check_memory(width: u64, height: u64, bytes: u64) -> Result<(), Fault> {
    let purpose = format_args!("the image's {width}x{height} texels");
    limits::check_memory(width * height * bytes, purpose).map_err(Fault::TooLarge)
}

/// Black texels, which take up memory only as they are written.
fn allocate<T: Pod>(width: u32, height: u32) -> Result<Vec<[T; 4]>, Fault> {
    check_memory(width.into(), height.into(), size_of::<[T; 4]>() as u64)?;
    // Another thread may have taken the memory since.
    bytemuck::try_zeroed_vec(width as usize * height as usize)
        .map_err(|()| Fault::TooLarge(format!("out of memory for {width}x{height} texels")))
}

/// Refuses a size that a file of this length cannot hold, even at its format's best compression.
fn check_claim(width: u64, height: u64, bytes: &[u8], texels_a_byte: u64) -> Result<(), Fault> {
    check_size(width, height)?;
    if width * height / texels_a_byte > bytes.len() as u64 {
        let length = bytes.len();
        return Err(Fault::Unreadable(format!(
            "the header claims {width}x{height} texels, more than {length} bytes can hold"
        )));
    }
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::Unreadable(format!("the image cannot be decoded: {error}"))
}

fn decode_common(bytes: &[u8], format: ImageFormat) -> Result<Image, Fault> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let mut decoder = decoder.map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let texels_a_byte = match format {
        ImageFormat::Tga | ImageFormat::Hdr => 64,
        ImageFormat::Bmp | ImageFormat::Jpeg => 1024,
        // A texel may be a single bit.
        ImageFormat::Png | ImageFormat::Gif | ImageFormat::Tiff => 8 * BEST_DEFLATE,
        _ => u64::MAX,
    };
    check_claim(width.into(), height.into(), bytes, texels_a_byte)?;
    if format == ImageFormat::Jpeg && !has_jpeg_ending(bytes) {
        return Err(Fault::Unreadable("the JPEG image is cut short".into()));
    }
    if format == ImageFormat::Tiff {
        // The default allowance is less than a 16K texture needs.
        let mut allowance = image::Limits::default();
        allowance.max_alloc = allowance.max_alloc.map(|usual| usual + 2 * decoder.total_bytes());
        decoder.set_limits(allowance).map_err(damaged)?;
    }

    let color = decoder.color_type();
    let channel_bytes = color.bytes_per_pixel() / color.channel_count();
    // Most decoders write row by row. The others keep the picture, or a JPEG's coefficients.
    let streams = matches!(format, ImageFormat::Png | ImageFormat::Bmp | ImageFormat::Tga);
    let copies = if streams {
        0
    } else if format == ImageFormat::Jpeg {
        2
    } else {
        1
    };
    let _share = sharing::SCRATCH.take(u64::from(copies) * decoder.total_bytes());
    let peak = 4 * channel_bytes + copies * color.bytes_per_pixel();
    check_memory(width.into(), height.into(), peak.into())?;
    let texels = match channel_bytes {
        1 => Texels::Bytes(read_rgba(decoder, u8::MAX)?),
        2 => Texels::Words(read_rgba(decoder, u16::MAX)?),
        _ => Texels::Floats(read_rgba(decoder, 1.0)?),
    };
    Ok(Image { width, height, texels })
}

/// Decodes into the start of the result, and widens the texels in place from the last to the first.
fn read_rgba<T: Pod>(decoder: impl ImageDecoder, opaque: T) -> Result<Vec<[T; 4]>, Fault> {
    fn widen<T: Copy, const N: usize>(values: &mut [T], rgba: impl Fn([T; N]) -> [T; 4]) {
        for index in (0..values.len() / 4).rev() {
            let texel = rgba(values.as_chunks().0[index]);
            values.as_chunks_mut().0[index] = texel;
        }
    }
    let ((width, height), channels) = (decoder.dimensions(), decoder.color_type().channel_count());
    let mut texels = allocate::<T>(width, height)?;
    let (values, length) = (texels.as_flattened_mut(), decoder.total_bytes() as usize);
    decoder.read_image(&mut bytemuck::cast_slice_mut(values)[..length]).map_err(damaged)?;
    match channels {
        1 => widen(values, |[grey]| [grey, grey, grey, opaque]),
        2 => widen(values, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(values, |[r, g, b]| [r, g, b, opaque]),
        _ => {}
    }
    Ok(texels)
}

/// Whether an end marker follows the first scan. The decoder would fill what is missing with grey.
fn has_jpeg_ending(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    // Segments before the scan are skipped whole, since a thumbnail in one has an end of its own.
    while let &[0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, &[0xff, 0xd9]).is_some()
}

/// An infinite texel is nearly always a sun that overflowed a half float, so it stays bright.
fn sanitize(value: f32) -> f32 {
    match value {
        f32::INFINITY => 65_504.0,
        _ if value.is_finite() => value.clamp(-BRIGHTEST, BRIGHTEST),
        _ => 0.0,
    }
}
