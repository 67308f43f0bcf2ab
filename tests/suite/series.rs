//! Animations, turntables and batches.

use std::fs;

use serde_json::json;

use crate::command::Folder;
use crate::running::wait_until;

const TINY: &str = "--size 32x24 --spp 4 --denoise filter";

/// A triangle that moves for one second, away from the lamp that lights it.
fn write_animation(folder: &Folder) {
    let floats: [&[f32]; 3] =
        [&[-1., -1., 0., 1., -1., 0., 0., 1., 0.], &[0., 1.], &[0., 0., 0., 1., 0., -3.]];
    folder.write("moving.bin", bytemuck::cast_slice::<f32, u8>(&floats.concat()));
    let accessor = |offset: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let document = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 500}]}},
        "buffers": [{"uri": "moving.bin", "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.6, "znear": 0.1}}],
        "nodes": [
            {"mesh": 0},
            {"camera": 0, "translation": [0, 0, 4]},
            {"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "scenes": [{"nodes": [0, 1, 2]}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        }],
    });
    folder.write("moving.gltf", document.to_string());
}

#[test]
fn each_frame_is_the_still_of_its_moment() {
    let folder = Folder::with_scene("weft");
    write_animation(&folder);
    let render = format!("render moving.gltf {TINY} --exposure -4");
    folder.run(&format!("{render} --frames all --fps 2 -o out/f##.png -o out/f.exr"));
    let names = ["f00.png", "f01.png", "f02.png", "f_0000.exr", "f_0001.exr", "f_0002.exr"];
    assert_eq!(folder.names_in("out"), names);
    for (frame, time) in [("out/f00.png", 0.0), ("out/f01.png", 0.5), ("out/f02.png", 1.0)] {
        folder.run(&format!("{render} --pose {time} -o still.png"));
        assert_eq!(folder.pixels(frame), folder.pixels("still.png"), "{frame}");
    }
    assert_ne!(folder.pixels("out/f00.png"), folder.pixels("out/f01.png"));
    let late = format!("{render} --frames 7,1-5:4 -o other/{{name}}.%03d.png");
    assert!(!folder.run(&late).1.contains("warning"));
    assert_eq!(folder.names_in("other"), ["moving.001.png", "moving.005.png", "moving.007.png"]);
    let (_, stderr) = folder.run(&format!("{render} --frames 3 --fps 2 -o past.png"));
    assert!(stderr.contains("moving.gltf: the animation ends at frame 2"), "{stderr}");
}

#[test]
fn the_exposure_is_the_same_in_all_frames_of_all_runs() {
    let folder = Folder::with_scene("weft");
    write_animation(&folder);
    let render = format!("render moving.gltf {TINY} --fps 4 -o #.png");
    folder.run(&format!("{render} --frames 0-2"));
    folder.run(&format!("{render} --frames 4"));
    let exposure = |name: &str| {
        let file = png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
        let text = file.info().utf8_text[0].get_text().unwrap();
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["exposure"].as_f64().unwrap()
    };
    assert_eq!(["1.png", "2.png", "4.png"].map(exposure), [exposure("0.png"); 3]);
    // By itself, the first frame is metered darker and the last brighter.
    for time in [0, 1] {
        folder.run(&format!("render moving.gltf {TINY} --pose {time} -o still{time}.png"));
    }
    assert!(
        (exposure("still0.png") + 0.5..exposure("still1.png") - 0.5).contains(&exposure("0.png"))
    );
}

#[test]
fn a_turntable_frame_does_not_depend_on_those_before_it() {
    let folder = Folder::with_scene("weft");
    // The studio turns with the camera.
    let model = "version = 1\n[[shape]]\ntype = \"box\"\nsize = [1, 2, 3]\n";
    folder.write("box.toml", model);
    let render = format!("render box.toml {TINY} --turntable 12");
    folder.run(&format!("{render} -o all/#.png --stats stats.json"));
    assert_eq!(folder.json("stats.json")["samples"], 12 * 4 * 32 * 24);
    folder.run(&format!("{render} --frames 11 -o one/#.png"));
    assert_eq!(folder.read("all/11.png"), folder.read("one/11.png"));
    assert_ne!(folder.pixels("all/10.png"), folder.pixels("all/11.png"));

    let third = folder.read("all/3.png");
    fs::remove_file(folder.path("all/3.png")).unwrap();
    folder.write("all/4.png", "kept");
    assert!(folder.run(&format!("{render} -o all/#.png --skip-existing")).1.contains("Skipped 11"));
    assert_eq!((folder.read("all/3.png"), folder.read("all/4.png")), (third, b"kept".into()));
}

#[test]
fn an_interrupted_frame_is_not_taken_for_a_finished_one() {
    let folder = Folder::with_scene("weft");
    let render = "render scene.toml --turntable 2 --skip-existing -o out/#.png";
    let mut child = folder.start(&format!("{render} --spp 1000000000 --preview now.png"));
    wait_until("it is tracing", || folder.path("now.png").exists());
    assert_eq!(child.stop("INT"), Some(130));
    assert_eq!(folder.names_in("out"), ["0.unfinished.png"]);

    let keep = "--checkpoint kept/#.exr --checkpoint-interval 0.01 --discard-checkpoint";
    let mut child = folder.start(&format!("{render} {keep} --spp 1000000000"));
    wait_until("a checkpoint is written", || folder.path("kept/0.exr").exists());
    assert_eq!(child.stop("TERM"), Some(143));
    assert_eq!(folder.names_in("out"), ["0.unfinished.png"]);
    assert!(
        folder.run(&format!("{render} {keep} --spp 2")).1.contains("Continuing from kept/0.exr")
    );
    assert_eq!(folder.names_in("out"), ["0.png", "1.png"]);
    assert!(folder.names_in("kept").is_empty());
}

#[test]
fn a_batch_goes_on_past_failures_and_lists_them() {
    let folder = Folder::with_scene("weft");
    write_animation(&folder);
    folder.write("broken.obj", "v 0 0 0\nf 1 2 3\n");
    fs::write(
        folder.path("wide.toml"),
        "version = 1\n[base]\nbuiltin = true\n[render]\nsize = [40, 20]",
    )
    .unwrap();
    let options = "--spp 4 --denoise filter --crop 0,0,24,16";
    let batch = "render broken.obj scene.toml absent.glb moving.gltf wide.toml -o out/{name}.png";
    let messages =
        folder.fails(&format!("{batch} {options}"), 1, "2 of 5 scenes failed:\n  broken.obj");
    assert!(messages.contains("\n  absent.glb"), "{messages}");
    assert_eq!(folder.names_in("out"), ["moving.png", "scene.png", "wide.png"]);
    for (scene, name) in [("scene.toml", "scene"), ("moving.gltf", "moving"), ("wide.toml", "wide")]
    {
        folder.run(&format!("render {scene} {options} -o alone.png"));
        assert_eq!(folder.read("alone.png"), folder.read(&format!("out/{name}.png")), "{name}");
    }
    // What is there is skipped unread.
    folder.write("out/broken.png", "");
    folder.fails(&format!("{batch} {options} --skip-existing"), 1, "1 of 5 scenes failed");
}

#[test]
fn nonsense_is_refused_before_anything_is_written() {
    let folder = Folder::with_scene("weft");
    fs::create_dir(folder.path("b")).unwrap();
    fs::copy(folder.path("scene.toml"), folder.path("b/scene.toml")).unwrap();
    for (options, cause) in [
        ("b/scene.toml", "scene.toml and b/scene.toml would both be written to scene.png"),
        ("other.glb -o out/same.png", "{name}"),
        ("other.glb --checkpoint c.exr", "would both be written to c.exr"),
        ("--frames all", "no animation"),
        ("--frames 5-2", "does not count upwards"),
        ("--frames 1:100", "written 1-100"),
        ("--frames 0-4000000000", "numbered below"),
        ("--turntable 8 --frames 4-8", "only frames 0 to 7"),
        ("--fps 30", "--frames"),
    ] {
        folder.fails(&format!("render scene.toml {options}"), 2, cause);
    }
    assert_eq!(folder.names(), ["b", "scene.toml"]);
    folder.run("render scene.toml b/scene.toml --spp 1 -o out/{folder}-{name}.png");
    assert!(
        folder.names_in("out").contains(&"b-scene.png".into()) && folder.names_in("out").len() == 2
    );
}
