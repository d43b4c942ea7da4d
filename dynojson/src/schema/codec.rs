//! Converts one field's value to and from its stored form, independently of any item.

use serde::{Deserialize, Serialize};

use super::enforce::Bounded;
use super::{Absence, Field, SetRole};
use crate::de::DeserializerState;
use crate::de::tree::TreeSource;
use crate::de::value_deserializer::ValueDeserializer;
use crate::encoding::stored_set::{AsSet, is_empty_collection};
use crate::error::{Error, ErrorKind, Result};
use crate::ser::encoder::Encoder;
use crate::ser::to_value;
use crate::ser::tree::TreeSink;
use crate::ser::value_serializer::ValueSerializer;
use crate::value::Value;
use crate::value::limits::EXPANDED_BYTES;

/// Why a value is encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// To store it. The field's bounds and scale apply.
    Write,
    /// To compare it with stored values. No bound or compression applies, and a time keeps its fraction.
    Compare,
}

/// Encodes a value as its field does. `Ok(None)` means that the attribute is omitted.
pub type Encode<T> = fn(&T, Purpose) -> Result<Option<Value>>;

type EncodeField<T> = fn(&T, &'static Field, Purpose) -> Result<Option<Value>>;

/// The functions that the derive generates for a field of type `T`.
#[derive(Debug)]
pub struct Codec<T> {
    pub(crate) store: EncodeField<T>,
    decode: Option<fn(Value) -> Result<T>>,
    default: Option<fn() -> T>,
    pub(crate) skip_if: Option<fn(&T) -> bool>,
    /// Returns `None` of the field's type, if that is an option under an adapter.
    create_none: fn() -> Option<T>,
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}

impl<T> Codec<T> {
    pub fn new(store: EncodeField<T>) -> Self {
        Codec { store, decode: None, default: None, skip_if: None, create_none: || None }
    }

    pub fn with_decoder(self, decode: fn(Value) -> Result<T>) -> Self {
        Codec { decode: Some(decode), ..self }
    }

    pub fn with_default(self, default: fn() -> T) -> Self {
        Codec { default: Some(default), ..self }
    }

    pub fn with_skip_if(self, skip_if: fn(&T) -> bool) -> Self {
        Codec { skip_if: Some(skip_if), ..self }
    }

    pub fn with_none(self, create_none: fn() -> Option<T>) -> Self {
        Codec { create_none, ..self }
    }

    /// Reads `stored`, where `None` is an absent attribute, and encodes the result in the current form.
    pub fn recode(
        &self,
        stored: Option<Value>,
        field: &'static Field,
        purpose: Purpose,
    ) -> Result<Option<Value>> {
        let value = match (stored, self.default) {
            (Some(stored), _) => self.decode.ok_or_else(create_undecodable_error)?(stored)?,
            (None, Some(default)) => default(),
            (None, None) if field.is_required() || field.absence == Absence::Default => {
                return Err(serde::de::Error::missing_field(field.names.get_stored_name()));
            }
            (None, None) => return self.encode_none(field),
        };
        (self.store)(&value, field, purpose)
    }

    /// Returns what a read of the whole item gives `field` for `stored`, where `None` is an absent attribute.
    pub(crate) fn decode_attribute(&self, stored: Option<Value>, field: &Field) -> Result<T> {
        let message = "a view cannot read a field that is generic or that its entity does not read";
        let decode = self.decode.ok_or_else(|| Error::new(ErrorKind::Type, message))?;
        let is_set = matches!(field.constraints.set, SetRole::Collection);
        let reads_set = is_set || field.forms.accepts_set;
        let name = field.names.get_stored_name();
        match (stored, self.default) {
            (Some(Value::Null), _) if reads_set => {}
            (Some(stored), _) => return decode(stored).map_err(|error| error.within(name)),
            (None, _) if is_set && field.omits_empty => {}
            (None, Some(default)) => return Ok(default()),
            (None, None) if field.is_required() => return Err(serde::de::Error::missing_field(name)),
            (None, None) => {}
        }
        match (self.create_none)() {
            Some(none) => Ok(none),
            None => decode(Value::Null)
                .or_else(|_| decode(Value::L(Vec::new())))
                .map_err(|error| error.within(name)),
        }
    }

    /// Returns what the field's adapter writes for `None`, if there is an adapter.
    pub(crate) fn encode_none(&self, field: &'static Field) -> Result<Option<Value>> {
        match (self.create_none)() {
            Some(none) => (self.store)(&none, field, Purpose::Compare),
            None => Ok(None),
        }
    }

    /// Returns the stored form of `#[serde(default)]`, if the field has one and it is not omitted.
    pub fn encode_default(&self, field: &'static Field) -> Result<Option<Value>> {
        match self.default {
            Some(default) => (self.store)(&default(), field, Purpose::Compare),
            // A release that writes the field as a set omits it when it is empty.
            None if field.forms.accepts_set && !field.shape.is_option() => Ok(Some(Value::L(Vec::new()))),
            None => Ok(None),
        }
    }
}

fn create_undecodable_error() -> Error {
    let message = "the stored value may have a legacy representation, and a generic or write-only field cannot \
                   be converted to compare it; run the item's backfill, or mark the field `#[dyno(migrated)]`";
    Error::new(ErrorKind::Expression, message)
}

/// Returns what `field` stores for a `value` that already serializes in the field's encoding.
pub fn encode_field_value<T: Serialize>(
    value: &T,
    field: &'static Field,
    purpose: Purpose,
) -> Result<Option<Value>> {
    let is_set = matches!(field.constraints.set, SetRole::Collection);
    let has_bounds = field.constraints.max_len.is_some() || field.constraints.max_items.is_some();
    let is_bounded = has_bounds && purpose == Purpose::Write;
    let stored = match (is_set, is_bounded) {
        (true, _) if is_empty_collection(value) => Value::Null,
        (true, true) => encode_value(&Bounded(&AsSet(value), field), field, purpose)?,
        (true, false) => encode_value(&AsSet(value), field, purpose)?,
        (false, true) => encode_value(&Bounded(value, field), field, purpose)?,
        (false, false) => encode_value(value, field, purpose)?,
    };
    if field.omits_empty && stored == Value::Null {
        return Ok(None);
    }
    Ok(Some(stored))
}

fn encode_value(value: &impl Serialize, field: &Field, purpose: Purpose) -> Result<Value> {
    let Some(compression) = field.get_compression() else { return to_value(value) };
    let uncompressed = compression.encode_uncompressed(value)?;
    if purpose == Purpose::Write { compression.compress(uncompressed) } else { Ok(uncompressed) }
}

/// Calls `serialize`, which wraps a user's adapter, and returns the value that it writes.
pub fn serialize_to_value_with(
    serialize: impl FnOnce(ValueSerializer<'_, TreeSink<Value>, false>) -> Result<()>,
) -> Result<Value> {
    // The field may compress the value. Otherwise `encode_field_value` enforces the limit of an item.
    let mut encoder = Encoder::new(TreeSink::default(), EXPANDED_BYTES);
    serialize(encoder.begin_attribute())?;
    encoder.sink.finish().ok_or_else(|| Error::mismatch("a value", "nothing"))
}

/// Calls `deserialize` with a deserializer over `value`.
pub fn deserialize_value_with<T>(
    value: Value,
    deserialize: impl FnOnce(ValueDeserializer<'_, TreeSource<'static, Value>>) -> Result<T>,
) -> Result<T> {
    DeserializerState::new(TreeSource::from_value(value)).read_with(1, deserialize)
}

/// Reads `value` with the type's own `Deserialize`.
pub fn deserialize_value<T: Deserialize<'static>>(value: Value) -> Result<T> {
    crate::from_value(value)
}
