//! Probabilistic detection of duplicate names in a map and duplicate members in a set.
//!
//! Both filters have false positives but no false negatives. The caller confirms a positive with an exact check.

use std::hash::Hash;

use smallvec::SmallVec;

use super::limits::VALUES;

const SEED: u64 = 0xD6E8_FEB8_6659_FD93;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// Hashes `bytes`. Unlike with `foldhash`, the optimizer can evaluate this for a constant name.
#[inline(always)]
pub fn compute_fingerprint(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    let mut state = (len as u64 + 1).wrapping_mul(SEED);
    // These length ranges match those of the JSON writer's copy, so that one branch predicts the other.
    let last = if (4..=16).contains(&len) {
        let word = |index: usize| {
            u128::from(bytes[index..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word)))
        };
        let step = len / 8 * 4;
        (word(0) | word(step) << 32 | word(len - 4 - step) << 64 | word(len - 4) << 96).to_le_bytes()
    } else if let Some(last) = bytes.last_chunk() {
        state = bytes[..len - 1].as_chunks().0.iter().fold(state, mix);
        *last
    } else {
        let byte = |index: usize| u128::from(bytes.get(index).copied().unwrap_or(0));
        (byte(0) | byte(1) << 8 | byte(2) << 16).to_le_bytes()
    };
    mix(state, &last).wrapping_mul(GOLDEN_RATIO)
}

/// Hashes a number's padded digits. It is cheaper than [`compute_fingerprint`], and is not comparable with it.
#[inline(always)]
pub fn compute_block_fingerprint(block: &[u8; 16]) -> u64 {
    mix(SEED, block).wrapping_mul(GOLDEN_RATIO)
}

#[inline(always)]
fn mix(state: u64, block: &[u8; 16]) -> u64 {
    let block = u128::from_le_bytes(*block);
    let product = u128::from(block as u64 ^ state) * u128::from((block >> 64) as u64 ^ GOLDEN_RATIO);
    (product >> 64) as u64 ^ product as u64
}

/// A Bloom filter for a struct's field names. They are constants, so the optimizer removes it after inlining.
pub struct FieldFilter {
    words: [u64; 32],
    has_collision: bool,
}

impl FieldFilter {
    #[inline(always)]
    pub fn new() -> Self {
        FieldFilter { words: [0; 32], has_collision: false }
    }

    #[inline(always)]
    pub fn add(&mut self, name: &str) {
        let fingerprint = compute_fingerprint(name.as_bytes());
        // The high bits of a fingerprint are the best mixed.
        let bits = (0..6).fold(0, |bits, hash_index| bits | 1 << (fingerprint >> (58 - 6 * hash_index) & 63));
        self.has_collision |= test_and_set(&mut self.words, fingerprint, bits);
    }

    #[inline(always)]
    pub fn may_have_duplicates(&self) -> bool {
        self.has_collision
    }
}

/// The fingerprints of every open map and set, innermost last.
#[derive(Default)]
pub struct Fingerprints(SmallVec<u64, 32>);

impl Fingerprints {
    /// Returns the index of the next fingerprint, which is the `start` of a container that opens now.
    #[inline]
    pub fn next_index(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn add(&mut self, bytes: &[u8]) {
        self.push(compute_fingerprint(bytes));
    }

    #[inline(always)]
    pub fn push(&mut self, fingerprint: u64) {
        self.0.push(fingerprint);
    }

    /// Reserves capacity for a container whose size hint is `len`.
    #[inline]
    pub fn reserve(&mut self, len: Option<usize>) {
        self.0.reserve(len.unwrap_or(0).min(VALUES));
    }

    /// Removes the fingerprints from the index `start` onwards.
    #[inline]
    pub fn discard(&mut self, start: usize) {
        self.0.truncate(start);
    }

    /// Removes the fingerprints from the index `start` onwards, and returns whether two of them may be equal.
    #[inline]
    pub fn close(&mut self, start: usize) -> bool {
        let added = self.0.get(start..).unwrap_or_default();
        let has_collision = added.len() > 1 && may_contain_duplicate(added);
        self.discard(start);
        has_collision
    }
}

/// Sets `bits` in the word that `fingerprint` selects in a Bloom filter, whose length is a power of two.
/// Returns whether all of them were already set.
#[inline(always)]
fn test_and_set(words: &mut [u64], fingerprint: u64, bits: u64) -> bool {
    let word = &mut words[(fingerprint >> 8) as usize & (words.len() - 1)];
    std::mem::replace(word, *word | bits) & bits == bits
}

fn may_contain_duplicate(fingerprints: &[u64]) -> bool {
    #[inline(always)]
    fn search_with_filter(words: &mut [u64], fingerprints: &[u64]) -> bool {
        // Adversarial names can collide in the filter. Limiting the scans keeps the total cost linear.
        const MAX_SCAN_COUNT: usize = 16;

        let mut scan_count = 0;
        for (index, &fingerprint) in fingerprints.iter().enumerate() {
            // Two hashes share a quarter of their bits, which takes fewer instructions than selecting six.
            let bits =
                fingerprint.wrapping_mul(SEED).rotate_left(32) & fingerprint.wrapping_mul(GOLDEN_RATIO);
            if test_and_set(words, fingerprint, bits) {
                if scan_count == MAX_SCAN_COUNT || fingerprints[..index].contains(&fingerprint) {
                    return true;
                }
                scan_count += 1;
            }
        }
        false
    }

    match fingerprints.len() {
        ..=4 => (1..fingerprints.len()).any(|index| fingerprints[..index].contains(&fingerprints[index])),
        5..=32 => search_with_filter(&mut [0; 16], fingerprints),
        33..=64 => search_with_filter(&mut [0; 64], fingerprints),
        len => search_with_filter(&mut vec![0; len.next_power_of_two()], fingerprints),
    }
}

/// Returns the index of the first element that equals an earlier one. This check is exact.
pub fn find_first_duplicate<T: Eq + Hash>(elements: &[T]) -> Option<usize> {
    let mut seen = std::collections::HashSet::with_capacity(elements.len());
    elements.iter().position(|element| !seen.insert(element))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filter_reports_only_a_repeated_fingerprint() {
        for len in [2, 5, 32, 64, 1000, 10_000, 60_000] {
            let mut fingerprints =
                Vec::from_iter((0..len).map(|index| compute_fingerprint(format!("id-{index}").as_bytes())));
            assert!(!may_contain_duplicate(&fingerprints), "{len}");
            fingerprints[len - 1] = fingerprints[(len - 1) / 2];
            assert!(may_contain_duplicate(&fingerprints), "{len}");
        }
    }
}
