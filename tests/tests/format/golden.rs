//! The stored format, as literal text in both directions. A change here makes stored items unreadable.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use dynojson::{Item, Value};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::support::{Set, assert_stored_as, create_item, parse_number, read_item, write_item};

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Colour {
    Red,
    Green,
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Point {
    x: i8,
    y: i8,
}

#[test]
fn all_ten_types_match_stored_format() {
    assert_stored_as(Value::from("text"), r#"{"S":"text"}"#);
    assert_stored_as(Value::N(parse_number("-1.50")), r#"{"N":"-1.5"}"#);
    assert_stored_as(Value::B(vec![0xFB, 0xFF]), r#"{"B":"+/8="}"#);
    assert_stored_as(Value::Bool(false), r#"{"BOOL":false}"#);
    assert_stored_as(Value::Null, r#"{"NULL":true}"#);
    assert_stored_as(Value::M(Item::from([("b", 1), ("a", 2)])), r#"{"M":{"b":{"N":"1"},"a":{"N":"2"}}}"#);
    assert_stored_as(Value::L(vec!["a".into(), 1.into()]), r#"{"L":[{"S":"a"},{"N":"1"}]}"#);
    assert_stored_as(Value::Ss(vec!["b".into(), "a".into(), String::new()]), r#"{"SS":["b","a",""]}"#);
    assert_stored_as(Value::Ns(vec![parse_number("2e1"), parse_number(".5")]), r#"{"NS":["20","0.5"]}"#);
    assert_stored_as(Value::Bs(vec![b"foo".to_vec(), b"f".to_vec(), vec![]]), r#"{"BS":["Zm9v","Zg==",""]}"#);
}

#[test]
fn empty_values_match_stored_format() {
    assert_stored_as(String::new(), r#"{"S":""}"#);
    assert_stored_as(ByteBuf::new(), r#"{"B":""}"#);
    assert_stored_as(Vec::<u8>::new(), r#"{"L":[]}"#);
    assert_stored_as(Item::new(), r#"{"M":{}}"#);
    assert_eq!(write_item(&Item::new()), "{}");
    assert_eq!(read_item::<Item>("{}"), Item::new());
}

#[test]
fn integers_match_stored_format() {
    assert_stored_as((u8::MAX, i8::MIN), r#"{"L":[{"N":"255"},{"N":"-128"}]}"#);
    assert_stored_as((u16::MAX, i16::MIN), r#"{"L":[{"N":"65535"},{"N":"-32768"}]}"#);
    assert_stored_as((u32::MAX, i32::MIN), r#"{"L":[{"N":"4294967295"},{"N":"-2147483648"}]}"#);
    assert_stored_as(
        (u64::MAX, i64::MIN),
        r#"{"L":[{"N":"18446744073709551615"},{"N":"-9223372036854775808"}]}"#,
    );
    assert_stored_as(0_usize, r#"{"N":"0"}"#);
    assert_stored_as(10_u128.pow(38) - 1, r#"{"N":"99999999999999999999999999999999999999"}"#);
    assert_stored_as(3 * 10_u128.pow(38), r#"{"N":"300000000000000000000000000000000000000"}"#);
    assert_stored_as(-(10_i128.pow(38) - 1), r#"{"N":"-99999999999999999999999999999999999999"}"#);
}

#[test]
fn floats_match_stored_format() {
    assert_stored_as([0.1_f32, 19.99, 16_777_216.0], r#"{"L":[{"N":"0.1"},{"N":"19.99"},{"N":"16777216"}]}"#);
    assert_stored_as([1.0, -0.0, -2.5], r#"{"L":[{"N":"1"},{"N":"0"},{"N":"-2.5"}]}"#);
    assert_stored_as(0.1 + 0.2, r#"{"N":"0.30000000000000004"}"#);
    assert_stored_as(1e21, r#"{"N":"1000000000000000000000"}"#);
    assert_stored_as(1e-7, r#"{"N":"0.0000001"}"#);
    assert_stored_as(f32::MAX, r#"{"N":"340282350000000000000000000000000000000"}"#);
}

#[test]
fn strings_match_stored_format() {
    assert_stored_as('é', r#"{"S":"é"}"#);
    assert_stored_as("日本 🦀 / \u{7F}\u{2028}".to_owned(), "{\"S\":\"日本 🦀 / \u{7F}\u{2028}\"}");
    assert_stored_as("\"\\\n\r\t\u{8}\u{C}\0\u{1F}".to_owned(), r#"{"S":"\"\\\n\r\t\b\f\u0000\u001f"}"#);

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Awkward {
        #[serde(rename = "a\"b\\c\né")]
        field: bool,
    }
    assert_stored_as(Awkward { field: true }, r#"{"M":{"a\"b\\c\né":{"BOOL":true}}}"#);
}

#[test]
fn display_output_of_any_length_is_stored_as_string() {
    for len in [0, 175, 176, 177, 1000] {
        let half = "x".repeat(len);
        assert_eq!(
            write_item(&create_item(format_args!("{half}\"{half}"))),
            format!(r#"{{"v":{{"S":"{half}\"{half}"}}}}"#)
        );
    }
}

#[test]
fn only_serde_bytes_are_stored_as_binary() {
    assert_stored_as(ByteBuf::from(*b"hi"), r#"{"B":"aGk="}"#);
    assert_stored_as(vec![1_u8, 2], r#"{"L":[{"N":"1"},{"N":"2"}]}"#);
    assert_stored_as([1_u8, 2], r#"{"L":[{"N":"1"},{"N":"2"}]}"#);
}

#[test]
fn options_units_and_newtypes_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Unit;

    assert_stored_as(None::<u8>, r#"{"NULL":true}"#);
    assert_stored_as(Some(true), r#"{"BOOL":true}"#);
    assert_stored_as((), r#"{"NULL":true}"#);
    assert_stored_as(Unit, r#"{"NULL":true}"#);
    assert_stored_as(Id(7), r#"{"N":"7"}"#);
}

#[test]
fn sequences_and_structs_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Pair(u8, bool);

    assert_stored_as(Pair(1, true), r#"{"L":[{"N":"1"},{"BOOL":true}]}"#);
    assert_stored_as(BTreeSet::from([2, 1]), r#"{"L":[{"N":"1"},{"N":"2"}]}"#);
    assert_stored_as(
        vec![vec![], vec![None, Some(1)]],
        r#"{"L":[{"L":[]},{"L":[{"NULL":true},{"N":"1"}]}]}"#,
    );
    assert_stored_as(Point { x: 1, y: -1 }, r#"{"M":{"x":{"N":"1"},"y":{"N":"-1"}}}"#);
}

#[test]
fn set_type_is_inferred_from_members() {
    assert_stored_as(Set(BTreeSet::from([Colour::Green, Colour::Red])), r#"{"SS":["Red","Green"]}"#);
    assert_stored_as(Set(vec![Id(10), Id(2)]), r#"{"NS":["10","2"]}"#);
    assert_stored_as(Set([0.5, -1e-7]), r#"{"NS":["0.5","-0.0000001"]}"#);
    assert_stored_as(Set(vec![vec![1_u8], vec![]]), r#"{"BS":["AQ==",""]}"#);
    assert_stored_as(Set(vec![[1_u8, 2]]), r#"{"BS":["AQI="]}"#);
    assert_stored_as(Set(vec![serde_json::json!(1), serde_json::json!(2.5)]), r#"{"NS":["1","2.5"]}"#);
}

#[test]
fn map_keys_match_stored_format() {
    #[track_caller]
    fn assert_key_stored_as<K: Serialize + serde::de::DeserializeOwned + Ord + std::fmt::Debug>(
        key: K,
        name: &str,
    ) {
        assert_stored_as(BTreeMap::from([(key, ())]), &format!(r#"{{"M":{{"{name}":{{"NULL":true}}}}}}"#));
    }

    assert_key_stored_as("a\tb".to_owned(), r"a\tb");
    assert_key_stored_as('c', "c");
    assert_key_stored_as(-1_i8, "-1");
    assert_key_stored_as(u128::MAX, "340282366920938463463374607431768211455");
    assert_key_stored_as(true, "true");
    assert_key_stored_as(Colour::Red, "Red");
    assert_key_stored_as(Id(7), "7");
    assert_key_stored_as(parse_number("1.50"), "1.5");
    assert_key_stored_as(uuid::Uuid::from_u128(1), "00000000-0000-0000-0000-000000000001");
}

#[test]
fn externally_tagged_enums_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    enum Shape {
        Unit,
        Newtype(u8),
        Tuple(u8, bool),
        Struct { x: u8 },
    }

    assert_stored_as(Shape::Unit, r#"{"S":"Unit"}"#);
    assert_stored_as(Shape::Newtype(1), r#"{"M":{"Newtype":{"N":"1"}}}"#);
    assert_stored_as(Shape::Tuple(1, true), r#"{"M":{"Tuple":{"L":[{"N":"1"},{"BOOL":true}]}}}"#);
    assert_stored_as(Shape::Struct { x: 1 }, r#"{"M":{"Struct":{"M":{"x":{"N":"1"}}}}}"#);
    for (item, text) in [
        (Shape::Newtype(1), r#"{"Newtype":{"N":"1"}}"#),
        (Shape::Tuple(1, true), r#"{"Tuple":{"L":[{"N":"1"},{"BOOL":true}]}}"#),
        (Shape::Struct { x: 1 }, r#"{"Struct":{"M":{"x":{"N":"1"}}}}"#),
    ] {
        assert_eq!(write_item(&item), text);
        assert_eq!(read_item::<Shape>(text), item);
    }
}

#[test]
fn internally_tagged_enums_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Shape {
        Unit,
        Newtype(Point),
        Struct { x: f64 },
    }

    assert_stored_as(Shape::Unit, r#"{"M":{"t":{"S":"Unit"}}}"#);
    assert_stored_as(
        Shape::Newtype(Point { x: 1, y: 2 }),
        r#"{"M":{"t":{"S":"Newtype"},"x":{"N":"1"},"y":{"N":"2"}}}"#,
    );
    assert_stored_as(Shape::Struct { x: 0.1 }, r#"{"M":{"t":{"S":"Struct"},"x":{"N":"0.1"}}}"#);
    assert_eq!(read_item::<Shape>(r#"{"x":{"N":"2"},"t":{"S":"Struct"}}"#), Shape::Struct { x: 2.0 });
}

#[test]
fn adjacently_tagged_enums_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "t", content = "c")]
    enum Shape {
        Unit,
        Newtype(u8),
        Tuple(u8, bool),
        Struct { x: u8 },
    }

    assert_stored_as(Shape::Unit, r#"{"M":{"t":{"S":"Unit"}}}"#);
    assert_stored_as(Shape::Newtype(1), r#"{"M":{"t":{"S":"Newtype"},"c":{"N":"1"}}}"#);
    assert_stored_as(
        Shape::Tuple(1, true),
        r#"{"M":{"t":{"S":"Tuple"},"c":{"L":[{"N":"1"},{"BOOL":true}]}}}"#,
    );
    assert_stored_as(Shape::Struct { x: 1 }, r#"{"M":{"t":{"S":"Struct"},"c":{"M":{"x":{"N":"1"}}}}}"#);
    assert_eq!(read_item::<Shape>(r#"{"c":{"N":"1"},"t":{"S":"Newtype"}}"#), Shape::Newtype(1));
}

#[test]
fn untagged_enums_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Shape {
        Unit,
        Newtype(u8),
        Tuple(u8, bool),
        Struct { x: u8 },
    }

    assert_stored_as(Shape::Unit, r#"{"NULL":true}"#);
    assert_stored_as(Shape::Newtype(1), r#"{"N":"1"}"#);
    assert_stored_as(Shape::Tuple(1, true), r#"{"L":[{"N":"1"},{"BOOL":true}]}"#);
    assert_stored_as(Shape::Struct { x: 1 }, r#"{"M":{"x":{"N":"1"}}}"#);
}

#[test]
fn flattened_fields_match_stored_format() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Flat {
        id: u8,
        #[serde(flatten)]
        point: Point,
        #[serde(flatten)]
        colour: Colour,
        #[serde(flatten)]
        others: BTreeMap<String, bool>,
    }

    assert_stored_as(
        Flat { id: 0, point: Point { x: 1, y: 2 }, colour: Colour::Red, others: [("z".into(), true)].into() },
        r#"{"M":{"id":{"N":"0"},"x":{"N":"1"},"y":{"N":"2"},"Red":{"NULL":true},"z":{"BOOL":true}}}"#,
    );
}

#[test]
fn standard_library_types_match_stored_format() {
    assert_stored_as(Duration::new(90, 5), r#"{"M":{"secs":{"N":"90"},"nanos":{"N":"5"}}}"#);
    assert_stored_as(
        SystemTime::UNIX_EPOCH + Duration::new(1, 2),
        r#"{"M":{"secs_since_epoch":{"N":"1"},"nanos_since_epoch":{"N":"2"}}}"#,
    );
    assert_stored_as(IpAddr::from([10, 0, 0, 1]), r#"{"S":"10.0.0.1"}"#);
    assert_stored_as(Err::<u8, bool>(true), r#"{"M":{"Err":{"BOOL":true}}}"#);
}

#[test]
fn third_party_types_match_stored_format() {
    assert_stored_as(uuid::Uuid::from_u128(0xAB), r#"{"S":"00000000-0000-0000-0000-0000000000ab"}"#);
    assert_stored_as(rust_decimal::Decimal::new(150, 2), r#"{"S":"1.50"}"#);
    assert_stored_as(
        chrono::DateTime::from_timestamp(1_700_000_000, 500_000_000).unwrap(),
        r#"{"S":"2023-11-14T22:13:20.500Z"}"#,
    );
    assert_stored_as(jiff::Timestamp::from_second(1_700_000_000).unwrap(), r#"{"S":"2023-11-14T22:13:20Z"}"#);
    assert_stored_as(
        serde_json::json!({"a": [null, true, -1, 2.5, "s"]}),
        r#"{"M":{"a":{"L":[{"NULL":true},{"BOOL":true},{"N":"-1"},{"N":"2.5"},{"S":"s"}]}}}"#,
    );
}

#[test]
fn pretty_output_matches_expected_text() {
    let item = Item::from([
        ("a", Value::L(vec![Value::from("[{,:\\\""), Value::L(vec![])])),
        ("b", Value::M(Item::new())),
    ]);
    let expected = r#"{
  "a": {
    "L": [
      {
        "S": "[{,:\\\""
      },
      {
        "L": []
      }
    ]
  },
  "b": {
    "M": {}
  }
}"#;
    assert_eq!(dynojson::to_string_pretty(&item).unwrap(), expected);
    assert_eq!(read_item::<Item>(expected), item);
}
