//! Typed calls on the official AWS SDK's client, and conversion to and from its `AttributeValue`.
//!
//! A [`Table`] starts each call. Items are serialized directly to and from JSON, with no intermediate
//! `AttributeValue`. The SDK handles credentials, signing and retries, and each call's `with` method sets
//! options on the SDK's builder.
//!
//! ```no_run
//! use dynojson::{Dyno, sdk::Table};
//!
//! #[derive(Dyno)]
//! struct Order {
//!     #[dyno(partition_key)]
//!     customer: String,
//!     #[dyno(sort_key)]
//!     id: u64,
//!     quantity: u32,
//! }
//!
//! # async fn run(client: aws_sdk_dynamodb::Client) -> dynojson::sdk::Result<()> {
//! let table = Table::with_sort_key(&client, "orders", "customer", "id");
//! table.put(&Order { customer: "ada".into(), id: 1, quantity: 2 }).if_absent().await?;
//!
//! let key = Order::key("ada", 1)?;
//! table.update(&key, Order::fields().quantity().add(1)).await?;
//! let order: Option<Order> = table.get(&key).await?;
//! # Ok(()) }
//! ```
//!
//! The examples of the calls use this `Order`, `table` and `key`.
//!
//! For the SDK's own builders, [`to_item`] and [`from_item`] replace serde_dynamo's functions.

/// The hidden lines that start each example of a call. The module's documentation shows the definitions.
macro_rules! call_example_prelude {
    () => {
        "# use dynojson::Dyno;
# #[derive(Dyno)]
# struct Order { #[dyno(partition_key)] customer: String, #[dyno(sort_key)] id: u64, quantity: u32 }
# async fn run(table: dynojson::sdk::Table) -> dynojson::sdk::Result<()> {
# let key = Order::key(\"ada\", 1)?;"
    };
}

mod action;
mod backfill;
mod batch;
mod convert;
mod count;
mod create;
mod cursor;
mod error;
mod get;
mod json_object;
mod mocks;
mod page;
mod read;
mod read_call;
mod read_transaction;
mod reader;
mod request_body;
mod request_cache;
mod retry;
mod save;
mod stream;
mod table;
mod transaction;
mod transport;
mod verify;
mod write;

pub use self::action::Action;
pub use self::batch::{Backoff, BatchGet, BatchItem, BatchWrite, Unwritten};
pub use self::convert::{Attributes, from_items, to_attribute_value, to_item, to_items};
pub use self::cursor::Cursor;
pub use self::error::{
    ActionKind, Error, FailedCondition, Result, ServiceError, UnknownOutcome, UnreadableItem,
};
pub use self::get::Get;
pub use self::page::{Lenient, Page, Strict};
pub use self::read::{Query, Read, ReadOperation, Scan};
pub use self::read_transaction::{ReadTransaction, Slot, Snapshot};
pub use self::save::Save;
pub use self::stream::ItemStream;
pub use self::table::Table;
pub use self::transaction::{IntoAction, Transaction};
pub use self::transport::{Operation, Reply};
pub use self::verify::SchemaMismatch;
pub use self::write::{DeleteItem, PutItem, UpdateItem, Write, WriteOperation};
pub use crate::{TableSchema, from_item, from_value as from_attribute_value};
