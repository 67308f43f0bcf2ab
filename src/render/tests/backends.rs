//! Runs one test body on several backends.

use std::sync::OnceLock;

use crate::{BackendKind, Device};

/// Opened once, so that tests share the kernels that it has compiled.
pub fn shared_device(kind: BackendKind) -> &'static Device {
    static DEVICES: [OnceLock<Device>; 4] = [const { OnceLock::new() }; 4];
    DEVICES[kind as usize].get_or_init(|| Device::open(kind).unwrap())
}

/// Makes a module of tests from each `fn(&Device)`.
macro_rules! on_backends {
    ($($body:ident),+ => $backends:tt) => {
        $(on_backends!(@module $body $backends);)+
    };
    (@module $body:ident [$($test:ident: $kind:ident),+]) => {
        mod $body {
            use crate::BackendKind;
            use crate::render::tests::backends::shared_device;

            #[test]
            fn cpu() {
                super::$body(shared_device(BackendKind::Cpu));
            }

            $(
                #[test]
                #[ignore = "needs an NVIDIA GPU"]
                fn $test() {
                    super::$body(shared_device(BackendKind::$kind));
                }
            )+
        }
    };
}

macro_rules! on_every_backend {
    ($($body:ident),+ $(,)?) => {
        on_backends!($($body),+ => [gpu_cuda: Cuda, gpu_optix: Optix]);
    };
}

/// For tests that use the probe, which is a plain kernel.
macro_rules! on_cpu_and_cuda {
    ($($body:ident),+ $(,)?) => {
        on_backends!($($body),+ => [gpu_cuda: Cuda]);
    };
}
