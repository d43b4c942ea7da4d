//! `BatchWriteItem`: any number of puts and deletes on one table.

use std::collections::VecDeque;
use std::fmt;

use aws_sdk_dynamodb::operation::batch_write_item::BatchWriteItemOutput;
use serde::{Deserialize, Serialize};

use super::dispatch::{Elements, Pacing, Request, dispatch_requests};
use super::{Backoff, build_request_items, collect_raw_elements};
use crate::expr::Key;
use crate::sdk::error::{Error, Result, ServiceError, format_service_error};
use crate::sdk::save::{create_unprotected_put_error, is_versioned};
use crate::sdk::table::Table;
use crate::sdk::transport::{
    BatchWriteItemFluentBuilder, CallFuture, Options, create_duplicate_member_error, sdk_options,
};
use crate::ser::with_text;
use crate::value::batch::{MAX_WRITES_PER_REQUEST, WriteQueue};
use crate::value::limits::ITEM_BYTES;
use crate::{Document, Item, Wire};

const PUT_REQUEST_PREFIX: &[u8] = br#"{"PutRequest":{"Item":"#;
const DELETE_REQUEST_PREFIX: &[u8] = br#"{"DeleteRequest":{"Key":"#;
const REQUEST_SUFFIX: &[u8] = b"}}";

impl Table {
    /// Starts a batch of puts and deletes.
    ///
    /// ```no_run
    /// # #[derive(dynojson::Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String }
    /// # async fn run(table: dynojson::sdk::Table, users: Vec<User>) -> dynojson::sdk::Result<()> {
    /// table.batch().put_all(&users).delete(&User::key("ada")?).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Awaiting the batch returns the errors of [`BatchWrite::send`].
    pub fn batch(&self) -> BatchWrite {
        BatchWrite {
            table: self.clone(),
            options: self.create_options(self.client().batch_write_item()),
            pacing: Pacing::default(),
            first_versioned_index: None,
            ignores_version: false,
            queue: Ok(Vec::new()),
        }
    }
}

/// One write of a batch. Its `Debug` output shows the key of a delete, and omits the item of a put.
#[derive(Clone, PartialEq, Eq)]
pub enum BatchItem {
    /// A put of this item. [`from_item`](crate::from_item) converts it back to its type.
    Put(Item),
    /// A delete of this key.
    Delete(Item),
}

impl fmt::Debug for BatchItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BatchItem::Put(_) => f.debug_tuple("Put").finish_non_exhaustive(),
            BatchItem::Delete(key) => f.debug_tuple("Delete").field(key).finish(),
        }
    }
}

/// The writes of a batch that DynamoDB has not confirmed.
#[non_exhaustive]
pub struct Unwritten {
    /// The unconfirmed writes, which [`BatchWrite::resume`] accepts. If a response was lost, some of
    /// them may have been applied. They are idempotent, so it is safe to send them again.
    pub writes: Vec<BatchItem>,
    /// The error of the failed request, or `None` if writes were still unprocessed after the last retry.
    pub cause: Option<ServiceError>,
}

impl fmt::Display for Unwritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} writes of a batch are not confirmed: ", self.writes.len())?;
        match &self.cause {
            Some(cause) => format_service_error(cause, f),
            None => f.write_str("DynamoDB returned unprocessed items after the last retry"),
        }
    }
}

/// A batch of puts and deletes on one table, created by [`Table::batch`].
///
/// The batch is not atomic and has no conditions. If any write is invalid, none is sent. Writes to
/// the same key are applied in the order in which they were added.
#[derive(Clone)]
#[must_use = "a batch does nothing until it is awaited"]
pub struct BatchWrite {
    table: Table,
    options: Options<BatchWriteItemFluentBuilder>,
    pacing: Pacing,
    /// The index of the first put of a type that has a version.
    first_versioned_index: Option<usize>,
    ignores_version: bool,
    /// The writes, or the error of the first invalid one.
    queue: crate::Result<Vec<HashedWrite>>,
}

/// The hash of a write's key, and the write's JSON.
type HashedWrite = (u64, Vec<u8>);

/// Validates the key in `item_or_key`, and returns the write that consists of `prefix` and that JSON.
#[inline]
fn build_write(table: &Table, prefix: &[u8], item_or_key: &str) -> crate::Result<HashedWrite> {
    let hash = table.hash_key(item_or_key)?;
    let mut json = Vec::with_capacity(prefix.len() + item_or_key.len() + REQUEST_SUFFIX.len());
    json.extend_from_slice(prefix);
    json.extend_from_slice(item_or_key.as_bytes());
    json.extend_from_slice(REQUEST_SUFFIX);
    Ok((hash, json))
}

impl BatchWrite {
    sdk_options!(BatchWriteItemFluentBuilder, options);

    /// Sets the retry policy for unprocessed writes.
    ///
    /// ```no_run
    /// use dynojson::sdk::Backoff;
    ///
    /// # async fn run(table: dynojson::sdk::Table, items: Vec<dynojson::Item>) -> dynojson::sdk::Result<()> {
    /// table.batch().backoff(Backoff { retries: 3, ..Backoff::default() }).put_all(&items).await?;
    /// # Ok(()) }
    /// ```
    pub fn backoff(mut self, backoff: Backoff) -> Self {
        self.pacing.backoff = backoff;
        self
    }

    /// Sets the maximum number of requests in flight. The default is 16. Throttling lowers it temporarily.
    pub fn concurrency(mut self, max_request_count: usize) -> Self {
        self.pacing.concurrency = max_request_count;
        self
    }

    /// Allows puts of a type that has a `#[dyno(version)]`, although a batch cannot test the stored version.
    pub fn ignore_version(self) -> Self {
        BatchWrite { ignores_version: true, ..self }
    }

    /// Adds a put of `item`. If `item` is invalid, [`send`](Self::send) returns the error.
    ///
    /// ```no_run
    /// use dynojson::Item;
    ///
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// table.batch().put(&Item::from([("id", "ada")])).put(&Item::from([("id", "bob")])).await?;
    /// # Ok(()) }
    /// ```
    pub fn put(mut self, item: &impl Serialize) -> Self {
        self.add_put(item);
        self
    }

    fn add_put(&mut self, item: &impl Serialize) {
        let Ok(queue) = &self.queue else { return };
        let write = with_text(item, |json| {
            if self.first_versioned_index.is_none() && is_versioned(item, json) {
                self.first_versioned_index = Some(queue.len());
            }
            build_write(&self.table, PUT_REQUEST_PREFIX, json)
        });
        self.add_write(write);
    }

    fn add_delete(&mut self, key: crate::Result<String>) {
        self.add_write(key.and_then(|json| build_write(&self.table, DELETE_REQUEST_PREFIX, &json)));
    }

    /// Adds a put of each of `items`. If one is invalid, [`send`](Self::send) returns the error.
    ///
    /// ```no_run
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// let items = (0..1000_u32).map(|id| dynojson::Item::from([("id", id)]));
    /// table.batch().put_all(items).await?;
    /// # Ok(()) }
    /// ```
    pub fn put_all(mut self, items: impl IntoIterator<Item: Serialize>) -> Self {
        let items = items.into_iter();
        if let Ok(queue) = &mut self.queue {
            queue.reserve(items.size_hint().0.min(MAX_WRITES_PER_REQUEST));
        }
        items.for_each(|item| self.add_put(&item));
        self
    }

    /// Adds a delete of the item at `key`. If `key` is invalid, [`send`](Self::send) returns the error.
    ///
    /// ```no_run
    /// # #[derive(dynojson::Dyno)]
    /// # struct User { #[dyno(partition_key)] id: String }
    /// # async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
    /// table.batch().delete(&User::key("ada")?).delete(&User::key("bob")?).await?;
    /// # Ok(()) }
    /// ```
    pub fn delete<T>(mut self, key: &Key<T>) -> Self {
        self.add_delete(self.table.serialize_key(key.attributes()));
        self
    }

    /// Adds a delete of the item at each of `keys`.
    pub fn delete_all<'a, T: 'a>(self, keys: impl IntoIterator<Item = &'a Key<T>>) -> Self {
        keys.into_iter().fold(self, BatchWrite::delete)
    }

    /// Adds the `writes` that an earlier batch returned in [`Error::Unwritten`].
    ///
    /// ```no_run
    /// use dynojson::sdk::Error;
    ///
    /// # async fn run(table: dynojson::sdk::Table, items: Vec<dynojson::Item>) -> dynojson::sdk::Result<()> {
    /// match table.batch().put_all(&items).await {
    ///     Err(Error::Unwritten(unwritten)) => table.batch().resume(unwritten.writes).await,
    ///     result => result,
    /// }
    /// # }
    /// ```
    pub fn resume(mut self, writes: impl IntoIterator<Item = BatchItem>) -> Self {
        for write in writes {
            match write {
                BatchItem::Put(item) => self.add_put(&item),
                BatchItem::Delete(key) => self.add_delete(crate::to_string(&key)),
            }
        }
        self
    }

    fn add_write(&mut self, write: crate::Result<HashedWrite>) {
        if let Ok(queue) = &mut self.queue {
            match write {
                Ok(write) => queue.push(write),
                Err(error) => self.queue = Err(error.within_index(queue.len())),
            }
        }
    }

    /// Sends the requests, and returns the SDK's output for each, in the order of the responses.
    ///
    /// ```no_run
    /// use aws_sdk_dynamodb::types::ReturnConsumedCapacity;
    ///
    /// # async fn run(table: dynojson::sdk::Table, items: Vec<dynojson::Item>) -> dynojson::sdk::Result<()> {
    /// let batch = table.batch().with(|request| request.return_consumed_capacity(ReturnConsumedCapacity::Total));
    /// for output in batch.put_all(&items).send().await? {
    ///     println!("{:?}", output.consumed_capacity());
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::Invalid`] if an item or key is invalid, in which case the error's path starts with
    ///   the index of the write, or if [`with`](Self::with) set `request_items`. Nothing was sent.
    /// - [`Error::Unwritten`] if a request fails or the retries are exhausted. It contains every write
    ///   that is not confirmed.
    pub async fn send(self) -> Result<Vec<BatchWriteItemOutput>> {
        if self.options.builder.get_request_items().is_some() {
            return Err(create_duplicate_member_error("RequestItems").into());
        }
        // The interceptor replaces this placeholder, which tells the SDK the table's name.
        let options =
            self.options.map_builder(|builder| builder.request_items(self.table.name(), Vec::new()));
        let queue = self.queue?;
        if let Some(index) = self.first_versioned_index.filter(|_| !self.ignores_version) {
            return Err(create_unprotected_put_error().within_index(index).into());
        }
        let mut outputs = Vec::new();
        let remainder = dispatch_requests(
            &options,
            self.pacing,
            split_requests(queue),
            |writes| build_request_items(&self.table, b"", writes, b""),
            read_unprocessed_writes,
            |(), output| outputs.push(output),
        );
        let Some(remainder) = remainder.await? else { return Ok(outputs) };
        let writes = remainder.elements.iter().map(|json| parse_write(json)).collect::<crate::Result<_>>()?;
        Err(Error::Unwritten(Box::new(Unwritten { writes, cause: remainder.cause })))
    }
}

/// Divides `writes` into requests. DynamoDB rejects two writes to one key in a request, so an equal hash starts
/// the next one. A collision therefore only causes an extra request.
fn split_requests(writes: Vec<HashedWrite>) -> VecDeque<Request> {
    let mut requests = VecDeque::new();
    let mut writes = writes.into_iter().peekable();
    while writes.peek().is_some() {
        let mut elements = Vec::with_capacity(MAX_WRITES_PER_REQUEST);
        let mut hashes = Vec::with_capacity(MAX_WRITES_PER_REQUEST);
        while elements.len() < MAX_WRITES_PER_REQUEST
            && let Some((hash, json)) = writes.next_if(|(hash, _)| !hashes.contains(hash))
        {
            hashes.push(hash);
            elements.push(json);
        }
        // A request can contain many items of the maximum size, so writes that are smaller in total fit in one.
        if elements.iter().map(Vec::len).sum::<usize>() <= ITEM_BYTES {
            requests.push_back(Request::new(requests.len(), elements, hashes));
            continue;
        }
        // The queue divides them further if they exceed the limit on a request's bytes.
        let mut queue = WriteQueue::default();
        elements.into_iter().for_each(|json| queue.push(None, json));
        while let Some(elements) = queue.pop_request() {
            let request_hashes = hashes.drain(..elements.len()).collect();
            requests.push_back(Request::new(requests.len(), elements, request_hashes));
        }
    }
    requests
}

/// Shows the key of each write, and no item.
impl fmt::Debug for BatchWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("BatchWrite");
        output.field("table", &self.table.name());
        match &self.queue {
            Ok(queue) => {
                let writes = queue.iter().filter_map(|(_, json)| parse_write(json).ok());
                let keys = writes
                    .map(|(BatchItem::Put(item) | BatchItem::Delete(item))| self.table.extract_key(&item));
                output.field("keys", &Vec::from_iter(keys))
            }
            Err(error) => output.field("error", error),
        };
        output.field("pacing", &self.pacing).finish_non_exhaustive()
    }
}

impl IntoFuture for BatchWrite {
    type Output = Result<()>;
    type IntoFuture = CallFuture<()>;

    fn into_future(self) -> CallFuture<()> {
        Box::pin(async { self.send().await.map(drop) })
    }
}

/// Reads the response member `member_name` if it is `UnprocessedItems`, and returns whether it was.
fn read_unprocessed_writes(
    ((), writes): &mut ((), Elements),
    member_name: &str,
    document: &mut Document<'_>,
) -> crate::Result<bool> {
    if member_name != "UnprocessedItems" {
        return Ok(false);
    }
    document.members(|table_writes, _table_name| collect_raw_elements(writes, table_writes))?;
    Ok(true)
}

fn parse_write(json: &[u8]) -> crate::Result<BatchItem> {
    #[derive(Deserialize)]
    #[serde(rename_all_fields = "PascalCase")]
    enum WriteRequest {
        PutRequest { item: Wire<Item> },
        DeleteRequest { key: Wire<Item> },
    }

    match serde_json::from_slice(json) {
        Ok(WriteRequest::PutRequest { item }) => Ok(BatchItem::Put(item.0)),
        Ok(WriteRequest::DeleteRequest { key }) => Ok(BatchItem::Delete(key.0)),
        Err(error) => Err(crate::Error::new(crate::ErrorKind::Syntax, error)),
    }
}
