//! Predicts each attribute name from the one before it.
//!
//! The items of a file mostly have the same names in the same order. A correct prediction replaces scanning,
//! validating and hashing a name with one comparison. A wrong one costs only time.

use wide::u8x16;

use super::buffers::BLOCK_BYTES;

/// A validated attribute name, with the comma before it and the colon after it.
#[derive(Clone, Copy)]
pub struct Name {
    pub input: [u8; BLOCK_BYTES],
    /// `input` without whitespace.
    pub output: [u8; BLOCK_BYTES],
    pub input_len: u8,
    pub output_len: u8,
    pub hash: u64,
    /// The name's bit in each word of a Bloom filter.
    pub filter_bits: [u64; 2],
}

impl Name {
    /// Creates a name without text, which matches no input.
    #[inline(always)]
    pub fn from_hash(hash: u64) -> Name {
        let filter_bits = [1 << (hash >> 58), 1 << (hash >> 52 & 63)];
        Name { input: [0; _], output: [0; _], input_len: 0, output_len: 0, hash, filter_bits }
    }

    /// Returns whether `block` starts with this name's input text.
    #[inline(always)]
    pub fn matches(&self, block: [u8; BLOCK_BYTES]) -> bool {
        let [expected, found]: [[u8x16; 2]; 2] = [self.input, block].map(wide::bytemuck::cast);
        let equal_bytes =
            expected[0].simd_eq(found[0]).to_bitmask() | expected[1].simd_eq(found[1]).to_bitmask() << 16;
        // A length of zero wraps around, and then exceeds every count.
        u32::from(self.input_len).wrapping_sub(1) < equal_bytes.trailing_ones()
    }
}

impl Default for Name {
    fn default() -> Name {
        Name::from_hash(0)
    }
}

/// An index into the predictions. The first name of a map has no comma, so those have their own slots.
#[derive(Clone, Copy, Default)]
pub struct PredictionSlot {
    index: u16,
}

impl PredictionSlot {
    pub const COUNT: usize = 1024;
    const FIRST_NAME_FLAG: u16 = 512;

    /// Returns the slot of the name that follows the name with `hash` in the same map.
    #[inline(always)]
    pub fn after(hash: u64) -> PredictionSlot {
        PredictionSlot { index: (hash >> 55) as u16 }
    }

    /// Returns the slot of the first name inside the attribute that precedes `parent`.
    #[inline(always)]
    pub fn first_in(parent: PredictionSlot) -> PredictionSlot {
        PredictionSlot { index: parent.index | Self::FIRST_NAME_FLAG }
    }

    #[inline(always)]
    pub fn is_first(self) -> bool {
        self.index & Self::FIRST_NAME_FLAG != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.index) % Self::COUNT
    }
}
