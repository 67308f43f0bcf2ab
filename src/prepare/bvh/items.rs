//! What a BVH is built over: the boxes of a block's shapes, or of a scene's instances.

use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::splits::split_aabbs_precise;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use crate::abi;
use crate::error::Result;
use crate::prepare::{BlockData, check_room};
use crate::scene::Bounds;

pub(crate) struct Items<'a> {
    pub(super) boxes: Vec<Aabb>,
    /// For each box, its instance; or its shape, counting the triangles before the quadrics.
    indices: Vec<u32>,
    block: Option<&'a BlockData>,
}

impl<'a> Items<'a> {
    pub fn of_block(block: &'a BlockData) -> Result<Self> {
        check_room_for(block.triangles.len() + block.quadrics.len())?;
        let corners = |triangle| {
            let [v0, v1, v2] = block.corners(triangle).map(Vec3A::from);
            Triangle { v0, v1, v2 }
        };
        let triangles: Vec<Triangle> = block.triangles.par_iter().map(corners).collect();
        let has_area = |t: &Triangle| {
            (t.v1 - t.v0).as_dvec3().cross((t.v2 - t.v0).as_dvec3()).length_squared() > 0.0
        };
        let (mut boxes, mut indices): (Vec<Aabb>, Vec<u32>) = triangles
            .iter()
            .zip(0..)
            .filter(|(t, _)| has_area(t))
            .map(|(t, index)| (t.aabb(), index))
            .unzip();
        split_slivers(&mut boxes, &mut indices, &triangles);
        let count = block.triangles.len() as u32;
        boxes.extend(block.quadric_bounds.iter().map(rounded_out));
        indices.extend(count..count + block.quadrics.len() as u32);
        Ok(Self { boxes, indices, block: Some(block) })
    }

    pub fn of_instances(bounds: &[Bounds]) -> Result<Self> {
        check_room_for(bounds.len())?;
        let boxes = bounds.iter().map(rounded_out).collect();
        Ok(Self { boxes, indices: (0..bounds.len() as u32).collect(), block: None })
    }

    pub(super) fn are_instances(&self) -> bool {
        self.block.is_none()
    }

    pub(super) fn is_triangle(&self, item: u32) -> bool {
        let index = self.indices[item as usize] as usize;
        self.block.is_some_and(|block| index < block.triangles.len())
    }

    /// What the box with this number bounds.
    pub(super) fn primitive(&self, item: u32) -> abi::BvhPrimitive {
        let index = self.indices[item as usize];
        let other = |index, flags| abi::BvhPrimitive { index, flags, ..Default::default() };
        let Some(block) = self.block else { return other(index, abi::PRIMITIVE_INSTANCE) };
        let Some(triangle) = block.triangles.get(index as usize) else {
            return other(index - block.triangles.len() as u32, abi::PRIMITIVE_QUADRIC);
        };
        let [a, b, c] = block.corners(triangle);
        abi::BvhPrimitive { a, b, c, ..other(index, block.visibility[triangle.part as usize]) }
    }
}

/// About the most of the host's memory that a build takes, for each box.
const BUILD_BYTES: usize = 340;

fn check_room_for(boxes: usize) -> Result<()> {
    check_room(boxes * BUILD_BYTES, &format!("building a BVH over {boxes} shapes"))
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

fn rounded_out(bounds: &Bounds) -> Aabb {
    let [min, max] = bounds.to_outer_floats();
    Aabb::new(min.into(), max.into())
}
