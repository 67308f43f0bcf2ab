//! The command line against `tests/fixtures/mock_cuda.cpp`, which needs no GPU.

use std::fs;

use super::advised_size;
use crate::command::{BALL, Folder};

const CUDA: &str = "libcuda.so";
const OPTIX: &str = "libnvoptix.so.1";

/// A folder whose libraries hide those of any real driver.
struct Machine(Folder);

impl Machine {
    fn new() -> Self {
        let folder = Folder::new();
        folder.compile_library(include_str!("../../fixtures/mock_cuda.cpp"), CUDA);
        fs::copy(folder.path(CUDA), folder.path(OPTIX)).unwrap();
        Self(folder)
    }

    /// The exit status, and all that was printed. `settings` are like `CUDA=11080 MAJOR=5`.
    fn run(&self, settings: &str, line: &str) -> (i32, String) {
        let mut command = self.0.command(line);
        for (name, value) in settings.split_whitespace().filter_map(|it| it.split_once('=')) {
            command.env(format!("MOCK_{name}"), value);
        }
        command.env("LD_LIBRARY_PATH", self.0.path("")).env("OIDN_LIBRARY", "none");
        let output = command.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!said.contains("panicked") && !said.contains("leaked"), "{settings}: {said}");
        (output.status.code().expect(&said), said)
    }

    #[track_caller]
    fn expect(&self, status: i32, settings: &str, line: &str, phrases: &[&str]) -> String {
        let (found, said) = self.run(settings, line);
        assert_eq!(found, status, "{settings} weft {line}\n{said}");
        for phrase in phrases {
            assert!(said.contains(phrase), "no `{phrase}` from {settings} weft {line}\n{said}");
        }
        said
    }

    /// `auto` must use `fallback` and say why; each named backend must fail with the remedy.
    #[track_caller]
    fn falls_back(&self, settings: &str, fallback: &str, reason: &str, remedy: &str) {
        let render = "render card.toml --spp 1 --denoise off --backend";
        let chosen = format!("Using {fallback} on");
        self.expect(0, settings, &format!("{render} auto"), &[&chosen, reason]);
        self.expect(0, settings, "doctor", &[reason, remedy]);
        for named in ["optix", "cuda"].into_iter().filter(|named| *named != fallback) {
            self.expect(1, settings, &format!("{render} {named}"), &[reason, remedy]);
        }
    }
}

#[test]
fn without_a_usable_driver_auto_takes_the_cpu_and_a_named_backend_fails() {
    let machine = Machine::new();
    for (settings, reason, remedy) in [
        ("CUDA=11080", "too old: it supports CUDA 11.8", "version 535 or newer"),
        ("INIT_STATUS=34", "stub libcuda", "`stubs` folder out of LD_LIBRARY_PATH"),
        ("INIT_STATUS=-1", "stub libcuda", "`stubs` folder"),
        ("INIT_STATUS=100", "sees no GPU", "CUDA_VISIBLE_DEVICES"),
        ("INIT_STATUS=803", "different versions", "reboot"),
        ("INIT_STATUS=12345", "error 12345", "nvidia-smi"),
        ("CONTEXT_STATUS=2", "GPU 0 cannot be used", "close the other programs"),
        ("MAJOR=5", "the Mock GPU is too old", "compute capability 6.1"),
    ] {
        machine.falls_back(settings, "cpu", reason, remedy);
    }
    machine.expect(1, "", "render card.toml --device 1", &["there is no GPU 1", "sees 1"]);

    machine.0.compile_library("", CUDA);
    machine.falls_back("", "cpu", "is not NVIDIA's driver", "install NVIDIA's driver");
    // Containers are left with such empty files.
    [CUDA, "libcuda.so.1"].into_iter().for_each(|name| machine.0.write(name, ""));
    machine.falls_back("", "cpu", "no NVIDIA driver was found", "install NVIDIA's driver");
}

#[test]
fn without_optix_auto_takes_cuda_and_optix_fails() {
    let machine = Machine::new();
    machine.falls_back("OPTIX_STATUS=7801", "cuda", "too old for OptiX", "version 535 or newer");
    machine.falls_back("", "cuda", "OptiX did not start: mock failure", "use the cuda backend");
    machine.0.write(OPTIX, "");
    machine.falls_back("", "cuda", "OptiX could not be loaded", "NVIDIA_DRIVER_CAPABILITIES");
    machine.expect(1, "", "render card.toml --denoise optix", &["NVIDIA_DRIVER_CAPABILITIES"]);
    machine.expect(0, "", "render card.toml --denoise auto", &[]);
}

#[test]
fn a_frame_that_is_too_large_gets_a_size_that_fits() {
    let machine = Machine::new();
    let render =
        |size: &str| format!("render card.toml --backend cuda --denoise filter --size {size}");
    // The first does not fit as a film, and the second only until it is denoised.
    for (size, needs) in [("8000x4000", "no room for the film"), ("1600x800", "no room for ")] {
        let frame = format!("for a frame of {size}");
        let phrases =
            ["out of GPU memory", needs, &frame, "Mock GPU has 500 MB of its 500 MB left"];
        let said = machine.expect(1, "MEGABYTES=500", &render(size), &phrases);
        let [width, height] = advised_size(&said);
        assert!(width == 2 * height && width > 500, "{said}");
        let most = "--transparent --png16 --preview p.png --checkpoint c.exr --discard-checkpoint";
        machine.expect(0, "MEGABYTES=500", &render(&format!("{width}x{height} {most}")), &[]);
    }
}

#[test]
fn textures_that_are_too_large_get_a_scale_that_fits() {
    let machine = Machine::new();
    machine.0.write("room.toml", BALL.replace("0.6 }", "{ file = 'wall.png' } }"));
    let paint = |side| image::GrayImage::new(side, side).save(machine.0.path("wall.png")).unwrap();
    let render = "render room.toml --backend cuda --denoise filter --size 8x8";
    paint(4800);
    let phrases = ["a texture (92 MB)", "92 MB of it textures", "at 1/4 of their width and height"];
    machine.expect(1, "MEGABYTES=80", render, &phrases);
    paint(1200);
    machine.expect(0, "MEGABYTES=80", render, &[]);
}

#[test]
fn a_fault_at_any_moment_ends_in_an_error_and_frees_everything() {
    let machine = Machine::new();
    let render = "render card.toml --backend cuda --denoise filter --preview p.png";
    let fails = |call: &usize| {
        let (status, said) = machine.run(&format!("FAULT_AT={call}"), render);
        assert!(
            status == 0 || (status == 1 && said.contains("an illegal memory access")),
            "{said}"
        );
        status == 1
    };
    let failures = (1..).step_by(7).take_while(fails).count();
    assert!(failures > 20, "only the first {failures} faults were noticed");
}

#[test]
fn a_fault_in_mid_render_leaves_the_checkpoint_good() {
    let machine = Machine::new();
    let render = |options: &str| format!("render ball.toml --denoise off -o a.exr {options}");
    machine.0.run(&render("--spp 8"));
    let whole = machine.0.exr("a.exr").channels;
    machine.0.run(&render("--spp 4 --checkpoint c.exr"));
    let saved = ["c.exr", "a.exr"].map(|name| machine.0.read(name));

    let line = render("--spp 8 --checkpoint c.exr --backend cuda");
    let phrases = ["Continuing from c.exr", "the GPU failed: an illegal memory access"];
    machine.expect(1, "FAULT_IN=cuEventQuery FAULT_AT=1", &line, &phrases);
    assert!(saved == ["c.exr", "a.exr"].map(|name| machine.0.read(name)));
    machine.0.run(&render("--spp 8 --checkpoint c.exr"));
    assert!(machine.0.exr("a.exr").channels == whole);
}

#[test]
fn the_self_test_fails_on_a_gpu_that_renders_black() {
    let phrases = ["the reference", "DIFFERS: 0.00% as bright", "the self-test failed on cuda;"];
    Machine::new().expect(1, "", "doctor --self-test", &phrases);
}
