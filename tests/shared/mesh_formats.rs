//! Mitsuba, OBJ, PLY and STL files of other programs. The counts are from the files' own text.

use std::process::Command;

use crate::shared;

/// Part of what `weft info --json` prints.
#[derive(serde::Deserialize)]
struct Summary {
    triangles: u64,
    textures: usize,
    bounds: [[f64; 3]; 2],
    environment: Option<String>,
    warnings: Vec<String>,
}

/// `options` stand before the file's name.
fn info(options: &[&str], name: &str) -> Summary {
    let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
    let output = command.args(["info", "--json"]).args(options).arg(shared(name)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let summary: Summary = serde_json::from_slice(&output.stdout).unwrap();
    assert!(summary.warnings.is_empty(), "{:?}", summary.warnings);
    summary
}

fn summary(name: &str) -> Summary {
    info(&[], name)
}

#[test]
#[ignore = "reads ../shared"]
fn all_faces_and_the_used_textures_arrive() {
    for (name, triangles, textures) in [
        ("mitsuba/cornell-box/scene.xml", 36, 0),
        ("mitsuba/dining-room/scene.xml", 269_538, 3),
        ("mitsuba/staircase/scene.xml", 262_663, 9),
        ("mitsuba/veach-bidir/scene.xml", 11_544, 0),
        ("mitsuba/veach-mis/scene.xml", 52, 0),
        ("obj/box-complex-material/box-complex-material-alpha.obj", 12, 6),
        ("obj/box-texture-options/box-texture-options.obj", 12, 5),
        ("obj/cabinet/cabinet_medium_decorated.obj", 1018, 1),
        ("obj/concave-polygon/concave_polygon.obj", 64, 0),
        ("obj/cornell-box/cornell_box.obj", 36, 0),
        ("obj/fuze/fuze.obj", 1000, 1),
        ("obj/normal-mapped-cube/cube.obj", 428, 2),
        ("obj/spider/spider.obj", 1368, 4),
        ("obj/vertex-colours/cube-vertexcol.obj", 12, 0),
        ("ply/cube_blender_uv.ply", 12, 0),
        ("ply/cycloidal.ply", 43_368, 0),
        ("ply/float-color.ply", 1, 0),
        ("ply/per-face-colors-be.ply", 3, 0),
        ("ply/suzanne.ply", 968, 0),
        ("ply/test_pos_color.ply", 224, 0),
        ("ply/test_pos_color_ascii.ply", 224, 0),
    ] {
        let summary = summary(&format!("corpus/{name}"));
        assert_eq!((summary.triangles, summary.textures), (triangles, textures), "{name}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn blenders_exports_stand_the_same_way() {
    let reference = summary("exports/still-life.glb");
    for format in ["obj", "ply", "stl"] {
        let own = summary(&format!("exports/still-life.{format}"));
        assert_eq!(own.triangles, reference.triangles, "{format}");
        let mut bounds = own.bounds.as_flattened().iter().zip(reference.bounds.as_flattened());
        assert!(bounds.all(|(own, reference)| (own - reference).abs() < 1e-3), "{format}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn environment_maps_load() {
    for name in ["courtyard.exr", "sky.hdr", "studio_small_03_1k.hdr", "venice_sunset_1k.hdr"] {
        let summary = info(&["--env"], &format!("corpus/env/{name}"));
        assert_eq!(summary.environment.unwrap(), "a 1024x512 map", "{name}");
    }
}
