//! High-precision numbers, sets and binaries in `rest` fields, flattened fields and enums are either
//! preserved or rejected with an error that states the fix.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use dynojson::{Dyno, ErrorKind, Item, Number, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{get_read_error, get_write_error, read_item};

const NUMBER: &str = r#""n":{"N":"1234567890123456789012345678901234567.8"}"#;
const SET: &str = r#""s":{"NS":["1","1234567890123456789012345678901234567.8"]}"#;
const BINARY: &str = r#""b":{"B":"AP8="}"#;
const TAG: &str = r#""type":{"S":"A"}"#;

fn format_item(entries: &[&str]) -> String {
    format!("{{{}}}", entries.join(","))
}

/// Asserts that the item with `entries` round-trips through `T`, for every rotation of `entries`.
#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(entries: &[&str]) {
    for rotation in 0..entries.len() {
        let mut entries = entries.to_vec();
        entries.rotate_left(rotation);
        let text = format_item(&entries);
        assert_eq!(
            dynojson::to_item(&read_item::<T>(&text)).unwrap(),
            dynojson::from_str::<Item>(&text).unwrap()
        );
    }
}

#[derive(Dyno, Debug, PartialEq)]
struct Typed {
    n: Number,
    #[dyno(set)]
    s: BTreeSet<Number>,
    #[dyno(binary)]
    b: Vec<u8>,
}

#[derive(Dyno, Debug, PartialEq)]
struct Untyped {
    n: Value,
    s: Value,
    b: Value,
}

#[derive(Dyno, Debug, PartialEq)]
struct Rest {
    #[dyno(rename = "k")]
    known: Option<u8>,
    #[dyno(rest)]
    rest: Item,
}

macro_rules! declare_wrappers {
    ($($derive:path),*) => {
        #[derive($($derive,)* Debug, PartialEq)]
        pub struct Flattened<T> {
            #[serde(flatten)]
            pub inner: T,
        }

        #[derive($($derive,)* Debug, PartialEq)]
        #[serde(tag = "type")]
        pub enum Tagged<T> {
            A(T),
        }

        #[derive($($derive,)* Debug, PartialEq)]
        #[serde(untagged)]
        pub enum Untagged<T> {
            Other { other: bool },
            A(T),
        }
    };
}

declare_wrappers!(Dyno);

mod with_serde {
    declare_wrappers!(serde::Serialize, serde::Deserialize);
}

#[test]
fn dyno_wrappers_preserve_every_type() {
    macro_rules! assert_round_trip_in_wrappers {
        ($($content:ty),*) => {$(
            assert_round_trip::<$content>(&[NUMBER, SET, BINARY]);
            assert_round_trip::<Flattened<$content>>(&[NUMBER, SET, BINARY]);
            assert_round_trip::<Untagged<$content>>(&[NUMBER, SET, BINARY]);
            assert_round_trip::<Tagged<$content>>(&[NUMBER, SET, BINARY, TAG]);
            assert_round_trip::<Untagged<Flattened<Tagged<Flattened<$content>>>>>(&[NUMBER, SET, BINARY, TAG]);
        )*};
    }

    assert_round_trip_in_wrappers!(Typed, Untyped, Rest, Item, BTreeMap<String, Value>);
}

#[test]
fn serde_buffer_preserves_typed_fields() {
    assert_round_trip::<with_serde::Flattened<Typed>>(&[NUMBER, SET, BINARY]);
    assert_round_trip::<with_serde::Untagged<Typed>>(&[NUMBER, SET, BINARY]);
    assert_round_trip::<with_serde::Tagged<Typed>>(&[NUMBER, SET, BINARY, TAG]);
    assert_round_trip::<with_serde::Flattened<Tagged<Typed>>>(&[NUMBER, SET, BINARY, TAG]);
    assert_round_trip::<with_serde::Flattened<Item>>(&[NUMBER, BINARY]);
}

#[test]
fn untyped_set_in_serde_buffer_is_rejected_with_suggested_fix() {
    let text = format_item(&[NUMBER, SET, BINARY, TAG]);
    for error in [
        get_read_error::<with_serde::Flattened<Item>>(&text),
        get_read_error::<with_serde::Tagged<Untyped>>(&text),
        get_read_error::<with_serde::Tagged<Rest>>(&text),
        get_read_error::<with_serde::Flattened<Tagged<Item>>>(&text),
    ] {
        assert!(error.message().contains("derive `Dyno`") && error.message().contains("rest"), "{error}");
    }
}

#[test]
fn rest_contains_only_undeclared_attributes() {
    let both_names = format_item(&[r#""known":{"N":"1"}"#, r#""k":{"N":"2"}"#, BINARY, TAG]);
    let expected = Rest { known: Some(2), rest: [("b", Value::B(vec![0, 255]))].into() };
    assert_eq!(read_item::<Tagged<Rest>>(&both_names), Tagged::A(expected));
    assert_eq!(get_read_error::<Rest>(&format_item(&[BINARY, BINARY])).kind(), ErrorKind::Duplicate);
    for name in ["k", "known"] {
        assert_eq!(
            get_write_error(&Rest { known: None, rest: [(name, 1)].into() }),
            (ErrorKind::Duplicate, name.into())
        );
    }
    let tag_in_rest = Tagged::A(Rest { known: None, rest: [("type", 1)].into() });
    assert_eq!(get_write_error(&tag_in_rest), (ErrorKind::Duplicate, "type".into()));
}

#[test]
fn tagged_enum_reports_path_and_position_for_any_tag_position() {
    let invalid_set = r#""s":{"SS":["x"]}"#;
    for (entries, column) in [([TAG, invalid_set], 30), ([invalid_set, TAG], 13)] {
        let error = get_read_error::<Tagged<Typed>>(&format_item(&entries));
        assert_eq!(error.to_string(), format!("s[0]: expected N, found S at line 1 column {column}"));
    }
    let get_error_kind_and_path = |entries: &[&str]| {
        let error = get_read_error::<Tagged<Item>>(&format_item(entries));
        (error.kind(), error.path().to_string())
    };
    assert_eq!(get_error_kind_and_path(&[NUMBER]), (ErrorKind::Missing, "type".into()));
    assert_eq!(get_error_kind_and_path(&[r#""type":{"N":"1"}"#]), (ErrorKind::Type, "type".into()));
    assert_eq!(
        get_error_kind_and_path(&[NUMBER, r#""type":{"S":"Z"}"#]),
        (ErrorKind::UnknownEntity, "type".into())
    );
    assert_eq!(get_error_kind_and_path(&[TAG, NUMBER, TAG]), (ErrorKind::Duplicate, "type".into()));
}

#[test]
fn flattened_option_is_none_only_if_all_attributes_are_absent() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Pair {
        a: u8,
        b: u8,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Outer {
        #[serde(flatten)]
        pair: Option<Pair>,
        #[serde(flatten)]
        tagged: Option<Tagged<Typed>>,
    }

    assert_eq!(read_item::<Outer>("{}"), Outer { pair: None, tagged: None });
    assert_eq!(get_read_error::<Outer>(r#"{"a":{"N":"1"}}"#).path().to_string(), "b");
    assert_eq!(get_read_error::<Outer>(&format_item(&[TAG])).path().to_string(), "n");
}

#[test]
fn flattened_option_propagates_errors_of_nested_flatten_and_untagged() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Outer {
        #[serde(flatten)]
        open: Option<Flattened<Typed>>,
        #[serde(flatten)]
        untagged: Option<Untagged<Flattened<Pair>>>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Pair {
        left: u8,
        right: u8,
    }

    assert_eq!(read_item::<Outer>("{}"), Outer { open: None, untagged: None });
    assert_eq!(get_read_error::<Outer>(&format_item(&[BINARY])).kind(), ErrorKind::Missing);
    assert_eq!(get_read_error::<Outer>(r#"{"left":{"N":"1"}}"#).kind(), ErrorKind::Type);
}

#[test]
fn write_rejects_flattened_map_key_that_duplicates_parent_field() {
    #[derive(Dyno)]
    struct Outer {
        #[dyno(rename = "k")]
        known: Option<u8>,
        #[serde(flatten)]
        more: BTreeMap<String, u8>,
    }

    for name in ["k", "known"] {
        let outer = Outer { known: None, more: [(name.into(), 1)].into() };
        assert_eq!(get_write_error(&outer), (ErrorKind::Duplicate, name.into()));
    }
}

#[test]
fn untagged_variant_does_not_match_value_of_later_variant() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Any {
        Tags {
            #[dyno(set)]
            tags: Vec<u8>,
        },
        Set(#[dyno(set)] Vec<u8>),
        Narrow(f32),
        Float(f64),
        Exact(Number),
        Named {
            name: bool,
        },
        Nothing,
    }

    let long_number = "1234567890123456789012345678901234567.8".parse().unwrap();
    for value in [
        Any::Tags { tags: vec![] },
        Any::Narrow(0.1),
        Any::Float(16_777_217.0),
        Any::Exact(long_number),
        Any::Named { name: true },
        Any::Nothing,
    ] {
        assert_eq!(dynojson::from_value::<Any>(dynojson::to_value(&value).unwrap()).unwrap(), value);
    }
}

#[test]
fn only_top_level_tag_reports_unknown_entity() {
    let error = get_read_error::<BTreeMap<String, Tagged<Item>>>(r#"{"v":{"M":{"type":{"S":"Z"}}}}"#);
    assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::UnknownVariant, "v.type".into()));
}
