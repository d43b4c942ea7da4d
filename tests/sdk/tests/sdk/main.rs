//! Tests the `aws-sdk` feature through the official client.
//!
//! The tests share one binary, because linking the SDK and SQLite is slow.

mod attribute_renames;
mod bulk;
mod compact_forms;
mod convert;
mod differential;
mod entities;
mod error_handling;
mod fixtures;
mod indexes;
mod key_parsing;
mod locking;
mod missing_values;
mod model;
mod numbers;
mod operations;
mod pagination;
mod provisioning;
mod request_bodies;
mod request_cache;
mod retries;
mod tickets;
mod updates;
mod variant_renames;
