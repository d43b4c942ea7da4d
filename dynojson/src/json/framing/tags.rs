//! A quick test for type tags in text that is expected to be plain JSON.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};

/// Thirty-two offsets, and the two bytes after the last.
const WINDOW_BYTES: usize = 34;

/// Returns `false` only if `text` has no member named `S`, `N` or `B`. Every stored item has one, for its key.
pub fn may_contain_scalar_tag(text: &[u8]) -> bool {
    let mut last_window = [b' '; WINDOW_BYTES];
    let tail = &text[text.len().saturating_sub(WINDOW_BYTES)..];
    last_window[..tail.len()].copy_from_slice(tail);
    dispatch!(Level::new(), simd => {
        let mut matches = match_tags(simd, &last_window);
        let mut rest = text;
        while let Some(window) = rest.first_chunk() {
            matches |= match_tags(simd, window);
            rest = &rest[WINDOW_BYTES - 2..];
        }
        matches.any_true()
    })
}

#[inline(always)]
fn match_tags<S: Simd>(simd: S, window: &[u8; WINDOW_BYTES]) -> mask8x32<S> {
    let opening_quotes = u8x32::from_slice(simd, &window[..32]).simd_eq(b'"');
    let tag_letters = (u8x32::from_slice(simd, &window[1..33]) - b'B').simd_le(b'S' - b'B');
    opening_quotes & tag_letters & u8x32::from_slice(simd, &window[2..]).simd_eq(b'"')
}
