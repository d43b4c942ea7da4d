//! What the calls in `sdk` need from expressions, beyond the public builder.

use super::backfill::{Backfill, Steps};
use super::condition::{Condition, build_has_no_other_tag_predicate};
use super::guard::{Guards, Refusal};
use super::keys::KeyFilter;
use super::path::{DocumentPath, create_path};
use super::plan::Plan;
use super::predicate::Predicate;
use super::request::{ExpressionsBuilder, explain_failure};
use crate::error::Result;
use crate::error::path::Step;
use crate::schema::entity::{Attributes, Entity};
use crate::schema::entity_check::TextAttributes;
use crate::value::Value;
use crate::value::item::Item;

/// The tests that the client applies to the items of a query or a scan.
#[derive(Clone, Debug, Default)]
pub struct ClientFilter {
    key_filter: Option<KeyFilter>,
    /// The whole filter, if DynamoDB cannot evaluate it on legacy items.
    predicate: Option<Predicate>,
    /// The top-level attributes that the predicates read.
    attribute_names: Vec<String>,
}

impl ClientFilter {
    fn new(key_filter: Option<KeyFilter>, predicate: Option<Predicate>) -> ClientFilter {
        let mut attribute_names = Vec::new();
        if let Some(KeyFilter::Attributes(predicate)) = &key_filter {
            collect_attribute_names(predicate, &mut attribute_names);
        }
        if let Some(predicate) = &predicate {
            collect_attribute_names(predicate, &mut attribute_names);
        }
        ClientFilter { key_filter, predicate, attribute_names }
    }

    pub fn is_empty(&self) -> bool {
        self.key_filter.is_none() && self.predicate.is_none()
    }

    pub fn accepts(&self, item: &TextAttributes<'_>) -> Result<bool> {
        if let Some(KeyFilter::Template(filter)) = &self.key_filter
            && item.get_text(filter.attribute.name).is_some_and(|key| !filter.accepts(&key))
        {
            return Ok(false);
        }
        if self.predicate.is_none() && self.attribute_names.is_empty() {
            return Ok(true);
        }
        let mut attributes = Item::with_capacity(self.attribute_names.len() + 1);
        for name in &self.attribute_names {
            attributes.extend(item.get_value(name).map(|value| (name, value.into_owned())));
        }
        if attributes.is_empty() {
            // The placeholder keeps `ItemExists` true.
            attributes.insert("", true);
        }
        if let Some(KeyFilter::Attributes(predicate)) = &self.key_filter
            && !predicate.is_true_of(&attributes)
        {
            return Ok(false);
        }
        self.predicate.as_ref().map_or(Ok(true), |predicate| predicate.evaluate(&attributes))
    }

    /// Returns the paths that a projection must contain for `accepts`.
    fn list_paths(&self) -> Vec<DocumentPath> {
        let mut paths = Vec::new();
        let mut key_predicate = None;
        match &self.key_filter {
            Some(KeyFilter::Template(filter)) => paths.push(create_path(filter.attribute.name)),
            Some(KeyFilter::Attributes(predicate)) => key_predicate = Some(predicate),
            None => {}
        }
        for predicate in self.predicate.iter().chain(key_predicate) {
            predicate.visit_leaves(&mut |leaf| match leaf {
                Predicate::LegacyAware(node) => {
                    paths.extend(
                        node.attributes
                            .iter()
                            .flat_map(|converter| converter.names)
                            .map(|name| create_path(name)),
                    );
                }
                leaf => paths.extend(leaf.list_paths().map(|path| path[..1].to_vec())),
            });
        }
        paths
    }
}

/// Adds each top-level attribute that the evaluation of `predicate` can read to `names`, unless it is there.
fn collect_attribute_names(predicate: &Predicate, names: &mut Vec<String>) {
    fn add_name(name: &str, names: &mut Vec<String>) {
        if names.iter().all(|existing| existing != name) {
            names.push(name.to_owned());
        }
    }

    predicate.visit_leaves(&mut |leaf| {
        if let Predicate::LegacyAware(node) = leaf {
            collect_attribute_names(&node.predicate, names);
            collect_attribute_names(&node.is_legacy, names);
            node.attributes
                .iter()
                .flat_map(|converter| converter.names)
                .for_each(|name| add_name(name, names));
        }
        for path in leaf.list_paths() {
            if let Some(Step::Name(name)) = path.first() {
                add_name(name, names);
            }
        }
    });
}

impl ExpressionsBuilder {
    /// Appends the expressions to `json` as members of a request body, each followed by a comma.
    pub(crate) fn write_members(&self, json: &mut Vec<u8>) -> Result<()> {
        self.render(|rendered| rendered.write_members(json))
    }

    pub(crate) fn has_update(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| !plan.clauses.is_empty())
    }

    /// Whether `write_members` writes a condition.
    pub(crate) fn has_condition(&self) -> bool {
        let guards = self.plan.iter().flat_map(|plan| plan.guards.iter_predicates());
        guards.chain(self.iter_own_conditions()).any(|predicate| predicate.as_constant() != Some(true))
    }

    /// The same as [`Expressions::explain`](super::Expressions::explain).
    pub(crate) fn explain(&self, old: Option<&Item>) -> Refusal {
        let no_guards = Guards::default();
        let guards = self.plan.as_ref().map_or(&no_guards, |plan| &plan.guards);
        explain_failure(guards, self.find_legacy_condition().as_ref(), old)
    }

    /// Whether `create_client_filter` returns a filter that tests anything.
    pub(crate) fn needs_client_filter(&self) -> bool {
        self.key_filter.is_some() || self.has_legacy_filter()
    }

    fn has_legacy_filter(&self) -> bool {
        self.filters.iter().any(|filter| filter.find_legacy_node(|_| true).is_some())
    }

    pub(crate) fn create_client_filter(&self) -> ClientFilter {
        let predicate = self.has_legacy_filter().then(|| Predicate::all(self.filters.clone()));
        ClientFilter::new(self.key_filter.clone(), predicate)
    }

    /// Returns the whole key condition and filter, to test an item that was read from the table by its key.
    pub(crate) fn create_complete_filter(&self) -> ClientFilter {
        let predicate = Predicate::all(self.key_condition.iter().chain(&self.filters).cloned());
        ClientFilter::new(self.key_filter.clone(), Some(predicate))
    }

    /// Whether `key`, the key of a cursor, is in the range of the key condition.
    pub(crate) fn is_in_key_range(&self, key: &Item) -> bool {
        self.key_condition.as_ref().is_none_or(|condition| condition.is_true_of(key))
    }

    /// Moves the projection into a new builder.
    pub(crate) fn take_projection(&mut self) -> ExpressionsBuilder {
        let mut builder = ExpressionsBuilder::default();
        builder.projection = std::mem::take(&mut self.projection);
        builder
    }

    pub(crate) fn clear_projection(&mut self) {
        self.projection.clear();
    }

    pub(crate) fn get_projection(&self) -> &[DocumentPath] {
        &self.projection
    }

    /// Adds the top-level attributes `names`, and those that `filter` reads, to the projection.
    pub(crate) fn extend_projection<'a>(
        mut self,
        names: impl IntoIterator<Item = &'a str>,
        filter: &ClientFilter,
    ) -> Self {
        self.projection.extend(names.into_iter().map(create_path).chain(filter.list_paths()));
        self
    }

    /// Adds a filter that rejects the items whose tag identifies another entity than `entity`.
    pub(crate) fn filter_entity(&mut self, entity: &Entity) {
        let predicate =
            build_has_no_other_tag_predicate(entity).filter(|predicate| !self.filters.contains(predicate));
        self.filters.extend(predicate);
    }

    /// Adds the guard that the item at `key`, if there is one, is `entity`.
    pub(crate) fn require_entity(self, entity: &Entity, key: &Item) -> Self {
        let mut plan = Plan::default();
        let result = plan.guards.require_entity(entity, key);
        self.with_plan(result.map(|()| plan))
    }

    /// Adds the guard that an item exists and has `version`.
    pub(crate) fn require_version(mut self, entity: &Entity, partition_key: &str, version: Value) -> Self {
        let result = self.plan.get_or_insert_default().guards.require_version(entity, partition_key, version);
        self.with(result, |_, ()| ())
    }

    pub(crate) fn with_partition_key(mut self, name: &str) -> Self {
        self.partition_key.get_or_insert_with(|| name.to_owned());
        self
    }

    pub(crate) fn is_non_idempotent(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.is_non_idempotent)
    }
}

impl Backfill {
    /// If the primary key changes, returns the new item and the condition for deleting the old one.
    pub(crate) fn get_move(&self) -> Option<(&Item, Condition<Item>)> {
        let Ok(Steps::Move { item, is_unchanged }) = &self.0 else { return None };
        Some((item, Condition::new(Ok(is_unchanged.clone()))))
    }
}
