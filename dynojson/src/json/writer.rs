//! Appends JSON text to a `Vec<u8>`. Nothing is visible in the vector until it is committed.

use std::hint::select_unpredictable;
use std::{ptr, slice};

use fearless_simd::{Level, Simd, dispatch};

use super::base64;
use super::block_copy::{BlockCopy, INPUT_BYTES, MAX_OUTPUT_BYTES};
use super::escape::{Escape, Replacer, Unescape};
use super::scan::{BLOCK_BYTES, compute_block_special_mask, compute_special_mask, is_special};
use crate::numeric::literal::Numeric;

/// Writes into the spare capacity of a buffer, whose length changes only on `commit`.
///
/// `Vec`'s own methods reload and store the length for each write, and cannot store a whole block and then
/// keep only a prefix of it, so this type uses raw pointers.
///
/// The `unsafe` code relies on two invariants:
///
/// - `cursor` is between the end of the committed bytes and `end`, the end of the allocation. All bytes
///   before `cursor` are initialized.
/// - Between calls, the uncommitted bytes before `cursor` are valid UTF-8.
pub struct Writer<'a> {
    buffer: &'a mut Vec<u8>,
    cursor: *mut u8,
    end: *mut u8,
}

// SAFETY: `cursor` and `end` point only into `buffer`, which is borrowed exclusively.
unsafe impl Send for Writer<'_> {}

impl<'a> Writer<'a> {
    #[inline]
    pub fn new(buffer: &'a mut Vec<u8>) -> Self {
        let mut writer = Writer { buffer, cursor: ptr::null_mut(), end: ptr::null_mut() };
        writer.rewind();
        writer
    }

    /// Discards the uncommitted text.
    #[inline]
    pub fn rewind(&mut self) {
        self.set_cursor(self.buffer.len());
    }

    #[inline]
    fn set_cursor(&mut self, position: usize) {
        let start = self.buffer.as_mut_ptr();
        self.cursor = start.wrapping_add(position);
        self.end = start.wrapping_add(self.buffer.capacity());
    }

    /// Returns the offset of the cursor in the buffer.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.cursor.addr() - self.buffer.as_ptr().addr()
    }

    /// Extends the buffer's length to the cursor.
    #[inline]
    pub fn commit(&mut self) {
        // SAFETY: the bytes before the cursor are initialized and within the capacity.
        unsafe { self.buffer.set_len(self.position()) }
    }

    /// Returns the text from `position` to the cursor.
    pub fn slice_from(&self, position: usize) -> &str {
        // SAFETY: the bytes before the cursor are initialized and within the allocation.
        let bytes = unsafe { slice::from_raw_parts(self.buffer.as_ptr(), self.position()) };
        bytes.get(position..).and_then(|text| simdutf8::basic::from_utf8(text).ok()).unwrap_or_default()
    }

    /// Ensures capacity for `additional` bytes after the cursor, and returns the cursor.
    ///
    /// Callers advance a local copy and store it once. The compiler must assume that a byte store aliases
    /// `self.cursor`, so it would otherwise reload the field after each store.
    #[inline(always)]
    fn reserve(&mut self, additional: usize) -> *mut u8 {
        if self.end.addr() - self.cursor.addr() < additional { self.grow(additional) } else { self.cursor }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, additional: usize) -> *mut u8 {
        let committed_len = self.buffer.len();
        let position = self.position();
        // Reallocation is only guaranteed to preserve the bytes within the length.
        self.commit();
        let result = self.buffer.try_reserve(additional.max(256));
        self.buffer.truncate(committed_len);
        // The cursor may be inside a multi-byte character, so discard the uncommitted text before a panic.
        self.set_cursor(if result.is_ok() { position } else { committed_len });
        assert!(result.is_ok(), "out of memory");
        self.cursor
    }

    /// Writes `prefix`, `text` and `suffix` without escaping.
    #[inline(always)]
    pub fn write_delimited(&mut self, prefix: &str, text: &str, suffix: &str) {
        let destination = self.reserve(prefix.len() + text.len() + suffix.len());
        // SAFETY: `reserve` guarantees capacity for all three strings.
        self.cursor = unsafe { copy_str(copy_str(copy_str(destination, prefix), text), suffix) };
    }

    #[inline(always)]
    pub fn write_literal(&mut self, text: &str) {
        self.write_delimited("", text, "");
    }

    /// Writes one of two constants of at most 16 bytes, with no branch on the unpredictable `condition`.
    #[inline(always)]
    pub fn write_either(&mut self, condition: bool, if_true: &'static str, if_false: &'static str) {
        let pad = |text: &str| {
            let mut block = [0; 16];
            block[..text.len()].copy_from_slice(text.as_bytes());
            u128::from_ne_bytes(block)
        };
        let block = select_unpredictable(condition, pad(if_true), pad(if_false));
        let destination = self.reserve(size_of_val(&block));
        // SAFETY: `reserve` guarantees capacity for the block, which starts with the whole selected string.
        unsafe {
            destination.cast::<u128>().write_unaligned(block);
            self.cursor = destination.add(select_unpredictable(condition, if_true.len(), if_false.len()));
        }
    }

    /// Removes the trailing comma of a container's last value, if there is one, then writes `text`.
    #[inline(always)]
    pub fn write_closing_delimiter(&mut self, text: &str) {
        if self.position() > self.buffer.len() {
            // SAFETY: an uncommitted, initialized byte precedes the cursor. A comma is ASCII, so removing
            // it leaves valid UTF-8.
            unsafe { self.cursor = self.cursor.sub(usize::from(*self.cursor.sub(1) == b',')) }
        }
        self.write_literal(text);
    }

    /// Writes `number` between `prefix` and `suffix`, if it has inline digits, and returns its billed size.
    #[inline(always)]
    pub fn write_inline_digits(&mut self, prefix: &str, number: impl Numeric, suffix: &str) -> Option<usize> {
        // Reserving first leaves fewer registers to save around the call that grows the buffer.
        let destination = self.reserve(prefix.len() + 16 + suffix.len());
        let digits = number.to_inline_digits()?;
        let (characters, len) = digits.to_ascii();
        // SAFETY: `reserve` guarantees capacity for both delimiters and all 16 bytes of `characters`.
        // `InlineDigits` guarantees that `len <= 16` and that the bytes are ASCII.
        unsafe {
            let destination = copy_str(destination, prefix);
            destination.cast::<[u8; 16]>().write(characters);
            self.cursor = copy_str(destination.add(len), suffix);
        }
        Some(digits.size())
    }

    pub fn write_base64(&mut self, bytes: &[u8]) {
        let len = base64::encoded_len(bytes);
        let destination = self.reserve(len);
        // SAFETY: `reserve` guarantees capacity for `len` bytes, which are initialized before the slice is
        // created. Base64 is ASCII.
        unsafe {
            destination.write_bytes(0, len);
            base64::encode_into(bytes, slice::from_raw_parts_mut(destination, len));
            self.cursor = destination.add(len);
        }
    }

    /// Writes `prefix`, then `text` with JSON escapes, then `suffix`.
    #[inline(always)]
    pub fn write_escaped(&mut self, prefix: &str, text: &str, suffix: &str) {
        let destination = self.reserve(prefix.len() + text.len() + suffix.len());
        // SAFETY: `reserve` guarantees capacity for all three strings. The cursor advances past the copy
        // only if `try_copy_unescaped` returns `true`, which means that it copied all of `text`.
        unsafe {
            let destination = copy_str(destination, prefix);
            if try_copy_unescaped(text.as_bytes(), destination) {
                self.cursor = copy_str(destination.add(text.len()), suffix);
            } else {
                self.write_escaped_slow(prefix, text, suffix);
            }
        }
    }

    /// Like `write_escaped`, but compiles to plain stores when `text` is a constant.
    #[inline(always)]
    pub fn write_escaped_constant(&mut self, prefix: &str, text: &'static str, suffix: &str) {
        if text.bytes().fold(false, |found, byte| found | is_special(byte)) {
            self.write_escaped_slow(prefix, text, suffix);
        } else {
            self.write_delimited(prefix, text, suffix);
        }
    }

    #[cold]
    #[inline(never)]
    fn write_escaped_slow(&mut self, prefix: &str, text: &str, suffix: &str) {
        self.write_literal(prefix);
        dispatch!(Level::new(), simd => self.copy_with_replacements::<_, Escape>(simd, text));
        self.write_literal(suffix);
    }

    /// Unescapes and writes the JSON string content at the start of `text`.
    ///
    /// Returns the offset of the first quote, control character or invalid escape, or else `text.len()`.
    pub fn unescape(&mut self, text: &str) -> usize {
        dispatch!(Level::new(), simd => self.copy_with_replacements::<_, Unescape>(simd, text))
    }

    /// Copies `text`, and replaces each special byte as `R` does. Returns the offset at which `R` had no
    /// replacement, or else `text.len()`.
    #[inline(always)]
    fn copy_with_replacements<S: Simd, R: Replacer>(&mut self, simd: S, text: &str) -> usize {
        let mut padded;
        let mut start = 0;
        let mut rest = text.as_bytes();
        loop {
            let input = match rest.first_chunk() {
                Some(input) => input,
                None => {
                    std::hint::cold_path();
                    padded = [b' '; INPUT_BYTES];
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            let special_mask = compute_block_special_mask(simd, &input.as_chunks().0[0]);
            let destination = self.reserve(MAX_OUTPUT_BYTES);
            // SAFETY: `reserve` guarantees the capacity, and `start` is within the last escape sequence.
            let end = unsafe { BlockCopy::run::<R>(input, start, special_mask, destination) };
            self.cursor = end.destination;
            if end.input_offset >= rest.len() {
                // The padding has no special byte and ends no escape sequence, so it was copied as it is.
                self.cursor = self.cursor.wrapping_sub(end.input_offset - rest.len());
                return text.len();
            }
            if end.input_offset < BLOCK_BYTES {
                return text.len() - rest.len() + end.input_offset;
            }
            start = if R::CAN_CROSS_BLOCKS { end.input_offset - BLOCK_BYTES } else { 0 };
            rest = &rest[BLOCK_BYTES..];
        }
    }
}

/// Copies `text` to `destination`, and returns the pointer after the copy.
///
/// # Safety
/// `destination` must be valid for writes of `text.len()` bytes, and must not overlap `text`.
#[inline(always)]
unsafe fn copy_str(destination: *mut u8, text: &str) -> *mut u8 {
    // SAFETY: the caller guarantees the capacity, and that the ranges do not overlap.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr(), destination, text.len());
        destination.add(text.len())
    }
}

/// Copies `source` to `destination` and returns `true` if it contains no special byte. Otherwise returns
/// `false`, and the copy may be partial.
///
/// Overlapping loads cover each range of lengths with no loop and no call to `memcpy`.
///
/// # Safety
/// `destination` must be valid for writes of `source.len()` bytes, and must not overlap `source`.
#[inline(always)]
unsafe fn try_copy_unescaped(source: &[u8], destination: *mut u8) -> bool {
    /// # Safety
    /// `offset + N` must not exceed the length of `source` or the capacity of `destination`.
    #[inline(always)]
    unsafe fn copy_chunk<const N: usize>(source: &[u8], destination: *mut u8, offset: usize) -> [u8; N] {
        // SAFETY: the caller guarantees the bounds, and byte arrays have an alignment of 1.
        unsafe {
            let chunk = source.as_ptr().add(offset).cast::<[u8; N]>().read();
            destination.add(offset).cast::<[u8; N]>().write(chunk);
            chunk
        }
    }

    let len = source.len();
    // SAFETY: in each branch, every offset plus the chunk size is at most `len`.
    unsafe {
        if (4..=16).contains(&len) {
            let step = len / 8 * 4;
            let word = |offset| u32::from_ne_bytes(copy_chunk(source, destination, offset));
            let words = wide::u32x4::from_array([word(0), word(step), word(len - 4 - step), word(len - 4)]);
            compute_special_mask(wide::bytemuck::cast(words)) == 0
        } else if len > 16 {
            let mut offset = 0;
            while offset < len - 16 {
                if compute_special_mask(copy_chunk(source, destination, offset)) != 0 {
                    return false;
                }
                offset += 16;
            }
            compute_special_mask(copy_chunk(source, destination, len - 16)) == 0
        } else if len > 0 {
            let is_special_at = |offset| is_special(copy_chunk::<1>(source, destination, offset)[0]);
            !(is_special_at(0) | is_special_at(len / 2) | is_special_at(len - 1))
        } else {
            true
        }
    }
}
