//! Selects the variant of an untagged enum.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};

use crate::de::content::Content;
use crate::de::untagged::{Scope, create_budget_error, is_exhausted};
use crate::error::{Error, ErrorKind};
use crate::schema::entity::{Attributes, Entity, Schema};
use crate::schema::flattened_names::FlattenedNames;
use crate::schema::{Body, Role, Tagging, Variant};
use crate::value::Value;

/// The maximum number of variants whose errors are included in the message.
const MAX_REPORTED_FAILURES: usize = 4;

/// Tries each variant once, in declaration order with one exception: a struct variant that would drop
/// an attribute is tried after the later ones that name every attribute.
pub struct UntaggedReader<'de> {
    buffer: Content<'de>,
    variants: &'static [Variant],
    /// The index of the last variant that names every attribute.
    last_complete_index: Option<usize>,
    round: Option<Round>,
    failures: Vec<(&'static str, Error)>,
    _scope: Scope,
}

impl fmt::Debug for UntaggedReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UntaggedReader").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// The variants that are in neither of the later rounds.
    Preferred,
    /// The variants before `last_complete_index` that would drop an attribute.
    Deferred,
    /// The variants after `last_complete_index`.
    Remaining,
}

impl<'de> UntaggedReader<'de> {
    pub fn new<D: Deserializer<'de>>(deserializer: D, schema: Schema) -> Result<Self, D::Error> {
        let buffer = Content::deserialize(deserializer)?;
        let _scope = Scope::enter(buffer.count_values()).map_err(Error::into_de::<D::Error>)?;
        let variants = schema.get_variants();
        let last_complete_index =
            variants.iter().rposition(|variant| covers_all_attributes(variant, &buffer) == Some(true));
        Ok(UntaggedReader {
            buffer,
            variants,
            last_complete_index,
            round: None,
            failures: Vec::new(),
            _scope,
        })
    }

    /// Returns whether there is another round of calls to `try_variant`.
    pub fn start_round(&mut self) -> bool {
        self.round = match self.round {
            None => Some(Round::Preferred),
            Some(Round::Preferred) if self.last_complete_index.is_some() => Some(Round::Deferred),
            Some(Round::Deferred) => Some(Round::Remaining),
            _ => None,
        };
        self.round.is_some()
    }

    /// Reads the buffer with `seed`, if the variant named `ident` in Rust belongs to the current round.
    pub fn try_variant<S: DeserializeSeed<'de>>(&mut self, ident: &'static str, seed: S) -> Option<S::Value> {
        let index = self.variants.iter().position(|variant| variant.names.ident == ident);
        if self.round != Some(self.get_round(index)) || is_exhausted() {
            return None;
        }
        let result = self
            .check_entity(index)
            .and_then(|()| self.buffer.deserialize_with(|content| seed.deserialize(content)));
        match result {
            Ok(value) if !is_exhausted() => return Some(value),
            Ok(_) => {}
            Err(error) => self.failures.push((ident, error)),
        }
        None
    }

    /// Returns the round in which the variant at `index` is tried. `index` is `None` for the group of
    /// tagged variants, and for a variant that the schema omits.
    fn get_round(&self, index: Option<usize>) -> Round {
        match index.zip(self.last_complete_index) {
            Some((index, last)) if index > last => Round::Remaining,
            Some((index, _)) if covers_all_attributes(&self.variants[index], &self.buffer) == Some(false) => {
                Round::Deferred
            }
            _ => Round::Preferred,
        }
    }

    /// Returns an error if the buffered item is a different entity from the variant at `index`.
    fn check_entity(&self, index: Option<usize>) -> Result<(), Error> {
        match index {
            Some(index) => Entity::from_variant(&self.variants[index]).check_item(&self.buffer),
            None => Ok(()),
        }
    }

    /// Returns the error to report when no variant has matched.
    #[cold]
    pub fn into_error<E: de::Error>(self, expecting: &str) -> E {
        if is_exhausted() {
            return create_budget_error().into_de();
        }
        let mut message = format!("expected {expecting}, but no variant matches");
        for (variant, error) in self.failures.iter().take(MAX_REPORTED_FAILURES) {
            // Truncated, because nested enums would multiply the length at every level.
            let _ = write!(message, "; as {variant}: {:.160}", error.to_string());
        }
        let is_other_entity = self.failures.iter().all(|(_, error)| error.kind() == ErrorKind::UnknownEntity);
        let kind = if is_other_entity { ErrorKind::UnknownEntity } else { ErrorKind::Type };
        Error::new(kind, message).into_de()
    }
}

/// Whether `variant` has a field for every entry of `buffer`. It is `None` unless `buffer` is a map and
/// `variant` is an untagged struct whose names are all known.
fn covers_all_attributes(variant: &Variant, buffer: &Content<'_>) -> Option<bool> {
    let (Tagging::Untagged, Content::M(entries)) = (variant.tagging, buffer) else { return None };
    let record = Entity::from_variant(variant).record;
    let mut has_known_names = true;
    record.visit_flattened(&mut |schema| {
        has_known_names &= matches!(schema.body, Body::Record(_))
            && schema.get_fields().iter().all(|field| !matches!(field.role, Role::Rest));
    });
    has_known_names.then(|| {
        entries.iter().all(|(name, _)| {
            FlattenedNames::Body(record.body).find_common_name(FlattenedNames::Name(name)).is_some()
        })
    })
}

impl Attributes for Content<'_> {
    fn get_value(&self, name: &str) -> Option<Cow<'_, Value>> {
        let Content::M(entries) = self else { return None };
        entries
            .iter()
            .find(|(entry_name, _)| entry_name == name)
            .map(|(_, value)| Cow::Owned(value.to_value()))
    }
}
