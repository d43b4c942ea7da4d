//! The conditions that a write adds for itself, and the meaning of their failure.

use std::collections::BTreeMap;
use std::fmt;

use super::condition::build_has_no_other_tag_predicate;
use super::path::{DocumentPath, FieldPath, to_public_path};
use super::predicate::{Comparator, Predicate};
use crate::error::path::{Path, Step};
use crate::error::{ErrorKind, Result};
use crate::schema::entity::Entity;
use crate::value::item::Item;
use crate::value::tag::Tag;

/// Why the condition of a write failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The caller's own condition is false.
    Condition,
    /// There is no item to update. [`Update::upsert`](super::Update::upsert) would create it.
    NotFound,
    /// The item at the key has the tag of another entity.
    OtherEntity,
    /// The item has another version than the one that was read. Read it again, and repeat the change.
    VersionConflict,
    /// The write depends on a value that is stored under this legacy name, or in a legacy form. Run the
    /// item's [`Backfill`](super::Backfill), and retry.
    NeedsMigrating(Path),
    /// The update depends on this value, and it is absent or `NULL`. Assign it with
    /// [`set`](super::Field::set) first.
    NoValue(Path),
    /// The update might remove the last member of this set, whose field would then read as its
    /// default. Use [`set`](super::Field::set).
    Emptied(Path),
    /// The update could overflow the type of this number, or exceed the `max_items` of this collection.
    OutOfBounds(Path),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Condition => f.write_str("its condition is false"),
            Refusal::NotFound => f.write_str("there is no such item"),
            Refusal::OtherEntity => {
                f.write_str("the item at this key is another entity; use a key of that entity's type")
            }
            Refusal::VersionConflict => f.write_str(
                "the item has changed since this version was read; read it again, and repeat the change",
            ),
            Refusal::NeedsMigrating(path) => {
                write!(
                    f,
                    "this item needs migrating, because {path} has a legacy name or form; run its backfill, or \
                     if a condition compares a whole struct or collection, test the values inside it"
                )
            }
            Refusal::NoValue(path) => {
                write!(f, "{path} is missing or NULL; assign it with `set` before updating it")
            }
            Refusal::Emptied(path) => {
                write!(f, "{path} might become empty, and then read as its default; assign it with `set`")
            }
            Refusal::OutOfBounds(path) => write!(
                f,
                "{path} could overflow its type or exceed `max_items`; if the result is valid, assign it with `set`"
            ),
        }
    }
}

/// The elements that an update adds to one bounded collection.
#[derive(Clone, Debug)]
struct Insertions {
    max_items: usize,
    /// For each element, a predicate that it is already present, if that is possible.
    presence_tests: Vec<Option<Predicate>>,
}

#[derive(Clone, Debug, Default)]
pub struct Guards {
    list: Vec<(Refusal, Predicate)>,
    insertions: BTreeMap<DocumentPath, Insertions>,
}

impl Guards {
    pub fn require(&mut self, refusal: Refusal, predicate: Predicate) {
        if self.list.iter().all(|(_, existing)| *existing != predicate) {
            self.list.push((refusal, predicate));
        }
    }

    /// Requires that the item at `key`, if there is one, is `entity`.
    pub fn require_entity(&mut self, entity: &Entity, key: &Item) -> Result<()> {
        if !entity.has_identity() {
            return Ok(());
        }
        entity.check_item(key).map_err(|error| error.with_kind(ErrorKind::Key))?;
        if let Some(predicate) = build_has_no_other_tag_predicate(entity)
            .filter(|_| entity.tag.is_none_or(|tag| !key.contains_key(tag.name)))
        {
            self.require(Refusal::OtherEntity, predicate);
        }
        Ok(())
    }

    /// Requires that none of the first `step_count` steps of `path` has a legacy name or form.
    pub fn require_migrated(&mut self, path: &FieldPath, step_count: usize) {
        for alias in path.list_live_alias_paths(step_count) {
            self.require(Refusal::NeedsMigrating(to_public_path(&alias)), !Predicate::Exists(alias));
        }
        for (stored_path, form) in path.list_legacy_forms(step_count) {
            self.require(Refusal::NeedsMigrating(to_public_path(&stored_path)), !form.detect(&stored_path));
        }
    }

    /// Requires `test` of the value at `path`, on which the update depends.
    pub fn require_value(&mut self, path: &[Step], test: impl FnOnce(DocumentPath) -> Predicate) {
        self.require(Refusal::NoValue(to_public_path(path)), test(path.to_vec()));
    }

    /// Requires that the attribute at `path` is absent, or is not a stored `None`.
    pub fn require_not_null(&mut self, path: &FieldPath) {
        if path.may_be_null() {
            self.require_value(&path.to_stored(), |path| !Predicate::has_type(path, Tag::Null));
        }
        if let Some(sentinel) = path.encode_sentinel() {
            self.require_value(&path.to_stored(), |path| !Predicate::compare(path, Comparator::Eq, sentinel));
        }
    }

    /// Requires the map or list that contains `path`. DynamoDB rejects a path into an absent value.
    pub fn require_parent(&mut self, path: &[Step]) {
        if let Some((last, parent @ [_, ..])) = path.split_last() {
            let tag = if matches!(last, Step::Index(_)) { Tag::L } else { Tag::M };
            self.require_value(parent, |parent| Predicate::has_type(parent, tag));
        }
    }

    /// Records that the update adds one element for each of `presence_tests` to `collection`.
    pub fn record_insertions(
        &mut self,
        collection: &[Step],
        max_items: Option<usize>,
        presence_tests: impl IntoIterator<Item = Option<Predicate>>,
    ) {
        if let Some(max_items) = max_items {
            let insertions = self.insertions.entry(collection.to_vec());
            insertions
                .or_insert(Insertions { max_items, presence_tests: Vec::new() })
                .presence_tests
                .extend(presence_tests);
        }
    }

    pub fn iter_predicates(&self) -> impl Iterator<Item = &Predicate> {
        self.list.iter().map(|(_, predicate)| predicate)
    }

    /// Adds the guards on the size of collections, after the last call of `record_insertions`.
    pub fn require_capacity(&mut self) {
        // Testing more elements than this could exceed the limit on an expression's length.
        const MAX_PRESENCE_TESTS: usize = 20;

        if self.insertions.is_empty() {
            return;
        }
        for (path, Insertions { max_items, presence_tests }) in std::mem::take(&mut self.insertions) {
            let has_capacity = match max_items.checked_sub(presence_tests.len()) {
                Some(max_size) => !Predicate::compare_size(path.clone(), Comparator::Gt, max_size),
                None => Predicate::FALSE,
            };
            let all_present = match presence_tests.into_iter().collect::<Option<Vec<_>>>() {
                Some(tests) if (1..=MAX_PRESENCE_TESTS).contains(&tests.len()) => Predicate::all(tests),
                _ => Predicate::FALSE,
            };
            let predicate = Predicate::any([has_capacity, all_present]).replace_constant(|| path.clone());
            self.require(Refusal::OutOfBounds(to_public_path(&path)), predicate);
        }
    }

    /// Returns the first guard that `item` fails. The item's identity has priority, then its version,
    /// then a legacy representation, which the other guards do not examine, and then a missing value.
    pub fn find_failure(&self, item: &Item) -> Option<Refusal> {
        let failures =
            self.list.iter().filter(|(_, predicate)| !predicate.is_true_of(item)).map(|(refusal, _)| refusal);
        let first = failures.min_by_key(|refusal| match refusal {
            Refusal::NotFound | Refusal::OtherEntity => 0,
            Refusal::VersionConflict => 1,
            Refusal::NeedsMigrating(_) => 2,
            Refusal::NoValue(_) => 3,
            _ => 4,
        });
        first.cloned()
    }
}
