//! `TransactWriteItems`: atomic writes of several items.

use std::fmt;
use std::pin::Pin;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsOutput;
use aws_sdk_dynamodb::types::{self, TransactWriteItem};

use super::action::{Action, ActionContext};
use super::error::{Error, FailedCondition, Result, ServiceError, UnknownOutcome};
use super::json_object::{JsonObjectBuilder, to_json_array, to_json_string};
use super::save::Increment;
use super::table::Table;
use super::transport::{
    Failure, Options, TransactWriteItemsFluentBuilder, create_duplicate_member_error, sdk_options,
};
use crate::{ErrorKind, Item};

const MAX_ACTION_COUNT: usize = 100;

/// DynamoDB's limit on the items of one transaction.
const MAX_ITEM_BYTES: usize = 4 << 20;

/// Fails if two of `items`, each a table and a key, are the same. DynamoDB rejects such a transaction.
pub(super) fn check_distinct_items<'a>(items: impl Iterator<Item = (&'a Table, Item)>) -> crate::Result<()> {
    let mut seen = Vec::new();
    for (index, (table, key)) in items.enumerate() {
        let item = (table.name(), key);
        if let Some(first_index) = seen.iter().position(|earlier| *earlier == item) {
            let message = format_args!(
                "action {first_index} is on the same item, {:?}; combine the two into one action",
                item.1
            );
            return Err(crate::Error::new(ErrorKind::Duplicate, message).within_index(index));
        }
        seen.push(item);
    }
    Ok(())
}

fn check_total_size(actions: &[ActionContext]) -> crate::Result<()> {
    // An item's text is longer than its billed size, so most transactions need no parsing.
    if actions.iter().map(|action| action.item_or_key.len()).sum::<usize>() <= MAX_ITEM_BYTES {
        return Ok(());
    }
    let sizes = actions.iter().map(|action| crate::item_size(&crate::from_str::<Item>(&action.item_or_key)?));
    let byte_count = sizes.sum::<crate::Result<usize>>()?;
    if byte_count <= MAX_ITEM_BYTES {
        return Ok(());
    }
    let message = format_args!(
        "the items of the transaction have {byte_count} bytes, and DynamoDB's limit is {MAX_ITEM_BYTES}; split it"
    );
    Err(crate::Error::new(ErrorKind::TooLarge, message))
}

/// Returns one element of `TransactItems`. `kind` is its member name, such as `Put`.
pub(super) fn build_transact_item(kind: &str, table: &Table, members: JsonObjectBuilder) -> Vec<u8> {
    let action = members.with_member("TableName", to_json_string(table.name())).build();
    JsonObjectBuilder::default().with_member(kind, action).build()
}

/// Returns the request with `actions` as its `TransactItems`. Fails if their count is out of range.
pub(super) fn build_transaction_request(actions: &[Vec<u8>]) -> crate::Result<JsonObjectBuilder> {
    if !(1..=MAX_ACTION_COUNT).contains(&actions.len()) {
        let message =
            format_args!("a transaction must have 1 to {MAX_ACTION_COUNT} actions, found {}", actions.len());
        return Err(crate::Error::new(ErrorKind::TooLarge, message));
    }
    Ok(JsonObjectBuilder::default().with_member("TransactItems", to_json_array(actions)))
}

/// Up to 100 writes, on any tables of one client, that are applied atomically.
///
/// The SDK adds an idempotency token, so a retry cannot apply it twice. A clone gets its own token.
/// The lifetime is that of the items that a [`Table::save`] borrows, whose versions change on success.
///
/// ```no_run
#[doc = call_example_prelude!()]
/// use dynojson::sdk::Transaction;
///
/// let quantity = Order::fields().quantity();
/// Transaction::new(table.client())
///     .and(table.update(&key, quantity.subtract(1)))
///     .and(table.update(&Order::key("ada", 2)?, quantity.add(1)))
///     .await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use = "a transaction does nothing until it is awaited"]
pub struct Transaction<'a> {
    options: Options<TransactWriteItemsFluentBuilder>,
    actions: Vec<Action>,
    increments: Vec<Increment<'a>>,
}

/// What a [`Transaction`] accepts: a put, update, delete, check or save.
pub trait IntoAction<'a> {
    #[doc(hidden)]
    fn add_to(self, transaction: Transaction<'a>) -> Transaction<'a>;
}

impl<'a, A: Into<Action>> IntoAction<'a> for A {
    fn add_to(self, mut transaction: Transaction<'a>) -> Transaction<'a> {
        transaction.extend([self]);
        transaction
    }
}

impl<'a> Transaction<'a> {
    /// Creates an empty transaction.
    pub fn new(client: &Client) -> Self {
        Transaction {
            options: Options::new(client.transact_write_items()),
            actions: Vec::new(),
            increments: Vec::new(),
        }
    }

    sdk_options!(TransactWriteItemsFluentBuilder, options);

    /// Adds a table's `put`, `update`, `delete`, `check` or `save`. Each action must be on a different item.
    pub fn and(self, action: impl IntoAction<'a>) -> Self {
        action.add_to(self)
    }

    pub(super) fn with_increment(mut self, increment: Increment<'a>) -> Self {
        self.increments.push(increment);
        self
    }

    /// Sends the request, and returns the SDK's output. See [`Transaction`] for an example.
    ///
    /// # Errors
    ///
    /// - [`Error::Invalid`] if an action is invalid or has SDK options, if two actions are on one item, or
    ///   if the transaction is empty or exceeds 100 actions or 4 MB. No request is sent.
    /// - [`Error::Condition`] for the first action whose condition is false.
    /// - [`Error::OutcomeUnknown`] if the transaction may or may not have been applied.
    /// - [`Error::Sdk`] for any other failure. No action was applied.
    pub async fn send(self) -> Result<TransactWriteItemsOutput> {
        if self.options.builder.get_transact_items().is_some() {
            return Err(create_duplicate_member_error("TransactItems").into());
        }
        let mut actions = Vec::with_capacity(self.actions.len());
        let mut contexts = Vec::with_capacity(self.actions.len());
        for (index, action) in self.actions.into_iter().enumerate() {
            let (mut members, context) =
                action.prepare_for_transaction().map_err(|error| error.within_index(index))?;
            if context.is_conditional() {
                members.push("ReturnValuesOnConditionCheckFailure", to_json_string("ALL_OLD"));
            }
            // The variants of `ActionKind` have the names that the protocol uses.
            actions.push(build_transact_item(&format!("{:?}", context.kind), &context.table, members));
            contexts.push(context);
        }
        let members = build_transaction_request(&actions)?;
        check_distinct_items(contexts.iter().map(|context| (&context.table, context.parse_key())))?;
        check_total_size(&contexts)?;

        // The SDK resolves the endpoint from the table of this placeholder, which is not sent.
        let put =
            types::Put::builder().table_name(contexts[0].table.name()).set_item(Some(Default::default()));
        let placeholder = TransactWriteItem::builder().set_put(put.build().ok()).build();
        let options = self.options.map_builder(|builder| builder.set_transact_items(Some(vec![placeholder])));
        match options.send(members, |(): &mut (), _, _| Ok(false)).await {
            Ok(received) => {
                self.increments.iter().for_each(Increment::apply);
                Ok(received.output)
            }
            Err(failure) => Err(convert_failure(failure, &contexts)),
        }
    }
}

fn convert_failure(failure: Failure, contexts: &[ActionContext]) -> Error {
    match failure {
        Failure::Invalid(error) => Error::Invalid(error),
        // A cancellation is definite: had an earlier attempt been applied, the idempotency token would
        // have made the retry succeed.
        Failure::Ambiguous(cause) if get_cancellation_reasons(&cause).is_none() => {
            let keys = contexts.iter().map(ActionContext::parse_key).collect();
            Error::OutcomeUnknown(Box::new(UnknownOutcome { keys, cause: *cause }))
        }
        Failure::Definite(error) | Failure::Ambiguous(error) => convert_service_error(*error, contexts),
    }
}

/// Returns one reason for each action, or `None` if `error` is not a cancelled transaction.
fn get_cancellation_reasons(error: &ServiceError) -> Option<&[types::CancellationReason]> {
    match error.as_service_error()? {
        aws_sdk_dynamodb::Error::TransactionCanceledException(exception) => {
            Some(exception.cancellation_reasons())
        }
        _ => None,
    }
}

/// Returns `Error::Condition` if a failed condition cancelled the transaction, and otherwise `Error::Sdk`.
fn convert_service_error(error: ServiceError, contexts: &[ActionContext]) -> Error {
    let reasons = get_cancellation_reasons(&error).unwrap_or_default();
    let mut failures = Vec::new();
    for (index, (context, reason)) in contexts.iter().zip(reasons).enumerate() {
        if reason.code() == Some("ConditionalCheckFailed") {
            failures.push(context.create_failed_condition(Some(index), reason.item()));
        }
    }
    if failures.is_empty() {
        return error.into();
    }
    let first = failures.remove(0);
    Error::Condition(Box::new(FailedCondition { others: failures, source: Some(error), ..first }))
}

impl<A: Into<Action>> Extend<A> for Transaction<'_> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, actions: I) {
        self.actions.extend(actions.into_iter().map(Into::into));
    }
}

impl<'a> IntoFuture for Transaction<'a> {
    type Output = Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.send().await.map(drop) })
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("actions", &self.actions).finish_non_exhaustive()
    }
}
