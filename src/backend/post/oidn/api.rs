//! The part of Open Image Denoise 2's C API that weft calls, loaded at run time.

use std::ffi::{OsString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::OnceLock;

use libloading::Library;

use crate::error::{Error, Result};

pub(super) type Handle = *mut c_void;

pub(super) const DEVICE_TYPE_CPU: c_int = 1;
pub(super) const FORMAT_FLOAT3: c_int = 3;

pub(super) const REMEDY: &str = "install Open Image Denoise 2 (conda-forge's `openimagedenoise`, or \
    a release from openimagedenoise.org), and add its `lib` folder to LD_LIBRARY_PATH";
const FILE_NAME: &str = cfg_select! {
    windows => "OpenImageDenoise.dll",
    target_os = "macos" => "libOpenImageDenoise.2.dylib",
    _ => "libOpenImageDenoise.so.2",
};

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Api {
            $(pub $field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            fn open(path: &OsString) -> std::result::Result<Self, libloading::Error> {
                // SAFETY: the library is Open Image Denoise, whose functions have these types.
                unsafe {
                    let library = Library::new(path)?;
                    Ok(Self { $($field: *library.get($symbol)?,)* _library: library })
                }
            }
        }
    };
}

functions! {
    new_device = "oidnNewDevice"(c_int) -> Handle;
    new_cuda_device = "oidnNewCUDADevice"(*const c_int, *const Handle, c_int) -> Handle;
    set_device_bool = "oidnSetDeviceBool"(Handle, *const c_char, bool);
    get_device_int = "oidnGetDeviceInt"(Handle, *const c_char) -> c_int;
    get_device_error = "oidnGetDeviceError"(Handle, *mut *const c_char) -> c_int;
    commit_device = "oidnCommitDevice"(Handle);
    sync_device = "oidnSyncDevice"(Handle);
    release_device = "oidnReleaseDevice"(Handle);
    new_filter = "oidnNewFilter"(Handle, *const c_char) -> Handle;
    set_filter_bool = "oidnSetFilterBool"(Handle, *const c_char, bool);
    // The pixels, their format, width, height, offset, pixel stride and row stride.
    set_filter_image = "oidnSetSharedFilterImage"
        (Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);
    commit_filter = "oidnCommitFilter"(Handle);
    execute_filter_async = "oidnExecuteFilterAsync"(Handle);
    release_filter = "oidnReleaseFilter"(Handle);
}

impl Api {
    /// Loads the file that `OIDN_LIBRARY` names; without it, the one on the system's library path or
    /// in the active conda environment. It stays loaded, since its threads outlive its devices.
    pub fn load() -> Result<&'static Self> {
        static LOADED: OnceLock<Api> = OnceLock::new();
        if let Some(api) = LOADED.get() {
            return Ok(api);
        }
        let opened = match std::env::var_os("OIDN_LIBRARY").filter(|path| !path.is_empty()) {
            Some(path) => Self::open(&path),
            None => Self::open(&FILE_NAME.into()).or_else(|error| {
                let prefix = std::env::var_os("CONDA_PREFIX").ok_or(error)?;
                Self::open(&Path::new(&prefix).join("lib").join(FILE_NAME).into())
            }),
        };
        let api = opened.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::unavailable(format!("Open Image Denoise could not be loaded ({cause})"), REMEDY)
        })?;
        Ok(LOADED.get_or_init(|| api))
    }
}
