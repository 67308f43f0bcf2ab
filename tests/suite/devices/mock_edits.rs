//! What a step costs in calls to the driver, for a program that edits its scene for each frame.

use std::ffi::{CStr, c_char, c_long};

use weft::{
    BackendKind, Capture, Denoiser, Device, Frame, Limits, Material, Mesh, Object, Parameter,
    Renderer, Scene, Transform,
};

use super::machine::{CUDA, Machine};
use crate::backends::{renderer, settings};

const OBJECTS: usize = 100;
const STEPS: c_long = 10;

#[expect(unsafe_code, reason = "it calls the mock driver")]
fn calls_of(function: &CStr) -> c_long {
    type Count = unsafe extern "C" fn(*const c_char) -> c_long;
    // SAFETY: the library is the mock, which weft has loaded already, and this is the function's type.
    unsafe {
        let mock = libloading::Library::new(CUDA).unwrap();
        mock.get::<Count>("mock_calls_of").unwrap()(function.as_ptr())
    }
}

/// How often each function is called, rounded up, in a step that moves and recolours all objects and
/// makes a frame of them.
fn calls_a_step<const N: usize>(
    backend: BackendKind,
    make_frame: fn(&mut Renderer, Capture) -> Frame,
    functions: [&CStr; N],
) -> [c_long; N] {
    let mut scene = Scene::new();
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]];
    let mesh = scene.add("", Mesh::new(&corners, &[[0, 1, 2]]).unwrap()).unwrap();
    let objects = [(); OBJECTS].map(|()| {
        let material = scene.add("", Material::default()).unwrap();
        (scene.add("", Object::new(mesh, material)).unwrap(), material)
    });
    let (device, settings) =
        (Device::open(backend).unwrap(), settings(BackendKind::Cpu, Limits::uniform(4)));
    let mut renderer = Renderer::new(&device, &scene, &settings).unwrap();
    let mut look = scene.look();
    look.denoiser = Denoiser::Off;
    renderer.set_look(&look).unwrap();
    let mut capture = Capture::DISPLAY;
    (capture.denoised, capture.on_device) = (true, true);
    let mut step = |number: c_long| {
        let mut random = fastrand::Rng::with_seed(number as u64);
        for (object, material) in objects {
            let place = Transform::translation([(); 3].map(|()| 20.0 * random.f64() - 10.0));
            let paint = Material::default().with(Parameter::Color, [random.f32(); 3]).unwrap();
            scene.set_transform(object, place).unwrap();
            scene.set(material, paint).unwrap();
        }
        renderer.set_scene(&scene).unwrap();
        let frame = make_frame(&mut renderer, capture);
        frame.denoised_layer().unwrap().select(0, 3).dense().unwrap();
    };
    // The first steps allocate what the others use again, for each size that the BVH takes.
    (0..STEPS).chain(0..STEPS).for_each(&mut step);
    let before = functions.map(calls_of);
    (0..STEPS).for_each(step);
    std::array::from_fn(|index| (calls_of(functions[index]) - before[index] + STEPS - 1) / STEPS)
}

#[test]
fn moving_and_recolouring_objects_allocates_and_downloads_nothing() {
    if !Machine::is_inside("OPTIX=1") {
        return;
    }
    // The calls under cuda and under OptiX.
    let allowed = [
        (c"cuMemAlloc_v2", [0, 0]),
        (c"cuMemFree_v2", [0, 0]),
        (c"cuMemHostAlloc", [0, 0]),
        (c"cuMemcpyDtoH_v2", [0, 0]),
        (c"cuMemcpyHtoDAsync_v2", [3, 3]),
        (c"cuStreamCreateWithPriority", [0, 1]),
        (c"cuStreamSynchronize", [3, 8]),
        (c"cuCtxSynchronize", [0, 0]),
    ];
    for (index, backend) in [BackendKind::Cuda, BackendKind::Optix].into_iter().enumerate() {
        let capture = |renderer: &mut Renderer, capture| renderer.capture(capture).unwrap();
        let found = calls_a_step(backend, capture, allowed.map(|(function, _)| function));
        assert_eq!(found, allowed.map(|(_, calls)| calls[index]), "{backend}: {allowed:?}");
    }
}

#[test]
fn a_submitted_step_is_four_kernels_and_waits_for_none_of_them() {
    if !Machine::is_inside("") {
        return;
    }
    // The wait is for the uploads.
    let allowed = [
        (c"cuLaunchKernel", 4),
        (c"cuEventRecord", 3),
        (c"cuEventQuery", 1),
        (c"cuStreamSynchronize", 1),
        (c"cuCtxSynchronize", 0),
        (c"cuMemAlloc_v2", 0),
        (c"cuMemHostAlloc", 0),
        (c"cuStreamCreateWithPriority", 0),
    ];
    let submit = |renderer: &mut Renderer, capture| renderer.submit(capture).unwrap().unwrap();
    let found = calls_a_step(BackendKind::Cuda, submit, allowed.map(|(function, _)| function));
    assert_eq!(found, allowed.map(|(_, calls)| calls), "{allowed:?}");
}

#[test]
fn a_fault_after_submitting_reaches_the_frame_its_layers_and_the_renderer() {
    if !Machine::is_inside("FAULT_IN=cuEventSynchronize FAULT_AT=1") {
        return;
    }
    let mut renderer = renderer(BackendKind::Cuda, &settings(BackendKind::Cpu, Limits::uniform(4)));
    let frame = renderer.submit(Capture::default()).unwrap().unwrap();
    let error = frame.wait().unwrap_err().to_string();
    assert!(error.contains("illegal memory access"), "{error}");
    assert!(frame.radiance().is_empty() && frame.progress().stop_reason.is_none());
    assert!(frame.radiance_layer().unwrap().to_vec().is_err() && frame.to_host().is_err());
    assert!(renderer.submit(Capture::default()).is_err());
}
