//! A serializer for contexts that accept only a few kinds of value, such as map keys, sets and set members.

use std::fmt::{self, Display, Write};

use arrayvec::ArrayString;
use serde::ser::{
    Impossible, Serialize, SerializeSeq, SerializeStruct, SerializeTuple, SerializeTupleStruct, Serializer,
};

use crate::error::{Error, ErrorKind, Result};
use crate::interop::marker;
use crate::numeric::integer::Integer;
use crate::numeric::literal::{NumberLiteral, Numeric};

/// Handles the kinds of value that one context accepts. Every other kind is rejected by default.
///
/// Newtypes and `Some` are unwrapped before a method is called.
pub trait ValueHandler: Sized {
    type Ok;
    type Sequence: SerializeSeq<Ok = Self::Ok, Error = Error>;
    type Map: serde::ser::SerializeMap<Ok = Self::Ok, Error = Error>;

    /// Creates the error for an unsupported kind of value, which `found` describes.
    fn create_type_error(self, found: &'static str) -> Error;

    fn handle_string(self, _text: &str) -> Result<Self::Ok> {
        Err(self.create_type_error("a string"))
    }

    fn handle_number(self, _number: impl Numeric) -> Result<Self::Ok> {
        Err(self.create_type_error("a number"))
    }

    #[inline]
    fn handle_integer(self, integer: impl Numeric + Integer) -> Result<Self::Ok> {
        self.handle_number(integer)
    }

    #[inline]
    fn handle_byte(self, byte: u8) -> Result<Self::Ok> {
        self.handle_integer(u64::from(byte))
    }

    fn handle_boolean(self, _value: bool) -> Result<Self::Ok> {
        Err(self.create_type_error("a boolean"))
    }

    fn handle_bytes(self, _bytes: &[u8]) -> Result<Self::Ok> {
        Err(self.create_type_error("bytes"))
    }

    fn handle_null(self) -> Result<Self::Ok> {
        Err(self.create_type_error("null"))
    }

    fn handle_sequence(self, _len: Option<usize>) -> Result<Self::Sequence> {
        Err(self.create_type_error("a sequence"))
    }

    fn handle_map(self) -> Result<Self::Map> {
        Err(self.create_type_error("a map"))
    }
}

/// Adapts a value handler to serde's `Serializer`. It also adapts the handler's sequence to tuples.
pub struct RestrictedSerializer<H>(pub H);

macro_rules! serialize_integers {
    ($($method:ident: $type:ty as $wide:ty),*) => {$(
        #[inline]
        fn $method(self, integer: $type) -> Result<H::Ok> {
            self.0.handle_integer(<$wide>::from(integer))
        }
    )*};
}

macro_rules! reject_methods {
    ($($method:ident($($argument:ty),*) -> $output:ident: $found:literal;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self::$output> {
            Err(self.0.create_type_error($found))
        }
    )*};
}

impl<H: ValueHandler> Serializer for RestrictedSerializer<H> {
    type Ok = H::Ok;
    type Error = Error;
    type SerializeSeq = H::Sequence;
    type SerializeTuple = RestrictedSerializer<H::Sequence>;
    type SerializeTupleStruct = RestrictedSerializer<H::Sequence>;
    type SerializeTupleVariant = Impossible<H::Ok, Error>;
    type SerializeStruct = JsonNumberSerializer<H>;
    type SerializeMap = H::Map;
    type SerializeStructVariant = Impossible<H::Ok, Error>;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    serialize_integers! {
        serialize_u16: u16 as u64, serialize_u32: u32 as u64, serialize_u64: u64 as u64, serialize_u128: u128 as u128,
        serialize_i8: i8 as i64, serialize_i16: i16 as i64, serialize_i32: i32 as i64, serialize_i64: i64 as i64,
        serialize_i128: i128 as i128
    }

    reject_methods! {
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant: "a variant with data";
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant: "a variant with data";
    }

    #[inline]
    fn serialize_u8(self, byte: u8) -> Result<H::Ok> {
        self.0.handle_byte(byte)
    }

    fn serialize_f32(self, float: f32) -> Result<H::Ok> {
        self.0.handle_number(float)
    }

    fn serialize_f64(self, float: f64) -> Result<H::Ok> {
        self.0.handle_number(float)
    }

    fn serialize_bool(self, value: bool) -> Result<H::Ok> {
        self.0.handle_boolean(value)
    }

    fn serialize_char(self, character: char) -> Result<H::Ok> {
        self.0.handle_string(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<H::Ok> {
        self.0.handle_string(text)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<H::Ok> {
        with_display(value, |text| self.0.handle_string(text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<H::Ok> {
        self.0.handle_bytes(bytes)
    }

    #[inline]
    fn serialize_none(self) -> Result<H::Ok> {
        self.0.handle_null()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<H::Ok> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<H::Ok> {
        self.0.handle_null()
    }

    fn serialize_unit_struct(self, _name: &'static str) -> Result<H::Ok> {
        self.0.handle_null()
    }

    #[inline]
    fn serialize_unit_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
    ) -> Result<H::Ok> {
        self.0.handle_string(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<H::Ok> {
        match name {
            marker::NUMBER => self.0.handle_number(NumberLiteral(&serialize_to_string(value)?)),
            marker::BASE64 => {
                self.0.handle_bytes(&crate::json::base64::decode(&serialize_to_string(value)?)?)
            }
            _ => value.serialize(self),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<H::Ok> {
        Err(self.0.create_type_error("a variant with data"))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<H::Sequence> {
        self.0.handle_sequence(len)
    }

    fn serialize_map(self, _len: Option<usize>) -> Result<H::Map> {
        self.0.handle_map()
    }

    fn serialize_tuple(self, len: usize) -> Result<Self::SerializeTuple> {
        self.0.handle_sequence(Some(len)).map(RestrictedSerializer)
    }

    fn serialize_tuple_struct(self, _name: &'static str, len: usize) -> Result<Self::SerializeTupleStruct> {
        self.serialize_tuple(len)
    }

    fn serialize_struct(self, name: &'static str, _len: usize) -> Result<JsonNumberSerializer<H>> {
        match name {
            marker::SERDE_JSON_NUMBER => Ok(JsonNumberSerializer { handler: self.0, digits: String::new() }),
            _ => Err(self.0.create_type_error("a struct")),
        }
    }
}

/// Serializes the struct that represents a number under serde_json's `arbitrary_precision` feature.
pub struct JsonNumberSerializer<H> {
    handler: H,
    digits: String,
}

impl<H: ValueHandler> SerializeStruct for JsonNumberSerializer<H> {
    type Ok = H::Ok;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, _name: &'static str, digits: &T) -> Result<()> {
        self.digits = serialize_to_string(digits)?;
        Ok(())
    }

    fn end(self) -> Result<H::Ok> {
        self.handler.handle_number(NumberLiteral(&self.digits))
    }
}

macro_rules! impl_tuple_traits {
    ($($trait:ident::$method:ident),*) => {$(
        impl<S: SerializeSeq> $trait for RestrictedSerializer<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
                self.0.serialize_element(value)
            }

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

impl_tuple_traits!(SerializeTuple::serialize_element, SerializeTupleStruct::serialize_field);

/// Calls `callback` with the string that `value` serializes as.
#[inline]
pub fn with_serialized_str<T: Serialize + ?Sized, R>(
    value: &T,
    callback: impl FnOnce(&str) -> Result<R>,
) -> Result<R> {
    value.serialize(RestrictedSerializer(StringHandler(callback)))
}

/// Returns the string that `value` serializes as.
///
/// The callback is a function pointer, because a closure type would cause infinitely recursive
/// instantiation.
pub(super) fn serialize_to_string<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    let to_owned: fn(&str) -> Result<String> = |text| Ok(text.to_owned());
    with_serialized_str(value, to_owned)
}

struct StringHandler<F>(F);

impl<R, F: FnOnce(&str) -> Result<R>> ValueHandler for StringHandler<F> {
    type Ok = R;
    type Sequence = Impossible<R, Error>;
    type Map = Impossible<Self::Ok, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        Error::mismatch("text", found)
    }

    #[inline]
    fn handle_string(self, text: &str) -> Result<R> {
        (self.0)(text)
    }
}

/// Calls `callback` with the `Display` output of `value`. Short output needs no allocation.
pub fn with_display<T: Display + ?Sized, R>(
    value: &T,
    callback: impl FnOnce(&str) -> Result<R>,
) -> Result<R> {
    let mut buffer = SmallString::default();
    match write!(buffer, "{value}") {
        Ok(()) if buffer.heap.is_empty() => callback(&buffer.inline),
        Ok(()) => callback(&buffer.heap),
        Err(fmt::Error) => Err(Error::new(ErrorKind::Custom, "a `Display` implementation returned an error")),
    }
}

/// A string buffer that moves from the stack to the heap when `inline` is full.
#[derive(Default)]
struct SmallString {
    inline: ArrayString<176>,
    heap: String,
}

impl Write for SmallString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !self.heap.is_empty() || self.inline.try_push_str(text).is_err() {
            self.heap.extend([&self.inline, text]);
            self.inline.clear();
        }
        Ok(())
    }
}
