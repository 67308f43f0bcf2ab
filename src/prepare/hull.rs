//! Bounds that stay tight when they are rotated.

use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use crate::scene::{Bounds, cofactors};

/// A box, and a sphere and a slab about its centre, each of which holds all of some shapes.
#[derive(Clone, Copy)]
pub(crate) struct Hull {
    pub bounds: Bounds,
    radius: f64,
    /// The slab's, of unit length, and half of its thickness.
    normal: DVec3,
    half: f64,
}

impl From<Bounds> for Hull {
    /// For shapes that may fill the box.
    fn from(bounds: Bounds) -> Self {
        let radius = if bounds.is_empty() { 0.0 } else { bounds.min.distance(bounds.max) / 2.0 };
        let reach = (bounds.max - bounds.min) / 2.0;
        let thinnest = reach.min_position();
        Self { bounds, radius, normal: DVec3::AXES[thinnest], half: reach[thinnest] }
    }
}

impl Hull {
    /// Around these boxes, which may be single points.
    pub fn around(boxes: impl Iterator<Item = Bounds> + Clone) -> Self {
        let bounds: Bounds = boxes.clone().collect();
        let center = bounds.center();
        let farthest = |it: Bounds| (it.max - center).max(center - it.min).length_squared();
        Self { radius: boxes.map(farthest).fold(0.0, f64::max).sqrt(), ..bounds.into() }
    }

    /// A rotated box grows, but only as far as the sphere and the slab let it. The transform must be invertible.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.bounds.is_empty() {
            return *self;
        }
        let axes = transform.matrix3;
        let products = axes * axes.transpose();
        let center = transform.transform_point3(self.bounds.center());
        let of_box = axes.abs() * (self.bounds.max - self.bounds.min) / 2.0;
        let reach = of_box.min(products.diagonal().map(f64::sqrt) * self.radius);
        // Gershgorin's bound on the largest stretch, which is exact for a rotation with an even scale.
        let stretch = (products.abs() * DVec3::ONE).max_element().sqrt();
        let (normal, area) = (cofactors(axes) * self.normal).normalize_and_length();
        let half = self.half * axes.determinant().abs() / area;
        let (radius, squares) = (self.radius * stretch, normal * normal);
        let sines = (squares.yzx() + squares.zxy()).map(f64::sqrt);
        let reach = reach.min(sines * radius + normal.abs() * half);
        Self { bounds: Bounds { min: center - reach, max: center + reach }, radius, normal, half }
    }

    /// The centre, the normal, and then the radius and the half thickness, which are larger by more
    /// than float arithmetic can err.
    pub fn to_outer_floats(self) -> (Vec3, Vec3, [f32; 2]) {
        if self.bounds.is_empty() {
            return Default::default();
        }
        let (center, reach) = (self.bounds.center(), (self.bounds.max - self.bounds.min) / 2.0);
        let margin = (center.abs() + reach) * 1e-6;
        let sizes = [self.radius + margin.element_sum(), self.half + margin.dot(self.normal.abs())];
        (center.as_vec3(), self.normal.as_vec3(), sizes.map(|size| size as f32))
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    /// A ring of radius 1, away from the origin.
    fn ring() -> impl Iterator<Item = DVec3> + Clone {
        let angles = (0..64).map(|step| f64::from(step) * std::f64::consts::TAU / 64.0);
        angles.map(|angle| DVec3::new(5.0 + angle.cos(), angle.sin(), -3.0))
    }

    #[test]
    fn it_holds_its_points_under_any_transform() {
        let (hull, mut random) =
            (Hull::around(ring().map(Bounds::point)), fastrand::Rng::with_seed(1));
        for _ in 0..100 {
            let transform = DAffine3::from_cols_array(&[(); 12].map(|()| 4.0 * random.f64() - 2.0));
            let placed = hull.transformed(&transform);
            let (center, normal, [radius, half]) = placed.to_outer_floats();
            for point in ring().map(|point| transform.transform_point3(point)) {
                let (offset, Bounds { min, max }) = (point - center.as_dvec3(), placed.bounds);
                assert!(point.clamp(min, max).abs_diff_eq(point, 1e-9));
                assert!(offset.length() <= radius.into());
                assert!(offset.dot(normal.as_dvec3()).abs() <= half.into());
            }
        }
    }

    #[test]
    fn a_tilted_ring_stays_flat() {
        let tilt = DAffine3::from_quat(DQuat::from_rotation_x(0.7));
        let hull = Hull::around(ring().map(Bounds::point)).transformed(&tilt);
        assert!(hull.half == 0.0 && hull.normal.abs_diff_eq(tilt.matrix3.z_axis, 1e-9));
    }

    #[test]
    fn a_ring_that_is_turned_and_tilted_gets_its_least_box() {
        let turn = DQuat::from_rotation_x(0.7) * DQuat::from_rotation_z(0.7);
        let Hull { bounds, .. } =
            Hull::around(ring().map(Bounds::point)).transformed(&DAffine3::from_quat(turn));
        let least = 2.0 * DVec3::new(1.0, 0.7_f64.cos(), 0.7_f64.sin());
        assert!((bounds.max - bounds.min).abs_diff_eq(least, 1e-9));
    }

    #[test]
    fn a_ring_does_not_grow_as_it_turns() {
        let turn = DAffine3::from_quat(DQuat::from_rotation_z(0.7));
        let Hull { bounds, radius, .. } =
            Hull::around(ring().map(Bounds::point)).transformed(&turn);
        assert!((bounds.max - bounds.min).abs_diff_eq(DVec3::new(2.0, 2.0, 0.0), 1e-9));
        assert!((radius - 1.0).abs() < 1e-9);
    }
}
