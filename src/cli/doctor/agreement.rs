//! Tells whether two series of noisy pictures show the same thing.

/// The tiles along each side of a picture.
const GRID: usize = 8;
/// Backends trace nearly the same paths for a seed, so sound ones stay far below this. Even with
/// unrelated noise, about one sound pair in two hundred would exceed it somewhere.
const MOST_STANDARD_ERRORS: f64 = 6.0;
/// Leaves room for rounding where a tile has next to no noise.
const LEAST_ERROR: f64 = 1e-4;

/// The mean of each colour channel in each tile of a picture, and last over all of it.
pub struct Tiles(Vec<f64>);

impl Tiles {
    pub fn of(pixels: &[[f32; 4]], width: usize) -> Self {
        let height = pixels.len() / width;
        let mut means = vec![[0.0; 3]; GRID * GRID + 1];
        for (index, pixel) in pixels.iter().enumerate() {
            let tile = index / width * GRID / height * GRID + index % width * GRID / width;
            for (channel, &value) in pixel[..3].iter().enumerate() {
                // Bounded, so that no firefly decides a tile.
                let share = f64::from(value / (1.0 + value.abs())) / pixels.len() as f64;
                means[tile][channel] += share * (GRID * GRID) as f64;
                means[GRID * GRID][channel] += share;
            }
        }
        Self(means.into_flattened())
    }
}

pub struct Verdict {
    pub agrees: bool,
    /// The ratio of the two series' means.
    pub brightness: f64,
    /// The largest difference in any tile and channel, in standard errors.
    pub worst: f64,
}

/// Both series must be equally long. Noise is taken from the reference alone, so that a backend
/// cannot pass by being erratic.
pub fn compare(pictures: &[Tiles], reference: &[Tiles]) -> Verdict {
    let count = reference.len() as f64;
    let mean = |series: &[Tiles], at: usize| series.iter().map(|it| it.0[at]).sum::<f64>() / count;
    let deviation = |at: usize| {
        let expected = mean(reference, at);
        let squares: f64 = reference.iter().map(|it| (it.0[at] - expected).powi(2)).sum();
        let error = (2.0 * squares / (count - 1.0) / count).sqrt().max(LEAST_ERROR);
        let found = (mean(pictures, at) - expected).abs() / error;
        if found.is_nan() { f64::INFINITY } else { found }
    };
    let worst = (0..reference[0].0.len()).map(deviation).fold(0.0, f64::max);
    let total = |series: &[Tiles]| series.iter().flat_map(|it| &it.0).sum::<f64>();
    let brightness = total(pictures) / total(reference);
    Verdict { agrees: worst <= MOST_STANDARD_ERRORS, brightness, worst }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pictures of 64 by 64 noisy pixels, after `change` has seen each with its index.
    fn series(seed: u64, change: impl Fn(usize, &mut [f32; 4])) -> Vec<Tiles> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut picture = || {
            let mut pixels: Vec<_> = (0..64 * 64).map(|_| [random.f32(); 4]).collect();
            pixels.iter_mut().enumerate().for_each(|(index, pixel)| change(index, pixel));
            Tiles::of(&pixels, 64)
        };
        (0..16).map(|_| picture()).collect()
    }

    #[test]
    fn noise_passes_and_faults_do_not() {
        let reference = series(1, |_, _| {});
        let agrees =
            |change: fn(usize, &mut [f32; 4])| compare(&series(2, change), &reference).agrees;
        assert!(agrees(|_, _| {}));
        assert!(!agrees(|_, pixel| pixel[2] *= 1.06), "a tint");
        assert!(!agrees(|at, pixel| pixel[0] *= f32::from(at % 64 > 7 || at > 511)), "a hole");
        assert!(!agrees(|at, pixel| pixel[1] /= f32::from(at != 99)), "infinity");
    }
}
