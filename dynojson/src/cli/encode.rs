//! `encode`, `convert` and `rename`: the subcommands that write DynamoDB JSON.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;

use crate::cli::args::{CommonArgs, ConvertArgs, EncodeArgs, OutputFormatArgs, RenameArgs};
use crate::cli::diagnostic::SourceLocation;
use crate::cli::input::{Change, InputOptions};
use crate::cli::job::Job;
use crate::cli::key_map;
use crate::cli::output::{Output, OutputDirectory};
use crate::cli::runner::{JsonFormat, Runner, Summary};
use crate::cli::terminal::{self, format_count};
use crate::convert::Rules;
use crate::convert::direct::LineOutput;
use crate::envelope::members;
use crate::value::batch::WriteQueue;
use crate::{Error, ErrorKind};

pub fn run_encode(args: &EncodeArgs) -> Result<()> {
    let mut rules = key_map::load(args.key_map.as_deref())?;
    for pattern in &args.set {
        rules.set(pattern);
    }
    for pattern in &args.binary {
        rules.binary(pattern);
    }
    write_items(&rules, JsonFormat::Plain, None, &args.output_format, &args.common)
}

pub fn run_convert(args: &ConvertArgs) -> Result<()> {
    let counts = ChangeCounts::default();
    write_items(&Rules::new(), JsonFormat::DynamoDb, Some(&counts), &args.output_format, &args.common)?;
    let written_count = counts.written_count.into_inner();
    let skipped_count = counts.skipped_count.into_inner();
    if written_count + skipped_count > 0 {
        terminal::print_message(format_args!(
            "warning: wrote the new image of {} and skipped {skipped_count} without one; the output is not the \
             state of the table, because it omits deletions and may contain several versions of an item",
            format_count(written_count, "change record")
        ));
    }
    Ok(())
}

/// The numbers of change records with and without a new image.
#[derive(Default)]
struct ChangeCounts {
    written_count: AtomicU64,
    skipped_count: AtomicU64,
}

pub fn run_rename(args: &RenameArgs) -> Result<()> {
    let path = Some(args.key_map.as_path());
    let rules = if args.reverse { key_map::load_reversed(path)? } else { key_map::load(path)? };
    write_items(&rules, JsonFormat::DynamoDb, None, &args.output_format, &args.common)
}

fn write_items(
    rules: &Rules,
    input_format: JsonFormat,
    change_counts: Option<&ChangeCounts>,
    output_format: &OutputFormatArgs,
    common: &CommonArgs,
) -> Result<()> {
    let runner = Runner::open(common, input_format)?;
    let (line_prefix, line_suffix) = match output_format {
        OutputFormatArgs { batch_write: Some(_), .. } => (r#"{"PutRequest":{"Item":"#, "}}\n"),
        OutputFormatArgs { import: true, .. } => (r#"{"Item":"#, "}\n"),
        _ => ("", "\n"),
    };
    let job = EncodeJob { options: runner.options, rules, change_counts, line_prefix, line_suffix };
    let output_path = common.output.as_deref().filter(|path| *path != Path::new("-"));
    if let (Some(table_name), Some(path)) = (&output_format.batch_write, output_path) {
        let mut directory = OutputDirectory::create(path)?;
        let summary = write_batch_requests(runner, &job, table_name, |request| directory.add_file(request))?;
        directory.finish(summary.to_result())?;
    } else {
        let mut output = Output::open(output_path)?;
        let summary = match &output_format.batch_write {
            Some(table_name) => {
                write_batch_requests(runner, &job, table_name, |request| output.write(request))?
            }
            None => runner.run_job(&job, &mut |lines: Vec<u8>| output.write(&lines))?,
        };
        output.finish(summary.to_result())?;
    }
    key_map::report_unmatched_paths(rules);
    Ok(())
}

/// Groups the output lines of `job` into `batch-write-item` requests, and passes each to `write_request`.
fn write_batch_requests(
    runner: Runner,
    job: &EncodeJob,
    table_name: &str,
    mut write_request: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    let request_prefix = format!("{{{}:[", serde_json::Value::from(table_name));
    let format_request =
        |puts: Vec<Vec<u8>>| [request_prefix.as_bytes(), &puts.join(&b','), b"]}\n"].concat();
    let mut queue = WriteQueue::default();
    let mut has_binary = false;
    let summary = runner.run_job(job, &mut |lines: Vec<u8>| {
        has_binary |= contains_binary(&lines);
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            // The table's key schema is not known here. `check` reports duplicate keys.
            queue.push(None, line.trim_ascii_end().to_vec());
            while let Some(puts) = queue.pop_full_request() {
                write_request(&format_request(puts))?;
            }
        }
        Ok(())
    })?;
    while let Some(puts) = queue.pop_request() {
        write_request(&format_request(puts))?;
    }
    if has_binary {
        terminal::print_message(
            "note: load these with version 2 of the AWS CLI; version 1 stores binary as its base64 text",
        );
    }
    Ok(summary)
}

/// Returns whether `json`, which is compact DynamoDB JSON, contains a `B` or `BS` value.
fn contains_binary(json: &[u8]) -> bool {
    [r#"{"B":""#, r#"{"BS":["#].iter().any(|prefix| memchr::memmem::find(json, prefix.as_bytes()).is_some())
}

struct EncodeJob<'a> {
    options: InputOptions,
    rules: &'a Rules,
    /// `None` if the command rejects change records.
    change_counts: Option<&'a ChangeCounts>,
    line_prefix: &'static str,
    line_suffix: &'static str,
}

impl Job for EncodeJob<'_> {
    type BatchOutput = Vec<u8>;

    fn create_output(&self, batch_bytes: usize) -> Vec<u8> {
        Vec::with_capacity(3 * batch_bytes)
    }

    fn get_line_output<'a>(&self, lines: &'a mut Vec<u8>) -> Option<LineOutput<'a>> {
        let output = LineOutput { lines, prefix: self.line_prefix, suffix: self.line_suffix };
        (self.options.is_plain && self.rules.is_empty()).then_some(output)
    }

    fn process_item(
        &self,
        lines: &mut Vec<u8>,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        let line_start = lines.len();
        lines.extend_from_slice(self.line_prefix.as_bytes());
        if let Err(error) = self.options.wrap_item(text).with(self.rules).append_dynamodb(lines) {
            lines.truncate(line_start);
            return Err(error);
        }
        lines.extend_from_slice(self.line_suffix.as_bytes());
        Ok(())
    }

    fn process_change(
        &self,
        lines: &mut Vec<u8>,
        change: &Change,
        location: &SourceLocation,
    ) -> crate::Result<()> {
        let Some(counts) = self.change_counts else {
            let message = "expected an item, found a change record; use `convert` to extract the new images";
            return Err(Error::new(ErrorKind::Type, message));
        };
        let Some(image) = &change.new_image else {
            counts.skipped_count.fetch_add(1, Relaxed);
            return Ok(());
        };
        crate::to_vec(image)
            .and_then(|text| self.process_item(lines, &text, location))
            .map_err(|error| error.within(members::NEW_IMAGE))?;
        counts.written_count.fetch_add(1, Relaxed);
        Ok(())
    }
}
