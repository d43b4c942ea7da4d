//! `PutItem`, `UpdateItem` and `DeleteItem`: writes of one item.

use std::fmt;
use std::marker::PhantomData;

use aws_sdk_dynamodb::types::{ReturnValue, ReturnValuesOnConditionCheckFailure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::action::{Action, ActionContext};
use super::error::{
    ActionKind, Error, FailedCondition, Result, ServiceError, UnknownOutcome, UnreadableItem,
};
use super::get::create_member_reader;
use super::reader::ItemReader;
use super::retry::RetryPolicy;
use super::save::is_versioned;
use super::table::Table;
use super::transaction::Transaction;
use super::transport::{
    CallFuture, DeleteItemFluentBuilder, Failure, Operation, Options, PutItemFluentBuilder, Reply,
    UpdateItemFluentBuilder, sdk_options,
};
use crate::dyno::get_schema;
use crate::expr::{Condition, ExpressionsBuilder, Key, Refusal, Update, Versioned, attribute};
use crate::schema::entity::Entity;
use crate::{ErrorKind, Item, Value};

impl Table {
    /// Stores `item`, replacing any item that has its key.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let order = Order { customer: "ada".into(), id: 1, quantity: 2 };
    /// table.put(&order).if_absent().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `item` cannot be serialized or lacks the table's key, or if it has a version and
    /// the call has neither `if_absent` nor `ignore_version`. For the other errors, see [`Write::send`].
    pub fn put<T: Serialize>(&self, item: &T) -> PutItem<T> {
        let item_json = self.serialize_item(item);
        let is_unprotected_put = item_json.as_ref().is_ok_and(|json| is_versioned(item, json));
        let mut action = Action::new(self, ActionKind::Put, item_json);
        action.is_unprotected_put = is_unprotected_put;
        self.put_with(action)
    }

    pub(super) fn put_with<T>(&self, action: Action) -> PutItem<T> {
        Write::new(self.client().put_item().table_name(self.name()), action)
    }

    /// Applies `update` to the item at `key`.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let update = Order::fields().quantity().add(1);
    /// let order: Order = table.update(&key, update).return_new().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Condition`] if the item is another entity, if it is absent and `update` is not an
    /// [`upsert`](Update::upsert), or for another [`Refusal`]. For the other errors, see [`Write::send`].
    pub fn update<T>(&self, key: &Key<T>, update: Update<T>) -> UpdateItem<T> {
        self.update_with(key, |expressions| expressions.update(key, update))
    }

    pub(super) fn update_with<T>(
        &self,
        key: &Key<T>,
        add_update: impl FnOnce(ExpressionsBuilder) -> ExpressionsBuilder,
    ) -> UpdateItem<T> {
        let builder = self.client().update_item().table_name(self.name());
        Write::new(
            builder,
            Action::new(self, ActionKind::Update, self.serialize_key(key.attributes()))
                .map_expressions(add_update),
        )
    }

    /// Deletes the item at `key`, if there is one.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let deleted: Option<Order> = table.delete(&key).return_old().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Condition`] if the item is another entity. For the other errors, see [`Write::send`].
    pub fn delete<T>(&self, key: &Key<T>) -> DeleteItem<T> {
        let builder = self.client().delete_item().table_name(self.name());
        Write::new(builder, Action::on_entity(self, ActionKind::Delete, key))
    }

    /// An action that cancels its [`Transaction`] if `condition` is false at `key`, or the item there is
    /// another entity.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// use dynojson::sdk::Transaction;
    ///
    /// let is_empty = table.check(&key, Order::fields().quantity().eq(0));
    /// let delete = table.delete(&Order::key("ada", 2)?);
    /// Transaction::new(table.client()).and(is_empty).and(delete).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Transaction::send`].
    pub fn check<T>(&self, key: &Key<T>, condition: Condition<T>) -> Action {
        Action::on_entity(self, ActionKind::ConditionCheck, key).with_condition(condition)
    }
}

/// One of the SDK's builders for a write of one item. This trait is sealed.
pub trait WriteOperation: Operation {
    #[doc(hidden)]
    fn with_return_values(self, values: ReturnValue) -> Self;

    /// Sets `ReturnValuesOnConditionCheckFailure` to `ALL_OLD`, unless the user has set it. Also returns
    /// whether a failed condition will include the item.
    #[doc(hidden)]
    fn request_item_on_failure(self) -> (Self, bool);

    /// Whether a repeated request could have another effect or result, judging by the builder's options.
    #[doc(hidden)]
    fn is_non_idempotent(&self) -> bool;
}

macro_rules! impl_write_operation {
    ($($builder:ident: $has_hand_written_update:expr),*) => {$(
        impl WriteOperation for $builder {
            fn is_non_idempotent(&self) -> bool {
                let returns_old = matches!(self.get_return_values(), Some(ReturnValue::AllOld | ReturnValue::UpdatedOld));
                returns_old || $has_hand_written_update(self)
            }

            fn with_return_values(self, values: ReturnValue) -> Self {
                self.return_values(values)
            }

            fn request_item_on_failure(self) -> (Self, bool) {
                let all_old = ReturnValuesOnConditionCheckFailure::AllOld;
                let setting = self.get_return_values_on_condition_check_failure().clone().unwrap_or(all_old.clone());
                (self.return_values_on_condition_check_failure(setting.clone()), setting == all_old)
            }
        }
    )*};
}

impl_write_operation!(
    PutItemFluentBuilder: |_| false,
    UpdateItemFluentBuilder: |builder: &Self| builder.get_update_expression().is_some() || builder.get_attribute_updates().is_some(),
    DeleteItemFluentBuilder: |_| false
);

/// A write of one item of type `T`, over the SDK's builder `B`. Awaiting it returns a `V`.
///
/// A write that is not idempotent, such as `add`, `append` or one with `return_old`, is applied at most
/// once. If its response is lost, the error is [`Error::OutcomeUnknown`].
#[must_use = "a call does nothing until it is awaited or added to a transaction"]
pub struct Write<B, T, V = ()> {
    options: Options<B>,
    action: Action,
    /// Converts the `Attributes` member of the response to the result of the call.
    read_result: fn(&Table, Option<String>) -> Result<V>,
    allows_ambiguous_retry: bool,
    item_type: PhantomData<fn() -> T>,
}

/// The call that [`Table::put`] starts.
pub type PutItem<T, V = ()> = Write<PutItemFluentBuilder, T, V>;
/// The call that [`Table::update`] starts.
pub type UpdateItem<T, V = ()> = Write<UpdateItemFluentBuilder, T, V>;
/// The call that [`Table::delete`] starts.
pub type DeleteItem<T, V = ()> = Write<DeleteItemFluentBuilder, T, V>;

impl<B: WriteOperation, T> Write<B, T> {
    fn new(builder: B, action: Action) -> Self {
        Write {
            options: action.table.create_options(builder),
            action,
            read_result: |_, _| Ok(()),
            allows_ambiguous_retry: false,
            item_type: PhantomData,
        }
    }

    fn with_result<V>(
        self,
        values: ReturnValue,
        read_result: fn(&Table, Option<String>) -> Result<V>,
    ) -> Write<B, T, V> {
        let options = self.options.map_builder(|builder| builder.with_return_values(values));
        Write {
            options,
            action: self.action,
            read_result,
            allows_ambiguous_retry: self.allows_ambiguous_retry,
            item_type: PhantomData,
        }
    }

    /// Sends the write as a transaction of one action, whose token lets the SDK retry it safely.
    ///
    /// It costs twice the write units, and returns no item. Set any condition before calling this.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// table.update(&key, Order::fields().quantity().add(1)).exactly_once().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Transaction::send`].
    pub fn exactly_once<'a>(mut self) -> Transaction<'a> {
        let mut transaction = Transaction::new(self.action.table.client());
        if let Some(overrides) = self.options.overrides.take() {
            transaction = transaction.config_override(*overrides);
        }
        transaction.and(self)
    }

    /// Returns the item as it was before the write, or `None` if there was none.
    pub fn return_old(self) -> Write<B, T, Option<T>>
    where
        T: DeserializeOwned,
    {
        self.with_result(ReturnValue::AllOld, read_returned_item)
    }
}

impl<T, V> PutItem<T, V> {
    /// Allows a put of a type that has a `#[dyno(version)]` to replace the item, whatever its stored version is.
    pub fn ignore_version(mut self) -> Self {
        self.action.is_unprotected_put = false;
        self
    }
}

impl<T: DeserializeOwned> UpdateItem<T> {
    /// Returns the item as it is after the update.
    pub fn return_new(self) -> UpdateItem<T, T> {
        self.with_result(ReturnValue::AllNew, |table, text| {
            read_returned_item(table, text)?.ok_or_else(|| {
                let error = crate::Error::new(
                    ErrorKind::Missing,
                    "the update was applied, but the response contains no item",
                );
                UnreadableItem { key: Item::new(), item: Item::new(), error }.into()
            })
        })
    }
}

fn read_returned_item<T: DeserializeOwned>(table: &Table, text: Option<String>) -> Result<Option<T>> {
    ItemReader::new::<T>(table, &Entity::ANY)?.read_optional(text.as_deref())
}

impl<B: WriteOperation, T, V> Write<B, T, V> {
    sdk_options!(B, options);

    /// Writes only if `condition` is true for the stored item, and otherwise fails with [`Error::Condition`].
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// match table.delete(&key).condition(Order::fields().quantity().eq(0)).await {
    ///     Err(dynojson::sdk::Error::Condition(failed)) => println!("not deleted: {}", failed.refusal),
    ///     result => result?,
    /// }
    /// # Ok(()) }
    /// ```
    pub fn condition(self, condition: Condition<T>) -> Self {
        Write { action: self.action.with_condition(condition), ..self }
    }

    /// Lets the SDK retry after a lost response, although the write may then be applied more than once.
    pub fn at_least_once(self) -> Self {
        Write { allows_ambiguous_retry: true, ..self }
    }

    /// Writes only if there is no item with this key.
    pub fn if_absent(mut self) -> Self {
        self.action.is_unprotected_put = false;
        let is_absent = !self.create_exists_condition();
        self.condition(is_absent)
    }

    /// Writes only if there is an item with this key.
    pub fn if_present(self) -> Self {
        let is_present = self.create_exists_condition();
        self.condition(is_present)
    }

    /// Writes only if the item exists and has `version`, and otherwise fails with [`Refusal::NotFound`] or
    /// [`Refusal::VersionConflict`].
    pub fn if_version(self, version: T::Version) -> Self
    where
        T: Versioned,
    {
        let table = self.action.table.clone();
        let entity = Entity::from_record(get_schema::<T>());
        let action = self.action.map_expressions(|expressions| {
            expressions.require_version(&entity, &table.key_names()[0], Value::N(version.into()))
        });
        Write { action, ..self }
    }

    fn create_exists_condition(&self) -> Condition<T> {
        attribute::<T, ()>(&self.action.table.key_names()[0]).exists()
    }

    /// Sends the request, and returns its result with the SDK's output.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// use aws_sdk_dynamodb::types::ReturnConsumedCapacity::Total;
    ///
    /// let delete = table.delete(&key).with(|builder| builder.return_consumed_capacity(Total));
    /// println!("{:?}", delete.send().await?.output.consumed_capacity());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::Invalid`] if the item, the key or an expression is invalid. No request is sent.
    /// - [`Error::Condition`] if a condition is false.
    /// - [`Error::OutcomeUnknown`] if the write may or may not have been applied.
    /// - [`Error::Unreadable`] if the write was applied, but the returned item cannot be read as `T`.
    /// - [`Error::Sdk`] for any other failure. The write was not applied.
    pub async fn send(self) -> Result<Reply<V, B::Output>> {
        let mut options = self.options;
        let is_non_idempotent = options.builder.is_non_idempotent()
            || self.action.expressions.as_ref().is_some_and(|expressions| expressions.is_non_idempotent());
        if is_non_idempotent && !self.allows_ambiguous_retry {
            options.retry_policy = RetryPolicy::UnlessAmbiguous;
        }
        let (members, context) = self.action.prepare()?;
        let mut returns_item_on_failure = false;
        if context.is_conditional() {
            (*options.builder, returns_item_on_failure) = options.builder.request_item_on_failure();
        }
        let received = options.send(members, create_member_reader("Attributes")).await;
        let received = received.map_err(|failure| match failure {
            Failure::Invalid(error) => Error::Invalid(error),
            Failure::Definite(error) => convert_service_error(*error, &context, returns_item_on_failure),
            Failure::Ambiguous(cause) => Error::OutcomeUnknown(Box::new(UnknownOutcome {
                keys: vec![context.parse_key()],
                cause: *cause,
            })),
        })?;
        Ok(Reply { value: (self.read_result)(&context.table, received.content)?, output: received.output })
    }
}

/// Returns `Error::Condition` if `error` is a failed condition, and otherwise `Error::Sdk`.
fn convert_service_error(
    error: ServiceError,
    context: &ActionContext,
    returns_item_on_failure: bool,
) -> Error {
    let Some(aws_sdk_dynamodb::Error::ConditionalCheckFailedException(failure)) = error.as_service_error()
    else {
        return error.into();
    };
    let failed = context.create_failed_condition(None, failure.item());
    let refusal = if returns_item_on_failure { failed.refusal } else { Refusal::Condition };
    Error::Condition(Box::new(FailedCondition { refusal, source: Some(error), ..failed }))
}

impl<B: WriteOperation, T: 'static, V: 'static> IntoFuture for Write<B, T, V> {
    type Output = Result<V>;
    type IntoFuture = CallFuture<V>;

    fn into_future(self) -> CallFuture<V> {
        Box::pin(async { Ok(self.send().await?.value) })
    }
}

impl<B, T> From<Write<B, T>> for Action {
    fn from(write: Write<B, T>) -> Action {
        let mut action = write.action;
        if write.options.is_customized() {
            action.item_or_key = Err(create_action_options_error());
        }
        action
    }
}

pub(super) fn create_action_options_error() -> crate::Error {
    let message = "an action of a transaction has no SDK options of its own; set them on the transaction";
    crate::Error::new(ErrorKind::Expression, message)
}

impl<B: Clone, T, V> Clone for Write<B, T, V> {
    fn clone(&self) -> Self {
        Write { options: self.options.clone(), action: self.action.clone(), ..*self }
    }
}

impl<B, T, V> fmt::Debug for Write<B, T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Write").field("action", &self.action).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use aws_sdk_dynamodb::config::retry::RetryConfig;
    use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
    use aws_sdk_dynamodb::config::{
        BehaviorVersion, Credentials, IdentityCache, Region, StalledStreamProtectionConfig,
    };
    use aws_sdk_dynamodb::{Client, Config};

    use super::*;

    #[test]
    fn debug_prints_key_and_omits_other_attributes() {
        let config = Config::builder()
            .behavior_version(BehaviorVersion::latest())
            // These features need an async runtime, and the test sends no request.
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .identity_cache(IdentityCache::no_cache())
            .endpoint_url("http://127.0.0.1:1")
            .region(Region::new("us-east-1"))
            .credentials_provider(Credentials::new("dummy", "dummy", None, None, "test"))
            .build();
        let table = Table::new(&Client::from_conf(config), "users", "id");
        let put = table.put(&Item::from([("id", "user-7"), ("email", "private")]));
        let update = table.update(
            &Key::<Item>::new(&Item::from([("id", "user-7")])).unwrap(),
            attribute::<Item, String>("email").set("private"),
        );
        for output in [format!("{put:?}"), format!("{update:?}"), format!("{:?}", put.clone().exactly_once())]
        {
            assert!(output.contains("user-7") && !output.contains("private"), "{output}");
        }
    }
}
