//! What an edit leaves untouched is kept, and a refitted BVH holds its shapes.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::*;
use crate::scene::Bounds;
use crate::{Camera, Geometry, Id, Light, Material, Mesh, Object, Parameter, Transform};

/// Triangles in a row, each bent upwards by its own height.
fn strip(count: u32, height: impl Fn(u32) -> f32) -> Mesh {
    let corners =
        |at| [Vec3::ZERO, Vec3::X, Vec3::Z].map(|it| it + Vec3::new(at as f32, height(at), 0.0));
    let positions: Vec<_> = (0..count).flat_map(corners).map(Into::into).collect();
    let triangles: Vec<_> = (0..count).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    Mesh::new(&positions, &triangles).unwrap()
}

/// A movable strip, a fixed one that glows, and a lamp.
fn scene() -> (Scene, Id<Object>) {
    let mut scene = Scene::default();
    let mesh = scene.add("", strip(4, |_| 0.0)).unwrap();
    let paint = scene.add("paint", Material::default()).unwrap();
    let glow = scene.add("", Material::default().with(Parameter::Emission, 1.0).unwrap()).unwrap();
    scene.add("fixed", Object { movable: false, ..Object::new(mesh, glow) }).unwrap();
    scene.add("lamp", Light::point([0.0; 3], [1.0; 3]).unwrap()).unwrap();
    let movable = scene.add("", Object::new(mesh, paint)).unwrap();
    (scene, movable)
}

/// The names of what is made anew after an edit.
fn remade_by(edit: impl FnOnce(&mut Scene, Id<Object>) -> Result<()>) -> Vec<&'static str> {
    let (mut scene, movable) = scene();
    let old = Prepared::new(&scene).unwrap();
    edit(&mut scene, movable).unwrap();
    let new = Prepared::after(Some(&old), &scene).unwrap();
    let is_known =
        |plan: &BlockPlan| old.layout.blocks.iter().any(|it| it.geometry().eq(plan.geometry()));
    let kept = [
        ("blocks", new.layout.blocks.iter().all(is_known)),
        ("plans", Arc::ptr_eq(&old.layout.blocks, &new.layout.blocks)),
        ("layout", Arc::ptr_eq(&old.layout, &new.layout)),
        ("parts", Arc::ptr_eq(&old.parts, &new.parts)),
        ("materials", Arc::ptr_eq(&old.materials, &new.materials)),
        ("emitters", Arc::ptr_eq(&old.surface_lights, &new.surface_lights)),
        ("lights", Arc::ptr_eq(&old.lights, &new.lights)),
    ];
    kept.into_iter().filter_map(|(name, is_kept)| (!is_kept).then_some(name)).collect()
}

#[test]
fn an_edit_remakes_only_what_it_touches() {
    let far = Transform::translation([100.0; 3]);
    assert_eq!(remade_by(|scene, it| scene.set_transform(it, far)), ["layout"]);
    assert_eq!(
        remade_by(|scene, it| scene.set_transform(it, Transform::scale([0.0; 3]))),
        ["plans", "layout", "parts"]
    );
    let red = Material::default().with(Parameter::Color, [1.0, 0.0, 0.0]).unwrap();
    assert_eq!(remade_by(|scene, _| scene.set(scene.find("paint")?, red)), ["materials"]);
    let lamp = Light::point([1.0; 3], [2.0; 3]).unwrap();
    assert_eq!(remade_by(|scene, _| scene.set(scene.find("lamp")?, lamp)), ["lights"]);
    let move_camera = |scene: &mut Scene, _| {
        Camera::default().with_transform(far).map(|camera| scene.set_camera(&camera))
    };
    assert_eq!(remade_by(move_camera), [""; 0]);
}

#[test]
fn fixed_objects_share_one_tree_and_leave_it_when_they_move() {
    let (mut scene, movable) = scene();
    scene.set(movable, Object { movable: false, ..scene.get(movable).unwrap() }).unwrap();
    assert!(Prepared::new(&scene).unwrap().layout.placements.is_empty());
    scene.set_transform(movable, Transform::translation([1.0; 3])).unwrap();
    let layout = Prepared::new(&scene).unwrap().layout;
    assert_eq!((layout.blocks[Layout::FIXED].parts.len(), layout.placements.len()), (1, 2));
}

#[test]
fn the_origin_stays_near_what_the_camera_sees() {
    let (mut scene, site) = (Scene::default(), DVec3::new(5e5, 300.0, 5.4e6));
    let paint = scene.add("", Material::default()).unwrap();
    for place in [DVec3::ZERO, site] {
        let ball = Object::new(Geometry::Sphere, paint).at(Transform::translation(place.into()));
        scene.add("", Object { movable: false, ..ball }).unwrap();
    }
    let mut prepared = None;
    for (target, back, keeps_layout) in
        [(site, 5.0, false), (site, 50.0, true), (DVec3::ZERO, 5.0, false)]
    {
        let eye = target + DVec3::Z * back;
        scene.set_camera(
            &Camera::look_at(eye.into(), target.into(), [0.0, 1.0, 0.0], 40.0).unwrap(),
        );
        let new = Prepared::after(prepared.as_ref(), &scene).unwrap();
        assert!(new.layout.origin.point.distance(target) < 10.0);
        assert_eq!(prepared.is_some_and(|old| Arc::ptr_eq(&old.layout, &new.layout)), keeps_layout);
        prepared = Some(new);
    }
}

fn block_of(mesh: Mesh) -> BlockData {
    let mut scene = Scene::default();
    let (mesh, paint) = (scene.add("", mesh).unwrap(), scene.add("", Material::default()).unwrap());
    scene.add("", Object::new(mesh, paint)).unwrap();
    BlockData::new(Prepared::new(&scene).unwrap().layout.blocks.last().unwrap()).unwrap()
}

fn refits_follow_a_bend_but_no_upheaval<N: Node>() {
    let rest = block_of(strip(500, |at| (at as f32).sin()));
    let items = Items::of_block(&rest).unwrap();
    let looseness = N::tree_over(&items).looseness(&items);
    let refitted =
        |mesh| N::tree_over(&items).refitted(&Items::of_block(&block_of(mesh)).unwrap(), looseness);

    let bent = refitted(strip(500, |at| (at as f32).sin() + at as f32 / 100.0)).unwrap();
    let top = bent.nodes[0].bounds().max.y;
    assert!((5.8..6.1).contains(&top), "the root reaches to {top}");
    assert!(refitted(strip(500, |at| 100.0 * (at as f32 * 1e3).sin())).is_none());
    for count in [499, 501] {
        assert!(refitted(strip(count, |at| (at as f32).sin())).is_none(), "{count} triangles");
    }
}

#[test]
fn every_format_is_refitted_until_it_is_too_loose() {
    refits_follow_a_bend_but_no_upheaval::<abi::BvhNode>();
    refits_follow_a_bend_but_no_upheaval::<WideNode<8>>();
    refits_follow_a_bend_but_no_upheaval::<WideNode<16>>();
}

/// A refit reads a tree as traversal does, and makes each box anew from the items below it.
#[test]
fn a_hurried_tree_over_instances_holds_each_once_in_the_boxes_of_a_refit() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in [1, 2, 8, 9, 100, 1000] {
        let mut any_box = || {
            let min = DVec3::from([(); 3].map(|()| 20.0 * random.f64()));
            Bounds { min, max: min + random.f64() }.into()
        };
        let hulls = Vec::from_iter((0..count).map(|_| any_box()));
        let mut items = Items::of_instances(&hulls).unwrap();
        let best = abi::BvhNode::tree_over(&items);
        items.are_moving = true;
        let hurried = abi::BvhNode::tree_over(&items);
        assert_eq!(hurried.leaves.len(), count);
        assert!(hurried.depth <= best.depth + 2);
        let refitted = hurried.clone().refitted(&items, f32::INFINITY).unwrap();
        let [found, expected] =
            [&hurried.nodes, &refitted.nodes].map(|it| bytemuck::cast_slice::<_, u8>(it));
        assert!(found == expected);
    }
}

#[test]
fn a_hurried_tree_sets_a_floor_apart_and_stays_shallow() {
    let cube = |min: DVec3| Bounds { min, max: min + 1.0 };
    let tree_over = |boxes: Vec<Bounds>| {
        let hulls = Vec::from_iter(boxes.into_iter().map(Into::into));
        let mut items = Items::of_instances(&hulls).unwrap();
        items.are_moving = true;
        abi::BvhNode::tree_over(&items)
    };
    let floor = Bounds { min: DVec3::new(-99.0, 0.0, -99.0), max: DVec3::new(99.0, 0.0, 99.0) };
    let row = (-50..50).map(|place| cube(DVec3::X * f64::from(place)));
    let tree = tree_over([floor].into_iter().chain(row).collect());
    let in_root = (tree.nodes[0].contents & 0xFF).count_ones() as usize;
    assert!(tree.leaves[..in_root].iter().any(|leaf| leaf.index == 0));

    assert!(tree_over(vec![cube(DVec3::ZERO); 1000]).depth <= 5);
    let spreading = (0..1000).map(|place| cube(DVec3::X * 1.03_f64.powi(place)));
    assert!(tree_over(spreading.collect()).depth < abi::BVH_STACK_SIZE * 2 / 3);
}
