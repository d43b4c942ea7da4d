//! Checks a type against an export before deployment. Exits with status 1 if any item fails to round-trip.
//!
//! `cargo run -p dynojson-examples --bin dry_run -- examples/data/customers.json`

use std::collections::BTreeSet;
use std::process::ExitCode;

use dynojson::envelope::{DryRun, Export};
use dynojson::{Dyno, Item};

#[derive(Dyno)]
struct Customer {
    pk: String,
    name: String,
    #[dyno(set)]
    tags: BTreeSet<String>,
    credit: Option<f64>,
}

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: dry_run EXPORT");
        return ExitCode::from(2);
    };
    match Export::open(path).map(check_export) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns `true` if `export` has no read errors and every item round-trips unchanged.
fn check_export(mut export: Export<Item>) -> bool {
    let mut dry_run = DryRun::<Customer>::new();
    let mut is_export_valid = true;
    while let Some(item) = export.next() {
        let (file, line) = export.position();
        match item {
            Ok(item) => {
                for finding in dry_run.check(&item) {
                    println!("{file:?}, line {line}: {finding}");
                }
            }
            Err(error) => {
                eprintln!("{error}");
                is_export_valid = false;
            }
        }
    }
    println!("\n{dry_run}");
    is_export_valid && dry_run.is_clean()
}
