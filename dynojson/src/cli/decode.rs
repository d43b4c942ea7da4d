//! `decode`: converts DynamoDB JSON to plain JSON.

use anyhow::Result;

use crate::Item;
use crate::cli::args::DecodeArgs;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::input::Change;
use crate::cli::job::Job;
use crate::cli::output::Output;
use crate::cli::runner::{JsonFormat, Runner};
use crate::cli::{compression, key_map};
use crate::convert::direct::LineOutput;
use crate::convert::{Rules, Text};
use crate::encoding::compression::frame::Dictionary;

/// Once the output of a batch is this long, its compressed items are expanded as they are written. A
/// small batch could otherwise expand to gigabytes.
const MAX_BUFFERED_BYTES: usize = 2 << 20;

pub fn run_decode(args: &DecodeArgs) -> Result<()> {
    let job = DecodeJob {
        renames: key_map::load_reversed(args.key_map.as_deref())?,
        dictionaries: compression::load_dictionaries(&args.dictionary)?,
        keeps_compressed: args.keep_compressed,
    };
    let mut output = Output::open(args.common.output.as_deref())?;
    let runner = Runner::open(&args.common, JsonFormat::DynamoDb)?;
    let summary = runner.run_job(&job, &mut |batch: DecodedBatch| job.write_batch(&batch, &mut output))?;
    output.finish(summary.to_result())
}

struct DecodedBatch {
    lines: Vec<u8>,
    /// Valid entries that are not in `lines`, each with the offset at which its line belongs.
    deferred_entries: Vec<(usize, Entry)>,
}

/// The source of one output line.
enum Entry {
    Item(Item),
    Change(Change),
}

struct DecodeJob {
    renames: Rules,
    dictionaries: Vec<Dictionary>,
    keeps_compressed: bool,
}

impl DecodeJob {
    /// Appends `item` as plain JSON, with its compressed values expanded.
    fn append_item(&self, line: &mut Vec<u8>, item: &Item) -> crate::Result<()> {
        let mut item = item.clone();
        if !self.keeps_compressed {
            compression::expand_item(&mut item, &self.dictionaries)?;
        }
        let item_json = item.to_plain_json();
        let result = Text::plain(&item_json).with(&self.renames).append_plain(line);
        // The position of the error would refer to `item_json`.
        result.map_err(|error| crate::Error::new(error.kind(), error.message()).with_path_of(&error))
    }

    fn format_line(&self, entry: &Entry) -> crate::Result<Vec<u8>> {
        let mut line = Vec::new();
        match entry {
            Entry::Item(item) => self.append_item(&mut line, item)?,
            Entry::Change(change) => {
                line = change.metadata.to_plain_json().into_bytes();
                // Remove the closing brace, so that the keys and images become members of the same object.
                line.pop();
                for (name, item) in change.iter_keys_and_images() {
                    line.extend(format!(",\"{name}\":").bytes());
                    self.append_item(&mut line, item).map_err(|error| error.within(name))?;
                }
                line.push(b'}');
            }
        }
        line.push(b'\n');
        Ok(line)
    }

    fn add_entry(&self, batch: &mut DecodedBatch, entry: Entry) -> crate::Result<()> {
        let line = self.format_line(&entry)?;
        if batch.lines.len() + line.len() <= MAX_BUFFERED_BYTES {
            batch.lines.extend_from_slice(&line);
        } else {
            batch.deferred_entries.push((batch.lines.len(), entry));
        }
        Ok(())
    }

    fn write_batch(&self, batch: &DecodedBatch, output: &mut Output) -> Result<()> {
        let mut written_len = 0;
        for (offset, entry) in &batch.deferred_entries {
            output.write(&batch.lines[written_len..*offset])?;
            output.write(&self.format_line(entry)?)?;
            written_len = *offset;
        }
        output.write(&batch.lines[written_len..])
    }
}

impl Job for DecodeJob {
    type BatchOutput = DecodedBatch;

    fn create_output(&self, batch_bytes: usize) -> DecodedBatch {
        DecodedBatch { lines: Vec::with_capacity(batch_bytes), deferred_entries: Vec::new() }
    }

    fn get_line_output<'a>(&self, batch: &'a mut DecodedBatch) -> Option<LineOutput<'a>> {
        self.renames.is_empty().then_some(LineOutput { lines: &mut batch.lines, prefix: "", suffix: "\n" })
    }

    fn process_item(
        &self,
        batch: &mut DecodedBatch,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        if !self.keeps_compressed && compression::may_contain_frame(text) {
            return self.add_entry(batch, Entry::Item(crate::from_slice(text)?));
        }
        Text::dynamodb(text).with(&self.renames).append_plain(&mut batch.lines)?;
        batch.lines.push(b'\n');
        Ok(())
    }

    fn process_change(
        &self,
        batch: &mut DecodedBatch,
        change: &Change,
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        self.add_entry(batch, Entry::Change(change.clone()))
    }
}
