//! Scenes that a program builds and edits.

mod bulk;
mod items;
mod models;
mod preloading;
mod random;

use weft::{
    BackendKind, Camera, Denoiser, Device, Id, Limits, Material, MaterialKind, Mesh, Object,
    Parameter, PixelFilter, Renderer, Scene, Settings, Transform,
};

const SIDE: u32 = 16;

/// Few, box-filtered pixels with a few samples each.
fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.width, settings.height, settings.filter) = (SIDE, SIDE, PixelFilter::Box);
    settings.limits = Limits::uniform(4);
    settings
}

/// A dark scene whose camera looks down −Z at the square from −2 to 2, and that is not denoised.
fn empty_scene() -> Scene {
    let mut scene = Scene::default();
    let camera = Camera::look_at([0.0, 0.0, 10.0], [0.0; 3], [0.0, 1.0, 0.0], 30.0).unwrap();
    scene.set_camera(&camera.orthographic(4.0).unwrap());
    let mut look = scene.look();
    look.denoiser = Denoiser::Off;
    scene.set_look(&look);
    scene
}

/// From −1 to 1, facing +Z.
fn square() -> Mesh {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let mesh = Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap();
    mesh.with_uvs(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]).unwrap()
}

fn unlit(color: [f32; 3]) -> Material {
    Material::of(MaterialKind::Unlit).with(Parameter::Color, color).unwrap()
}

fn shifted(x: f64, y: f64) -> Transform {
    Transform::translation([x, y, 0.0])
}

/// Adds a square of one colour, with a mesh and a material of the same name.
fn add_square(scene: &mut Scene, name: &str, color: [f32; 3], place: Transform) -> Id<Object> {
    let mesh = scene.add(name, square()).unwrap();
    let material = scene.add(name, unlit(color)).unwrap();
    scene.add(name, Object::new(mesh, material).at(place)).unwrap()
}

/// The radiance that the camera of [`empty_scene`] sees at each of these points.
fn colors_at<const N: usize>(scene: &Scene, points: [[f64; 2]; N]) -> [[f32; 3]; N] {
    let device = Device::open(BackendKind::Cpu).unwrap();
    let frame = Renderer::new(&device, scene, &settings()).unwrap().render().unwrap();
    points.map(|[x, y]| {
        let [column, row] = [x + 2.0, 2.0 - y].map(|at| (at / 4.0 * f64::from(SIDE)) as u32);
        let [r, g, b, _] = frame.radiance()[(row * SIDE + column) as usize];
        [r, g, b]
    })
}

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLACK: [f32; 3] = [0.0; 3];
