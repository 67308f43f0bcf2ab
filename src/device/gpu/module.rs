//! Compiling PTX for the GPU at hand.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;

use cudarc::driver::sys::{self, CUjit_option, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};

use super::{Gpu, driver};
use crate::error::{Error, Result};

pub(crate) struct Module {
    context: Arc<CudaContext>,
    handle: sys::CUmodule,
}

/// A kernel, which keeps its module loaded.
pub(crate) struct Function {
    module: Arc<Module>,
    pub(super) handle: sys::CUfunction,
}

// SAFETY: the driver lets any thread that has bound the context use these handles.
unsafe impl Send for Module {}
// SAFETY: as above; its calls are thread-safe.
unsafe impl Sync for Module {}
// SAFETY: as above.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Device("a kernel's text holds a NUL".into()))
}

/// A way from PTX to a loaded module. The context must be bound, and the options be the two of the
/// error log and then those of the compiler, each with its value.
type Route = unsafe fn(&CStr, &mut [CUjit_option], &mut [*mut c_void]) -> Loaded;
type Loaded = Result<sys::CUmodule, DriverError>;

unsafe fn load(ptx: &CStr, options: &mut [CUjit_option], values: &mut [*mut c_void]) -> Loaded {
    let (mut handle, count) = (null_mut(), options.len() as u32);
    // SAFETY: the promise of a `Route`'s caller.
    let status = unsafe {
        sys::cuModuleLoadDataEx(
            &mut handle,
            ptx.as_ptr().cast(),
            count,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    };
    status.result().map(|()| handle)
}

unsafe fn link_and_load(
    ptx: &CStr,
    options: &mut [CUjit_option],
    values: &mut [*mut c_void],
) -> Loaded {
    let ((log_options, options), (log_values, values)) =
        (options.split_at_mut(2), values.split_at_mut(2));
    let (mut linker, mut image, mut image_bytes) = (null_mut(), null_mut(), 0);
    // SAFETY: the promise of a `Route`'s caller. The text's length includes its NUL. The image belongs
    // to the linker, which is destroyed only after the load.
    unsafe {
        sys::cuLinkCreate_v2(2, log_options.as_mut_ptr(), log_values.as_mut_ptr(), &mut linker)
            .result()?;
        let added = sys::cuLinkAddData_v2(
            linker,
            sys::CUjitInputType::CU_JIT_INPUT_PTX,
            ptx.as_ptr().cast_mut().cast(),
            ptx.count_bytes() + 1,
            c"weft".as_ptr(),
            options.len() as u32,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        );
        let loaded = added
            .result()
            .and_then(|()| sys::cuLinkComplete(linker, &mut image, &mut image_bytes).result())
            .and_then(|()| result::module::load_data(image));
        let _ = sys::cuLinkDestroy(linker);
        loaded
    }
}

impl Module {
    /// The driver keeps what it compiles in a cache on disk. Meanwhile it holds the context's lock,
    /// which stops every launch and every other compilation.
    pub fn compile(gpu: &Gpu, ptx: &str, registers: Option<usize>) -> Result<Arc<Self>> {
        Self::build(gpu, ptx, registers, load)
    }

    /// Like `compile`, through the driver's linker, which stops nothing. The kernels that it makes
    /// are a few percent slower.
    pub fn compile_in_background(
        gpu: &Gpu,
        ptx: &str,
        registers: Option<usize>,
    ) -> Result<Arc<Self>> {
        Self::build(gpu, ptx, registers, link_and_load)
    }

    fn build(gpu: &Gpu, ptx: &str, registers: Option<usize>, route: Route) -> Result<Arc<Self>> {
        gpu.bind()?;
        let (ptx, mut log) = (c_string(ptx)?, vec![0_u8; 4096]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CUjit_option::CU_JIT_MAX_REGISTERS,
        ];
        let mut values = [
            log.as_mut_ptr().cast(),
            without_provenance_mut(log.len()),
            without_provenance_mut(registers.unwrap_or(0)),
        ];
        let count = options.len() - usize::from(registers.is_none());
        // SAFETY: the context is bound, and each option has its value.
        let loaded = unsafe { route(&ptx, &mut options[..count], &mut values[..count]) };
        let handle = loaded.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => driver::no_room_for("weft's kernels"),
            _ => Error::Device(format!(
                "the driver could not compile weft's kernels: {}\n{}",
                driver::describe(error),
                String::from_utf8_lossy(&log).trim_end_matches('\0')
            )),
        })?;
        Ok(Arc::new(Self { context: gpu.context().clone(), handle }))
    }

    pub fn function(self: &Arc<Self>, name: &str) -> Result<Function> {
        self.context.bind_to_thread()?;
        // SAFETY: the module is loaded.
        let handle = unsafe {
            result::module::get_function(self.handle, c_string(format!("weft_{name}"))?)
        }?;
        Ok(Function { module: self.clone(), handle })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let _ = self.context.bind_to_thread();
        // SAFETY: this owns the module, and every `Function` of it is gone.
        let _ = unsafe { result::module::unload(self.handle) };
    }
}

impl Function {
    /// Lets its blocks have more shared memory than the 48 kB that any may have.
    pub fn allow_shared_bytes(&self, bytes: u32) -> Result<()> {
        use sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES as MOST;
        self.module.context.bind_to_thread()?;
        // SAFETY: the function is loaded.
        Ok(unsafe { result::function::set_function_attribute(self.handle, MOST, bytes as i32) }?)
    }

    /// How many blocks of this size one multiprocessor holds at once.
    pub fn resident_blocks(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        self.module.context.bind_to_thread()?;
        // SAFETY: the function is loaded.
        Ok(unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                self.handle,
                threads as i32,
                shared_bytes as usize,
            )
        }? as u32)
    }
}
