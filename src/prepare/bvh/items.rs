//! What a BVH is built over: the boxes of a block's shapes, or of a scene's instances.

use glam::{Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::splits::split_aabbs_precise;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::refit::TASK_SIZE;
use crate::abi;
use crate::error::Result;
use crate::prepare::{BlockData, Hull, check_room};
use crate::scene::Bounds;

/// What one item is, or a set of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Triangles,
    Pieces,
    /// Quadrics, instances, or a mixture.
    Others,
}

pub(crate) struct Items<'a> {
    pub(super) boxes: Vec<Aabb>,
    /// For each box, its instance; or its shape, counting the triangles before the others.
    pub(super) indices: Vec<u32>,
    block: Option<&'a BlockData>,
    /// Those of the instances, if there is no block.
    hulls: &'a [Hull],
    /// Whether they have moved before, so that a tree over them will not be used for long.
    pub are_moving: bool,
}

impl<'a> Items<'a> {
    pub fn of_block(block: &'a BlockData) -> Result<Self> {
        check_room_for(block.triangles.len() + block.custom_count())?;
        let with_area = |(index, triangle)| {
            let t = corners(block, triangle);
            let normal = (t.v1 - t.v0).as_dvec3().cross((t.v2 - t.v0).as_dvec3());
            (normal.length_squared() > 0.0).then(|| (t.aabb(), index as u32))
        };
        let triangles = block.triangles.par_iter().with_min_len(TASK_SIZE);
        let (mut boxes, mut indices): (Vec<Aabb>, Vec<u32>) =
            triangles.enumerate().filter_map(with_area).unzip();
        let count = block.triangles.len() as u32;
        boxes.extend(block.custom_boxes().map(to_aabb));
        indices.extend(count..count + block.custom_count() as u32);
        Ok(Self { boxes, indices, block: Some(block), hulls: &[], are_moving: false })
    }

    /// The shapes of a deforming block, with boxes that hold them on their way to its next pose.
    pub fn of_slice(block: &'a BlockData, next: &BlockData) -> Result<Self> {
        let count = block.triangles.len() + block.custom_count();
        check_room_for(count)?;
        let boxes_of = |pose| {
            let triangles = block.triangles.iter().map(move |it| corners(pose, it).aabb());
            triangles.chain(pose.custom_boxes().map(to_aabb))
        };
        let swept = |(from, to): (Aabb, Aabb)| {
            // Interpolated corners are rounded.
            let Aabb { min, max } = from.union(&to);
            let margin = min.abs().max(max.abs()) * (4.0 * f32::EPSILON);
            Aabb::new(min - margin, max + margin)
        };
        let boxes = boxes_of(block).zip(boxes_of(next)).map(swept).collect();
        let indices = (0..count as u32).collect();
        Ok(Self { boxes, indices, block: Some(block), hulls: &[], are_moving: true })
    }

    /// Gives long, slanting triangles several boxes each. Returns whether there were any.
    pub fn split_slivers(&mut self) -> bool {
        let Some(block) = self.block else { return false };
        let triangles = block.triangles.par_iter().with_min_len(TASK_SIZE);
        let triangles: Vec<Triangle> = triangles.map(|it| corners(block, it)).collect();
        let whole = self.boxes.len();
        let first_other = whole - block.custom_count();
        let others = (self.boxes.split_off(first_other), self.indices.split_off(first_other));
        split_slivers(&mut self.boxes, &mut self.indices, &triangles);
        self.boxes.extend(others.0);
        self.indices.extend(others.1);
        self.boxes.len() > whole
    }

    pub fn of_instances(hulls: &'a [Hull]) -> Result<Self> {
        check_room_for(hulls.len())?;
        // A block is empty if all its curves and points are too thin to be hit.
        let corners =
            |it: &Bounds| if it.is_empty() { [Vec3::ZERO; 2] } else { it.to_outer_floats() };
        let boxes = hulls.iter().map(|hull| to_aabb(corners(&hull.bounds))).collect();
        let indices = (0..hulls.len() as u32).collect();
        Ok(Self { boxes, indices, block: None, hulls, are_moving: false })
    }

    pub(super) fn are_instances(&self) -> bool {
        self.block.is_none()
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.block.map_or(0, |block| block.triangles.len())
    }

    /// Triangles can share a leaf with each other, and so can pieces of curves.
    pub(super) fn kind(&self, item: u32) -> Kind {
        let index = self.indices[item as usize] as usize;
        match self.block {
            Some(block) if index < block.triangles.len() => Kind::Triangles,
            Some(block) if index >= block.triangles.len() + block.quadrics.len() => Kind::Pieces,
            _ => Kind::Others,
        }
    }

    /// What the box with this number bounds.
    pub(super) fn primitive(&self, item: u32) -> abi::BvhPrimitive {
        let index = self.indices[item as usize];
        let other = |index, flags| abi::BvhPrimitive { index, flags, ..Default::default() };
        let Some(block) = self.block else {
            let (a, b, [radius, half]) = self.hulls[index as usize].to_outer_floats();
            let c = Vec3::new(radius, half, 0.0);
            return abi::BvhPrimitive { a, b, c, ..other(index, abi::PRIMITIVE_INSTANCE) };
        };
        let Some(triangle) = block.triangles.get(index as usize) else {
            return block.custom_primitive(index as usize - block.triangles.len());
        };
        let [a, b, c] = block.corners(triangle);
        abi::BvhPrimitive { a, b, c, ..other(index, block.visibility[triangle.part as usize]) }
    }
}

fn corners(block: &BlockData, triangle: &abi::Triangle) -> Triangle {
    let [v0, v1, v2] = block.corners(triangle).map(Vec3A::from);
    Triangle { v0, v1, v2 }
}

/// About the most of the host's memory that a build takes, for each box.
const BUILD_BYTES: usize = 340;

fn check_room_for(boxes: usize) -> Result<()> {
    check_room(boxes * BUILD_BYTES, format_args!("building a BVH over {boxes} shapes"))
}

/// Gives long, slanting triangles several tight boxes in place of one that is mostly empty.
fn split_slivers(boxes: &mut Vec<Aabb>, indices: &mut Vec<u32>, triangles: &[Triangle]) {
    let areas = boxes.iter().map(|aabb| f64::from(aabb.half_area()));
    let mean = (areas.sum::<f64>() / boxes.len().max(1) as f64) as f32;
    let whole = boxes.len();
    // Boxes of over three times the mean area are split where that saves about 30% of it.
    split_aabbs_precise(boxes, indices, triangles, mean * 3.0, mean * 3.0, 1.5, 1.4, 12, 12);
    if boxes.len() > whole {
        // Clipped corners are rounded, and must not end up inside the triangle.
        boxes.par_iter_mut().zip(indices).for_each(|(aabb, index)| {
            let whole = triangles[*index as usize].aabb();
            let margin = whole.min.abs().max(whole.max.abs()) * (4.0 * f32::EPSILON);
            *aabb = Aabb::new(aabb.min - margin, aabb.max + margin).intersection(&whole);
        });
    }
}

fn to_aabb([min, max]: [Vec3; 2]) -> Aabb {
    Aabb::new(min.into(), max.into())
}
