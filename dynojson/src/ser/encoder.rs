//! The state of one serialization, including enforcement of the item size limit.

use serde::Serialize;

use super::value_serializer::ValueSerializer;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::format_detection::ActiveFormat;
use crate::value::duplicates::Fingerprints;
use crate::value::sink::Sink;

/// Owns the sink, and tracks the billed size and the fingerprints for duplicate detection.
pub struct Encoder<K> {
    pub sink: K,
    pub(super) fingerprints: Fingerprints,
    limit: isize,
    /// `limit` minus the billed size so far. It is negative once the limit is exceeded.
    remaining_bytes: isize,
}

impl<K: Sink> Encoder<K> {
    #[inline]
    pub fn new(sink: K, limit: usize) -> Self {
        let limit = limit as isize;
        Encoder { sink, fingerprints: Fingerprints::default(), limit, remaining_bytes: limit }
    }

    /// Resets the state and returns the serializer for the top level of a new item.
    #[inline(always)]
    pub fn begin_item(&mut self) -> ValueSerializer<'_, K, true> {
        self.sink.begin_item();
        self.fingerprints.discard(0);
        self.remaining_bytes = self.limit;
        ValueSerializer { encoder: self, depth: 0 }
    }

    #[inline]
    pub fn encode_item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        let _active = ActiveFormat::enter();
        item.serialize(self.begin_item())
    }

    /// Serializes `value` as the value of one top-level attribute.
    pub fn encode_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let _active = ActiveFormat::enter();
        value.serialize(self.begin_attribute())
    }

    /// Returns the serializer for the value of one top-level attribute.
    pub fn begin_attribute(&mut self) -> ValueSerializer<'_, K, false> {
        ValueSerializer { encoder: self, depth: 1 }
    }

    /// Returns the billed size so far, in bytes.
    pub fn size(&self) -> usize {
        (self.limit - self.remaining_bytes) as usize
    }

    /// Adds `bytes` of overhead that precede a value. That value's `add_size_checked` checks the limit.
    #[inline(always)]
    pub(super) fn add_size_deferred(&mut self, bytes: usize) {
        self.remaining_bytes = self.remaining_bytes.wrapping_sub_unsigned(bytes);
    }

    /// Adds `bytes` and checks the limit. The check also terminates an infinite iterator.
    #[inline(always)]
    pub(super) fn add_size_checked(&mut self, bytes: usize) -> Result<()> {
        self.add_size_deferred(bytes);
        self.check_remaining_bytes(0)
    }

    /// Returns an error if adding `bytes` would exceed the limit.
    #[inline(always)]
    pub(super) fn check_remaining_bytes(&self, bytes: usize) -> Result<()> {
        let remaining_bytes = self.remaining_bytes.wrapping_sub_unsigned(bytes);
        if remaining_bytes >= 0 { Ok(()) } else { Err(create_size_error(self.limit, remaining_bytes)) }
    }
}

#[cold]
fn create_size_error(limit: isize, remaining_bytes: isize) -> Error {
    let size = limit.abs_diff(remaining_bytes);
    let message = format_args!(
        "item size reaches {size} bytes at this attribute, exceeding DynamoDB's limit of {limit}; \
         compress the value, or split it over several items"
    );
    Error::new(ErrorKind::TooLarge, message)
}
