//! Strings at every length and alignment that selects a different copy or scan. serde_json is the oracle.

use dynojson::{Dyno, ErrorKind, Item};

#[derive(Dyno, Debug, Default, PartialEq)]
struct Note {
    text: String,
}

fn format_note(json_string: &str) -> String {
    format!(r#"{{"text":{{"S":{json_string}}}}}"#)
}

/// Returns texts in which `pattern` starts at each offset of two blocks, and is followed by `suffix_len` bytes.
fn list_shifted_texts(pattern: &str, suffix_len: usize) -> impl Iterator<Item = String> {
    let offsets = if cfg!(miri) { 50..70 } else { 0..140 };
    offsets.map(move |offset| format!("{}{pattern}{}", "a".repeat(offset), "z".repeat(suffix_len)))
}

fn assert_reads_as(json: &str, expected: &str, reused: &mut Note) {
    assert_eq!(dynojson::from_slice::<Note>(json.as_bytes()).unwrap().text, expected, "{json}");
    assert_eq!(dynojson::from_str::<Item>(json).unwrap()["text"].as_str(), Some(expected), "{json}");
    dynojson::from_str_into(json, reused).unwrap();
    assert_eq!(reused.text, expected, "{json}");
}

#[test]
fn special_characters_round_trip_at_every_offset() {
    let dense = "\u{1}".repeat(70);
    let patterns =
        ["", "é", "\"", "\\\\", "\n\"\t", "\"é\"🙂\"", "\"abcdefghijklmnopqrstuvwxyz\"\"\"", &dense];
    let mut reused = Note::default();
    for pattern in patterns {
        for text in [0, 1, 150].into_iter().flat_map(|suffix_len| list_shifted_texts(pattern, suffix_len)) {
            let expected = format_note(&serde_json::to_string(&text).unwrap());
            assert_eq!(dynojson::to_string(&Note { text: text.clone() }).unwrap(), expected);
            assert_reads_as(&expected, &text, &mut reused);
        }
    }
}

#[test]
fn unicode_escapes_are_decoded_at_every_offset() {
    let patterns = [
        r"\u007f\u0080\u07FF\u0800\uffff",
        r"\ud83d\ude42",
        r"\u0022\u005c\/",
        r"\u00e9\n\ud83d\ude42\udbff\udfff \u6ce8",
    ];
    let mut reused = Note::default();
    for pattern in patterns {
        for content in [0, 150].into_iter().flat_map(|suffix_len| list_shifted_texts(pattern, suffix_len)) {
            let json_string = format!("\"{content}\"");
            let expected: String = serde_json::from_str(&json_string).unwrap();
            assert_reads_as(&format_note(&json_string), &expected, &mut reused);
        }
    }
}

#[test]
fn invalid_escape_is_reported_at_its_column() {
    for pattern in [r"\x", r"\u12g4", r"\ud83d\u0041", r"\ude42", "\n"] {
        for (offset, content) in
            list_shifted_texts(pattern, 3).map(|text| (text.find(pattern).unwrap(), text))
        {
            let json = format_note(&format!(r#""\t{content}""#));
            let error = dynojson::from_str::<Note>(&json).unwrap_err();
            let expected_column = r#"{"text":{"S":"\t"#.len() + offset + 1;
            assert_eq!((error.kind(), error.column()), (ErrorKind::Syntax, Some(expected_column)), "{json}");
        }
    }
}

#[test]
fn invalid_utf8_is_rejected_at_every_offset() {
    for len in [40, 48, 111, 200] {
        let json = format_note(&format!("\"{}\"", "a".repeat(len))).into_bytes();
        for offset in 2..json.len() {
            let mut corrupt = json.clone();
            corrupt[offset] = 0xE9;
            let error = dynojson::from_slice::<Note>(&corrupt).unwrap_err();
            assert!(error.to_string().contains("invalid UTF-8"), "{offset}: {error}");
        }
    }
}
