//! Result codes.

/// What a call returns. [`Api::check`](crate::Api::check) turns it into a `Result`.
#[repr(transparent)]
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u32);

impl Status {
    /// The call worked.
    pub const SUCCESS: Self = Self(0);
    /// The driver is older than the ABI asked for.
    pub const UNSUPPORTED_ABI_VERSION: Self = Self(7801);
    /// The GPU's memory is full.
    pub const DEVICE_OUT_OF_MEMORY: Self = Self(7807);
    /// A fault inside OptiX. The denoiser also returns it when `nvoptix.bin` is missing.
    pub const INTERNAL_ERROR: Self = Self(7990);
}

/// A failed call, in the driver's words.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{description} ({name}, {})", status.0)]
#[non_exhaustive]
pub struct Error {
    /// The code that the call returned.
    pub status: Status,
    /// The code's symbolic name.
    pub name: String,
    /// What the code means.
    pub description: String,
}
