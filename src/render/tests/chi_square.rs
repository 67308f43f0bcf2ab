//! Pearson's test of whether samples follow the density that their sampler claims.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, Vec3};

/// The samples that are counted, and those that only decide where to look closely.
const SAMPLES: usize = 1 << 16;
const PILOTS: usize = 1 << 13;
/// Cells are squares of a quadtree with between this few and this many levels.
const LEVELS: (u32, u32) = (5, 16);
/// The density is integrated over about this many points, shared evenly among the cells.
const POINTS: usize = 1 << 18;
/// How unlikely a result must be to fail, in standard deviations: about one in three million.
const LIMIT: f64 = 5.0;

/// A way of drawing points of the unit square.
pub trait Sampled {
    /// One point for each pair of random numbers; `None` where the sample failed or has no density.
    fn draw(&self, numbers: &[Vec2]) -> Vec<Option<DVec2>>;
    fn density(&self, points: &[DVec2]) -> Vec<f64>;
}

/// A map from the sphere to the unit square that keeps areas in proportion.
pub fn flatten(direction: Vec3) -> DVec2 {
    let unit = direction.as_dvec3().normalize();
    DVec2::new((unit.y.atan2(unit.x) / TAU).rem_euclid(1.0), (1.0 - unit.z) / 2.0)
}

pub fn unflatten(point: DVec2) -> Vec3 {
    let radius = 2.0 * (point.y * (1.0 - point.y)).sqrt();
    DVec3::from((DVec2::from_angle(point.x * TAU) * radius, 1.0 - 2.0 * point.y)).as_vec3()
}

/// Independent pairs, with the 24 bits that the renderer's have.
pub fn random_pairs(count: usize, seed: u64) -> Vec<Vec2> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut number = || (random.u32(..) >> 8) as f32 / 16_777_216.0;
    (0..count).map(|_| Vec2::new(number(), number())).collect()
}

/// Pairs that cover the unit square evenly, for integrals.
pub fn even_pairs(count: usize) -> Vec<Vec2> {
    let pair = |i: f64| DVec2::new(i / count as f64, (i * 0.618_033_988_749_895).fract());
    (0..count).map(|i| pair(i as f64 + 0.5).as_vec2().min(Vec2::splat(0.999_999_9))).collect()
}

/// Says what is wrong, if the samples do not follow the density.
pub fn test(sampled: &impl Sampled) -> Result<(), String> {
    let codes = |count, seed| {
        let points = sampled.draw(&random_pairs(count, seed));
        let mut codes: Vec<u64> = points.into_iter().flatten().map(morton_code).collect();
        codes.sort_unstable();
        codes
    };
    let mut cells = Vec::new();
    Cell { corner: DVec2::ZERO, level: 0, first_code: 0 }.subdivide(&codes(PILOTS, 1), &mut cells);
    let strata = (POINTS / cells.len()).isqrt();
    let jitter = random_pairs(cells.len() * strata * strata, 2);
    let points = jitter.iter().enumerate().map(|(index, offset)| {
        let cell = &cells[index / (strata * strata)];
        let stratum = DVec2::new((index % strata) as f64, (index / strata % strata) as f64);
        cell.corner + (stratum + offset.as_dvec2()) * (cell.side() / strata as f64)
    });
    let densities = sampled.density(&points.collect::<Vec<_>>());
    let drawn = codes(SAMPLES, 3);
    let tally = |(cell, densities): (&Cell, &[f64])| Tally {
        observed: cell.within(&drawn).len(),
        probability: densities.iter().sum::<f64>() * (cell.side() / strata as f64).powi(2),
    };
    let tallies: Vec<_> = cells.iter().zip(densities.chunks(strata * strata)).map(tally).collect();
    test_tallies(&tallies, SAMPLES)
}

/// How often an outcome occurred, and how likely it is said to be.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub observed: usize,
    pub probability: f64,
}

/// The same test for outcomes that are already counted. Trials that gave none of them failed.
pub fn test_tallies(tallies: &[Tally], trials: usize) -> Result<(), String> {
    let claimed: f64 = tallies.iter().map(|tally| tally.probability).sum();
    let seen = tallies.iter().map(|tally| tally.observed).sum::<usize>() as f64 / trials as f64;
    // The allowance is for the integration, and for the fitted masking in Beckmann's density.
    let allowed = LIMIT * (seen * (1.0 - seen) / trials as f64).sqrt() + 0.007;
    if !claimed.is_finite() || (claimed - seen).abs() > allowed {
        return Err(format!("the density sums to {claimed:.4}, but {seen:.4} of samples succeed"));
    }
    // Many small bins find sharp faults, and a few large ones find slight, broad ones.
    for bins in [512.0, 16.0] {
        let pooled = pool(tallies, (claimed / bins).max(50.0 / trials as f64));
        let term = |tally: &Tally| {
            let expected = tally.probability * trials as f64;
            (tally.observed as f64 - expected).powi(2) / expected.max(1.0)
        };
        let (statistic, freedom) = (pooled.iter().map(term).sum::<f64>(), pooled.len() as f64);
        // Wilson and Hilferty 1931: the cube root of χ² is close to normal.
        let variance = 2.0 / (9.0 * freedom);
        let deviations = ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
        if deviations > LIMIT {
            return Err(format!("χ² is {statistic:.0} over {freedom} bins"));
        }
    }
    Ok(())
}

/// Joins neighbours until each has this probability.
fn pool(tallies: &[Tally], least: f64) -> Vec<Tally> {
    let mut remaining: f64 = tallies.iter().map(|tally| tally.probability).sum();
    let (mut pooled, mut open) = (Vec::new(), Tally::default());
    for tally in tallies {
        open.observed += tally.observed;
        open.probability += tally.probability;
        remaining -= tally.probability;
        if open.probability >= least && remaining >= least {
            pooled.push(std::mem::take(&mut open));
        }
    }
    pooled.push(open);
    pooled
}

/// The position along a curve that visits each cell of the quadtree in one piece.
fn morton_code(point: DVec2) -> u64 {
    let spread = |x: f64| {
        let whole = ((x * f64::from(1 << LEVELS.1)) as u64).min((1 << LEVELS.1) - 1);
        let steps = [(8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)];
        steps.iter().fold(whole, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(point.x) | spread(point.y) << 1
}

struct Cell {
    corner: DVec2,
    level: u32,
    first_code: u64,
}

impl Cell {
    fn side(&self) -> f64 {
        1.0 / f64::from(1 << self.level)
    }

    fn code_count(&self) -> u64 {
        1 << (2 * (LEVELS.1 - self.level))
    }

    fn within<'a>(&self, sorted: &'a [u64]) -> &'a [u64] {
        let position = |code| sorted.partition_point(|&other| other < code);
        &sorted[position(self.first_code)..position(self.first_code + self.code_count())]
    }

    /// Cells are small where pilot samples are dense, so that a sharp lobe is integrated well.
    fn subdivide(self, pilots: &[u64], cells: &mut Vec<Self>) {
        let pilots = self.within(pilots);
        if self.level == LEVELS.1 || (self.level >= LEVELS.0 && pilots.len() <= 2) {
            return cells.push(self);
        }
        for child in 0..4_u32 {
            let offset = DVec2::new(f64::from(child & 1), f64::from(child >> 1));
            let first_code = self.first_code + u64::from(child) * self.code_count() / 4;
            let corner = self.corner + offset * self.side() / 2.0;
            Self { corner, level: self.level + 1, first_code }.subdivide(pilots, cells);
        }
    }
}

/// Draws x with density `drawn × x^(drawn − 1)`, and claims the same of `claimed`.
struct Power {
    drawn: f64,
    claimed: f64,
}

impl Sampled for Power {
    fn draw(&self, numbers: &[Vec2]) -> Vec<Option<DVec2>> {
        let point = |u: DVec2| Some(DVec2::new(u.x.powf(self.drawn.recip()), u.y));
        numbers.iter().map(|u| point(u.as_dvec2())).collect()
    }

    fn density(&self, points: &[DVec2]) -> Vec<f64> {
        points.iter().map(|point| self.claimed * point.x.powf(self.claimed - 1.0)).collect()
    }
}

#[test]
fn a_right_density_passes_and_one_that_is_a_tenth_off_fails() {
    for drawn in [2.0, 200.0] {
        assert_eq!(test(&Power { drawn, claimed: drawn }), Ok(()));
        assert!(test(&Power { drawn, claimed: drawn * 1.1 }).is_err());
    }
}
