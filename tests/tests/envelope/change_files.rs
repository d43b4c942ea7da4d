//! `ChangeFile`, which reads change records from a file.

use std::io::Cursor;

use dynojson::envelope::ChangeFile;

use super::*;

fn read_change_file(bytes: impl Into<Vec<u8>>) -> Vec<String> {
    let records = ChangeFile::<Stock>::from_reader("f", Cursor::new(bytes.into())).unwrap();
    format_results(
        records.map(|record| -> Result<_, Box<dyn std::error::Error>> { Ok(record??.new.unwrap()) }),
    )
}

fn format_insert_records(count: u32, separator: &str) -> String {
    (0..count).map(|left| format_insert_record(&format_image(left)) + separator).collect()
}

#[test]
fn consecutive_records_are_read_across_buffer_boundaries() {
    let expected: Vec<_> = (0..2000).map(|left| left.to_string()).collect();
    assert_eq!(read_change_file(compress_gzip(format_insert_records(2000, ""))), expected);
    assert_eq!(
        read_change_file(format!(
            "[{}{}]",
            format_insert_records(1999, ","),
            format_insert_record(&format_image(1999))
        )),
        expected
    );
    create_encoding_variants(&format_insert_records(2, "\n"))
        .into_iter()
        .for_each(|bytes| assert_eq!(read_change_file(bytes), ["0", "1"]));
}

#[test]
fn record_is_read_with_buffer_boundary_at_any_offset() {
    let members = format!(
        r#""ApproximateCreationDateTime":1.5E+9,"x":[-1,true,null,"é\u00e9"],"NewImage":{},"#,
        format_image(1)
    );
    let text = format_record("INSERT", &members);
    for offset in 0..text.len() {
        assert_eq!(read_change_file(" ".repeat((64 << 10) - offset) + &text), ["1"], "{}", offset);
    }
}

#[test]
fn read_continues_after_invalid_record_until_syntax_error() {
    let text = [
        format_insert_record(INVALID_IMAGE),
        "{}".into(),
        format_insert_record(&format_image(1)),
        "{\n?}".into(),
        format_insert_record(&format_image(2)),
    ]
    .join("\n");
    let expected = [
        "record 7: NewImage.left: expected N, found S",
        "f:2:3: expected change records, found an object with neither `Records` nor `dynamodb`",
        "1",
        "f:5:1: key must be a string",
    ];
    assert_eq!(read_change_file(text), expected);
}

#[test]
fn truncated_file_ends_with_error() {
    let plain = format_insert_records(2, "\n");
    let compressed = compress_gzip(format_insert_records(2, "\n"));
    assert_eq!(
        read_change_file(&plain[..plain.len() - 3]).last().unwrap().split(':').take(2).collect::<Vec<_>>(),
        ["f", "2"]
    );
    assert_eq!(
        read_change_file(&compressed[..compressed.len() - 1]),
        ["0", "1", "f:3: the file is truncated: its compressed data ends early"]
    );
}

#[test]
fn read_rejects_unbounded_value() {
    let unbounded_input = std::io::Read::chain(&b"{\"a\":\""[..], std::io::repeat(b'a'));
    let errors: Vec<_> =
        ChangeFile::<Stock>::from_reader("f", unbounded_input).unwrap().map(Result::unwrap_err).collect();
    assert_eq!(
        errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["f:1: an event is limited to 32 MiB"]
    );
}
