//! Path guiding lowers the noise of hard light, and changes nothing else.

use glam::{DAffine3, DVec3, Vec4};

use super::stage::{
    Picture, assert_near, cube, diffuse, emitter, grey, hung, parallel_view, placed, square,
};
use super::swatches::{RUST, disney, facets, glass, mirror, pbr, plastic, sheet};
use crate::render::film::Goal;
use crate::render::guiding::{Advice, Trainer};
use crate::render::tracing::Tracing;
use crate::scene::{Distribution, Material, Pbr, Rgb, Scene, Settings, Shape, Surface};
use crate::{Camera, Device, Guiding, Light, Limits, LoadOptions, Medium, Renderer};

on_every_backend!(
    guiding_keeps_the_light_of_every_material,
    guiding_keeps_the_light_of_every_source,
    the_sky_is_found_through_a_window,
    a_hidden_lamp_is_seldom_sampled,
    easy_and_short_renders_are_left_alone,
    guided_films_depend_only_on_their_samples,
    adaptive_sampling_keeps_the_mean_of_hard_light,
    fireflies_in_part_of_a_picture_count_as_hard_light,
);

/// A closed room from z = 0 to 2, under a sky, with a skylight of this width. The camera sees its
/// floor and two walls.
fn room(opening: f64) -> Scene {
    let camera = Camera::look_at([0.8, -0.8, 1.2], [-0.3, 0.3, 0.3], [0.0, 0.0, 1.0], 60.0);
    let mut scene = Scene::seen_by(camera.unwrap()).in_furnace();
    (scene.settings.width, scene.settings.height, scene.settings.max_depth) = (64, 64, 5);
    let plaster = scene.add_material(diffuse(grey(0.5)));
    let mut slab = |centre: [f64; 3], half: [f64; 3]| {
        scene.put(cube(), plaster, placed(centre, 1.0) * DAffine3::from_scale(DVec3::from(half)));
    };
    slab([0.0, 0.0, -0.01], [1.1, 1.1, 0.01]);
    for side in [-1.0, 1.0] {
        slab([side, 0.0, 1.0], [0.01, 1.1, 1.1]);
        slab([0.0, side, 1.0], [1.1, 0.01, 1.1]);
        slab([side * (1.0 + opening / 2.0), 0.0, 2.0], [1.0, 1.1, 0.01]);
        slab([0.0, side * (1.0 + opening / 2.0), 2.0], [1.1, 1.0, 0.01]);
    }
    scene
}

fn picture(device: &Device, scene: &Scene, guiding: Guiding, seed: u64, samples: u32) -> Picture {
    let settings = Settings { guiding, seed, ..scene.settings() };
    Scene { settings, ..scene.clone() }.picture(device, samples)
}

/// The mean squared difference between two seeds.
fn noise(device: &Device, scene: &Scene, guiding: Guiding) -> f32 {
    let [first, second] = [1, 2].map(|seed| picture(device, scene, guiding, seed, 64).pixels);
    first.iter().zip(&second).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / first.len() as f32
}

fn assert_unbiased(device: &Device, scene: &Scene, what: &str) {
    let [guided, plain] = [Guiding::On, Guiding::Off].map(|it| picture(device, scene, it, 0, 64));
    assert!(guided.pixels != plain.pixels, "{what} was not guided");
    assert_near(guided.mean(), plain.mean(), 0.015, what);
}

fn guiding_keeps_the_light_of_every_material(device: &Device) {
    let rough = |alpha| facets(Distribution::Ggx, alpha, alpha);
    let coated = Pbr { base_color: RUST.into(), clearcoat: 1.0.into(), ..Pbr::default() };
    for (name, surface) in [
        ("smooth plastic", plastic(RUST, None)),
        ("rough plastic", plastic(RUST, rough(0.2))),
        ("metal", mirror(rough(0.3))),
        ("frosted glass", glass(1.5, rough(0.3))),
        ("glTF", pbr(coated)),
        ("Disney", Surface::Disney(Box::new(disney()))),
    ] {
        let scene =
            room(1.2).with(Shape::Sphere, Material::new(surface), placed([-0.2, 0.2, 0.5], 0.5));
        assert_unbiased(device, &scene, name);
    }
}

fn guiding_keeps_the_light_of_every_source(device: &Device) {
    let sun = Light::sun([-0.1, 0.1, -1.0], [1.0; 3], 10.0).unwrap();
    let lights = vec![sun, Light::point([0.5, 0.5, 1.5], [0.3; 3]).unwrap()];
    let lit = Scene { lights, ..room(1.0) }
        .with(square(), emitter(RUST * 8.0), hung([-0.6, 0.0, 1.9], 0.2))
        .with(square(), Material::new(sheet()), placed([0.0, 0.0, 2.1], 1.0));
    assert_unbiased(device, &lit, "a sun, a point, an emitter and a sky, with a pane");
    let fog = Medium::new([0.5; 3], [0.9; 3]).unwrap();
    let misty = lit.with(
        cube(),
        Material::new(Surface::Boundary).with_interior(fog),
        placed([0.0, 0.0, 0.8], 0.7),
    );
    assert_unbiased(device, &misty, "the same in fog");
}

fn the_sky_is_found_through_a_window(device: &Device) {
    let [guided, plain] = [Guiding::Auto, Guiding::Off].map(|it| noise(device, &room(0.4), it));
    assert!(guided < plain / 2.0, "{guided} is not well below {plain}");
}

fn a_hidden_lamp_is_seldom_sampled(device: &Device) {
    let point = |position, intensity| Light::point(position, [intensity; 3]).unwrap();
    let lights = vec![point([0.0, 0.0, 1.5], 1.0), point([0.0, 0.0, 2.5], 300.0)];
    let mut scene = Scene { lights, environment: None, ..room(0.0) };
    scene.settings.max_depth = 2;
    let [guided, plain] = [Guiding::Auto, Guiding::Off].map(|it| noise(device, &scene, it));
    assert!(guided < plain / 2.0, "{guided} is not well below {plain}");
}

fn easy_and_short_renders_are_left_alone(device: &Device) {
    let mut open = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 3.0))
        .in_furnace()
        .with(square(), diffuse(grey(0.5)), placed([0.0; 3], 5.0))
        .with(Shape::Sphere, diffuse(RUST), placed([0.0, 0.0, 1.0], 1.0));
    (open.settings.width, open.settings.height) = (64, 64);
    for (scene, samples) in [(open, 64), (room(0.4), 32)] {
        let [auto, off] =
            [Guiding::Auto, Guiding::Off].map(|it| picture(device, &scene, it, 0, samples));
        assert!(auto.pixels == off.pixels);
    }
}

fn guided_films_depend_only_on_their_samples(device: &Device) {
    let scene = room(0.4);
    let settings = |first_sample, samples| Settings {
        guiding: Guiding::On,
        first_sample,
        limits: Limits::uniform(samples),
        ..scene.settings()
    };
    let finish = |renderer: &mut Renderer| renderer.render().unwrap().radiance().to_vec();
    let mut renderer = Renderer::new(device, &scene, &settings(0, 12)).unwrap();
    let whole = finish(&mut renderer);
    assert_eq!(renderer.poll().unwrap().samples, 12 * 64 * 64);

    // After one sample there is no field yet; after five there is.
    for samples in [1, 5] {
        renderer.set_settings(&settings(0, samples)).unwrap();
        finish(&mut renderer);
        renderer.set_limits(Limits::uniform(12)).unwrap();
        assert!(finish(&mut renderer) == whole, "continued after {samples}");
    }
    let [first, second] = [0, 6].map(|first_sample| {
        renderer.set_settings(&settings(first_sample, 6)).unwrap();
        finish(&mut renderer)
    });
    for ((first, second), whole) in first.into_iter().zip(second).zip(whole) {
        let (merged, whole) = (Vec4::from(first).midpoint(second.into()), Vec4::from(whole));
        assert!(merged.abs_diff_eq(whole, 1e-6), "{merged} is not {whole}");
    }
}

fn adaptive_sampling_keeps_the_mean_of_hard_light(device: &Device) {
    let mut scene = room(0.3);
    scene.environment.as_mut().unwrap().radiance = Rgb::splat(100.0);
    let settings = Settings { guiding: Guiding::Off, limits: Limits::NONE, ..scene.settings() };
    let mut renderer = Renderer::new(device, &scene, &settings).unwrap();
    while renderer.poll().unwrap().samples < 100 * 64 * 64 {
        renderer.pause();
    }
    renderer.interrupt();
    let pixels = renderer.render().unwrap().radiance().iter().map(|&it| it.into()).collect();
    let expected = picture(device, &scene, Guiding::On, 0, 128).mean();
    assert_near(Picture { pixels, width: 64 }.mean(), expected, 0.04, "adaptive");
}

fn fireflies_in_part_of_a_picture_count_as_hard_light(device: &Device) {
    let is_hard = |scene: &Scene| {
        let settings =
            Settings { width: 160, height: 128, limits: Limits::NONE, ..scene.settings() };
        let mut trainer = Trainer::default();
        let mut tracing = Tracing::new(device, scene, &settings).unwrap();
        let goal = Goal { limits: settings.limits, exposure: 1.0, metered: false };
        tracing.restart(&scene.camera, &settings, &goal).unwrap();
        while trainer.advance(&mut tracing, &settings, true).unwrap() == Advice::Wait {
            trainer.poll(&tracing).unwrap();
        }
        assert_eq!(trainer.bytes(), 0, "it is not noisy enough to be guided");
        tracing.film.view.is_hard != 0
    };
    let wax = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/versus/subsurface/scene.xml");
    assert!(is_hard(&Scene::load(wax, &LoadOptions::default()).unwrap()));
    assert!(!is_hard(&room(4.0)));
}
