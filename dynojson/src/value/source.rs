//! The input of the deserializer.

use std::borrow::Cow;

use super::tag::{Scalar, Tag};
use crate::error::{Error, Result};
use crate::numeric::float::Float;
use crate::numeric::number::Number;

/// A complete scalar value, or the start of a container with the state `L` or `M` for iterating over it.
pub enum Token<'de, L, M> {
    S(Cow<'de, str>),
    N(Number),
    B(Cow<'de, [u8]>),
    Bool(bool),
    Null,
    Sequence(Sequence, L),
    M(M),
}

/// The type of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    List,
    Set(Scalar),
    /// A sequence from serde's internal buffer, which does not distinguish a list from a set.
    ListOrSet,
}

impl Sequence {
    pub fn tag(self) -> Tag {
        match self {
            Sequence::List | Sequence::ListOrSet => Tag::L,
            Sequence::Set(member_type) => member_type.set_tag(),
        }
    }
}

impl<L, M> Token<'_, L, M> {
    pub fn tag(&self) -> Tag {
        match self {
            Token::S(_) => Tag::S,
            Token::N(_) => Tag::N,
            Token::B(_) => Tag::B,
            Token::Bool(_) => Tag::Bool,
            Token::Null => Tag::Null,
            Token::Sequence(sequence, _) => sequence.tag(),
            Token::M(_) => Tag::M,
        }
    }
}

pub type TokenOf<'de, S> = Token<'de, <S as Source<'de>>::List, <S as Source<'de>>::Map>;

/// A cursor that is positioned before one value of an item.
///
/// `depth` is the number of containers around a value, including the item. The `try_read_` methods are fast
/// paths: they consume the value if it has that type in its most common representation. Otherwise they
/// return `None` and consume nothing, and the caller falls back to `next_token`.
pub trait Source<'de> {
    /// The state of the iteration over one list or set.
    type List;
    /// The state of the iteration over one map.
    type Map;

    /// Returns the text that starts with the item, if none of it has been read. Otherwise returns `""`.
    fn get_item_text(&self) -> &'de str {
        ""
    }

    /// Consumes the item, which is the first `len` bytes of [`get_item_text`](Self::get_item_text).
    fn consume_item_text(&mut self, _len: usize) {}

    /// Consumes a scalar value, or the start of a container.
    fn next_token(&mut self) -> Result<TokenOf<'de, Self>>;

    /// Returns the type of the value without consuming it.
    fn peek(&mut self) -> Result<Tag>;

    /// Consumes the value and discards it.
    fn skip(&mut self, depth: usize) -> Result<()>;

    /// Advances to the next element. At the end, closes the sequence and returns `false`.
    fn next_element(&mut self, list: &mut Self::List) -> Result<bool>;

    /// Advances to the next entry's value and returns its name. At the end, closes the map and returns `None`.
    fn next_name(&mut self, map: &mut Self::Map) -> Result<Option<Cow<'de, str>>>;

    /// Records `name` for duplicate detection. `next_name` returns `ErrorKind::Duplicate` at the end of the
    /// map if a name was recorded twice.
    fn record_name(&mut self, _name: &str) {}

    /// Returns the attribute `name` of the next map without consuming the map. Fails if it is not a string.
    fn peek_string_attribute(&mut self, name: &str, depth: usize) -> Result<Option<Cow<'de, str>>>;

    /// Skips the rest of a sequence after an error, so that the caller can recover and continue.
    fn skip_remaining_elements(&mut self, _list: &Self::List, _depth: usize) {}

    /// Skips the rest of a map after an error, so that the caller can recover and continue.
    fn skip_remaining_entries(&mut self, _map: &Self::Map, _depth: usize) {}

    /// Returns the number of unread elements, if it is known.
    fn count_remaining_elements(_list: &Self::List) -> Option<usize> {
        None
    }

    /// Returns the number of unread entries, if it is known.
    fn count_remaining_entries(_map: &Self::Map) -> Option<usize> {
        None
    }

    /// Returns the current byte offset in the input, for `attach_offset`.
    fn offset(&self) -> usize {
        0
    }

    /// Sets the byte offset of `error` to `offset`, unless it already has one.
    fn attach_offset(&self, error: Error, _offset: usize) -> Error {
        error
    }

    /// Adds a line and column to the `error` that ends a read.
    fn attach_line_and_column(&self, error: Error) -> Error {
        error
    }

    /// Returns the first input byte of the next name, or `None` unless `map` is known to have another entry.
    fn peek_name_first_byte(&self, _map: &Self::Map) -> Option<u8> {
        None
    }

    /// Advances like `next_name` if the name is in `expected`, and returns its index there and the name.
    /// Call it only after `peek_name_first_byte` has returned `Some`.
    fn try_read_name(
        &mut self,
        _map: &mut Self::Map,
        _expected: &[&'static str],
    ) -> Option<(usize, &'static str)> {
        None
    }

    fn try_read_string(&mut self) -> Option<&'de str> {
        None
    }

    fn try_read_owned_string(&mut self) -> Option<String> {
        self.try_read_string().map(str::to_owned)
    }

    fn try_read_integer(&mut self) -> Option<i64> {
        None
    }

    fn try_read_float<F: Float>(&mut self) -> Option<F> {
        None
    }

    fn try_read_bool(&mut self) -> Option<bool> {
        None
    }

    fn try_read_list(&mut self) -> Option<(Sequence, Self::List)> {
        None
    }

    fn try_read_map(&mut self) -> Option<Self::Map> {
        None
    }
}
