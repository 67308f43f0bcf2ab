//! The kernels that `shaders/` lists. The build script derives a constant from each listing, so the
//! compiler checks that a kernel is launched with the arguments that it takes.

#![cfg_attr(not(test), allow(dead_code, reason = "only tests run the probe"))]

use std::marker::PhantomData;

use crate::abi::*;

/// The name of a kernel that takes an `A`. Only this module can make one.
pub(crate) struct Signature<A> {
    pub(super) name: &'static str,
    arguments: PhantomData<fn(A)>,
}

impl<A> Signature<A> {
    const fn new(name: &'static str) -> Self {
        Self { name, arguments: PhantomData }
    }
}

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

/// The tracing kernels of the cuda backend, which take their arguments with no count.
pub(super) mod cuda {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/cuda_kernels.rs"));
}
