//! Lights that are not surfaces. Emitting surfaces are described by their materials.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::{Image, Rgb};

/// Directions have unit length and say where the light travels. Angles are half angles, in radians.
#[derive(Clone, Debug)]
pub(crate) enum Light {
    /// The light fades out towards `range`, as glTF recommends; it may be infinite.
    Point { position: DVec3, intensity: Rgb, range: f32 },
    Spot {
        position: DVec3,
        direction: DVec3,
        intensity: Rgb,
        range: f32,
        inner_angle: f32,
        outer_angle: f32,
        falloff: SpotFalloff,
    },
    /// A far disc. With an angle of 0 its shadows are sharp and no ray can see it.
    Sun { direction: DVec3, irradiance: Rgb, angle: f32 },
}

/// How a spot light fades between its inner and outer angle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpotFalloff {
    /// Linearly in the angle, as in Mitsuba.
    Angle,
    /// As the square of a ramp in the cosine, as in glTF.
    CosineSquared,
}

/// Light from infinitely far away: `radiance × map`.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub radiance: Rgb,
    /// Equirectangular: u = atan2(x, −z) ÷ 2π with texel centres at (i + ½) ÷ width, and
    /// v = acos(y) ÷ π. Integer texels are sRGB.
    pub map: Option<Arc<Image>>,
    pub rows: RowPlacement,
    /// From the map's space to the scene's; orthogonal.
    pub rotation: DMat3,
    /// What camera rays see in its place.
    pub backdrop: Option<Rgb>,
}

impl Environment {
    pub fn new(radiance: Rgb, map: Option<Arc<Image>>) -> Self {
        Self {
            radiance,
            map,
            rows: RowPlacement::Centers,
            rotation: DMat3::IDENTITY,
            backdrop: None,
        }
    }
}

/// Where an environment map's rows lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowPlacement {
    /// At v = (j + ½) ÷ height.
    Centers,
    /// At v = j ÷ (height − 1), so that the first and the last are the poles.
    Poles,
}
