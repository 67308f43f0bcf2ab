//! Materials and their textures.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::Arrays;
use crate::abi::{self, Address};
use crate::device::{Buffer, Processor};
use crate::error::Result;
use crate::prepare::{Materials, TexelSource};
use crate::scene::Image;

pub(super) struct DeviceMaterials {
    materials: Address,
    textures: Address,
    /// With their source. Most edits leave them as they are.
    tables: Arc<(Vec<f32>, Buffer)>,
    arrays: Arrays,
    /// By the address of their source.
    images: HashMap<usize, Arc<DeviceImage>>,
}

struct DeviceImage {
    source: Arc<Image>,
    /// None on the CPU, whose shaders read the source itself.
    copy: Option<Buffer>,
}

impl DeviceMaterials {
    pub fn new(processor: &Processor, source: &Materials, previous: Option<&Self>) -> Result<Self> {
        let mut arrays = Arrays::new(processor);
        let mut images = HashMap::<_, Arc<DeviceImage>>::new();
        let mut address_of = |image: &Arc<Image>| -> Result<Address> {
            let place = match images.entry(Arc::as_ptr(image).addr()) {
                Entry::Occupied(place) => return Ok(place.get().address()),
                Entry::Vacant(place) => place,
            };
            let known = previous.and_then(|old| old.images.get(place.key())).cloned();
            let uploaded = known.map_or_else(|| DeviceImage::new(processor, image), Ok)?;
            Ok(place.insert(uploaded).address())
        };
        let entries = &source.textures.entries;
        let inline = entries.iter().flat_map(|(_, source)| match source {
            TexelSource::Inline(vectors) => vectors.as_slice(),
            TexelSource::Image(_) => &[],
        });
        let mut next_inline = arrays.add(&Vec::from_iter(inline.copied()), "the textures")?;
        let mut textures = Vec::new();
        for (texture, source) in entries {
            let texels = match source {
                TexelSource::Image(image) => address_of(image)?,
                TexelSource::Inline(vectors) => {
                    let after = next_inline + size_of_val(vectors.as_slice()) as Address;
                    std::mem::replace(&mut next_inline, after)
                }
            };
            textures.push(abi::Texture { texels, ..*texture });
        }
        // Words are compared in bulk, and floats one by one.
        let bits = bytemuck::cast_slice::<f32, u32>;
        let tables = match previous.filter(|old| bits(&old.tables.0) == bits(&source.tables)) {
            Some(old) => old.tables.clone(),
            None => {
                let buffer = Buffer::arriving(processor, &source.tables, "the materials")?;
                Arc::new((source.tables.clone(), buffer))
            }
        };
        Ok(Self {
            materials: arrays.add(&source.entries, "the materials")?,
            textures: arrays.add(&textures, "the textures")?,
            tables,
            arrays,
            images,
        })
    }

    /// The view with the fields that concern materials set.
    pub fn complete(&self, view: abi::SceneView) -> abi::SceneView {
        let Self { materials, textures, .. } = *self;
        abi::SceneView { materials, textures, tables: self.tables.1.address(), ..view }
    }

    pub fn bytes(&self) -> usize {
        let images = self.images.values().map(|it| it.source.bytes().len());
        self.arrays.bytes() + self.tables.1.bytes() + images.sum::<usize>()
    }
}

impl DeviceImage {
    fn new(processor: &Processor, image: &Arc<Image>) -> Result<Arc<Self>> {
        let texels = image.bytes();
        // The shaders load a texel of floats as one aligned vector.
        let is_aligned = texels.as_ptr().addr().is_multiple_of(size_of::<[f32; 4]>());
        let needs_copy = !(matches!(processor, Processor::Cpu(_)) && is_aligned);
        let copy = needs_copy.then(|| Buffer::of(processor, texels, "a texture")).transpose()?;
        Ok(Arc::new(Self { source: image.clone(), copy }))
    }

    fn address(&self) -> Address {
        let in_place = || self.source.bytes().as_ptr().expose_provenance() as Address;
        self.copy.as_ref().map_or_else(in_place, Buffer::address)
    }
}
