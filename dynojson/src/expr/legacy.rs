//! Conditions on values that may be stored in a legacy representation.
//!
//! DynamoDB cannot compare a legacy value with a current one. A filter therefore lets such items through,
//! and the client converts and evaluates them. The condition of a write fails on them.

use std::fmt;
use std::sync::Arc;

use super::path::{DocumentPath, StoredCodec, create_path, prefix_error_path};
use super::predicate::{Comparator, Predicate, Term};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Encoding;
use crate::schema::representation::LegacyForm;
use crate::value::item::Item;
use crate::value::tag::Tag;

/// A predicate that is correct on the current representation, with a test for any other.
#[derive(Clone, Debug, PartialEq)]
pub struct LegacyAware {
    pub predicate: Predicate,
    /// True of each item on which `predicate` may have the wrong result.
    pub is_legacy: Predicate,
    /// Whether `is_legacy` is false of every item in the current representation.
    pub is_detectable: bool,
    /// Whether `predicate` is correct whenever it is true, as an equality is.
    pub has_no_false_positive: bool,
    /// The field that the predicate tests, for error messages.
    pub path: DocumentPath,
    /// The top-level attributes that the predicate reads.
    pub attributes: Vec<Converter>,
}

/// Converts one top-level attribute to its current representation.
#[derive(Clone)]
pub struct Converter {
    /// The stored name, and then each alias.
    pub names: &'static [&'static str],
    pub codec: Arc<dyn StoredCodec>,
}

impl PartialEq for Converter {
    fn eq(&self, other: &Converter) -> bool {
        self.names == other.names
    }
}

impl fmt::Debug for Converter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.names.fmt(f)
    }
}

impl LegacyAware {
    pub fn evaluate(&self, item: &Item) -> Result<bool> {
        if !self.is_legacy.is_true_of(item) {
            return self.predicate.evaluate(item);
        }
        // The placeholder keeps `ItemExists` true if the converted attributes are all omitted.
        let mut converted = Item::from([("", true)]);
        for Converter { names, codec } in &self.attributes {
            if let Some((name, stored)) = names.iter().find_map(|name| Some((name, item.get(name)?))) {
                let current = codec.recode(stored.clone()).map_err(|error| error.within(name))?;
                converted.extend(current.map(|current| (names[0], current)));
            }
        }
        self.predicate.evaluate(&converted)
    }

    /// Returns a predicate that is true at least where this one is.
    fn into_upper_bound(self) -> Predicate {
        Predicate::any([self.predicate, self.is_legacy])
    }

    /// Returns a predicate that is true only where this one is.
    fn into_lower_bound(self) -> Predicate {
        if self.has_no_false_positive {
            self.predicate
        } else {
            Predicate::all([self.predicate, !self.is_legacy])
        }
    }

    pub fn create_error(&self, context: &str) -> Error {
        let message = format_args!(
            "stored items may contain this field in a legacy representation, which {context}; mark the field \
             `#[dyno(migrated)]` if none does, or test the fields or elements inside it"
        );
        prefix_error_path(&Error::new(ErrorKind::Expression, message), &self.path, 0)
    }
}

impl Predicate {
    /// Whether DynamoDB can evaluate the predicate as it is, without `into_server_filter` or `into_server_condition`.
    pub fn is_server_side(&self) -> bool {
        match self {
            Predicate::ItemExists(_) | Predicate::LegacyAware(_) => false,
            Predicate::Not(operand) => operand.is_server_side(),
            Predicate::All(operands) | Predicate::Any(operands) => {
                operands.iter().all(Predicate::is_server_side)
            }
            _ => true,
        }
    }

    /// Returns the first node that needs an evaluation on the client.
    pub fn find_legacy_node(&self, mut is_match: impl FnMut(&LegacyAware) -> bool) -> Option<&LegacyAware> {
        let mut found = None;
        self.visit_leaves(&mut |leaf| {
            if let Predicate::LegacyAware(node) = leaf
                && found.is_none()
                && is_match(node)
            {
                found = Some(&**node);
            }
        });
        found
    }

    /// Returns the filter to send. It accepts every match, and each item that only the client can evaluate.
    pub fn into_server_filter(self) -> Predicate {
        self.map_leaves(false, &mut |leaf, is_negated| match leaf {
            Predicate::ItemExists(_) => Predicate::TRUE,
            Predicate::LegacyAware(node) if is_negated => node.into_lower_bound().into_server_filter(),
            Predicate::LegacyAware(node) => node.into_upper_bound().into_server_filter(),
            leaf => leaf,
        })
    }

    /// Returns the condition to send with a write. It is true only if this predicate certainly is.
    ///
    /// `partition_key` is the name to test for the item's existence, if the caller knows it.
    pub fn into_server_condition(self, partition_key: Option<&str>) -> Result<Predicate> {
        if self.is_server_side() {
            return Ok(self);
        }
        let mut error = None;
        let bounded = self.map_leaves(false, &mut |leaf, is_negated| match leaf {
            Predicate::LegacyAware(node) => {
                if !node.is_detectable && (is_negated || !node.has_no_false_positive) {
                    error = Some(node.create_error("the condition of a write cannot detect"));
                }
                if is_negated { node.into_upper_bound() } else { node.into_lower_bound() }
            }
            leaf => leaf,
        });
        let condition = bounded.map_leaves(false, &mut |leaf, _| match leaf {
            Predicate::ItemExists(declared) => {
                let name = partition_key.or(declared).unwrap_or_else(|| {
                    let message = "a default applies only to an item that exists, and testing that needs the name of \
                                   the partition key; declare `partition_key` on the type, or use `sdk::Table`";
                    error = Some(Error::new(ErrorKind::Expression, message));
                    ""
                });
                Predicate::Exists(create_path(name))
            }
            leaf => leaf,
        });
        error.map_or(Ok(condition), Err)
    }
}

impl LegacyForm {
    /// Returns a predicate that is true if the value at `path` is in this form, or may be.
    pub(super) fn detect(&self, path: &DocumentPath) -> Predicate {
        let has_type = |tag| Predicate::has_type(path.clone(), tag);
        let is_other_than = |current: Predicate| {
            Predicate::all([Predicate::Exists(path.clone()), !has_type(Tag::Null), !current])
        };
        match self {
            LegacyForm::None => Predicate::FALSE,
            LegacyForm::OtherThan(encoding) => is_other_than(detect_encoding(*encoding, path)),
            LegacyForm::OtherThanSet(tag) => is_other_than(has_type(*tag)),
            LegacyForm::AnyOf(encodings) => {
                Predicate::any(encodings.iter().map(|encoding| detect_encoding(*encoding, path)))
            }
            LegacyForm::Collection(tags) => Predicate::any(tags.iter().copied().map(has_type)),
            LegacyForm::Undetectable => Predicate::Exists(path.clone()),
        }
    }
}

fn detect_encoding(encoding: Encoding, path: &DocumentPath) -> Predicate {
    if encoding != Encoding::Timestamp {
        return Predicate::has_type(path.clone(), encoding.get_tag());
    }
    // Other formats of a time are text too. Of RFC 3339, only UTC with nine decimals has this length and a `Z`.
    let contains = |letter: &str| Predicate::Contains(Term::Path(path.clone()), letter.into());
    Predicate::all([contains("Z"), contains("T"), Predicate::compare_size(path.clone(), Comparator::Eq, 30)])
}
