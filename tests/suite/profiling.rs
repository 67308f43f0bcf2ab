//! `--trace`, `weft profile` and NVTX. Nothing here depends on how long anything takes.

use serde_json::Value;

use crate::command::{BALL, Folder, assert_near};

fn lane<'a>(trace: &'a Value, name: &str) -> Vec<&'a Value> {
    let events = trace["traceEvents"].as_array().unwrap();
    let thread = &events.iter().find(|event| event["args"]["name"] == name).unwrap()["tid"];
    events.iter().filter(|event| event["ph"] == "X" && event["tid"] == *thread).collect()
}

#[test]
fn the_trace_has_one_lane_a_stream() {
    let folder = Folder::new();
    for (schedule, lane_of_copies) in [("overlap", "post stream"), ("serial", "trace stream")] {
        let flags = format!("--schedule {schedule} --preview p.png --trace t.json --stats s.json");
        folder.run(&format!("render ball.toml --spp 64 {flags}"));
        let trace = folder.json("t.json");
        let count =
            |within, name| lane(&trace, within).iter().filter(|each| each["name"] == name).count();
        let snapshots = ["trace stream", "post stream"].map(|within| count(within, "snapshot"));
        assert!(count("trace stream", "initial") > 0 && snapshots[0] > 1);
        assert_eq!(count(lane_of_copies, "copy to host"), snapshots[0] + snapshots[1]);
        let passes = lane(&trace, "trace stream")
            .into_iter()
            .filter_map(|each| each["args"]["pass"].as_u64());
        assert_eq!(
            passes.max().unwrap() as usize + 1,
            folder.json("s.json")["passes"].as_array().unwrap().len()
        );
        let lanes = ["trace stream", "post stream"].map(|name| lane(&trace, name));
        for pair in lanes.iter().flat_map(|slices| slices.windows(2)) {
            let number = |index: usize, key: &str| pair[index][key].as_u64().unwrap();
            assert!(number(0, "ts") + number(0, "dur") <= number(1, "ts"));
        }
    }
}

#[test]
fn the_profile_makes_one_frame_a_pass_on_both_schedules() {
    let folder = Folder::new();
    folder.write("a<&b.toml", BALL);
    let (table, _) = folder.run("profile a<&b.toml --spp 64 --noise 0.05 --runs 2 --stats p.json");
    assert!(
        ["no post work", "30 a second, overlap", "its kernels", "its copies"]
            .iter()
            .all(|part| table.contains(part)),
        "{table}"
    );
    let report = folder.json("p.json");
    assert_eq!(report["no_post_work"]["frames"], 0);
    for pair in [&report["every_pass"], &report["every_pass_uncopied"]] {
        let figure = |value: &Value| value.as_f64().unwrap();
        let [serial, overlap] = ["serial", "overlap"].map(|schedule| {
            let (case, latency) = (&pair[schedule], &pair[schedule]["latency"]);
            assert_eq!(case["frames"], report["passes"]);
            assert!(
                0.0 < figure(&latency["median"])
                    && figure(&latency["median"]) <= figure(&latency["percentile_99"])
            );
            figure(&case["wall_seconds"])
        });
        let post = figure(&pair["post_seconds"]);
        assert_near(figure(&pair["hidden"]) * post, serial - overlap, 1e-9);
    }
    let svg = String::from_utf8(folder.read("a<&b-profile.svg")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&svg);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(svg.contains("a&lt;&amp;b") && svg.contains("Overlapped"));
}

/// An NVTX tool that prints what it is told.
#[cfg(target_os = "linux")]
const TOOL: &str = r#"
#include <stdio.h>
struct Callbacks { size_t size; int (*table)(int, void****, unsigned*); };
static int push(const char* name) { return printf("push %s\n", name); }
static int pop() { return puts("pop"); }
static long start(const char* name) { return printf("start %s\n", name); }
static void end(long) { puts("end"); }
static void thread(unsigned, const char* name) { printf("thread %s\n", name); }
extern "C" int InitializeInjectionNvtx2(Callbacks* (*exported)(unsigned)) {
    void*** core;
    unsigned size;
    if (!exported(1)->table(1, &core, &size) || size < 15) return 0;
    *core[5] = (void*)start, *core[7] = (void*)end, *core[9] = (void*)push;
    *core[11] = (void*)pop, *core[14] = (void*)thread;
    return 1;
}
"#;

#[cfg(target_os = "linux")]
#[test]
fn a_profiler_is_told_of_every_pass_and_stage() {
    let folder = Folder::new();
    folder.compile_library(TOOL, "tool.so");
    let mut render = folder.command("render ball.toml --spp 16 --preview p.png --stats s.json");
    let output = render.env("NVTX_INJECTION64_PATH", folder.path("tool.so")).output().unwrap();
    let told = String::from_utf8(output.stdout).unwrap();
    let count = |start: &str| told.lines().filter(|line| line.starts_with(start)).count();
    for stage in
        ["set up", "initial", "refine", "select", "snapshot", "copy to host", "save picture"]
    {
        assert!(count(&format!("push {stage}")) > 0, "no {stage} in\n{told}");
    }
    assert_eq!((count("thread weft main"), count("thread weft preview")), (1, 1));
    assert_eq!(count("start pass 0: 1536 pixels"), 1);
    assert_eq!(count("start pass"), folder.json("s.json")["passes"].as_array().unwrap().len());
    assert_eq!((count("push"), count("start")), (count("pop"), count("end")));
}
