//! Writes the files that DynamoDB imports from S3.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::io::atomic_file::AtomicFile;
use crate::{Result, append};

const BUFFER_BYTES: usize = 64 << 10;

/// Writes `{"Item":…}` lines to any writer. Lines are buffered, so call [`finish`](Self::finish).
///
/// ```
/// let mut lines = dynojson::envelope::ImportWriter::new(Vec::new());
/// lines.write(&dynojson::Item::from([("id", "a")]))?;
/// assert_eq!(lines.finish()?, b"{\"Item\":{\"id\":{\"S\":\"a\"}}}\n");
/// # Ok::<(), dynojson::Error>(())
/// ```
#[must_use = "buffered lines are lost unless `finish` is called"]
pub struct ImportWriter<W> {
    writer: W,
    buffer: Vec<u8>,
    /// Whether a write has failed, which may have left a partial line in the output.
    has_failed: bool,
}

impl<W: Write> ImportWriter<W> {
    /// Creates an `ImportWriter` that writes to `writer`.
    pub fn new(writer: W) -> Self {
        ImportWriter { writer, buffer: Vec::new(), has_failed: false }
    }

    /// Appends `item` as one line.
    ///
    /// # Errors
    ///
    /// Fails if DynamoDB would reject `item`, in which case nothing is appended and the caller can
    /// continue. Also fails if the underlying writer fails.
    pub fn write<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        let start = self.buffer.len();
        self.buffer.extend_from_slice(br#"{"Item":"#);
        append(&mut self.buffer, item).inspect_err(|_| self.buffer.truncate(start))?;
        self.buffer.extend_from_slice(b"}\n");
        if self.buffer.len() >= BUFFER_BYTES {
            self.write_buffer()?;
        }
        Ok(())
    }

    /// Writes the buffered lines, flushes the underlying writer and returns it.
    ///
    /// # Errors
    ///
    /// Fails if this or any earlier write to the underlying writer failed.
    pub fn finish(mut self) -> Result<W> {
        self.write_buffer()?;
        self.writer.flush()?;
        Ok(self.writer)
    }

    fn write_buffer(&mut self) -> io::Result<()> {
        let result = if self.has_failed {
            Err(io::Error::other("an earlier write failed, so the file is incomplete"))
        } else {
            self.writer.write_all(&self.buffer)
        };
        self.buffer.clear();
        self.has_failed = result.is_err();
        result
    }
}

impl<W> fmt::Debug for ImportWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImportWriter")
            .field("buffered_bytes", &self.buffer.len())
            .field("has_failed", &self.has_failed)
            .finish_non_exhaustive()
    }
}

/// An import file, which is created at its path only when [`finish`](Self::finish) succeeds.
///
/// The extension `.gz` selects gzip, and `.zst` selects zstd.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// let mut file = dynojson::envelope::ImportFile::create(directory.path().join("stock.json.gz"))?;
/// file.write(&dynojson::Item::from([("id", "a")]))?;
/// file.finish()?;
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "without `finish` the file is discarded"]
pub struct ImportFile {
    writer: ImportWriter<AtomicFile>,
}

impl ImportFile {
    /// Creates a temporary file that will replace any file at `path`. On Unix only its owner can read it.
    ///
    /// # Errors
    ///
    /// Fails if the temporary file cannot be created in the directory of `path`, or if `path` selects
    /// zstd and the feature `zstd` is disabled.
    pub fn create(path: impl AsRef<Path>) -> Result<ImportFile> {
        let file = AtomicFile::create_private(path.as_ref(), flate2::Compression::default())?;
        Ok(ImportFile { writer: ImportWriter::new(file) })
    }

    /// See [`ImportWriter::write`].
    pub fn write<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.writer.write(item)
    }

    /// Completes the file and renames it to its path.
    ///
    /// # Errors
    ///
    /// Fails if any write to the file failed, or if it cannot be renamed.
    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?.commit()?)
    }
}
