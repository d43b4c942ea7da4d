//! Indents the compact JSON that `Writer` produces.

use super::scan::find_special;
use crate::value::limits::DEPTH;

/// Indents `compact` by two spaces per level, as `serde_json::to_string_pretty` does.
pub fn indent_json(compact: &str) -> String {
    let mut pretty = String::with_capacity(compact.len() * 3);
    let bytes = compact.as_bytes();
    let mut depth = 0;
    let mut copied_len = 0;
    let mut offset = 0;
    // Copies the text up to offset `end`, then appends `whitespace`.
    let mut insert_whitespace = |end: usize, whitespace: &str| {
        pretty.push_str(&compact[copied_len..end]);
        pretty.push_str(whitespace);
        copied_len = end;
    };
    while let Some(&byte) = bytes.get(offset) {
        offset += 1;
        match byte {
            b'"' => {
                offset = find_string_end(bytes, offset);
                if bytes.get(offset) == Some(&b':') {
                    offset += 1;
                    insert_whitespace(offset, " ");
                }
            }
            b'{' | b'[' if matches!(bytes.get(offset), Some(b'}' | b']')) => offset += 1,
            b'{' | b'[' => {
                depth += 1;
                insert_whitespace(offset, get_line_break(depth));
            }
            b'}' | b']' => {
                depth -= 1;
                insert_whitespace(offset - 1, get_line_break(depth));
            }
            b',' => insert_whitespace(offset, get_line_break(depth)),
            _ => {}
        }
    }
    insert_whitespace(offset, "");
    pretty
}

/// Returns a newline followed by the indentation for `depth`.
#[inline]
fn get_line_break(depth: usize) -> &'static str {
    /// Each list, map or set is two levels of JSON, and the item is one.
    const BYTES: [u8; 1 + 2 * (2 * DEPTH + 3)] = {
        let mut bytes = [b' '; _];
        bytes[0] = b'\n';
        bytes
    };
    const MAX_LINE_BREAK: &str = match str::from_utf8(&BYTES) {
        Ok(text) => text,
        Err(_) => "",
    };
    MAX_LINE_BREAK.get(..1 + 2 * depth).unwrap_or(MAX_LINE_BREAK)
}

/// Returns the offset after the closing quote of the string whose content starts at `offset`.
#[inline]
fn find_string_end(bytes: &[u8], mut offset: usize) -> usize {
    loop {
        offset = find_special(bytes, offset);
        if bytes.get(offset) != Some(&b'\\') {
            return bytes.len().min(offset + 1);
        }
        offset += 2;
    }
}
