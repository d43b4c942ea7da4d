//! Detects the attribute that contains the entity type, from the start of the input.

use std::collections::{BTreeMap, BTreeSet};

use crate::Value;
use crate::cli::args::TableArgs;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::entity::get_entity_type;
use crate::cli::input::InputOptions;
use crate::cli::job::Job;
use crate::cli::runner::Runner;

const SAMPLE_BYTES: usize = 2 << 20;

/// More distinct values than this in the sample are probably not entity types.
const MAX_ENTITY_TYPES: usize = 50;

/// The names that single-table libraries and designs use for a type tag, in lower case.
const TAG_NAMES: [&str; 7] =
    ["__edb_e__", "__typename", "_et", "entity", "entity_type", "entitytype", "type"];

/// The entity types that occur in each candidate attribute, and the number of items that have a string there.
#[derive(Default)]
struct Candidates {
    item_count: u64,
    by_name: BTreeMap<String, Candidate>,
}

#[derive(Default)]
struct Candidate {
    item_count: u64,
    entity_types: BTreeSet<String>,
    /// The number of values that have a `#`, as `ORDER#1` does.
    composite_count: u64,
}

/// Returns the first of a type tag, the sort key and the partition key that divides the items into a few groups.
pub fn detect_group_attribute(runner: &mut Runner, args: &TableArgs) -> Option<String> {
    let mut total = Candidates::default();
    let summary = runner.sample_input(&CandidateJob { options: runner.options }, SAMPLE_BYTES, |batch| {
        total.item_count += batch.item_count;
        for (name, other) in batch.by_name {
            let candidate = total.by_name.entry(name).or_default();
            candidate.item_count += other.item_count;
            candidate.composite_count += other.composite_count;
            candidate.entity_types.extend(other.entity_types);
        }
    });
    let layout = summary.table_attributes.layout;
    let key_names = [
        args.sort_key.as_deref().or(layout.sort_key.as_deref()).unwrap_or("sk"),
        args.partition_key.as_deref().or(layout.partition_key.as_deref()).unwrap_or("pk"),
    ];
    let find_candidate = |expected_name: &str, is_key: bool| {
        total.by_name.iter().find(|(name, candidate)| {
            name.eq_ignore_ascii_case(expected_name)
                && candidate.item_count == total.item_count
                && (2..=MAX_ENTITY_TYPES).contains(&candidate.entity_types.len())
                && (!is_key
                    || candidate.composite_count > 0
                        && (candidate.entity_types.len() as u64) < total.item_count)
        })
    };
    let tag = TAG_NAMES.into_iter().find_map(|name| find_candidate(name, false));
    let (name, _) = tag.or_else(|| key_names.into_iter().find_map(|name| find_candidate(name, true)))?;
    Some(name.clone())
}

struct CandidateJob {
    options: InputOptions,
}

impl Job for CandidateJob {
    type BatchOutput = Candidates;

    fn create_output(&self, _batch_bytes: usize) -> Candidates {
        Candidates::default()
    }

    fn process_item(
        &self,
        output: &mut Candidates,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        let item = self.options.parse_item(text)?;
        output.item_count += 1;
        for (name, value) in item {
            let Value::S(text) = value else { continue };
            let candidate = output.by_name.entry(name).or_default();
            candidate.item_count += 1;
            candidate.composite_count += u64::from(text.contains('#'));
            if candidate.entity_types.len() <= MAX_ENTITY_TYPES {
                candidate.entity_types.insert(get_entity_type(&text).to_owned());
            }
        }
        Ok(())
    }
}
