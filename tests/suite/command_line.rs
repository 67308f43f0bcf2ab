//! `weft render`, `info` and `doctor` as scripts and people use them.

use serde_json::{Value, json};

use crate::command::{BALL, Folder, assert_near};

#[test]
fn with_no_arguments_the_built_in_scene_goes_to_a_png() {
    let folder = Folder::new();
    let (stdout, stderr) = folder.run("render --size 32x18 --spp 4");
    assert_eq!(stdout, "");
    assert!(stderr.contains("Using cpu on") && stderr.contains("NVIDIA"), "{stderr}");
    assert!(stderr.contains("reached the sample limit"), "{stderr}");
    let name = format!("{}.png", weft::Scene::builtin().name());
    assert_eq!(folder.picture(&name).to_rgb8().dimensions(), (32, 18));
    assert_eq!(folder.names().len(), 3);
    assert_eq!(folder.run("render card.toml --quiet"), Default::default());
    assert!(folder.path("card.png").exists());
}

#[test]
fn statistics_add_up() {
    let folder = Folder::new();
    folder.run("render ball.toml --noise 0.05 --spp 200 --stats s.json");
    let stats = folder.json("s.json");
    let passes = stats["passes"].as_array().unwrap();
    let column =
        |key: &str| passes.iter().map(|pass| pass[key].as_f64().unwrap()).collect::<Vec<_>>();
    assert_eq!((&stats["backend"], &stats["non_finite_samples"]), (&json!("cpu"), &json!(0)));
    assert_eq!(column("samples").iter().sum::<f64>(), stats["samples"].as_f64().unwrap());
    assert_eq!(column("pixels")[0], 48.0 * 32.0);
    assert!(column("pixels")[passes.len() - 1] < 48.0 * 32.0);
    assert!(column("seconds").is_sorted());
    assert!(stats["render_seconds"].as_f64() >= column("seconds").pop());
    for figure in [&stats["load_seconds"], &stats["busy"]["refine"], &stats["busy"]["copy to host"]]
    {
        assert!(figure.as_f64().unwrap() > 0.0);
    }
}

#[test]
fn each_limit_is_given_as_the_reason_to_stop() {
    let folder = Folder::new();
    for (flags, reason) in
        [("--spp 3", "samples"), ("--noise 0.5", "converged"), ("--time 0.05", "time")]
    {
        let (_, stderr) = folder.run(&format!("render ball.toml {flags} --stats s.json"));
        assert_eq!(folder.json("s.json")["stop_reason"], reason);
        assert!(stderr.lines().last().unwrap().contains(reason.trim_end_matches('s')), "{stderr}");
    }
}

#[test]
fn the_noise_threshold_refers_to_the_exposure_that_was_asked_for() {
    let folder = Folder::new();
    let [dark, bright] = [-8, 2].map(|stops| {
        folder.run(&format!("render ball.toml --noise 0.03 --exposure {stops} --stats s.json"));
        folder.json("s.json")["samples"].as_u64().unwrap()
    });
    assert!(dark < bright, "{dark} samples in the dark, {bright} in the light");
}

#[test]
fn previews_and_schedules_change_no_byte_of_an_output() {
    let folder = Folder::new();
    let render = "render ball.toml --noise 0.05 --spp 100 --denoise filter";
    folder.run(&format!("{render} -o plain.exr -o plain.png"));
    for schedule in ["serial", "overlap"] {
        let watching = format!("--preview now.png --preview-rate 200 --schedule {schedule}");
        folder.run(&format!("{render} {watching} -o watched.exr"));
        assert!(folder.read("watched.exr") == folder.read("plain.exr"));
        assert!(folder.picture("now.png") == folder.picture("plain.png"));
    }
}

#[test]
fn faults_are_named_before_any_rendering_and_damage_nothing() {
    let folder = Folder::new();
    folder.write("old.png", "an earlier render");
    folder.write("broken.toml", "version = 1\n[camra]\n");
    folder.run("render card.toml -o sky.exr");
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    let (before, sky) = (folder.names(), folder.read("sky.exr"));
    let faults = [
        (1, "missing.glb", "missing.glb"),
        (1, "broken.toml", "broken.toml:2"),
        (1, "--env missing.hdr", "missing.hdr"),
        (1, "-o nowhere/a.png", "nowhere/a.png"),
        (1, "-o folder.png", "folder.png"),
        (1, "--stats nowhere/s.json", "nowhere/s.json"),
        (1, "--trace nowhere/t.json", "nowhere/t.json"),
        (1, "--preview nowhere/p.png", "nowhere/p.png"),
        (1, "--backend cuda", "NVIDIA"),
        (2, "-o a.tiff", "a.tiff"),
        (2, "--preview p.exr", "p.exr"),
        (2, "-o ./old.png", "two outputs"),
        (2, "card.toml --stats card.toml", "one of the inputs"),
        (2, "--env sky.exr -o sky.exr", "one of the inputs"),
        (2, "--aov depth", "--aov"),
        (2, "--size 0x4", "0x4"),
        (2, "--size 99999x99999", "limit"),
        (2, "--size big", "--size"),
        (2, "--crop 0,0,9999,1", "crop"),
        (2, "--exposure nan", "--exposure"),
        (2, "--save-at 4,1s", "not both"),
        (2, "--noise -1", "0 or more"),
        (2, "-D a=b", "Mitsuba"),
        (2, "-D novalue", "NAME=VALUE"),
    ];
    for (status, flags, cause) in faults {
        // This would take hours, if it began.
        let (_, stderr) =
            folder.expect(status, &format!("render --spp 9999999 -o old.png {flags}"));
        assert!(stderr.contains(cause), "{flags}: {stderr}");
    }
    assert!(folder.expect(2, "render --noise 0").1.contains("never stop"));
    assert_eq!(folder.names(), before);
    assert_eq!(
        (folder.read("old.png"), folder.read("sky.exr")),
        (b"an earlier render".into(), sky)
    );
}

#[test]
fn warnings_are_printed_even_when_quiet_and_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder
        .write("a.toml", BALL.replace("color = 0.6", "color = { file = \"\\u001b[2Jgone.png\" }"));
    let (_, stderr) = folder.run("render a.toml --spp 1 --quiet");
    assert!(stderr.starts_with("warning: ") && stderr.contains("gone.png"), "{stderr}");
    assert!(!stderr.contains('\u{1b}'));
}

#[test]
fn camera_flags_take_negative_numbers_and_move_the_camera() {
    let folder = Folder::new();
    folder.run("render card.toml --position -2,0,3 --target -2,0,0 --size 8X4 -o moved.EXR");
    let red = &folder.exr("moved.EXR").channels["R"];
    assert_eq!(red[5], 0.5);
    assert_near(red[6], 0.75, 0.01);
    assert_eq!(red[7], 1.0);
}

#[test]
fn info_counts_the_scene_and_its_memory() {
    let folder = Folder::new();
    let info = |flags: &str| -> Value {
        serde_json::from_str(&folder.run(&format!("info card.toml --json {flags}")).0).unwrap()
    };
    let (small, large) = (info(""), info("--size 1000x1000"));
    assert_eq!(small["triangles"], 12);
    assert!(small["scene_bytes"].as_u64().unwrap() > 12 * 12);
    assert!(large["frame_bytes"].as_u64() > small["frame_bytes"].as_u64());
    // A GPU takes about 90 bytes a triangle, and twice that for an exact shape.
    let bytes_each = |shape: &str, count: &str| {
        folder.write("a.toml", format!("version = 1\nenvironment.color = 1\n[[shape]]\n{shape}"));
        let info: Value = serde_json::from_str(&folder.run("info a.toml --json").0).unwrap();
        info["scene_bytes"].as_u64().unwrap() / info[count].as_u64().unwrap()
    };
    assert!((80..100).contains(&bytes_each("type = 'torus'\nsegments = 512", "triangles")));
    let spheres = "type = 'sphere'\nring = { count = 9000, radius = 1e4 }";
    assert!((150..220).contains(&bytes_each(spheres, "exact_shapes")));
    let (table, _) = folder.run("info card.toml");
    assert!(table.contains("12 (12 stored)") && table.contains("MB on a GPU"), "{table}");
}

#[test]
fn the_doctor_gives_a_remedy_for_all_that_is_missing() {
    let (report, _) = Folder::new().run("doctor");
    for subject in ["NVIDIA driver", "GPU", "RT cores", "OptiX", "Renders use cpu"] {
        assert!(report.contains(subject), "{report}");
    }
    assert_eq!(report.matches("  missing  ").count(), report.matches("  -> ").count());
}

#[cfg(unix)]
mod signals {
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use super::Folder;

    /// Returns once it is tracing.
    fn start_endless_render(folder: &Folder, flags: &str) -> Child {
        let line = format!("render ball.toml --spp 999999999 --preview now.png {flags}");
        let mut child = folder.command(&line).stderr(Stdio::null()).spawn().unwrap();
        while !folder.path("now.png").exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        child
    }

    fn send(signal: &str, child: &Child) {
        let line = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    #[test]
    fn one_finishes_the_pass_and_writes_the_outputs() {
        for (signal, status) in [("INT", 130), ("TERM", 143)] {
            let folder = Folder::new();
            let mut child = start_endless_render(&folder, "-o a.exr --aov samples --stats s.json");
            send(signal, &child);
            assert_eq!(child.wait().unwrap().code(), Some(status));
            assert_eq!(folder.json("s.json")["stop_reason"], "interrupted");
            let counts = &folder.exr("a.exr").channels["samples.Y"];
            assert!(counts[0] >= 1.0 && counts.iter().all(|count| *count == counts[0]));
        }
    }

    #[test]
    fn a_second_ends_the_process_even_if_it_is_stuck() {
        let folder = Folder::new();
        // Nobody reads this pipe, so the orderly way out never ends.
        assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
        let mut child = start_endless_render(&folder, "--stats pipe");
        while child.try_wait().unwrap().is_none() {
            send("INT", &child);
            std::thread::sleep(Duration::from_millis(100));
        }
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}
