//! `save`: a put with optimistic locking.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use aws_sdk_dynamodb::operation::put_item::PutItemOutput;
use serde::Serialize;

use super::action::Action;
use super::error::{ActionKind, Result};
use super::table::Table;
use super::transaction::{IntoAction, Transaction};
use super::transport::{PutItemFluentBuilder, Reply};
use super::write::PutItem;
use crate::dyno::get_schema;
use crate::expr::{Condition, Version, Versioned, create_version_overflow_error};
use crate::schema::Body;
use crate::schema::entity::Entity;
use crate::schema::entity_check::TextAttributes;
use crate::schema::probe::find_written_schema;
use crate::{Error, ErrorKind};

/// Whether `item`, which serializes as `json`, has a version field.
pub(super) fn is_versioned(item: &impl Serialize, json: &str) -> bool {
    let schema = find_written_schema(item);
    if let Body::Record(_) = schema.body {
        return schema.find_version().is_some();
    }
    schema.list_entities(&TextAttributes::new(json)).any(|entity| entity.find_version().is_some())
}

pub(super) fn create_unprotected_put_error() -> Error {
    let message = "this type has a version, and a put could overwrite a newer item; use `put(…).if_absent()` to create \
                   the item or `save` to replace it, or add `ignore_version()`";
    Error::new(ErrorKind::Expression, message)
}

impl Table {
    /// Replaces the stored item with `item`, if both have the same version.
    ///
    /// It stores the next version, and assigns that to `item` only after DynamoDB has confirmed the write.
    ///
    /// ```no_run
    /// #[derive(dynojson::Dyno)]
    /// struct Page {
    ///     #[dyno(partition_key)]
    ///     id: u64,
    ///     title: String,
    ///     #[dyno(version)]
    ///     version: u64,
    /// }
    ///
    /// # async fn run(table: dynojson::sdk::Table, mut page: Page) -> dynojson::sdk::Result<()> {
    /// page.title = "Home".into();
    /// table.save(&mut page).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Condition`](super::Error::Condition) with [`Refusal::VersionConflict`](crate::expr::Refusal) if the
    /// stored version differs, or with `Refusal::NotFound` if there is no item. For the other errors, see
    /// [`Write::send`](super::Write::send).
    pub fn save<'a, T: Versioned + Serialize + Send>(&self, item: &'a mut T) -> Save<'a, T> {
        let version = item.get_version();
        let next_version = version.checked_increment();
        item.set_version(next_version.unwrap_or(version));
        let serialized =
            next_version.ok_or_else(create_version_overflow_error).and_then(|_| self.serialize_item(item));
        item.set_version(version);

        let mut action = Action::new(self, ActionKind::Put, serialized);
        let entity = Entity::from_record(get_schema::<T>());
        if entity.has_identity() {
            let key = action.parse_key();
            action = action.map_expressions(|expressions| expressions.require_entity(&entity, &key));
        }
        Save {
            put: self.put_with(action).if_version(version),
            increment: Increment(Arc::new(Mutex::new(move || {
                item.set_version(next_version.unwrap_or(version))
            }))),
        }
    }
}

/// Assigns the next version to a borrowed item. It is shared, so that a transaction can be cloned.
#[derive(Clone)]
pub(super) struct Increment<'a>(Arc<Mutex<dyn FnMut() + Send + 'a>>);

impl Increment<'_> {
    pub fn apply(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)();
    }
}

/// The call that [`Table::save`] starts. It borrows the item until it completes.
#[must_use = "a call does nothing until it is awaited or added to a transaction"]
pub struct Save<'a, T> {
    put: PutItem<T>,
    increment: Increment<'a>,
}

impl<'a, T> Save<'a, T> {
    /// Sets options on the SDK's own builder, such as `return_consumed_capacity`.
    pub fn with(self, configure: impl FnOnce(PutItemFluentBuilder) -> PutItemFluentBuilder) -> Self {
        Save { put: self.put.with(configure), ..self }
    }

    /// Overrides the client's configuration for this call, as the SDK's `customize` does.
    pub fn config_override(self, overrides: aws_sdk_dynamodb::config::Builder) -> Self {
        Save { put: self.put.config_override(overrides), ..self }
    }

    /// Also requires that `condition` is true for the stored item.
    pub fn condition(self, condition: Condition<T>) -> Self {
        Save { put: self.put.condition(condition), ..self }
    }

    /// Sends the write as a transaction of one action, as [`Write::exactly_once`](super::Write::exactly_once) does.
    pub fn exactly_once(self) -> Transaction<'a> {
        self.put.exactly_once().with_increment(self.increment)
    }

    /// Sends the request, and returns the SDK's output.
    ///
    /// # Errors
    ///
    /// See [`Table::save`].
    pub async fn send(self) -> Result<Reply<(), PutItemOutput>> {
        self.put.send().await.inspect(|_| self.increment.apply())
    }
}

impl<'a, T> IntoAction<'a> for Save<'a, T> {
    fn add_to(self, transaction: Transaction<'a>) -> Transaction<'a> {
        transaction.and(self.put).with_increment(self.increment)
    }
}

impl<'a, T: 'a> IntoFuture for Save<'a, T> {
    type Output = Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.send().await.map(drop) })
    }
}

impl<T> fmt::Debug for Save<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save").field("put", &self.put).finish_non_exhaustive()
    }
}
