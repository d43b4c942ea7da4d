//! Compares the what-if changes with what a derived type stores.

use std::collections::BTreeSet;

use dynojson::Dyno;
use serde_json::{Value, json};

use super::{Server, parse_embedded_json};

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Record {
    #[dyno(compress, rename = "l")]
    pub lines: Vec<Lines>,
    #[dyno(set, compress, rename = "n")]
    pub notes: BTreeSet<String>,
    #[dyno(binary, compress)]
    pub short: Vec<u8>,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Lines {
    #[dyno(set, rename = "c")]
    pub codes: BTreeSet<i64>,
    #[dyno(compress)]
    pub title: String,
}

fn evaluate_changes(text: &str, changes: &Value) -> Value {
    let request = json!({"format": "dynamodb", "text": text, "changes": changes});
    Server::start().post("api/item", &request).expect_json()["item"].take()
}

#[test]
fn combined_changes_store_what_the_printed_type_stores() {
    let line = json!({"M": {"codes": {"L": [{"N": "20"}, {"N": "3"}]}, "title": {"S": "tea ".repeat(50)}}});
    let line_without_codes = json!({"M": {"codes": {"L": []}, "title": {"S": "cup"}}});
    let stored = json!({
        "lines": {"L": [line, line, line_without_codes]},
        "notes": {"L": [{"S": "z".repeat(90)}, {"S": "a".repeat(80)}]},
        "short": {"B": "AQID"},
    });
    let changes = json!([
        {"path": ["lines"], "compress": true, "rename": "l"},
        {"path": ["lines", "codes"], "set": true, "rename": "c"},
        {"path": ["lines", "title"], "compress": true},
        {"path": ["notes"], "set": true, "compress": true, "rename": "n"},
        {"path": ["short"], "compress": true},
    ]);
    let item = evaluate_changes(&stored.to_string(), &changes);

    let (_, definitions) = item["rust"].as_str().unwrap().split_once("\n\n").unwrap();
    assert!(include_str!("what_if.rs").contains(definitions), "{definitions}");
    let record: Record = dynojson::from_str(&stored.to_string()).unwrap();
    let expected: Value = serde_json::from_str(&dynojson::to_string(&record).unwrap()).unwrap();
    let what_if = &item["what_if"];
    assert_eq!(parse_embedded_json(&what_if["dynamodb"]), expected);
    assert_eq!(what_if["size"]["bytes"], dynojson::item_size(&record).unwrap());
    // Two lists of 5 + 3 + 3 + 3 bytes and an empty one of 5 + 3 become two sets of 1 + 2 + 2.
    assert_eq!([&what_if["effects"][1]["bytes_before"], &what_if["effects"][1]["bytes_after"]], [36, 10]);
    assert!(
        what_if["effects"][4]["notes"][0].as_str().unwrap().contains("would not make this value smaller")
    );
}

#[test]
fn impossible_option_is_reported_and_changes_nothing() {
    let text = r#"{"a":{"L":[{"N":"1"},{"N":"1.0"}]},"b":{"L":[{"S":"x"},{"N":"1"}]},"c":{"S":"x"}}"#;
    for (changes, message) in [
        (json!([{"path": ["a"], "set": true}]), "duplicate set member"),
        (json!([{"path": ["b"], "set": true}]), "expected S in this set, found N"),
        (json!([{"path": ["c"], "set": true}]), "expected a list to store as a set, found S"),
        (json!([{"path": ["a"], "rename": "c"}]), r#"another attribute is named "c""#),
        (json!([{"path": ["a"], "rename": "x".repeat(65_536)}]), "cannot rename"),
        (json!([{"path": ["missing"], "compress": true}]), "no such attribute"),
        (json!([{"path": [], "rename": "x"}]), "no such attribute"),
    ] {
        let item = evaluate_changes(text, &changes);
        let effect = &item["what_if"]["effects"][0];
        assert!(effect["errors"][0].as_str().unwrap().contains(message), "{effect}");
        assert_eq!(effect["code"], "");
        assert_eq!(item["what_if"]["dynamodb"], item["dynamodb"]);
    }
}

#[test]
fn two_attributes_cannot_take_the_same_name() {
    let changes = json!([{"path": ["one"], "rename": "x"}, {"path": ["two"], "rename": "x"}]);
    let item = evaluate_changes(r#"{"one":{"N":"1"},"two":{"N":"2"}}"#, &changes);
    assert_eq!(
        parse_embedded_json(&item["what_if"]["dynamodb"]),
        json!({"x": {"N": "1"}, "two": {"N": "2"}})
    );
}

#[test]
fn change_to_a_key_has_a_note_and_its_name_is_escaped() {
    let item = evaluate_changes(r#"{"PK":{"S":"a"}}"#, &json!([{"path": ["PK"], "rename": "\")]\n"}]));
    let effect = &item["what_if"]["effects"][0];
    assert_eq!(effect["code"], "#[dyno(rename = \"\\\")]\\n\")]\npub pk: String,");
    assert!(effect["notes"][0].as_str().unwrap().contains("looks like a key"));
}
