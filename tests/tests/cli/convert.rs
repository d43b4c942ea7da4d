//! Tests of `decode`, `encode`, `convert` and `rename`.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::{TestDirectory, encode_utf16, run_with_stdin};

const KEY_MAP: &str = r#"{"lines":"l","lines.price":"p"}"#;
const LONG_NAME_ITEM: &str =
    "{\"lines\":{\"L\":[{\"M\":{\"price\":{\"N\":\"1\"}}}]},\"price\":{\"SS\":[\"a\"]}}\n";
const SHORT_NAME_ITEM: &str = "{\"l\":{\"L\":[{\"M\":{\"p\":{\"N\":\"1\"}}}]},\"price\":{\"SS\":[\"a\"]}}\n";

#[test]
fn numbers_sets_and_binary_round_trip() {
    let stored = r#"{"n":{"N":"12345678901234567890.123456789012345678"},"m":{"M":{"s":{"NS":["1"]}}},"b":{"BS":["AAE="]}}"#;
    let plain = r#"{"n":12345678901234567890.123456789012345678,"m":{"s":[1]},"b":["AAE="]}"#;
    assert_eq!(run_with_stdin("decode", stored).expect_success().trim_end(), plain);
    assert_eq!(
        run_with_stdin("encode --set m.s --set b --binary b", plain).expect_success().trim_end(),
        stored
    );
    assert_eq!(
        run_with_stdin("encode --import", r#"{"a":[1.50e1]}"#).expect_success(),
        "{\"Item\":{\"a\":{\"L\":[{\"N\":\"15\"}]}}}\n"
    );
}

#[test]
fn unmatched_path_prints_note() {
    assert_eq!(
        run_with_stdin("encode --set tgas", r#"{"tags":["a"]}"#).stderr,
        "note: no attribute matches tgas\n"
    );
}

#[test]
fn key_map_applies_to_rename_decode_and_encode() {
    let directory = TestDirectory::with_files(&[("map", &encode_utf16(KEY_MAP))]);
    let plain = "{\"lines\":[{\"price\":1}],\"price\":[\"a\"]}\n";
    assert_eq!(
        directory.run_with_stdin("rename --key-map map", LONG_NAME_ITEM).expect_success(),
        SHORT_NAME_ITEM
    );
    assert_eq!(
        directory.run_with_stdin("rename --key-map map --reverse", SHORT_NAME_ITEM).expect_success(),
        LONG_NAME_ITEM
    );
    assert_eq!(
        directory
            .run_with_stdin("decode --key-map map", format!("{SHORT_NAME_ITEM}{LONG_NAME_ITEM}"))
            .expect_success(),
        plain.repeat(2)
    );
    assert_eq!(
        directory.run_with_stdin("encode --key-map map --set price", plain).expect_success(),
        SHORT_NAME_ITEM
    );
}

#[test]
fn rename_rejects_overwriting_existing_attribute() {
    let directory = TestDirectory::with_files(&[("map", KEY_MAP.as_bytes())]);
    let conflicting_item = r#"{"l":{"S":"mine"},"lines":{"L":[]}}"#;
    directory
        .run_with_stdin("rename --key-map map", conflicting_item)
        .assert_error(r#"l: this attribute exists, so renaming "lines" would overwrite it"#);
    directory.run_with_stdin("decode --key-map map", conflicting_item).assert_error("would overwrite it");
}

#[test]
fn invalid_key_map_error_includes_file_name() {
    for (map, expected_message) in [
        (r#"{"a":1}"#, "expected a string"),
        (r#"{"a":""}"#, "empty"),
        (r#"{"a..":"b"}"#, "a path"),
        ("[", "line 1"),
    ] {
        let output =
            TestDirectory::with_files(&[("map", map.as_bytes())]).run_command("rename --key-map map");
        output.assert_error("key map map: ");
        output.assert_error(expected_message);
    }
    TestDirectory::with_files(&[("map", br#"{"a":"x","b":"x"}"#)])
        .run_command("decode --key-map map")
        .assert_error("cannot be reversed");
}

#[test]
fn batch_write_splits_requests_at_25_items() {
    let input: String = (0..51).map(|id| format!("{{\"id\":{id}}}\n")).collect();
    let directory = TestDirectory::with_files(&[("in", input.as_bytes())]);
    let lines = directory.run_command("encode --batch-write T in").expect_success();
    directory.run_command("encode --batch-write T in -o requests").expect_success();
    let files =
        ["000001", "000002", "000003"].map(|number| directory.read_file(&format!("requests/{number}.json")));
    assert_eq!(files.concat(), lines);
    assert_eq!(files[1].matches("PutRequest").count(), 25);
    assert_eq!(files[2], "{\"T\":[{\"PutRequest\":{\"Item\":{\"id\":{\"N\":\"50\"}}}}]}\n");
    assert_eq!(directory.run_command("decode requests").expect_success(), input);

    directory.run_command("encode --batch-write T in -o requests").assert_error("new or empty directory");
    directory.run_with_stdin("encode --batch-write T -o partial", input + "{").assert_error("<stdin>:52:");
    assert_eq!(fs::read_dir(directory.resolve_path(".")).unwrap().count(), 2);
}

#[test]
fn batch_write_splits_requests_at_16_mb() {
    // Each item has a billed size of 300 KB, but 1.8 MB of JSON.
    let line = format!("{{\"a\":\"{}\"}}\n", r"\u0001".repeat(300_000));
    let requests = run_with_stdin("encode --batch-write T", line.repeat(10)).expect_success();
    let put_counts: Vec<_> = requests.lines().map(|request| request.matches("PutRequest").count()).collect();
    assert_eq!(put_counts, [8, 2]);
}

#[test]
fn batch_write_warns_that_binary_needs_aws_cli_2() {
    let item = r#"{"B":"AAE="}"#;
    assert!(
        run_with_stdin("encode --batch-write T --binary B", item).stderr.contains("version 2 of the AWS CLI")
    );
    assert_eq!(run_with_stdin("encode --batch-write T", item).stderr, "");
}

#[test]
fn output_file_is_replaced_only_on_success_and_may_be_the_input() {
    let invalid_input = format!("{LONG_NAME_ITEM}{{\"a\":1}}\n");
    let directory = TestDirectory::with_files(&[
        ("map", KEY_MAP.as_bytes()),
        ("good", LONG_NAME_ITEM.as_bytes()),
        ("bad", invalid_input.as_bytes()),
    ]);
    directory.run_command("rename --key-map map good -o good").expect_success();
    directory.run_command("rename --key-map map bad -o bad").assert_error("bad:2:");
    directory.run_command("rename --key-map map bad -o bad --keep-going").assert_error("bad was not written");
    directory.run_command("decode bad -o new").assert_error("bad:2:");
    assert_eq!(
        (directory.read_file("good"), directory.read_file("bad")),
        (SHORT_NAME_ITEM.to_owned(), invalid_input)
    );
    assert_eq!(fs::read_dir(directory.resolve_path(".")).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn output_preserves_symlink_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let directory = TestDirectory::with_files(&[("private", b"")]);
    fs::set_permissions(directory.resolve_path("private"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("private", directory.resolve_path("link")).unwrap();
    directory.run_with_stdin("encode -o link", "{}").expect_success();
    assert_eq!(directory.read_file("private"), "{}\n");
    assert_eq!(directory.resolve_path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn output_compression_follows_file_extension() {
    let directory = TestDirectory::new();
    for (name, magic) in [
        ("a.json.gz", [0x1F, 0x8B]),
        ("b.GZ", [0x1F, 0x8B]),
        ("a.json.zst", [0x28, 0xB5]),
        ("b.zstd", [0x28, 0xB5]),
    ] {
        directory.run_with_stdin(&format!("encode --import -o {name}"), r#"{"a":1}"#).expect_success();
        assert!(fs::read(directory.resolve_path(name)).unwrap().starts_with(&magic));
        assert_eq!(directory.run_command(&format!("decode {name}")).expect_success(), "{\"a\":1}\n");
    }
}

#[test]
fn convert_copies_sets_and_binary_in_every_output_format() {
    let item = r#"{"n":{"NS":["1.5"]},"b":{"B":"AAE="},"t":{"BOOL":true}}"#;
    let input = r#"{"Items": [{"n":{"nS":["1.50"]}, "b":{"B":"AAE="}, "t":{"Bool":true}}], "Count": 1}"#;
    for (arguments, expected) in [
        ("convert", format!("{item}\n")),
        ("convert --import", format!("{{\"Item\":{item}}}\n")),
        ("convert --batch-write T", format!("{{\"T\":[{{\"PutRequest\":{{\"Item\":{item}}}}}]}}\n")),
    ] {
        assert_eq!(run_with_stdin(arguments, input).expect_success(), expected);
    }
}

#[test]
fn convert_writes_new_images_and_warns_about_deletions() {
    let input = r#"[{"eventName":"INSERT","dynamodb":{"Keys":{"id":{"N":"1"}},"NewImage":{"id":{"N":"1"}}}},
        {"eventName":"REMOVE","dynamodb":{"Keys":{"id":{"N":"2"}},"OldImage":{"id":{"N":"2"}}}}]"#;
    let output = run_with_stdin("convert", input);
    assert!(output.stderr.contains("1 change record and skipped 1"), "{}", output.stderr);
    assert_eq!(output.expect_success(), "{\"id\":{\"N\":\"1\"}}\n");
}

#[test]
fn killed_batch_write_leaves_no_file() {
    let directory = TestDirectory::new();
    let mut command = directory.build_command("encode --batch-write T --threads 1 -o requests");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // This exceeds the read-ahead, so the write returns only after the first requests have been produced.
    let line = format!("{{\"id\":\"{}\"}}\n", "x".repeat(1000));
    child.stdin.as_mut().unwrap().write_all(line.repeat(3000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(directory.resolve_path(".")).unwrap().count(), 0);
}
