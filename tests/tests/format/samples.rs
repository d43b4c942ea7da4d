//! Requests and responses from AWS's documentation, in `../shared/samples/api`.

use std::collections::HashMap;
use std::fs;

use dynojson::{Item, Value, Wire};
use dynojson_tests::resolve_shared_path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::Value as Json;

use crate::support::{Set, parse_json, read_item, write_item};

/// Appends every item in `json` to `found`. `member` is the name of the member that contains `json`.
fn collect_items<'a>(json: &'a Json, member: &str, found: &mut Vec<&'a Json>) {
    match (json, member) {
        (
            Json::Object(_),
            "Item" | "Items" | "Key" | "Keys" | "ExpressionAttributeValues" | "ItemCollectionKey",
        ) => {
            found.push(json);
        }
        (Json::Object(tables), "Responses") if tables.values().all(Json::is_array) => {
            tables.values().for_each(|items| collect_items(items, "Items", found));
        }
        (Json::Object(map), _) => map.iter().for_each(|(name, value)| collect_items(value, name, found)),
        (Json::Array(list), _) => list.iter().for_each(|element| collect_items(element, member, found)),
        _ => {}
    }
}

#[test]
fn every_sample_item_round_trips() {
    let mut item_count = 0;
    for file in fs::read_dir(resolve_shared_path("samples/api")).unwrap() {
        let path = file.unwrap().path();
        let document = parse_json(&fs::read_to_string(&path).unwrap());
        let mut items = Vec::new();
        collect_items(&document, "", &mut items);
        assert!(!items.is_empty(), "{}", path.display());
        for item in items {
            assert_eq!(
                &parse_json(&write_item(&read_item::<Item>(&format!("{item:#}")))),
                item,
                "{}",
                path.display()
            );
            item_count += 1;
        }
    }
    assert_eq!(item_count, 38);
}

#[derive(Serialize, Deserialize)]
enum Write<T> {
    PutRequest {
        #[serde(rename = "Item")]
        item: Wire<T>,
    },
}

/// Returns the items of the BatchWriteItem request in `file`. Asserts that the request round-trips.
fn read_batch_items<T: Serialize + DeserializeOwned>(file: &str) -> Vec<T> {
    let text = fs::read_to_string(resolve_shared_path(&format!("samples/api/{file}"))).unwrap();
    let tables: HashMap<String, Vec<Write<T>>> = serde_json::from_str(&text).unwrap();
    assert_eq!(parse_json(&serde_json::to_string(&tables).unwrap()), parse_json(&text));
    tables.into_values().flatten().map(|Write::PutRequest { item }| item.0).collect()
}

#[test]
fn product_catalog_round_trips_as_tagged_enum() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Product {
        id: u32,
        title: String,
        price: u32,
        #[serde(flatten)]
        kind: Kind,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "ProductCategory", rename_all_fields = "PascalCase")]
    enum Kind {
        Book {
            #[serde(rename = "ISBN")]
            isbn: String,
            authors: Vec<String>,
            dimensions: String,
            page_count: u16,
            in_publication: bool,
        },
        Bicycle {
            description: String,
            bicycle_type: String,
            brand: String,
            color: Vec<String>,
        },
    }

    let products = read_batch_items::<Product>("batch-write-product-catalog.json");
    assert_eq!(
        products.iter().map(|product| product.price).collect::<Vec<_>>(),
        [2, 20, 2000, 100, 200, 300, 400, 500]
    );
    assert!(matches!(products[2].kind, Kind::Book { page_count: 600, in_publication: false, .. }));
}

#[test]
fn replies_round_trip_with_timestamps() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Reply {
        id: String,
        reply_date_time: jiff::Timestamp,
        message: String,
        posted_by: String,
    }

    assert_eq!(
        read_batch_items::<Reply>("batch-write-reply.json")[0].reply_date_time.as_millisecond(),
        1_442_347_102_947
    );
}

#[test]
fn all_ten_types_round_trip_as_struct() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct AllTypes {
        #[serde(rename = "pk")]
        key: String,
        #[serde(rename = "ISBN")]
        isbn: String,
        price: u8,
        dimensions: Set<Vec<String>>,
        page_count: Set<Vec<f64>>,
        in_publication: bool,
        binary: ByteBuf,
        binary_set: Set<Vec<Vec<u8>>>,
        nothing: Option<u8>,
        authors: (String, String, u8),
        details: HashMap<String, Value>,
    }

    let item = read_batch_items::<AllTypes>("batch-write-all-types.json").remove(0);
    assert_eq!(item.page_count.0, [42.2, -19.0, 7.5, 314.0 / 100.0]);
    assert_eq!(item.binary, b"this text is base64-encoded");
    assert_eq!(item.binary_set.0, [b"Sunny", b"Rainy", b"Snowy"]);
}
