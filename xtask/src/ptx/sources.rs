//! Finds the files that a shader is made of, without a compiler.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// The sorted names, less `extension`, of a folder's files of that kind. A missing folder has none.
pub fn stems(folder: &Path, extension: &str) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let suffix = format!(".{extension}");
    let mut stems = Vec::new();
    for file in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        stems.extend(file?.file_name().to_string_lossy().strip_suffix(&suffix).map(str::to_owned));
    }
    stems.sort();
    Ok(stems)
}

/// The text of `source` and of all it includes, by path from `root`, with Unix line endings.
///
/// Conditions are not evaluated, so an include under a false `#if` counts too. A header that is not
/// found is left to the compiler, which either has it built in, skips it or reports it.
pub fn included_by(root: &Path, source: &str) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    let mut pending = vec![source.to_owned()];
    while let Some(path) = pending.pop() {
        if files.contains_key(&path) {
            continue;
        }
        let file = root.join(&path);
        let text =
            fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        pending.extend(text.lines().filter_map(|line| resolve_include(root, &path, line)));
        files.insert(path, text);
    }
    Ok(files)
}

/// The file that `line` includes, if any. A quoted name is first looked for beside `includer`.
fn resolve_include(root: &Path, includer: &str, line: &str) -> Option<String> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let operand = directive.strip_prefix("include")?.trim_start();
    let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    let beside = operand.starts_with('"').then(|| format!("{includer}/../{name}"));
    let candidates = beside.as_deref().into_iter().chain([name]);
    candidates.map(simplify).find(|path| root.join(path).is_file())
}

/// Takes out `.` and `..`, so that a file has one name however it is reached.
fn simplify(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
