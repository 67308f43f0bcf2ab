//! Cuts a large frame into tiles, so that the network's memory is bounded.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::layers::LEVELS;
use crate::abi::{self, Address, SnapshotView};
use crate::device::Images;

/// Tiles start at multiples of this, so that their pyramids have the whole frame's pixels, in the
/// same quads.
const ALIGNMENT: u32 = 1 << LEVELS;
/// No pixel of the result depends on one further away, so tiles have no seams.
const MARGIN: u32 = 5 * ALIGNMENT;
/// The most pixels in a tile. A 4K frame takes four.
pub(super) const TILE_PIXELS: usize = 2_700_000;

/// A tile's extent along one axis.
#[derive(Clone)]
pub(super) struct Span {
    read: Range<u32>,
    written: Range<u32>,
}

/// Columns and rows of tiles.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    frame: [u32; 2],
    counts: [u32; 2],
}

impl Tiling {
    /// As few tiles as have at most this many pixels each, which must leave room for margins.
    pub fn new(frame: [u32; 2], most_pixels: usize) -> Self {
        let mut tiling = Self { frame, counts: [1, 1] };
        loop {
            let [width, height] = tiling.largest();
            if width as usize * height as usize <= most_pixels {
                return tiling;
            }
            tiling.counts[usize::from(height > width)] += 1;
        }
    }

    /// The size that no tile exceeds.
    pub fn largest(self) -> [u32; 2] {
        [0, 1].map(|axis| self.spans(axis).map(|span| span.read.len() as u32).max().unwrap_or(0))
    }

    pub fn tiles(self) -> impl Iterator<Item = [Span; 2]> {
        self.spans(1)
            .flat_map(move |rows| self.spans(0).map(move |columns| [columns, rows.clone()]))
    }

    fn spans(self, axis: usize) -> impl Iterator<Item = Span> {
        let length = self.frame[axis];
        let step = length.div_ceil(self.counts[axis]).next_multiple_of(ALIGNMENT);
        (0..length).step_by(step as usize).map(move |start| Span {
            read: start.saturating_sub(MARGIN)..length.min(start + step + MARGIN),
            written: start..length.min(start + step),
        })
    }
}

/// A rectangle of the images.
pub(super) struct Tile {
    spans: [Span; 2],
    pub view: abi::TileView,
    pub output: Address,
}

impl Tile {
    pub fn new(images: &Images, spans: [Span; 2]) -> Self {
        let (whole, [columns, rows]) = (images.snapshot, &spans);
        let first = u64::from(rows.read.start * whole.width + columns.read.start);
        let from_corner = |plane: Address, bytes: usize| {
            if plane == 0 { 0 } else { plane + first * bytes as u64 }
        };
        let [color, albedo, normal, details, output] =
            [whole.color, whole.albedo, whole.normal, whole.details, images.output]
                .map(|plane| from_corner(plane, size_of::<Vec4>()));
        let cover = from_corner(whole.cover, size_of::<Vec2>());
        let backdrop = from_corner(whole.backdrop, size_of::<f32>());
        let [width, height] = [columns, rows].map(|span| span.read.len() as u32);
        let snapshot =
            SnapshotView { color, albedo, normal, details, cover, backdrop, width, height };
        Self { spans, view: abi::TileView { snapshot, stride: whole.width, padding: 0 }, output }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.view.snapshot.width, self.view.snapshot.height]
    }

    /// To the left of the part that is written, and above it.
    pub fn margin(&self) -> [u32; 2] {
        self.spans.each_ref().map(|span| span.written.start - span.read.start)
    }

    pub fn written(&self) -> [u32; 2] {
        self.spans.each_ref().map(|span| span.written.len() as u32)
    }
}
