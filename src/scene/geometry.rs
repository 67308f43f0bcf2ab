//! Shapes and their placement.

use std::mem::discriminant;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::limits::WIDEST_SCENE;
use super::{Curves, Material, MaterialId, Mesh, Points, Trajectory, Visibility};

/// A surface in its own space.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Mesh(Arc<Mesh>),
    /// Radius 1 about the origin; (u, v) = (azimuth about Z ÷ 2π, angle from +Z ÷ π).
    Sphere,
    /// Radius 1 in the plane z = 0, facing +Z; (u, v) = (radius, azimuth ÷ 2π).
    Disk,
    /// Open, radius 1, from z = 0 to z = 1; (u, v) = (azimuth ÷ 2π, z).
    Cylinder,
    /// A part's transform scales their radii by the geometric mean of its three scales.
    Curves(Arc<Curves>),
    Points(Arc<Points>),
}

impl Shape {
    /// Whether it is an exact sphere, disk or cylinder.
    pub fn is_quadric(&self) -> bool {
        matches!(self, Self::Sphere | Self::Disk | Self::Cylinder)
    }

    /// Equal for two shapes only if they are the same one. It is valid while they live.
    pub fn identity(&self) -> usize {
        match self {
            Self::Mesh(mesh) => Arc::as_ptr(mesh).addr(),
            Self::Curves(curves) => Arc::as_ptr(curves).addr(),
            Self::Points(points) => Arc::as_ptr(points).addr(),
            Self::Sphere => 0,
            Self::Disk => 1,
            Self::Cylinder => 2,
        }
    }
}

/// A shape with its material, placed within a group.
///
/// A mirroring transform, here or on an instance, keeps the front side the front.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub shape: Shape,
    pub material: MaterialId,
    pub transform: DAffine3,
    /// Swaps front and back.
    pub flipped: bool,
    pub visibility: Visibility,
    /// Whether it is an outline shell, which only the camera sees.
    pub outline: bool,
    /// The place of its mesh, curves or points in the scene's catalog, once the scene has been loaded.
    pub listed: Option<usize>,
}

/// Equal for parts that differ at most in their material. It is valid while their meshes live.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    shape: usize,
    transform: [u64; 12],
    flipped: bool,
}

impl Part {
    pub fn new(shape: Shape, material: MaterialId, transform: DAffine3) -> Self {
        let visibility = Visibility::ALL;
        Self {
            shape,
            material,
            transform,
            flipped: false,
            visibility,
            outline: false,
            listed: None,
        }
    }

    /// All that decides its geometry, as a key.
    pub fn form(&self) -> Form {
        Form {
            shape: self.shape.identity(),
            transform: self.transform.to_cols_array().map(f64::to_bits),
            flipped: self.flipped,
        }
    }

    /// Whether it shows the item at this place in the catalog's list for shapes of that kind.
    pub fn shows(&self, listed: Option<usize>, kind: &Shape) -> bool {
        self.listed == listed && discriminant(&self.shape) == discriminant(kind)
    }

    /// Whether its triangles must be wound the other way once they are transformed.
    pub fn is_reversed(&self) -> bool {
        (self.transform.matrix3.determinant() < 0.0) != self.flipped
    }

    /// Whether instances can share it. Lights, and bodies with grids, are traced in world space.
    pub fn can_share(&self, materials: &[Material]) -> bool {
        let has_surface =
            self.shape.is_quadric() || self.triangle_count() + self.segment_count() > 0;
        has_surface && !self.is_light(materials) && !materials[self.material].carries_grids()
    }

    /// Whether it is sampled as a light. Glowing curves and points are only found by chance.
    pub fn is_light(&self, materials: &[Material]) -> bool {
        materials[self.material].emits()
            && !matches!(self.shape, Shape::Curves(_) | Shape::Points(_))
    }

    /// The segments of curves, or the number of points.
    pub fn segment_count(&self) -> usize {
        match &self.shape {
            Shape::Curves(curves) => curves.segment_count(),
            Shape::Points(points) => points.positions.len(),
            _ => 0,
        }
    }

    /// What its transform multiplies the radii of curves and points by.
    pub fn radius_scale(&self) -> f64 {
        self.transform.matrix3.determinant().abs().cbrt()
    }

    pub fn triangle_count(&self) -> usize {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.triangles.len(),
            _ => 0,
        }
    }

    /// The tight box around a mesh, for which every vertex is read, or a box around an exact shape.
    pub fn bounds(&self) -> Bounds {
        let Shape::Mesh(mesh) = &self.shape else { return self.extent().unwrap_or(Bounds::EMPTY) };
        let place = |p: &Vec3| Bounds::point(self.transform.transform_point3(p.as_dvec3()));
        mesh.positions.iter().map(place).collect()
    }

    /// A box that is loose if the part is rotated but quick to find, or else the part's fault.
    pub fn extent(&self) -> Result<Bounds, String> {
        let between = |low: f64, high: f64| Bounds {
            min: DVec3::new(-1.0, -1.0, low),
            max: DVec3::new(1.0, 1.0, high),
        };
        let own = match &self.shape {
            _ if !self.transform.is_finite() => return Err(NOT_FINITE.into()),
            Shape::Mesh(mesh) => mesh.surveyed()?,
            Shape::Sphere => between(-1.0, 1.0),
            Shape::Disk => between(0.0, 0.0),
            Shape::Cylinder => between(0.0, 1.0),
            Shape::Curves(curves) => return Ok(self.around_spheres(curves.bounds(), &curves.radii)),
            Shape::Points(points) => return Ok(self.around_spheres(points.bounds(), &points.radii)),
        };
        Ok(own.transformed(&self.transform))
    }

    /// Places a box around spheres, which stay round where the transform flattens the box.
    fn around_spheres(&self, own: Bounds, radii: &[f32]) -> Bounds {
        let Bounds { min, max } = own.transformed(&self.transform);
        let rows = self.transform.matrix3.abs() * DVec3::ONE;
        let shortfall = (self.radius_scale() - rows).max(DVec3::ZERO);
        if shortfall.max_element() <= 1e-9 * rows.max_element() {
            return Bounds { min, max };
        }
        let margin = shortfall * f64::from(radii.iter().copied().fold(0.0, f32::max));
        Bounds { min: min - margin, max: max + margin }
    }
}

pub(super) const NOT_FINITE: &str =
    "its transform is not finite; check its positions and transforms";

/// Parts that are placed together, once or many times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub parts: Vec<Part>,
}

impl Group {
    /// Whether it is no more than an exact shape, such as a cylinder with its caps. An instance would
    /// be larger and slower than a copy of that, which has a transform of its own.
    pub fn is_lone_quadric(&self) -> bool {
        self.parts.len() <= 3 && self.parts.iter().all(|part| part.shape.is_quadric())
    }

    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(Part::bounds).collect()
    }

    /// The union of [`Part::extent`].
    pub fn extent(&self) -> Result<Bounds, String> {
        match &self.parts[..] {
            // The usual case, which each move of an object asks for. Collecting is much of its cost.
            [only] => only.extent(),
            all => all.iter().map(Part::extent).collect(),
        }
    }
}

/// One placement of a group. Its index, plus one, is its object id.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    /// Shared, so that a long name costs nothing for each copy.
    pub name: Arc<str>,
    /// An index into the scene's groups.
    pub group: usize,
    pub transform: DAffine3,
    /// Whether an animation or a program changes it, so that it is kept apart from what stays still.
    pub movable: bool,
    pub class: u32,
    pub trajectory: Option<Trajectory>,
}

impl Instance {
    pub fn new(name: impl Into<Arc<str>>, group: usize, transform: DAffine3) -> Self {
        Self { name: name.into(), group, transform, movable: false, class: 0, trajectory: None }
    }

    /// The instance moved along with a model.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let trajectory = Trajectory::transformed(&self.trajectory, transform);
        Self { transform: *transform * self.transform, trajectory, ..self.clone() }
    }
}

/// An axis-aligned box. Collecting boxes gives their union.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn of_sphere((center, radius): (DVec3, f64)) -> Self {
        Self { min: center - radius, max: center + radius }
    }

    pub fn is_empty(&self) -> bool {
        (self.max - self.min).min_element() < 0.0
    }

    /// Whether floats can hold the products of its coordinates.
    pub fn is_near_its_origin(&self) -> bool {
        self.is_empty() || self.min.abs().max(self.max.abs()).max_element() <= WIDEST_SCENE
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The lowest and highest corner, moved outwards by more than float arithmetic can err.
    pub fn to_outer_floats(self) -> [Vec3; 2] {
        let margin = self.min.abs().max(self.max.abs()) * 1e-6;
        [(self.min - margin).as_vec3(), (self.max + margin).as_vec3()]
    }

    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let center = transform.transform_point3(self.center());
        let reach = transform.matrix3.abs() * (self.max - self.min) / 2.0;
        Self { min: center - reach, max: center + reach }
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        let union = |a: Self, b: Self| Self { min: a.min.min(b.min), max: a.max.max(b.max) };
        boxes.into_iter().fold(Self::EMPTY, union)
    }
}
