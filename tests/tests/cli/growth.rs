//! Tests of the limits that keep time linear and memory bounded. The benchmark `cli` measures both.

use serde_json::{Value as Json, json};

use crate::run_with_stdin;

/// Returns `line_count` items whose attribute `tree` is eight maps deep, with one of 90 names at each level.
fn generate_deep_items(line_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut generate_tree =
        || (0..8).fold(json!(1), |child: Json, _| json!({format!("k{:02}", rng.u8(..90)): child}));
    (0..line_count).map(|_| format!("{}\n", json!({"to": {"city": "x"}, "tree": generate_tree()}))).collect()
}

#[test]
fn size_limits_attribute_paths_and_keeps_exact_totals() {
    let report = run_with_stdin("size --plain --json", generate_deep_items(5000)).expect_json();
    let attributes = report["attributes"].as_array().unwrap();
    assert!(attributes.len() <= 20_000 && attributes.iter().any(|row| row["path"] == "to.city"));
    assert_eq!(report["name_bytes"], 5000 * ("to".len() + "city".len() + "tree".len() + 8 * 3));
}

#[test]
fn infer_uses_value_below_the_path_limit() {
    let code = run_with_stdin("infer --plain", generate_deep_items(5000)).expect_success();
    assert!(code.matches("\n    pub ").count() <= 20_000);
    assert!(code.contains(": Value,") && code.contains("pub city: String"));
}

#[test]
fn check_reports_each_of_many_truncated_lines() {
    for line in [r#"{"a":{"S":"x"},"#, r#"{"a":{"L":[{"S":"x"},"#, r#"{"a":"#] {
        let output = run_with_stdin("check", format!("{line}\n").repeat(500));
        assert_eq!(output.stdout.lines().count(), 500, "{line}");
    }
}

#[test]
fn duplicate_key_location_names_its_own_file() {
    let format_items =
        |ids: std::ops::Range<u32>| -> String { ids.map(|id| format!("{{\"id\":{id}}}\n")).collect() };
    let files = [format_items(0..3000), format_items(3000..6000), format_items(4000..4001)];
    let directory = crate::TestDirectory::with_files(&[
        ("a", files[0].as_bytes()),
        ("b", files[1].as_bytes()),
        ("c", files[2].as_bytes()),
    ]);
    let output = directory.run_command("check --plain --partition-key id a b c");
    assert_eq!(output.stdout, "c:1:1: id: duplicate primary key, first used at b:1001:1\n");
}
