//! `TransactGetItems`: atomic reads of several items.

use std::fmt;
use std::marker::PhantomData;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::transact_get_items::TransactGetItemsOutput;
use aws_sdk_dynamodb::types::{self, TransactGetItem};
use serde::de::DeserializeOwned;

use super::error::Result;
use super::get::Get;
use super::json_object::{JsonObjectBuilder, read_member};
use super::reader::ItemReader;
use super::table::Table;
use super::transaction::{build_transact_item, build_transaction_request, check_distinct_items};
use super::transport::{Options, TransactGetItemsFluentBuilder, create_duplicate_member_error, sdk_options};
use super::write::create_action_options_error;
use crate::{Document, ErrorKind, Item};

/// Up to 100 reads, of any types on any tables of one client, that see one consistent snapshot.
///
/// ```no_run
#[doc = call_example_prelude!()]
/// use dynojson::sdk::ReadTransaction;
///
/// let mut transaction = ReadTransaction::new(table.client());
/// let first = transaction.add(table.get(&key));
/// let second = transaction.add(table.get(&Order::key("ada", 2)?));
/// let mut snapshot = transaction.send().await?;
/// let orders: [Option<Order>; 2] = [snapshot.take(first)?, snapshot.take(second)?];
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use = "a transaction does nothing until it is sent"]
pub struct ReadTransaction {
    options: Options<TransactGetItemsFluentBuilder>,
    reads: Vec<crate::Result<PreparedRead>>,
}

#[derive(Clone)]
struct PreparedRead {
    table: Table,
    key: Item,
    members: JsonObjectBuilder,
    reader: ItemReader,
}

/// Identifies the result of one read in the [`Snapshot`] of its [`ReadTransaction`], or of a clone of it.
pub struct Slot<T> {
    index: usize,
    item_type: PhantomData<fn() -> T>,
}

/// The items that a [`ReadTransaction`] has read.
pub struct Snapshot {
    /// The reader and the JSON of each item, in request order.
    items: Vec<(ItemReader, Option<String>)>,
    /// The SDK's output without its items.
    pub output: TransactGetItemsOutput,
}

impl ReadTransaction {
    /// Creates an empty transaction.
    pub fn new(client: &Client) -> Self {
        ReadTransaction { options: Options::new(client.transact_get_items()), reads: Vec::new() }
    }

    sdk_options!(TransactGetItemsFluentBuilder, options);

    /// Adds a [`Table::get`], and returns the slot of its result.
    pub fn add<T: DeserializeOwned>(&mut self, get: Get<T>) -> Slot<T> {
        let index = self.reads.len();
        let prepared = if get.call.options.is_customized() {
            Err(create_action_options_error())
        } else {
            get.call.prepare::<T>()
        };
        let read = prepared.and_then(|(members, reader)| {
            Ok(PreparedRead { key: crate::from_str(&get.call.key?)?, table: get.call.table, members, reader })
        });
        self.reads.push(read.map_err(|error| error.within_index(index)));
        Slot { index, item_type: PhantomData }
    }

    /// Sends the request. See [`ReadTransaction`] for an example.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](super::Error::Invalid) if a read is invalid or has SDK options, if two reads are
    /// of one item, or unless there are 1 to 100 reads. [`Error::Sdk`](super::Error::Sdk) if the request
    /// fails.
    pub async fn send(self) -> Result<Snapshot> {
        if self.options.builder.get_transact_items().is_some() {
            return Err(create_duplicate_member_error("TransactItems").into());
        }
        let reads = self.reads.into_iter().collect::<crate::Result<Vec<_>>>()?;
        let actions: Vec<_> =
            reads.iter().map(|read| build_transact_item("Get", &read.table, read.members.clone())).collect();
        let members = build_transaction_request(&actions)?;
        check_distinct_items(reads.iter().map(|read| (&read.table, read.key.clone())))?;

        // The SDK resolves the endpoint from the table of this placeholder, which is not sent.
        let get = types::Get::builder().table_name(reads[0].table.name()).set_key(Some(Default::default()));
        let placeholder = TransactGetItem::builder().set_get(get.build().ok()).build();
        let options = self.options.map_builder(|builder| builder.set_transact_items(Some(vec![placeholder])));
        let received = options.send(members, read_responses).await?;
        Ok(Snapshot {
            items: reads.into_iter().map(|read| read.reader).zip(received.content).collect(),
            output: received.output,
        })
    }
}

fn read_responses(
    items: &mut Vec<Option<String>>,
    name: &str,
    json: &mut Document<'_>,
) -> crate::Result<bool> {
    if name == "Responses" {
        json.elements(|response| {
            let mut item = None;
            read_member(response, "Item", |json| {
                item = Some(json.skip()?.to_owned());
                Ok(())
            })?;
            items.push(item);
            Ok(())
        })?;
    }
    Ok(name == "Responses")
}

impl Snapshot {
    /// Returns the item that was read for `slot`, or `None` if there is none.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](super::Error::Unreadable) if the item is another entity or cannot be read as
    /// `T`, and [`Error::Invalid`](super::Error::Invalid) if the response has no entry for `slot`.
    pub fn take<T: DeserializeOwned>(&mut self, slot: Slot<T>) -> Result<Option<T>> {
        let create_error =
            || crate::Error::new(ErrorKind::Missing, "the response contains no entry for this slot");
        let (reader, text) = self.items.get(slot.index).ok_or_else(create_error)?;
        reader.read_optional(text.as_deref())
    }
}

impl fmt::Debug for ReadTransaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadTransaction").field("reads", &self.reads).finish_non_exhaustive()
    }
}

impl fmt::Debug for PreparedRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Get")
            .field("table", &self.table.name())
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> fmt::Debug for Slot<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slot").field("index", &self.index).finish()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("slot_count", &self.items.len()).finish_non_exhaustive()
    }
}
