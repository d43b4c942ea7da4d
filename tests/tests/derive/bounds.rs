//! Enforcement of `max_len` and `max_items` on write.

use std::collections::BTreeMap;

use dynojson::{Dyno, ErrorKind};
use serde::{Deserialize, Serialize};

use crate::get_write_error;

/// Asserts that `$valid` is written, and that each `$invalid` is rejected with a bound error at `$path`.
macro_rules! assert_bounds {
    ($(#[$attribute:meta])* $type:ty = $valid:expr, $($invalid:expr => $path:literal),+) => {{
        #[derive(Dyno)]
        struct TestItem {
            $(#[$attribute])*
            v: $type,
        }

        let size = dynojson::item_size(&TestItem { v: $valid }).unwrap();
        assert!(TestItem::SIZE.max.is_none_or(|max| size <= max));
        $(assert_eq!(get_write_error(&TestItem { v: $invalid }), (ErrorKind::Bound, $path.into()));)+
    }};
}

#[derive(Serialize, Deserialize)]
struct Foreign(String);

#[derive(Dyno)]
struct Unbounded(Vec<String>);

type Words = Vec<String>;

fn create_string(len: usize) -> String {
    "x".repeat(len)
}

#[test]
fn bounds_apply_recursively_until_next_derived_type() {
    assert_bounds!(#[dyno(max_len = 2)] String = "é".into(), "éa".into() => "v");
    assert_bounds!(#[dyno(max_len = 2)] Option<Box<str>> = None, Some("abc".into()) => "v");
    assert_bounds!(#[dyno(max_len = 2, binary)] Vec<u8> = vec![1, 2], vec![1, 2, 3] => "v");
    assert_bounds!(#[dyno(max_items = 2)] Vec<Vec<u8>> = vec![vec![1, 2]; 2], vec![vec![]; 3] => "v", vec![vec![1, 2, 3]] => "v[0]");
    assert_bounds!(#[dyno(max_items = 1, max_len = 1)] Words = vec![create_string(1)], vec![create_string(2)] => "v[0]", vec![create_string(0); 2] => "v");
    assert_bounds!(#[dyno(max_items = 1, max_len = 2, set)] Vec<Vec<u8>> = vec![vec![1, 2]], vec![vec![1, 2, 3]] => "v[0]", vec![vec![1], vec![2]] => "v");
    assert_bounds!(#[dyno(max_len = 1)] (u64, [String; 2]) = (u64::MAX, [create_string(1), create_string(1)]), (0, [create_string(1), create_string(2)]) => "v[1][1]");
    assert_bounds!(#[dyno(max_len = 2, max_items = 1)] BTreeMap<u32, Option<String>> = [(99, None)].into(),
        [(100, None)].into() => "v.100", [(1, Some(create_string(3)))].into() => "v.1", [(1, None), (2, None)].into() => "v");
    assert_bounds!(#[dyno(max_len = 1, max_items = 1)] BTreeMap<String, Unbounded> = [(create_string(1), Unbounded(vec![create_string(9); 9]))].into(),
        [(create_string(2), Unbounded(vec![]))].into() => "v.xx");
    assert_bounds!(#[dyno(max_len = 2, max_items = 1)] Vec<Option<Foreign>> = vec![Some(Foreign(create_string(2)))], vec![Some(Foreign(create_string(3)))] => "v[0]");
}

#[test]
fn bound_error_message_includes_limit() {
    #[derive(Dyno, Debug)]
    struct Note(#[dyno(max_len = 3)] String);

    let error = dynojson::to_string(&BTreeMap::from([("note", Note(create_string(5)))])).unwrap_err();
    assert_eq!(error.to_string(), "note: length of 5 bytes exceeds `max_len = 3`");
    assert_eq!(
        dynojson::from_value::<Note>(dynojson::Value::S(create_string(5))).unwrap().0.len(),
        5,
        "reads are not bounded"
    );
}

#[test]
fn foreign_type_with_max_len_must_serialize_as_scalar() {
    #[derive(Dyno)]
    struct Json {
        #[dyno(max_len = 3)]
        v: serde_json::Value,
    }

    assert_eq!(Json::SIZE.max, Some(1 + 3));
    for v in [serde_json::json!([]), serde_json::json!({}), serde_json::json!(true)] {
        assert_eq!(get_write_error(&Json { v }), (ErrorKind::Type, "v".into()));
    }
    assert_eq!(dynojson::item_size(&Json { v: 9999.into() }).unwrap(), 1 + 3);
    assert_eq!(get_write_error(&Json { v: 99999.into() }), (ErrorKind::Bound, "v".into()));
}

#[test]
fn bounds_on_generic_field_match_size() {
    #[derive(Dyno)]
    struct Page<T> {
        #[dyno(max_items = 1, max_len = 2)]
        v: Vec<T>,
    }

    assert_eq!(Page::<String>::SIZE.max, Some(1 + 3 + 1 + 2));
    assert_eq!(get_write_error(&Page { v: vec![create_string(3)] }), (ErrorKind::Bound, "v[0]".into()));
    assert_eq!(Page::<Vec<u8>>::SIZE.max, None);
    assert_eq!(dynojson::item_size(&Page { v: vec![vec![0_u8; 3]] }).unwrap(), 1 + 3 + 1 + 3 + 3 * 2);
    assert!(dynojson::to_string(&Page { v: vec![Foreign(create_string(2))] }).is_ok());
}
