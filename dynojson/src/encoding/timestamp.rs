//! Stores an instant as 30 characters of UTC text, which sorts by time.
//!
//! It supports `SystemTime`, and the instants of jiff, chrono and time under the features of those
//! names, in the years 0000 to 9999. It also reads the type's serde representation.
//!
//! ```
//! use std::time::{Duration, SystemTime};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Event {
//!     #[serde(with = "dynojson::timestamp")]
//!     at: SystemTime,
//! }
//!
//! let event = Event { at: SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_500) };
//! assert_eq!(dynojson::to_string(&event)?, r#"{"at":{"S":"2023-11-14T22:13:20.500000000Z"}}"#);
//! # Ok::<(), dynojson::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serializer};

use super::calendar;
use super::instant::{self, Instant, NANOS_PER_SECOND};
use super::nested::{Decode, Encode, Leaf, LeafResult, decode_leaf};
use crate::de::content::Content;
use crate::error::Error;

#[doc(hidden)]
#[derive(Debug)]
pub struct Timestamp;

super::define_with_functions!(Timestamp, "dynojson::timestamp");

impl<T: Instant> Encode<Timestamp, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (seconds, nanos) = instant::to_unix_time(self).map_err(Error::into_ser::<S::Error>)?;
        serializer.serialize_str(calendar::format_time(seconds, nanos, calendar::FRACTION_DIGITS).as_str())
    }
}

impl<'de, T: Instant + Deserialize<'de>> Decode<'de, Timestamp, Leaf> for T {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        decode_leaf(deserializer, |content| {
            if let Content::S(text) = &content
                && let Some((seconds, nanos)) = calendar::parse_timestamp(text)
            {
                let total_nanos = i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos);
                return LeafResult::Decoded(instant::from_unix_nanos(total_nanos));
            }
            LeafResult::Unrecognized(content)
        })
    }
}
