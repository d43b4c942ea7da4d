//! Benchmarks dynojson's text and tree conversions against its peers.
//!
//! Positional arguments select the rows whose names contain them. `--chart=FILE` writes a chart of
//! the order rows. `--items=FILE` also measures the items in `FILE`, which has one item per line.

/// Declares each struct twice: with `#[derive(Dyno)]`, and as the equivalent wire struct.
macro_rules! struct_pairs {
    ($($name:ident, $wire:ident { $($(#[$meta:meta])* $field:ident: $type:ty => $wire_type:ty,)* })*) => {$(
        #[derive(Clone, dynojson::Dyno)]
        pub struct $name {
            $($(#[$meta])* $field: $type,)*
        }

        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $wire {
            $($(#[$meta])* $field: $wire_type,)*
        }
    )*};
}

mod business;
mod case;
mod chart;
mod codec;
mod derived;
mod growth;
mod interfaces;
mod libraries;
mod order;
mod scalars;
mod structures;
mod wire;

use dynojson_benches::Table;
use fastrand::Rng;

/// Calls `generate_value` `count` times, with a generator that has a fixed seed.
fn generate_values<T>(count: usize, mut generate_value: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(5);
    (0..count).map(|_| generate_value(&mut rng)).collect()
}

/// Runs `benchmarks` in one table, and prints it unless it is empty.
fn run_table(benchmarks: &[fn(&mut Table)]) -> Table {
    let mut table = Table::from_args();
    for run_benchmark in benchmarks {
        run_benchmark(&mut table);
    }
    if !table.results().is_empty() {
        println!("{table}\n");
    }
    table
}

/// Returns the remainder of the first command-line argument that starts with `prefix`.
fn get_option(prefix: &str) -> Option<String> {
    std::env::args().find_map(|argument| argument.strip_prefix(prefix).map(str::to_owned))
}

fn main() {
    let text_table = run_table(&[
        order::run_benchmarks,
        scalars::run_benchmarks,
        structures::run_benchmarks,
        derived::run_benchmarks,
        interfaces::run_benchmarks,
    ]);
    if let Some(path) = get_option("--chart=") {
        let rows: Vec<_> =
            text_table.results().iter().filter(|row| row.name.starts_with("orders, ")).collect();
        chart::write_svg(&path, &rows).unwrap();
    }
    run_table(&[business::run_benchmarks]);
    run_table(&[derived::run_overhead_benchmarks]);
    run_table(&[interfaces::run_tree_benchmarks]);
    run_table(&[growth::run_benchmarks]);
    run_table(&[libraries::run_benchmarks]);
}
