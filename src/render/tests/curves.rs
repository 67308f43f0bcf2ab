//! Rays meet curves and points where the spheres that make them say, merged or instanced.

use std::f32::consts::PI;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, DVec4, Vec3};

use super::stage::{askew, assert_near, diffuse, emitter, grey, parallel_view, placed, square};
use super::swatches::glass;
use crate::Device;
use crate::abi::{self, ProbeQuestion};
use crate::device::Probe;
use crate::scene::{
    CurveBasis, CurveProfile, Curves, Instance, Material, Opacity, Part, Points, Rgb, Scene, Shape,
    Surface,
};

const BASES: [CurveBasis; 4] =
    [CurveBasis::Linear, CurveBasis::Bezier, CurveBasis::BSpline, CurveBasis::CatmullRom];

on_cpu_and_cuda!(
    round_curves_are_the_union_of_their_spheres,
    rays_from_within_a_fibre_leave_it_freely
);
on_every_backend!(
    each_profile_covers_its_known_area,
    white_curves_and_points_vanish_in_a_furnace,
    ribbons_do_not_shadow_themselves,
    colours_follow_points_and_curves,
    glowing_points_light_the_floor_as_spheres_do,
    instances_look_as_merged_copies_do,
    instances_too_thin_to_hit_hide_nothing,
);

pub fn curves(curves: Curves) -> Shape {
    Shape::Curves(Arc::new(curves))
}

fn points(positions: &[[f32; 3]], radius: f32) -> Shape {
    Shape::Points(Arc::new(Points::new(positions, &[radius]).unwrap()))
}

fn point(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

/// One curve of seven control points that wanders along X, with radii of about this size.
fn wander(basis: CurveBasis, radius: f32, random: &mut Rng) -> Curves {
    let along = |index: u8| (Vec3::X * (f32::from(index) - 3.0) * 0.5 + point(random) * 0.3).into();
    let positions: Vec<[f32; 3]> = (0..7).map(along).collect();
    let radii = [(); 7].map(|()| radius * (0.6 + 0.8 * random.f32()));
    Curves::new(basis, &positions, &[7], &radii).unwrap()
}

/// Spheres at many even steps of the parameter, from each basis's own weights.
fn spheres_along(curve: &Curves, steps: u32) -> Vec<DVec4> {
    let control = |(at, radius): (&Vec3, &f32)| at.extend(*radius).as_dvec4();
    let controls: Vec<DVec4> = curve.positions.iter().zip(&curve.radii).map(control).collect();
    let weights = |t: f64| {
        let (s, t2, t3) = (1.0 - t, t * t, t * t * t);
        match curve.basis {
            CurveBasis::Linear => [s, t, 0.0, 0.0],
            CurveBasis::Bezier => [s * s * s, 3.0 * s * s * t, 3.0 * s * t2, t3],
            CurveBasis::BSpline => {
                [s * s * s, 3.0 * t3 - 6.0 * t2 + 4.0, 3.0 * (t + t2 - t3) + 1.0, t3]
                    .map(|it| it / 6.0)
            }
            CurveBasis::CatmullRom => {
                [2.0 * t2 - t3 - t, 3.0 * t3 - 5.0 * t2 + 2.0, t + 4.0 * t2 - 3.0 * t3, t3 - t2]
                    .map(|it| it / 2.0)
            }
        }
    };
    let (width, step) = match curve.basis {
        CurveBasis::Linear => (2, 1),
        CurveBasis::Bezier => (4, 3),
        _ => (4, 1),
    };
    let blend =
        |window: &[DVec4], t| window.iter().zip(weights(t)).map(|(it, share)| *it * share).sum();
    let segments = controls.windows(width).step_by(step);
    segments
        .flat_map(|it| (0..=steps).map(move |at| blend(it, f64::from(at) / f64::from(steps))))
        .collect()
}

/// Where a ray first enters any of the spheres, with their radii scaled.
fn first_entry(spheres: &[DVec4], scale: f64, ray: &ProbeQuestion) -> f64 {
    let (origin, direction) = (ray.point.as_dvec3(), ray.direction.as_dvec3().normalize());
    let entry = |sphere: &DVec4| {
        let center = sphere.truncate() - origin;
        let middle = center.dot(direction);
        middle
            - ((sphere.w * scale).powi(2) - (center - direction * middle).length_squared()).sqrt()
    };
    spheres.iter().map(entry).filter(|&distance| distance > 0.0).fold(1e31, f64::min)
}

fn trace(device: &Device, scene: &Scene, rays: &[ProbeQuestion]) -> Vec<abi::ProbeAnswer> {
    Probe::new(device, scene).unwrap().ask(abi::PROBE_RAY, rays.to_vec()).unwrap()
}

fn alone(shape: Shape) -> Scene {
    Scene::default().with(shape, diffuse(grey(0.5)), DAffine3::IDENTITY)
}

fn round_curves_are_the_union_of_their_spheres(device: &Device) {
    let mut random = Rng::with_seed(1);
    let (mut hits, mut all, mut faults) = (0, 0, Vec::new());
    for (basis, radius) in BASES.into_iter().flat_map(|it| [0.2, 0.05, 0.01].map(|r| (it, r))) {
        let curve = wander(basis, radius, &mut random);
        let spheres = spheres_along(&curve, (10.0 / radius) as u32 + 200);
        // A third of the rays run nearly along the curve, which is the hardest case.
        let ray = |index: u32| {
            let at = random.usize(1..spheres.len() - 1);
            let target = spheres[at].truncate().as_vec3() + point(&mut random) * radius * 1.2;
            let tangent = (spheres[at + 1] - spheres[at - 1]).truncate().normalize().as_vec3();
            let lean = if index.is_multiple_of(3) { 8.0 } else { 0.0 };
            let direction = (point(&mut random) + tangent * lean).normalize();
            ProbeQuestion { point: target - direction * 6.0, direction, ..Default::default() }
        };
        let rays: Vec<_> = (0..400).map(ray).collect();
        let scene = alone(curves(curve));
        for (ray, answer) in rays.iter().zip(trace(device, &scene, &rays)) {
            let [earliest, latest] = [1.005, 0.995].map(|scale| first_entry(&spheres, scale, ray));
            let distance = if answer.index == 1 { answer.density.into() } else { 1e31 };
            if !(earliest - 1e-5..=latest + 1e-5).contains(&distance) {
                faults.push(format!("{basis:?} {radius}: {distance}, not {earliest} to {latest}"));
            }
            (hits, all) = (hits + answer.index, all + 1);
        }
    }
    assert!((all / 2..all * 19 / 20).contains(&hits), "{hits} of {all}");
    assert!(faults.len() <= all as usize / 1000, "{}", faults.join("\n"));
}

/// Hair sends rays on from just inside its fibre. The joints within must not stop them.
fn rays_from_within_a_fibre_leave_it_freely(device: &Device) {
    let mut random = Rng::with_seed(2);
    let arc = |index: u8| [f32::from(index) * 0.1, f32::from(index).powi(2) * 0.002, 0.0];
    let positions: Vec<[f32; 3]> = (0..13).map(arc).collect();
    for basis in BASES {
        let curve = Curves::new(basis, &positions, &[13], &[0.08; 13]).unwrap();
        let spheres = spheres_along(&curve, 20);
        let ray = |_| {
            let center = random.choice(&spheres).unwrap().truncate().as_vec3();
            let origin = center + point(&mut random).normalize() * 0.079;
            // The arc is flat, so a ray that leaves its plane cannot come back to it.
            let direction = point(&mut random).with_z(0.6_f32.copysign(origin.z)).normalize();
            ProbeQuestion { point: origin, direction, ..Default::default() }
        };
        let mut rays: Vec<_> = (0..2000).map(ray).collect();
        rays.iter_mut().step_by(2).for_each(|ray| ray.direction *= -1.0);
        let stopped: u32 =
            trace(device, &alone(curves(curve)), &rays).iter().map(|it| it.index).sum();
        assert!(stopped <= 4, "{basis:?}: {stopped} rays");
    }
}

/// A straight curve from (−0.6, 0, 0) to (0.6, 0, 0).
pub fn rod(basis: CurveBasis, radius: f32) -> Curves {
    let stops: &[f32] = match basis {
        CurveBasis::Linear => &[-0.6, 0.1, 0.6],
        // Handles that lie on their ends, where the curve stands still.
        CurveBasis::Bezier => &[-0.6, -0.6, 0.6, 0.6],
        CurveBasis::BSpline => &[-0.6, -0.6, -0.6, 0.6, 0.6, 0.6],
        CurveBasis::CatmullRom => &[-1.2, -0.6, 0.0, 0.6, 1.2],
    };
    let positions: Vec<_> = stops.iter().map(|&x| [x, 0.0, 0.0]).collect();
    Curves::new(basis, &positions, &[stops.len() as u32], &[radius]).unwrap()
}

/// The area that a black shape hides of a furnace, seen along Z.
fn hidden_area(device: &Device, shape: Shape, opacity: f32) -> f32 {
    let material = Material { opacity: Opacity::of(opacity.into()), ..diffuse(Rgb::ZERO) };
    let turned = DAffine3::from_rotation_z(0.5);
    let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 2.0)).in_furnace();
    4.0 * (1.0 - scene.with(shape, material, turned).picture(device, 256).mean().x)
}

fn each_profile_covers_its_known_area(device: &Device) {
    let check = |shape, opacity, area: f32, what: &str| {
        // A mask's choices add noise of their own.
        let tolerance = if opacity < 1.0 { 0.03 } else { 0.01 };
        assert_near(grey(hidden_area(device, shape, opacity)), grey(area), tolerance, what);
    };
    let (strip, disk) = (1.2 * 0.4, PI * 0.2 * 0.2);
    for basis in BASES {
        let (round, what) = (|| rod(basis, 0.2), format!("{basis:?}"));
        check(curves(round()), 1.0, strip + disk, &what);
        check(curves(round()), 0.5, 0.5 * (strip + disk), &what);
        check(curves(round().with_profile(CurveProfile::Flat)), 1.0, strip, &what);
        check(curves(round().with_normals(&[[0.0, 0.8, 0.6]]).unwrap()), 1.0, strip * 0.6, &what);
    }
    check(points(&[[0.5, 0.0, 0.0], [-0.5, 0.0, 1.0]], 0.2), 1.0, 2.0 * disk, "points");
}

fn white_curves_and_points_vanish_in_a_furnace(device: &Device) {
    let mut random = Rng::with_seed(3);
    let mut shapes: Vec<_> = BASES.map(|basis| curves(wander(basis, 0.2, &mut random))).into();
    shapes.push(points(&[[0.3, 0.0, 0.0], [-0.3, 0.1, 0.0]], 0.3));
    for (index, shape) in shapes.into_iter().enumerate() {
        for material in [diffuse(Rgb::ONE), Material::new(glass(1.5, None))] {
            let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.5)).in_furnace();
            let picture = scene.with(shape.clone(), material, askew()).picture(device, 64);
            assert_near(picture.mean(), Rgb::ONE, 0.01, &format!("shape {index}"));
        }
    }
}

/// A convex grey thing shows its own albedo in a furnace, unless it stops the rays that leave it.
fn ribbons_do_not_shadow_themselves(device: &Device) {
    for basis in BASES {
        let flat = rod(basis, 0.2).with_profile(CurveProfile::Flat);
        let oriented = flat.clone().with_normals(&[[0.0, 0.3, 1.0]]).unwrap();
        for curve in [rod(basis, 0.2), flat, oriented] {
            let scene = Scene::seen_by(parallel_view([1.0, 0.0, 5.0], 0.3)).in_furnace();
            let scene = scene.with(curves(curve), diffuse(grey(0.5)), DAffine3::IDENTITY);
            assert_near(scene.picture(device, 16).mean(), grey(0.5), 0.005, &format!("{basis:?}"));
        }
    }
}

fn colours_follow_points_and_curves(device: &Device) {
    let (red, blue) = ([1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]);
    let seen = |shape| {
        let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 0.8));
        let unlit = Material::new(Surface::Unlit { color: Rgb::ONE.into() });
        scene.with(shape, unlit, DAffine3::IDENTITY).picture(device, 16).blocks()
    };
    let ends = [[-0.4, 0.0, 0.0], [0.4, 0.0, 0.0]];
    let pair = Points::new(&ends, &[0.4]).unwrap().with_colors(&[red, blue]).unwrap();
    let blocks = seen(Shape::Points(Arc::new(pair)));
    assert_eq!([blocks[4], blocks[7]], [Rgb::X, Rgb::Z]);
    let thirds = [-0.4, -0.4 / 3.0, 0.4 / 3.0, 0.4].map(|x| [x, 0.0, 0.0]);
    for (basis, positions) in [(CurveBasis::Linear, &ends[..]), (CurveBasis::Bezier, &thirds)] {
        let curve = Curves::new(basis, positions, &[positions.len() as u32], &[0.5]).unwrap();
        let blocks = seen(curves(curve.with_colors(&[red, blue]).unwrap()));
        assert_near(blocks[4], Rgb::new(0.875, 0.0, 0.125), 0.01, "the first quarter");
        assert_near(blocks[6], Rgb::new(0.375, 0.0, 0.625), 0.01, "the third quarter");
    }
}

fn glowing_points_light_the_floor_as_spheres_do(device: &Device) {
    let lit_by = |shape| {
        let floor = Scene::seen_by(parallel_view([3.0, 0.0, 1.0], 0.2));
        let floor = floor.with(square(), diffuse(grey(0.5)), DAffine3::IDENTITY);
        let lamp = placed([-0.5, 0.5, 3.0], 0.3);
        let scene = floor.with(Shape::Sphere, emitter(grey(10.0)), lamp);
        scene
            .with(shape, emitter(grey(2.0)), placed([0.0, 0.0, 1.0], 0.6))
            .picture(device, 256)
            .mean()
    };
    assert_near(lit_by(points(&[[0.0; 3]], 1.0)), lit_by(Shape::Sphere), 0.01, "a glowing point");
}

fn instances_look_as_merged_copies_do(device: &Device) {
    let mut scene = Scene::seen_by(parallel_view([1.0, 1.0, 5.0], 4.0)).in_furnace();
    let [red, green] = [Rgb::new(0.8, 0.2, 0.1), Rgb::new(0.1, 0.7, 0.3)]
        .map(|it| scene.add_material(diffuse(it)));
    let parts = vec![
        Part::new(curves(wander(CurveBasis::BSpline, 0.15, &mut Rng::with_seed(4))), red, askew()),
        Part::new(points(&[[0.0, 0.5, 0.0], [0.5, 0.6, 0.0]], 0.2), green, DAffine3::IDENTITY),
        Part::new(Shape::Sphere, green, placed([0.0, -0.5, 0.2], 0.3)),
        Part::new(Shape::Cylinder, red, placed([-0.7, -0.4, 0.0], 0.3) * askew()),
        Part::new(Shape::Disk, red, placed([0.7, -0.5, 0.0], 0.3)),
    ];
    scene.add_object("", parts);
    let mirrored = placed([1.0, 1.2, 0.0], 0.8) * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    for transform in [placed([-1.0, -1.2, 0.5], 1.3) * askew(), mirrored] {
        scene.instances.push(Instance::new("", 0, transform));
    }
    let merged = scene.picture(device, 64);
    assert!(merged.mean().max_element() < 0.9);
    scene.instanced().picture(device, 64).assert_like(&merged, "instances");

    // A stretched instance stretches its points too, as it would a sphere.
    let stretched = |shape| {
        let scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 4.0)).in_furnace();
        let mut scene = scene.with(shape, diffuse(grey(0.3)), DAffine3::IDENTITY);
        scene.instances[0].transform = askew() * DAffine3::from_scale(DVec3::new(1.8, 0.6, 1.0));
        scene.picture(device, 64)
    };
    stretched(points(&[[0.0; 3]], 1.0)).assert_like(&stretched(Shape::Sphere), "an ellipsoid");
}

fn instances_too_thin_to_hit_hide_nothing(device: &Device) {
    let mut scene = Scene::seen_by(parallel_view([0.0, 0.0, 5.0], 1.0)).in_furnace();
    for height in [0.0, 2.0, 1e9, -3.0, 5.0] {
        let place = placed([0.0, height, 0.0], 1.0);
        scene = scene.with(square(), emitter(grey(0.5)), place);
        scene = scene.with(square(), diffuse(grey(0.5)), place * placed([3.0, 0.0, 0.0], 1.0));
        scene = scene.with(points(&[[0.0, 0.0, 1.0]], 1e-40), diffuse(grey(0.5)), place);
    }
    assert_near(scene.instanced().picture(device, 1).mean(), grey(0.5), 1e-4, "the square");
}
