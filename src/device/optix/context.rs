//! OptiX on one GPU.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, OnceLock};

use optix_sys::{Api, CudaStream, DeviceContext, DeviceContextOptions, LoadError, Status};

use super::quota::Quota;
use crate::device::gpu::{self, Gpu, remedy};
use crate::device::{Processor, Stream, platform};
use crate::error::{Error, Result};

/// Small builds run side by side within this. A larger one fills the GPU alone.
const PARALLEL_BUILD_BYTES: usize = 128 << 20;

/// The library stays until the process ends, so that no handle can outlive its code.
fn load() -> Result<&'static Api> {
    static LOADED: OnceLock<Api> = OnceLock::new();
    if let Some(api) = LOADED.get() {
        return Ok(api);
    }
    let library = platform::load_optix().map_err(|cause| {
        Error::unavailable(format!("OptiX could not be loaded ({cause})"), remedy::install_optix())
    })?;
    let api = Api::new(library).map_err(|error| match error {
        LoadError::DriverTooOld => Error::unavailable(error, remedy::install_driver()),
        _ => Error::unavailable(error, remedy::mend_optix()),
    })?;
    Ok(LOADED.get_or_init(|| api))
}

pub(crate) struct Context {
    pub api: &'static Api,
    pub gpu: Arc<Gpu>,
    /// Bounds the memory that builds of acceleration structures hold at once.
    pub(super) build_quota: Quota,
    handle: DeviceContext,
}

impl Context {
    /// With `WEFT_OPTIX_VALIDATE` set, OptiX checks every call and prints what it finds.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Arc<Self>> {
        let api = load()?;
        let mut options = DeviceContextOptions::default();
        if std::env::var_os("WEFT_OPTIX_VALIDATE").is_some() {
            options.log_callback_function = Some(print_log);
            options.log_callback_level = 3;
            options.validation_mode = optix_sys::VALIDATION_MODE_ALL;
        }
        gpu.bind()?;
        let mut handle = DeviceContext::default();
        // SAFETY: the CUDA context is alive, and this keeps it so.
        let status = unsafe {
            (api.device_context_create)(gpu.context().cu_ctx().cast(), &options, &mut handle)
        };
        api.check(status).map_err(|error| {
            Error::unavailable(format!("OptiX did not start: {error}"), remedy::mend_optix())
        })?;
        Ok(Arc::new(Self {
            api,
            gpu: gpu.clone(),
            build_quota: Quota::new(PARALLEL_BUILD_BYTES),
            handle,
        }))
    }

    pub fn processor(&self) -> Processor {
        Processor::Gpu(self.gpu.clone())
    }

    /// Makes an OptiX call with the GPU bound to this thread. `action` completes "OptiX could not".
    pub fn call(
        &self,
        action: &str,
        call: impl FnOnce(&Api, DeviceContext) -> Status,
    ) -> Result<()> {
        self.gpu.bind()?;
        self.api.check(call(self.api, self.handle)).map_err(|error| match error.status {
            Status::DEVICE_OUT_OF_MEMORY => gpu::no_room_for(format!("OptiX to {action}")),
            _ => Error::Device(format!("OptiX could not {action}: {error}")),
        })
    }

    /// Like `call`, for one that queues kernels on the stream.
    pub fn enqueue(
        &self,
        stream: &Stream,
        action: &str,
        call: impl FnOnce(&Api, DeviceContext, CudaStream) -> Status,
    ) -> Result<()> {
        stream.on_gpu().submit(|raw| self.call(action, |api, handle| call(api, handle, raw.cast())))
    }

    pub fn has_rt_cores(&self) -> Result<bool> {
        Ok(self.property(optix_sys::DEVICE_PROPERTY_RTCORE_VERSION)? > 0)
    }

    /// Whether threads should be reordered by their hits: as `WEFT_REORDER` says, or else if the GPU
    /// can.
    pub fn reorders(&self) -> Result<bool> {
        match std::env::var("WEFT_REORDER").unwrap_or_default().to_ascii_lowercase().as_str() {
            "" => Ok(self.property(optix_sys::DEVICE_PROPERTY_SHADER_EXECUTION_REORDERING)? != 0),
            "on" => Ok(true),
            "off" => Ok(false),
            other => {
                Err(Error::Setting(format!("WEFT_REORDER is {other:?}; it must be on or off")))
            }
        }
    }

    /// One of the properties that are a `u32`.
    fn property(&self, which: u32) -> Result<u32> {
        let mut value = 0_u32;
        // SAFETY: OptiX is told the size of the value.
        self.call("describe the GPU", |api, context| unsafe {
            (api.device_context_get_property)(context, which, (&raw mut value).cast(), 4)
        })?;
        Ok(value)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: everything made from the context holds an `Arc` of it, and so is gone.
        let _ = self.call("stop", |api, context| unsafe { (api.device_context_destroy)(context) });
    }
}

unsafe extern "C" fn print_log(_: u32, tag: *const c_char, message: *const c_char, _: *mut c_void) {
    // SAFETY: OptiX passes two C strings.
    let [tag, message] =
        [tag, message].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    eprintln!("OptiX {tag}: {message}");
}
