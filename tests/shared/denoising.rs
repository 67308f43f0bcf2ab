//! The filter against Mitsuba's reference pictures.

use weft::{BackendKind, Capture, Crop, Denoiser, Device, Limits, LoadOptions, Renderer, Scene};

use super::shared;

/// The relMSE that the filter must reach at 16 samples, over the whole frame.
const SCENES: [(&str, f32); 4] =
    [("cornell-box", 0.0003), ("veach-mis", 0.0012), ("staircase", 0.005), ("dining-room", 0.002)];

/// The relMSE of the raw and of the filtered picture; of a square in its middle, if `side` is given.
fn errors(backend: BackendKind, name: &str, samples: u32, side: Option<u32>) -> [f32; 2] {
    let mut options = LoadOptions::default();
    options.parameters = [("rfilter".into(), "box".into())].into();
    let scene = Scene::load(shared(&format!("corpus/mitsuba/{name}/scene.xml")), &options).unwrap();
    let (mut settings, mut look, mut capture) =
        (scene.settings(), scene.look(), Capture::default());
    let (width, height) = (settings.width, settings.height);
    let window = side.map_or(Crop::new(0, 0, width, height), |side| {
        Crop::new((width - side) / 2, (height - side) / 2, side, side)
    });
    (settings.limits, settings.crop) = (Limits::uniform(samples), Some(window));
    (look.denoiser, capture.denoised) = (Denoiser::Filter, true);
    let mut renderer = Renderer::new(&Device::open(backend).unwrap(), &scene, &settings).unwrap();
    renderer.set_look(&look).unwrap();
    renderer.render().unwrap();
    let frame = renderer.capture(capture).unwrap();

    let reference = exr::prelude::read_first_rgba_layer_from_file(
        shared(&format!("bench/references/{name}.exr")),
        |size, _| vec![vec![[0.0; 3]; size.width()]; size.height()],
        |rows, at, (r, g, b, _): (f32, f32, f32, f32)| rows[at.y()][at.x()] = [r, g, b],
    );
    let rows = reference.unwrap().layer_data.channel_data.pixels;
    let rows = &rows[window.y as usize..][..window.height as usize];
    let reference: Vec<[f32; 3]> = rows
        .iter()
        .flat_map(|row| &row[window.x as usize..][..window.width as usize])
        .copied()
        .collect();
    [frame.radiance(), frame.denoised()].map(|picture| rel_mse(picture, &reference))
}

/// Without the worst 0.1% of the pixels.
fn rel_mse(picture: &[[f32; 4]], reference: &[[f32; 3]]) -> f32 {
    let error = |(found, right): (&[f32; 4], &[f32; 3])| {
        found.iter().zip(right).map(|(x, r)| (x - r).powi(2) / (r * r + 0.01)).sum::<f32>() / 3.0
    };
    let mut errors: Vec<f32> = picture.iter().zip(reference).map(error).collect();
    errors.sort_by(f32::total_cmp);
    errors.truncate(errors.len() * 999 / 1000);
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[test]
#[ignore = "reads ../shared"]
fn the_filter_removes_most_of_the_error_in_close_ups() {
    for (name, _) in SCENES {
        let [raw, filtered] = errors(BackendKind::Cpu, name, 16, Some(160));
        assert!(filtered < raw / 3.0, "{name}: from {raw} to {filtered}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU, and reads ../shared"]
fn gpu_filter_meets_its_targets_and_does_no_harm_later() {
    for (name, target) in SCENES {
        let [_, filtered] = errors(BackendKind::Cuda, name, 16, None);
        assert!(filtered <= target, "{name}: {filtered}");
        let [raw, filtered] = errors(BackendKind::Cuda, name, 1024, None);
        assert!(filtered <= raw, "{name}: from {raw} to {filtered}");
    }
}
