//! Helpers that run one test case through every serialization or deserialization entry point.

use std::fmt::Debug;

use dynojson::{Error, ErrorKind, Item, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;

/// An item with a single attribute, `v`.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
pub struct TestItem<T> {
    pub v: T,
}

/// Returns an item whose attribute `v` is the argument.
pub fn create_item<T>(v: T) -> TestItem<T> {
    TestItem { v }
}

/// Returns the text of an item whose attribute `v` is the DynamoDB JSON `value`.
pub fn format_item(value: &str) -> String {
    format!(r#"{{"v":{value}}}"#)
}

/// Serializes as a map, and allows duplicate keys.
pub struct MapEntries<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for MapEntries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// Serializes any collection as a DynamoDB set.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(transparent)]
pub struct Set<T: Serialize + DeserializeOwned>(#[serde(with = "dynojson::set", bound = "")] pub T);

pub fn parse_json(text: &str) -> Json {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub fn parse_number(text: &str) -> dynojson::Number {
    text.parse().unwrap()
}

pub fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// Returns whether serde_json's `arbitrary_precision` feature is enabled. Any crate in the build can
/// enable it.
pub fn has_arbitrary_precision() -> bool {
    let digits = "0.1234567890123456789012";
    serde_json::to_string(&parse_json(digits)).unwrap() == digits
}

/// Returns the name and result of each entry point that writes compact text.
///
/// Asserts that a failed write leaves no partial output in the buffer.
fn write_with_all_entry_points(item: &impl Serialize) -> [(&'static str, Result<String>); 6] {
    const PREFIX: &[u8] = b"before,";
    let write_to_buffer = |write: &dyn Fn(&mut Vec<u8>) -> Result<()>| {
        let mut buffer = PREFIX.to_vec();
        let result = write(&mut buffer);
        let appended = String::from_utf8(buffer.strip_prefix(PREFIX).unwrap().to_vec()).unwrap();
        assert!(result.is_ok() || appended.is_empty(), "a failed write left {appended}");
        result.map(|()| appended)
    };
    [
        ("to_string", dynojson::to_string(item)),
        ("to_vec", dynojson::to_vec(item).map(|bytes| String::from_utf8(bytes).unwrap())),
        ("to_writer", write_to_buffer(&|buffer| dynojson::to_writer(buffer, item))),
        ("append", write_to_buffer(&|buffer| dynojson::append(buffer, item))),
        ("Serializer", write_to_buffer(&|buffer| item.serialize(&mut dynojson::Serializer::new(buffer)))),
        ("to_item", dynojson::to_item(item).map(|item| dynojson::to_string(&item).unwrap())),
    ]
}

/// Returns the text of `item`. Asserts that every entry point writes the same text.
#[track_caller]
pub fn write_item(item: &impl Serialize) -> String {
    let text = dynojson::to_string(item).unwrap();
    for (entry_point, result) in write_with_all_entry_points(item) {
        assert_eq!(result.unwrap(), text, "{entry_point}");
    }
    assert_eq!(parse_json(&dynojson::to_string_pretty(item).unwrap()), parse_json(&text));
    assert_eq!(serde_json::to_string(&dynojson::Wire(item)).unwrap(), text);
    text
}

/// Asserts that `result` is an error with `kind` and `path`, and returns the error.
#[track_caller]
pub fn assert_error<T>(result: Result<T>, kind: ErrorKind, path: &str) -> Error {
    let Err(error) = result else { panic!("expected {kind:?} at `{path}`, found `Ok`") };
    assert_eq!((error.kind(), error.path().to_string().as_str()), (kind, path), "{error}");
    error
}

/// Asserts that every entry point rejects `item` with the same error, and returns the error.
#[track_caller]
pub fn assert_write_rejected(item: &impl Serialize, kind: ErrorKind, path: &str) -> Error {
    let error = assert_error(dynojson::to_string_pretty(item), kind, path);
    for (entry_point, result) in write_with_all_entry_points(item) {
        assert_eq!(assert_error(result, kind, path).to_string(), error.to_string(), "{entry_point}");
    }
    if kind != ErrorKind::TooLarge {
        assert_error(dynojson::item_size(item), kind, path);
    }
    assert_eq!(serde_json::to_string(&dynojson::Wire(item)).unwrap_err().to_string(), error.to_string());
    assert_eq!(serde_json::to_value(dynojson::Wire(item)).unwrap_err().to_string(), error.to_string());
    error
}

/// Returns the result of each entry point that reads text.
///
/// UTF-16 input cannot be borrowed, so that entry point bypasses the fast paths.
pub fn read_with_text_entry_points<T: DeserializeOwned>(text: &str) -> Vec<Result<T>> {
    let mut deserializer = dynojson::Deserializer::from_str(text);
    vec![
        dynojson::from_str(text),
        dynojson::from_slice(text.as_bytes()),
        dynojson::from_reader(text.as_bytes()),
        dynojson::from_slice(&encode_utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes)),
        T::deserialize(&mut deserializer).and_then(|item| deserializer.end().map(|()| item)),
    ]
}

/// Returns the results of `read_with_text_entry_points`, and of `from_item` if `text` is a valid `Item`.
fn read_with_all_entry_points<T: DeserializeOwned>(text: &str) -> Vec<Result<T>> {
    let mut results = read_with_text_entry_points(text);
    if let Ok(item) = dynojson::from_str::<Item>(text) {
        results.push(dynojson::from_item(&item));
        results.push(dynojson::from_item(item));
    }
    results
}

/// Deserializes `text`. Asserts that every entry point returns the same item.
#[track_caller]
pub fn read_item<T: DeserializeOwned + PartialEq + Debug>(text: &str) -> T {
    let item: T = dynojson::from_str(text).unwrap();
    for result in read_with_all_entry_points::<T>(text) {
        assert_eq!(result.unwrap(), item);
    }
    item
}

/// Deserializes the attribute value `value` with every entry point.
#[track_caller]
pub fn read_value<T: DeserializeOwned + PartialEq + Debug>(value: &str) -> T {
    read_item::<TestItem<T>>(&format_item(value)).v
}

/// Asserts that every entry point rejects `text` with `kind` and `path`, and returns the error.
#[track_caller]
pub fn assert_read_rejected<T: DeserializeOwned>(text: &str, kind: ErrorKind, path: &str) -> Error {
    for result in read_with_all_entry_points::<T>(text) {
        assert_error(result, kind, path);
    }
    assert_error(dynojson::from_str::<T>(text), kind, path)
}

/// Calls `assert_read_rejected` on an item whose attribute `v` is `value`.
#[track_caller]
pub fn assert_value_rejected<T: DeserializeOwned>(value: &str, kind: ErrorKind, path: &str) -> Error {
    assert_read_rejected::<TestItem<T>>(&format_item(value), kind, path)
}

/// Asserts that `value` serializes to `stored_form` and deserializes from it.
#[track_caller]
pub fn assert_stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, stored_form: &str) {
    assert_eq!(write_item(&create_item(&value)), format_item(stored_form));
    assert_eq!(read_value::<T>(stored_form), value);
}
