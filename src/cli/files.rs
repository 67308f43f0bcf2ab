//! Checks on a command's files, made before any work is done.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Failure, Outcome};

/// Fails unless every output can be written, and replaces neither an input nor another output.
pub fn check_outputs(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Outcome {
    let inputs: HashSet<PathBuf> = inputs.iter().map(|path| identity(path.as_ref())).collect();
    let mut taken = HashSet::new();
    for path in outputs.iter().map(AsRef::as_ref) {
        crate::output::check_writable(path)?;
        let clash = if inputs.contains(&identity(path)) {
            "it is one of the inputs"
        } else if !taken.insert(identity(path)) && (path.is_file() || !path.exists()) {
            "two outputs have this name"
        } else {
            continue;
        };
        let path = path.display();
        return Err(Failure::Usage(format!("cannot write {path}: {clash}; choose another name")));
    }
    Ok(())
}

/// The same for all names of one file, whether it exists or not.
pub fn identity(path: &Path) -> PathBuf {
    let through_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(through_folder).unwrap_or_else(|| path.into())
}

pub fn make_folder(path: &Path) -> Outcome {
    std::fs::create_dir_all(path).map_err(|error| {
        Failure::Failed(format!("cannot make the folder {}: {error}", path.display()))
    })
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Outcome {
    Ok(crate::output::write_file(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        std::io::Write::write_all(file, b"\n")
    })?)
}
