//! Measures dynojson against other implementations (peers) and reports time ratios.
//!
//! The jobs of a row are interleaved in short rounds, so a change in system load affects all of
//! them equally. Noise can only add time, so the result of a job is the lowest decile of its samples.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use comfy_table::{CellAlignment, presets::ASCII_MARKDOWN};
use cpu_time::ThreadTime;

/// Minimum duration of a sample. It makes the overhead of reading the clock negligible.
const MIN_SAMPLE_DURATION: Duration = Duration::from_micros(300);
/// Target duration of a row, subject to `MIN_ROUNDS` and `MAX_ROUNDS`.
const TARGET_ROW_DURATION: Duration = Duration::from_millis(400);
/// An untimed call precedes any shorter sample, which would otherwise mostly measure cache misses.
const WARM_UP_THRESHOLD: Duration = Duration::from_millis(10);
const MIN_ROUNDS: u128 = 11;
const MAX_ROUNDS: u128 = 200;

/// The time source for the measurements of a [`Table`].
#[derive(Clone, Copy, Debug, Default)]
pub enum Clock {
    /// The CPU time of the calling thread, which other processes do not inflate.
    #[default]
    Thread,
    /// Elapsed time, for jobs that use other threads or processes.
    Wall,
}

impl Clock {
    fn measure_calls(self, job: &mut dyn FnMut(), call_count: u32) -> Duration {
        let thread_start = ThreadTime::now();
        let wall_start = Instant::now();
        (0..call_count).for_each(|_| job());
        match self {
            Self::Thread => thread_start.elapsed(),
            Self::Wall => wall_start.elapsed(),
        }
    }
}

/// The result of one row.
#[derive(Clone, Debug)]
pub struct RowResult {
    /// The row's name.
    pub name: String,
    /// dynojson's time for one unit of work, in nanoseconds.
    pub nanos: f64,
    /// Each peer's time divided by dynojson's: above 1, dynojson is faster.
    pub ratios: Vec<(String, f64)>,
}

impl RowResult {
    /// Returns the ratio of the peer named `peer`, or `None` if the row has no such peer.
    pub fn find_ratio(&self, peer: &str) -> Option<f64> {
        self.ratios.iter().find(|(name, _)| name == peer).map(|&(_, ratio)| ratio)
    }
}

/// A Markdown table with a row for each job and a column for each peer.
///
/// ```no_run
/// let orders = dynojson_benches::orders::generate_orders(1000);
/// let mut table = dynojson_benches::Table::from_args();
/// table
///     .start_row("orders, write", || orders.iter().map(dynojson::to_vec).all(|text| text.is_ok()))
///     .add_peer("plain JSON", || orders.iter().map(serde_json::to_vec).all(|text| text.is_ok()))
///     .unit_count(orders.len())
///     .run();
/// println!("{table}");
/// ```
#[derive(Debug)]
pub struct Table {
    filters: Vec<String>,
    clock: Clock,
    results: Vec<RowResult>,
}

impl Table {
    /// Creates a table that runs the rows whose names contain one of the command-line arguments.
    /// Arguments that start with `--` are ignored. If none remain, the table runs every row.
    pub fn from_args() -> Self {
        let filters = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
        Self { filters, clock: Clock::default(), results: Vec::new() }
    }

    /// Measures the rows with `clock` instead of [`Clock::Thread`].
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Returns whether the filters select the row `name`, so that callers can skip expensive setup.
    pub fn is_selected(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Starts a row that measures `dynojson_job`, including the drop of its return value.
    pub fn start_row<'a, R>(
        &'a mut self,
        name: impl Into<String>,
        dynojson_job: impl FnMut() -> R + 'a,
    ) -> Row<'a> {
        Row {
            table: self,
            name: name.into(),
            unit_count: 1,
            peers: Vec::new(),
            jobs: vec![box_job(dynojson_job)],
        }
    }

    /// Returns the results of the rows that have run.
    pub fn results(&self) -> &[RowResult] {
        &self.results
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut peers = Vec::new();
        for (peer, _) in self.results.iter().flat_map(|result| &result.ratios) {
            if !peers.contains(&peer.as_str()) {
                peers.push(peer.as_str());
            }
        }
        let mut table = comfy_table::Table::new();
        table.load_style(ASCII_MARKDOWN).set_header(["Job", "dynojson"].iter().chain(&peers));
        for result in &self.results {
            let time = format!("{:.1?}", Duration::from_secs_f64(result.nanos / 1e9));
            let ratio = |peer| result.find_ratio(peer).map_or(String::new(), |ratio| format!("{ratio:.2}×"));
            table.add_row([result.name.clone(), time].into_iter().chain(peers.iter().copied().map(ratio)));
        }
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        table.fmt(f)
    }
}

/// One operation, with dynojson's implementation and those of its peers.
#[must_use = "a row does nothing until it is run"]
pub struct Row<'a> {
    table: &'a mut Table,
    name: String,
    unit_count: usize,
    peers: Vec<String>,
    /// dynojson's job, then one for each peer.
    jobs: Vec<Box<dyn FnMut() + 'a>>,
}

impl<'a> Row<'a> {
    /// Adds `job` as the implementation of the peer `name`.
    pub fn add_peer<R>(mut self, name: &str, job: impl FnMut() -> R + 'a) -> Self {
        self.peers.push(name.to_owned());
        self.jobs.push(box_job(job));
        self
    }

    /// Sets the number of units, such as items, that one call processes. Times are reported per unit.
    pub fn unit_count(self, unit_count: usize) -> Self {
        Self { unit_count, ..self }
    }

    /// Measures the row and records its result, if the table's filters select it.
    pub fn run(mut self) {
        if !self.table.is_selected(&self.name) {
            return;
        }
        let nanos = measure_interleaved(self.table.clock, &mut self.jobs);
        let ratios = self.peers.into_iter().zip(nanos[1..].iter().map(|peer| peer / nanos[0])).collect();
        self.table.results.push(RowResult {
            name: self.name,
            nanos: nanos[0] / self.unit_count as f64,
            ratios,
        });
    }
}

/// Erases the type of `job`. `black_box` prevents the optimizer from eliminating its return value.
fn box_job<'a, R>(mut job: impl FnMut() -> R + 'a) -> Box<dyn FnMut() + 'a> {
    Box::new(move || drop(black_box(job())))
}

/// Returns the time per call of each of `jobs`, in nanoseconds.
fn measure_interleaved(clock: Clock, jobs: &mut [Box<dyn FnMut() + '_>]) -> Vec<f64> {
    let calibrations: Vec<_> = jobs.iter_mut().map(|job| calibrate_job(clock, job)).collect();
    let round_duration: Duration = calibrations.iter().map(|calibration| calibration.duration).sum();
    let round_count =
        (TARGET_ROW_DURATION.as_nanos() / round_duration.as_nanos()).clamp(MIN_ROUNDS, MAX_ROUNDS) as usize;

    let mut samples = vec![Vec::with_capacity(round_count); jobs.len()];
    let mut job_indices: Vec<usize> = (0..jobs.len()).collect();
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..round_count {
        // Shuffle so that no job always runs on the heap state left by the same predecessor.
        rng.shuffle(&mut job_indices);
        for &index in &job_indices {
            let Calibration { call_count, duration } = calibrations[index];
            if duration < WARM_UP_THRESHOLD {
                jobs[index]();
            }
            let elapsed = clock.measure_calls(&mut jobs[index], call_count);
            samples[index].push(elapsed.as_nanos() as f64 / f64::from(call_count));
        }
    }
    samples.into_iter().map(compute_lowest_decile).collect()
}

/// The number of calls in one sample of a job, and their total duration.
#[derive(Clone, Copy)]
struct Calibration {
    call_count: u32,
    duration: Duration,
}

/// Doubles the call count until a sample lasts at least `MIN_SAMPLE_DURATION`. Also warms up `job`.
fn calibrate_job(clock: Clock, job: &mut dyn FnMut()) -> Calibration {
    let mut call_count = 1;
    loop {
        let duration = clock.measure_calls(job, call_count);
        if duration >= MIN_SAMPLE_DURATION {
            return Calibration { call_count, duration };
        }
        call_count *= 2;
    }
}

fn compute_lowest_decile(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 10]
}
