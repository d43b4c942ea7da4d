//! A table's primary key and secondary indexes, from the command line or from a description in the input.

use serde_json::Value as Json;

use crate::size::write_units::IndexLayout;
use crate::{Item, Value};

/// DynamoDB allows 20 global and 5 local indexes by default. This bounds the work for each item.
const MAX_INDEXES: usize = 100;

/// A table has at most two, but an input can contain several tables or invalid keys.
const MAX_PRIMARY_KEY_NAMES: usize = 20;

#[derive(Clone, Default)]
pub struct TableLayout {
    pub partition_key: Option<String>,
    pub sort_key: Option<String>,
    /// The attributes of the primary key. A change record names them without their roles.
    pub primary_key_names: Vec<String>,
    pub indexes: Vec<IndexLayout>,
}

impl TableLayout {
    /// Adds the keys and indexes in `description`, which is all or part of the output of `describe-table`
    /// or of a table in a NoSQL Workbench model.
    pub fn add_description(&mut self, description: &Json) {
        if let Some(elements) = description.as_array() {
            return elements.iter().for_each(|element| self.add_description(element));
        }
        let (partition_names, sort_names) = read_key_names(description);
        if let Some(name) = description["IndexName"].as_str() {
            let projection = &description["Projection"];
            let is_partial = matches!(projection["ProjectionType"].as_str(), Some("KEYS_ONLY" | "INCLUDE"));
            let non_key_names = projection["NonKeyAttributes"].as_array().into_iter().flatten();
            let included_names = non_key_names.filter_map(Json::as_str).map(str::to_owned).collect();
            return self.add_index(IndexLayout {
                name: name.to_owned(),
                key_attributes: [partition_names, sort_names].concat(),
                non_key_attributes: is_partial.then_some(included_names),
            });
        }
        self.set_missing_keys(partition_names.first(), sort_names.first());
        for member in ["GlobalSecondaryIndexes", "LocalSecondaryIndexes"] {
            if let Some(indexes) = description.get(member) {
                self.add_description(indexes);
            }
        }
    }

    /// Sets the primary key, unless it is already set.
    pub fn set_missing_keys(&mut self, partition_key: Option<&String>, sort_key: Option<&String>) {
        if self.partition_key.is_none() && partition_key.is_some() {
            self.partition_key = partition_key.cloned();
            self.sort_key = sort_key.cloned();
            self.add_primary_key_names(partition_key.into_iter().chain(sort_key));
        }
    }

    pub fn add_primary_key_names<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        for name in names {
            if self.primary_key_names.len() < MAX_PRIMARY_KEY_NAMES && !self.primary_key_names.contains(name)
            {
                self.primary_key_names.push(name.clone());
            }
        }
    }

    /// Ignores `index` if one with the same name and keys exists, as when a description is repeated.
    fn add_index(&mut self, index: IndexLayout) {
        let is_same =
            |other: &IndexLayout| other.name == index.name && other.key_attributes == index.key_attributes;
        if self.indexes.len() < MAX_INDEXES
            && !index.key_attributes.is_empty()
            && !self.indexes.iter().any(is_same)
        {
            self.indexes.push(index);
        }
    }

    pub fn merge(&mut self, other: TableLayout) {
        self.set_missing_keys(other.partition_key.as_ref(), other.sort_key.as_ref());
        self.add_primary_key_names(&other.primary_key_names);
        other.indexes.into_iter().for_each(|index| self.add_index(index));
    }

    /// Iterates over the attributes of the primary key and of every index key.
    pub fn iter_key_names(&self) -> impl Iterator<Item = &String> {
        self.primary_key_names.iter().chain(self.indexes.iter().flat_map(|index| &index.key_attributes))
    }

    /// Iterates over the attributes that the projection of some index lists.
    pub fn iter_included_names(&self) -> impl Iterator<Item = &String> {
        self.indexes.iter().flat_map(|index| index.non_key_attributes.iter().flatten())
    }

    /// Returns whether `index` stores a copy of the top-level attribute `name`.
    pub fn is_projected(&self, index: &IndexLayout, name: &str) -> bool {
        let names = index.key_attributes.iter().map(String::as_str).chain([name]);
        let item: Item = names.map(|name| (name, Value::Null)).collect();
        index.project(&item, &self.primary_key_names).is_some_and(|entry| entry.contains_key(name))
    }
}

/// Returns the attributes of the partition key and of the sort key of a table or an index.
fn read_key_names(description: &Json) -> (Vec<String>, Vec<String>) {
    let get_name = |key: &Json| key["AttributeName"].as_str().map(str::to_owned);
    if let Some(elements) = description["KeySchema"].as_array() {
        let (sort_keys, partition_keys): (Vec<_>, Vec<_>) =
            elements.iter().partition(|element| element["KeyType"] == "RANGE");
        let get_names = |keys: Vec<&Json>| keys.into_iter().filter_map(get_name).collect();
        return (get_names(partition_keys), get_names(sort_keys));
    }
    let keys = description.get("KeyAttributes").unwrap_or(description);
    (Vec::from_iter(get_name(&keys["PartitionKey"])), Vec::from_iter(get_name(&keys["SortKey"])))
}

/// Parses the argument of `--index`, which is `KEYS` or `KEYS:PROJECTION`.
pub fn parse_index(text: &str) -> Result<IndexLayout, &'static str> {
    let parse_names = |list: &str| {
        let names: Vec<_> = list.split(',').map(|name| name.trim().to_owned()).collect();
        if names.iter().any(|name| name.is_empty() || name.contains(':')) {
            return Err("expected key attributes and an optional projection, as in `status,due`, \
                        `status,due:keys_only` or `status,due:title,owner`");
        }
        Ok(names)
    };
    let (keys, projection) = text.split_once(':').unwrap_or((text, "all"));
    let non_key_attributes = match projection.trim().to_ascii_lowercase().as_str() {
        "all" => None,
        "keys_only" | "keys-only" => Some(Default::default()),
        _ => Some(parse_names(projection)?.into_iter().collect()),
    };
    Ok(IndexLayout { name: text.to_owned(), key_attributes: parse_names(keys)?, non_key_attributes })
}
