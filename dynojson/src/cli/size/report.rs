//! The report of `size`. The field names in this file are the output format of `--json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::advisor::Advice;
use super::analysis::Analysis;
use super::profile::Profile;
use super::short_names;
use super::usage::CostComparison;
use crate::cli::args::BillingArgs;
use crate::convert::{Pattern, Rules, Text};
use crate::{Item, Measurement};

/// The number of items in `Report::largest`.
const LARGEST_ITEM_COUNT: usize = 5;

#[derive(Serialize)]
pub struct Report {
    pub items: u64,
    pub bytes: u64,
    pub name_bytes: u64,
    /// The number of invalid items, which the other fields exclude.
    pub refused: u64,
    /// The number of items that exceed DynamoDB's size limit.
    pub over_limit: u64,
    pub write_units: u64,
    pub read_units: f64,
    /// The totals of the secondary indexes, which `bytes` and `write_units` exclude.
    pub indexes: IndexTotals,
    #[serde(flatten)]
    pub percentiles: Percentiles,
    #[serde(flatten)]
    pub single_item: Option<SingleItem>,
    pub histogram: Vec<Bucket>,
    pub largest: Vec<LargeItem>,
    /// Sorted by descending total size.
    pub attributes: Vec<AttributeRow>,
    /// The items that have compressed values, by dictionary.
    pub compressed: Vec<DictionaryUse>,
    /// The number of items with a compressed map or list whose contents `compressed` does not cover.
    pub unsearched_items: u64,
    pub short_names: ShortNames,
    pub advice: Advice,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by: BTreeMap<String, GroupSummary>,
}

#[derive(Serialize)]
pub struct IndexTotals {
    pub entries: u64,
    pub bytes: u64,
    pub write_units: u64,
}

#[derive(Serialize)]
pub struct DictionaryUse {
    /// `None` for compression without a dictionary.
    pub dictionary_id: Option<u32>,
    pub items: u64,
}

#[derive(Serialize)]
pub struct Percentiles {
    pub min: usize,
    pub p50: usize,
    pub p90: usize,
    pub p99: usize,
    pub max: usize,
}

/// The additional fields for an input that has exactly one item.
#[derive(Serialize)]
pub struct SingleItem {
    #[serde(skip)]
    pub measurement: Measurement,
    pub bytes_to_next_write_unit: usize,
    /// The length of the DynamoDB JSON, or `None` if the item is too large to serialize.
    pub wire_bytes: Option<usize>,
    pub plain_bytes: usize,
}

#[derive(Serialize)]
pub struct Bucket {
    pub up_to_bytes: usize,
    pub items: u64,
}

#[derive(Serialize)]
pub struct LargeItem {
    pub bytes: usize,
    /// The item's location, as `file:line:column`.
    pub at: String,
}

#[derive(Serialize)]
pub struct AttributeRow {
    pub path: String,
    pub count: u64,
    pub name_bytes: u64,
    pub value_bytes: u64,
}

#[derive(Serialize)]
pub struct ShortNames {
    pub saved_bytes: i64,
    pub items_with_fewer_write_units: u64,
    pub items_with_fewer_read_units: u64,
    #[serde(flatten)]
    pub costs: CostComparison,
    pub key_map: Item,
}

/// The summary of one `--by` group, or of the whole input.
#[derive(Serialize)]
pub struct GroupSummary {
    pub items: u64,
    pub bytes: u64,
    pub name_bytes: u64,
    #[serde(flatten)]
    pub percentiles: Percentiles,
    pub saved_bytes: i64,
    pub items_with_fewer_write_units: u64,
    pub key_map: Item,
}

impl Report {
    pub fn new(analysis: &Analysis, billing: &BillingArgs) -> Result<Report> {
        let Analysis { totals, renames, .. } = analysis;
        let overall = &totals.overall;
        let cost_model = analysis.create_cost_model(billing);
        let summary = GroupSummary::new(overall, renames);
        let usage = overall.renaming.old;
        let largest_items = overall.largest_items.items();
        let single_item = match largest_items {
            [item] => Some(SingleItem::measure(&analysis.input_options.wrap_item(&item.text))?),
            _ => None,
        };
        let dictionary_counts = totals.item_counts_by_dictionary.iter();
        Ok(Report {
            items: summary.items,
            bytes: summary.bytes,
            name_bytes: summary.name_bytes,
            refused: analysis.summary.counts.rejected_count,
            over_limit: overall.count_oversized_items(),
            write_units: usage.write_units as u64,
            read_units: usage.read_units,
            indexes: IndexTotals {
                entries: usage.index_entry_count as u64,
                bytes: usage.index_bytes as u64,
                write_units: usage.index_write_units as u64,
            },
            percentiles: summary.percentiles,
            single_item,
            histogram: build_histogram(overall),
            largest: largest_items
                .iter()
                .take(LARGEST_ITEM_COUNT)
                .map(|item| LargeItem { bytes: item.bytes, at: item.location.to_string() })
                .collect(),
            attributes: build_attribute_rows(overall),
            compressed: dictionary_counts
                .map(|(&dictionary_id, &items)| DictionaryUse { dictionary_id, items })
                .collect(),
            unsearched_items: totals.unsearched_item_count,
            advice: analysis.measured_options.compute_advice(&cost_model),
            short_names: ShortNames {
                saved_bytes: summary.saved_bytes,
                items_with_fewer_write_units: overall.items_with_fewer_write_units,
                items_with_fewer_read_units: overall.items_with_fewer_read_units,
                costs: cost_model.compare_costs(&overall.renaming),
                key_map: summary.key_map,
            },
            by: totals
                .by_entity
                .iter()
                .map(|(name, profile)| (name.clone(), GroupSummary::new(profile, renames)))
                .collect(),
        })
    }
}

impl Percentiles {
    pub fn new(profile: &Profile) -> Percentiles {
        Percentiles {
            min: profile.compute_percentile(0),
            p50: profile.compute_percentile(50),
            p90: profile.compute_percentile(90),
            p99: profile.compute_percentile(99),
            max: profile.compute_percentile(100),
        }
    }
}

impl GroupSummary {
    fn new(profile: &Profile, renames: &Rules) -> GroupSummary {
        GroupSummary {
            items: profile.item_count,
            bytes: profile.renaming.old.bytes as u64,
            name_bytes: profile.name_bytes,
            percentiles: Percentiles::new(profile),
            saved_bytes: (profile.renaming.old.bytes - profile.renaming.new.bytes) as i64,
            items_with_fewer_write_units: profile.items_with_fewer_write_units,
            key_map: short_names::build_key_map(&profile.attributes, renames),
        }
    }
}

impl SingleItem {
    pub fn measure(item: &Text<'_>) -> crate::Result<SingleItem> {
        let measurement = crate::measure(item)?;
        Ok(SingleItem {
            bytes_to_next_write_unit: measurement.capacity().write_headroom(),
            wire_bytes: crate::to_vec(item).ok().map(|text| text.len()),
            plain_bytes: item.to_plain()?.len(),
            measurement,
        })
    }
}

/// The upper bounds are powers of two, so the 1 KB and 4 KB capacity unit boundaries are among them.
fn build_histogram(profile: &Profile) -> Vec<Bucket> {
    let mut buckets: Vec<Bucket> = Vec::new();
    for (&bytes, &item_count) in &profile.item_counts_by_size {
        while buckets.last().is_none_or(|last| last.up_to_bytes < bytes) {
            let up_to_bytes = buckets.last().map_or(bytes.next_power_of_two(), |last| last.up_to_bytes * 2);
            buckets.push(Bucket { up_to_bytes, items: 0 });
        }
        if let Some(last) = buckets.last_mut() {
            last.items += item_count;
        }
    }
    buckets
}

fn build_attribute_rows(profile: &Profile) -> Vec<AttributeRow> {
    let attributes = profile.attributes.list_descendants(&Pattern::default());
    let mut rows: Vec<_> = attributes
        .into_iter()
        .map(|(path, totals)| AttributeRow {
            path: path.to_string(),
            count: totals.count,
            name_bytes: totals.name_bytes,
            value_bytes: totals.value_bytes,
        })
        .collect();
    rows.sort_by_key(|row| Reverse(row.name_bytes + row.value_bytes));
    rows
}
