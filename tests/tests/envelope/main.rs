//! Stream events, exports, import files, pages and dry runs.

mod change_files;
mod dry_run;
mod entities;
mod events;
mod exports;
mod forwarded;
mod imports;
mod inputs;
mod kinesis;
mod manifests;
mod pages;
mod reuse;
#[cfg(feature = "shared")]
mod samples;

use std::io::Write;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stock {
    id: String,
    left: u32,
}

fn create_stock(left: u32) -> Stock {
    Stock { id: "a".into(), left }
}

/// Returns the DynamoDB JSON of `create_stock(left)`.
fn format_image(left: u32) -> String {
    format!(r#"{{"id":{{"S":"a"}},"left":{{"N":"{left}"}}}}"#)
}

/// An image that does not deserialize as `Stock`, because `left` is a string.
const INVALID_IMAGE: &str = r#"{"id":{"S":"a"},"left":{"S":"many"}}"#;

/// Returns a change record whose `dynamodb` object starts with `members`.
fn format_record(event_name: &str, members: &str) -> String {
    format!(
        r#"{{"eventName":"{event_name}","dynamodb":{{{members}"Keys":{{"id":{{"S":"a"}}}},"SequenceNumber":"7"}}}}"#
    )
}

fn format_insert_record(image: &str) -> String {
    format_record("INSERT", &format!(r#""NewImage":{image},"#))
}

/// Returns one export line for each `create_stock(left)` with `left` in `0..count`.
fn format_export_lines(count: u32) -> String {
    (0..count).map(|left| format!("{{\"Item\":{}}}\n", format_image(left))).collect()
}

fn create_time_from_micros(epoch_micros: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_micros(epoch_micros)
}

fn compress_gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Returns `text` with the encodings, byte order marks and whitespace that editors and shells produce.
fn create_encoding_variants(text: &str) -> Vec<Vec<u8>> {
    let with_bom = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        text.trim_end().into(),
        format!("\n{}", text.replace('\n', " \n\t\n").replace("\":", "\" : ")).into(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.into(),
    ]
}

/// Formats each result as the item's `left` field or as the error message.
fn format_results<E: ToString>(results: impl Iterator<Item = Result<Stock, E>>) -> Vec<String> {
    results
        .map(|result| result.map_or_else(|error| error.to_string(), |stock| stock.left.to_string()))
        .collect()
}
