use std::collections::HashSet;
use std::process::Command;

use weft::{BackendKind, Denoiser, Error, Frame, Limits, Previews, Renderer, Schedule, StageFrame};

use super::{develop, finish, load, still_life, traced};

const SIZE: [u32; 2] = [64, 48];

/// The relative mean squared error of these channels.
fn error(picture: &[[f32; 4]], reference: &Frame, channels: &[usize]) -> f32 {
    let pairs = picture.iter().zip(reference.radiance());
    let errors = pairs.flat_map(|(found, right)| {
        channels.iter().map(|&at| (found[at] - right[at]).powi(2) / (right[at].powi(2) + 0.01))
    });
    errors.sum::<f32>() / (picture.len() * channels.len()) as f32
}

/// The share of the error that denoising leaves.
fn error_left(frame: &Frame, reference: &Frame, channels: &[usize]) -> f32 {
    error(frame.denoised(), reference, channels) / error(frame.radiance(), reference, channels)
}

fn refine(renderer: &mut Renderer, samples: u32) {
    renderer.set_limits(Limits::uniform(samples)).unwrap();
    finish(renderer);
}

/// Gives the share of the error that is left at 1, 4 and 64 samples.
fn errors_left(backend: BackendKind, denoiser: Denoiser) -> [f32; 3] {
    let scene = still_life(3.0);
    let mut renderer = traced(backend, &scene, SIZE, 1);
    let frames = [1, 4, 64].map(|samples| {
        refine(&mut renderer, samples);
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        assert_eq!(frame.denoiser(), denoiser);
        assert!(frame.denoised().iter().all(|pixel| pixel[3] == 1.0));
        renderer.set_schedule(Schedule::Serial);
        let serial = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        assert!(serial.denoised() == frame.denoised(), "the schedule changed the picture");
        renderer.set_schedule(Schedule::Overlap);
        frame
    });
    refine(&mut renderer, 512);
    let reference = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Off);
    assert_eq!(reference.denoised(), reference.radiance());
    frames.map(|frame| error_left(&frame, &reference, &[0, 1, 2]))
}

fn check_filter(backend: BackendKind) {
    let left = errors_left(backend, Denoiser::Filter);
    assert!(left[0] < 0.6 && left[1] < 0.6 && left[2] < 1.0, "{left:?}");
}

fn check_network(backend: BackendKind, denoiser: Denoiser) {
    let left = errors_left(backend, denoiser);
    assert!(left[0] < 0.6 && left[1] < 0.8, "{left:?}");
    check_alpha(backend, denoiser);
}

/// A catcher's shadow gets smoother, and all other alpha stays as it is.
fn check_alpha(backend: BackendKind, denoiser: Denoiser) {
    let ball = "[[shape]]\ntype = 'sphere'\n[environment]\ncolor = 1\n[render]\ntransparent = true\n\
                [camera]\nposition = [0, 4, 7]\n";
    let scene = load(ball);
    let mut renderer = traced(backend, &scene, SIZE, 4);
    let frame = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
    assert!(frame.radiance().iter().any(|pixel| pixel[3] == 0.5));
    for (denoised, raw) in frame.denoised().iter().zip(frame.radiance()) {
        assert!(denoised[3] == raw[3] && (raw[3] > 0.0 || *denoised == [0.0; 4]), "{denoised:?}");
    }

    let scene = load(&format!("{ball}[ground]\ntype = 'shadow-catcher'"));
    let mut renderer = traced(backend, &scene, SIZE, 4);
    let frame = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
    assert!(frame.denoised().iter().all(|pixel| (0.0..=1.0).contains(&pixel[3])));
    refine(&mut renderer, 256);
    let reference = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Off);
    let left = error_left(&frame, &reference, &[3]);
    assert!(left < 0.3, "{left}");
}

#[test]
fn the_filter_lowers_the_error_and_fades_out() {
    check_filter(BackendKind::Cpu);
}

#[test]
fn the_filter_smooths_a_caught_shadow_and_keeps_other_alpha() {
    check_alpha(BackendKind::Cpu, Denoiser::Filter);
}

#[test]
fn the_filter_does_not_depend_on_the_brightness() {
    for samples in [1, 8] {
        let [dim, bright] = [-16.0_f32, 20.0].map(|stops| {
            let scene = still_life(stops.exp2());
            let frame =
                develop(&mut traced(BackendKind::Cpu, &scene, SIZE, samples), &scene, |_| {});
            frame.denoised().iter().map(|pixel| pixel[1] / stops.exp2()).collect::<Vec<_>>()
        });
        assert!(dim.iter().zip(&bright).all(|(dim, bright)| (dim - bright).abs() <= 1e-3 * bright));
    }
}

#[test]
fn the_filter_keeps_a_fine_texture() {
    // Each square covers 2×2 pixels, and the light from the sky is noisy.
    let scene = load(
        "[[shape]]\ntype = 'rectangle'\nsize = 2\nrotation = [90, 0, 0]\n\
         material = { type = 'diffuse', color = { checker = [0.3, 0.6], repeat = 8 } }\n\
         [environment]\ncolor = 1\n[render]\nfilter = 'box'\n\
         [camera]\nposition = [0, 0, 5]\nprojection = 'orthographic'\nsize = 2",
    );
    let frame = develop(&mut traced(BackendKind::Cpu, &scene, [32, 32], 4), &scene, |_| {});
    for pixel in frame.denoised() {
        assert!([0.3, 0.6].iter().any(|square| (pixel[1] / square - 1.0).abs() < 0.1), "{pixel:?}");
    }
}

#[test]
fn previews_get_the_filter_and_auto_works_at_any_size() {
    let scene = still_life(3.0);
    let mut renderer = traced(BackendKind::Cpu, &scene, [24, 20], 2);
    renderer.set_previews(Previews::PerSecond(30.0)).unwrap();
    for size in [[1, 1], [24, 20], [1, 37], [37, 1], [30, 21], [3, 2]] {
        let mut settings = scene.settings();
        ([settings.width, settings.height], settings.limits) = (size, Limits::uniform(2));
        renderer.set_settings(&settings).unwrap();
        let frame = renderer.render().unwrap();
        assert!(matches!(frame.denoiser(), Denoiser::Filter | Denoiser::Oidn));
        while !renderer.is_idle() {
            renderer.poll().unwrap();
            renderer.pause();
        }
        assert_eq!(renderer.take_preview().unwrap().denoiser(), Denoiser::Filter);
        let filtered = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Auto);
        assert!(filtered.denoised().as_flattened().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_missing_denoiser_is_an_error_that_says_how_to_get_it() {
    let scene = still_life(3.0);
    let mut renderer = traced(BackendKind::Cpu, &scene, [4, 4], 1);
    let mut look = scene.look();
    look.denoiser = Denoiser::Optix;
    let refusal = renderer.set_look(&look).unwrap_err();
    assert!(matches!(refusal, Error::Unavailable { .. }), "{refusal}");
    assert_eq!(renderer.render().unwrap().look(), &scene.look());

    let folder = tempfile::tempdir().unwrap();
    let render = |denoiser| {
        Command::new(env!("CARGO_BIN_EXE_weft"))
            .args(["render", "--backend", "cpu", "--size", "16x16", "--spp", "1"])
            .args(["--denoise", denoiser])
            .env("OIDN_LIBRARY", folder.path().join("absent.so"))
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    let named = render("oidn");
    let message = String::from_utf8_lossy(&named.stderr);
    assert_eq!(named.status.code(), Some(1));
    assert!(message.contains("absent.so") && message.contains("openimagedenoise"), "{message}");
    assert!(render("auto").status.success());
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn oidn_lowers_the_error_keeps_alpha_and_is_chosen() {
    check_network(BackendKind::Cpu, Denoiser::Oidn);
    let frame = traced(BackendKind::Cpu, &still_life(3.0), SIZE, 1).render().unwrap();
    assert_eq!(frame.denoiser(), Denoiser::Oidn);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_filter_lowers_the_error_and_keeps_alpha() {
    check_filter(BackendKind::Cuda);
    check_alpha(BackendKind::Cuda, Denoiser::Filter);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_optix_denoiser_runs_beside_both_backends() {
    check_network(BackendKind::Cuda, Denoiser::Optix);
    check_network(BackendKind::Optix, Denoiser::Optix);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_optix_denoiser_takes_tiny_and_tiled_frames() {
    let scene = still_life(3.0);
    for size in [[1, 1], [5, 3], [4500, 2100]] {
        let mut renderer = traced(BackendKind::Cuda, &scene, size, 4);
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Optix);
        assert!(frame.denoised().as_flattened().iter().all(|value| value.is_finite()));
        if size[0] > 2048 {
            refine(&mut renderer, 128);
            let reference = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Off);
            let left = error_left(&frame, &reference, &[0, 1, 2]);
            assert!(left < 0.1, "{left}");
        }
    }
}

#[test]
fn previews_of_changing_size_keep_their_buffers() {
    let scene = still_life(3.0);
    let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 1);
    let (sender, seen) = std::sync::mpsc::channel();
    let note = move |frame: StageFrame<'_>| {
        let StageFrame::Cpu { planes, .. } = frame else { return Err("not on the CPU".into()) };
        Ok(sender.send([planes.picture.as_ptr().addr(), planes.radiance.as_ptr().addr()])?)
    };
    renderer.add_stage("note", note).unwrap();
    renderer.set_previews(Previews::PerSecond(60.0)).unwrap();
    let (mut settings, mut displays) = (scene.settings(), HashSet::new());
    settings.limits = Limits::uniform(1);
    for divisor in [8, 3, 1, 5, 2, 7, 4, 6, 1] {
        [settings.width, settings.height] = SIZE.map(|side| side / divisor);
        renderer.set_settings(&settings).unwrap();
        while !renderer.is_idle() {
            renderer.poll().unwrap();
            renderer.pause();
        }
        let preview = renderer.take_preview().unwrap();
        assert_eq!(preview.size(), (settings.width, settings.height));
        displays.insert(preview.display().as_ptr().addr());
    }
    // One denoised picture and two snapshots on the device, and four previews on the host.
    let planes: HashSet<usize> = seen.try_iter().flatten().collect();
    assert!((2..=3).contains(&planes.len()) && displays.len() <= 4, "{planes:?} {displays:?}");
}
