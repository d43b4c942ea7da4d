//! The state that nested untagged enums share while they try their variants.
//!
//! Each buffer is read by a new deserializer, and generic serde code runs between them, so the
//! state is thread-local.

use std::cell::Cell;

use crate::error::{Error, ErrorKind, Result};

/// The outermost enum may buffer each of its values this many times, in addition to `BASE_BUDGET` values.
const BUDGET_PER_VALUE: usize = 128;
const BASE_BUDGET: usize = 100_000;

thread_local! {
    /// How many more values nested enums may buffer, or `None` outside an untagged enum.
    static REMAINING_BUDGET: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Whether a variant of an untagged enum is being tried. A later variant may keep digits that a float rounds.
pub fn is_active() -> bool {
    REMAINING_BUDGET.get().is_some()
}

/// Whether nested enums have exceeded their budget, which makes every further attempt fail.
pub fn is_exhausted() -> bool {
    REMAINING_BUDGET.get() == Some(0)
}

/// Keeps the shared state active until the outermost enum is read.
pub struct Scope {
    is_outermost: bool,
}

impl Scope {
    /// Enters an enum that has buffered `value_count` values.
    pub fn enter(value_count: usize) -> Result<Scope> {
        let remaining = REMAINING_BUDGET.get();
        REMAINING_BUDGET.set(Some(match remaining {
            Some(remaining) => remaining.saturating_sub(value_count),
            None => BASE_BUDGET + BUDGET_PER_VALUE * value_count,
        }));
        if is_exhausted() {
            Err(create_budget_error())
        } else {
            Ok(Scope { is_outermost: remaining.is_none() })
        }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if self.is_outermost {
            REMAINING_BUDGET.set(None);
        }
    }
}

#[cold]
pub fn create_budget_error() -> Error {
    let message = format_args!(
        "nested untagged enums read this value more than {BUDGET_PER_VALUE} times, because their variants share \
         a recursive field; add `#[serde(tag = \"…\")]`, or give each variant a field name of its own"
    );
    Error::new(ErrorKind::TooLarge, message)
}
