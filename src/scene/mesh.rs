//! Triangle meshes.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, cast_slice};
use glam::{Vec2, Vec3, Vec4};

use super::{Bounds, VertexMotion, limits};
use crate::error::{Error, Result};

/// Indexed triangles, counter-clockwise seen from the front.
///
/// Each attribute is empty or has one entry a position. Indices are in range and numbers finite.
///
/// ```
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = weft::Mesh::new(&corners, &[[0, 1, 2]])?.with_smooth_normals();
/// assert_eq!(mesh.normals()[0], [0.0, 0.0, 1.0]);
/// # Ok::<(), weft::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// Empty for flat shading. Where they disagree with the winding, they say which side is the front.
    pub(crate) normals: Vec<Vec3>,
    /// (0, 0) is an image's top left corner. Without the first set, barycentric coordinates serve.
    pub(crate) uvs: [Vec<Vec2>; 2],
    /// As in glTF: the bitangent is `w × cross(normal, tangent)`. Without them the tangent is
    /// ∂p/∂u and the bitangent `cross(normal, tangent)`.
    pub(crate) tangents: Vec<Vec4>,
    /// Linear, in 0..=1. They multiply a material's base colour and opacity.
    pub(crate) colors: Vec<Vec4>,
    /// Whether each triangle was cut from the same polygon as the one before it. Those past its end
    /// were not. Only subdivision cares.
    pub(crate) joined: Vec<bool>,
    /// How its vertices move while the shutter is open.
    pub(crate) motion: Option<Arc<VertexMotion>>,
    pub(crate) survey: Survey,
}

/// A mesh's bounds or its fault, and its volume, kept so that its vertices are read only once. It is
/// filled when the mesh is shared and can no longer change, and a copy starts empty.
#[derive(Default)]
pub(crate) struct Survey {
    bounds: OnceLock<Result<Bounds, String>>,
    volume: OnceLock<Option<f64>>,
}

impl Clone for Survey {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Survey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Survey")
    }
}

impl Mesh {
    /// A flat-shaded mesh. Each triangle is three indices into `positions`.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        let positions = cast_slice(positions).to_vec();
        Self { positions, triangles: triangles.to_vec(), ..Self::default() }.checked()
    }

    /// The same triangles with their vertices moved. Normals, if it has any, are computed anew. Any
    /// motion of the vertices is dropped.
    pub fn with_positions(self, positions: &[[f32; 3]]) -> Result<Self> {
        if positions.len() != self.positions.len() {
            return Err(Error::Setting(self.miscount(positions.len(), "new positions")));
        }
        let mesh =
            Self { positions: cast_slice(positions).to_vec(), motion: None, ..self }.checked()?;
        Ok(if mesh.normals.is_empty() { mesh } else { mesh.with_smooth_normals() })
    }

    /// Shades it with these normals, or flat if there are none.
    pub fn with_normals(self, normals: &[[f32; 3]]) -> Result<Self> {
        Self { normals: finite(normals, "normal")?, ..self }.checked()
    }

    /// Gives each vertex the mean normal of its triangles, weighted by their areas.
    pub fn with_smooth_normals(self) -> Self {
        let mut sums = vec![glam::DVec3::ZERO; self.positions.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|index| self.positions[index as usize].as_dvec3());
            let normal = (b - a).cross(c - a);
            corners.iter().for_each(|&index| sums[index as usize] += normal);
        }
        let normals = sums.into_iter().map(|sum| sum.normalize_or_zero().as_vec3()).collect();
        Self { normals, ..self }
    }

    /// Sets the texture coordinates. (0, 0) is an image's top left corner, as in glTF.
    pub fn with_uvs(mut self, uvs: &[[f32; 2]]) -> Result<Self> {
        self.uvs[0] = finite(uvs, "texture coordinate")?;
        self.checked()
    }

    /// Sets linear RGBA colours from 0 to 1, which multiply a material's colour and opacity.
    pub fn with_colors(self, colors: &[[f32; 4]]) -> Result<Self> {
        let colors = finite::<4, [f32; 4]>(colors, "colour")?.into_iter().map(Vec4::from).collect();
        Self { colors, ..self }.checked()
    }

    /// The vertices.
    pub fn positions(&self) -> &[[f32; 3]] {
        cast_slice(&self.positions)
    }

    /// Three indices into the vertices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The vertices' normals; empty if it is shaded flat.
    pub fn normals(&self) -> &[[f32; 3]] {
        cast_slice(&self.normals)
    }

    /// The vertices' texture coordinates; empty if it has none.
    pub fn uvs(&self) -> &[[f32; 2]] {
        cast_slice(&self.uvs[0])
    }

    /// The vertices' colours; empty if it has none.
    pub fn colors(&self) -> &[[f32; 4]] {
        cast_slice(&self.colors)
    }

    /// Notes that the triangles since the last call were one polygon.
    pub(crate) fn end_polygon(&mut self) {
        let first = self.joined.len();
        self.joined.extend((first..self.triangles.len()).map(|triangle| triangle > first));
    }

    /// The box around a sound mesh, or else its fault. Only the first call reads the vertices.
    pub(crate) fn surveyed(&self) -> Result<Bounds, String> {
        let corners = || self.positions.iter().map(|position| Bounds::point(position.as_dvec3()));
        self.survey.bounds.get_or_init(|| self.check().map(|()| corners().collect())).clone()
    }

    /// As `measure_volume` gives it. Only the first call reads the vertices.
    pub(super) fn volume(&self) -> Option<f64> {
        *self.survey.volume.get_or_init(|| self.measure_volume())
    }

    pub(super) fn is_surveyed(&self) -> bool {
        self.survey.bounds.get().is_some()
    }

    fn checked(self) -> Result<Self> {
        self.check().map_err(Error::Setting)?;
        Ok(Self { survey: Survey::default(), ..self })
    }

    fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        limits::VERTICES.check(count)?;
        limits::TRIANGLES.check(self.triangles.len())?;
        let attributes = [
            (self.normals.len(), "normals"),
            (self.uvs[0].len(), "texture coordinates"),
            (self.uvs[1].len(), "second texture coordinates"),
            (self.tangents.len(), "tangents"),
            (self.colors.len(), "colours"),
        ];
        let indices = self.triangles.as_flattened();
        if let Some((length, what)) = attributes.iter().find(|it| it.0 != 0 && it.0 != count) {
            Err(self.miscount(*length, what))
        } else if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
            Err(format!("triangle {} uses vertex {}, but there are {count}", at / 3, indices[at]))
        } else if let Some(at) = self.positions.iter().position(|position| !position.is_finite()) {
            Err(format!("the position of vertex {at} is not finite"))
        } else {
            self.motion.as_ref().map_or(Ok(()), |motion| motion.check(count))
        }
    }

    fn miscount(&self, length: usize, what: &str) -> String {
        format!(
            "there are {length} {what} for {} vertices; give one a vertex",
            self.positions.len()
        )
    }
}

fn finite<const N: usize, T: Pod>(values: &[[f32; N]], what: &str) -> Result<Vec<T>> {
    match values.iter().position(|value| value.iter().any(|number| !number.is_finite())) {
        Some(at) => Err(Error::Setting(format!("the {what} of vertex {at} is not finite"))),
        None => Ok(cast_slice(values.as_flattened()).to_vec()),
    }
}
