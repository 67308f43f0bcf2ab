//! Names for objects that live in the driver or on the device.

use std::ffi::c_void;

/// An address in device memory; CUDA's `CUdeviceptr`.
pub type DevicePointer = u64;
/// CUDA's `CUcontext`.
pub type CudaContext = *mut c_void;
/// CUDA's `CUstream`.
pub type CudaStream = *mut c_void;
/// Names a built acceleration structure for as long as its memory lives. 0 is the empty scene.
pub type TraversableHandle = u64;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(*mut c_void);

        impl $name {
            /// Whether this is the default value, which names nothing.
            pub fn is_null(self) -> bool {
                self.0.is_null()
            }
        }

        // SAFETY: OptiX ties no object to the thread that made it.
        unsafe impl Send for $name {}
        // SAFETY: the pointer is only a name; everything that follows it is an unsafe call.
        unsafe impl Sync for $name {}
    )+};
}

handles! {
    /// OptiX's state for one CUDA context. Destroying it destroys all that was made from it.
    DeviceContext,
    /// Compiled PTX.
    Module,
    /// The programs that one binding-table record runs.
    ProgramGroup,
    /// Linked program groups. Takes one launch at a time.
    Pipeline,
    /// A denoising network.
    Denoiser,
}
