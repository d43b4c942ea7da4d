//! Extrapolates the savings on the sampled items of one entity type to all its items in the input.

use std::collections::BTreeMap;

use super::candidates::Candidate;
use crate::cli::sampling::SampledItem;
use crate::cli::size::usage::{Migration, SizeChange, Usage, compute_index_entry_sizes};
use crate::cli::table_layout::TableLayout;
use crate::cli::training::compute_value_size;

pub struct Estimator<'a> {
    pub items: &'a [SampledItem],
    layout: &'a TableLayout,
    /// The current sizes of each element of `items`.
    sizes: Vec<ItemSizes>,
    /// The exact usage of the entity type in the whole input.
    input_usage: Usage,
    sample_usage: Usage,
    /// The usage of the sampled items that are not for training.
    test_usage: Usage,
}

/// A number of bytes for an item in the table, and for its entry in each index that contains it.
struct ItemSizes {
    table_bytes: usize,
    index_bytes: Vec<Option<usize>>,
}

/// The bytes that an item saves in the table and in each index.
struct ItemSavings {
    table_bytes: isize,
    index_bytes: Vec<isize>,
}

impl<'a> Estimator<'a> {
    pub fn new(items: &'a [SampledItem], layout: &'a TableLayout, input_usage: Usage) -> Estimator<'a> {
        let mut sizes = Vec::new();
        let mut sample_usage = Usage::default();
        let mut test_usage = Usage::default();
        for sampled in items {
            let mut attributes = Vec::new();
            for (name, value) in &sampled.item {
                let bytes = name.len() + compute_value_size(value);
                attributes.push((name.as_str(), SizeChange::from_savings(bytes, 0)));
            }
            let table_bytes = attributes.iter().map(|(_, size)| size.old_bytes).sum();
            let index_bytes: Vec<_> = compute_index_entry_sizes(layout, &attributes)
                .into_iter()
                .map(|size| Some(size?.old_bytes))
                .collect();
            let mut usage = Usage::from_item_bytes(table_bytes);
            for &entry_bytes in index_bytes.iter().flatten() {
                usage += Usage::from_index_entry_bytes(entry_bytes);
            }
            sample_usage += usage;
            if !sampled.is_for_training {
                test_usage += usage;
            }
            sizes.push(ItemSizes { table_bytes, index_bytes });
        }
        Estimator { items, layout, sizes, input_usage, sample_usage, test_usage }
    }

    /// Returns the current usage of the items on which an option is measured.
    pub fn get_baseline(&self, is_trained: bool) -> Usage {
        if is_trained { self.test_usage } else { self.sample_usage }
    }

    /// Returns the share of the entity's bytes that `candidate` saves.
    pub fn compute_saved_share(&self, candidate: &Candidate<'_>) -> f64 {
        let is_trained = candidate.is_trained();
        let savings = candidate.savings.iter().filter(|(index, _)| self.is_measured(*index, is_trained));
        savings.map(|(_, bytes)| bytes).sum::<isize>() as f64 / self.get_baseline(is_trained).bytes.max(1.0)
    }

    fn is_measured(&self, item_index: usize, is_trained: bool) -> bool {
        !(is_trained && self.items[item_index].is_for_training)
    }

    /// Returns the effect of applying all `candidates` to the entity's items in the input.
    pub fn estimate_migration(&self, candidates: &[&Candidate<'_>]) -> Migration {
        let is_trained = candidates.iter().any(|candidate| candidate.is_trained());
        let changed = self.measure_changed_items(candidates, |index| self.is_measured(index, is_trained));
        let baseline = self.get_baseline(is_trained);
        // Scaling each measure by its own exact total removes most of the sampling error.
        let scale_factors = self.input_usage.combine(baseline, |input, sample| input / sample.max(0.5));
        let savings = (changed.old - changed.new).combine(scale_factors, |saved, factor| saved * factor);
        let write_scale_factor = self.input_usage.total_write_units() / baseline.total_write_units().max(1.0);
        Migration {
            old: self.input_usage,
            new: self.input_usage - savings,
            backfill_write_units: changed.backfill_write_units * write_scale_factor,
        }
    }

    /// Returns the bytes that `candidates` save on the input itself, where a dictionary has seen some of the
    /// items. `migration` is their result from `estimate_migration`, and covers the items outside the sample.
    pub fn estimate_saved_input_bytes(&self, candidates: &[&Candidate<'_>], migration: &Migration) -> f64 {
        let changed = self.measure_changed_items(candidates, |_| true);
        let unsampled_share = 1.0 - self.sample_usage.bytes / self.input_usage.bytes.max(1.0);
        changed.old.bytes - changed.new.bytes + unsampled_share * (migration.old.bytes - migration.new.bytes)
    }

    /// Measures the sampled items that `candidates` change, and for whose index `is_included` returns `true`.
    fn measure_changed_items(
        &self,
        candidates: &[&Candidate<'_>],
        is_included: impl Fn(usize) -> bool,
    ) -> Migration {
        let indexes = &self.layout.indexes;
        let mut savings_by_item = BTreeMap::new();
        for candidate in candidates {
            let is_projected: Vec<_> = indexes
                .iter()
                .map(|index| self.layout.is_projected(index, candidate.top_level_name))
                .collect();
            for &(item_index, saved_bytes) in
                candidate.savings.iter().filter(|(index, _)| is_included(*index))
            {
                let savings = savings_by_item
                    .entry(item_index)
                    .or_insert_with(|| ItemSavings { table_bytes: 0, index_bytes: vec![0; indexes.len()] });
                savings.table_bytes += saved_bytes;
                for (index_bytes, &is_projected) in savings.index_bytes.iter_mut().zip(&is_projected) {
                    *index_bytes += if is_projected { saved_bytes } else { 0 };
                }
            }
        }
        let mut migration = Migration::default();
        for (item_index, savings) in savings_by_item {
            let sizes = &self.sizes[item_index];
            migration.add_item(SizeChange::from_savings(sizes.table_bytes, savings.table_bytes));
            for (&entry_bytes, saved_bytes) in sizes.index_bytes.iter().zip(savings.index_bytes) {
                if let Some(entry_bytes) = entry_bytes {
                    migration.add_index_entry(SizeChange::from_savings(entry_bytes, saved_bytes));
                }
            }
        }
        migration
    }
}
