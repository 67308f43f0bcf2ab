//! Renders every file of the corpus and the exports, small, with no options but the size.

use std::path::{Path, PathBuf};

use weft::{
    BackendKind, Denoiser, Device, Frame, Guiding, Limits, LoadOptions, PixelFilter, Renderer,
    Scene, Settings,
};

use crate::shared;

const SCENES: [&str; 6] = ["gltf", "glb", "obj", "ply", "stl", "xml"];

/// The stages in `scenes`. The other USD files there are layers of these.
const STAGES: [&str; 19] = [
    "hair/blender-hair/hair-blender-3.0.1.usda",
    "hair/catmull-rom/test.usda",
    "hair/motion-blur/test.usda",
    "hair/pinned/test.usda",
    "hair/uv-curves/test.usda",
    "usd/BlenderBlendShape/blendshape-and-animation-test-001.usda",
    "usd/BlenderSuzanne/suzanne.usdc",
    "usd/CesiumMan/CesiumMan.usdz",
    "usd/Creases/Creases_SpinningPyramids.usda",
    "usd/MiniCarKit/assets/vehicles/vehicleVariants.usda",
    "usd/OmniverseAnt/ant.usda",
    "usd/PrimvarInterpolation/primvar_interpolation.usda",
    "usd/Rook/Rook.usd",
    "usd/RoughnessTest/RoughnessTest.usdz",
    "usd/SimpleAssetScene/scenes/simpleAssetScene.usd",
    "usd/Teapot/Teapot.usd",
    "usd/TextureCoordinateTest/TextureCoordinateTest.usda",
    "usd/TextureTransformTest/TextureTransformTest.usd",
    "volume/houdini-grids/test.usda",
];

/// The files with these extensions in a folder and below, but not the meshes of an XML scene.
fn find(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let wanted = |path: &Path| {
        path.extension().is_some_and(|it| extensions.iter().any(|known| it == *known))
    };
    let within = |path: PathBuf| match path.is_dir() {
        true if !folder.join("scene.xml").exists() => find(&path, extensions),
        _ => Vec::from_iter(wanted(&path).then_some(path)),
    };
    paths.into_iter().flat_map(within).collect()
}

/// Each scene and model, and a model under each environment map, with the file that it stands for.
fn everything() -> impl Iterator<Item = (PathBuf, Scene)> {
    let scenes = ["corpus", "exports"].map(|folder| find(&shared(folder), &SCENES)).concat();
    let maps = find(&shared("corpus/env"), &["hdr", "exr"]);
    assert!(scenes.len() > 60 && !maps.is_empty(), "the corpus is incomplete");
    let scenes = [scenes, STAGES.map(|name| shared("scenes").join(name)).into()].concat();
    let lit = maps.into_iter().map(|map| (shared("exports/still-life.obj"), Some(map)));
    scenes.into_iter().map(|path| (path, None)).chain(lit).map(|(path, map)| {
        let mut options = LoadOptions::default();
        (options.size, options.environment) = (Some([96, 54]), map.clone());
        let scene = Scene::load(&path, &options).unwrap_or_else(|error| panic!("{error}"));
        (map.unwrap_or(path), scene)
    })
}

fn render(device: &Device, scene: &Scene, change: impl FnOnce(&mut Settings)) -> Frame {
    let (mut settings, mut look) = (scene.settings(), scene.look());
    change(&mut settings);
    look.denoiser = Denoiser::Off;
    let mut renderer = Renderer::new(device, scene, &settings).unwrap();
    renderer.set_look(&look).unwrap();
    renderer.render().unwrap()
}

fn mean(values: impl IntoIterator<Item = f32>) -> f64 {
    let values: Vec<f64> = values.into_iter().map(f64::from).collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn brightness(frame: &Frame) -> Vec<f32> {
    frame.radiance().iter().map(|[r, g, b, _]| (r + g + b) / 3.0).collect()
}

#[test]
#[ignore = "reads ../shared"]
fn every_file_is_visible_lit_and_finite() {
    let device = Device::open(BackendKind::Cpu).unwrap();
    let mut faults = Vec::new();
    for (path, scene) in everything() {
        let frame = render(&device, &scene, |settings| {
            (settings.limits, settings.transparent) = (Limits::uniform(16), true);
        });
        // Hair, dust and smoke may fill no pixel even by half.
        let faintest = if path.starts_with(shared("scenes")) { 0 } else { 127 };
        let covered: Vec<_> = frame.display().iter().filter(|pixel| pixel[3] > faintest).collect();
        let share = covered.len() as f64 / frame.display().len() as f64;
        let level = mean(covered.iter().map(|[r, g, b, _]| f32::from(*r.max(g).max(b))));
        let white = mean(covered.iter().map(|[r, g, b, _]| f32::from(*r.min(g).min(b) > 252)));
        let dropped = frame.progress().non_finite_samples;
        if dropped > 0 || share < 0.01 || level < 10.0 || white > 0.9 {
            let path = path.display();
            faults.push(format!(
                "{path}: {dropped} non-finite, covers {share:.3} at level {level:.0}, {white:.2} white"
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Made for `.ci/run sanitizers`: adaptive sampling, metering and the filter, at an odd size.
#[test]
#[ignore = "reads ../shared"]
fn every_file_goes_through_every_kernel() {
    let device = Device::open(BackendKind::Cpu).unwrap();
    for (path, mut scene) in everything() {
        let (mut settings, mut look) = (scene.settings(), scene.look());
        (settings.width, settings.height) = (37, 21);
        (settings.limits.samples, settings.limits.noise) = (Some(24), Some(0.05));
        (look.denoiser, look.auto_exposure) = (Denoiser::Filter, true);
        scene.set_look(&look);
        let frame = Renderer::new(&device, &scene, &settings).unwrap().render().unwrap();
        let is_lit = mean(brightness(&frame)) > 0.0;
        assert!(is_lit && frame.progress().non_finite_samples == 0, "{}", path.display());
    }
}

#[test]
#[ignore = "reads ../shared"]
fn the_still_life_has_the_framing_and_brightness_of_cycles() {
    const LUMENS_A_WATT: f32 = 683.0;
    let reference = exr::prelude::read_first_rgba_layer_from_file(
        shared("exports/still-life.cycles.exr"),
        |_, _| vec![0.0; 480 * 270],
        |pixels, at, (r, g, b, _): (f32, f32, f32, f32)| {
            pixels[at.y() * 480 + at.x()] = (r + g + b) / 3.0
        },
    );
    let theirs = reference.unwrap().layer_data.channel_data.pixels;
    let scene = Scene::load(shared("exports/still-life.glb"), &LoadOptions::default()).unwrap();
    let frame = render(&Device::open(BackendKind::Cpu).unwrap(), &scene, |settings| {
        assert_eq!(settings.width * 9, settings.height * 16);
        (settings.width, settings.height) = (480, 270);
        (settings.limits, settings.filter) = (Limits::uniform(16), PixelFilter::Box);
    });
    let ours: Vec<f32> = brightness(&frame).iter().map(|value| value / LUMENS_A_WATT).collect();
    let ratio = mean(ours.clone()) / mean(theirs.clone());
    assert!((0.9..1.1).contains(&ratio), "the mean is {ratio} times Cycles'");

    // The pictures must match better as they are than when shifted by a pixel in any direction.
    let mismatch =
        |shift: isize| {
            let inner = 481..ours.len() - 481;
            mean(inner.map(|at| {
                (ours[at].min(1.0) - theirs[at.wrapping_add_signed(shift)].min(1.0)).abs()
            }))
        };
    for shift in [-480, -1, 1, 480] {
        assert!(mismatch(0) < mismatch(shift), "a shift by {shift} fits better");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn every_file_agrees_between_the_cpu_and_both_gpu_backends() {
    let [cpu, cuda, optix] = [BackendKind::Cpu, BackendKind::Cuda, BackendKind::Optix]
        .map(|kind| Device::open(kind).unwrap());
    let mut faults = Vec::new();
    for (path, scene) in everything() {
        let picture = |device: &Device, seed: u64| {
            // Each backend's rounding trains another field, which sends the same seed's paths elsewhere.
            let frame = render(device, &scene, |it| {
                (it.limits, it.seed, it.guiding) = (Limits::uniform(64), seed, Guiding::Off);
            });
            assert_eq!(frame.progress().non_finite_samples, 0, "{}", path.display());
            brightness(&frame)
        };
        let expected = picture(&cpu, 0);
        // Compressed, so that one firefly does not decide the outcome.
        let middle = mean(expected.clone()) as f32;
        let distance = |other: Vec<f32>| {
            let compress = |value: f32| value / (value + middle);
            mean(other.iter().zip(&expected).map(|(&a, &b)| (compress(a) - compress(b)).abs()))
        };
        // With the same seed all backends trace the same paths, but for the few that rounding sends
        // elsewhere. So they must be far closer than another seed is.
        let noise = distance(picture(&cpu, 1));
        // Among fibres, each bounce multiplies a rounding error, so more paths part.
        let share = if path.starts_with(shared("scenes/hair")) { 0.6 } else { 0.25 };
        for device in [&cuda, &optix] {
            let found = distance(picture(device, 0));
            if found > noise * share + 1e-5 {
                faults.push(format!("{} on {device:?}: {found} against {noise}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
