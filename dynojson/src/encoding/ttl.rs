//! Stores an instant as whole seconds since 1970, the format that DynamoDB's time to live requires.
//!
//! It supports the same types as [`timestamp`](crate::timestamp), and `u64` or `i64` seconds. The
//! fraction of a second is dropped. It also reads the type's serde representation.
//!
//! ```
//! use std::time::{Duration, SystemTime};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Login {
//!     #[serde(with = "dynojson::ttl")]
//!     expires: SystemTime,
//! }
//!
//! let login = Login { expires: SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_500) };
//! assert_eq!(dynojson::to_string(&login)?, r#"{"expires":{"N":"1700000000"}}"#);
//! # Ok::<(), dynojson::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serializer};

use super::epoch::{decode_epoch, encode_exact_epoch};
use super::instant::{self, Instant, NANOS_PER_SECOND};
use super::nested::{Decode, Encode, Leaf};
use crate::error::Error;

/// A second is 10^9 nanoseconds.
const UNIT_EXPONENT: i16 = 9;

#[doc(hidden)]
#[derive(Debug)]
pub struct Ttl;

super::define_with_functions!(Ttl, "dynojson::ttl");

impl<T: Instant> Encode<Ttl, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (seconds, _) = instant::to_unix_time(self).map_err(Error::into_ser::<S::Error>)?;
        serializer.serialize_i64(seconds)
    }
}

/// Seconds with their fraction, for the operand of a comparison.
#[doc(hidden)]
#[derive(Debug)]
pub struct ExactTtl;

impl<T: Instant> Encode<ExactTtl, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        encode_exact_epoch(self, UNIT_EXPONENT, serializer)
    }
}

impl<'de, T: Instant + Deserialize<'de>> Decode<'de, Ttl, Leaf> for T {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        decode_epoch(deserializer, UNIT_EXPONENT)
    }
}

/// Selects the implementations for integers, which would overlap with those for `Leaf`.
#[doc(hidden)]
#[derive(Debug)]
pub struct IntegerLeaf;

/// Unix time in seconds. The range check of an instant rejects milliseconds, which would never expire.
struct UnixSeconds(i128);

impl Instant for UnixSeconds {
    fn to_nanos(&self) -> Option<i128> {
        Some(self.0 * NANOS_PER_SECOND)
    }

    fn from_nanos(nanos: i128) -> Option<Self> {
        Some(UnixSeconds(nanos / NANOS_PER_SECOND))
    }
}

macro_rules! impl_for_integers {
    ($($type:ty)*) => {$(
        impl Encode<Ttl, IntegerLeaf> for $type {
            fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Encode::<Ttl, Leaf>::encode(&UnixSeconds((*self).into()), serializer)
            }
        }

        impl Encode<ExactTtl, IntegerLeaf> for $type {
            fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde::Serialize::serialize(self, serializer)
            }
        }

        impl<'de> Decode<'de, Ttl, IntegerLeaf> for $type {
            fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::deserialize(deserializer)
            }
        }
    )*};
}

impl_for_integers!(u32 u64 i64);
