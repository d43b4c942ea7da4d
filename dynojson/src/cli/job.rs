//! The per-item work of a command, and the worker that applies it to a batch.

use std::sync::Arc;

use serde::de::IgnoredAny;

use crate::ErrorKind;
use crate::cli::args::TopLevelKind;
use crate::cli::diagnostic::{Diagnostic, SourceLocation};
use crate::cli::findings::{Omissions, PageEnd, TableAttributes};
use crate::cli::input::{
    Batch, Change, EntryKind, InputBuffer, InputOptions, InputSource, PlainItemFilter, Stop, walk_document,
};
use crate::cli::wrong_format::{self, DYNAMODB_JSON_MESSAGE, TypedContent, UNKNOWN_ENVELOPE_MESSAGE};
use crate::convert::direct::{LineOutput, SequenceConverter};
use crate::envelope::members;
use crate::error::position::Position;
use crate::json::framing::{find_last_document_start, may_contain_scalar_tag};

/// A conversion makes several passes over its text. Chunks of this size stay in the CPU cache between them.
const CHUNK_BYTES: usize = 16 << 10;

/// The work that a command does on each item. Worker threads share one job.
pub trait Job: Sync {
    /// The accumulated output of one batch.
    type BatchOutput: Send;

    /// Creates an empty output for a batch of `batch_bytes` bytes.
    fn create_output(&self, batch_bytes: usize) -> Self::BatchOutput;

    /// Processes the item in `text`.
    ///
    /// An error must leave `output` unchanged, because the worker may retry the text as an envelope.
    fn process_item(
        &self,
        output: &mut Self::BatchOutput,
        text: &[u8],
        location: &SourceLocation,
    ) -> crate::Result<()>;

    /// Returns the lines in `output`, if the job only converts each item to the other JSON format.
    fn get_line_output<'a>(&self, _output: &'a mut Self::BatchOutput) -> Option<LineOutput<'a>> {
        None
    }

    /// Processes a change. The default processes the new image, or else the old image, or else the keys.
    fn process_change(
        &self,
        output: &mut Self::BatchOutput,
        change: &Change,
        location: &SourceLocation,
    ) -> crate::Result<()> {
        let (name, item) = change.iter_keys_and_images().last().unwrap_or((members::KEYS, &change.keys));
        crate::to_vec(item)
            .and_then(|text| self.process_item(output, &text, location))
            .map_err(|error| error.within(name))
    }

    /// Validates the original text of a change, or of a message that forwards several.
    fn check_change_text(&self, _text: &[u8]) -> crate::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The number of items and changes, including rejected ones.
    pub item_count: u64,
    pub rejected_count: u64,
    /// The number of requests that contain no item.
    pub skipped_count: u64,
}

/// The result of applying a job to one batch.
pub struct BatchResult<O> {
    pub output: O,
    pub diagnostics: Vec<Diagnostic>,
    pub counts: Counts,
    pub omissions: Omissions,
    pub table_attributes: TableAttributes,
    /// The input source, if this was its last batch.
    pub completed_source: Option<Arc<InputSource>>,
}

/// Applies `job` to each entry of `batch`. It stops at the first error unless `options.keep_going` is set.
pub fn process_batch<J: Job>(job: &J, batch: &Batch, options: InputOptions) -> BatchResult<J::BatchOutput> {
    let result = BatchResult {
        output: job.create_output(batch.text.len()),
        diagnostics: Vec::new(),
        counts: Counts::default(),
        omissions: Omissions::default(),
        table_attributes: TableAttributes::default(),
        completed_source: batch.completes_source.then(|| Arc::clone(&batch.source)),
    };
    let location = SourceLocation { source: Arc::clone(&batch.source), position: Position::START };
    let mut worker = Worker { job, options, location, result };
    for span in &batch.spans {
        if worker.process_entry(span.kind, &batch.text[span.range.clone()], span.position).is_err() {
            break;
        }
    }
    worker.result
}

struct Worker<'a, J: Job> {
    job: &'a J,
    options: InputOptions,
    /// The start of the current entry.
    location: SourceLocation,
    result: BatchResult<J::BatchOutput>,
}

impl<J: Job> Worker<'_, J> {
    fn process_entry(&mut self, kind: EntryKind, text: &[u8], position: Position) -> Result<(), Stop> {
        self.location.position = position;
        match kind {
            EntryKind::Documents => self.process_documents(text, position)?,
            EntryKind::Item => {
                let item_result = self.process_item(text);
                self.count_item(item_result)?;
            }
            EntryKind::Change => {
                let mut text_error = self.job.check_change_text(text).err();
                for change in Change::read_all(text) {
                    let mut change_result = self.process_change(change);
                    // The error is reported once, and only if no earlier change in `text` has its own.
                    if let Some(error) = text_error.take() {
                        change_result = change_result.and(Err(self.describe_image_error(&error)));
                    }
                    self.count_item(change_result)?;
                }
            }
            EntryKind::NoItem => self.result.counts.skipped_count += 1,
            EntryKind::Error => {
                self.report_diagnostic(self.create_diagnostic(String::from_utf8_lossy(text)))?
            }
            EntryKind::Omission => {
                let note = self
                    .create_diagnostic(format!("the input is partial: {}", String::from_utf8_lossy(text)));
                self.result.omissions.add_note(note);
            }
            EntryKind::PageEnd { has_next_page } => {
                self.result.omissions.add_page(PageEnd { location: self.location.clone(), has_next_page });
            }
            EntryKind::PrimaryKey => {
                let key: serde_json::Map<_, _> = serde_json::from_slice(text).unwrap_or_default();
                self.result.table_attributes.add_primary_key(key.keys());
            }
            EntryKind::KeySchema => {
                self.result
                    .table_attributes
                    .add_description(&serde_json::from_slice(text).unwrap_or_default());
            }
        }
        Ok(())
    }

    fn count_item(&mut self, item_result: Result<(), Diagnostic>) -> Result<(), Stop> {
        self.result.counts.item_count += 1;
        if let Err(diagnostic) = item_result {
            self.result.counts.rejected_count += 1;
            self.report_diagnostic(diagnostic)?;
        }
        Ok(())
    }

    fn process_documents(&mut self, text: &[u8], mut position: Position) -> Result<(), Stop> {
        // The offset of `position`. Lines are counted only up to text that a run has not converted.
        let mut counted_len = 0;
        let mut chunk_start = 0;
        while chunk_start < text.len() {
            let rest = &text[chunk_start..];
            let chunk_len = rest.get(..CHUNK_BYTES).and_then(find_last_document_start).unwrap_or(rest.len());
            self.process_chunk(&rest[..chunk_len], || {
                position = position.advance(&text[counted_len..chunk_start]);
                counted_len = chunk_start;
                position
            })?;
            chunk_start += chunk_len;
        }
        Ok(())
    }

    fn process_chunk(
        &mut self,
        text: &[u8],
        compute_position: impl FnOnce() -> Position,
    ) -> Result<(), Stop> {
        let can_convert_runs = self.options.top == TopLevelKind::Auto
            && self.job.get_line_output(&mut self.result.output).is_some()
            && !(self.options.is_plain && may_contain_scalar_tag(text));
        let mut converter = if can_convert_runs { SequenceConverter::load(text) } else { None };
        let run_len = converter.as_mut().map_or(0, |converter| self.convert_run(converter, text, 0));
        if run_len < text.len() {
            let mut buffer = InputBuffer::from_text(text, compute_position());
            buffer.advance(run_len);
            self.process_remaining_documents(text, buffer, converter.as_mut())?;
        }
        if let Some(converter) = converter {
            converter.release();
        }
        Ok(())
    }

    /// Alternates between one document that `converter` has not converted, and the run after it.
    fn process_remaining_documents(
        &mut self,
        text: &[u8],
        mut buffer: InputBuffer<'_>,
        mut converter: Option<&mut SequenceConverter>,
    ) -> Result<(), Stop> {
        let mut previous_line = 0;
        while buffer.peek()?.is_some() {
            // The fast path runs once for each line, so a line of many documents takes linear time.
            let is_new_line = buffer.position().line != previous_line;
            previous_line = buffer.position().line;
            if !(is_new_line && self.try_process_line(&mut buffer)) {
                walk_document(&mut buffer, self.options, |kind, text, position| {
                    self.process_entry(kind, text, position)
                })?;
            }
            if let Some(converter) = &mut converter
                && buffer.peek()?.is_some()
            {
                buffer.advance(self.convert_run(converter, text, buffer.offset() as usize));
            }
        }
        Ok(())
    }

    /// Converts as many consecutive items as possible from `offset` in `text`, and returns their length.
    fn convert_run(&mut self, converter: &mut SequenceConverter, text: &[u8], offset: usize) -> usize {
        let Some(output) = self.job.get_line_output(&mut self.result.output) else { return 0 };
        let run = if self.options.is_plain {
            let mut filter = PlainItemFilter::default();
            converter.encode_run(offset, output, |offset| filter.starts_item(&text[offset..]))
        } else {
            converter.decode_run(offset, output)
        };
        self.result.counts.item_count += run.item_count;
        run.len
    }

    /// The fast path, which parses a line as one item without first scanning for the item's end.
    ///
    /// Returns whether it consumed the line. It reports no errors.
    fn try_process_line(&mut self, buffer: &mut InputBuffer<'_>) -> bool {
        let text = buffer.remaining();
        let Some(line_len) = memchr::memchr(b'\n', text) else { return false };
        let Some(item_range) = self.options.guess_item_range(&text[..line_len]) else { return false };
        self.location.position = buffer.position().advance(&text[..item_range.start]);
        if self.job.process_item(&mut self.result.output, &text[item_range], &self.location).is_err() {
            return false;
        }
        self.result.counts.item_count += 1;
        buffer.advance_line(line_len);
        true
    }

    fn process_item(&mut self, text: &[u8]) -> Result<(), Diagnostic> {
        if self.options.is_plain && self.options.top == TopLevelKind::Auto {
            self.reject_typed_content(text)?;
        }
        self.job.process_item(&mut self.result.output, text, &self.location).map_err(|error| {
            let mut diagnostic = Diagnostic::from_item_error(self.location.clone(), &error);
            if error.kind() != ErrorKind::Syntax {
                return diagnostic;
            }
            if let Some(message) = wrong_format::describe_unsupported_format(text) {
                return self.create_diagnostic(message);
            }
            if !self.options.is_plain
                && let Some(hint) = wrong_format::find_hint(text)
            {
                diagnostic.message += &format!("; {hint}");
            }
            diagnostic
        })
    }

    fn reject_typed_content(&self, text: &[u8]) -> Result<(), Diagnostic> {
        match wrong_format::find_typed_content(text) {
            None => Ok(()),
            Some(TypedContent::NestedItem) => Err(self.create_diagnostic(UNKNOWN_ENVELOPE_MESSAGE)),
            Some(TypedContent::Item) => Err(match crate::from_slice::<IgnoredAny>(text) {
                Ok(_) => self.create_diagnostic(DYNAMODB_JSON_MESSAGE),
                Err(error) => {
                    let mut diagnostic = Diagnostic::from_item_error(self.location.clone(), &error);
                    diagnostic.message +=
                        "; the type tags in this object show that it is DynamoDB JSON, not plain JSON";
                    diagnostic
                }
            }),
        }
    }

    fn process_change(&mut self, change: crate::Result<Change>) -> Result<(), Diagnostic> {
        let change = change.map_err(|error| Diagnostic::from_item_error(self.location.clone(), &error))?;
        if self.options.is_plain {
            return Err(self.create_diagnostic(DYNAMODB_JSON_MESSAGE));
        }
        self.result.table_attributes.add_primary_key(change.keys.keys());
        let result = self.job.process_change(&mut self.result.output, &change, &self.location);
        result.map_err(|error| self.describe_image_error(&error))
    }

    /// Discards the position in `error`, which is relative to an image and not to the change.
    fn describe_image_error(&self, error: &crate::Error) -> Diagnostic {
        self.create_diagnostic(Diagnostic::from_item_error(self.location.clone(), error).message)
    }

    fn create_diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { location: self.location.clone(), message: message.into() }
    }

    fn report_diagnostic(&mut self, diagnostic: Diagnostic) -> Result<(), Stop> {
        self.result.diagnostics.push(diagnostic);
        if self.options.keep_going { Ok(()) } else { Err(Stop::Cancelled) }
    }
}
