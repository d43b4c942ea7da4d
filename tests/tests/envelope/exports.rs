//! `Export` and `IncrementalExport` on a single data file.

use std::io::Cursor;

use dynojson::Item;
use dynojson::envelope::{Export, IncrementalExport};

use super::*;

fn read_export(bytes: impl Into<Vec<u8>>) -> Vec<String> {
    format_results(Export::from_reader("f", Cursor::new(bytes.into())).unwrap())
}

#[test]
fn export_accepts_every_encoding_and_gzip() {
    for bytes in create_encoding_variants(&format_export_lines(3)) {
        assert_eq!(read_export(compress_gzip(&bytes)), ["0", "1", "2"]);
        assert_eq!(read_export(bytes), ["0", "1", "2"]);
    }
    assert_eq!(
        read_export(
            [compress_gzip(format_export_lines(2)), compress_gzip(""), compress_gzip(format_export_lines(1))]
                .concat()
        ),
        ["0", "1", "0"]
    );
}

#[test]
fn lines_are_read_across_buffer_boundaries() {
    let long_line = format!(r#"{{"Item":{{"id":{{"S":"{}"}},"left":{{"N":"5000"}}}}}}"#, "é".repeat(150_000));
    assert_eq!(
        read_export(format_export_lines(5000) + &long_line),
        (0..=5000).map(|left| left.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn export_reports_invalid_line_location_and_continues() {
    let valid_image = format_image(1);
    let text = format!(
        "{{\"Item\":{INVALID_IMAGE}}}\n\n{valid_image}\n{{\"Item\":{valid_image},\"Item\":{valid_image}}}\n{{\"Item\":{valid_image}}}{{}}\n{{\"Keys\":{{}}}}\n{{}}\n"
    );
    let expected = [
        "f:1:32: left: expected N, found S",
        "f:3:7: id: expected `Item`, as the only member of the line",
        "f:4:83: duplicate member",
        "f:5:43: expected the end of the text, found \"{}\"",
        "f:6:9: expected `Item`, found a change; read it with `IncrementalExport`",
        "f:7:3: expected `Item`, found an empty object",
        "f:8:1: invalid UTF-8",
        "0",
    ];
    assert_eq!(
        read_export([text.as_bytes(), b"\xE9\n", format_export_lines(1).as_bytes()].concat()),
        expected
    );
}

#[test]
fn multiline_json_is_reported_once() {
    let text = format!("{{\n  \"Item\": {}\n}}\n", format_image(1));
    assert_eq!(
        read_export(text),
        [
            "f:1: expected one item per line, found multi-line JSON; convert it with `dynojson convert --import`"
        ]
    );
}

#[test]
fn export_rejects_compressed_file_truncated_at_any_byte() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.json.gz", "a.json.zst"] {
        let path = directory.path().join(name);
        imports::write_import_file(&path, 20);
        let complete = std::fs::read(&path).unwrap();
        for length in 0..complete.len() {
            std::fs::write(&path, &complete[..length]).unwrap();
            let last = Export::<Stock>::open(&path).unwrap().last().unwrap();
            let error = last.expect_err("a truncated file must end with an error");
            assert!(length < 4 || error.to_string().contains("truncated"), "{error}");
        }
    }
}

#[test]
fn export_rejects_truncated_line() {
    let line = format_export_lines(1);
    for length in 1..line.len() - 1 {
        assert!(read_export(format_export_lines(1) + &line[..length])[1].starts_with("f:2:"));
    }
}

#[test]
fn export_rejects_gzip_bomb() {
    assert_eq!(
        read_export(compress_gzip(vec![b'a'; 1 << 20]).repeat(10_000)),
        ["f:1: a line is limited to 32 MiB"]
    );
}

#[test]
fn incremental_export_returns_changes() {
    let format_line = |time: &str, images: &str| {
        format!(
            "{{\"Metadata\":{{\"WriteTimestampMicros\":{time}}},\"Keys\":{{\"id\":{{\"S\":\"a\"}}}}{images}}}\n"
        )
    };
    let time = r#"{"N":"1680109764000001"}"#;
    let old = format!(r#","OldImage":{}"#, format_image(1));
    let new = format!(r#","NewImage":{}"#, format_image(2));
    let text = [
        format_line(time, &new),
        format_line(r#""1680109764000001""#, &(old.clone() + &new)),
        format_line(time, &old),
        format_line(time, ""),
        format_line(time, &format!(r#","NewImage":{INVALID_IMAGE}"#)),
        format_line(time, &new.replace("NewImage", "newImage")),
        format_export_lines(1),
    ];
    let mut export = IncrementalExport::<Stock>::from_reader("f", Cursor::new(text.concat())).unwrap();
    for (old, new) in [(None, Some(2)), (Some(1), Some(2)), (Some(1), None), (None, None)] {
        let change = export.next().unwrap().unwrap();
        assert_eq!(
            (change.time, change.keys),
            (create_time_from_micros(1_680_109_764_000_001), Item::from([("id", "a")]))
        );
        assert_eq!((change.old, change.new), (old.map(create_stock), new.map(create_stock)));
    }
    assert_eq!(export.position(), ("f".as_ref(), 4));
    let errors: Vec<_> = export
        .map(Result::unwrap_err)
        .map(|file_error| (file_error.line, file_error.error.path().to_string()))
        .collect();
    assert_eq!(
        errors,
        [(Some(5), "NewImage.left".into()), (Some(6), "newImage".into()), (Some(7), String::new())]
    );
}
