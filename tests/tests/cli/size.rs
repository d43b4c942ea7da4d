//! Tests of `size`. The expected values are calculated from DynamoDB's rules.

use serde_json::json;

use crate::{TestDirectory, run_with_stdin};

/// Returns a line of plain JSON with a billed size of `bytes`.
///
/// With a one-letter `entity`, `type` accounts for 8 bytes and the name `shipping_address` for 16.
fn build_item(entity: &str, bytes: usize) -> String {
    json!({"type": format!("{entity}#01"), "shipping_address": "x".repeat(bytes - 24)}).to_string() + "\n"
}

#[test]
fn single_item_report_is_an_attribute_table() {
    let expected = "\
attribute  type  name  value  total
id         N        2      2      4
to         M        2     12     14
  city     S        4      4      8

size   18 bytes, of which names take 8 (44%)
write  1 unit, 2 in a transaction; 1006 bytes left before the next
read   0.5 units, 1 if strongly consistent, 2 in a transaction; 4078 bytes left before the next
text   49 bytes as DynamoDB JSON, 29 bytes as plain JSON
";
    assert_eq!(
        run_with_stdin("size", r#"{"Item": {"id": {"N":"7"}, "to": {"M":{"city":{"S":"Oslo"}}}}}"#)
            .expect_success(),
        expected
    );
    assert_eq!(run_with_stdin("size --plain", r#"{"id":7,"to":{"city":"Oslo"}}"#).expect_success(), expected);
    assert!(
        run_with_stdin("size --plain", build_item("A", 409_601))
            .expect_success()
            .contains("1 over DynamoDB's limit")
    );
    assert_eq!(run_with_stdin("size --json", "").expect_json()["items"], 0);
}

#[test]
fn multiple_item_report_has_totals_savings_and_payback() {
    let input =
        [build_item("A", 100), build_item("A", 1024), build_item("B", 1030), build_item("B", 4100)].concat();
    let arguments =
        "size --plain --by type --writes 8000000 --reads 0 --storage-price 0 --table-items 4000000";
    let report = run_with_stdin(&format!("{arguments} --json"), &input).expect_json();
    for (pointer, expected) in [
        ("/items", json!(4)),
        ("/bytes", json!(6254)),
        ("/name_bytes", json!(80)),
        ("/write_units", json!(1 + 1 + 2 + 5)),
        ("/read_units", json!(2.5)),
        ("/p50", json!(1024)),
        ("/p90", json!(4100)),
        ("/largest/0", json!({"bytes": 4100, "at": "<stdin>:4:1"})),
        ("/histogram/0", json!({"up_to_bytes": 128, "items": 1})),
        ("/histogram/4", json!({"up_to_bytes": 2048, "items": 1})),
        (
            "/attributes/0",
            json!({"path": "shipping_address", "count": 4, "name_bytes": 64, "value_bytes": 6158}),
        ),
        ("/by/B/bytes", json!(5130)),
        ("/short_names/key_map", json!({"shipping_address": dynojson::shorten("shipping_address")})),
        ("/short_names/saved_bytes", json!(4 * 12)),
        ("/short_names/items_with_fewer_write_units", json!(2)),
        ("/short_names/items_with_fewer_read_units", json!(1)),
        ("/short_names/monthly_dollars_now/total", json!(11.25)),
        ("/short_names/monthly_dollars_after/total", json!(8.75)),
    ] {
        assert_eq!(report.pointer(pointer), Some(&expected), "{pointer}");
    }
    // 9 million write units are $5.625, and a scan of 6,254 MB is $0.095.
    let text = run_with_stdin(&format!("{arguments} --partition-key type --save-key-map map"), &input)
        .expect_success();
    assert!(text.contains("The backfill costs $5.72 once, and pays back in 2.3 months."), "{text}");
    assert!(text.contains(&format!(
        "#[dyno(rename = {:?})] // shipping_address",
        dynojson::shorten("shipping_address")
    )));

    let small_items = build_item("A", 100).repeat(2);
    assert!(
        run_with_stdin("size --plain --storage-price 0", &small_items)
            .expect_success()
            .contains("never pays back")
    );
    assert!(
        run_with_stdin("size --plain --keep shipping_address --save-key-map map", &small_items)
            .expect_success()
            .contains("No name would change")
    );
}

#[test]
fn reported_savings_match_result_of_rename() {
    let short = dynojson::shorten("description");
    let build_order = |n: usize| {
        let line = json!({"description": "x", &short: n, "unit.price": 1.5});
        json!({"GSI1PK": "a", "order_lines": vec![line; n % 3], "by_user": {format!("user{n}"): {"quantity": n}}})
    };
    let plain: String = (0..3000).map(|n| build_order(n).to_string() + "\n").collect();
    let directory =
        TestDirectory::with_files(&[("in", run_with_stdin("encode", plain).expect_success().as_bytes())]);
    let before = directory.run_command("size --json --keep GSI1PK --save-key-map map in").expect_json();
    let mut paths: Vec<_> = before["short_names"]["key_map"].as_object().unwrap().keys().collect();
    paths.sort();
    let expected = [
        "by_user",
        "by_user.*.quantity",
        "order_lines",
        "order_lines.description",
        r#"order_lines["unit.price"]"#,
    ];
    assert_eq!(paths, expected);

    directory.run_command("rename --key-map map in -o out").expect_success();
    let saved_bytes = before["bytes"].as_i64().unwrap()
        - directory.run_command("size --json out").expect_json()["bytes"].as_i64().unwrap();
    assert_eq!(before["short_names"]["saved_bytes"], saved_bytes);
    assert_eq!(directory.run_command("size --json --key-map map in").expect_json(), before);
}

#[test]
fn rejected_item_is_excluded_from_totals() {
    let output = run_with_stdin(
        "size --json --keep-going",
        "{\"a\":{\"S\":\"x\"}}\n{\"b\":{\"S\":\"x\"},\"c\":{\"SS\":[]}}\n",
    );
    output.assert_error("<stdin>:2:");
    let report: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!([&report["items"], &report["refused"], &report["bytes"], &report["name_bytes"]], [1, 1, 2, 1]);
}

#[test]
fn by_rejects_attribute_with_too_many_values() {
    let input: String = (0..300).map(|n| build_item(&n.to_string(), 100)).collect();
    run_with_stdin("size --plain --by type", input).assert_error("more than 200 values");
}

const KEYED_ITEM: &str =
    r#"{"customer_id":{"S":"a"},"order_status":{"S":"b"},"expires_at":{"N":"1700000000"}}"#;

/// Runs `size --save-key-map` on `template`, in which `@` is `KEYED_ITEM`, and returns the shortened names.
fn list_shortened_names(options: &str, template: &str) -> Vec<String> {
    let directory = TestDirectory::new();
    directory
        .run_with_stdin(&format!("size --save-key-map map{options}"), template.replace('@', KEYED_ITEM))
        .expect_success();
    let key_map: std::collections::BTreeMap<String, String> =
        serde_json::from_str(&directory.read_file("map")).unwrap();
    key_map.into_keys().collect()
}

#[test]
fn saved_key_map_keeps_keys_from_input_and_possible_ttl_attributes() {
    for template in [
        r#"{"Table":{"TableName":"t","KeySchema":[{"AttributeName":"customer_id"}]}} @"#,
        r#"{"DataModel":[{"TableData":[@],"KeyAttributes":{"PartitionKey":{"AttributeName":"customer_id"}}}]}"#,
        r#"{"eventName":"INSERT","dynamodb":{"Keys":{"customer_id":{"S":"a"}},"NewImage":@}}"#,
        r#"{"Items":[@],"LastEvaluatedKey":{"customer_id":{"S":"a"}}}"#,
    ] {
        assert_eq!(list_shortened_names("", template), ["order_status"], "{template}");
    }
    let with_index = r#"{"Table":{"TableName":"t","KeySchema":[{"AttributeName":"customer_id"}],
        "GlobalSecondaryIndexes":[{"KeySchema":[{"AttributeName":"order_status"}]}]}}
        {"TimeToLiveDescription":{"TimeToLiveStatus":"DISABLED"}} @"#;
    assert_eq!(list_shortened_names("", with_index), ["expires_at"]);
    assert_eq!(list_shortened_names(" --keep customer_id", "@"), ["order_status"]);
    assert_eq!(list_shortened_names(" --keep customer_id --ttl order_status", "@"), ["expires_at"]);
}

#[test]
fn dynamodump_schema_provides_the_keys() {
    let schema = br#"{"Table":{"TableName":"t","KeySchema":[{"AttributeName":"customer_id"}]}}"#;
    let directory = TestDirectory::with_files(&[
        ("dump/t/schema.json", schema),
        ("dump/t/data/0001.json", KEYED_ITEM.as_bytes()),
    ]);
    directory.run_command("size dump --save-key-map map").expect_success();
    assert!(
        directory.read_file("map").contains("order_status")
            && !directory.read_file("map").contains("customer_id")
    );
}

#[test]
fn key_map_is_not_saved_without_the_keys() {
    let directory = TestDirectory::new();
    for arguments in ["size --save-key-map map", "size --save-key-map map --keep custmer_id"] {
        directory.run_with_stdin(arguments, KEYED_ITEM).assert_error("pass `--keep ATTR` for each key");
    }
    assert!(!directory.resolve_path("map").exists());
}
