//! `weft render --checkpoint` and `weft merge`, as processes that are signalled and killed.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::checkpoint::{assert_close, channel, channels};
use crate::command::Folder;
use crate::running::wait_until;

/// Too many samples for any machine to finish.
const ENDLESS: &str = "--spp 1000000000";

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}

fn total_samples(checkpoint: &Path) -> u64 {
    channel(checkpoint, "weft.count").into_iter().map(u64::from).sum()
}

#[test]
fn a_signal_saves_everything_and_the_same_command_continues() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::with_scene("weft");
        let render = "render scene.toml --checkpoint-interval 0.01 --stats stats.json";
        let mut child = folder.start(&format!("{render} {ENDLESS} --checkpoint c.exr -o out.png"));
        wait_until("a checkpoint is written", || folder.path("c.exr").exists());
        assert_eq!(child.stop(signal), Some(status));
        assert!(image::open(folder.path("out.png")).is_ok());
        let (stats, saved) = (folder.json("stats.json"), total_samples(&folder.path("c.exr")));
        assert_eq!(
            (&stats["stop_reason"], &stats["samples"]),
            (&"interrupted".into(), &saved.into())
        );

        let samples = channel(&folder.path("c.exr"), "weft.count")[0] + 3;
        folder.run(&format!("{render} --spp {samples} --checkpoint c.exr -o out.png"));
        assert_eq!(folder.json("stats.json")["samples"], 3 * 24 * 16);
        folder.run(&format!("render scene.toml --spp {samples} -o whole.png"));
        assert_eq!(folder.read("out.png"), folder.read("whole.png"));
    }
}

#[test]
fn fifty_kills_lose_neither_the_checkpoint_nor_an_output() {
    let folder = Folder::with_scene("weft");
    let render = "render scene.toml --size 64x48 --noise 0.003 --denoise off -o out.png -o out.exr";
    let keep = "--checkpoint c.exr --checkpoint-interval 0.001";
    let checkpoint = folder.path("c.exr");
    let mut samples = 4;
    folder.run(&format!("{render} {keep} --spp {samples}"));
    let (mut random, mut kills) = (fastrand::Rng::with_seed(50), 0);
    while kills < 50 {
        let (before, saved) = (modified(&checkpoint), total_samples(&checkpoint));
        samples += random.u32(1..6);
        let mut child = folder.start(&format!("{render} {keep} --spp {samples}"));
        // Counting from a file's draft makes kills land among the writes on any machine.
        let drafts = folder.names().len();
        wait_until("something is written", || {
            child.has_ended() || modified(&checkpoint) != before || folder.names().len() > drafts
        });
        let scale = random.u8(6..16);
        let delay = random.u64(..1 << scale);
        std::thread::sleep(Duration::from_micros(delay));
        kills += u32::from(child.kill());
        assert!(samples < 5000, "the renders end too quickly to be killed");

        assert!(weft::Merged::new(&[&checkpoint]).is_ok() && total_samples(&checkpoint) >= saved);
        assert!(image::open(folder.path("out.png")).is_ok());
        assert_eq!(channel(&folder.path("out.exr"), "R").len(), 64 * 48);
    }
    folder.run(&format!("{render} {keep} --spp {samples}"));
    let survivor = folder.read("out.exr");
    folder.run(&format!("{render} --checkpoint whole.exr --spp {samples}"));
    assert!(survivor == folder.read("out.exr"));
    assert!(channels(&checkpoint) == channels(&folder.path("whole.exr")));
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_leaves_the_old_files() {
    let folder = Folder::with_scene("weft");
    fs::create_dir(folder.path("disk")).unwrap();
    // The mount is private to the script, and ends with it.
    let script = r#"
        set -e
        mount -t tmpfs -o size=256k tmpfs disk
        render() { "$0" render scene.toml --backend cpu --checkpoint disk/c.exr "$@"; }
        render --spp 4 -o disk/out.png
        cp -r disk before
        cat /dev/zero >disk/filler 2>/dev/null || true
        render --spp 4000 --checkpoint-interval 0.001 -o disk/out.png -o elsewhere.png ||
            echo "status $?"
        rm disk/filler
        diff -r disk before
        render --spp 8 -o disk/out.png --stats stats.json
    "#;
    let arguments = ["--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_weft")];
    let ran = std::process::Command::new("unshare")
        .args(arguments)
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success(), "{messages}");
    assert_eq!(ran.stdout, b"status 1\n");
    assert!(messages.contains("error: cannot write disk/c.exr: No space left"), "{messages}");
    assert!(folder.path("elsewhere.png").exists());
    assert_eq!(folder.json("stats.json")["earlier_samples"], 4 * 24 * 16);
}

#[test]
fn what_is_not_this_renders_checkpoint_is_left_untouched() {
    let folder = Folder::with_scene("weft");
    folder.run("render scene.toml --spp 2 --checkpoint c.exr -o plain.exr");
    let before = [folder.read("c.exr"), folder.read("plain.exr")];
    for (options, status, cause) in [
        ("--checkpoint c.exr --seed 9 --fov 20", 1, "seed (0, not 9), the scene's camera"),
        ("--checkpoint plain.exr", 1, "not a checkpoint"),
        ("--checkpoint c.exr -o ./c.exr", 2, "two outputs"),
        ("--checkpoint c.png", 2, "is an .exr"),
        ("--checkpoint nowhere/c.exr", 1, "no folder"),
        ("--checkpoint new.exr --part 0/2 --noise 0.1", 2, "uniformly"),
        ("--checkpoint new.exr --part 0/5", 2, "fewer parts"),
        ("--part 0/2", 2, "--checkpoint"),
    ] {
        folder.fails(&format!("render scene.toml --spp 4 {options}"), status, cause);
    }
    assert!(before == [folder.read("c.exr"), folder.read("plain.exr")]);
    assert_eq!(folder.names(), ["c.exr", "plain.exr", "scene.toml"]);
    folder
        .run("render scene.toml --spp 4 --checkpoint c.exr --view-transform agx --denoise filter");
}

#[test]
fn four_parts_merge_with_their_guides_and_without_the_scene() {
    let folder = Folder::with_scene("weft");
    let render = "render scene.toml --spp 64 --transparent --crop 2,1,20,14";
    for part in 0..4 {
        folder.run(&format!("{render} --part {part}/4 --checkpoint {part}.exr"));
    }
    assert_eq!(folder.names(), ["0.exr", "1.exr", "2.exr", "3.exr", "scene.toml"]);
    folder.run(&format!("{render} --aov all --denoise off -o whole.exr -o whole.png"));
    fs::remove_file(folder.path("scene.toml")).unwrap();
    folder.run("merge 3.exr 1.exr 0.exr 2.exr --aov all --denoise off -o merged.exr -o merged.png");

    let values = |file: &str, name: &str| {
        Vec::from_iter(channel(&folder.path(file), name).into_iter().map(f32::from_bits))
    };
    for name in ["R", "G", "B", "A", "samples.Y", "object.Y"] {
        assert_close(values("merged.exr", name), values("whole.exr", name));
    }
    for name in ["albedo.G", "normal.Y", "depth.Z"] {
        let pairs = values("merged.exr", name).into_iter().zip(values("whole.exr", name));
        assert!(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max) < 1e-4, "{name}");
    }
    // Parts see smaller batches, which are less well stratified, so they may err on the safe side.
    let error = |file| values(file, "error.Y").iter().sum::<f32>();
    assert!((0.8..2.0).contains(&(error("merged.exr") / error("whole.exr"))));
    let [merged, whole] = ["merged.png", "whole.png"].map(|name| folder.pixels(name));
    assert!(
        merged.len() == whole.len() && merged.iter().zip(whole).all(|(a, b)| a.abs_diff(b) <= 1)
    );

    folder.fails("merge 0.exr 2.exr -o new.png", 1, "parts 1/4, 3/4 are missing");
    folder.fails("merge 0.exr 1.exr 2.exr 3.exr 1.exr -o new.png", 1, "duplicate");
    folder.fails("merge 0.exr 1.exr 2.exr 3.exr -o 0.exr", 2, "one of the inputs");
    assert!(!folder.path("new.png").exists());
    assert!(
        folder
            .run("merge 0.exr 1.exr 2.exr --partial -o new.png")
            .1
            .contains("part 3/4 is missing")
    );
}
