//! A fixed-size view at any offset of a text, so that one bounds check covers a whole value.

use super::padded::{PADDED_BYTES, PaddedStr};

const WINDOW_BYTES: usize = 64;

/// The bytes that start at some offset. Bytes past the end of the text are zero.
pub type Window = [u8; WINDOW_BYTES];

/// A text that provides a [`Window`] at every offset.
pub struct Windows<'de> {
    text: &'de str,
    /// Windows at or after this offset are read from `tail`. Earlier windows end within `text`.
    tail_start: usize,
    /// `text[tail_start..]`, padded with zeros.
    tail: [Window; 2],
}

impl<'de> Windows<'de> {
    #[inline(always)]
    pub fn new(text: &'de str) -> Self {
        #[inline(never)]
        fn pad_to_window(bytes: &[u8]) -> Window {
            let mut window = [0; WINDOW_BYTES];
            window[..bytes.len()].copy_from_slice(bytes);
            window
        }

        let padded;
        let last_window = match text.as_bytes().last_chunk() {
            Some(window) => window,
            None => {
                padded = pad_to_window(text.as_bytes());
                &padded
            }
        };
        Windows {
            text,
            tail_start: text.len().saturating_sub(WINDOW_BYTES),
            tail: [*last_window, [0; WINDOW_BYTES]],
        }
    }

    #[inline(always)]
    pub fn text(&self) -> &'de str {
        self.text
    }

    #[inline(always)]
    pub fn get_window(&self, offset: usize) -> &Window {
        let start = if offset < self.tail_start {
            self.text.as_ptr().wrapping_add(offset)
        } else {
            std::hint::cold_path();
            let tail_offset = (offset - self.tail_start).min(WINDOW_BYTES);
            self.tail.as_flattened().as_ptr().wrapping_add(tail_offset)
        };
        // SAFETY: `WINDOW_BYTES` initialized bytes follow `start`. In `text`, `offset < tail_start` leaves
        // a whole window before the end. In `tail`, which is two windows long, the offset is at most one
        // window. `Window` has an alignment of 1.
        unsafe { &*start.cast() }
    }

    #[inline(always)]
    pub fn get_excerpt(&self, offset: usize) -> Excerpt<'_> {
        Excerpt(self.get_window(offset))
    }

    /// Like [`Excerpt::match_string`], but borrows the content from the text.
    #[inline(always)]
    pub fn match_string<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
        &self,
        offset: usize,
        prefix: &[u8; PREFIX_LEN],
        suffix: &[u8; SUFFIX_LEN],
        scan_len: fn(&[u8]) -> Option<usize>,
    ) -> Option<&'de str> {
        let len = self.get_excerpt(offset).match_string(prefix, suffix, scan_len)?.len();
        // SAFETY: a quote precedes and follows the range. The zero padding contains no quote, so both
        // are within `text`. Quotes are ASCII, so both ends of the range are character boundaries.
        Some(unsafe { self.text.get_unchecked(offset + PREFIX_LEN..offset + PREFIX_LEN + len) })
    }
}

/// A window that is known to be from a text. The bytes between any two ASCII bytes are valid UTF-8.
#[derive(Clone, Copy)]
pub struct Excerpt<'a>(&'a Window);

impl<'a> Excerpt<'a> {
    #[inline(always)]
    pub fn as_bytes(self) -> &'a Window {
        self.0
    }

    /// Returns the content of a string, if `prefix`, the content and `suffix` fit in the excerpt.
    ///
    /// `prefix` must end with the opening quote and `suffix` must start with the closing quote. `scan_len`
    /// returns the content's length, given the bytes after `prefix`.
    #[inline(always)]
    pub fn match_string<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
        self,
        prefix: &[u8; PREFIX_LEN],
        suffix: &[u8; SUFFIX_LEN],
        scan_len: fn(&[u8]) -> Option<usize>,
    ) -> Option<PaddedStr<'a>> {
        let content = self.0.strip_prefix(prefix)?;
        let len = scan_len(content)?;
        let has_quotes = prefix.last() == Some(&b'"') && suffix.first() == Some(&b'"');
        if !has_quotes || len > PADDED_BYTES || !content.get(len..)?.starts_with(suffix) {
            return None;
        }
        // SAFETY: `len` is within the block, and a quote precedes and follows those bytes.
        Some(unsafe { PaddedStr::new(content.first_chunk()?, len) })
    }
}
