//! Short strings that are copied as one fixed-size block.
//!
//! That avoids a call to `memcpy`, and its mispredicted branch on the length.

use std::alloc::{self, Layout};
use std::hint::select_unpredictable;

/// The length of the block, and the maximum length of the string.
pub const PADDED_BYTES: usize = 32;

/// A string at the start of a block, which arbitrary bytes fill.
#[derive(Clone, Copy)]
pub struct PaddedStr<'a> {
    block: &'a [u8; PADDED_BYTES],
    /// `block[..len]` is in bounds and is valid UTF-8.
    len: usize,
}

impl<'a> PaddedStr<'a> {
    /// # Safety
    /// `block[..len]` must be in bounds and must be valid UTF-8.
    #[inline(always)]
    pub(super) unsafe fn new(block: &'a [u8; PADDED_BYTES], len: usize) -> Self {
        PaddedStr { block, len }
    }

    /// Returns `text` if it is a short slice of `container`, and enough bytes follow it there.
    #[inline(always)]
    pub fn find_in(container: &'a str, text: &str) -> Option<Self> {
        let offset = text.as_ptr().addr().wrapping_sub(container.as_ptr().addr());
        let block = container.as_bytes().get(offset..)?.first_chunk()?;
        // The block starts at the address of `text`, so its first bytes are `text`.
        (text.len() <= PADDED_BYTES).then_some(PaddedStr { block, len: text.len() })
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn to_owned_string(self) -> String {
        if self.len == 0 {
            return String::new();
        }
        let capacity = self.get_capacity();
        // `Vec::with_capacity` is not always inlined, which is measurable.
        // SAFETY: the layout is that of a `Vec<u8>` of this non-zero capacity, which `copy_to` fills.
        unsafe {
            let layout = Layout::from_size_align_unchecked(capacity, 1);
            let bytes = alloc::alloc(layout);
            if bytes.is_null() {
                alloc::handle_alloc_error(layout);
            }
            self.copy_to(bytes);
            String::from_raw_parts(bytes, self.len, capacity)
        }
    }

    /// Replaces the content of `target`.
    #[inline(always)]
    pub fn overwrite(self, target: &mut String) {
        #[inline(never)]
        fn allocate_block(target: &mut String) {
            *target = String::with_capacity(PADDED_BYTES);
        }

        if target.capacity() < self.get_capacity() {
            allocate_block(target);
        }
        // SAFETY: the capacity is sufficient, and the first `len` bytes of the copy are valid UTF-8.
        unsafe {
            let bytes = target.as_mut_vec();
            self.copy_to(bytes.as_mut_ptr());
            bytes.set_len(self.len);
        }
    }

    /// Returns the number of bytes that `copy_to` writes, which is at least `len`.
    #[inline(always)]
    fn get_capacity(self) -> usize {
        /// The usable size of glibc's smallest allocation.
        const MIN_CAPACITY: usize = 24;
        select_unpredictable(self.len <= MIN_CAPACITY, MIN_CAPACITY, PADDED_BYTES)
    }

    /// # Safety
    /// `destination` must be valid for writes of `get_capacity` bytes, and must not overlap the block.
    #[inline(always)]
    unsafe fn copy_to(self, destination: *mut u8) {
        const HALF_BYTES: usize = PADDED_BYTES / 2;
        for offset in [0, self.get_capacity() - HALF_BYTES] {
            // SAFETY: both ranges end within the capacity, which is at most the length of the block.
            unsafe {
                destination.add(offset).copy_from_nonoverlapping(self.block.as_ptr().add(offset), HALF_BYTES)
            };
        }
    }
}
