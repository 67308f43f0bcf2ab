//! Running one test on every backend.

use weft::{BackendKind, Denoiser, Device, Frame, Limits, Renderer, Scene, Settings};

/// Makes three tests of a function that takes a `BackendKind`.
macro_rules! on_all_backends {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn cpu() {
                super::$test(weft::BackendKind::Cpu);
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn gpu_cuda() {
                super::$test(weft::BackendKind::Cuda);
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn gpu_optix() {
                super::$test(weft::BackendKind::Optix);
            }
        }
    )+};
}
pub(crate) use on_all_backends;

/// The built-in scene's settings: tiny on the CPU, and on a GPU large enough for many blocks.
pub fn settings(backend: BackendKind, limits: Limits) -> Settings {
    let mut settings = Scene::builtin().settings();
    (settings.width, settings.height) =
        if backend == BackendKind::Cpu { (51, 30) } else { (643, 362) };
    settings.limits = limits;
    settings
}

pub fn adaptive(noise: f32, samples: Option<u32>) -> Limits {
    let mut limits = Limits::NONE;
    (limits.noise, limits.samples) = (Some(noise), samples);
    limits
}

/// A renderer of the built-in scene that does not denoise.
pub fn renderer(backend: BackendKind, settings: &Settings) -> Renderer {
    let scene = Scene::builtin();
    let mut renderer = Renderer::new(&Device::open(backend).unwrap(), &scene, settings).unwrap();
    let mut look = scene.look();
    look.denoiser = Denoiser::Off;
    renderer.set_look(&look).unwrap();
    renderer
}

/// Whether the calling test has its process to itself. If not, this runs it again in one that it
/// has, and fails if it fails there.
pub fn is_alone() -> bool {
    if std::env::var_os("WEFT_TEST_ALONE").is_some() {
        return true;
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
    alone.args(["--exact", &name, "--include-ignored", "--nocapture"]).env("WEFT_TEST_ALONE", "1");
    // With one arena, the C library soon uses again what is freed.
    let output = alone.env("MALLOC_ARENA_MAX", "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    print!("{said}");
    false
}

pub fn bits(frame: &Frame) -> Vec<u32> {
    frame.radiance().as_flattened().iter().map(|value| value.to_bits()).collect()
}

pub fn luminances(frame: &Frame) -> Vec<f64> {
    let luminance = |[r, g, b, _]: &[f32; 4]| f64::from(0.2127 * r + 0.7152 * g + 0.0722 * b);
    frame.radiance().iter().map(luminance).collect()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_backends_agree_with_the_cpu() {
    let settings = settings(BackendKind::Cpu, Limits::uniform(2048));
    let [cpu, cuda, optix] = [BackendKind::Cpu, BackendKind::Cuda, BackendKind::Optix]
        .map(|backend| luminances(&renderer(backend, &settings).render().unwrap()));
    for gpu in [cuda, optix] {
        let (ours, theirs) = (gpu.iter().sum::<f64>(), cpu.iter().sum::<f64>());
        assert!((ours / theirs - 1.0).abs() < 0.003, "{ours} against {theirs}");
        let near =
            gpu.iter().zip(&cpu).filter(|(a, b)| (*a - *b).abs() < 0.03 * (*b + 0.1)).count();
        assert!(near * 100 > cpu.len() * 98, "{near} of {} pixels agree", cpu.len());
    }
}
