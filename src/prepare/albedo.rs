//! Tables of how much light the glTF material's lobes scatter. `shaders/bsdf/albedo.h` reads them.

use std::f32::consts::{PI, TAU};
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::abi::{ALBEDO_TABLE_SIZE, ANISOTROPY_AZIMUTHS, ANISOTROPY_STRENGTHS, COARSE_TABLE_SIZE};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlbedoTable {
    /// Isotropic facets of an opaque surface or a thin wall.
    Facets,
    /// The same for each strength of anisotropy and azimuth of the view.
    Anisotropic,
    /// The boundary of a volume with this index, from outside and then from inside.
    Volume(f32),
    Sheen,
}

impl AlbedoTable {
    /// Those that are the same for all scenes are computed once, not for each frame of an animation.
    pub fn entries(self) -> Vec<Vec4> {
        static KNOWN: [OnceLock<Vec<Vec4>>; 3] = [const { OnceLock::new() }; _];
        let known = match self {
            Self::Facets => &KNOWN[0],
            Self::Anisotropic => &KNOWN[1],
            Self::Sheen => &KNOWN[2],
            Self::Volume(_) => return self.compute(),
        };
        // Outside the lock, since a thread that waits for rayon may meanwhile get here again.
        if known.get().is_none() {
            let _ = known.set(self.compute());
        }
        known.wait().clone()
    }

    fn compute(self) -> Vec<Vec4> {
        match self {
            Self::Facets => {
                let points = lattice(233);
                tabulate(1, ALBEDO_TABLE_SIZE, |_, cosine, roughness| {
                    Facets::new(roughness, 0.0, 1.0).albedo(view(cosine, 0.0), &points)
                })
            }
            Self::Anisotropic => {
                let points = lattice(55);
                let count = ANISOTROPY_STRENGTHS * ANISOTROPY_AZIMUTHS;
                tabulate(count, COARSE_TABLE_SIZE, |table, cosine, roughness| {
                    let strength = step(table / ANISOTROPY_AZIMUTHS, ANISOTROPY_STRENGTHS);
                    let sine = step(table % ANISOTROPY_AZIMUTHS, ANISOTROPY_AZIMUTHS);
                    Facets::new(roughness, strength, 1.0).albedo(view(cosine, sine), &points)
                })
            }
            Self::Volume(ior) => {
                let points = lattice(233);
                tabulate(2, COARSE_TABLE_SIZE, |side, cosine, roughness| {
                    let eta = if side == 0 { ior } else { ior.recip() };
                    Facets::new(roughness, 0.0, eta).albedo(view(cosine, 0.0), &points)
                })
            }
            Self::Sheen => tabulate(1, ALBEDO_TABLE_SIZE, |_, cosine, roughness| {
                Vec4::splat(sheen_albedo(cosine, roughness))
            }),
        }
    }
}

/// One of `count` evenly spaced numbers from 0 to 1.
fn step(index: u32, count: u32) -> f32 {
    index as f32 / (count - 1) as f32
}

/// `entry` takes the table's place in the stack, the view's cosine and the roughness.
fn tabulate(tables: u32, size: u32, entry: impl Fn(u32, f32, f32) -> Vec4 + Sync) -> Vec<Vec4> {
    let at = |index: u32| {
        let cosine = step(index % size, size).powi(2).max(1e-4);
        entry(index / (size * size), cosine, step(index / size % size, size))
    };
    (0..tables * size * size).into_par_iter().map(at).collect()
}

fn view(cosine: f32, azimuth_sine: f32) -> Vec3 {
    let heading = Vec2::new((1.0 - azimuth_sine * azimuth_sine).sqrt(), azimuth_sine);
    (heading * (1.0 - cosine * cosine).sqrt()).extend(cosine)
}

/// A point of an integration rule over a spherical cap.
struct CapPoint {
    around: Vec2,
    /// From 0 at the pole to 1 at the rim.
    depth: f32,
    weight: f32,
}

/// A Fibonacci lattice, denser towards the rim: that is where facets are steep and lose light.
fn lattice(count: u32) -> Vec<CapPoint> {
    let point = |index: u32| {
        let from_rim = (index as f32 + 0.5) / count as f32;
        CapPoint {
            around: Vec2::from_angle(TAU * (index as f32 * 0.618_034).fract()),
            depth: 1.0 - from_rim * from_rim,
            weight: 2.0 * from_rim / count as f32,
        }
    };
    (0..count).map(point).collect()
}

/// GGX facets with height-correlated masking, as `shaders/bsdf/pbr_base.h` has them.
struct Facets {
    /// The two roughnesses and 1.
    stretch: Vec3,
    eta: f32,
}

impl Facets {
    fn new(roughness: f32, anisotropy: f32, eta: f32) -> Self {
        let across = roughness * roughness;
        let along = across + (1.0 - across) * anisotropy * anisotropy;
        Self { stretch: Vec3::new(along, across, 1.0).max(Vec3::splat(1e-3)), eta }
    }

    /// 1 + 2Λ.
    fn hiding(&self, direction: Vec3) -> f32 {
        (direction * self.stretch).length() / direction.z.abs()
    }

    /// Averages over the visible normals.
    fn albedo(&self, wo: Vec3, points: &[CapPoint]) -> Vec4 {
        let (stretched, hidden) = ((wo * self.stretch).normalize(), self.hiding(wo));
        let escaping = |wi: Vec3| (1.0 + hidden) / (hidden + self.hiding(wi));
        let mut sum = Vec4::ZERO;
        for point in points {
            let drop = point.depth * (1.0 + stretched.z);
            let on_cap = (point.around * (drop * (2.0 - drop)).sqrt()).extend(1.0 - drop);
            let normal = ((stretched + on_cap) * self.stretch).normalize();
            let cosine = wo.dot(normal);
            let mirrored = 2.0 * cosine * normal - wo;
            let reflected = if mirrored.z > 0.0 { escaping(mirrored) } else { 0.0 };
            let (mut transmitted, mut outer_cosine) = (reflected, cosine);
            if self.eta != 1.0 {
                let beyond =
                    (1.0 - (1.0 - cosine * cosine) / (self.eta * self.eta)).max(0.0).sqrt();
                let refracted = normal * (cosine / self.eta - beyond) - wo / self.eta;
                transmitted =
                    if beyond > 0.0 && refracted.z < 0.0 { escaping(refracted) } else { 0.0 };
                outer_cosine = if self.eta < 1.0 { beyond } else { cosine };
            }
            let schlick = (1.0 - outer_cosine).powi(5);
            sum += Vec4::new(reflected, reflected * schlick, transmitted, transmitted * schlick)
                * point.weight;
        }
        sum
    }
}

/// Integrates the lobe of `shaders/bsdf/sheen.h`.
fn sheen_albedo(cosine: f32, roughness: f32) -> f32 {
    const RINGS: u16 = 16;
    const SPOKES: u16 = 8;
    let alpha = roughness.max(0.07).powi(2);
    let (wo, own_lambda) = (view(cosine, 0.0), sheen_lambda(cosine, alpha));
    let middle = |index: u16, count: u16| (f32::from(index) + 0.5) / f32::from(count);
    // The lobe changes fastest near the horizon and opposite the view, so cells are smallest there.
    let spokes: [_; SPOKES as usize] = std::array::from_fn(|spoke| {
        let root = middle(spoke as u16, SPOKES);
        (-Vec2::from_angle(PI * root * root), 2.0 * root)
    });
    let ring = |ring: u16| {
        let root = middle(ring, RINGS);
        let height = root * root;
        let density = |&(around, width): &(Vec2, f32)| {
            let half = wo + (around * (1.0 - height * height).sqrt()).extend(height);
            width * (half.truncate().length_squared() / half.length_squared()).powf(0.5 / alpha)
        };
        2.0 * root * spokes.iter().map(density).sum::<f32>()
            / (1.0 + own_lambda + sheen_lambda(height, alpha))
    };
    (0..RINGS).map(ring).sum::<f32>() * (2.0 + 1.0 / alpha)
        / (4.0 * cosine * f32::from(RINGS * SPOKES))
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let between = |rough: f32, smooth: f32| rough + (smooth - rough) * (1.0 - alpha).powi(2);
    let fit = |x: f32| {
        let power = x.max(1e-9).powf(between(0.19823, 0.16801));
        between(21.5473, 25.3245) / (1.0 + between(3.82987, 3.32435) * power)
            + between(-1.9776, -1.27393) * x
            + between(-4.32054, -4.85967)
    };
    if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) }.exp()
}
