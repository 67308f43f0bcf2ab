//! Decodes pictures. Errors are messages, to which the caller adds the place.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::limits;
use crate::scene::{Image, Texels};

/// The brightest texel that is kept; sums over a whole map of these stay finite.
const BRIGHTEST: f32 = 1e20;

/// Decodes a PNG, JPEG, WebP, GIF, BMP, TGA, HDR or EXR file.
///
/// The contents decide the format. `extension` counts only for TGA, which has no signature.
pub(crate) fn decode(bytes: &[u8], extension: &str) -> Result<Image, String> {
    let mut image = decode_exactly(bytes, extension)?;
    if let Texels::Floats(texels) = &mut image.texels {
        texels.iter_mut().for_each(|texel| *texel = texel.map(sanitize));
    }
    Ok(image)
}

/// Like [`decode`], but NaN and infinite texels stay as they are.
pub(crate) fn decode_exactly(bytes: &[u8], extension: &str) -> Result<Image, String> {
    let format = image::guess_format(bytes).ok();
    let format =
        if extension == "tga" { format.filter(ImageFormat::reading_enabled) } else { format };
    match format.or_else(|| ImageFormat::from_extension(extension)) {
        Some(ImageFormat::OpenExr) => decode_exr(bytes),
        Some(format) if format.reading_enabled() => decode_common(bytes, format),
        _ => {
            Err("not a PNG, JPEG, WebP, GIF, BMP, TGA, HDR or EXR image; convert it to one".into())
        }
    }
}

/// Refuses an empty image and one past the limits.
pub(crate) fn check_size(width: u64, height: u64) -> Result<(), String> {
    if width == 0 || height == 0 {
        return Err(format!("the image is empty ({width}x{height})"));
    }
    limits::TEXTURE_SIDE.check(width.max(height))?;
    limits::TEXELS.check(width * height)
}

/// Refuses a size that a file of this length cannot hold, even at its format's best compression.
fn check_claim(width: u64, height: u64, bytes: &[u8], format: ImageFormat) -> Result<(), String> {
    check_size(width, height)?;
    let texels_a_byte = match format {
        ImageFormat::Tga | ImageFormat::Hdr => 64,
        ImageFormat::Bmp | ImageFormat::Jpeg => 1024,
        // Deflate packs 1,032 bytes into one, and a texel may be a single bit.
        ImageFormat::Png | ImageFormat::Gif => 1032 * 8,
        // DWA deflates one half float for each flat block of 8×8.
        ImageFormat::OpenExr => 1032 * 32,
        _ => return Ok(()),
    };
    if width * height / texels_a_byte > bytes.len() as u64 {
        let length = bytes.len();
        return Err(format!(
            "the header claims {width}x{height} texels, more than {length} bytes can hold"
        ));
    }
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the image cannot be decoded: {error}")
}

fn decode_common(bytes: &[u8], format: ImageFormat) -> Result<Image, String> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let decoder = decoder.map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_claim(width.into(), height.into(), bytes, format)?;
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let texels = match image.color().bytes_per_pixel() / image.color().channel_count() {
        1 => Texels::Bytes(quadruples(image.into_rgba8().into_raw())),
        2 => Texels::Words(quadruples(image.into_rgba16().into_raw())),
        _ => {
            let opaque = |&[r, g, b]: &[f32; 3]| [r, g, b, 1.0];
            Texels::Floats(image.into_rgb32f().as_chunks().0.iter().map(opaque).collect())
        }
    };
    Ok(Image { width, height, texels })
}

fn quadruples<T: bytemuck::Pod>(values: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec())
}

fn decode_exr(bytes: &[u8]) -> Result<Image, String> {
    let meta = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(damaged)?;
    let header = meta.headers.iter().find(|header| !header.deep);
    let header = header.ok_or("deep EXR images are not supported")?;
    let Vec2(width, height) = header.layer_size;
    check_claim(width as u64, height as u64, bytes, ImageFormat::OpenExr)?;

    // Blender's multilayer files call their channels "ViewLayer.Combined.R" and so on.
    let names: Vec<String> =
        header.channels.list.iter().map(|each| each.name.to_string()).collect();
    let layer = ["R", "Combined.R", ".R"].iter().find_map(|end| {
        let fits = |name: &&String| if *end == "R" { *name == end } else { name.ends_with(end) };
        names.iter().find(fits)?.strip_suffix('R')
    });
    let grey = layer.is_none();
    if grey && !names.iter().any(|name| name == "Y") {
        return Err(format!("the image has neither RGB nor Y channels, only {}", names.join(", ")));
    }
    let channel = |letter: &str| {
        exr::prelude::Text::new_or_none(format!("{}{letter}", layer.unwrap_or_default()))
            .ok_or("a channel's name is not Latin-1")
    };
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .optional(channel(if grey { "Y" } else { "R" })?, 0.0_f32)
        .optional(channel("G")?, 0.0_f32)
        .optional(channel("B")?, 0.0_f32)
        .optional(channel("A")?, 1.0_f32)
        .collect_pixels(
            |_, _| vec![[0.0; 4]; width * height],
            move |texels, Vec2(x, y), (r, g, b, a): (f32, f32, f32, f32)| {
                let texel = if grey { [r, r, r, a] } else { [r, g, b, a] };
                if let Some(slot) = texels.get_mut(y * width + x) {
                    *slot = texel;
                }
            },
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(damaged)?;
    let texels = Texels::Floats(image.layer_data.channel_data.pixels);
    Ok(Image { width: width as u32, height: height as u32, texels })
}

/// An infinite texel is nearly always a sun that overflowed a half float, so it stays bright.
fn sanitize(value: f32) -> f32 {
    match value {
        f32::INFINITY => 65_504.0,
        _ if value.is_finite() => value.clamp(-BRIGHTEST, BRIGHTEST),
        _ => 0.0,
    }
}
