//! Attributes that a struct writes only when it is the item itself: its keys and its type tag.
//!
//! A name is written before its value is serialized, so a container identifies these by their Rust type.

use serde::ser::{Serialize, Serializer};

use crate::error::Result;
use crate::interop::is_same_type;
use crate::value::Value;

/// A key attribute, or the error from computing it. Both are ignored below the top level.
pub struct KeyEntry(pub Result<Value>);

/// The value of a `key_only` field, or the error from encoding it. Both are ignored at the top level.
pub struct KeyPartEntry(pub Result<Option<Value>>);

/// A struct's type tag. It is the struct's first entry, so any earlier entry is the tag of an enclosing
/// enum.
pub struct TypeTag(pub &'static str);

/// Whether to omit an attribute whose value has type `T`. `ITEM` is whether the container is the item, and
/// `preceding_bytes` is the item's size so far. This is constant `false` for all but the three types above.
#[inline(always)]
pub(super) fn should_omit_attribute<T: ?Sized, const ITEM: bool>(preceding_bytes: usize) -> bool {
    let is_nested_key = is_same_type::<T, KeyEntry>() && !ITEM;
    let is_redundant_tag = is_same_type::<T, TypeTag>() && !(ITEM && preceding_bytes == 0);
    let is_in_key = is_same_type::<T, KeyPartEntry>() && ITEM;
    is_nested_key || is_in_key || is_redundant_tag
}

impl Serialize for KeyEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_ref().map_err(|error| error.clone().into_ser::<S::Error>())?.serialize(serializer)
    }
}

impl Serialize for KeyPartEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_ref().map_err(|error| error.clone().into_ser::<S::Error>())?.serialize(serializer)
    }
}

impl Serialize for TypeTag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0)
    }
}
