//! Reads items that are embedded in a larger JSON text, without copying them.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, IgnoredAny};

use crate::de::DeserializerState;
use crate::error::{Error, Result};
use crate::json::input;
use crate::json::lexer::Lexer;
use crate::json::reader::Reader;
use crate::value::source::Source;
use crate::wire::deserialize_json_text;

/// A cursor over a JSON text that contains items among its values, such as a response or an event.
///
/// [`Wire`](crate::Wire) is simpler, but serde_json then scans each item before it is parsed. `Document`
/// scans an item once. Each method consumes the next value, and each closure must consume exactly one
/// value.
///
/// ```
/// use dynojson::{Document, Item};
///
/// let mut found: Option<Item> = None;
/// Document::read(r#"{"Took": 3, "Item": {"id": {"S": "a"}}}"#, |body| {
///     body.members(|value, name| match name {
///         "Item" => value.item().map(|item| found = Some(item)),
///         _ => value.skip().map(drop),
///     })
/// })?;
/// assert_eq!(found, Some(Item::from([("id", "a")])));
/// # Ok::<(), dynojson::Error>(())
/// ```
pub struct Document<'de> {
    lexer: Lexer<'de>,
}

impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The text is omitted because it can be large and contains whole items.
        f.debug_struct("Document").field("offset", &self.lexer.offset).finish_non_exhaustive()
    }
}

impl<'de> Document<'de> {
    /// Calls `read` to parse `text`. Returns an error if input remains. Adds a line and column to any
    /// error.
    ///
    /// The text is limited to [`TEXT_BYTES`](crate::limits::TEXT_BYTES).
    #[inline]
    pub fn read<R>(text: &'de str, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let text = input::prepare_str(text)?;
        let mut document = Document { lexer: Lexer::new(text.into()) };
        let result = read(&mut document).and_then(|value| match document.peek() {
            None => Ok(value),
            Some(_) => Err(document.lexer.create_unexpected_error("the end of the text")),
        });
        result.map_err(|error| {
            error.with_offset(document.lexer.offset).resolve_line_and_column(text.as_bytes())
        })
    }

    /// Decodes `bytes` from UTF-8 or UTF-16, for [`Document::read`].
    #[inline]
    pub fn text(bytes: &'de [u8]) -> Result<Cow<'de, str>> {
        input::decode_bytes(bytes)
    }

    /// Returns the next value of any serde format as JSON text. With serde_json, this is the original
    /// input.
    pub fn text_of<D: Deserializer<'de>>(deserializer: D) -> Result<Cow<'de, str>, D::Error> {
        deserialize_json_text(deserializer)
    }

    /// Returns the first byte of the next value without consuming it, or `None` at the end of the text.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.lexer.peek()
    }

    /// Returns the remaining text, starting at the next value.
    #[inline]
    pub fn rest(&mut self) -> &'de str {
        self.lexer.peek();
        self.lexer.borrowed_input.text().get(self.lexer.offset..).unwrap_or_default()
    }

    /// Reads an item in DynamoDB JSON.
    #[inline]
    pub fn item<T: Deserialize<'de>>(&mut self) -> Result<T> {
        let mut reading = DeserializerState::new(Reader::for_item(self.rest().into()));
        let item = reading.read(0);
        let status = match &item {
            Ok(_) => reading.source.check_fatal_error(),
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = status {
            return Err(error.add_base_offset(self.lexer.offset));
        }
        self.lexer.offset += reading.source.offset();
        item
    }

    /// Reads an object. For each member, calls `each` with the member's name to consume its value.
    #[inline]
    pub fn members(&mut self, mut each: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        self.lexer.expect_byte(b'{', "an object")?;
        self.read_entries(b'}', "`,` or `}`", |document| {
            let name = document.lexer.read_string::<true>("a name in quotes")?;
            document.lexer.expect_byte(b':', "`:`")?;
            each(document, &name)
        })
    }

    /// Reads an array. Calls `each` to consume each element.
    #[inline]
    pub fn elements(&mut self, each: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.lexer.expect_byte(b'[', "an array")?;
        self.read_entries(b']', "`,` or `]`", each)
    }

    /// Reads a string.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'de, str>> {
        self.lexer.read_string::<true>("a string")
    }

    /// Consumes the next value if it is `null`. Returns whether it was.
    #[inline]
    pub fn null(&mut self) -> bool {
        self.lexer.consume_literal("null")
    }

    /// Deserializes the next value as plain JSON, with serde_json.
    pub fn plain<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter();
        match values.next() {
            Some(Ok(value)) => {
                self.lexer.offset += values.byte_offset();
                Ok(value)
            }
            Some(Err(error)) => Err(self.convert_json_error(&error)),
            None => Err(self.lexer.create_unexpected_error("a JSON value")),
        }
    }

    /// Skips any JSON value and returns its text.
    #[inline]
    pub fn skip(&mut self) -> Result<&'de str> {
        let skip = |document: &mut Self| match document.peek() {
            Some(b'"') => document.lexer.read_string::<false>("a string").map(drop),
            _ => document.plain::<IgnoredAny>().map(drop),
        };
        self.read_with_text(skip).map(|((), text)| text)
    }

    /// Like `skip`, but only matches the brackets of an item, for a caller that parses the text afterwards.
    #[cfg(feature = "aws-sdk")]
    pub(crate) fn skip_item(&mut self) -> Result<&'de str> {
        use crate::json::framing::{ScanResult, scan_value};

        let text = self.rest();
        match scan_value(text.as_bytes()) {
            ScanResult::Complete(len) if let Some(item) = text.get(..len) => {
                self.lexer.offset += len;
                Ok(item)
            }
            _ => self.skip(),
        }
    }

    /// Calls `read` to consume the next value, and skips that value if `read` fails.
    ///
    /// Returns the result of `read` and the value's text. The outer result is an error only if the value is
    /// not valid JSON.
    #[inline]
    pub fn attempt<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<(Result<R>, &'de str)> {
        let start = self.lexer.offset;
        match self.read_with_text(read) {
            Ok((value, text)) => Ok((Ok(value), text)),
            Err(error) => {
                self.lexer.offset = start;
                Ok((Err(error), self.skip()?))
            }
        }
    }

    /// Calls `read`, and returns its value together with the text that it consumed.
    #[inline]
    fn read_with_text<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<(R, &'de str)> {
        self.lexer.peek();
        let start = self.lexer.offset;
        let value = read(self)?;
        Ok((value, self.lexer.borrowed_input.text().get(start..self.lexer.offset).unwrap_or_default()))
    }

    /// Calls `each` for every comma-separated entry, then consumes `closing_bracket`.
    #[inline]
    fn read_entries(
        &mut self,
        closing_bracket: u8,
        expected: &str,
        mut each: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.lexer.consume_byte(closing_bracket) {
            return Ok(());
        }
        loop {
            each(self)?;
            if !self.lexer.consume_byte(b',') {
                return self.lexer.expect_byte(closing_bracket, expected);
            }
        }
    }

    /// Converts `error` and makes its position absolute. serde_json counts lines, and columns in bytes,
    /// from the start of the value.
    #[cold]
    fn convert_json_error(&mut self, error: &serde_json::Error) -> Error {
        let lines = self.rest().split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let error: Error =
            if error.is_data() { serde::de::Error::custom(cause) } else { Error::syntax(cause) };
        error.with_offset(self.lexer.offset + offset)
    }
}
