//! The `dynojson` command: converts, sizes, checks and renames files of DynamoDB items.

mod args;
mod check;
mod completions;
mod compression;
mod decode;
mod diagnostic;
mod encode;
mod entity;
mod extract;
mod field_limits;
mod findings;
mod infer;
mod input;
mod inspect;
mod job;
mod key_map;
mod output;
mod runner;
mod sampling;
mod size;
mod table_layout;
mod terminal;
mod train;
mod training;
mod wrong_format;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::cli::args::Command;
pub use crate::cli::input::fuzzing;

/// Parses the process arguments, runs the subcommand and returns its exit status.
pub fn run() -> ExitCode {
    let result = match Command::parse() {
        Command::Decode(args) => decode::run_decode(&args),
        Command::Encode(args) => encode::run_encode(&args),
        Command::Convert(args) => encode::run_convert(&args),
        Command::Size(args) => size::run_size(&args),
        Command::Inspect(args) => inspect::run_inspect(&args),
        Command::TrainDictionary(args) => train::run_train(&args),
        Command::Check(args) => check::run_check(&args),
        Command::Rename(args) => encode::run_rename(&args),
        Command::Infer(args) => infer::run_infer(&args),
        Command::Completions { shell } => completions::run_completions(shell),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::print_error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A consumer such as `head` closes the pipe once it has read enough, which is not a failure.
fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
