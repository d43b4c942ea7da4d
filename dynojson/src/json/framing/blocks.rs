//! Locates strings and brackets in JSON text, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::json::scan::BLOCK_BYTES;

/// Bitmasks for one block of text. Bit `n` describes byte `n`.
pub struct Block<S: Simd> {
    pub bytes: u8x64<S>,
    /// The bytes from each opening quote up to, but excluding, the closing quote.
    pub in_string: u64,
    /// `{` and `[` outside strings.
    pub opening_brackets: u64,
    /// `}` and `]` outside strings.
    pub closing_brackets: u64,
}

impl<S: Simd> Block<S> {
    /// Returns the mask of the bytes that equal any of `bytes`.
    #[inline(always)]
    pub fn match_any_byte<const LEN: usize>(&self, bytes: &[u8; LEN]) -> u64 {
        let mut matches = self.bytes.simd_eq(bytes[0]);
        for &byte in &bytes[1..] {
            matches |= self.bytes.simd_eq(byte);
        }
        matches.to_bitmask()
    }
}

/// Yields the offset and the masks of each block of `text`, which must start outside a string.
///
/// The last block is padded with spaces.
#[inline(always)]
pub fn iter_blocks<S: Simd>(simd: S, text: &[u8]) -> Blocks<'_, S> {
    Blocks { simd, text, offset: 0, escape_carry: 0, in_string_carry: 0 }
}

/// An adapter of the standard library might not be inlined, and would then not use the selected vectors.
pub struct Blocks<'a, S> {
    simd: S,
    text: &'a [u8],
    offset: usize,
    escape_carry: u64,
    in_string_carry: u64,
}

impl<S: Simd> Iterator for Blocks<'_, S> {
    type Item = (usize, Block<S>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        let rest = self.text.get(offset..).filter(|rest| !rest.is_empty())?;
        self.offset += BLOCK_BYTES;
        let bytes = match rest.first_chunk() {
            Some(block) => u8x64::load_array_ref(self.simd, block),
            None => {
                let mut block = [b' '; BLOCK_BYTES];
                block[..rest.len()].copy_from_slice(rest);
                u8x64::load_array_ref(self.simd, &block)
            }
        };
        let escaped = find_escaped_bytes(bytes.simd_eq(b'\\').to_bitmask(), &mut self.escape_carry);
        let in_string =
            compute_prefix_xor(bytes.simd_eq(b'"').to_bitmask() & !escaped) ^ self.in_string_carry;
        self.in_string_carry = 0_u64.wrapping_sub(in_string >> 63);
        // `[` differs from `{`, and `]` from `}`, only in bit 5.
        let folded = bytes | 0x20;
        let opening_brackets = folded.simd_eq(b'{').to_bitmask() & !in_string;
        let closing_brackets = folded.simd_eq(b'}').to_bitmask() & !in_string;
        Some((offset, Block { bytes, in_string, opening_brackets, closing_brackets }))
    }
}

/// Returns the mask of the bytes that follow an unescaped backslash.
///
/// `carry` is 1 if the first byte of this block is escaped, and is updated for the next block.
#[inline(always)]
fn find_escaped_bytes(backslashes: u64, carry: &mut u64) -> u64 {
    let mut escaped = std::mem::take(carry);
    let mut remaining = backslashes & !escaped;
    while remaining != 0 {
        let backslash = remaining.isolate_lowest_one();
        escaped |= backslash << 1;
        *carry = backslash >> 63;
        remaining &= !(backslash | backslash << 1);
    }
    escaped
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn compute_prefix_xor(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
