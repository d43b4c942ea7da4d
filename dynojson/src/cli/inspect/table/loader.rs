//! Runs the analysis of `size` on a background thread, and tracks its progress.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, bail};
use serde::Serialize;

use super::overview::Overview;
use super::{LoadOptions, Table, grouping};
use crate::cli::args::{CommonArgs, InspectArgs};
use crate::cli::input::PARTIAL_EXPORT_MESSAGE;
use crate::cli::runner::{JsonFormat, Runner};
use crate::cli::size::analysis::{Analysis, AnalysisOptions, Observer};
use crate::cli::terminal::{self, PROGRESS};

/// The number of error messages that are retained. Further errors are only counted.
const MAX_ERRORS: usize = 20;

/// An input with this many errors before its first valid item is in another format, and is not read further.
const MAX_LEADING_ERRORS: u64 = 1000;

#[derive(Default)]
pub struct TableLoader {
    state: Mutex<State>,
}

#[derive(Clone, Default)]
enum State {
    /// The command line names no input.
    #[default]
    Absent,
    Loading {
        item_count: u64,
        is_advising: bool,
    },
    Failed(String),
    Ready(Arc<Table>),
}

#[derive(Serialize)]
pub struct Progress {
    /// Counts the bytes of the files, which may be compressed.
    read_bytes: u64,
    /// `None` for a pipe.
    total_bytes: Option<u64>,
    item_count: u64,
    /// Whether the input has been read, and the advisor is running.
    is_advising: bool,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Status {
    Absent,
    Loading(Progress),
    Failed { message: String },
    Ready(Overview),
}

#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    /// Uses `--by`, or else an attribute that appears to contain the entity type.
    Detected,
    Explicit,
}

impl TableLoader {
    /// Starts reading the files in `args`. Fails if one of them does not exist.
    pub fn start(args: &InspectArgs) -> Result<Arc<TableLoader>> {
        let loader = Arc::new(TableLoader::default());
        if !args.files.is_empty() {
            let input = CommonArgs {
                files: args.files.clone(),
                output: None,
                keep_going: true,
                top: args.top,
                threads: args.threads,
            };
            let options = LoadOptions { input, table: args.table.clone(), billing: args.billing.clone() };
            loader.spawn_analysis(options, Grouping::Detected)?;
        }
        Ok(loader)
    }

    /// Reads the same files again, and groups their items by `attribute`.
    pub fn regroup(self: &Arc<Self>, attribute: Option<String>) -> Result<()> {
        let table = self.get_table()?;
        if !table.can_regroup {
            bail!("a pipe cannot be read again; restart the command with `--by`");
        }
        let mut options = table.options.clone();
        options.table.by = attribute;
        self.spawn_analysis(options, Grouping::Explicit)
    }

    pub fn get_status(&self) -> Status {
        let state = self.lock_state().clone();
        match state {
            State::Absent => Status::Absent,
            State::Loading { item_count, is_advising } => Status::Loading(Progress {
                read_bytes: PROGRESS.position(),
                total_bytes: PROGRESS.length(),
                item_count,
                is_advising,
            }),
            State::Failed(message) => Status::Failed { message },
            State::Ready(table) => Status::Ready(Overview::new(&table)),
        }
    }

    pub fn get_table(&self) -> Result<Arc<Table>> {
        match &*self.lock_state() {
            State::Ready(table) => Ok(Arc::clone(table)),
            _ => bail!("no input has been loaded; reload the page"),
        }
    }

    /// Returns the attributes that are known to be keys of the table or of an index.
    pub fn list_key_names(&self) -> Vec<String> {
        self.get_table()
            .map(|table| table.analysis.layout.iter_key_names().cloned().collect())
            .unwrap_or_default()
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spawn_analysis(self: &Arc<Self>, options: LoadOptions, grouping: Grouping) -> Result<()> {
        PROGRESS.reset();
        let runner = Runner::open(&options.input, JsonFormat::from_plain_flag(options.table.plain))?;
        *self.lock_state() = State::Loading { item_count: 0, is_advising: false };
        let loader = Arc::clone(self);
        thread::Builder::new().spawn(move || {
            let state = match loader.analyze_input(runner, options, grouping) {
                Ok(table) => State::Ready(Arc::new(table)),
                Err(error) => {
                    terminal::print_error(format_args!("{error:#}"));
                    State::Failed(format!("{error:#}"))
                }
            };
            *loader.lock_state() = state;
        })?;
        Ok(())
    }

    fn analyze_input(
        &self,
        mut runner: Runner,
        mut options: LoadOptions,
        grouping: Grouping,
    ) -> Result<Table> {
        let sources = runner.sources();
        let can_regroup = sources.iter().all(|source| source.get_file_size().is_some());
        let is_partial =
            sources.iter().any(|source| source.file.as_ref().is_some_and(|file| file.is_partial));
        if grouping == Grouping::Detected && options.table.by.is_none() {
            options.table.by = grouping::detect_group_attribute(&mut runner, &options.table);
        }
        let mut observer = LoadObserver { loader: self, item_count: 0, errors: Vec::new(), error_count: 0 };
        let analysis_options = AnalysisOptions { is_grouping_optional: true, ..AnalysisOptions::default() };
        let mut analysis = Analysis::run(runner, &options.table, analysis_options, &mut observer)?;
        if observer.item_count == 0 {
            bail!(
                observer
                    .errors
                    .into_iter()
                    .next()
                    .unwrap_or_else(|| "the input contains no items".to_owned())
            );
        }
        if is_partial {
            analysis.summary.warnings.push(PARTIAL_EXPORT_MESSAGE.to_owned());
        }
        Ok(Table { analysis, options, errors: observer.errors, can_regroup })
    }
}

struct LoadObserver<'a> {
    loader: &'a TableLoader,
    item_count: u64,
    errors: Vec<String>,
    error_count: u64,
}

impl Observer for LoadObserver<'_> {
    fn record_item_count(&mut self, item_count: u64) {
        self.item_count = item_count;
        *self.loader.lock_state() = State::Loading { item_count, is_advising: false };
    }

    fn start_advisor(&mut self) {
        *self.loader.lock_state() = State::Loading { item_count: self.item_count, is_advising: true };
    }

    fn report_error(&mut self, message: &str) -> Result<()> {
        self.error_count += 1;
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(message.to_owned());
        }
        if self.item_count == 0 && self.error_count == MAX_LEADING_ERRORS {
            bail!(self.errors.swap_remove(0));
        }
        Ok(())
    }
}
