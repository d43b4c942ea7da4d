//! A sliding buffer over one input, which tracks the line and column.

use std::borrow::Cow;
use std::io::{self, Read};

use super::BATCH_BYTES;
use crate::error::position::Position;
use crate::json::framing::{TrimJson, is_whitespace};

pub struct InputBuffer<'a> {
    bytes: Cow<'a, [u8]>,
    /// The index of the first unconsumed byte in `bytes`.
    cursor: usize,
    /// The line and column of that byte.
    position: Position,
    /// The total number of bytes consumed.
    offset: u64,
    /// The input after `bytes`. `None` once it has ended.
    reader: Option<Box<dyn Read + 'a>>,
}

impl<'a> InputBuffer<'a> {
    pub fn from_reader(reader: impl Read + 'a) -> Self {
        InputBuffer { reader: Some(Box::new(reader)), ..InputBuffer::from_text(&[], Position::START) }
    }

    /// Creates a buffer over `text`, which starts at `position` in its file.
    pub fn from_text(text: &'a [u8], position: Position) -> Self {
        InputBuffer { bytes: text.into(), cursor: 0, position, offset: 0, reader: None }
    }

    /// Returns the bytes that are buffered and not yet consumed.
    #[inline]
    pub fn remaining(&self) -> &[u8] {
        &self.bytes[self.cursor..]
    }

    /// Returns whether [`remaining`](Self::remaining) extends to the end of the input.
    pub fn is_fully_buffered(&self) -> bool {
        self.reader.is_none()
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// If fewer than `min_len` bytes remain, reads until `max_len` do or the input ends.
    ///
    /// After an error, the bytes that were read before it stay in the buffer.
    pub fn fill(&mut self, min_len: usize, max_len: usize) -> io::Result<()> {
        let buffered_len = self.remaining().len();
        if buffered_len >= min_len {
            return Ok(());
        }
        let Some(reader) = &mut self.reader else { return Ok(()) };
        let requested_len = max_len - buffered_len;
        let bytes = self.bytes.to_mut();
        bytes.drain(..self.cursor);
        self.cursor = 0;
        bytes.reserve_exact(requested_len);
        if reader.take(requested_len as u64).read_to_end(bytes)? < requested_len {
            self.reader = None;
        }
        Ok(())
    }

    /// Consumes `len` bytes.
    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.advance_to(len, self.position.advance(&self.remaining()[..len]));
    }

    /// Consumes a line of `line_len` bytes and its newline, without scanning them.
    #[inline]
    pub fn advance_line(&mut self, line_len: usize) {
        self.advance_to(line_len + 1, Position { line: self.position.line + 1, column: 1 });
    }

    #[inline]
    fn advance_to(&mut self, len: usize, position: Position) {
        self.position = position;
        self.offset += len as u64;
        self.cursor += len;
    }

    /// Consumes `len` bytes and returns them in the buffer's allocation. It copies the bytes after them.
    pub fn split_off_front(&mut self, len: usize) -> Vec<u8> {
        let start = self.cursor;
        self.advance(len);
        let remaining = self.remaining().to_vec();
        let mut front = std::mem::replace(&mut self.bytes, remaining.into()).into_owned();
        self.cursor = 0;
        front.truncate(start + len);
        front.drain(..start);
        front
    }

    /// Consumes whitespace and returns the next byte, or `None` at the end of the input.
    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.remaining().first() {
                Some(&byte) if !is_whitespace(byte) => return Ok(Some(byte)),
                Some(_) => self.advance(self.remaining().len() - self.remaining().trim_json_start().len()),
                None if self.is_fully_buffered() => return Ok(None),
                None => self.fill(1, BATCH_BYTES)?,
            }
        }
    }
}
