//! Lossless conversions from Rust types to [`Value`].
//!
//! A generic `From<Vec<T>>` would make `Value::from(vec![1.into()])` ambiguous, and a `PartialEq` with
//! another type would do the same to `value == "a".into()`, so neither is implemented.

use std::borrow::Cow;

use super::Value;
use super::item::Item;
use crate::error::{Error, Result};
use crate::numeric::number::Number;

macro_rules! impl_from {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for Value {
            fn from(content: $type) -> Value {
                Value::$variant(content.into())
            }
        }
    )*)*};
}

impl_from! {
    S: String, &str, Cow<'_, str>;
    N: Number, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize;
    Bool: bool;
    M: Item;
    L: Vec<Value>;
}

macro_rules! impl_try_from_number {
    ($($type:ty),*) => {$(
        /// Fails on a number that DynamoDB cannot store.
        impl TryFrom<$type> for Value {
            type Error = Error;

            fn try_from(number: $type) -> Result<Value> {
                Number::try_from(number).map(Value::N)
            }
        }
    )*};
}

impl_try_from_number!(u128, i128, f32, f64);

/// Creates [`Value::Null`].
impl From<()> for Value {
    fn from((): ()) -> Value {
        Value::Null
    }
}

/// Converts `None` to [`Value::Null`].
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::Null, Into::into)
    }
}

/// Creates a list, also from `[u8; N]`. Use [`Value::B`] for binary.
impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(elements: [T; N]) -> Value {
        elements.into_iter().collect()
    }
}

/// Creates a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Value {
        Value::L(elements.into_iter().map(Into::into).collect())
    }
}

/// Creates a map. As with [`Item::insert`], the last value of a duplicate name is kept.
impl<K: Into<String>, V: Into<Value>> FromIterator<(K, V)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(attributes: I) -> Value {
        Value::M(attributes.into_iter().collect())
    }
}
