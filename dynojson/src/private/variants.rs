//! Reads a derived enum, in each of serde's tagged representations.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, MapAccess, Visitor};

use super::record::{deserialize_absent_field, read_next_name, skip_value};
use crate::de::content::Content;
use crate::de::value_deserializer::may_be_value_deserializer;
use crate::error::Error;
use crate::interop::marker;

/// Generated code that reads a tagged variant.
pub trait ReadVariant<'de>: Sized {
    const EXPECTING: &'static str;
    /// Every accepted variant name.
    const NAMES: &'static [&'static str];
    /// The name of the tag as the only element, or empty if the enum is externally tagged.
    const TAG: &'static [&'static str];

    fn read<A: EnumAccess<'de>>(access: A) -> Result<Self, A::Error>;
}

/// Reads the variant name. Returns the index that `lookup` finds for it, and the accessor of its content.
#[inline]
pub fn read_variant_index<'de, A: EnumAccess<'de>>(
    access: A,
    expected: &'static [&'static str],
    lookup: impl FnOnce(&str) -> Option<usize>,
) -> Result<(usize, A::Variant), A::Error> {
    access.variant_seed(VariantIndexSeed { expected, lookup })
}

struct VariantIndexSeed<F> {
    expected: &'static [&'static str],
    lookup: F,
}

impl<'de, F: FnOnce(&str) -> Option<usize>> DeserializeSeed<'de> for VariantIndexSeed<F> {
    type Value = usize;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        let callback =
            |name: &str| (self.lookup)(name).ok_or_else(|| de::Error::unknown_variant(name, self.expected));
        NameSeed { callback }.deserialize(deserializer)?
    }
}

/// Passes a name to `callback` without copying it, and returns the result.
struct NameSeed<F> {
    callback: F,
}

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for NameSeed<F> {
    type Value = T;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de, T, F: FnOnce(&str) -> T> Visitor<'de> for NameSeed<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline(always)]
    fn visit_str<E>(self, name: &str) -> Result<T, E> {
        Ok((self.callback)(name))
    }
}

/// Reads a tagged enum. For an internal or adjacent tag, `de::tagged` finds the tag by looking ahead.
#[derive(Debug)]
pub struct VariantSeed<T>(pub PhantomData<T>);

impl<'de, T: ReadVariant<'de>> DeserializeSeed<'de> for VariantSeed<T> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        // The conditions are constants, so that the other branches are not instantiated.
        if const { T::TAG.is_empty() } {
            deserializer.deserialize_enum("", T::NAMES, self)
        } else if const { may_be_value_deserializer::<D>() } {
            self.visit_some(deserializer)
        } else {
            deserializer.deserialize_newtype_struct(marker::TAG_FIRST, self)
        }
    }
}

impl<'de, T: ReadVariant<'de>> Visitor<'de> for VariantSeed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTING)
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        T::read(access)
    }

    /// Called by dynojson's deserializer, which can look ahead for the tag.
    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_struct(marker::TAG_FIRST, T::TAG, self)
    }

    /// Called by serde's buffering deserializer, which cannot look ahead, so the value is buffered again.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        Content::deserialize(deserializer)?
            .deserialize_with(|content| self.visit_some(content))
            .map_err(Error::into_de)
    }
}

/// Reads the content of an adjacently tagged variant: the attribute `name` of the map that contains the tag.
#[derive(Debug)]
pub struct AdjacentContentSeed<S> {
    pub name: &'static [&'static str; 1],
    pub seed: S,
    pub denies_unknown: bool,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for AdjacentContentSeed<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for AdjacentContentSeed<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of a tag and its content")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<S::Value, A::Error> {
        let mut seed = Some(self.seed);
        let mut content = None;
        while let Some(name) = read_next_name(&mut map)? {
            match seed.take_if(|_| name == self.name[0]) {
                Some(seed) => content = Some(map.next_value_seed(seed)?),
                None if self.denies_unknown => return Err(de::Error::unknown_field(&name, self.name)),
                None => skip_value(&mut map)?,
            }
        }
        match seed {
            Some(seed) => deserialize_absent_field(seed, self.name[0]),
            None => content.ok_or_else(|| de::Error::missing_field(self.name[0])),
        }
    }
}
