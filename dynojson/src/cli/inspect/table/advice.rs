//! The advisor's options, priced for the traffic that the user enters.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::Table;
use crate::cli::args::{BillingArgs, TableArgs};
use crate::cli::size::advice_text::render_entity;
use crate::cli::size::advisor::Advice;
use crate::cli::terminal::escape_control_characters;

/// The page lists this many options. The totals and the code include all of them.
const MAX_LISTED_OPTIONS: usize = 200;

/// The part of `BillingArgs` that the page can edit.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Traffic {
    writes: u64,
    reads: u64,
    table_items: Option<NonZeroU64>,
}

impl Traffic {
    pub fn from_billing(billing: &BillingArgs) -> Traffic {
        Traffic { writes: billing.writes, reads: billing.reads, table_items: billing.table_items }
    }
}

#[derive(Serialize)]
pub struct AdviceView {
    #[serde(flatten)]
    advice: Advice,
    /// The label of the technique of each of `advice.options`.
    option_labels: Vec<&'static str>,
    unlisted_option_count: usize,
    monthly_dollars_saved: f64,
    prices: String,
    /// The recommended attributes, as `size` prints them.
    code: String,
}

impl Table {
    pub fn compute_advice(&self, Traffic { writes, reads, table_items }: Traffic) -> AdviceView {
        let analysis = &self.analysis;
        let billing = BillingArgs { writes, reads, table_items, ..self.options.billing };
        let mut advice = analysis.measured_options.compute_advice(&analysis.create_cost_model(&billing));
        let unlisted_option_count = advice.options.len().saturating_sub(MAX_LISTED_OPTIONS);
        advice.options.truncate(MAX_LISTED_OPTIONS);

        let args = TableArgs { by: analysis.totals.group_attribute.clone(), ..self.options.table.clone() };
        let entities = std::mem::take(&mut advice.entities);
        let sections: Vec<_> =
            entities.iter().map(|entity| render_entity(entity, &args, &self.options.input)).collect();
        AdviceView {
            option_labels: advice.options.iter().map(|option| option.technique.label()).collect(),
            unlisted_option_count,
            monthly_dollars_saved: advice.costs.monthly_dollars_now.total
                - advice.costs.monthly_dollars_after.total,
            prices: billing.prices().to_string(),
            code: escape_control_characters(&sections.join("\n\n")).into_owned(),
            advice,
        }
    }
}
