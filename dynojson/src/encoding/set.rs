//! Stores a collection as `SS`, `NS` or `BS`, by the type of its members.
//!
//! DynamoDB has no empty set, so writing one is an error. `#[dyno(set)]` omits it instead;
//! with serde's derive, two more attributes do that:
//!
//! ```
//! use std::collections::BTreeSet;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Post {
//!     #[serde(with = "dynojson::set", default, skip_serializing_if = "BTreeSet::is_empty")]
//!     likes: BTreeSet<u32>,
//! }
//!
//! assert_eq!(dynojson::to_string(&Post { likes: [7, 9].into() })?, r#"{"likes":{"NS":["7","9"]}}"#);
//! assert_eq!(dynojson::to_string(&Post { likes: [].into() })?, "{}");
//! # Ok::<(), dynojson::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::is_dynojson_error;
use crate::interop::format_detection::check_serializer;
use crate::interop::marker;

/// Writes `collection` as a set for DynamoDB, and with its own `Serialize` for any other format.
#[inline]
pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
    collection: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    check_serializer(&serializer, "dynojson::set")?;
    if is_dynojson_error::<S::Error>() {
        serializer.serialize_newtype_struct(marker::SET, collection)
    } else {
        collection.serialize(serializer)
    }
}

/// Reads a collection from a set or a list.
#[inline]
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(deserializer)
}
