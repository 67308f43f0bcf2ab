//! A block's vertices, triangles, quadrics, curves and points.

use glam::{DMat3, Vec3, Vec4};
use rayon::prelude::*;

use super::curves::CurveData;
use super::pieces::{BoxedPiece, pieces_of};
use super::plan::{BlockPlan, PlacedPart};
use super::{Hull, check_room};
use crate::abi;
use crate::error::Result;
use crate::scene::{Bounds, Mesh, Part, Shape, cofactors};

#[derive(Default)]
pub(crate) struct BlockData {
    pub vertices: Vec<abi::Vertex>,
    pub extras: Vec<abi::VertexExtra>,
    pub triangles: Vec<abi::Triangle>,
    pub quadrics: Vec<abi::Quadric>,
    pub quadric_bounds: Vec<Bounds>,
    pub curves: CurveData,
    pub pieces: Vec<BoxedPiece>,
    /// For each part, its `PRIMITIVE_MASKED` and `PRIMITIVE_CULLED` flags.
    pub visibility: Vec<u32>,
    /// If it deforms, its poses at the end of each slice of the shutter's time.
    pub later: Vec<BlockData>,
}

impl BlockData {
    pub fn new(plan: &BlockPlan) -> Result<Self> {
        if let Some(deformation) = plan.deformation() {
            return Self::deforming(plan, deformation);
        }
        // The lists double as they grow, and quadrics have bounds too.
        check_room(3 * plan.parts.iter().map(PlacedPart::bytes).sum::<usize>(), "the geometry")?;
        let data = Self::without_pieces(&plan.parts);
        Ok(Self { pieces: pieces_of(&data.curves)?, ..data })
    }

    pub(super) fn without_pieces(parts: &[PlacedPart]) -> Self {
        let mut data = Self {
            visibility: parts.iter().map(|part| part.visibility).collect(),
            ..Self::default()
        };
        for (placed, index) in parts.iter().zip(0..) {
            match &placed.part.shape {
                Shape::Mesh(mesh) => data.add_mesh(placed, mesh, index),
                Shape::Curves(curves) => data.curves.add_curves(placed, curves, index),
                Shape::Points(points) => data.curves.add_points(placed, points, index),
                Shape::Sphere | Shape::Disk | Shape::Cylinder => {
                    data.quadrics.push(quadric(&placed.part, index));
                    data.quadric_bounds.push(placed.part.bounds());
                }
            }
        }
        data
    }

    /// Around all its poses.
    pub fn hull(&self) -> Hull {
        Hull::around([self].into_iter().chain(&self.later).flat_map(Self::boxes))
    }

    /// Those of its vertices, its pieces of curves and its quadrics.
    fn boxes(&self) -> impl Iterator<Item = Bounds> + Clone {
        let vertices = self.vertices.iter().map(|it| Bounds::point(it.position.as_dvec3()));
        let between = |[min, max]: [Vec3; 2]| Bounds { min: min.as_dvec3(), max: max.as_dvec3() };
        let pieces = self.pieces.iter().map(move |(_, corners)| between(*corners));
        vertices.chain(pieces).chain(self.quadric_bounds.iter().copied())
    }

    /// How many of its primitives are no triangles: its quadrics, and then its pieces of curves.
    pub fn custom_count(&self) -> usize {
        self.quadrics.len() + self.pieces.len()
    }

    /// One of those, as a leaf holds it.
    pub fn custom_primitive(&self, index: usize) -> abi::BvhPrimitive {
        match index.checked_sub(self.quadrics.len()) {
            Some(piece) => bytemuck::cast(self.pieces[piece].0),
            None => abi::BvhPrimitive {
                index: index as u32,
                flags: abi::PRIMITIVE_QUADRIC,
                ..Default::default()
            },
        }
    }

    /// The lowest and the highest corner of each of those.
    pub fn custom_boxes(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let quadrics = self.quadric_bounds.iter().map(|bounds| bounds.to_outer_floats());
        quadrics.chain(self.pieces.iter().map(|(_, corners)| *corners))
    }

    pub fn corners(&self, triangle: &abi::Triangle) -> [Vec3; 3] {
        triangle.vertices.map(|index| self.vertices[index as usize].position)
    }

    fn add_mesh(&mut self, placed: &PlacedPart, mesh: &Mesh, part: u32) {
        let placer = MeshPlacer::new(&placed.part, mesh);
        let first = self.vertices.len() as u32;
        let indices = || (0..mesh.positions.len()).into_par_iter().with_min_len(1 << 14);
        self.vertices.par_extend(indices().map(|index| placer.vertex(index)));
        if placed.has_extras() {
            self.extras.par_extend(indices().map(|index| placer.extra(index)));
        }
        self.triangles.extend(mesh.triangles.iter().map(|&corners| abi::Triangle {
            vertices: placer.wind(corners).map(|index| first + index),
            part,
        }));
    }
}

/// Carries a mesh into its block's space, keeping its front the front.
pub(super) struct MeshPlacer<'a> {
    part: &'a Part,
    mesh: &'a Mesh,
    to_normals: DMat3,
    reversed: bool,
}

impl<'a> MeshPlacer<'a> {
    pub fn new(part: &'a Part, mesh: &'a Mesh) -> Self {
        let (cofactors, reversed) = (cofactors(part.transform.matrix3), part.is_reversed());
        Self { part, mesh, to_normals: if reversed { -cofactors } else { cofactors }, reversed }
    }

    pub fn wind(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.reversed { [a, c, b] } else { [a, b, c] }
    }

    pub fn vertex(&self, index: usize) -> abi::Vertex {
        let normal = self.mesh.normals.get(index).copied().unwrap_or_default();
        let uv = self.mesh.uvs[0].get(index).copied().unwrap_or_default();
        abi::Vertex {
            position: self
                .part
                .transform
                .transform_point3(self.mesh.positions[index].as_dvec3())
                .as_vec3(),
            normal: (self.to_normals * normal.as_dvec3()).normalize_or_zero().as_vec3(),
            u: uv.x,
            v: uv.y,
        }
    }

    fn extra(&self, index: usize) -> abi::VertexExtra {
        let tangent = self.mesh.tangents.get(index).copied().unwrap_or_default();
        let direction = self.part.transform.transform_vector3(tangent.truncate().as_dvec3());
        abi::VertexExtra {
            tangent: direction.normalize_or_zero().as_vec3().extend(if self.reversed {
                -tangent.w
            } else {
                tangent.w
            }),
            second_uv: self.mesh.uvs[1].get(index).copied().unwrap_or_default(),
            color: pack_color(self.mesh.colors.get(index).copied().unwrap_or(Vec4::ONE)),
        }
    }
}

/// As `VertexExtra` holds it.
pub(super) fn pack_color(color: Vec4) -> [u32; 2] {
    bytemuck::cast(color.saturate().to_array().map(|value| (value * 65535.0).round() as u16))
}

pub(super) fn quadric(part: &Part, index: u32) -> abi::Quadric {
    abi::Quadric {
        to_object: part.transform.inverse().into(),
        to_world: part.transform.into(),
        kind: match part.shape {
            Shape::Disk => abi::QUADRIC_DISK,
            Shape::Cylinder => abi::QUADRIC_CYLINDER,
            _ => abi::QUADRIC_SPHERE,
        },
        part: index,
        ..Default::default()
    }
}
