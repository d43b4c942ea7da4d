//! Adapts generated functions to `DeserializeSeed`, so that the derive does not generate visitors.
//!
//! The derived type implements each `Read…` trait. `N` distinguishes its impls of the same trait.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::tag::prefer_tag_error;
use crate::de::content::Content;
use crate::de::lossless::CowStr;
use crate::error::Error;
use crate::schema::keys::EntityTag;
use crate::value::source::Sequence;

/// Generated code that reads a `T`, which is a field or the content of a variant.
pub trait ReadPart<'de, const N: usize, T> {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>;
}

#[derive(Debug)]
pub struct PartSeed<Owner, const N: usize, T>(pub PhantomData<(Owner, T)>);

impl<'de, Owner: ReadPart<'de, N, T>, const N: usize, T> DeserializeSeed<'de> for PartSeed<Owner, N, T> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        Owner::read(deserializer)
    }
}

/// Generated code that reads a struct or struct variant from a map.
pub trait ReadRecord<'de, const N: usize>: Sized {
    const EXPECTING: &'static str;
    /// Every name that the record reads, or `None` if it has a `flatten` or `rest` field.
    const NAMES: Option<&'static [&'static str]>;
    const TAG: Option<EntityTag> = None;

    fn read<A: MapAccess<'de>>(map: &mut A) -> Result<Self, A::Error>;
}

#[derive(Debug)]
pub struct RecordSeed<T, const N: usize>(pub PhantomData<T>);

impl<'de, T: ReadRecord<'de, N>, const N: usize> DeserializeSeed<'de> for RecordSeed<T, N> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        match T::NAMES {
            Some(names) => deserializer.deserialize_struct("", names, self),
            None => deserializer.deserialize_map(self),
        }
    }
}

impl<'de, T: ReadRecord<'de, N>, const N: usize> Visitor<'de> for RecordSeed<T, N> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTING)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        if const { T::TAG.is_some() }
            && let Some(tag) = T::TAG
        {
            T::read(&mut map).map_err(|error| prefer_tag_error(map, tag, error))
        } else {
            T::read(&mut map)
        }
    }
}

/// Generated code that reads a tuple struct or tuple variant from a list.
pub trait ReadTuple<'de, const N: usize>: Sized {
    const LEN: usize;

    fn read<A: SeqAccess<'de>>(elements: A) -> Result<Self, A::Error>;
}

#[derive(Debug)]
pub struct TupleSeed<T, const N: usize>(pub PhantomData<T>);

impl<'de, T: ReadTuple<'de, N>, const N: usize> DeserializeSeed<'de> for TupleSeed<T, N> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_tuple(T::LEN, self)
    }
}

impl<'de, T: ReadTuple<'de, N>, const N: usize> Visitor<'de> for TupleSeed<T, N> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} elements", T::LEN)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<T, A::Error> {
        T::read(elements)
    }
}

pub fn create_length_error<E: de::Error>(found: usize, expected: usize) -> E {
    E::invalid_length(found, &format!("{expected} elements").as_str())
}

/// Reads a set, and accepts `NULL` for an empty one.
#[derive(Debug)]
pub struct SetSeed<S, T> {
    pub inner: S,
    /// `Some(None)` if `T` is an `Option`, in which case `NULL` reads as `None`.
    pub none: Option<T>,
}

impl<'de, S: DeserializeSeed<'de, Value = T>, T> SetSeed<S, T> {
    /// Returns the value of a set that is absent or `NULL`.
    pub fn read_empty<E: de::Error>(self) -> Result<T, E> {
        match self.none {
            Some(none) => Ok(none),
            None => Content::Sequence(Sequence::List, Vec::new())
                .deserialize_with(|empty| self.inner.deserialize(empty))
                .map_err(Error::into_de),
        }
    }
}

impl<'de, S: DeserializeSeed<'de, Value = T>, T> DeserializeSeed<'de> for SetSeed<S, T> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'de, S: DeserializeSeed<'de, Value = T>, T> Visitor<'de> for SetSeed<S, T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a set")
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        self.inner.deserialize(deserializer)
    }

    fn visit_none<E: de::Error>(self) -> Result<T, E> {
        self.read_empty()
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.read_empty()
    }
}

/// Reads a `#[serde(borrow)] Cow<str>`. The name must equal that of serde's private function.
pub fn borrow_cow_str<'de: 'a, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Cow<'a, str>, D::Error> {
    CowStr::deserialize(deserializer).map(|text| text.0)
}

/// Reads a `#[serde(borrow)] Cow<[u8]>`, which is written as a list unless it has `binary`.
pub fn borrow_cow_bytes<'de: 'a, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Cow<'a, [u8]>, D::Error> {
    match Content::deserialize(deserializer)? {
        Content::B(bytes) => Ok(bytes),
        list => list.deserialize_with(|list| Deserialize::deserialize(list)).map_err(Error::into_de),
    }
}
