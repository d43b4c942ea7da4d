//! The attribute `compress`, which wraps whatever value a field would otherwise store.

#[allow(dead_code, reason = "some functions serve only the command line")]
#[cfg_attr(not(feature = "zstd"), path = "disabled.rs")]
pub(crate) mod frame;

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::frame::{Dictionary, compress_value, expand_frame, get_dictionary_id, is_frame};
use crate::de::DeserializerState;
use crate::de::content::Content;
use crate::de::tree::TreeSource;
use crate::de::value_deserializer::ValueDeserializer;
use crate::error::{Error, ErrorKind, Result};
use crate::ser::encoder::Encoder;
use crate::ser::tree::TreeSink;
use crate::value::Value;
use crate::value::limits::EXPANDED_BYTES;

/// The number of enclosing `compress` fields from which a write no longer compresses.
const MAX_WRITTEN_NESTING: usize = 4;

/// The number of enclosing frames from which a read fails. It bounds the stack for a recursive type.
const MAX_READ_NESTING: usize = 8;

thread_local! {
    /// The number of compressed values that enclose the current one.
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

/// Increments `NESTING` until it is dropped.
pub(crate) struct NestingGuard(());

impl NestingGuard {
    pub fn enter() -> NestingGuard {
        NESTING.set(NESTING.get() + 1);
        NestingGuard(())
    }
}

impl Drop for NestingGuard {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}

/// The settings of a field that has `compress` or `accept(compress)`.
#[derive(Debug)]
pub struct Compression {
    /// Whether a write compresses. A read always expands.
    pub is_written: bool,
    /// Whether a write uses the first of `dictionaries`.
    pub writes_dictionary: bool,
    pub dictionaries: &'static [Dictionary],
}

/// Returns the contents of `stored` if it is a compressed value.
fn as_frame(stored: &Value) -> Option<&[u8]> {
    if let Value::B(bytes) = stored { is_frame(bytes).then_some(bytes) } else { None }
}

impl Compression {
    fn get_written_dictionary(&self) -> Option<&Dictionary> {
        self.dictionaries.first().filter(|_| self.writes_dictionary)
    }

    /// Returns what the field stores for the uncompressed `value`.
    pub(crate) fn compress(&self, value: Value) -> Result<Value> {
        // A binary that starts with the marker is always wrapped, because a read would expand it.
        let is_enabled = self.is_written && NESTING.get() < MAX_WRITTEN_NESTING;
        if !is_enabled && as_frame(&value).is_none() {
            return Ok(value);
        }
        Ok(compress_value(&value, self.get_written_dictionary())?.map_or(value, Value::B))
    }

    /// Returns the value in `stored`, which may be uncompressed.
    pub(crate) fn expand(&self, stored: Value) -> Result<Value> {
        match as_frame(&stored) {
            Some(_) if NESTING.get() >= MAX_READ_NESTING => {
                let message = format_args!("compressed values nest more than {MAX_READ_NESTING} deep");
                Err(Error::new(ErrorKind::TooDeep, message))
            }
            Some(frame) => expand_frame(frame, self.dictionaries),
            None => Ok(stored),
        }
    }

    /// Whether `stored` is a frame that a write could have produced, so that a backfill keeps it.
    pub(crate) fn is_current_frame(&self, stored: &Value) -> bool {
        let written_id = self.get_written_dictionary().map(Dictionary::get_id);
        self.is_written && as_frame(stored).is_some_and(|frame| get_dictionary_id(frame) == written_id)
    }

    /// Calls `deserialize` on the expanded value in `deserializer`.
    pub fn read<'de, T, D: Deserializer<'de>>(
        &self,
        deserializer: D,
        deserialize: impl FnOnce(ValueDeserializer<'_, TreeSource<'de, Value>>) -> Result<T>,
    ) -> Result<T, D::Error> {
        let stored = match Content::deserialize(deserializer)? {
            Content::B(bytes) => Value::B(bytes.into_owned()),
            content => content.to_value(),
        };
        let is_compressed = as_frame(&stored).is_some();
        let value = self.expand(stored).map_err(Error::into_de::<D::Error>)?;
        let _nesting = is_compressed.then(NestingGuard::enter);
        DeserializerState::new(TreeSource::from_value(value))
            .read_with(1, deserialize)
            .map_err(Error::into_de)
    }

    /// Converts `value` to its uncompressed `Value`, which may exceed the size of an item.
    pub(crate) fn encode_uncompressed(&self, value: &impl Serialize) -> Result<Value> {
        let _nesting = self.is_written.then(NestingGuard::enter);
        let mut encoder = Encoder::new(TreeSink::default(), EXPANDED_BYTES);
        encoder.encode_value(value).map_err(|error| match error.kind() {
            ErrorKind::TooLarge => {
                let message = format_args!(
                    "the value exceeds the limit of {EXPANDED_BYTES} bytes before compression; split it over \
                     several items"
                );
                Error::new(ErrorKind::TooLarge, message).with_path_of(&error)
            }
            _ => error,
        })?;
        encoder.sink.finish().ok_or_else(|| Error::mismatch("a value", "nothing"))
    }
}

/// Serializes a value as a field with this `Compression` stores it.
#[derive(Debug)]
pub struct Compressed<T>(pub T, pub &'static Compression);

impl<T: Serialize> Serialize for Compressed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Compressed(value, compression) = self;
        let stored = compression.encode_uncompressed(value).and_then(|value| compression.compress(value));
        stored.map_err(Error::into_ser::<S::Error>)?.serialize(serializer)
    }
}
