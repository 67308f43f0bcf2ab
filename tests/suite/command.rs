//! Runs the `weft` command in a folder of its own, and reads what it leaves there.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// An unlit card of radiance (0.5, 0.25, 0.125), at a depth of 3 against a white sky. It covers the
/// first four of eight columns and half of the fifth.
pub const CARD: &str = "version = 1
shape = [{ type = 'box', size = [10, 20, 2], position = [-4.5, 0, -1], \
           material = { type = 'unlit', color = [0.5, 0.25, 0.125] } }]
environment = { color = 1 }
camera = { position = [0, 0, 3], target = [0, 0, 0], projection = 'orthographic', size = 4 }
render = { size = [8, 4], filter = 'box', samples = 256 }
look = { transform = 'srgb', dither = false }
";

/// A ball on a floor under a lamp, with noise in most pixels.
pub const BALL: &str = "version = 1
shape = [
  { type = 'sphere', position = [0, 1, 0], material = { type = 'diffuse', color = [0.7, 0.4, 0.2] } },
  { type = 'disk', radius = 50, material = { type = 'diffuse', color = 0.6 } },
  { type = 'sphere', position = [3, 5, 2], material = { emission = 20 } },
]
environment = { color = 0.3 }
camera = { position = [0, 4, 3], target = [0, 0.5, 0] }
render = { size = [48, 32], max_depth = 4 }
";

/// A temporary folder that holds `card.toml` and `ball.toml`.
pub struct Folder(tempfile::TempDir);

pub struct Exr {
    pub attributes: exr::prelude::LayerAttributes,
    pub display_size: (usize, usize),
    pub size: (usize, usize),
    pub channels: BTreeMap<String, Vec<f32>>,
    pub half_channels: Vec<String>,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self::empty("weft");
        folder.write("card.toml", CARD);
        folder.write("ball.toml", BALL);
        folder
    }

    /// Its name starts with `prefix`.
    pub fn empty(prefix: &str) -> Self {
        Self(tempfile::Builder::new().prefix(prefix).tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of its files, sorted.
    pub fn names(&self) -> Vec<String> {
        self.names_in("")
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
        let mut names: Vec<_> = fs::read_dir(self.path(folder)).unwrap().flat_map(name).collect();
        names.sort();
        names
    }

    /// `line` is split at spaces. GPUs are hidden, so that the tests are the same on any machine.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("CUDA_VISIBLE_DEVICES", "");
        command
    }

    /// Standard output and standard error of a command that must end with this status.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(line).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "weft {line}\n{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> (String, String) {
        self.expect(0, line)
    }

    /// Compiles C++ into a shared library of this name.
    #[cfg(target_os = "linux")]
    pub fn compile_library(&self, source: &str, name: &str) {
        self.write("library.cpp", source);
        let mut compiler = Command::new(option_env!("CXX").unwrap_or("c++"));
        compiler.args(["-shared", "-fPIC", "library.cpp", "-o", name]).current_dir(&self.0);
        assert!(compiler.status().unwrap().success());
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> image::DynamicImage {
        image::load_from_memory(&self.read(name)).unwrap()
    }

    pub fn exr(&self, name: &str) -> Exr {
        let image = exr::prelude::read_first_flat_layer_from_file(self.path(name)).unwrap();
        let (layer, display) = (image.layer_data, image.attributes.display_window.size);
        let all = || layer.channel_data.list.iter();
        let halves =
            all().filter(|each| matches!(each.sample_data, exr::image::FlatSamples::F16(_)));
        Exr {
            display_size: display.into(),
            size: layer.size.into(),
            channels: all()
                .map(|each| (each.name.to_string(), each.sample_data.values_as_f32().collect()))
                .collect(),
            half_channels: halves.map(|each| each.name.to_string()).collect(),
            attributes: layer.attributes,
        }
    }
}

impl Exr {
    pub fn metadata(&self) -> Value {
        let text = self.attributes.other[b"weft".as_slice()].to_text().unwrap();
        serde_json::from_slice(text.bytes()).unwrap()
    }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
