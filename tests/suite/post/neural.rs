//! weft's own network, `weft denoise`, and what once went wrong in the filter.

use std::process::Command;

use weft::{
    Aov, BackendKind, Capture, Denoiser, Device, Limits, Look, Previews, Renderer, SaveOptions,
    SavedPicture, Scene,
};

use super::{develop, finish, load, still_life, traced};

const SIZE: [u32; 2] = [64, 48];

fn error(picture: &[[f32; 4]], reference: &[[f32; 4]]) -> f32 {
    let pairs = picture.as_flattened().iter().zip(reference.as_flattened());
    pairs.map(|(found, right)| (found - right).powi(2) / (right.powi(2) + 0.01)).sum()
}

fn light(picture: &[[f32; 4]]) -> f32 {
    picture.iter().flat_map(|pixel| &pixel[..3]).sum()
}

/// At each count, the share of the error that is left, and of the light.
fn left_by<const N: usize>(
    denoiser: Denoiser,
    backend: BackendKind,
    scene: &Scene,
    counts: [u32; N],
) -> [[f32; 2]; N] {
    let mut renderer = traced(backend, scene, SIZE, 1);
    let mut after = |samples| {
        renderer.set_limits(Limits::uniform(samples)).unwrap();
        finish(&mut renderer);
        develop(&mut renderer, scene, |look| look.denoiser = denoiser)
    };
    let frames = counts.map(&mut after);
    let converged = after(1024);
    let reference = converged.radiance();
    frames.map(|frame| {
        assert_eq!(frame.denoiser(), denoiser);
        let left = error(frame.denoised(), reference) / error(frame.radiance(), reference);
        [left, light(frame.denoised()) / light(reference)]
    })
}

fn check_network(backend: BackendKind) {
    let left = left_by(Denoiser::Neural, backend, &still_life(3.0), [1, 4, 64]);
    assert!(left[0][0] < 0.5 && left[1][0] < 0.6 && left[2][0] < 1.0, "{left:?}");
    assert!(left[1..].iter().all(|[_, light]| (light - 1.0).abs() < 0.02), "{left:?}");
}

#[test]
fn the_network_lowers_the_error_and_keeps_the_light() {
    check_network(BackendKind::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_network_lowers_the_error_and_keeps_the_light() {
    check_network(BackendKind::Cuda);
    check_network(BackendKind::Optix);
}

#[test]
fn the_network_fills_pixels_that_have_found_no_light_yet() {
    // A small lamp behind a ball of glass, which no shadow ray passes.
    let scene = load(
        "[[shape]]\ntype = 'rectangle'\nsize = 20\nmaterial = { type = 'diffuse', color = 0.8 }\n\
         [[shape]]\ntype = 'sphere'\nradius = 0.3\nposition = [0, 3, 0]\n\
         material = { type = 'diffuse', color = 0, emission = 1, emission_strength = 50 }\n\
         [[shape]]\ntype = 'sphere'\nradius = 0.5\nposition = [0, 3, 0]\nmaterial = { type = 'glass' }\n\
         [camera]\nposition = [0, 1, 0.1]\ntarget = [0, 0, 0]\n[render]\nglass_shadows = 'opaque'",
    );
    let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 32);
    let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
    let dark = |picture: &[[f32; 4]]| {
        let mean = light(picture) / picture.len() as f32;
        picture.iter().filter(|&&pixel| light(&[pixel]) < mean / 4.0).count()
    };
    assert!(dark(frame.radiance()) > frame.radiance().len() / 3);
    assert_eq!(dark(frame.denoised()), 0);
}

#[test]
fn the_network_keeps_the_light_of_small_bright_lamps() {
    // They are about two pixels wide, or half a pixel, and have most of the picture's light.
    for (radius, strength) in [(0.06, 100), (0.015, 100_000)] {
        let scene = load(&format!(
            "[[shape]]\ntype = 'rectangle'\nsize = 20\nmaterial = {{ type = 'diffuse', color = 0.3 }}\n\
             [[shape]]\ntype = 'sphere'\nradius = {radius}\nposition = [0, 1, 0]\nring = {{ count = 7, radius = 1 }}\n\
             material = {{ type = 'diffuse', color = 0, emission = 1, emission_strength = {strength} }}\n\
             [camera]\nposition = [0, 5, 0.1]\ntarget = [0, 0, 0]"
        ));
        let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 4);
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
        let kept = light(frame.denoised()) / light(frame.radiance());
        assert!((kept - 1.0).abs() < 0.03, "{kept} of lamps with a radius of {radius}");
    }
}

#[test]
fn the_network_does_not_depend_on_the_brightness() {
    let [dim, bright] = [-16.0_f32, 20.0].map(|stops| {
        let scene = still_life(stops.exp2());
        let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 4);
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
        frame.denoised().iter().map(|pixel| pixel[1] / stops.exp2()).collect::<Vec<_>>()
    });
    assert!(dim.iter().zip(&bright).all(|(dim, bright)| (dim - bright).abs() <= 0.01 * bright));
}

#[test]
fn the_network_keeps_alpha_and_the_light_along_an_edge() {
    let scene = load(
        "[[shape]]\ntype = 'sphere'\nmaterial = { type = 'diffuse', color = 0.5 }\n\
         [environment]\ncolor = 1\n[render]\ntransparent = true\n[camera]\nposition = [0, 0, 4]",
    );
    let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 4);
    let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
    assert!(frame.radiance().iter().any(|pixel| pixel[3] == 0.5));
    for (denoised, raw) in frame.denoised().iter().zip(frame.radiance()) {
        assert!(denoised[3] == raw[3] && (raw[3] > 0.0 || *denoised == [0.0; 4]), "{denoised:?}");
    }
    let edge = frame.denoised().iter().filter(|pixel| pixel[3] < 1.0);
    let [light, cover] = [1, 3].map(|at| edge.clone().map(|pixel| pixel[at]).sum::<f32>());
    assert!((light / cover - 0.5).abs() < 0.075, "{}", light / cover);
}

#[test]
fn the_network_leaves_a_backdrop_as_it_is() {
    let scene = load(
        "[[shape]]\ntype = 'sphere'\n[environment]\ncolor = 0.5\nbackdrop = 1\n\
         [camera]\nposition = [0, 0, 8]",
    );
    let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 4);
    let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
    assert!(frame.denoised()[..4 * SIZE[0] as usize].iter().all(|pixel| *pixel == [1.0; 4]));
}

#[test]
fn the_network_takes_any_size_and_auto_takes_it_for_final_pictures() {
    let scene = still_life(3.0);
    for size in [[1, 1], [1, 37], [37, 1], [3, 2]] {
        let mut renderer = traced(BackendKind::Cpu, &scene, size, 2);
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = Denoiser::Neural);
        assert!(frame.denoised().as_flattened().iter().all(|value| value.is_finite()));
    }
    let frame = traced(BackendKind::Cpu, &scene, [160, 90], 1).render().unwrap();
    assert_eq!(frame.denoiser(), Denoiser::Neural);
}

#[test]
fn a_saved_picture_is_denoised_as_its_render_was() {
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), still_life(3.0));
    let mut look = scene.look();
    (look.exposure, look.denoiser) = (2.0, Denoiser::Neural);
    scene.set_look(&look);
    let mut renderer = traced(BackendKind::Cpu, &scene, SIZE, 11);
    let mut saving = SaveOptions::default();
    (saving.aovs, saving.denoised) = (Aov::ALL.into(), true);
    let capture = saving.capture([weft::Format::Exr]);
    let rendered = renderer.capture(capture).unwrap();
    let path = folder.path().join("saved.exr");
    rendered.save(&path, &saving).unwrap();

    let (device, mut look) = (Device::open(BackendKind::Cpu).unwrap(), Look::default());
    look.denoiser = Denoiser::Neural;
    let again = SavedPicture::open(&path).unwrap().to_frame(&device, &look, capture).unwrap();
    let change = error(rendered.radiance(), rendered.denoised());
    assert!(error(again.denoised(), rendered.denoised()) < 1e-3 * change);
}

#[test]
fn the_command_denoises_a_file_or_says_what_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let weft = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
        command.args(words.split(' ')).args(["--backend", "cpu"]).current_dir(&folder);
        let output = command.output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert!(weft("render --size 32x20 --spp 2 --aov all --half -o a.exr").0);
    assert!(weft("denoise a.exr").0 && folder.path().join("a-denoised.exr").exists());
    assert!(weft("denoise a.exr --denoise neural -o a.png").0);
    assert!(!weft("denoise a.exr -o a.exr").0);
    for (file, cause) in [("a-denoised.exr", "--aov all"), ("a.png", "not an EXR")] {
        let (succeeded, message) = weft(&format!("denoise {file} -o b.exr"));
        assert!(!succeeded && message.contains(cause), "{message}");
    }
}

#[test]
fn the_filter_does_not_spread_a_lamp_that_is_smaller_than_a_pixel() {
    let scene = load(
        "[[shape]]\ntype = 'rectangle'\nsize = 20\nrotation = [90, 0, 0]\n\
         material = { type = 'diffuse', color = 0.1 }\n\
         [[shape]]\ntype = 'rectangle'\nsize = 0.014\nrotation = [90, 0, 0]\n\
         position = [0.012, 0.012, 0.001]\nmaterial = { type = 'diffuse', color = 0, emission = 5000 }\n\
         [environment]\ntype = 'studio'\n[render]\nfilter = 'box'\n\
         [camera]\nposition = [0, 0, 5]\ntarget = [0, 0, 0]\nprojection = 'orthographic'\nsize = 2",
    );
    let frame = develop(&mut traced(BackendKind::Cpu, &scene, [48, 48], 16), &scene, |_| {});
    assert!(frame.radiance().iter().any(|pixel| pixel[1] > 100.0));
    let [raw, filtered] = [frame.radiance(), frame.denoised()].map(|picture| {
        let mut greens: Vec<f32> = picture.iter().map(|pixel| pixel[1]).collect();
        greens.sort_by(f32::total_cmp);
        greens[greens.len() / 2]
    });
    assert!(filtered < 1.2 * raw, "the wall went from {raw} to {filtered}");
}

#[test]
fn the_filter_takes_pixels_of_one_sample_beside_those_of_two() {
    let scene = still_life(3.0);
    let mut settings = scene.settings();
    (settings.width, settings.height, settings.limits) = (256, 192, Limits::uniform(2));
    let mut renderer =
        Renderer::new(&Device::open(BackendKind::Cpu).unwrap(), &scene, &settings).unwrap();
    let mut look = scene.look().clone();
    look.denoiser = Denoiser::Filter;
    renderer.set_look(&look).unwrap();
    // Previews at this rate make the launches short, so that frames fall within the second pass.
    renderer.set_previews(Previews::PerSecond(1000.0)).unwrap();
    while renderer.poll().unwrap().stop_reason.is_none() {
        let frame = renderer.capture(Capture::default()).unwrap();
        assert!(frame.denoised().as_flattened().iter().all(|value| *value >= 0.0));
    }
}
