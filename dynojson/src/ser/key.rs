//! Converts map keys to attribute names.

use serde::ser::{Impossible, Serialize};

use super::restricted::{RestrictedSerializer, ValueHandler};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::integer::Integer;
use crate::numeric::literal::Numeric;

/// Calls `callback` with the attribute name that `key` is stored under.
#[inline]
pub fn with_name<T: Serialize + ?Sized, R>(key: &T, callback: impl FnOnce(&str) -> Result<R>) -> Result<R> {
    key.serialize(RestrictedSerializer(KeyHandler(callback)))
}

struct KeyHandler<F>(F);

impl<R, F: FnOnce(&str) -> Result<R>> ValueHandler for KeyHandler<F> {
    type Ok = R;
    type Sequence = Impossible<R, Error>;
    type Map = Impossible<Self::Ok, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        Error::mismatch("a string, number, boolean or unit variant as a map key", found)
            .with_kind(ErrorKind::Name)
    }

    #[inline]
    fn handle_string(self, text: &str) -> Result<R> {
        (self.0)(text)
    }

    fn handle_number(self, number: impl Numeric) -> Result<R> {
        number.format_normalized(|text, _| self.handle_string(text))
    }

    // The 38-digit limit of numbers does not apply to a name.
    fn handle_integer(self, integer: impl Numeric + Integer) -> Result<R> {
        integer.with_digits(|digits| self.handle_string(digits))
    }

    fn handle_boolean(self, value: bool) -> Result<R> {
        self.handle_string(if value { "true" } else { "false" })
    }
}
