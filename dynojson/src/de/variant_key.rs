//! Detects a map that contains one enum variant under two of its names.
//!
//! The map's visitor would keep only the last entry. Only the enum knows which names are aliases, so
//! its generated code records the variant that it has read, and the map access compares the records.

use std::cell::Cell;

use crate::error::{Error, ErrorKind, Result};

thread_local! {
    static LAST_VARIANT_INDEX: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Records the index of a variant of an enum that has aliases.
#[inline]
pub fn record_variant(index: usize) {
    LAST_VARIANT_INDEX.set(Some(index));
}

/// The variants among the keys of one map.
#[derive(Default)]
pub struct VariantKeys(Vec<usize>);

impl VariantKeys {
    /// Calls `read_key`, and fails if it reads a variant that an earlier key of the map named.
    #[inline]
    pub fn check<K>(&mut self, read_key: impl FnOnce() -> Result<K>) -> Result<K> {
        LAST_VARIANT_INDEX.set(None);
        let key = read_key()?;
        if let Some(index) = LAST_VARIANT_INDEX.get() {
            if self.0.contains(&index) {
                let message = "the map contains this variant under two of its names; run the item's backfill";
                return Err(Error::new(ErrorKind::Duplicate, message));
            }
            self.0.push(index);
        }
        Ok(key)
    }
}
