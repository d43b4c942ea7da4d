//! Conversions to and from plain JSON.

use crate::de::lossless::read_plain_json;
use crate::error::{Error, ErrorKind, Result};
use crate::value::Value;
use crate::value::item::Item;

macro_rules! impl_plain_json_conversions {
    ($type:ident, $depth:literal, $convert:path) => {
        impl $type {
            /// Reads plain JSON, preserving every digit. Arrays become lists.
            pub fn from_plain_json(text: &str) -> Result<$type> {
                read_plain_json(text, $depth)
            }

            /// Writes plain JSON, preserving every digit. Sets become arrays, and binary becomes base64.
            pub fn to_plain_json(&self) -> String {
                // Names are strings and the output is in memory, so serialization cannot fail.
                serde_json::to_string(self).unwrap_or_default()
            }
        }

        /// Fails on a value that DynamoDB would reject.
        impl TryFrom<serde_json::Value> for $type {
            type Error = Error;

            fn try_from(json: serde_json::Value) -> Result<$type> {
                $convert(&json)
            }
        }

        /// Fails on a number that `serde_json::Value` would round.
        impl TryFrom<$type> for serde_json::Value {
            type Error = Error;

            fn try_from(value: $type) -> Result<serde_json::Value> {
                serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::Number, error))
            }
        }
    };
}

impl_plain_json_conversions!(Item, 0, crate::ser::to_item);
impl_plain_json_conversions!(Value, 1, crate::ser::to_value);
