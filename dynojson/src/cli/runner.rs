//! Runs a job on a pool of worker threads, and collects its results in input order.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Result, anyhow, bail};

use crate::cli::args::CommonArgs;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::findings::{Omissions, TableAttributes};
use crate::cli::input::{Batch, Batches, InputOptions, InputSource, find_sources};
use crate::cli::job::{self, BatchResult, Counts, Job};
use crate::cli::output::Output;
use crate::cli::terminal::{self, PROGRESS, format_count};

/// Bounds memory use on any number of cores. A batch and its result need less than a megabyte.
const MAX_BATCHES_IN_FLIGHT: usize = 40;

/// The format of the items in the input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonFormat {
    DynamoDb,
    Plain,
}

impl JsonFormat {
    pub fn from_plain_flag(is_plain: bool) -> JsonFormat {
        if is_plain { JsonFormat::Plain } else { JsonFormat::DynamoDb }
    }
}

/// An open input, on which one job can run.
pub struct Runner {
    pub options: InputOptions,
    thread_count: usize,
    /// The batches that `sample_input` has read, which `run_job` processes first.
    sampled_batches: Vec<Batch>,
    remaining_batches: Batches,
    sources: Vec<InputSource>,
}

/// The totals of a job that reached the end of its input.
#[derive(Default)]
pub struct Summary {
    pub counts: Counts,
    pub table_attributes: TableAttributes,
    /// The evidence that items are missing from the input, which has been printed.
    pub warnings: Vec<String>,
    /// Rejected items, and errors that belong to no item, such as a truncated file.
    error_count: u64,
}

impl Summary {
    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Returns an error that states the totals, if any error was reported.
    pub fn to_result(&self) -> Result<()> {
        if !self.has_errors() {
            return Ok(());
        }
        let rejected_count = self.counts.rejected_count;
        let message =
            format!("{rejected_count} of {} rejected", format_count(self.counts.item_count, "item"));
        match self.error_count - rejected_count {
            0 => bail!(message),
            other_count => bail!("{message}, and {}", format_count(other_count, "other error")),
        }
    }
}

/// Receives the results of a job on the main thread, in input order.
pub trait Collector<P> {
    /// Consumes the output of one batch. Returns the errors that only a comparison with earlier items
    /// reveals, such as duplicate keys.
    fn collect_batch(&mut self, output: P) -> Result<Vec<Diagnostic>>;

    /// Reports an error after which the job continues.
    fn report_error(&mut self, message: &str) -> Result<()> {
        terminal::print_error(message);
        Ok(())
    }
}

impl<P, F: FnMut(P) -> Result<()>> Collector<P> for F {
    fn collect_batch(&mut self, output: P) -> Result<Vec<Diagnostic>> {
        self(output)?;
        Ok(Vec::new())
    }
}

impl Runner {
    /// Starts reading the input files in `args`.
    pub fn open(args: &CommonArgs, format: JsonFormat) -> Result<Runner> {
        let is_plain = format == JsonFormat::Plain;
        Runner::with_options(args, InputOptions { is_plain, top: args.top, keep_going: args.keep_going })
    }

    pub fn with_options(args: &CommonArgs, options: InputOptions) -> Result<Runner> {
        let thread_count = args.threads.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let sources = find_sources(&args.files)?;
        Ok(Runner {
            options,
            thread_count: thread_count.min(MAX_BATCHES_IN_FLIGHT),
            sampled_batches: Vec::new(),
            remaining_batches: Batches::open(sources.clone(), options)?,
            sources,
        })
    }

    pub fn sources(&self) -> &[InputSource] {
        &self.sources
    }

    /// Opens the destination of a report. Unlike converted items, a report may not replace an input file.
    pub fn open_report(&self, path: Option<&Path>) -> Result<Output> {
        if let Some(path) = path
            && path.is_file()
            && let Ok(handle) = same_file::Handle::from_path(path)
            && self.sources.iter().any(|source| source.is_same_file(&handle))
        {
            bail!(
                "{} is an input, and the output would replace its items; choose another file",
                path.display()
            );
        }
        Output::open(path)
    }

    /// Applies `job` to approximately the first `sample_bytes` of the input, and passes each batch's
    /// output to `consume`. [`Runner::run_job`] processes these batches again, and reports their errors.
    pub fn sample_input<J: Job>(
        &mut self,
        job: &J,
        sample_bytes: usize,
        mut consume: impl FnMut(J::BatchOutput),
    ) -> Summary {
        let mut summary = Summary::default();
        let mut buffered_bytes = 0;
        let mut batch_index = 0;
        while buffered_bytes < sample_bytes {
            if batch_index == self.sampled_batches.len() {
                self.sampled_batches.extend(self.remaining_batches.next());
            }
            let Some(batch) = self.sampled_batches.get(batch_index) else { break };
            batch_index += 1;
            let result = job::process_batch(job, batch, self.options);
            buffered_bytes += batch.text.len() + size_of_val(&*batch.spans);
            consume(result.output);
            summary.table_attributes.merge(result.table_attributes);
            if !self.options.keep_going && !result.diagnostics.is_empty() {
                summary.error_count += 1;
                break;
            }
        }
        summary
    }

    /// Applies `job` to the whole input. Without `keep_going`, returns the first error in the input.
    pub fn run_job<J: Job>(self, job: &J, collector: &mut impl Collector<J::BatchOutput>) -> Result<Summary> {
        let options = self.options;
        let mut aggregator = ResultAggregator {
            collector,
            keep_going: options.keep_going,
            summary: Summary::default(),
            omissions: Omissions::default(),
            file_item_count: 0,
        };
        let result = map_parallel_in_order(
            self.sampled_batches.into_iter().chain(self.remaining_batches),
            self.thread_count,
            |batch| job::process_batch(job, &batch, options),
            |batch_result| aggregator.add_result(batch_result),
        );
        PROGRESS.finish_and_clear();
        result?;

        let mut summary = aggregator.summary;
        summary.warnings = aggregator.omissions.into_warnings();
        summary.warnings.iter().for_each(terminal::print_warning);
        if summary.counts.skipped_count > 0 {
            let requests = format_count(summary.counts.skipped_count, "request");
            terminal::print_message(format_args!(
                "note: skipped {requests} with no item (a delete, an update, a check or a read)"
            ));
        }
        if summary.counts.item_count == 0 && summary.error_count == 0 {
            terminal::print_message("note: the input contains no items");
        }
        Ok(summary)
    }
}

/// Forwards batch results to a [`Collector`], and accumulates the [`Summary`].
struct ResultAggregator<'a, C> {
    collector: &'a mut C,
    keep_going: bool,
    summary: Summary,
    omissions: Omissions,
    /// The number of items so far in the current file, to compare with an export's manifest.
    file_item_count: u64,
}

impl<C> ResultAggregator<'_, C> {
    fn add_result<P>(&mut self, result: BatchResult<P>) -> Result<()>
    where
        C: Collector<P>,
    {
        let collector_diagnostics = self.collector.collect_batch(result.output)?;
        self.omissions.merge(result.omissions);
        self.summary.table_attributes.merge(result.table_attributes);
        let totals = &mut self.summary.counts;
        totals.item_count += result.counts.item_count;
        totals.rejected_count += result.counts.rejected_count + collector_diagnostics.len() as u64;
        totals.skipped_count += result.counts.skipped_count;

        let mut diagnostics = result.diagnostics;
        diagnostics.extend(collector_diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.location.position);
        let mut messages: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();

        self.file_item_count += result.counts.item_count;
        if let Some(origin) = result.completed_source {
            let item_count = std::mem::take(&mut self.file_item_count);
            if let Some(file) = &origin.file
                && let Err(error) = file.check_count(item_count)
            {
                messages.push(error.to_string());
            }
        }

        for message in messages {
            if !self.keep_going {
                bail!(message);
            }
            self.summary.error_count += 1;
            self.collector.report_error(&message)?;
        }
        terminal::show_progress_if_slow();
        Ok(())
    }
}

/// Calls `process` on each batch on `thread_count` threads, and `consume` on each result in input order.
fn map_parallel_in_order<R: Send>(
    batches: impl Iterator<Item = Batch>,
    thread_count: usize,
    process: impl Fn(Batch) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    if thread_count == 1 {
        return batches.map(process).try_for_each(consume);
    }
    let max_in_flight = (4 * thread_count).min(MAX_BATCHES_IN_FLIGHT);
    let (task_sender, task_receiver) = mpsc::channel::<(Batch, mpsc::SyncSender<R>)>();
    let task_receiver = Mutex::new(task_receiver);
    let receive_task = || task_receiver.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        // Move the sender into the scope, so that an early return drops it and the workers exit.
        let task_sender = task_sender;
        for _ in 0..thread_count {
            thread::Builder::new().spawn_scoped(scope, || {
                while let Some((batch, result_sender)) = receive_task() {
                    // Sending fails only after an early return, when the result is no longer needed.
                    let _ = result_sender.send(process(batch));
                }
            })?;
        }
        // Each batch has its own result channel, and the order of this queue is the input order.
        let mut result_receivers = VecDeque::new();
        for batch in batches {
            let (result_sender, result_receiver) = mpsc::sync_channel(1);
            task_sender
                .send((batch, result_sender))
                .map_err(|_| anyhow!("the worker threads have stopped"))?;
            result_receivers.push_back(result_receiver);
            if result_receivers.len() >= max_in_flight
                && let Some(oldest_receiver) = result_receivers.pop_front()
            {
                consume(oldest_receiver.recv()?)?;
            }
        }
        for result_receiver in result_receivers {
            consume(result_receiver.recv()?)?;
        }
        Ok(())
    })
}
