//! Affine transforms, as programs give them.

use std::ops::Mul;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use crate::error::{Error, Result};

/// An affine transform in double precision. In a product, the right factor acts first.
///
/// ```
/// use weft::Transform;
///
/// let transform = Transform::translation([0.0, 1.0, 0.0]) * Transform::scale([2.0; 3]);
/// assert_eq!(transform.apply([1.0, 0.0, 0.0]), [2.0, 1.0, 0.0]);
/// assert_eq!(transform.rows()[1], [0.0, 2.0, 0.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform(pub(crate) DAffine3);

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self = Self(DAffine3::IDENTITY);

    /// A matrix that multiplies column vectors, so its last column is the translation.
    #[inline]
    pub fn from_rows(rows: [[f64; 4]; 4]) -> Result<Self> {
        let matrix = DMat4::from_cols_array_2d(&rows).transpose();
        // Inverting a matrix in single precision leaves rounding errors in its last row.
        let fault = if !matrix.is_finite() {
            "the transform's numbers must be finite"
        } else if !matrix.row(3).abs_diff_eq(glam::DVec4::W, 1e-5) {
            "the transform's last row must be 0, 0, 0, 1; if it holds the translation, transpose \
             the matrix"
        } else {
            let axes = DMat3::from_mat4(matrix);
            return Ok(Self(DAffine3::from_mat3_translation(axes, matrix.w_axis.truncate())));
        };
        Err(Error::Setting(fault.into()))
    }

    /// Moves by this offset.
    pub fn translation(offset: [f64; 3]) -> Self {
        Self(DAffine3::from_translation(offset.into()))
    }

    /// Turns counter-clockwise about an axis through the origin. The axis must not be zero.
    pub fn rotation(axis: [f64; 3], degrees: f64) -> Self {
        Self(DAffine3::from_axis_angle(DVec3::from(axis).normalize(), degrees.to_radians()))
    }

    /// Turns by a quaternion in glTF's order: x, y, z, w. It need not have unit length.
    pub fn from_quaternion(xyzw: [f64; 4]) -> Result<Self> {
        let unit = glam::DVec4::from(xyzw).try_normalize();
        let unit =
            unit.ok_or_else(|| Error::Setting("a quaternion must be finite and not zero".into()))?;
        Ok(Self(DAffine3::from_quat(DQuat::from_vec4(unit))))
    }

    /// Stretches along X, Y and Z.
    pub fn scale(factors: [f64; 3]) -> Self {
        Self(DAffine3::from_scale(factors.into()))
    }

    /// The matrix, as [`Transform::from_rows`] takes it.
    pub fn rows(&self) -> [[f64; 4]; 4] {
        DMat4::from(self.0).transpose().to_cols_array_2d()
    }

    /// Where it takes a point.
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        self.0.transform_point3(point.into()).into()
    }
}

impl Mul for Transform {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self(self.0 * first.0)
    }
}

/// The transform without its scale and shear; `None` if it is singular.
pub(crate) fn orthonormal(transform: &DAffine3) -> Option<DAffine3> {
    let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
    let back = z_axis.try_normalize()?;
    let right = y_axis.cross(back).try_normalize()?;
    let axes = DMat3::from_cols(right * right.dot(x_axis).signum(), back.cross(right), back);
    Some(DAffine3::from_mat3_translation(axes, transform.translation))
}

/// The inverse transpose times the determinant. It carries normals, and exists for a flattening too.
#[inline]
pub(crate) fn cofactors(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DMat3 {
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// Whether rays can be taken into the space that a transform leads from.
#[inline]
pub(crate) fn is_invertible(transform: &DAffine3) -> bool {
    let axes = transform.matrix3;
    let squares = [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length_squared);
    let longest = DVec3::from(squares).max_element().sqrt();
    longest > 1e-12 && axes.determinant().abs() > 1e-15 * longest.powi(3)
}
