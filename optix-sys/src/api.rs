//! Asking the driver's library for its functions.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr;

use libloading::Library;

use crate::{ABI_VERSION, Error, FunctionTable, Status};

type QueryFunctionTable = unsafe extern "C" fn(
    abi_version: i32,
    option_count: u32,
    option_keys: *mut u32,
    option_values: *mut *const c_void,
    table: *mut FunctionTable,
    table_size: usize,
) -> Status;

/// Why a library does not offer OptiX 8.0.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The library is not OptiX.
    #[error("the driver's OptiX library has no entry point")]
    EntryPoint,
    /// The driver predates OptiX 8.0.
    #[error("the NVIDIA driver is too old for OptiX 8.0")]
    DriverTooOld,
    /// The library gave another reason for not starting.
    #[error("the driver's OptiX library failed to start (error {})", .0.0)]
    Refused(Status),
}

/// The loaded library. Dereferences to its [`FunctionTable`].
pub struct Api {
    table: FunctionTable,
    _library: Library,
}

impl Api {
    /// Takes the driver's OptiX library. Every handle must be freed before the result is dropped.
    pub fn new(library: Library) -> Result<Self, LoadError> {
        // SAFETY: the symbol has this signature in every version of OptiX.
        let query = unsafe { library.get::<QueryFunctionTable>("optixQueryFunctionTable") }
            .or(Err(LoadError::EntryPoint))?;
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

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    use super::*;

    fn open(name: &str) -> Result<Api, LoadError> {
        // SAFETY: both libraries of these tests may be loaded at any time.
        Api::new(unsafe { Library::new(name) }.unwrap())
    }

    #[test]
    fn another_library_is_not_taken_for_optix() {
        assert!(matches!(open("libm.so.6"), Err(LoadError::EntryPoint)));
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn gpu_driver_names_its_errors() {
        let api = Box::leak(Box::new(open("libnvoptix.so.1").unwrap()));
        api.check(Status::SUCCESS).unwrap();
        let error = api.check(Status::INTERNAL_ERROR).unwrap_err();
        assert_eq!(error.name, "OPTIX_ERROR_INTERNAL_ERROR");
    }
}
