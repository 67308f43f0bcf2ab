//! Loading OptiX from the driver.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

use crate::{ABI_VERSION, Error, FunctionTable, Status};

/// The driver's OptiX library.
pub const LIBRARY_NAME: &str = if cfg!(windows) { "nvoptix.dll" } else { "libnvoptix.so.1" };

type QueryFunctionTable = unsafe extern "C" fn(
    abi_version: i32,
    option_count: u32,
    option_keys: *mut u32,
    option_values: *mut *const c_void,
    table: *mut FunctionTable,
    table_size: usize,
) -> Status;

/// Why OptiX cannot be used on this machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The library is missing, or the system cannot load it.
    #[error(
        "cannot load {LIBRARY_NAME}, which comes with the NVIDIA driver; in a container, add \
         `graphics` to NVIDIA_DRIVER_CAPABILITIES"
    )]
    Library(#[source] libloading::Error),
    /// The library is not OptiX.
    #[error("{LIBRARY_NAME} has no OptiX entry point; reinstall the NVIDIA driver")]
    EntryPoint(#[source] libloading::Error),
    /// The driver predates OptiX 8.0.
    #[error("the NVIDIA driver is too old for OptiX 8.0; install version 535 or newer")]
    DriverTooOld,
    /// The library gave another reason for not starting.
    #[error("{LIBRARY_NAME} failed to start (OptiX error {}); reinstall the NVIDIA driver", .0.0)]
    Refused(Status),
}

/// The loaded library. Dereferences to its [`FunctionTable`].
pub struct Api {
    table: FunctionTable,
    _library: Library,
}

impl Api {
    /// Loads OptiX, once. It stays until the process ends, so no handle can outlive its code.
    pub fn load() -> Result<&'static Self, LoadError> {
        static LOADED: OnceLock<Api> = OnceLock::new();
        if let Some(api) = LOADED.get() {
            return Ok(api);
        }
        let api = Self::open(LIBRARY_NAME)?;
        Ok(LOADED.get_or_init(|| api))
    }

    fn open(name: &str) -> Result<Self, LoadError> {
        // SAFETY: the driver's library may be loaded at any time, from any thread.
        let library = unsafe { Library::new(name) }.map_err(LoadError::Library)?;
        // SAFETY: the symbol has this signature in every version of OptiX.
        let query = unsafe { library.get::<QueryFunctionTable>("optixQueryFunctionTable") }
            .map_err(LoadError::EntryPoint)?;
        let mut table = MaybeUninit::<FunctionTable>::zeroed();
        let size = size_of::<FunctionTable>();
        // SAFETY: there are no options to read, and `table` has room for `size` bytes.
        let status = unsafe {
            query(ABI_VERSION, 0, ptr::null_mut(), ptr::null_mut(), table.as_mut_ptr(), size)
        };
        match status {
            Status::SUCCESS => {
                // SAFETY: on success the driver has filled in every entry.
                let table = unsafe { table.assume_init() };
                Ok(Self { table, _library: library })
            }
            Status::UNSUPPORTED_ABI_VERSION => Err(LoadError::DriverTooOld),
            other => Err(LoadError::Refused(other)),
        }
    }

    /// Turns a call's status into a `Result`.
    pub fn check(&self, status: Status) -> Result<(), Error> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        let text = |look_up: unsafe extern "C" fn(Status) -> *const c_char| {
            // SAFETY: both look-ups return a static C string for any code, known or not.
            unsafe { CStr::from_ptr(look_up(status)) }.to_string_lossy().into_owned()
        };
        Err(Error {
            status,
            name: text(self.get_error_name),
            description: text(self.get_error_string),
        })
    }
}

impl Deref for Api {
    type Target = FunctionTable;

    fn deref(&self) -> &FunctionTable {
        &self.table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_is_an_error() {
        assert!(matches!(Api::open("no-such-optix-library"), Err(LoadError::Library(_))));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn another_library_is_not_taken_for_optix() {
        assert!(matches!(Api::open("libm.so.6"), Err(LoadError::EntryPoint(_))));
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn gpu_driver_names_its_errors() {
        let api = Api::load().unwrap();
        api.check(Status::SUCCESS).unwrap();
        let error = api.check(Status::INTERNAL_ERROR).unwrap_err();
        assert_eq!(error.name, "OPTIX_ERROR_INTERNAL_ERROR");
    }
}
