//! Options and properties of a device context.

use std::ffi::{c_char, c_void};

/// Receives the driver's messages, possibly on several threads at once.
/// `level` is 1 for fatal errors, 2 for errors, 3 for warnings and 4 for progress.
pub type LogCallback =
    unsafe extern "C" fn(level: u32, tag: *const c_char, message: *const c_char, data: *mut c_void);

/// Turns on every check that OptiX has. Launches become slow and synchronous.
pub const VALIDATION_MODE_ALL: u32 = u32::MAX;
/// A `u32` property: ten times the RT cores' version, or 0 on a GPU without them.
pub const DEVICE_PROPERTY_RTCORE_VERSION: u32 = 0x2005;
/// A `u32` property, which is not 0 where `optixReorder` does anything.
pub const DEVICE_PROPERTY_SHADER_EXECUTION_REORDERING: u32 = 0x200A;

/// How a device context reports and checks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceContextOptions {
    /// Where messages go.
    pub log_callback_function: Option<LogCallback>,
    /// The callback's last argument.
    pub log_callback_data: *mut c_void,
    /// The highest level to report; 0 reports nothing.
    pub log_callback_level: i32,
    /// 0 or [`VALIDATION_MODE_ALL`].
    pub validation_mode: u32,
}

assert_sizes!(DeviceContextOptions = 24);
