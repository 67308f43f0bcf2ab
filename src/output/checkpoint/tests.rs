use glam::Vec3;

use super::merge::add;
use crate::abi::{GUIDE_SAMPLES, Pixel};

fn sample(value: f64) -> Pixel {
    let guide = Vec3::splat(value as f32);
    Pixel { radiance: [value; 3], count: 1, covered: 1, albedo: guide, ..Pixel::default() }
}

fn joined(mut sum: Pixel, more: Pixel) -> Pixel {
    add(&mut sum, &more);
    sum
}

#[test]
fn merged_variance_is_the_scatter_of_all_samples() {
    let [a, b, c] = [&[1.0, 2.0, 6.0][..], &[3.0], &[9.0, 3.0]]
        .map(|values| values.iter().copied().map(sample).reduce(joined).unwrap());
    let all = joined(joined(a, b), c);
    assert_eq!((all.count, all.covered, all.radiance[1], all.albedo.x), (6, 6, 24.0, 24.0));
    // The squared distances from the mean of 4.
    assert!((all.variance - (9.0 + 4.0 + 4.0 + 1.0 + 25.0 + 1.0)).abs() < 1e-4);
}

#[test]
fn guides_that_have_stopped_count_for_all_their_samples() {
    let part = |albedo: f32, count: u32| Pixel {
        albedo: Vec3::splat(albedo * GUIDE_SAMPLES as f32),
        count: count * GUIDE_SAMPLES,
        ..Pixel::default()
    };
    assert_eq!(joined(part(1.0, 3), part(0.0, 1)).albedo.x / GUIDE_SAMPLES as f32, 0.75);
}
