//! Key map files, which are JSON objects that map each attribute's path to its short name.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::cli::terminal;
use crate::convert::Rules;
use crate::limits::TEXT_BYTES;
use crate::{Item, Value, envelope};

/// Loads the renames from long names to short names. Returns empty rules if `path` is `None`.
pub fn load(path: Option<&Path>) -> Result<Rules> {
    let Some(path) = path else { return Ok(Rules::new()) };
    read_file(path).with_context(|| format!("key map {}", path.display()))
}

/// Loads the renames from short names to long names. Returns empty rules if `path` is `None`.
pub fn load_reversed(path: Option<&Path>) -> Result<Rules> {
    load(path)?.reversed().context("the key map cannot be reversed")
}

fn read_file(path: &Path) -> Result<Rules> {
    let mut rules = Rules::new();
    let text = io::read_to_string(envelope::open(path)?.take(TEXT_BYTES as u64 + 1))?;
    for (pattern, short_name) in Item::from_plain_json(&text)? {
        let Value::S(short_name) = short_name else {
            bail!(r#"expected a string for {pattern:?}, as in {{"address": "a", "address.city": "c"}}"#);
        };
        rules.rename(&pattern.parse()?, &short_name)?;
    }
    Ok(rules)
}

/// Prints the paths in `rules` that matched no attribute, because a typo would otherwise be silent.
pub fn report_unmatched_paths(rules: &Rules) {
    let paths: Vec<_> = rules.unmatched().iter().map(ToString::to_string).collect();
    if !paths.is_empty() {
        terminal::print_message(format_args!("note: no attribute matches {}", paths.join(", ")));
    }
}
