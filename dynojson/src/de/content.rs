//! The derive's buffer for `flatten` and `untagged`. Unlike serde's buffer, it preserves every DynamoDB type.

use std::borrow::Cow;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::lossless::{LosslessSeed, ValueBuilder};
use super::tree::{Elements, Node, NodeToken, TreeSource};
use super::value_deserializer::{DeserializerState, ValueDeserializer};
use crate::error::{Error, ErrorKind, Result};
use crate::interop::marker;
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::limits::clamp_capacity_hint;
use crate::value::source::{Sequence, Token};
use crate::value::tag::Tag;

/// A buffered value that is deserialized later, or more than once. It borrows from the input where possible.
pub enum Content<'de> {
    S(Cow<'de, str>),
    N(Number),
    B(Cow<'de, [u8]>),
    Bool(bool),
    Null,
    Sequence(Sequence, Vec<Content<'de>>),
    M(Vec<Entry<'de>>),
}

pub type Entry<'de> = (Cow<'de, str>, Content<'de>);

/// The deserializer of a buffered value.
pub type ContentDeserializer<'r, 'h, 'de> = ValueDeserializer<'r, TreeSource<'de, &'h Content<'de>>>;

impl<'de> Content<'de> {
    /// Calls `read` with a deserializer of this value.
    pub fn deserialize_with<T>(
        &self,
        read: impl FnOnce(ContentDeserializer<'_, '_, 'de>) -> Result<T>,
    ) -> Result<T> {
        deserialize_tree(TreeSource::from_value(self), read)
    }

    /// Returns the number of values, including this one.
    pub fn count_values(&self) -> usize {
        1 + match self {
            Content::Sequence(_, elements) => elements.iter().map(Content::count_values).sum(),
            Content::M(entries) => entries.iter().map(|(_, value)| value.count_values()).sum(),
            _ => 0,
        }
    }

    /// Copies the value. A sequence that serde has buffered becomes a list.
    pub fn to_value(&self) -> Value {
        match self {
            Content::S(text) => Value::S(text.to_string()),
            Content::N(number) => Value::N(*number),
            Content::B(bytes) => Value::B(bytes.to_vec()),
            Content::Bool(value) => Value::Bool(*value),
            Content::Null => Value::Null,
            Content::Sequence(sequence, elements) => {
                let sequence = if *sequence == Sequence::ListOrSet { Sequence::List } else { *sequence };
                Value::from_sequence(sequence, elements.iter().map(Content::to_value).collect())
                    .unwrap_or_default()
            }
            Content::M(entries) => {
                Value::M(entries.iter().map(|(name, value)| (&**name, value.to_value())).collect())
            }
        }
    }
}

fn deserialize_tree<'h, 'de, T>(
    tree: TreeSource<'de, &'h Content<'de>>,
    read: impl FnOnce(ContentDeserializer<'_, 'h, 'de>) -> Result<T>,
) -> Result<T> {
    let mut state = DeserializerState::new(tree);
    state.rejects_float_rounding = super::untagged::is_active();
    state.read_with(0, read)
}

fn deserialize_entries<'de, T>(
    entries: &[Entry<'de>],
    read: impl FnOnce(ContentDeserializer<'_, '_, 'de>) -> Result<T>,
) -> Result<T> {
    deserialize_tree(TreeSource::from_item(EntryIter(entries)), read)
}

impl<'de> Deserialize<'de> for Content<'de> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        LosslessSeed::new(0).deserialize(deserializer)
    }
}

impl<'de> ValueBuilder<'de> for Content<'de> {
    type Map = Vec<Entry<'de>>;

    fn from_string(text: Cow<'de, str>) -> Self {
        Content::S(text)
    }

    fn from_number(number: Number) -> Self {
        Content::N(number)
    }

    fn from_binary(bytes: Cow<'de, [u8]>) -> Self {
        Content::B(bytes)
    }

    fn from_bool(value: bool) -> Self {
        Content::Bool(value)
    }

    fn null() -> Self {
        Content::Null
    }

    fn from_sequence(sequence: Sequence, elements: Vec<Self>) -> Result<Self> {
        Ok(Content::Sequence(sequence, elements))
    }

    fn new_map(len: Option<usize>) -> Self::Map {
        Vec::with_capacity(clamp_capacity_hint(len))
    }

    // The source has already checked the names for duplicates.
    fn insert_entry(map: &mut Self::Map, name: Cow<'de, str>, value: Self) -> Result<()> {
        map.push((name, value));
        Ok(())
    }

    fn from_map(map: Self::Map) -> Self {
        Content::M(map)
    }

    fn from_plain_json(_text: &str, _depth: usize) -> Result<Self> {
        Err(Error::mismatch("DynamoDB data", "plain JSON"))
    }
}

pub struct EntryIter<'h, 'de>(&'h [Entry<'de>]);

impl<'h, 'de> Iterator for EntryIter<'h, 'de> {
    type Item = (Cow<'de, str>, &'h Content<'de>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.split_off_first().map(|(name, value)| (name.clone(), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for EntryIter<'_, '_> {}

impl<'h, 'de> Node<'de> for &'h Content<'de> {
    type List = std::slice::Iter<'h, Content<'de>>;
    type Name = Cow<'de, str>;
    type Map = EntryIter<'h, 'de>;

    fn tag(&self) -> Result<Tag> {
        Ok(match self {
            Content::S(_) => Tag::S,
            Content::N(_) => Tag::N,
            Content::B(_) => Tag::B,
            Content::Bool(_) => Tag::Bool,
            Content::Null => Tag::Null,
            Content::Sequence(sequence, _) => sequence.tag(),
            Content::M(_) => Tag::M,
        })
    }

    #[inline]
    fn into_token(self) -> Result<NodeToken<'de, Self>> {
        Ok(match self {
            Content::S(text) => Token::S(text.clone()),
            Content::N(number) => Token::N(*number),
            Content::B(bytes) => Token::B(bytes.clone()),
            Content::Bool(value) => Token::Bool(*value),
            Content::Null => Token::Null,
            Content::Sequence(sequence, elements) => {
                Token::Sequence(*sequence, Elements::Nodes(elements.iter()))
            }
            Content::M(entries) => Token::M(EntryIter(entries)),
        })
    }

    fn get_string_attribute<'a>(map: &'a Self::Map, requested_name: &str) -> Option<Result<&'a str, Tag>> {
        Some(match &map.0.iter().find(|(name, _)| name == requested_name)?.1 {
            Content::S(text) => Ok(text),
            other => Err(other.tag().ok()?),
        })
    }

    #[inline]
    fn as_borrowed_str(&self) -> Option<&'de str> {
        if let Content::S(Cow::Borrowed(text)) = self { Some(text) } else { None }
    }
}

/// The deserializer of a flattened field, over the attributes that are not fields of its parent.
///
/// As in serde, a struct or an enum removes its attributes from `entries`, and a map reads all that remain.
pub struct FlatMapDeserializer<'a, 'de> {
    pub entries: &'a mut Vec<Entry<'de>>,
    /// Set to `true` when an attribute is known to belong to the flattened field.
    pub has_matched_attribute: &'a mut bool,
}

impl<'de> FlatMapDeserializer<'_, 'de> {
    /// Removes and returns the entries whose name is in `names`.
    fn extract_entries(self, names: &[&str]) -> Vec<Entry<'de>> {
        let extracted: Vec<_> = self.entries.extract_if(.., |(name, _)| names.contains(&&**name)).collect();
        *self.has_matched_attribute |= !extracted.is_empty();
        extracted
    }
}

impl<'de> Deserializer<'de> for FlatMapDeserializer<'_, 'de> {
    type Error = Error;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        deserialize_entries(self.entries, |deserializer| deserializer.deserialize_map(visitor))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let read = |deserializer: ContentDeserializer<'_, '_, 'de>| {
            deserializer.deserialize_struct(name, fields, visitor)
        };
        if name == marker::TAG_FIRST {
            *self.has_matched_attribute |= self.entries.iter().any(|(name, _)| fields.contains(&&**name));
            deserialize_entries(self.entries, read)
        } else {
            deserialize_entries(&self.extract_entries(fields), read)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let entries = self.extract_entries(variants);
        if entries.is_empty() {
            return Err(Error::new(
                ErrorKind::Missing,
                format_args!("missing an attribute for one of {variants:?}"),
            ));
        }
        deserialize_entries(&entries, |deserializer| deserializer.deserialize_enum(name, variants, visitor))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match name {
            marker::LOSSLESS => self.deserialize_any(visitor),
            marker::TAG_FIRST => visitor.visit_some(self),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _name: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }
}
