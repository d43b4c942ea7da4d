//! Analyzes the input files on a background thread, and answers the page's queries about them.

mod advice;
mod grouping;
mod histogram;
mod loader;
mod overview;
mod profile;
mod treemap;

pub use self::advice::Traffic;
pub use self::loader::TableLoader;
pub use self::profile::{ItemQuery, ProfileQuery};
use crate::cli::args::{BillingArgs, CommonArgs, TableArgs};
use crate::cli::size::analysis::Analysis;

/// An input that has been read to its end.
pub struct Table {
    analysis: Analysis,
    /// The options of the analysis. `table.by` is the attribute that was requested or detected.
    options: LoadOptions,
    /// The first errors in the input.
    errors: Vec<String>,
    /// Whether the input consists of regular files, which can be read again.
    can_regroup: bool,
}

#[derive(Clone)]
struct LoadOptions {
    input: CommonArgs,
    table: TableArgs,
    billing: BillingArgs,
}
