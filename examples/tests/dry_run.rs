//! Runs the dry run example on its export.

use std::process::Command;

#[test]
fn dry_run_reports_findings_and_exits_with_failure() {
    let output = Command::new(env!("CARGO_BIN_EXE_dry_run")).arg("data/customers.json").output().unwrap();
    let expected = r#""data/customers.json", line 2: tags: L becomes SS
"data/customers.json", line 2: fax: S is dropped
"data/customers.json", line 3: credit: N changes its value
"data/customers.json", line 3: fax: S is dropped
"data/customers.json", line 4: name: cannot be read: expected S, found NULL

1 of 4 items round-trip unchanged
        1  credit: N changes its value
        2  fax: S is dropped
        1  name: cannot be read: expected S, found NULL
        1  tags: L becomes SS
"#;
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    assert_eq!(output.status.code(), Some(1));
}
