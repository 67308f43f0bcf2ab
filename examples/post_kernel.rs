//! Runs a CUDA kernel of our own, a vignette, on weft's post stream while the scene is traced.
//!
//! `cargo run --release --example post_kernel [SCENE]`
//!
//! It writes `vignette.png`, and `vignette.json`, a timeline for Perfetto that shows the stage.
//! Without a GPU the same vignette runs on the CPU.

#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::c_void;

use cudarc::driver::{result, sys};
use weft::{
    BackendKind, Capture, Device, Limits, LoadOptions, Previews, Renderer, SaveOptions, Scene,
    StageFrame, StageResult,
};

/// Multiplies each pixel's RGB by `1 / (1 + strength × r²)`, where r runs from the picture's centre
/// in widths and heights. A block takes part of one row.
const VIGNETTE: &std::ffi::CStr = c"
.version 7.0
.target sm_60
.address_size 64

.visible .entry vignette(
    .param .u64 picture, .param .u32 width, .param .u32 height, .param .f32 strength)
{
    .reg .pred %outside;
    .reg .u32 %x, %y, %columns, %rows, %block, %threads, %index;
    .reg .u64 %pixel;
    .reg .f32 %u, %v, %side, %gain, %force, %red, %green, %blue, %alpha;

    ld.param.u64 %pixel, [picture];
    ld.param.u32 %columns, [width];
    ld.param.u32 %rows, [height];
    ld.param.f32 %force, [strength];
    mov.u32 %block, %ctaid.x;
    mov.u32 %threads, %ntid.x;
    mov.u32 %x, %tid.x;
    mad.lo.u32 %x, %block, %threads, %x;
    mov.u32 %y, %ctaid.y;
    setp.ge.u32 %outside, %x, %columns;
    @%outside ret;

    cvt.rn.f32.u32 %u, %x;
    cvt.rn.f32.u32 %side, %columns;
    div.rn.f32 %u, %u, %side;
    sub.f32 %u, %u, 0.5;
    cvt.rn.f32.u32 %v, %y;
    cvt.rn.f32.u32 %side, %rows;
    div.rn.f32 %v, %v, %side;
    sub.f32 %v, %v, 0.5;
    mul.f32 %gain, %u, %u;
    fma.rn.f32 %gain, %v, %v, %gain;
    fma.rn.f32 %gain, %gain, %force, 1.0;
    rcp.rn.f32 %gain, %gain;

    mad.lo.u32 %index, %y, %columns, %x;
    mad.wide.u32 %pixel, %index, 16, %pixel;
    ld.v4.f32 {%red, %green, %blue, %alpha}, [%pixel];
    mul.f32 %red, %red, %gain;
    mul.f32 %green, %green, %gain;
    mul.f32 %blue, %blue, %gain;
    st.v4.f32 [%pixel], {%red, %green, %blue, %alpha};
    ret;
}
";
const STRENGTH: f32 = 8.0;
const THREADS: u32 = 128;

/// The loaded kernel, which lives as long as the GPU's primary context does.
struct Kernel(sys::CUfunction);

// SAFETY: any thread on which its context is current may launch a kernel.
unsafe impl Send for Kernel {}

impl Kernel {
    /// Compiling takes time, so it is done before the render starts.
    fn load() -> Result<Self, Box<dyn Error>> {
        // SAFETY: weft has started the driver, and works in this same context. The text ends in NUL.
        unsafe {
            result::ctx::set_current(result::primary_ctx::retain(result::device::get(0)?)?)?;
            let module = result::module::load_data(VIGNETTE.as_ptr().cast())?;
            Ok(Self(result::module::get_function(module, c"vignette".into())?))
        }
    }
}

fn vignette(kernel: Option<&Kernel>, frame: StageFrame) -> StageResult {
    match (frame, kernel) {
        (StageFrame::Gpu { stream, mut planes, .. }, Some(Kernel(function))) => {
            let mut strength = STRENGTH;
            let blocks = (planes.width.div_ceil(THREADS), planes.height, 1);
            let mut parameters: [*mut c_void; 4] = [
                (&raw mut planes.picture).cast(),
                (&raw mut planes.width).cast(),
                (&raw mut planes.height).cast(),
                (&raw mut strength).cast(),
            ];
            let (threads, stream) = ((THREADS, 1, 1), stream.cast());
            // SAFETY: the parameters are the kernel's, and weft keeps the picture until it has run.
            unsafe {
                result::launch_kernel(*function, blocks, threads, 0, stream, &mut parameters)
            }?;
        }
        (StageFrame::Cpu { planes, .. }, _) => {
            for (index, pixel) in (0..).zip(planes.picture) {
                let u = (index % planes.width) as f32 / planes.width as f32 - 0.5;
                let v = (index / planes.width) as f32 / planes.height as f32 - 0.5;
                let gain = 1.0 / (1.0 + STRENGTH * (u * u + v * v));
                pixel[..3].iter_mut().for_each(|channel| *channel *= gain);
            }
        }
        _ => return Err("there is no vignette for this backend".into()),
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = LoadOptions::default();
    options.size = Some([480, 270]);
    let scene = match std::env::args_os().nth(1) {
        Some(path) => Scene::load(path, &options)?,
        None => Scene::builtin_with(&options)?,
    };
    let mut settings = scene.settings();
    settings.limits = Limits::NONE;
    settings.limits.seconds = Some(1.0);

    let device = Device::open(BackendKind::Auto)?;
    let kernel = (device.backend() != BackendKind::Cpu).then(Kernel::load).transpose()?;
    let mut renderer = Renderer::new(&device, &scene, &settings)?;
    renderer.add_stage("vignette", move |frame| vignette(kernel.as_ref(), frame))?;
    renderer.set_previews(Previews::PerSecond(30.0))?;
    renderer.reserve(Capture::DISPLAY)?;
    while renderer.poll()?.stop_reason.is_none() {
        renderer.pause();
    }
    renderer.capture(Capture::DISPLAY)?.save("vignette.png", &SaveOptions::default())?;

    let timeline = renderer.take_timeline();
    let runs = timeline.iter().filter(|span| span.name == "vignette").count();
    println!("{device:?}: the vignette ran on {runs} frames");
    Ok(weft::save_trace("vignette.json", &timeline)?)
}
