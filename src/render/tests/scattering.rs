//! Homogeneous media: their boundaries, their light, and what they do to a lamp's.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::media::{backlit, layer};
use super::stage::{
    assert_near, cube, diffuse, emitter, grey, hung, parallel_view, placed, square,
};
use super::swatches::{RUST, glass};
use crate::scene::{Material, Medium, Rgb, Scene, Shape, Surface};
use crate::{Aov, Device, Light, Limits, Renderer, Settings};

on_every_backend!(
    a_white_medium_vanishes_in_a_furnace,
    a_boundary_costs_no_depth_and_blocks_no_light,
    a_glowing_slab_gives_its_closed_form,
    single_scattering_matches_its_integral,
    lamps_light_fog_as_emitters_do,
    media_nest_and_may_hold_the_camera,
    named_sides_need_no_closed_surface,
    only_a_literal_scene_counts_every_collision,
    a_medium_covers_the_background_and_guides_the_denoiser,
);

pub const TINTED: Rgb = Rgb::new(0.4, 1.0, 2.5);

pub fn fog(extinction: Rgb, albedo: Rgb) -> Medium {
    Medium { extinction, albedo, ..Medium::default() }
}

pub fn bare(medium: Medium) -> Material {
    Material::new(Surface::Boundary).with_interior(medium)
}

pub fn beer(depth: Rgb) -> Rgb {
    (-depth).exp()
}

fn a_white_medium_vanishes_in_a_furnace(device: &Device) {
    let white = |anisotropy| Medium { anisotropy, ..fog(TINTED * 2.0, Rgb::ONE) };
    let in_glass = Material::new(glass(1.3, None)).with_interior(white(0.5));
    let cases =
        [("isotropic", bare(white(0.0))), ("backward", bare(white(-0.8))), ("in glass", in_glass)];
    for (name, material) in cases {
        let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.4)).in_furnace();
        let scene = scene.with(Shape::Sphere, material, DAffine3::IDENTITY);
        assert_near(scene.picture(device, 256).mean(), Rgb::ONE, 0.012, name);
    }
}

fn a_boundary_costs_no_depth_and_blocks_no_light(device: &Device) {
    let ink = || bare(fog(TINTED, Rgb::ZERO));
    let mut scene = backlit(5.0, 0.1).with(cube(), ink(), layer(0.0, 0.5, 1.0));
    scene = scene.with(cube(), ink(), layer(1.0, 1.25, 1.0));
    scene.settings.max_depth = 1;
    assert_near(scene.picture(device, 1).mean(), beer(TINTED * 0.75), 1e-3, "the camera's ray");

    let lights = vec![Light::point([0.0, 0.0, 4.0], [16.0 * PI as f32; 3]).unwrap()];
    let mut scene = Scene { lights, ..Scene::seen_by(parallel_view([0.0, 0.0, 0.5], 0.01)) }
        .with(square(), diffuse(Rgb::ONE), DAffine3::IDENTITY)
        .with(Shape::Sphere, ink(), placed([0.0, 0.0, 2.0], 0.25));
    scene.settings.max_depth = 2;
    scene.settings.glass_shadows = crate::GlassShadows::Opaque;
    assert_near(scene.picture(device, 1).mean(), beer(TINTED * 0.5), 2e-3, "a shadow ray");
}

fn a_glowing_slab_gives_its_closed_form(device: &Device) {
    let flame = Medium { emission: RUST, ..fog(TINTED, Rgb::ZERO) };
    let scene = backlit(5.0, 0.1).with(cube(), bare(flame), layer(0.0, 1.5, 1.0));
    let left = beer(TINTED * 1.5);
    assert_near(
        scene.picture(device, 1).mean(),
        left + RUST / TINTED * (1.0 - left),
        1e-3,
        "a slab",
    );

    // Deep within a medium, what it emits and what it absorbs are in balance.
    let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 0.1));
    scene.set_medium(Medium { emission: RUST, ..fog(TINTED, grey(0.6)) });
    assert_near(
        scene.picture(device, 128).mean(),
        RUST / (TINTED * 0.4),
        0.01,
        "an endless medium",
    );
}

/// The light that is scattered once into the ray from z = 5 down the axis, by the midpoint rule.
/// `intensity` is the light's towards a direction.
fn integrated(medium: &Medium, light: DVec3, intensity: impl Fn(DVec3) -> f64) -> Rgb {
    const STEP: f64 = 0.001;
    let g = f64::from(medium.anisotropy);
    let at = |index: u32| {
        let distance = (f64::from(index) + 0.5) * STEP;
        let to_light = light - DVec3::Z * (5.0 - distance);
        let phase =
            (1.0 - g * g) / (4.0 * PI * (1.0 + g * g + 2.0 * g * to_light.normalize().z).powf(1.5));
        let arriving = intensity(-to_light.normalize()) / to_light.length_squared();
        beer(medium.extinction * (distance + to_light.length()) as f32).as_dvec3()
            * (phase * arriving)
    };
    ((0..40_000).map(at).sum::<DVec3>() * STEP).as_vec3() * medium.extinction * medium.albedo
}

fn single_scattering_matches_its_integral(device: &Device) {
    let medium = Medium { anisotropy: 0.4, ..fog(TINTED * 0.2, RUST) };
    let (near, far) = (DVec3::new(0.05, 0.0, 3.0), DVec3::new(1.0, 1.0, -1.0));
    let point = |position: DVec3| Light::point(position.into(), [1.0; 3]).unwrap();
    let of_point = |position| integrated(&medium, position, |_| 1.0);
    let spot = |aim: DVec3| {
        let light = Light::spot(far.into(), aim.into(), [1.0; 3], [19.99, 20.01]).unwrap();
        let within = |way: DVec3| f64::from(way.angle_between(aim) < 20_f64.to_radians());
        (vec![light], integrated(&medium, far, within))
    };
    let cases = [
        ("a point beside the ray", (vec![point(near)], of_point(near))),
        ("two points", (vec![point(near), point(far)], of_point(near) + of_point(far))),
        ("many points", (vec![point(far); 9], of_point(far) * 9.0)),
        ("a spot across the ray", spot(DVec3::new(-1.0, -1.0, 0.5))),
        ("a spot towards the camera", spot(DVec3::new(-0.2, -0.2, 1.0))),
        ("a spot away from it", spot(DVec3::new(-0.2, -0.2, -1.0))),
    ];
    for (name, (lights, expected)) in cases {
        let mut scene = Scene { lights, ..Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1e-4)) };
        scene.set_medium(medium.clone());
        scene.settings.max_depth = 2;
        // So few samples are enough only if they go where the light is.
        assert_near(scene.picture(device, 64).mean(), expected, 0.015, name);
    }
}

/// Paths pass lamps and end on emitters, so this checks both against their shadow rays.
fn lamps_light_fog_as_emitters_do(device: &Device) {
    let foggy = |lights| {
        let mut scene = Scene { lights, ..Scene::seen_by(parallel_view([0.0, 0.0, 1.0], 2.0)) };
        scene.set_medium(Medium { anisotropy: -0.5, ..fog(TINTED * 0.5, grey(0.8)) });
        scene.settings.max_depth = 2;
        scene
    };
    let places = [[0.0, 0.0, 1.5], [3.0, 0.0, 1.5]];
    let lamp = |place| Light::rectangle(place, [0.0, 0.0, -1.0], [2.0; 2], [4.0 * PI as f32; 3]);
    let lamps = foggy(places.map(|place| lamp(place).unwrap()).into());
    let with_emitter =
        |scene: Scene, place| scene.with(square(), emitter(Rgb::ONE), hung(place, 1.0));
    let emitters = places.into_iter().fold(foggy(Vec::new()), with_emitter);
    lamps.picture(device, 256).assert_like(&emitters.picture(device, 256), "lamps in fog");
}

fn media_nest_and_may_hold_the_camera(device: &Device) {
    let ink = |extinction| fog(extinction, Rgb::ZERO);
    let mut scene = backlit(5.0, 0.1)
        .with(cube(), bare(ink(TINTED * 0.1)), layer(0.0, 7.0, 2.0))
        .with(Shape::Sphere, bare(ink(grey(1.0))), placed([0.0, 0.0, 3.0], 0.5))
        // This solid is larger than the fog's box and reaches into it, and still displaces it.
        .with(cube(), Material::new(glass(1.0, None)), layer(-4.0, 1.0, 9.0));
    scene.camera = parallel_view([0.0, 0.0, 5.0], 1e-3);
    scene.set_medium(ink(RUST * 0.1));
    let expected = beer(TINTED * 0.1 * 3.0 + 1.0 + RUST * 0.1 * 5.0);
    assert_near(scene.picture(device, 1).mean(), expected, 2e-3, "nested media");
}

fn named_sides_need_no_closed_surface(device: &Device) {
    let [above, below] = [TINTED, RUST].map(|it| Some(Arc::new(fog(it * 0.1, Rgb::ZERO))));
    let sheet = |inside, outside| Material::new(Surface::Boundary).between(inside, outside);
    for literal in [false, true] {
        let mut scene = backlit(5.0, 0.1)
            .with(square(), sheet(None, above.clone()), placed([0.0, 0.0, 3.0], 1.0))
            .with(square(), sheet(None, below.clone()), hung([0.0, 0.0, -5.0], 1.0));
        (scene.medium, scene.settings.literal) = (above.clone(), literal);
        let expected = beer(TINTED * 0.2 + RUST * 0.4);
        assert_near(scene.picture(device, 1).mean(), expected, 1e-3, "two sheets");
    }
}

fn only_a_literal_scene_counts_every_collision(device: &Device) {
    let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.0)).in_furnace();
    scene = scene.with(cube(), bare(fog(grey(10.0), Rgb::ONE)), DAffine3::IDENTITY);
    scene.settings.max_depth = 3;
    assert_near(scene.picture(device, 64).mean(), Rgb::ONE, 0.02, "a run of collisions");
    // Of light that falls straight on a half-space, (1 - ln 2) / 2 comes back after one collision.
    (scene.settings.literal, scene.settings.max_depth) = (true, 2);
    assert_near(scene.picture(device, 256).mean(), grey(0.1534), 0.02, "one collision");
    scene.settings.max_depth = 3;
    assert!((0.2..0.3).contains(&scene.picture(device, 16).mean().x));
}

fn a_medium_covers_the_background_and_guides_the_denoiser(device: &Device) {
    let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.0)).in_furnace();
    scene = scene.with(cube(), bare(fog(grey(0.5), grey(0.5))), DAffine3::IDENTITY);
    scene.settings.transparent = true;
    let alpha = scene.picture(device, 256).mean_with_alpha().w;
    assert!((alpha - (1.0 - (-1.0_f32).exp())).abs() < 0.01, "{alpha}");

    let scene = backlit(5.0, 1.0).with(cube(), bare(fog(grey(400.0), RUST)), DAffine3::IDENTITY);
    let settings = Settings { limits: Limits::uniform(16), ..scene.settings() };
    let mut renderer = Renderer::new(device, &scene, &settings).unwrap();
    renderer.render().unwrap();
    let aovs = [Aov::Albedo, Aov::Normal, Aov::Depth, Aov::HitDepth];
    let frame = renderer.capture(crate::Capture::default().with_aovs(&aovs)).unwrap();
    let first = |aov| frame.aov(aov).unwrap().to_vec().unwrap();
    assert_near(Rgb::from_slice(&first(Aov::Albedo)), RUST, 0.01, "the albedo");
    assert_near(Rgb::from_slice(&first(Aov::Normal)), Rgb::Z, 0.01, "the normal");
    let depths = Rgb::new(first(Aov::Depth)[0], first(Aov::HitDepth)[0], 0.0);
    assert_near(depths, Rgb::new(4.0, 14.0, 0.0), 0.002, "the depths");
}
