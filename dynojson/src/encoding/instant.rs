//! The types that `ttl`, `timestamp` and `epoch_millis` support.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use crate::error::{Error, ErrorKind, Result};

pub const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// The Unix times of the years 0000 to 9999, which a four-digit year can represent.
pub const SUPPORTED_SECONDS: RangeInclusive<i64> = -62_167_219_200..=253_402_300_799;

/// A point in time, as nanoseconds since the Unix epoch.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an instant",
    label = "use `SystemTime`, or enable dynojson's feature `jiff`, `chrono` or `time` for their types"
)]
pub trait Instant: Sized {
    /// Returns `None` for a leap second, which no encoding can represent.
    fn to_nanos(&self) -> Option<i128>;

    /// Returns `None` if `nanos` is outside the range of the type.
    fn from_nanos(nanos: i128) -> Option<Self>;
}

/// Returns the whole seconds since the Unix epoch, rounded down, and the remaining nanoseconds.
pub fn to_unix_time(instant: &impl Instant) -> Result<(i64, u32)> {
    instant.to_nanos().and_then(split_nanos).ok_or_else(|| {
        Error::new(
            ErrorKind::Number,
            "a stored time must be in the years 0000 to 9999, and not a leap second",
        )
    })
}

/// Converts nanoseconds since the Unix epoch to `T`. Fails outside `SUPPORTED_SECONDS` or the range of `T`.
pub fn from_unix_nanos<T: Instant>(nanos: i128) -> Result<T> {
    if split_nanos(nanos).is_some()
        && let Some(instant) = T::from_nanos(nanos)
    {
        return Ok(instant);
    }
    let message = format_args!(
        "{} seconds since 1970 is outside the years 0000 to 9999 or the range of {}",
        nanos / NANOS_PER_SECOND,
        std::any::type_name::<T>()
    );
    Err(Error::new(ErrorKind::Number, message))
}

/// Splits `nanos` into seconds and subsecond nanoseconds. Returns `None` outside `SUPPORTED_SECONDS`.
#[inline]
pub(super) fn split_nanos(nanos: i128) -> Option<(i64, u32)> {
    // This covers the years 1678 to 2262, and avoids a 128-bit division.
    if let Ok(nanos) = i64::try_from(nanos) {
        let divisor = NANOS_PER_SECOND as i64;
        return Some((nanos.div_euclid(divisor), nanos.rem_euclid(divisor) as u32));
    }
    let seconds = i64::try_from(nanos.div_euclid(NANOS_PER_SECOND)).ok()?;
    if !SUPPORTED_SECONDS.contains(&seconds) {
        return None;
    }
    Some((seconds, (nanos - i128::from(seconds) * NANOS_PER_SECOND) as u32))
}

impl Instant for SystemTime {
    fn to_nanos(&self) -> Option<i128> {
        Some(match self.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(elapsed) => elapsed.as_nanos() as i128,
            Err(error) => -(error.duration().as_nanos() as i128),
        })
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        let (seconds, fraction) = split_nanos(nanos)?;
        let whole_seconds = Duration::from_secs(seconds.unsigned_abs());
        let epoch = SystemTime::UNIX_EPOCH;
        let time =
            if seconds < 0 { epoch.checked_sub(whole_seconds) } else { epoch.checked_add(whole_seconds) };
        time?.checked_add(Duration::from_nanos(fraction.into()))
    }
}

#[cfg(feature = "jiff")]
impl Instant for jiff::Timestamp {
    fn to_nanos(&self) -> Option<i128> {
        Some(self.as_nanosecond())
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        let (seconds, fraction) = split_nanos(nanos)?;
        jiff::Timestamp::new(seconds, fraction as i32).ok()
    }
}

#[cfg(feature = "chrono")]
impl<Zone: chrono::TimeZone> Instant for chrono::DateTime<Zone>
where
    Self: From<chrono::DateTime<chrono::Utc>>,
{
    fn to_nanos(&self) -> Option<i128> {
        let fraction = i128::from(self.timestamp_subsec_nanos());
        (fraction < NANOS_PER_SECOND).then(|| i128::from(self.timestamp()) * NANOS_PER_SECOND + fraction)
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        let (seconds, fraction) = split_nanos(nanos)?;
        chrono::DateTime::from_timestamp(seconds, fraction).map(Self::from)
    }
}

#[cfg(feature = "chrono")]
impl Instant for chrono::NaiveDateTime {
    fn to_nanos(&self) -> Option<i128> {
        self.and_utc().to_nanos()
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        chrono::DateTime::<chrono::Utc>::from_nanos(nanos).map(|time| time.naive_utc())
    }
}

#[cfg(feature = "time")]
impl Instant for time::OffsetDateTime {
    fn to_nanos(&self) -> Option<i128> {
        Some(self.unix_timestamp_nanos())
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        Self::from_unix_timestamp_nanos(nanos).ok()
    }
}

#[cfg(feature = "time")]
impl Instant for time::UtcDateTime {
    fn to_nanos(&self) -> Option<i128> {
        Some(self.unix_timestamp_nanos())
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        Self::from_unix_timestamp_nanos(nanos).ok()
    }
}
