//! The serde implementations of `Value`, `Item` and `Number`: lossless in this format, and plain data in others.

mod plain;
mod read;
pub(crate) mod tagged;
pub(crate) mod write;
