//! The bytes and capacity units of a set of items, with their index entries, and their cost in dollars.

use std::ops::{AddAssign, Sub};

use serde::Serialize;

use crate::cli::args::BillingArgs;
use crate::cli::table_layout::TableLayout;
use crate::size::write_units::IndexLayout;
use crate::{Capacity, Item, ReadMode, Traffic, Value, WriteMode};

/// The billed size of an item, an index entry or an attribute, before and after a change of its format.
#[derive(Clone, Copy, Default)]
pub struct SizeChange {
    pub old_bytes: usize,
    pub new_bytes: usize,
}

impl SizeChange {
    pub fn from_savings(old_bytes: usize, saved_bytes: isize) -> SizeChange {
        SizeChange { old_bytes, new_bytes: old_bytes.saturating_add_signed(-saved_bytes) }
    }
}

/// The bytes and capacity units needed to store a set of items, and to write and read each once.
///
/// The counts are floats because they can be estimates.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub item_count: f64,
    pub bytes: f64,
    pub write_units: f64,
    pub read_units: f64,
    pub index_entry_count: f64,
    pub index_bytes: f64,
    pub index_write_units: f64,
}

impl Usage {
    pub fn from_item_bytes(bytes: usize) -> Usage {
        let capacity = Capacity::of(bytes);
        Usage {
            item_count: 1.0,
            bytes: bytes as f64,
            write_units: capacity.write_units(WriteMode::Standard) as f64,
            read_units: capacity.read_units(ReadMode::Eventual),
            ..Usage::default()
        }
    }

    pub fn from_index_entry_bytes(bytes: usize) -> Usage {
        let Usage { bytes, write_units, .. } = Usage::from_item_bytes(bytes);
        Usage {
            index_entry_count: 1.0,
            index_bytes: bytes,
            index_write_units: write_units,
            ..Usage::default()
        }
    }

    /// Applies `operation` to each pair of corresponding fields.
    pub fn combine(self, other: Usage, operation: impl Fn(f64, f64) -> f64) -> Usage {
        Usage {
            item_count: operation(self.item_count, other.item_count),
            bytes: operation(self.bytes, other.bytes),
            write_units: operation(self.write_units, other.write_units),
            read_units: operation(self.read_units, other.read_units),
            index_entry_count: operation(self.index_entry_count, other.index_entry_count),
            index_bytes: operation(self.index_bytes, other.index_bytes),
            index_write_units: operation(self.index_write_units, other.index_write_units),
        }
    }

    pub fn total_write_units(&self) -> f64 {
        self.write_units + self.index_write_units
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        *self = self.combine(other, |left, right| left + right);
    }
}

impl Sub for Usage {
    type Output = Usage;

    fn sub(self, other: Usage) -> Usage {
        self.combine(other, |left, right| left - right)
    }
}

/// The effect of storing a set of items in another format.
#[derive(Clone, Copy, Default)]
pub struct Migration {
    pub old: Usage,
    pub new: Usage,
    /// The write units needed to replace every item and index entry whose size changes.
    pub backfill_write_units: f64,
}

impl Migration {
    pub fn add_item(&mut self, size: SizeChange) {
        self.add_change(size, Usage::from_item_bytes);
    }

    pub fn add_index_entry(&mut self, size: SizeChange) {
        self.add_change(size, Usage::from_index_entry_bytes);
    }

    fn add_change(&mut self, size: SizeChange, compute_usage: impl Fn(usize) -> Usage) {
        let old = compute_usage(size.old_bytes);
        let new = compute_usage(size.new_bytes);
        self.old += old;
        self.new += new;
        if size.old_bytes != size.new_bytes {
            // A replacement consumes the write units of the larger version.
            self.backfill_write_units += old.total_write_units().max(new.total_write_units());
        }
    }
}

impl AddAssign for Migration {
    fn add_assign(&mut self, other: Migration) {
        self.old += other.old;
        self.new += other.new;
        self.backfill_write_units += other.backfill_write_units;
    }
}

/// Dollars per month. `writes` and `storage` include the indexes.
#[derive(Clone, Copy, Default, Serialize)]
pub struct MonthlyCost {
    pub writes: f64,
    pub reads: f64,
    pub storage: f64,
    pub total: f64,
}

/// The monthly cost before and after a migration, and the cost of the migration itself.
#[derive(Serialize)]
pub struct CostComparison {
    pub monthly_dollars_now: MonthlyCost,
    pub monthly_dollars_after: MonthlyCost,
    pub backfill_dollars: f64,
    /// `None` if the monthly cost does not decrease.
    pub payback_months: Option<f64>,
}

/// Converts the usage of any subset of the input's items to its share of the table's bill.
pub struct CostModel<'a> {
    pub billing: &'a BillingArgs,
    /// The usage of the whole input.
    pub input: Usage,
}

impl CostModel<'_> {
    /// Returns the number of table items per input item, which is 1 without `--table-items`.
    fn compute_scale_factor(&self) -> f64 {
        self.billing.table_items.map_or(1.0, |count| count.get() as f64 / self.input.item_count.max(1.0))
    }

    /// Assumes that reads and writes are distributed uniformly over the items.
    pub fn compute_monthly_cost(&self, usage: Usage) -> MonthlyCost {
        let prices = self.billing.prices();
        let divisor = self.input.item_count.max(1.0);
        let writes = prices.writes(self.billing.writes as f64 * usage.total_write_units() / divisor);
        let reads = prices.reads(self.billing.reads as f64 * usage.read_units / divisor);
        // The storage cost of empty items is DynamoDB's overhead for each item and each index entry.
        let items = (usage.item_count + usage.index_entry_count).round() as u64;
        let overhead =
            Capacity::of(0).monthly_cost(&Traffic { items, ..Traffic::default() }, &prices).storage;
        let storage =
            (prices.storage(usage.bytes + usage.index_bytes) + overhead) * self.compute_scale_factor();
        MonthlyCost { writes, reads, storage, total: writes + reads + storage }
    }

    /// Returns the cost of scanning the table once and consuming `write_units` for the items of the input.
    fn compute_backfill_cost(&self, write_units: f64) -> f64 {
        let prices = self.billing.prices();
        let block_count = self.input.bytes / Capacity::READ_UNIT_BYTES as f64;
        let units_per_block = Capacity::of(Capacity::READ_UNIT_BYTES).read_units(ReadMode::Eventual);
        (prices.reads(block_count * units_per_block) + prices.writes(write_units))
            * self.compute_scale_factor()
    }

    pub fn compare_costs(&self, migration: &Migration) -> CostComparison {
        let monthly_dollars_now = self.compute_monthly_cost(migration.old);
        let monthly_dollars_after = self.compute_monthly_cost(migration.new);
        let monthly_savings = monthly_dollars_now.total - monthly_dollars_after.total;
        let backfill_dollars = self.compute_backfill_cost(migration.backfill_write_units);
        CostComparison {
            monthly_dollars_now,
            monthly_dollars_after,
            backfill_dollars,
            payback_months: (monthly_savings > 0.0).then(|| backfill_dollars / monthly_savings),
        }
    }
}

/// Returns the size of an item's entry in each index of `layout`, or `None` where the item lacks a key.
///
/// `attributes` has the name and the size, including the name, of each top-level attribute.
pub fn compute_index_entry_sizes(
    layout: &TableLayout,
    attributes: &[(&str, SizeChange)],
) -> Vec<Option<SizeChange>> {
    if layout.indexes.is_empty() {
        return Vec::new();
    }
    let names_only: Item = attributes.iter().map(|&(name, _)| (name, Value::Null)).collect();
    let compute_entry_size = |index: &IndexLayout| {
        let entry = index.project(&names_only, &layout.primary_key_names)?;
        let mut entry_size = SizeChange::default();
        for (_, size) in attributes.iter().filter(|(name, _)| entry.contains_key(name)) {
            entry_size.old_bytes += size.old_bytes;
            entry_size.new_bytes += size.new_bytes;
        }
        Some(entry_size)
    };
    layout.indexes.iter().map(compute_entry_size).collect()
}
