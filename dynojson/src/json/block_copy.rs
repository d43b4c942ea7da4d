//! Copies one block of a string, and replaces its special bytes.
//!
//! Each copy stores a fixed number of bytes, and the next store overwrites the excess.

use std::hint::select_unpredictable;

use super::escape::{MAX_SEQUENCE_BYTES, Replacement, Replacer};
use super::scan::BLOCK_BYTES;

/// An escape sequence can extend past the block, and a whole block is loaded from its end.
pub const INPUT_BYTES: usize = 2 * BLOCK_BYTES + MAX_SEQUENCE_BYTES;

/// Each byte of the block produces at most one replacement, and a whole block is stored after the last.
pub const MAX_OUTPUT_BYTES: usize = BLOCK_BYTES * Replacement::MAX_LEN + BLOCK_BYTES;

/// The progress through one block.
///
/// The `unsafe` code relies on these invariants:
///
/// - `start` is less than `BLOCK_BYTES + MAX_SEQUENCE_BYTES`, and `special_mask` has no bit below it.
/// - `destination` was valid for writes of `MAX_OUTPUT_BYTES` at the start, and does not overlap `input`.
pub struct BlockCopy<'a> {
    /// The block and the bytes after it.
    input: &'a [u8; INPUT_BYTES],
    /// The offset of the first byte that has not been copied.
    start: usize,
    /// One bit for each special byte of the block that has not been replaced.
    special_mask: u64,
    destination: *mut u8,
}

/// Where a [`BlockCopy`] has stopped.
pub struct BlockEnd {
    /// The offset after the consumed input. It is less than `BLOCK_BYTES` only at a byte with no replacement.
    pub input_offset: usize,
    pub destination: *mut u8,
}

impl<'a> BlockCopy<'a> {
    /// Copies the block at the start of `input`, from the offset `start`.
    ///
    /// # Safety
    /// `start` must be less than `MAX_SEQUENCE_BYTES`. `destination` must be valid for writes of
    /// `MAX_OUTPUT_BYTES`, and must not overlap `input`.
    #[inline(always)]
    pub unsafe fn run<R: Replacer>(
        input: &'a [u8; INPUT_BYTES],
        start: usize,
        special_mask: u64,
        destination: *mut u8,
    ) -> BlockEnd {
        let mut copy =
            BlockCopy { input, start, special_mask: special_mask & u64::MAX << start, destination };
        if copy.replace_all::<R>().is_some() {
            copy.copy_until::<BLOCK_BYTES>(copy.clamp_to_start::<R>(BLOCK_BYTES));
        }
        BlockEnd { input_offset: copy.start, destination: copy.destination }
    }

    #[inline(always)]
    fn replace_all<R: Replacer>(&mut self) -> Option<()> {
        // Prose rarely has more than two special bytes in a block, but their number is unpredictable.
        self.replace_if_any::<R>()?;
        self.replace_if_any::<R>()?;
        while self.special_mask != 0 {
            const SHORT_BYTES: usize = 16;
            match self.special_mask.trailing_zeros() as usize {
                offset if offset <= self.start + SHORT_BYTES => self.copy_until::<SHORT_BYTES>(offset),
                offset => self.copy_until::<BLOCK_BYTES>(offset),
            }
            self.write_replacement::<R>(R::replace(self.get_input())?, true);
        }
        Some(())
    }

    /// Copies through the next special byte, or else to the end, with no branch on which of the two it is.
    #[inline(always)]
    fn replace_if_any<R: Replacer>(&mut self) -> Option<()> {
        let has_special = self.special_mask != 0;
        let offset = self.special_mask.trailing_zeros() as usize;
        self.copy_until::<BLOCK_BYTES>(self.clamp_to_start::<R>(offset));
        let replacement = R::replace(select_unpredictable(has_special, self.get_input(), R::PLACEHOLDER))?;
        self.write_replacement::<R>(replacement, has_special);
        Some(())
    }

    /// Returns `offset`, unless an escape sequence has extended past it.
    #[inline(always)]
    fn clamp_to_start<R: Replacer>(&self, offset: usize) -> usize {
        if R::CAN_CROSS_BLOCKS { offset.max(self.start) } else { offset }
    }

    /// Returns `LEN` bytes from `start`.
    #[inline(always)]
    fn get_input<const LEN: usize>(&self) -> &'a [u8; LEN] {
        const { assert!(LEN <= BLOCK_BYTES) };
        // SAFETY: the bound on `start` leaves a whole block before the end of `input`.
        unsafe { &*self.input.as_ptr().add(self.start).cast() }
    }

    /// Copies `input[start..end]`, which must be at most `LEN` bytes.
    #[inline(always)]
    fn copy_until<const LEN: usize>(&mut self, end: usize) {
        debug_assert!(end - self.start <= LEN);
        // SAFETY: a whole block of capacity remains.
        unsafe {
            self.destination.cast::<[u8; LEN]>().write(*self.get_input());
            self.destination = self.destination.add(end - self.start);
        }
        self.start = end;
    }

    /// If `is_present`, writes `replacement` and consumes the input at `start` that it replaces.
    #[inline(always)]
    fn write_replacement<R: Replacer>(&mut self, replacement: Replacement, is_present: bool) {
        let (bytes, output_len, input_len) = replacement.into_parts();
        let len_mask = usize::from(is_present).wrapping_neg();
        // SAFETY: a whole block of capacity remains. A `Replacement` substitutes valid UTF-8 for ASCII.
        unsafe {
            self.destination.cast::<[u8; 8]>().write(bytes);
            self.destination = self.destination.add(output_len & len_mask);
        }
        self.special_mask &= match R::CAN_CROSS_BLOCKS {
            true => self.special_mask.isolate_lowest_one().wrapping_neg() << input_len,
            false => self.special_mask.wrapping_sub(1),
        };
        self.start += input_len & len_mask;
    }
}
