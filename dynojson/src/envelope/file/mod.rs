//! Reads and writes files of items and changes, in constant memory.

pub(super) mod changes;
pub(super) mod error;
pub(super) mod export;
pub(super) mod export_line;
mod export_reader;
pub(super) mod import;
pub(super) mod manifest;
