//! What Cargo builds and knows.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use super::notices::Crate;
use crate::process::run;

const PACKAGE: &str = "--package=weft-render";

pub struct Cargo<'a> {
    workspace: &'a Path,
    /// This machine's target triple.
    pub host: String,
    metadata: Value,
}

impl<'a> Cargo<'a> {
    pub fn new(workspace: &'a Path) -> Result<Self> {
        let host = ask_rustc("host-tuple")?;
        let mut command = command(workspace, "metadata");
        let metadata = run(command.args(["--format-version=1", "--filter-platform", &host]))?;
        Ok(Self { workspace, host, metadata: serde_json::from_str(&metadata)? })
    }

    pub fn target_folder(&self) -> Result<&Path> {
        text(&self.metadata, "target_directory").map(Path::new)
    }

    /// Returns the program. The linker's options concern only it, so nothing else is built again.
    pub fn build(&self, profile: &str, link_options: &[String]) -> Result<PathBuf> {
        let mut command = command(self.workspace, "rustc");
        command.args([PACKAGE, "--bin=weft", "--profile", profile]);
        command.args(["--message-format=json-render-diagnostics", "--"]).stderr(Stdio::inherit());
        let messages =
            run(command.args(link_options.iter().map(|each| format!("-Clink-arg={each}"))))?;
        let program = |line| {
            serde_json::from_str::<Value>(line).ok()?["executable"].as_str().map(PathBuf::from)
        };
        messages.lines().find_map(program).context("Cargo built no program")
    }

    /// Other people's crates whose code is in the program. The metadata alone would also list those
    /// of tests, build scripts, macros and features that are off.
    pub fn linked_crates(&self) -> Result<Vec<Crate>> {
        let mut command = command(self.workspace, "tree");
        let tree = run(command.args([PACKAGE, "--edges=normal,no-proc-macro", "--prefix=none"]))?;
        let linked: HashSet<Vec<&str>> =
            tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
        let mut crates = Vec::new();
        for package in self.metadata["packages"].as_array().context("Cargo lists no packages")? {
            let (name, version) = (text(package, "name")?, text(package, "version")?);
            if package["source"].is_null() || !linked.contains(&vec![name, &format!("v{version}")])
            {
                continue;
            }
            let authors =
                package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
            crates.push(Crate {
                name: name.into(),
                version: version.into(),
                license: text(package, "license").with_context(|| format!("in {name}"))?.into(),
                authors: authors.map(String::from).collect(),
                folder: Path::new(text(package, "manifest_path")?).with_file_name(""),
            });
        }
        Ok(crates)
    }
}

/// The notices of Rust's standard library, which is linked in too.
pub fn library_notices() -> Result<PathBuf> {
    Ok(Path::new(&ask_rustc("sysroot")?).join("share/doc/rust/COPYRIGHT-library.html"))
}

fn command(workspace: &Path, subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(workspace).args([subcommand, "--locked"]);
    command
}

fn ask_rustc(question: &str) -> Result<String> {
    Ok(run(Command::new("rustc").args(["--print", question]))?.trim_end().into())
}

fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object[key].as_str().with_context(|| format!("Cargo's metadata has no {key}"))
}
