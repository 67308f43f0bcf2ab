use std::collections::HashSet;

use weft::{BackendKind, Denoiser, Error, Frame, Limits, Look, Scene, View, ViewTransform};

use super::{develop, finish, load, still_life, traced};

/// Nothing in sight but an environment of this colour.
fn flat(color: [f32; 3]) -> Scene {
    load(&format!(
        "[[shape]]\ntype = 'sphere'\nposition = [0, 0, 9]\n[environment]\ncolor = {color:?}\n\
         [camera]\nposition = [0, 0, 0]\ntarget = [0, 0, -1]\n[look]\nexposure = 0\ndither = false"
    ))
}

/// The display's values, from 0 to 1, for each of these multiples of a colour.
fn shown<const N: usize>(
    backend: BackendKind,
    transform: ViewTransform,
    color: [f32; 3],
    factors: [f32; N],
) -> [[f32; 3]; N] {
    let scene = flat(color);
    let mut renderer = traced(backend, &scene, [2, 2], 1);
    factors.map(|factor| {
        let set = |look: &mut Look| (look.transform, look.exposure) = (transform, factor.log2());
        let frame = develop(&mut renderer, &scene, set);
        let (words, bytes) = (frame.display16()[0], frame.display()[0]);
        assert_eq!(bytes, words.map(|word| (f32::from(word) / 257.0).round() as u8));
        [0, 1, 2].map(|channel| f32::from(words[channel]) / 65535.0)
    })
}

fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{found:?} is not {expected:?}");
}

fn check_transforms(backend: BackendKind) {
    let (white, linear) = ([1.0; 3], |color: [f32; 3]| color.map(decode_srgb));

    // IEC 61966-2-1, on both of its pieces.
    let found = shown(backend, ViewTransform::Srgb, white, [0.002, 0.18, 0.5, 1.0, 7.0]);
    for (found, expected) in found.into_iter().zip([0.02584, 0.46136, 0.73536, 1.0, 1.0]) {
        assert_near(found, [expected; 3], 1e-4);
    }

    // Khronos: a base colour under unit light and its coat's 4% comes out as it went in. The other
    // two values follow from the specification's equations for the toe and the shoulder.
    let found = shown(backend, ViewTransform::Neutral, [0.74, 0.34, 0.14], [1.0, 0.25, 4.0]);
    assert_near(linear(found[0]), [0.7, 0.3, 0.1], 1e-4);
    assert_near(linear(found[1]), [0.157_656, 0.057_656, 0.007_656], 1e-4);
    assert_near(linear(found[2]), [0.976, 0.561_944, 0.354_916], 2e-4);

    // ACES 1 shows middle grey at 4.8 of 48 nits, which its dim surround makes 0.104 of white.
    let [grey, bright] = shown(backend, ViewTransform::Aces, white, [0.18, 64.0]);
    assert_near(linear(grey), [0.104; 3], 0.002);
    assert_near(bright, white, 1e-4);

    // AgX puts middle grey at a half, for a display with a gamma of 2.2, and white 6.5 stops above.
    // Wrensch's polynomial fit of its table gives the greys between, to half a percent.
    let stops = [0.0_f32, 6.5, -6.0, -3.0, -1.0, 1.0, 3.0, 5.0];
    let found = shown(backend, ViewTransform::Agx, white, stops.map(|stops| 0.18 * stops.exp2()));
    let found = found.map(|color| linear(color).map(|value| value.powf(1.0 / 2.2)));
    assert_near(found[0], [0.5; 3], 3e-4);
    assert_near(found[1], white, 3e-4);
    for (found, stops) in found.into_iter().zip(stops) {
        let fit = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];
        let expected = fit.into_iter().fold(0.0, |sum, term| sum * (stops + 10.0) / 16.5 + term);
        assert_near(found, [expected; 3], 0.005);
    }

    // One colour through the matrices, by the formulas that three.js and Hill give.
    let orange = [0.8, 0.3, 0.05];
    assert_near(
        shown(backend, ViewTransform::Agx, orange, [1.0])[0],
        [0.7795, 0.5959, 0.402],
        0.01,
    );
    assert_near(
        shown(backend, ViewTransform::Aces, orange, [1.0])[0],
        [0.7736, 0.5117, 0.1902],
        1e-3,
    );
}

#[test]
fn view_transforms_give_their_published_values() {
    check_transforms(BackendKind::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_view_transforms_give_their_published_values() {
    check_transforms(BackendKind::Cuda);
}

#[test]
fn dithering_keeps_the_mean_and_repeats_exactly() {
    let between = decode_srgb(100.3 / 255.0);
    let scene = flat([between, 0.0, 1.0]);
    let mut renderer = traced(BackendKind::Cpu, &scene, [32, 32], 1);
    let set = |look: &mut Look| (look.transform, look.dither) = (ViewTransform::Srgb, true);
    let frame = develop(&mut renderer, &scene, set);
    assert!(frame.display().iter().all(|pixel| matches!(pixel, [100 | 101, 0, 255, 255])));
    let mean = frame.display().iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1024.0;
    assert!((mean - 100.3).abs() < 0.02, "{mean}");
    assert_eq!(frame.display(), develop(&mut renderer, &scene, set).display());
}

fn check_metering(backend: BackendKind) {
    let meter = |ball: f32, background: f32| {
        let scene = load(&format!(
            "[[shape]]\ntype = 'sphere'\nmaterial = {{ type = 'diffuse', color = 0, emission = 1, \
             emission_strength = {ball:?} }}\n[environment]\ncolor = {background:?}\n\
             [camera]\nposition = [0, 0, 9]\n[look]\nexposure = 1\nauto_exposure = true"
        ));
        let mut renderer = traced(backend, &scene, [32, 32], 1);
        let metered = develop(&mut renderer, &scene, |_| {});
        let hold =
            |look: &mut Look| (look.exposure, look.auto_exposure) = (metered.exposure(), false);
        let held = develop(&mut renderer, &scene, hold);
        assert_eq!((held.display(), held.exposure()), (metered.display(), metered.exposure()));
        metered.exposure()
    };
    // The ball is brought to a quarter, within a bin, and the look adds its stop.
    let stops = meter(5.0, 0.01);
    assert!((stops - (1.0 + (0.25_f32 / 5.0).log2())).abs() <= 0.25, "{stops}");
    assert!((meter(5.0 * 1024.0, 0.01) - (stops - 10.0)).abs() < 1e-3);
    assert_eq!(meter(5.0, 900.0), stops, "the background is left out");
}

#[test]
fn metering_follows_the_subject_and_can_be_held() {
    check_metering(BackendKind::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_metering_follows_the_subject_and_can_be_held() {
    check_metering(BackendKind::Cuda);
}

#[test]
fn the_display_has_straight_alpha() {
    let scene = load(
        "[[shape]]\ntype = 'sphere'\nmaterial = { type = 'unlit', color = 0.5 }\n\
         [render]\ntransparent = true\n[look]\nexposure = 0\ntransform = 'srgb'\ndither = false",
    );
    let mut renderer = traced(BackendKind::Cpu, &scene, [24, 24], 16);
    for denoiser in [Denoiser::Off, Denoiser::Filter] {
        let frame = develop(&mut renderer, &scene, |look| look.denoiser = denoiser);
        assert!(frame.display().iter().any(|pixel| (100..156).contains(&pixel[3])));
        for (shown, linear) in frame.display().iter().zip(frame.radiance()) {
            let grey = if linear[3] > 0.0 { 188 } else { 0 };
            assert_eq!(*shown, [grey, grey, grey, (linear[3] * 255.0).round() as u8]);
        }
    }
}

fn colors(frame: &Frame) -> HashSet<[u8; 4]> {
    frame.display().iter().copied().collect()
}

#[test]
fn views_show_what_they_name() {
    let (scene, width) = (still_life(3.0), 40);
    let mut renderer = traced(BackendKind::Cpu, &scene, [40, 30], 4);
    let mut view = |view| develop(&mut renderer, &scene, |look| look.view = view);
    let (denoised, raw, split) = (view(View::Final), view(View::Raw), view(View::Split(0.25)));
    assert_ne!(denoised.display(), raw.display());
    assert_eq!(denoised.denoised(), raw.denoised());
    for (index, pixel) in split.display().iter().enumerate() {
        assert_eq!(*pixel, if index % width < 10 { &raw } else { &denoised }.display()[index]);
    }

    let (far_floor, near_floor) = (width / 2, 29 * width + width / 2);
    let is_ball = |color: &[u8; 4]| matches!(color, [231, 149, 123 | 124, 255]);
    assert!(view(View::Albedo).display().iter().any(is_ball));
    assert_eq!(view(View::Normal).display()[near_floor], [128, 255, 128, 255]);
    let depth = view(View::Depth);
    assert!(depth.display()[near_floor][0] > 200 && depth.display()[far_floor][0] < 60);
    assert_eq!(colors(&view(View::ObjectId)).len(), 3);
    assert_eq!(colors(&view(View::SampleCount)).len(), 1);
    assert!(colors(&view(View::Error)).len() > 50);
    assert!(colors(&view(View::Active)).iter().all(|color| color[0] == color[2]), "all stopped");

    let mut limits = Limits::NONE;
    (limits.noise, limits.samples) = (Some(0.02), Some(256));
    renderer.set_limits(limits).unwrap();
    let active = develop(&mut renderer, &scene, |look| look.view = View::Active);
    assert!(colors(&active).iter().any(|color| color[0] > color[2].saturating_add(100)));
    finish(&mut renderer);
    let counts = develop(&mut renderer, &scene, |look| look.view = View::SampleCount);
    assert!(colors(&counts).len() > 3);
}

#[test]
fn a_look_out_of_range_is_refused() {
    let scene = flat([1.0; 3]);
    let mut renderer = traced(BackendKind::Cpu, &scene, [1, 1], 1);
    for (exposure, view) in [(f32::NAN, View::Final), (1e3, View::Final), (0.0, View::Split(1.5))] {
        let mut look = scene.look();
        (look.exposure, look.view) = (exposure, view);
        assert!(matches!(renderer.set_look(&look), Err(Error::Setting(_))));
    }
}
