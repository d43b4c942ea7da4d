//! Finds special bytes: those that must be escaped in a JSON string.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use wide::u8x16;

/// Whether `byte` is a quote, a backslash or a control character.
#[inline(always)]
pub const fn is_special(byte: u8) -> bool {
    (byte == b'"') | (byte == b'\\') | (byte < 0x20)
}

/// Returns a mask in which bit `i` is set if `block[i]` is special.
#[inline(always)]
pub fn compute_special_mask(block: [u8; 16]) -> u32 {
    let block = u8x16::from_array(block);
    // Flipping bit 1 moves the quote to 0x20 and keeps the control characters below it.
    let quote_or_control = (block ^ u8x16::splat(2)).simd_le(u8x16::splat(0x20));
    (quote_or_control | block.simd_eq(u8x16::splat(b'\\'))).to_bitmask()
}

/// The number of bytes that one `u64` mask covers.
pub const BLOCK_BYTES: usize = 64;

/// Like [`compute_special_mask`], for 64 bytes, with the vectors of `simd`.
#[inline(always)]
pub fn compute_block_special_mask<S: Simd>(simd: S, block: &[u8; BLOCK_BYTES]) -> u64 {
    let block = u8x64::load_array_ref(simd, block);
    ((block ^ 2).simd_le(0x20) | block.simd_eq(b'\\')).to_bitmask()
}

/// Returns the offset of the first special byte at or after `start`, or `bytes.len()` if there is none.
#[inline(always)]
pub fn find_special(bytes: &[u8], mut start: usize) -> usize {
    while let Some(block) = bytes.get(start..).and_then(<[u8]>::first_chunk) {
        let mask = compute_special_mask(*block);
        if mask != 0 {
            return start + mask.trailing_zeros() as usize;
        }
        start += 16;
    }
    find_special_near_end(bytes, start)
}

/// Like [`find_special`], for a string that is expected to be long. Fewer iterations mispredict less.
#[inline(never)]
pub fn find_distant_special(bytes: &[u8], start: usize) -> usize {
    #[inline(always)]
    fn find_with<S: Simd>(simd: S, bytes: &[u8], mut start: usize) -> usize {
        while let Some(block) = bytes.get(start..).and_then(<[u8]>::first_chunk) {
            let mask = compute_block_special_mask(simd, block);
            if mask != 0 {
                return start + mask.trailing_zeros() as usize;
            }
            start += BLOCK_BYTES;
        }
        find_special(bytes, start)
    }

    // Most such strings end within one block, which takes less time to scan than selecting the vectors.
    let Some(block) = bytes.get(start..).and_then(<[u8]>::first_chunk::<BLOCK_BYTES>) else {
        return find_special(bytes, start);
    };
    match block
        .as_chunks()
        .0
        .iter()
        .rev()
        .fold(0, |mask, &chunk| mask << 16 | u64::from(compute_special_mask(chunk)))
    {
        0 => dispatch!(Level::new(), simd => find_with(simd, bytes, start + BLOCK_BYTES)),
        mask => start + mask.trailing_zeros() as usize,
    }
}

/// The case of [`find_special`] in which fewer than 16 bytes follow `start`.
#[inline(never)]
fn find_special_near_end(bytes: &[u8], start: usize) -> usize {
    let rest = bytes.get(start..).unwrap_or_default();
    let offset = match bytes.last_chunk() {
        Some(block) => {
            ((compute_special_mask(*block) | 1 << 16) >> (16 - rest.len())).trailing_zeros() as usize
        }
        None => rest.iter().take_while(|&&byte| !is_special(byte)).count(),
    };
    bytes.len() - rest.len() + offset
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_mask_finds_special_bytes_with_baseline_and_detected_vectors() {
        for level in [Level::baseline(), Level::new()] {
            for byte in 0..=u8::MAX {
                let index = usize::from(byte) * 7 % BLOCK_BYTES;
                let mut block = [b'a'; BLOCK_BYTES];
                block[index] = byte;
                let expected = u64::from(matches!(byte, 0..0x20 | b'"' | b'\\')) << index;
                assert_eq!(
                    dispatch!(level, simd => compute_block_special_mask(simd, &block)),
                    expected,
                    "{byte}"
                );
            }
        }
    }
}
