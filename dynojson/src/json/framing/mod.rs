//! Finds the boundaries of JSON values, members and lines without parsing their contents.
//!
//! These functions do not validate the text. The caller parses each range that they return.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "only the command line splits documents of unknown type")
)]

mod blocks;
#[cfg(feature = "files")]
mod lines;
mod members;
mod minify;
mod tags;
mod value;
mod whitespace;

#[cfg(feature = "files")]
pub use lines::LineReader;
pub use members::{
    RawMember, find_member, find_top_level_value, get_first_member, iter_elements, iter_members,
};
pub use minify::read_minified_object;
pub use tags::may_contain_scalar_tag;
pub use value::{ScanResult, expects_value, find_last_document_start, scan_value};
pub use whitespace::{TrimJson, is_whitespace};
