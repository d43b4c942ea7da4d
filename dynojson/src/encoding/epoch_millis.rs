//! Stores an instant as an `N` of whole milliseconds since 1970, which sorts as the instants do.
//!
//! It supports the same types as [`timestamp`](crate::timestamp). The fraction of a millisecond is dropped.
//! It also reads the type's serde representation.
//!
//! ```
//! use std::time::{Duration, SystemTime};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Login {
//!     #[serde(with = "dynojson::epoch_millis")]
//!     time: SystemTime,
//! }
//!
//! let login = Login { time: SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_500) };
//! assert_eq!(dynojson::to_string(&login)?, r#"{"time":{"N":"1700000000500"}}"#);
//! # Ok::<(), dynojson::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serializer};

use super::epoch::{decode_epoch, encode_exact_epoch};
use super::instant::{self, Instant};
use super::nested::{Decode, Encode, Leaf};
use crate::error::Error;

/// A millisecond is 10^6 nanoseconds.
const UNIT_EXPONENT: i16 = 6;

#[doc(hidden)]
#[derive(Debug)]
pub struct EpochMillis;

super::define_with_functions!(EpochMillis, "dynojson::epoch_millis");

impl<T: Instant> Encode<EpochMillis, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (seconds, nanos) = instant::to_unix_time(self).map_err(Error::into_ser::<S::Error>)?;
        serializer.serialize_i64(seconds * 1000 + i64::from(nanos / 1_000_000))
    }
}

/// Milliseconds with their fraction, for the operand of a comparison.
#[doc(hidden)]
#[derive(Debug)]
pub struct ExactEpochMillis;

impl<T: Instant> Encode<ExactEpochMillis, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        encode_exact_epoch(self, UNIT_EXPONENT, serializer)
    }
}

impl<'de, T: Instant + Deserialize<'de>> Decode<'de, EpochMillis, Leaf> for T {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        decode_epoch(deserializer, UNIT_EXPONENT)
    }
}
