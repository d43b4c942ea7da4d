//! Conversion, errors and type preservation in the editor.

use serde_json::{Value, json};

use super::{Server, parse_embedded_json};

fn edit_plain(server: &Server, text: &str, versions: &[&str]) -> Value {
    server.post("api/item", &json!({"format": "plain", "text": text, "versions": versions})).expect_json()
}

#[test]
fn both_forms_are_indented_with_every_digit() {
    let text = r#"{"n":{"N":"1.2345678901234567890123456789012345678"},"a\"":{"L":[{"M":{"S":{"NS":["1","2"]}}},{"M":{}},{"L":[]}]}}"#;
    let item = &Server::start().edit("dynamodb", text)["item"];
    let expected_plain = r#"{
  "n": 1.2345678901234567890123456789012345678,
  "a\"": [
    {
      "S": [1, 2]
    },
    {},
    []
  ]
}"#;
    let expected_dynamodb = r#"{
  "n": {"N": "1.2345678901234567890123456789012345678"},
  "a\"": {"L": [
    {"M": {
      "S": {"NS": ["1", "2"]}
    }},
    {"M": {}},
    {"L": []}
  ]}
}"#;
    assert_eq!(item["plain"], expected_plain);
    assert_eq!(item["dynamodb"], expected_dynamodb);
    // The number has 20 pairs of digits, because they align on the point. The list is 3 + 10 + 4 + 4.
    assert_eq!(item["size"]["bytes"], (1 + 21) + (2 + 21));
}

#[test]
fn plain_edit_keeps_sets_and_binary() {
    let server = Server::start();
    for (description, stored, plain, expected) in [
        (
            "members change",
            json!({"s": {"SS": ["a"]}, "n": {"NS": ["1"]}, "b": {"BS": ["AQ=="]}}),
            json!({"s": ["b", "c"], "n": [2], "b": ["Ag==", "Aw=="]}),
            json!({"s": {"SS": ["b", "c"]}, "n": {"NS": ["2"]}, "b": {"BS": ["Ag==", "Aw=="]}}),
        ),
        (
            "an attribute is renamed",
            json!({"old": {"M": {"b": {"B": "AQ=="}}}}),
            json!({"new": {"b": "AQ=="}, "other": {"b": "Ag=="}}),
            json!({"new": {"M": {"b": {"B": "AQ=="}}}, "other": {"M": {"b": {"S": "Ag=="}}}}),
        ),
        (
            "an element is inserted before a mixed list",
            json!({"l": {"L": [{"B": "AQ=="}, {"S": "text"}, {"SS": ["a"]}]}}),
            json!({"l": ["more", "AQ==", "text", ["a"]]}),
            json!({"l": {"L": [{"S": "more"}, {"B": "AQ=="}, {"S": "text"}, {"SS": ["a"]}]}}),
        ),
        (
            "elements are swapped, and one is edited",
            json!({"l": {"L": [{"B": "AQ=="}, {"S": "text"}]}}),
            json!({"l": ["text", "Ag=="]}),
            json!({"l": {"L": [{"S": "text"}, {"B": "Ag=="}]}}),
        ),
        (
            "equal elements have different types",
            json!({"l": {"L": [{"S": "AQ=="}, {"B": "AQ=="}]}}),
            json!({"l": ["AQ==", "AQ=="]}),
            json!({"l": {"L": [{"S": "AQ=="}, {"B": "AQ=="}]}}),
        ),
        (
            "a map is added to a list of maps",
            json!({"l": {"L": [{"M": {"t": {"SS": ["a"]}}}]}}),
            json!({"l": [{"t": ["a"]}, {"t": ["b"]}]}),
            json!({"l": {"L": [{"M": {"t": {"SS": ["a"]}}}, {"M": {"t": {"SS": ["b"]}}}]}}),
        ),
        (
            "values become other JSON types",
            json!({"b": {"B": "AQ=="}, "s": {"SS": ["a"]}}),
            json!({"b": 1, "s": null}),
            json!({"b": {"N": "1"}, "s": {"NULL": true}}),
        ),
    ] {
        let response = edit_plain(&server, &plain.to_string(), &[&stored.to_string()]);
        assert_eq!(parse_embedded_json(&response["item"]["dynamodb"]), expected, "{description}");
    }
}

#[test]
fn newest_version_with_a_matching_json_type_determines_the_type() {
    let versions = [r#"{"a":{"NULL":true},"b":{"L":[]}}"#, r#"{"a":{"SS":["x"]},"b":{"SS":["x"]}}"#];
    let response = edit_plain(&Server::start(), r#"{"a":["y"],"b":["y"]}"#, &versions);
    assert_eq!(response["item"]["version"], r#"{"a":{"SS":["y"]},"b":{"L":[{"S":"y"}]}}"#);
}

#[test]
fn value_that_cannot_keep_its_type_is_an_error_at_its_line() {
    let server = Server::start();
    let stored = r#"{"m":{"M":{"é":{"SS":["a"]},"b":{"B":"AQ=="}}}}"#;
    for (text, path, line, column, message) in [
        ("{\"m\":{\"\\u00e9\":[\"a\",\n \"a\"]}}", "m.é[1]", 2, 2, "duplicate set member"),
        ("\n{\"m\":{\"é\":[\"a\",1]}}", "m.é[1]", 2, 16, "expected S in this set, found N"),
        ("{\"m\":{\"é\":[]}}", "m.é", 1, 11, "empty set"),
        ("[\n{\"m\":{\n\"b\":\"!\"}}]", "m.b", 3, 5, "base64"),
    ] {
        let error = &edit_plain(&server, text, &[stored])["error"];
        assert_eq!(
            [&error["path"], &error["line"], &error["column"]],
            [&json!(path), &json!(line), &json!(column)]
        );
        assert!(error["message"].as_str().unwrap().contains(message), "{error}");
    }
}

#[test]
fn invalid_text_is_an_error_with_its_line() {
    let server = Server::start();
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    for (format, text, line, message) in [
        ("plain", " \n", 1, "the text is empty"),
        ("plain", "{\"a\":1,\n\"b\":}", 2, "expected"),
        ("plain", "{\"a\":1}\nx", 2, "expected a JSON object"),
        ("plain", "{\"a\":\n123456789012345678901234567890123456789}", 2, "38"),
        ("plain", &deep, 1, "31"),
        ("plain", "[]", 1, "no item"),
        ("dynamodb", "{\"a\":{\"S\":\"x\"},\"a\":{\"S\":\"y\"}}", 1, "duplicate"),
        ("dynamodb", "{\"Item\":{\n\"a\":{\"SS\":[]}}}", 2, "a: DynamoDB does not allow an empty set"),
        ("plain", "id,name\n1,Ada", 1, "CSV"),
        ("dynamodb", "id,name\n1,Ada", 1, "CSV"),
    ] {
        let error = &server.edit(format, text)["error"];
        assert!(
            error["line"] == line && error["message"].as_str().unwrap().contains(message),
            "{text:.40}: {error}"
        );
    }
}

#[test]
fn pasted_text_is_read_in_its_own_format_and_envelope() {
    let server = Server::start();
    let record = json!({"eventName": "INSERT", "dynamodb": {"Keys": {"a": {"S": "b"}}}});
    let queue_event =
        json!({"Records": [{"eventSource": "aws:sqs", "body": record.to_string()}]}).to_string();
    for (text, expected_format, expected_count) in [
        ("\u{FEFF}\r\n{\r\n\"a\": {\"S\": \"b\"}\r\n}\r\n\r\n", "dynamodb", 1),
        (r#"{"Item":{"a":{"S":"b"}}}"#, "dynamodb", 1),
        (r#"{"Items":[{"a":{"S":"b"}},{"a":{"S":"c"}}],"Count":2}"#, "dynamodb", 2),
        (r#"[{"a":{"S":"b"}}]"#, "dynamodb", 1),
        (r#"{"a":{"s":"b"}}"#, "dynamodb", 1),
        (&queue_event, "dynamodb", 1),
        (
            r#"{"Records":[{"eventName":"INSERT","dynamodb":{"Keys":{"a":{"S":"b"}},"NewImage":{"a":{"S":"b"}}}}]}"#,
            "dynamodb",
            1,
        ),
        ("\u{FEFF}{\"a\":\"b\"}\r\n", "plain", 1),
        ("{\"a\":\"b\"}\n\n{\"a\":\"c\"}\n", "plain", 2),
    ] {
        for pane in ["plain", "dynamodb"] {
            let response = server
                .post("api/item", &json!({"format": pane, "text": text, "is_replacement": true}))
                .expect_json();
            assert_eq!(response["format"], expected_format, "{pane}: {text}");
            assert_eq!(response["item"]["version"], r#"{"a":{"S":"b"}}"#, "{pane}: {text}");
            assert_eq!(response["item"]["item_count"], expected_count, "{pane}: {text}");
        }
    }
}

#[test]
fn edit_of_plain_map_that_resembles_a_type_tag_stays_plain() {
    let item = &Server::start().edit("plain", r#"{"shirt":{"S":"small"}}"#)["item"];
    assert_eq!(item["version"], r#"{"shirt":{"M":{"S":{"S":"small"}}}}"#);
    assert_eq!(item["resembles_dynamodb"], true);
}
