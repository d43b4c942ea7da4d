//! The entry point of the fuzz target `detection`. It is not part of the public API.

use super::{InputOptions, split_text};
use crate::Item;
use crate::cli::args::TopLevelKind;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::job::{self, Job};
use crate::convert::direct::LineOutput;

/// The command-line flags that the fuzz target varies.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Flags {
    pub plain: bool,
    pub keep_going: bool,
}

impl Flags {
    fn to_options(self) -> InputOptions {
        InputOptions { is_plain: self.plain, top: TopLevelKind::Auto, keep_going: self.keep_going }
    }
}

/// Returns the items that the command line finds in `input`, or `None` if it reports an error.
///
/// # Panics
///
/// Panics if reading stops before the end of `input` without a diagnostic.
#[doc(hidden)]
pub fn collect_items(input: &[u8], flags: Flags) -> Option<Vec<Item>> {
    let options = flags.to_options();
    let mut items = Vec::new();
    let mut has_error = false;
    let result = split_text(input, options, |batch| {
        let outcome = job::process_batch(&CollectItems { options }, &batch, options);
        has_error |= !outcome.diagnostics.is_empty();
        items.extend(outcome.output);
        Ok(())
    });
    assert!(result.is_ok() || has_error, "reading stopped early without a diagnostic");
    if has_error { None } else { Some(items) }
}

struct CollectItems {
    options: InputOptions,
}

impl Job for CollectItems {
    type BatchOutput = Vec<Item>;

    fn create_output(&self, _batch_bytes: usize) -> Vec<Item> {
        Vec::new()
    }

    fn process_item(
        &self,
        items: &mut Vec<Item>,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        items.push(crate::to_item(&self.options.wrap_item(text))?);
        Ok(())
    }
}

/// Returns the output of `decode`, or of `encode` if `flags.plain` is set, and the number of errors.
///
/// `converts_runs` selects whether consecutive items are converted together, which must not change the result.
#[doc(hidden)]
pub fn convert_items(input: &[u8], flags: Flags, converts_runs: bool) -> (Vec<u8>, usize) {
    let options = flags.to_options();
    let mut lines = Vec::new();
    let mut error_count = 0;
    let _ = split_text(input, options, |batch| {
        let outcome = job::process_batch(&ConvertItems { options, converts_runs }, &batch, options);
        error_count += outcome.diagnostics.len();
        lines.extend(outcome.output);
        Ok(())
    });
    (lines, error_count)
}

struct ConvertItems {
    options: InputOptions,
    converts_runs: bool,
}

impl Job for ConvertItems {
    type BatchOutput = Vec<u8>;

    fn create_output(&self, _batch_bytes: usize) -> Vec<u8> {
        Vec::new()
    }

    fn get_line_output<'a>(&self, lines: &'a mut Vec<u8>) -> Option<LineOutput<'a>> {
        self.converts_runs.then_some(LineOutput { lines, prefix: "", suffix: "\n" })
    }

    fn process_item(
        &self,
        lines: &mut Vec<u8>,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        let item = self.options.wrap_item(text);
        let line = if self.options.is_plain { crate::to_string(&item)? } else { item.to_plain()? };
        lines.extend(line.bytes().chain(*b"\n"));
        Ok(())
    }
}
