//! An environment map as bilinear cells, with the tables that sample them.

use std::f32::consts::PI;

use glam::{DAffine3, Vec4};
use rayon::prelude::*;

use super::check_room;
use crate::abi;
use crate::error::Result;
use crate::scene::{Environment, Image, RowPlacement, luminance};

/// Sampling the BSDF finds a map's dim parts well enough. So the map is sampled by how far its
/// luminance exceeds this share of the mean (Karlík et al. 2019, "MIS Compensation").
const LEFT_TO_BSDF: f32 = 0.5;
/// No part falls below this share of its luminance, since some light only shadow rays can find.
const LEAST_SHARE: f32 = 0.1;

/// The arrays behind an `abi::EnvironmentView`.
pub(crate) struct EnvironmentMap {
    pub corners: Vec<Vec4>,
    pub cdf: Vec<abi::CdfEntry>,
    pub columns: u32,
    pub rows: u32,
    pub row_scale: f32,
    pub row_offset: f32,
}

impl EnvironmentMap {
    pub fn new(image: &Image, placement: RowPlacement) -> Result<Self> {
        let (columns, height) = (image.width as usize, image.height as usize);
        check_room(Self::bytes_for(image), "the environment map's tables")?;
        // The first column is repeated after the last, and centred rows are repeated beyond each
        // pole, so that no look-up wraps or clamps.
        let padding = usize::from(placement == RowPlacement::Centers || height == 1);
        let rows = height - 1 + 2 * padding;
        let (row_scale, row_offset) = ((rows - padding) as f32, padding as f32 / 2.0);
        let mut corners = vec![Vec4::ZERO; (rows + 1) * (columns + 1)];
        corners.par_chunks_mut(columns + 1).enumerate().for_each(|(row, corners)| {
            let first = row.saturating_sub(padding).min(height - 1) * columns;
            for (column, corner) in corners.iter_mut().enumerate() {
                let radiance = Vec4::from(image.texel(first + column % columns, true))
                    .truncate()
                    .max(glam::Vec3::ZERO);
                *corner = radiance.extend(luminance(radiance));
            }
        });
        weigh_for_sampling(&mut corners, columns + 1, |row| {
            (PI * (row as f32 - row_offset) / row_scale).sin().max(0.25 / row_scale)
        });

        let mut cdf = vec![abi::CdfEntry::default(); rows + 1 + rows * (columns + 1)];
        let (over_rows, within_rows) = cdf.split_at_mut(rows + 1);
        let tabulate_row = |(row, entries): (usize, &mut [abi::CdfEntry])| {
            let (top, bottom) =
                (&corners[row * (columns + 1)..], &corners[(row + 1) * (columns + 1)..]);
            tabulate(entries, |i| {
                f64::from((top[i].w + top[i + 1].w) + (bottom[i].w + bottom[i + 1].w)) / 4.0
            })
        };
        let totals: Vec<f64> =
            within_rows.par_chunks_mut(columns + 1).enumerate().map(tabulate_row).collect();
        let total = tabulate(over_rows, |row| totals[row]);
        let scale =
            if total > 0.0 { (columns as f64 * f64::from(row_scale) / total) as f32 } else { 0.0 };
        corners.par_iter_mut().for_each(|corner| corner.w *= scale);
        Ok(Self { corners, cdf, columns: columns as u32, rows: rows as u32, row_scale, row_offset })
    }

    /// The most that `new` makes of this image.
    pub fn bytes_for(image: &Image) -> usize {
        let corners = (image.width as usize + 2) * (image.height as usize + 2);
        corners * (size_of::<Vec4>() + size_of::<abi::CdfEntry>())
    }
}

/// Turns the luminance in each corner's `w` into a density over the map, up to a factor.
fn weigh_for_sampling(corners: &mut [Vec4], width: usize, sine: impl Fn(usize) -> f32 + Sync) {
    let mean_of = |row: &[Vec4]| row.iter().map(|it| f64::from(it.w)).sum::<f64>() / width as f64;
    let means: Vec<f64> = corners.par_chunks(width).map(mean_of).collect();
    let areas = || (0..means.len()).map(|row| f64::from(sine(row)));
    let light: f64 = areas().zip(&means).map(|(area, mean)| area * mean).sum();
    let left = LEFT_TO_BSDF * (light / areas().sum::<f64>()) as f32;
    corners.par_chunks_mut(width).enumerate().for_each(|(row, corners)| {
        let area = sine(row);
        corners.iter_mut().for_each(|it| it.w = (it.w - left).max(LEAST_SHARE * it.w) * area);
    });
}

/// Fills in the distribution over one cell fewer than there are entries, and returns its total.
fn tabulate(entries: &mut [abi::CdfEntry], weight: impl Fn(usize) -> f64) -> f64 {
    let cells = entries.len() - 1;
    let total: f64 = (0..cells).map(&weight).sum();
    let mut sum = 0.0;
    for cell in 0..cells {
        sum += if total > 0.0 { weight(cell) / total } else { 1.0 / cells as f64 };
        entries[cell + 1].cumulative = sum.min(1.0) as f32;
    }
    entries[cells].cumulative = 1.0;
    let mut cell = 0;
    for bucket in 0..=cells {
        let start = bucket as f32 / cells as f32;
        while cell + 1 < cells && entries[cell + 1].cumulative <= start {
            cell += 1;
        }
        entries[bucket].guide = cell as u32;
    }
    total
}

/// The mean luminance over all directions, from a coarse grid. It only weighs the map against suns.
pub(super) fn rough_mean(image: &Image) -> f32 {
    let stride = (image.width as usize * image.height as usize / 16_384) | 1;
    let samples = (0..image.width as usize * image.height as usize).step_by(stride);
    let count = samples.len() as f32;
    samples
        .map(|index| luminance(Vec4::from(image.texel(index, true)).truncate()).max(0.0))
        .sum::<f32>()
        / count
}

/// From the scene's directions to the map's.
pub(crate) fn to_map(environment: &Environment) -> abi::Affine {
    DAffine3::from_mat3(environment.rotation.transpose()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the samples that the first of so many equal areas gets.
    fn share_of_first(luminances: &[f32]) -> f32 {
        let mut corners = Vec::from_iter(luminances.iter().map(|&it| Vec4::splat(it)));
        weigh_for_sampling(&mut corners, luminances.len(), |_| 1.0);
        corners[0].w / corners.iter().map(|it| it.w).sum::<f32>()
    }

    #[test]
    fn the_sun_gets_more_than_its_share_of_samples_and_the_sky_keeps_some() {
        assert_eq!(share_of_first(&[3.0; 4]), 0.25);
        let mut sky = [1.0; 101];
        sky[0] = 300.0;
        assert!((0.96..0.97).contains(&share_of_first(&sky)));
    }
}
