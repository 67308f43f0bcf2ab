//! Rays find the surfaces that they should, and none slips between two.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::stage::{
    askew, assert_near, cube, cube_mesh, diffuse, emitter, flat_texture, grey, hung, parallel_view,
    placed, shape, square, square_mesh,
};
use super::swatches::{RUST, disney, facets, glass, mirror, pbr, white_pbrs};
use crate::scene::{
    Camera, Channel, Color, Distribution, LightKind, Material, Mesh, Pbr, Projection, Relief, Rgb,
    Scalar, Scene, Shape, Surface,
};
use crate::{Device, PixelFilter};

on_every_backend!(
    an_empty_scene_shows_its_environment,
    no_ray_escapes_through_edges_or_vertices,
    a_closed_box_leaks_no_light,
    a_paths_last_ray_finds_the_sky_or_the_nearest_glow,
    coincident_triangles_act_as_one,
    degenerate_meshes_give_finite_pictures,
);

fn an_empty_scene_shows_its_environment(device: &Device) {
    let empty = Scene::seen_by(Camera::default());
    assert_eq!(empty.picture(device, 2).range(), (0.0, 0.0));
    assert_eq!(empty.in_furnace().picture(device, 2).range(), (1.0, 1.0));
}

/// A bumpy ball with a vertex in the direction of each pixel's centre, for a panorama of this size.
fn ball_of_pixels(columns: u32, rows: u32) -> Mesh {
    let mut random = fastrand::Rng::with_seed(9);
    let mut vertex = |index: u32| {
        let around = TAU * (f64::from(index % columns) + 0.5) / f64::from(columns);
        let down = PI * (f64::from(index / columns) + 0.5) / f64::from(rows);
        let direction =
            DVec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin());
        (direction * (1.0 + 0.2 * random.f64())).as_vec3()
    };
    let count = columns * rows;
    let positions = (0..count).map(&mut vertex).chain([Vec3::Y, -Vec3::Y]).collect();
    let next = |index: u32| index - index % columns + (index + 1) % columns;
    let sides = (0..count - columns)
        .flat_map(|i| [[i, next(i), i + columns], [next(i), next(i) + columns, i + columns]]);
    let caps = (0..columns)
        .flat_map(|i| [[count, next(i), i], [count + 1, count - 1 - i, next(count - 1 - i)]]);
    Mesh { positions, triangles: sides.chain(caps).collect(), ..Mesh::default() }
}

fn no_ray_escapes_through_edges_or_vertices(device: &Device) {
    for transform in [DAffine3::IDENTITY, placed([0.3, -0.2, 0.1], 1.0) * askew()] {
        let camera =
            Camera { transform, projection: Projection::Equirectangular, ..Camera::default() };
        let mut scene = Scene::seen_by(camera).in_furnace().with(
            shape(ball_of_pixels(64, 16)),
            diffuse(Rgb::ZERO),
            DAffine3::IDENTITY,
        );
        scene.instances[0].transform = transform;
        // Of every three rows, one aims at vertices and two at edges, to within a few roundings.
        (scene.settings.width, scene.settings.height) = (64, 48);
        scene.settings.filter = PixelFilter::Tent { radius: 1e-5 };
        assert_eq!(scene.picture(device, 32).range(), (0.0, 0.0), "merged");
        assert_eq!(scene.instanced().picture(device, 32).range(), (0.0, 0.0), "instanced");
    }
}

fn a_closed_box_leaks_no_light(device: &Device) {
    let rounded = || shape(Mesh { normals: cube_mesh().positions, ..cube_mesh() });
    let bumpy = |material| Material {
        relief: Some(Relief::Normal { texture: flat_texture([0.9, 0.3, 0.7]), scale: 1.0 }),
        ..material
    };
    let white = || diffuse(grey(0.9));
    let coated = Pbr {
        clearcoat: 1.0.into(),
        sheen_color: RUST.into(),
        base_color: grey(0.8).into(),
        ..Pbr::default()
    };
    for (name, walls, material) in [
        ("flat", cube(), white()),
        ("smooth-shaded", rounded(), white()),
        ("normal-mapped", rounded(), bumpy(white())),
        ("glTF", rounded(), bumpy(Material::new(pbr(coated)))),
        ("ball", Shape::Sphere, white()),
    ] {
        let camera = Camera { projection: Projection::Equirectangular, ..Camera::default() };
        let mut scene = Scene::seen_by(camera)
            .in_furnace()
            .with(walls, material, placed([0.2, 0.1, 0.3], 1.0) * askew())
            .with(Shape::Sphere, emitter(grey(1e3)), placed([4.0, 0.0, 0.0], 1.0));
        scene.lights.push(
            LightKind::Sun { direction: DVec3::NEG_Z, irradiance: grey(1e3), angle: 0.0 }.into(),
        );
        for (scene, how) in [(scene.clone(), "merged"), (scene.instanced(), "instanced")] {
            // A few paths in a million land within a rounding error of an edge, and start outside.
            let pixels = scene.picture(device, 128).pixels;
            let lit = pixels.iter().filter(|pixel| pixel.truncate() != Rgb::ZERO).count();
            assert!(lit <= 1, "{name}, {how}: {lit} pixels are lit");
        }
    }
}

fn a_paths_last_ray_finds_the_sky_or_the_nearest_glow(device: &Device) {
    let unlit = Material::new(Surface::Unlit { color: Rgb::ONE.into() });
    for (near, glow) in [(diffuse(Rgb::ONE), 0.0), (emitter(Rgb::ONE), 1.0), (unlit, 1.0)] {
        // From the floor, the near disk takes a half of the light, and the far one four fifths.
        let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 0.5], 0.01))
            .in_furnace()
            .with(square(), diffuse(Rgb::ONE), DAffine3::IDENTITY)
            .with(Shape::Disk, near, hung([0.0, 0.0, 1.0], 1.0))
            .with(Shape::Disk, diffuse(Rgb::ONE), hung([0.0, 0.0, 2.0], 4.0));
        scene.settings.max_depth = 2;
        for scene in [scene.clone(), scene.instanced()] {
            assert_near(
                scene.picture(device, 64).mean(),
                grey(0.2 + glow / 2.0),
                0.01,
                "the floor",
            );
        }
    }
}

fn coincident_triangles_act_as_one(device: &Device) {
    let pile = Mesh { triangles: square_mesh().triangles.repeat(2500), ..square_mesh() };
    let scene = Scene::seen_by(parallel_view([0.0, 0.0, 2.0], 0.5)).in_furnace().with(
        shape(pile),
        diffuse(RUST),
        askew(),
    );
    assert_near(scene.picture(device, 1).mean(), RUST, 0.01, "5,000 triangles");
}

fn degenerate_meshes_give_finite_pictures(device: &Device) {
    let with_slivers = |mut mesh: Mesh| {
        mesh.triangles.extend([[0, 0, 0], [0, 1, 1], [0, 2, 0]]);
        mesh
    };
    let meshes = [
        Mesh { uvs: Default::default(), ..square_mesh() },
        Mesh {
            uvs: [vec![Vec2::ZERO; 4], Vec::new()],
            normals: vec![Vec3::ZERO; 4],
            ..square_mesh()
        },
        Mesh {
            normals: vec![Vec3::Z, Vec3::X, -Vec3::Z, Vec3::ZERO],
            tangents: vec![Vec4::ZERO; 4],
            ..square_mesh()
        },
        Mesh {
            normals: vec![Vec3::Z; 4],
            tangents: vec![Vec4::new(0.0, 0.0, 1.0, 1.0); 4],
            ..square_mesh()
        },
        Mesh { positions: vec![Vec3::ZERO, Vec3::X, Vec3::X * 0.5, Vec3::X], ..square_mesh() },
    ];
    let rough = || facets(Distribution::Beckmann, 0.1, 0.4);
    let mut surfaces: Vec<_> = white_pbrs(0.3).into_iter().map(|(_, white)| pbr(white)).collect();
    surfaces.extend([mirror(rough()), glass(1.5, rough()), Surface::Disney(Box::new(disney()))]);
    let height =
        Scalar { factor: 1.0, offset: 0.0, texture: Some((flat_texture([0.5; 3]), Channel::Red)) };
    // The second map's normal has no length.
    let normals = [[0.8, 0.4, 0.9], [0.5; 3]]
        .map(|texel| Relief::Normal { texture: flat_texture(texel), scale: 1.0 });
    let reliefs = [&normals[..], &[Relief::Bump(height)]].concat();
    let emission = Color { factor: grey(0.1), texture: Some(flat_texture([1.0; 3])) };
    let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 9.0], 32.0)).in_furnace();
    let meshes = meshes.map(with_slivers).map(shape);
    for (column, surface) in (0..).zip(surfaces) {
        for row in 0..15_u8 {
            let relief = Some(reliefs[usize::from(row / 5)].clone());
            let emission = if column % 2 == 0 { emission.clone() } else { Color::default() };
            let material = Material { relief, emission, ..Material::new(surface.clone()) };
            let position = [f64::from(column) * 2.0 - 14.0, f64::from(row) * 2.0 - 14.0, 0.0];
            scene =
                scene.with(meshes[usize::from(row % 5)].clone(), material, placed(position, 1.0));
        }
    }
    for scene in [scene.clone(), scene.instanced()] {
        let mean = scene.picture(device, 256).mean();
        assert!(mean.min_element() > 0.6 && mean.max_element() < 1.2, "{mean}");
    }
}
