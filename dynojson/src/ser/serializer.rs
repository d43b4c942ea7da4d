//! The public serializer.

use std::fmt;

use serde::ser::{self, Serialize};

use super::encoder::Encoder;
use super::value_serializer::ValueSerializer;
use crate::error::{Error, Result};
use crate::interop::format_detection::FormatHandle;
use crate::json::writer::Writer;
use crate::value::limits::ITEM_BYTES;

/// Appends items to a buffer as DynamoDB JSON, for tools that drive a serializer themselves.
///
/// An item is appended completely or not at all.
///
/// ```
/// use serde::Serialize;
///
/// let mut buffer = Vec::new();
/// std::collections::BTreeMap::from([("on", true)]).serialize(&mut dynojson::Serializer::new(&mut buffer))?;
/// assert_eq!(buffer, br#"{"on":{"BOOL":true}}"#);
/// # Ok::<(), dynojson::Error>(())
/// ```
pub struct Serializer<'b> {
    encoder: Encoder<Writer<'b>>,
    _handle: FormatHandle,
}

impl<'b> Serializer<'b> {
    /// Creates a serializer that appends to `buffer`.
    pub fn new(buffer: &'b mut Vec<u8>) -> Self {
        Serializer {
            encoder: Encoder::new(Writer::new(buffer), ITEM_BYTES),
            _handle: FormatHandle::acquire(),
        }
    }
}

impl fmt::Debug for Serializer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Serializer").finish_non_exhaustive()
    }
}

macro_rules! forward_to_item_serializer {
    ($($method:ident $(<$generic:ident>)? ($($argument:ident: $type:ty),*) -> $output:ident;)*) => {$(
        #[inline]
        fn $method$(<$generic: Serialize + ?Sized>)?(self, $($argument: $type),*) -> Result<Self::$output> {
            self.encoder.begin_item().$method($($argument),*)
        }
    )*};
}

macro_rules! forward_associated_types {
    ($($name:ident)*) => {$(
        type $name = <ValueSerializer<'a, Writer<'b>, true> as ser::Serializer>::$name;
    )*};
}

type Name = &'static str;

impl<'a, 'b> ser::Serializer for &'a mut Serializer<'b> {
    type Ok = ();
    type Error = Error;

    forward_associated_types! {
        SerializeSeq SerializeTuple SerializeTupleStruct SerializeTupleVariant
        SerializeMap SerializeStruct SerializeStructVariant
    }

    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    forward_to_item_serializer! {
        serialize_bool(value: bool) -> Ok;
        serialize_i8(value: i8) -> Ok;
        serialize_i16(value: i16) -> Ok;
        serialize_i32(value: i32) -> Ok;
        serialize_i64(value: i64) -> Ok;
        serialize_i128(value: i128) -> Ok;
        serialize_u8(value: u8) -> Ok;
        serialize_u16(value: u16) -> Ok;
        serialize_u32(value: u32) -> Ok;
        serialize_u64(value: u64) -> Ok;
        serialize_u128(value: u128) -> Ok;
        serialize_f32(value: f32) -> Ok;
        serialize_f64(value: f64) -> Ok;
        serialize_char(value: char) -> Ok;
        serialize_str(value: &str) -> Ok;
        serialize_bytes(value: &[u8]) -> Ok;
        serialize_none() -> Ok;
        serialize_some<T>(value: &T) -> Ok;
        serialize_unit() -> Ok;
        serialize_unit_struct(name: Name) -> Ok;
        serialize_unit_variant(name: Name, index: u32, variant: Name) -> Ok;
        serialize_newtype_struct<T>(name: Name, value: &T) -> Ok;
        serialize_newtype_variant<T>(name: Name, index: u32, variant: Name, value: &T) -> Ok;
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant;
    }
}
