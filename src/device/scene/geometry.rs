//! The blocks of geometry, and the acceleration structure over them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Arrays;
use crate::abi;
use crate::device::{Acceleration, Device, Earlier};
use crate::error::Result;
use crate::prepare::{BlockData, BlockPlan, Layout};

pub(super) struct DeviceGeometry {
    /// Only the fields that concern geometry are set.
    pub view: abi::SceneView,
    layout: Arc<Layout>,
    /// One for each of the layout's plans. Those with the same geometry share theirs.
    blocks: Arc<[Arc<DeviceBlock>]>,
    root: Acceleration,
    instances: Arrays,
}

struct DeviceBlock {
    view: abi::Block,
    acceleration: Acceleration,
    arrays: Arrays,
}

impl DeviceGeometry {
    pub fn new(
        device: &Device,
        layout: &Arc<Layout>,
        features: u32,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let blocks = match previous {
            Some(old) if Arc::ptr_eq(&old.layout.blocks, &layout.blocks) => old.blocks.clone(),
            _ => blocks_for(device, &layout.blocks, previous)?.into(),
        };
        let structures: Vec<_> = blocks.iter().map(|block| &block.acceleration).collect();
        let earlier = previous.map(|old| &old.root);
        let root =
            device.backend.accelerate_scene(&structures, &layout.placements, features, earlier)?;
        let mut instances = Arrays::new(&device.processor);
        let (entries, keys) = instances_of(layout, &blocks);
        let view = abi::SceneView {
            root: abi::Block { nodes: root.nodes, primitives: root.primitives, ..blocks[0].view },
            instances: instances.add(&entries, "the instances")?,
            keys: instances.add(&keys, "the instances")?,
            traversable: root.handles[0],
            quadric_count: layout.blocks[0].quadric_count(),
            ..Default::default()
        };
        Ok(Self { view, layout: layout.clone(), blocks, root, instances })
    }

    pub fn bytes(&self) -> usize {
        let distinct: HashMap<_, _> = self.blocks.iter().map(|it| (Arc::as_ptr(it), it)).collect();
        let blocks = distinct.values().map(|it| it.arrays.bytes() + it.acceleration.bytes());
        self.instances.bytes() + self.root.bytes() + blocks.sum::<usize>()
    }

    fn at(&self, index: usize) -> Option<(&BlockPlan, &Arc<DeviceBlock>)> {
        self.layout.blocks.get(index).zip(self.blocks.get(index))
    }
}

/// Builds each geometry that the previous scene lacks, once.
fn blocks_for(
    device: &Device,
    plans: &[BlockPlan],
    previous: Option<&DeviceGeometry>,
) -> Result<Vec<Arc<DeviceBlock>>> {
    // After most edits, each block is where it was, and none need be looked up.
    let in_place = |(index, plan): (usize, &BlockPlan)| {
        let (old, block) = previous?.at(index)?;
        old.geometry().eq(plan.geometry()).then(|| block.clone())
    };
    if let Some(blocks) = plans.iter().enumerate().map(in_place).collect() {
        return Ok(blocks);
    }
    let key = |plan: &BlockPlan| Vec::from_iter(plan.geometry());
    let known =
        previous.into_iter().flat_map(|old| old.layout.blocks.iter().zip(old.blocks.iter()));
    let mut known: HashMap<_, _> = known.map(|(plan, block)| (key(plan), block.clone())).collect();
    let keys: Vec<_> = plans.iter().map(key).collect();
    let mut missing = HashMap::new();
    for (index, key) in keys.iter().enumerate().filter(|(_, key)| !known.contains_key(*key)) {
        missing.entry(key).or_insert(index);
    }
    let build = |index: usize| {
        let earlier = previous.and_then(|old| old.at(index)).and_then(|(plan, block)| {
            let change = plans[index].change_from(plan)?;
            // What is fixed moves only with the origin or the whole scene, and deserves the best BVH.
            let is_adapted = index != Layout::FIXED || !change.moves;
            is_adapted.then_some(Earlier { structure: &block.acceleration, change })
        });
        Ok((keys[index].clone(), Arc::new(DeviceBlock::new(device, &plans[index], earlier)?)))
    };
    known.extend(
        missing.into_par_iter().map(|(_, index)| build(index)).collect::<Result<Vec<_>>>()?,
    );
    Ok(keys.iter().map(|key| known[key].clone()).collect())
}

/// With the keys of those that move.
fn instances_of(
    layout: &Layout,
    blocks: &[Arc<DeviceBlock>],
) -> (Vec<abi::Instance>, Vec<abi::Affine>) {
    let mut keys = Vec::new();
    let first_parts = layout
        .blocks
        .iter()
        .scan(0, |next, block| Some(std::mem::replace(next, *next + block.parts.len() as u32)));
    let first_parts: Vec<u32> = first_parts.collect();
    let instances = layout.placements.iter().map(|placement| abi::Instance {
        to_object: placement.transform.inverse().into(),
        to_world: placement.transform.into(),
        block: blocks[placement.block].view,
        first_part: first_parts[placement.block],
        object: placement.object,
        track: placement.keys.as_ref().map(|own| own.append_to(&mut keys)).unwrap_or_default(),
    });
    (instances.collect(), keys)
}

impl DeviceBlock {
    fn new(device: &Device, plan: &BlockPlan, earlier: Option<Earlier>) -> Result<Self> {
        let data = BlockData::new(plan)?;
        let (mut arrays, purpose) = (Arrays::new(&device.processor), "the geometry");
        let mut view = abi::Block {
            triangles: arrays.add(&data.triangles, purpose)?,
            vertices: arrays.add(&of_all_poses(&data, |pose| &pose.vertices), purpose)?,
            extras: arrays.add(&data.extras, purpose)?,
            quadrics: arrays.add(&data.quadrics, purpose)?,
            controls: arrays.add(&of_all_poses(&data, |pose| &pose.curves.controls), purpose)?,
            control_tags: arrays.add(&data.curves.tags, purpose)?,
            control_extras: arrays.add(&data.curves.extras, purpose)?,
            ..Default::default()
        };
        // OptiX builds from these arrays.
        device.processor.finish_uploads()?;
        let acceleration = device.backend.accelerate_block(&data, &view, earlier)?;
        (view.nodes, view.primitives) = (acceleration.nodes, acceleration.primitives);
        view.slices = arrays.add(&slices_of(&data, &view, &acceleration), purpose)?;
        Ok(Self { view, acceleration, arrays })
    }
}

/// One of a block's arrays, followed by the same of its later poses.
fn of_all_poses<T: Clone>(data: &BlockData, array: fn(&BlockData) -> &[T]) -> Cow<'_, [T]> {
    match data.later.is_empty() {
        true => array(data).into(),
        false => data.poses().flat_map(array).cloned().collect(),
    }
}

/// Completes the slices of an acceleration structure with the vertices that they go between.
fn slices_of(data: &BlockData, view: &abi::Block, built: &Acceleration) -> Vec<abi::Slice> {
    let slice = |(slice, index): (&abi::Slice, u64)| {
        let ends = |first: abi::Address, bytes: usize| {
            [index, index + 1].map(|pose| first + pose * bytes as u64)
        };
        abi::Slice {
            vertices: ends(view.vertices, size_of_val(&data.vertices[..])),
            controls: ends(view.controls, size_of_val(&data.curves.controls[..])),
            count: built.slices.len() as u32,
            ..*slice
        }
    };
    built.slices.iter().zip(0..).map(slice).collect()
}
