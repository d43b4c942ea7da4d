//! Locates the members of a JSON object.

use fearless_simd::{Level, Simd, dispatch};

use super::blocks::{Block, iter_blocks};
use super::value::{ScanResult, scan_value};
use super::whitespace::TrimJson;

/// Returns the offset of the value of the member `name` in the object at the start of `text`.
///
/// It finds only an object or an array, and only if no whitespace surrounds the name or the colon.
/// `name` is compared with the raw text, so escape sequences are not decoded.
pub fn find_member(text: &[u8], name: &[u8]) -> Option<usize> {
    let follows_name = |offset: usize| {
        let prefix = offset.checked_sub(name.len() + 4).map(|start| &text[start..offset]);
        matches!(prefix, Some([b',' | b'{', b'"', found @ .., b'"', b':']) if found == name)
    };
    find_top_level_value(text, follows_name)
}

/// Calls `is_match` with the offset of each object or array that is a member of the object at the start
/// of `text`, and returns the first offset that it accepts.
#[inline(always)]
pub fn find_top_level_value(text: &[u8], is_match: impl FnMut(usize) -> bool) -> Option<usize> {
    dispatch!(Level::new(), simd => find_value_with_simd(simd, text, is_match))
}

#[inline(always)]
fn find_value_with_simd<S: Simd>(
    simd: S,
    text: &[u8],
    mut is_match: impl FnMut(usize) -> bool,
) -> Option<usize> {
    let mut depth = 0_isize;
    for (block_offset, Block { opening_brackets, closing_brackets, .. }) in iter_blocks(simd, text) {
        let mut brackets = opening_brackets | closing_brackets;
        let mut value_starts = 0;
        let mut is_object_closed = false;
        while brackets != 0 && !is_object_closed {
            let bracket = brackets.isolate_lowest_one();
            value_starts |= if depth == 1 { bracket & opening_brackets } else { 0 };
            depth += if bracket & opening_brackets == 0 { -1 } else { 1 };
            brackets ^= bracket;
            is_object_closed = depth == 0;
        }
        while value_starts != 0 {
            let offset = block_offset + value_starts.trailing_zeros() as usize;
            if is_match(offset) {
                return Some(offset);
            }
            value_starts &= value_starts - 1;
        }
        if is_object_closed {
            break;
        }
    }
    None
}

/// An unparsed member of an object.
#[derive(Clone, Copy)]
pub struct RawMember<'a> {
    /// The name without its quotes. Escape sequences are not decoded.
    pub name: &'a [u8],
    /// The text from the start of the value to the end of the input.
    pub value: &'a [u8],
}

/// Returns the first member of the object at the start of `text`.
#[inline]
pub fn get_first_member(text: &[u8]) -> Option<RawMember<'_>> {
    split_member(text.strip_prefix(b"{")?)
}

/// Yields the members of the object at the start of `text`, until it ends or is malformed.
pub fn iter_members(text: &[u8]) -> impl Iterator<Item = RawMember<'_>> {
    // `successors` would scan each value eagerly, and most callers stop at the first member.
    let mut previous_value: Option<&[u8]> = None;
    std::iter::from_fn(move || {
        let member = match previous_value {
            None => get_first_member(text)?,
            Some(value) => split_member(skip_value_and_comma(value)?)?,
        };
        previous_value = Some(member.value);
        Some(member)
    })
}

/// Yields the text from each element of the array at the start of `text` to the end of the input, until
/// the array ends or is malformed.
pub fn iter_elements(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut previous_element: Option<&[u8]> = None;
    std::iter::from_fn(move || {
        let rest = match previous_element {
            None => text.strip_prefix(b"[")?,
            Some(element) => skip_value_and_comma(element)?,
        };
        let element = Some(rest.trim_json_start()).filter(|element| !element.starts_with(b"]"))?;
        previous_element = Some(element);
        Some(element)
    })
}

#[inline]
fn skip_value_and_comma(text: &[u8]) -> Option<&[u8]> {
    let ScanResult::Complete(len) = scan_value(text) else { return None };
    text[len..].trim_json_start().strip_prefix(b",")
}

#[inline]
fn split_member(text: &[u8]) -> Option<RawMember<'_>> {
    let text = text.trim_json_start();
    if !text.starts_with(b"\"") {
        return None;
    }
    let ScanResult::Complete(len) = scan_value(text) else { return None };
    let value = text[len..].trim_json_start().strip_prefix(b":")?.trim_json_start();
    Some(RawMember { name: &text[1..len - 1], value })
}
