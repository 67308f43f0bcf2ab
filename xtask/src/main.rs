//! Maintenance tasks, run as `cargo xtask TASK`.

mod dist;
mod process;
mod ptx;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use pico_args::Arguments;

const USAGE: &str = "\
Usage: cargo xtask TASK

  ptx [NAME]...       Compile shaders/entry/NAME.cu (default: all) where shaders/ptx is out of date
      --check         Compile nothing; fail if any PTX is out of date
      --nvrtc FILE    The NVRTC 12.2 library (default: $NVRTC_LIBRARY, else pip puts it in target/)

  dist                Make the release archive in target/dist, and print its path
      --sysroot DIR   Link against the glibc in this folder, so that older systems can run it
      --profile NAME  Cargo's profile (default: release)";

enum Task {
    Help,
    CheckPtx,
    BuildPtx { names: Vec<String>, nvrtc: Option<PathBuf> },
    Dist(dist::Options),
}

impl Task {
    fn parse(mut arguments: Arguments) -> Result<Self> {
        if arguments.contains(["-h", "--help"]) {
            return Ok(Self::Help);
        }
        let task = match arguments.subcommand()?.as_deref() {
            Some("ptx") if arguments.contains("--check") => Self::CheckPtx,
            Some("ptx") => {
                let nvrtc = arguments.opt_value_from_str("--nvrtc")?;
                let mut names = Vec::new();
                while let Some(name) = arguments.subcommand()? {
                    names.push(name);
                }
                Self::BuildPtx { names, nvrtc }
            }
            Some("dist") => Self::Dist(dist::Options {
                profile: arguments.opt_value_from_str("--profile")?.unwrap_or("release".into()),
                sysroot: arguments.opt_value_from_str("--sysroot")?,
            }),
            Some(other) => bail!("there is no task `{other}`"),
            None => bail!("name a task"),
        };
        if let Some(extra) = arguments.finish().first() {
            bail!("unexpected argument `{}`", extra.display());
        }
        Ok(task)
    }

    fn run(self) -> Result<()> {
        match self {
            Self::Help => {
                println!("{USAGE}");
                Ok(())
            }
            Self::CheckPtx => ptx::check(&workspace()),
            Self::BuildPtx { names, nvrtc } => ptx::build(&workspace(), &names, nvrtc),
            Self::Dist(options) => dist::make(&workspace(), &options),
        }
    }
}

/// Asks Cargo at run time first: checkouts that share a target folder also share this binary.
fn workspace() -> PathBuf {
    let package = std::env::var_os("CARGO_MANIFEST_DIR");
    let package = package.unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().expect("xtask is a folder of the workspace").to_owned()
}

fn main() -> ExitCode {
    match Task::parse(Arguments::from_env()).map(Task::run) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}
