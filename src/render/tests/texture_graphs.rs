//! Textures that are made of others, and UDIM tiles, wherever a material reads them.

use glam::{DAffine3, Vec2, Vec4};

use super::stage::{
    assert_near, diffuse, emitter, grey, hung, parallel_view, shape, square, square_mesh,
};
use crate::Device;
use crate::scene::{
    Channel, Color, Material, Mesh, Opacity, Relief, Rgb, Scalar, Scene, Surface, Texture, Wrap,
};

on_every_backend!(
    operations_give_their_known_values,
    the_largest_graph_renders_as_the_host_reads_it,
    each_tile_shows_on_its_own_square,
    a_sharp_clamped_picture_goes_on_with_its_edge,
    a_graph_lights_masks_and_bumps_as_its_picture_does,
);

const HERE: DAffine3 = DAffine3::IDENTITY;

/// A picture, so that nothing is worked out beforehand.
fn texel(value: [f32; 4]) -> Texture {
    Texture::from_floats([1, 1], &[value]).unwrap()
}

fn from_above() -> Scene {
    Scene::seen_by(parallel_view([0.0, 0.0, 3.0], 2.0))
}

fn unlit(texture: Texture) -> Material {
    Material::new(Surface::Unlit { color: Color { factor: Rgb::ONE, texture: Some(texture) } })
}

fn operations_give_their_known_values(device: &Device) {
    let [a, b, amount] = [[0.2, 0.4, 0.8, 0.5], [0.6, 0.1, 0.5, 1.0], [0.25, 0.5, 1.0, 0.0]];
    for make in [texel, Texture::constant] {
        let cases = [
            (make(a).add(make(b)), [0.8, 0.5, 1.3]),
            (make(a).multiply(make(b)), [0.12, 0.04, 0.4]),
            (make(a).min(make(b)), [0.2, 0.1, 0.5]),
            (make(a).max(make(b)), [0.6, 0.4, 0.8]),
            (make(a).mix(make(b), make(amount)), [0.3, 0.25, 0.5]),
            (make(a).mix(make(b), Texture::constant(amount)), [0.3, 0.25, 0.5]),
            (make(a).channel(Channel::Alpha), [0.5; 3]),
            // No colour is negative.
            (make(a).scaled([-1.0; 4], [0.5; 4]), [0.3, 0.1, 0.0]),
        ];
        for (index, (texture, expected)) in cases.into_iter().enumerate() {
            let found =
                from_above().with(square(), unlit(texture.unwrap()), HERE).picture(device, 1);
            assert_near(found.mean(), expected.into(), 1e-5, &format!("case {index}"));
        }
    }
}

fn a_sharp_clamped_picture_goes_on_with_its_edge(device: &Device) {
    let levels = [0.1, 0.2, 0.3, 0.4];
    let picture = Texture::from_floats([2, 2], &levels.map(|level| [level; 4])).unwrap();
    let picture = picture.sampled(Wrap::Clamp, true);
    for (corner, level) in [[-3.0, -3.0], [3.0, -3.0], [-3.0, 3.0], [3.0, 3.0]].iter().zip(levels) {
        let mut beyond = picture.clone();
        beyond.transform.translation = Vec2::from(*corner);
        assert_eq!(beyond.at(Vec2::splat(0.5)).x, level);
        let found = from_above().with(square(), unlit(beyond), HERE).picture(device, 1);
        assert_near(found.mean(), grey(level), 1e-5, &format!("{corner:?}"));
    }
}

fn the_largest_graph_renders_as_the_host_reads_it(device: &Device) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut squares = || {
        let [first, second] = [(); 2].map(|()| [(); 3].map(|()| random.f32()));
        let repeat = [(); 2].map(|()| f32::from(random.u8(1..=2)));
        Texture::checker(first, second).unwrap().tiled(repeat, [0.0; 2]).unwrap()
    };
    // Mixes of mixes of products fill all the slots.
    let mut level = Vec::from_iter((0..27).map(|_| squares().multiply(squares()).unwrap()));
    while level.len() > 1 {
        let mix = |[a, b, c]: &[Texture; 3]| a.clone().mix(b.clone(), c.clone()).unwrap();
        level = level.as_chunks().0.iter().map(mix).collect();
    }
    let texture = level.remove(0).tiled([1.0; 2], [0.25, 0.0]).unwrap();
    let blocks =
        from_above().with(square(), unlit(texture.clone()), HERE).picture(device, 1).blocks();
    for (index, found) in blocks.into_iter().enumerate() {
        let uv = Vec2::new((index % 4) as f32 + 0.5, 3.5 - (index / 4) as f32) / 4.0;
        assert_near(found, texture.at(uv).truncate(), 1e-4, &format!("block {index}"));
    }
    let refusal = texture.clone().add(texture).unwrap_err().to_string();
    assert!(refusal.contains("past the limit of 64"), "{refusal}");
}

fn each_tile_shows_on_its_own_square(device: &Device) {
    let tiles = [(1001, Rgb::X), (1002, Rgb::Y), (1012, Rgb::Z)];
    let set = tiles.map(|(number, color)| (number, texel(color.extend(1.0).into())));
    let set = Texture::from_tiles(set).unwrap();
    assert_eq!(
        set.pixels(),
        [Rgb::ZERO, Rgb::Z, Rgb::X, Rgb::Y].map(|it| it.extend(1.0).to_array())
    );
    // Four tiles each way, from one before the first, with v running down.
    let mut mesh = square_mesh();
    mesh.uvs[0].iter_mut().for_each(|uv| *uv = Vec2::new(4.0 * uv.x - 1.0, 2.0 - 4.0 * uv.y));
    let blocks = from_above().with(shape(mesh), unlit(set), HERE).picture(device, 1).blocks();
    let mut expected = [Rgb::ZERO; 16];
    [expected[9], expected[10], expected[6]] = tiles.map(|(_, color)| color);
    assert_eq!(blocks, expected);
}

fn a_graph_lights_masks_and_bumps_as_its_picture_does(device: &Device) {
    // The product of two ramps is bilinear, so a picture of it is exact.
    let picture = |size: [u32; 2], values: &[f32]| {
        let texels = Vec::from_iter(values.iter().map(|&it| Vec4::splat(it).to_array()));
        Texture::from_floats(size, &texels).unwrap().sampled(Wrap::Clamp, false)
    };
    let across = Texture::from_tiles([(1001, picture([2, 1], &[0.1, 1.0]))]).unwrap();
    let graph = across.multiply(picture([1, 2], &[0.2, 1.0])).unwrap();
    let baked = picture([2, 2], &[0.02, 0.2, 0.1, 1.0]);
    let number = |texture: &Texture| Scalar::of(texture.clone(), Channel::Green);
    let lamp = |material| hung_over(from_above(), material);
    type Build<'a> = &'a dyn Fn(&Texture) -> Scene;
    let uses: [(&str, Build); 3] = [
        ("emitter", &|texture| {
            let glow = Material { emission: texture.clone().into(), ..diffuse(Rgb::ZERO) };
            lamp(glow).with(square(), diffuse(grey(0.8)), HERE)
        }),
        ("mask", &|texture| {
            let veil = Material { opacity: Opacity::Blend(number(texture)), ..diffuse(grey(0.5)) };
            from_above().in_furnace().with(square(), veil, HERE)
        }),
        ("bump", &|texture| {
            let relief = Some(Relief::Bump(number(texture)));
            let mesh = Mesh { normals: vec![glam::Vec3::Z; 4], ..square_mesh() };
            lamp(emitter(Rgb::ONE)).with(
                shape(mesh),
                Material { relief, ..diffuse(grey(0.8)) },
                HERE,
            )
        }),
    ];
    for (name, scene) in uses {
        let [found, expected] = [&graph, &baked].map(|it| scene(it).picture(device, 64));
        found.assert_like(&expected, name);
    }
}

/// With a square above the camera and to one side, so that a tilted normal changes the light.
fn hung_over(scene: Scene, material: Material) -> Scene {
    scene.with(square(), material, hung([3.0, 2.0, 4.0], 1.0))
}
