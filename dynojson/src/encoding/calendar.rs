//! Formats and parses an RFC 3339 time in UTC, so that `SystemTime` needs no date library.
//!
//! jiff could do this, but `jiff::Timestamp` ends before the year 9999 does, and its civil time is slower here.
//!
//! The arithmetic uses years that start on March 1, which makes the leap day the last day of the year. It
//! counts from the year -400, so that no value is negative.

use crate::json::ascii::AsciiText;
use crate::json::short_tokens::parse_unsigned;
use crate::numeric::literal::split_digits;
use crate::numeric::number::POWERS_OF_TEN;

/// The text before the fraction, in which a zero stands for any digit.
const TEMPLATE: [u8; 19] = *b"0000-00-00T00:00:00";

/// The number of fractional digits in the encoding `timestamp`.
pub const FRACTION_DIGITS: usize = 9;

const SECONDS_PER_DAY: u64 = 86_400;
const DAYS_PER_400_YEARS: u32 = 146_097;
const YEAR_OFFSET: u32 = 400;
/// The number of seconds from March 1 of the year -400 to 1970-01-01.
const SECONDS_BEFORE_EPOCH: i64 = (719_468 + DAYS_PER_400_YEARS as i64) * SECONDS_PER_DAY as i64;

/// Returns the number of days in the first `year_count` years.
fn count_days_in_years(year_count: u32) -> u32 {
    365 * year_count + year_count / 4 - year_count / 100 + year_count / 400
}

/// Returns the number of days in the `month_count` months that start with March.
fn count_days_in_months(month_count: u32) -> u32 {
    (153 * month_count + 2) / 5
}

/// Formats a Unix time in `SUPPORTED_SECONDS`, with `fraction_len` digits of `nanos`.
pub fn format_time(seconds: i64, nanos: u32, fraction_len: usize) -> AsciiText {
    let seconds = (seconds + SECONDS_BEFORE_EPOCH) as u64;
    let (days, second_of_day) = ((seconds / SECONDS_PER_DAY) as u32, (seconds % SECONDS_PER_DAY) as u32);

    // The estimate from the average year length is at most one too low.
    let mut march_year = days * 400 / DAYS_PER_400_YEARS;
    march_year += u32::from(count_days_in_years(march_year + 1) <= days);
    let days_since_march = days - count_days_in_years(march_year);
    let months_since_march = (5 * days_since_march + 2) / 153;

    let year = march_year + (months_since_march + 2) / 12 - YEAR_OFFSET;
    let month = (months_since_march + 2) % 12 + 1;
    let day = days_since_march - count_days_in_months(months_since_march) + 1;
    let time_digits = second_of_day / 3600 * 10_000 + second_of_day / 60 % 60 * 100 + second_of_day % 60;

    // Each word contains eight digits, of which the first is in the lowest byte.
    let date = split_digits((year * 10_000 + month * 100 + day).into());
    let time = split_digits((time_digits * 100 + nanos / 10_000_000).into());
    let fraction = split_digits((nanos % 10_000_000 * 10).into());
    let get_pair = |word: u64, index: u32| u128::from(word >> (16 * index) & 0xFFFF);
    let first_half = u128::from(date as u32)
        | get_pair(date, 2) << 40
        | get_pair(date, 3) << 64
        | get_pair(time, 0) << 88
        | get_pair(time, 1) << 112
        | u128::from_le_bytes(*b"0000-00-00T00:00");
    let second_half = get_pair(time, 2) << 8
        | get_pair(time, 3) << 32
        | u128::from(fraction) << 48
        | u128::from_le_bytes(*b":00.000000000000");
    let zone_index = ":00".len() + usize::from(fraction_len > 0) + fraction_len.min(FRACTION_DIGITS);
    let second_half = second_half & !(u128::MAX << (8 * zone_index)) | u128::from(b'Z') << (8 * zone_index);
    AsciiText::new([first_half, second_half], 16 + zone_index + 1)
}

/// Returns the Unix seconds and nanoseconds of `text`, if it is in the encoding `timestamp`.
pub fn parse_timestamp(text: &str) -> Option<(i64, u32)> {
    const LEN: usize = TEMPLATE.len() + ".Z".len() + FRACTION_DIGITS;

    // `parse_time` loads whole words, which extend past the fraction.
    let mut padded = [0; LEN + 16];
    padded[..LEN].copy_from_slice(<&[u8; LEN]>::try_from(text.as_bytes()).ok()?);
    let (time, LEN) = parse_time(&padded)? else { return None };
    Some(time)
}

/// Parses an output of [`format_time`] at the start of `content`, which must continue for 17 bytes after
/// the seconds. Returns the Unix seconds and nanoseconds, and the length of the text.
#[inline]
pub fn parse_time(content: &[u8]) -> Option<((i64, u32), usize)> {
    let (text, rest) = content.split_first_chunk::<{ TEMPLATE.len() }>()?;
    let matches_template = text.iter().zip(TEMPLATE).fold(true, |is_match, (&byte, expected)| {
        is_match & (byte.wrapping_sub(expected) <= if expected == b'0' { 9 } else { 0 })
    });
    let (nanos, zone_index) = match rest {
        [b'.', digits @ ..] => {
            let (fraction, len) = parse_unsigned(digits)?;
            (fraction * POWERS_OF_TEN[FRACTION_DIGITS.checked_sub(len)?], 1 + len)
        }
        _ => (0, 0),
    };
    if !matches_template || rest.get(zone_index) != Some(&b'Z') {
        return None;
    }
    let parse_pair = |index: usize| u32::from(text[index] - b'0') * 10 + u32::from(text[index + 1] - b'0');
    let (year, month, day) = (parse_pair(0) * 100 + parse_pair(2), parse_pair(5), parse_pair(8));
    let (hour, minute, second) = (parse_pair(11), parse_pair(14), parse_pair(17));

    let march_year = year + YEAR_OFFSET - u32::from(month < 3);
    let months_since_march = (month + 9) % 12;
    let days_since_march = count_days_in_months(months_since_march) + day.checked_sub(1)?;
    let days = count_days_in_years(march_year) + days_since_march;
    let is_valid_date = (1..=12).contains(&month)
        && days_since_march < count_days_in_months(months_since_march + 1)
        && (days_since_march < 365 || days < count_days_in_years(march_year + 1));
    let seconds = u64::from(days) * SECONDS_PER_DAY + u64::from(hour * 3600 + minute * 60 + second);
    let time = (seconds as i64 - SECONDS_BEFORE_EPOCH, nanos as u32);
    (is_valid_date && hour < 24 && minute < 60 && second < 60)
        .then_some((time, TEMPLATE.len() + zone_index + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_accepts_exactly_the_dates_of_the_calendar() {
        for (year, february_len) in [(0, 29), (1900, 28), (2000, 29), (2023, 28), (2024, 29), (9999, 28)] {
            let month_lens = [0, 31, february_len, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0];
            for (month, month_len) in month_lens.into_iter().enumerate() {
                for day in 0..=32 {
                    let text = format!("{year:04}-{month:02}-{day:02}T23:59:59.000000001Z");
                    let formatted =
                        parse_timestamp(&text).map(|(seconds, nanos)| format_time(seconds, nanos, 9));
                    let expected = (1..=month_len).contains(&day).then_some(text.as_str());
                    assert_eq!(formatted.as_ref().map(AsciiText::as_str), expected, "{text}");
                }
            }
        }
    }

    #[test]
    fn parse_rejects_invalid_times_and_characters() {
        for time in ["T24:00:00.", "T00:60:00.", "T00:00:60.", " 00:00:00.", "T0::00:00.", "T0/:00:00."] {
            assert_eq!(parse_timestamp(&format!("2024-01-01{time}000000000Z")), None, "{time}");
        }
    }
}
