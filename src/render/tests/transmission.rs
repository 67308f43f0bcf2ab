//! Diffuse transmission and dispersion.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};

use super::sampling::Directions;
use super::stage::{
    askew, assert_near, assert_no_faults, cube, emitter, flat_texture, grey, parallel_view, placed,
    square,
};
use super::swatches::{RUST, facets, glass, material_swatches, pbr, view};
use crate::scene::Distribution::Ggx;
use crate::scene::{Channel, Color, Material, Pbr, Rgb, Scalar, Scene, Shape, Surface};
use crate::{Aov, Capture, Device, Light, Limits, Renderer, Settings};

on_cpu_and_cuda!(new_lobes_follow_their_density, white_lobes_keep_their_energy);
on_every_backend!(
    a_leaf_is_lit_from_both_sides,
    translucent_and_dispersive_balls_vanish,
    a_wedge_parts_colours_by_its_abbe_number,
    dispersion_leaves_reflections_and_guides_clean,
);

fn leaf(roughness: f32) -> Pbr {
    Pbr { roughness: roughness.into(), diffuse_transmission: 0.6.into(), ..Pbr::default() }
}

fn dispersive(surface: Surface) -> Material {
    Material { dispersion: 2.0, ..Material::new(surface) }
}

fn gltf_glass(roughness: f32) -> Pbr {
    Pbr { transmission: 1.0.into(), volume: true, roughness: roughness.into(), ..Pbr::default() }
}

fn whites(roughness: f32) -> Vec<(&'static str, Material)> {
    let frosted = Pbr { transmission: 0.4.into(), ..leaf(roughness) };
    vec![
        ("leaf", Material::new(pbr(leaf(roughness)))),
        ("coated leaf", Material::new(pbr(Pbr { clearcoat: 1.0.into(), ..leaf(roughness) }))),
        ("frosted wall", Material::new(pbr(frosted.clone()))),
        ("frosted volume", Material::new(pbr(Pbr { volume: true, ..frosted }))),
        ("flint", dispersive(pbr(gltf_glass(roughness)))),
    ]
}

fn new_lobes_follow_their_density(device: &Device) {
    let green = Pbr {
        base_color: RUST.into(),
        diffuse_transmission_color: Rgb::new(0.1, 0.9, 0.0).into(),
        ..leaf(0.0)
    };
    let mut all = whites(0.5);
    all.push(("green leaf", Material::new(pbr(green))));
    all.push(("plain flint", dispersive(glass(1.6, facets(Ggx, 0.3, 0.3)))));
    let probe = material_swatches(device, all.iter().map(|(_, material)| material.clone()));
    let cases = (0..all.len()).flat_map(|index| [0.8, 0.1, -0.7].map(|cosine| (index, cosine)));
    assert_no_faults(cases.filter_map(|(index, cosine)| {
        let fault = Directions::of_bsdf(&probe, index, view(cosine)).check().err()?;
        Some(format!("{} at cosine {cosine}: {fault}", all[index].0))
    }));
}

fn white_lobes_keep_their_energy(device: &Device) {
    let all = [0.0, 0.1, 0.4, 1.0].map(whites).concat();
    let probe = material_swatches(device, all.iter().map(|(_, material)| material.clone()));
    let cosines = [1.0, 0.6, 0.1, -1.0, -0.75, -0.3];
    let cases = (0..all.len()).flat_map(|index| cosines.map(|cosine| (index, cosine)));
    assert_no_faults(cases.filter_map(|(index, cosine)| {
        let energy = Directions::of_bsdf(&probe, index, view(cosine)).energy(4096);
        // Lost energy is restored for the middle of the spectrum, and the probe has any wavelength.
        let tolerance = if all[index].1.dispersion > 0.0 { 0.07 } else { 0.025 };
        let is_kept = energy.abs_diff_eq(Rgb::ONE, tolerance);
        (!is_kept).then(|| format!("{} ({index}) at cosine {cosine}: {energy}", all[index].0))
    }));
}

/// No ray can hit these lights, so all that is seen comes from sampling them.
fn a_leaf_is_lit_from_both_sides(device: &Device) {
    let green = Rgb::new(0.2, 0.9, 0.1);
    let share = (flat_texture([0.0, 0.5, 0.0]), Channel::Green);
    let material = Material::new(pbr(Pbr {
        base_color: RUST.into(),
        specular: 0.0.into(),
        diffuse_transmission: Scalar { factor: 0.5, offset: 0.0, texture: Some(share) },
        diffuse_transmission_color: Color {
            factor: grey(0.5),
            texture: Some(flat_texture(green.into())),
        },
        ..Pbr::default()
    }));
    let (reflected, transmitted) = (RUST * 0.75, green * 0.5 * 0.25);
    let bulbs = |z: f64| vec![Light::point([0.0, 0.0, z], [2.0 * PI; 3]).unwrap(); 2];
    for (name, lights, expected) in [
        (
            "a sun behind",
            vec![Light::sun([0.0, 0.6, 0.8], [PI; 3], 0.0).unwrap()],
            transmitted * 0.8,
        ),
        ("bulbs behind", bulbs(-2.0), transmitted),
        ("bulbs in front", bulbs(2.0), reflected),
    ] {
        let scene = Scene { lights, ..Scene::seen_by(parallel_view([0.0, 0.0, 1.0], 0.01)) };
        let scene = scene.with(square(), material.clone(), DAffine3::IDENTITY);
        assert_near(scene.picture(device, 16).mean(), expected, 0.005, name);
    }
}

fn translucent_and_dispersive_balls_vanish(device: &Device) {
    let plain = ("plain flint", dispersive(glass(1.6, None)));
    for (name, material) in [whites(0.0), whites(0.4), vec![plain]].concat() {
        for shape in [Shape::Sphere, cube()] {
            let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.4)).in_furnace();
            let found = scene.with(shape, material.clone(), askew()).picture(device, 64).mean();
            assert_near(found, Rgb::ONE, 0.02, name);
        }
    }
}

/// Rays enter a wedge head-on, leave it 20° off the normal, and meet the edge of a light. Where each
/// channel sees that edge tells the index of refraction for its colour.
fn a_wedge_parts_colours_by_its_abbe_number(device: &Device) {
    let (apex, distance, width) = (20_f64.to_radians(), 1000.0, 40.0);
    let landing = |index: f64| ((index * apex.sin()).asin() - apex).tan() * distance;
    for surface in [glass(1.5, None), pbr(gltf_glass(0.0))] {
        let flint = Material { dispersion: 1.0, ..Material::new(surface) };
        let exit = placed([0.0, 0.0, -10.0], 25.0) * DAffine3::from_rotation_y(apex);
        let edge = DVec3::new(landing(1.5), 0.0, -10.0 - distance);
        let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], width))
            .with(square(), flint.clone(), placed([0.0; 3], 25.0))
            .with(square(), flint, exit)
            .flipped()
            .with(square(), emitter(Rgb::ONE), placed((edge + DVec3::X * 100.0).into(), 100.0));
        scene.settings.max_depth = 3;
        let picture = scene.picture(device, 256);
        let lit = picture.pixels.iter().skip(15).step_by(16).sum::<glam::Vec4>().truncate() / 16.0;
        let shifts = (picture.mean() / lit - 0.5) * width as f32;
        // The middles of the channels are at about 610, 540 and 455 nm.
        let index = |nanometres: f64| 1.5 + 0.5 / 20.0 * (523_655.0 / nanometres.powi(2) - 1.5168);
        let expected = [610.0, 540.0, 455.0].map(|it| (landing(index(it)) - edge.x) as f32);
        assert!(shifts.abs_diff_eq(Vec3::from(expected), 1.2), "{shifts} for {expected:?}");
    }
}

fn dispersion_leaves_reflections_and_guides_clean(device: &Device) {
    let pane = || Scene::seen_by(parallel_view([0.0, 0.0, 1.0], 0.5));
    let flint = || dispersive(pbr(gltf_glass(0.0)));
    let mirrored = pane().with(square(), flint(), DAffine3::IDENTITY).with(
        square(),
        emitter(Rgb::ONE),
        super::stage::hung([0.0, 0.0, 2.0], 1.0),
    );
    let picture = mirrored.picture(device, 16);
    assert!(picture.mean().x > 0.02);
    assert!(picture.pixels.iter().all(|pixel| pixel.x == pixel.y && pixel.y == pixel.z));

    let scene = pane().with(cube(), flint(), placed([0.0; 3], 0.5)).in_furnace();
    let settings = Settings { limits: Limits::uniform(1), ..scene.settings() };
    let mut renderer = Renderer::new(device, &scene, &settings).unwrap();
    renderer.render().unwrap();
    let frame = renderer.capture(Capture { aovs: true, ..Capture::default() }).unwrap();
    let albedo = frame.aov(Aov::Albedo).unwrap().to_vec().unwrap();
    assert!(albedo.iter().all(|&channel| channel > 0.9), "{albedo:?}");
}
