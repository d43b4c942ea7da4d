//! Splits a stream of JSON Lines.

use std::io::{self, BufRead, Read};

use crate::limits::TEXT_BYTES;
use crate::{Error, ErrorKind, Result};

/// Reads one line at a time. It copies a line only if that spans more than one buffer of the reader.
pub struct LineReader {
    reader: Box<dyn BufRead + Send>,
    /// The length of the current line in the buffer of `reader`, including its newline.
    /// Zero if the line is in `copied_line`.
    buffered_len: usize,
    copied_line: Vec<u8>,
}

impl LineReader {
    pub fn new(reader: Box<dyn BufRead + Send>) -> Self {
        LineReader { reader, buffered_len: 0, copied_line: Vec::new() }
    }

    /// Advances to the next line. Returns `false` at the end of the input.
    pub fn advance_line(&mut self) -> Result<bool> {
        self.reader.consume(self.buffered_len);
        self.buffered_len = match self.reader.fill_buf() {
            Ok(buffer) => memchr::memchr(b'\n', buffer).map_or(0, |newline| newline + 1),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
            Err(error) => return Err(error.into()),
        };
        if self.buffered_len > 0 {
            return Ok(true);
        }
        self.copied_line.clear();
        let len = (&mut self.reader).take(TEXT_BYTES as u64 + 1).read_until(b'\n', &mut self.copied_line)?;
        if len > TEXT_BYTES {
            let message = format_args!("a line is limited to {} MiB", TEXT_BYTES >> 20);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(len > 0)
    }

    /// Returns the current line without its newline.
    pub fn current_line(&mut self) -> &[u8] {
        match self.buffered_len {
            0 => self.copied_line.strip_suffix(b"\n").unwrap_or(&self.copied_line),
            // The buffer still contains the line, so `fill_buf` reads nothing and cannot fail.
            len => self.reader.fill_buf().map_or(&[], |buffer| &buffer[..len - 1]),
        }
    }
}
