//! Finds an attribute of an [`Item`](super::item::Item) by its name.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::duplicates::compute_fingerprint;

/// Up to this entry count, a linear search is faster than allocating a hash table.
const MAX_LINEAR_LEN: usize = 16;

/// An index of the names in a list of entries. The caller owns the list, and passes it as `entries`.
#[derive(Clone)]
pub enum NameIndex {
    /// A linear search, with a Bloom filter that avoids the search for most new names.
    Linear(u64),
    Hashed(Box<IndexTable>),
}

/// A hash table of indices into the list of entries, keyed by the name of the entry.
#[derive(Clone, Default)]
pub struct IndexTable {
    table: HashTable<usize>,
    hasher: RandomState,
}

impl Default for NameIndex {
    fn default() -> Self {
        NameIndex::Linear(0)
    }
}

impl NameIndex {
    #[inline]
    pub fn find<V>(&self, entries: &[(String, V)], name: &str) -> Option<usize> {
        match self {
            NameIndex::Linear(_) => entries.iter().position(|(other, _)| other == name),
            NameIndex::Hashed(hashed) => {
                hashed.table.find(hashed.hasher.hash_one(name), |&index| entries[index].0 == name).copied()
            }
        }
    }

    /// Returns the index of `name`. If it is absent, registers it and returns `None`, and the caller must
    /// then append an entry with that name.
    #[inline]
    pub fn find_or_add<V>(&mut self, entries: &[(String, V)], name: &str) -> Option<usize> {
        match self {
            NameIndex::Linear(filter) if entries.len() < MAX_LINEAR_LEN => {
                let hash = compute_fingerprint(name.as_bytes());
                let bits = 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
                let may_contain = *filter & bits == bits;
                *filter |= bits;
                if may_contain { self.find(entries, name) } else { None }
            }
            NameIndex::Linear(_) => self.convert_to_hashed(entries).find_or_add(entries, name),
            NameIndex::Hashed(hashed) => hashed.find_or_add(entries, name),
        }
    }

    #[cold]
    fn convert_to_hashed<V>(&mut self, entries: &[(String, V)]) -> &mut NameIndex {
        let mut hashed =
            IndexTable { table: HashTable::with_capacity(4 * MAX_LINEAR_LEN), ..IndexTable::default() };
        for (index, (name, _)) in entries.iter().enumerate() {
            hashed.find_or_add(&entries[..index], name);
        }
        *self = NameIndex::Hashed(Box::new(hashed));
        self
    }

    /// Updates the index after the entry at `removed_index` is removed and the later entries shift down.
    pub fn remove(&mut self, removed_index: usize) {
        if let NameIndex::Hashed(hashed) = self {
            hashed.table.retain(|index| {
                let is_retained = *index != removed_index;
                *index -= usize::from(*index > removed_index);
                is_retained
            });
        }
    }
}

impl IndexTable {
    fn find_or_add<V>(&mut self, entries: &[(String, V)], name: &str) -> Option<usize> {
        let hash = |name: &str| self.hasher.hash_one(name);
        let slot =
            self.table.entry(hash(name), |&index| entries[index].0 == name, |&index| hash(&entries[index].0));
        let index = *slot.or_insert(entries.len()).get();
        if index < entries.len() { Some(index) } else { None }
    }
}
