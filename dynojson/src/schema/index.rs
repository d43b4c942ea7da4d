//! Describes a secondary index, as one entity declares it.

use super::keys::KeyAttribute;

#[derive(Debug)]
pub struct Index {
    pub name: &'static str,
    /// One to four attributes.
    pub partition_key: &'static [&'static KeyAttribute],
    /// Zero to four attributes.
    pub sort_key: &'static [&'static KeyAttribute],
    pub is_local: bool,
    pub projection: IndexProjection,
}

/// What an index stores besides its keys and the table's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IndexProjection {
    All,
    KeysOnly,
    /// The attributes with these stored names, and the entity's tag.
    Include(&'static [&'static str]),
}

impl Index {
    /// Returns the attributes of the partition key, and then those of the sort key.
    pub(crate) fn iter_key_attributes(&self) -> impl Iterator<Item = &'static KeyAttribute> + use<> {
        self.partition_key.iter().chain(self.sort_key).copied()
    }
}
