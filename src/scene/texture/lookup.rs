//! Reads textures on the host, as `shaders/material` does on a device.

use glam::{DVec4, Vec2, Vec4};

use super::{Operation, Pattern, Scalar, Texture, Wrap};
use crate::scene::Image;

/// How many points a side stand for a texture that is made of others.
const GRAPH_SAMPLES: u32 = 128;

impl Texture {
    /// Its value where both of a surface's UV sets have these coordinates.
    pub(crate) fn at(&self, uv: Vec2) -> Vec4 {
        self.read([uv; 2])
    }

    /// The mean of a picture or checker. For a graph it is an estimate, over its [`Self::extent`].
    pub(crate) fn mean(&self) -> Vec4 {
        let pixels = self.pixels_at(self.image().map_or([GRAPH_SAMPLES; 2], |_| self.size()));
        let (count, sum) = pixels
            .fold((0.0, DVec4::ZERO), |(count, sum), pixel| (count + 1.0, sum + pixel.as_dvec4()));
        (sum / count).as_vec4()
    }

    /// The texels of its finest source on a unit of a surface's UV area. A checker counts as a
    /// picture that is `pattern_side` wide, and a constant as none.
    pub(crate) fn texel_density(&self, pattern_side: f32) -> f32 {
        let own = match &self.pattern {
            Pattern::Bitmap { image, .. } => image.width as f32 * image.height as f32,
            Pattern::Checker(_) => pattern_side.powi(2),
            Pattern::Constant(_) => 0.0,
            Pattern::Graph(graph) => {
                graph.operands.iter().map(|it| it.texel_density(pattern_side)).fold(0.0, f32::max)
            }
        };
        own * self.transform.matrix2.determinant().abs()
    }

    /// How many columns and rows of tiles it covers.
    pub(super) fn extent(&self) -> [u32; 2] {
        let Pattern::Graph(graph) = &self.pattern else { return [1; 2] };
        let larger = |a: [u32; 2], b: [u32; 2]| [a[0].max(b[0]), a[1].max(b[1])];
        match &graph.operation {
            Operation::Tiles(numbers) => numbers
                .iter()
                .map(|it| [(it - 1001) % 10 + 1, (it - 1001) / 10 + 1])
                .fold([1; 2], larger),
            _ => graph.operands.iter().map(Self::extent).fold([1; 2], larger),
        }
    }

    /// Its pattern over its extent, in so many pixels, top row first. A picture gives its own.
    pub(super) fn pixels_at(&self, [width, height]: [u32; 2]) -> impl Iterator<Item = Vec4> {
        let (plain, extent) = (Self::new(self.pattern.clone()), self.extent().map(|it| it as f32));
        let scale = Vec2::from(extent) / Vec2::new(width as f32, height as f32);
        (0..width * height).map(move |index| match &plain.pattern {
            Pattern::Bitmap { image, srgb, .. } => image.texel(index as usize, *srgb).into(),
            _ => {
                let center = Vec2::new((index % width) as f32, (index / width) as f32) + 0.5;
                plain.at(center * scale + Vec2::Y * (1.0 - extent[1]))
            }
        })
    }

    fn read(&self, uvs: [Vec2; 2]) -> Vec4 {
        let place = |set: u8| self.transform.transform_point2(uvs[usize::from(set)]);
        let uv = place(self.uv_set);
        match &self.pattern {
            Pattern::Constant(value) => *value,
            Pattern::Checker(colors) => {
                let past_half = (uv - uv.floor()).cmpgt(Vec2::splat(0.5));
                colors[usize::from(past_half.x != past_half.y)].extend(1.0)
            }
            Pattern::Bitmap { image, srgb, nearest, wrap } => {
                filter(image, *srgb, *nearest, *wrap, uv)
            }
            Pattern::Graph(graph) if let Operation::Tiles(numbers) = &graph.operation => {
                let (column, row) = (uv.x.floor(), (1.0 - uv.y).floor());
                let is_inside = (0.0..10.0).contains(&column) && (0.0..100.0).contains(&row);
                let number = is_inside.then(|| 1001 + (column + 10.0 * row) as u32);
                let tile = number.and_then(|number| numbers.binary_search(&number).ok());
                tile.map_or(Vec4::W, |it| graph.operands[it].at(uv + Vec2::new(-column, row)))
            }
            Pattern::Graph(graph) => {
                graph.operation.apply(|index| graph.operands[index].read([uv, place(1)]))
            }
        }
    }
}

impl Scalar {
    /// Its value where a surface's two UV sets have these coordinates.
    pub fn at(&self, uvs: [Vec2; 2]) -> f32 {
        let read = self.texture.as_ref().map(|(it, channel)| it.read(uvs).dot(channel.weights()));
        self.offset + self.factor * read.unwrap_or(1.0)
    }
}

fn filter(image: &Image, srgb: bool, nearest: bool, wrap: [Wrap; 2], uv: Vec2) -> Vec4 {
    let (columns, across) = span(uv.x, image.width, wrap[0], nearest);
    let (rows, down) = span(uv.y, image.height, wrap[1], nearest);
    let [top, bottom] = rows.map(|row| {
        let texel = |column| Vec4::from(image.texel(row * image.width as usize + column, srgb));
        texel(columns[0]).lerp(texel(columns[1]), across)
    });
    top.lerp(bottom, down)
}

/// The two texels around a coordinate, and the weight of the second.
fn span(u: f32, size: u32, wrap: Wrap, nearest: bool) -> ([usize; 2], f32) {
    let u = if u.is_finite() { wrap.apply(u) } else { 0.0 };
    let x = u * size as f32 + if nearest { 1.0 } else { 0.5 };
    let (second, last) = (x as usize, size as usize - 1);
    let [before, after] = if wrap == Wrap::Repeat { [last, 0] } else { [0, last] };
    let first = second.checked_sub(1).unwrap_or(before).min(last);
    ([first, if second > last { after } else { second }], if nearest { 0.0 } else { x.fract() })
}

impl Wrap {
    /// The place from 0 to 1 that a coordinate shows.
    pub(crate) fn apply(self, u: f32) -> f32 {
        match self {
            Self::Repeat => u.rem_euclid(1.0),
            Self::Mirror => 1.0 - (u.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => u.clamp(0.0, 1.0),
        }
    }
}
