//! One write or condition check, which is sent alone or in a transaction.

use std::fmt;

use super::convert::Attributes;
use super::error::{ActionKind, FailedCondition};
use super::json_object::JsonObjectBuilder;
use super::save::create_unprotected_put_error;
use super::table::Table;
use crate::expr::{Condition, ExpressionsBuilder, Key, Refusal};
use crate::schema::entity::Attributes as _;
use crate::schema::entity_check::TextAttributes;
use crate::{ErrorKind, Item};

/// One action of a [`Transaction`](super::Transaction): a put, update or delete, or a [`Table::check`].
#[derive(Clone)]
#[must_use = "an action does nothing until it is added to a transaction"]
pub struct Action {
    pub(super) table: Table,
    kind: ActionKind,
    /// The JSON of the item for a put, and of the key for any other action.
    pub(super) item_or_key: crate::Result<String>,
    pub(super) expressions: Option<Box<ExpressionsBuilder>>,
    /// Whether this is a put that could overwrite a newer version.
    pub(super) is_unprotected_put: bool,
}

/// The parts of an action that are needed to report its failure after it is sent.
pub(super) struct ActionContext {
    pub table: Table,
    pub kind: ActionKind,
    pub item_or_key: String,
    expressions: Option<Box<ExpressionsBuilder>>,
}

impl Action {
    pub(super) fn new(table: &Table, kind: ActionKind, item_or_key: crate::Result<String>) -> Action {
        Action { table: table.clone(), kind, item_or_key, expressions: None, is_unprotected_put: false }
    }

    /// Creates an action on the item at `key`, which must not be another entity.
    pub(super) fn on_entity<T>(table: &Table, kind: ActionKind, key: &Key<T>) -> Action {
        let action = Action::new(table, kind, table.serialize_key(key.attributes()));
        if key.0.entity.tag.is_some() {
            action.map_expressions(|expressions| expressions.require_entity(&key.0.entity, key.attributes()))
        } else {
            action
        }
    }

    pub(super) fn with_condition<T>(self, condition: Condition<T>) -> Action {
        let table = self.table.clone();
        self.map_expressions(|expressions| {
            expressions.with_partition_key(&table.key_names()[0]).condition(condition)
        })
    }

    pub(super) fn map_expressions(
        self,
        add_expression: impl FnOnce(ExpressionsBuilder) -> ExpressionsBuilder,
    ) -> Action {
        let mut expressions = self.expressions.unwrap_or_default();
        *expressions = add_expression(*expressions);
        Action { expressions: Some(expressions), ..self }
    }

    /// Returns the primary key, which is empty if the item or the key is invalid.
    pub(super) fn parse_key(&self) -> Item {
        self.item_or_key.as_ref().map(|json| extract_key(&self.table, json)).unwrap_or_default()
    }

    /// Returns the members of the request, and the context for reporting its failure.
    pub(super) fn prepare(self) -> crate::Result<(JsonObjectBuilder, ActionContext)> {
        let Action { table, kind, item_or_key, expressions, is_unprotected_put } = self;
        let item_or_key = item_or_key?;
        if is_unprotected_put {
            return Err(create_unprotected_put_error());
        }
        let member_name = if kind == ActionKind::Put { "Item" } else { "Key" };
        let mut members = JsonObjectBuilder::from_member(member_name, item_or_key.as_bytes());
        if let Some(expressions) = &expressions {
            members = members.with_expressions(expressions)?;
        }
        Ok((members, ActionContext { table, kind, item_or_key, expressions }))
    }

    /// Like `prepare`, but converts an empty update to a condition check, because a transaction rejects it.
    pub(super) fn prepare_for_transaction(self) -> crate::Result<(JsonObjectBuilder, ActionContext)> {
        let (members, mut context) = self.prepare()?;
        if context.kind == ActionKind::Update
            && context.expressions.as_ref().is_some_and(|expressions| !expressions.has_update())
        {
            if !context.is_conditional() {
                return Err(crate::Error::new(ErrorKind::Expression, "this upsert sets nothing; use a put"));
            }
            context.kind = ActionKind::ConditionCheck;
        }
        Ok((members, context))
    }
}

impl ActionContext {
    pub fn parse_key(&self) -> Item {
        extract_key(&self.table, &self.item_or_key)
    }

    pub fn is_conditional(&self) -> bool {
        self.expressions.as_ref().is_some_and(|expressions| expressions.has_condition())
    }

    /// Describes the failure of this action's condition on the `stored` item.
    pub fn create_failed_condition(
        &self,
        position: Option<usize>,
        stored: Option<&Attributes>,
    ) -> FailedCondition {
        let stored =
            stored.and_then(|item| crate::from_item::<Item>(item).ok()).filter(|item| !item.is_empty());
        FailedCondition {
            action: self.kind,
            position,
            table: self.table.name().to_owned(),
            key: self.parse_key(),
            refusal: self
                .expressions
                .as_ref()
                .map_or(Refusal::Condition, |expressions| expressions.explain(stored.as_ref())),
            stored,
            others: Vec::new(),
            source: None,
        }
    }
}

/// Returns the primary key attributes in the JSON `item_or_key`.
fn extract_key(table: &Table, item_or_key: &str) -> Item {
    let attributes = TextAttributes::new(item_or_key);
    let names = table.key_names().iter();
    names.filter_map(|name| Some((name, attributes.get_value(name)?.into_owned()))).collect()
}

/// Prints the key, and omits the item and the expressions because they contain attribute values.
impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.item_or_key.as_ref().map(|json| extract_key(&self.table, json));
        f.debug_struct("Action")
            .field("kind", &self.kind)
            .field("table", &self.table.name())
            .field("key", &key)
            .finish_non_exhaustive()
    }
}
