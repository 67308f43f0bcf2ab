//! Scenes that are odd but have a right picture.

use serde_json::json;

use super::samples::*;
use super::*;

#[test]
fn an_empty_scene_shows_its_environment_and_an_empty_model_is_an_error() {
    let folder = Folder::with_samples();
    let (red, warnings) = folder.shows("a.toml", toml("environment.color = 0.25"), "--size 2x2");
    assert!(red == [0.25; 4] && warnings.contains("a.toml: the scene has no shapes"), "{warnings}");
    assert_eq!(folder.shows("a.xml", xml(""), "--size 2x2").0, [0.0; 4]);
    folder.refuses("a.gltf", gltf_with("/scenes", json!([{}])), "a.gltf", "no surfaces");
    folder.refuses("a.obj", "v 0 0 0", "a.obj", "no faces");
}

#[test]
fn without_lights_the_picture_is_black_and_a_warning_says_why() {
    let dark = toml(&format!("environment.type = 'none'\n{SPHERE}"));
    for (name, scene) in [("a.xml", xml("<shape type='sphere'/>")), ("a.toml", dark)] {
        let (red, warnings) = Folder::new().shows(name, scene, "--size 2x2");
        assert!(red == [0.0; 4] && warnings.contains("gives light"), "{red:?} {warnings}");
    }
}

#[test]
fn a_frame_of_one_pixel_goes_through_every_stage() {
    let flags = "--size 1x1 --position -4,0,3 --target -4,0,0 --denoise filter --aov all \
        -o a.png -o a.jpg --checkpoint c.exr";
    let folder = Folder::new();
    let (red, _) = folder.shows("a.toml", crate::command::CARD, flags);
    assert!(red.len() == 1 && (red[0] - 0.5).abs() < 1e-3, "{red:?}");
    assert_eq!(folder.picture("a.png").to_rgb8().as_raw()[0], 188);
}

#[test]
fn an_environment_of_one_texel_is_uniform() {
    let folder = Folder::new();
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n";
    folder.write("a.hdr", [&header[..], &[128, 128, 128, 130]].concat());
    let flags = "--env a.hdr --size 4x2 --projection equirectangular";
    assert_eq!(folder.shows("a.toml", toml(""), flags).0, [2.0; 8]);
}

#[test]
fn triangles_without_area_hide_nothing() {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\nf 1 1 1");
    let scene = toml("environment.color = 0.25\nmodel.file = 'a.obj'");
    assert_eq!(folder.shows("a.toml", scene, "--size 2x2").0, [0.25; 4]);
}

#[test]
fn files_that_once_took_quadratic_time() {
    let folder = Folder::new();
    let plain = folder.shows("a.obj", OBJ, "--size 2x2").0;
    let padded = format!("# \\{}{OBJ}", "\n".repeat(1_500_000));
    assert_eq!(folder.shows("a.obj", padded, "--size 2x2").0, plain);
    let unknown: String = (0..150_000).map(|number| format!("usemtl {number}\n")).collect();
    let (red, warnings) = folder.shows("a.obj", unknown + OBJ, "--size 2x2");
    assert!(red == plain && warnings.contains("later warnings are left out"));
}

#[test]
fn a_pile_of_equal_triangles_looks_like_one() {
    let folder = Folder::new();
    let scene = "environment.color = 0\nmodel = { file = 'a.obj', material.type = 'unlit' }";
    let [one, pile] = [1, 100_000].map(|count| {
        folder.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(count)));
        folder.shows("a.toml", toml(scene), "--size 2x2").0
    });
    assert!(one == pile && one != [0.0; 4], "{one:?}, {pile:?}");
}
