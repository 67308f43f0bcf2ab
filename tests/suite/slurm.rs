//! `weft submit`. The ignored tests need the cluster that `tests/slurm/with-cluster` starts.

use std::fs;
use std::process::Command;

use crate::checkpoint::{assert_close, channel};
use crate::command::Folder;
use crate::running::wait_until;

/// Would run a command, or be split or expanded, if a shell or Slurm read it as more than text.
const AWKWARD: &str = "-it's \"$HOME\" $(touch oops) `touch oops` %j é*;\nEND\n";

/// A folder with an awkward name, and the scene in it.
fn awkward_folder(more: &str) -> (Folder, String) {
    let (folder, scene) =
        (Folder::with_scene(&format!("{AWKWARD}{more}")), format!("./{AWKWARD}.toml"));
    fs::copy(folder.path("scene.toml"), folder.path(&scene)).unwrap();
    (folder, scene)
}

fn output(command: &mut Command) -> String {
    let ran = command.output().unwrap();
    assert!(ran.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

fn queue(job: &str) -> String {
    let all = output(Command::new("squeue").args(["--noheader", "--format=%F %t"]));
    all.lines().filter_map(|line| line.strip_prefix(&format!("{job} "))).collect()
}

#[test]
#[ignore = "needs a Slurm cluster"]
fn a_requeued_part_continues_and_is_merged() {
    let (folder, scene) = awkward_folder("");
    let picture = format!("{AWKWARD}.exr");
    let in_job = |name: &str| folder.path(&format!("{picture}.job/{name}"));
    let submit = |limits: &str| {
        let mut submit =
            folder.command(&format!("submit --parts 2 --checkpoint-interval 0.2 {limits}"));
        submit.args([&scene, &format!("--output={picture}"), "--", "--comment=a b"]);
        Vec::from_iter(output(&mut submit).lines().map(String::from))
    };
    // The time limit leaves room to requeue on any machine, and counts both of the task's runs.
    let jobs = submit("--spp 1000000000 --time 12 --aov samples");
    wait_until("a checkpoint is written", || in_job("part-1.exr").exists());
    let task = format!("{}_1", jobs[0]);
    output(Command::new("scontrol").args(["requeue", &task]));
    let log = || fs::read_to_string(in_job("task-1.log")).unwrap();
    wait_until("the task has saved", || log().contains("interrupted"));
    let before = channel(&in_job("part-1.exr"), "weft.count")[0];
    assert!(!folder.path(&picture).exists());
    // Slurm would hold a requeued job back for two minutes. It needs some delay: a node refuses
    // a job that is sent in the same second in which it was told to kill it.
    let state = || output(Command::new("squeue").args(["--noheader", "--format=%t", "-j", &task]));
    wait_until("the task is pending", || state().trim() == "PD");
    output(Command::new("scontrol").args(["update", &format!("JobId={task}"), "StartTime=now+2"]));
    wait_until("the task has run again", || log().contains("Continuing from"));
    wait_until("the merge has run", || queue(&jobs[1]).is_empty());

    let counts = ["part-0.exr", "part-1.exr"].map(|name| channel(&in_job(name), "weft.count")[0]);
    assert!(counts[1] > before, "{}", log());
    let merged = channel(&folder.path(&picture), "samples.Y").into_iter().map(f32::from_bits);
    assert_close(merged, [(counts[0] + counts[1]) as f32; 24 * 16]);
    assert_eq!(folder.names().len(), 4, "{:?}", folder.names());
}

#[test]
#[ignore = "needs a Slurm cluster"]
fn the_printed_script_gives_the_single_render() {
    let (folder, scene) = awkward_folder("\\");
    let mut print = folder.command("submit --print --parts 3 --spp 16 --seed 4 -o {name}.exr");
    let script = output(print.arg(&scene));
    assert_eq!(folder.names().len(), 2);
    let jobs = output(Command::new("sh").args(["-c", &script]));
    wait_until("the merge has run", || queue(jobs.lines().last().unwrap()).is_empty());
    folder.run("render scene.toml --spp 16 --seed 4 -o whole.exr");
    let red = |name: &str| channel(&folder.path(name), "R").into_iter().map(f32::from_bits);
    assert_close(red(&format!("{AWKWARD}.exr")), red("whole.exr"));
}

#[test]
#[ignore = "needs a Slurm cluster"]
fn frames_from_several_tasks_are_those_of_one_run() {
    let (folder, scene) = awkward_folder("");
    let options = "--turntable 5 --spp 4 --denoise filter";
    let mut submit = folder.command(&format!("submit --tasks 2 {options} -o far/#.png"));
    let job = output(submit.arg(&scene));
    wait_until("the tasks have run", || queue(job.trim()).is_empty());
    folder.run(&format!("render scene.toml {options} -o near/#.png"));
    for frame in 0..5 {
        let [far, near] = ["far", "near"].map(|it| folder.pixels(&format!("{it}/{frame}.png")));
        assert_eq!(far, near);
    }
    assert_eq!(folder.names_in("far/0.png.job"), ["task-0.log", "task-1.log"]);
}

#[test]
fn frames_are_dealt_out_and_finished_ones_left_alone() {
    let folder = Folder::with_scene("weft");
    let submit = "submit scene.toml --print --tasks 3 --at-once 2 --turntable 10 -o #.png";
    let script = output(&mut folder.command(submit));
    for text in ["--array=0-2%2", "0) frames=0-9:3 ;;", "2) frames=2-8:3 ;;"] {
        assert!(script.contains(text), "{script}");
    }
    folder.write("3.png", "");
    folder.fails(submit, 2, "3.png is there already");
    let script = output(&mut folder.command(&format!("{submit} --skip-existing")));
    assert!(script.contains("0) frames=0-4:4,7 ;;"), "{script}");
}

#[test]
fn what_the_tasks_would_refuse_is_refused_at_once() {
    let folder = Folder::with_scene("weft");
    fs::create_dir(folder.path("scene.png.job")).unwrap();
    folder.run("render scene.toml --spp 8 --part 1/2 --checkpoint scene.png.job/part-1.exr");
    for (options, status, cause) in [
        ("scene.toml", 2, "needs --spp"),
        ("scene.toml --spp 1", 2, "fewer parts"),
        ("scene.toml --spp 8 --stats s.json", 2, "--stats=s.json cannot be used"),
        ("scene.toml --spp 8 -- --array=0-9", 2, "--at-once"),
        ("scene.toml --spp 8 --seed 1", 1, "seed (0, not 1)"),
        ("absent.glb --spp 8", 1, "absent.glb"),
    ] {
        folder.fails(&format!("submit --print --parts 2 {options}"), status, cause);
    }
}
