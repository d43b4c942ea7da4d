//! Applies a rename, a set or compression to every occurrence of an attribute, as a derived type would.

use serde::Deserialize;

use super::stored_types::convert_to_set;
use crate::cli::training::compute_value_size;
use crate::convert::Pattern;
use crate::encoding::compression::{Compression, NestingGuard};
use crate::error::Excerpt;
use crate::{Error, ErrorKind, Item, Result, Value};

/// The what-if options of one attribute.
#[derive(Clone, Deserialize)]
pub struct Change {
    /// The names from the item downwards. A list adds no segment, so the change applies to each of its maps.
    pub path: Vec<String>,
    #[serde(default)]
    pub rename: Option<String>,
    #[serde(default)]
    pub set: bool,
    #[serde(default)]
    pub compress: bool,
}

impl Change {
    pub fn to_pattern(&self) -> Pattern {
        self.path.iter().fold(Pattern::default(), |pattern, name| pattern.join(Some(name)))
    }

    pub fn get_name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    fn get_parent_path(&self) -> &[String] {
        &self.path[..self.path.len().saturating_sub(1)]
    }

    /// Returns the arguments of `#[dyno(…)]` other than the encoding.
    pub fn list_arguments(&self) -> Vec<String> {
        let rename = self.rename.as_ref().map(|name| format!("rename = {name:?}"));
        self.compress.then(|| "compress".to_owned()).into_iter().chain(rename).collect()
    }

    /// Returns the billed size of all occurrences in `item`, if the attribute is stored as `name`.
    pub fn measure_occurrences(&self, item: &Item, name: &str) -> usize {
        self.to_pattern()
            .find_values(item)
            .into_iter()
            .map(|value| name.len() + compute_value_size(value))
            .sum()
    }

    /// Stores each list as a set, and omits an empty one. An error leaves `item` unchanged.
    pub fn apply_set(&self, item: &mut Item) -> Result<()> {
        for value in self.to_pattern().find_values(item) {
            convert_list(value)?;
        }
        let name = self.get_name();
        visit_maps(item, self.get_parent_path(), &mut |map| {
            let Some(value) = map.get_mut(name) else { return Ok(()) };
            match convert_list(value)? {
                Some(set) => *value = set,
                None => drop(map.remove(name)),
            }
            Ok(())
        })
    }

    /// Compresses each value that this makes smaller. `nesting` is the number of enclosing compressed fields.
    pub fn apply_compression(&self, item: &mut Item, nesting: usize) -> Result<()> {
        const COMPRESSION: Compression =
            Compression { is_written: true, writes_dictionary: false, dictionaries: &[] };

        let _guards = Vec::from_iter((0..nesting).map(|_| NestingGuard::enter()));
        visit_maps(item, self.get_parent_path(), &mut |map| {
            if let Some(value) = map.get_mut(self.get_name()) {
                let mut uncompressed = value.clone();
                sort_sets(&mut uncompressed);
                *value = COMPRESSION.compress(uncompressed)?;
            }
            Ok(())
        })
    }

    /// Returns an error if the new name is invalid, or a sibling in `item` or in `earlier_changes` has it.
    pub fn check_rename(&self, item: &Item, earlier_changes: &[Change]) -> Result<()> {
        let Some(new_name) = &self.rename else { return Ok(()) };
        crate::item_size(&Item::from_iter([(new_name.as_str(), Value::Null)]))?;
        let sibling = Change {
            path: [self.get_parent_path(), std::slice::from_ref(new_name)].concat(),
            ..self.clone()
        };
        let is_same_rename =
            |other: &Change| other.rename == self.rename && other.get_parent_path() == self.get_parent_path();
        if sibling.to_pattern().find_values(item).is_empty() && !earlier_changes.iter().any(is_same_rename) {
            return Ok(());
        }
        let message = format!("another attribute is named {}; choose a different name", Excerpt(new_name));
        Err(Error::new(ErrorKind::Duplicate, message))
    }

    /// Keeps the order of the attributes, on which the size of a compressed parent depends.
    pub fn apply_rename(&self, item: &mut Item) -> Result<()> {
        let Some(new_name) = &self.rename else { return Ok(()) };
        let rename_entry =
            |(name, value)| (if name == self.get_name() { new_name.clone() } else { name }, value);
        visit_maps(item, self.get_parent_path(), &mut |map| {
            *map = std::mem::take(map).into_iter().map(rename_entry).collect();
            Ok(())
        })
    }
}

/// Returns what a field with `#[dyno(set)]` stores for `value`, or `None` if it is omitted.
fn convert_list(value: &Value) -> Result<Option<Value>> {
    match value {
        Value::L(list) if list.is_empty() => Ok(None),
        Value::L(list) => {
            let set = convert_to_set(list)?;
            crate::item_size(&std::collections::BTreeMap::from([("set", &set)]))?;
            Ok(Some(set))
        }
        _ if value.is_set() || value.is_null() => Ok(Some(value.clone())),
        other => Err(Error::mismatch("a list to store as a set", other.tag())),
    }
}

/// The inferred type stores a set as a `BTreeSet`, and the order of its members affects the compressed size.
fn sort_sets(value: &mut Value) {
    match value {
        Value::Ss(members) => members.sort(),
        Value::Ns(members) => members.sort(),
        Value::Bs(members) => members.sort(),
        Value::L(list) => list.iter_mut().for_each(sort_sets),
        Value::M(map) => map.values_mut().for_each(sort_sets),
        _ => {}
    }
}

/// Calls `on_map` with each map at `path` in `map`, including those inside lists.
fn visit_maps(
    map: &mut Item,
    path: &[String],
    on_map: &mut impl FnMut(&mut Item) -> Result<()>,
) -> Result<()> {
    let Some((name, remaining_path)) = path.split_first() else { return on_map(map) };
    let mut values = Vec::from_iter(map.get_mut(name));
    while let Some(value) = values.pop() {
        match value {
            Value::M(child) => visit_maps(child, remaining_path, on_map)?,
            Value::L(list) => values.extend(list),
            _ => {}
        }
    }
    Ok(())
}
