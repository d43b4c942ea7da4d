//! The part of reading a struct that is the same for every struct.

use super::DirectReader;
use crate::json::window::Window;

/// A flattened record is read directly only if its text is too short to exceed the limit on buffered values.
const MAX_FLATTENED_BYTES: usize = 1 << 20;

/// Tracks the attributes of one map. `WORD_COUNT` words contain one bit for each known attribute.
#[derive(Debug)]
pub struct Record<const WORD_COUNT: usize> {
    present: [u64; WORD_COUNT],
    unknown_count: usize,
    /// The number of unknown attributes that flattened structs have read.
    claimed_count: usize,
}

/// Whether `name` follows the first byte of `window`. For a constant, this is one or two integer comparisons.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn has_name(window: &Window, name: &[u8]) -> bool {
    window[1..].starts_with(name)
}

impl<const WORD_COUNT: usize> Record<WORD_COUNT> {
    pub const EMPTY: Self = Record { present: [0; WORD_COUNT], unknown_count: 0, claimed_count: 0 };

    /// Marks the attribute `index` as present. Returns `false` if it already was, under any of its names.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark_present(&mut self, index: usize) -> bool {
        if self.is_present(index) {
            return false;
        }
        self.present[index / 64] |= 1 << (index % 64);
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_present(&self, index: usize) -> bool {
        self.present[index / 64] & 1 << (index % 64) != 0
    }

    /// Skips the attribute whose name is at `offset`, which is none of the known names as they are written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_unknown(
        &mut self,
        reader: &mut DirectReader<'_>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        self.unknown_count += 1;
        skip_attribute(reader, offset, depth)
    }

    /// Checks the end of the map at `offset`, and that no unknown name may be a duplicate.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close(&self, reader: &mut DirectReader<'_>, offset: usize, depth: usize) -> Option<usize> {
        if self.unknown_count > 0 && has_duplicate_name(reader, self.unknown_count) {
            return None;
        }
        reader.last_unknown_count = self.unknown_count;
        reader.close_map(offset, depth)
    }

    /// Records that a flattened struct has just read its attributes from the same map.
    #[inline]
    pub fn claim_flattened(&mut self, reader: &DirectReader<'_>) -> Option<()> {
        let known_count = self.present.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        self.claimed_count += (known_count + self.unknown_count).checked_sub(reader.last_unknown_count)?;
        Some(())
    }

    /// Checks that no attribute remains in a map of `text_len` bytes. The general deserializer buffers
    /// such an attribute, which validates more than skipping does.
    #[inline]
    pub fn finish_flattened(&self, text_len: usize) -> Option<()> {
        (self.claimed_count == self.unknown_count && text_len <= MAX_FLATTENED_BYTES).then_some(())
    }
}

#[inline(never)]
fn skip_attribute(reader: &mut DirectReader<'_>, offset: usize, depth: usize) -> Option<usize> {
    // A name with an escape is not matched, because it may be a known name.
    let (name, value_offset) = reader.match_name(offset)?;
    reader.get_fallback().unknown_names.add(name.as_bytes());
    reader.skip_value(value_offset, depth + 1)
}

#[inline(never)]
fn has_duplicate_name(reader: &mut DirectReader<'_>, name_count: usize) -> bool {
    let unknown_names = &mut reader.get_fallback().unknown_names;
    unknown_names.close(unknown_names.next_index() - name_count)
}
