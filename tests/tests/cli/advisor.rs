//! Tests of the advice and the index costs of `size`. The expected values follow from DynamoDB's rules.

use serde_json::{Value as Json, json};

use crate::tickets::generate_tickets;
use crate::{TestDirectory, run_with_stdin};

fn format_lines(count: usize, build_item: impl Fn(usize) -> Json) -> String {
    (0..count).map(|index| format!("{}\n", build_item(index))).collect()
}

fn run_size(options: &str, input: &str) -> Json {
    run_with_stdin(format!("size --plain --json {options}").trim_end(), input).expect_json()
}

fn find_option<'a>(report: &'a Json, path: &str, technique: &str) -> Option<&'a Json> {
    let options = report["advice"]["options"].as_array().unwrap();
    options.iter().find(|option| option["path"] == path && option["technique"] == technique)
}

#[test]
fn each_option_saves_its_billed_bytes() {
    let input = format_lines(10, |index| {
        json!({
            "pk": format!("USER#u{index}"),
            "sk": format!("ORDER#{:04}", index + 1),
            "user": format!("u{index}"),
            "no": index + 1,
            "at": "1969-07-20T20:17:41.001Z",
            "id": "67e55044-10b1-426f-9247-bb680e5fe0c8",
            "paid": index < 2,
            "note": null,
            "rows": [{"n": 0}, {"n": 1}],
            "description": "x",
        })
    });
    let report = run_size("", &input);
    for (path, technique, expected_bytes) in [
        ("user", "key_only", 10 * (4 + 2)),
        ("no", "key_only", 10 * (2 + 2)),
        // -14182938999 has six pairs of digits, an exponent byte and a sign byte.
        ("at", "epoch_millis", 10 * (24 - 8)),
        ("id", "binary_uuid", 10 * (36 - 16)),
        ("paid", "skip_default", 8 * (4 + 1)),
        ("note", "omit_null", 10 * (4 + 1)),
        ("rows.n", "skip_default", 10 * (1 + 1 + 1)),
        ("description", "short_name", 10 * (11 - 4)),
    ] {
        let option = find_option(&report, path, technique).expect(path);
        assert_eq!(
            (&option["saved_bytes"], &option["is_recommended"]),
            (&json!(expected_bytes), &json!(true)),
            "{path}"
        );
    }
    assert_eq!(
        report["advice"]["entities"][0]["type_attributes"],
        json!([
            r#"#[dyno(partition_key(pk = "USER#{user}"))]"#,
            r#"#[dyno(sort_key(sk = "ORDER#{no:04}"))]"#
        ])
    );
}

#[test]
fn options_that_lose_data_or_change_keys_are_not_proposed() {
    const TIME: &str = "2024-01-02T03:04:05Z";
    let input = format_lines(10, |index| {
        let mut item = json!({
            "id": format!("67e55044-10b1-426f-9247-bb680e5fe0c{index}"),
            "due": "2025-01-02T03:04:05Z",
            "GSI1SK": format!("AT#{TIME}"),
            "at": TIME,
            "zone": "2024-01-02T03:04:05+02:00",
            "caps": "67E55044-10B1-426F-9247-BB680E5FE0C8",
            "mix": if index == 7 { "never" } else { "2023-01-02T03:04:05Z" },
            "kept": {"enabled": false},
        });
        if index > 0 {
            item["flag"] = json!(false);
        }
        item
    });
    let report = run_size("--partition-key id --index due --keep kept", &input);
    assert_eq!(report["advice"]["options"], json!([]));
}

#[test]
fn key_only_requires_a_template_that_reproduces_every_key() {
    let build_order =
        |index: usize| json!({"pk": format!("ORDER#o{index}"), "type": "ORDER", "id": format!("o{index}")});
    let orders = format_lines(10, build_order);
    let report = run_size("", &orders);
    assert!(
        find_option(&report, "id", "key_only").is_some()
            && find_option(&report, "type", "key_only").is_none()
    );
    for options in ["--index id", "--index type:id", "--keep id"] {
        assert_eq!(find_option(&run_size(options, &orders), "id", "key_only"), None, "{options}");
    }

    let mixed = orders + r#"{"pk":"USER#1#PROFILE","id":"1"}"#;
    assert_eq!(find_option(&run_size("", &mixed), "id", "key_only"), None);
    let report = run_size("--by pk", &mixed);
    assert_eq!(report["advice"]["entities"][0]["entity"], "ORDER");
    assert_eq!(report["advice"]["entities"][0]["fields"][0]["attributes"], "#[dyno(key_only)]");
}

/// Four items of 2,022 bytes, half of which have another 9 bytes in `status`.
fn build_indexed_items() -> String {
    format_lines(4, |index| {
        let mut item = json!({"id": format!("i{index}"), "body": "x".repeat(2000), "title": "123456789"});
        if index < 2 {
            item["status"] = json!("new");
        }
        item
    })
}

#[test]
fn index_costs_follow_the_projection() {
    let input = build_indexed_items();
    for (projection, entry_bytes, entry_units) in
        [("", 2031, 2), (":all", 2031, 2), (":KEYS_ONLY", 4 + 9, 1), (":title", 4 + 9 + 14, 1)]
    {
        let options = format!("--partition-key id --index status{projection} --writes 4000000 --reads 0");
        let report = run_size(&format!("{options} --write-price 1 --storage-price 1073741824"), &input);
        assert_eq!(
            report["indexes"],
            json!({"entries": 2, "bytes": 2 * entry_bytes, "write_units": 2 * entry_units})
        );
        let cost = &report["advice"]["monthly_dollars_now"];
        assert_eq!(cost["writes"], f64::from(4 * 2 + 2 * entry_units));
        // The price is one dollar for each byte, and each item and index entry adds 100 bytes.
        assert_eq!(cost["storage"], f64::from(4 * 2022 + 2 * 9 + 2 * entry_bytes + 6 * 100));
        let saved_index_units = if entry_units == 2 { 2 } else { 0 };
        assert_eq!(
            find_option(&report, "body", "compress").unwrap()["saved_write_units"],
            4 + saved_index_units
        );
    }
    run_with_stdin("size --plain --index status:keys_only", &input).assert_error("`--partition-key`");
    run_with_stdin("size --plain --partition-key di", &input)
        .assert_error(r#"no item has the key attribute "di""#);
    assert!(
        run_with_stdin("size --plain --index state", &input)
            .stderr
            .contains(r#"no item has the index key "state""#)
    );
    assert_eq!(run_with_stdin("size --plain --index a,:b", &input).exit_code, 2);
}

#[test]
fn table_description_provides_the_indexes() {
    let items = run_with_stdin("encode", build_indexed_items()).expect_success();
    let projection = json!({"ProjectionType": "INCLUDE", "NonKeyAttributes": ["title"]});
    let description = json!({"Table": {
        "TableName": "t",
        "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
        "GlobalSecondaryIndexes": [
            {"IndexName": "a", "KeySchema": [{"AttributeName": "status", "KeyType": "HASH"}], "Projection": projection},
        ],
    }});
    let build_keys = |name: &str| json!({"PartitionKey": {"AttributeName": name}});
    let model = json!({"DataModel": [{
        "KeyAttributes": build_keys("id"),
        "GlobalSecondaryIndexes": [{"IndexName": "a", "KeyAttributes": build_keys("status"), "Projection": projection}],
        "TableData": Json::from_iter(items.lines().map(|line| line.parse::<Json>().unwrap())),
    }]});
    for input in [format!("{description}\n{description}\n{items}"), model.to_string()] {
        let report = run_with_stdin("size --json", input).expect_json();
        assert_eq!(report["indexes"], json!({"entries": 2, "bytes": 2 * 27, "write_units": 2}));
    }
}

#[test]
fn ranking_subtracts_the_backfill() {
    // `log` saves more bytes, and `at` saves a write unit on each of the other items.
    let input = format_lines(10, |index| match index {
        0 => json!({"log": "x".repeat(1000)}),
        _ => json!({"at": "2024-01-02T03:04:05Z", "id": "x".repeat(1001)}),
    });
    let options = "--partition-key id --reads 0 --write-price 1 --read-price 0 --table-items 10000000";
    let report = run_size(&format!("{options} --writes 10000000"), &input);
    let best = &report["advice"]["options"][0];
    assert_eq!(
        (&best["path"], &best["saved_write_units"], &best["backfill_dollars"]),
        (&json!("at"), &json!(9), &json!(18.0))
    );
    // `at` now saves more each month, but less than its backfill costs in a year.
    let report = run_size(&format!("{options} --writes 1000000"), &input);
    let [first, second] = [0, 1].map(|index| &report["advice"]["options"][index]);
    assert_eq!((&first["path"], &second["path"]), (&json!("log"), &json!("at")));
    assert!(first["monthly_dollars_saved"].as_f64() < second["monthly_dollars_saved"].as_f64());
}

#[test]
fn dictionary_is_not_measured_on_its_training_items() {
    // A dictionary can contain these random values, but cannot predict any other.
    let mut rng = fastrand::Rng::with_seed(1);
    let values: Vec<String> =
        (0..60).map(|_| (0..100).map(|_| rng.char('\u{100}'..'\u{7FF}')).collect()).collect();
    let report = run_size("", &format_lines(600, |index| json!({"v": values[index % 60]})));
    let saved_bytes =
        find_option(&report, "v", "compress_with_dictionary").map(|option| &option["saved_bytes"]);
    assert!(saved_bytes.map_or(0, |bytes| bytes.as_i64().unwrap()) < 600 * 201 / 5, "{saved_bytes:?}");
}

#[test]
fn dictionary_is_trained_on_one_field_order() {
    let format_item = |index: usize| match index % 3 {
        0 => format!(r#"{{"m":{{"zebra":{index},"apple":"a long and constant description"}}}}"#),
        1 => format!(r#"{{"m":{{"zebra":{index},"mango":true,"apple":"a long and constant description"}}}}"#),
        _ => format!(r#"{{"m":{{"apple":"a long and constant description","zebra":{index}}}}}"#),
    };
    let directory =
        TestDirectory::with_files(&[("in", String::from_iter((0..300).map(format_item)).as_bytes())]);
    let text = directory.run_command("size --plain in").expect_success();
    assert!(text.contains("// Declare the fields of m in this order: zebra, mango, apple\n"), "{text}");
    directory.run_command("train-dictionary --plain --attribute m -o d in").expect_success();
    let file = std::fs::read(directory.resolve_path("d")).unwrap();
    let contents = String::from_utf8_lossy(&file);
    assert!(contents.contains(r#"{"M":{"zebra""#) && !contents.contains(r#"{"M":{"apple""#));
}

#[test]
fn sample_is_bounded_and_covers_the_whole_input() {
    // Only the last tenth of the items has a UUID.
    let input = format_lines(50_000, |index| match index {
        ..45_000 => json!({"a": "x".repeat(36)}),
        _ => json!({"b": uuid::Uuid::from_u128(index as u128).to_string()}),
    });
    let report = run_size("--keep a", &input.repeat(2));
    assert!(report["advice"]["sampled_items"].as_u64().unwrap() < 80_000);
    let saved_bytes = find_option(&report, "b", "binary_uuid").unwrap()["saved_bytes"].as_f64().unwrap();
    assert!((saved_bytes / (10_000.0 * 20.0) - 1.0).abs() < 0.02, "{saved_bytes}");
}

#[cfg(unix)]
#[test]
fn printed_training_command_runs_in_a_shell() {
    let input = generate_tickets(1, 200).replace("details", "it's $(exit)").replace("TENANT#", "-a 'b'#");
    let directory = TestDirectory::with_files(&[("my items.json", input.as_bytes())]);
    let output = directory.build_command("size --plain --by pk").arg("my items.json").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("filters, conditions and nested updates"), "{text}");
    let arguments = text.lines().find_map(|line| line.strip_prefix("$ dynojson ")).unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.arg("-c").arg(format!("\"$0\" {arguments}")).arg(&*crate::BINARY_PATH);
    crate::CommandOutput::from(shell.current_dir(directory.resolve_path("")).output().unwrap())
        .expect_success();
    assert!(
        text.contains(r#"dictionaries("a_b_it_s_exit.dict")"#)
            && directory.resolve_path("a_b_it_s_exit.dict").exists()
    );
}
