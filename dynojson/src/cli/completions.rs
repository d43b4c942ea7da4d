//! `completions`: prints a completion script for a shell.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Command;
use crate::cli::output::Output;

pub fn run_completions(shell: Shell) -> Result<()> {
    // `generate` panics on a write error, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "dynojson", &mut script);
    let mut output = Output::open(None)?;
    output.write(&script)?;
    output.finish(Ok(()))
}
