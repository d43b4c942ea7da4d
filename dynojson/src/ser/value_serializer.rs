//! The mapping from serde's data model to DynamoDB's types.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{ListSerializer, MapSerializer, StructSerializer, VariantSerializer};
use super::encoder::Encoder;
use super::restricted::{with_display, with_serialized_str};
use super::set;
use crate::error::{Error, Result};
use crate::interop::collection_types::has_distinct_names;
use crate::interop::marker;
use crate::json::base64;
use crate::numeric::literal::{NumberLiteral, Numeric};
use crate::value::limits::BOOL_OR_NULL_BYTES;
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

/// Serializes one attribute value or, if `ITEM` is true, the item.
pub struct ValueSerializer<'a, K, const ITEM: bool> {
    pub(super) encoder: &'a mut Encoder<K>,
    /// The number of enclosing containers, including the item.
    pub(super) depth: usize,
}

impl<'a, K: Sink, const ITEM: bool> ValueSerializer<'a, K, ITEM> {
    /// Returns an error at the top level, where only a map is valid. `found` describes the value.
    #[inline(always)]
    fn require_nested(self, found: &str) -> Result<ValueSerializer<'a, K, false>> {
        if ITEM {
            return Err(Error::mismatch("a struct or map as the item", found));
        }
        Ok(ValueSerializer { encoder: self.encoder, depth: self.depth })
    }

    #[inline(always)]
    pub(super) fn write_number(self, number: impl Numeric) -> Result<()> {
        let encoder = self.require_nested("a number")?.encoder;
        let size = encoder.sink.write_number::<false>(number)?;
        encoder.add_size_checked(size)
    }
}

macro_rules! serialize_numbers {
    ($($method:ident: $type:ty as $wide:ty),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Result<()> {
            self.write_number(<$wide>::from(number))
        }
    )*};
}

impl<'a, K: Sink, const ITEM: bool> Serializer for ValueSerializer<'a, K, ITEM> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = ListSerializer<'a, K>;
    type SerializeTuple = ListSerializer<'a, K>;
    type SerializeTupleStruct = ListSerializer<'a, K>;
    type SerializeTupleVariant = VariantSerializer<ListSerializer<'a, K>, ITEM>;
    type SerializeMap = MapSerializer<'a, K, ITEM>;
    type SerializeStruct = StructSerializer<'a, K, ITEM>;
    type SerializeStructVariant = VariantSerializer<StructSerializer<'a, K, false>, ITEM>;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    serialize_numbers! {
        serialize_u8: u8 as u64, serialize_u16: u16 as u64, serialize_u32: u32 as u64, serialize_u64: u64 as u64,
        serialize_i8: i8 as i64, serialize_i16: i16 as i64, serialize_i32: i32 as i64, serialize_i64: i64 as i64,
        serialize_u128: u128 as u128, serialize_i128: i128 as i128,
        serialize_f32: f32 as f32, serialize_f64: f64 as f64
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<()> {
        let encoder = self.require_nested("a boolean")?.encoder;
        encoder.sink.write_bool(value);
        encoder.add_size_checked(BOOL_OR_NULL_BYTES)
    }

    #[inline]
    fn serialize_char(self, character: char) -> Result<()> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<()> {
        let encoder = self.require_nested("a string")?.encoder;
        encoder.add_size_checked(text.len())?;
        encoder.sink.write_string::<false>(text);
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<()> {
        with_display(value, |text| self.serialize_str(text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        let encoder = self.require_nested("bytes")?.encoder;
        encoder.add_size_checked(bytes.len())?;
        encoder.sink.write_binary::<false>(bytes);
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result<()> {
        let encoder = self.require_nested("null")?.encoder;
        encoder.sink.write_null();
        encoder.add_size_checked(BOOL_OR_NULL_BYTES)
    }

    #[inline]
    fn serialize_none(self) -> Result<()> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit_struct(self, _name: &'static str) -> Result<()> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _name: &'static str, _index: u32, variant: &'static str) -> Result<()> {
        self.serialize_str(variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<()> {
        let member_type = match name {
            marker::SET => None,
            marker::SERDE_DYNAMO_STRING_SET => Some(Scalar::S),
            marker::SERDE_DYNAMO_NUMBER_SET => Some(Scalar::N),
            marker::SERDE_DYNAMO_BINARY_SET => Some(Scalar::B),
            marker::NUMBER => {
                return with_serialized_str(value, |text| self.write_number(NumberLiteral(text)));
            }
            marker::BASE64 => {
                return with_serialized_str(value, |text| self.serialize_bytes(&base64::decode(text)?));
            }
            _ => return value.serialize(self),
        };
        set::write_set(self.require_nested("a set")?, member_type, value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<()> {
        let mut map = StructSerializer::open(self, 1)?;
        map.write_field(variant, value)?;
        map.close().map(drop)
    }

    #[inline(always)]
    fn serialize_seq(self, len: Option<usize>) -> Result<ListSerializer<'a, K>> {
        ListSerializer::open(self.require_nested("a sequence")?, len)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<ListSerializer<'a, K>> {
        self.serialize_seq(Some(len))
    }

    #[inline]
    fn serialize_tuple_struct(self, _name: &'static str, len: usize) -> Result<ListSerializer<'a, K>> {
        self.serialize_seq(Some(len))
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self::SerializeTupleVariant> {
        VariantSerializer::open(self, variant, |serializer| ListSerializer::open(serializer, Some(len)))
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<MapSerializer<'a, K, ITEM>> {
        MapSerializer::open(self, len)
    }

    #[inline]
    fn collect_map<N: Serialize, V: Serialize, I: IntoIterator<Item = (N, V)>>(
        self,
        entries: I,
    ) -> Result<()> {
        let entries = entries.into_iter();
        let (min_len, max_len) = entries.size_hint();
        let mut map = MapSerializer::open(self, max_len.filter(|&len| len == min_len))?;
        map.may_have_duplicates = !has_distinct_names::<I>();
        for (name, value) in entries {
            map.serialize_entry(&name, &value)?;
        }
        map.end()
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<StructSerializer<'a, K, ITEM>> {
        match name {
            marker::SERDE_JSON_NUMBER => {
                Ok(StructSerializer::open_json_number(self.require_nested("a number")?))
            }
            _ => StructSerializer::open(self, len),
        }
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self::SerializeStructVariant> {
        VariantSerializer::open(self, variant, |serializer| StructSerializer::open(serializer, len))
    }
}
