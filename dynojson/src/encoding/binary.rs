//! Stores bytes as `B`, rather than as a list of numbers.
//!
//! ```
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Photo {
//!     #[serde(with = "dynojson::binary")]
//!     thumbnail: Vec<u8>,
//! }
//!
//! let text = dynojson::to_string(&Photo { thumbnail: b"hi".to_vec() })?;
//! assert_eq!(text, r#"{"thumbnail":{"B":"aGk="}}"#);
//! # Ok::<(), dynojson::Error>(())
//! ```

use std::any::type_name;

use serde::{Deserialize, Deserializer, Serializer};

use super::nested::{Decode, Encode, Leaf, LeafResult, decode_leaf};
use crate::de::content::Content;
use crate::error::Error;

#[doc(hidden)]
#[derive(Debug)]
pub struct Binary;

super::define_with_functions!(Binary, "dynojson::binary");

impl<T: AsRef<[u8]>> Encode<Binary, Leaf> for T {
    #[inline]
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.as_ref())
    }
}

impl<'de, T: AsRef<[u8]> + TryFrom<Vec<u8>> + Deserialize<'de>> Decode<'de, Binary, Leaf> for T {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        decode_leaf(deserializer, |content| {
            let Content::B(bytes) = content else { return LeafResult::Unrecognized(content) };
            let len = bytes.len();
            let create_error = |_| {
                Error::mismatch(type_name::<T>(), format_args!("{len} bytes that cannot be converted to it"))
            };
            LeafResult::Decoded(bytes.into_owned().try_into().map_err(create_error))
        })
    }
}

/// Selects the implementation for a borrowed slice, which would overlap with the one for `Leaf`.
#[doc(hidden)]
#[derive(Debug)]
pub struct BorrowedLeaf;

/// Bytes can be borrowed only from an `&Item`, because JSON text contains them as base64.
impl<'de: 'a, 'a> Decode<'de, Binary, BorrowedLeaf> for &'a [u8] {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer)
    }
}
