//! Selects the top-level attributes that must not change, because the table's configuration may name them.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, bail};

use super::attributes::AttributeTree;
use super::profile::Profile;
use crate::Value;
use crate::cli::args::TableArgs;
use crate::cli::findings::TableAttributes;
use crate::cli::runner::Summary;
use crate::cli::table_layout::TableLayout;
use crate::cli::terminal;
use crate::convert::{Rules, Text};
use crate::size::write_units::IndexLayout;

/// The years 2001 to 2286, in the unit of a TTL attribute.
const EPOCH_SECONDS: Range<f64> = 1e9..1e10;

/// Returns the top-level attributes of `item` that could be a TTL attribute.
pub fn find_time_attributes(item: &Text<'_>) -> impl Iterator<Item = String> + use<> {
    let is_time =
        |value: &Value| matches!(value, Value::N(number) if EPOCH_SECONDS.contains(&number.to_f64()));
    crate::to_item(item)
        .unwrap_or_default()
        .into_iter()
        .filter(move |(_, value)| is_time(value))
        .map(|(name, _)| name)
}

/// The start of the input, from which short names are proposed.
pub struct Sample {
    pub profile: Profile,
    pub time_attributes: BTreeSet<String>,
    pub summary: Summary,
}

impl Sample {
    /// Returns the keys and indexes that `args` and the input name. Without either, the attributes `pk` and
    /// `sk` are the primary key, if every item has them.
    pub fn resolve_layout(&self, args: &TableArgs) -> TableLayout {
        let mut layout = TableLayout { indexes: args.index.clone(), ..TableLayout::default() };
        layout.set_missing_keys(args.partition_key.as_ref(), args.sort_key.as_ref());
        layout.merge(self.summary.table_attributes.layout.clone());
        let find_key = |conventional_name: &str| {
            let mut names = self.profile.attributes.fields.keys().map(|name| name.to_string());
            names.find(|name| {
                let can_be_key =
                    layout.primary_key_names.is_empty() || layout.primary_key_names.contains(name);
                name.eq_ignore_ascii_case(conventional_name) && can_be_key && self.is_in_every_item(name)
            })
        };
        let [partition_key, sort_key] = ["pk", "sk"].map(find_key);
        layout.set_missing_keys(partition_key.as_ref(), sort_key.as_ref());
        layout
    }

    fn is_in_every_item(&self, name: &str) -> bool {
        let field = self.profile.attributes.fields.get(name);
        field.is_some_and(|field| field.occurrence_count() == self.profile.item_count)
    }

    pub fn select_kept_names(&self, args: &TableArgs, layout: &TableLayout) -> BTreeSet<String> {
        let table = &self.summary.table_attributes;
        let mut names = table.names.clone();
        names.extend(args.keep.iter().chain(&args.by).chain(&args.ttl).cloned());
        names.extend(layout.iter_key_names().chain(layout.iter_included_names()).cloned());
        if args.ttl.is_none() && !table.has_ttl_description {
            names.extend(self.time_attributes.iter().cloned());
        }
        names
    }

    /// Returns an error unless the primary key is named, or `--keep` includes an attribute that every item
    /// has, as a key does. A key map could otherwise rename the key.
    pub fn check_key_is_known(&self, args: &TableArgs) -> Result<()> {
        let kept_names = &args.keep;
        // The main pass reports an error in the input, which is the more useful message.
        if self.summary.has_errors()
            || self.summary.table_attributes.has_primary_key
            || args.partition_key.is_some()
            || self.profile.attributes.fields.is_empty()
            || kept_names.iter().any(|name| self.is_in_every_item(name))
        {
            return Ok(());
        }
        let cause = if kept_names.is_empty() {
            "the input does not name the table's keys"
        } else {
            "no attribute in `--keep` occurs in every item, so none is the table's key"
        };
        bail!(
            "cannot save a key map: {cause}; pass `--keep ATTR` for each key and index key, or add the output of \
             `aws dynamodb describe-table` as the first input"
        );
    }
}

/// Returns an error unless the keys of `layout` are known well enough to compute the size of its indexes, and
/// the keys in `args` occur in the input, whose paths are `attributes`. Returns warnings otherwise.
pub fn check_layout(
    args: &TableArgs,
    layout: &TableLayout,
    attributes: &AttributeTree,
) -> Result<Vec<String>> {
    let is_partial = |index: &IndexLayout| index.non_key_attributes.is_some();
    if layout.primary_key_names.is_empty() && args.index.iter().any(is_partial) {
        bail!(
            "an index also stores the table's primary key; name it with `--partition-key` and `--sort-key`"
        );
    }
    let is_missing =
        |name: &&String| !attributes.fields.is_empty() && !attributes.fields.contains_key(name.as_str());
    if let Some(name) = args.partition_key.iter().chain(&args.sort_key).find(is_missing) {
        bail!("no item has the key attribute {name:?}; correct `--partition-key` or `--sort-key`");
    }
    // A sparse index can be empty, so this is not an error.
    let missing_names = args.index.iter().flat_map(|index| &index.key_attributes).filter(is_missing);
    Ok(missing_names.map(|name| format!("no item has the index key {name:?}")).collect())
}

/// Returns the attributes whose values cannot change. `kept_names` are those whose names cannot.
pub fn select_fixed_names(
    args: &TableArgs,
    layout: &TableLayout,
    kept_names: &BTreeSet<String>,
    table: &TableAttributes,
) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = kept_names.union(&table.names).cloned().collect();
    // An index names the attributes that it includes, but does not restrict their values.
    for name in layout.iter_included_names() {
        names.remove(name);
    }
    names.extend(layout.iter_key_names().chain(&args.keep).chain(&args.by).chain(&args.ttl).cloned());
    names
}

/// Returns an error if `renames` shortens an attribute that the input identified only after the sample.
pub fn check_keys_are_kept(table: &TableAttributes, renames: &Rules) -> Result<()> {
    match table.names.iter().find(|name| renames.get(name).and_then(Rules::new_name).is_some()) {
        Some(name) => bail!("cannot save a key map: it would shorten the key {name:?}; pass it to `--keep`"),
        None => Ok(()),
    }
}

pub fn report_kept_names(names: &BTreeSet<String>) {
    if !names.is_empty() {
        let names = Vec::from_iter(names.iter().map(String::as_str)).join(", ");
        terminal::print_message(format_args!(
            "note: the key map keeps {names}; pass any other key or index key to `--keep`"
        ));
    }
}
