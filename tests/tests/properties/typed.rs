//! Validity, round trips and serde_dynamo compatibility of a type that covers serde's whole data model.

use std::collections::{BTreeMap, BTreeSet};

use dynojson::Item;
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::Value as Json;

use crate::random_formatter::generate_formatters;
use crate::strategies::{generate_bytes, generate_names, generate_strings};
use crate::{create_seeded_config, oracle};

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
struct Record {
    scalars: (bool, char, i8, u64, i64, f32, ()),
    note: Option<String>,
    blob: ByteBuf,
    by_name: BTreeMap<String, External>,
    by_number: BTreeMap<i32, Adjacent>,
    #[serde(with = "serde_dynamo::string_set")]
    tags: BTreeSet<String>,
    #[serde(with = "serde_dynamo::number_set")]
    codes: BTreeSet<i64>,
    #[serde(with = "serde_dynamo::binary_set")]
    hashes: BTreeSet<ByteBuf>,
    flat: Flat,
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
struct Flat {
    untagged: Vec<Untagged>,
    #[serde(flatten)]
    internal: Internal,
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
enum External {
    Unit,
    Newtype(f64),
    Tuple(u16, String),
    Struct { inner: Option<i32> },
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[serde(tag = "type")]
enum Internal {
    Unit,
    Struct { price: f64, external: External },
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Unit,
    Newtype(External),
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[serde(untagged)]
enum Untagged {
    Integer(i64),
    Text(String),
    List(Vec<bool>),
}

/// Generates floats with a unique shortest representation, so that all formatters produce the same text.
fn generate_floats() -> impl Strategy<Value = f64> {
    (-999_999_999_999_999..=999_999_999_999_999_i64, 0..50, -30..20)
        .prop_map(|(digits, shift, power)| format!("{}e{power}", digits >> shift).parse().unwrap())
}

fn generate_external_enums() -> impl Strategy<Value = External> {
    prop_oneof![
        Just(External::Unit),
        generate_floats().prop_map(External::Newtype),
        (any::<u16>(), generate_strings()).prop_map(|(number, text)| External::Tuple(number, text)),
        any::<Option<i32>>().prop_map(|inner| External::Struct { inner }),
    ]
}

fn generate_flat_structs() -> impl Strategy<Value = Flat> {
    let untagged = prop_oneof![
        any::<i64>().prop_map(Untagged::Integer),
        generate_strings().prop_map(Untagged::Text),
        vec(any::<bool>(), 0..3).prop_map(Untagged::List),
    ];
    let internal = prop_oneof![
        Just(Internal::Unit),
        (generate_floats(), generate_external_enums())
            .prop_map(|(price, external)| Internal::Struct { price, external }),
    ];
    (vec(untagged, 0..4), internal).prop_map(|(untagged, internal)| Flat { untagged, internal })
}

prop_compose! {
    fn generate_records()(
        (flag, character, small, unsigned, signed, cents) in any::<(bool, char, i8, u64, i64, i16)>(),
        note in proptest::option::of(generate_strings()),
        blob in generate_bytes().prop_map(ByteBuf::from),
        by_name in btree_map(generate_names(), generate_external_enums(), 0..4),
        by_number in btree_map(any::<i32>(), prop_oneof![Just(Adjacent::Unit), generate_external_enums().prop_map(Adjacent::Newtype)], 0..4),
        tags in btree_set(generate_strings(), 1..4),
        codes in btree_set(any::<i64>(), 1..4),
        hashes in btree_set(generate_bytes().prop_map(ByteBuf::from), 1..3),
        flat in generate_flat_structs(),
    ) -> Record {
        let scalars = (flag, character, small, unsigned, signed, f32::from(cents) / 100.0, ());
        Record { scalars, note, blob, by_name, by_number, tags, codes, hashes, flat }
    }
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn text_item_and_size_agree_and_round_trip(record in generate_records(), formatter in generate_formatters()) {
        let text = dynojson::to_string(&record).unwrap();
        let item = dynojson::to_item(&record).unwrap();
        let json: Json = serde_json::from_str(&text).unwrap();
        prop_assert_eq!(&oracle::encode_item(&item), &json);
        prop_assert_eq!(Some(dynojson::item_size(&record).unwrap()), oracle::compute_item_size(&json));
        prop_assert_eq!(&dynojson::from_str::<Item>(&text).unwrap(), &item);

        prop_assert_eq!(&dynojson::from_str::<Record>(&text).unwrap(), &record);
        prop_assert_eq!(&dynojson::from_str::<Record>(&formatter.format_json(&json)).unwrap(), &record);
        prop_assert_eq!(&dynojson::from_item::<Record>(&item).unwrap(), &record);
        prop_assert_eq!(dynojson::from_item::<Record>(item).unwrap(), record);
    }

    #[test]
    fn output_is_interchangeable_with_serde_dynamo(record in generate_records()) {
        let dynojson_text = dynojson::to_string(&record).unwrap();
        let serde_dynamo_text = serde_json::to_string(&serde_dynamo::to_item::<_, serde_dynamo::Item>(&record).unwrap()).unwrap();
        prop_assert_eq!(serde_json::from_str::<Json>(&dynojson_text).unwrap(), serde_json::from_str::<Json>(&serde_dynamo_text).unwrap());

        prop_assert_eq!(&dynojson::from_str::<Record>(&serde_dynamo_text).unwrap(), &record);
        let serde_dynamo_item: serde_dynamo::Item = serde_json::from_str(&dynojson_text).unwrap();
        prop_assert_eq!(serde_dynamo::from_item::<_, Record>(serde_dynamo_item).unwrap(), record);
    }
}
