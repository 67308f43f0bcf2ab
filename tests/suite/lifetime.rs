//! Renderers move between threads, and give back all that they took.

use std::thread::spawn;
use std::time::Instant;

use weft::{BackendKind, Denoiser, Device, Limits, Previews, Renderer, Scene};

use crate::backends::{bits, is_alone, on_all_backends, renderer, settings};

on_all_backends!(
    a_renderer_is_built_run_and_dropped_on_three_threads,
    rounds_of_renderers_leave_memory_flat
);

fn a_renderer_is_built_run_and_dropped_on_three_threads(backend: BackendKind) {
    let build = move || renderer(backend, &settings(backend, Limits::uniform(2)));
    let mut built = spawn(build).join().unwrap();
    let (frame, used) = spawn(move || (built.render().unwrap(), built)).join().unwrap();
    spawn(move || drop(used)).join().unwrap();
    assert!(bits(&frame) == bits(&build().render().unwrap()));
}

/// What the C library has been given back but keeps for itself is left out.
#[allow(unsafe_code)]
fn resident_bytes() -> usize {
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(padding: usize) -> i32;
        }
        malloc_trim(0);
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

fn rounds_of_renderers_leave_memory_flat(backend: BackendKind) {
    // Other tests allocate too.
    if !is_alone() {
        return;
    }
    let scene = Scene::load("tests/fixtures/scene-v1.toml", &Default::default()).unwrap();
    let (device, mut look) = (Device::open(backend).unwrap(), scene.look());
    look.denoiser = Denoiser::Filter;
    let round = |index: usize| {
        let mut renderer =
            Renderer::new(&device, &scene, &settings(backend, Limits::uniform(2))).unwrap();
        renderer.set_look(&look).unwrap();
        renderer.set_previews(Previews::PerSecond(100.0)).unwrap();
        // Every other renderer is dropped with work still queued.
        if index.is_multiple_of(2) {
            renderer.render().unwrap();
        } else {
            renderer.poll().unwrap();
        }
    };
    let start = Instant::now();
    round(0);
    println!("{:.1?} for the first round, which compiles", start.elapsed());
    let before = (resident_bytes(), device.memory_in_use().unwrap_or(0));
    (0..200).for_each(round);
    let after = (resident_bytes(), device.memory_in_use().unwrap_or(0));
    println!("{:.1?} for all rounds", start.elapsed());
    println!("host and device bytes: {before:?} before, {after:?} after");
    assert!(after.0 < before.0 + (8 << 20) && after.1 <= before.1 + (2 << 20));
}
