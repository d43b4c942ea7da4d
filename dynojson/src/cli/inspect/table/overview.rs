//! What the page displays about the whole input: its entities, errors and warnings.

use std::cmp::Reverse;

use serde::Serialize;

use super::Table;
use super::profile::Totals;
use crate::cli::size::analysis::MAX_ENTITY_TYPES;

#[derive(Serialize)]
pub struct Overview {
    totals: Totals,
    /// Sorted by descending size.
    entities: Vec<Entity>,
    group_attribute: Option<String>,
    /// The top-level attributes. It is empty if the input cannot be read again.
    groupable_attributes: Vec<String>,
    /// The number of invalid items, which all other figures exclude.
    rejected_count: u64,
    errors: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Entity {
    name: String,
    totals: Totals,
}

impl Overview {
    pub fn new(table: &Table) -> Overview {
        let totals = &table.analysis.totals;
        let summary = &table.analysis.summary;
        let mut entities: Vec<_> = totals
            .by_entity
            .iter()
            .map(|(name, profile)| Entity { name: name.clone(), totals: Totals::new(profile) })
            .collect();
        entities.sort_by_key(|entity| Reverse(entity.totals.bytes));
        let mut warnings = summary.warnings.clone();
        if let (Some(name), None) = (&table.options.table.by, &totals.group_attribute) {
            warnings.push(format!(
                "the items are not grouped, because {name:?} has more than {MAX_ENTITY_TYPES} values; choose an \
                 attribute that contains the entity type"
            ));
        }
        let names = totals.overall.attributes.fields.keys().filter(|_| table.can_regroup);
        Overview {
            totals: Totals::new(&totals.overall),
            entities,
            group_attribute: totals.group_attribute.clone(),
            groupable_attributes: names.map(ToString::to_string).collect(),
            rejected_count: summary.counts.rejected_count,
            errors: table.errors.clone(),
            warnings,
        }
    }
}
