//! Deserializes an attribute name as a field name, a map key or a unit variant.

use std::borrow::Cow;

use serde::de::{self, DeserializeSeed, Visitor};

use super::lossless;
use crate::error::{Error, ErrorKind, Excerpt, Result};
use crate::interop::marker;
use crate::numeric::integer::Integer;
use crate::numeric::number::Number;

#[derive(Clone, Copy)]
pub struct KeyDeserializer<'a, 'de>(pub &'a Cow<'de, str>);

// Only the normalized form of a number is accepted. Otherwise `7` and `007` would be the same key, and one
// entry would be lost.
impl KeyDeserializer<'_, '_> {
    fn parse_integer<I: Integer + std::str::FromStr>(self) -> Result<I> {
        match self.0.parse::<I>() {
            Ok(integer) if integer.with_digits(|digits| digits == self.0) => Ok(integer),
            _ => Err(self.create_mismatch_error(std::any::type_name::<I>())),
        }
    }

    fn parse_number(self) -> Result<Number> {
        match self.0.parse::<Number>() {
            Ok(number) if *number.to_normalized_text() == **self.0 => Ok(number),
            _ => Err(self.create_mismatch_error("a number")),
        }
    }

    #[cold]
    fn create_mismatch_error(self, expected: &str) -> Error {
        Error::mismatch(format_args!("{expected} in normal form as a map key"), Excerpt(self.0))
            .with_kind(ErrorKind::Name)
    }
}

macro_rules! deserialize_integers {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.parse_integer()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for KeyDeserializer<'_, 'de> {
    type Error = Error;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Cow::Borrowed(name) => visitor.visit_borrowed_str(name),
            Cow::Owned(name) => visitor.visit_str(name),
        }
    }

    deserialize_integers! {
        deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(self.parse_number()?.to_finite()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.parse_number()?.to_float())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.0.parse().map_err(|_| self.create_mismatch_error("a boolean"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name != marker::LOSSLESS {
            return visitor.visit_newtype_struct(self);
        }
        match self.parse_number() {
            Ok(number) => lossless::visit_number(number, visitor),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self)
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> de::EnumAccess<'de> for KeyDeserializer<'_, 'de> {
    type Error = Error;
    type Variant = UnitVariantAccess;

    #[inline]
    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, UnitVariantAccess)> {
        Ok((seed.deserialize(self)?, UnitVariantAccess))
    }
}

/// A variant that is stored as its name alone.
pub struct UnitVariantAccess;

fn create_missing_content_error() -> Error {
    Error::mismatch("M for a variant with content", "S")
}

impl<'de> de::VariantAccess<'de> for UnitVariantAccess {
    type Error = Error;

    #[inline]
    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, _seed: T) -> Result<T::Value> {
        Err(create_missing_content_error())
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, _visitor: V) -> Result<V::Value> {
        Err(create_missing_content_error())
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], _visitor: V) -> Result<V::Value> {
        Err(create_missing_content_error())
    }
}
