//! The input and output of a direct conversion, and the tokens that both directions copy.
//!
//! Both buffers have a fixed size and offsets are masked, so the compiler removes every bounds check. A
//! copy stores a whole block, and the next store overwrites the excess bytes.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use wide::u8x16;

use super::prediction::{Name, PredictionSlot};
use crate::json::base64;
use crate::json::escape::{MAX_SEQUENCE_BYTES, Replacement};
use crate::json::framing::is_whitespace;
use crate::json::scan::{compute_block_special_mask, is_special};
use crate::value::duplicates::compute_fingerprint;
use crate::value::limits::{DEPTH, ITEM_BYTES, NAME_BYTES, NUMBER_DIGITS};

const INPUT_CAPACITY: usize = 1 << 19;
/// Encoding expands text at most five times, as in `1,` to `{"N":"1"},`, so the output never wraps around.
const OUTPUT_CAPACITY: usize = 8 * INPUT_CAPACITY;
pub const BLOCK_BYTES: usize = 32;
/// The number of bytes that each iteration copies in a long string.
const LONG_BLOCK_BYTES: usize = 128;
/// The number of zeros after the input. They end every token, so no offset exceeds the capacity.
const PADDING_BYTES: usize = 128;

pub const MAX_INPUT_BYTES: usize = INPUT_CAPACITY - PADDING_BYTES;

/// A byte of JSON is billed at most two bytes, so an item of this length is within DynamoDB's size limits.
pub const MAX_ITEM_BYTES: usize = NAME_BYTES;
const _: () = assert!(2 * MAX_ITEM_BYTES <= ITEM_BYTES);

/// The maximum number of names in all open maps. It bounds the quadratic search for a duplicate.
const MAX_OPEN_NAMES: usize = 512;

/// The offsets of the next byte to read and to write. Functions pass it by value to keep it in registers.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    read: usize,
    write: usize,
}

impl Cursor {
    #[inline(always)]
    pub fn skip(self, len: usize) -> Cursor {
        Cursor { read: self.read + len, ..self }
    }

    pub fn write_offset(self) -> usize {
        self.write
    }

    pub fn read_offset(self) -> usize {
        self.read
    }

    #[inline(always)]
    fn advance(self, len: usize) -> Cursor {
        Cursor { read: self.read + len, write: self.write + len }
    }
}

/// Text of at most `BLOCK_BYTES` to write before or after each item.
pub struct Delimiter {
    padded_text: [u8; BLOCK_BYTES],
    len: usize,
}

impl Delimiter {
    pub fn new(text: &str) -> Delimiter {
        let mut padded_text = [0; _];
        padded_text[..text.len()].copy_from_slice(text.as_bytes());
        Delimiter { padded_text, len: text.len() }
    }
}

/// The open containers around a value.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    depth: u16,
    /// The number of names that the open maps have in `Buffers::name_hashes`.
    name_count: u16,
    /// The slot after the name of the innermost attribute.
    parent_slot: PredictionSlot,
}

impl Nesting {
    /// Returns the nesting inside a container, or `None` near DynamoDB's depth limit.
    #[inline(always)]
    fn enter(self) -> Option<Nesting> {
        (self.depth < DEPTH as u16).then_some(Nesting { depth: self.depth + 1, ..self })
    }
}

/// The heap arrays are allocated as zeros, so the pages that a short input does not reach use no memory.
pub struct Buffers {
    input: Box<[u8; INPUT_CAPACITY + PADDING_BYTES]>,
    /// One bit for each byte of the input, which is set for a quote, a backslash or a control character.
    /// Finding the end of a string here has half the latency of scanning the string.
    special_bits: Box<[u8; (INPUT_CAPACITY + PADDING_BYTES) / 8]>,
    output: Box<[u8; OUTPUT_CAPACITY + LONG_BLOCK_BYTES]>,
    name_hashes: Box<[u64; MAX_OPEN_NAMES]>,
    predictions: Box<[Name; PredictionSlot::COUNT]>,
}

impl Buffers {
    #[cold]
    pub fn allocate() -> Buffers {
        fn allocate_array<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
            vec![T::default(); N].try_into().ok().expect("the vector has N elements")
        }

        Buffers {
            input: allocate_array(),
            special_bits: allocate_array(),
            output: allocate_array(),
            name_hashes: allocate_array(),
            predictions: allocate_array(),
        }
    }

    /// Copies `text`, which must be UTF-8 of at most `MAX_INPUT_BYTES`, to the input.
    pub fn load(&mut self, text: &[u8]) {
        self.input[..text.len()].copy_from_slice(text);
        self.input[text.len()..][..PADDING_BYTES].fill(0);
        let blocks = &self.input.as_chunks().0[..text.len() / 64 + 1];
        dispatch!(Level::new(), simd => {
            for (block, bits) in blocks.iter().zip(self.special_bits.as_chunks_mut().0) {
                *bits = compute_block_special_mask(simd, block).to_le_bytes();
            }
        });
    }

    pub fn get_output(&self, end: Cursor) -> &[u8] {
        &self.output[..end.write]
    }

    /// Writes `delimiter` before or after an item.
    #[inline(always)]
    pub fn write_delimiter(&mut self, cursor: Cursor, delimiter: &Delimiter) -> Cursor {
        self.write(cursor, &delimiter.padded_text);
        Cursor { write: cursor.write + delimiter.len, ..cursor }
    }

    /// Returns the next `N` bytes of the input.
    #[inline(always)]
    pub fn peek<const N: usize>(&self, cursor: Cursor) -> [u8; N] {
        self.input[cursor.read % INPUT_CAPACITY..][..N].as_chunks().0[0]
    }

    #[inline(always)]
    pub fn write<const N: usize>(&mut self, cursor: Cursor, text: &[u8; N]) -> Cursor {
        self.output[cursor.write % OUTPUT_CAPACITY..][..N].copy_from_slice(text);
        Cursor { write: cursor.write + N, ..cursor }
    }

    #[inline(always)]
    pub fn skip_whitespace(&self, mut cursor: Cursor) -> Cursor {
        while let [byte @ ..=b' '] = self.peek(cursor)
            && is_whitespace(byte)
        {
            cursor = cursor.skip(1);
        }
        cursor
    }

    /// Consumes optional whitespace and then `text`.
    #[inline(always)]
    pub fn consume<const N: usize>(&self, cursor: Cursor, text: &[u8; N]) -> Option<Cursor> {
        if self.peek(cursor) == *text {
            return Some(cursor.skip(N));
        }
        let cursor = self.skip_whitespace(cursor);
        (self.peek(cursor) == *text).then(|| cursor.skip(N))
    }

    /// Converts the rest of an array after its opening bracket, except for writing the closing one.
    #[inline(always)]
    pub fn convert_elements(
        &mut self,
        mut cursor: Cursor,
        nesting: Nesting,
        convert_element: impl Fn(&mut Self, Cursor, Nesting) -> Option<Cursor>,
    ) -> Option<Cursor> {
        let nesting = nesting.enter()?;
        if let Some(end) = self.consume(cursor, b"]") {
            return Some(end);
        }
        loop {
            cursor = convert_element(self, cursor, nesting)?;
            match self.consume(cursor, b",") {
                Some(next) => cursor = self.write(next, b","),
                None => return self.consume(cursor, b"]"),
            }
        }
    }

    /// Converts the rest of an object after its opening brace, except for writing the closing one.
    #[inline(always)]
    pub fn convert_members(
        &mut self,
        mut cursor: Cursor,
        nesting: Nesting,
        convert_value: impl Fn(&mut Self, Cursor, Nesting) -> Option<Cursor>,
    ) -> Option<Cursor> {
        let mut nesting = nesting.enter()?;
        let first_index = nesting.name_count as usize;
        let mut filter = [0_u64; 2];
        let mut slot = PredictionSlot::first_in(nesting.parent_slot);
        loop {
            if self.peek(cursor) == *b"}" {
                return Some(cursor.skip(1));
            }
            if !self.predictions[slot.index()].matches(self.peek(cursor)) {
                if let Some(end) = self.consume(cursor, b"}") {
                    return Some(end);
                }
                cursor = self.read_name(cursor, slot)?;
            }
            let Name { output, input_len, output_len, hash, filter_bits, .. } =
                self.predictions[slot.index()];
            self.write(cursor, &output);
            cursor = Cursor {
                read: cursor.read + usize::from(input_len),
                write: cursor.write + usize::from(output_len),
            };

            let index = nesting.name_count as usize;
            let may_be_duplicate = filter[0] & filter_bits[0] != 0 && filter[1] & filter_bits[1] != 0;
            if may_be_duplicate && self.has_name(first_index..index, hash) {
                return None;
            }
            *self.name_hashes.get_mut(index)? = hash;
            filter = [filter[0] | filter_bits[0], filter[1] | filter_bits[1]];
            slot = PredictionSlot::after(hash);
            nesting = Nesting { name_count: nesting.name_count + 1, parent_slot: slot, ..nesting };
            cursor = convert_value(self, cursor, nesting)?;
        }
    }

    #[inline(never)]
    fn has_name(&self, indexes: Range<usize>, hash: u64) -> bool {
        self.name_hashes[indexes].contains(&hash)
    }

    /// Reads a name with its punctuation, and stores it as the prediction in `slot`.
    ///
    /// Returns the cursor at which to apply the prediction. That is `start`, unless the name is too long to
    /// store. It has then been copied, and the prediction contains only its hash.
    #[inline(never)]
    fn read_name(&mut self, start: Cursor, slot: PredictionSlot) -> Option<Cursor> {
        let mut cursor = start;
        if !slot.is_first() {
            cursor = self.write(self.consume(cursor, b",")?, b",");
        }
        let name_start = self.write(self.consume(cursor, b"\"")?, b"\"");
        cursor = self.copy_unescaped(name_start);
        if self.peek(cursor) != *b"\"" {
            return None;
        }
        let hash = self.hash_name(name_start, cursor.read - name_start.read)?;
        let end = self.write(self.consume(cursor.skip(1), b":")?, b"\":");

        let mut name = Name::from_hash(hash);
        let is_stored = end.read - start.read <= BLOCK_BYTES;
        if is_stored {
            name.input = self.peek(start);
            name.input_len = (end.read - start.read) as u8;
            name.output_len = (end.write - start.write) as u8;
            // Without whitespace the two are equal, and loading the fresh output would stall.
            let has_whitespace = name.input_len != name.output_len;
            name.output =
                if has_whitespace { self.output[start.write..].as_chunks().0[0] } else { name.input };
        }
        self.predictions[slot.index()] = name;
        Some(if is_stored { start } else { end })
    }

    /// Hashes the name of `len` bytes at `start`. Returns `None` if it is empty.
    #[inline(always)]
    fn hash_name(&self, start: Cursor, len: usize) -> Option<u64> {
        if !(1..=16).contains(&len) {
            return (len > 0).then(|| self.hash_long_name(start, len));
        }
        let word_len = len.min(8);
        let load_word = |offset| u64::from_le_bytes(self.peek(start.skip(offset))) << (64 - 8 * word_len);
        let head = load_word(0).rotate_left(29);
        Some((head ^ load_word(len - word_len) ^ len as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93))
    }

    #[inline(never)]
    fn hash_long_name(&self, start: Cursor, len: usize) -> u64 {
        compute_fingerprint(&self.input[start.read..][..len])
    }

    /// Copies the input through the next quote, backslash or control character, and stops before that byte.
    #[inline(always)]
    fn copy_unescaped(&mut self, cursor: Cursor) -> Cursor {
        self.write(cursor, &self.peek::<BLOCK_BYTES>(cursor));
        match self.get_special_bits(cursor.read) as u32 {
            0 => self.copy_long_unescaped(cursor.advance(BLOCK_BYTES)),
            mask => cursor.advance(mask.trailing_zeros() as usize),
        }
    }

    /// Continues `copy_unescaped` after a block with no special byte.
    #[inline(never)]
    fn copy_long_unescaped(&mut self, mut cursor: Cursor) -> Cursor {
        // Copying a few bytes again aligns the cursor with a byte of `special_bits`.
        let rewind_len = cursor.read % 8;
        cursor = Cursor { read: cursor.read - rewind_len, write: cursor.write - rewind_len };
        loop {
            self.write(cursor, &self.peek::<LONG_BLOCK_BYTES>(cursor));
            let mask = u128::from(self.get_special_bits(cursor.read))
                | u128::from(self.get_special_bits(cursor.read + 64)) << 64;
            if mask != 0 {
                return cursor.advance(mask.trailing_zeros() as usize);
            }
            cursor = cursor.advance(LONG_BLOCK_BYTES);
        }
    }

    /// Returns the bits of `special_bits` for the input from `offset` to 64 bytes after its multiple of 8.
    #[inline(always)]
    fn get_special_bits(&self, offset: usize) -> u64 {
        u64::from_le_bytes(self.special_bits[offset % INPUT_CAPACITY / 8..][..8].as_chunks().0[0])
            >> (offset % 8)
    }

    /// Copies the rest of a string after its opening quote, including the closing one.
    #[inline(always)]
    pub fn copy_string(&mut self, start: Cursor) -> Option<Cursor> {
        let cursor = self.copy_unescaped(start);
        if self.peek(cursor) == *b"\"" { Some(cursor.advance(1)) } else { self.copy_escaped_string(cursor) }
    }

    /// Copies the rest of a string from its first escape sequence, and normalizes the escapes.
    #[inline(never)]
    fn copy_escaped_string(&mut self, mut cursor: Cursor) -> Option<Cursor> {
        loop {
            cursor = match self.peek(cursor) {
                [b'"', _] => return Some(cursor.advance(1)),
                escape @ [b'\\', b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't'] => {
                    self.write(cursor.skip(2), &escape)
                }
                [b'\\', b'/'] => self.write(cursor.skip(2), b"/"),
                [b'\\', b'u'] => self.copy_unicode_escape(cursor)?,
                _ => return None,
            };
            cursor = self.copy_unescaped(cursor);
        }
    }

    /// Writes the character of a `\u` escape or a surrogate pair, unless it must stay escaped.
    fn copy_unicode_escape(&mut self, cursor: Cursor) -> Option<Cursor> {
        let (bytes, output_len, input_len) =
            Replacement::unescape(&self.peek::<MAX_SEQUENCE_BYTES>(cursor))?.into_parts();
        if is_special(bytes[0]) {
            return None;
        }
        self.write(cursor, &bytes);
        Some(Cursor { read: cursor.read + input_len, write: cursor.write + output_len })
    }

    /// Copies a number in JSON's syntax without an exponent, and removes the trailing zeros of its fraction.
    ///
    /// The caller checks the next byte, and so rejects an exponent.
    #[inline(always)]
    pub fn copy_number(&mut self, start: Cursor) -> Option<Cursor> {
        self.copy_number_within::<16>(start).or_else(|| self.copy_long_number(start))
    }

    #[inline(never)]
    fn copy_long_number(&mut self, start: Cursor) -> Option<Cursor> {
        self.copy_number_within::<BLOCK_BYTES>(start)
    }

    /// Copies a number that is shorter than `N` bytes.
    #[inline(always)]
    fn copy_number_within<const N: usize>(&mut self, start: Cursor) -> Option<Cursor> {
        const { assert!(N <= NUMBER_DIGITS) };

        let block: [u8; N] = self.peek(start);
        self.write(start, &block);
        let match_range = |first: u8, last: u8| {
            let match_lanes =
                |bytes| (u8x16::from_array(bytes) - u8x16::splat(first)).simd_le(u8x16::splat(last - first));
            block
                .as_chunks()
                .0
                .iter()
                .rev()
                .fold(0, |mask, &bytes| mask << 16 | u64::from(match_lanes(bytes).to_bitmask()))
        };
        // Bit `i` of each mask describes byte `i`. The range from `-` to `9` also includes `.` and `/`.
        let len = match_range(b'-', b'9').trailing_ones();
        let token = (1 << len) - 1;
        let nonzero_digits = match_range(b'1', b'9') & token;
        let sign = u64::from(block[0] == b'-');
        let point = (!match_range(b'0', b'9') & token) ^ sign;
        let first_digit = 1 << sign;
        let integer_end = (point | 1 << len).isolate_lowest_one();

        let has_invalid_point =
            (point & point.wrapping_sub(1) | point & !match_range(b'.', b'.') | point << 1 >> len) != 0;
        let has_leading_zero = (integer_end > first_digit << 1) & (nonzero_digits & first_digit == 0);
        let is_negative_zero = (sign == 1) & (nonzero_digits == 0);
        if has_invalid_point
            | has_leading_zero
            | is_negative_zero
            | (integer_end == first_digit)
            | (len == N as u32)
        {
            return None;
        }
        // Few numbers have trailing zeros, and with this branch the next store need not wait for their count.
        if (point == 0) | (nonzero_digits > token >> 1) {
            return Some(start.advance(len as usize));
        }
        std::hint::cold_path();
        // The output ends after the last nonzero digit of the fraction, or else before the point.
        let output_len = (nonzero_digits | integer_end >> 1).bit_width();
        Some(Cursor { read: start.read + len as usize, write: start.write + output_len as usize })
    }

    /// Copies the rest of a base64 string after its opening quote, if it is in canonical form.
    #[inline(never)]
    pub fn copy_base64(&mut self, start: Cursor) -> Option<Cursor> {
        let end = self.copy_unescaped(start);
        let text = &self.input[start.read..end.read];
        let is_canonical = text.len().is_multiple_of(4) && base64::decode(text).is_ok();
        (is_canonical && self.peek(end) == *b"\"").then(|| end.advance(1))
    }
}
