//! The write units that one write consumes in a table and in each of its secondary indexes.

use std::collections::{BTreeMap, BTreeSet};

use super::capacity::{Capacity, WriteMode};
use crate::error::Result;
use crate::ser::item_size;
use crate::value::Value;
use crate::value::item::Item;

/// The attributes that a secondary index stores.
#[derive(Clone, Debug)]
pub struct IndexLayout {
    pub name: String,
    /// The partition and sort key attributes. An item that lacks one of them is not in the index.
    pub key_attributes: Vec<String>,
    /// The attributes that it stores besides its keys and the table's, or `None` for all of them.
    pub non_key_attributes: Option<BTreeSet<String>>,
}

impl IndexLayout {
    /// Returns the attributes of `item` that the index stores, or `None` if `item` is not in the index.
    pub fn project<'a>(&self, item: &'a Item, table_key: &[String]) -> Option<BTreeMap<&'a str, &'a Value>> {
        let is_projected = |name: &String| {
            self.non_key_attributes.as_ref().is_none_or(|names| names.contains(name))
                || self.key_attributes.contains(name)
                || table_key.contains(name)
        };
        let entries = item.iter().filter(|(name, _)| is_projected(name));
        let is_indexed = self.key_attributes.iter().all(|name| item.contains_key(name));
        is_indexed.then(|| entries.map(|(name, value)| (name.as_str(), value)).collect())
    }
}

/// The write units of one write outside a transaction. See
/// [`TableSchema::compute_write_units`](crate::TableSchema::compute_write_units).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteUnits {
    /// The units that the table itself consumes.
    pub table: usize,
    /// The units of each secondary index by name, which are 0 for an index that the write does not change.
    pub indexes: BTreeMap<String, usize>,
}

impl WriteUnits {
    /// Returns the units of the table and all its indexes.
    pub fn total(&self) -> usize {
        self.table + self.indexes.values().sum::<usize>()
    }
}

/// Returns the units of a write that replaces `old` by `new`, where `None` is an item that does not exist.
/// `table_key` contains the names of the table's key attributes.
pub fn compute_write_units(
    old: Option<&Item>,
    new: Option<&Item>,
    table_key: &[String],
    indexes: &[IndexLayout],
) -> Result<WriteUnits> {
    let table = count_units(old)?.max(count_units(new)?).max(1);
    let mut units = WriteUnits { table, indexes: BTreeMap::new() };
    for index in indexes {
        let [old, new] = [old, new].map(|item| index.project(item?, table_key));
        let (old_units, new_units) = (count_units(old.as_ref())?, count_units(new.as_ref())?);
        let has_same_key = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| {
            index.key_attributes.iter().all(|name| old.get(name.as_str()) == new.get(name.as_str()))
        });
        let index_units = match has_same_key {
            true if old == new => 0,
            true => old_units.max(new_units),
            // A change of the key deletes one entry and inserts another.
            false => old_units + new_units,
        };
        units.indexes.insert(index.name.clone(), index_units);
    }
    Ok(units)
}

fn count_units(item: Option<&impl serde::Serialize>) -> Result<usize> {
    item.map_or(Ok(0), |item| Ok(Capacity::of(item_size(item)?).write_units(WriteMode::Standard)))
}
