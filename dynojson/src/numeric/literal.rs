//! Formats numbers in DynamoDB's normal form: no exponent, plus sign or redundant zeros.

use std::hint::select_unpredictable;

use super::integer::Integer;
use super::number::{Number, compute_billed_size};
use crate::error::{Error, ErrorKind, Result};

/// A number that can be serialized as `N`.
pub trait Numeric: Copy {
    /// Returns the normal form if this number has a fast path, which needs no formatting buffer. Most do.
    #[inline(always)]
    fn to_inline_digits(self) -> Option<InlineDigits> {
        None
    }

    /// Calls `callback` with the normal form and the billed size in bytes.
    fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R>;

    fn to_number(self) -> Result<Number>;
}

/// The normal form of a number of at most 16 characters, stored in an integer.
#[derive(Clone, Copy)]
pub struct InlineDigits {
    // Every byte is ASCII, which the `unsafe` code in `Writer` relies on. The lowest byte is the first
    // character.
    characters: u128,
    len: u32,
    /// The billed size in bytes.
    size: u32,
}

const ASCII_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
const TEN_POW_8: u64 = 100_000_000;

impl InlineDigits {
    /// Formats `value`, which must be below 10^15.
    #[inline(always)]
    fn from_integer(value: u64) -> InlineDigits {
        /// The characters of each small integer, and then its length and its billed size in four bits each.
        static SMALL_INTEGERS: [[u8; 4]; 1000] = {
            let mut table = [[b'0', 0, 0, 1 | 1 << 4]; _];
            let mut value = 1;
            while value < table.len() {
                let InlineDigits { characters, len, size } = InlineDigits::from_positive(value as u64);
                table[value] = (characters as u32 | len << 24 | size << 28).to_le_bytes();
                value += 1;
            }
            table
        };

        match usize::try_from(value).ok().and_then(|index| SMALL_INTEGERS.get(index)) {
            Some(&entry) => {
                let entry = u32::from_le_bytes(entry);
                InlineDigits {
                    characters: (entry & 0xFF_FFFF).into(),
                    len: entry >> 24 & 3,
                    size: entry >> 28,
                }
            }
            None => InlineDigits::from_positive(value),
        }
    }

    /// Formats `value`, which must be in `1..10^15`.
    #[inline(always)]
    const fn from_positive(value: u64) -> InlineDigits {
        let (characters, len, trailing_zeros) = if value < TEN_POW_8 {
            let low = split_digits(value);
            let leading_zeros = low.trailing_zeros() / 8 % 8;
            let characters = ((low | ASCII_ZEROS) >> (8 * leading_zeros)) as u128;
            (characters, 8 - leading_zeros, count_trailing_zero_digits(low))
        } else {
            let low = split_digits(value % TEN_POW_8);
            let high = split_digits(value / TEN_POW_8);
            let leading_zeros = high.trailing_zeros() / 8 % 8;
            let characters = (high | ASCII_ZEROS) as u128 | ((low | ASCII_ZEROS) as u128) << 64;
            let trailing_zeros = match low {
                0 => 8 + count_trailing_zero_digits(high),
                _ => count_trailing_zero_digits(low),
            };
            (characters >> (8 * leading_zeros), 16 - leading_zeros, trailing_zeros)
        };
        InlineDigits {
            characters,
            len,
            size: compute_billed_size(false, len as i32 - 1, trailing_zeros as i32) as u32,
        }
    }

    /// Formats `hundredths / 100`, where `hundredths` must be in `100..10^8`.
    #[inline(always)]
    fn from_hundredths(hundredths: u64) -> InlineDigits {
        let values = split_digits(hundredths);
        let leading_zeros = values.trailing_zeros() / 8 % 8;
        let trailing_zeros = count_trailing_zero_digits(values);
        let digits = u128::from(values | ASCII_ZEROS);
        let with_point = digits & 0xFFFF_FFFF_FFFF | u128::from(b'.') << 48 | digits >> 48 << 56;
        let integer_len = 6 - leading_zeros;
        let fraction_len = (3 - trailing_zeros.min(2)) * u32::from(trailing_zeros < 2);
        InlineDigits {
            characters: with_point >> (8 * leading_zeros),
            len: integer_len + fraction_len,
            size: compute_billed_size(false, integer_len as i32 - 1, trailing_zeros as i32 - 2) as u32,
        }
    }

    /// Formats `absolute` if it has one to six decimal places and at most eight digits before them.
    ///
    /// Decimals of up to 15 digits are distinct floats, so this is also the shortest representation.
    #[inline(always)]
    fn from_six_decimals(absolute: f64) -> Option<InlineDigits> {
        const SCALE: u64 = 1_000_000;
        let millionths = absolute.scale_exactly(SCALE as f64).filter(|&scaled| scaled < TEN_POW_8 * SCALE)?;
        let integer = InlineDigits::from_integer(millionths / SCALE);
        // The six digits of the fraction follow two zeros, of which the second becomes the point.
        let fraction = split_digits(millionths % SCALE);
        if fraction == 0 {
            return Some(integer);
        }
        let fraction_len = 6 - count_trailing_zero_digits(fraction);
        let fraction_characters = (fraction | ASCII_ZEROS) >> 16 << 8 | u64::from(b'.');
        let first_exponent = select_unpredictable(
            millionths < SCALE,
            1 - (fraction.trailing_zeros() / 8) as i32,
            integer.len as i32 - 1,
        );
        Some(InlineDigits {
            characters: integer.characters
                | u128::from(fraction_characters) << 8 << (8 * (integer.len - 1) % 64),
            len: integer.len + 1 + fraction_len,
            size: compute_billed_size(false, first_exponent, -(fraction_len as i32)) as u32,
        })
    }

    #[inline(always)]
    fn with_sign(self, negative: bool) -> InlineDigits {
        if !negative {
            return self;
        }
        let characters = self.characters << 8 | u128::from(b'-');
        InlineDigits { characters, len: self.len + 1, size: self.size + 1 }
    }

    /// Returns 16 ASCII bytes and the length, at most 16, of the prefix that is the number.
    #[inline(always)]
    pub fn to_ascii(self) -> ([u8; 16], usize) {
        (self.characters.to_le_bytes(), self.len as usize)
    }

    /// Returns the characters, padded with zero bytes.
    #[inline(always)]
    pub fn to_padded_bytes(self) -> [u8; 16] {
        (self.characters & u128::MAX >> (128 - 8 * self.len)).to_le_bytes()
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.size as usize
    }
}

/// Splits `value`, which is below 10^8, into one digit per byte with the most significant in the lowest byte.
///
/// Each step divides all lanes at once, by multiplying by a reciprocal.
#[inline(always)]
pub const fn split_digits(value: u64) -> u64 {
    // Adding `quotient * (2^k - divisor)` replaces a lane with its remainder and puts the quotient `k` bits above.
    let quads = value + ((value * 109_951_163) >> 40) * ((1 << 32) - 10_000);
    let pairs = quads + (((quads * 10_486) >> 20) & 0x0000_007F_0000_007F) * ((1 << 16) - 100);
    let digits = pairs + (((pairs * 103) >> 10) & 0x000F_000F_000F_000F) * ((1 << 8) - 10);
    digits.swap_bytes()
}

/// Returns the number of zeros at the end of a result of [`split_digits`].
///
/// `leading_zeros` is a slow instruction on some processors, and the two byte swaps cancel.
#[inline(always)]
pub const fn count_trailing_zero_digits(digits: u64) -> u32 {
    digits.swap_bytes().trailing_zeros() / 8
}

/// Returns the billed size of `text`, which must be in normal form.
#[inline]
fn compute_normalized_size(text: &str) -> usize {
    let negative = text.starts_with('-');
    let digits = &text.as_bytes()[usize::from(negative)..];
    let integer_len = digits.iter().position(|&byte| byte == b'.').unwrap_or(digits.len());
    let is_zero = |byte: &&u8| **byte == b'0';
    let first_exponent = match digits {
        [b'0'] => return 1,
        [b'0', _, fraction @ ..] => -1 - fraction.iter().take_while(is_zero).count() as i32,
        _ => integer_len as i32 - 1,
    };
    let last_exponent = match digits.len() - integer_len {
        0 => digits.iter().rev().take_while(is_zero).count() as i32,
        point_and_fraction_len => 1 - point_and_fraction_len as i32,
    };
    compute_billed_size(negative, first_exponent, last_exponent)
}

macro_rules! impl_for_integers {
    ($($type:ty: $absolute:expr),*) => {$(
        impl Numeric for $type {
            #[inline(always)]
            fn to_inline_digits(self) -> Option<InlineDigits> {
                let (negative, absolute) = $absolute(self);
                if absolute >= 10_u64.pow(15) {
                    return None;
                }
                Some(InlineDigits::from_integer(absolute).with_sign(negative))
            }

            fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
                self.with_digits(|text| callback(text, compute_normalized_size(text)))
            }

            #[inline]
            fn to_number(self) -> Result<Number> {
                Ok(self.into())
            }
        }
    )*};
}

impl_for_integers!(u64: |n| (false, n), i64: |n: i64| (n < 0, n.unsigned_abs()));

/// A fast path for floats with few decimal places, which need no shortest-digits search.
trait ShortDecimal {
    /// Returns `self * scale` as an integer, if dividing that by `scale` returns `self`. `self` must not be
    /// negative. A result of at least the reciprocal of the type's epsilon means only that it is too large.
    fn scale_exactly(self, scale: Self) -> Option<u64>;

    /// Returns the absolute value times 100, if that is an integer in `100..10^8`.
    fn to_hundredths(self) -> Option<u64>;
}

macro_rules! impl_for_floats {
    ($($type:ty: $fast_path_limit:expr),*) => {$(
        impl ShortDecimal for $type {
            #[inline(always)]
            fn scale_exactly(self, scale: Self) -> Option<u64> {
                /// Adding this constant rounds to an integer and leaves it in the low bits of the mantissa.
                const ROUNDING_BIAS: $type = 1.0 / <$type>::EPSILON;
                let rounded = self * scale + ROUNDING_BIAS;
                let is_exact = (rounded - ROUNDING_BIAS) / scale == self;
                is_exact.then(|| (rounded.to_bits() - ROUNDING_BIAS.to_bits()) as u64)
            }

            // Below `$fast_path_limit`, all numbers with two decimal places are distinct floats. One that
            // converts back to `self` is therefore its shortest representation.
            #[inline(always)]
            fn to_hundredths(self) -> Option<u64> {
                (1.0..$fast_path_limit).contains(&self.abs()).then(|| self.abs().scale_exactly(100.0))?
            }
        }

        impl Numeric for $type {
            #[inline(always)]
            fn to_inline_digits(self) -> Option<InlineDigits> {
                match self.to_hundredths() {
                    Some(hundredths) => Some(InlineDigits::from_hundredths(hundredths).with_sign(self < 0.0)),
                    // The shortest digits of an `f32` can be fewer than those of the equal `f64`.
                    None if size_of::<$type>() < size_of::<f64>() && self != 0.0 => None,
                    None => Some(InlineDigits::from_six_decimals(self.abs().into())?.with_sign(self < 0.0)),
                }
            }

            fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
                // Within this range, the shortest representation has no exponent and is already in normal
                // form.
                if !(1e-4..1e12).contains(&self.abs()) {
                    return self.to_number()?.format_normalized(callback);
                }
                let mut buffer = zmij::Buffer::new();
                let text = buffer.format_finite(self);
                let text = text.strip_suffix(".0").unwrap_or(text);
                callback(text, compute_normalized_size(text))
            }

            fn to_number(self) -> Result<Number> {
                if let Some(hundredths) = self.to_hundredths() {
                    return Ok(Number::from_decimal(self < 0.0, hundredths, 2));
                }
                if self.is_finite() {
                    return self.try_into();
                }
                let message =
                    format_args!("DynamoDB cannot store the non-finite number {self}; use `Option` or a string");
                Err(Error::new(ErrorKind::Number, message))
            }
        }
    )*};
}

impl_for_floats!(f32: 9_999.0, f64: 999_999.0);

macro_rules! impl_for_wide_integers {
    ($($type:ty),*) => {$(
        impl Numeric for $type {
            #[inline]
            fn to_inline_digits(self) -> Option<InlineDigits> {
                i64::try_from(self).ok()?.to_inline_digits()
            }

            fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
                self.to_number()?.format_normalized(callback)
            }

            fn to_number(self) -> Result<Number> {
                self.try_into()
            }
        }
    )*};
}

impl_for_wide_integers!(u128, i128);

impl Numeric for Number {
    fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
        callback(&self.to_normalized_text(), self.size())
    }

    fn to_number(self) -> Result<Number> {
        Ok(self)
    }
}

/// A number with its precomputed inline digits, to avoid formatting it twice.
#[derive(Clone, Copy)]
pub struct PreformattedNumber<N> {
    pub number: N,
    pub digits: InlineDigits,
}

impl<N: Numeric> Numeric for PreformattedNumber<N> {
    #[inline(always)]
    fn to_inline_digits(self) -> Option<InlineDigits> {
        Some(self.digits)
    }

    fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
        self.number.format_normalized(callback)
    }

    fn to_number(self) -> Result<Number> {
        self.number.to_number()
    }
}

/// The text of a number, in any representation that DynamoDB accepts.
#[derive(Clone, Copy)]
pub struct NumberLiteral<'a>(pub &'a str);

impl NumberLiteral<'_> {
    /// Whether the text is in normal form and too short to exceed DynamoDB's limits.
    #[inline]
    pub fn is_short_and_normalized(self) -> bool {
        let count_digits = |part: &[u8]| part.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let unsigned = self.0.strip_prefix('-').unwrap_or(self.0).as_bytes();
        let (integer_part, rest) = unsigned.split_at(count_digits(unsigned));
        self.0.len() <= 38
            && matches!(integer_part, [b'0'] | [b'1'..=b'9', ..])
            && match rest {
                [] => self.0 != "-0",
                [b'.', fraction @ .., b'1'..=b'9'] => count_digits(fraction) == fraction.len(),
                _ => false,
            }
    }
}

impl Numeric for NumberLiteral<'_> {
    fn format_normalized<R>(self, callback: impl FnOnce(&str, usize) -> Result<R>) -> Result<R> {
        if self.is_short_and_normalized() {
            callback(self.0, compute_normalized_size(self.0))
        } else {
            self.to_number()?.format_normalized(callback)
        }
    }

    fn to_number(self) -> Result<Number> {
        self.0.parse()
    }
}
