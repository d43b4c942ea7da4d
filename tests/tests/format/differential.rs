//! Each intentional difference from serde_dynamo, asserted on both libraries. `docs/mapping.md` lists them.
//!
//! `properties/typed.rs` tests that the libraries agree otherwise.

use std::collections::BTreeMap;

use dynojson::{ErrorKind, Item, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_dynamo::string_set::StringSet;

use crate::support::{
    MapEntries, TestItem, assert_stored_as, assert_value_rejected, assert_write_rejected, create_item,
    format_item, has_arbitrary_precision, read_value, write_item,
};

fn write_with_serde_dynamo(value: &impl Serialize) -> Option<String> {
    let value: serde_dynamo::AttributeValue = serde_dynamo::to_attribute_value(value).ok()?;
    Some(serde_json::to_string(&value).unwrap())
}

fn read_with_serde_dynamo<T: DeserializeOwned>(value: &str) -> Option<T> {
    serde_dynamo::from_attribute_value(serde_json::from_str::<serde_dynamo::AttributeValue>(value).ok()?).ok()
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Colour {
    Red,
}

#[test]
fn serde_dynamo_set_adapters_write_sets() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Sets(
        #[serde(with = "serde_dynamo::string_set")] Vec<String>,
        #[serde(with = "serde_dynamo::number_set")] Vec<f32>,
        #[serde(with = "serde_dynamo::binary_set")] Vec<ByteBuf>,
    );

    let sets = Sets(vec!["a".into()], vec![0.5], vec![ByteBuf::from(*b"hi")]);
    let stored_form = r#"{"L":[{"SS":["a"]},{"NS":["0.5"]},{"BS":["aGk="]}]}"#;
    assert_eq!(write_with_serde_dynamo(&sets).unwrap(), stored_form);
    assert_stored_as(sets, stored_form);
    assert_write_rejected(&create_item(StringSet([1])), ErrorKind::Set, "v[0]");
}

#[test]
fn only_serde_dynamo_writes_invalid_values() {
    #[track_caller]
    fn assert_only_serde_dynamo_writes(value: impl Serialize, kind: ErrorKind) {
        assert!(write_with_serde_dynamo(&value).is_some());
        assert_eq!(dynojson::to_string(&create_item(value)).unwrap_err().kind(), kind);
    }

    assert_only_serde_dynamo_writes(f64::NAN, ErrorKind::Number);
    assert_only_serde_dynamo_writes(1e126, ErrorKind::Number);
    assert_only_serde_dynamo_writes(StringSet([""; 0]), ErrorKind::Set);
    assert_only_serde_dynamo_writes(StringSet(["a", "a"]), ErrorKind::Set);
    assert_only_serde_dynamo_writes(BTreeMap::from([("", 1)]), ErrorKind::Name);
    assert_only_serde_dynamo_writes("x".repeat(409_600), ErrorKind::TooLarge);
    assert_only_serde_dynamo_writes(
        (0..32).fold(serde_json::json!(true), |inner, _| serde_json::json!([inner])),
        ErrorKind::TooDeep,
    );
}

#[test]
fn duplicate_name_is_rejected_where_serde_dynamo_overwrites() {
    let duplicate_names = MapEntries(vec![("a", 1), ("a", 2)]);
    assert_eq!(write_with_serde_dynamo(&duplicate_names).unwrap(), r#"{"M":{"a":{"N":"2"}}}"#);
    assert_write_rejected(&duplicate_names, ErrorKind::Duplicate, "a");

    let duplicate_names = r#"{"M":{"v":{"N":"1"},"v":{"N":"2"}}}"#;
    assert_eq!(read_with_serde_dynamo(duplicate_names), Some(create_item(2)));
    assert_value_rejected::<TestItem<u8>>(duplicate_names, ErrorKind::Duplicate, "v.v");
}

#[test]
fn negative_zero_is_normalized() {
    assert_eq!(write_with_serde_dynamo(&-0.0).unwrap(), r#"{"N":"-0"}"#);
    assert_stored_as(-0.0, r#"{"N":"0"}"#);
}

#[test]
fn serde_json_number_is_stored_as_n_regardless_of_arbitrary_precision() {
    let as_map = r#"{"M":{"$serde_json::private::Number":{"S":"1.5"}}}"#;
    let serde_dynamo_text = write_with_serde_dynamo(&serde_json::json!(1.5)).unwrap();
    assert_eq!(serde_dynamo_text, if has_arbitrary_precision() { as_map } else { r#"{"N":"1.5"}"# });
    assert_eq!(read_value::<serde_json::Value>(&serde_dynamo_text), 1.5);
    assert_stored_as(serde_json::json!(1.5), r#"{"N":"1.5"}"#);
}

#[test]
fn dynojson_writes_values_that_serde_dynamo_rejects() {
    #[track_caller]
    fn assert_only_dynojson_writes(value: impl Serialize, stored_form: &str) {
        assert_eq!(write_with_serde_dynamo(&value), None);
        assert_eq!(write_item(&create_item(value)), format_item(stored_form));
    }

    assert_only_dynojson_writes(1_u128, r#"{"N":"1"}"#);
    assert_only_dynojson_writes(MapEntries(vec![(0.5, true)]), r#"{"M":{"0.5":{"BOOL":true}}}"#);
    assert_only_dynojson_writes(StringSet(None::<[&str; 1]>), r#"{"NULL":true}"#);
    assert_only_dynojson_writes(serde_dynamo::binary_set::BinarySet([b"hi"]), r#"{"BS":["aGk="]}"#);
}

#[test]
fn dynojson_reads_values_that_serde_dynamo_rejects() {
    #[track_caller]
    fn assert_only_dynojson_reads<T: DeserializeOwned + PartialEq + std::fmt::Debug>(
        value: &str,
        expected: T,
    ) {
        assert_eq!(read_with_serde_dynamo::<T>(value), None);
        assert_eq!(read_value::<T>(value), expected);
    }
    #[derive(Deserialize, Debug, PartialEq)]
    struct Id(u8);

    assert_only_dynojson_reads(r#"{"N":"1"}"#, 1_i128);
    assert_only_dynojson_reads(r#"{"N":"1.0"}"#, 1_u8);
    assert_only_dynojson_reads(r#"{"N":"1e2"}"#, 100_u8);
    assert_only_dynojson_reads(r#"{"B":"aGk="}"#, b"hi".to_vec());
    assert_only_dynojson_reads(r#"{"B":"aGk"}"#, ByteBuf::from(*b"hi"));
    assert_only_dynojson_reads(r#"{"L":[{"N":"1"}]}"#, ByteBuf::from([1]));
    assert_only_dynojson_reads(r#"{"NS":["1"]}"#, vec![Id(1)]);
}

#[test]
fn only_serde_dynamo_performs_lossy_reads() {
    #[track_caller]
    fn assert_only_serde_dynamo_reads<T: DeserializeOwned + PartialEq + std::fmt::Debug>(
        value: &str,
        expected: T,
        kind: ErrorKind,
    ) {
        assert_eq!(read_with_serde_dynamo(value), Some(expected));
        assert_eq!(dynojson::from_str::<TestItem<T>>(&format_item(value)).unwrap_err().kind(), kind);
    }

    assert_only_serde_dynamo_reads(r#"{"L":[{"N":"1"},{"N":"2"}]}"#, (1_u8,), ErrorKind::Type);
    assert_only_serde_dynamo_reads(r#"{"L":[{"N":"1"}]}"#, create_item(1_u8), ErrorKind::Type);
    assert_only_serde_dynamo_reads(r#"{"M":{"Red":{"N":"1"}}}"#, Colour::Red, ErrorKind::Type);
    let exceeds_decimal_precision = format!(r#"{{"N":"1.{}1"}}"#, "0".repeat(30));
    assert_only_serde_dynamo_reads(&exceeds_decimal_precision, rust_decimal::Decimal::ONE, ErrorKind::Number);
    assert_only_serde_dynamo_reads(r#"{"N":"1e39"}"#, f32::INFINITY, ErrorKind::Number);
    assert_only_serde_dynamo_reads(r#"{"N":"inf"}"#, f64::INFINITY, ErrorKind::Number);
    assert_only_serde_dynamo_reads(
        r#"{"M":{"007":{"BOOL":true}}}"#,
        BTreeMap::from([(7_u8, true)]),
        ErrorKind::Name,
    );
}

#[test]
fn untyped_values_reject_serde_dynamo_format() {
    let result =
        serde_dynamo::to_item::<_, serde_dynamo::Item>(Item::from([("v", Value::Ss(vec!["a".into()]))]));
    assert!(result.unwrap_err().to_string().contains("use dynojson's `to_item`"));
    assert_eq!(read_with_serde_dynamo::<Value>(r#"{"SS":["a"]}"#), None);
}
