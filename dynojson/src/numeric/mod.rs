//! DynamoDB's decimal numbers, and their conversion to and from Rust's primitive numbers.

pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod literal;
pub(crate) mod number;
