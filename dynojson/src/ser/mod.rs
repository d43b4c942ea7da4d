//! The serializer. One implementation enforces DynamoDB's rules for every
//! [`Sink`](crate::value::sink::Sink): JSON text, a value tree or a size count.

mod compound;
pub(crate) mod count;
pub(crate) mod encoder;
pub(crate) mod key;
pub(crate) mod restricted;
mod serializer;
mod set;
pub(crate) mod top_level;
pub(crate) mod tree;
pub(crate) mod value_serializer;

use std::io;

use serde::Serialize;

use self::count::CountingSink;
use self::encoder::Encoder;
pub use self::serializer::Serializer;
use self::tree::{TreeNode, TreeSink};
use crate::error::{Error, Result};
use crate::json::pretty;
use crate::json::scratch::with_scratch;
use crate::json::writer::Writer;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::limits::{ITEM_BYTES, NO_LIMIT};

/// Writes `item` as DynamoDB JSON.
///
/// ```
/// let item = std::collections::BTreeMap::from([("stock", 3)]);
/// assert_eq!(dynojson::to_string(&item)?, r#"{"stock":{"N":"3"}}"#);
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Every serialization function rejects what DynamoDB would reject: a top level that is not a struct or
/// map, an item or name that exceeds its [limit](crate::limits), a number that is out of range or not
/// finite, a set that is empty or has mixed types or duplicates, and an empty or duplicate name.
pub fn to_string<T: Serialize + ?Sized>(item: &T) -> Result<String> {
    with_text(item, |text| Ok(text.to_owned()))
}

/// Writes `item` as DynamoDB JSON, indented by two spaces. Fails as [`to_string`] does.
pub fn to_string_pretty<T: Serialize + ?Sized>(item: &T) -> Result<String> {
    with_text(item, |text| Ok(pretty::indent_json(text)))
}

/// Writes `item` as DynamoDB JSON in UTF-8. Fails as [`to_string`] does.
pub fn to_vec<T: Serialize + ?Sized>(item: &T) -> Result<Vec<u8>> {
    to_string(item).map(String::into_bytes)
}

/// Writes `item` as DynamoDB JSON in UTF-8, indented by two spaces. Fails as [`to_string`] does.
///
/// ```
/// let item = std::collections::BTreeMap::from([("stock", 3)]);
/// assert_eq!(dynojson::to_vec_pretty(&item)?, b"{\n  \"stock\": {\n    \"N\": \"3\"\n  }\n}");
/// # Ok::<(), dynojson::Error>(())
/// ```
pub fn to_vec_pretty<T: Serialize + ?Sized>(item: &T) -> Result<Vec<u8>> {
    to_string_pretty(item).map(String::into_bytes)
}

/// Writes `item` to `writer` as DynamoDB JSON, with one `write_all` call after the whole item is validated.
///
/// Fails as [`to_string`] does, or with the I/O error of `writer`.
pub fn to_writer<W: io::Write, T: Serialize + ?Sized>(mut writer: W, item: &T) -> Result<()> {
    with_text(item, |text| Ok(writer.write_all(text.as_bytes())?))
}

/// Writes `item` to `writer` as DynamoDB JSON, indented by two spaces, with no trailing newline.
///
/// As with [`to_writer`], nothing is written unless the whole item is valid.
///
/// ```
/// let item = std::collections::BTreeMap::from([("id", "a")]);
/// let mut output = Vec::new();
/// dynojson::to_writer_pretty(&mut output, &item)?;
/// assert_eq!(output, b"{\n  \"id\": {\n    \"S\": \"a\"\n  }\n}");
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails as [`to_string`] does, or with the I/O error of `writer`.
pub fn to_writer_pretty<W: io::Write, T: Serialize + ?Sized>(mut writer: W, item: &T) -> Result<()> {
    Ok(writer.write_all(&to_vec_pretty(item)?)?)
}

/// Appends `item` to `buffer` as DynamoDB JSON. On an error, the contents of `buffer` are unchanged.
///
/// This is the fastest way to write: a buffer with enough capacity is not reallocated.
///
/// ```
/// # use std::collections::BTreeMap;
/// let mut body = br#"{"TableName":"stock","Item":"#.to_vec();
/// dynojson::append(&mut body, &BTreeMap::from([("id", "a")]))?;
/// body.push(b'}');
/// assert_eq!(body, br#"{"TableName":"stock","Item":{"id":{"S":"a"}}}"#);
/// # Ok::<(), dynojson::Error>(())
/// ```
#[inline]
pub fn append<T: Serialize + ?Sized>(buffer: &mut Vec<u8>, item: &T) -> Result<()> {
    let original_len = buffer.len();
    let result = Encoder::new(Writer::new(buffer), ITEM_BYTES).encode_item(item);
    // A `Serialize` implementation can still fail after its last `end`, which commits the text.
    result.inspect_err(|_| buffer.truncate(original_len))
}

/// Converts `item` to an [`Item`]. Fails as [`to_string`] does.
pub fn to_item<T: Serialize + ?Sized>(item: &T) -> Result<Item> {
    match build_item(item)? {
        Some(Value::M(item)) => Ok(item),
        _ => Err(Error::mismatch("an item", "nothing")),
    }
}

/// Converts `item` to a map node of the tree type `V`.
pub(crate) fn build_item<V: TreeNode, T: Serialize + ?Sized>(item: &T) -> Result<Option<V>> {
    let mut encoder = Encoder::new(TreeSink::default(), ITEM_BYTES);
    encoder.encode_item(item)?;
    Ok(encoder.sink.finish())
}

/// Converts `value` to the [`Value`] of one attribute, with the same validation as for an item.
pub fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    build_value(value)
}

/// Converts `value` to a node of the tree type `V`.
pub(crate) fn build_value<V: TreeNode, T: Serialize + ?Sized>(value: &T) -> Result<V> {
    let mut encoder = Encoder::new(TreeSink::default(), ITEM_BYTES);
    encoder.encode_value(value)?;
    encoder.sink.finish().ok_or_else(|| Error::mismatch("a value", "nothing"))
}

/// Returns the number of bytes that DynamoDB bills for `item`.
///
/// Fails as [`to_string`] does, except that it also returns the size of an item that exceeds the size
/// limit.
///
/// ```
/// let item = std::collections::BTreeMap::from([("name", "Zoë")]);
/// assert_eq!(dynojson::item_size(&item)?, 4 + 4);
/// # Ok::<(), dynojson::Error>(())
/// ```
pub fn item_size<T: Serialize + ?Sized>(item: &T) -> Result<usize> {
    let mut encoder = Encoder::new(CountingSink::default(), NO_LIMIT);
    encoder.encode_item(item)?;
    if encoder.sink.may_have_duplicates {
        // The counting sink stores no names or members to compare, so serialize to text for an exact check.
        with_scratch(|writer| Encoder::new(writer, NO_LIMIT).encode_item(item), |_| Ok(()))?;
    }
    Ok(encoder.size())
}

/// Serializes `item` to a reused buffer, and calls `callback` with the text.
#[inline]
pub(crate) fn with_text<T: Serialize + ?Sized, R>(
    item: &T,
    callback: impl FnOnce(&str) -> Result<R>,
) -> Result<R> {
    with_scratch(|writer| Encoder::new(writer, ITEM_BYTES).encode_item(item), callback)
}
