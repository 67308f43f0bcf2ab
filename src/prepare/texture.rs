//! Textures and material inputs as the shaders read them.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::flag;
use crate::abi;
use crate::scene::{Channel, Color, Image, Pattern, Rgb, Scalar, Texels, Texture, Wrap, luminance};

/// What a texture's `texels` must point to.
pub(crate) enum TexelSource {
    Image(Arc<Image>),
    Colors([Vec4; 2]),
}

/// Collects the textures that inputs refer to.
#[derive(Default)]
pub(crate) struct Textures {
    pub entries: Vec<(abi::Texture, TexelSource)>,
}

impl Textures {
    pub(super) fn color(&mut self, color: &Color) -> abi::Input {
        let texture = color
            .texture
            .as_ref()
            .map_or(abi::NONE, |texture| self.add(texture, Channel::Luminance));
        abi::Input { value: color.factor, texture }
    }

    pub(super) fn number(&mut self, number: &Scalar) -> abi::Input {
        let texture = number
            .texture
            .as_ref()
            .map_or(abi::NONE, |(texture, channel)| self.add(texture, *channel));
        abi::Input { value: Vec3::new(number.factor, number.offset, 0.0), texture }
    }

    pub(super) fn normal_map(&mut self, texture: &Texture, scale: f32) -> abi::Input {
        abi::Input { value: Vec3::splat(scale), texture: self.add(texture, Channel::Luminance) }
    }

    fn add(&mut self, texture: &Texture, channel: Channel) -> u32 {
        let row =
            |i: usize| texture.transform.matrix2.row(i).extend(texture.transform.translation[i]);
        let mut entry = abi::Texture {
            u_row: row(0),
            v_row: row(1),
            flags: flag(texture.uv_set == 1, abi::TEXTURE_SECOND_UV) as u16,
            channel: match channel {
                Channel::Red => Vec4::X,
                Channel::Green => Vec4::Y,
                Channel::Blue => Vec4::Z,
                Channel::Alpha => Vec4::W,
                Channel::Luminance => Vec3::from(Vec3::AXES.map(luminance)).extend(0.0),
            },
            ..Default::default()
        };
        let source = match &texture.pattern {
            Pattern::Checker(colors) => {
                entry.format = abi::TEXELS_CHECKER as u16;
                TexelSource::Colors(colors.map(|color| color.extend(1.0)))
            }
            Pattern::Bitmap { image, srgb, nearest, wrap } => {
                (entry.width, entry.height) = (image.width, image.height);
                entry.format = match image.texels {
                    Texels::Bytes(_) => abi::TEXELS_BYTES,
                    Texels::Words(_) => abi::TEXELS_WORDS,
                    Texels::Floats(_) => abi::TEXELS_FLOATS,
                } as u16;
                entry.flags |=
                    (flag(*srgb, abi::TEXTURE_SRGB) | flag(*nearest, abi::TEXTURE_NEAREST)) as u16;
                [entry.wrap_u, entry.wrap_v] = wrap.map(|wrap| match wrap {
                    Wrap::Repeat => abi::WRAP_REPEAT as u16,
                    Wrap::Mirror => abi::WRAP_MIRROR as u16,
                    Wrap::Clamp => abi::WRAP_CLAMP as u16,
                });
                TexelSource::Image(image.clone())
            }
        };
        self.entries.push((entry, source));
        self.entries.len() as u32 - 1
    }
}

/// An input without a texture.
pub(super) fn constant(value: Vec3) -> abi::Input {
    abi::Input { value, texture: abi::NONE }
}

/// An estimate of a texture's mean over a triangle with these texture coordinates.
pub(super) fn mean_over(texture: &Texture, corners: [Vec2; 3]) -> Rgb {
    let (image, srgb, wrap) = match &texture.pattern {
        Pattern::Checker([first, second]) => return (first + second) / 2.0,
        Pattern::Bitmap { image, srgb, wrap, .. } => (image, *srgb, wrap),
    };
    let [a, b, c] = corners.map(|uv| texture.transform.transform_point2(uv));
    let texels = (b - a).perp_dot(c - a).abs() * image.width as f32 * image.height as f32;
    let side = (texels.sqrt() as u32).clamp(2, 128);
    let texel_on = |u: f32, wrap: Wrap, size: u32| {
        let u = match wrap {
            Wrap::Repeat => u.rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (u.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => u,
        };
        ((u * size as f32) as usize).min(size as usize - 1)
    };
    let read = |index: u32| {
        let at = (Vec2::new((index % side) as f32, (index / side) as f32) + Vec2::new(0.4, 0.5))
            / side as f32;
        let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
        let uv = a + (b - a) * at.x + (c - a) * at.y;
        let (x, y) = (texel_on(uv.x, wrap[0], image.width), texel_on(uv.y, wrap[1], image.height));
        Vec4::from(image.texel(y * image.width as usize + x, srgb)).truncate()
    };
    (0..side * side).map(read).sum::<Rgb>() / (side * side) as f32
}
