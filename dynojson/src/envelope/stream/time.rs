//! Parses the time of a change, which is in seconds, milliseconds or microseconds.

use std::time::{Duration, SystemTime};

use crate::{Document, Error, ErrorKind, Result};

/// The discriminant is the length of the unit in microseconds.
#[derive(Clone, Copy)]
pub enum TimeUnit {
    Second = 1_000_000,
    Millisecond = 1000,
    Microsecond = 1,
}

impl TimeUnit {
    /// Parses the value of `ApproximateCreationDateTimePrecision`.
    pub fn from_precision(precision: &str) -> Option<TimeUnit> {
        match precision {
            "MILLISECOND" => Some(TimeUnit::Millisecond),
            "MICROSECOND" => Some(TimeUnit::Microsecond),
            _ => None,
        }
    }

    /// 10^11 is the year 5138 in seconds and 1973 in milliseconds, so no realistic time is ambiguous.
    fn from_magnitude(count: f64) -> TimeUnit {
        match count {
            ..1e11 => TimeUnit::Second,
            ..1e14 => TimeUnit::Millisecond,
            _ => TimeUnit::Microsecond,
        }
    }
}

/// A time since the Unix epoch, in a unit that may not be known yet.
#[derive(Clone, Copy)]
pub struct EpochTime {
    /// An `f64` represents every microsecond exactly until the year 2255.
    pub count: f64,
}

impl EpochTime {
    /// Reads a number, which may be quoted, or an RFC 3339 timestamp, with a `T` or, as Python prints it, a space.
    pub fn from_document(value: &mut Document<'_>) -> Result<EpochTime> {
        let text = if value.peek() == Some(b'"') { value.string()? } else { value.skip()?.into() };
        match text.parse().ok().or_else(|| parse_rfc_3339_seconds(&text)) {
            Some(count) => Ok(EpochTime { count }),
            None => Err(create_invalid_time_error()),
        }
    }

    /// Converts the count in `unit`. If `unit` is `None`, it is inferred from the count's magnitude.
    pub fn to_system_time(self, unit: Option<TimeUnit>) -> Result<SystemTime> {
        let unit = unit.unwrap_or(TimeUnit::from_magnitude(self.count));
        let micros = (self.count * f64::from(unit as u32)).round();
        if !(0.0..1e18).contains(&micros) {
            return Err(create_invalid_time_error());
        }
        SystemTime::UNIX_EPOCH
            .checked_add(Duration::from_micros(micros as u64))
            .ok_or_else(create_invalid_time_error)
    }
}

/// Version 2 of the AWS CLI prints times with the local offset, and humantime parses only UTC.
#[cold]
fn parse_rfc_3339_seconds(text: &str) -> Option<f64> {
    let (local_text, offset) = match text.strip_suffix('Z') {
        Some(utc) => (utc, "+00:00"),
        None => text.split_at_checked(text.len().checked_sub("+00:00".len())?)?,
    };
    let (hours, minutes) = offset.strip_prefix(['+', '-'])?.split_once(':')?;
    let offset_seconds =
        f64::from(hours.parse::<u8>().ok()?) * 3600.0 + f64::from(minutes.parse::<u8>().ok()?) * 60.0;
    let local_time = humantime::parse_rfc3339(&format!("{}Z", local_text.replacen(' ', "T", 1))).ok()?;
    let local_seconds = local_time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64();
    Some(if offset.starts_with('-') {
        local_seconds + offset_seconds
    } else {
        local_seconds - offset_seconds
    })
}

fn create_invalid_time_error() -> Error {
    Error::new(ErrorKind::Number, "expected a time since 1970 in seconds, milliseconds or microseconds")
}
