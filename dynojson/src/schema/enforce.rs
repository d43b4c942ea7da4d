//! Enforces a field's `max_len` and `max_items` during serialization, which guarantees `SIZE.max`.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::{Field, FieldConstraints, Shape};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::literal::Numeric;
use crate::ser::key::with_name;
use crate::ser::restricted::{RestrictedSerializer, ValueHandler};
use crate::value::tag::Tag;

/// Serializes the value, or fails with `ErrorKind::Bound` if it exceeds a bound of the field.
#[derive(Debug)]
pub struct Bounded<T>(pub T, pub &'static Field);

impl<T: Serialize> Serialize for Bounded<T> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Bounded(value, field) = self;
        check_bounds(value, field.shape, field.constraints).map_err(Error::into_ser::<S::Error>)?;
        value.serialize(serializer)
    }
}

#[inline(always)]
fn check_bounds<T: Serialize + ?Sized>(
    value: &T,
    mut shape: Shape,
    mut constraints: FieldConstraints,
) -> Result<()> {
    // `RestrictedSerializer` unwraps `Some`, so the shape must be unwrapped to match.
    while let Shape::Option(inner) = constraints.get_stored_shape(shape) {
        shape = *inner;
        constraints = constraints.enter_option();
    }
    let shape = constraints.get_stored_shape(shape);
    let checker = BoundsChecker { shape, constraints, element_count: 0 };
    match shape {
        Shape::Fixed(..) | Shape::Byte | Shape::Derived(_) | Shape::DepthExceeded => Ok(()),
        Shape::Foreign | Shape::VariableLength(_) | Shape::Parameter(_) if constraints.max_len.is_none() => {
            Ok(())
        }
        // A generic value need not be a scalar, so a type error is ignored.
        Shape::Parameter(_) => match value.serialize(RestrictedSerializer(checker)) {
            Err(error) if error.kind() == ErrorKind::Bound => Err(error),
            _ => Ok(()),
        },
        _ => value.serialize(RestrictedSerializer(checker)),
    }
}

#[inline(always)]
fn check_limit(actual: usize, unit: &str, limit: Option<usize>, attribute: &str) -> Result<()> {
    match limit {
        Some(limit) if actual > limit => Err(create_limit_error(actual, unit, limit, attribute)),
        _ => Ok(()),
    }
}

#[cold]
fn create_limit_error(actual: usize, unit: &str, limit: usize, attribute: &str) -> Error {
    Error::new(ErrorKind::Bound, format_args!("length of {actual} {unit} exceeds `{attribute} = {limit}`"))
}

/// Receives one value from its `Serialize` implementation, and checks its length.
struct BoundsChecker {
    shape: Shape,
    constraints: FieldConstraints,
    /// The number of elements received so far, if the value is a collection.
    element_count: usize,
}

impl BoundsChecker {
    #[inline(always)]
    fn check_max_len(&self, byte_count: usize) -> Result<()> {
        check_limit(byte_count, "bytes", self.constraints.max_len, "max_len")
    }

    #[inline(always)]
    fn check_max_items(&self) -> Result<()> {
        check_limit(self.element_count, "elements", self.constraints.max_items, "max_items")
    }
}

impl ValueHandler for BoundsChecker {
    type Ok = ();
    type Sequence = BoundsChecker;
    type Map = BoundsChecker;

    fn create_type_error(self, found: &'static str) -> Error {
        Error::mismatch("S, N or B, because `max_len` is set on a foreign type or a `with` adapter", found)
    }

    #[inline(always)]
    fn handle_string(self, text: &str) -> Result<()> {
        self.check_max_len(text.len())
    }

    fn handle_number(self, number: impl Numeric) -> Result<()> {
        self.check_max_len(number.to_number()?.size())
    }

    fn handle_bytes(self, bytes: &[u8]) -> Result<()> {
        self.check_max_len(bytes.len())
    }

    #[inline(always)]
    fn handle_null(self) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn handle_sequence(self, _len: Option<usize>) -> Result<BoundsChecker> {
        match self.shape {
            Shape::List(_) | Shape::Array(..) | Shape::Tuple(_) | Shape::VariableLength(Tag::B) => Ok(self),
            _ => Err(self.create_type_error("a sequence")),
        }
    }

    fn handle_map(self) -> Result<BoundsChecker> {
        if matches!(self.shape, Shape::Map(..)) { Ok(self) } else { Err(self.create_type_error("a map")) }
    }
}

impl SerializeSeq for BoundsChecker {
    type Ok = ();
    type Error = Error;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let index = self.element_count;
        self.element_count += 1;
        let shape = match self.shape {
            Shape::List(element) | Shape::Array(element, _) => *element,
            Shape::Tuple(elements) => elements.get(index).copied().unwrap_or(Shape::Foreign),
            _ => return Ok(()),
        };
        check_bounds(value, shape, self.constraints.enter_collection())
            .map_err(|error| error.within_index(index))
    }

    #[inline(always)]
    fn end(self) -> Result<()> {
        match self.shape {
            Shape::List(_) => self.check_max_items(),
            // A binary set member is serialized as a sequence of bytes.
            Shape::VariableLength(_) => self.check_max_len(self.element_count),
            _ => Ok(()),
        }
    }
}

impl SerializeMap for BoundsChecker {
    type Ok = ();
    type Error = Error;

    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<()> {
        self.element_count += 1;
        with_name(key, |name| self.check_max_len(name.len()).map_err(|error| error.within(name)))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let Shape::Map(_, shape) = self.shape else { return Ok(()) };
        check_bounds(value, *shape, self.constraints.enter_collection())
    }

    fn serialize_entry<K: Serialize + ?Sized, T: Serialize + ?Sized>(
        &mut self,
        key: &K,
        value: &T,
    ) -> Result<()> {
        self.serialize_key(key)?;
        self.serialize_value(value).or_else(|error| with_name(key, |name| Err(error.within(name))))
    }

    fn end(self) -> Result<()> {
        self.check_max_items()
    }
}
