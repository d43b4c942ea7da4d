//! Tests with real-world sample files, whose expected item counts are in `SOURCES.md`.

use std::fs;

use dynojson_tests::resolve_shared_path;

use crate::{TestDirectory, encode_utf16};

/// Returns the number of valid and rejected items that `size` finds in the file `name`.
fn count_items(directory: &TestDirectory, name: &str, extra_arguments: &str) -> u64 {
    let output = directory.run_command(&format!("size --json --keep-going {name}{extra_arguments}"));
    assert!(
        !output.stderr.contains("other error") && !output.stderr.contains("plain JSON"),
        "{name}: {}",
        output.stderr
    );
    let report: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    report["items"].as_u64().unwrap() + report["refused"].as_u64().unwrap()
}

#[test]
fn sample_item_counts_are_independent_of_encoding_and_whitespace() {
    let sources = fs::read_to_string(resolve_shared_path("samples/SOURCES.md")).unwrap();
    let rows: Vec<Vec<_>> = sources
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split(" | ").collect())
        .collect();
    assert!(rows.len() >= 28);
    for row in rows.iter().filter(|row| !row[0].contains("manifest")) {
        let path = row[0].trim_matches(['|', ' ', '`']);
        let expected: u64 = row[2].split(' ').next().unwrap().parse().unwrap();
        let file = resolve_shared_path(&format!("samples/{path}"));
        let text = std::io::read_to_string(dynojson::envelope::open(&file).unwrap()).unwrap();
        let variants = [
            ("original", &fs::read(file).unwrap()[..]),
            ("bom", &format!("\u{FEFF}{text}").into_bytes()),
            ("utf16", &encode_utf16(&text)),
            ("blank-lines", &text.replace('\n', "\r\n\r\n").into_bytes()),
            ("one-line", &text.replace(['\r', '\n'], "").into_bytes()),
            ("unindented", &text.lines().map(str::trim).collect::<Vec<_>>().join("\n").into_bytes()),
        ];
        let directory = TestDirectory::with_files(&variants);
        let extra_arguments = if path.starts_with("plain/") { " --plain" } else { "" };
        for (name, _) in variants {
            assert_eq!(count_items(&directory, name, extra_arguments), expected, "{path}, {name}");
        }
    }
}

#[test]
fn export_directory_is_read_through_its_manifest() {
    let output = TestDirectory::new()
        .build_command("decode")
        .arg(resolve_shared_path("samples/exports/full"))
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8(output.stdout).unwrap().lines().count()),
        (Some(0), 3)
    );
}

#[test]
fn check_rejects_every_item_that_dynamodb_rejects() {
    for case in dynojson_tests::load_test_vectors("items-refused") {
        let output = crate::run_with_stdin("check --top item", case["json"].as_str().unwrap());
        assert_eq!(output.exit_code, 1, "{}", case["name"]);
    }
}
