//! Reads DynamoDB JSON, or plain JSON, as a [`Source`].

mod fast_path;
mod grammar;
pub(crate) mod raw_token;

use std::borrow::Cow;
use std::ops::Range;

use super::compact::{MAP_PREFIX, STRING_PREFIX};
use super::framing::is_whitespace;
use super::lexer::Lexer;
use super::padded::PaddedStr;
use super::{framing, short_tokens};
use crate::error::{Error, Result};
use crate::numeric::float::Float;
use crate::value::duplicates::{Fingerprints, find_first_duplicate};
use crate::value::limits::DEPTH;
use crate::value::source::{Sequence, Source, Token, TokenOf};
use crate::value::tag::{Scalar, Tag};

/// The bytes around a name in compact JSON: the separator, two quotes and the colon.
const NAME_PUNCTUATION_BYTES: usize = 4;

/// A [`Source`] over JSON text.
pub struct Reader<'de> {
    lexer: Lexer<'de>,
    form: Form,
    /// The fingerprints of the names recorded for duplicate detection in all open maps.
    recorded_names: Fingerprints,
    /// The byte range of the container last skipped after an error. When the enclosing containers are
    /// skipped in turn, they do not parse it again.
    skipped_range: Range<usize>,
    /// The first syntax or depth error. Callers cannot recover from it.
    fatal_error: Option<Error>,
}

/// The representation of the next value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `{"S":"text"}`
    Tagged,
    /// `{"name":…}`, a map with no tag around it.
    Item,
    /// `"text"`, inside a set.
    Member(Scalar),
    /// Plain JSON, at every depth.
    Plain,
}

/// The iteration state of one open container.
pub struct Cursor {
    /// The offset and form of the container itself, for rewinding to it.
    start: usize,
    form: Form,
    /// The byte that precedes the next element: the opening bracket at first, then a comma.
    separator: u8,
    /// The index in `Reader::recorded_names` of this container's first name.
    first_name_index: usize,
}

impl<'de> Reader<'de> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(text: Cow<'de, str>, form: Form) -> Self {
        Reader {
            lexer: Lexer::new(text),
            form,
            recorded_names: Fingerprints::default(),
            skipped_range: usize::MAX..usize::MAX,
            fatal_error: None,
        }
    }

    /// Creates a reader for an item in DynamoDB JSON.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn for_item(text: Cow<'de, str>) -> Self {
        Reader::new(text, Form::Item)
    }

    /// Creates a reader for one tagged value, such as `{"S":"text"}`.
    pub fn for_value(text: &'de str) -> Self {
        Reader::new(text.into(), Form::Tagged)
    }

    pub fn for_plain_json(text: &'de str) -> Self {
        Reader::new(text.into(), Form::Plain)
    }

    /// Moves to `offset`, which is the start of a tagged value or the end of the item.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn seek(&mut self, offset: usize) {
        self.lexer.offset = offset;
        self.form = Form::Tagged;
    }

    /// Reads the JSON string at `offset`, with any escapes. Returns it and the offset after it.
    pub fn read_string_at(&mut self, offset: usize) -> Option<(Cow<'de, str>, usize)> {
        self.lexer.offset = offset;
        let text = self.lexer.read_string::<true>("a string").ok()?;
        Some((text, self.lexer.offset))
    }

    /// Returns an error if anything but whitespace remains, or if a fatal error occurred.
    #[inline]
    pub fn expect_end(&mut self) -> Result<()> {
        if self.lexer.peek().is_none() && self.fatal_error.is_none() {
            return Ok(());
        }
        let error = self.lexer.create_unexpected_error("nothing after the item");
        let error = self.set_fatal_error(error);
        Err(self.attach_line_and_column(error))
    }

    /// Returns the fatal error, if any, even if a `Deserialize` implementation ignored it.
    #[inline]
    pub fn check_fatal_error(&mut self) -> Result<()> {
        match self.fatal_error.take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Returns the first duplicate name in the next map, which may be truncated.
    pub fn find_duplicate_name(&mut self) -> Option<String> {
        let Ok(Token::M(mut map)) = self.next_token() else { return None };
        let mut names = Vec::new();
        while let Ok(Some(name)) = self.next_name(&mut map) {
            names.push(name);
            self.skip(0).ok()?;
        }
        find_first_duplicate(&names).map(|index| names[index].to_string())
    }

    /// Returns the index of the first member of the next set whose text equals an earlier member's. The set
    /// may be truncated.
    pub(super) fn find_duplicate_member(&mut self) -> Option<usize> {
        let Ok(Token::Sequence(_, mut set)) = self.next_token() else { return None };
        let mut members = Vec::new();
        while let Ok(true) = self.next_element(&mut set) {
            if let Ok(member) = self.lexer.read_string::<true>("a member") {
                members.push(member);
            }
        }
        find_first_duplicate(&members)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn create_cursor(&self, start: usize, form: Form, separator: u8) -> Cursor {
        Cursor { start, form, separator, first_name_index: self.recorded_names.next_index() }
    }

    /// Records `error` if it is the first fatal error, and returns the first. Moves to the end of the text,
    /// so that every later read fails even if the caller ignores this one.
    #[cold]
    fn set_fatal_error(&mut self, error: Error) -> Error {
        self.lexer.offset = self.lexer.text().len();
        self.fatal_error.get_or_insert(error).clone()
    }

    fn rewind(&mut self, cursor: &Cursor) {
        self.lexer.offset = cursor.start;
        self.form = cursor.form;
        self.recorded_names.discard(cursor.first_name_index);
    }

    /// Rewinds to the start of a partly read container and skips all of it.
    #[cold]
    fn skip_after_error(&mut self, cursor: &Cursor, depth: usize) {
        // If `skip` fails, it records the error in `fatal_error`.
        if self.fatal_error.is_none() {
            self.rewind(cursor);
            if self.skip(depth).is_ok() && depth > 0 {
                self.skipped_range = cursor.start..self.lexer.offset;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_recorded_names(&mut self, map: &Cursor) -> Result<()> {
        if self.recorded_names.next_index() > map.first_name_index {
            self.check_duplicate_names(map)
        } else {
            Ok(())
        }
    }

    /// Checks the fingerprints of `map`, which has just ended, and parses it again if two may be equal.
    #[inline(never)]
    fn check_duplicate_names(&mut self, map: &Cursor) -> Result<()> {
        if !self.recorded_names.close(map.first_name_index) {
            return Ok(());
        }
        let text = self.lexer.text().get(map.start..).unwrap_or_default();
        match Reader::new(text.into(), map.form).find_duplicate_name() {
            Some(name) => Err(Error::duplicate_name(&name)),
            None => Ok(()),
        }
    }

    /// Skips any value with the general parser.
    fn skip_with_parser(&mut self, depth: usize) -> Result<()> {
        if self.lexer.offset == self.skipped_range.start {
            self.lexer.offset = self.skipped_range.end;
            return Ok(());
        }
        let skip_nested = |reader: &mut Self| match depth {
            ..=DEPTH => reader.skip(depth + 1),
            _ => Err(reader.set_fatal_error(Error::too_deep().with_offset(reader.lexer.offset))),
        };
        match self.parse_token::<false>().map_err(|error| self.set_fatal_error(error))? {
            Token::M(mut map) => {
                while let Some(name) = self.next_name(&mut map)? {
                    skip_nested(self).map_err(|error| error.within(&name))?;
                }
            }
            Token::Sequence(sequence, mut list) => {
                let mut index = 0;
                while self.next_element(&mut list)? {
                    let result =
                        if sequence == Sequence::List { skip_nested(self) } else { self.skip(depth) };
                    result.map_err(|error| error.within_index(index))?;
                    index += 1;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl<'de> Source<'de> for Reader<'de> {
    type List = Cursor;
    type Map = Cursor;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_item_text(&self) -> &'de str {
        if self.form == Form::Item && self.lexer.offset == 0 { self.lexer.borrowed_input.text() } else { "" }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn consume_item_text(&mut self, len: usize) {
        self.seek(len);
    }

    #[inline(never)]
    fn next_token(&mut self) -> Result<TokenOf<'de, Self>> {
        self.parse_token::<true>().map_err(|error| self.set_fatal_error(error))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek(&mut self) -> Result<Tag> {
        match self.peek_compact_tag() {
            Some(tag) => Ok(tag),
            None => self.peek_tag_with_parser(),
        }
    }

    #[inline]
    fn skip(&mut self, depth: usize) -> Result<()> {
        if self.try_read_compact_string(STRING_PREFIX).is_some() {
            Ok(())
        } else {
            self.skip_with_parser(depth)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element(&mut self, list: &mut Cursor) -> Result<bool> {
        let start = self.lexer.offset;
        match *self.lexer.window() {
            [separator, b'{' | b'"', ..] if separator == list.separator => {
                self.lexer.offset = start + 1;
                list.separator = b',';
                Ok(true)
            }
            [b']', b'}', ..] if list.form == Form::Tagged => {
                self.lexer.offset = start + 2;
                self.form = Form::Tagged;
                Ok(false)
            }
            _ => self.parse_separator(list, b']').map_err(|error| self.set_fatal_error(error)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_name(&mut self, map: &mut Cursor) -> Result<Option<Cow<'de, str>>> {
        let start = self.lexer.offset;
        // Built as one word, because loading two separately stored bytes causes a store-forwarding stall.
        let prefix = (u16::from(b'"') << 8 | u16::from(map.separator)).to_le_bytes();
        if let Some(name) =
            self.lexer.borrowed_input.match_string(start, &prefix, b"\":", short_tokens::scan_name_len)
        {
            self.lexer.offset = start + name.len() + NAME_PUNCTUATION_BYTES;
            map.separator = b',';
            return Ok(Some(Cow::Borrowed(name)));
        }
        match (self.lexer.window(), map.form) {
            ([b'}', b'}', ..], Form::Tagged) => self.lexer.offset = start + 2,
            ([b'}', ..], Form::Item | Form::Plain) => self.lexer.offset = start + 1,
            _ => {
                if let Some(name) = self.parse_name(map).map_err(|error| self.set_fatal_error(error))? {
                    return Ok(Some(name));
                }
            }
        }
        self.check_recorded_names(map)?;
        Ok(None)
    }

    #[inline]
    fn record_name(&mut self, name: &str) {
        self.recorded_names.add(name.as_bytes());
    }

    fn peek_string_attribute(&mut self, target_name: &str, depth: usize) -> Result<Option<Cow<'de, str>>> {
        let mut map = match self.try_read_map() {
            Some(map) => map,
            None => match self.next_token()? {
                Token::M(map) => map,
                other => return Err(Error::mismatch(Tag::M, other.tag())),
            },
        };
        // This search does not validate the text that it skips. The read that follows does.
        if !target_name.bytes().any(super::scan::is_special)
            && let Some(value_offset) = framing::find_member(self.lexer.rest(), target_name.as_bytes())
        {
            let start = self.lexer.offset;
            self.lexer.offset += value_offset;
            if let Some(text) = self.try_read_string() {
                self.rewind(&map);
                return Ok(Some(Cow::Borrowed(text)));
            }
            self.lexer.offset = start;
        }
        let mut found = None;
        while let Some(name) = self.next_name(&mut map)? {
            if name != target_name {
                self.skip(depth + 1).map_err(|error| error.within(&name))?;
                continue;
            }
            let value_offset = self.offset();
            found = Some(match self.try_read_string() {
                Some(text) => Ok(Cow::Borrowed(text)),
                None => match self.next_token().map_err(|error| error.within(target_name))? {
                    Token::S(text) => Ok(text),
                    other => {
                        let error = Error::mismatch(Tag::S, other.tag());
                        Err(self.attach_offset(error, value_offset).within(target_name))
                    }
                },
            });
            break;
        }
        self.rewind(&map);
        found.transpose()
    }

    #[inline]
    fn skip_remaining_elements(&mut self, list: &Cursor, depth: usize) {
        self.skip_after_error(list, depth);
    }

    #[inline]
    fn skip_remaining_entries(&mut self, map: &Cursor, depth: usize) {
        self.skip_after_error(map, depth);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offset(&self) -> usize {
        self.lexer.offset
    }

    #[cold]
    fn attach_offset(&self, error: Error, offset: usize) -> Error {
        let text = self.lexer.text().as_bytes();
        let whitespace_len = text.iter().skip(offset).take_while(|&&byte| is_whitespace(byte)).count();
        error.with_offset(offset + whitespace_len)
    }

    #[cold]
    fn attach_line_and_column(&self, error: Error) -> Error {
        self.attach_offset(error, 0).resolve_line_and_column(self.lexer.text().as_bytes())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek_name_first_byte(&self, map: &Cursor) -> Option<u8> {
        let [separator, quote, first_byte, ..] = *self.lexer.window();
        (separator == map.separator && quote == b'"').then_some(first_byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_name(
        &mut self,
        map: &mut Cursor,
        expected: &[&'static str],
    ) -> Option<(usize, &'static str)> {
        let (index, name) = short_tokens::match_name(&self.lexer.window()[2..], expected)?;
        self.lexer.offset += name.len() + NAME_PUNCTUATION_BYTES;
        map.separator = b',';
        Some((index, name))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_string(&mut self) -> Option<&'de str> {
        self.try_read_compact_string(STRING_PREFIX).or_else(|| self.try_read_spaced_string())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_owned_string(&mut self) -> Option<String> {
        let text = self.try_read_string()?;
        Some(match PaddedStr::find_in(self.lexer.borrowed_input.text(), text) {
            Some(padded) => padded.to_owned_string(),
            None => text.to_owned(),
        })
    }

    #[inline]
    fn try_read_integer(&mut self) -> Option<i64> {
        self.try_read_compact_number(short_tokens::parse_integer)
            .or_else(|| self.try_read_spaced_number(short_tokens::parse_integer))
    }

    #[inline]
    fn try_read_float<F: Float>(&mut self) -> Option<F> {
        self.try_read_compact_number(short_tokens::parse_float)
            .or_else(|| self.try_read_spaced_number(short_tokens::parse_float))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_bool(&mut self) -> Option<bool> {
        if self.form != Form::Tagged {
            return None;
        }
        let (value, len) = self.lexer.excerpt().match_bool()?;
        self.lexer.offset += len;
        Some(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_list(&mut self) -> Option<(Sequence, Cursor)> {
        self.try_read_compact_sequence()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_read_map(&mut self) -> Option<Cursor> {
        match self.form {
            Form::Tagged => self.try_read_compact_container(MAP_PREFIX, Form::Tagged),
            Form::Item => self.try_read_compact_container(b"{", Form::Tagged),
            _ => None,
        }
    }
}
