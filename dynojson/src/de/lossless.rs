//! Deserializes a value with its DynamoDB type preserved.
//!
//! Serde's data model has no 38-digit number and no set. A target that preserves them requests the newtype
//! `LOSSLESS`. This format then passes sequences and numbers that are not `i64` as variants of an enum, and other
//! values as usual. Any other format, and serde's buffer, passes a newtype, whose content is read as plain data.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{BytesDeserializer, MapAccessDeserializer, MapDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, MapAccess, VariantAccess, Visitor};

use super::read_complete_input;
use super::value_deserializer::ValueDeserializer;
use crate::error::{Error, Result, is_dynojson_error};
use crate::interop::format_detection::is_serde_json;
use crate::interop::marker;
use crate::json::reader::Reader;
use crate::numeric::literal::Numeric;
use crate::numeric::number::Number;
use crate::value::limits::{DEPTH, VALUES, clamp_capacity_hint};
use crate::value::source::{Sequence, Source};
use crate::value::tag::Scalar;

/// The sequence type for each variant index of the enum. The index after the last denotes a number.
const SEQUENCE_VARIANTS: [Sequence; 5] = [
    Sequence::List,
    Sequence::Set(Scalar::S),
    Sequence::Set(Scalar::N),
    Sequence::Set(Scalar::B),
    Sequence::ListOrSet,
];

/// Handles a `LOSSLESS` request for the next value.
pub(super) fn visit_value<'de, S: Source<'de>, V: Visitor<'de>>(
    deserializer: ValueDeserializer<'_, S>,
    visitor: V,
) -> Result<V::Value> {
    deserializer.state.buffered_value_count += 1;
    if deserializer.state.buffered_value_count > VALUES {
        deserializer.state.source.skip(deserializer.depth)?;
        return Err(Error::too_many_values());
    }
    deserializer.visit_token(
        visitor,
        |_, number, visitor| visit_number(number, visitor),
        |sequence, elements, visitor| {
            let variant = SEQUENCE_VARIANTS.iter().take_while(|other| **other != sequence).count();
            let value = visit_variant(variant, SeqAccessDeserializer::new(&mut *elements), visitor);
            // A set counts as its members, if it has any.
            if matches!(sequence, Sequence::Set(_)) && elements.read_count > 0 {
                elements.state.buffered_value_count -= 1;
            }
            value
        },
    )
}

pub(super) fn visit_number<'de, V: Visitor<'de>>(number: Number, visitor: V) -> Result<V::Value> {
    if let Some(integer) = number.to_integer() {
        return visitor.visit_i64(integer);
    }
    visit_variant(SEQUENCE_VARIANTS.len(), BytesDeserializer::new(&number.to_bytes()), visitor)
}

fn visit_variant<'de, V: Visitor<'de>>(
    variant: usize,
    content: impl IntoDeserializer<'de, Error>,
    visitor: V,
) -> Result<V::Value> {
    visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(std::iter::once((variant, content)))))
}

/// The constructors of a tree type that can represent any DynamoDB value.
pub trait ValueBuilder<'de>: Deserialize<'de> {
    type Map;

    fn from_string(text: Cow<'de, str>) -> Self;
    fn from_number(number: Number) -> Self;
    fn from_binary(bytes: Cow<'de, [u8]>) -> Self;
    fn from_bool(value: bool) -> Self;
    fn null() -> Self;
    fn from_sequence(sequence: Sequence, elements: Vec<Self>) -> Result<Self>;
    fn new_map(len: Option<usize>) -> Self::Map;
    fn insert_entry(map: &mut Self::Map, name: Cow<'de, str>, value: Self) -> Result<()>;
    fn from_map(map: Self::Map) -> Self;
    /// Parses plain JSON. The result cannot borrow from `text`.
    fn from_plain_json(text: &str, depth: usize) -> Result<Self>;
}

/// Deserializes a `T` from any format.
pub struct LosslessSeed<T> {
    /// Whether the deserializer called `visit_newtype_struct`, which means that it does not support the marker.
    is_plain_data: bool,
    /// The nesting depth, which is limited here because another format may not limit it.
    depth: usize,
    target: PhantomData<T>,
}

impl<T> LosslessSeed<T> {
    pub fn new(depth: usize) -> Self {
        LosslessSeed { is_plain_data: false, depth, target: PhantomData }
    }

    fn create_child_seed<E: de::Error>(&self) -> Result<Self, E> {
        // Allow one extra level, because the outermost value may be an item.
        if self.depth > DEPTH + 2 {
            Err(Error::too_deep().into_de())
        } else {
            Ok(LosslessSeed::new(self.depth + 1))
        }
    }
}

impl<'de, T: ValueBuilder<'de>> de::DeserializeSeed<'de> for LosslessSeed<T> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        // serde_json would round a long number, so its text is parsed here.
        let name = if is_serde_json::<D::Error>() { marker::SERDE_JSON_RAW } else { marker::LOSSLESS };
        deserializer.deserialize_newtype_struct(name, self)
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, number: $type) -> Result<T, E> {
            number.to_number().map(T::from_number).map_err(Error::into_de)
        }
    )*};
}

macro_rules! visit_scalars {
    ($($method:ident($($argument:ident: $type:ty)?) => $value:expr;)*) => {$(
        #[inline]
        fn $method<E>(self $(, $argument: $type)?) -> Result<T, E> {
            Ok($value)
        }
    )*};
}

impl<'de, T: ValueBuilder<'de>> Visitor<'de> for LosslessSeed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that DynamoDB can store")
    }

    visit_numbers!(visit_u64: u64, visit_i64: i64, visit_u128: u128, visit_i128: i128, visit_f32: f32, visit_f64: f64);

    visit_scalars! {
        visit_bool(value: bool) => T::from_bool(value);
        visit_unit() => T::null();
        visit_none() => T::null();
        visit_str(text: &str) => T::from_string(text.to_owned().into());
        visit_string(text: String) => T::from_string(text.into());
        visit_borrowed_str(text: &'de str) => T::from_string(text.into());
        visit_bytes(bytes: &[u8]) => T::from_binary(bytes.to_vec().into());
        visit_byte_buf(bytes: Vec<u8>) => T::from_binary(bytes.into());
        visit_borrowed_bytes(bytes: &'de [u8]) => T::from_binary(bytes.into());
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        de::DeserializeSeed::deserialize(self, deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_any(LosslessSeed { is_plain_data: true, ..self })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, elements: A) -> Result<T, A::Error> {
        let sequence = if is_dynojson_error::<A::Error>() { Sequence::ListOrSet } else { Sequence::List };
        SequenceVisitor { sequence, seed: self }.visit_seq(elements)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        let (variant, content): (usize, _) = access.variant()?;
        match SEQUENCE_VARIANTS.get(variant) {
            Some(&sequence) => content.tuple_variant(0, SequenceVisitor { sequence, seed: self }),
            None => content.newtype_variant().map(|PackedNumber(number)| T::from_number(number)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<T, A::Error> {
        let mut map = T::new_map(entries.size_hint());
        let mut is_first_entry = true;
        while let Some(CowStr(name)) = entries.next_key()? {
            if !self.is_plain_data && is_serde_json::<A::Error>() && name == marker::SERDE_JSON_RAW {
                return T::from_plain_json(&entries.next_value::<CowStr>()?.0, self.depth)
                    .map_err(Error::into_de);
            }
            if self.is_plain_data && std::mem::take(&mut is_first_entry) && name == marker::SERDE_JSON_NUMBER
            {
                super::long_number::record_unwrapped_number();
                return entries.next_value::<CowStr>()?.0.parse().map(T::from_number).map_err(Error::into_de);
            }
            let value = entries.next_value_seed(self.create_child_seed::<A::Error>()?)?;
            T::insert_entry(&mut map, name, value).map_err(Error::into_de::<A::Error>)?;
        }
        Ok(T::from_map(map))
    }
}

struct SequenceVisitor<T> {
    sequence: Sequence,
    /// The seed of the sequence itself.
    seed: LosslessSeed<T>,
}

impl<'de, T: ValueBuilder<'de>> Visitor<'de> for SequenceVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<T, A::Error> {
        let mut elements = Vec::with_capacity(clamp_capacity_hint(access.size_hint()));
        while let Some(element) = access.next_element_seed(self.seed.create_child_seed::<A::Error>()?)? {
            elements.push(element);
        }
        T::from_sequence(self.sequence, elements).map_err(Error::into_de)
    }
}

/// A number that is deserialized from the binary representation of `Number::to_bytes`.
struct PackedNumber(Number);

impl<'de> Deserialize<'de> for PackedNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PackedNumberVisitor;

        impl Visitor<'_> for PackedNumberVisitor {
            type Value = PackedNumber;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<PackedNumber, E> {
                Number::from_bytes(bytes)
                    .map(PackedNumber)
                    .ok_or_else(|| E::invalid_value(de::Unexpected::Bytes(bytes), &self))
            }
        }

        deserializer.deserialize_bytes(PackedNumberVisitor)
    }
}

/// A string that borrows from the input where the format allows it.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct CowStr<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// Reads plain JSON text, preserving every digit of its numbers.
pub fn read_plain_json<'de, T: Deserialize<'de>>(text: &'de str, depth: usize) -> Result<T> {
    read_complete_input(Reader::for_plain_json(crate::json::input::prepare_str(text)?), depth)
}
