//! Shapes and their placement.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::MaterialId;

/// Indexed triangles, counter-clockwise seen from the front.
///
/// Each attribute is empty or has one entry a position. Indices are in range and positions finite.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Empty for flat shading. Where they disagree with the winding, they say which side is the front.
    pub normals: Vec<Vec3>,
    /// (0, 0) is an image's top left corner. Without the first set, barycentric coordinates serve.
    pub uvs: [Vec<Vec2>; 2],
    /// As in glTF: the bitangent is `w × cross(normal, tangent)`. Without them the tangent is
    /// ∂p/∂u and the bitangent `cross(normal, tangent)`.
    pub tangents: Vec<Vec4>,
    /// Linear, in 0..=1. They multiply a material's base colour and opacity.
    pub colors: Vec<Vec4>,
}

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
}

impl Part {
    pub fn new(shape: Shape, material: MaterialId, transform: DAffine3) -> Self {
        Self { shape, material, transform, flipped: false }
    }

    pub fn triangle_count(&self) -> usize {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.triangles.len(),
            _ => 0,
        }
    }

    pub fn bounds(&self) -> Bounds {
        let local = |low: f64, high: f64| Bounds {
            min: DVec3::new(-1.0, -1.0, low),
            max: DVec3::new(1.0, 1.0, high),
        };
        match &self.shape {
            Shape::Mesh(mesh) => {
                let place = |p: &Vec3| Bounds::point(self.transform.transform_point3(p.as_dvec3()));
                mesh.positions.iter().map(place).collect()
            }
            Shape::Sphere => local(-1.0, 1.0).transformed(&self.transform),
            Shape::Disk => local(0.0, 0.0).transformed(&self.transform),
            Shape::Cylinder => local(0.0, 1.0).transformed(&self.transform),
        }
    }
}

/// Parts that are placed together, once or many times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub parts: Vec<Part>,
}

impl Group {
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(Part::bounds).collect()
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
    /// Whether an animation moves or deforms it, so that it is kept apart from what stays still.
    pub animated: bool,
}

impl Instance {
    pub fn new(name: impl Into<Arc<str>>, group: usize, transform: DAffine3) -> Self {
        Self { name: name.into(), group, transform, animated: false }
    }
}

/// Whether rays can be taken into the space that a transform leads from.
pub(crate) fn is_invertible(transform: &DAffine3) -> bool {
    let axes = transform.matrix3;
    let longest =
        [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length).into_iter().fold(0.0, f64::max);
    longest > 1e-12 && axes.determinant().abs() > 1e-15 * longest.powi(3)
}

/// An axis-aligned box. Collecting boxes gives their union.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The lowest and highest corner, moved outwards by more than float arithmetic can err.
    pub fn to_outer_floats(self) -> [Vec3; 2] {
        let margin = self.min.abs().max(self.max.abs()) * 1e-6;
        [(self.min - margin).as_vec3(), (self.max + margin).as_vec3()]
    }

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
