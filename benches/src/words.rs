//! Pseudorandom text for benchmark inputs.

use std::ops::RangeInclusive;

use fastrand::Rng;

/// Generates a string of lowercase letters whose length is in the range `length`.
pub fn generate_word(rng: &mut Rng, length: RangeInclusive<usize>) -> String {
    (0..rng.usize(length)).map(|_| rng.lowercase()).collect()
}

/// Generates space-separated words whose number is in the range `word_count`.
pub fn generate_phrase(rng: &mut Rng, word_count: RangeInclusive<usize>) -> String {
    (0..rng.usize(word_count)).map(|_| generate_word(rng, 2..=9)).collect::<Vec<_>>().join(" ")
}
