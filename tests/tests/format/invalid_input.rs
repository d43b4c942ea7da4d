//! Invalid DynamoDB JSON is rejected with an attribute path, a line and a column.

use std::collections::HashMap;

use dynojson::ErrorKind::{self, Duplicate, Missing, Number, Syntax, Type};
use dynojson::{Error, Item};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::support::{TestItem, assert_error, read_with_text_entry_points};

/// A struct that skips every attribute.
#[derive(Deserialize)]
struct EmptyStruct {}

/// Asserts that every text entry point rejects `marked_text` with `kind` and `path`.
///
/// The marker `^` precedes the character at the expected line and column, and is removed before parsing.
#[track_caller]
fn assert_rejected_at_marker<T: DeserializeOwned>(marked_text: &str, kind: ErrorKind, path: &str) -> Error {
    let (before, after) = marked_text.split_once('^').unwrap();
    let text = format!("{before}{after}");
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    for result in read_with_text_entry_points::<T>(&text) {
        let error = assert_error(result, kind, path);
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{marked_text}: {error}");
    }
    assert_error(dynojson::from_str::<T>(&text), kind, path)
}

#[test]
fn errors_are_detected_in_deserialized_and_skipped_attributes() {
    let cases = [
        ("^", Syntax, "", "expected an item: a JSON object, found the end of the text"),
        (" ^[]", Syntax, "", "expected an item"),
        ("^null", Syntax, "", "expected an item"),
        ("{} ^{}", Syntax, "", "nothing after the item"),
        ("{}^\0", Syntax, "", "nothing after the item"),
        (r#"{^v:{"S":"a"}}"#, Syntax, "", "an attribute name"),
        (r#"{"v"^{"S":"a"}}"#, Syntax, "v", "`:`"),
        (r#"{"v":{"S":"a"},^}"#, Syntax, "", "an attribute name"),
        (r#"{"v":{"S":"a"}^"w":{"S":"a"}}"#, Syntax, "", "`,` or `}`"),
        (r#"{"v":^"plain"}"#, Syntax, "v", "a DynamoDB value"),
        (r#"{"v":^null}"#, Syntax, "v", "a DynamoDB value"),
        (r#"{"v":{^}}"#, Syntax, "v", "a type tag"),
        (r#"{"v":{^"str":"a"}}"#, Syntax, "v", r#"found "str""#),
        (r#"{"Item":{^"id":{"S":"a"}}}"#, Syntax, "Item", "a type tag"),
        (r#"{"v":{"S":"a","N":^"1"}}"#, Syntax, "v", "a second: N"),
        (r#"{"v":{"S":"a","S":^"b"}}"#, Syntax, "v", "a second: S"),
        (r#"{"v":{"L":[],"M":^{}}}"#, Syntax, "v", "a second: M"),
        (r#"{"v":{"S":null^}}"#, Syntax, "v", "no type"),
        (r#"{"v":{"S":^1}}"#, Syntax, "v", "a string"),
        (r#"{"v":{"N":^5}}"#, Syntax, "v", "a number in quotes"),
        (r#"{"v":{"BOOL":^1}}"#, Syntax, "v", "true or false"),
        (r#"{"v":{"BOOL":^"maybe"}}"#, Syntax, "v", "true or false"),
        (r#"{"v":{"NULL":^false}}"#, Syntax, "v", "NULL to be true"),
        (r#"{"v":{"M":^[]}}"#, Syntax, "v", "an object"),
        (r#"{"v":{"L":^{}}}"#, Syntax, "v", "an array"),
        (r#"{"v":{"L":[{"S":"a"},^]}}"#, Syntax, "v[1]", "a DynamoDB value"),
        (r#"{"v":{"L":[^,{"S":"a"}]}}"#, Syntax, "v[0]", "a DynamoDB value"),
        (r#"{"v":{"SS":["a",^null]}}"#, Syntax, "v[1]", "a string"),
        (r#"{"v":{"SS":[^{"S":"a"}]}}"#, Syntax, "v[0]", "a string"),
        (r#"{"v":{"NS":["1",^"one"]}}"#, Number, "v[1]", "not a decimal number"),
        (r#"{"v":{"N":^""}}"#, Number, "v", "not a decimal number"),
        (r#"{"v":{"N":^"NaN"}}"#, Number, "v", "not a decimal number"),
        (r#"{"v":{"N":^"1e999999999"}}"#, Number, "v", "outside DynamoDB's range"),
        (r#"{"v":{"N":^"123456789012345678901234567890123456789"}}"#, Number, "v", "38 significant digits"),
        ("{\"v\":{\"S\":\"a^\nb\"}}", Syntax, "v", "control characters"),
        (r#"{"v":{"S":"a^\x"}}"#, Syntax, "v", "a JSON escape"),
        (r#"{"v":{"S":"^\u12"}}"#, Syntax, "v", "a JSON escape"),
        (r#"{"v":{"S":"^\u+123"}}"#, Syntax, "v", "a JSON escape"),
        (r#"{"v":{"S":"^\ud83e"}}"#, Syntax, "v", "surrogates in pairs"),
        (r#"{"v":{"S":"^\udd80\ud83e"}}"#, Syntax, "v", "surrogates in pairs"),
        (r#"{"v":{"S":"cut^"#, Syntax, "v", "a closing quote"),
        (
            "{\r\n \"é\": {\"M\": {\r\n  \"日本\": {\"L\": [{^\"X\": 1}]}}}}",
            Syntax,
            "é.日本[0]",
            "a type tag",
        ),
    ];
    for (marked_text, kind, path, expected_fragment) in cases {
        let error = assert_rejected_at_marker::<Item>(marked_text, kind, path);
        assert!(error.message().contains(expected_fragment), "{marked_text}: {error}");
        assert_eq!(
            assert_rejected_at_marker::<EmptyStruct>(marked_text, kind, path).to_string(),
            error.to_string()
        );
        assert_rejected_at_marker::<IgnoredAny>(marked_text, kind, path);
        assert_rejected_at_marker::<serde_json::Value>(marked_text, kind, path);
    }
}

#[test]
fn read_rejects_nonstandard_base64() {
    for invalid in ["-_8=", "a Gk=", "aGk==", "aGl=", "a", "é"] {
        let error =
            assert_rejected_at_marker::<Item>(&format!(r#"{{"v":{{"B":^"{invalid}"}}}}"#), Syntax, "v");
        assert!(error.message().contains("base64"), "{error}");
        assert_rejected_at_marker::<Item>(&format!(r#"{{"v":{{"BS":["",^"{invalid}"]}}}}"#), Syntax, "v[1]");
    }
}

#[test]
fn read_rejects_item_truncated_at_any_byte() {
    let text = r#"{"s":{"S":"é\n\ud83e\udd80"},"n":{"N":"-1.5"},"b":{"B":"aGk="},"t":{"BOOL":true},
        "0":{"NULL":true},"m":{"M":{"l":{"L":[{"SS":["a"]},{"NS":["1"]},{"BS":["aGk="]}]}}}}"#;
    assert_eq!(dynojson::from_str::<Item>(text).unwrap().len(), 6);
    for length in 0..text.len() {
        let bytes = &text.as_bytes()[..length];
        for result in [
            dynojson::from_slice::<Item>(bytes).map(drop),
            dynojson::from_slice(bytes).map(|EmptyStruct {}| ()),
        ] {
            assert_eq!(result.unwrap_err().kind(), Syntax, "truncated at {length}");
        }
    }
}

#[test]
fn invalid_utf8_error_has_path_and_position() {
    for invalid in [&b"\xFF"[..], b"\xC3", b"\xED\xA0\x80", b"\xC0\x80"] {
        let bytes = [b"{\"v\":\n{\"L\":[{\"S\":\"caf", invalid, b"\"}]}}"].concat();
        let error = assert_error(dynojson::from_slice::<EmptyStruct>(&bytes), Syntax, "v[0]");
        assert_eq!(error.to_string(), "v[0]: invalid UTF-8 at line 2 column 16");
        assert_error(Item::deserialize(&mut dynojson::Deserializer::from_slice(&bytes)), Syntax, "v[0]");
    }
}

#[test]
fn conversion_error_reports_value_position() {
    let error = assert_rejected_at_marker::<TestItem<Vec<u8>>>(
        r#"{"v": {"L": [{"N":"1"}, ^{"S":"2"}]}}"#,
        Type,
        "v[1]",
    );
    assert_eq!(error.to_string(), "v[1]: expected N, found S at line 1 column 25");
    assert_rejected_at_marker::<TestItem<u8>>("{\"v\":\n  ^{\"N\":\"256\"}}", Number, "v");
    assert_rejected_at_marker::<TestItem<TestItem<u8>>>(r#"{"v":^{"M":{"w":{"N":"1"}}}}"#, Missing, "v.v");
    assert_rejected_at_marker::<TestItem<u8>>(" ^{}", Missing, "v");
}

#[test]
fn read_rejects_duplicate_name_in_any_representation() {
    let duplicate_names = r#"^{"v":{"N":"1"},"w":{"N":"1"},"\u0076":{"N":"2"}}"#;
    assert_rejected_at_marker::<TestItem<u8>>(duplicate_names, Duplicate, "v");
    assert_rejected_at_marker::<EmptyStruct>(duplicate_names, Duplicate, "v");
    assert_rejected_at_marker::<Item>(duplicate_names, Duplicate, "v");
    assert_rejected_at_marker::<HashMap<String, u8>>(duplicate_names, Duplicate, "v");
    assert_rejected_at_marker::<serde_json::Value>(duplicate_names, Duplicate, "v");

    let entries: String = (0..1000).chain([999]).map(|key| format!(r#","{key}":{{"N":"1"}}"#)).collect();
    assert_rejected_at_marker::<TestItem<HashMap<u16, u8>>>(
        &format!(r#"{{"v":^{{"M":{{{}}}}}}}"#, &entries[1..]),
        Duplicate,
        "v.999",
    );
}

#[test]
fn error_message_truncates_input_and_escapes_control_characters() {
    #[derive(Deserialize)]
    enum Colour {}

    let long_control_text = format!(r"\u001b[2J{}", "x".repeat(10_000));
    let errors = [
        dynojson::from_str::<Item>(&format!(r#"{{"{long_control_text}":{{"{long_control_text}":1}}}}"#))
            .err(),
        dynojson::from_str::<Item>(&format!(r#"{{"v":{{"N":"{long_control_text}"}}}}"#)).err(),
        dynojson::from_str::<Item>(&format!(r#"{{"v":{{"B":"{long_control_text}"}}}}"#)).err(),
        dynojson::from_str::<TestItem<Colour>>(&format!(r#"{{"v":{{"S":"{long_control_text}"}}}}"#)).err(),
        dynojson::from_str::<TestItem<char>>(&format!(r#"{{"v":{{"S":"{long_control_text}"}}}}"#)).err(),
        dynojson::from_str::<TestItem<jiff::Timestamp>>(&format!(r#"{{"v":{{"S":"{long_control_text}"}}}}"#))
            .err(),
        dynojson::from_str::<HashMap<u8, bool>>(&format!(r#"{{"{long_control_text}":{{"BOOL":true}}}}"#))
            .err(),
    ];
    for error in errors {
        let message = error.unwrap().to_string();
        assert!(message.len() < 400 && !message.contains(char::is_control), "{message}");
    }
}
