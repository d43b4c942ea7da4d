//! Prepares the values of an attribute as a derived type would compress them, and trains dictionaries.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;

use crate::Value;
use crate::cli::field_limits::MAX_NESTED_FIELDS;
use crate::convert::{Pattern, collect_maps};
use crate::encoding::compression::frame::{self, Dictionary};

pub const DEFAULT_DICTIONARY_BYTES: usize = 16 << 10;

/// A dictionary that is trained on fewer values describes only those values.
const MIN_TRAINING_VALUES: usize = 20;

/// One value of an attribute.
pub struct TrainingSample {
    pub value: Value,
    /// If `false`, the value is only used to measure the dictionary.
    pub is_for_training: bool,
}

impl TrainingSample {
    /// Returns the billed size of the value with `#[dyno(compress)]` and `dictionary`.
    pub fn compute_stored_size(&self, dictionary: Option<&Dictionary>) -> crate::Result<usize> {
        let stored = frame::compress_value(&self.value, dictionary)?;
        Ok(stored.map_or_else(|| compute_value_size(&self.value), |bytes| bytes.len()))
    }

    pub fn compute_uncompressed_size(&self) -> usize {
        compute_value_size(&self.value)
    }
}

/// Rewrites each value of `samples` as a struct would write it: without `NULL` fields, and with its fields
/// in one order, which is returned.
pub fn normalize_samples(samples: &mut [TrainingSample]) -> FieldOrder {
    let mut order = FieldOrder::default();
    samples.iter().for_each(|sample| order.add_value(&sample.value));
    samples.iter_mut().for_each(|sample| order.normalize_value(&mut sample.value));
    order
}

/// The order of the names in the maps at one path. It equals the input's order, if that is consistent.
#[derive(Default)]
pub struct FieldOrder {
    fields: IndexMap<String, FieldOrder>,
    /// Whether the maps have too many names to be a struct. `fields` is then empty.
    has_dynamic_keys: bool,
}

impl FieldOrder {
    fn add_value(&mut self, value: &Value) {
        collect_maps(value, &mut |map| {
            let mut next_index = 0;
            for (name, child) in map {
                if self.has_dynamic_keys {
                    return;
                }
                // A new name follows its predecessor in `map`.
                let index = self.fields.get_index_of(name).unwrap_or_else(|| {
                    self.fields.shift_insert(next_index, name.clone(), FieldOrder::default());
                    next_index
                });
                self.fields[index].add_value(child);
                next_index = index + 1;
                if self.fields.len() > MAX_NESTED_FIELDS {
                    *self = FieldOrder { fields: IndexMap::new(), has_dynamic_keys: true };
                }
            }
        });
    }

    fn normalize_value(&self, value: &mut Value) {
        match value {
            Value::M(map) if !self.has_dynamic_keys => {
                let mut entries = Vec::from_iter(std::mem::take(map));
                entries.retain(|(_, child)| !child.is_null());
                entries.sort_by_cached_key(|(name, _)| self.fields.get_index_of(name));
                for (name, child) in &mut entries {
                    self.fields[name.as_str()].normalize_value(child);
                }
                *map = entries.into_iter().collect();
            }
            Value::L(list) => list.iter_mut().for_each(|element| self.normalize_value(element)),
            _ => {}
        }
    }

    /// Returns the paths of the fields in order, relative to the attribute. Returns none if there are too
    /// many for a list to be useful.
    pub fn list_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.append_paths(&Pattern::default(), &mut paths);
        if paths.len() > MAX_NESTED_FIELDS { Vec::new() } else { paths }
    }

    fn append_paths(&self, parent: &Pattern, paths: &mut Vec<String>) {
        for (name, child) in &self.fields {
            if paths.len() <= MAX_NESTED_FIELDS {
                let path = parent.join(Some(name));
                paths.push(path.to_string());
                child.append_paths(&path, paths);
            }
        }
    }
}

/// Returns the billed size of `value`, which must be part of an item that has already been measured.
pub fn compute_value_size(value: &Value) -> usize {
    const NAME: &str = "v";
    crate::item_size(&BTreeMap::from([(NAME, value)])).map_or(0, |bytes| bytes - NAME.len())
}

/// Returns a dictionary file of at most `max_bytes`, trained on the `samples` that are for training.
pub fn train_dictionary(samples: &[TrainingSample], max_bytes: usize) -> Result<Vec<u8>> {
    let training_samples = samples.iter().filter(|sample| sample.is_for_training);
    let payloads: Vec<_> = training_samples
        .map(|sample| Ok(frame::encode_payload(&sample.value)?.bytes))
        .collect::<Result<_>>()?;
    if payloads.len() < MIN_TRAINING_VALUES || payloads.len() == samples.len() {
        bail!(
            "training needs at least {MIN_TRAINING_VALUES} values and others to measure the result, but found {} \
             and {}; provide more distinct items",
            payloads.len(),
            samples.len() - payloads.len(),
        );
    }
    zstd::dict::from_samples(&payloads, max_bytes)
        .context("zstd cannot train on these values; provide more items")
}
