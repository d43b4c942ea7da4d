//! Indents an item for the editor. A type tag shares the line of its value, so both forms have one line for
//! each attribute.

use super::Format;
use crate::json::framing::{ScanResult, get_first_member, iter_elements, iter_members, scan_value};

/// An array of scalars whose compact text is at most this long stays on one line.
const MAX_INLINE_ARRAY_BYTES: usize = 60;

/// Indents `compact`, which is valid JSON without whitespace.
pub fn format_item(compact: &str, format: Format) -> String {
    let mut formatter = Formatter { output: Vec::with_capacity(2 * compact.len()), format };
    formatter.write_payload(compact.as_bytes(), 0);
    String::from_utf8_lossy_owned(formatter.output)
}

struct Formatter {
    output: Vec<u8>,
    format: Format,
}

impl Formatter {
    /// Writes the attribute value or element at the start of `text`, with its type tag if it has one.
    fn write_value(&mut self, text: &[u8], depth: usize) {
        match get_first_member(text).filter(|_| self.format == Format::DynamoDb) {
            Some(tagged) => {
                self.output.push(b'{');
                self.write_name(tagged.name);
                self.write_payload(tagged.value, depth);
                self.output.push(b'}');
            }
            None => self.write_payload(text, depth),
        }
    }

    fn write_payload(&mut self, text: &[u8], depth: usize) {
        let ScanResult::Complete(len) = scan_value(text) else { return };
        match &text[..len] {
            object @ [b'{', b'"', ..] => {
                self.write_lines(*b"{}", iter_members(object), depth, |formatter, member| {
                    formatter.write_name(member.name);
                    formatter.write_value(member.value, depth + 1);
                });
            }
            array @ [b'[', ..] if is_inline_array(array) => {
                self.output.push(b'[');
                for (index, element) in iter_elements(array).enumerate() {
                    self.output.extend_from_slice(if index == 0 { b"" } else { b", " });
                    self.write_payload(element, depth);
                }
                self.output.push(b']');
            }
            array @ [b'[', ..] => {
                self.write_lines(*b"[]", iter_elements(array), depth, |formatter, element| {
                    formatter.write_value(element, depth + 1);
                });
            }
            scalar => self.output.extend_from_slice(scalar),
        }
    }

    fn write_lines<T>(
        &mut self,
        [opening_bracket, closing_bracket]: [u8; 2],
        entries: impl Iterator<Item = T>,
        depth: usize,
        write_entry: impl Fn(&mut Formatter, T),
    ) {
        for (index, entry) in entries.enumerate() {
            self.output.push(if index == 0 { opening_bracket } else { b',' });
            self.start_line(depth + 1);
            write_entry(self, entry);
        }
        self.start_line(depth);
        self.output.push(closing_bracket);
    }

    fn write_name(&mut self, raw_name: &[u8]) {
        self.output.push(b'"');
        self.output.extend_from_slice(raw_name);
        self.output.extend_from_slice(b"\": ");
    }

    fn start_line(&mut self, depth: usize) {
        self.output.push(b'\n');
        self.output.resize(self.output.len() + 2 * depth, b' ');
    }
}

fn is_inline_array(array: &[u8]) -> bool {
    array.len() <= MAX_INLINE_ARRAY_BYTES
        && !iter_elements(array).any(|element| matches!(element, [b'{' | b'[', ..]))
}
