//! An error with its file and line.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind};

/// An [`Error`] and its location. Displays as `data/a.json.gz:12:40: total: expected N, found S`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileError {
    /// The file or directory, or the `name` that was passed to `from_reader`.
    pub file: PathBuf,
    /// The line number, starting at 1. `None` if the error applies to the whole file.
    pub line: Option<u64>,
    /// The cause. Its own line and column are relative to the start of the item's line or record.
    pub error: Error,
}

impl FileError {
    pub(super) fn new(file: &Path, line: Option<u64>, error: impl Into<Error>) -> Self {
        FileError { file: file.into(), line, error: error.into() }
    }

    /// Creates the error for an export whose files or manifests are missing or inconsistent.
    pub(super) fn invalid_export(path: &Path, message: impl fmt::Display) -> Self {
        FileError::new(path, None, Error::new(ErrorKind::Io, message))
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name from a manifest is untrusted, so control characters are escaped.
        match self.file.to_string_lossy() {
            name if name.contains(char::is_control) => write!(f, "{name:?}:")?,
            name => write!(f, "{name}:")?,
        }
        if let Some(line) = self.line {
            write!(f, "{line}:")?;
            if let Some(column) = self.error.column() {
                write!(f, "{column}:")?;
            }
        }
        if !self.error.path().is_empty() {
            write!(f, " {}:", self.error.path())?;
        }
        write!(f, " {}", self.error.message())
    }
}

/// `Display` includes the message of any I/O error, so there is no `source`.
impl std::error::Error for FileError {}
