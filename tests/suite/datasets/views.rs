//! `--views`, `--all-cameras` and `--unit-cube`.

use glam::DVec3;

use super::{Pinhole, QUICK, difference, folder};
use crate::command::assert_near;

#[test]
fn views_surround_the_shapes_evenly_and_each_shows_them_whole() {
    let folder = folder();
    let render = format!("render pair.toml {QUICK} --size 24x32 --transparent --views 20");
    folder.run(&format!("{render} --unit-cube -o set/images/##.png --save-cameras set/t.json"));
    let file = folder.json("set/t.json");
    assert_eq!(file["frames"][7]["file_path"], "images/07.png");
    let cameras = Pinhole::all(&file);
    let directions = Vec::from_iter(cameras.iter().map(|it| it.position().normalize()));
    assert!(directions.len() == 20 && directions.iter().sum::<DVec3>().length() < 0.5);
    for (index, camera) in cameras.iter().enumerate() {
        // Twenty points on a sphere can be 47° apart at most.
        assert!(directions[..index].iter().all(|other| other.dot(directions[index]) < 0.8));
        assert_near(camera.position().length(), cameras[0].position().length(), 1e-9);
        assert!(camera.project(DVec3::ZERO).0.abs_diff_eq(camera.size / 2.0, 1e-6));
        let picture = folder.picture(&format!("set/images/{index:02}.png")).to_rgba8();
        let covered = Vec::from_iter(picture.enumerate_pixels().filter(|(.., it)| it[3] > 127));
        assert!(covered.len() > 40, "view {index}");
        assert!(covered.iter().all(|(x, y, _)| (1..23).contains(x) && (1..31).contains(y)));
    }
    folder.run(&format!("{render} --unit-cube --frames 7 -o one/##.png"));
    assert_eq!(folder.read("one/07.png"), folder.read("set/images/07.png"));
}

#[test]
fn views_stay_above_a_ground_and_between_the_given_elevations() {
    let folder = folder();
    for (options, low, high) in
        [("--ground solid", 5.0, 90.0), ("--elevations -10,30", -10.0, 30.0)]
    {
        let outputs = "-o v/#.png --save-cameras t.json";
        folder.run(&format!("render pair.toml {QUICK} --size 4x4 --views 9 {options} {outputs}"));
        let back = |camera: &Pinhole| camera.to_world.z_axis.y.asin().to_degrees();
        let elevations = Vec::from_iter(Pinhole::all(&folder.json("t.json")).iter().map(back));
        assert!(
            elevations[0] < high && (low..low + 5.0).contains(&elevations[8]),
            "{elevations:?}"
        );
    }
}

#[test]
fn all_cameras_gives_the_still_of_each() {
    let folder = folder();
    let render = format!("render model.gltf {QUICK} --size 16x12 --exposure -3");
    folder.run(&format!("{render} --all-cameras -o #.png --save-cameras t.json"));
    for (index, name) in ["front", "flat"].into_iter().enumerate() {
        folder.run(&format!("{render} --camera {name} -o still.png"));
        assert_eq!(folder.read("still.png"), folder.read(&format!("{index}.png")));
        assert_eq!(folder.json("t.json")["frames"][index]["name"], name);
    }
    folder.fails("render pair.toml --all-cameras", 2, "no cameras; --views");
}

#[test]
fn the_unit_cube_changes_the_size_and_not_the_picture() {
    let folder = folder();
    let staged = "version = 1
        base.file = 'pair.toml'
        shape = [{ type = 'sphere', radius = 20, position = [490, 200, -250], material = { \
            transmission = 1, volume = true, roughness = 0, attenuation_color = '#ff4040', \
            attenuation_distance = 30 } }]
        light = [{ type = 'point', position = [500, 400, -100], intensity = 1e5, range = 500 }]
        ground = { height = 150, center = [480, -300], size = 200 }
        camera = { position = [500, 260, -50], target = [490, 200, -300], aperture = 5 }";
    folder.write("staged.toml", staged.replace("\\\n", ""));
    let fading = "ground = { type = 'shadow-catcher', height = 150, fade = 5 }";
    folder.write("fading.toml", format!("version = 2\nbase.file = 'staged.toml'\n{fading}"));
    for scene in
        ["staged.toml", "fading.toml", "model.gltf --camera flat --animation slide --pose 1"]
    {
        let info = folder.run(&format!("info {scene} --unit-cube --json")).0;
        let bounds = serde_json::from_str::<serde_json::Value>(&info).unwrap()["bounds"].take();
        let [low, high] = serde_json::from_value::<[[f64; 3]; 2]>(bounds).unwrap().map(DVec3::from);
        assert!((low + high).length() < 1e-9 && (high.max_element() - 0.5).abs() < 1e-9, "{scene}");

        let render = format!("render {scene} --size 16x12 --spp 256 --denoise off --exposure -2");
        folder.run(&format!("{render} -o large.png"));
        folder.run(&format!("{render} --unit-cube -o small.png"));
        assert!(difference(&folder, "large.png", "small.png") <= 3, "{scene}");
    }
}

#[test]
fn a_batch_gets_views_and_cameras_for_each_scene() {
    let folder = folder();
    let render =
        format!("render pair.toml model.gltf {QUICK} --size 8x8 --views 3 -o {{name}}/#.png");
    folder.fails(&format!("{render} --save-cameras t.json"), 2, "would both be written to t.json");
    folder.run(&format!("{render} --unit-cube --save-cameras {{name}}/t.json"));
    for name in ["pair", "model"] {
        assert_eq!(folder.names_in(name), ["0.png", "1.png", "2.png", "t.json"]);
        let cameras = Pinhole::all(&folder.json(&format!("{name}/t.json")));
        assert!(cameras.iter().all(|camera| (2.0..4.0).contains(&camera.position().length())));
    }
}

#[test]
fn options_that_contradict_a_set_of_views_are_refused() {
    let folder = folder();
    for (options, cause) in [
        ("--views 0", "--views"),
        ("--views 4 --frames 4", "only frames 0 to 3"),
        ("--views 4 --turntable 4", "cannot be used with"),
        ("--views 4 --position 1,2,3", "cannot be used with"),
        ("--views 4 --elevations 30,10", "lower one first"),
        ("--all-cameras --fov 20", "cannot be used with"),
        ("--all-cameras --frames 2", "only frames 0 to 1"),
        ("--save-cameras t.txt", ".json"),
    ] {
        folder.fails(&format!("render model.gltf {options}"), 2, cause);
    }
    assert_eq!(folder.names().len(), 3);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn views_that_share_the_gpu_are_those_traced_one_by_one() {
    let folder = folder();
    let render =
        "render pair.toml --backend cuda --size 64x64 --spp 16 --denoise filter --views 12";
    // A trace needs each picture by itself.
    for (to, options) in [("shared", ""), ("single", "--trace t.json")] {
        let outputs = format!("--aov hit_id -o {to}/#.png -o {to}/#.exr {options}");
        let mut command = folder.command(&format!("{render} {outputs}"));
        assert!(command.env_remove("CUDA_VISIBLE_DEVICES").status().unwrap().success());
    }
    assert_eq!(folder.names_in("shared").len(), 24);
    for name in folder.names_in("single") {
        assert!(
            folder.read(&format!("shared/{name}")) == folder.read(&format!("single/{name}")),
            "{name}"
        );
    }
}

/// Pictures this small get OptiX's denoiser, which must have the GPU to itself.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn tiny_views_on_a_gpu_take_the_default_denoiser() {
    let folder = folder();
    let mut command = folder
        .command("render pair.toml --backend cuda --size 48x32 --spp 4 --views 12 -o v/#.png");
    assert!(command.env_remove("CUDA_VISIBLE_DEVICES").status().unwrap().success());
    assert_eq!(folder.names_in("v").len(), 12);
}
