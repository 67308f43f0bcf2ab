//! On seeded scenes of many kinds, the BVH finds what testing every triangle does.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};

use super::stage::{diffuse, grey, placed, shape};
use crate::abi::{self, ProbeAnswer, ProbeQuestion};
use crate::device::Probe;
use crate::scene::{Camera, Instance, Limits, Mesh, Scene, Settings, Shape};
use crate::{Aov, BackendKind, Capture, Device, Renderer};

const SCENES: u64 = 30;
const RAYS: usize = 200;

on_cpu_and_cuda!(the_bvh_finds_what_testing_every_triangle_does);

fn point(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

/// A triangle of one of the kinds that are hard on a builder.
fn triangle(kind: u64, random: &mut Rng) -> [Vec3; 3] {
    let (centre, size) = (point(random), 0.5 * 0.01_f32.powf(random.f32()));
    let [a, b, c] = [(); 3].map(|()| point(random));
    match kind % 6 {
        // Sizes that differ a hundredfold.
        0 => [a, b, c].map(|corner| centre + corner * size),
        // Boxes without thickness, in a few planes.
        1 => [a, b, c].map(|corner| (centre + corner * size).with_z((centre.z * 2.0).round())),
        // Long slivers, which are split.
        2 => [a, b, b + c * 0.02],
        // Piles of the same few triangles.
        3 => Vec3::AXES.map(|corner| corner + centre.round().with_y(0.0)),
        // One within the other, which makes a chain of a tree.
        4 => Vec3::AXES.map(|corner| (corner - 0.3) * size * 4.0),
        // Half of them have no area.
        _ => [a, b, if random.bool() { a } else { c }].map(|corner| centre + corner * 0.3),
    }
}

fn random_scene(seed: u64, random: &mut Rng) -> Scene {
    let count = [1, 4, 25, 200, 700][(seed / 6 % 5) as usize];
    let soup = Mesh {
        positions: (0..count).flat_map(|_| triangle(seed, random)).collect(),
        triangles: (0..count).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
        ..Mesh::default()
    };
    let mut scene = Scene::default().with(shape(soup), diffuse(grey(0.5)), DAffine3::IDENTITY);
    for _ in 0..random.usize(..12) {
        let stretch = DVec3::new(0.5, if random.bool() { -1.0 } else { 0.3 }, 0.8);
        let transform = placed((point(random) * 2.0).as_dvec3().into(), 1.0)
            * DAffine3::from_rotation_x(random.f64() * 6.0)
            * DAffine3::from_scale(stretch);
        scene.instances.push(Instance::new("", 0, transform));
    }
    scene
}

fn all_triangles(scene: &Scene) -> Vec<[DVec3; 3]> {
    let Shape::Mesh(mesh) = &scene.groups[0].parts[0].shape else { unreachable!() };
    let placed = |instance: &Instance| {
        let transform = instance.transform;
        let place = move |corner: Vec3| transform.transform_point3(corner.as_dvec3());
        mesh.positions.as_chunks().0.iter().map(move |corners| corners.map(place))
    };
    scene.instances.iter().flat_map(placed).collect()
}

/// Half of the rays aim into a triangle, and a quarter run along an axis.
fn random_ray(triangles: &[[DVec3; 3]], random: &mut Rng) -> ProbeQuestion {
    let [a, b, c] = *random.choice(triangles).unwrap();
    let (target, origin) = (((a + b + c) / 3.0).as_vec3(), point(random) * 3.0);
    let direction = match random.u8(..8) {
        0 => Vec3::X,
        1 => Vec3::NEG_Z,
        2 | 3 => point(random).normalize(),
        _ => (target - origin).normalize(),
    };
    ProbeQuestion { point: origin, direction, ..Default::default() }
}

/// Möller and Trumbore 1997, in double precision.
fn crossing(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (across, from) = (direction.cross(c - a), origin - a);
    let (scale, beside) = ((b - a).dot(across).recip(), from.cross(b - a));
    let (u, v, distance) =
        (from.dot(across) * scale, direction.dot(beside) * scale, (c - a).dot(beside) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

fn nearest(triangles: &[[DVec3; 3]], ray: &ProbeQuestion, shift: DVec3) -> Option<f64> {
    let (origin, direction) = (ray.point.as_dvec3() + shift, ray.direction.as_dvec3());
    triangles.iter().filter_map(|&corners| crossing(origin, direction, corners)).reduce(f64::min)
}

fn agrees(answer: &ProbeAnswer, expected: Option<f64>) -> bool {
    let is_near = |distance: f64| (f64::from(answer.density) - distance).abs() < 1e-3;
    (answer.index == 1) == expected.is_some() && expected.is_none_or(is_near)
}

fn the_bvh_finds_what_testing_every_triangle_does(device: &Device) {
    let (mut hits, mut grazing) = (0, 0);
    for seed in 0..SCENES {
        let mut random = Rng::with_seed(seed);
        let scene = random_scene(seed, &mut random);
        let triangles = all_triangles(&scene);
        let rays: Vec<_> = (0..RAYS).map(|_| random_ray(&triangles, &mut random)).collect();
        let expected: Vec<_> =
            rays.iter().map(|ray| nearest(&triangles, ray, DVec3::ZERO)).collect();
        hits += expected.iter().flatten().count();
        for scene in [scene.clone(), scene.instanced()] {
            let answers = Probe::new(device, &scene).unwrap().ask(abi::PROBE_RAY, rays.clone());
            for ((answer, ray), &expected) in answers.unwrap().iter().zip(&rays).zip(&expected) {
                if !agrees(answer, expected) {
                    // Rounding may decide either way for a ray that touches an edge.
                    let mut shifts = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                    let is_close =
                        shifts.any(|to| agrees(answer, nearest(&triangles, ray, to * 1e-5)));
                    assert!(is_close, "seed {seed}: {ray:?} gave {answer:?}, not {expected:?}");
                    grazing += 1;
                }
            }
        }
    }
    let rays = SCENES as usize * RAYS;
    assert!((rays / 3..rays * 9 / 10).contains(&hits) && grazing < rays / 500, "{hits}, {grazing}");
}

/// Those of one camera ray in each pixel.
fn depths(scene: &Scene, device: &Device) -> Vec<f32> {
    let limits = Limits::uniform(1);
    let settings = Settings { width: 96, height: 96, max_depth: 1, limits, ..scene.settings() };
    let mut renderer = Renderer::new(device, scene, &settings).unwrap();
    renderer.render().unwrap();
    let frame = renderer.capture(Capture::NONE.with_aovs(&[Aov::Depth])).unwrap();
    frame.aov(Aov::Depth).unwrap().to_vec().unwrap()
}

/// The CPU traces camera rays as packets, but not through instances.
#[test]
fn packets_find_what_single_rays_do() {
    let device = Device::open(BackendKind::Cpu).unwrap();
    let mut hits = 0;
    for seed in 0..SCENES {
        let mut random = Rng::with_seed(seed);
        let mut scene = random_scene(seed, &mut random);
        // From within, and with so wide a view, the rays run along every axis.
        let eye = (point(&mut random) * 2.0).as_dvec3().into();
        scene.camera = Camera::look_at(eye, [0.0; 3], [0.0, 1.0, 0.0], 120.0).unwrap();
        let [packets, single] = [scene.clone(), scene.instanced()].map(|it| depths(&it, &device));
        hits += single.iter().filter(|depth| depth.is_normal()).count();
        // Rounding may decide either way for a ray that touches an edge.
        let differing = packets.iter().zip(&single).filter(|(a, b)| (*a - *b).abs() > 1e-3).count();
        assert!(differing <= 2, "seed {seed}: {differing} pixels differ");
    }
    assert!(hits > SCENES as usize * 500, "{hits}");
}
