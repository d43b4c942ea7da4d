//! Runs each example that needs no input, and checks the output line that demonstrates its feature.

use std::process::Command;

#[track_caller]
fn assert_output_contains(program: &str, expected: &str) {
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(stdout.contains(expected), "{stdout}");
}

#[test]
fn order_prints_savings() {
    // The two ids save 14 + 13 bytes, the time 6 + 22 and the currency 11. Each of the 24 lines saves 8 + 4 on
    // names and 13 on `giftWrapped`. Half of them save 11 on the quantity, and the others 5 on its name.
    assert_output_contains(env!("CARGO_BIN_EXE_order"), "saved    858 bytes  $64.50 a month");
}

#[test]
fn budget_reports_exceeded_bound() {
    assert_output_contains(
        env!("CARGO_BIN_EXE_budget"),
        "interests[1]: length of 35 bytes exceeds `max_len = 20`",
    );
}

#[test]
fn rename_prints_saved_bytes() {
    assert_output_contains(env!("CARGO_BIN_EXE_rename"), "migrates it, and saves 11 bytes");
}

#[test]
fn single_table_preserves_number_precision() {
    assert_output_contains(
        env!("CARGO_BIN_EXE_single_table"),
        r#""amt":{"N":"1234567890123456789012345678.05"}"#,
    );
}

#[cfg(feature = "aws")]
#[test]
fn shop_rejects_order_without_stock() {
    assert_output_contains(env!("CARGO_BIN_EXE_shop"), "order b is rejected: only 0 of kettle left");
}

#[cfg(feature = "aws")]
#[test]
fn backfill_migrates_all_items() {
    // 44850 is the sum of the view counts 0 to 299, so no count was lost.
    assert_output_contains(
        env!("CARGO_BIN_EXE_backfill"),
        "0 of 300 items to migrate, 3087 bytes, 44850 views",
    );
}

#[cfg(feature = "aws")]
#[test]
fn tracker_runs_every_scenario() {
    let expected = r#"the email address is in use
eve@example.com is invited
"Typo" has priority 0 at version 3
a stale edit is rejected
"Dark mode" is closed at version 3
inbox page: P0 web-1 Typo, P1 web-3 Login fails
inbox page: P1 web-2 Slow search
another tenant's cursor is rejected
"Login fails" is overdue
comment on issue 4: Released
comment on issue 3: I can reproduce it
Acme has 3 open issues
deleted the project and 6 items
Acme has 0 open issues, and Globex has 4
"#;
    assert_output_contains(env!("CARGO_BIN_EXE_tracker"), expected);
}
