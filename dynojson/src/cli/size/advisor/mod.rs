//! Measures the options for storing the sampled items in fewer bytes, and ranks them by dollars.
//!
//! This module only computes an [`Advice`]. Rendering it is up to the caller.

mod advice;
mod candidates;
mod estimate;
mod templates;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;

pub use self::advice::{Advice, EntityAdvice, Technique};
use self::advice::{AverageItem, FieldAdvice, StorageOption};
use self::candidates::{Candidate, CandidateSearch};
use self::estimate::Estimator;
use super::analysis::InputTotals;
use super::usage::{CostModel, Migration, Usage};
use crate::cli::entity::get_group_label;
use crate::cli::infer::format_dyno_attribute;
use crate::cli::sampling::SampledItem;
use crate::cli::table_layout::TableLayout;
use crate::convert::Rules;

/// The period over which an option's savings are compared with its backfill.
const RANKING_MONTHS: f64 = 12.0;

/// What the table's configuration and the user's options allow to change.
pub struct Constraints<'a> {
    pub layout: &'a TableLayout,
    /// The top-level attributes whose values must stay as they are.
    pub fixed_names: BTreeSet<String>,
    /// The short names to measure.
    pub renames: &'a Rules,
}

/// The effect of each option on bytes and capacity units. It can be priced for any traffic.
pub struct MeasuredOptions {
    sampled_items: usize,
    has_primary_key: bool,
    predicted_input_bytes: f64,
    /// The effect of all the recommended options together.
    plan: Migration,
    options: Vec<MeasuredOption>,
    entities: Vec<EntityAdvice>,
}

struct MeasuredOption {
    entity: Option<String>,
    path: String,
    technique: Technique,
    is_recommended: bool,
    measured_items: usize,
    migration: Migration,
}

impl MeasuredOptions {
    /// Measures the options on `sample`, and scales them to the exact `totals` of the input.
    pub fn measure(
        sample: Vec<SampledItem>,
        totals: &InputTotals,
        constraints: &Constraints<'_>,
    ) -> MeasuredOptions {
        let input = totals.overall.renaming.old;
        let mut measured = MeasuredOptions {
            sampled_items: sample.len(),
            has_primary_key: !constraints.layout.primary_key_names.is_empty(),
            predicted_input_bytes: input.bytes,
            plan: Migration { old: input, new: input, backfill_write_units: 0.0 },
            options: Vec::new(),
            entities: Vec::new(),
        };
        let mut items_by_entity: BTreeMap<Option<String>, Vec<SampledItem>> = BTreeMap::new();
        for sampled in sample {
            let entity = totals.group_attribute.as_ref().map(|name| get_group_label(sampled.item.get(name)));
            items_by_entity.entry(entity).or_default().push(sampled);
        }

        let mut file_stem_counts = HashMap::new();
        for (entity, items) in &items_by_entity {
            let entity = entity.as_deref();
            let Some(profile) = totals.get_profile(entity) else { continue };
            let estimator = Estimator::new(items, constraints.layout, profile.renaming.old);
            let search = CandidateSearch::run(
                entity,
                &estimator,
                &profile.attributes,
                constraints,
                &mut file_stem_counts,
            );
            let candidates = search.candidates.iter();
            measured.options.extend(
                candidates.clone().map(|candidate| MeasuredOption::new(entity, candidate, &estimator)),
            );

            let recommended: Vec<_> = candidates.filter(|candidate| candidate.is_recommended).collect();
            let migration = estimator.estimate_migration(&recommended);
            measured.plan.new += migration.new - migration.old;
            measured.plan.backfill_write_units += migration.backfill_write_units;
            measured.predicted_input_bytes -= estimator.estimate_saved_input_bytes(&recommended, &migration);
            if !recommended.is_empty() {
                measured.entities.push(build_entity_advice(entity, &recommended, &search.templates));
            }
        }
        measured
    }

    /// Prices the options, and ranks them.
    pub fn compute_advice(&self, cost_model: &CostModel<'_>) -> Advice {
        let mut options: Vec<_> =
            self.options.iter().map(|option| option.compute_savings(cost_model)).collect();
        options.sort_by(|left, right| {
            // A backfill is optional, so options that do not repay it are ranked by their monthly savings.
            let get_rank = |option: &StorageOption| {
                (option.first_year_dollars_saved.max(0.0), option.monthly_dollars_saved, option.saved_bytes)
            };
            get_rank(right).partial_cmp(&get_rank(left)).unwrap_or(std::cmp::Ordering::Equal)
        });
        Advice {
            sampled_items: self.sampled_items,
            has_primary_key: self.has_primary_key,
            predicted_input_bytes: self.predicted_input_bytes.round() as u64,
            average_item_now: compute_average_item(self.plan.old),
            average_item_after: compute_average_item(self.plan.new),
            costs: cost_model.compare_costs(&self.plan),
            options,
            entities: self.entities.clone(),
        }
    }
}

impl MeasuredOption {
    fn new(entity: Option<&str>, candidate: &Candidate<'_>, estimator: &Estimator<'_>) -> MeasuredOption {
        MeasuredOption {
            entity: entity.map(str::to_owned),
            path: candidate.path.to_string(),
            technique: candidate.technique,
            is_recommended: candidate.is_recommended,
            measured_items: estimator.get_baseline(candidate.is_trained()).item_count as usize,
            migration: estimator.estimate_migration(&[candidate]),
        }
    }

    fn compute_savings(&self, cost_model: &CostModel<'_>) -> StorageOption {
        let savings = self.migration.old - self.migration.new;
        let costs = cost_model.compare_costs(&self.migration);
        let monthly_dollars_saved = costs.monthly_dollars_now.total - costs.monthly_dollars_after.total;
        StorageOption {
            entity: self.entity.clone(),
            path: self.path.clone(),
            technique: self.technique,
            gives_up: self.technique.describe_tradeoff(),
            is_recommended: self.is_recommended,
            measured_items: self.measured_items,
            saved_bytes: savings.bytes.round() as i64,
            saved_write_units: savings.total_write_units().round() as i64,
            monthly_dollars_saved,
            backfill_dollars: costs.backfill_dollars,
            payback_months: costs.payback_months,
            first_year_dollars_saved: RANKING_MONTHS * monthly_dollars_saved - costs.backfill_dollars,
        }
    }
}

/// Combines the `recommended` options of each field. `templates` are the arguments that declare the keys.
fn build_entity_advice(
    entity: Option<&str>,
    recommended: &[&Candidate<'_>],
    templates: &[String],
) -> EntityAdvice {
    let mut advice = EntityAdvice { entity: entity.map(str::to_owned), ..EntityAdvice::default() };
    let mut candidates_by_path: IndexMap<String, Vec<&Candidate<'_>>> = IndexMap::new();
    for candidate in recommended {
        candidates_by_path.entry(candidate.path.to_string()).or_default().push(candidate);
    }
    for (path, candidates) in candidates_by_path {
        let has_technique = |technique| candidates.iter().any(|candidate| candidate.technique == technique);
        if has_technique(Technique::KeyOnly) {
            advice.type_attributes =
                templates.iter().map(|arguments| format!("#[dyno({arguments})]")).collect();
        }
        advice.dictionaries.extend(candidates.iter().filter_map(|candidate| candidate.dictionary.clone()));
        let arguments: Vec<_> =
            candidates.iter().filter_map(|candidate| candidate.arguments.as_deref()).collect();
        let mut attributes = String::new();
        if !arguments.is_empty() {
            attributes = format_dyno_attribute(&arguments);
        }
        let field_type = match (has_technique(Technique::OmitNull), candidates[0].technique) {
            (false, Technique::BinaryUuid) => Some("Uuid"),
            (true, Technique::BinaryUuid) => Some("Option<Uuid>"),
            (false, Technique::EpochMillis) => Some("an instant"),
            (true, Technique::EpochMillis) => Some("an optional instant"),
            (true, _) => Some("Option"),
            (false, _) => None,
        };
        advice.fields.push(FieldAdvice { path, attributes, field_type });
    }
    advice
}

fn compute_average_item(usage: Usage) -> AverageItem {
    let item_count = usage.item_count.max(1.0);
    AverageItem {
        bytes: usage.bytes / item_count,
        write_units: usage.total_write_units() / item_count,
        read_units: usage.read_units / item_count,
    }
}
