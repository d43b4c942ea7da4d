//! Reads a file of change records.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::error::FileError;
use crate::envelope::{Event, Record};
use crate::error::position::Position;
use crate::io::input::{open, unpack};
use crate::json::framing::{ScanResult, scan_value};
use crate::json::input::describe_other_format;
use crate::limits::TEXT_BYTES;
use crate::{Error, ErrorKind, Result};

const MIN_READ_BYTES: usize = 64 << 10;

/// Reads the change records in a file, as Firehose delivers them, in constant memory.
///
/// The file contains consecutive records or whole [`Event`]s, with optional whitespace between them.
/// The inner error is a record that cannot be deserialized as `T`. The outer error is an error in the
/// file. Iteration ends after invalid JSON.
///
/// ```
/// use dynojson::Item;
/// use dynojson::envelope::ChangeFile;
///
/// let text = r#"{"eventName":"REMOVE","dynamodb":{"Keys":{"id":{"N":"1"}}}}"#.repeat(2);
/// for record in ChangeFile::<Item>::from_reader("firehose", std::io::Cursor::new(text))? {
///     assert_eq!(record??.keys, Item::from([("id", 1)]));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ChangeFile<T> {
    name: PathBuf,
    /// `None` once the input has ended.
    reader: Option<Box<dyn BufRead + Send>>,
    /// An error from `reader`, which is reported after the records that precede it.
    deferred_error: Option<io::Error>,
    buffer: Vec<u8>,
    /// The index of the first unconsumed byte in `buffer`.
    cursor: usize,
    /// The position of that byte in the file.
    position: Position,
    /// The remaining records of the last event.
    pending_records: std::vec::IntoIter<Record<T>>,
}

impl<T: DeserializeOwned> ChangeFile<T> {
    /// Opens the file at `path`, which may be compressed.
    ///
    /// # Errors
    ///
    /// Fails if [`open()`] fails for `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::new(path.as_ref(), open(&path))
    }

    /// Reads a file, which may be compressed, from `reader`. `name` identifies it in errors.
    ///
    /// # Errors
    ///
    /// Fails if [`unpack`] fails for `reader`.
    pub fn from_reader(
        name: impl AsRef<Path>,
        reader: impl Read + Send + 'static,
    ) -> Result<Self, FileError> {
        Self::new(name.as_ref(), unpack(reader))
    }

    fn new(name: &Path, reader: io::Result<Box<dyn BufRead + Send>>) -> Result<Self, FileError> {
        Ok(ChangeFile {
            name: name.into(),
            reader: Some(reader.map_err(|error| FileError::new(name, None, error))?),
            deferred_error: None,
            buffer: Vec::new(),
            cursor: 0,
            position: Position::START,
            pending_records: Vec::new().into_iter(),
        })
    }

    /// Parses the next top-level value. Returns `None` at the end of the file.
    fn read_event(&mut self) -> Result<Option<Event<T>>, FileError> {
        let len = match self.buffer_value() {
            Ok(0) => return Ok(None),
            Ok(len) => len,
            Err(error) => {
                self.discard_remaining_input();
                return Err(FileError::new(&self.name, Some(self.position.line as u64), error));
            }
        };
        if !matches!(self.remaining()[0], b'{' | b'[')
            && let Some(message) = describe_other_format(self.remaining())
        {
            let line = self.position.line as u64;
            self.discard_remaining_input();
            return Err(FileError::new(&self.name, Some(line), Error::syntax(message)));
        }
        let text = &self.remaining()[..len];
        let result = if len <= TEXT_BYTES {
            Event::from_slice(text)
        } else {
            let message = format_args!("an event is limited to {} MiB", TEXT_BYTES >> 20);
            Err(Error::new(ErrorKind::TooLarge, message))
        };
        match result {
            Ok(event) => {
                self.advance(len);
                Ok(Some(event))
            }
            Err(error) => {
                let line = self.position.line + error.line().map_or(0, |line| line - 1);
                if serde_json::from_slice::<IgnoredAny>(text).is_ok() {
                    self.advance(len);
                } else {
                    // The start of the next value is unknown after invalid JSON.
                    self.discard_remaining_input();
                }
                Err(FileError::new(&self.name, Some(line as u64), error))
            }
        }
    }

    /// Reads until the next value is in the buffer, and returns its length, or 0 at the end of the file.
    ///
    /// If the value is invalid, truncated or too long, it returns the length of all the buffered text,
    /// so that parsing reports the error.
    fn buffer_value(&mut self) -> io::Result<usize> {
        loop {
            self.advance(self.remaining().len() - self.remaining().trim_ascii_start().len());
            let text = self.remaining();
            let buffered_len = text.len();
            match scan_value(text) {
                ScanResult::Complete(len) => return Ok(len),
                ScanResult::Incomplete if buffered_len <= TEXT_BYTES && is_json_prefix(text) => {}
                ScanResult::Incomplete | ScanResult::Invalid => return Ok(buffered_len),
            }
            let Some(reader) = &mut self.reader else {
                return self.deferred_error.take().map_or(Ok(buffered_len), Err);
            };
            self.buffer.drain(..self.cursor);
            self.cursor = 0;
            // Doubling the buffer keeps the total time of the repeated scans linear.
            let requested_len = buffered_len.max(MIN_READ_BYTES).min(TEXT_BYTES + 1 - buffered_len);
            match reader.take(requested_len as u64).read_to_end(&mut self.buffer) {
                Ok(1..) => {}
                result => {
                    self.reader = None;
                    self.deferred_error = result.err();
                }
            }
        }
    }

    fn remaining(&self) -> &[u8] {
        &self.buffer[self.cursor..]
    }

    fn advance(&mut self, len: usize) {
        self.position = self.position.advance(&self.remaining()[..len]);
        self.cursor += len;
    }

    fn discard_remaining_input(&mut self) {
        self.advance(self.remaining().len());
        self.reader = None;
        self.deferred_error = None;
    }
}

/// Returns whether more text could make `text` valid JSON.
///
/// Without this check, an unbalanced bracket would be reported as a value that exceeds the size limit.
fn is_json_prefix(text: &[u8]) -> bool {
    match serde_json::from_slice::<IgnoredAny>(text) {
        Ok(_) => true,
        // serde_json classifies a truncated number as invalid, not as incomplete.
        Err(error) => error.is_eof() || matches!(text, [.., b'-' | b'+' | b'.' | b'e' | b'E']),
    }
}

impl<T: DeserializeOwned> Iterator for ChangeFile<T> {
    type Item = Result<Record<T>, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(record) = self.pending_records.next() {
                return Some(Ok(record));
            }
            match self.read_event() {
                Ok(Some(event)) => self.pending_records = event.into_iter(),
                Ok(None) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl<T> fmt::Debug for ChangeFile<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeFile")
            .field("file", &self.name)
            .field("line", &self.position.line)
            .finish_non_exhaustive()
    }
}
