//! Every light samples what a ray finds of it, and gives the light that it should.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::chi_square::{self, Tally, even_pairs, random_pairs, unflatten};
use super::sampling::Directions;
use super::stage::{
    askew, assert_near, assert_no_faults, emitter, grey, hung, placed, shape, square, square_mesh,
};
use crate::Device;
use crate::abi::{self, ProbeQuestion};
use crate::device::Probe;
use crate::scene::{
    Color, Environment, Image, Light, LightKind, Material, Mesh, Pattern, Rgb, RowPlacement, Scene,
    Shape, SpotFalloff, Texels, Texture,
};

on_cpu_and_cuda!(
    distant_lights_follow_their_density,
    surface_lights_follow_their_density,
    a_near_parallelogram_is_sampled_where_it_lights_most,
    a_mix_of_lights_follows_its_density,
    lights_fill_their_known_solid_angles,
    the_tree_picks_lights_as_often_as_it_says,
);

/// Checks the sampling, and that it finds all the light that an even sweep of rays does.
fn check(device: &Device, scenes: Vec<(&str, Scene)>, normal: Vec3) {
    let sweep: Vec<Vec3> = even_pairs(1 << 16).iter().map(|u| unflatten(u.as_dvec2())).collect();
    assert_no_faults(scenes.iter().filter_map(|(name, scene)| {
        let probe = Probe::new(device, scene).unwrap();
        let lights = Directions::of_lights(&probe, Vec3::ZERO, normal);
        let facing = |wi: Vec3| if normal == Vec3::ZERO { 1.0 } else { normal.dot(wi).max(0.0) };
        let swept = lights.evaluate(sweep.iter().copied());
        let swept: Rgb = swept.iter().zip(&sweep).map(|(at, &wi)| at.value * facing(wi)).sum();
        let sampled = lights.sample(&even_pairs(sweep.len()));
        let sampled: Rgb = sampled.iter().map(|sample| sample.weight * facing(sample.wi)).sum();
        assert_near(sampled, swept * 4.0 * PI, 0.02, name);
        let has_shapes = !scene.instances.is_empty();
        let lights = if has_shapes { lights.without_peaks() } else { lights };
        Some(format!("{name}: {}", lights.check().err()?))
    }));
}

fn mapped(width: u32, height: u32, rows: RowPlacement) -> Scene {
    let mut random = fastrand::Rng::with_seed(5);
    // Mostly dim or black, with a few bright texels.
    let mut texel = || {
        let brightness = (random.f32().powi(8) * 30.0 - 0.01).max(0.0);
        [brightness, brightness * random.f32(), brightness * random.f32(), 1.0]
    };
    let mut texels: Vec<_> = (0..width * height).map(|_| texel()).collect();
    texels[0] = [5.0; 4];
    let map = Arc::new(Image { width, height, texels: Texels::Floats(texels) });
    let rotation: DMat3 = askew().matrix3;
    let environment = Environment { rows, rotation, ..Environment::new(grey(2.0), Some(map)) };
    Scene { environment: Some(environment), ..Scene::default() }
}

fn sun(direction: DVec3, angle: f32) -> Light {
    LightKind::Sun { direction: direction.normalize(), irradiance: Rgb::new(3.0, 2.0, 1.0), angle }
        .into()
}

fn distant_lights_follow_their_density(device: &Device) {
    let suns = vec![sun(DVec3::new(1.0, 2.0, -3.0), 0.3), sun(DVec3::NEG_Y, 0.2)];
    let scenes = vec![
        ("centred rows", mapped(24, 12, RowPlacement::Centers)),
        ("rows at the poles", mapped(24, 13, RowPlacement::Poles)),
        ("a tiny map", mapped(3, 2, RowPlacement::Centers)),
        ("one texel", mapped(1, 1, RowPlacement::Poles)),
        ("constant", Scene::default().in_furnace()),
        ("suns", Scene { lights: suns, ..Scene::default() }),
    ];
    check(device, scenes, Vec3::ZERO);
    check(device, vec![("constant", Scene::default().in_furnace())], Vec3::new(0.6, 0.0, -0.8));
}

fn lamp() -> Material {
    emitter(Rgb::new(1.0, 2.0, 3.0))
}

fn surface_lights_follow_their_density(device: &Device) {
    let above = hung([0.3, 0.2, 1.5], 1.0) * askew();
    let stretched = above * DAffine3::from_scale(DVec3::new(1.2, 0.5, 0.8));
    let around = placed([0.2, 0.1, -0.3], 1.0);
    let one = |shape, material, transform| Scene::default().with(shape, material, transform);
    let triangle = || shape(Mesh { triangles: vec![[0, 1, 2]], ..square_mesh() });
    let both_sides = || Material { emits_both_sides: true, ..lamp() };
    let checker = Texture::new(Pattern::Checker([grey(0.1), Rgb::X]));
    let textured = || Material {
        emission: Color { factor: Rgb::ONE, texture: Some(checker.clone()) },
        ..lamp()
    };
    let scenes = vec![
        ("triangle", one(triangle(), lamp(), above)),
        ("parallelogram", one(square(), lamp(), stretched)),
        ("the back of a square", one(square(), both_sides(), above).flipped()),
        ("textured square", one(square(), textured(), above)),
        ("sphere", one(Shape::Sphere, lamp(), above)),
        ("textured sphere", one(Shape::Sphere, textured(), above)),
        ("ellipsoid", one(Shape::Sphere, lamp(), stretched)),
        ("inside a sphere", one(Shape::Sphere, lamp(), around).flipped()),
        ("disk", one(Shape::Disk, lamp(), stretched)),
        ("cylinder", one(Shape::Cylinder, both_sides(), stretched)),
    ];
    check(device, scenes, Vec3::ZERO);
}

fn a_near_parallelogram_is_sampled_where_it_lights_most(device: &Device) {
    let beside = hung([1.5, 0.2, 1.0], 1.0) * DAffine3::from_scale(DVec3::new(1.2, 0.5, 1.0));
    let scene = |transform| Scene::default().with(square(), lamp(), transform);
    let scenes = || vec![("beside", scene(beside)), ("askew", scene(beside * askew()))];
    check(device, scenes(), Vec3::Z);
    // Half of the light is below this surface's horizon.
    check(device, scenes(), Vec3::new(1.0, 0.0, -1.5).normalize());

    let probe = Probe::new(device, &scene(beside)).unwrap();
    let samples = Directions::of_lights(&probe, Vec3::ZERO, Vec3::Z).sample(&even_pairs(1024));
    let in_near_half = samples.iter().filter(|it| it.wi.x < 1.5 * it.wi.z).count();
    assert!(in_near_half > 680, "{in_near_half}");
}

/// Small lights of all shapes, turned every way, at a distance of 2 to 4.
fn with_many_lamps(mut scene: Scene, count: usize) -> Scene {
    let mut random = fastrand::Rng::with_seed(6);
    for (index, u) in even_pairs(count).into_iter().enumerate() {
        let position = unflatten(u.as_dvec2()).as_dvec3() * (2.0 + 2.0 * random.f64());
        let turn = DAffine3::from_rotation_x(random.f64() * 6.0)
            * DAffine3::from_rotation_y(random.f64() * 6.0);
        let shape = [square(), Shape::Sphere, Shape::Disk, Shape::Cylinder][index % 4].clone();
        scene = scene.with(
            shape,
            emitter(grey(1.0 + 9.0 * random.f32())),
            placed(position.into(), 0.5) * turn,
        );
    }
    scene
}

fn a_mix_of_lights_follows_its_density(device: &Device) {
    let scene = with_many_lamps(mapped(8, 4, RowPlacement::Centers), 24);
    for normal in [Vec3::ZERO, Vec3::new(0.6, 0.0, 0.8)] {
        check(device, vec![("a mix", scene.clone())], normal);
    }
}

fn lights_fill_their_known_solid_angles(device: &Device) {
    let one = |shape, height| {
        Scene::default().with(shape, emitter(Rgb::ONE), hung([0.0, 0.0, height], 1.0))
    };
    for (name, scene, expected) in [
        ("one face of a cube", one(square(), 1.0), 4.0 * PI / 6.0),
        ("disk", one(Shape::Disk, 1.0), TAU * (1.0 - 0.5_f32.sqrt())),
        ("sphere", one(Shape::Sphere, 2.0), TAU * (1.0 - 0.75_f32.sqrt())),
        ("far sphere", one(Shape::Sphere, 1000.0), PI * 1e-6),
        ("tube", one(Shape::Cylinder, 0.5).flipped(), 4.0 * PI * 0.2_f32.sqrt()),
        ("constant", Scene::default().in_furnace(), 4.0 * PI),
    ] {
        let probe = Probe::new(device, &scene).unwrap();
        let found = Directions::of_lights(&probe, Vec3::ZERO, Vec3::ZERO).energy(4096);
        assert_near(found, grey(expected), 0.003, name);
    }
}

fn the_tree_picks_lights_as_often_as_it_says(device: &Device) {
    const SHAPES: usize = 1000;
    let mut scene = with_many_lamps(Scene::default(), SHAPES);
    for u in even_pairs(50) {
        let (position, intensity, range) =
            (unflatten(u.as_dvec2()).as_dvec3(), grey(2.0), f32::INFINITY);
        let (direction, falloff) = (askew().transform_vector3(position), SpotFalloff::Angle);
        scene.lights.push(LightKind::Point { position: position * 3.0, intensity, range }.into());
        scene.lights.push(
            LightKind::Spot {
                position,
                direction,
                intensity,
                range,
                inner_angle: 0.3,
                outer_angle: 0.8,
                falloff,
            }
            .into(),
        );
    }
    let count = crate::prepare::Prepared::new(&scene).unwrap().lights.entries.len();
    let probe = Probe::new(device, &scene).unwrap();
    for (point, normal) in
        [(Vec3::ZERO, Vec3::ZERO), (Vec3::X * 3.0, Vec3::Y), (Vec3::Z * 9.0, -Vec3::Z)]
    {
        let question = |(index, u)| ProbeQuestion {
            point,
            normal,
            u,
            index: (index % count) as u32,
            ..Default::default()
        };
        let questions = random_pairs(1 << 16, 7).into_iter().enumerate().map(question);
        let answers = probe.ask(abi::PROBE_LIGHT_PICK, questions.collect()).unwrap();
        let claim =
            |answer: &abi::ProbeAnswer| Tally { observed: 0, probability: answer.density.into() };
        let mut tallies: Vec<_> = answers[..count].iter().map(claim).collect();
        for pick in answers.iter().filter(|pick| pick.pdf > 0.0) {
            let tally = &mut tallies[pick.index as usize];
            tally.observed += 1;
            assert!((tally.probability / f64::from(pick.pdf) - 1.0).abs() < 1e-3);
        }
        assert_eq!(chi_square::test_tallies(&tallies, answers.len()), Ok(()), "from {point}");
    }
}
