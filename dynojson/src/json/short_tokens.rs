//! Fast paths for the most common tokens: short strings without escapes, and short numbers.
//!
//! Each function accepts `content`, the part of a window that starts at the token's first byte after any
//! opening quote. `None` is not an error: the caller falls back to the general parser.

use std::hint::select_unpredictable;

use super::scan::{compute_special_mask, is_special};
use crate::numeric::float::Float;
use crate::numeric::number::{Number, POWERS_OF_TEN};

/// Returns the offset of the first special byte, at most 16. The caller checks that a quote is there.
#[inline(always)]
pub fn scan_name_len(content: &[u8]) -> Option<usize> {
    Some((compute_special_mask(*content.first_chunk()?) | 1 << 16).trailing_zeros() as usize)
}

/// Returns the index and value of the element of `names` that `content` starts with, followed by `":`.
///
/// The names are constants, so unrolling the search reduces each comparison to one or two instructions.
/// Returns `None` for more than 32 names.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn match_name(content: &[u8], names: &[&'static str]) -> Option<(usize, &'static str)> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn starts_with_name(content: &[u8], name: &str) -> bool {
        let needs_no_escape = !name.bytes().fold(false, |found, byte| found | is_special(byte));
        needs_no_escape && content.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(b"\":"))
    }

    macro_rules! search {
        ($($index:literal)*) => {
            if names.len() <= [$($index),*].len() {$(
                let name = *names.get($index)?;
                if starts_with_name(content, name) {
                    return Some(($index, name));
                }
            )*}
        };
    }

    search!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    None
}

/// Returns the offset of the first special byte, at most 32. The caller checks that a quote is there.
#[inline(always)]
pub fn scan_string_len(content: &[u8]) -> Option<usize> {
    let [first, second, ..] = content.as_chunks().0 else { return None };
    Some((compute_special_mask(*first) | compute_special_mask(*second) << 16).trailing_zeros() as usize)
}

/// Parses an integer of at most 18 digits. Returns it and its length in bytes.
#[inline(always)]
pub fn parse_integer(content: &[u8]) -> Option<(i64, usize)> {
    // The sign of an amount is unpredictable, so there is no branch on it.
    let negative = *content.first()? == b'-';
    let (absolute, len) = parse_unsigned(&content[usize::from(negative)..])?;
    let value = select_unpredictable(negative, absolute.wrapping_neg(), absolute);
    Some((value as i64, usize::from(negative) + len))
}

/// Like [`parse_integer`], for an integer with no sign.
#[inline(always)]
pub fn parse_unsigned(content: &[u8]) -> Option<(u64, usize)> {
    let word = load_digit_values(content, 0)?;
    match count_leading_digits(word) {
        0 => None,
        len @ 1..8 => Some((combine_eight_digits(word << (64 - 8 * len)), len)),
        _ => {
            let low_word = load_digit_values(content, 8)?;
            let low_len @ 0..8 = count_leading_digits(low_word) else { return parse_long_unsigned(content) };
            let value =
                combine_eight_digits(word) * POWERS_OF_TEN[low_len] + combine_first_digits(low_word, low_len);
            Some((value, 8 + low_len))
        }
    }
}

#[inline(never)]
fn parse_long_unsigned(content: &[u8]) -> Option<(u64, usize)> {
    accumulate_digits(content, 0, 0).filter(|&(_, len)| len <= 18)
}

/// Parses a decimal that has no exponent and is too short to exceed DynamoDB's limits. Returns it and its
/// length in bytes.
#[inline(always)]
pub fn parse_float<F: Float>(content: &[u8]) -> Option<(F, usize)> {
    match parse_one_word_float(content) {
        None => parse_multiword_float(content),
        parsed => parsed,
    }
}

/// The case of [`parse_float`] for a number with no sign and at most seven digits, such as a price.
#[inline(always)]
fn parse_one_word_float<F: Float>(content: &[u8]) -> Option<(F, usize)> {
    let word = load_digit_values(content, 0)?;
    let integer_len = count_leading_digits(word) % 8;
    let has_point = *content.get(integer_len)? == b'.';
    // Closes the gap that the decimal point leaves.
    let integer_mask = (1 << (8 * integer_len)) - 1;
    let digits = word & integer_mask | load_digit_values(content, usize::from(has_point))? & !integer_mask;
    let digit_count = count_leading_digits(digits);
    if integer_len == 0 || digit_count == 8 {
        return None;
    }
    let absolute = combine_eight_digits(digits << (64 - 8 * digit_count));
    Some((
        F::from_decimal(false, absolute, (digit_count - integer_len) % 8),
        digit_count + usize::from(has_point),
    ))
}

#[inline(never)]
fn parse_multiword_float<F: Float>(content: &[u8]) -> Option<(F, usize)> {
    let Decimal { negative, absolute, digit_count, scale, len } = parse_decimal(content)?;
    let value = if (1..=F::EXACT_DIGITS).contains(&digit_count) {
        F::from_decimal(negative, absolute, scale)
    } else if (1..=38).contains(&digit_count) && absolute != 0 {
        parse_long_float(content.get(..len)?)?
    } else {
        return None;
    };
    Some((value, len))
}

#[inline(never)]
fn parse_long_float<F: Float>(text: &[u8]) -> Option<F> {
    fast_float2::parse(text).ok()
}

/// Parses a decimal of at most 19 digits without an exponent. Returns it and its length in bytes.
#[inline(always)]
pub fn parse_number(content: &[u8]) -> Option<(Number, usize)> {
    let Decimal { negative, absolute, digit_count, scale, len } = parse_decimal(content)?;
    (1..=19).contains(&digit_count).then(|| (Number::from_decimal(negative, absolute, scale as u8), len))
}

struct Decimal {
    negative: bool,
    /// All the digits as one integer. It wraps on overflow, so callers must check `digit_count`.
    absolute: u64,
    digit_count: usize,
    scale: usize,
    len: usize,
}

#[inline(always)]
fn parse_decimal(content: &[u8]) -> Option<Decimal> {
    let negative = *content.first()? == b'-';
    let start = usize::from(negative);
    let (integer_part, point) = accumulate_digits(content, start, 0)?;
    let fraction_start = point + usize::from(*content.get(point)? == b'.');
    let (absolute, len) = accumulate_digits(content, fraction_start, integer_part)?;
    let scale = len - fraction_start;
    Some(Decimal { negative, absolute, digit_count: point - start + scale, scale, len })
}

/// Returns the eight bytes at `offset`, in which each digit is replaced by its value.
#[inline(always)]
fn load_digit_values(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) ^ u64::from_le_bytes([b'0'; 8]))
}

/// Returns the number of digits at the start of a result of [`load_digit_values`].
#[inline(always)]
fn count_leading_digits(word: u64) -> usize {
    // The high bit of each byte is set if that byte of `word` is above 9.
    let non_digit_mask =
        (word.wrapping_add(u64::from_le_bytes([0x76; 8])) | word) & u64::from_le_bytes([0x80; 8]);
    non_digit_mask.trailing_zeros() as usize / 8
}

/// Appends the digits that start at `offset` to `value`. Returns the result and the offset after the last
/// digit, or `None` if there are 24 digits or more.
///
/// Processes eight bytes at a time, because a loop over single digits mispredicts its exit on every number.
#[inline(always)]
fn accumulate_digits(bytes: &[u8], mut offset: usize, mut value: u64) -> Option<(u64, usize)> {
    for _ in 0..3 {
        let word = load_digit_values(bytes, offset)?;
        let digit_count = count_leading_digits(word);
        if digit_count < 8 {
            let trailing_value = combine_first_digits(word, digit_count);
            value = value.wrapping_mul(POWERS_OF_TEN[digit_count]).wrapping_add(trailing_value);
            return Some((value, offset + digit_count));
        }
        value = value.wrapping_mul(POWERS_OF_TEN[8]).wrapping_add(combine_eight_digits(word));
        offset += 8;
    }
    None
}

/// Combines the first `digit_count` digit values of `word`, which must be fewer than eight.
#[inline(always)]
fn combine_first_digits(word: u64, digit_count: usize) -> u64 {
    combine_eight_digits(word << 8 << (56 - 8 * digit_count))
}

/// Combines eight digit values, one per byte with the most significant in the lowest byte, into a number.
#[inline(always)]
fn combine_eight_digits(digit_values: u64) -> u64 {
    let pairs = (digit_values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
}
