//! The expressions of one request, which share their placeholders.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use smallvec::SmallVec;

use super::backfill::Backfill;
use super::condition::Condition;
use super::guard::{Guards, Refusal};
use super::keys::{Key, KeyCondition, KeyFilter};
use super::path::{DocumentPath, to_public_path};
use super::plan::Plan;
use super::predicate::Predicate;
use super::projected::ProjectedAttributes;
use super::projection::Projection;
use super::render::{Conjunction, Renderer};
use super::rendered::RenderedExpressions;
use super::update::Update;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::Entity;
use crate::schema::index::Index;
use crate::untyped::tagged::Tagged;
use crate::value::item::Item;

/// The expressions of one request as text, with the names and values that they share.
///
/// In a format such as serde_json it serializes as those members of a request body that it has,
/// from `KeyConditionExpression` to `ExpressionAttributeValues`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Expressions {
    /// The key condition of a query.
    #[serde(rename = "KeyConditionExpression", skip_serializing_if = "Option::is_none")]
    pub key_condition: Option<String>,
    /// The filter of a query or scan.
    #[serde(rename = "FilterExpression", skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// The attributes to read.
    #[serde(rename = "ProjectionExpression", skip_serializing_if = "Option::is_none")]
    pub projection: Option<String>,
    /// The changes of an update.
    #[serde(rename = "UpdateExpression", skip_serializing_if = "Option::is_none")]
    pub update: Option<String>,
    /// The condition of a write. An update adds its own, so send this whenever it is `Some`.
    #[serde(rename = "ConditionExpression", skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// The name for each `#` placeholder. Omit the map if it is empty, because DynamoDB rejects that.
    #[serde(rename = "ExpressionAttributeNames", skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
    /// The value for each `:` placeholder. Omit the map if it is empty.
    #[serde(
        rename = "ExpressionAttributeValues",
        skip_serializing_if = "Item::is_empty",
        serialize_with = "serialize_values"
    )]
    pub values: Item,
    #[serde(skip)]
    guards: Guards,
    /// The caller's condition, if a legacy representation can make it fail.
    #[serde(skip)]
    legacy_condition: Option<Predicate>,
}

fn serialize_values<S: Serializer>(values: &Item, serializer: S) -> Result<S::Ok, S::Error> {
    // Not a `Wire`, since together the values may exceed the size limit of one item.
    Tagged(values).serialize(serializer)
}

impl Expressions {
    /// Creates an empty builder.
    pub fn builder() -> ExpressionsBuilder {
        ExpressionsBuilder::default()
    }

    /// Returns why the condition failed, given the item that DynamoDB returns with the failure.
    ///
    /// Request the item with `ReturnValuesOnConditionCheckFailure`. `None` means that there is no item.
    pub fn explain(&self, old: Option<&Item>) -> Refusal {
        explain_failure(&self.guards, self.legacy_condition.as_ref(), old)
    }
}

/// Returns why a write failed on the item `old`. `legacy_condition` is the caller's condition.
pub(super) fn explain_failure(
    guards: &Guards,
    legacy_condition: Option<&Predicate>,
    old: Option<&Item>,
) -> Refusal {
    let missing_item = Item::new();
    let item = old.unwrap_or(&missing_item);
    let find_legacy_path = || {
        let condition = legacy_condition.filter(|condition| condition.evaluate(item).unwrap_or(true))?;
        let node = condition.find_legacy_node(|node| node.is_legacy.is_true_of(item))?;
        Some(Refusal::NeedsMigrating(to_public_path(&node.path)))
    };
    guards.find_failure(item).or_else(find_legacy_path).unwrap_or(Refusal::Condition)
}

/// Collects the parts of [`Expressions`]. A second condition or filter must be true as well as the first.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExpressionsBuilder {
    pub(super) key_condition: Option<Predicate>,
    /// The part of the key condition that only the client can evaluate.
    pub(super) key_filter: Option<KeyFilter>,
    sort_key_names: SmallVec<&'static str, 1>,
    /// The index that the key condition reads, and the entity that it selects.
    index: Option<Box<(&'static Index, Entity)>>,
    pub(super) filters: Vec<Predicate>,
    pub(super) projection: Vec<DocumentPath>,
    conditions: Vec<Predicate>,
    pub(super) plan: Option<Plan>,
    /// The name of the table's partition key, if it is known from a key.
    pub(super) partition_key: Option<String>,
    error: Option<Error>,
}

impl ExpressionsBuilder {
    pub(super) fn with<T>(mut self, part: Result<T>, add: impl FnOnce(&mut Self, T)) -> Self {
        match part {
            Ok(part) => add(&mut self, part),
            Err(error) => _ = self.error.get_or_insert(error),
        }
        self
    }

    pub(super) fn with_plan(self, plan: Result<Plan>) -> Self {
        let create_error =
            || Error::new(ErrorKind::Expression, "a request has one update; join them with `and`");
        let plan = if self.plan.is_some() { Err(create_error()) } else { plan };
        self.with(plan, |builder, plan| builder.plan = Some(plan))
    }

    /// Sets the key condition. Its [`index`](KeyCondition::index) belongs in the request too.
    pub fn key_condition<R, S>(self, condition: KeyCondition<R, S>) -> Self {
        // After `whole`, other entities may have added attributes to the index.
        let index = condition.declared_index.filter(|_| condition.entity.is_known()).map(Box::new);
        let builder = ExpressionsBuilder { sort_key_names: condition.list_sort_key_names(), index, ..self };
        builder.with(condition.resolve(), |builder, (predicate, key_filter)| {
            builder.key_condition = Some(predicate);
            builder.key_filter = key_filter;
        })
    }

    /// Adds a filter.
    pub fn filter<R>(self, filter: Condition<R>) -> Self {
        self.with(filter.predicate, |builder, predicate| builder.filters.push(predicate))
    }

    /// Adds attributes to read.
    pub fn projection<R>(self, projection: Projection<R>) -> Self {
        self.with(projection.0, |builder, paths| builder.projection.extend(paths))
    }

    /// Adds a condition.
    pub fn condition<R>(self, condition: Condition<R>) -> Self {
        self.with(condition.predicate, |builder, predicate| builder.conditions.push(predicate))
    }

    /// Sets the update of the item at `key`, whose parts it may need for index keys.
    pub fn update<R>(mut self, key: &Key<R>, update: Update<R>) -> Self {
        self.partition_key = key.attributes().keys().next().cloned();
        self.with_plan(update.0.and_then(|changes| Plan::of_update(&key.0, changes)))
    }

    /// Sets a backfill as the update.
    pub fn backfill(self, backfill: Backfill) -> Self {
        self.with_plan(backfill.into_plan())
    }

    /// Writes the expressions.
    ///
    /// # Errors
    ///
    /// Returns the first invalid value, condition or update, or an expression that exceeds DynamoDB's
    /// limits. A filter or a key range that needs evaluation on the client is an error too; the calls
    /// in `sdk` perform that evaluation.
    pub fn build(self) -> Result<Expressions> {
        self.check_server_side()?;
        let projected = self.index.as_deref().and_then(|&(index, entity)| {
            let key_names =
                Vec::from_iter(entity.keys.iter_primary_attributes().map(|key| key.name.to_owned()));
            ProjectedAttributes::resolve(index, &[entity], &key_names)
        });
        let builder = match &projected {
            Some(projected) => self.restrict_to_index(projected)?,
            None => self,
        };
        let mut expressions = builder.render(|rendered| {
            rendered.check_substitutions()?;
            let mut texts = rendered.iter_texts().map(|text| text.map(str::to_owned));
            Ok(Expressions {
                key_condition: texts.next().flatten(),
                filter: texts.next().flatten(),
                projection: texts.next().flatten(),
                update: texts.next().flatten(),
                condition: texts.next().flatten(),
                names: rendered.iter_names().map(|(key, name)| (key.to_string(), name.to_owned())).collect(),
                values: rendered.iter_values().map(|(key, value)| (key.to_string(), value.clone())).collect(),
                guards: Guards::default(),
                legacy_condition: builder.find_legacy_condition(),
            })
        })?;
        expressions.guards = builder.plan.unwrap_or_default().guards;
        Ok(expressions)
    }

    /// Fails if a part is invalid, or needs an evaluation on the client.
    pub(crate) fn check_server_side(&self) -> Result<()> {
        self.check()?;
        if let Some(key_filter) = &self.key_filter {
            return Err(key_filter.create_error());
        }
        if let Some(node) = self.filters.iter().find_map(|filter| filter.find_legacy_node(|_| true)) {
            return Err(node.create_error("only a query or scan of `sdk::Table` can filter"));
        }
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Returns the conditions whose failure is reported as that of the caller's own condition.
    pub(super) fn iter_own_conditions(&self) -> impl Iterator<Item = &Predicate> {
        self.conditions.iter().chain(self.plan.as_ref().map_or(&[][..], |plan| &plan.conditions))
    }

    /// Returns the caller's condition, if a legacy representation can make it fail.
    pub(super) fn find_legacy_condition(&self) -> Option<Predicate> {
        let has_legacy_node = |condition: &Predicate| condition.find_legacy_node(|_| true).is_some();
        self.iter_own_conditions()
            .any(has_legacy_node)
            .then(|| Predicate::all(self.iter_own_conditions().cloned()))
    }

    /// Writes the expressions, with a filter and a key range that may accept too many items, and passes them
    /// to `convert`.
    pub(super) fn render<R>(&self, convert: impl FnOnce(&RenderedExpressions<'_>) -> Result<R>) -> Result<R> {
        self.check()?;
        let mut server_condition = None;
        if !self.iter_own_conditions().all(Predicate::is_server_side) {
            let condition = Predicate::all(self.iter_own_conditions().cloned());
            server_condition = Some(condition.into_server_condition(self.partition_key.as_deref())?);
        }
        let mut server_filter = None;
        if !self.filters.iter().all(Predicate::is_server_side) {
            server_filter = Some([Predicate::all(self.filters.clone()).into_server_filter()]);
        }

        let mut rendered = RenderedExpressions { renderer: Renderer::new(), ranges: Default::default() };
        let RenderedExpressions { renderer, ranges: [key_condition, filter, projection, update, condition] } =
            &mut rendered;
        if let Some(predicate) = &self.key_condition {
            renderer.write_predicate(predicate);
            *key_condition = renderer.finish_expression("key condition")?;
        }
        if !self.filters.is_empty() {
            let operands = server_filter.as_ref().map_or(&self.filters[..], |filter| filter);
            renderer.write_filter(operands, &self.sort_key_names);
            *filter = renderer.finish_expression("filter")?;
        }
        if !self.projection.is_empty() {
            renderer.write_projection(&self.projection);
            *projection = renderer.finish_expression("projection")?;
        }
        let mut operands = Conjunction::default();
        let mut add_operand = |operand| operands.push(operand);
        match &server_condition {
            Some(condition) => add_operand(condition),
            None => self.iter_own_conditions().for_each(&mut add_operand),
        }
        if let Some(plan) = &self.plan {
            plan.guards.iter_predicates().for_each(add_operand);
            renderer.write_update(&plan.clauses);
            *update = renderer.finish_expression("update")?;
        }
        renderer.write_conjunction(&operands);
        *condition = renderer.finish_expression("condition")?;
        convert(&rendered)
    }
}
