//! Serializes a `#[dyno(set)]` field, and detects an empty one so that it can be omitted.

use serde::ser::{Impossible, Serialize, SerializeSeq, Serializer};

use crate::error::{Error, Result};
use crate::interop::marker;
use crate::ser::restricted::{RestrictedSerializer, ValueHandler};

/// Writes a collection as a set.
#[derive(Debug)]
pub struct AsSet<T>(pub T);

impl<T: Serialize> Serialize for AsSet<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(marker::SET, &self.0)
    }
}

/// Whether `collection` serializes as a sequence with no elements. It requires only `Serialize`, so it
/// supports any collection type.
#[inline]
pub fn is_empty_collection<T: Serialize + ?Sized>(collection: &T) -> bool {
    collection.serialize(RestrictedSerializer(EmptinessProbe { is_empty: true })).unwrap_or(false)
}

struct EmptinessProbe {
    is_empty: bool,
}

impl ValueHandler for EmptinessProbe {
    type Ok = bool;
    type Sequence = EmptinessProbe;
    type Map = Impossible<bool, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        Error::mismatch("a collection", found)
    }

    #[inline]
    fn handle_sequence(self, _len: Option<usize>) -> Result<EmptinessProbe> {
        Ok(self)
    }
}

impl SerializeSeq for EmptinessProbe {
    type Ok = bool;
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, _element: &T) -> Result<()> {
        self.is_empty = false;
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<bool> {
        Ok(self.is_empty)
    }
}
