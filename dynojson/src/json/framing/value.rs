//! Locates the end of a JSON value, and the boundaries between top-level documents.

use fearless_simd::{Level, Simd, dispatch};

use super::blocks::iter_blocks;
use super::whitespace::{TrimJson, is_whitespace};

/// Exceeds the bracket depth of any item in any envelope.
///
/// Each truncated line of a file leaves a bracket open. With this limit, a scan that starts at one of them
/// stops after a bounded number of others, so that recovering from all of them takes linear time.
const MAX_DEPTH: isize = 80;

/// The result of [`scan_value`].
#[derive(Debug, PartialEq, Eq)]
pub enum ScanResult {
    /// The value has this length in bytes.
    Complete(usize),
    /// The text ends before the value does.
    Incomplete,
    /// The text is not a prefix of valid JSON.
    Invalid,
}

/// Finds the end of the value at the start of `text`.
pub fn scan_value(text: &[u8]) -> ScanResult {
    match text.first() {
        Some(b'{' | b'[') => dispatch!(Level::new(), simd => scan_container(simd, text)),
        Some(b'"') => scan_string(text),
        _ => match text.iter().position(|&byte| is_whitespace(byte) || b",]}".contains(&byte)) {
            Some(0) => ScanResult::Invalid,
            Some(len) => ScanResult::Complete(len),
            None => ScanResult::Incomplete,
        },
    }
}

fn scan_string(text: &[u8]) -> ScanResult {
    let mut offset = 1;
    while let Some(&byte) = text.get(offset) {
        match byte {
            b'"' => return ScanResult::Complete(offset + 1),
            b'\n' => return ScanResult::Invalid,
            b'\\' => offset += 2,
            _ => offset += 1,
        }
    }
    ScanResult::Incomplete
}

/// This loop limits the command line's throughput on a single large document, which one thread splits.
#[inline(always)]
fn scan_container<S: Simd>(simd: S, text: &[u8]) -> ScanResult {
    let mut depth = 0_isize;
    let mut newline_carry = 0;
    for (block_offset, block) in iter_blocks(simd, text) {
        let opening_brackets = block.opening_brackets;
        let newlines = block.match_any_byte(b"\n");
        // A truncated line must not extend into the next document. The signs of one are a newline
        // inside a string, and an opening bracket that starts a line where no value can follow.
        let line_starts = newlines << 1 | newline_carry;
        let possible_errors = newlines & block.in_string | line_starts & opening_brackets;
        newline_carry = newlines >> 63;

        let mut remaining = opening_brackets | block.closing_brackets | possible_errors;
        while remaining != 0 {
            let bit = remaining.trailing_zeros();
            let offset = block_offset + bit as usize;
            if possible_errors >> bit & 1 == 1
                && (text[offset] == b'\n' || depth > MAX_DEPTH || !expects_value(&text[..offset]))
            {
                return ScanResult::Invalid;
            }
            depth += (opening_brackets >> bit & 1) as isize * 2 - 1;
            if depth == 0 {
                return ScanResult::Complete(offset + 1);
            }
            remaining &= remaining - 1;
        }
    }
    ScanResult::Incomplete
}

/// Returns whether a value can follow `prefix` inside a container.
///
/// If not, a value at that offset starts a new document.
pub fn expects_value(prefix: &[u8]) -> bool {
    matches!(prefix.trim_json_end().last(), Some(b'[' | b',' | b':'))
}

/// Returns the offset of the last line that starts an object directly after the end of another.
///
/// In a valid JSON value, `{` never follows `}` and no string contains a newline. The search can
/// therefore run backwards, without scanning from the start of `text`.
pub fn find_last_document_start(text: &[u8]) -> Option<usize> {
    // This does not skip newlines, which keeps the search linear over consecutive blank lines.
    let starts_object =
        |&offset: &usize| text[offset..].iter().find(|byte| !b" \t\r".contains(byte)) == Some(&b'{');
    let follows_object = |&offset: &usize| text[..offset].trim_json_end().ends_with(b"}");
    memchr::memrchr_iter(b'\n', text).map(|newline| newline + 1).filter(starts_object).find(follows_object)
}

#[cfg(test)]
mod tests {
    use super::ScanResult::{Complete, Incomplete, Invalid};
    use super::scan_value;

    #[test]
    fn scan_handles_escapes_and_brackets_in_strings_at_every_offset() {
        for padding in 0..140 {
            for suffix in [r#"\""#, r"\\", r#"\\\"}"#, "]}", r"{[\\\\"] {
                let value = format!(r#"{{"a":["{}{suffix}",{{}}]}}"#, "x".repeat(padding));
                assert_eq!(scan_value(format!("{value},{{}}]").as_bytes()), Complete(value.len()));
                assert_eq!(scan_value(&value.as_bytes()[..value.len() - 1]), Incomplete);
            }
        }
    }

    #[test]
    fn truncated_line_does_not_extend_into_next_line() {
        for padding in 0..140 {
            let name = "x".repeat(padding);
            assert_eq!(scan_value(format!("{{\"{name}\n{{}}\"}}").as_bytes()), Invalid);
            assert_eq!(scan_value(format!("{{\"{name}\":1\n{{}}}}").as_bytes()), Invalid);
            assert_eq!(scan_value(format!("{{\"{name}\":\n{{}}}}").as_bytes()), Complete(padding + 8));
        }
    }
}
