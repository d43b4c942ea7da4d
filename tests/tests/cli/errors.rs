//! Tests of invalid input, invalid arguments and broken pipes.

use std::io::Read;
use std::process::Stdio;

use crate::{TestDirectory, compress_gzip, encode_utf16, run_with_stdin};

const VALID_LINE: &str = r#"{"Item":{"a":{"L":[{"N":"1"}]},"b":{"S":"x"}}}"#;

#[test]
fn error_includes_file_line_column_and_path() {
    let text = "[\n  {\"a\": {\"S\": \"x\"}},\n  {\"a\": {\"L\": [\n    {\"N\": 5}]}}\n]";
    let output = TestDirectory::with_files(&[("in.json", text.as_bytes())]).run_command("decode in.json");
    output.assert_error("error: in.json:4:11: a[0]: expected a number in quotes");
    assert_eq!(output.stdout, "{\"a\":\"x\"}\n");
    run_with_stdin("decode", b"{\"a\":{\"S\":\"\xFF\"}}\n").assert_error("<stdin>:1:12: a: invalid UTF-8");
    TestDirectory::new().run_command("decode absent.json").assert_error("absent.json");
}

#[test]
fn column_counts_characters_in_every_layout() {
    let item = r#"{"é":{"S":"日本"},"n":{"N":5}}"#;
    for (input, column) in [(format!("{item}\n"), 26), (format!(r#"[{{"é":{{"S":"€"}}}},{item}]"#), 43)] {
        for bytes in [input.clone().into_bytes(), encode_utf16(&input)] {
            run_with_stdin("decode", bytes).assert_error(&format!("<stdin>:1:{column}: n: "));
        }
    }
}

#[test]
fn report_does_not_replace_its_input() {
    let directory = TestDirectory::with_files(&[("data/in", VALID_LINE.as_bytes())]);
    for arguments in [
        "check data/in -o data/in",
        "check data -o ./data/../data/in",
        "size data/in -o data/in",
        "size data/in --keep b --save-key-map data/in",
        "infer data/in -o data/in",
    ] {
        directory.run_command(arguments).assert_error("is an input");
    }
    let stdin = std::fs::File::open(directory.resolve_path("data/in")).unwrap();
    assert_eq!(
        directory.build_command("check -o data/in").stdin(stdin).output().unwrap().status.code(),
        Some(1)
    );
    assert_eq!(directory.read_file("data/in"), VALID_LINE);
}

#[test]
fn completions_name_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run_with_stdin(&format!("completions {shell}"), "").expect_success();
        assert!(script.contains("convert") && script.contains("save-key-map"), "{shell}");
    }
}

#[test]
fn malformed_or_unknown_request_is_not_skipped() {
    let build_batch_ending_with =
        |request| format!(r#"{{"t":[{{"PutRequest":{{"Item":{{"a":{{"N":"1"}}}}}}}},{request}]}}"#);
    run_with_stdin("decode", build_batch_ending_with("{\"DeleteRequest\u{3}\":{}}"))
        .assert_error("a name in valid JSON");
    for request in [r#"{"PutReqest":{"Item":{}}}"#, r#"{"PutRequest":{"item":{}}}"#] {
        run_with_stdin("decode", build_batch_ending_with(request)).assert_error("1:47: expected a request");
    }
    assert_eq!(
        run_with_stdin("decode", build_batch_ending_with(r#"{"\u0050utRequest":{"Item":{}}}"#))
            .expect_success(),
        "{\"a\":1}\n{}\n"
    );
}

#[test]
fn form_feed_is_not_whitespace() {
    for offset in [0, 1, 7, 8, VALID_LINE.len() - 1, VALID_LINE.len()] {
        let line = format!("{}\u{c}{}\n", &VALID_LINE[..offset], &VALID_LINE[offset..]);
        run_with_stdin("decode", format!("{VALID_LINE}\n{line}{VALID_LINE}\n"))
            .assert_error("error: <stdin>:2:");
    }
}

#[test]
fn empty_input_prints_note() {
    let output = run_with_stdin("decode", "\n");
    assert_eq!((output.exit_code, &*output.stderr), (0, "note: the input contains no items\n"));
}

#[test]
fn invalid_arguments_exit_with_status_2() {
    for arguments in [
        "unknown",
        "completions",
        "rename",
        "encode --set a..b",
        "check --sort-key sk",
        "size --write-price NaN",
    ] {
        assert_eq!(run_with_stdin(arguments, "").exit_code, 2, "{arguments}");
    }
}

#[test]
fn keep_going_skips_only_the_truncated_line() {
    for length in 1..VALID_LINE.len() {
        let output = run_with_stdin(
            "decode --keep-going",
            format!("{VALID_LINE}\n{}\n{VALID_LINE}\n{VALID_LINE}\n", &VALID_LINE[..length]),
        );
        output.assert_error("error: <stdin>:");
        assert_eq!(output.stdout, "{\"a\":[1],\"b\":\"x\"}\n".repeat(3), "{length}: {}", output.stderr);
    }
}

#[test]
fn keep_going_reports_every_invalid_item() {
    let output = run_with_stdin("encode --keep-going", "[{\"a\":1e999},\n{\"a\":1},\n7]");
    output.assert_error("<stdin>:1:7: a: ");
    output.assert_error("<stdin>:3:1: ");
    output.assert_error("2 of 3 items rejected");
    assert_eq!(output.stdout, "{\"a\":{\"N\":\"1\"}}\n");
}

#[test]
fn decode_rejects_truncated_document() {
    let page = r#"{"Items":[{"a":{"S":"x"}},{"a":{"S":"y"}}],"Count":2}"#;
    for length in 1..page.len() {
        run_with_stdin("decode", &page[..length]).assert_error("<stdin>:1:");
    }
}

#[test]
fn decode_rejects_unsupported_input() {
    let nest_deeply = |opening: &str| opening.repeat(100_000);
    for input in [
        "id,name\n1,a",
        "42",
        "[[]]",
        r#"{"Items":3,"ScannedCount":1}"#,
        r#"{"Items":[],"Count":x}"#,
        &nest_deeply("["),
        &nest_deeply(r#"{"TransactItems":["#),
        &nest_deeply(r#"{"M":"#),
    ] {
        run_with_stdin("decode --keep-going", input).assert_error("<stdin>:1:");
    }
    let oversized_item =
        [compress_gzip(r#"{"a":{"S":""#), compress_gzip(&"x".repeat(1 << 20)).repeat(5000)].concat();
    run_with_stdin("decode", oversized_item).assert_error("limited to 32 MiB");
}

#[test]
fn control_characters_from_input_are_escaped() {
    let item = r#"{"\u001b[2J\u009b":{"S":"\u001b]0;x\u0007\u009b"},"type":{"S":"\u001b[31m\u009b"}}"#;
    let invalid_item = r#"{"\u001b[2J\u009b":{"\u001b[2J":1}}"#;
    for arguments in ["size", "size --by type", "check --partition-key type", "infer"] {
        for input in [item.to_owned(), item.repeat(2), invalid_item.to_owned(), "\u{1b}[2J".to_owned()] {
            let output = run_with_stdin(arguments, input);
            let printed = output.stdout + &output.stderr;
            assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{arguments}: {printed:?}");
        }
    }
}

#[test]
fn broken_pipe_exits_successfully_without_message() {
    let directory =
        TestDirectory::with_files(&[("in", format!("{VALID_LINE}\n").repeat(100_000).as_bytes())]);
    let mut child =
        directory.build_command("decode in").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}
