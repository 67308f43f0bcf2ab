//! Saving, resuming and merging films through the library.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;
use weft::{
    BackendKind, Capture, Checkpoint, Device, Frame, Limits, LoadOptions, Merged, Part, Renderer,
    Scene, Settings, StopReason,
};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn load(path: &Path) -> Scene {
    Scene::load(path, &LoadOptions::default()).unwrap()
}

fn adaptive(samples: u32) -> Limits {
    let mut limits = Limits::uniform(samples);
    limits.noise = Some(0.01);
    limits
}

/// A scene on a device, with a folder for its checkpoints.
struct Bench {
    device: Device,
    scene: Scene,
    settings: Settings,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new(backend: BackendKind) -> Self {
        let scene = load(&fixture("checkpoint-v1.toml"));
        let (device, settings) = (Device::open(backend).unwrap(), scene.settings());
        Self { device, scene, settings, folder: tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn open(&self, name: &str, limits: Limits, part: Option<&str>) -> weft::Result<Checkpoint> {
        let mut settings = self.settings.clone();
        settings.limits = limits;
        let part = part.map(|text| text.parse().unwrap());
        Checkpoint::open(self.path(name), &self.scene, &settings, part)
    }

    fn start(&self, checkpoint: &Checkpoint) -> Renderer {
        let mut renderer = Renderer::new(&self.device, &self.scene, checkpoint.settings()).unwrap();
        checkpoint.resume(&mut renderer).unwrap();
        renderer
    }

    /// Continues to the limits, as one run of the program would.
    fn run(&self, name: &str, limits: Limits, part: Option<&str>) -> Frame {
        let checkpoint = self.open(name, limits, part).unwrap();
        let mut renderer = self.start(&checkpoint);
        renderer.render().unwrap();
        let frame = renderer.capture(Checkpoint::CAPTURE).unwrap();
        checkpoint.save(&frame).unwrap();
        frame
    }

    fn merge(&self, names: &[&str]) -> weft::Result<Merged> {
        Merged::new(&Vec::from_iter(names.iter().map(|name| self.path(name))))
    }

    fn develop(&self, merged: &Merged) -> Frame {
        merged.develop(&self.device, &merged.look(), Capture::default()).unwrap()
    }
}

/// Each channel of an EXR file by name, as bits.
pub fn channels(path: &Path) -> Vec<(String, Vec<u32>)> {
    use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
    let layer = read_first_flat_layer_from_file(path).unwrap().layer_data;
    let bits = |samples: FlatSamples| match samples {
        FlatSamples::U32(words) => words,
        other => other.values_as_f32().map(f32::to_bits).collect(),
    };
    let list = layer.channel_data.list.into_iter();
    list.map(|channel| (channel.name.to_string(), bits(channel.sample_data))).collect()
}

pub fn channel(path: &Path, name: &str) -> Vec<u32> {
    channels(path).into_iter().find(|(known, _)| known == name).unwrap().1
}

pub fn assert_close(found: impl IntoIterator<Item = f32>, wanted: impl IntoIterator<Item = f32>) {
    let (found, wanted) = (Vec::from_iter(found), Vec::from_iter(wanted));
    assert!(!found.is_empty() && found.len() == wanted.len());
    for (found, wanted) in found.into_iter().zip(wanted) {
        assert!((found - wanted).abs() <= 1e-6 * wanted.abs(), "{found} is not {wanted}");
    }
}

fn values(frame: &Frame) -> Vec<f32> {
    frame.radiance().as_flattened().to_vec()
}

fn resumes_bit_for_bit(backend: BackendKind) {
    let mut bench = Bench::new(backend);
    (bench.settings.width, bench.settings.height) =
        if backend == BackendKind::Cpu { (48, 32) } else { (1280, 720) };
    for (name, limits) in
        [("uniform", Limits::uniform as fn(u32) -> Limits), ("adaptive", adaptive)]
    {
        let [whole, pieces] = ["whole", "pieces"].map(|kind| format!("{name}-{kind}.exr"));
        let traced = bench.run(&whole, limits(300), None).progress().samples;

        // Stops during the warm-up, within a batch and at a limit, with a snapshot in mid-render.
        for samples in [1, 5, 16, 37] {
            bench.run(&pieces, limits(samples), None);
        }
        let checkpoint = bench.open(&pieces, limits(300), None).unwrap();
        let mut renderer = bench.start(&checkpoint);
        renderer.poll().unwrap();
        checkpoint.save(&renderer.capture(Checkpoint::CAPTURE).unwrap()).unwrap();
        let mut renderer = bench.start(&checkpoint);
        renderer.poll().unwrap();
        renderer.interrupt();
        assert_eq!(
            renderer.render().unwrap().progress().stop_reason,
            Some(StopReason::Interrupted)
        );
        checkpoint.save(&renderer.capture(Checkpoint::CAPTURE).unwrap()).unwrap();
        let last = *bench.run(&pieces, limits(300), None).progress();

        assert!(last.samples > 0 && last.earlier_samples + last.samples == traced);
        assert!(channels(&bench.path(&whole)) == channels(&bench.path(&pieces)), "{name}");
        let counts = channel(&bench.path(&whole), "weft.count");
        assert_eq!(counts.iter().any(|&count| count < 300), name == "adaptive");
        assert_eq!(bench.run(&pieces, limits(300), None).progress().samples, 0);
    }
}

#[test]
fn a_resumed_render_is_bit_identical() {
    resumes_bit_for_bit(BackendKind::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_resumed_render_is_bit_identical_on_the_gpu_with_cuda() {
    resumes_bit_for_bit(BackendKind::Cuda);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_resumed_render_is_bit_identical_on_the_gpu_with_optix() {
    resumes_bit_for_bit(BackendKind::Optix);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_checkpoint_from_the_gpu_continues_on_the_cpu() {
    for backend in [BackendKind::Cuda, BackendKind::Optix] {
        let mut bench = Bench::new(backend);
        let begun = bench.run("mixed.exr", Limits::uniform(64), None);
        assert_eq!(values(&bench.develop(&bench.merge(&["mixed.exr"]).unwrap())), values(&begun));
        bench.device = Device::open(BackendKind::Cpu).unwrap();
        let mixed = bench.run("mixed.exr", Limits::uniform(128), None);
        assert_eq!((mixed.progress().earlier_samples, mixed.progress().samples), (24576, 24576));
        // All backends draw the same numbers, so only rounding and a few stray paths differ.
        let own = values(&bench.run("own.exr", Limits::uniform(128), None));
        let gap: f32 = values(&mixed).iter().zip(&own).map(|(a, b)| (a - b).abs()).sum();
        assert!(gap < 1e-3 * own.iter().sum::<f32>(), "{backend}: {gap}");
    }
}

#[test]
fn the_time_limit_covers_all_runs() {
    let bench = Bench::new(BackendKind::Cpu);
    let mut limits = Limits::NONE;
    limits.seconds = Some(0.05);
    let first = *bench.run("timed.exr", limits, None).progress();
    let second = *bench.run("timed.exr", limits, None).progress();
    assert_eq!((second.samples, second.stop_reason), (0, Some(StopReason::Time)));
    assert_eq!(second.earlier_samples, first.samples);
    (limits.seconds, limits.samples) = (Some(1e6), Some(1 << 20));
    let checkpoint = bench.open("timed.exr", limits, None).unwrap();
    let mut renderer = bench.start(&checkpoint);
    renderer.poll().unwrap();
    assert!(renderer.capture(Capture::default()).unwrap().progress().samples > 0);
}

#[test]
fn another_scene_or_setting_is_named() {
    let mut bench = Bench::new(BackendKind::Cpu);
    bench.run("kept.exr", Limits::uniform(2), None);
    let text = fs::read_to_string(fixture("checkpoint-v1.toml")).unwrap();
    let mut refusal = |old: &str, new: &str, part| {
        assert!(text.contains(old));
        fs::write(bench.path("moved.toml"), text.replace(old, new)).unwrap();
        bench.scene = load(&bench.path("moved.toml"));
        bench.settings = bench.scene.settings();
        bench.open("kept.exr", Limits::uniform(4), part).err().map(|error| error.to_string())
    };
    for (old, new, named) in [
        ("radius = 0.5", "radius = 0.501", "in the scene's geometry."),
        ("[0.25, 0.75]", "[0.25, 0.7]", "in the scene's materials."),
        ("intensity = 30", "intensity = 31", "in the scene's lights."),
        ("0.125]", "0.25]", "in the scene's environment."),
        ("[0, 1, 4]", "[0, 1, 5]", "in the scene's camera."),
        ("max_depth = 4", "max_depth = 5", "in max depth (4, not 5)."),
        ("[24, 16]", "[24, 17]\nseed = 3", "in height (16, not 17), seed (0, not 3)."),
    ] {
        let message = refusal(old, new, None).unwrap();
        assert!(message.contains(named) && message.contains("kept.exr"), "{message}");
    }
    assert!(refusal("\n", "\n", Some("1/2")).unwrap().contains("part (the whole, not 1/2)"));
    assert_eq!(refusal("\n", "\r\n", None), None);
    assert_eq!(refusal("radius", "name = \"ball\"\nradius", None), None);
    let other_look = "samples = 9\n[look]\ntransform = \"agx\"\nexposure = 1\n[camera]";
    assert_eq!(refusal("[camera]", other_look, None), None);
}

#[test]
fn parts_merge_to_the_single_render() {
    let bench = Bench::new(BackendKind::Cpu);
    let names = ["2.exr", "0.exr", "3.exr", "1.exr"];
    // The second count raises the first, and four divides neither.
    for total in [30, 67] {
        for name in names {
            bench.run(name, Limits::uniform(total), Some(&name.replace(".exr", "/4")));
        }
        let merged = bench.merge(&names).unwrap();
        assert!(merged.missing().is_empty() && merged.warnings().is_empty());
        let (merged, whole) =
            (bench.develop(&merged), bench.run("whole.exr", Limits::uniform(total), None));
        assert_close(values(&merged), values(&whole));
        assert_eq!(merged.progress().earlier_samples, u64::from(total) * 24 * 16);
    }
}

#[test]
fn parts_that_do_not_belong_are_refused() {
    let mut bench = Bench::new(BackendKind::Cpu);
    for (name, total, part) in [("a", 8, "0/4"), ("b", 8, "2/4"), ("c", 8, "1/2"), ("d", 12, "1/4")]
    {
        bench.run(name, Limits::uniform(total), Some(part));
    }
    bench.run("whole", Limits::uniform(8), None);
    fs::copy(bench.path("a"), bench.path("copy")).unwrap();
    let lowered = bench.open("d", Limits::uniform(8), Some("1/4")).unwrap_err();
    assert!(lowered.to_string().contains("part of 12 samples"));
    bench.settings.seed = 1;
    bench.run("seeded", Limits::uniform(8), Some("1/4"));

    let missing = bench.merge(&["b", "a"]).unwrap().missing().to_vec();
    assert_eq!(missing, [1, 3].map(|index| Part::new(index, 4).unwrap()));
    for (other, cause) in [
        ("copy", "duplicate"),
        ("c", "in 2 parts, not 8 samples a pixel in 4 parts"),
        ("d", "12 samples"),
        ("seeded", "seed (1, not 0)"),
        ("whole", "whole render"),
    ] {
        let message = bench.merge(&["a", "b", other]).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(&format!("/{other}:")), "{message}");
    }
}

#[test]
fn an_unfinished_part_counts_by_its_weight() {
    let bench = Bench::new(BackendKind::Cpu);
    bench.run("0", Limits::uniform(8), Some("0/2"));
    let short = bench.run("1", Limits::uniform(8), Some("1/2"));
    let long = bench.run("0", Limits::uniform(24), Some("0/2"));
    let merged = bench.merge(&["0", "1"]).unwrap();
    assert!(merged.warnings()[0].message.contains("1/2 is unfinished, with 4 of its 12"));
    let weighted = values(&long).into_iter().zip(values(&short)).map(|(a, b)| 0.75 * a + 0.25 * b);
    assert_close(values(&bench.develop(&merged)), weighted);
}

#[test]
fn a_damaged_checkpoint_is_an_error_or_unharmed() {
    let bench = Bench::new(BackendKind::Cpu);
    let good = fs::read(fixture("checkpoint-v1.exr")).unwrap();
    let read = |bytes: &[u8]| {
        fs::write(bench.path("bad.exr"), bytes).unwrap();
        bench.merge(&["bad.exr"]).map_err(|error| error.to_string())
    };
    let picture = values(&bench.develop(&read(&good).unwrap()));
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..600 {
        // Most changes hit the header.
        let at = random.usize(..if round % 4 == 0 { good.len() } else { 2200 });
        assert!(read(&good[..at]).unwrap_err().contains("bad.exr"));
        let mut changed = good.clone();
        changed[at] ^= 1 << random.u8(..8);
        match read(&changed) {
            Ok(merged) => assert_eq!(values(&bench.develop(&merged)), picture, "byte {at}"),
            Err(message) => assert!(message.contains("bad.exr"), "{message}"),
        }
    }

    let with_value = |bytes: &[u8], attribute: &[u8], values: &[i32]| {
        let at = memchr::memmem::find(bytes, attribute).unwrap() + attribute.len() + 4;
        let new = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
        [&bytes[..at], &new, &bytes[at + new.len()..]].concat()
    };
    let future = with_value(&good, b"weftCheckpointVersion\0int\0", &[2]);
    assert!(read(&future).unwrap_err().contains("update weft"));
    let huge = with_value(&good, b"dataWindow\0box2i\0", &[0, 0, 999_999_999, 15]);
    assert!(read(&huge).unwrap_err().contains("damaged"));
}

#[test]
fn the_version_1_checkpoint_opens_and_continues() {
    let bench = Bench::new(BackendKind::Cpu);
    let path = bench.path("old.exr");
    fs::copy(fixture("checkpoint-v1.exr"), &path).unwrap();
    let shown = channel(&path, "G").into_iter().map(f32::from_bits);
    let old = bench.develop(&bench.merge(&["old.exr"]).unwrap());
    assert_close(old.radiance().iter().map(|pixel| pixel[1]), shown);

    let new = bench.run("old.exr", Limits::uniform(24), None);
    assert_eq!((new.progress().earlier_samples, new.progress().samples), (6144, 3072));
    // This corner sees only the environment.
    assert_close(new.radiance()[0], [0.25, 0.5, 0.125, 1.0]);
}
