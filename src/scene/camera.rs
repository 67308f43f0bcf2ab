//! Where the picture is taken from.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::error::{Error, Result};

/// A viewpoint and a lens.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub(crate) name: String,
    /// Orthogonal, perhaps mirroring. The camera looks down its −Z, with +Y up and +X right.
    pub(crate) transform: DAffine3,
    pub(crate) projection: Projection,
    /// The extent of the picture that the projection's size refers to.
    pub(crate) fit: FitAxis,
    /// Moves the view right and down, in picture widths and heights.
    pub(crate) shift: DVec2,
    /// Camera rays see only what lies between these depths.
    pub(crate) near: f64,
    pub(crate) far: f64,
    /// The lens's radius; 0 keeps everything sharp.
    pub(crate) aperture: f64,
    pub(crate) focus_distance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Projection {
    /// The full field of view, in radians.
    Perspective { fov: f64 },
    /// The full extent of the view, in scene units.
    Orthographic { size: f64 },
    /// All directions, with the view direction in the middle.
    Equirectangular,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FitAxis {
    Width,
    Height,
    Diagonal,
    Smaller,
    Larger,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            name: String::new(),
            transform: DAffine3::IDENTITY,
            projection: Projection::Perspective { fov: 40_f64.to_radians() },
            fit: FitAxis::Height,
            shift: DVec2::ZERO,
            near: 0.0,
            far: f64::INFINITY,
            aperture: 0.0,
            focus_distance: 1.0,
        }
    }
}

impl Camera {
    /// A pinhole camera at `eye`, with a vertical field of view in degrees.
    pub fn look_at(eye: [f64; 3], target: [f64; 3], up: [f64; 3], fov: f64) -> Result<Self> {
        if !(fov > 0.0 && fov < 180.0) {
            return Err(Error::Setting(format!(
                "the field of view, {fov}°, must be between 0 and 180"
            )));
        }
        let mut camera = Self {
            projection: Projection::Perspective { fov: fov.to_radians() },
            ..Self::default()
        };
        camera.aim(eye.into(), target.into(), up.into())?;
        Ok(camera)
    }

    /// Moves the camera to `eye`, and turns and focuses it on `target`.
    pub(crate) fn aim(&mut self, eye: DVec3, target: DVec3, up: DVec3) -> Result<()> {
        let fault = |message: &str| Error::Setting(message.into());
        let back = (eye - target)
            .try_normalize()
            .ok_or_else(|| fault("the camera's position and target must be finite and differ"))?;
        let right = Some(up.normalize_or_zero().cross(back))
            .filter(|right| right.length() > 1e-9)
            .ok_or_else(|| fault("the camera looks along its up vector; choose another up"))?
            .normalize();
        let axes = DMat3::from_cols(right, back.cross(right), back);
        self.transform = DAffine3::from_mat3_translation(axes, eye);
        self.focus_distance = eye.distance(target);
        Ok(())
    }

    /// Half the width and height of the view: at distance 1 in perspective, else in scene units.
    pub(crate) fn half_extent(&self, width: u32, height: u32) -> DVec2 {
        let half = match self.projection {
            Projection::Perspective { fov } => (fov / 2.0).tan(),
            Projection::Orthographic { size } => size / 2.0,
            Projection::Equirectangular => return DVec2::ONE,
        };
        let size = DVec2::new(width.into(), height.into());
        let fitted = match self.fit {
            FitAxis::Width => size.x,
            FitAxis::Height => size.y,
            FitAxis::Diagonal => size.length(),
            FitAxis::Smaller => size.min_element(),
            FitAxis::Larger => size.max_element(),
        };
        size * half / fitted
    }
}
