//! The encodings of a field, for `#[dyno(…)]` and for `#[serde(with = "…")]`.

pub mod binary;
pub(crate) mod calendar;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod compression;
mod epoch;
pub mod epoch_millis;
pub(crate) mod instant;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod nested;
pub mod number;
pub mod set;
pub(crate) mod stored_set;
pub mod timestamp;
pub mod ttl;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod utc_time;

/// Defines the `serialize` and `deserialize` functions of a `#[serde(with)]` module for `$encoding`.
macro_rules! define_with_functions {
    ($encoding:ty, $module_path:literal) => {
        /// Writes `value` in this encoding for DynamoDB, and with its own `Serialize` for any other format.
        pub fn serialize<T, Nesting, S>(value: &T, serializer: S) -> Result<S::Ok, S::Error>
        where
            T: crate::encoding::nested::Encode<$encoding, Nesting> + serde::Serialize,
            S: serde::Serializer,
        {
            crate::interop::format_detection::check_serializer(&serializer, $module_path)?;
            if crate::error::is_dynojson_error::<S::Error>() {
                value.encode(serializer)
            } else {
                value.serialize(serializer)
            }
        }

        /// Reads this encoding or the type's serde representation from DynamoDB. For any other format it
        /// calls the type's own `Deserialize`.
        pub fn deserialize<'de, T, Nesting, D>(deserializer: D) -> Result<T, D::Error>
        where
            T: crate::encoding::nested::Decode<'de, $encoding, Nesting> + serde::Deserialize<'de>,
            D: serde::Deserializer<'de>,
        {
            crate::interop::format_detection::check_deserializer(&deserializer, $module_path)?;
            if crate::error::is_dynojson_error::<D::Error>() {
                T::decode(deserializer)
            } else {
                T::deserialize(deserializer)
            }
        }
    };
}

use define_with_functions;
