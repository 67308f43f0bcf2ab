//! Faults on a real GPU.

#![allow(unsafe_code)]

use std::ffi::CStr;

use cudarc::driver::{CudaContext, result};
use weft::{
    BackendKind, Capture, Checkpoint, Device, Error, Limits, Previews, Renderer, Scene, StageFrame,
    StageResult,
};

use super::advised_size;
use crate::backends::{bits, is_alone, renderer, settings};
use crate::command::Folder;

const STRAY_WRITE: &CStr = c"
.version 7.0
.target sm_60
.address_size 64
.visible .entry stray_write() {
    .reg .u64 %nowhere;
    mov.u64 %nowhere, 64;
    st.global.u64 [%nowhere], %nowhere;
    ret;
}
";

fn write_astray(frame: StageFrame) -> StageResult {
    let StageFrame::Gpu { stream, .. } = frame else { return Err("this needs a GPU".into()) };
    // SAFETY: the context is current, and the kernel has no parameters. It spoils the context of a
    // process that is there for nothing else.
    unsafe {
        let module = result::module::load_data(STRAY_WRITE.as_ptr().cast())?;
        let kernel = result::module::get_function(module, c"stray_write".into())?;
        Ok(result::launch_kernel(kernel, (1, 1, 1), (1, 1, 1), 0, stream.cast(), &mut [])?)
    }
}

fn a_fault_ends_in_an_error_and_leaves_the_checkpoint(backend: BackendKind) {
    if !is_alone() {
        return;
    }
    let (folder, settings) = (Folder::new(), settings(backend, Limits::uniform(4)));
    let checkpoint = Checkpoint::open(folder.path("c.exr"), &Scene::builtin(), &settings, None);
    let (checkpoint, mut doomed) = (checkpoint.unwrap(), renderer(backend, &settings));
    let before = doomed.render().unwrap();
    let expected = bits(&before);
    checkpoint.save(&doomed.capture(Checkpoint::CAPTURE).unwrap()).unwrap();

    doomed.set_limits(Limits::uniform(1 << 20)).unwrap();
    doomed.set_previews(Previews::PerSecond(100.0)).unwrap();
    doomed.poll().unwrap();
    doomed.add_stage("stray", write_astray).unwrap();
    let error = doomed.render().unwrap_err();
    println!("{error}");
    assert!(matches!(error, Error::Device(_)), "{error}");
    assert!(doomed.render().is_err() && doomed.capture(Checkpoint::CAPTURE).is_err());
    drop(doomed);
    assert!(bits(&before) == expected);

    let mut heir = renderer(BackendKind::Cpu, &settings);
    assert!(checkpoint.resume(&mut heir).unwrap());
    assert!(bits(&heir.render().unwrap()) == expected);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_gpu_fault_under_cuda() {
    a_fault_ends_in_an_error_and_leaves_the_checkpoint(BackendKind::Cuda);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_gpu_fault_under_optix() {
    a_fault_ends_in_an_error_and_leaves_the_checkpoint(BackendKind::Optix);
}

/// This takes nearly all of the GPU's memory, so no other test may run beside it.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_full_gpu_gets_a_size_that_fits() {
    const LEFT: usize = 3 << 30;
    let devices = [BackendKind::Cuda, BackendKind::Optix].map(|kind| Device::open(kind).unwrap());
    let context = CudaContext::new(0).unwrap();
    // SAFETY: the new context is current, and the memory is never used.
    let held = unsafe { result::malloc_sync(result::mem_get_info().unwrap().0 - LEFT) }.unwrap();
    let scene = Scene::builtin();
    for device in &devices {
        let render = |size: [u32; 2]| {
            let mut settings = settings(device.backend(), Limits::uniform(1));
            [settings.width, settings.height] = size;
            let mut renderer = Renderer::new(device, &scene, &settings)?;
            renderer.set_previews(Previews::PerSecond(100.0))?;
            renderer.reserve(Checkpoint::CAPTURE)?;
            renderer.render()?;
            renderer.capture(Capture::DISPLAY)
        };
        // The first does not fit as a film, and the second only without its snapshots.
        for size in [[16_000, 9000], [4800, 2700]] {
            let error = render(size).unwrap_err();
            println!("{error}");
            assert!(matches!(error, Error::OutOfGpuMemory { .. }), "{error}");
            let advised = advised_size(&error.to_string());
            assert!(advised[0] > 1500 && render(advised).unwrap().size() == advised.into());
        }
    }
    context.bind_to_thread().unwrap();
    // SAFETY: it was allocated above.
    unsafe { result::free_sync(held) }.unwrap();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_self_test_passes_on_a_gpu() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_weft"));
    let output = command.args(["doctor", "--self-test"]).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && said.matches(" agrees: ").count() == 2, "{said}");
    assert!(said.matches("WEFT_REORDER").count() == 2 && !said.contains("FAILED"), "{said}");
}
