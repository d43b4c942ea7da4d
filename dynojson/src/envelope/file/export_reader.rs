//! Reads the lines of each data file of an export, and checks their count against the manifest.

use std::io::Read;
use std::path::Path;

use super::error::FileError;
use super::manifest::{DataFile, data_files};
use crate::io::input::unpack;
use crate::json::framing::LineReader;
use crate::json::input::describe_other_format;
use crate::{Error, ErrorKind, Result};

pub struct ExportReader {
    pending_files: std::vec::IntoIter<DataFile>,
    current_file: DataFile,
    /// `None` between files.
    line_reader: Option<LineReader>,
    line_number: u64,
    /// The number of non-blank lines read from `current_file`.
    item_count: u64,
}

impl ExportReader {
    pub fn open(path: &Path) -> Result<ExportReader, FileError> {
        Ok(ExportReader::new(path, data_files(path)?, None))
    }

    pub fn from_reader(name: &Path, reader: impl Read + Send + 'static) -> Result<ExportReader, FileError> {
        let reader = unpack(reader).map_err(|error| FileError::new(name, None, error))?;
        Ok(ExportReader::new(name, Vec::new(), Some(LineReader::new(reader))))
    }

    fn new(name: &Path, pending_files: Vec<DataFile>, line_reader: Option<LineReader>) -> ExportReader {
        ExportReader {
            pending_files: pending_files.into_iter(),
            current_file: DataFile::without_manifest(name.into()),
            line_reader,
            line_number: 0,
            item_count: 0,
        }
    }

    pub fn is_partial(&self) -> bool {
        self.pending_files.as_slice().first().unwrap_or(&self.current_file).is_partial
    }

    pub fn position(&self) -> (&Path, u64) {
        (&self.current_file.path, self.line_number)
    }

    /// Calls `parse` on the next non-blank line. Returns `None` after the last file.
    ///
    /// `advance_line` is separate and not generic, because each function that returns a `T` copies it.
    #[inline]
    pub fn parse_next_line<T>(
        &mut self,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Option<Result<T, FileError>> {
        if let Err(error) = self.advance_line()? {
            return Some(Err(error));
        }
        match parse(self.line_reader.as_mut()?.current_line()) {
            Ok(item) => Some(Ok(item)),
            Err(error) => Some(Err(self.attach_location(error))),
        }
    }

    /// Advances to the next non-blank line. After an error, the next call starts the next file.
    fn advance_line(&mut self) -> Option<Result<(), FileError>> {
        loop {
            let Some(line_reader) = &mut self.line_reader else {
                self.current_file = self.pending_files.next()?;
                self.line_number = 0;
                self.item_count = 0;
                match self.current_file.open() {
                    Ok(reader) => self.line_reader = Some(LineReader::new(reader)),
                    Err(error) => return Some(Err(FileError::new(&self.current_file.path, None, error))),
                }
                continue;
            };
            self.line_number += 1;
            let file_result = match line_reader.advance_line() {
                Ok(true) => match line_reader.current_line().trim_ascii() {
                    [] => continue,
                    [b'{' | b'['] if self.item_count == 0 => {
                        Err(self.attach_location(create_multiline_error()))
                    }
                    line if self.item_count == 0
                        && let Some(message) = describe_other_format(line) =>
                    {
                        Err(self.attach_location(Error::syntax(message)))
                    }
                    _ => {
                        self.item_count += 1;
                        return Some(Ok(()));
                    }
                },
                Ok(false) => self.current_file.check_count(self.item_count),
                Err(error) => Err(self.attach_location(error)),
            };
            self.line_reader = None;
            if file_result.is_err() {
                return Some(file_result);
            }
        }
    }

    #[cold]
    fn attach_location(&self, error: Error) -> FileError {
        FileError::new(&self.current_file.path, Some(self.line_number), error)
    }
}

#[cold]
fn create_multiline_error() -> Error {
    let message =
        "expected one item per line, found multi-line JSON; convert it with `dynojson convert --import`";
    Error::new(ErrorKind::Syntax, message)
}
