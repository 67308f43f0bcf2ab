//! The only way that importers reach the disk.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use super::bitmap;
use crate::error::{Error, Result};
use crate::scene::{Image, Scene};

/// Reads regular files, from any number of threads, and remembers which.
#[derive(Debug, Default)]
pub(crate) struct Files {
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    /// A file's bytes. Pipes and devices are refused unopened: reading one may never end.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let read_regular = || {
            if !fs::metadata(path)?.is_file() {
                return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
            }
            fs::read(path)
        };
        let bytes = read_regular().map_err(|error| Error::read(path, error))?;
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
        Ok(bytes)
    }

    /// Reads and decodes a picture.
    pub fn image(&self, path: &Path) -> Result<Arc<Image>> {
        let image = bitmap::decode(&self.read(path)?, &extension(path));
        image.map(Arc::new).map_err(|message| Error::invalid(path, message))
    }

    /// Adds what was read to the scene's sources.
    pub fn record(self, scene: &mut Scene) {
        let mut read = self.read.into_inner().unwrap_or_else(PoisonError::into_inner);
        for known in &scene.sources {
            read.remove(known);
        }
        scene.sources.extend(read);
    }
}

/// A text file's contents: UTF-8, or what its byte-order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A path's file name without its extension.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The file that `name` means when it is written in the file `referrer`.
///
/// Scenes made on Windows have backslashes and are careless about letter case. If there is no such
/// file, the result is the path as written, so that the error from reading it names that.
pub(crate) fn resolve(referrer: &Path, name: &str) -> PathBuf {
    let folder = referrer.parent().unwrap_or(Path::new(""));
    let name = PathBuf::from(name.replace('\\', "/"));
    let written = folder.join(&name);
    if written.exists() {
        return written;
    }
    name.components().try_fold(folder.into(), enter_ignoring_case).unwrap_or(written)
}

fn enter_ignoring_case(folder: PathBuf, step: Component) -> Option<PathBuf> {
    let exact = folder.join(step);
    if exact.exists() {
        return Some(exact);
    }
    let wanted = step.as_os_str().to_string_lossy().to_lowercase();
    let mut matches = fs::read_dir(Path::new(".").join(&folder))
        .ok()?
        .filter_map(|entry| Some(entry.ok()?.file_name()))
        .filter(|name| name.to_string_lossy().to_lowercase() == wanted);
    let only = matches.next()?;
    matches.next().is_none().then(|| folder.join(only))
}
