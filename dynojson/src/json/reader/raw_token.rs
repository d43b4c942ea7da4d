//! Fast paths for conversions, which copy the text of a value without interpreting it.
//!
//! Like the `try_read_*` methods of [`Source`], they leave any other representation to the general parser.

use super::{Cursor, Form, Reader};
use crate::json::compact::NUMBER_PREFIX;
use crate::numeric::literal::NumberLiteral;
use crate::value::source::{Sequence, Source};
use crate::value::tag::Tag;

/// A scalar that needs no unescaping or normalization, or the start of a container.
pub enum RawToken<'de> {
    S(&'de str),
    /// A number in normal form, within DynamoDB's limits.
    N(&'de str),
    Bool(bool),
    Sequence(Sequence, Cursor),
    M(Cursor),
}

impl<'de> Reader<'de> {
    /// Reads the next value as a raw token. Returns `None` and consumes no token if that is not possible.
    #[inline(always)]
    pub fn try_read_raw_token(&mut self) -> Option<RawToken<'de>> {
        if self.form == Form::Plain {
            return self.try_read_plain_raw_token();
        }
        let start = self.lexer.offset;
        match self.peek_compact_tag() {
            Some(Tag::S) => self.try_read_string().map(RawToken::S),
            Some(Tag::N) => {
                let digits = self.try_read_compact_string(NUMBER_PREFIX)?;
                self.accept_normalized_number(digits, start)
            }
            _ => (self.try_read_map().map(RawToken::M))
                .or_else(|| self.try_read_list().map(|(sequence, list)| RawToken::Sequence(sequence, list)))
                .or_else(|| self.try_read_bool().map(RawToken::Bool))
                .or_else(|| self.try_read_spaced_string().map(RawToken::S)),
        }
    }

    #[inline(always)]
    fn try_read_plain_raw_token(&mut self) -> Option<RawToken<'de>> {
        let first_byte = self.lexer.peek()?;
        let input = self.lexer.borrowed_input.text();
        let start = self.lexer.offset;
        match first_byte {
            b'"' => {
                self.lexer.offset += 1;
                let text = self.lexer.try_read_unescaped_content();
                self.lexer.offset -= usize::from(text.is_none());
                text.map(RawToken::S)
            }
            b'{' => Some(RawToken::M(self.create_cursor(start, Form::Plain, b'{'))),
            b'[' => Some(RawToken::Sequence(Sequence::List, self.create_cursor(start, Form::Plain, b'['))),
            b't' => self.lexer.consume_literal("true").then_some(RawToken::Bool(true)),
            b'f' => self.lexer.consume_literal("false").then_some(RawToken::Bool(false)),
            _ => {
                let end = start + self.lexer.read_number_text().len();
                self.accept_normalized_number(input.get(start..end).unwrap_or_default(), start)
            }
        }
    }

    /// Returns `digits` as a token if they are in normal form. Otherwise rewinds to `start`.
    #[inline(always)]
    fn accept_normalized_number(&mut self, digits: &'de str, start: usize) -> Option<RawToken<'de>> {
        if NumberLiteral(digits).is_short_and_normalized() {
            return Some(RawToken::N(digits));
        }
        self.lexer.offset = start;
        None
    }
}
