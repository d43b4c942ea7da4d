//! A serde format for DynamoDB JSON, with sets, short stored names and compile-time item sizes.
//!
//! Structs are converted directly to and from text, with no intermediate tree. An item that DynamoDB would reject
//!
//! is an [`Error`] with the path of the attribute, before any request.
//!
//! ```
//! use dynojson::Dyno;
//!
//! #[derive(Dyno, Debug, PartialEq)]
//! struct Book {
//!     #[dyno(max_len = 13)]
//!     isbn: String,
//!     #[dyno(rename = "n")]
//!     copies: u8,
//! }
//!
//! let book = Book { isbn: "9780140449136".into(), copies: 3 };
//! let text = dynojson::to_string(&book)?;
//!
//! assert_eq!(text, r#"{"isbn":{"S":"9780140449136"},"n":{"N":"3"}}"#);
//! assert_eq!(dynojson::from_str::<Book>(&text)?, book);
//! assert_eq!(dynojson::item_size(&book)?, 20);
//! assert_eq!(Book::SIZE.max, Some(21));
//! # Ok::<(), dynojson::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | write and read any serde type | [`to_string`], [`append`], [`from_str`], [`from_slice`] |
//! | store sets, decimals, times and short names | [`Dyno`](derive@Dyno) |
//! | handle an item with no type | [`Item`], [`Value`], [`Number`] |
//! | put an item inside other JSON | [`Wire`] |
//! | know what an item costs | [`item_size`], [`measure`], [`Dyno::SIZE`] |
//! | build keys, conditions and updates | [`expr`] |
//! | define a table from its entity types | [`TableSchema`] |
//! | read stream events and exports | [`envelope`] |
//! | call DynamoDB | `sdk`, behind the feature `aws-sdk` |
//!
//! The manual is the directory `docs` of the repository.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod convert;
mod de;
mod document;
mod dyno;
mod encoding;
pub mod envelope;
mod error;
pub mod expr;
mod interop;
#[cfg(feature = "files")]
mod io;
mod json;
mod numeric;
#[allow(missing_docs, reason = "public only for generated code")]
mod schema;
#[cfg(feature = "aws-sdk")]
pub mod sdk;
mod ser;
mod size;
mod table_schema;
mod untyped;
mod value;
mod wire;

/// The traits that appear in the bounds of this crate's functions, for use in your own generic code.
pub mod traits {
    pub use crate::de::ItemSource;
    pub use crate::encoding::instant::Instant;
    pub use crate::encoding::nested::{Decode, Encode};
}

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use de::{
    Deserializer, from_item, from_reader, from_slice, from_slice_into, from_str, from_str_into, from_value,
};
pub use document::Document;
pub use dyno::Dyno;
pub use dynojson_derive::Dyno;
pub use dynojson_shorten::shorten;
pub use encoding::{binary, epoch_millis, number, set, timestamp, ttl};
pub use error::path::{Path, Step};
pub use error::{Error, ErrorKind, Result};
pub use numeric::number::Number;
pub use schema::names::{StoredName, StoredNames};
pub use schema::size_bounds::Size;
pub use ser::{
    Serializer, append, item_size, to_item, to_string, to_string_pretty, to_value, to_vec, to_vec_pretty,
    to_writer, to_writer_pretty,
};
pub use size::capacity::{Capacity, ReadMode, WriteMode};
pub use size::cost::{Cost, Prices, Traffic};
pub use size::measure::{AttributeSize, Measurement, measure};
pub use size::visit::{SizeVisitor, visit_sizes};
pub use size::write_units::WriteUnits;
pub use table_schema::TableSchema;
pub use value::Value;
pub use value::entry::ItemEntry;
pub use value::item::Item;
pub use value::limits;
pub use value::lookup::ValueIndex;
pub use value::tag::Tag;
pub use wire::Wire;
