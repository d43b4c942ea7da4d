//! Copies a JSON object without its whitespace, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64};

use super::blocks::{Block, iter_blocks};
use super::whitespace::TrimJson;
use crate::json::scan::BLOCK_BYTES;
use crate::json::scratch::with_empty_buffer;

/// Calls `read` with the object at the start of `text`, without its whitespace outside strings. That text is
/// valid JSON only if the object is. If `read` consumes all of it, returns the object's length in `text`.
///
/// Returns `None` without calling `read` if the object is not closed, if its first 64 bytes contain no such
/// whitespace, or if anything other than a closing bracket follows a literal and whitespace, because removing
/// that whitespace could join two tokens.
#[inline(never)]
pub fn read_minified_object(text: &str, read: &mut dyn FnMut(&str) -> Option<usize>) -> Option<usize> {
    if !text.as_bytes().trim_json_start().starts_with(b"{") {
        return None;
    }
    with_empty_buffer(|buffer| {
        let original_len = dispatch!(Level::new(), simd => minify_object(simd, text.as_bytes(), buffer))?;
        (read(simdutf8::basic::from_utf8(buffer).ok()?)? == buffer.len()).then_some(original_len)
    })
}

#[inline(always)]
fn minify_object<S: Simd>(simd: S, text: &[u8], output: &mut Vec<u8>) -> Option<usize> {
    let mut depth = 0;
    let mut literal_carry = 0;
    let mut whitespace_carry = false;
    for (offset, block) in iter_blocks(simd, text) {
        let end = find_closing_bracket(&block, &mut depth);
        let in_object = end.map_or(u64::MAX, |end| u64::MAX >> (63 - end));
        let outside_strings = !block.in_string & in_object;
        let whitespace = block.match_any_byte(b" \n\r\t") & outside_strings;
        if offset == 0 && whitespace == 0 {
            return None;
        }

        let punctuation = block.match_any_byte(b",:\"") | block.opening_brackets | block.closing_brackets;
        let literals = outside_strings & !whitespace & !punctuation;
        // Adding the first bit of a run of whitespace carries into the byte after the run.
        let run_starts = whitespace & (literals << 1 | literal_carry);
        let (sum, carry) = whitespace.carrying_add(run_starts, whitespace_carry);
        if sum & !whitespace & !block.closing_brackets != 0 {
            return None;
        }
        (literal_carry, whitespace_carry) = (literals >> 63, carry);

        let output_mask = in_object & !whitespace;
        let len = output.len() + output_mask.count_ones() as usize;
        output.extend_from_slice(block.bytes.compress(mask8x64::from_bitmask(simd, output_mask)).as_array());
        output.truncate(len);
        if let Some(end) = end {
            return Some(offset + end + 1);
        }
    }
    None
}

/// Returns the index of the bracket in `block` that reduces `depth` to zero. Otherwise updates `depth`.
#[inline(always)]
fn find_closing_bracket<S: Simd>(block: &Block<S>, depth: &mut usize) -> Option<usize> {
    let mut remaining_brackets = block.closing_brackets;
    let mut closed_count = 0;
    while remaining_brackets != 0 {
        let index = remaining_brackets.trailing_zeros() as usize % BLOCK_BYTES;
        closed_count += 1;
        if closed_count >= *depth + (block.opening_brackets & !(u64::MAX << index)).count_ones() as usize {
            return Some(index);
        }
        remaining_brackets &= remaining_brackets - 1;
    }
    *depth = *depth + block.opening_brackets.count_ones() as usize - closed_count;
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the result with the baseline vectors, which must equal that with the detected ones.
    fn minify_text(text: &str) -> Option<(String, usize)> {
        let mut baseline_text = Vec::new();
        let baseline_len =
            dispatch!(Level::baseline(), simd => minify_object(simd, text.as_bytes(), &mut baseline_text));
        let mut minified = String::new();
        let original_len = read_minified_object(text, &mut |text| {
            minified = text.to_owned();
            assert_eq!(text.as_bytes(), baseline_text);
            Some(text.len())
        });
        assert_eq!(original_len, baseline_len);
        Some((minified, original_len?))
    }

    #[test]
    fn minify_keeps_strings_and_stops_at_the_end_of_the_object() {
        for len in 0..140 {
            let (name, whitespace) = ("é".repeat(len / 2), " ".repeat(len));
            let object =
                format!("{{ \"{name}\":{whitespace}[\"a \\\" }}\" ,\r\n\t{{\"b\": true{whitespace}}}] }}");
            let expected = format!(r#"{{"{name}":["a \" }}",{{"b":true}}]}}"#);
            assert_eq!(minify_text(&format!("{object} , t f {{ }}")), Some((expected, object.len())));
            assert_eq!(minify_text(&object[..object.len() - 1]), None);
        }
    }

    #[test]
    fn minify_does_not_join_tokens() {
        for offset in 0..70 {
            for whitespace_len in [1, 2, 63, 64, 65, 128] {
                let text = format!("{{ \"{}\":tr{}ue}}", "x".repeat(offset), " ".repeat(whitespace_len));
                assert_eq!(minify_text(&text), None, "{text}");
            }
        }
    }

    #[test]
    fn minify_keeps_a_form_feed_and_skips_compact_text() {
        assert_eq!(minify_text("\r\n{} {}"), Some(("{}".into(), 4)));
        assert_eq!(minify_text("{ \x0C}"), Some(("{\x0C}".into(), 4)));
        assert_eq!(minify_text(r#"{"a b":true} "#), None);
    }
}
