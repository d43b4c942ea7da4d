//! An output file that replaces its destination atomically.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::compression::{Compression, Encoder};

/// Writes to a temporary file, which [`AtomicFile::commit`] renames to the destination.
///
/// The extension of the destination selects the compression. Dropping the value deletes the temporary
/// file and leaves the destination unchanged.
pub struct AtomicFile {
    encoder: Encoder<TemporaryFile>,
}

impl AtomicFile {
    /// Creates a file that only its owner can read on Unix.
    pub fn create_private(path: &Path, gzip_level: flate2::Compression) -> io::Result<AtomicFile> {
        // The working directory may change before `commit`.
        let destination = std::path::absolute(path)?;
        let directory = destination.parent().unwrap_or(&destination);
        let (file, temporary_path) = NamedTempFile::new_in(directory)?.into_parts();
        AtomicFile::new(TemporaryFile::Private { file, temporary_path, destination }, path, gzip_level)
    }

    /// Creates a file that keeps the mode and the owner of any file that it replaces.
    ///
    /// If `path` is a symbolic link, its target is replaced. On Linux the temporary file has no name,
    /// so a process that is killed leaves nothing behind.
    #[cfg(feature = "cli")]
    pub fn create_replacement(path: &Path, gzip_level: flate2::Compression) -> io::Result<AtomicFile> {
        let file = atomic_write_file::AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
        AtomicFile::new(TemporaryFile::Replacement(file), path, gzip_level)
    }

    fn new(file: TemporaryFile, path: &Path, gzip_level: flate2::Compression) -> io::Result<AtomicFile> {
        Ok(AtomicFile { encoder: Compression::from_extension(path).create_encoder(file, gzip_level)? })
    }

    /// Completes the compressed stream, syncs the file to disk and renames it to the destination.
    pub fn commit(self) -> io::Result<()> {
        match self.encoder.finish()? {
            TemporaryFile::Private { file, temporary_path, destination } => {
                file.sync_all()?;
                drop(file);
                Ok(temporary_path.persist(destination)?)
            }
            #[cfg(feature = "cli")]
            TemporaryFile::Replacement(file) => file.commit(),
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.as_writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.as_writer().flush()
    }
}

/// The library uses `tempfile`, which keeps `nix` and `rand` out of the default features.
enum TemporaryFile {
    Private {
        file: std::fs::File,
        temporary_path: TempPath,
        destination: PathBuf,
    },
    #[cfg(feature = "cli")]
    Replacement(atomic_write_file::AtomicWriteFile),
}

impl TemporaryFile {
    fn as_writer(&mut self) -> &mut dyn Write {
        match self {
            TemporaryFile::Private { file, .. } => file,
            #[cfg(feature = "cli")]
            TemporaryFile::Replacement(file) => file,
        }
    }
}

impl Write for TemporaryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.as_writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.as_writer().flush()
    }
}
