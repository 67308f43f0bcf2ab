//! Keeps the committed PTX in step with the shaders, so that users need no CUDA toolkit.

mod entry;
mod nvrtc;
mod sources;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use entry::Entry;
use nvrtc::Nvrtc;

/// Fails unless `shaders/ptx` holds exactly the PTX of today's sources. Needs no NVRTC.
pub fn check(workspace: &Path) -> Result<()> {
    let shaders = workspace.join("shaders");
    let entries = Entry::all(&shaders)?;
    let stale = entries.iter().filter(|entry| !entry.is_current());
    let mut faults: Vec<_> =
        stale.map(|entry| format!("shaders/ptx/{}.ptx is out of date", entry.name)).collect();
    for name in orphans(&shaders, &entries)? {
        faults.push(format!("shaders/ptx/{name}.ptx has no source"));
    }
    ensure!(faults.is_empty(), "{}; run `cargo xtask ptx`", faults.join(", "));
    Ok(())
}

/// Compiles those of the named entries, or of all, whose PTX is out of date.
pub fn build(workspace: &Path, names: &[String], library: Option<PathBuf>) -> Result<()> {
    let shaders = workspace.join("shaders");
    let mut entries = Entry::all(&shaders)?;
    if let Some(name) = names.iter().find(|&name| entries.iter().all(|entry| entry.name != *name)) {
        bail!("there is no shaders/entry/{name}.cu");
    }
    for name in orphans(&shaders, &entries)? {
        let path = shaders.join(format!("ptx/{name}.ptx"));
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        eprintln!("removed {name}.ptx, whose source is gone");
    }
    entries
        .retain(|entry| (names.is_empty() || names.contains(&entry.name)) && !entry.is_current());
    if entries.is_empty() {
        eprintln!("the PTX is up to date");
        return Ok(());
    }

    let (nvrtc, shaders) = (&Nvrtc::find(workspace, library)?, &shaders);
    let failures: Vec<_> = thread::scope(|scope| {
        let start = |entry| scope.spawn(move || compile(nvrtc, shaders, entry));
        let jobs: Vec<_> = entries.iter().map(start).collect();
        let results = jobs.into_iter().map(|job| job.join().expect("compiling does not panic"));
        results.filter_map(Result::err).map(|error| format!("{error:#}")).collect()
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n\nerror: "));
    Ok(())
}

fn compile(nvrtc: &Nvrtc, shaders: &Path, entry: &Entry) -> Result<()> {
    let start = Instant::now();
    let ptx = nvrtc
        .compile(shaders, &entry.source, &entry.flags)
        .with_context(|| format!("cannot compile shaders/{}", entry.source))?;
    entry.save(&ptx)?;
    let seconds = start.elapsed().as_secs_f32();
    eprintln!("compiled {}.ptx: {} kB in {seconds:.1} s", entry.name, ptx.len().div_ceil(1000));
    Ok(())
}

/// The names of PTX files that no entry makes.
fn orphans(shaders: &Path, entries: &[Entry]) -> Result<Vec<String>> {
    let mut names = sources::stems(&shaders.join("ptx"), "ptx")?;
    names.retain(|name| entries.iter().all(|entry| entry.name != *name));
    Ok(names)
}
