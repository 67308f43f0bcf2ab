//! Gets and runs the one compiler whose output is committed.
//!
//! Each compilation is a process of its own, running `nvrtc.py`, so that they share none of NVRTC's
//! locks or state.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use anyhow::{Context, Result, ensure};

use crate::process::run;

/// A newer NVRTC writes PTX that the oldest supported driver, 535, cannot read.
pub const VERSION: &str = "12.2.140";

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const LIBRARY_IN_PACKAGE: &str = if cfg!(windows) {
    "nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll"
} else {
    "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
};

pub struct Nvrtc {
    library: PathBuf,
    script: PathBuf,
}

impl Nvrtc {
    /// Takes `library`, else `NVRTC_LIBRARY`, else a copy under `target/`; and checks its version.
    pub fn find(workspace: &Path, library: Option<PathBuf>) -> Result<Self> {
        let variable = env::var_os("NVRTC_LIBRARY").filter(|value| !value.is_empty());
        let library = match library.or(variable.map(PathBuf::from)) {
            Some(library) => path::absolute(library)?,
            None => install(&workspace.join(format!("target/nvrtc-{VERSION}")))?,
        };
        let nvrtc = Self { library, script: workspace.join("xtask/src/ptx/nvrtc.py") };
        // The library's own version call leaves out the patch level; the banner of its PTX has it.
        run(&mut nvrtc.command())
            .and_then(|ptx| check_version(&ptx))
            .with_context(|| format!("cannot use {}", nvrtc.library.display()))?;
        Ok(nvrtc)
    }

    /// Compiles `source`, a path from `folder`, to PTX. A warning is an error.
    pub fn compile(&self, folder: &Path, source: &str, flags: &[&str]) -> Result<String> {
        run(self.command().current_dir(folder).arg(source).args(flags))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(PYTHON);
        command.arg(&self.script).arg(&self.library);
        command
    }
}

fn check_version(ptx: &str) -> Result<()> {
    let banner = ptx.lines().find(|line| line.contains("Cuda compilation tools"));
    let found = banner.and_then(|line| line.rsplit_once(", V")).map_or("unknown", |split| split.1);
    ensure!(
        found == VERSION,
        "its version is {found}, not {VERSION}; without --nvrtc and NVRTC_LIBRARY, the right one \
         is installed for you"
    );
    Ok(())
}

fn install(folder: &Path) -> Result<PathBuf> {
    if !folder.exists() {
        let package = format!("nvidia-cuda-nvrtc-cu12=={VERSION}");
        eprintln!("installing {package} in {}", folder.display());
        let partial = folder.with_added_extension("partial");
        let pip = ["-m", "pip", "install", "--quiet", "--upgrade", &package, "--target"];
        run(Command::new(PYTHON).args(pip).arg(&partial))
            .context("cannot install NVRTC; name a copy of it with --nvrtc")?;
        fs::rename(&partial, folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }
    Ok(folder.join(LIBRARY_IN_PACKAGE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_versions_are_refused() {
        let banner = |version| format!("//\n// Cuda compilation tools, release 12, V{version}\n");
        check_version(&banner(VERSION)).unwrap();
        for version in ["12.2.128", "12.9.86"] {
            assert!(check_version(&banner(version)).unwrap_err().to_string().contains(version));
        }
        assert!(check_version("").is_err());
    }
}
