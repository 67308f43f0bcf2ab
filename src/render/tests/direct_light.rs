//! One kind of light over a diffuse floor, whose irradiance has a closed form.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::stage::{assert_near, diffuse, emitter, grey, hung, parallel_view, placed, square};
use super::swatches::RUST;
use crate::Device;
use crate::scene::{
    Environment, Image, Light, LightKind, Material, Rgb, Scene, Shape, SpotFalloff, Surface, Texels,
};

on_every_backend!(
    lamps_follow_the_inverse_square_law,
    suns_give_their_irradiance,
    area_lights_give_their_form_factors,
    the_last_ray_finds_light_in_and_outside_the_tree,
    hundreds_of_lights_add_up,
    a_sun_of_one_texel_converges,
);

/// The camera sees only the origin, from below every light.
fn floor() -> Scene {
    Scene::seen_by(parallel_view([0.0, 0.0, 0.1], 1e-3)).with(
        square(),
        diffuse(RUST),
        placed([0.0; 3], 1.0),
    )
}

#[track_caller]
fn assert_irradiance(device: &Device, scene: &Scene, expected: f32, name: &str) {
    assert_near(scene.picture(device, 64).mean(), RUST * expected / PI, 0.005, name);
}

fn point(position: DVec3, range: f32) -> Light {
    LightKind::Point { position, intensity: grey(10.0), range }.into()
}

fn lamps_follow_the_inverse_square_law(device: &Device) {
    let position = DVec3::new(3.0, 0.0, 4.0);
    let (full, off_axis) = (10.0 * 0.8 / 25.0, 0.8_f32.acos());
    let spot = |inner_angle, outer_angle, falloff| {
        LightKind::Spot {
            position,
            direction: DVec3::NEG_Z,
            intensity: grey(10.0),
            range: f32::INFINITY,
            inner_angle,
            outer_angle,
            falloff,
        }
        .into()
    };
    let ramp = (0.8 - 0.9_f32.cos()) / (0.4_f32.cos() - 0.9_f32.cos());
    for (name, light, share) in [
        ("point", point(position, f32::INFINITY), 1.0),
        ("point with a range", point(position, 10.0), 1.0 - 0.5_f32.powi(4)),
        ("within a spot", spot(0.7, 0.9, SpotFalloff::Angle), 1.0),
        ("beside a spot", spot(0.4, 0.6, SpotFalloff::Angle), 0.0),
        ("Mitsuba's spot", spot(0.4, 0.9, SpotFalloff::Angle), (0.9 - off_axis) / 0.5),
        ("glTF's spot", spot(0.4, 0.9, SpotFalloff::CosineSquared), ramp * ramp),
    ] {
        assert_irradiance(device, &Scene { lights: vec![light], ..floor() }, full * share, name);
    }
}

fn suns_give_their_irradiance(device: &Device) {
    let sun = |angle| {
        LightKind::Sun { direction: DVec3::new(0.6, 0.0, -0.8), irradiance: grey(3.0), angle }
            .into()
    };
    for angle in [0.0, 2e-4, 0.005, 0.5] {
        let scene = Scene { lights: vec![sun(angle)], ..floor() };
        assert_irradiance(device, &scene, 3.0 * 0.8, &format!("a sun of {angle} rad"));
    }
    let lights = vec![sun(0.0), sun(0.3), point(DVec3::Z * 2.0, f32::INFINITY)];
    assert_irradiance(device, &Scene { lights, ..floor().in_furnace() }, 4.8 + 2.5 + PI, "all");
}

fn area_lights_give_their_form_factors(device: &Device) {
    let diagonal = 0.5_f32.sqrt();
    for (name, shape, transform, expected) in [
        ("sphere", Shape::Sphere, placed([3.0, 0.0, 4.0], 2.0), PI * 4.0 / 25.0 * 0.8),
        ("tiny sphere", Shape::Sphere, placed([3.0, 0.0, 4.0], 1e-3), PI * 1e-6 / 25.0 * 0.8),
        ("disk", Shape::Disk, hung([0.0, 0.0, 2.0], 1.0), PI / 5.0),
        ("square", square(), hung([0.0, 0.0, 1.0], 1.0), 4.0 * diagonal * diagonal.atan()),
        ("the back of a square", square(), placed([0.0, 0.0, 1.0], 1.0), 0.0),
    ] {
        assert_irradiance(
            device,
            &floor().with(shape, emitter(Rgb::ONE), transform),
            expected,
            name,
        );
    }
}

fn the_last_ray_finds_light_in_and_outside_the_tree(device: &Device) {
    let (diagonal, above) = (0.5_f32.sqrt(), hung([0.0, 0.0, 1.0], 1.0));
    let unlit = Material::new(Surface::Unlit { color: Rgb::ONE.into() });
    for (name, glowing) in [("a light", emitter(Rgb::ONE)), ("an unlit surface", unlit)] {
        let beneath = placed([0.0, 0.0, -1.0], 0.1);
        let mut scene =
            floor().with(square(), glowing, above).with(Shape::Sphere, emitter(Rgb::ONE), beneath);
        scene.settings.max_depth = 2;
        let expected = RUST * 4.0 * diagonal * diagonal.atan() / PI;
        assert_near(scene.picture(device, 256).mean(), expected, 0.005, name);
    }
}

fn hundreds_of_lights_add_up(device: &Device) {
    let (mut scene, mut expected) = (floor(), 0.0);
    let mut random = fastrand::Rng::with_seed(8);
    for index in 0..400 {
        let position = DVec3::from([(); 3].map(|()| random.f64() * 20.0 - 10.0));
        // Spheres this small hide next to nothing of each other.
        let radius = 0.01;
        if index % 2 == 0 {
            scene.lights.push(point(position, f32::INFINITY));
        } else {
            let lamp = emitter(grey(10.0 / (PI * radius * radius)));
            scene = scene.with(Shape::Sphere, lamp, placed(position.into(), radius.into()));
        }
        expected += 10.0 * position.z.max(0.0) / position.length().powi(3);
    }
    assert_irradiance(device, &scene, expected as f32, "400 lights");
}

fn a_sun_of_one_texel_converges(device: &Device) {
    let (width, height, column, row, sun, sky) = (512, 256, 220, 90, 1e5, 0.1);
    let mut texels = vec![[sky; 4]; (width * height) as usize];
    texels[(row * width + column) as usize] = [sky + sun; 4];
    let map = Arc::new(Image { width, height, texels: Texels::Floats(texels) });
    let scene = Scene { environment: Some(Environment::new(Rgb::ONE, Some(map))), ..floor() };
    let (around, down) =
        (TAU * (column as f32 + 0.5) / width as f32, PI * (row as f32 + 0.5) / height as f32);
    let direction = Vec3::new(around.sin() * down.sin(), down.cos(), -around.cos() * down.sin());
    let solid_angle = TAU / width as f32 * PI / height as f32 * down.sin();
    let expected = RUST * (sun * solid_angle * direction.z / PI + sky);
    let picture = scene.picture(device, 64);
    assert_near(picture.mean(), expected, 0.005, "the mean");
    for pixel in picture.pixels {
        assert_near(pixel.truncate(), expected, 0.05, "a pixel");
    }
}
