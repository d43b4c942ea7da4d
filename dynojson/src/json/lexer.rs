//! The lexical level of JSON: whitespace, punctuation and strings.

use std::borrow::Cow;
use std::fmt::Display;

use super::framing::is_whitespace;
use super::scan::find_special;
use super::scratch::with_scratch;
use super::window::{Excerpt, Window, Windows};
use super::writer::Writer;
use crate::error::{Error, ErrorKind, Result};

/// A cursor over JSON text.
pub struct Lexer<'de> {
    text: Cow<'de, str>,
    /// The text if it is borrowed for `'de`. It is empty for owned text, which disables the fast paths.
    pub borrowed_input: Windows<'de>,
    /// The byte offset of the next unread byte.
    pub offset: usize,
}

impl<'de> Lexer<'de> {
    #[inline(always)]
    pub fn new(text: Cow<'de, str>) -> Self {
        let borrowed_input = if let Cow::Borrowed(text) = text { text } else { "" };
        Lexer { text, borrowed_input: Windows::new(borrowed_input), offset: 0 }
    }

    #[inline(always)]
    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline(always)]
    pub fn rest(&self) -> &[u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }

    /// Returns the window at the current offset. It contains only zeros if the text is owned.
    #[inline(always)]
    pub fn window(&self) -> &Window {
        self.borrowed_input.get_window(self.offset)
    }

    #[inline(always)]
    pub fn excerpt(&self) -> Excerpt<'_> {
        self.borrowed_input.get_excerpt(self.offset)
    }

    /// Skips whitespace and returns the next byte without consuming it.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        let mut offset = self.offset;
        let found = loop {
            match bytes.get(offset) {
                Some(&byte) if byte <= b' ' && is_whitespace(byte) => offset += 1,
                other => break other.copied(),
            }
            // The CPU predicts these branches, whereas a computed length would add a data dependency.
            while bytes.get(offset..offset + 4) == Some(b"    ") {
                offset += 4;
            }
        };
        self.offset = offset;
        found
    }

    /// Skips whitespace, then consumes `byte` if it is next. Returns whether it was.
    #[inline(always)]
    pub fn consume_byte(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    /// Skips whitespace, then consumes `literal` if it is next. Returns whether it was.
    #[inline(always)]
    pub fn consume_literal(&mut self, literal: &str) -> bool {
        let found = self.peek().is_some() && self.rest().starts_with(literal.as_bytes());
        self.offset += if found { literal.len() } else { 0 };
        found
    }

    /// Consumes `byte`, or returns a syntax error with the description `expected`.
    #[inline(always)]
    pub fn expect_byte(&mut self, byte: u8, expected: &str) -> Result<()> {
        if self.consume_byte(byte) { Ok(()) } else { Err(self.create_unexpected_error(expected)) }
    }

    /// Consumes the longest run of bytes that can occur in a JSON number, without validating it.
    pub fn read_number_text(&mut self) -> &str {
        let is_number_byte = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let start = self.offset;
        self.offset += self.rest().iter().take_while(is_number_byte).count();
        self.text.get(start..self.offset).unwrap_or_default()
    }

    /// Reads a string, borrowing it from the input if possible.
    ///
    /// If `KEEP` is false, the string is validated, but the result may be empty to avoid an allocation.
    #[inline(always)]
    pub fn read_string<const KEEP: bool>(&mut self, expected: &str) -> Result<Cow<'de, str>> {
        self.expect_byte(b'"', expected)?;
        match self.try_read_unescaped_content() {
            Some(text) => Ok(Cow::Borrowed(text)),
            None => self.read_owned_content::<KEEP>().map(Cow::Owned),
        }
    }

    /// Reads the rest of a string whose opening quote has been consumed.
    ///
    /// Returns `None` and consumes nothing if the string contains an escape or the text is owned.
    #[inline(always)]
    pub fn try_read_unescaped_content(&mut self) -> Option<&'de str> {
        let input = self.borrowed_input.text();
        let start = self.offset;
        let end = find_special(input.as_bytes(), start);
        if input.as_bytes().get(end) != Some(&b'"') {
            return None;
        }
        self.offset = end + 1;
        input.get(start..end)
    }

    /// Reads and unescapes the rest of a string whose opening quote has been consumed.
    #[inline(never)]
    fn read_owned_content<const KEEP: bool>(&mut self) -> Result<String> {
        let unescape = |mut writer: Writer<'_>| {
            self.offset += writer.unescape(self.text.get(self.offset..).unwrap_or_default());
            writer.commit();
            let expected = match self.rest().first() {
                Some(b'"') => {
                    self.offset += 1;
                    return Ok(());
                }
                Some(b'\\') => "a JSON escape, with surrogates in pairs",
                Some(_) => "control characters in a string to be escaped",
                None => "a closing quote",
            };
            Err(self.create_unexpected_error(expected))
        };
        with_scratch(unescape, |text| Ok(if KEEP { text.to_owned() } else { String::new() }))
    }

    /// Creates a syntax error that names `expected` and quotes the text at the current offset.
    #[cold]
    pub fn create_unexpected_error(&self, expected: impl Display) -> Error {
        let rest = self.text.get(self.offset..).unwrap_or_default();
        let found = match rest.chars().next() {
            None => "the end of the text".to_owned(),
            Some(_) => format!("{:?}", rest.chars().take(12).collect::<String>()),
        };
        self.create_syntax_error(format_args!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn create_syntax_error(&self, message: impl Display) -> Error {
        Error::new(ErrorKind::Syntax, message).with_offset(self.offset)
    }
}
