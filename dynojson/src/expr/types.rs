//! The traits that select the operations available for a field's Rust type and encoding.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use crate::numeric::number::Number;

/// Marker types for a field's encoding. Two fields can be compared only if their encodings are the same.
pub mod stored {
    /// The type's own serde representation.
    #[derive(Debug)]
    pub enum Plain {}
    /// Under `#[dyno(set)]`.
    #[derive(Debug)]
    pub enum Set {}
    /// Under `#[dyno(binary)]`.
    #[derive(Debug)]
    pub enum Binary {}
    /// Under `#[dyno(number)]`.
    #[derive(Debug)]
    pub enum Number {}
    /// Under `#[dyno(ttl)]`.
    #[derive(Debug)]
    pub enum Ttl {}
    /// Under `#[dyno(timestamp)]`.
    #[derive(Debug)]
    pub enum Timestamp {}
    /// Under `#[dyno(epoch_millis)]`.
    #[derive(Debug)]
    pub enum EpochMillis {}
    /// Under a user-defined `with` module.
    #[derive(Debug)]
    pub enum Custom {}
}

/// A value for a field of type `T`: a `T`, a `&T`, a `&str` for a `String`, or any of them for an `Option`.
#[diagnostic::on_unimplemented(message = "this field has type `{T}`, not `{Self}`")]
pub trait IntoField<T> {
    /// Converts the value to the field's type.
    fn into_field(self) -> T;
}

macro_rules! impl_into_field {
    ($([$($generics:tt)*] $from:ty => $to:ty: $convert:expr;)*) => {$(
        impl<$($generics)*> IntoField<$to> for $from {
            fn into_field(self) -> $to {
                $convert(self)
            }
        }

        impl<$($generics)*> IntoField<Option<$to>> for $from {
            fn into_field(self) -> Option<$to> {
                Some($convert(self))
            }
        }
    )*};
}

impl_into_field! {
    [T] T => T: std::convert::identity;
    [T: Clone] &T => T: T::clone;
    [T: Clone] &[T] => Vec<T>: Vec::from;
    [] &str => String: String::from;
    [] &str => Box<str>: Box::from;
    [] &str => Cow<'static, str>: |text: &str| Cow::Owned(text.to_owned());
}

/// A type that is stored as a string, which `begins_with` and `contains_text` search.
///
/// Implement it for a newtype around a string.
#[diagnostic::on_unimplemented(message = "`{Self}` is not known to be stored as a string")]
pub trait Text {}

impl Text for String {}
impl Text for Box<str> {}
impl Text for Cow<'_, str> {}
impl<T: Text> Text for Option<T> {}

/// A type that is stored as a number under the encoding `K`, which DynamoDB can add to.
///
/// Implement it for a newtype around a number.
#[diagnostic::on_unimplemented(message = "`{Self}` is not known to be stored as a number")]
pub trait Arithmetic<K = stored::Plain> {
    /// The minimum and the maximum of an integer type. An update that would exceed one fails.
    ///
    /// With `None`, the range is inferred from the numbers that the field can read.
    const RANGE: Option<(i128, i128)> = None;
}

macro_rules! impl_arithmetic {
    ($($type:ty)*) => {$(
        impl Arithmetic for $type {
            const RANGE: Option<(i128, i128)> = Some((<$type>::MIN as i128, <$type>::MAX as i128));
        }
    )*};
}

impl_arithmetic!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// The largest integer of 38 digits. The range of the 128-bit types exceeds DynamoDB's precision.
pub(super) const MAX_EXACT_INTEGER: i128 = 10_i128.pow(38) - 1;

impl Arithmetic for u128 {
    const RANGE: Option<(i128, i128)> = Some((0, MAX_EXACT_INTEGER));
}

impl Arithmetic for i128 {
    const RANGE: Option<(i128, i128)> = Some((-MAX_EXACT_INTEGER, MAX_EXACT_INTEGER));
}

impl Arithmetic for f32 {}
impl Arithmetic for f64 {}
impl Arithmetic for Number {}
impl<T> Arithmetic<stored::Number> for T {}

impl<T: Arithmetic> Arithmetic for Option<T> {
    const RANGE: Option<(i128, i128)> = T::RANGE;
}

/// A list or set type.
#[diagnostic::on_unimplemented(message = "`{Self}` is not known to be a list or set")]
pub trait Collection {
    /// The type of its elements.
    type Element;

    /// Creates a collection of `elements`.
    fn of(elements: impl Iterator<Item = Self::Element>) -> Self;
}

/// An ordered collection, whose elements have an index.
#[diagnostic::on_unimplemented(message = "`{Self}` is not known to be a list")]
pub trait List: Collection {}

impl<T> List for Vec<T> {}
impl<T> List for VecDeque<T> {}
impl<T> List for Box<[T]> {}
impl<L: List> List for Option<L> {}

macro_rules! impl_collection {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Collection for $type {
            type Element = T;

            fn of(elements: impl Iterator<Item = T>) -> Self {
                elements.collect()
            }
        }
    )*};
}

impl_collection! {
    [T] Vec<T>;
    [T] VecDeque<T>;
    [T] Box<[T]>;
    [T: Ord] BTreeSet<T>;
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S>;
}

impl<C: Collection> Collection for Option<C> {
    type Element = C::Element;

    fn of(elements: impl Iterator<Item = C::Element>) -> Self {
        Some(C::of(elements))
    }
}

/// A map type, whose keys are known only at run time.
#[diagnostic::on_unimplemented(message = "`{Self}` is not known to be a map")]
pub trait Map {
    /// The type of its keys.
    type Key;
    /// The type of its values.
    type Value;

    /// Creates a map of one entry.
    fn of(key: Self::Key, value: Self::Value) -> Self;
}

impl<K: Ord, V> Map for BTreeMap<K, V> {
    type Key = K;
    type Value = V;

    fn of(key: K, value: V) -> Self {
        BTreeMap::from([(key, value)])
    }
}

impl<K: Eq + Hash, V, S: BuildHasher + Default> Map for HashMap<K, V, S> {
    type Key = K;
    type Value = V;

    fn of(key: K, value: V) -> Self {
        [(key, value)].into_iter().collect()
    }
}

impl<M: Map> Map for Option<M> {
    type Key = M::Key;
    type Value = M::Value;

    fn of(key: M::Key, value: M::Value) -> Self {
        Some(M::of(key, value))
    }
}
