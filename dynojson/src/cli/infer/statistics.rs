//! The types that occur at each attribute path, across all items.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::cli::field_limits::{MAX_NESTED_FIELDS, PathTree};
use crate::{Number, Tag, Value};

/// Statistics about the values at one attribute path.
#[derive(Default)]
pub struct TypeStatistics {
    pub value_count: u64,
    pub null_count: u64,
    pub map_count: u64,
    /// The types other than `NULL`.
    pub tags: BTreeSet<Tag>,
    /// Whether a number, or a member of a number set, is not representable as `i64`.
    pub has_non_i64_number: bool,
    pub list_elements: Option<Box<TypeStatistics>>,
    /// The entries of struct-like maps, by name.
    pub fields: IndexMap<String, TypeStatistics>,
    /// The entries of maps with dynamic keys, combined. If it is `Some`, `fields` is empty.
    pub dynamic_entries: Option<Box<TypeStatistics>>,
    /// Whether the contents of lists and maps are not recorded, because they have too many paths.
    pub is_truncated: bool,
    pub annotation: Option<Box<Annotation>>,
}

/// Arguments of `#[dyno(…)]` that a field receives in addition to the inferred ones.
pub struct Annotation {
    pub id: usize,
    pub arguments: Vec<String>,
}

impl PathTree for TypeStatistics {
    fn iter_children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.fields
            .values_mut()
            .chain(self.dynamic_entries.as_deref_mut())
            .chain(self.list_elements.as_deref_mut())
    }

    fn discard_children(&mut self) {
        self.fields = IndexMap::new();
        self.dynamic_entries = None;
        self.list_elements = None;
        self.is_truncated = true;
    }
}

impl TypeStatistics {
    /// Records `value`. The number of field names is not limited until [`TypeStatistics::merge`].
    pub fn add_value(&mut self, value: &Value) {
        let is_non_i64 = |number: &Number| i64::try_from(*number).is_err();
        self.value_count += 1;
        match value {
            Value::Null => {
                self.null_count += 1;
                return;
            }
            Value::N(number) => self.has_non_i64_number |= is_non_i64(number),
            Value::Ns(numbers) => self.has_non_i64_number |= numbers.iter().any(is_non_i64),
            Value::L(list) => {
                for element in list {
                    self.list_elements.get_or_insert_default().add_value(element);
                }
            }
            Value::M(map) => {
                self.map_count += 1;
                for (name, value) in map {
                    // Unlike `entry`, this clones `name` only if it is new.
                    let index = match self.fields.get_index_of(name) {
                        Some(index) => index,
                        None => self.fields.insert_full(name.clone(), TypeStatistics::default()).0,
                    };
                    self.fields[index].add_value(value);
                }
            }
            _ => {}
        }
        self.tags.insert(value.tag());
    }

    /// Adds `other`. If the result has more than `max_fields` fields, combines them in `dynamic_entries`.
    pub fn merge(&mut self, other: TypeStatistics, max_fields: usize) {
        self.value_count += other.value_count;
        self.null_count += other.null_count;
        self.map_count += other.map_count;
        self.tags.extend(other.tags);
        self.has_non_i64_number |= other.has_non_i64_number;
        if self.is_truncated || other.is_truncated {
            return self.discard_children();
        }
        if let Some(elements) = other.list_elements {
            self.list_elements.get_or_insert_default().merge(*elements, MAX_NESTED_FIELDS);
        }
        if let Some(entries) = other.dynamic_entries {
            self.dynamic_entries.get_or_insert_default().merge(*entries, MAX_NESTED_FIELDS);
        }
        for (name, field) in other.fields {
            self.fields.entry(name).or_default().merge(field, MAX_NESTED_FIELDS);
        }
        if self.dynamic_entries.is_some() || self.fields.len() > max_fields {
            let entries = self.dynamic_entries.get_or_insert_default();
            for field in std::mem::take(&mut self.fields).into_values() {
                entries.merge(field, MAX_NESTED_FIELDS);
            }
        }
    }

    /// Returns the statistics of the field at the path `names`, which continues through lists.
    pub fn find_field_mut(&mut self, names: &[String]) -> Option<&mut TypeStatistics> {
        let Some((name, remaining_names)) = names.split_first() else { return Some(self) };
        match self.fields.get_mut(name) {
            Some(field) => field.find_field_mut(remaining_names),
            None => self.list_elements.as_mut()?.find_field_mut(names),
        }
    }

    /// Returns the type of the non-null values, if they all have the same type.
    pub fn get_single_tag(&self) -> Option<Tag> {
        if self.tags.len() == 1 { self.tags.first().copied() } else { None }
    }
}
