//! `size`: reports the billed size by attribute, and the options that would reduce it.

pub mod advice_text;
pub mod advisor;
pub mod analysis;
pub mod attributes;
mod job;
mod kept_names;
pub mod largest;
pub mod profile;
pub mod report;
pub mod short_names;
mod text;
pub mod usage;

use anyhow::Result;

use self::analysis::{Analysis, AnalysisOptions, Observer, SAMPLE_BYTES};
use self::kept_names::{check_keys_are_kept, report_kept_names};
use self::report::Report;
use crate::cli::args::SizeArgs;
use crate::cli::runner::{JsonFormat, Runner};
use crate::cli::{compression, key_map, terminal};

struct TerminalObserver;

impl Observer for TerminalObserver {}

pub fn run_size(args: &SizeArgs) -> Result<()> {
    let options = AnalysisOptions {
        renames: args.key_map.as_deref().map(|path| key_map::load(Some(path))).transpose()?,
        dictionaries: compression::load_dictionaries(&args.dictionary)?,
        requires_known_key: args.save_key_map.is_some() && args.key_map.is_none(),
        is_grouping_optional: false,
    };
    let runner = Runner::open(&args.common, JsonFormat::from_plain_flag(args.table.plain))?;
    let mut output = runner.open_report(args.common.output.as_deref())?;
    let key_map_output =
        args.save_key_map.as_deref().map(|path| runner.open_report(Some(path))).transpose()?;
    let analysis = Analysis::run(runner, &args.table, options, &mut TerminalObserver)?;
    let Analysis { summary, renames, kept_names, .. } = &analysis;

    let report = Report::new(&analysis, &args.billing)?;
    let report_text =
        if args.json { serde_json::to_string(&report)? + "\n" } else { text::render_report(&report, args) };
    output.write(report_text.as_bytes())?;
    output.finish(summary.to_result())?;

    let reported_key_map = &report.short_names.key_map;
    if let Some(mut file) = key_map_output {
        if args.key_map.is_none() {
            check_keys_are_kept(&summary.table_attributes, renames)?;
            report_kept_names(kept_names);
        }
        file.write((serde_json::to_string_pretty(reported_key_map)? + "\n").as_bytes())?;
        file.finish(Ok(()))?;
    }
    if args.key_map.is_some() {
        key_map::report_unmatched_paths(renames);
        return Ok(());
    }
    let all_attributes = &analysis.totals.overall.attributes;
    let complete_renames = short_names::propose_renames(all_attributes, kept_names)?;
    if short_names::build_key_map(all_attributes, &complete_renames).len() > reported_key_map.len() {
        terminal::print_message(format_args!(
            "note: short names are proposed from the first {} MB of the input; attributes that first appear \
             later are not shortened",
            SAMPLE_BYTES >> 20
        ));
    }
    Ok(())
}
