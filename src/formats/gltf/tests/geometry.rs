use glam::{Vec3, Vec4};

use super::*;
use crate::scene::{Light, LightKind, Projection};

#[test]
fn every_way_to_store_a_file_gives_the_same_mesh() {
    let document = Document::square();
    let windows = format!("\u{feff}{}", document.embedded().replace('\n', "\r\n"));
    let decimals = document.embedded().replace("\"count\": 4", "\"count\": 4.0");
    let outside = |uri: &str| document.clone().set("/buffers/0/uri", uri.into()).json.to_string();
    let scenes = [
        load_files(&[("a.gltf", document.embedded().as_bytes())]),
        load_files(&[("A.GLTF", windows.as_bytes())]),
        load_files(&[("a.gltf", decimals.as_bytes())]),
        load_files(&[
            ("a.gltf", outside("b%20%C3%A4.bin").as_bytes()),
            ("b ä.bin", &document.binary),
        ]),
        load_files(&[
            ("a.gltf", outside("100%25.bin").as_bytes()),
            ("100%25.bin", &document.binary),
        ]),
    ];
    let expected = format!("{:?}", mesh(&document.load(), 0));
    for scene in scenes {
        assert_eq!(format!("{:?}", mesh(&scene.unwrap(), 0)), expected);
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0_u16, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut document = Document::square();
        let indices = document.accessor("SCALAR", U16, &indices);
        document.set(&format!("{PRIMITIVE}/indices"), indices.into());
        let mesh = mesh(&document.set(&format!("{PRIMITIVE}/mode"), mode.into()).load(), 0);
        let corners =
            mesh.triangles.iter().map(|it| it.map(|index| mesh.positions[index as usize]));
        let normals: Vec<Vec3> = corners.map(|[a, b, c]| (b - a).cross(c - a)).collect();
        assert_eq!(normals, [Vec3::Z; 2]);
    }
}

#[test]
fn quantised_padded_and_sparse_positions_are_read() {
    let mut document = Document::square();
    let padded = [0, 0, 0, 7, 32767, 0, 0, 7, 32767, -32768, 0, 7, 0, 32767, 0, 7_i16];
    let position = document.accessor("VEC4", I16, &padded);
    let accessor = format!("/accessors/{position}");
    document.attribute("POSITION", position).set(&format!("{accessor}/type"), "VEC3".into());
    document.set(&format!("{accessor}/normalized"), true.into());
    document.set(&format!("/bufferViews/{position}/byteStride"), 8.into());
    assert_corner(&document.load(), 0, [1.0, -1.0, 0.0]);

    let (indices, values) = (document.view(&[2]), document.view(cast_slice(&[0, 0, 32767_i16])));
    let indices = json!({"bufferView": indices, "componentType": 5121});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": values}});
    assert_corner(&document.set(&format!("{accessor}/sparse"), sparse).load(), 0, [0.0, 0.0, 1.0]);
}

#[test]
fn meshopt_views_are_decompressed() {
    let mut document = Document::square();
    let vertices = [[0_f32, 0., 0.], [1., 0., 0.], [3., 4., 5.], [0., 1., 0.]];
    let view = document.view(&::meshopt::encode_vertex_buffer(&vertices).unwrap());
    let mut packed = document.json["bufferViews"][view].clone();
    (packed["mode"], packed["count"], packed["byteStride"]) =
        ("ATTRIBUTES".into(), 4.into(), 12.into());
    document.set("/bufferViews/0/extensions/EXT_meshopt_compression", packed);
    assert_corner(&document.load(), 0, [3.0, 4.0, 5.0]);
}

#[test]
fn transforms_compose_in_double_precision() {
    let mut document = Document::square();
    let far = json!({"translation": [1e9, 0, 0], "children": [1]});
    document.set("/nodes", json!([far, {"mesh": 0, "translation": [-999_999_999.75, 0, 0]}]));
    assert_corner(&document.load(), 0, [1.25, 1.0, 0.0]);
}

#[test]
fn gpu_instances_share_one_group_and_sit_inside_their_node() {
    let mut document = Document::square();
    let shifts = document.floats("VEC3", &[0., 0., 0., 5., 0., 0.]);
    document
        .set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", shifts.into());
    let scene = document.set("/nodes/0/scale", json!([2, 2, 2])).load();
    assert_eq!((scene.groups.len(), scene.instances.len()), (1, 2));
    assert_corner(&scene, 1, [12.0, 2.0, 0.0]);
    let summary = scene.summary();
    assert_eq!((summary.triangles, summary.stored_triangles), (4, 2));
}

#[test]
fn tangents_are_made_only_for_normal_maps_and_point_up_the_picture() {
    let mut document = Document::square();
    assert!(mesh(&document.load(), 0).tangents.is_empty());
    let map = document.texture([128, 128, 255, 255]);
    document.set("/materials/0/normalTexture", map);
    assert_eq!(mesh(&document.load(), 0).tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);
    let mirrored = document.floats("VEC2", &[1., 1., 0., 1., 0., 0., 1., 0.]);
    let scene = document.attribute("TEXCOORD_0", mirrored).load();
    assert_eq!(mesh(&scene, 0).tangents, [Vec4::new(-1.0, 0.0, 0.0, -1.0); 4]);
}

#[test]
fn a_files_camera_and_lamp_replace_the_defaults() {
    let mut document = Document::square();
    let bare = document.load();
    assert!(bare.environment.is_some() && !bare.look.auto_exposure);

    let lens = json!({"yfov": 0.5, "znear": 0.1, "aspectRatio": 2});
    document.set("/cameras", json!([{"type": "perspective", "perspective": lens}]));
    document.set("/extensions/KHR_lights_punctual/lights", json!([{"type": "directional"}]));
    let lamp = json!({"KHR_lights_punctual": {"light": 0}});
    let node = json!({"name": "eye", "camera": 0, "extensions": lamp, "rotation": [0, 1, 0, 0], "scale": [3, 3, 3]});
    document.push("nodes", node);
    let scene = document.set("/scenes/0/nodes", json!([0, 1])).load();
    assert_eq!(scene.camera_names(), ["eye"]);
    assert_eq!(scene.camera.projection, Projection::Perspective { fov: 0.5 });
    assert_eq!(scene.camera.transform.matrix3.z_axis, DVec3::NEG_Z);
    assert_eq!((scene.settings.width, scene.settings.height), (1440, 720));
    assert!(matches!(
        scene.lights[..],
        [Light { kind: LightKind::Sun { direction: DVec3::Z, .. }, .. }]
    ));
    assert!(scene.environment.is_none() && scene.look.auto_exposure);
}

#[test]
fn a_hidden_node_keeps_its_camera_and_loses_its_mesh() {
    let mut document = Document::square();
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    document.push("nodes", json!({"mesh": 0, "camera": 0, "extensions": hidden}));
    document.set("/cameras", json!([{"type": "perspective", "perspective": {"yfov": 0.5}}]));
    let scene = document.set("/scenes/0/nodes", json!([0, 1])).load();
    assert_eq!((scene.cameras.len(), scene.instances.len()), (1, 1));
}

#[test]
fn the_winding_decides_the_front_but_bent_normals_stay() {
    let normals = |written: [f32; 12]| {
        let mut document = Document::square();
        let accessor = document.floats("VEC3", &written);
        mesh(&document.attribute("NORMAL", accessor).load(), 0)
            .normals
            .iter()
            .map(|it| it.z)
            .collect::<Vec<_>>()
    };
    assert_eq!(normals([0., 0., -1., 0., 0., -1., 0., 0., -1., 0., 0., -1.]), [1.0; 4]);
    assert_eq!(normals([0., 0., 1., 0., 0., -1., 0., 0., 1., 0., 1., 0.]), [1.0, -1.0, 1.0, 0.0]);
}

#[test]
fn morph_targets_change_colours_and_uvs() {
    let mut document = Document::square();
    let red = document.floats("VEC4", &[1.0, 0.0, 0.0, 0.5].repeat(4));
    let to_green = document.floats("VEC3", &[-1.0, 1.0, 0.0].repeat(4));
    let shift = document.floats("VEC2", &[1.0, 2.0].repeat(4));
    document
        .set(&format!("{PRIMITIVE}/targets"), json!([{"COLOR_0": to_green, "TEXCOORD_0": shift}]));
    let mesh =
        mesh(&document.attribute("COLOR_0", red).set("/meshes/0/weights", json!([0.25])).load(), 0);
    assert_eq!(
        (mesh.colors[0].to_array(), mesh.uvs[0][0].to_array()),
        ([0.75, 0.25, 0.0, 0.5], [0.25, 1.5])
    );
}

#[test]
fn points_and_lines_follow_their_indices() {
    let shape = |mode: u8| {
        let scene = Document::square().set(&format!("{PRIMITIVE}/mode"), mode.into()).load();
        scene.groups[0].parts[0].shape.clone()
    };
    assert!(matches!(shape(0), Shape::Points(points) if points.positions().len() == 6));
    // The indices are 0, 1, 2, 0, 2, 3: three separate lines, a closed loop or an open strip.
    for (mode, counts) in [(1, &[2, 2, 2][..]), (2, &[7]), (3, &[6])] {
        assert!(
            matches!(shape(mode), Shape::Curves(curves) if curves.counts() == counts),
            "{mode}"
        );
    }
}

#[test]
fn primitives_with_the_same_accessors_share_their_mesh() {
    let mut document = Document::square();
    let mut repainted = document.json["meshes"][0].clone();
    repainted["primitives"][0]["material"] = document.push("materials", json!({})).into();
    let mut half = repainted.clone();
    half["primitives"][0]["indices"] = document.accessor("SCALAR", U16, &[0_u16, 1, 2]).into();
    for other in [repainted, half] {
        let mesh = document.push("meshes", other);
        document.push("nodes", json!({"mesh": mesh}));
    }
    let scene = document.set("/scenes/0/nodes", json!([0, 1, 2])).load();
    assert!(Arc::ptr_eq(&mesh(&scene, 0), &mesh(&scene, 1)));
    assert_eq!([0, 1].map(|at| scene.groups[at].parts[0].material), [0, 1]);
    assert_eq!(mesh(&scene, 2).triangles.len(), 1);
}
