//! Matches the field names of a derived struct directly against the input.
//!
//! Scanning for the end of a name and then comparing it makes the next offset depend on the scan, and costs
//! two mispredicted branches. Comparing the input with each constant name costs one, and the length is known.

use serde::de::{DeserializeSeed, Deserializer, Visitor};

use super::access::EntryAccess;
use crate::error::{Error, Result};
use crate::interop::is_same_type;
use crate::json::reader::Reader;
use crate::value::source::Source;

/// The index of a name in the list of expected names, or `usize::MAX` if it is not in the list.
pub struct FieldIndex(pub usize);

/// Deserializes a name as a `FieldIndex`. It contains the expected names, and a function that returns the
/// same index as a search of those names.
pub struct FieldIndexSeed(pub &'static [&'static str], pub fn(&str) -> usize);

impl<'de> DeserializeSeed<'de> for FieldIndexSeed {
    type Value = FieldIndex;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<FieldIndex, D::Error> {
        if is_same_type::<D, FieldNameDeserializer<'_, '_, 'de, Reader<'de>>>() {
            deserializer.deserialize_struct("", self.0, self)
        } else {
            deserializer.deserialize_identifier(self)
        }
    }
}

impl Visitor<'_> for FieldIndexSeed {
    type Value = FieldIndex;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a name")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_u64<E>(self, index: u64) -> Result<FieldIndex, E> {
        Ok(FieldIndex(index as usize))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_str<E>(self, name: &str) -> Result<FieldIndex, E> {
        Ok(FieldIndex(self.1(name)))
    }
}

/// Deserializes the next name of a map that is known to have another entry.
pub struct FieldNameDeserializer<'e, 'a, 'de, S: Source<'de>>(pub &'e mut EntryAccess<'a, 'de, S>);

impl<'de, S: Source<'de>> Deserializer<'de> for FieldNameDeserializer<'_, '_, 'de, S> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.0.read_name()?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        expected: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.0.try_read_field_name(expected) {
            Some(index) => visitor.visit_u64(index as u64),
            None => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
