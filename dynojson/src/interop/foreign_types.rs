//! Identifies the deserialization targets of other crates that need a number in a specific form.
//!
//! The decimal types are identified by name, which needs no dependency on their crates.

use std::any::type_name;

use super::is_same_type;

/// Whether `T` is `bigdecimal::BigDecimal`.
#[inline]
pub fn is_big_decimal<T>() -> bool {
    type_name::<T>() == "bigdecimal::BigDecimal"
}

/// Whether `T` is `rust_decimal::Decimal`.
#[inline]
pub fn is_rust_decimal<T>() -> bool {
    type_name::<T>() == "rust_decimal::decimal::Decimal"
}

/// Whether `T` is `serde_json::Value` or `serde_json::Number`.
#[inline]
pub fn is_serde_json_value_or_number<T>() -> bool {
    is_same_type::<T, serde_json::Value>() || is_same_type::<T, serde_json::Number>()
}
