//! `BatchGetItem`: reads of any number of keys from one table.

use std::fmt;
use std::marker::PhantomData;

use aws_sdk_dynamodb::operation::batch_get_item::BatchGetItemOutput;
use serde::de::DeserializeOwned;

use super::{Backoff, KeyBatch};
use crate::expr::{ExpressionsBuilder, Key, Projection};
use crate::schema::entity::Entity;
use crate::sdk::error::Result;
use crate::sdk::page::{Lenient, Page, Strict};
use crate::sdk::reader::{ItemReader, Outcome};
use crate::sdk::table::Table;
use crate::sdk::transport::{BatchGetItemFluentBuilder, CallFuture, sdk_options};

impl Table {
    /// Reads the items at `keys`, in the order of the keys.
    ///
    /// A duplicate key is read once, and a key that has no item adds nothing to the result.
    ///
    /// ```no_run
    /// # #[derive(dynojson::Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String }
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// let keys = [User::key("ada")?, User::key("bob")?];
    /// let users: Vec<User> = table.get_many(&keys).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Awaiting the batch returns the errors of [`BatchGet::send`].
    pub fn get_many<'a, T: 'a>(&self, keys: impl IntoIterator<Item = &'a Key<T>>) -> BatchGet<T> {
        let keys = Vec::from_iter(keys);
        let request = BatchGetRequest {
            batch: KeyBatch::new(self, keys.iter().map(|key| key.attributes())),
            entity: find_common_entity(&keys),
            projection: ExpressionsBuilder::default(),
            is_lenient: false,
        };
        BatchGet { request, marker: PhantomData }
    }
}

/// Returns the entity that all `keys` belong to.
///
/// The keys of an enum may belong to different variants. The result is then `Entity::ANY`, and
/// deserialization checks each item's tag.
fn find_common_entity<T>(keys: &[&Key<T>]) -> Entity {
    let get_tag_values = |entity: Entity| entity.tag.map(|tag| tag.values);
    let Some(first_key) = keys.first() else { return Entity::ANY };
    let entity = first_key.0.entity;
    let is_common = keys.iter().all(|key| get_tag_values(key.0.entity) == get_tag_values(entity));
    if is_common { entity } else { Entity::ANY }
}

/// A batch of reads from one table, created by [`Table::get_many`].
#[must_use = "a batch does nothing until it is awaited"]
pub struct BatchGet<T, M = Strict> {
    request: BatchGetRequest,
    marker: PhantomData<fn() -> (T, M)>,
}

/// The part of a [`BatchGet`] that does not depend on its type parameters.
#[derive(Clone)]
struct BatchGetRequest {
    batch: KeyBatch,
    entity: Entity,
    projection: ExpressionsBuilder,
    is_lenient: bool,
}

impl<T, M> BatchGet<T, M> {
    sdk_options!(BatchGetItemFluentBuilder, request.batch.options);

    /// Sets the retry policy for unprocessed keys.
    ///
    /// ```no_run
    /// use dynojson::sdk::Backoff;
    ///
    /// # use dynojson::{Item, expr::Key};
    /// # async fn run(table: dynojson::sdk::Table, keys: Vec<Key<Item>>) -> dynojson::sdk::Result<()> {
    /// let items = table.get_many(&keys).backoff(Backoff { retries: 3, ..Backoff::default() }).await?;
    /// # Ok(()) }
    /// ```
    pub fn backoff(mut self, backoff: Backoff) -> Self {
        self.request.batch.pacing.backoff = backoff;
        self
    }

    /// Sets the maximum number of requests in flight. The default is 16. Throttling lowers it temporarily.
    pub fn concurrency(mut self, max_request_count: usize) -> Self {
        self.request.batch.pacing.concurrency = max_request_count;
        self
    }

    /// Uses strongly consistent reads, which consume twice the read units.
    ///
    /// ```no_run
    /// # use dynojson::{Item, expr::Key};
    /// # async fn run(table: dynojson::sdk::Table, keys: Vec<Key<Item>>) -> dynojson::sdk::Result<()> {
    /// let items = table.get_many(&keys).consistent().await?;
    /// # Ok(()) }
    /// ```
    pub fn consistent(mut self) -> Self {
        self.request.batch.is_consistent = true;
        self
    }

    /// Collects the items that cannot be deserialized in [`Page::unreadable`], instead of failing.
    ///
    /// ```no_run
    /// # #[derive(dynojson::Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String }
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// let page = table.get_many(&[User::key("ada")?, User::key("bob")?]).lenient().await?;
    /// for unreadable in &page.unreadable {
    ///     eprintln!("{unreadable}");
    /// }
    /// # Ok(()) }
    /// ```
    pub fn lenient(mut self) -> BatchGet<T, Lenient> {
        self.request.is_lenient = true;
        BatchGet { request: self.request, marker: PhantomData }
    }

    /// Fetches only the attributes in `projection`, as [`Get::project`](crate::sdk::Get::project) does.
    ///
    /// ```no_run
    /// use dynojson::Dyno;
    ///
    /// # #[derive(Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String, email: String, biography: String }
    /// #[derive(Dyno)]
    /// struct Contact {
    ///     email: String,
    /// }
    ///
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// let keys = [User::key("ada")?, User::key("bob")?];
    /// let contacts = table.get_many(&keys).project(User::fields().email()).read_as::<Contact>().await?;
    /// # Ok(()) }
    /// ```
    pub fn project(mut self, projection: impl Into<Projection<T>>) -> Self {
        self.request.projection = self.request.projection.projection(projection.into());
        self
    }

    /// Deserializes the items as `U`, as [`Read::read_as`](crate::sdk::Read::read_as) does.
    ///
    /// ```no_run
    /// # #[derive(dynojson::Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String }
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// let items = table.get_many(&[User::key("ada")?]).read_as::<dynojson::Item>().await?;
    /// # Ok(()) }
    /// ```
    pub fn read_as<U>(self) -> BatchGet<U, M> {
        BatchGet { request: self.request, marker: PhantomData }
    }
}

impl<T: DeserializeOwned + Send + 'static, M> BatchGet<T, M> {
    /// Sends the requests, and returns the items with the SDK's output for each request.
    ///
    /// ```no_run
    /// # use dynojson::{Item, expr::Key};
    /// # async fn run(table: dynojson::sdk::Table, keys: Vec<Key<Item>>) -> dynojson::sdk::Result<()> {
    /// let page = table.get_many(&keys).send().await?;
    /// println!("{} items in {} requests", page.items.len(), page.outputs.len());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::Invalid`](crate::sdk::Error::Invalid) if a key or the projection is invalid, or if [`with`](Self::with) set
    ///   `request_items`. Nothing was sent.
    /// - [`Error::Unreadable`](crate::sdk::Error::Unreadable) if an item cannot be deserialized as `T`, unless the batch is
    ///   [`lenient`](Self::lenient).
    /// - [`Error::Unread`](crate::sdk::Error::Unread) if keys are still unprocessed after the last retry.
    /// - [`Error::Sdk`](crate::sdk::Error::Sdk) if a request fails.
    pub async fn send(self) -> Result<Page<T, BatchGetItemOutput>> {
        let BatchGetRequest { batch, entity, projection, is_lenient } = self.request;
        let reader = ItemReader::new::<T>(&batch.table, &entity)?;
        let projection = reader.complete_projection(projection, batch.table.key_names(), None)?;
        let (outcomes, outputs) = batch.send(reader, &projection).await?;
        let mut page = Page { items: Vec::with_capacity(outcomes.len()), outputs, ..Page::default() };
        for (_, outcome) in outcomes {
            match outcome {
                Outcome::Unreadable(item) if !is_lenient => return Err(item.into()),
                outcome => page.push_outcome(outcome),
            }
        }
        Ok(page)
    }
}

// A derive would require `T: Clone` and `M: Clone`.
impl<T, M> Clone for BatchGet<T, M> {
    fn clone(&self) -> Self {
        BatchGet { request: self.request.clone(), marker: PhantomData }
    }
}

impl<T, M> fmt::Debug for BatchGet<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request.batch;
        let mut output = f.debug_struct("BatchGet");
        output.field("table", &request.table.name());
        match &request.keys {
            Ok(keys) => {
                let keys: Vec<_> = keys.iter().map(|key| String::from_utf8_lossy(key)).collect();
                output.field("keys", &keys)
            }
            Err(error) => output.field("error", error),
        };
        output
            .field("consistent", &request.is_consistent)
            .field("lenient", &self.request.is_lenient)
            .field("pacing", &request.pacing)
            .finish_non_exhaustive()
    }
}

impl<T: DeserializeOwned + Send + 'static> IntoFuture for BatchGet<T> {
    type Output = Result<Vec<T>>;
    type IntoFuture = CallFuture<Vec<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(self.send().await?.items) })
    }
}

impl<T: DeserializeOwned + Send + 'static> IntoFuture for BatchGet<T, Lenient> {
    type Output = Result<Page<T, BatchGetItemOutput>>;
    type IntoFuture = CallFuture<Page<T, BatchGetItemOutput>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.send())
    }
}
