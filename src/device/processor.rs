//! What runs kernels: a GPU, or the CPU's cores.

use std::marker::PhantomData;
use std::sync::Arc;

use super::cpu::{Cores, RangeFunction};
use super::gpu::{Function, Gpu, Module};
use super::kernels::Signature;
use crate::error::Result;

#[derive(Clone)]
pub(crate) enum Processor {
    Cpu(Arc<Cores>),
    Gpu(Arc<Gpu>),
}

/// A function of `shaders/` that is called with `A` for each index of a range.
pub(crate) struct Kernel<A> {
    pub(super) code: Code,
    arguments: PhantomData<fn(A)>,
}

pub(super) enum Code {
    Cpu(RangeFunction),
    Gpu(Function),
}

impl<A> Kernel<A> {
    /// A kernel of a module that was compiled apart from those that all scenes share.
    pub(super) fn in_module(module: &Arc<Module>, signature: Signature<A>) -> Result<Self> {
        Ok(Self { code: Code::Gpu(module.function(signature.name)?), arguments: PhantomData })
    }

    /// For what only a GPU backend does.
    pub(super) fn on_gpu(&self) -> &Function {
        let Code::Gpu(function) = &self.code else { unreachable!("this kernel is the CPU's") };
        function
    }
}

impl Processor {
    /// Takes one of the constants of [`kernels`](super::kernels).
    pub fn kernel<A>(&self, signature: Signature<A>) -> Result<Kernel<A>> {
        let code = match self {
            Self::Cpu(cores) => Code::Cpu(cores.function(signature.name)?),
            Self::Gpu(gpu) => Code::Gpu(gpu.shared_function(signature.name)?),
        };
        Ok(Kernel { code, arguments: PhantomData })
    }

    /// Waits until every buffer from `Buffer::arriving` has its contents.
    pub(super) fn finish_uploads(&self) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::Gpu(gpu) => gpu.finish_uploads(),
        }
    }

    pub fn is_gpu(&self) -> bool {
        matches!(self, Self::Gpu(_))
    }
}
