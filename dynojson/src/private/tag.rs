//! Checks a struct's own tag while the struct is read.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};

use super::record::{read_next_name, skip_value};
use crate::de::content::Content;
use crate::error::{Error, ErrorKind};
use crate::interop::marker;
use crate::schema::keys::EntityTag;
use crate::schema::{Body, Role, Shape};

/// Returns the tag of a flattened field of this `shape`, unless the field is optional.
pub const fn find_flattened_tag(shape: Shape) -> Option<EntityTag> {
    let Shape::Derived(derived) = shape else { return None };
    let mut fields = match derived.body {
        _ if derived.keys.tag.is_some() => return derived.keys.tag,
        Body::Newtype(field) => return find_flattened_tag(field.shape),
        Body::Record(fields) => fields,
        _ => return None,
    };
    while let [field, remaining @ ..] = fields {
        if matches!(field.role, Role::Flatten)
            && let Some(tag) = find_flattened_tag(field.shape)
        {
            return Some(tag);
        }
        fields = remaining;
    }
    None
}

/// Reads the value of the entry `tag.name`, and fails if it identifies another entity.
#[inline]
pub fn check_tag<'de, A: MapAccess<'de>>(map: &mut A, tag: EntityTag) -> Result<(), A::Error> {
    match map.next_value_seed(TagSeed { tag })? {
        None => Ok(()),
        Some(error) => Err(error.into_de()),
    }
}

/// Returns `error`, unless the rest of `map` contains a tag that identifies another entity.
///
/// Attributes are unordered, so those of another entity often fail to deserialize before its tag is read.
#[cold]
pub fn prefer_tag_error<'de, A: MapAccess<'de>>(mut map: A, tag: EntityTag, error: A::Error) -> A::Error {
    let error = Error::from_generic_error(error);
    let can_continue = !matches!(error.kind(), ErrorKind::Syntax | ErrorKind::TooDeep | ErrorKind::Duplicate);
    while can_continue && let Ok(Some(name)) = read_next_name(&mut map) {
        if name == tag.name {
            return map.next_value_seed(TagSeed { tag }).ok().flatten().unwrap_or(error).into_de();
        }
        if skip_value(&mut map).is_err() {
            break;
        }
    }
    error.into_de()
}

/// Reads a tag, and returns the error to report if it is not accepted.
struct TagSeed {
    tag: EntityTag,
}

impl<'de> DeserializeSeed<'de> for TagSeed {
    type Value = Option<Error>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_newtype_struct(marker::ENTITY_TAG, self)
    }
}

impl<'de> Visitor<'de> for TagSeed {
    type Value = Option<Error>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tag")
    }

    /// The struct is nested in another, so it is not an entity.
    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        Ok(match Content::deserialize(deserializer)? {
            Content::S(stored) if self.tag.values.contains(&&*stored) => None,
            other => Some(self.tag.create_mismatch_error(&other.to_value())),
        })
    }
}
