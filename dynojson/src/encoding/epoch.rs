//! Converts an instant to and from a number of units since 1970, where a unit is 10^`unit_exponent` nanoseconds.

use serde::{Deserialize, Deserializer, Serializer};

use super::instant::{self, Instant, NANOS_PER_SECOND};
use super::nested::{LeafResult, decode_leaf};
use crate::de::content::Content;
use crate::error::Error;
use crate::interop::marker;

/// Writes the number of units with its fraction.
pub fn encode_exact_epoch<S: Serializer>(
    instant: &impl Instant,
    unit_exponent: i16,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (seconds, nanos) = instant::to_unix_time(instant).map_err(Error::into_ser::<S::Error>)?;
    let nanos = i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos);
    serializer.serialize_newtype_struct(marker::NUMBER, &format_args!("{nanos}e-{unit_exponent}"))
}

/// Reads a number of units, or the serde form of `T`.
#[inline]
pub fn decode_epoch<'de, T: Instant + Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    unit_exponent: i16,
) -> Result<T, D::Error> {
    decode_leaf(deserializer, |content| {
        let Content::N(units) = content else { return LeafResult::Unrecognized(content) };
        // Other programs store fractional units, which DynamoDB accepts.
        let result = match units.multiply_by_power_of_ten(unit_exponent).and_then(crate::Number::to_integer) {
            Some(nanos) => instant::from_unix_nanos(nanos),
            None => Err(units.create_conversion_error("a time in nanoseconds")),
        };
        LeafResult::Decoded(result)
    })
}
