//! Reads the files that `[base]` and `[[model]]` name.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::table::{Table, Value};
use crate::error::Result;
use crate::scene::import::{self, limits};
use crate::scene::{LoadOptions, Scene};

/// The TOML files that led to the one being read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ancestry {
    files: Vec<PathBuf>,
    /// Counts the files read in all, since a few that include each other often multiply.
    total: Arc<AtomicUsize>,
}

/// The files that one scene file includes, each read once.
pub(super) struct Includes {
    ancestry: Ancestry,
    /// The user's values for Mitsuba parameters, which beat a file's.
    parameters: Vec<(String, String)>,
    read: Vec<(Request, Scene)>,
}

/// All that an importer's result depends on.
#[derive(PartialEq)]
struct Request(PathBuf, Option<String>, Vec<(String, String)>);

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl Includes {
    pub fn new(path: &Path, options: &LoadOptions) -> Self {
        let mut ancestry = options.ancestry.clone();
        if ancestry.files.is_empty() {
            ancestry.total = Arc::default();
        }
        ancestry.files.push(identity(path));
        Self { ancestry, parameters: options.parameters.clone(), read: Vec::new() }
    }

    /// The scene or model that a table names, arranged as the table says.
    pub fn read(&mut self, table: &Table, is_base: bool) -> Result<Scene> {
        let mut options = self.options(table)?;
        // A base stands in for the scene, so it gets the user's parameters that it does not list too.
        if is_base {
            let unlisted = |(name, _): &&(String, String)| {
                options.parameters.iter().all(|(listed, _)| listed != name)
            };
            let unlisted: Vec<_> = self.parameters.iter().filter(unlisted).cloned().collect();
            options.parameters.extend(unlisted);
        }
        let mut scene = if table.get("builtin")? == Some(true) {
            super::builtin()?
        } else {
            self.import(table.require("file")?, &options)?
        };
        scene.arrange(&options).map_err(|error| table.fault(error))?;
        Ok(scene)
    }

    fn options(&self, table: &Table) -> Result<LoadOptions> {
        let word = |key| table.value(key).map(Value::word).transpose();
        let mut parameters = Vec::new();
        for value in table.value("parameters").map(Value::entries).transpose()?.unwrap_or_default()
        {
            let users = self.parameters.iter().rfind(|(name, _)| name == value.key());
            parameters.push(users.cloned().unwrap_or((value.key().into(), value.word()?)));
        }
        Ok(LoadOptions {
            parameters,
            scene: word("scene")?,
            up: table.variant("up")?,
            ignore_lights: table.get("ignore_lights")?.unwrap_or(false),
            ignore_cameras: table.get("ignore_cameras")?.unwrap_or(false),
            variant: word("variant")?,
            animation: word("animation")?,
            ancestry: self.ancestry.clone(),
            ..LoadOptions::default()
        })
    }

    fn import(&mut self, file: Value, options: &LoadOptions) -> Result<Scene> {
        let path: PathBuf = file.parse()?;
        let request = Request(path.clone(), options.scene.clone(), options.parameters.clone());
        if let Some((_, scene)) = self.read.iter().find(|(known, _)| *known == request) {
            return Ok(scene.clone());
        }
        if self.ancestry.files.contains(&identity(&path)) {
            let name = path.display();
            return Err(file.fault(format!("{name} includes itself; break the cycle")));
        }
        let total = self.ancestry.total.fetch_add(1, Ordering::Relaxed) + 1;
        limits::INCLUDE_DEPTH
            .check(self.ancestry.files.len())
            .and(limits::INCLUDED_FILES.check(total))
            .map_err(|message| file.fault(message))?;
        let scene = import::import(&path, options).map_err(|error| file.locate(error))?;
        self.read.push((request, scene.clone()));
        Ok(scene)
    }
}
