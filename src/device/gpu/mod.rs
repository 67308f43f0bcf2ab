//! What the cuda and optix backends share: the driver, its memory, streams and modules.

mod driver;
mod gate;
mod module;
pub(super) mod remedy;
mod spares;
mod stream;
mod uploads;

use std::sync::{Arc, Mutex, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{CudaContext, result};
pub(crate) use driver::{CudaVersion, no_room_for, start_driver};
pub(crate) use module::{Function, Module};
pub(crate) use stream::{GpuEvent, GpuStream};

use self::gate::Gate;
use self::spares::Spares;
use self::uploads::Uploads;
use super::memory::{Bytes, Residence};
use super::{Variant, get_or_make, locked};
use crate::abi::Address;
use crate::error::{Error, Result};

/// The PTX of the kernels that both backends use, each compiled when it is first needed.
const SHARED_PTX: &[&str] = &[
    include_str!("../../../shaders/ptx/film.ptx"),
    include_str!("../../../shaders/ptx/guiding.ptx"),
    include_str!("../../../shaders/ptx/post.ptx"),
    include_str!("../../../shaders/ptx/hits.ptx"),
    include_str!("../../../shaders/ptx/neural.ptx"),
    include_str!("../../../shaders/ptx/tensor_cores.ptx"),
];

pub(crate) struct Gpu {
    modules: [OnceLock<Arc<Module>>; SHARED_PTX.len()],
    // Declared before the context, which must outlive it.
    uploads: Uploads,
    context: Arc<CudaContext>,
    gate: Arc<Gate>,
    spares: Mutex<Spares>,
    pub name: String,
    pub multiprocessors: u32,
    /// The compute capability.
    pub generation: (i32, i32),
    pub driver: CudaVersion,
}

/// The most bytes of shared memory that there are, and what the driver takes of them.
#[derive(Clone, Copy)]
pub(crate) struct SharedMemory {
    pub a_multiprocessor: u32,
    pub a_block: u32,
    pub reserved_a_block: u32,
}

impl Gpu {
    pub fn open(index: usize) -> Result<Arc<Self>> {
        let driver = start_driver()?;
        let count = result::device::get_count()? as usize;
        if index >= count {
            return Err(Error::unavailable(
                format!("there is no GPU {index}"),
                format!("the driver sees {count}, counted from 0"),
            ));
        }
        let context = CudaContext::new(index).map_err(|error| driver::refused(index, error))?;
        let (name, generation) = (context.name()?, context.compute_capability()?);
        if generation < (6, 1) {
            return Err(Error::unavailable(
                format!("the {name} is too old"),
                "weft needs compute capability 6.1 (GTX 10 series) or newer",
            ));
        }
        let multiprocessors =
            context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
        Ok(Arc::new(Self {
            modules: Default::default(),
            uploads: Uploads::new()?,
            context,
            gate: Gate::of(index),
            spares: Mutex::default(),
            name,
            multiprocessors,
            generation,
            driver,
        }))
    }

    /// Makes this the calling thread's GPU. Every raw driver or OptiX call comes after this.
    pub fn bind(&self) -> Result<()> {
        Ok(self.context.bind_to_thread()?)
    }

    pub fn context(&self) -> &Arc<CudaContext> {
        &self.context
    }

    /// Blocks the host until every stream is idle.
    pub fn finish(&self) -> Result<()> {
        Ok(self.context.synchronize()?)
    }

    /// Free and total bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        self.bind()?;
        Ok(result::mem_get_info()?)
    }

    pub fn shared_memory(&self) -> Result<SharedMemory> {
        use CUdevice_attribute::*;
        let bytes = |attribute| self.context.attribute(attribute).map(|it| it as u32);
        Ok(SharedMemory {
            a_multiprocessor: bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            a_block: bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            reserved_a_block: bytes(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)?,
        })
    }

    pub fn shared_function(&self, name: &str) -> Result<Function> {
        let entry = format!(".entry weft_{name}(");
        let index = SHARED_PTX.iter().position(|ptx| ptx.contains(&entry));
        let index =
            index.ok_or_else(|| Error::Device(format!("there is no kernel named {name}")))?;
        let compile =
            || Module::compile(self, &Variant::General.specialize(SHARED_PTX[index]), None);
        get_or_make(&self.modules[index], compile)?.function(name)
    }

    pub fn allocate(&self, residence: Residence, bytes: usize, purpose: &str) -> Result<Address> {
        self.bind()?;
        // SAFETY: the context is bound, and the memory is handed to a `Buffer`, which frees it.
        let allocated = unsafe {
            match residence {
                Residence::Device => result::malloc_sync(bytes),
                Residence::Scene => {
                    let spare = locked(&self.spares).take(bytes);
                    spare.map_or_else(|| result::malloc_sync(Spares::capacity_for(bytes)), Ok)
                }
                Residence::Host => result::malloc_host(bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP)
                    .map(|pointer| pointer.expose_provenance() as Address),
            }
        };
        let wanted = || format!("{purpose} ({})", Bytes(bytes));
        allocated.map_err(|error| match (error.0, residence) {
            (CUresult::CUDA_ERROR_OUT_OF_MEMORY, Residence::Device | Residence::Scene) => {
                no_room_for(wanted())
            }
            // WSL2 reports its limit on pinned memory with either of these.
            (
                CUresult::CUDA_ERROR_OUT_OF_MEMORY | CUresult::CUDA_ERROR_INVALID_VALUE,
                Residence::Host,
            ) => Error::unavailable(
                format!("the driver can pin no host memory for {}", wanted()),
                "close other programs that use the GPU, or use the cpu backend",
            ),
            _ => error.into(),
        })
    }

    /// # Safety
    /// `address` must come from `allocate` with this residence and size, and no stream may still use it.
    pub unsafe fn free(&self, residence: Residence, address: Address, bytes: usize) {
        // After a fault nothing can be freed, and the error has been reported where it arose.
        let _ = self.bind();
        // SAFETY: the caller's promise.
        let _ = unsafe {
            match residence {
                Residence::Device => result::free_sync(address),
                Residence::Scene => {
                    let surplus = locked(&self.spares).keep(address, bytes);
                    surplus.into_iter().for_each(|address| _ = result::free_sync(address));
                    Ok(())
                }
                Residence::Host => {
                    result::free_host(std::ptr::with_exposed_provenance_mut(address as usize))
                }
            }
        };
    }

    /// # Safety
    /// `from` must hold as many bytes as `to`, and no stream may be writing to it.
    pub unsafe fn download(&self, to: &mut [u8], from: Address) -> Result<()> {
        self.bind()?;
        // SAFETY: the caller's promise.
        Ok(unsafe { result::memcpy_dtoh_sync(to, from) }?)
    }

    /// # Safety
    /// `to` must have room for `bytes`, and no stream may use it before `finish_uploads`. Bytes in
    /// pinned memory must stay as they are until then.
    pub unsafe fn begin_upload(&self, to: Address, bytes: &[u8]) -> Result<()> {
        self.bind()?;
        // SAFETY: the caller's promise.
        unsafe { self.uploads.begin(to, bytes) }
    }

    /// Blocks the host until all uploads that were begun have arrived.
    pub fn finish_uploads(&self) -> Result<()> {
        self.bind()?;
        self.uploads.finish()
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _ = self.bind();
        for address in std::mem::take(&mut *locked(&self.spares)).into_addresses() {
            // SAFETY: no buffer owns a spare, and no stream uses one.
            let _ = unsafe { result::free_sync(address) };
        }
    }
}
