//! Passes the text of an item from the deserializer to the direct reader, through serde's traits.
//!
//! Generated code knows its deserializer only as a type parameter. It requests the unit struct `DIRECT`,
//! and the deserializer presents an enum whose variant name is the item's text. The visitor then either
//! reports the number of bytes that it has read, as the length of a tuple variant, or requests a newtype
//! variant, for which it receives the general deserializer.

use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, VariantAccess, Visitor};

use super::{Direct, DirectReader, Slot};
use crate::de::value_deserializer::{ValueDeserializer, may_be_value_deserializer};
use crate::error::Error;
use crate::interop::{is_same_type, marker};
use crate::json::framing::read_minified_object;
use crate::json::reader::Reader;
use crate::value::source::Source;

/// Reads a `T` with the direct reader if that is possible, and otherwise with `seed`.
#[inline]
pub fn read_item<'de, T: Direct<'de>, D: Deserializer<'de>>(
    deserializer: D,
    seed: impl DeserializeSeed<'de, Value = T>,
) -> Result<T, D::Error> {
    if const { has_foreign_layout::<D>() } || !is_text_deserializer::<D>() {
        return seed.deserialize(deserializer);
    }
    let mut slot = Slot::new(None);
    deserializer
        .deserialize_unit_struct(marker::DIRECT, ItemVisitor::<_, _, false> { slot: &mut slot, seed })?;
    match slot.new {
        Some(value) => Ok(value),
        None => Err(de::Error::custom("the direct reader returned no value")),
    }
}

/// Like [`read_item`], but overwrites `target` and reuses its allocations.
#[inline]
pub fn read_item_into<'de, T: Direct<'de>, D: Deserializer<'de>>(
    deserializer: D,
    seed: impl DeserializeSeed<'de, Value = T>,
    target: &mut T,
) -> Result<(), D::Error> {
    if const { has_foreign_layout::<D>() } || !is_text_deserializer::<D>() {
        return T::deserialize(deserializer).map(|value| *target = value);
    }
    let slot = &mut Slot::new(Some(target));
    deserializer.deserialize_unit_struct(marker::DIRECT, ItemVisitor::<_, _, true> { slot, seed })
}

/// Reads the item at the start of `text` with the direct reader alone, and returns its length.
#[inline(never)]
pub fn read_top_level_item<'de, T: Direct<'de>, const REUSE: bool>(
    slot: &mut Slot<'_, T>,
    text: &'de str,
) -> Option<usize> {
    if text.is_empty() {
        return None;
    }
    let mut reader = DirectReader::new(text);
    match T::read::<REUSE>(slot, &mut reader, 0, 0) {
        Some(len) if reader.is_valid() => Some(len),
        _ => {
            slot.new = None;
            None
        }
    }
}

/// Whether it is known at compile time that `D` is not this format's, so that the direct reader is not compiled.
const fn has_foreign_layout<'de, D: Deserializer<'de>>() -> bool {
    cfg!(debug_assertions) && !may_be_value_deserializer::<D>()
}

/// An adapter around the deserializer would observe the protocol, so it is excluded.
#[inline(always)]
fn is_text_deserializer<D>() -> bool {
    is_same_type::<D, ValueDeserializer<'_, Reader<'_>>>()
}

struct ItemVisitor<'s, 'a, T, S, const REUSE: bool> {
    slot: &'s mut Slot<'a, T>,
    seed: S,
}

impl<'de, T: Direct<'de>, S: DeserializeSeed<'de, Value = T>, const REUSE: bool> Visitor<'de>
    for ItemVisitor<'_, '_, T, S, REUSE>
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an item")
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<(), A::Error> {
        let (text, content): (&str, _) = access.variant()?;
        let len = match read_top_level_item::<T, REUSE>(self.slot, text) {
            None if T::IS_OWNED => {
                read_minified_object(text, &mut |text| T::read_temporary_text::<REUSE>(self.slot, text))
            }
            len => len,
        };
        if let Some(len) = len {
            return content.tuple_variant(len, IgnoredAny).map(drop);
        }
        self.slot.set::<REUSE>(content.newtype_variant_seed(self.seed)?);
        Ok(())
    }
}

/// The deserializer's side of the protocol.
pub struct ItemAccess<'a, S>(pub ValueDeserializer<'a, S>);

impl<'de, S: Source<'de>> EnumAccess<'de> for ItemAccess<'_, S> {
    type Error = Error;
    type Variant = Self;

    /// The text is empty if the value is not a whole item in borrowed text.
    #[inline]
    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        let state = &*self.0.state;
        let is_item = self.0.depth == 0 && state.pending_tag_count == 0;
        let text = if is_item { state.source.get_item_text() } else { "" };
        Ok((seed.deserialize(BorrowedStrDeserializer::<Error>::new(text))?, self))
    }
}

impl<'de, S: Source<'de>> VariantAccess<'de> for ItemAccess<'_, S> {
    type Error = Error;

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.0.state.source.consume_item_text(len);
        visitor.visit_unit()
    }

    #[inline]
    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.0)
    }

    fn unit_variant(self) -> Result<(), Error> {
        Err(Error::mismatch("an item", "a unit variant"))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], _: V) -> Result<V::Value, Error> {
        Err(Error::mismatch("an item", "a struct variant"))
    }
}
