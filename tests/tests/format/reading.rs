//! The representations that a read accepts in addition to the one that a write produces.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use dynojson::ErrorKind::{Missing, Name, Number, Type, UnknownVariant};
use dynojson::{Item, Value};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::support::{
    TestItem, assert_error, assert_read_rejected, assert_value_rejected, create_item, format_item,
    has_arbitrary_precision, parse_number, read_item, read_value, write_item,
};

const LONG_NUMBER: &str = "1.2345678901234567890123456789012345678";

fn format_number_value(digits: &str) -> String {
    format!(r#"{{"N":"{digits}"}}"#)
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Flattened<T> {
    #[serde(flatten)]
    inner: T,
}

#[test]
fn integer_accepts_any_exact_representation() {
    for representation in ["100", "+100", "00100", "100.", "100.000", "1e2", "1E+2", ".1e3", "1000e-1"] {
        assert_eq!(read_value::<u8>(&format_number_value(representation)), 100, "{representation}");
    }
    assert_eq!(read_value::<u8>(&format_number_value("-0")), 0);
    for invalid in ["1.5", "256", "-1", "1e3", "1e-1", "18446744073709551617", "1e125"] {
        assert!(
            assert_value_rejected::<u8>(&format_number_value(invalid), Number, "v")
                .message()
                .ends_with("does not fit u8")
        );
    }
    assert_value_rejected::<i64>(&format_number_value("9223372036854775808"), Number, "v");
    assert_value_rejected::<u128>(&format_number_value("4e38"), Number, "v");
    assert_value_rejected::<std::num::NonZeroU8>(&format_number_value("0"), Number, "v");
}

#[test]
fn float_rounds_but_rejects_overflow() {
    assert_eq!(read_value::<f64>(&format_number_value(LONG_NUMBER)), 1.234_567_890_123_456_7);
    assert_eq!(read_value::<f32>(&format_number_value("16777217")), 16_777_216.0);
    assert_value_rejected::<f32>(&format_number_value("1e39"), Number, "v");
}

#[test]
fn float_key_rejects_overflow() {
    #[derive(Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(from = "f32")]
    struct Bits(u32);

    impl From<f32> for Bits {
        fn from(float: f32) -> Bits {
            Bits(float.to_bits())
        }
    }

    assert_eq!(read_item::<BTreeMap<Bits, ()>>(r#"{"1.5":{"NULL":true}}"#), [(Bits::from(1.5), ())].into());
    let overflowing_key = format!("1{}", "0".repeat(39));
    assert_read_rejected::<BTreeMap<Bits, ()>>(
        &format!(r#"{{"{overflowing_key}":{{"NULL":true}}}}"#),
        Number,
        &overflowing_key,
    );
}

#[test]
fn any_number_target_receives_every_digit_or_fails() {
    assert_eq!(read_value::<Decimal>(&format_number_value("19.99")), Decimal::new(1999, 2));
    assert_eq!(
        read_value::<Decimal>(&format_number_value("1.234567890123456789012")).to_string(),
        "1.234567890123456789012"
    );
    assert_value_rejected::<Decimal>(&format_number_value("1.2345678901234567890123456789012"), Number, "v");
    if has_arbitrary_precision() {
        assert_eq!(
            read_value::<serde_json::Value>(&format_number_value(LONG_NUMBER)).to_string(),
            LONG_NUMBER
        );
    } else {
        assert_value_rejected::<serde_json::Value>(&format_number_value(LONG_NUMBER), Number, "v");
    }
}

#[test]
fn read_rejects_mismatched_scalar_types() {
    assert_value_rejected::<String>(r#"{"N":"1"}"#, Type, "v");
    assert_value_rejected::<String>(r#"{"B":"aGk="}"#, Type, "v");
    assert_value_rejected::<String>(r#"{"NULL":true}"#, Type, "v");
    assert_value_rejected::<u8>(r#"{"S":"1"}"#, Type, "v");
    assert_value_rejected::<bool>(r#"{"N":"1"}"#, Type, "v");
    assert_value_rejected::<()>(r#"{"BOOL":true}"#, Type, "v");
    assert_value_rejected::<char>(r#"{"S":"ab"}"#, Type, "v");
    assert_value_rejected::<ByteBuf>(r#"{"S":"aGk="}"#, Type, "v");
    assert_value_rejected::<Vec<u8>>(r#"{"NULL":true}"#, Type, "v");
}

#[test]
fn sequence_accepts_list_set_or_binary() {
    assert_eq!(read_value::<Vec<String>>(r#"{"SS":["b","a"]}"#), ["b", "a"]);
    assert_eq!(read_value::<BTreeSet<u8>>(r#"{"NS":["2","1e0"]}"#), [1, 2].into());
    assert_eq!(read_value::<(f32, Option<u8>)>(r#"{"NS":["0.5","2"]}"#), (0.5, Some(2)));
    assert_eq!(read_value::<Vec<Vec<u8>>>(r#"{"BS":["aGk="]}"#), [b"hi"]);
    assert_eq!(read_value::<[u8; 2]>(r#"{"B":"aGk="}"#), *b"hi");
    assert_eq!(read_value::<ByteBuf>(r#"{"L":[{"N":"104"},{"N":"105"}]}"#), b"hi");
    assert_value_rejected::<Vec<u8>>(r#"{"SS":["1"]}"#, Type, "v[0]");
}

#[test]
fn tuple_requires_exact_length() {
    for value in [r#"{"L":[{"N":"1"},{"N":"2"}]}"#, r#"{"NS":["1","2"]}"#, r#"{"B":"AQI="}"#] {
        assert_eq!(read_value::<(u8, u8)>(value), (1, 2));
        assert_value_rejected::<(u8,)>(value, Type, "v");
        assert_value_rejected::<[u8; 3]>(value, Type, "v");
    }
}

#[test]
fn read_allows_unknown_attributes_and_absent_options() {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Strict {}

    let text = r#"{"a":{"M":{"v":{"L":[{"BS":["aGk="]}]}}},"v":{"N":"1"},"z":{"NULL":true}}"#;
    assert_eq!(read_item::<TestItem<u8>>(text), create_item(1));
    assert_read_rejected::<Strict>(text, Type, "a");
    assert_eq!(read_item::<TestItem<Option<u8>>>("{}"), create_item(None));
    assert_read_rejected::<TestItem<Vec<u8>>>("{}", Missing, "v");
}

#[test]
fn enum_requires_exactly_one_known_variant() {
    #[derive(Deserialize, Debug, PartialEq)]
    enum Shape {
        Unit,
        Newtype(u8),
    }

    assert_eq!(read_value::<Shape>(r#"{"M":{"Unit":{"NULL":true}}}"#), Shape::Unit);
    assert_value_rejected::<Shape>(r#"{"S":"Other"}"#, UnknownVariant, "v");
    assert_value_rejected::<Shape>(r#"{"S":"Newtype"}"#, Type, "v");
    assert_value_rejected::<Shape>(r#"{"M":{}}"#, Type, "v");
    assert_value_rejected::<Shape>(r#"{"M":{"Newtype":{"S":"1"}}}"#, Type, "v.Newtype");
    assert_value_rejected::<Shape>(r#"{"M":{"Newtype":{"N":"1"},"Unit":{"NULL":true}}}"#, Type, "v.Unit");
}

#[test]
fn numeric_map_key_requires_normal_form() {
    for name in ["07", "+7", "7.0", "-0", "256"] {
        let result = dynojson::from_str::<BTreeMap<u8, ()>>(&format!(r#"{{"{name}":{{"NULL":true}}}}"#));
        assert_eq!(result.unwrap_err().kind(), Name, "{name}");
    }
    assert_read_rejected::<BTreeMap<dynojson::Number, ()>>(r#"{"1e0":{"NULL":true}}"#, Type, "1e0");
}

#[test]
fn untyped_map_key_accepts_string() {
    #[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Day(#[serde(with = "dynojson::timestamp")] std::time::SystemTime);

    let days = BTreeMap::from([(Day(std::time::UNIX_EPOCH), true)]);
    crate::support::assert_stored_as(days, r#"{"M":{"1970-01-01T00:00:00.000000000Z":{"BOOL":true}}}"#);
}

#[test]
fn read_accepts_representations_that_dynamodb_accepts() {
    assert_eq!(read_value::<Option<String>>(r#"{"N":null,"S":"a","NULL":null}"#).unwrap(), "a");
    assert_eq!(read_value::<Vec<u8>>(r#"{"L":[],"M":null}"#), [0_u8; 0]);
    assert_eq!(read_value::<[bool; 2]>(r#"{"L":[{"BOOL":"Yes"},{"BOOL":"0"}]}"#), [true, false]);
    assert_eq!(read_value::<Option<u8>>(r#"{"NULL":"t"}"#), None);
    assert_eq!(read_value::<ByteBuf>(r#"{"B":"aGk"}"#), b"hi");
    assert_eq!(read_value::<ByteBuf>(r#"{"B":"+\/8="}"#), [0xFB, 0xFF]);
    assert_eq!(read_value::<u8>(r#"{"\u004E":"\u0037"}"#), 7);
    assert_eq!(read_value::<String>(r#"{"S":"\/\u00E9\ud83e\uDD80"}"#), "/é🦀");
}

#[test]
fn read_does_not_validate_sets_or_names() {
    assert_eq!(read_value::<Value>(r#"{"SS":[]}"#), Value::Ss(vec![]));
    assert_eq!(read_value::<Vec<u8>>(r#"{"NS":["1","1"]}"#), [1, 1]);
    assert_eq!(read_item::<Item>(r#"{"":{"N":"1"}}"#), Item::from([("", 1)]));
}

#[test]
fn strings_without_escapes_are_borrowed() {
    #[derive(Deserialize)]
    struct View<'a> {
        plain: &'a str,
        #[serde(borrow)]
        either: Cow<'a, str>,
        members: Vec<&'a str>,
    }

    let text = r#"{"plain":{"S":"a"}, "either": { "S" : "b" },"members":{"SS":[ "c" ]}}"#;
    let item: Item = dynojson::from_str(text).unwrap();
    for view in [dynojson::from_str(text), dynojson::from_slice(text.as_bytes()), dynojson::from_item(&item)]
    {
        let view: View<'_> = view.unwrap();
        assert_eq!((view.plain, view.members), ("a", vec!["c"]));
        assert!(matches!(view.either, Cow::Borrowed("b")));
    }

    let either_escaped = text.replace(r#""b""#, r#""\n""#);
    assert_eq!(dynojson::from_str::<View<'_>>(&either_escaped).unwrap().either, "\n");
    let plain_escaped = text.replace(r#""a""#, r#""\n""#);
    let error = assert_error(dynojson::from_str::<View<'_>>(&plain_escaped), Type, "plain");
    assert!(error.message().contains("use `Cow<str>` or `String`"), "{error}");
}

#[test]
fn serde_buffer_preserves_digits_and_binary() {
    #[derive(Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either {
        Float(f64),
        Exact(dynojson::Number),
    }

    assert_eq!(read_value::<Either>(&format_number_value("0.5")), Either::Float(0.5));
    assert_eq!(
        read_value::<Either>(&format_number_value(LONG_NUMBER)),
        Either::Exact(parse_number(LONG_NUMBER))
    );
    let text = format!(
        r#"{{"n":{},"b":{{"B":"aGk="}},"l":{{"L":[{{"S":"a"}},{{"N":"1"}}]}}}}"#,
        format_number_value(LONG_NUMBER)
    );
    assert_eq!(write_item(&read_item::<Flattened<Item>>(&text)), text);
}

#[test]
fn read_rejects_values_unsupported_by_serde_buffer() {
    for sequence in [r#"{"SS":["a"]}"#, r#"{"L":[{"S":"a"}]}"#] {
        let error = assert_read_rejected::<Flattened<Item>>(&format_item(sequence), Type, "");
        assert!(error.message().contains("#[dyno(rest)]"), "{error}");
    }
    assert_read_rejected::<Flattened<TestItem<f64>>>(
        &format_item(&format_number_value(LONG_NUMBER)),
        Number,
        "",
    );
    assert!(
        dynojson::from_str::<Flattened<TestItem<u128>>>(&format_item(&format_number_value("1"))).is_err()
    );
    assert_read_rejected::<Flattened<BTreeMap<u8, ()>>>(r#"{"1":{"NULL":true}}"#, Type, "");
}

#[test]
fn round_trip_normalizes_ambiguous_values() {
    fn round_trip<T: Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug>(value: T) -> T {
        read_item::<TestItem<T>>(&write_item(&create_item(value))).v
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Amount {
        Integer(u8),
        Float(f64),
    }

    assert_eq!(round_trip(Some(None::<u8>)), None);
    assert_eq!(round_trip(Some(Value::Null)), None);
    assert!(round_trip(-0.0_f64).is_sign_positive());
    assert_eq!(round_trip(Amount::Float(2.0)), Amount::Integer(2));
    assert_eq!(round_trip(serde_json::json!(2.0)), serde_json::json!(2));
}

#[test]
fn zero_is_positive_in_any_representation() {
    for zero_count in 1..30 {
        let text = format!(r#"{{"v":{{"N":"-0.{}"}}}}"#, "0".repeat(zero_count));
        let item: std::collections::BTreeMap<&str, f32> = dynojson::from_str(&text).unwrap();
        assert!(item["v"].is_sign_positive(), "{text}");
    }
}
