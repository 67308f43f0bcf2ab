//! OptiX's acceleration structures over blocks and over instances.

use super::Context;
use super::builder::{Method, PURPOSE, build};
use super::motion::MotionTransforms;
use super::pipeline::CUSTOM_RECORD;
use crate::abi;
use crate::device::{Acceleration, Buffer, Earlier, Refits};
use crate::error::Result;
use crate::prepare::{BlockData, Placement};

/// OptiX does not tell how loose a structure has become, so it is built anew after this many refits.
const MOST_REFITS: u32 = 15;

/// A triangle's hit record is its `PRIMITIVE_` flags. Only masks need the any-hit program: OptiX
/// itself culls backs for the rays that ask for it, unless the record forbids that.
fn geometry_flags(record: usize) -> u32 {
    let unless = |primitive: u32, flag| if record as u32 & primitive == 0 { flag } else { 0 };
    unless(abi::PRIMITIVE_MASKED, optix_sys::GEOMETRY_FLAG_DISABLE_ANYHIT)
        | unless(abi::PRIMITIVE_CULLED, optix_sys::GEOMETRY_FLAG_DISABLE_TRIANGLE_FACE_CULLING)
}

pub(super) fn over_block(
    context: &Context,
    block: &BlockData,
    uploaded: &abi::Block,
    earlier: Option<Earlier>,
) -> Result<Acceleration> {
    let processor = context.processor();
    let mut built = Acceleration::empty(block.hull());
    let flags: [u32; CUSTOM_RECORD as usize] = std::array::from_fn(geometry_flags);
    let poses = block.poses().count();
    // Where each pose's share of an array starts.
    let starts = |first: abi::Address, bytes: usize| {
        Vec::from_iter((0..poses).map(|pose| first + (pose * bytes) as u64))
    };
    built.slices = vec![abi::Slice::default(); poses - 1];
    if !block.triangles.is_empty() {
        let record = |triangle: &abi::Triangle| block.visibility[triangle.part as usize] as u8;
        let records = Buffer::of_scene(
            &processor,
            &Vec::from_iter(block.triangles.iter().map(record)),
            PURPOSE,
        )?;
        let vertices = starts(uploaded.vertices, size_of_val(&block.vertices[..]));
        let input = optix_sys::TriangleArray {
            vertex_buffers: vertices.as_ptr(),
            num_vertices: block.vertices.len() as u32,
            vertex_format: optix_sys::VERTEX_FORMAT_FLOAT3,
            vertex_stride_in_bytes: size_of::<abi::Vertex>() as u32,
            index_buffer: uploaded.triangles,
            num_index_triplets: block.triangles.len() as u32,
            index_format: optix_sys::INDICES_FORMAT_UNSIGNED_INT3,
            index_stride_in_bytes: size_of::<abi::Triangle>() as u32,
            flags: flags.as_ptr(),
            num_sbt_records: CUSTOM_RECORD,
            sbt_index_offset_buffer: records.address(),
            sbt_index_offset_size_in_bytes: 1,
            ..Default::default()
        };
        let method;
        (method, built.refits) = method_after(earlier);
        // SAFETY: the input points to `vertices`, `flags` and `records`, which outlive the build. An
        // earlier structure has the same triangles, and is refitted only if it has their flags too.
        built.handles[0] =
            unsafe { build(context, &input.into(), poses, method, &mut built.memory) }?;
    }
    if block.custom_count() > 0 {
        let corners: Vec<_> = block.poses().flat_map(BlockData::custom_boxes).collect();
        let boxes = Buffer::of_scene(&processor, &corners, PURPOSE)?;
        let addresses = starts(boxes.address(), boxes.bytes() / poses);
        let input = optix_sys::CustomPrimitiveArray {
            aabb_buffers: addresses.as_ptr(),
            num_primitives: block.custom_count() as u32,
            flags: flags.as_ptr(),
            num_sbt_records: 1,
            ..Default::default()
        };
        let method = if earlier.is_some() { Method::Quick } else { Method::Compacted };
        // SAFETY: as above.
        built.handles[1] =
            unsafe { build(context, &input.into(), poses, method, &mut built.memory) }?;
        let entries = block
            .poses()
            .flat_map(|pose| (0..pose.custom_count()).map(|index| pose.custom_primitive(index)));
        let entries = Buffer::of_scene(&processor, &Vec::from_iter(entries), PURPOSE)?;
        built.primitives = entries.address();
        let addresses = starts(entries.address(), entries.bytes() / poses);
        for (slice, ends) in built.slices.iter_mut().zip(addresses.windows(2)) {
            slice.primitives = [ends[0], ends[1]];
        }
        built.memory.push(entries);
    }
    Ok(built)
}

/// Triangles that have moved once are expected to move again.
fn method_after(earlier: Option<Earlier<'_>>) -> (Method<'_>, Option<Refits>) {
    let Some(Earlier { structure, change }) = earlier.filter(|it| it.change.moves) else {
        return (Method::Compacted, None);
    };
    match structure.refits {
        Some(refits) if refits.count < MOST_REFITS && !change.flags => {
            (Method::Refit(&structure.memory[0], structure.handles[0]), Some(refits.one_more()))
        }
        _ => (Method::Refittable, Some(Refits::default())),
    }
}

pub(super) fn over_scene(
    context: &Context,
    blocks: &[&Acceleration],
    placements: &[Placement],
    two_levels: bool,
    method: Method,
) -> Result<Acceleration> {
    if !two_levels {
        return Ok(blocks[0].alias());
    }
    let whole = [Placement::in_world(0)];
    let (mut instances, mut motions) = (Vec::new(), MotionTransforms::default());
    for (placement, instance_id) in
        if placements.is_empty() { &whole } else { placements }.iter().zip(0..)
    {
        let structures = blocks[placement.block].handles.into_iter().zip([0, CUSTOM_RECORD]);
        for (traversable_handle, sbt_offset) in structures.filter(|(handle, _)| *handle != 0) {
            let mut transform = placement.transform;
            if let Some(keys) = &placement.keys {
                motions.add(instances.len(), traversable_handle, keys);
                transform = glam::DAffine3::IDENTITY;
            }
            instances.push(optix_sys::Instance {
                transform: bytemuck::cast(abi::Affine::from(transform)),
                instance_id,
                sbt_offset,
                visibility_mask: 0xFF,
                traversable_handle,
                ..Default::default()
            });
        }
    }
    let motions = motions.upload(context, &mut instances)?;
    let uploaded = Buffer::of_scene(&context.processor(), &instances, PURPOSE)?;
    let input = optix_sys::InstanceArray {
        instances: uploaded.address(),
        num_instances: instances.len() as u32,
        instance_stride: 0,
    };
    // Without instances, the shaders read the only block through the root.
    let primitives = blocks[0].primitives;
    let mut built = Acceleration { primitives, ..Acceleration::empty(blocks[0].hull) };
    // SAFETY: the input points to `uploaded`, which outlives the build.
    built.handles[0] = unsafe { build(context, &input.into(), 1, method, &mut built.memory) }?;
    built.memory.push(motions);
    Ok(built)
}
