//! Light that reaches a floor through panes, bulbs and lenses.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3};

use super::stage::{
    assert_near, cube, diffuse, emitter, grey, hung, parallel_view, placed, square,
};
use super::swatches::{RUST, glass, pbr};
use crate::scene::{LightKind, Material, Pbr, Rgb, Scene, Shape, Surface};
use crate::{Device, GlassShadows, Light};

on_every_backend!(
    every_kind_of_light_passes_every_kind_of_pane,
    passing_thin_glass_changes_only_the_noise,
    a_pane_absorbs_along_the_refracted_way,
    light_passes_volumes_that_touch,
    a_lamp_in_a_bulb_keeps_its_light,
    a_lens_keeps_its_caustic,
    the_setting_chooses_which_glass_is_passed,
);

/// A floor, seen from below any glass, so dark that no light returns from above it.
fn floor() -> Scene {
    Scene::seen_by(parallel_view([0.0, 0.0, 0.5], 0.01)).with(
        square(),
        diffuse(grey(0.01)),
        placed([0.0; 3], 50.0),
    )
}

fn lit_by(light: Light) -> Scene {
    Scene { lights: vec![light], ..floor() }
}

fn sun(diameter: f32) -> Light {
    Light::sun([0.0, 0.0, -1.0], [PI; 3], diameter).unwrap()
}

fn sheet(tint: Rgb) -> Material {
    let (reflectance, transmittance) = (Rgb::ONE.into(), tint.into());
    Material::new(Surface::ThinDielectric { eta: 1.5, reflectance, transmittance })
}

fn gltf_glass(tint: Rgb, volume: bool) -> Material {
    let (transmission, roughness) = (1.0.into(), 0.0.into());
    Material::new(pbr(Pbr {
        base_color: tint.into(),
        transmission,
        roughness,
        volume,
        ..Pbr::default()
    }))
}

/// A slab of this thickness at height 1.
fn slab(thickness: f64) -> DAffine3 {
    placed([0.0, 0.0, 1.0], 1.0) * DAffine3::from_scale(DVec3::new(20.0, 20.0, thickness / 2.0))
}

/// The share of the floor's light that is left with the glass.
fn share(device: &Device, open: &Scene, glazed: &Scene, samples: u32) -> Rgb {
    glazed.picture(device, samples).mean() / open.picture(device, samples).mean()
}

fn every_kind_of_light_passes_every_kind_of_pane(device: &Device) {
    let (above, down) = ([0.0, 0.0, 9.0], [0.0, 0.0, -1.0]);
    let lights = [
        ("a sharp sun", lit_by(sun(0.0))),
        ("the sun", lit_by(sun(0.53))),
        ("a point", lit_by(Light::point(above, [9.0; 3]).unwrap())),
        ("a spot", lit_by(Light::spot(above, down, [9.0; 3], [20.0, 30.0]).unwrap())),
        ("a lamp", lit_by(Light::disk(above, down, 0.5, [9.0; 3]).unwrap())),
        ("an emitter", floor().with(square(), emitter(Rgb::ONE), hung(above, 0.1))),
    ];
    let flat = placed([0.0, 0.0, 1.0], 20.0);
    // Each face reflects 4%.
    let panes = [
        ("thin", square(), sheet(RUST), flat, RUST * 0.96 / 1.04),
        ("glTF", square(), gltf_glass(RUST, false), flat, RUST * 0.96),
        ("solid", cube(), Material::new(glass(1.5, None)), slab(0.01), grey(0.96 * 0.96)),
        ("a glTF volume", cube(), gltf_glass(RUST, true), slab(0.01), RUST * RUST * 0.96 * 0.96),
    ];
    for (light, open) in &lights {
        for (pane, shape, material, transform, expected) in panes.clone() {
            let glazed = open.clone().with(shape, material, transform);
            // So few samples would never find these lights by chance.
            assert_near(
                share(device, open, &glazed, 4),
                expected,
                0.01,
                &format!("{light}, {pane}"),
            );
        }
    }
    let (open, expected) = (&lights[1].1, RUST * RUST * (0.96_f32 / 1.04).powi(2));
    let twice = (open.clone().with(square(), sheet(RUST), flat)).with(
        square(),
        sheet(RUST),
        placed([0.0, 0.0, 2.0], 20.0),
    );
    assert_near(share(device, open, &twice.clone().instanced(), 4), expected, 0.01, "two panes");
    let covered = twice.with(square(), diffuse(Rgb::ZERO), placed([0.0, 0.0, 3.0], 60.0));
    assert_eq!(covered.picture(device, 4).mean(), Rgb::ZERO, "a roof beyond the panes");
}

/// Large lights are found by both kinds of ray, whose weights must add up to one.
fn passing_thin_glass_changes_only_the_noise(device: &Device) {
    let pale = || Scene { materials: vec![diffuse(grey(0.8))].into(), ..floor() };
    let lights = [
        ("the sky", pale().in_furnace()),
        ("a ceiling", pale().with(square(), emitter(Rgb::ONE), hung([0.0, 0.0, 2.0], 2.0))),
    ];
    let flat = placed([0.0, 0.0, 1.0], 40.0);
    for (light, open) in lights {
        for depth in [2, 3, 8] {
            for (shape, material, transform) in [
                (square(), sheet(RUST), flat),
                (square(), gltf_glass(RUST, false), flat),
                (cube(), Material::new(glass(1.5, None)), slab(0.01)),
            ] {
                let mut glazed = open.clone().with(shape, material, transform);
                glazed.settings.max_depth = depth;
                let passed = glazed.picture(device, 256).mean();
                glazed.settings.glass_shadows = GlassShadows::Opaque;
                let found = glazed.picture(device, 256).mean();
                assert_near(passed, found, 0.015, &format!("{light}, depth {depth}"));
            }
        }
    }
}

fn a_pane_absorbs_along_the_refracted_way(device: &Device) {
    // At 60° each face reflects 8.92%, and light runs through the glass at 35.26°.
    let slant = DVec3::new(3.0_f64.sqrt(), 0.0, -1.0).normalize();
    let open = lit_by(LightKind::Sun { direction: slant, irradiance: Rgb::ONE, angle: 0.0 }.into());
    let tinted =
        Material { absorption: Material::absorption(RUST, 0.2), ..Material::new(glass(1.5, None)) };
    let glazed = open.clone().with(cube(), tinted, slab(0.2));
    let expected = RUST.powf(1.5_f32.sqrt()) * (1.0 - 0.0892_f32).powi(2);
    assert_near(share(device, &open, &glazed, 4), expected, 0.005, "a tinted pane");
}

fn light_passes_volumes_that_touch(device: &Device) {
    // Water lies on the half of the pane with x > 0, so neighbouring rays meet different faces.
    let open = lit_by(sun(0.0));
    let pool = DAffine3::from_translation(DVec3::new(20.0, 0.0, 0.25)) * slab(0.25);
    let glazed = (open.clone().with(cube(), Material::new(glass(1.5, None)), slab(0.25))).with(
        cube(),
        Material::new(glass(1.25, None)),
        pool,
    );
    let (dry, wet) = (0.96 * 0.96, 0.96 * (1.0 - 1.0 / 121.0) * (1.0 - 1.0 / 81.0));
    assert_near(share(device, &open, &glazed, 4), grey((dry + wet) / 2.0), 0.002, "a wet pane");
}

fn a_lamp_in_a_bulb_keeps_its_light(device: &Device) {
    let (middle, solid) = ([0.3, 0.0, 2.0], || Material::new(glass(1.5, None)));
    for position in [middle, [0.45, 0.1, 2.05]] {
        let open = lit_by(Light::point(position, [9.0; 3]).unwrap());
        let bulb = |material| open.clone().with(Shape::Sphere, material, placed(middle, 0.5));
        let hollow = bulb(solid()).with(Shape::Sphere, solid(), placed(middle, 0.47)).flipped();
        for (name, glazed) in
            [("thin", bulb(sheet(Rgb::ONE))), ("solid", bulb(solid())), ("hollow", hollow)]
        {
            let found = share(device, &open, &glazed, 4).x;
            assert!((0.9..0.97).contains(&found), "a {name} bulb passes {found}");
        }
    }
}

fn a_lens_keeps_its_caustic(device: &Device) {
    // The ball focuses the sun on the floor, and the view takes in the ball's whole shadow.
    let mut lens = Scene { camera: parallel_view([0.0, 0.0, 0.2], 2.0), ..lit_by(sun(20.0)) }.with(
        Shape::Sphere,
        Material::new(glass(1.5, None)),
        placed([0.0, 0.0, 1.4], 1.0),
    );
    let passed = lens.picture(device, 2048);
    lens.settings.glass_shadows = GlassShadows::Opaque;
    let found = lens.picture(device, 2048);
    let centre = |pixels: &[glam::Vec4]| {
        [119, 120, 135, 136].map(|at| pixels[at].x).iter().sum::<f32>() / 4.0
    };
    assert!(centre(&found.pixels) > 8.0 * 0.01, "there is no caustic to keep");
    assert_near(grey(centre(&passed.pixels)), grey(centre(&found.pixels)), 0.05, "the caustic");
    assert_near(passed.mean(), found.mean(), 0.02, "the shadow");
}

fn the_setting_chooses_which_glass_is_passed(device: &Device) {
    let open = lit_by(sun(0.0));
    let thin = open.clone().with(square(), sheet(Rgb::ONE), placed([0.0, 0.0, 1.0], 20.0));
    let solid = open.with(cube(), Material::new(glass(1.5, None)), slab(0.01));
    for (glass_shadows, expected) in [
        (GlassShadows::Opaque, [false, false]),
        (GlassShadows::Exact, [true, false]),
        (GlassShadows::Approximate, [true, true]),
    ] {
        let lit = [&thin, &solid].map(|scene| {
            let mut scene = scene.clone();
            scene.settings.glass_shadows = glass_shadows;
            scene.picture(device, 1).mean().x > 0.0
        });
        assert_eq!(lit, expected, "{glass_shadows:?}");
    }
}
