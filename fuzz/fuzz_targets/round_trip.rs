//! Checks that a parsed value can be written if and only if DynamoDB accepts it, and reads back equal.

#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use dynojson::{Document, Dyno, ErrorKind, Item, Number, Value, Wire};
use dynojson_fuzz::oracle;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_bytes::ByteBuf;

/// Has one field for each code path of the deserializer. The names are short so that the fuzzer finds them.
#[derive(Serialize, Deserialize, Debug, Default, PartialEq)]
#[serde(default)]
struct Typed {
    s: String,
    i: i64,
    f: f64,
    n: Option<Number>,
    b: ByteBuf,
    t: (bool, f32),
    l: Vec<Typed>,
    m: BTreeMap<i8, Vec<String>>,
    e: Vec<Shape>,
    #[serde(deserialize_with = "default_on_error")]
    o: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Shape {
    U,
    N(Value),
    T(u128, char),
    S { s: Option<String> },
}

/// Covers the code paths of the derive: in-place name matching, legacy names and the lookahead for a tag.
#[derive(Dyno, Debug, PartialEq)]
#[serde(tag = "k")]
enum Entity {
    A {
        #[dyno(rename = "s")]
        ss: Option<String>,
        kk: Option<i64>,
        #[dyno(set)]
        n: BTreeSet<Number>,
        l: Option<Vec<Entity>>,
    },
    B {
        #[dyno(rest)]
        rest: Item,
    },
}

fn default_on_error<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<u8>>, D::Error> {
    Ok(Vec::deserialize(deserializer).unwrap_or_default())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let typed = dynojson::from_slice::<Typed>(bytes).ok();
    if let Some(typed) = &typed {
        let _ = check_round_trip(typed, bytes.len());
    }
    let entity = dynojson::from_slice::<Entity>(bytes).ok();
    if let Some(entity) = &entity {
        serde_json::from_str::<serde::de::IgnoredAny>(&Document::text(bytes).unwrap()).unwrap();
        let _ = check_round_trip(entity, bytes.len());
    }
    let Ok(item) = dynojson::from_slice::<Item>(bytes) else { return };
    assert_eq!(dynojson::from_item::<Entity>(&item).ok(), entity);
    assert_eq!(dynojson::from_item::<Typed>(&item).ok(), typed);

    let expected = oracle::encode_item(&item);
    match (check_round_trip(&item, bytes.len()), oracle::compute_item_size(&expected)) {
        (Ok(json), _) => assert_eq!(json, expected),
        // An empty container at depth 32 can be read, but not written.
        (Err(kind), size) => assert!(size.is_none() || kind == ErrorKind::TooDeep),
    }
});

fn check_round_trip<T>(value: &T, input_len: usize) -> Result<serde_json::Value, ErrorKind>
where
    T: Serialize + DeserializeOwned + PartialEq + Debug,
{
    // The capacity varies with the input, so that the sanitizer can detect an overrun at any offset.
    let mut buffer = Vec::with_capacity(input_len);
    let appended = dynojson::append(&mut buffer, value);
    let item = dynojson::to_item(value);
    let size = dynojson::item_size(value);
    if let Err(error) = appended {
        assert!(buffer.is_empty() && size.is_err() || error.kind() == ErrorKind::TooLarge);
        assert_eq!(item.unwrap_err().to_string(), error.to_string());
        return Err(error.kind());
    }

    let json = serde_json::from_slice(&buffer).unwrap();
    assert_eq!(Some(size.unwrap()), oracle::compute_item_size(&json));
    assert_eq!(&dynojson::from_slice::<T>(&buffer).unwrap(), value);
    assert_eq!(&dynojson::from_item::<T>(item.unwrap()).unwrap(), value);
    let pretty = dynojson::to_string_pretty(value).unwrap();
    assert_eq!(&serde_json::from_str::<Wire<T>>(&pretty).unwrap().0, value);
    Ok(json)
}
