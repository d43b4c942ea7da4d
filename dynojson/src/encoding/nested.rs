//! Applies an encoding to the values inside options and collections.
//!
//! The type parameter `Nesting` lists the wrappers between a field's type and those values, such as
//! `InContainer<InBox<Leaf>>` for `Option<Box<T>>`. It keeps the blanket implementations from overlapping.
//! The compiler infers it, because only one choice ends at a type that the encoding supports.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};
use serde::ser::{Serialize, Serializer};

use crate::de::content::Content;
use crate::error::{Error, Result};

/// A type that the encoding `E` can write.
#[diagnostic::on_unimplemented(
    message = "the encoding `{E}` does not apply to `{Self}`",
    label = "unsupported type",
    note = "`binary` supports bytes, such as `Vec<u8>` or `[u8; N]`; `number` supports a type with `Display` and `FromStr`",
    note = "`ttl`, `timestamp` and `epoch_millis` support `SystemTime`, or an instant of jiff, chrono or time with dynojson's feature of that name",
    note = "each also works inside `Option`, `Box` and the standard collections"
)]
pub trait Encode<E, Nesting> {
    /// The number of options and collections that enclose the encoded values.
    const WRAPPER_COUNT: usize = 0;

    /// Serializes `self` in the encoding.
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

/// A type that the encoding `E` can read.
#[diagnostic::on_unimplemented(
    message = "the encoding `{E}` cannot read a `{Self}`",
    label = "unsupported type"
)]
pub trait Decode<'de, E, Nesting>: Sized {
    /// Deserializes a value from the encoding, or from its serde form.
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

/// The encoding applies to the type itself.
#[derive(Debug)]
pub struct Leaf;

/// The encoding applies to the contents of an option or a collection.
#[derive(Debug)]
pub struct InContainer<Nesting>(Nesting);

/// The encoding applies to the contents of a `Box`, which adds no level to the stored value.
#[derive(Debug)]
pub struct InBox<Nesting>(Nesting);

/// The result of converting a stored value from an encoding.
pub(super) enum LeafResult<'de, T> {
    Decoded(Result<T>),
    /// The value is not in the encoding.
    Unrecognized(Content<'de>),
}

/// Reads a leaf with `convert`. An unrecognized value is read with the `Deserialize` of `T`, so that items
/// written before the field had its encoding remain readable.
#[inline]
pub(super) fn decode_leaf<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    convert: impl FnOnce(Content<'de>) -> LeafResult<'de, T>,
) -> Result<T, D::Error> {
    let result = match convert(Content::deserialize(deserializer)?) {
        LeafResult::Decoded(result) => result,
        LeafResult::Unrecognized(content) => {
            content.deserialize_with(|deserializer| T::deserialize(deserializer))
        }
    };
    result.map_err(Error::into_de)
}

/// Serializes a value in the encoding `E`.
#[derive(Debug)]
pub struct Encoded<'a, E, T: ?Sized, Nesting>(&'a T, PhantomData<(E, Nesting)>);

#[inline]
pub fn wrap_in_encoding<E, T: Encode<E, Nesting> + ?Sized, Nesting>(value: &T) -> Encoded<'_, E, T, Nesting> {
    Encoded(value, PhantomData)
}

/// Returns the number of options and collections in `T` that enclose the values which `E` encodes.
pub const fn count_wrappers<E, T: Encode<E, Nesting> + ?Sized, Nesting>() -> usize {
    T::WRAPPER_COUNT
}

impl<E, T: Encode<E, Nesting> + ?Sized, Nesting> Serialize for Encoded<'_, E, T, Nesting> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.encode(serializer)
    }
}

/// Deserializes a value from the encoding `E`.
struct Decoded<E, T, Nesting>(T, PhantomData<(E, Nesting)>);

impl<'de, E, T: Decode<'de, E, Nesting>, Nesting> Deserialize<'de> for Decoded<E, T, Nesting> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::decode(deserializer).map(|value| Decoded(value, PhantomData))
    }
}

/// The `DeserializeSeed` that reads a `T` from the encoding `E`.
#[derive(Debug)]
pub struct DecodeSeed<E, T, Nesting>(PhantomData<(E, T, Nesting)>);

pub fn create_decode_seed<'de, E, T: Decode<'de, E, Nesting>, Nesting>() -> DecodeSeed<E, T, Nesting> {
    DecodeSeed(PhantomData)
}

impl<'de, E, T: Decode<'de, E, Nesting>, Nesting> DeserializeSeed<'de> for DecodeSeed<E, T, Nesting> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        T::decode(deserializer)
    }
}

impl<E, T: Encode<E, Nesting>, Nesting> Encode<E, InContainer<Nesting>> for Option<T> {
    const WRAPPER_COUNT: usize = T::WRAPPER_COUNT + 1;

    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(wrap_in_encoding).serialize(serializer)
    }
}

impl<'de, E, T: Decode<'de, E, Nesting>, Nesting> Decode<'de, E, InContainer<Nesting>> for Option<T> {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Decoded<E, T, Nesting>>::deserialize(deserializer)?.map(|decoded| decoded.0))
    }
}

impl<E, T: Encode<E, Nesting>, Nesting> Encode<E, InBox<Nesting>> for Box<T> {
    const WRAPPER_COUNT: usize = T::WRAPPER_COUNT;

    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::encode(self, serializer)
    }
}

impl<'de, E, T: Decode<'de, E, Nesting>, Nesting> Decode<'de, E, InBox<Nesting>> for Box<T> {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::decode(deserializer).map(Box::new)
    }
}

fn decode_elements<'de, E, T: Decode<'de, E, Nesting>, Nesting, C: FromIterator<T>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<C, D::Error> {
    Ok(Vec::<Decoded<E, T, Nesting>>::deserialize(deserializer)?
        .into_iter()
        .map(|decoded| decoded.0)
        .collect())
}

macro_rules! impl_for_sequences {
    (encode $([$($parameters:tt)*] $type:ty;)*) => {$(
        impl<E, T: Encode<E, Nesting>, Nesting, $($parameters)*> Encode<E, InContainer<Nesting>> for $type {
            const WRAPPER_COUNT: usize = T::WRAPPER_COUNT + 1;

            fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.iter().map(wrap_in_encoding::<E, T, Nesting>))
            }
        }
    )*};
    ($([$($parameters:tt)*] $type:ty;)*) => {$(
        impl_for_sequences!(encode [$($parameters)*] $type;);

        impl<'de, E, T: Decode<'de, E, Nesting>, Nesting, $($parameters)*> Decode<'de, E, InContainer<Nesting>> for $type
        where
            Self: FromIterator<T>,
        {
            fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                decode_elements::<E, T, Nesting, Self, D>(deserializer)
            }
        }
    )*};
}

impl_for_sequences! {
    [] Vec<T>;
    [] VecDeque<T>;
    [] LinkedList<T>;
    [] BinaryHeap<T>;
    [] BTreeSet<T>;
    [] Box<[T]>;
    [H] HashSet<T, H>;
}
impl_for_sequences!(encode [] &[T]; [const N: usize] [T; N];);

impl<'de, E, T: Decode<'de, E, Nesting>, Nesting, const N: usize> Decode<'de, E, InContainer<Nesting>>
    for [T; N]
{
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let elements: Vec<T> = decode_elements::<E, T, Nesting, _, D>(deserializer)?;
        let len = elements.len();
        elements.try_into().map_err(|_| de::Error::invalid_length(len, &format!("{N} elements").as_str()))
    }
}

macro_rules! impl_for_maps {
    ($($map:ident<$($hasher:ident)?> where K: $($key:ident)+;)*) => {$(
        impl<E, K: Serialize, T: Encode<E, Nesting>, Nesting, $($hasher)?> Encode<E, InContainer<Nesting>> for $map<K, T, $($hasher)?> {
            const WRAPPER_COUNT: usize = T::WRAPPER_COUNT + 1;

            fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.iter().map(|(key, value)| (key, wrap_in_encoding(value))))
            }
        }

        impl<'de, E, K: Deserialize<'de> $(+ $key)+, T: Decode<'de, E, Nesting>, Nesting, $($hasher: BuildHasher + Default)?>
            Decode<'de, E, InContainer<Nesting>> for $map<K, T, $($hasher)?>
        {
            fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let map = $map::<K, Decoded<E, T, Nesting>, $($hasher)?>::deserialize(deserializer)?;
                Ok(map.into_iter().map(|(key, decoded)| (key, decoded.0)).collect())
            }
        }
    )*};
}

impl_for_maps! {
    BTreeMap<> where K: Ord;
    HashMap<H> where K: Eq Hash;
}
