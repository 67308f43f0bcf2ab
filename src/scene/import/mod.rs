//! Reads scene files: one importer a format.

use std::path::PathBuf;

/// Choices that are made while a scene is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Values for a Mitsuba scene's `$name` parameters.
    pub parameters: Vec<(String, String)>,
    /// An HDR or EXR environment map that replaces the scene's.
    pub environment: Option<PathBuf>,
}
