//! What can go wrong, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its message names the file, the place in it and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        source: std::io::Error,
    },
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        source: std::io::Error,
    },
    /// A file holds something malformed or unsupported.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Invalid {
        /// Where the fault is.
        place: Place,
        /// What is wrong there.
        message: String,
    },
    /// A setting is out of range or contradicts another.
    #[error("{0}")]
    Setting(String),
    /// A backend or denoiser cannot be used on this machine.
    #[error("{reason}; {remedy}")]
    #[non_exhaustive]
    Unavailable {
        /// What is missing.
        reason: String,
        /// How to get it.
        remedy: String,
    },
    /// The GPU has too little memory left.
    #[error("out of GPU memory: {reason}; {remedy}")]
    #[non_exhaustive]
    OutOfGpuMemory {
        /// How much was needed, for what, and how much there was.
        reason: String,
        /// What would fit.
        remedy: String,
    },
    /// The device failed while it was in use. After a fault on a GPU, the driver refuses all further
    /// work there; frames that have arrived stay valid.
    #[error("{0}")]
    Device(String),
}

impl Error {
    pub(crate) fn read(path: &Path, source: std::io::Error) -> Self {
        Self::Read { path: path.into(), source }
    }

    pub(crate) fn write(path: &Path, source: std::io::Error) -> Self {
        Self::Write { path: path.into(), source }
    }

    pub(crate) fn invalid(place: impl Into<Place>, message: impl fmt::Display) -> Self {
        Self::Invalid { place: place.into(), message: message.to_string() }
    }

    pub(crate) fn unavailable(reason: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        Self::Unavailable { reason: reason.to_string(), remedy: remedy.to_string() }
    }
}

/// A file and, if it is text, a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

impl Place {
    pub(crate) fn at(path: &Path, line: usize) -> Self {
        Self { path: path.into(), line: Some(line) }
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        Self { path: path.into(), line: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Something in a scene that was ignored or approximated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Where it stands.
    pub place: Place,
    /// What it is, and what was done instead.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}
