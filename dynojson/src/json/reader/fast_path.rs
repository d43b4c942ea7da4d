//! Fast paths that read the most common values without the general parser.
//!
//! The `try_read_compact_*` methods match text as DynamoDB sends it, within one window. The
//! `try_read_spaced_*` methods are not inlined, and also accept whitespace, set members and strings of any
//! length. All of them consume nothing when they return `None`.

use std::borrow::Cow;

use super::{Cursor, Form, Reader};
use crate::json::compact::{
    LIST_PREFIX, MAP_PREFIX, NUMBER_PREFIX, NUMBER_SET_PREFIX, Parser, QUOTED_SUFFIX, STRING_PREFIX,
    STRING_SET_PREFIX,
};
use crate::json::short_tokens;
use crate::value::source::{Sequence, Source, Token, TokenOf};
use crate::value::tag::{Scalar, Tag};

impl<'de> Reader<'de> {
    /// Returns the type of the next value if it starts with one of the four most common prefixes.
    #[inline(always)]
    pub(super) fn peek_compact_tag(&self) -> Option<Tag> {
        let prefix = self.lexer.window().first_chunk()?;
        if self.form != Form::Tagged {
            return None;
        }
        match prefix {
            STRING_PREFIX => Some(Tag::S),
            NUMBER_PREFIX => Some(Tag::N),
            MAP_PREFIX => Some(Tag::M),
            LIST_PREFIX => Some(Tag::L),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn try_read_compact_token(&mut self) -> Option<TokenOf<'de, Self>> {
        match self.peek_compact_tag() {
            Some(Tag::S) => self.try_read_string().map(|text| Token::S(Cow::Borrowed(text))),
            Some(Tag::N) => self.try_read_compact_number(short_tokens::parse_number).map(Token::N),
            Some(Tag::M) => self.try_read_map().map(Token::M),
            Some(_) => self.try_read_list().map(|(sequence, list)| Token::Sequence(sequence, list)),
            None => self.try_read_bool().map(Token::Bool),
        }
    }

    /// Reads a short string between `prefix` and `QUOTED_SUFFIX`.
    #[inline(always)]
    pub(super) fn try_read_compact_string(&mut self, prefix: &[u8; 6]) -> Option<&'de str> {
        if self.form != Form::Tagged {
            return None;
        }
        let (text, end) =
            self.lexer.borrowed_input.match_short_string(self.lexer.offset, prefix, QUOTED_SUFFIX)?;
        self.lexer.offset = end;
        Some(text)
    }

    /// Reads a short number.
    #[inline(always)]
    pub(super) fn try_read_compact_number<T>(&mut self, parse: Parser<T>) -> Option<T> {
        if self.form != Form::Tagged {
            return None;
        }
        let (number, len) = self.lexer.excerpt().match_token(NUMBER_PREFIX, QUOTED_SUFFIX, parse)?;
        self.lexer.offset += len;
        Some(number)
    }

    /// Opens a container that starts with `prefix`, and stops at the prefix's last byte, its opening
    /// bracket.
    #[inline(always)]
    pub(super) fn try_read_compact_container(&mut self, prefix: &[u8], element_form: Form) -> Option<Cursor> {
        if !self.lexer.window().starts_with(prefix) {
            return None;
        }
        let cursor = self.create_cursor(self.lexer.offset, self.form, *prefix.last()?);
        self.lexer.offset += prefix.len() - 1;
        self.form = element_form;
        Some(cursor)
    }

    #[inline(always)]
    pub(super) fn try_read_compact_sequence(&mut self) -> Option<(Sequence, Cursor)> {
        if self.form != Form::Tagged {
            return None;
        }
        if let Some(list) = self.try_read_compact_container(LIST_PREFIX, Form::Tagged) {
            return Some((Sequence::List, list));
        }
        let (prefix, member_type) = match self.lexer.window() {
            [_, _, b'N', ..] => (NUMBER_SET_PREFIX, Scalar::N),
            _ => (STRING_SET_PREFIX, Scalar::S),
        };
        Some((
            Sequence::Set(member_type),
            self.try_read_compact_container(prefix, Form::Member(member_type))?,
        ))
    }

    #[inline(never)]
    pub(super) fn try_read_spaced_string(&mut self) -> Option<&'de str> {
        if self.form == Form::Member(Scalar::S)
            && let Some((text, end)) =
                self.lexer.borrowed_input.match_short_string(self.lexer.offset, b"\"", b"\"")
        {
            self.lexer.offset = end;
            return Some(text);
        }
        self.try_read_spaced_scalar(Scalar::S, r#""S""#, |reader| reader.lexer.try_read_unescaped_content())
    }

    #[inline(never)]
    pub(super) fn try_read_spaced_number<T>(&mut self, parse: Parser<T>) -> Option<T> {
        let read_after_prefix = |reader: &mut Self, prefix| {
            let (number, len) = reader.lexer.excerpt().match_token(prefix, b"\"", parse)?;
            reader.lexer.offset += len;
            Some(number)
        };
        if self.form == Form::Member(Scalar::N)
            && let Some(number) = read_after_prefix(self, &b"\""[..])
        {
            return Some(number);
        }
        self.try_read_spaced_scalar(Scalar::N, r#""N""#, |reader| read_after_prefix(reader, b""))
    }

    /// Reads a quoted scalar. `read_content` is called after the opening quote, and consumes the closing
    /// one.
    #[inline(always)]
    fn try_read_spaced_scalar<T>(
        &mut self,
        scalar_type: Scalar,
        tag: &str,
        read_content: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let start = self.lexer.offset;
        let is_tagged = self.form == Form::Tagged;
        let lexer = &mut self.lexer;
        let has_expected_type = if is_tagged {
            lexer.consume_byte(b'{') && lexer.consume_literal(tag) && lexer.consume_byte(b':')
        } else {
            self.form == Form::Member(scalar_type)
        };
        if has_expected_type
            && lexer.consume_byte(b'"')
            && let Some(value) = read_content(self)
            && (!is_tagged || self.lexer.consume_byte(b'}'))
        {
            return Some(value);
        }
        self.lexer.offset = start;
        None
    }
}
