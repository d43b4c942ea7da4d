//! `Deserialize` for the untyped values.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer};

use crate::de::direct::entry::read_item;
use crate::de::direct::item::TopLevelValue;
use crate::de::lossless::{LosslessSeed, ValueBuilder, read_plain_json};
use crate::error::{Error, Result};
use crate::interop::format_detection::reject_serde_dynamo_deserializer;
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::limits::clamp_capacity_hint;
use crate::value::source::Sequence;
use crate::value::tag::{Scalar, Tag};

impl<'de> Deserialize<'de> for Value {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        reject_serde_dynamo_deserializer::<D::Error>("dynojson::Value")?;
        LosslessSeed::new(0).deserialize(deserializer)
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Item, D::Error> {
        match read_item(deserializer, PhantomData::<TopLevelValue>)?.0 {
            Value::M(item) => Ok(item),
            other => Err(Error::mismatch(Tag::M, other.tag()).into_de()),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Number, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::N(number) => Ok(number),
            other => Err(Error::mismatch(Tag::N, other.tag()).into_de()),
        }
    }
}

impl<'de> ValueBuilder<'de> for Value {
    type Map = Item;

    #[inline]
    fn from_string(text: Cow<'de, str>) -> Value {
        Value::S(text.into_owned())
    }

    fn from_number(number: Number) -> Value {
        Value::N(number)
    }

    fn from_binary(bytes: Cow<'de, [u8]>) -> Value {
        Value::B(bytes.into_owned())
    }

    fn from_bool(flag: bool) -> Value {
        Value::Bool(flag)
    }

    fn null() -> Value {
        Value::Null
    }

    fn from_sequence(sequence: Sequence, elements: Vec<Value>) -> Result<Value> {
        macro_rules! collect_set {
            ($set:ident of $member:ident) => {
                Value::$set(
                    elements
                        .into_iter()
                        .filter_map(|value| match value {
                            Value::$member(member) => Some(member),
                            _ => None,
                        })
                        .collect(),
                )
            };
        }

        Ok(match sequence {
            Sequence::Set(Scalar::S) => collect_set!(Ss of S),
            Sequence::Set(Scalar::N) => collect_set!(Ns of N),
            Sequence::Set(Scalar::B) => collect_set!(Bs of B),
            Sequence::ListOrSet if could_be_set(&elements) => return Err(create_ambiguous_sequence_error()),
            Sequence::List | Sequence::ListOrSet => Value::L(elements),
        })
    }

    fn new_map(len: Option<usize>) -> Item {
        Item::with_capacity(clamp_capacity_hint(len))
    }

    #[inline]
    fn insert_entry(map: &mut Item, name: Cow<'de, str>, value: Value) -> Result<()> {
        map.insert_new(name.into_owned(), value).map_err(|name| Error::duplicate_name(&name))
    }

    fn from_map(map: Item) -> Value {
        Value::M(map)
    }

    fn from_plain_json(text: &str, depth: usize) -> Result<Value> {
        read_plain_json(text, depth)
    }
}

/// Whether `elements` is non-empty and contains only one scalar type.
fn could_be_set(elements: &[Value]) -> bool {
    let Some(first @ (Tag::S | Tag::N | Tag::B)) = elements.first().map(Value::tag) else { return false };
    elements.iter().all(|element| element.tag() == first)
}

#[cold]
fn create_ambiguous_sequence_error() -> Error {
    Error::mismatch(
        "a list or a set",
        "a sequence that serde has buffered, which loses the difference; derive `Dyno` on the \
         enclosing types, and keep other attributes in a `#[dyno(rest)]` field",
    )
}
