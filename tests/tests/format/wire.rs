//! `Wire`, which embeds a DynamoDB JSON item in another serde format.

use dynojson::{Item, Wire};
use serde::{Deserialize, Serialize};

use crate::support::{TestItem, create_item, parse_json, write_item};

const ITEM: &str = r#"{"b":{"B":"aGk="},"bs":{"BS":["aGk="]},"l":{"L":[{"NULL":true},{"BOOL":true}]},"m":{"M":{"s":{"S":"\"é"}}},"n":{"N":"1.2345678901234567890123456789012345678"},"ns":{"NS":["0.5"]},"ss":{"SS":["a"]}}"#;

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Request<T> {
    table: String,
    item: Wire<T>,
    key: Option<Wire<T>>,
}

fn create_request() -> Request<Item> {
    Request { table: "t".into(), item: Wire(dynojson::from_str(ITEM).unwrap()), key: None }
}

fn format_request_body() -> String {
    format!(r#"{{"table":"t","item":{ITEM},"key":null}}"#)
}

#[test]
fn wire_round_trips_through_serde_json_text() {
    assert_eq!(serde_json::to_string(&create_request()).unwrap(), format_request_body());
    assert_eq!(serde_json::from_str::<Request<Item>>(&format_request_body()).unwrap(), create_request());
    assert_eq!(
        serde_json::from_reader::<_, Request<Item>>(format_request_body().as_bytes()).unwrap(),
        create_request()
    );
    let borrowed: TestItem<Wire<TestItem<&str>>> =
        serde_json::from_str(r#"{"v": {"v": {"S": "lent"}}}"#).unwrap();
    assert_eq!(borrowed.v.v, "lent");
}

#[test]
fn serde_json_pretty_indents_embedded_item() {
    let pretty = serde_json::to_string_pretty(&create_item(create_request().item)).unwrap();
    assert_eq!(pretty, serde_json::to_string_pretty(&create_item(parse_json(ITEM))).unwrap());
    assert_eq!(serde_json::from_str::<TestItem<Wire<Item>>>(&pretty).unwrap().v, create_request().item);
}

#[test]
fn wire_round_trips_through_serde_json_value() {
    let value = parse_json(&format_request_body());
    assert_eq!(serde_json::to_value(create_request()).unwrap(), value);
    assert_eq!(Request::deserialize(&value).ok(), Some(create_request()));
    assert_eq!(serde_json::from_value(value).ok(), Some(create_request()));
}

#[test]
fn wire_round_trips_in_flattened_field_and_tagged_enum() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Flattened<T> {
        #[serde(flatten)]
        inner: T,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "op")]
    enum Tagged {
        Put(Request<Item>),
    }

    assert_eq!(serde_json::to_string(&Flattened { inner: create_request() }).unwrap(), format_request_body());
    assert_eq!(
        serde_json::from_str(&format_request_body()).ok(),
        Some(Flattened { inner: create_request() })
    );
    assert_eq!(serde_json::to_string(&Flattened { inner: create_request().item }).unwrap(), ITEM);
    assert_eq!(serde_json::from_str(ITEM).ok(), Some(Flattened { inner: create_request().item }));

    let tagged = format!(r#"{{"op":"Put",{}"#, &format_request_body()[1..]);
    assert_eq!(serde_json::to_string(&Tagged::Put(create_request())).unwrap(), tagged);
    assert_eq!(serde_json::from_str(&tagged).ok(), Some(Tagged::Put(create_request())));

    let duplicate_names = r#"{"v":{"a":{"N":"1"},"a":{"N":"2"}}}"#;
    let error = serde_json::from_str::<Flattened<TestItem<Wire<Item>>>>(duplicate_names).unwrap_err();
    assert!(error.to_string().starts_with("a: duplicate attribute name"), "{error}");
}

#[test]
fn human_readable_format_stores_type_tags() {
    assert_eq!(toml::to_string(&create_item(Wire(create_item(1.5)))).unwrap(), "[v.v]\nN = \"1.5\"\n");
    assert_eq!(toml::from_str(&toml::to_string(&create_request()).unwrap()).ok(), Some(create_request()));
}

#[test]
fn binary_format_stores_item_as_text() {
    let mut cbor = Vec::new();
    ciborium::into_writer(&create_request().item, &mut cbor).unwrap();
    assert_eq!(ciborium::from_reader::<String, _>(&cbor[..]).unwrap(), ITEM);
    assert_eq!(ciborium::from_reader::<Wire<Item>, _>(&cbor[..]).unwrap(), create_request().item);

    let large_item = Wire(create_item("x".repeat(100_000)));
    cbor.clear();
    ciborium::into_writer(&large_item, &mut cbor).unwrap();
    assert_eq!(ciborium::from_reader::<Wire<TestItem<String>>, _>(&cbor[..]).unwrap(), large_item);
}

#[test]
fn wire_is_transparent_to_dynojson() {
    crate::support::assert_stored_as(Wire(create_item(1)), r#"{"M":{"v":{"N":"1"}}}"#);
    assert_eq!(write_item(&create_request().item), ITEM);
}

#[test]
fn error_reports_item_path_and_document_line() {
    let body = "{\n\n\n\"v\": {\"v\": {\"S\": \"one\"}}}";
    let error = serde_json::from_str::<TestItem<Wire<TestItem<u8>>>>(body).unwrap_err();
    assert!(error.to_string().starts_with("v: expected N, found S at line 4 column"), "{error}");

    let error = serde_json::from_str::<TestItem<Item>>("{\n\n\n\"v\": {\"n\": 1e126}}").unwrap_err();
    assert_eq!(error.line(), 4, "{error}");
}
