//! One file of `shaders/entry`, and the stamp that ties its PTX to its sources.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha1_smol::Sha1;

use super::{nvrtc, sources};

/// Paths are relative to `shaders/`, where the compiler runs, so none of this machine's is recorded.
const FLAGS: [&str; 4] =
    ["--std=c++17", "--use_fast_math", "--device-as-default-execution-space", "--include-path=."];

pub struct Entry {
    pub name: String,
    /// The `.cu` file, relative to `shaders/`.
    pub source: String,
    pub flags: Vec<&'static str>,
    output: PathBuf,
    /// The first line of an up-to-date PTX file.
    stamp: String,
}

impl Entry {
    pub fn all(shaders: &Path) -> Result<Vec<Self>> {
        let names = sources::stems(&shaders.join("entry"), "cu")?;
        names.into_iter().map(|name| Self::new(shaders, name)).collect()
    }

    fn new(shaders: &Path, name: String) -> Result<Self> {
        let source = format!("entry/{name}.cu");
        let architecture = match name.as_str() {
            "tensor_cores" => "--gpu-architecture=compute_75",
            _ => "--gpu-architecture=compute_61",
        };
        let mut flags = [&[architecture], &FLAGS[..]].concat();
        if name.starts_with("optix") {
            // OptiX also works without it, but then traces `scenes/fog.toml` half as fast.
            flags.push("-rdc=true");
        }
        let files = sources::included_by(shaders, &source)?;
        let texts = files.iter().flat_map(|(path, text)| [path.as_str(), text]);
        let mut hash = Sha1::new();
        for part in [nvrtc::VERSION].into_iter().chain(flags.iter().copied()).chain(texts) {
            hash.update(part.as_bytes());
            hash.update(&[0]);
        }
        let stamp = format!("// Made by `cargo xtask ptx`. Sources and flags: {}", hash.digest());
        Ok(Self { output: shaders.join(format!("ptx/{name}.ptx")), name, source, flags, stamp })
    }

    pub fn is_current(&self) -> bool {
        fs::read_to_string(&self.output).is_ok_and(|ptx| ptx.lines().next() == Some(&self.stamp))
    }

    /// Replaces the PTX in one step: half a file would pass for a current one.
    pub fn save(&self, ptx: &str) -> Result<()> {
        let partial = self.output.with_extension("partial");
        self.output
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&partial, format!("{}\n{ptx}", self.stamp)))
            .and_then(|()| fs::rename(&partial, &self.output))
            .with_context(|| format!("cannot write {}", self.output.display()))
    }
}
