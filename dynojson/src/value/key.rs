//! DynamoDB's rules for the value of a key attribute.

use std::fmt;

use super::Value;
#[cfg(any(feature = "aws-sdk", feature = "cli"))]
use super::limits::{PARTITION_KEY_BYTES, SORT_KEY_BYTES};
use crate::error::{Error, ErrorKind, Result};

/// The part of a primary key that an attribute is.
#[cfg(any(feature = "aws-sdk", feature = "cli"))]
#[derive(Clone, Copy)]
pub(crate) enum KeyRole {
    Partition,
    Sort,
}

#[cfg(any(feature = "aws-sdk", feature = "cli"))]
impl KeyRole {
    /// Validates the type and length of `value` for this role. The error's path is `attribute_name`.
    pub(crate) fn check_attribute(self, attribute_name: &str, value: &Value) -> Result<()> {
        let max_bytes = match self {
            KeyRole::Partition => PARTITION_KEY_BYTES,
            KeyRole::Sort => SORT_KEY_BYTES,
        };
        check_key_value(value, max_bytes).map_err(|error| error.within(attribute_name))
    }
}

#[cfg(any(feature = "aws-sdk", feature = "cli"))]
impl fmt::Display for KeyRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            KeyRole::Partition => "partition key",
            KeyRole::Sort => "sort key",
        })
    }
}

/// Checks that `value` is a number, or a string or binary of 1 to `max_bytes` bytes.
pub(crate) fn check_key_value(value: &Value, max_bytes: usize) -> Result<()> {
    match value {
        Value::S(text) => check_key_length(text.len(), max_bytes),
        Value::B(bytes) => check_key_length(bytes.len(), max_bytes),
        Value::N(_) => Ok(()),
        other => Err(create_key_type_error(other.tag())),
    }
}

/// Checks that `len`, the length of a string or binary key, is from 1 to `max_bytes`.
#[inline]
pub(crate) fn check_key_length(len: usize, max_bytes: usize) -> Result<()> {
    if (1..=max_bytes).contains(&len) { Ok(()) } else { Err(create_key_length_error(len, max_bytes)) }
}

#[cold]
fn create_key_length_error(len: usize, max_bytes: usize) -> Error {
    Error::new(ErrorKind::Key, format_args!("key length must be 1 to {max_bytes} bytes, found {len}"))
}

/// Returns the error for a key of `found_type`, which is not a string, number or binary.
#[cold]
pub(crate) fn create_key_type_error(found_type: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Key, format_args!("a key must be S, N or B, found {found_type}"))
}
