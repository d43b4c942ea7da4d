//! Tests of `#[derive(Dyno)]`.

mod absence;
mod bounds;
mod compact_forms;
mod compression;
mod encodings;
mod entities;
mod erased;
mod format_v1;
mod lossless;
mod migration;
mod name_matching;
mod parity;
mod renaming;
mod sizes;
mod untagged;

use std::fmt::Debug;

use dynojson::{Error, Item};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Deserializes `text`. Asserts that reading from an `Item` and from an `&Item` returns the same value.
#[track_caller]
fn read_item<T: DeserializeOwned + PartialEq + Debug>(text: &str) -> T {
    let value: T = dynojson::from_str(text).unwrap();
    let item: Item = dynojson::from_str(text).unwrap();
    assert_eq!(dynojson::from_item::<T>(&item).unwrap(), value);
    assert_eq!(dynojson::from_item::<T>(item).unwrap(), value);
    value
}

/// Asserts that `value` serializes to exactly `text` and deserializes from it.
#[track_caller]
fn assert_stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, text: &str) {
    assert_eq!(dynojson::to_string(&value).unwrap(), text);
    assert_eq!(dynojson::to_string(&dynojson::to_item(&value).unwrap()).unwrap(), text);
    assert_eq!(read_item::<T>(text), value);
}

#[track_caller]
fn get_read_error<T: DeserializeOwned + Debug>(text: &str) -> Error {
    dynojson::from_str::<T>(text).unwrap_err()
}

/// Returns the kind and path of the error from writing `value`. Asserts that the entry points agree.
#[track_caller]
fn get_write_error<T: Serialize>(value: &T) -> (dynojson::ErrorKind, String) {
    let error = dynojson::to_string(value).unwrap_err();
    assert_eq!(dynojson::to_item(value).unwrap_err().to_string(), error.to_string());
    assert_eq!(dynojson::item_size(value).unwrap_err().to_string(), error.to_string());
    (error.kind(), error.path().to_string())
}
