//! Makes the release archive, for the Linux system that it runs on.

mod cargo;
mod libraries;
mod notices;

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

use self::cargo::Cargo;
use crate::process::run;

/// What the archive takes from the repository: the scenes, and all that the README links to.
const PROJECT_FILES: [&str; 9] = [
    "README.md",
    "CONTRIBUTING.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "assets",
    "docs",
    "examples",
    "scenes",
    "scripts",
];
/// Where each shell looks, below a prefix such as `/usr/local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/weft"),
    ("fish", "share/fish/vendor_completions.d/weft.fish"),
    ("zsh", "share/zsh/site-functions/_weft"),
];

pub struct Options {
    pub profile: String,
    pub sysroot: Option<PathBuf>,
}

pub fn make(workspace: &Path, options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "archives are made on Linux only");
    crate::ptx::check(workspace)?;
    let cargo = Cargo::new(workspace)?;
    let link_options = options.sysroot.as_deref().map(libraries::link_options).transpose()?;
    let program = cargo.build(&options.profile, &link_options.unwrap_or_default())?;
    let glibc = libraries::oldest_glibc(&program)?;

    let name = format!("weft-{}-{}", env!("CARGO_PKG_VERSION"), cargo.host);
    let folder = cargo.target_folder()?.join("dist").join(&name);
    match fs::remove_dir_all(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        removed => removed.with_context(|| format!("cannot remove {}", folder.display()))?,
    }
    add_program(&program, &folder)?;
    add_project_files(workspace, &folder)?;
    write(&folder.join("licenses/crates.txt"), &notices::of(&cargo.linked_crates()?)?)?;
    copy(&cargo::library_notices()?, &folder.join("licenses/rust.html"))?;

    let archive = folder.with_added_extension("tar.gz");
    pack(&folder, &name, &archive)
        .with_context(|| format!("cannot write {}", archive.display()))?;
    eprintln!("it needs glibc {glibc} or newer");
    println!("{}", archive.display());
    Ok(())
}

/// The program describes itself, so the manual cannot differ from it.
fn add_program(program: &Path, folder: &Path) -> Result<()> {
    copy(program, &folder.join("bin/weft"))?;
    run(Command::new(program).arg("manual").arg(folder.join("share/man/man1")))?;
    COMPLETIONS.iter().try_for_each(|(shell, path)| {
        write(&folder.join(path), &run(Command::new(program).args(["completions", shell]))?)
    })
}

/// Only tracked files, so that no stray render is released.
fn add_project_files(workspace: &Path, folder: &Path) -> Result<()> {
    let mut git = Command::new("git");
    git.current_dir(workspace).args(["ls-files", "-z", "--error-unmatch"]).args(PROJECT_FILES);
    let paths = run(&mut git)?;
    paths
        .split_terminator('\0')
        .try_for_each(|path| copy(&workspace.join(path), &folder.join(path)))
}

/// The same files give the same bytes: their order is fixed, and owners and times are left out.
fn pack(folder: &Path, name: &str, archive: &Path) -> Result<()> {
    let mut builder =
        tar::Builder::new(GzEncoder::new(File::create(archive)?, Compression::default()));
    builder.mode(tar::HeaderMode::Deterministic);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        builder.append_path_with_name(&path, Path::new(name).join(path.strip_prefix(folder)?))?;
    }
    builder.into_inner()?.finish()?;
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let copied = make_room(to).and_then(|()| fs::copy(from, to));
    copied.map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

fn write(path: &Path, text: &str) -> Result<()> {
    let written = make_room(path).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn make_room(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
