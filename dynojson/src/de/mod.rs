//! Deserialization: one mapping from DynamoDB's types to serde's, over any
//! [`Source`](crate::value::source::Source).

mod access;
pub(crate) mod content;
mod deserializer;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod direct;
pub(crate) mod field_index;
mod key;
mod long_number;
pub(crate) mod lossless;
mod tagged;
pub(crate) mod tree;
pub(crate) mod untagged;
pub(crate) mod value_deserializer;
pub(crate) mod variant_key;

use std::borrow::Cow;
use std::io::{self, Read};

use serde::de::{Deserialize, DeserializeOwned};

pub use self::deserializer::Deserializer;
use self::tree::{Node, TreeSource};
pub(crate) use self::value_deserializer::DeserializerState;
use crate::error::Result;
use crate::json::input;
use crate::json::reader::Reader;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::limits::TEXT_BYTES;

/// Reads an item from DynamoDB JSON. `&str` and `#[serde(borrow)] Cow` fields borrow from `text`.
///
/// ```
/// # use std::collections::HashMap;
/// let item: HashMap<&str, u8> = dynojson::from_str(r#"{"stock":{"N":"3"}}"#)?;
/// assert_eq!(item["stock"], 3);
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails if `text` is not one item of DynamoDB JSON, if a number, depth or length exceeds its
/// [limit](crate::limits), if a map contains a duplicate name, or if a value does not match `T`.
pub fn from_str<'de, T: Deserialize<'de>>(text: &'de str) -> Result<T> {
    from_text(input::prepare_str(text)?.into())
}

/// Reads an item from DynamoDB JSON in UTF-8 or UTF-16. Fails as [`from_str`] does.
pub fn from_slice<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Result<T> {
    from_text(input::decode_bytes(bytes)?)
}

/// Reads an item into `target`, and reuses the memory of its strings and collections.
///
/// The result equals that of [`from_str`]: no field or element of the previous value remains. Only a type
/// that derives `Dyno` reuses memory, and unusual whitespace can prevent that.
///
/// ```
/// #[derive(dynojson::Dyno, Default)]
/// struct Visit {
///     page: String,
///     referrer: Option<String>,
/// }
///
/// let mut visit = Visit::default();
/// dynojson::from_str_into(r#"{"page":{"S":"/about"},"referrer":{"S":"/"}}"#, &mut visit)?;
/// dynojson::from_str_into(r#"{"page":{"S":"/shop"}}"#, &mut visit)?;
/// assert_eq!((visit.page.as_str(), visit.referrer), ("/shop", None));
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails as [`from_str`] does. `target` is then a valid value, but its content is unspecified.
pub fn from_str_into<'de, T: Deserialize<'de>>(text: &'de str, target: &mut T) -> Result<()> {
    from_text_into(input::prepare_str(text)?.into(), target)
}

/// Reads an item in UTF-8 or UTF-16 into `target`. See [`from_str_into`].
pub fn from_slice_into<'de, T: Deserialize<'de>>(bytes: &'de [u8], target: &mut T) -> Result<()> {
    from_text_into(input::decode_bytes(bytes)?, target)
}

#[inline]
fn from_text_into<'de, T: Deserialize<'de>>(text: Cow<'de, str>, target: &mut T) -> Result<()> {
    let mut state = DeserializerState::new(Reader::for_item(text));
    state.read_with(0, |deserializer| T::deserialize_in_place(deserializer, target))?;
    state.source.expect_end()
}

/// Reads `reader` to its end, as one item. Fails as [`from_str`] does.
pub fn from_reader<R: io::Read, T: DeserializeOwned>(reader: R) -> Result<T> {
    // Most items fit in this capacity, which saves `Read::read_to_end` a probe read and a reallocation.
    let mut bytes = Vec::with_capacity(1000);
    reader.take(TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    from_slice(&bytes)
}

/// Deserializes a `T` from an item. Strings are moved out of an [`Item`] and borrowed from an `&Item`.
///
/// ```
/// # use std::collections::HashMap;
/// let item = dynojson::Item::from([("city", "Berlin")]);
/// let borrowed: HashMap<&str, &str> = dynojson::from_item(&item)?;
/// assert_eq!(borrowed["city"], "Berlin");
/// # Ok::<(), dynojson::Error>(())
/// ```
pub fn from_item<'de, T: Deserialize<'de>>(item: impl ItemSource<'de>) -> Result<T> {
    item.read()
}

/// Deserializes a `T` from a value. Strings are moved out of a [`Value`] and borrowed from a `&Value`.
pub fn from_value<'de, T: Deserialize<'de>>(value: impl Node<'de>) -> Result<T> {
    DeserializerState::new(TreeSource::from_value(value)).read(1)
}

/// An owned or borrowed item that [`from_item`] accepts.
pub trait ItemSource<'de> {
    /// Deserializes a `T` from this item.
    fn read<T: Deserialize<'de>>(self) -> Result<T>;
}

impl<'de> ItemSource<'de> for Item {
    fn read<T: Deserialize<'de>>(self) -> Result<T> {
        DeserializerState::new(TreeSource::<Value>::from_item(self)).read(0)
    }
}

impl<'de> ItemSource<'de> for &'de Item {
    fn read<T: Deserialize<'de>>(self) -> Result<T> {
        DeserializerState::new(TreeSource::<&Value>::from_item(self)).read(0)
    }
}

#[inline]
pub(crate) fn from_text<'de, T: Deserialize<'de>>(text: Cow<'de, str>) -> Result<T> {
    read_complete_input(Reader::for_item(text), 0)
}

/// Reads a value that has `depth` containers around it. Fails if input remains.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read_complete_input<'de, T: Deserialize<'de>>(reader: Reader<'de>, depth: usize) -> Result<T> {
    let mut state = DeserializerState::new(reader);
    let mut result = state.read(depth);
    if result.is_ok()
        && let Err(error) = state.source.expect_end()
    {
        result = Err(error);
    }
    result
}

/// Reads one attribute from `text`, an item that this crate has written, without parsing the others.
/// `encoded_name` is the attribute's name as it appears in `text`.
#[cfg(feature = "aws-sdk")]
pub(crate) fn read_written_attribute(text: &str, encoded_name: &[u8]) -> Option<Result<Value>> {
    let offset = crate::json::framing::find_member(text.as_bytes(), encoded_name)?;
    Some(DeserializerState::new(Reader::for_value(text.get(offset..)?)).read(1))
}
