//! Finds the schema of a type that is only known to implement serde's traits.
//!
//! Calls on a table accept any serde type, so they have no `Dyno` bound. They run the type's
//! implementation on a probe instead. Generated code recognises the probe and reports its schema, and
//! any other implementation fails at its first call.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde::ser::{Impossible, Serialize};

use super::entity::{Described, Schema};
use crate::error::{Error, ErrorKind};
use crate::interop::is_same_type;
use crate::ser::restricted::{RestrictedSerializer, ValueHandler};
use crate::value::limits::DEPTH;

thread_local! {
    static REPORTED_SCHEMA: Cell<Option<Schema>> = const { Cell::new(None) };
}

/// Records the schema of `T` if `Format` is a probe. For any other format it compiles to nothing.
#[inline(always)]
pub fn report_schema<T: Described + ?Sized, Format>() {
    if is_same_type::<Format, ReadProbe>() || is_same_type::<Format, RestrictedSerializer<WriteProbe>>() {
        // The outermost type reports first, and takes precedence.
        REPORTED_SCHEMA.set(REPORTED_SCHEMA.get().or(Some(T::SCHEMA)));
    }
}

/// What a type reads from an item.
#[derive(Clone, Copy)]
pub enum ReadTarget {
    Derived(Schema),
    /// A struct with serde's derive, and the names and aliases of its fields.
    Struct(#[cfg_attr(not(feature = "aws-sdk"), expect(dead_code))] &'static [&'static str]),
    /// A map, or a type that cannot be inspected.
    Unknown,
}

impl ReadTarget {
    pub fn of<T: DeserializeOwned>() -> ReadTarget {
        let result = T::deserialize(ReadProbe { depth: 0 });
        match (REPORTED_SCHEMA.take(), result) {
            (Some(schema), _) => ReadTarget::Derived(schema),
            (None, Err(ProbeError { field_names: Some(names) })) => ReadTarget::Struct(names),
            (None, _) => ReadTarget::Unknown,
        }
    }

    pub fn get_schema(self) -> Schema {
        if let ReadTarget::Derived(schema) = self { schema } else { Schema::UNKNOWN }
    }
}

/// Returns the schema of `value`, if it derives `Dyno` and has a tag or keys.
#[cfg_attr(not(feature = "aws-sdk"), expect(dead_code))]
pub fn find_written_schema(value: &impl Serialize) -> Schema {
    let _ = value.serialize(RestrictedSerializer(WriteProbe));
    REPORTED_SCHEMA.take().unwrap_or(Schema::UNKNOWN)
}

/// A serializer that rejects every value.
struct WriteProbe;

impl ValueHandler for WriteProbe {
    type Ok = ();
    type Sequence = Impossible<(), Error>;
    type Map = Impossible<(), Error>;

    fn create_type_error(self, _found: &'static str) -> Error {
        // Every put runs the probe and discards this error, so it has no message to format.
        Error::new(ErrorKind::Type, "")
    }
}

/// A deserializer that contains no data.
struct ReadProbe {
    /// The number of options and newtypes entered. It is limited, because a newtype can contain an option of itself.
    depth: usize,
}

/// The error that ends a read probe. It has `field_names` if the type requested a struct.
#[derive(Debug)]
struct ProbeError {
    field_names: Option<&'static [&'static str]>,
}

impl fmt::Display for ProbeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a probe contains no data")
    }
}

impl std::error::Error for ProbeError {}

impl de::Error for ProbeError {
    fn custom<T>(_message: T) -> ProbeError {
        ProbeError { field_names: None }
    }
}

impl ReadProbe {
    fn enter_wrapper(self) -> Result<ReadProbe, ProbeError> {
        if self.depth < DEPTH {
            Ok(ReadProbe { depth: self.depth + 1 })
        } else {
            Err(ProbeError { field_names: None })
        }
    }
}

impl<'de> Deserializer<'de> for ReadProbe {
    type Error = ProbeError;

    fn deserialize_any<V: Visitor<'de>>(self, _visitor: V) -> Result<V::Value, ProbeError> {
        Err(ProbeError { field_names: None })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
        visitor.visit_some(self.enter_wrapper()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ProbeError> {
        visitor.visit_newtype_struct(self.enter_wrapper()?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        _visitor: V,
    ) -> Result<V::Value, ProbeError> {
        Err(ProbeError { field_names: Some(fields) })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}
