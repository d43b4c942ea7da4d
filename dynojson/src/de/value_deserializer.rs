//! The mapping from DynamoDB's types to serde's data model.

use std::borrow::Cow;

use serde::de::value::SeqDeserializer;
use serde::de::{self, Deserialize, Visitor};
use smallvec::SmallVec;

use super::access::{DuplicateCheck, ElementAccess, EntryAccess};
use super::direct::entry::ItemAccess;
use super::key::KeyDeserializer;
use super::long_number::BufferedNumbers;
use super::{lossless, tagged};
use crate::error::{Error, Result};
use crate::interop::format_detection::ActiveFormat;
use crate::interop::{is_same_type, marker};
use crate::numeric::float::Float;
use crate::numeric::number::Number;
use crate::value::source::{Sequence, Source, Token, TokenOf};
use crate::value::tag::Tag;

/// The state that all values of one read share.
pub struct DeserializerState<S> {
    pub source: S,
    /// The tag attribute names of the internally tagged enums being read, innermost last.
    pub(super) tags: SmallVec<&'static str, 2>,
    /// The number of innermost `tags` that the next map contains. Its visitor does not receive them.
    pub(super) pending_tag_count: usize,
    /// Whether it is an error to read a number into a float that would round it.
    pub(super) rejects_float_rounding: bool,
    /// The number of values stored in trees. It is limited, because a tree uses far more memory than its text.
    pub(super) buffered_value_count: usize,
    pub(super) buffered_numbers: BufferedNumbers,
}

impl<'de, S: Source<'de>> DeserializerState<S> {
    #[inline(always)]
    pub fn new(source: S) -> Self {
        DeserializerState {
            source,
            tags: SmallVec::new(),
            pending_tag_count: 0,
            rejects_float_rounding: false,
            buffered_value_count: 0,
            buffered_numbers: BufferedNumbers::default(),
        }
    }

    /// Reads the outermost value, which has `depth` containers around it.
    #[inline]
    pub fn read<T: Deserialize<'de>>(&mut self, depth: usize) -> Result<T> {
        self.read_with(depth, |deserializer| T::deserialize(deserializer))
    }

    /// Calls `read` with the deserializer of the outermost value. Adds a line and column to any error.
    #[inline]
    pub fn read_with<T>(
        &mut self,
        depth: usize,
        read: impl FnOnce(ValueDeserializer<'_, S>) -> Result<T>,
    ) -> Result<T> {
        let _active = ActiveFormat::enter();
        let mut result = read(ValueDeserializer { state: self, depth });
        if result.is_ok()
            && let Err(error) = self.buffered_numbers.check()
        {
            result = Err(error);
        }
        // `map_err` would copy the value, which can be large.
        if let Err(error) = &mut result {
            *error = self.source.attach_line_and_column(tagged::reclassify_nested_tag_error(error.clone()));
        }
        result
    }
}

/// Deserializes the next value of a source. Its alignment identifies it; see [`may_be_value_deserializer`].
#[cfg_attr(debug_assertions, repr(Rust, packed(2)))]
pub struct ValueDeserializer<'a, S> {
    pub(super) state: &'a mut DeserializerState<S>,
    /// The number of containers around this value, including the item.
    pub(super) depth: usize,
}

/// Whether `D` has the layout of a `ValueDeserializer`, which no other deserializer is expected to have.
///
/// Generated code reads the stored form or the serde form, according to the type of its deserializer. The
/// compiler instantiates both unless the choice is a constant, and a `TypeId` is not one. Without this
/// test, the unused serde form would be half of the code that a debug build compiles. The layout is slower
/// to pass, so in a release build it is not used, and this function returns `false`.
pub const fn may_be_value_deserializer<'de, D: de::Deserializer<'de>>() -> bool {
    cfg!(debug_assertions)
        && align_of::<D>() == 2
        && size_of::<D>() == 2 * size_of::<usize>()
        && size_of::<Option<D>>() == size_of::<D>()
        && size_of::<D::Error>() == size_of::<Error>()
}

/// Returns the error for another format's deserializer that passes [`may_be_value_deserializer`].
#[cold]
pub fn create_layout_error<E: de::Error>() -> E {
    E::custom("this deserializer has the same layout as dynojson's; wrap it, as with `serde_path_to_error`")
}

impl<'de, S: Source<'de>> ValueDeserializer<'_, S> {
    /// Skips the rest of the value that starts with `found`, and returns a type error for it.
    #[cold]
    pub(super) fn reject_token(self, expected: &str, found: TokenOf<'de, S>) -> Error {
        match &found {
            Token::Sequence(_, list) => self.state.source.skip_remaining_elements(list, self.depth),
            Token::M(map) => self.state.source.skip_remaining_entries(map, self.depth),
            _ => {}
        }
        Error::mismatch(expected, found.tag())
    }

    fn read_unit(self) -> Result<()> {
        // Inside a tagged variant, a unit is stored as the map that contains the tag.
        if self.state.pending_tag_count > 0 {
            return self.visit_map(DuplicateCheck::All, de::IgnoredAny).map(drop);
        }
        match self.state.source.next_token()? {
            Token::Null => Ok(()),
            other => Err(self.reject_token("NULL", other)),
        }
    }

    #[inline(never)]
    fn read_string_slow(self) -> Result<Cow<'de, str>> {
        match self.state.source.next_token()? {
            Token::S(text) => Ok(text),
            other => Err(self.reject_token("S", other)),
        }
    }

    #[inline(never)]
    fn read_number_slow(self) -> Result<Number> {
        match self.state.source.next_token()? {
            Token::N(number) => Ok(number),
            other => Err(self.reject_token("N", other)),
        }
    }

    #[inline]
    fn read_integer<I: TryFrom<i64> + TryFrom<Number, Error = Error>>(self) -> Result<I> {
        match self.state.source.try_read_integer() {
            Some(integer) => I::try_from(integer).or_else(|_| Number::from(integer).try_into()),
            None => self.read_number_slow()?.try_into(),
        }
    }

    #[inline]
    fn read_float<F: Float>(self) -> Result<F> {
        match self.state.source.try_read_float() {
            Some(float) => Ok(float),
            None => {
                let rejects_float_rounding = self.state.rejects_float_rounding;
                let number = self.read_number_slow()?;
                let float: F = number.to_finite()?;
                if rejects_float_rounding && float.try_into().ok() != Some(number) {
                    return Err(number.create_conversion_error("a float without rounding"));
                }
                Ok(float)
            }
        }
    }

    #[inline(never)]
    fn open_map_slow(&mut self) -> Result<S::Map> {
        match self.state.source.next_token()? {
            Token::M(map) => Ok(map),
            other => {
                Err(ValueDeserializer { state: &mut *self.state, depth: self.depth }.reject_token("M", other))
            }
        }
    }

    #[inline]
    fn visit_map<V: Visitor<'de>>(mut self, duplicate_check: DuplicateCheck, visitor: V) -> Result<V::Value> {
        let map = match self.state.source.try_read_map() {
            Some(map) => map,
            None => self.open_map_slow()?,
        };
        EntryAccess::read(self, map, duplicate_check, |entries| visitor.visit_map(entries))
    }

    /// Passes the next value, of any type, to `visitor`. Numbers and sequences have several representations
    /// in serde's data model, so `on_number` and `on_sequence` select one.
    #[inline]
    pub(super) fn visit_token<V: Visitor<'de>>(
        self,
        visitor: V,
        on_number: impl FnOnce(&mut BufferedNumbers, Number, V) -> Result<V::Value>,
        on_sequence: impl FnOnce(Sequence, &mut ElementAccess<'_, 'de, S>, V) -> Result<V::Value>,
    ) -> Result<V::Value> {
        match self.state.source.next_token()? {
            Token::S(text) => visit_text(text, visitor),
            Token::N(number) => on_number(&mut self.state.buffered_numbers, number, visitor),
            Token::B(bytes) => visit_bytes(bytes, visitor),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Null => visitor.visit_unit(),
            Token::M(map) => {
                EntryAccess::read(self, map, DuplicateCheck::All, |entries| visitor.visit_map(entries))
            }
            Token::Sequence(sequence, list) => {
                ElementAccess::read(self, sequence, list, |elements| on_sequence(sequence, elements, visitor))
            }
        }
    }
}

#[inline(always)]
fn visit_text<'de, V: Visitor<'de>>(text: Cow<'de, str>, visitor: V) -> Result<V::Value> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

fn visit_bytes<'de, V: Visitor<'de>>(bytes: Cow<'de, [u8]>, visitor: V) -> Result<V::Value> {
    match bytes {
        Cow::Borrowed(bytes) => visitor.visit_borrowed_bytes(bytes),
        Cow::Owned(bytes) => visitor.visit_byte_buf(bytes),
    }
}

macro_rules! deserialize_numbers {
    ($($read:ident: $($method:ident => $visit:ident),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.$read()?)
        }
    )*)*};
}

macro_rules! forward_methods {
    ($($target:ident: $($method:ident($($unused:ty),*)),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*)*};
}

impl<'de, S: Source<'de>> de::Deserializer<'de> for ValueDeserializer<'_, S> {
    type Error = Error;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    deserialize_numbers! {
        read_integer:
            deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
            deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
            deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
            deserialize_i64 => visit_i64, deserialize_i128 => visit_i128;
        read_float: deserialize_f32 => visit_f32, deserialize_f64 => visit_f64;
    }

    forward_methods! {
        deserialize_str: deserialize_char(), deserialize_identifier();
        deserialize_bytes: deserialize_byte_buf();
        deserialize_seq: deserialize_tuple(usize), deserialize_tuple_struct(&'static str, usize);
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit_token(visitor, BufferedNumbers::visit_number, |_, elements, visitor| {
            visitor.visit_seq(elements)
        })
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(match self.state.source.try_read_bool() {
            Some(value) => value,
            None => match self.state.source.next_token()? {
                Token::Bool(value) => value,
                other => return Err(self.reject_token("BOOL", other)),
            },
        })
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.state.source.try_read_string() {
            Some(text) => visitor.visit_borrowed_str(text),
            None => visit_text(self.read_string_slow()?, visitor),
        }
    }

    #[inline]
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // A visitor of another type may only inspect the text, so it does not need an allocated copy.
        if !is_same_type::<V::Value, String>() {
            return self.deserialize_str(visitor);
        }
        match self.state.source.try_read_owned_string() {
            Some(text) => visitor.visit_string(text),
            None => visit_text(self.read_string_slow()?, visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.state.source.next_token()? {
            Token::B(bytes) => visit_bytes(bytes, visitor),
            Token::Sequence(sequence @ (Sequence::List | Sequence::ListOrSet), list) => {
                ElementAccess::read(self, sequence, list, |elements| visitor.visit_seq(elements))
            }
            other => Err(self.reject_token("B", other)),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.state.source.peek()? != Tag::Null {
            return visitor.visit_some(self);
        }
        self.state.source.skip(self.depth)?;
        visitor.visit_none()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.read_unit()?;
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name == marker::DIRECT {
            visitor.visit_enum(ItemAccess(self))
        } else {
            self.deserialize_unit(visitor)
        }
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match name {
            marker::LOSSLESS => lossless::visit_value(self, visitor),
            marker::TAG_FIRST => visitor.visit_some(self),
            marker::ENTITY_TAG if self.depth > 1 => self.deserialize_ignored_any(visitor),
            marker::SERDE_JSON_RAW => self.visit_map(DuplicateCheck::All, visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (sequence, list) = match self.state.source.try_read_list() {
            Some(opened) => opened,
            None => match self.state.source.next_token()? {
                Token::Sequence(sequence, list) => (sequence, list),
                Token::B(bytes) => {
                    return SeqDeserializer::new(bytes.iter().copied()).deserialize_seq(visitor);
                }
                other => return Err(self.reject_token("L or a set", other)),
            },
        };
        ElementAccess::read(self, sequence, list, |elements| visitor.visit_seq(elements))
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit_map(DuplicateCheck::All, visitor)
    }

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match (name, fields) {
            (marker::TAG_FIRST, &[tag]) => tagged::visit_tagged_enum(self, tag, visitor),
            _ => self.visit_map(DuplicateCheck::IgnoredOnly, visitor),
        }
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let variant = match self.state.source.try_read_string() {
            Some(variant) => Cow::Borrowed(variant),
            None => match self.state.source.next_token()? {
                Token::S(variant) => variant,
                Token::M(map) => {
                    return EntryAccess::read(self, map, DuplicateCheck::IgnoredOnly, |entries| {
                        visitor.visit_enum(entries)
                    });
                }
                other => return Err(self.reject_token("S or M for an enum", other)),
            },
        };
        visitor.visit_enum(KeyDeserializer(&variant))
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.state.source.skip(self.depth)?;
        visitor.visit_unit()
    }
}
