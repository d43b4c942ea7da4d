//! DynamoDB's exact decimal number.

use core::fmt::NumBuffer;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;

use super::float::Float;
use super::integer::Integer;
use crate::error::{Error, ErrorKind, Excerpt, Result};
use crate::value::limits::{NUMBER_BYTES, NUMBER_DIGITS};

/// The valid range of the power of ten of a number's first digit.
const MAGNITUDE_RANGE: std::ops::RangeInclusive<i64> = -130..=125;

/// Every power of ten that fits in a `u64`.
pub(crate) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// A buffer for the longest normal form: a sign, `0.`, 129 zeros and 38 digits.
pub(crate) type NormalizedText = ArrayString<170>;

/// A number as DynamoDB stores it: 38 exact digits, from 1E-130 to just under 1E+126.
///
/// It displays in normal form, and is compared and hashed by value.
///
/// ```
/// use dynojson::Number;
///
/// let price: Number = "+1.50e1".parse()?;
/// assert_eq!(price.to_string(), "15");
/// assert_eq!(price, Number::from(15));
/// assert_eq!(u8::try_from(price)?, 15);
/// assert!("1e126".parse::<Number>().is_err());
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Number {
    // Has no trailing zero, so equal values have equal fields. Stored as low and high halves, because a
    // `u128` would raise the alignment from 8 to 16.
    coefficient: [u64; 2],
    exponent: i16,
    digits: u8,
    negative: bool,
}

/// The value `±absolute / 10^scale`.
struct ScaledInteger {
    negative: bool,
    absolute: u64,
    scale: usize,
}

impl Number {
    /// Returns the number of bytes that DynamoDB bills for this number, from 1 to 21.
    pub fn size(&self) -> usize {
        match self.digits {
            0 => 1,
            _ => compute_billed_size(self.negative, self.magnitude(), self.exponent.into()),
        }
    }

    /// Returns the nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.to_float()
    }

    /// Whether the number has no fraction.
    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    pub(crate) fn count_decimal_places(&self) -> usize {
        self.exponent.min(0).unsigned_abs().into()
    }

    /// Returns `coefficient × 10^exponent`.
    pub(crate) fn from_scientific(coefficient: i128, exponent: i32) -> Result<Number> {
        match exponent {
            0 => coefficient.try_into(),
            _ => format!("{coefficient}e{exponent}").parse(),
        }
    }

    pub(crate) fn negate(self) -> Number {
        Number { negative: !self.negative && self.digits > 0, ..self }
    }

    #[inline]
    pub(crate) fn to_float<F: Float>(self) -> F {
        self.to_short_float()
            .unwrap_or_else(|| fast_float2::parse(self.to_normalized_text().as_str()).unwrap_or_default())
    }

    /// Returns the nearest float if there are few enough digits to compute it with one division. An `f64`
    /// result then formats as exactly this number.
    #[inline]
    pub(crate) fn to_short_float<F: Float>(self) -> Option<F> {
        let ScaledInteger { negative, absolute, scale } = self.to_scaled_integer()?;
        let is_short = absolute < POWERS_OF_TEN[F::EXACT_DIGITS] && scale <= F::EXACT_DIGITS;
        is_short.then(|| F::from_decimal(negative, absolute, scale))
    }

    /// Returns the number as `±absolute / 10^scale`, if `absolute` fits in a `u64`.
    #[inline]
    fn to_scaled_integer(self) -> Option<ScaledInteger> {
        let [coefficient, 0] = self.coefficient else { return None };
        let absolute = coefficient.checked_mul(*POWERS_OF_TEN.get(self.exponent.max(0) as usize)?)?;
        let scale = self.exponent.min(0).unsigned_abs().into();
        Some(ScaledInteger { negative: self.negative, absolute, scale })
    }

    /// Returns the nearest float, or an error if it overflows, which only `f32` can.
    pub(crate) fn to_finite<F: Float>(self) -> Result<F> {
        let float: F = self.to_float();
        if float.is_finite() { Ok(float) } else { Err(self.create_conversion_error("f32")) }
    }

    /// Returns the `f64` that formats as exactly this number, if there is one.
    pub(crate) fn to_exact_f64(self) -> Option<f64> {
        let nearest = self.to_f64();
        let exact = u32::from(self.digits) <= f64::DIGITS
            || Number::try_from(nearest).is_ok_and(|round_tripped| round_tripped == self);
        exact.then_some(nearest)
    }

    #[inline]
    pub(crate) fn to_integer<I: TryFrom<u128> + TryFrom<i128>>(self) -> Option<I> {
        let exponent = self.exponent.try_into().ok()?;
        let absolute = match self.to_scaled_integer() {
            Some(ScaledInteger { absolute, .. }) => absolute.into(),
            None => self.coefficient().checked_mul(10_u128.checked_pow(exponent)?)?,
        };
        if self.negative {
            I::try_from(0_i128.checked_sub_unsigned(absolute)?).ok()
        } else {
            I::try_from(absolute).ok()
        }
    }

    #[cold]
    pub(crate) fn create_conversion_error(self, target: &str) -> Error {
        let text = self.to_normalized_text();
        let message = format_args!("the number {} does not fit {target}", Excerpt(&text));
        Error::new(ErrorKind::Number, message)
    }

    /// Formats the number in normal form.
    pub(crate) fn to_normalized_text(self) -> NormalizedText {
        let mut narrow_buffer = NumBuffer::new();
        let mut wide_buffer = NumBuffer::new();
        let digits = match self.coefficient {
            [low, 0] => low.format_into(&mut narrow_buffer),
            _ => self.coefficient().format_into(&mut wide_buffer),
        };
        let mut text = NormalizedText::new();
        let push_zeros = |text: &mut NormalizedText, count| (0..count).for_each(|_| text.push('0'));
        if self.negative {
            text.push('-');
        }
        if self.is_integer() {
            text.push_str(digits);
            push_zeros(&mut text, i32::from(self.exponent));
        } else if let Ok(last_integer_index) = usize::try_from(self.magnitude()) {
            let (integer_part, fraction) = digits.split_at(last_integer_index + 1);
            text.push_str(integer_part);
            text.push('.');
            text.push_str(fraction);
        } else {
            text.push_str("0.");
            push_zeros(&mut text, -self.magnitude() - 1);
            text.push_str(digits);
        }
        text
    }

    /// Encodes the fields as bytes, so that the number can cross a serde visitor without loss.
    pub(crate) fn to_bytes(self) -> [u8; 19] {
        let mut bytes = [u8::from(self.negative); 19];
        bytes[..16].copy_from_slice(&self.coefficient().to_le_bytes());
        bytes[16..18].copy_from_slice(&self.exponent.to_le_bytes());
        bytes
    }

    /// The inverse of `to_bytes`. Validates every field, because any format can call a visitor.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Number> {
        let (coefficient, &[low, high, sign]) = bytes.split_first_chunk()? else { return None };
        let coefficient = u128::from_le_bytes(*coefficient);
        let log10 =
            u64::try_from(coefficient).map_or_else(|_| coefficient.checked_ilog10(), u64::checked_ilog10);
        let Some(log10) = log10 else { return Some(Number::default()) };
        let number = Number {
            coefficient: [coefficient as u64, (coefficient >> 64) as u64],
            exponent: i16::from_le_bytes([low, high]),
            digits: log10 as u8 + 1,
            negative: sign != 0,
        };
        let is_valid = usize::from(number.digits) <= NUMBER_DIGITS && !coefficient.is_multiple_of(10);
        (is_valid && MAGNITUDE_RANGE.contains(&number.magnitude().into())).then_some(number)
    }

    /// Returns `self × 10^power`, or `None` if that is outside DynamoDB's range.
    pub(crate) fn multiply_by_power_of_ten(self, power: i16) -> Option<Number> {
        let scaled = Number { exponent: if self.digits == 0 { 0 } else { self.exponent + power }, ..self };
        (self.digits == 0 || MAGNITUDE_RANGE.contains(&scaled.magnitude().into())).then_some(scaled)
    }

    fn coefficient(&self) -> u128 {
        u128::from(self.coefficient[1]) << 64 | u128::from(self.coefficient[0])
    }

    /// The power of ten of the first digit.
    fn magnitude(&self) -> i32 {
        i32::from(self.exponent) + i32::from(self.digits) - 1
    }

    /// Returns `±absolute / 10^scale`, where `scale` must be at most 130.
    #[inline]
    pub(crate) fn from_decimal(negative: bool, mut absolute: u64, scale: u8) -> Number {
        if absolute == 0 {
            return Number::default();
        }
        let mut exponent = -i16::from(scale);
        while absolute.is_multiple_of(10) {
            absolute /= 10;
            exponent += 1;
        }
        // 1233 / 4096 is just under log10(2).
        let min_digit_count = (((absolute.ilog2() + 1) * 1233) >> 12) as usize;
        let digits = min_digit_count as u8 + u8::from(absolute >= POWERS_OF_TEN[min_digit_count]);
        Number { coefficient: [absolute, 0], exponent, digits, negative }
    }
}

/// Returns the billed size of a non-zero number, given the powers of ten of its first and last significant
/// digits.
#[inline]
pub(crate) const fn compute_billed_size(negative: bool, first_exponent: i32, last_exponent: i32) -> usize {
    let digit_pair_count = ((first_exponent >> 1) - (last_exponent >> 1) + 1) as usize;
    let bytes = 1 + digit_pair_count + negative as usize;
    if bytes < NUMBER_BYTES { bytes } else { NUMBER_BYTES }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Number> {
        let create_syntax_error = || create_parse_error(text, "is not a decimal number");
        let (negative, unsigned) = match text.as_bytes() {
            [b'-', rest @ ..] => (true, rest),
            [b'+', rest @ ..] => (false, rest),
            all => (false, all),
        };

        let mut coefficient = 0_u128;
        // Zeros are counted in `pending_zeros` until a later non-zero digit makes them significant.
        let mut pending_zeros = 0_i64;
        let mut total_digits = 0_i64;
        let mut digits = 0_i64;
        let mut point_index = None;
        let mut explicit_exponent = 0_i64;
        for (index, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0' => {
                    total_digits += 1;
                    pending_zeros += i64::from(digits > 0);
                }
                b'1'..=b'9' => {
                    total_digits += 1;
                    digits += pending_zeros + 1;
                    if digits <= NUMBER_DIGITS as i64 {
                        for _ in 0..pending_zeros {
                            coefficient *= 10;
                        }
                        coefficient = coefficient * 10 + u128::from(byte - b'0');
                    }
                    pending_zeros = 0;
                }
                b'.' if point_index.is_none() => point_index = Some(total_digits),
                b'e' | b'E' => {
                    let rest = &text[text.len() - unsigned.len() + index + 1..];
                    explicit_exponent = rest.parse().map_err(|_| create_syntax_error())?;
                    break;
                }
                _ => return Err(create_syntax_error()),
            }
        }
        if total_digits == 0 {
            return Err(create_syntax_error());
        }

        let scale = point_index.map_or(0, |point_index| total_digits - point_index);
        let exponent = explicit_exponent.saturating_add(pending_zeros - scale);
        let magnitude = match digits {
            // Zero has no first digit, but DynamoDB checks the exponent that it is written with.
            0 => exponent.max(explicit_exponent.min(0)),
            _ => exponent.saturating_add(digits - 1),
        };
        if !MAGNITUDE_RANGE.contains(&magnitude) {
            return Err(create_parse_error(text, "is outside DynamoDB's range of 1E-130 to 9.99…E+125"));
        }
        if digits > NUMBER_DIGITS as i64 {
            return Err(create_parse_error(
                text,
                "has more than the 38 significant digits that DynamoDB stores",
            ));
        }
        Ok(match digits {
            0 => Number::default(),
            _ => Number {
                coefficient: [coefficient as u64, (coefficient >> 64) as u64],
                exponent: exponent as i16,
                digits: digits as u8,
                negative,
            },
        })
    }
}

#[cold]
fn create_parse_error(text: &str, reason: &str) -> Error {
    Error::new(ErrorKind::Number, format_args!("{} {reason}", Excerpt(text)))
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `pad` would interpret a precision as the maximum number of characters.
        f.pad_integral(!self.negative, "", self.to_normalized_text().trim_start_matches('-'))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let sign = |n: &Number| i8::from(n.digits > 0) - 2 * i8::from(n.negative);
        let absolute = |n: &Number| {
            let padding = 10_u128.pow(NUMBER_DIGITS as u32 - u32::from(n.digits));
            (n.magnitude(), n.coefficient() * padding)
        };
        sign(self).cmp(&sign(other)).then_with(|| {
            let order = absolute(self).cmp(&absolute(other));
            if self.negative { order.reverse() } else { order }
        })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn parse_integer(integer: impl Integer) -> Result<Number> {
    integer.with_digits(str::parse)
}

fn parse_float(float: impl zmij::Float) -> Result<Number> {
    zmij::Buffer::new().format(float).parse()
}

macro_rules! impl_conversions {
    (unsigned $($type:ty)*) => {$(
        impl From<$type> for Number {
            #[inline]
            fn from(value: $type) -> Number {
                Number::from_decimal(false, value as u64, 0)
            }
        }
    )*};
    (signed $($type:ty)*) => {$(
        impl From<$type> for Number {
            #[inline]
            fn from(value: $type) -> Number {
                Number::from_decimal(value < 0, value.unsigned_abs() as u64, 0)
            }
        }
    )*};
    (via_text $($type:ty: $parse:expr),*) => {$(
        impl TryFrom<$type> for Number {
            type Error = Error;

            fn try_from(value: $type) -> Result<Number> {
                $parse(value)
            }
        }
    )*};
    (exact $($type:ty)*) => {$(
        impl TryFrom<Number> for $type {
            type Error = Error;

            #[inline]
            fn try_from(number: Number) -> Result<$type> {
                number.to_integer().ok_or_else(|| number.create_conversion_error(stringify!($type)))
            }
        }
    )*};
}

impl_conversions!(unsigned u8 u16 u32 u64 usize);
impl_conversions!(signed i8 i16 i32 i64 isize);
impl_conversions!(via_text u128: parse_integer, i128: parse_integer, f32: parse_float, f64: parse_float);
impl_conversions!(exact u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
