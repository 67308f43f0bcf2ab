//! Turns a mesh primitive into triangles, with its morph targets and skin weights.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::accessor::Accessor;
use super::buffers::Views;
use super::draco::Draco;
use super::json::Json;
use super::loose;
use crate::error::Result;
use crate::formats::attributes::inverted_normals;
use crate::formats::tangents;
use crate::scene::animation::{Deformable, Influences, MorphTarget};
use crate::scene::limits;
use crate::scene::{Mesh, Shape};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// What a primitive's materials ask of its vertices.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Needs {
    /// The UV set that tangents follow, if they are needed.
    pub tangents: Option<u8>,
    pub second_uvs: bool,
}

/// Whether a primitive is made of triangles, as opposed to points or lines.
pub(super) fn is_surface(primitive: Json) -> Result<bool> {
    let mode =
        primitive.get("mode").present().map_or(Ok(TRIANGLES), |it| it.index_below(FAN + 1))?;
    Ok(mode >= TRIANGLES)
}

/// The triangles that a primitive claims to have, found without reading them.
pub(super) fn claimed_triangles(primitive: Json) -> Result<usize> {
    let corners = primitive.get("indices").present().unwrap_or(position_of(primitive));
    let corners = corners.follow("accessors")?.get("count").whole()?;
    Ok(if primitive.get("mode").whole_or(TRIANGLES)? == TRIANGLES { corners / 3 } else { corners })
}

pub(super) fn position_of(primitive: Json) -> Json {
    primitive.get("attributes").get("POSITION")
}

pub(super) fn read<'a>(primitive: Json<'a>, needs: Needs, views: &'a Views) -> Result<Deformable> {
    let (mut reader, position) = Reader::new(primitive, views)?;
    let mut triangles = reader.triangles()?;
    reader.order = compact(triangles.as_flattened_mut());

    let mut mesh = Mesh { triangles, ..reader.surface(&position, needs)? };
    if let Some(set) = needs.tangents {
        // Tangents belong to the normals that they were made with.
        if !mesh.normals.is_empty() {
            mesh.tangents = reader.attribute("TANGENT", &[4], unit_tangent)?;
        }
        let uvs = &mesh.uvs[usize::from(set)];
        if mesh.tangents.is_empty() && !uvs.is_empty() {
            let (origins, tangents) =
                tangents::generate(&mut mesh.triangles, &mesh.positions, &mesh.normals, uvs);
            reader.order = origins.iter().map(|&old| reader.order[old as usize]).collect();
            mesh =
                Mesh { triangles: mesh.triangles, tangents, ..reader.surface(&position, needs)? };
        }
    }
    mesh.colors = reader.colors()?;
    let (targets, influences) = (reader.targets()?, reader.influences()?);
    Ok(Deformable { rest: Arc::new(mesh), targets, influences, ..Deformable::default() })
}

/// A primitive that is points or lines.
pub(super) fn read_loose<'a>(primitive: Json<'a>, views: &'a Views) -> Result<Shape> {
    let (mut reader, position) = Reader::new(primitive, views)?;
    let mut indices = reader.indices()?;
    reader.order = compact(&mut indices);
    let vertices = Mesh {
        positions: reader.positions(&position)?,
        colors: reader.colors()?,
        ..Mesh::default()
    };
    loose::shape(primitive, &vertices, &indices)
}

/// In glTF the winding decides which side is the front, but the shaders go by the normals.
pub(super) fn turn_normals_to_the_front(Deformable { rest, targets, .. }: &mut Deformable) {
    for vertex in inverted_normals(rest) {
        let offsets = targets.iter_mut().filter_map(|target| target.normals.get_mut(vertex));
        let own = &mut Arc::make_mut(rest).normals[vertex];
        offsets.chain([own]).for_each(|normal| *normal = -*normal);
    }
}

/// Renumbers the vertices in use from 0 and lists them. Primitives may share a far longer accessor.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        for vertex in indices {
            *vertex = used.partition_point(|other| other < vertex) as u32;
        }
    }
    used
}

fn unit_tangent(tangent: Vec4) -> Vec4 {
    tangent.truncate().normalize_or_zero().extend(if tangent.w < 0.0 { -1.0 } else { 1.0 })
}

struct Reader<'a> {
    primitive: Json<'a>,
    views: &'a Views<'a>,
    draco: Option<Draco<'a>>,
    /// The vertices in the file.
    count: usize,
    /// The file's vertex for each of the mesh's.
    order: Vec<u32>,
}

impl<'a> Reader<'a> {
    /// Also returns the accessor of the positions.
    fn new(primitive: Json<'a>, views: &'a Views) -> Result<(Self, Accessor<'a>)> {
        let draco = Draco::decode(primitive, views)?;
        let reader = Self { primitive, views, draco, count: 0, order: Vec::new() };
        let position = reader.open(position_of(primitive), "POSITION", &[3])?;
        limits::VERTICES.check(position.count).map_err(|message| position.json.fault(message))?;
        Ok((Self { count: position.count, ..reader }, position))
    }

    fn open(&self, index: Json<'a>, name: &str, widths: &[usize]) -> Result<Accessor<'a>> {
        match self.draco.as_ref().and_then(|draco| Some((draco, draco.id(name)?))) {
            Some((draco, id)) => {
                Accessor::decoded(index, widths, self.views, |width| draco.values(id, width))
            }
            None => Accessor::open(index, widths, self.views),
        }
    }

    fn covering(&self, accessor: Accessor<'a>) -> Result<Accessor<'a>> {
        if accessor.count < self.count {
            let message = format!("it has {} elements for {} vertices", accessor.count, self.count);
            return Err(accessor.json.fault(message));
        }
        Ok(accessor)
    }

    fn find(&self, name: &str, widths: &[usize]) -> Result<Option<Accessor<'a>>> {
        let index = self.primitive.get("attributes").member(name);
        index.map(|index| self.covering(self.open(index, name, widths)?)).transpose()
    }

    /// An attribute's values, each passed through `clean`; empty if the primitive lacks it.
    fn attribute<const N: usize, T: From<[f32; N]>>(
        &self,
        name: &str,
        widths: &[usize],
        clean: fn(T) -> T,
    ) -> Result<Vec<T>> {
        let Some(accessor) = self.find(name, widths)? else { return Ok(Vec::new()) };
        Ok(accessor.gather(&self.order)?.into_iter().map(clean).collect())
    }

    fn indices(&self) -> Result<Vec<u32>> {
        let listed = self.primitive.get("indices");
        let indices = match &self.draco {
            Some(draco) => draco.indices(),
            None if listed.exists() => Accessor::open(listed, &[1], self.views)?.indices()?,
            None => {
                self.views.reserve(position_of(self.primitive), self.count)?;
                (0..self.count as u32).collect()
            }
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= self.count) {
            return Err(
                listed.fault(format!("the index {index} is past the {} vertices", self.count))
            );
        }
        Ok(indices)
    }

    fn triangles(&self) -> Result<Vec<[u32; 3]>> {
        let indices = self.indices()?;
        let mode = self.primitive.get("mode").whole_or(TRIANGLES)?;
        let threes = indices.windows(3);
        let mut triangles: Vec<[u32; 3]> = match (mode, &self.draco) {
            (STRIP, None) => {
                threes.enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect()
            }
            (FAN, None) => threes.map(|it| [it[1], it[2], indices[0]]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        Ok(triangles)
    }

    fn positions(&self, accessor: &Accessor) -> Result<Vec<Vec3>> {
        let positions: Vec<Vec3> = accessor.gather(&self.order)?;
        match positions.iter().position(|position| !position.abs().cmplt(Vec3::splat(1e18)).all()) {
            Some(at) => {
                let message = format!("vertex {} is at {}", self.order[at], positions[at]);
                Err(accessor.json.fault(format!("{message}; positions must be finite, below 1e18")))
            }
            None => Ok(positions),
        }
    }

    /// Positions, normals and texture coordinates. The last two are repaired if they are unusable.
    fn surface(&self, position: &Accessor, needs: Needs) -> Result<Mesh> {
        let finite =
            |uv: Vec2| if uv.abs().cmplt(Vec2::splat(1e9)).all() { uv } else { Vec2::ZERO };
        let mut uvs = [self.attribute("TEXCOORD_0", &[2], finite)?, Vec::new()];
        if needs.second_uvs {
            uvs[1] = self.attribute("TEXCOORD_1", &[2], finite)?;
        }
        let normals = self.attribute("NORMAL", &[3], Vec3::normalize_or_zero)?;
        Ok(Mesh { positions: self.positions(position)?, normals, uvs, ..Mesh::default() })
    }

    fn colors(&self) -> Result<Vec<Vec4>> {
        let Some(accessor) = self.find("COLOR_0", &[3, 4])? else { return Ok(Vec::new()) };
        let clamp = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let colors: Vec<Vec4> = accessor.normalized().gather(&self.order)?;
        Ok(colors.into_iter().map(|color| color.map(clamp)).collect())
    }

    fn targets(&self) -> Result<Vec<MorphTarget>> {
        let open = |index: Json<'a>, widths: &[usize]| {
            let open = |index| self.covering(Accessor::open(index, widths, self.views)?);
            index.present().map(open).transpose()
        };
        let directions = |index| self.offsets(open(index, &[3])?);
        let target = |target: Json<'a>| {
            let positions = open(target.get("POSITION"), &[3])?.map(|it| self.positions(&it));
            let uvs = |name| self.offsets(open(target.get(name), &[2])?);
            let colors = open(target.get("COLOR_0"), &[3, 4])?.map(Accessor::normalized);
            let used = Vec4::ONE.with_w(f32::from(colors.as_ref().is_some_and(|it| it.width == 4)));
            let colors: Vec<Vec4> = self.offsets(colors)?;
            Ok(MorphTarget {
                positions: positions.transpose()?.unwrap_or_default(),
                normals: directions(target.get("NORMAL"))?,
                tangents: directions(target.get("TANGENT"))?,
                uvs: [uvs("TEXCOORD_0")?, uvs("TEXCOORD_1")?],
                colors: colors.into_iter().map(|offset| offset * used).collect(),
            })
        };
        self.primitive.get("targets").items()?.into_iter().map(target).collect()
    }

    /// What a morph target adds to an attribute; empty if it leaves that alone.
    fn offsets<const N: usize, T: From<[f32; N]>>(
        &self,
        accessor: Option<Accessor>,
    ) -> Result<Vec<T>> {
        accessor.map_or(Ok(Vec::new()), |accessor| accessor.gather(&self.order))
    }

    fn influences(&self) -> Result<Vec<Vec<Influences>>> {
        let mut sets = Vec::new();
        while let Some(joints) = self.find(&format!("JOINTS_{}", sets.len()), &[4])?
            && let Some(weights) = self.find(&format!("WEIGHTS_{}", sets.len()), &[4])?
        {
            let joints: Vec<[f32; 4]> = joints.gather(&self.order)?;
            let weights: Vec<[f32; 4]> = weights.gather(&self.order)?;
            let pair = |(joints, weights): (&[f32; 4], &[f32; 4])| {
                std::array::from_fn(|at| (joints[at] as u16, weights[at]))
            };
            sets.push(joints.iter().zip(&weights).map(pair).collect());
        }
        Ok(sets)
    }
}
