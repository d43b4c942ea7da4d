//! `GetItem`: reads one item.

use std::fmt;
use std::marker::PhantomData;

use aws_sdk_dynamodb::operation::get_item::GetItemOutput;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::json_object::JsonObjectBuilder;
use super::reader::ItemReader;
use super::table::Table;
use super::transport::{CallFuture, GetItemFluentBuilder, Options, Reply, sdk_options};
use crate::expr::{ExpressionsBuilder, Key, Projection};
use crate::schema::entity::Entity;
use crate::{Document, Item};

impl Table {
    /// Reads the item at `key`. Awaiting the call returns `None` if there is no item.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// if let Some(order) = table.get(&key).consistent().await? {
    ///     println!("{}", order.quantity);
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](super::Error::Invalid) if the key or the projection is invalid,
    /// [`Error::Unreadable`](super::Error::Unreadable) if the item is another entity or cannot be read as
    /// `T`, and [`Error::Sdk`](super::Error::Sdk) if the request fails.
    pub fn get<T>(&self, key: &Key<T>) -> Get<T> {
        let call = GetCall {
            table: self.clone(),
            options: self.create_options(self.client().get_item().table_name(self.name())),
            key: self.serialize_key(key.attributes()),
            entity: key.0.entity,
            projection: None,
        };
        Get { call, item_type: PhantomData }
    }
}

/// A read of one item, from [`Table::get`].
#[must_use = "a call does nothing until it is awaited"]
pub struct Get<T> {
    pub(super) call: GetCall,
    item_type: PhantomData<fn() -> T>,
}

/// The state of a [`Get`] that does not depend on the item type.
#[derive(Clone)]
pub(super) struct GetCall {
    pub table: Table,
    pub options: Options<GetItemFluentBuilder>,
    pub key: crate::Result<String>,
    entity: Entity,
    projection: Option<Box<ExpressionsBuilder>>,
}

impl<T> Get<T> {
    sdk_options!(GetItemFluentBuilder, call.options);

    /// Requests a strongly consistent read, which consumes twice the read capacity.
    pub fn consistent(mut self) -> Self {
        self.call.options = self.call.options.map_builder(|builder| builder.consistent_read(true));
        self
    }

    /// Reads only these attributes, the primary key and the tag.
    ///
    /// The call fails before its request unless they cover every field of the type that is read; see
    /// [`read_as`](Get::read_as).
    pub fn project(mut self, projection: impl Into<Projection<T>>) -> Self {
        let expressions = self.call.projection.unwrap_or_default().projection(projection.into());
        self.call.projection = Some(Box::new(expressions));
        self
    }

    /// Reads the item as another type, such as a view of some of its fields, or an `Item`.
    ///
    /// The call fails before its request if the view stores a field under other names than `T` does.
    pub fn read_as<U>(self) -> Get<U> {
        Get { call: self.call, item_type: PhantomData }
    }
}

impl GetCall {
    /// Returns the members of the request, and the reader of its item as `T`.
    pub fn prepare<T: DeserializeOwned>(&self) -> crate::Result<(JsonObjectBuilder, ItemReader)> {
        let reader = ItemReader::new::<T>(&self.table, &self.entity)?;
        let mut members =
            JsonObjectBuilder::from_member("Key", self.key.as_ref().map_err(Clone::clone)?.as_bytes());
        if let Some(projection) = self.projection.clone() {
            let expressions = reader.complete_projection(*projection, self.table.key_names(), None)?;
            members = members.with_expressions(&expressions)?;
        }
        Ok((members, reader))
    }
}

/// Creates a response reader that copies the JSON of the member `member_name`.
pub(super) fn create_member_reader(
    member_name: &'static str,
) -> impl Fn(&mut Option<String>, &str, &mut Document<'_>) -> crate::Result<bool> {
    move |member_json, name, json| {
        if name != member_name {
            return Ok(false);
        }
        *member_json = Some(json.skip_item()?.to_owned());
        Ok(true)
    }
}

impl<T: DeserializeOwned> Get<T> {
    /// Sends the request, and returns the item with the SDK's output.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// use aws_sdk_dynamodb::types::ReturnConsumedCapacity::Total;
    ///
    /// let reply = table.get(&key).with(|builder| builder.return_consumed_capacity(Total)).send().await?;
    /// println!("{:?}", reply.output.consumed_capacity());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Table::get`].
    pub async fn send(self) -> Result<Reply<Option<T>, GetItemOutput>> {
        let (members, reader) = self.call.prepare::<T>()?;
        let received = self.call.options.send(members, create_member_reader("Item")).await?;
        Ok(Reply { value: reader.read_optional(received.content.as_deref())?, output: received.output })
    }
}

impl<T: DeserializeOwned + 'static> IntoFuture for Get<T> {
    type Output = Result<Option<T>>;
    type IntoFuture = CallFuture<Option<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(self.send().await?.value) })
    }
}

impl<T> Clone for Get<T> {
    fn clone(&self) -> Self {
        Get { call: self.call.clone(), item_type: PhantomData }
    }
}

impl<T> fmt::Debug for Get<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.call.key.clone().and_then(|json| crate::from_str::<Item>(&json));
        f.debug_struct("Get")
            .field("table", &self.call.table.name())
            .field("key", &key)
            .finish_non_exhaustive()
    }
}
