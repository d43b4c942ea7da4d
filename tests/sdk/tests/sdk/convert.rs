//! `AttributeValue` conversion, compared with manually constructed values and with serde_dynamo.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use dynojson::sdk::{self, Attributes};
use dynojson::{Dyno, ErrorKind, Item};
use serde::{Deserialize, Serialize};

use crate::fixtures::create_shop_table;

#[derive(Dyno, Debug, PartialEq)]
struct AllTypes {
    pk: String,
    sk: String,
    n: f64,
    #[dyno(binary)]
    b: Vec<u8>,
    bool: bool,
    null: (),
    m: BTreeMap<String, i8>,
    l: (u8, String),
    #[dyno(set)]
    ss: BTreeSet<String>,
    #[dyno(set)]
    ns: BTreeSet<u128>,
    #[dyno(set)]
    bs: BTreeSet<Vec<u8>>,
}

fn create_all_types_sample() -> (AllTypes, Attributes) {
    let value = AllTypes {
        pk: "Zoë \"\n".into(),
        sk: "1".into(),
        n: -1.5e-7,
        b: vec![0, 255],
        bool: true,
        null: (),
        m: [("k".into(), -1)].into(),
        l: (1, String::new()),
        ss: ["a".into()].into(),
        ns: [10_u128.pow(37) + 1].into(),
        bs: [vec![1]].into(),
    };
    let attributes = [
        ("pk", AttributeValue::S("Zoë \"\n".into())),
        ("sk", AttributeValue::S("1".into())),
        ("n", AttributeValue::N("-0.00000015".into())),
        ("b", AttributeValue::B(Blob::new([0, 255]))),
        ("bool", AttributeValue::Bool(true)),
        ("null", AttributeValue::Null(true)),
        ("m", AttributeValue::M([("k".into(), AttributeValue::N("-1".into()))].into())),
        ("l", AttributeValue::L(vec![AttributeValue::N("1".into()), AttributeValue::S(String::new())])),
        ("ss", AttributeValue::Ss(vec!["a".into()])),
        ("ns", AttributeValue::Ns(vec!["10000000000000000000000000000000000001".into()])),
        ("bs", AttributeValue::Bs(vec![Blob::new([1])])),
    ];
    (value, attributes.map(|(name, value)| (name.to_owned(), value)).into())
}

#[test]
fn all_types_round_trip_through_attribute_values() {
    let (value, attributes) = create_all_types_sample();
    assert_eq!(sdk::to_item(&value).unwrap(), attributes);
    assert_eq!(sdk::from_item::<AllTypes>(&attributes).unwrap(), value);
    assert_eq!(sdk::from_item::<Item>(&attributes).unwrap(), dynojson::to_item(&value).unwrap());
    assert_eq!(sdk::from_item::<AllTypes>(attributes).unwrap(), value);
}

#[tokio::test]
async fn all_types_round_trip_between_table_and_sdk_client() {
    let table = create_shop_table().await;
    let (value, attributes) = create_all_types_sample();
    table.put(&value).await.unwrap();
    assert_eq!(
        table.client().scan().table_name("shop").send().await.unwrap().items(),
        std::slice::from_ref(&attributes)
    );

    table.delete(&table.key_of(&value).unwrap()).if_present().await.unwrap();
    table.client().put_item().table_name("shop").set_item(Some(attributes)).send().await.unwrap();
    assert_eq!(table.scan::<AllTypes>().await.unwrap(), [value]);
}

#[test]
fn serde_type_conversion_matches_serde_dynamo() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    enum Shape {
        Dot,
        Circle { radius: f32 },
    }

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Drawing {
        shapes: Vec<Shape>,
        title: Option<String>,
        #[serde(with = "serde_dynamo::string_set")]
        tags: Vec<String>,
        #[serde(with = "serde_bytes")]
        thumbnail: Vec<u8>,
    }

    let shapes = vec![Shape::Dot, Shape::Circle { radius: 0.1 }];
    let drawing = Drawing { shapes, title: None, tags: vec!["a".into()], thumbnail: vec![1] };
    let expected: Attributes = serde_dynamo::to_item(&drawing).unwrap();
    assert_eq!(sdk::to_item(&drawing).unwrap(), expected);
    assert_eq!(sdk::from_items::<Drawing>(vec![expected]).unwrap(), [drawing]);
}

#[test]
fn from_items_borrows_strings_from_input() {
    let items = sdk::to_items([BTreeMap::from([("a", "x")]), BTreeMap::from([("b", "y")])]).unwrap();
    let borrowed: Vec<BTreeMap<&str, &str>> = sdk::from_items(&items).unwrap();
    assert!(std::ptr::eq(borrowed[1]["b"], items[1]["b"].as_s().unwrap().as_str()));
    assert_eq!(sdk::from_attribute_value::<&str>(&sdk::to_attribute_value("z").unwrap()).unwrap(), "z");
}

#[test]
fn error_path_contains_item_index_and_attribute_name() {
    let create_item = |value| Attributes::from([("n".to_owned(), value)]);
    for (value, kind) in [
        (AttributeValue::N("NaN".into()), ErrorKind::Number),
        (AttributeValue::Null(false), ErrorKind::Type),
        (AttributeValue::S("1".into()), ErrorKind::Type),
    ] {
        let error = sdk::from_items::<BTreeMap<String, Option<u8>>>([
            create_item(AttributeValue::Null(true)),
            create_item(value),
        ])
        .unwrap_err();
        assert_eq!((error.kind(), error.path().to_string().as_str()), (kind, "[1].n"));
    }
    let error = sdk::to_items([BTreeMap::from([("n", f64::NAN)])]).unwrap_err();
    assert_eq!(error.path().to_string(), "[0].n");
}
