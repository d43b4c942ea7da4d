//! Reads internally tagged enums without buffering.
//!
//! The derived code requests the newtype `TAG_FIRST`, for which only this format calls `visit_some`. It then
//! requests a struct of that name, whose only field is the tag. The source looks ahead for the tag, and the
//! visitor receives an enum whose content is the same map without the tag.

use std::borrow::Cow;

use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::key::KeyDeserializer;
use super::value_deserializer::{DeserializerState, ValueDeserializer};
use crate::error::{Error, ErrorKind, Result};
use crate::value::source::Source;
use crate::value::tag::Tag;

/// Passes the next map to `visitor` as an enum whose variant is the value of the attribute `tag`.
pub fn visit_tagged_enum<'de, S: Source<'de>, V: Visitor<'de>>(
    deserializer: ValueDeserializer<'_, S>,
    tag: &'static str,
    visitor: V,
) -> Result<V::Value> {
    let ValueDeserializer { state, depth } = deserializer;
    let variant = find_variant(state, tag, depth)?;
    state.tags.push(tag);
    state.pending_tag_count += 1;
    let result = visitor.visit_enum(TaggedEnumAccess {
        deserializer: ValueDeserializer { state, depth },
        tag,
        variant,
    });
    state.tags.pop();
    state.pending_tag_count = 0;
    result
}

/// Returns the value of the attribute `tag` in the next map. It consumes the value only after an error.
fn find_variant<'de, S: Source<'de>>(
    state: &mut DeserializerState<S>,
    tag: &'static str,
    depth: usize,
) -> Result<Cow<'de, str>> {
    if state.source.peek()? != Tag::M {
        let found = state.source.next_token()?;
        return Err(ValueDeserializer { state, depth }.reject_token("M", found));
    }
    match state.source.peek_string_attribute(tag, depth) {
        Ok(Some(variant)) => Ok(variant),
        failed => {
            // Consume the map so that the caller can recover. The tag's error takes precedence over any other.
            let _ = state.source.skip(depth);
            Err(failed.err().unwrap_or_else(|| Error::missing_field(tag)))
        }
    }
}

struct TaggedEnumAccess<'a, 'de, S> {
    deserializer: ValueDeserializer<'a, S>,
    tag: &'static str,
    variant: Cow<'de, str>,
}

impl<'a, 'de, S: Source<'de>> de::EnumAccess<'de> for TaggedEnumAccess<'a, 'de, S> {
    type Error = Error;
    type Variant = ValueDeserializer<'a, S>;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, ValueDeserializer<'a, S>)> {
        match seed.deserialize(KeyDeserializer(&self.variant)) {
            Ok(variant) => Ok((variant, self.deserializer)),
            Err(error) => {
                self.deserializer.state.source.skip(self.deserializer.depth)?;
                Err(error.with_kind(ErrorKind::UnknownEntity).within(self.tag))
            }
        }
    }
}

impl<'de, S: Source<'de>> de::VariantAccess<'de> for ValueDeserializer<'_, S> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}

/// Changes `UnknownEntity` to `UnknownVariant` below the top level. There, an unknown tag is an error in a
/// known entity, which callers must not skip.
#[cold]
pub fn reclassify_nested_tag_error(error: Error) -> Error {
    let is_nested = error.kind() == ErrorKind::UnknownEntity && error.path().steps().len() > 1;
    if is_nested { error.with_kind(ErrorKind::UnknownVariant) } else { error }
}
