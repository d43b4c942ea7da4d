//! Reads a whole input into the totals and the measured options that `size` and `inspect` present.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::advisor::{Constraints, MeasuredOptions};
use super::job::{BatchOutput, SizeJob};
use super::kept_names::{Sample, check_layout, select_fixed_names};
use super::profile::Profile;
use super::short_names;
use super::usage::CostModel;
use crate::cli::args::{BillingArgs, TableArgs};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::entity::check_entity_count;
use crate::cli::input::InputOptions;
use crate::cli::runner::{Collector, Runner, Summary};
use crate::cli::sampling::Reservoir;
use crate::cli::table_layout::TableLayout;
use crate::cli::terminal;
use crate::convert::Rules;
use crate::encoding::compression::frame::Dictionary;

/// Short names are proposed from this prefix of the input. They are then known before the main pass,
/// which can therefore compute the exact savings of each item.
pub const SAMPLE_BYTES: usize = 8 << 20;

/// A `--by` attribute with more distinct values than this contains IDs, not entity types.
pub const MAX_ENTITY_TYPES: usize = 200;

/// Bounds the memory for counting items by dictionary.
const MAX_DICTIONARIES: usize = 10_000;

#[derive(Default)]
pub struct AnalysisOptions {
    /// The renames to measure. If it is `None`, short names are proposed.
    pub renames: Option<Rules>,
    pub dictionaries: Vec<Dictionary>,
    /// Whether an unknown primary key is an error.
    pub requires_known_key: bool,
    /// Whether exceeding `MAX_ENTITY_TYPES` discards the groups instead of being an error.
    pub is_grouping_optional: bool,
}

/// Receives the progress of an analysis.
pub trait Observer {
    /// Called after each batch with the number of valid items so far.
    fn record_item_count(&mut self, _item_count: u64) {}

    /// Called when the input has been read, before the options are measured.
    fn start_advisor(&mut self) {}

    /// Reports an error after which reading continues, unless this returns an error.
    fn report_error(&mut self, message: &str) -> Result<()> {
        terminal::print_error(message);
        Ok(())
    }
}

/// The result of reading an input. It does not depend on traffic or prices.
pub struct Analysis {
    pub input_options: InputOptions,
    pub totals: InputTotals,
    pub summary: Summary,
    pub layout: TableLayout,
    pub renames: Rules,
    /// The top-level attributes whose names cannot change.
    pub kept_names: BTreeSet<String>,
    pub measured_options: MeasuredOptions,
}

/// The merged output of all batches.
#[derive(Default)]
pub struct InputTotals {
    pub overall: Profile,
    /// The attribute that determines the entity type. It is `None` if the items are not grouped.
    pub group_attribute: Option<String>,
    pub by_entity: BTreeMap<String, Profile>,
    pub item_counts_by_dictionary: BTreeMap<Option<u32>, u64>,
    pub unsearched_item_count: u64,
}

impl Analysis {
    pub fn run(
        mut runner: Runner,
        args: &TableArgs,
        options: AnalysisOptions,
        observer: &mut impl Observer,
    ) -> Result<Analysis> {
        let proposes_renames = options.renames.is_none();
        let mut job = SizeJob {
            options: runner.options,
            group_attribute: None,
            renames: options.renames.unwrap_or_default(),
            layout: TableLayout::default(),
            dictionaries: options.dictionaries,
            is_sampling: true,
        };
        let sample = profile_sample(&mut runner, &job);
        if options.requires_known_key {
            sample.check_key_is_known(args)?;
        }
        job.layout = sample.resolve_layout(args);
        let kept_names = sample.select_kept_names(args, &job.layout);
        if proposes_renames {
            job.renames = short_names::propose_renames(&sample.profile.attributes, &kept_names)?;
        }
        drop(sample);
        job.is_sampling = false;
        job.group_attribute = args.by.as_deref();

        let mut collector = TotalsCollector {
            totals: InputTotals { group_attribute: args.by.clone(), ..InputTotals::default() },
            reservoir: Reservoir::new(job.options),
            is_grouping_optional: options.is_grouping_optional,
            observer,
        };
        let mut summary = runner.run_job(&job, &mut collector)?;
        let TotalsCollector { totals, mut reservoir, .. } = collector;
        let SizeJob { options: input_options, renames, layout, .. } = job;

        let mut warnings = check_layout(args, &layout, &totals.overall.attributes)?;
        if summary.table_attributes.layout.indexes.len() + args.index.len() > layout.indexes.len() {
            warnings
                .push("some indexes are not counted; pass the table's description as the first input".into());
        }
        warnings.iter().for_each(terminal::print_warning);
        summary.warnings.extend(warnings);

        observer.start_advisor();
        let constraints = Constraints {
            layout: &layout,
            fixed_names: select_fixed_names(args, &layout, &kept_names, &summary.table_attributes),
            renames: &renames,
        };
        let measured_options = MeasuredOptions::measure(reservoir.take_items()?, &totals, &constraints);
        Ok(Analysis { input_options, totals, summary, layout, renames, kept_names, measured_options })
    }

    pub fn create_cost_model<'a>(&self, billing: &'a BillingArgs) -> CostModel<'a> {
        CostModel { billing, input: self.totals.overall.renaming.old }
    }
}

impl InputTotals {
    /// Returns the totals of the entity type `entity`, or of the whole input if it is `None`.
    pub fn get_profile(&self, entity: Option<&str>) -> Option<&Profile> {
        entity.map_or(Some(&self.overall), |name| self.by_entity.get(name))
    }
}

fn profile_sample(runner: &mut Runner, job: &SizeJob<'_>) -> Sample {
    let mut profile = Profile::default();
    let mut time_attributes = BTreeSet::new();
    let summary = runner.sample_input(job, SAMPLE_BYTES, |batch| {
        for statistics in batch.by_entity.values() {
            profile.add_batch(statistics, &batch.item_texts);
        }
        time_attributes.extend(batch.time_attributes);
    });
    Sample { profile, time_attributes, summary }
}

struct TotalsCollector<'a, O> {
    totals: InputTotals,
    reservoir: Reservoir,
    is_grouping_optional: bool,
    observer: &'a mut O,
}

impl<O: Observer> Collector<BatchOutput> for TotalsCollector<'_, O> {
    fn collect_batch(&mut self, batch: BatchOutput) -> Result<Vec<Diagnostic>> {
        let totals = &mut self.totals;
        self.reservoir.add_batch(&batch.item_texts);
        totals.unsearched_item_count += batch.unsearched_item_count;
        for dictionary_id in batch.dictionary_ids {
            *totals.item_counts_by_dictionary.entry(dictionary_id).or_default() += 1;
        }
        if totals.item_counts_by_dictionary.len() > MAX_DICTIONARIES {
            bail!(
                "the compressed values refer to more than {MAX_DICTIONARIES} dictionaries, so they are corrupt"
            );
        }
        for (entity_type, statistics) in batch.by_entity {
            totals.overall.add_batch(&statistics, &batch.item_texts);
            if let Some(entity_type) = entity_type
                && totals.group_attribute.is_some()
                && !statistics.is_empty()
            {
                let profile = totals.by_entity.entry(entity_type).or_insert_with(Profile::for_entity);
                profile.add_batch(&statistics, &batch.item_texts);
            }
        }
        if self.is_grouping_optional && totals.by_entity.len() > MAX_ENTITY_TYPES {
            totals.group_attribute = None;
            totals.by_entity.clear();
        }
        check_entity_count(totals.by_entity.len(), MAX_ENTITY_TYPES)?;
        self.observer.record_item_count(totals.overall.item_count);
        Ok(Vec::new())
    }

    fn report_error(&mut self, message: &str) -> Result<()> {
        self.observer.report_error(message)
    }
}
