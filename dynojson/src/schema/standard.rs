//! The shapes of the standard library's types, and of the crates behind features.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::bounds::Bounds;
use super::depth::{Depth, ShapeAtDepth, ShapeOf, Shaped};
use super::{Body, Derived, Field, MAX_NUMBER_LENGTH, Names, Shape};
use crate::numeric::number::Number;
use crate::value::item::Item;
use crate::value::limits::NUMBER_BYTES;
use crate::value::tag::Tag;

// These identify the two types whose encoded size is known. They cannot collide with the name of a derived
// type, which contains no `::`.
pub const UUID_NAME: &str = "uuid::Uuid";
pub const DECIMAL_NAME: &str = "rust_decimal::Decimal";

/// Implements `Shaped` for each `types => shape;` entry. A `for [...]` prefix declares generic parameters.
macro_rules! impl_shaped {
    (@each $parameters:tt $shape:expr; $($type:ty),+) => {
        $(impl_shaped!(@one $parameters $shape; $type);)+
    };
    (@one [$($parameters:tt)*] $shape:expr; $type:ty) => {
        impl<$($parameters)*> Shaped for $type {
            type AtDepth<D: Depth> = Self;
        }

        impl<D: Depth, $($parameters)*> ShapeAtDepth<D> for $type {
            const SHAPE: Shape = $shape;
        }
    };
    ($(for $parameters:tt $($type:ty),+ => $shape:expr;)+) => {
        $(impl_shaped!(@each $parameters $shape; $($type),+);)+
    };
    ($($($type:ty),+ => $shape:expr;)+) => {
        $(impl_shaped!(@each [] $shape; $($type),+);)+
    };
}

/// `min_bytes` and `max_bytes` bound the billed size, and `max_text_len` bounds the length as a map key.
const fn create_number_shape(min_bytes: usize, max_bytes: usize, max_text_len: usize) -> Shape {
    Shape::Fixed(Tag::N, Bounds::new(min_bytes, max_bytes), Bounds::new(1, max_text_len))
}

const fn create_string_shape(min_bytes: usize, max_bytes: usize) -> Shape {
    Shape::Fixed(Tag::S, Bounds::new(min_bytes, max_bytes), Bounds::new(min_bytes, max_bytes))
}

/// The shape of a type that serde serializes as a struct with these fields.
macro_rules! record_shape {
    ($($name:literal: $shape:expr),*) => {
        Shape::Derived(&Derived::new::<Self, D>("", Body::Record(&[$(
            Field { names: Names { ident: $name, serde_name: $name, accepted: &[$name] }, shape: $shape, ..Field::PLAIN }
        ),*])))
    };
}

// The size of a number is one byte, plus one for each pair of digits, plus one if it is negative.
impl_shaped! {
    u8 => Shape::Byte;
    u16 => create_number_shape(1, 4, 5);
    u32 => create_number_shape(1, 6, 10);
    u64, usize => create_number_shape(1, 11, 20);
    u128 => create_number_shape(1, NUMBER_BYTES, 39);
    i8 => create_number_shape(1, 4, 4);
    i16 => create_number_shape(1, 5, 6);
    i32 => create_number_shape(1, 7, 11);
    i64, isize => create_number_shape(1, 12, 20);
    i128 => create_number_shape(1, NUMBER_BYTES, 40);
    NonZero<u8> => create_number_shape(2, 3, 3);
    NonZero<u16> => create_number_shape(2, 4, 5);
    NonZero<u32> => create_number_shape(2, 6, 10);
    NonZero<u64>, NonZero<usize> => create_number_shape(2, 11, 20);
    NonZero<i32> => create_number_shape(2, 7, 11);
    NonZero<i64> => create_number_shape(2, 12, 20);
    f32 => create_number_shape(1, 7, MAX_NUMBER_LENGTH);
    f64 => create_number_shape(1, 11, MAX_NUMBER_LENGTH);
    Number => create_number_shape(1, NUMBER_BYTES, MAX_NUMBER_LENGTH);

    bool => Shape::Fixed(Tag::Bool, Bounds::exactly(1), Bounds::new("true".len(), "false".len()));
    () => Shape::Fixed(Tag::Null, Bounds::exactly(1), Bounds::EMPTY);

    char => create_string_shape(1, 4);
    str, String, Path, PathBuf => Shape::VariableLength(Tag::S);
    Ipv4Addr => create_string_shape(7, 15);
    Ipv6Addr, IpAddr => create_string_shape(2, 39);
    Duration => record_shape!("secs": create_number_shape(1, 11, 0), "nanos": create_number_shape(1, 6, 0));
    SystemTime => record_shape!(
        "secs_since_epoch": create_number_shape(1, 11, 0),
        "nanos_since_epoch": create_number_shape(1, 6, 0)
    );
    Item => Shape::Map(&Shape::VariableLength(Tag::S), &Shape::Foreign);
}

impl_shaped! {
    for [T: ?Sized] PhantomData<T> => ShapeOf::<(), D>::SHAPE;
    for [T: Shaped] Option<T> => Shape::Option(&ShapeOf::<T, D>::SHAPE);
    for [T: Shaped + ?Sized] &T, &mut T, Box<T>, Rc<T>, Arc<T> => ShapeOf::<T, D>::SHAPE;
    for [T: Shaped + ToOwned + ?Sized] Cow<'_, T> => ShapeOf::<T, D>::SHAPE;
    for [T: Shaped] [T], Vec<T>, VecDeque<T>, LinkedList<T>, BinaryHeap<T>, BTreeSet<T> => Shape::List(&ShapeOf::<T, D>::SHAPE);
    for [T: Shaped, H] HashSet<T, H> => Shape::List(&ShapeOf::<T, D>::SHAPE);
    for [T: Shaped, const N: usize] [T; N] => Shape::Array(&ShapeOf::<T, D>::SHAPE, N);
    for [K: Shaped, T: Shaped] BTreeMap<K, T> => Shape::Map(&ShapeOf::<K, D>::SHAPE, &ShapeOf::<T, D>::SHAPE);
    for [K: Shaped, T: Shaped, H] HashMap<K, T, H> => Shape::Map(&ShapeOf::<K, D>::SHAPE, &ShapeOf::<T, D>::SHAPE);
}

macro_rules! impl_shaped_for_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl_shaped!(@one [$first: Shaped, $($rest: Shaped),*]
            Shape::Tuple(&[ShapeOf::<$first, D>::SHAPE, $(ShapeOf::<$rest, D>::SHAPE),*]); ($first, $($rest),*));
        impl_shaped_for_tuples!($($rest)*);
    };
}

impl_shaped_for_tuples!(T0 T1 T2 T3 T4 T5 T6 T7);

/// Wraps `$shape` in a newtype, so that an encoding can identify the type by `$name`.
#[cfg(any(feature = "uuid", feature = "rust_decimal"))]
macro_rules! named_shape {
    ($name:expr, $shape:expr) => {
        Shape::Derived(&Derived::new::<Self, D>(
            $name,
            Body::Newtype(&Field { shape: $shape, ..Field::PLAIN }),
        ))
    };
}

#[cfg(feature = "uuid")]
impl_shaped!(uuid::Uuid => named_shape!(UUID_NAME, create_string_shape(36, 36)););

// 29 digits, a sign and a decimal point.
#[cfg(feature = "rust_decimal")]
impl_shaped!(rust_decimal::Decimal => named_shape!(DECIMAL_NAME, create_string_shape(1, 31)););

// In the longest dates, the year has a sign and six digits, and the second has nine fractional digits.
#[cfg(feature = "jiff")]
impl_shaped! {
    jiff::Timestamp => create_string_shape(20, 33);
    jiff::civil::DateTime => create_string_shape(19, 32);
    jiff::civil::Date => create_string_shape(10, 13);
    jiff::civil::Time => create_string_shape(8, 18);
}

#[cfg(feature = "chrono")]
impl_shaped! {
    chrono::DateTime<chrono::Utc> => create_string_shape(20, 33);
    chrono::DateTime<chrono::FixedOffset> => create_string_shape(20, 38);
    chrono::NaiveDateTime => create_string_shape(19, 32);
    chrono::NaiveDate => create_string_shape(10, 13);
    chrono::NaiveTime => create_string_shape(8, 18);
}

// These are lists of numbers or, under time's feature `serde-human-readable`, text. The bounds cover both.
#[cfg(feature = "time")]
impl_shaped! {
    time::OffsetDateTime => create_string_shape(22, 42);
    time::UtcDateTime, time::PrimitiveDateTime => create_string_shape(16, 32);
    time::Date => create_string_shape(8, 13);
}
