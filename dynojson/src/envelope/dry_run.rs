//! Checks that stored items round-trip through a type.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::schema::entity_check::verify_image;
use crate::{Error, Item, Path, Step, Value, from_item, to_item, to_string};

/// Limits the summary, because a map with arbitrary keys produces an unbounded number of paths.
const MAX_SUMMARY_ROWS: usize = 1000;

/// Reads stored items as `T`, writes them back in memory, and reports every difference.
///
/// [`check`](DryRun::check) returns the findings for one item. `Display` summarizes all checked items.
///
/// ```
/// use dynojson::Item;
/// use dynojson::envelope::DryRun;
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct User {
///     name: String,
/// }
///
/// let mut dry_run = DryRun::<User>::new();
/// let findings = dry_run.check(&Item::from([("name", "Zoë"), ("city", "Gent")]));
/// assert_eq!(findings[0].to_string(), "city: S is dropped");
/// assert!(!dry_run.is_clean());
/// ```
pub struct DryRun<T> {
    item_count: u64,
    /// The number of items with at least one finding.
    affected_count: u64,
    /// The number of findings with each description. All elements of a list share one row.
    summary_rows: BTreeMap<String, u64>,
    /// The number of findings that have no row, because the summary is full.
    unlisted_count: u64,
    item_type: PhantomData<fn(T) -> T>,
}

/// A difference between a stored item and the result of its round trip. Paths use stored names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding {
    /// The item cannot be deserialized as the type.
    Unreadable(Error),
    /// The item can be deserialized, but the result cannot be serialized.
    Unwritable(Error),
    /// A stored value would not be written back.
    Dropped {
        /// The attribute or list element.
        path: Path,
        /// The value that would be lost.
        stored: Value,
    },
    /// A value that is not stored would be written.
    Added {
        /// The attribute or list element.
        path: Path,
        /// The value that would be added.
        written: Value,
    },
    /// A different value would be written back. Order within sets and maps is ignored.
    Changed {
        /// The attribute or list element.
        path: Path,
        /// The stored value.
        stored: Value,
        /// The value that would replace it.
        written: Value,
    },
}

impl<T: Serialize + DeserializeOwned> DryRun<T> {
    /// Creates a dry run with an empty summary.
    pub fn new() -> Self {
        DryRun {
            item_count: 0,
            affected_count: 0,
            summary_rows: BTreeMap::new(),
            unlisted_count: 0,
            item_type: PhantomData,
        }
    }

    /// Round-trips `stored` through `T`, adds the differences to the summary and returns them.
    pub fn check(&mut self, stored: &Item) -> Vec<Finding> {
        let text = LazyCell::new(|| to_string(stored).unwrap_or_default());
        let findings = match verify_image(|| &text, from_item::<T>(stored)).map(|typed| to_item(&typed)) {
            Err(error) => vec![Finding::Unreadable(error)],
            Ok(Err(error)) => vec![Finding::Unwritable(error)],
            Ok(Ok(written)) => {
                let mut comparison = Comparison::default();
                comparison.compare_maps(stored, &written);
                comparison.findings
            }
        };
        self.item_count += 1;
        self.affected_count += u64::from(!findings.is_empty());
        for row in findings.iter().map(Finding::format_summary_row) {
            if self.summary_rows.len() < MAX_SUMMARY_ROWS || self.summary_rows.contains_key(&row) {
                *self.summary_rows.entry(row).or_default() += 1;
            } else {
                self.unlisted_count += 1;
            }
        }
        findings
    }

    /// Returns whether every checked item round-trips unchanged.
    pub fn is_clean(&self) -> bool {
        self.affected_count == 0
    }
}

impl<T: Serialize + DeserializeOwned> Default for DryRun<T> {
    fn default() -> Self {
        DryRun::new()
    }
}

impl<T> fmt::Debug for DryRun<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DryRun")
            .field("item_count", &self.item_count)
            .field("affected_count", &self.affected_count)
            .finish_non_exhaustive()
    }
}

impl<T> fmt::Display for DryRun<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} items round-trip unchanged",
            self.item_count - self.affected_count,
            self.item_count
        )?;
        for (row, count) in &self.summary_rows {
            write!(f, "\n{count:>9}  {row}")?;
        }
        if self.unlisted_count > 0 {
            write!(f, "\n{:>9}  other findings", self.unlisted_count)?;
        }
        Ok(())
    }
}

impl Finding {
    /// The path of the affected attribute. Empty if the finding applies to the whole item.
    pub fn path(&self) -> &Path {
        match self {
            Finding::Unreadable(error) | Finding::Unwritable(error) => error.path(),
            Finding::Dropped { path, .. } | Finding::Added { path, .. } | Finding::Changed { path, .. } => {
                path
            }
        }
    }

    /// Formats the finding with `[*]` instead of each list index.
    fn format_summary_row(&self) -> String {
        const WILDCARD: Step = Step::Index(usize::MAX);
        let erase_index = |step: &Step| if let Step::Index(_) = step { WILDCARD } else { step.clone() };
        let path: Path = self.path().steps().iter().map(erase_index).collect();
        self.format_with_path(&path.to_string().replace(&format!("[{}]", usize::MAX), "[*]"))
    }

    fn format_with_path(&self, path: &str) -> String {
        let effect = match self {
            Finding::Unreadable(error) => format!("cannot be read: {}", error.message()),
            Finding::Unwritable(error) => format!("cannot be written: {}", error.message()),
            Finding::Dropped { stored, .. } => format!("{} is dropped", stored.tag()),
            Finding::Added { written, .. } => format!("{} is added", written.tag()),
            Finding::Changed { stored, written, .. } if stored.tag() == written.tag() => {
                format!("{} changes its value", stored.tag())
            }
            Finding::Changed { stored, written, .. } => format!("{} becomes {}", stored.tag(), written.tag()),
        };
        format!("{}: {effect}", if path.is_empty() { "the item" } else { path })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format_with_path(&self.path().to_string()))
    }
}

/// Recursively compares a stored item with the item that would be written.
#[derive(Default)]
struct Comparison {
    path: Vec<Step>,
    findings: Vec<Finding>,
}

impl Comparison {
    fn compare_maps(&mut self, stored: &Item, written: &Item) {
        let added = written.keys().filter(|name| !stored.contains_key(name));
        for name in stored.keys().chain(added) {
            self.compare_values(&|| Step::Name(name.clone()), stored.get(name), written.get(name));
        }
    }

    /// `create_step` is lazy, so that equal values need no allocation.
    fn compare_values(
        &mut self,
        create_step: &dyn Fn() -> Step,
        stored: Option<&Value>,
        written: Option<&Value>,
    ) {
        if stored == written {
            return;
        }
        self.path.push(create_step());
        let path = self.path.iter().cloned().collect();
        match (stored, written) {
            (Some(Value::M(stored)), Some(Value::M(written))) => self.compare_maps(stored, written),
            (Some(Value::L(stored)), Some(Value::L(written))) => {
                for index in 0..stored.len().max(written.len()) {
                    self.compare_values(&|| Step::Index(index), stored.get(index), written.get(index));
                }
            }
            (Some(stored), Some(written)) => {
                self.findings.push(Finding::Changed {
                    path,
                    stored: stored.clone(),
                    written: written.clone(),
                });
            }
            (Some(stored), None) => self.findings.push(Finding::Dropped { path, stored: stored.clone() }),
            (None, Some(written)) => self.findings.push(Finding::Added { path, written: written.clone() }),
            (None, None) => {}
        }
        self.path.pop();
    }
}
