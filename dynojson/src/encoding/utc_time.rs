//! Writes and reads the serde form of `jiff::Timestamp` and `chrono::DateTime<Utc>` in a derived type.
//!
//! Their crates support many formats, which takes several times as long as the one that they write. The
//! text is the same, and any other text or time is passed to the type's own implementation.

#![cfg_attr(
    not(any(feature = "chrono", feature = "jiff")),
    expect(dead_code, reason = "no type is a `UtcTime`")
)]

use std::marker::PhantomData;

use serde::{Serialize, Serializer};

use super::calendar::{self, FRACTION_DIGITS};
use super::instant::{Instant, split_nanos};
use crate::numeric::literal::{count_trailing_zero_digits, split_digits};

/// An instant whose serde form is an RFC 3339 time in UTC.
pub trait UtcTime: Instant + Serialize {
    /// The type writes the fewest fractional digits that are exact and are a multiple of this number.
    const DIGIT_GROUP_LEN: usize;
}

#[derive(Debug)]
pub struct UtcText<'a, T>(&'a T);

impl<T: UtcTime> Serialize for UtcText<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some((seconds, nanos)) = self.0.to_nanos().and_then(split_nanos) else {
            return self.0.serialize(serializer);
        };
        let zero_count = count_trailing_zero_digits(split_digits((nanos % 100_000_000).into())) as usize;
        let digit_count = FRACTION_DIGITS - zero_count - usize::from(nanos == 0);
        let text = calendar::format_time(seconds, nanos, digit_count.next_multiple_of(T::DIGIT_GROUP_LEN));
        serializer.serialize_str(text.as_str())
    }
}

/// Wraps a value in `UtcText` if `T` is a `UtcTime` or an option of one.
///
/// An inherent item takes precedence over one of [`NotUtcTime`], if its bounds are satisfied.
#[derive(Debug)]
pub struct UtcTimeDispatch<T>(PhantomData<T>);

pub trait NotUtcTime<T> {
    #[inline(always)]
    fn wrap_utc_time(value: &T) -> &T {
        value
    }
}

impl<T> NotUtcTime<T> for UtcTimeDispatch<T> {}

#[cfg(any(feature = "chrono", feature = "jiff"))]
macro_rules! impl_utc_time {
    ($type:ty, $digit_group_len:literal) => {
        const _: () = {
            use super::instant::NANOS_PER_SECOND;
            use crate::de::direct::scalars::store_match;
            use crate::de::direct::{Direct, DirectReader, Slot};
            use crate::json::compact::{QUOTED_SUFFIX, STRING_PREFIX};

            impl UtcTime for $type {
                const DIGIT_GROUP_LEN: usize = $digit_group_len;
            }

            impl UtcTimeDispatch<$type> {
                #[inline(always)]
                pub fn wrap_utc_time(value: &$type) -> UtcText<'_, $type> {
                    UtcText(value)
                }
            }

            impl UtcTimeDispatch<Option<$type>> {
                #[inline(always)]
                pub fn wrap_utc_time(value: &Option<$type>) -> Option<UtcText<'_, $type>> {
                    value.as_ref().map(UtcText)
                }
            }

            impl<'de> Direct<'de> for $type {
                #[inline]
                fn read<const REUSE: bool>(
                    slot: &mut Slot<'_, Self>,
                    reader: &mut DirectReader<'de>,
                    offset: usize,
                    depth: usize,
                ) -> Option<usize> {
                    let parse = |content: &[u8]| {
                        let ((seconds, nanos), len) = calendar::parse_time(content)?;
                        Some((
                            Self::from_nanos(i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos))?,
                            len,
                        ))
                    };
                    let matched = reader.get_excerpt(offset).match_token(STRING_PREFIX, QUOTED_SUFFIX, parse);
                    store_match::<REUSE, _>(matched, slot, reader, offset, depth)
                }
            }
        };
    };
}

#[cfg(feature = "chrono")]
impl_utc_time!(chrono::DateTime<chrono::Utc>, 3);

#[cfg(feature = "jiff")]
impl_utc_time!(jiff::Timestamp, 1);
