//! `Serialize` and `Deserialize` implementations that violate serde's protocol.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dynojson::ErrorKind::{Custom, Duplicate, Set as InvalidSet, Syntax, TooDeep, TooLarge, Type};
use dynojson::Item;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::ser::{Error as _, SerializeMap, SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::{
    TestItem, assert_error, assert_value_rejected, assert_write_rejected, create_item, read_item,
    read_with_text_entry_points, write_item,
};

/// Creates a value whose `Serialize::serialize` method evaluates `$body`.
macro_rules! create_serializable {
    (|$serializer:ident| $body:expr) => {{
        struct CustomSerialize;

        impl Serialize for CustomSerialize {
            fn serialize<S: Serializer>(&self, $serializer: S) -> Result<S::Ok, S::Error> {
                $body
            }
        }
        CustomSerialize
    }};
}

/// Marks `members` as a binary set without validating them.
fn create_binary_set(members: impl Serialize) -> impl Serialize {
    serde_dynamo::binary_set::BinarySet(members)
}

#[test]
fn incorrect_length_hints_are_ignored() {
    let oversized_hint = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(Some(usize::MAX))?;
        map.serialize_entry(
            "a",
            &create_serializable!(|serializer| serializer.serialize_seq(Some(usize::MAX))?.end()),
        )?;
        map.end()
    });
    assert_eq!(write_item(&oversized_hint), r#"{"a":{"L":[]}}"#);

    let zero_hint = create_serializable!(|serializer| {
        let mut list = serializer.serialize_seq(Some(0))?;
        list.serialize_element(&[1_u8])?;
        list.end()
    });
    assert_eq!(write_item(&create_item(&zero_hint)), r#"{"v":{"L":[{"L":[{"N":"1"}]}]}}"#);
    assert_eq!(write_item(&create_item(create_binary_set(&zero_hint))), r#"{"v":{"BS":["AQ=="]}}"#);
}

#[test]
fn discarded_error_fails_write() {
    let list = create_serializable!(|serializer| {
        let mut list = serializer.serialize_seq(None)?;
        let _ = list.serialize_element(&1_u8);
        let _ = list.serialize_element(&("half written", f32::NAN));
        let _ = list.serialize_element(&2_u8);
        list.end()
    });
    assert_write_rejected(&create_item(&list), Custom, "v");
    assert_write_rejected(&create_item(serde_dynamo::number_set::NumberSet(&list)), Custom, "v");
    assert_write_rejected(&create_item(create_binary_set([&list])), Custom, "v[0]");

    let fields = create_serializable!(|serializer| {
        let mut fields = serializer.serialize_struct("Fields", 2)?;
        let _ = fields.serialize_field("a", &[f32::NAN]);
        fields.end()
    });
    assert_write_rejected(&fields, Custom, "");

    let map = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(None)?;
        let _ = map.serialize_entry("", &1);
        let _ = map.serialize_key("a");
        let _ = map.serialize_value(&1);
        map.end()
    });
    assert_write_rejected(&map, Custom, "");
}

#[test]
fn write_rejects_unpaired_key_or_value() {
    let unpaired_key = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_key("a")?;
        map.end()
    });
    assert_write_rejected(&unpaired_key, Custom, "");

    let unpaired_value = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(None)?;
        let _ = map.serialize_value(&1);
        map.end()
    });
    assert_write_rejected(&unpaired_value, Custom, "");
}

#[test]
fn error_inside_item_produces_no_output() {
    let fails_inside_map = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("a", &1)?;
        Err(S::Error::custom("stopped"))
    });
    assert_eq!(assert_write_rejected(&create_item(fails_inside_map), Custom, "v").message(), "stopped");
}

#[test]
fn error_after_end_of_item_produces_no_output() {
    let fails_after_item = create_serializable!(|serializer| {
        create_item(1).serialize(serializer)?;
        Err(S::Error::custom("too late"))
    });
    let mut buffer = b"[".to_vec();
    assert_error(dynojson::append(&mut buffer, &fails_after_item), Custom, "");
    assert_error(dynojson::to_writer(&mut buffer, &fails_after_item), Custom, "");
    assert_eq!(buffer, b"[");
}

#[test]
fn display_error_fails_write() {
    struct FailingDisplay;

    impl fmt::Display for FailingDisplay {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half").and(Err(fmt::Error))
        }
    }

    assert_write_rejected(
        &create_item(create_serializable!(|serializer| serializer.collect_str(&FailingDisplay))),
        Custom,
        "v",
    );
}

/// Returns an item that writes enough bytes to reallocate the buffer and then panics.
fn create_panicking_item() -> impl Serialize {
    create_item((
        "é".repeat(1000),
        create_serializable!(|_serializer| std::panic::resume_unwind(Box::new(()))),
    ))
}

#[test]
fn buffer_and_thread_are_usable_after_panic() {
    let mut buffer = b"[".to_vec();
    assert!(
        catch_unwind(AssertUnwindSafe(|| dynojson::append(&mut buffer, &create_panicking_item()))).is_err()
    );
    assert_eq!(buffer, b"[");
    assert!(catch_unwind(|| dynojson::to_string(&create_panicking_item())).is_err());
    assert_eq!(write_item(&create_item(1)), r#"{"v":{"N":"1"}}"#);
}

#[test]
fn caught_panic_fails_write() {
    let catches_panic = create_serializable!(|serializer| {
        let mut map = serializer.serialize_map(None)?;
        let _ = catch_unwind(AssertUnwindSafe(|| map.serialize_entry("a", &create_panicking_item())));
        map.end()
    });
    assert_write_rejected(&catches_panic, Custom, "");
}

#[test]
fn serialization_is_reentrant() {
    let reentrant = create_serializable!(
        |serializer| serializer.serialize_str(&dynojson::to_string(&create_item(1)).unwrap())
    );
    assert_eq!(write_item(&create_item(reentrant)), r#"{"v":{"S":"{\"v\":{\"N\":\"1\"}}"}}"#);
}

#[test]
fn infinite_values_are_rejected_at_limit() {
    let bytes = create_serializable!(|serializer| serializer.collect_seq((0..u64::MAX).map(|_| 0_u8)));
    assert_error(dynojson::to_string(&create_item(&bytes)), TooLarge, "v[204798]");
    assert_error(dynojson::to_string(&create_item(create_binary_set([&bytes]))), TooLarge, "v[0]");

    let empty_binaries =
        create_serializable!(|serializer| serializer.collect_seq(std::iter::repeat([0_u8; 0])));
    assert_write_rejected(&create_item(create_binary_set(empty_binaries)), InvalidSet, "v[1]");

    let infinitely_nested = create_serializable!(|serializer| [CustomSerialize].serialize(serializer));
    assert_write_rejected(&create_item(infinitely_nested), TooDeep, &format!("v{}", "[0]".repeat(31)));
}

/// Deserializes any error as `None`, like `serde_with::DefaultOnError` but without buffering.
#[derive(Debug, PartialEq)]
struct NoneOnError<T>(Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NoneOnError<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(NoneOnError(T::deserialize(deserializer).ok()))
    }
}

#[test]
fn read_continues_after_discarded_type_error() {
    fn assert_read_continues<T: DeserializeOwned + PartialEq + fmt::Debug>(value: &str) {
        let text = format!(r#"{{"v":{{"L":[{value},{{"S":"next"}}]}}}}"#);
        assert_eq!(
            read_item::<TestItem<(NoneOnError<T>, String)>>(&text).v,
            (NoneOnError(None), "next".into()),
            "{value}"
        );
    }

    let values = [
        r#"{"S":"a"}"#,
        r#"{"N":"256"}"#,
        r#"{"NS":["1","256","3"]}"#,
        r#"{"L":[{"N":"1"},{"L":[{"SS":["a"]}]},{"N":"3"}]}"#,
        r#"{"M":{"a":{"N":"1"},"v":{"M":{}},"z":{"N":"1"}}}"#,
        r#"{"M":{"a":{"N":"1"},"a":{"N":"1"},"v":{"N":"1"}}}"#,
    ];
    for value in values {
        assert_read_continues::<u8>(value);
        assert_read_continues::<Vec<u8>>(value);
        assert_read_continues::<(u8,)>(value);
        assert_read_continues::<TestItem<u8>>(value);
        assert_read_continues::<Result<u8, u8>>(value);
    }
}

#[test]
fn syntax_error_cannot_be_discarded() {
    for value in [r#"{"X":"a"}"#, r#"{"L":[{"N":"1"},]}"#, r#"{"L":[{"S":"mismatch"},{"S":1}]}"#] {
        for result in read_with_text_entry_points::<NoneOnError<TestItem<NoneOnError<Vec<u8>>>>>(&format!(
            r#"{{"v":{value}}}"#
        )) {
            assert_eq!(result.unwrap_err().kind(), Syntax, "{value}");
        }
    }
}

/// Declares the type `$name`, whose `Visitor::visit_map` method evaluates `$body`.
macro_rules! declare_map_visitor {
    ($name:ident, |$map:ident| $body:expr) => {
        #[derive(Debug)]
        struct $name;

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map($name)
            }
        }

        impl<'de> Visitor<'de> for $name {
            type Value = Self;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut $map: A) -> Result<Self, A::Error> {
                $body.map(|_| self)
            }
        }
    };
}

const TWO_ENTRY_MAP: &str = r#"{"M":{"a":{"N":"1"},"b":{"N":"2"}}}"#;

#[test]
fn read_rejects_entries_unconsumed_by_visitor() {
    declare_map_visitor!(FirstEntryOnly, |map| map.next_entry::<String, u8>());
    assert_value_rejected::<FirstEntryOnly>(TWO_ENTRY_MAP, Type, "v.b");
}

#[test]
fn visitor_can_request_entries_after_end_of_map() {
    declare_map_visitor!(ReadsPastEnd, |map| (0..5)
        .try_for_each(|_| map.next_entry::<String, u8>().map(drop)));
    let text = format!(r#"{{"v":{{"L":[{TWO_ENTRY_MAP},{{"N":"3"}}]}}}}"#);
    assert_eq!(dynojson::from_str::<TestItem<(ReadsPastEnd, u8)>>(&text).unwrap().v.1, 3);
}

#[test]
fn read_rejects_out_of_order_visitor_calls() {
    declare_map_visitor!(ValueFirst, |map| map
        .next_value::<IgnoredAny>()
        .and_then(|_| map.next_value::<u8>()));
    declare_map_visitor!(KeysOnly, |map| (0..3).try_for_each(|_| map.next_key::<String>().map(drop)));

    let text = format!(r#"{{"v":{TWO_ENTRY_MAP}}}"#);
    assert!(read_with_text_entry_points::<TestItem<ValueFirst>>(&text).iter().all(Result::is_err));
    assert!(read_with_text_entry_points::<TestItem<KeysOnly>>(&text).iter().all(Result::is_err));
    assert!(dynojson::from_item::<TestItem<ValueFirst>>(read_item::<Item>(&text)).is_err());
}

#[test]
fn duplicate_name_is_rejected_even_if_visitor_ignores_it() {
    declare_map_visitor!(IgnoresDuplicates, |map| (0..3)
        .try_for_each(|_| map.next_entry::<IgnoredAny, IgnoredAny>().map(drop)));
    assert_value_rejected::<IgnoresDuplicates>(&TWO_ENTRY_MAP.replace('b', "a"), Duplicate, "v.a");
}
