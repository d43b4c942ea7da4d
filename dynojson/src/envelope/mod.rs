//! Reads and writes the JSON that AWS wraps around items: stream events, exports, import files and
//! response pages. It needs no AWS crate.
//!
//! | To | Use |
//! | --- | --- |
//! | handle a Lambda event, a GetRecords response or a Pipes batch | [`Event`], [`BatchResponse`] |
//! | read change records from a file, as Firehose delivers them | [`ChangeFile`] |
//! | read an export | [`Export`], [`IncrementalExport`] |
//! | write a file to import | [`ImportFile`], [`ImportWriter`] |
//! | read a Query, Scan or other response that contains items | [`Page`] |
//! | check a type against stored items | [`DryRun`] |
//!
//! The types that open files require the default feature `files`. zstd requires the feature `zstd`.

// To add an envelope, start with the table in `members.rs`.
pub(crate) mod classify;
mod dry_run;
#[cfg(feature = "files")]
mod file;
pub(crate) mod members;
mod page;
mod stream;

pub use dry_run::{DryRun, Finding};
#[cfg(feature = "cli")]
pub(crate) use file::manifest::find_table_description;
#[cfg(feature = "files")]
pub use file::{
    changes::ChangeFile,
    error::FileError,
    export::{Export, IncrementalExport},
    export_line::ExportedChange,
    import::{ImportFile, ImportWriter},
    manifest::{DataFile, data_files},
};
pub use page::Page;
pub use stream::change::{BadRecord, Change, ChangeKind, Record};
pub use stream::event::Event;
pub use stream::response::BatchResponse;

#[cfg(feature = "files")]
pub use crate::io::input::{open, unpack};

/// Implements `from_slice`, `FromStr` and `Deserialize` for `$type<T>`, which must have a function
/// `fn from_document(&mut Document) -> Result<Self>`.
macro_rules! impl_from_text {
    ($type:ident) => {
        impl<T: serde::de::DeserializeOwned> $type<T> {
            /// Parses JSON in UTF-8 or UTF-16, with or without a byte-order mark.
            pub fn from_slice(bytes: &[u8]) -> $crate::Result<Self> {
                $crate::Document::text(bytes)?.parse()
            }
        }

        impl<T: serde::de::DeserializeOwned> std::str::FromStr for $type<T> {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::Document::read(text, |document| {
                    let text = document.rest().as_bytes();
                    Self::from_document(document)
                        .map_err(|error| $crate::json::input::explain_other_format(text, error))
                })
            }
        }

        impl<'de, T: serde::de::DeserializeOwned> serde::Deserialize<'de> for $type<T> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::Document::text_of(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

use impl_from_text;

/// Stores `value` in `slot`, or returns a duplicate member error if `slot` is already set.
///
/// The caller adds the member's name to the error's path.
#[inline]
fn set_once<T>(slot: &mut Option<T>, value: T) -> crate::Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(create_duplicate_member_error()),
    }
}

#[cold]
fn create_duplicate_member_error() -> crate::Error {
    crate::Error::new(crate::ErrorKind::Duplicate, "duplicate member")
}
