//! Validates and decodes input before it is parsed.

use std::borrow::Cow;

use wide::u8x16;

use super::reader::Reader;
use super::scan::BLOCK_BYTES;
use crate::error::{Error, ErrorKind, Result};
use crate::value::limits::TEXT_BYTES;
use crate::value::source::Source;

/// Checks `text` against `TEXT_BYTES` and strips a byte-order mark.
#[inline]
pub fn prepare_str(text: &str) -> Result<&str> {
    check_length(text.len())?;
    Ok(text.strip_prefix('\u{FEFF}').unwrap_or(text))
}

/// Decodes `bytes` as UTF-8 or UTF-16, checks them against `TEXT_BYTES` and strips a byte-order mark.
///
/// UTF-8 is validated once here, so that the reader need not validate each string.
#[inline(always)]
pub fn decode_bytes(bytes: &[u8]) -> Result<Cow<'_, str>> {
    check_length(bytes.len())?;
    match bytes {
        [b'{', b'"', ..] if let Some(text) = validate_short_ascii(bytes) => Ok(Cow::Borrowed(text)),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(ByteOrder::LittleEndian, rest),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(ByteOrder::BigEndian, rest),
        _ if let Some(byte_order) = detect_unmarked_utf16(bytes) => decode_utf16(byte_order, bytes),
        _ => match simdutf8::basic::from_utf8(bytes) {
            Ok(text) => prepare_str(text).map(Cow::Borrowed),
            Err(_) => Err(create_utf8_error(bytes)),
        },
    }
}

/// Most items are short and in ASCII. For them, the setup of a full validation costs more than this check.
#[inline(always)]
fn validate_short_ascii(bytes: &[u8]) -> Option<&str> {
    const MAX_BYTES: usize = 1024;

    let last_block = bytes.last_chunk().filter(|_| bytes.len() <= MAX_BYTES)?;
    let merge = |merged, block: &[u8; BLOCK_BYTES]| {
        block.as_chunks().0.iter().fold(merged, |merged, &chunk| merged | u8x16::from_array(chunk))
    };
    let merged = bytes.as_chunks().0.iter().fold(merge(u8x16::ZERO, last_block), merge);
    // SAFETY: the blocks cover `bytes`, and no byte in them has its high bit set.
    (merged.to_bitmask() == 0).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// Returns the error message for `text` if it starts like Amazon Ion or CSV, which AWS also exports.
#[cold]
pub fn describe_other_format(text: &[u8]) -> Option<&'static str> {
    const MAX_EXAMINED_BYTES: usize = 4096;
    let text = text[..text.len().min(MAX_EXAMINED_BYTES)].trim_ascii_start();
    if [&b"$ion_1_"[..], b"{Item:", b"\xE0\x01\x00\xEA"].iter().any(|prefix| text.starts_with(prefix)) {
        return Some(
            "this is Amazon Ion, not JSON; to get DynamoDB JSON, export the table again with \
             `--export-format DYNAMODB_JSON`",
        );
    }
    let first_line = text.split(|&byte| byte == b'\n').next()?.trim_ascii_end();
    let starts_with_name = first_line.first().is_some_and(|byte| *byte == b'"' || byte.is_ascii_alphabetic());
    let has_several_columns =
        first_line[..first_line.len().saturating_sub(1)].iter().any(|byte| b",;\t".contains(byte));
    let has_json_punctuation = first_line.iter().any(|byte| b"{}[]".contains(byte))
        || first_line.array_windows().any(|pair| pair == b"\":");
    (starts_with_name && has_several_columns && !has_json_punctuation).then_some(
        "this looks like CSV, which does not record attribute types; to get DynamoDB JSON, run \
         `aws dynamodb scan --table-name NAME`, or export the table to S3",
    )
}

/// Replaces `error` with one that names the format of `text`, if [`describe_other_format`] recognizes it.
#[cold]
pub fn explain_other_format(text: &[u8], error: Error) -> Error {
    match describe_other_format(text) {
        Some(message) => Error::syntax(message).with_offset(0),
        None => error,
    }
}

#[inline]
fn check_length(len: usize) -> Result<()> {
    if len <= TEXT_BYTES {
        return Ok(());
    }
    let message = format_args!("the text of one item is limited to {} MiB", TEXT_BYTES >> 20);
    Err(Error::new(ErrorKind::TooLarge, message))
}

#[derive(Clone, Copy)]
pub enum ByteOrder {
    LittleEndian,
    BigEndian,
}

/// Returns the byte order if `bytes` start with UTF-16 that has no byte-order mark.
///
/// JSON starts with an ASCII character, and in UTF-8 it contains no zero byte.
#[inline]
pub fn detect_unmarked_utf16(bytes: &[u8]) -> Option<ByteOrder> {
    match bytes {
        [1..0x80, 0, ..] => Some(ByteOrder::LittleEndian),
        [0, 1..0x80, ..] => Some(ByteOrder::BigEndian),
        _ => None,
    }
}

#[cold]
fn decode_utf16(byte_order: ByteOrder, bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, decoded) = match byte_order {
        ByteOrder::LittleEndian => ("UTF-16LE", String::from_utf16le(bytes)),
        ByteOrder::BigEndian => ("UTF-16BE", String::from_utf16be(bytes)),
    };
    decoded.map(Cow::Owned).map_err(|_| {
        let message = format_args!("invalid {encoding}: unpaired surrogate or odd number of bytes");
        Error::new(ErrorKind::Syntax, message).with_offset(0).resolve_line_and_column(&[])
    })
}

#[cold]
fn create_utf8_error(bytes: &[u8]) -> Error {
    let valid_prefix = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let valid_prefix = valid_prefix.strip_prefix('\u{FEFF}').unwrap_or(valid_prefix);
    let error = Error::new(ErrorKind::Syntax, "invalid UTF-8").with_offset(valid_prefix.len());
    // The valid prefix is a truncated item, so its parse error has the path of the invalid byte.
    let error = match Reader::for_item(valid_prefix.into()).skip(0) {
        Err(truncation_error) => error.with_path_of(&truncation_error),
        Ok(()) => error,
    };
    explain_other_format(bytes, error).resolve_line_and_column(valid_prefix.as_bytes())
}
