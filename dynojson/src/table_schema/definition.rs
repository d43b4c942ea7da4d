//! A table's configuration, in DynamoDB's terms.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::value::tag::Tag;

#[derive(Debug, Default)]
pub struct TableDefinition {
    pub key: KeyDefinition,
    /// The type of each key attribute of the table and its indexes.
    pub attribute_types: BTreeMap<String, Tag>,
    pub indexes: BTreeMap<String, IndexDefinition>,
    pub ttl_attribute: Option<String>,
}

/// The names of the attributes in the key of a table or an index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyDefinition {
    pub partition: Vec<String>,
    pub sort: Vec<String>,
}

impl KeyDefinition {
    pub fn iter_names(&self) -> impl Iterator<Item = &String> {
        self.partition.iter().chain(&self.sort)
    }

    /// Returns each name with its `KeyType`.
    pub fn iter_elements(&self) -> impl Iterator<Item = (&String, &'static str)> {
        let partition = self.partition.iter().map(|name| (name, "HASH"));
        partition.chain(self.sort.iter().map(|name| (name, "RANGE")))
    }
}

impl fmt::Display for KeyDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the partition key {:?} and ", self.partition)?;
        if self.sort.is_empty() {
            f.write_str("no sort key")
        } else {
            write!(f, "the sort key {:?}", self.sort)
        }
    }
}

#[derive(Debug)]
pub struct IndexDefinition {
    pub key: KeyDefinition,
    pub is_local: bool,
    /// The attributes that it stores besides the keys, or `None` for all of them.
    pub non_key_attributes: Option<BTreeSet<String>>,
}

impl IndexDefinition {
    /// Returns the index's `ProjectionType`.
    pub fn get_projection_type(&self) -> &'static str {
        match &self.non_key_attributes {
            None => "ALL",
            Some(names) if names.is_empty() => "KEYS_ONLY",
            Some(_) => "INCLUDE",
        }
    }
}
