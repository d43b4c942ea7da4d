//! Finds duplicate primary keys, with the same small amount of memory for a key of any length.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::{Result, bail};
use hashbrown::HashTable;

use crate::Value;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::input::{InputSource, Position};

/// A 96-bit hash. Among a billion distinct keys, the probability of any collision is below 10⁻¹¹.
pub type KeyHash = [u32; 3];

/// Its seed is random, so no input can be constructed to collide.
#[derive(Default)]
pub struct KeyHasher {
    state: RandomState,
}

impl KeyHasher {
    /// Hashes the attribute values of a valid primary key.
    pub fn hash_key(&self, values: &[Value]) -> KeyHash {
        let parts: Vec<Cow<'_, [u8]>> = values
            .iter()
            .map(|value| match value {
                Value::S(text) => text.as_bytes().into(),
                Value::N(number) => number.to_string().into_bytes().into(),
                Value::B(bytes) => bytes.into(),
                _ => unreachable!("a valid key has only the types S, N and B"),
            })
            .collect();
        let [first, second] = [0_u8, 1].map(|domain| self.state.hash_one((domain, &parts)));
        [first as u32, (first >> 32) as u32, second as u32]
    }
}

/// The location of the first item with each key.
#[derive(Default)]
pub struct KeyIndex {
    /// In input order.
    entries: Vec<Entry>,
    /// Indexes into `entries`. Storing them instead of the entries makes the table's unused capacity small.
    table: HashTable<u32>,
    /// Each source, and the index of its first entry.
    sources: Vec<(usize, Arc<InputSource>)>,
}

struct Entry {
    hash: KeyHash,
    line: PackedNumber,
    column: PackedNumber,
}

/// The low 48 bits of a number, in little-endian order.
type PackedNumber = [u8; 6];

impl KeyIndex {
    /// Reserves memory for `key_count` more keys, so that exhausting it is an error instead of an abort.
    pub fn reserve(&mut self, key_count: usize) -> Result<()> {
        let entries = &mut self.entries;
        if u32::try_from(entries.len() + key_count).is_err()
            || entries.try_reserve(key_count).is_err()
            || self
                .table
                .try_reserve(key_count, |&index| get_table_hash(entries[index as usize].hash))
                .is_err()
        {
            bail!(
                "cannot keep more than {} keys in memory; check the input in parts, or omit `--partition-key`",
                entries.len()
            );
        }
        Ok(())
    }

    /// Adds a key, for which memory must be reserved. If it is a duplicate, returns its first location.
    pub fn insert(&mut self, hash: KeyHash, location: &SourceLocation) -> Option<SourceLocation> {
        let entries = &mut self.entries;
        if let Some(&index) =
            self.table.find(get_table_hash(hash), |&index| entries[index as usize].hash == hash)
        {
            return Some(self.get_location(index as usize));
        }
        let index = entries.len();
        let Position { line, column } = location.position;
        entries.push(Entry { hash, line: pack_number(line), column: pack_number(column) });
        self.table.insert_unique(get_table_hash(hash), index as u32, |&index| {
            get_table_hash(entries[index as usize].hash)
        });
        if !self.sources.last().is_some_and(|(_, source)| Arc::ptr_eq(source, &location.source)) {
            self.sources.push((index, Arc::clone(&location.source)));
        }
        None
    }

    fn get_location(&self, index: usize) -> SourceLocation {
        let (_, source) =
            &self.sources[self.sources.partition_point(|(first_index, _)| *first_index <= index) - 1];
        let Entry { line, column, .. } = self.entries[index];
        SourceLocation {
            source: Arc::clone(source),
            position: Position { line: unpack_number(line), column: unpack_number(column) },
        }
    }
}

fn get_table_hash([low, high, _]: KeyHash) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn pack_number(number: usize) -> PackedNumber {
    let [low_bytes @ .., _, _] = (number as u64).to_le_bytes();
    low_bytes
}

fn unpack_number(bytes: PackedNumber) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}
