//! Computes and validates key attributes while a whole item is serialized.

use serde::Serialize;
use serde::ser::Impossible;

use crate::error::{Error, Result};
use crate::numeric::literal::Numeric;
use crate::schema::keys::{KeyAttribute, create_key_error};
use crate::ser::restricted::{RestrictedSerializer, ValueHandler};
use crate::ser::top_level::KeyEntry;
use crate::value::Value;
use crate::value::key::{check_key_length, create_key_type_error};

/// Computes the entry of a key from its template or function. Returns `None` if a sparse index omits it.
pub fn compute_key_entry<const N: usize>(
    key: &KeyAttribute,
    parts: [Result<Option<Value>>; N],
) -> Option<KeyEntry> {
    // An invalid part is reported when its own field is serialized, so that the error has the field's path.
    let parts = parts.into_iter().collect::<Result<_>>().ok()?;
    key.build_value_without_error_path(parts).transpose().map(KeyEntry)
}

/// Validates a field that is itself a key. Returns an entry that fails the write if `value` is invalid.
#[inline]
pub fn check_key<T: Serialize + ?Sized>(
    value: &T,
    max_bytes: usize,
    may_be_absent: bool,
) -> Option<KeyEntry> {
    value
        .serialize(RestrictedSerializer(KeyValidator { max_bytes, may_be_absent }))
        .err()
        .map(|error| KeyEntry(Err(error)))
}

/// Returns an entry that fails the write of an index key that is `None` and has another default.
pub fn reject_omitted_key() -> KeyEntry {
    KeyEntry(Err(create_omitted_key_error()))
}

pub(crate) fn create_omitted_key_error() -> Error {
    create_key_error(
        "`None` is omitted from an index key, and would read back as the field's default; make the default `None`",
    )
}

/// Whether `value` serializes as `NULL`.
#[inline]
pub fn is_null<T: Serialize + ?Sized>(value: &T) -> bool {
    value
        .serialize(RestrictedSerializer(KeyValidator { max_bytes: usize::MAX, may_be_absent: true }))
        .is_ok_and(|state| state == KeyState::Null)
}

#[derive(PartialEq)]
enum KeyState {
    Null,
    Present,
}

/// Accepts the values that a key attribute can have.
struct KeyValidator {
    max_bytes: usize,
    may_be_absent: bool,
}

impl ValueHandler for KeyValidator {
    type Ok = KeyState;
    type Sequence = Impossible<KeyState, Error>;
    type Map = Impossible<KeyState, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        create_key_type_error(found)
    }

    #[inline]
    fn handle_string(self, text: &str) -> Result<KeyState> {
        check_key_length(text.len(), self.max_bytes).map(|()| KeyState::Present)
    }

    #[inline]
    fn handle_number(self, _number: impl Numeric) -> Result<KeyState> {
        Ok(KeyState::Present)
    }

    #[inline]
    fn handle_bytes(self, bytes: &[u8]) -> Result<KeyState> {
        check_key_length(bytes.len(), self.max_bytes).map(|()| KeyState::Present)
    }

    #[inline]
    fn handle_null(self) -> Result<KeyState> {
        if self.may_be_absent { Ok(KeyState::Null) } else { Err(self.create_type_error("NULL")) }
    }
}
