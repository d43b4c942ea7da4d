//! Matches values in compact text, as DynamoDB sends it.
//!
//! Each function returns the value, and the offset after it in the text or the excerpt. `None` is not an
//! error: the caller falls back to the general parser.

use super::scan::find_distant_special;
use super::short_tokens;
use super::window::{Excerpt, Windows};

pub const STRING_PREFIX: &[u8; 6] = br#"{"S":""#;
pub const NUMBER_PREFIX: &[u8; 6] = br#"{"N":""#;
const BOOL_PREFIX: &[u8; 8] = br#"{"BOOL":"#;
pub const MAP_PREFIX: &[u8; 6] = br#"{"M":{"#;
pub const LIST_PREFIX: &[u8; 6] = br#"{"L":["#;
pub const STRING_SET_PREFIX: &[u8; 7] = br#"{"SS":["#;
pub const NUMBER_SET_PREFIX: &[u8; 7] = br#"{"NS":["#;
pub const QUOTED_SUFFIX: &[u8; 2] = b"\"}";
pub const NULL: &[u8; 13] = br#"{"NULL":true}"#;

/// Returns the token at the start of its argument, and the token's length in bytes.
///
/// A constant pointer is inlined, whereas the shim that calls a function through `FnOnce` often is not.
pub type Parser<T> = fn(&[u8]) -> Option<(T, usize)>;

impl<'de> Windows<'de> {
    /// Matches a string of at most 32 bytes with no escape, between `prefix` and `suffix`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn match_short_string<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
        &self,
        offset: usize,
        prefix: &[u8; PREFIX_LEN],
        suffix: &[u8; SUFFIX_LEN],
    ) -> Option<(&'de str, usize)> {
        let text = self.match_string(offset, prefix, suffix, short_tokens::scan_string_len)?;
        Some((text, offset + PREFIX_LEN + text.len() + SUFFIX_LEN))
    }

    /// Matches a string of any length with no escape, between `prefix` and `suffix`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn match_long_string(
        &self,
        offset: usize,
        prefix: &[u8],
        suffix: &[u8],
    ) -> Option<(&'de str, usize)> {
        if !self.get_window(offset).starts_with(prefix) {
            return None;
        }
        let start = offset + prefix.len();
        let end = find_distant_special(self.text().as_bytes(), start);
        if !self.get_window(end).starts_with(suffix) {
            return None;
        }
        Some((self.text().get(start..end)?, end + suffix.len()))
    }
}

impl Excerpt<'_> {
    /// Matches a short number or another token with no escape, between `prefix` and `suffix`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn match_token<T>(self, prefix: &[u8], suffix: &[u8], parse: Parser<T>) -> Option<(T, usize)> {
        let content = self.as_bytes().strip_prefix(prefix)?;
        let (token, len) = parse(content)?;
        content.get(len..)?.starts_with(suffix).then_some((token, prefix.len() + len + suffix.len()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn match_bool(self) -> Option<(bool, usize)> {
        const TRUE_END: u64 = u64::from_le_bytes(*br#"L":true}"#);
        const FALSE_END: u64 = u64::from_le_bytes(*br#"":false}"#);

        // One comparison covers both values, because a branch on the value itself is unpredictable.
        let is_false = self.as_bytes().strip_prefix(BOOL_PREFIX)?[0] == b'f';
        let len = BOOL_PREFIX.len() + "true}".len() + usize::from(is_false);
        let last_word = u64::from_le_bytes(*self.as_bytes()[..len].last_chunk()?);
        let expected = std::hint::select_unpredictable(is_false, FALSE_END, TRUE_END);
        (last_word == expected).then_some((!is_false, len))
    }

    /// Whether the excerpt starts with a value that certainly is not `NULL`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_non_null(self) -> bool {
        let Some(rest) = self.as_bytes().strip_prefix(b"{\"") else { return false };
        match rest {
            [_, b'"', b':', payload, ..] | [_, b'S', b'"', b':', payload, ..] => {
                matches!(payload, b'"' | b'{' | b'[')
            }
            _ => rest.starts_with(b"BOOL\":t") || rest.starts_with(b"BOOL\":f"),
        }
    }
}
