//! The analysis of the input files.

use std::time::Duration;

use serde_json::{Value, json};

use super::Server;
use crate::tickets::generate_tickets;
use crate::{TestDirectory, encode_utf16};

/// Starts a server on the file `items.json` in `directory`, and returns its status after loading.
fn load_items(directory: &TestDirectory, options: &str) -> (Server, Value) {
    let server =
        Server::spawn(&mut directory.build_command(&format!("inspect items.json --no-open {options}")));
    loop {
        let status = server.get("api/table").expect_json();
        if status["state"] != "loading" {
            return (server, status);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn create_directory(lines: impl IntoIterator<Item = Value>) -> TestDirectory {
    let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
    TestDirectory::with_files(&[("items.json", text.as_bytes())])
}

#[test]
fn advice_for_edited_traffic_equals_the_report_of_size() {
    let directory = TestDirectory::with_files(&[("items.json", &encode_utf16(&generate_tickets(1, 200)))]);
    let options = "--plain --index assignee:keys_only --write-price 1.5";
    let (server, status) = load_items(&directory, options);
    let traffic = json!({"writes": 7_000_000, "reads": 9, "table_items": 5_000_000});
    let advice = server.post("api/table/advice", &traffic).expect_json();

    let arguments =
        format!("size items.json --json --writes 7000000 --reads 9 --table-items 5000000 {options}");
    let report = directory.run_command(&arguments).expect_json();
    assert_eq!(status["totals"]["bytes"], report["bytes"]);
    assert!(advice["options"].as_array().unwrap().len() > 5);
    for name in ["options", "monthly_dollars_now", "monthly_dollars_after", "backfill_dollars"] {
        assert_eq!(advice[name], report["advice"][name], "{name}");
    }
}

#[test]
fn entity_attribute_is_detected_from_a_tag_or_a_key() {
    for (create_item, expected) in [
        (
            (|index| json!({"Type": format!("t{}", index % 2), "sk": format!("S{}#1", index % 3)}))
                as fn(u32) -> Value,
            json!("Type"),
        ),
        (
            |index| json!({"pk": format!("P{}#1", index % 2), "sk": format!("S{}#{index}", index % 3)}),
            json!("sk"),
        ),
        (|index| json!({"PK": format!("P{}#1", index % 2), "SK": index.to_string()}), json!("PK")),
        (|index| json!({"pk": format!("{index}#1"), "type": "only"}), Value::Null),
    ] {
        let (_, status) = load_items(&create_directory((0..12).map(create_item)), "--plain");
        assert_eq!(status["group_attribute"], expected);
    }
}

#[test]
fn attribute_with_too_many_values_leaves_the_items_ungrouped() {
    let directory = create_directory((0..201).map(|index| json!({"id": index.to_string()})));
    let (_, status) = load_items(&directory, "--plain --by id");
    assert_eq!([&status["totals"]["item_count"], &status["entities"]], [&json!(201), &json!([])]);
    assert!(status["warnings"][0].as_str().unwrap().contains("more than 200 values"));
}

#[test]
fn histogram_separates_sizes_at_unit_boundaries_and_omits_no_item() {
    let sizes = [1, 1024, 1025, 4096, 4097, 409_601];
    let directory = create_directory(sizes.map(|bytes| json!({"a": "x".repeat(bytes - 1)})));
    let (server, status) = load_items(&directory, "--plain");
    assert_eq!(status["totals"]["oversized_count"], 1);
    let profile = server.post("api/table/profile", &json!({})).expect_json();
    let buckets: Vec<_> =
        profile["histogram"].as_array().unwrap().iter().filter(|bucket| bucket["item_count"] != 0).collect();
    assert_eq!(buckets.len(), sizes.len());
    assert_eq!([&buckets[1]["max_bytes"], &buckets[2]["min_bytes"]], [1024, 1025]);
    assert_eq!(
        [&buckets[1]["ends_write_unit"], &buckets[1]["ends_read_unit"], &buckets[3]["ends_read_unit"]],
        [true, false, true]
    );
}

#[test]
fn entity_with_long_items_lists_fewer_of_them_without_a_gap() {
    let sizes = [150_000, 140_000, 10, 100_000];
    let directory = create_directory(sizes.map(|bytes| json!({"t": "a", "v": "x".repeat(bytes - 3)})));
    let (server, _) = load_items(&directory, "--plain --by t");
    let list_sizes = |entity: Value| {
        let profile = server.post("api/table/profile", &json!({"entity": entity})).expect_json();
        Vec::from_iter(profile["largest"].as_array().unwrap().iter().map(|row| row["bytes"].clone()))
    };
    assert_eq!(list_sizes(Value::Null), [150_000, 140_000, 100_000, 10]);
    assert_eq!(list_sizes(json!("a")), [150_000]);
    assert_eq!(server.post("api/table/item", &json!({"entity": "a", "index": 1})).status, 409);
}
