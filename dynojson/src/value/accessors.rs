//! Type tests and accessors for the content of a [`Value`].

use std::mem;

use super::Value;
use super::item::Item;
use crate::numeric::number::Number;

macro_rules! define_type_tests {
    ($($name:ident: $variant:ident;)*) => {$(
        #[doc = concat!("Whether this is [`Value::", stringify!($variant), "`].")]
        pub fn $name(&self) -> bool {
            matches!(self, Value::$variant { .. })
        }
    )*};
}

macro_rules! define_accessors {
    ($($(#[$attribute:meta])* $name:ident: $variant:ident($content:pat) => $result:expr, $type:ty;)*) => {$(
        #[doc = concat!("Returns the content if this is [`Value::", stringify!($variant), "`].")]
        $(#[$attribute])*
        pub fn $name(&self) -> Option<$type> {
            match self {
                Value::$variant($content) => Some($result),
                _ => None,
            }
        }
    )*};
}

macro_rules! define_mutable_accessors {
    ($($(#[$attribute:meta])* $name:ident: $variant:ident, $type:ty;)*) => {$(
        #[doc = concat!("Returns a mutable reference to the content if this is [`Value::", stringify!($variant), "`].")]
        $(#[$attribute])*
        pub fn $name(&mut self) -> Option<&mut $type> {
            match self {
                Value::$variant(content) => Some(content),
                _ => None,
            }
        }
    )*};
}

impl Value {
    define_type_tests! {
        is_string: S;
        is_number: N;
        is_bytes: B;
        is_bool: Bool;
        is_null: Null;
        is_map: M;
        is_list: L;
    }

    /// Whether this is [`Value::Ss`], [`Value::Ns`] or [`Value::Bs`].
    pub fn is_set(&self) -> bool {
        matches!(self, Value::Ss(_) | Value::Ns(_) | Value::Bs(_))
    }

    define_accessors! {
        as_str: S(text) => text, &str;
        as_number: N(number) => *number, Number;
        as_bytes: B(bytes) => bytes, &[u8];
        as_bool: Bool(value) => *value, bool;
        #[doc(alias = "as_object")]
        as_map: M(map) => map, &Item;
        #[doc(alias = "as_array")]
        as_list: L(list) => list, &[Value];
        as_string_set: Ss(set) => set, &[String];
        as_number_set: Ns(set) => set, &[Number];
        as_binary_set: Bs(set) => set, &[Vec<u8>];
    }

    define_mutable_accessors! {
        as_string_mut: S, String;
        as_bytes_mut: B, Vec<u8>;
        #[doc(alias = "as_object_mut")]
        as_map_mut: M, Item;
        #[doc(alias = "as_array_mut")]
        as_list_mut: L, Vec<Value>;
        as_string_set_mut: Ss, Vec<String>;
        as_number_set_mut: Ns, Vec<Number>;
        as_binary_set_mut: Bs, Vec<Vec<u8>>;
    }

    /// Returns the number if it is an integer in the range of `i64`.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_integer()
    }

    /// Returns the number if it is an integer in the range of `u64`.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.to_integer()
    }

    /// Returns the number if it converts to `f64` and back unchanged. [`Number::to_f64`] rounds instead.
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number()?.to_exact_f64()
    }

    /// Returns the value, and replaces it with [`Value::Null`].
    pub fn take(&mut self) -> Value {
        mem::take(self)
    }
}
