//! Writes the fields of a derived type.

use std::marker::PhantomData;

use serde::ser::{self, Serialize, Serializer};

/// Generated code that writes a `T`. `N` distinguishes the impls of one derived type.
///
/// This replaces a closure, which cannot be generic over the serializer.
pub trait WritePart<const N: usize, T: ?Sized> {
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
}

/// Serializes `value` with the [`WritePart`] impl of `Owner`.
#[derive(Debug)]
pub struct PartWriter<'a, Owner, const N: usize, T: ?Sized> {
    pub value: &'a T,
    pub owner: PhantomData<Owner>,
}

impl<Owner: WritePart<N, T>, const N: usize, T: ?Sized> Serialize for PartWriter<'_, Owner, N, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Owner::write(self.value, serializer)
    }
}

pub fn create_skipped_variant_error<E: ser::Error>(name: &str) -> E {
    E::custom(format_args!("cannot serialize the skipped variant {name}"))
}

/// Serializes as `NULL` if `is_null` is true, and otherwise as `value`.
#[derive(Debug)]
pub struct Nullable<T> {
    pub value: T,
    pub is_null: bool,
}

impl<T: Serialize> Serialize for Nullable<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_null { serializer.serialize_unit() } else { self.value.serialize(serializer) }
    }
}
