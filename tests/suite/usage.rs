//! Options that make no sense are refused by name, and the program describes itself.

use crate::command::Folder;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Each line must end in exit status 2 and a message with its cause, and write nothing.
#[track_caller]
fn refuses(folder: &Folder, start: &str, cases: &[(&str, &str)]) {
    let before = folder.names();
    for (rest, cause) in cases {
        let (stdout, stderr) = folder.expect(2, &format!("{start} {rest}"));
        assert!(stdout.is_empty() && stderr.contains(cause), "{start} {rest}\n{stderr}");
        assert_eq!(folder.names(), before, "{start} {rest}");
    }
}

#[test]
fn every_command_that_reads_a_scene_refuses_the_same_options() {
    let cases = [
        ("--size 0x0", "at least 1x1"),
        ("--size 4294967295x4294967295", "limit"),
        ("--fov -2", "above 0"),
        ("--fov 180", "between 0 and 180"),
        ("--fov 1e-60", "too close to 0"),
        ("--fov 40 --ortho-size 2", "cannot be used with"),
        ("--fov 40 --projection equirectangular", "--fov is for --projection perspective"),
        ("--ortho-size 2 --projection perspective", "--projection orthographic"),
        ("--angle 0,91", "elevation"),
        ("--angle 1e300,0", "--angle"),
        ("--angle 30,20 --camera 0", "cannot be used with"),
        ("--position 1,2,3 --target 1,2,3", "differ"),
        ("--camera-up 1,0,0", "--position"),
    ];
    let folder = Folder::new();
    for command in [
        "render",
        "render ball.toml",
        "view",
        "serve --port 0",
        "info",
        "profile",
        "submit --print --tasks 2 --spp 2",
    ] {
        refuses(&folder, &format!("{command} card.toml"), &cases);
    }
}

#[test]
fn an_option_that_a_scene_has_no_use_for_is_refused() {
    let folder = Folder::new();
    folder.write("model.OBJ", TRIANGLE);
    let cases = [
        ("card.toml -D a=1", "Mitsuba"),
        ("model.OBJ -D a=1", "Mitsuba"),
        ("model.OBJ --gltf-scene 0", "--gltf-scene"),
        ("card.toml --pose 1", "--pose"),
        ("card.toml --env-rotation 90", "--env-rotation"),
        ("card.toml --focus-distance 2", "add --aperture"),
        ("card.toml --projection equirectangular --aperture 0.1", "equirectangular"),
    ];
    for command in ["render", "info", "view --benchmark 1"] {
        refuses(&folder, command, &cases);
    }
    refuses(&folder, "render card.toml", &[("--turntable 2 --fps 30", "--fps")]);
}

#[test]
fn in_a_batch_it_is_a_warning_since_it_may_suit_the_other_scenes() {
    let folder = Folder::new();
    folder.write("model.obj", TRIANGLE);
    let (_, stderr) =
        folder.run("render card.toml model.obj --size 4x4 --spp 1 --env-rotation 90 --quiet");
    assert!(stderr.starts_with("warning: card.toml: --env-rotation"), "{stderr}");
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(folder.path("card.png").exists() && folder.path("model.png").exists());
}

#[test]
fn an_extent_chooses_its_projection() {
    let folder = Folder::new();
    for (scene, extent, projection) in
        [("ball", "--ortho-size 3", "orthographic"), ("card", "--fov 20", "perspective")]
    {
        let render = format!("render {scene}.toml --size 8x8 --spp 1 {extent}");
        folder.run(&format!("{render} -o implied.exr"));
        folder.run(&format!("{render} --projection {projection} -o named.exr"));
        assert!(folder.read("implied.exr") == folder.read("named.exr"), "{extent}");
    }
}

#[test]
fn each_command_refuses_its_own_nonsense() {
    let folder = Folder::new();
    folder.run("render card.toml --spp 1 --checkpoint saved.exr");
    let cases = [
        ("render --backend cpu --device 1", "--device"),
        ("render --noise 1e-50", "too close to 0"),
        ("render --view-transform agx -o a.exr", "--view-transform"),
        ("render --spp 2 --part 0/2 --checkpoint p.exr --skip-existing", "--skip-existing"),
        ("render card.toml ball.toml --noise 0", "never stop"),
        ("render card.toml ball.toml --crop 0,0,99,1", "crop"),
        ("view --crop 0,0,2,2", "--crop"),
        ("view --noise -1", "0 or more"),
        ("view --benchmark 0", "above 0"),
        ("serve --port 65536", "--port"),
        ("serve --port 0 --crop 0,0,2,2", "--crop"),
        ("serve --port 0 --allow-host render.example:80", "no scheme, port or path"),
        ("serve --port 0 --allow-host https://render.example", "no scheme, port or path"),
        ("merge saved.exr", "--output"),
        ("merge saved.exr -o a.exr --no-dither", "--no-dither"),
        ("merge saved.exr -o a.png --backend cpu --device 1", "--device"),
        ("submit --print --tasks 0 --spp 2", "--tasks"),
        ("submit --print --tasks 2 --spp 2 -- job.sh", "job.sh is no option"),
        ("submit --print --tasks 2 --spp 2 -- --gpus=1 job.sh", "job.sh is no option"),
        ("submit --print --tasks 2 --turntable 2 --merge-option=--time=1", "no merge job"),
        ("submit --print --tasks 2 --spp 2 --backend cpu --device 1", "--device"),
        ("profile --runs 0", "--runs"),
        ("profile --noise 0", "never stop"),
        ("profile card.toml -o chart.png", ".svg"),
        ("compare card.png", "<REFERENCE>"),
        ("compare card.png card.png -o d.jpg", ".png"),
        ("doctor --device -1", "--device"),
        ("completions cmd", "bash"),
        ("manual", "<FOLDER>"),
        ("rendre", "'render'"),
    ];
    refuses(&folder, "", &cases);
    folder.run("submit card.toml --print --tasks 2 --spp 2 -- -p gpu --exclusive --time 5");
}

#[test]
fn there_is_a_man_page_for_each_command_and_completion_for_each_shell() {
    let folder = Folder::new();
    folder.run("manual man/man1");
    let help = folder.run("--help").0;
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    let mut pages: Vec<_> =
        names.map(|name| format!("weft-{name}.1")).chain(["weft.1".into()]).collect();
    pages.sort();
    assert_eq!(folder.names_in("man/man1"), pages);
    let page = String::from_utf8(folder.read("man/man1/weft-render.1")).unwrap();
    for text in [".SH SAMPLING", r"\-\-spp", ".SH EXAMPLES\n.nf\nweft render model.glb\n"] {
        assert!(page.contains(text), "{text} is not in\n{page}");
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).0.contains("checkpoint-interval"));
    }
}
