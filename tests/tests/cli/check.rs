//! Tests of `check`.

use crate::run_with_stdin;

/// Asserts that checking `items` prints one arguments for each of the prefixes in `expected`.
#[track_caller]
fn assert_check_errors(arguments: &str, items: &[&str], expected: &[&str]) {
    let output = run_with_stdin(arguments, items.join("\n") + "\n");
    output.assert_error(&format!("{} of {} items rejected", expected.len(), items.len()));
    assert_eq!(output.stdout.lines().count(), expected.len(), "{}", output.stdout);
    for (found, expected) in output.stdout.lines().zip(expected) {
        assert!(found.starts_with(&format!("<stdin>:{expected}")), "{found}");
    }
}

#[test]
fn check_lists_every_invalid_item() {
    let build_item_of_size = |bytes: usize| format!(r#"{{"a":{{"S":"{}"}}}}"#, "x".repeat(bytes - 1));
    let items = [
        r#"{"a":{"SS":[]}}"#,
        &build_item_of_size(409_600),
        &build_item_of_size(409_601),
        r#"{"a":{"M":{"b":{"NS":["1","1.0"]}}}}"#,
        r#"{"":{"S":""}}"#,
        r#"{"a":{"S":""},"a":{"S":""}}"#,
        "{}",
    ];
    let expected = [
        "1:6: a: DynamoDB does not allow an empty set",
        "3:6: a: item size reaches 409601 bytes",
        "4:16: a.b[1]: duplicate set member",
        r#"5:1: [""]: attribute name length must be 1 to"#,
        "6:1: a: duplicate attribute name",
        "7:1: the item is empty",
    ];
    assert_check_errors("check", &items, &expected);
    assert_eq!(run_with_stdin("check", items[1]).stderr, "1 item checked, none rejected\n");
}

#[test]
fn key_options_enable_key_validation() {
    let build_item_with_key_length = |bytes: usize| format!(r#"{{"pk":"{}","sk":1}}"#, "k".repeat(bytes));
    let items = [
        r#"{"pk":"a","sk":1}"#,
        r#"{"pk":"a","sk":2}"#,
        r#"{"sk":1.0,"pk":"a"}"#,
        r#"{"pk":"a"}"#,
        r#"{"pk":"a","sk":"1"}"#,
        r#"{"pk":true,"sk":1}"#,
        &build_item_with_key_length(0),
        &build_item_with_key_length(2048),
        &build_item_with_key_length(2049),
    ];
    let expected = [
        "3:1: pk: duplicate primary key, first used at <stdin>:1:1",
        "4:1: sk: the sort key is missing",
        "5:1: sk: the sort key is S here, but N at <stdin>:1:1",
        "6:1: pk: a key must be S, N or B, found BOOL",
        "7:1: pk: key length must be 1 to 2048 bytes, found 0",
        "9:1: pk: key length must be 1 to 2048 bytes, found 2049",
    ];
    assert_check_errors("check --plain --partition-key pk --sort-key sk", &items, &expected);

    let typed_items = [r#"{"pk":{"S":"1"}}"#, r#"{"pk":{"N":"1"}}"#];
    assert_check_errors(
        "check --partition-key pk:N",
        &typed_items,
        &["1:1: pk: the partition key must be N, found S"],
    );
}

#[test]
fn change_records_may_have_duplicate_keys() {
    let record = r#"{"eventName":"REMOVE","dynamodb":{"Keys":{"pk":{"S":"a"}}}}"#;
    assert_eq!(
        run_with_stdin("check --partition-key pk", record.repeat(2)).stderr,
        "2 items checked, none rejected\n"
    );
}

#[test]
fn check_reports_variant_type_tags_in_change_records() {
    let build_record = |keys: &str, image: &str| {
        format!(
            r#"{{"eventName":"INSERT","dynamodb":{{"Keys":{{"id":{keys}}},"NewImage":{{"a":{image}}}}}}}"#
        )
    };
    let invalid_record = build_record(r#"{"S":"x"}"#, r#"{"L":[{"Bool":true}]}"#);
    let encoded_record = data_encoding::BASE64.encode(invalid_record.as_bytes());
    let records = [
        build_record(r#"{"S":"x"}"#, r#"{"M":{"s":{"BOOL":true}}}"#),
        invalid_record.clone(),
        build_record(r#"{"s":"x"}"#, r#"{"BOOL":true}"#),
        format!(r#"{{"Records":[{{"eventSource":"aws:kinesis","kinesis":{{"data":"{encoded_record}"}}}}]}}"#),
        format!(r#"{{"Records":[{{"eventSource":"aws:sqs","messageId":"1","body":{invalid_record:?}}}]}}"#),
        r#"{"Metadata":{"WriteTimestampMicros":{"N":"1"}},"Keys":{"id":{"S":"x"}},"OldImage":{"a":{"n":"1"}}}"#.to_owned(),
    ];
    let expected = [
        r#"2:1: NewImage.a[0]: DynamoDB requires the type tag "BOOL""#,
        r#"3:1: Keys.id: DynamoDB requires the type tag "S""#,
        r#"4:13: NewImage.a[0]: DynamoDB requires the type tag "BOOL""#,
        r#"5:13: NewImage.a[0]: DynamoDB requires the type tag "BOOL""#,
        r#"6:1: OldImage.a: DynamoDB requires the type tag "N""#,
    ];
    assert_check_errors("check", &records.each_ref().map(String::as_str), &expected);
}
