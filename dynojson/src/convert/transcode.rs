//! Streams the input of a [`Reader`] into a serializer, which performs the validation.

use std::cell::{Cell, RefCell};

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Text;
use super::rules::{self, Rules};
use crate::error::{Error, ErrorKind, Result, is_dynojson_error};
use crate::interop::marker;
use crate::json::base64;
use crate::json::reader::raw_token::RawToken;
use crate::json::reader::{Cursor, Reader};
use crate::value::Value;
use crate::value::limits::{DEPTH, VALUES};
use crate::value::source::{Sequence, Source, Token};
use crate::value::tag::Tag;

pub fn serialize_item<S: Serializer>(
    reader: Reader<'_>,
    text: &Text<'_>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let input = &SharedInput {
        reader: RefCell::new(reader),
        value_count: Cell::new(0),
        requires_exact_tags: text.requires_exact_tags,
    };
    let item = Transcoder { input, rules: text.rules, depth: 0, list_depth: 0, is_set_member: false };
    item.serialize(serializer)
        .map_err(|error| map_own_error(error, |error| input.reader.borrow().attach_line_and_column(error)))
}

struct SharedInput<'de> {
    reader: RefCell<Reader<'de>>,
    /// Limited to `VALUES`. Size computation has no byte limit, so this bounds its memory use.
    value_count: Cell<usize>,
    requires_exact_tags: bool,
}

/// Serializes as the next value in `input`, and consumes it.
#[derive(Clone, Copy)]
struct Transcoder<'a, 'de> {
    input: &'a SharedInput<'de>,
    rules: Option<&'a Rules>,
    depth: u8,
    /// The number of lists between this value and the attribute that `rules` applies to.
    list_depth: u8,
    is_set_member: bool,
}

impl Serialize for Transcoder<'_, '_> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut reader = self.input.reader.borrow_mut();
        let offset = reader.offset();
        let value_count = self.input.value_count.get();
        self.input.value_count.set(value_count + 1);
        if value_count > VALUES {
            return Err(reader.attach_offset(Error::too_many_values(), offset).into_ser());
        }
        // The fast path passes numbers as marker newtypes, which another format would write as strings.
        let can_use_fast_path =
            is_dynojson_error::<S::Error>() && !self.expects_set() && !self.expects_binary();
        let value = if can_use_fast_path { reader.try_read_raw_token() } else { None };
        drop(reader);
        match value {
            Some(RawToken::S(text)) => serializer.serialize_str(text),
            Some(RawToken::N(digits)) => serializer.serialize_newtype_struct(marker::NUMBER, digits),
            Some(RawToken::Bool(flag)) => serializer.serialize_bool(flag),
            Some(RawToken::Sequence(sequence, list)) => self.serialize_sequence(sequence, list, serializer),
            Some(RawToken::M(map)) => self.serialize_entries(map, serializer),
            None => self.serialize_general_value(serializer),
        }
        .map_err(|error| {
            map_own_error(error, |error| self.input.reader.borrow().attach_offset(error, offset))
        })
    }
}

impl Transcoder<'_, '_> {
    #[inline(always)]
    fn expects_set(&self) -> bool {
        self.rules.is_some_and(|rules| rules.set_list_depth == Some(self.list_depth.into()))
    }

    #[inline(always)]
    fn expects_binary(&self) -> bool {
        self.rules.is_some_and(|rules| rules.is_binary)
    }

    /// Serializes a value that the fast path does not handle.
    #[inline(never)]
    fn serialize_general_value<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.input.requires_exact_tags {
            self.input.reader.borrow_mut().check_exact_tag().map_err(Error::into_ser::<S::Error>)?;
        }
        let token = self.input.reader.borrow_mut().next_token().map_err(Error::into_ser::<S::Error>)?;
        let reject_type = |expected, found| Err(Error::mismatch(expected, found).into_ser());
        match token {
            Token::Null => serializer.serialize_unit(),
            Token::Sequence(sequence, list) => self.serialize_sequence(sequence, list, serializer),
            other if self.expects_set() => reject_type("an array to store as a set", other.tag()),
            Token::B(bytes) => Value::B(bytes.into_owned()).serialize(serializer),
            Token::S(text) if self.expects_binary() => {
                Value::B(base64::decode(&*text).map_err(Error::into_ser::<S::Error>)?).serialize(serializer)
            }
            other if self.expects_binary() => reject_type("base64 to store as binary", other.tag()),
            Token::S(text) => serializer.serialize_str(&text),
            Token::N(number) => number.serialize(serializer),
            Token::Bool(flag) => serializer.serialize_bool(flag),
            Token::M(map) => self.serialize_entries(map, serializer),
        }
    }

    #[inline(never)]
    fn serialize_sequence<S: Serializer>(
        &self,
        kind: Sequence,
        list: Cursor,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        // The serializer would interpret a sequence inside a set as the bytes of a binary value.
        if self.is_set_member {
            let error = Error::mismatch("a string, number or binary in a set", Tag::L);
            return Err(error.with_kind(ErrorKind::Set).into_ser());
        }
        let is_set = kind != Sequence::List || self.expects_set();
        let element =
            Transcoder { list_depth: self.list_depth + 1, is_set_member: is_set, ..self.enter_container()? };
        let elements = ElementsTranscoder { element, list: Cell::new(Some(list)) };
        if is_set {
            // Only the members of a set count towards `VALUES`, not the set itself.
            self.input.value_count.update(|count| count - 1);
            serializer.serialize_newtype_struct(marker::SET, &elements)
        } else {
            elements.serialize(serializer)
        }
    }

    #[inline(never)]
    fn serialize_entries<S: Serializer>(&self, mut map: Cursor, serializer: S) -> Result<S::Ok, S::Error> {
        let child = self.enter_container::<S::Error>()?;
        let mut entries = serializer.serialize_map(None)?;
        loop {
            let name =
                self.input.reader.borrow_mut().next_name(&mut map).map_err(Error::into_ser::<S::Error>)?;
            let Some(name) = name else { break };
            let (name, rules) = rules::resolve_attribute(self.rules, &name);
            entries.serialize_entry(name, &Transcoder { rules, list_depth: 0, ..child })?;
        }
        // `end` commits the item to the output, so trailing input must be rejected before it.
        if self.depth == 0 {
            self.input.reader.borrow_mut().expect_end().map_err(Error::into_ser::<S::Error>)?;
        }
        entries
            .end()
            .map_err(|error| map_own_error(error, |error| rules::explain_rename_conflict(self.rules, error)))
    }

    /// Returns the transcoder for the next nesting level.
    ///
    /// This crate's serializer enforces the depth limit first. The check here prevents a stack overflow
    /// with a serializer that has no limit.
    #[inline(always)]
    fn enter_container<E: serde::ser::Error>(&self) -> Result<Self, E> {
        if usize::from(self.depth) > DEPTH + 1 {
            return Err(Error::too_deep().into_ser());
        }
        Ok(Transcoder { depth: self.depth + 1, ..*self })
    }
}

/// Serializes as the remaining elements of a list or set.
struct ElementsTranscoder<'a, 'de> {
    element: Transcoder<'a, 'de>,
    list: Cell<Option<Cursor>>,
}

impl Serialize for ElementsTranscoder<'_, '_> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut elements = serializer.serialize_seq(None)?;
        if let Some(mut list) = self.list.take() {
            let reader = &self.element.input.reader;
            while reader.borrow_mut().next_element(&mut list).map_err(Error::into_ser::<S::Error>)? {
                elements.serialize_element(&self.element)?;
            }
        }
        elements.end()
    }
}

/// Applies `transform` to `error` if it is a dynojson error. Returns another format's error unchanged.
#[cold]
fn map_own_error<E: serde::ser::Error>(error: E, transform: impl FnOnce(Error) -> Error) -> E {
    if is_dynojson_error::<E>() { transform(Error::from_generic_error(error)).into_ser() } else { error }
}
