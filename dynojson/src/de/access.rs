//! Serde's access traits for the elements of a sequence and the entries of a map.

use std::borrow::Cow;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, Visitor};

use super::field_index::{FieldIndex, FieldNameDeserializer};
use super::key::KeyDeserializer;
use super::lossless::CowStr;
use super::value_deserializer::{DeserializerState, ValueDeserializer};
use super::variant_key::VariantKeys;
use crate::error::{Error, Result};
use crate::interop::is_same_type;
use crate::value::limits::DEPTH;
use crate::value::source::{Sequence, Source};

/// Calls `read` for one value inside a container. Enforces the depth limit, and adds the value's offset
/// to any error.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_nested<'de, S: Source<'de>, T>(
    state: &mut DeserializerState<S>,
    depth: usize,
    read: impl FnOnce(ValueDeserializer<'_, S>) -> Result<T>,
) -> Result<T> {
    let offset = state.source.offset();
    // `depth` includes the item, and `DEPTH` excludes it.
    let value =
        if depth > DEPTH + 1 { Err(Error::too_deep()) } else { read(ValueDeserializer { state, depth }) };
    value.map_err(|error| state.source.attach_offset(error, offset))
}

pub struct ElementAccess<'a, 'de, S: Source<'de>> {
    pub(super) state: &'a mut DeserializerState<S>,
    /// The depth of the elements.
    depth: usize,
    list: S::List,
    pub(super) read_count: usize,
    is_closed: bool,
}

impl<'a, 'de, S: Source<'de>> ElementAccess<'a, 'de, S> {
    /// Calls `read` to consume the elements. Fails if any remain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read<T>(
        deserializer: ValueDeserializer<'a, S>,
        sequence: Sequence,
        list: S::List,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let ValueDeserializer { state, depth } = deserializer;
        // A set is a leaf, so its members are no deeper than it is.
        let element_depth = depth + usize::from(!matches!(sequence, Sequence::Set(_)));
        let mut elements =
            ElementAccess { state, depth: element_depth, list, read_count: 0, is_closed: false };
        let mut result = read(&mut elements);
        if !elements.is_closed
            && let Err(error) = elements.finish_unconsumed(result.as_ref().err(), depth)
        {
            result = Err(error);
        }
        result
    }

    /// Closes a sequence that the visitor did not read to its end. A remaining element is an error, unless
    /// the visitor has already failed with `read_error`.
    #[inline(never)]
    fn finish_unconsumed(&mut self, read_error: Option<&Error>, depth: usize) -> Result<()> {
        if read_error.is_some() {
            self.state.source.skip_remaining_elements(&self.list, depth);
        } else if self.state.source.next_element(&mut self.list)? {
            self.state.source.skip_remaining_elements(&self.list, depth);
            return Err(Error::mismatch(format_args!("{} elements", self.read_count), "more"));
        }
        Ok(())
    }
}

impl<'de, S: Source<'de>> de::SeqAccess<'de> for ElementAccess<'_, 'de, S> {
    type Error = Error;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.is_closed || !self.state.source.next_element(&mut self.list)? {
            self.is_closed = true;
            return Ok(None);
        }
        self.read_count += 1;
        match read_nested(self.state, self.depth, |deserializer| seed.deserialize(deserializer)) {
            Ok(element) => Ok(Some(element)),
            Err(error) => Err(error.within_index(self.read_count - 1)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        S::count_remaining_elements(&self.list)
    }
}

/// The names of a map that are checked for duplicates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DuplicateCheck {
    All,
    /// Only names whose values are ignored. A struct's visitor detects duplicates among its own fields.
    IgnoredOnly,
}

pub struct EntryAccess<'a, 'de, S: Source<'de>> {
    state: &'a mut DeserializerState<S>,
    /// The depth of the values.
    depth: usize,
    map: S::Map,
    name: Cow<'de, str>,
    duplicate_check: DuplicateCheck,
    /// The number of innermost enum tags that this map contains. The visitor does not receive them.
    skipped_tag_count: usize,
    is_closed: bool,
    variant_keys: VariantKeys,
}

impl<'a, 'de, S: Source<'de>> EntryAccess<'a, 'de, S> {
    /// Calls `read` to consume the entries. Fails if any remain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read<T>(
        deserializer: ValueDeserializer<'a, S>,
        map: S::Map,
        duplicate_check: DuplicateCheck,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let ValueDeserializer { state, depth } = deserializer;
        let skipped_tag_count = std::mem::take(&mut state.pending_tag_count);
        let name = Cow::Borrowed("");
        let mut entries = EntryAccess {
            state,
            depth: depth + 1,
            map,
            name,
            duplicate_check,
            skipped_tag_count,
            is_closed: false,
            variant_keys: VariantKeys::default(),
        };
        let mut result = read(&mut entries);
        if !entries.is_closed
            && let Err(error) = entries.finish_unconsumed(result.as_ref().err())
        {
            result = Err(error);
        }
        result
    }

    /// Closes a map that the visitor did not read to its end. A remaining entry is an error, unless the
    /// visitor has already failed with `read_error`.
    #[inline(never)]
    fn finish_unconsumed(&mut self, read_error: Option<&Error>) -> Result<()> {
        if read_error.is_some() {
            self.state.source.skip_remaining_entries(&self.map, self.depth - 1);
        } else if self.advance()? {
            self.state.source.skip_remaining_entries(&self.map, self.depth - 1);
            return Err(Error::mismatch("no more attributes", "an extra attribute").within(&self.name));
        }
        Ok(())
    }

    /// Advances to the next entry that is not an enum's tag. Returns `false` at the end of the map.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance(&mut self) -> Result<bool> {
        while !self.is_closed {
            let Some(name) = self.state.source.next_name(&mut self.map)? else { break };
            self.name = name;
            if self.skipped_tag_count > 0 && self.is_at_tag() {
                self.state.source.record_name(&self.name);
                self.state.source.skip(self.depth)?;
                continue;
            }
            if self.duplicate_check == DuplicateCheck::All {
                self.state.source.record_name(&self.name);
            }
            return Ok(true);
        }
        self.is_closed = true;
        Ok(false)
    }

    /// Whether there is a next name that `advance` would neither skip as a tag nor record for duplicate detection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn can_use_field_fast_path(&self) -> bool {
        let Some(first_byte) = self.state.source.peek_name_first_byte(&self.map) else { return false };
        let differs_from_name = |tag: &&str| tag.as_bytes().first().is_some_and(|&first| first != first_byte);
        let is_not_tag = match self.skipped_tag_count {
            0 => true,
            1 => self.state.tags.last().is_some_and(differs_from_name) && first_byte != b'\\',
            _ => false,
        };
        is_not_tag && self.duplicate_check == DuplicateCheck::IgnoredOnly && !self.is_closed
    }

    /// Consumes the next name if it is in `expected`, and returns its index there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_read_field_name(&mut self, expected: &'static [&'static str]) -> Option<usize> {
        let (index, name) = self.state.source.try_read_name(&mut self.map, expected)?;
        self.name = Cow::Borrowed(name);
        Some(index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read_name(&mut self) -> Result<&str> {
        self.advance()?;
        Ok(&self.name)
    }

    #[inline]
    fn is_at_tag(&self) -> bool {
        self.state.tags.iter().rev().take(self.skipped_tag_count).any(|tag| *tag == self.name)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_value<T>(&mut self, read: impl FnOnce(ValueDeserializer<'_, S>) -> Result<T>) -> Result<T> {
        read_nested(self.state, self.depth, read).map_err(|error| error.within(&self.name))
    }
}

impl<'de, S: Source<'de>> de::MapAccess<'de> for EntryAccess<'_, 'de, S> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if is_same_type::<K::Value, FieldIndex>() && self.can_use_field_fast_path() {
            return seed.deserialize(FieldNameDeserializer(self)).map(Some);
        }
        if !self.advance()? {
            return Ok(None);
        }
        let read_key = || seed.deserialize(KeyDeserializer(&self.name));
        let is_string = is_same_type::<K::Value, String>() || is_same_type::<K::Value, CowStr<'_>>();
        let may_be_variant = !is_string && self.duplicate_check == DuplicateCheck::All;
        let result = if may_be_variant { self.variant_keys.check(read_key) } else { read_key() };
        match result {
            Ok(key) => Ok(Some(key)),
            Err(error) => Err(add_name_location(&self.state.source, &self.name, error)),
        }
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        if is_same_type::<V::Value, IgnoredAny>() && self.duplicate_check == DuplicateCheck::IgnoredOnly {
            self.state.source.record_name(&self.name);
        }
        self.read_value(|deserializer| seed.deserialize(deserializer))
    }

    fn size_hint(&self) -> Option<usize> {
        S::count_remaining_entries(&self.map).map(|entries| entries.saturating_sub(self.skipped_tag_count))
    }
}

#[cold]
fn add_name_location<'de>(source: &impl Source<'de>, name: &str, error: Error) -> Error {
    let error = source.attach_offset(error, source.offset());
    if error.path().is_empty() { error.within(name) } else { error }
}

/// Reads an externally tagged enum: a map with one entry, from the variant's name to its content.
impl<'de, S: Source<'de>> de::EnumAccess<'de> for &mut EntryAccess<'_, 'de, S> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self)> {
        if !self.advance()? {
            return Err(Error::mismatch("a map from one variant to its content", "an empty map"));
        }
        Ok((seed.deserialize(KeyDeserializer(&self.name))?, self))
    }
}

impl<'de, S: Source<'de>> de::VariantAccess<'de> for &mut EntryAccess<'_, 'de, S> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.read_value(|deserializer| de::Deserialize::deserialize(deserializer))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        self.read_value(|deserializer| seed.deserialize(deserializer))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Result<V::Value> {
        self.read_value(|deserializer| deserializer.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.read_value(|deserializer| deserializer.deserialize_struct("", fields, visitor))
    }
}
