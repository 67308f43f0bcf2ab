//! Scenes of even light, whose pictures follow from the conservation of energy.

use glam::DAffine3;

use super::backends::shared_device;
use super::chi_square::even_pairs;
use super::sampling::Directions;
use super::stage::{askew, assert_near, cube, diffuse, grey, parallel_view, placed, square};
use super::swatches::{
    RUST, disney, facets, glass, mirror, pbr, plastic, sheet, swatches, view, white_pbrs,
};
use crate::scene::{Distribution, Material, Rgb, Scene, Shape, Surface};
use crate::{BackendKind, Capture, Device, Limits, Renderer, Settings};

on_every_backend!(
    lossless_balls_vanish,
    white_gltf_balls_vanish,
    a_surface_shows_its_albedo,
    a_glowing_room_sums_its_bounces,
    samples_that_overflow_are_dropped_and_counted,
);

/// The ball fills the picture, out to nearly grazing angles in the corners.
fn ball(surface: Surface) -> Scene {
    Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.4)).in_furnace().with(
        Shape::Sphere,
        Material::new(surface),
        askew(),
    )
}

fn lossless_balls_vanish(device: &Device) {
    let white = || Surface::Diffuse { reflectance: Rgb::ONE.into() };
    let polished = |kind| facets(kind, 0.01, 0.01);
    for (name, surface) in [
        ("diffuse", white()),
        ("mirror", mirror(None)),
        ("polished mirror", mirror(polished(Distribution::Ggx))),
        ("glass", glass(1.5, None)),
        ("bubble", glass(0.75, None)),
        ("polished glass", glass(1.5, polished(Distribution::Beckmann))),
        ("sheet", sheet()),
        ("plastic", plastic(Rgb::ONE, None)),
    ] {
        assert_near(ball(surface).picture(device, 128).mean(), Rgb::ONE, 0.01, name);
    }
    // Light that bounces between shapes is not lost either.
    let corner = ball(white()).with(cube(), Material::new(white()), placed([1.2, 0.0, 1.2], 0.7));
    assert_near(corner.picture(device, 128).mean(), Rgb::ONE, 0.01, "two shapes");
}

fn white_gltf_balls_vanish(device: &Device) {
    for roughness in [0.0, 0.4, 1.0] {
        for (name, material) in white_pbrs(roughness) {
            let found = ball(pbr(material)).picture(device, 128).mean();
            assert_near(found, Rgb::ONE, 0.02, &format!("{name}, roughness {roughness}"));
        }
    }
}

/// Sampling the lights and the BSDF together must give what sampling the BSDF alone does.
fn a_surface_shows_its_albedo(device: &Device) {
    let rough = |kind| facets(kind, 0.3, 0.3);
    let surfaces = [
        mirror(facets(Distribution::Beckmann, 0.2, 0.6)),
        plastic(RUST, rough(Distribution::Ggx)),
        glass(1.5, rough(Distribution::Ggx)),
        Surface::Disney(Box::new(disney())),
    ];
    let probe = swatches(shared_device(BackendKind::Cpu), surfaces.clone());
    let floor = || Scene::seen_by(parallel_view(view(0.6).as_dvec3().into(), 0.1)).in_furnace();
    for (index, surface) in surfaces.into_iter().enumerate() {
        let samples = Directions::of_bsdf(&probe, index, view(0.6)).sample(&even_pairs(1 << 15));
        let albedo = samples.iter().map(|sample| sample.weight).sum::<Rgb>() / samples.len() as f32;
        let scene = floor().with(square(), Material::new(surface), DAffine3::IDENTITY);
        assert_near(scene.picture(device, 128).mean(), albedo, 0.015, &format!("material {index}"));
    }
    let mut scene = floor();
    let materials = [RUST, Rgb::Z].map(|color| scene.add_material(diffuse(color)));
    let blend = Material::new(Surface::Blend { weight: 0.25.into(), materials });
    let found = scene.with(square(), blend, DAffine3::IDENTITY).picture(device, 64).mean();
    assert_near(found, RUST.lerp(Rgb::Z, 0.25), 0.01, "a blend");
}

fn a_glowing_room_sums_its_bounces(device: &Device) {
    for (name, shape) in [("cube", cube()), ("sphere", Shape::Sphere)] {
        let walls = Material { emission: Rgb::ONE.into(), ..diffuse(grey(0.5)) };
        let mut scene = Scene::seen_by(parallel_view([0.1, 0.2, 0.3], 0.5))
            .with(shape, walls, askew())
            .flipped();
        for (depth, expected) in [(1, 1.0), (2, 1.5), (3, 1.75), (256, 2.0)] {
            scene.settings.max_depth = depth;
            assert_near(
                scene.picture(device, 64).mean(),
                grey(expected),
                0.01,
                &format!("{name}, depth {depth}"),
            );
        }
    }
}

/// No file and no public function gives such a scene.
fn samples_that_overflow_are_dropped_and_counted(device: &Device) {
    let mut scene = ball(Surface::Diffuse { reflectance: grey(1e30).into() });
    scene.environment.as_mut().unwrap().radiance = grey(1e15);
    let settings = Settings { width: 9, height: 7, limits: Limits::uniform(3), ..scene.settings() };
    let mut renderer = Renderer::new(device, &scene, &settings).unwrap();
    let rendered = renderer.render().unwrap();
    assert!((150..=9 * 7 * 3).contains(&rendered.progress().non_finite_samples));
    // The second takes over the film of the first.
    for _ in 0..2 {
        let frame = renderer.submit(Capture::default()).unwrap().unwrap();
        assert_eq!(frame.progress().non_finite_samples, rendered.progress().non_finite_samples);
        assert!(frame.radiance().as_flattened().iter().all(|value| value.is_finite()));
    }
}
