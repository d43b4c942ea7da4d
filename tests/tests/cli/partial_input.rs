//! Tests of the warnings about partial input, and of an export's checksums.

use crate::{TestDirectory, run_with_stdin};

const LAST_PAGE: &str = r#"{"Items":[{"id":{"N":"2"}}],"Count":1,"LastEvaluatedKey":null}"#;
const FIRST_PAGE: &str = r#"{"LastEvaluatedKey":{"id":{"N":"1"}},"Items":[{"id":{"N":"1"}}]}"#;

#[test]
fn every_command_warns_about_partial_response() {
    for (input, expected) in [
        (FIRST_PAGE, "no page follows it"),
        (r#"{"Items":[{"id":{"N":"1"}}],"NextToken":"x"}"#, "no page follows it"),
        (r#"{"Count":3,"Items":[{"id":{"N":"1"}}]}"#, "`Count` is 3, but the page has 1 item"),
        (r#"{"Responses":{"t":[{"id":{"N":"1"}}]},"UnprocessedKeys":{"t":{}}}"#, "`UnprocessedKeys`"),
        (r#"{"Responses":[{"Error":{"Code":"AccessDenied"}},{"Item":{"id":{"N":"1"}}}]}"#, "`Error`"),
    ] {
        for command in ["decode", "convert", "size", "check", "infer"] {
            let output = run_with_stdin(command, input);
            assert!(
                output.stderr.starts_with("warning: <stdin>:1:") && output.stderr.contains(expected),
                "{output:?}"
            );
            output.expect_success();
        }
    }
}

#[test]
fn complete_sequence_of_pages_has_no_warning() {
    let directory =
        TestDirectory::with_files(&[("pages/1", FIRST_PAGE.as_bytes()), ("pages/2", LAST_PAGE.as_bytes())]);
    assert_eq!(directory.run_command("decode pages").stderr, "");
    assert_eq!(run_with_stdin("decode", [FIRST_PAGE, LAST_PAGE].concat()).stderr, "");
    assert_eq!(
        run_with_stdin("decode", r#"{"Responses":[{"Item":{},"Error":null}],"UnprocessedKeys":{ }}"#).stderr,
        ""
    );
    // Separate arguments may be separate tables.
    assert!(directory.run_command("decode pages/1 pages/2").stderr.contains("partial"));
}

#[test]
fn number_of_warnings_is_limited() {
    let stderr = run_with_stdin("decode", r#"{"Count":2,"Items":[{}]}"#.repeat(25)).stderr;
    assert!(stderr.lines().count() == 11 && stderr.contains("15 more warnings"), "{stderr}");
}

#[test]
fn export_is_checked_for_filter_and_checksum() {
    let decode_export = |data: &str, summary: &str| {
        // The checksum is that of `{"Item":{}}`, from `openssl md5 -binary | base64`.
        let manifest = r#"{"itemCount":1,"md5Checksum":"ugA9xELOQwZGMTe0wt+9Xg==","dataFileS3Key":"a.json"}"#;
        TestDirectory::with_files(&[
            ("x/manifest-files.json", manifest.as_bytes()),
            ("x/manifest-summary.json", summary.as_bytes()),
            ("x/data/a.json", data.as_bytes()),
        ])
        .run_command("decode x")
    };
    let unfiltered = r#"{"itemCount":1,"filterSpecification":null}"#;
    assert_eq!(decode_export(r#"{"Item":{}}"#, unfiltered).stderr, "");
    decode_export(r#"{"Item":{"a":{"N":"1"}}}"#, unfiltered).assert_error("MD5 checksum");
    let projected = r#"{"itemCount":1,"filterSpecification":{"projectionExpression":"id"}}"#;
    assert!(decode_export(r#"{"Item":{}}"#, projected).stderr.contains("has a filter or a projection"));
}
