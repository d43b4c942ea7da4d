//! The sizes of one entity type or of all items, and their largest items.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Table;
use super::histogram::{self, Bucket};
use super::treemap::{self, Tile};
use crate::cli::inspect::item::write_dynamodb_json;
use crate::cli::size::largest::LargeItem;
use crate::cli::size::profile::Profile;
use crate::cli::size::report::Percentiles;
use crate::cli::size::usage::Usage;

const MAX_LABEL_CHARS: usize = 120;

#[derive(Deserialize)]
pub struct ProfileQuery {
    /// `None` selects all items.
    entity: Option<String>,
}

#[derive(Deserialize)]
pub struct ItemQuery {
    entity: Option<String>,
    /// The index in `ProfileView::largest`.
    index: usize,
}

#[derive(Serialize)]
pub struct ProfileView {
    totals: Totals,
    histogram: Vec<Bucket>,
    attributes: Vec<Tile>,
    largest: Vec<LargeItemRow>,
}

#[derive(Serialize)]
pub struct Totals {
    item_count: u64,
    pub bytes: u64,
    name_bytes: u64,
    /// The units to write each item once, without indexes.
    write_units: f64,
    read_units: f64,
    /// The number of items that exceed DynamoDB's size limit.
    oversized_count: u64,
    #[serde(flatten)]
    percentiles: Percentiles,
}

#[derive(Serialize)]
struct LargeItemRow {
    /// The primary key, or the first attribute if the key is unknown.
    label: String,
    location: String,
    bytes: usize,
    write_units: f64,
}

impl Totals {
    pub fn new(profile: &Profile) -> Totals {
        let usage = profile.renaming.old;
        Totals {
            item_count: profile.item_count,
            bytes: usage.bytes as u64,
            name_bytes: profile.name_bytes,
            write_units: usage.write_units,
            read_units: usage.read_units,
            oversized_count: profile.count_oversized_items(),
            percentiles: Percentiles::new(profile),
        }
    }
}

impl Table {
    pub fn describe_profile(&self, query: &ProfileQuery) -> Result<ProfileView> {
        let profile = self.find_profile(query.entity.as_deref())?;
        let largest_items = profile.largest_items.items().iter();
        Ok(ProfileView {
            totals: Totals::new(profile),
            histogram: histogram::build_buckets(&profile.item_counts_by_size),
            attributes: treemap::build_tiles(&profile.attributes),
            largest: largest_items.map(|item| self.describe_large_item(item)).collect::<Result<_>>()?,
        })
    }

    /// Returns one of the largest items as DynamoDB JSON.
    pub fn read_large_item(&self, query: &ItemQuery) -> Result<String> {
        let items = self.find_profile(query.entity.as_deref())?.largest_items.items();
        let item = items.get(query.index).context("the list has no item at this index; reload the page")?;
        Ok(write_dynamodb_json(&self.analysis.input_options.parse_item(&item.text)?)?)
    }

    fn find_profile(&self, entity: Option<&str>) -> Result<&Profile> {
        self.analysis.totals.get_profile(entity).context("the input has no such entity; reload the page")
    }

    fn describe_large_item(&self, large_item: &LargeItem) -> Result<LargeItemRow> {
        let item = self.analysis.input_options.parse_item(&large_item.text)?;
        let key_names = &self.analysis.layout.primary_key_names;
        let mut key_values: Vec<_> = key_names.iter().filter_map(|name| item.get(name)).collect();
        if key_values.is_empty() {
            key_values.extend(item.values().next());
        }
        let texts = key_values
            .iter()
            .map(|value| value.as_str().map_or_else(|| value.to_plain_json(), str::to_owned));
        Ok(LargeItemRow {
            label: Vec::from_iter(texts).join(" · ").chars().take(MAX_LABEL_CHARS).collect(),
            location: large_item.location.to_string(),
            bytes: large_item.bytes,
            write_units: Usage::from_item_bytes(large_item.bytes).write_units,
        })
    }
}
