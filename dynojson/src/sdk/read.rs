//! `Query` and `Scan`: paginated reads.

use std::fmt;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use futures_util::future::try_join_all;

use super::cursor::Cursor;
use super::error::Result;
use super::page::{Lenient, Page, Strict};
use super::read_call::{ReadCall, Selection};
use super::stream::ItemStream;
use super::table::Table;
use super::transport::{CallFuture, Operation, QueryFluentBuilder, ScanFluentBuilder, sdk_options};
use crate::dyno::get_schema;
use crate::expr::{Condition, ExpressionsBuilder, Key, KeyCondition, OrderCheck, Projection};
use crate::schema::entity::Entity;
use crate::schema::probe::ReadTarget;
use crate::{Dyno, Error, ErrorKind};

impl Table {
    /// Reads the items of one partition, of the table or of the index that `keys` names.
    ///
    /// It skips the items of other entities. For an enum, see [`scan`](Table::scan).
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let orders: Vec<Order> = table.query(Order::partition("ada").ge(100)).descending().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Read::all`].
    pub fn query<T, S>(&self, keys: KeyCondition<T, S>) -> Query<T> {
        let builder =
            self.client().query().table_name(self.name()).set_index_name(keys.index().map(Into::into));
        let order_check = keys.create_order_check();
        let (entity, index) = (keys.entity, keys.declared_index);
        let mut query = Read::new(self, builder, entity, ExpressionsBuilder::default().key_condition(keys));
        query.call.order_check = order_check;
        query.call.index = index;
        query
    }

    /// Reads every item of the table that is a `T`, and skips the other entities.
    ///
    /// If `T` is an enum, an unknown variant is an error, unless the call has
    /// [`skip_unknown_entities`](Read::skip_unknown_entities).
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let large_orders: Vec<Order> = table.scan().filter(Order::fields().quantity().gt(10)).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Read::all`].
    pub fn scan<T: DeserializeOwned>(&self) -> Scan<T> {
        let entity = Entity::from_record(ReadTarget::of::<T>().get_schema());
        Read::new(self, self.client().scan().table_name(self.name()), entity, ExpressionsBuilder::default())
    }
}

/// The SDK's builder for a query or a scan. This trait is sealed.
pub trait ReadOperation: Operation {
    #[doc(hidden)]
    fn set_consistency(self, is_consistent: Option<bool>) -> Self;

    #[doc(hidden)]
    fn is_consistent(&self) -> bool;

    #[doc(hidden)]
    fn reads_index(&self) -> bool;

    /// Limits a scan to one of `segment_count` segments.
    #[doc(hidden)]
    fn with_segment(self, segment: u16, segment_count: u16) -> Self;

    /// Describes the operation, index, direction and segment, which a cursor is valid for.
    #[doc(hidden)]
    fn describe_scope(&self) -> String;

    /// Lowers `Limit`, the number of items that one request evaluates, to at most `max_limit`.
    #[doc(hidden)]
    fn cap_limit(self, max_limit: usize) -> Self;

    /// Whether a hand-written projection may omit the keys of an item.
    #[doc(hidden)]
    fn may_omit_keys(&self) -> bool;

    #[doc(hidden)]
    fn has_hand_written_filter(&self) -> bool;

    /// Returns the number of items that passed DynamoDB's filter.
    #[doc(hidden)]
    fn get_match_count(output: &Self::Output) -> usize;
}

macro_rules! impl_read_operation {
    ($($builder:ident { $($methods:tt)* })*) => {$(
        impl ReadOperation for $builder {
            $($methods)*

            fn set_consistency(self, is_consistent: Option<bool>) -> Self {
                self.set_consistent_read(is_consistent)
            }

            fn is_consistent(&self) -> bool {
                *self.get_consistent_read() == Some(true)
            }

            fn get_match_count(output: &Self::Output) -> usize {
                output.count.try_into().unwrap_or(0)
            }

            fn reads_index(&self) -> bool {
                self.get_index_name().is_some()
            }

            fn cap_limit(self, max_limit: usize) -> Self {
                let limit = self.get_limit().iter().copied().chain(i32::try_from(max_limit).ok()).min();
                self.set_limit(limit)
            }

            fn may_omit_keys(&self) -> bool {
                self.get_projection_expression().is_some() || self.get_attributes_to_get().is_some()
            }

            fn has_hand_written_filter(&self) -> bool {
                self.get_filter_expression().is_some() || self.get_attributes_to_get().is_some()
            }
        }
    )*};
}

impl_read_operation! {
    QueryFluentBuilder {
        fn with_segment(self, _segment: u16, _segment_count: u16) -> Self {
            self
        }

        fn describe_scope(&self) -> String {
            let direction = if *self.get_scan_index_forward() == Some(false) { "d" } else { "a" };
            format!("q{direction}:{}", self.get_index_name().as_deref().unwrap_or_default())
        }
    }
    ScanFluentBuilder {
        fn with_segment(self, segment: u16, segment_count: u16) -> Self {
            self.segment(segment.into()).total_segments(segment_count.into())
        }

        fn describe_scope(&self) -> String {
            let (segment, segment_count) = (self.get_segment().unwrap_or(0), self.get_total_segments().unwrap_or(1));
            format!("s{segment}/{segment_count}:{}", self.get_index_name().as_deref().unwrap_or_default())
        }
    }
}

/// A query or scan for items of type `T`, over the SDK's builder `B`.
///
/// Awaiting it returns every match. [`up_to`](Read::up_to) returns a limited number and a cursor, and
/// [`next_page`](Read::next_page) returns one response at a time.
#[must_use = "a call does nothing until it is awaited"]
pub struct Read<B, T, M = Strict> {
    call: ReadCall<B>,
    item_type: PhantomData<fn() -> (T, M)>,
}

/// The call that [`Table::query`] starts.
pub type Query<T, M = Strict> = Read<QueryFluentBuilder, T, M>;
/// The call that [`Table::scan`] starts.
pub type Scan<T, M = Strict> = Read<ScanFluentBuilder, T, M>;

impl<T, M> Query<T, M> {
    /// Reads in descending order of the sort key.
    ///
    /// The call fails before its request if the key's text does not sort as its fields do, as for an
    /// unpadded number. [`KeyCondition::as_text`] requests the order of the text.
    pub fn descending(mut self) -> Self {
        if let Some(Err(error)) = self.call.order_check.as_ref().map(OrderCheck::run) {
            self.call.error.get_or_insert(error);
        }
        self.map_builder(|builder| builder.scan_index_forward(false))
    }

    /// Reads the whole item for each match of an index from the table, in the order of the index.
    ///
    /// The filter may test any field. An item that has been deleted, or that no longer matches because the
    /// index is behind the table, is skipped. [`consistent`](Read::consistent) applies to the reads of the table.
    pub fn fetch_items(mut self) -> Self {
        if let Selection::Items = self.call.selection {
            self.call.selection = Selection::FetchedItems;
        }
        self
    }
}

impl<T, M> Scan<T, M> {
    /// Reads only the zero-based `segment` of a parallel scan that has `segments` segments.
    pub fn segment(mut self, segment: u16, segments: u16) -> Self {
        if segment >= segments {
            let message = format_args!(
                "`segment` is {segment} and `segments` is {segments}; pass an index that is less than the count"
            );
            self.call.error.get_or_insert(Error::new(ErrorKind::Expression, message));
        }
        self.map_builder(|builder| builder.with_segment(segment, segments))
    }

    /// Reads `segment_count` segments of the table concurrently.
    ///
    /// Await the call, or use [`all`](Read::all), [`count`](Read::count) or [`into_stream`](Read::into_stream).
    /// It has no cursor; for a scan that can resume, use [`segment`](Read::segment).
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let orders: Vec<Order> = table.scan().parallel(8).await?;
    /// # Ok(()) }
    /// ```
    pub fn parallel(mut self, segment_count: u16) -> Self {
        if segment_count == 0 {
            self.call.error.get_or_insert(Error::new(
                ErrorKind::Expression,
                "the `segment_count` of `parallel` must be at least 1",
            ));
        }
        self.call.parallel_segment_count = Some(segment_count);
        self
    }
}

impl<B: ReadOperation, T, M> Read<B, T, M> {
    fn new(table: &Table, builder: B, entity: Entity, expressions: ExpressionsBuilder) -> Self {
        Read { call: ReadCall::new(table, builder, entity, expressions), item_type: PhantomData }
    }

    fn map_builder(mut self, configure: impl FnOnce(B) -> B) -> Self {
        self.call.options = self.call.options.map_builder(configure);
        self
    }

    sdk_options!(B, call.options);

    /// Keeps only the items for which `filter` is true. DynamoDB bills the others too.
    pub fn filter(mut self, filter: Condition<T>) -> Self {
        self.call.expressions = self.call.expressions.filter(filter);
        self
    }

    /// Reads only these attributes, the keys, the tag, and any attribute that the client filters on.
    ///
    /// The call fails before its request unless they cover every field of the type that is read.
    pub fn project(mut self, projection: impl Into<Projection<T>>) -> Self {
        self.call.expressions = self.call.expressions.projection(projection.into());
        self
    }

    /// Reads the same items as another type, such as a view of some of their fields, or `Item`.
    ///
    /// The call fails before its request if the view stores a field under other names than `T` does.
    pub fn read_as<U>(self) -> Read<B, U, M> {
        Read { call: self.call, item_type: PhantomData }
    }

    /// Reads only the primary key of each match. Every index stores it.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let keys = table.query(Order::partition("ada")).keys().await?;
    /// table.batch().delete_all(&keys).await?;
    /// # Ok(()) }
    /// ```
    pub fn keys(mut self) -> Read<B, Key<T>, M>
    where
        T: Dyno,
    {
        self.call.selection = Selection::Keys(get_schema::<T>());
        self.read_as()
    }

    /// Skips an item that is no variant of the enum `T`, which is otherwise unreadable.
    pub fn skip_unknown_entities(mut self) -> Self {
        self.call.skips_unknown_entities = true;
        self
    }

    /// Requests strongly consistent reads, which consume twice the read capacity. A global secondary
    /// index does not support them.
    pub fn consistent(self) -> Self {
        self.map_builder(|builder| builder.set_consistency(Some(true)))
    }

    /// Collects each item that cannot be read as `T` in [`Page::unreadable`], instead of failing.
    ///
    /// Awaiting the call then returns a [`Page`].
    pub fn lenient(mut self) -> Read<B, T, Lenient> {
        self.call.is_lenient = true;
        Read { call: self.call, item_type: PhantomData }
    }

    /// Starts after the cursor of an earlier page of the same query or scan, or at the start for `None`.
    ///
    /// A cursor from another query or scan fails the call with [`Error::CursorMismatch`](super::Error::CursorMismatch).
    pub fn after(mut self, cursor: impl Into<Option<Cursor>>) -> Self {
        self.call.start = cursor.into();
        self.call.is_start_unchecked = true;
        self
    }
}

impl<B: ReadOperation, T: DeserializeOwned + Send + 'static, M> Read<B, T, M> {
    /// Returns the next page that contains a match, or `None` at the end.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let mut scan = table.scan::<Order>();
    /// while let Some(page) = scan.next_page().await? {
    ///     println!("{} orders", page.items.len());
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`all`](Read::all). After an error, the next call requests the same page again.
    pub async fn next_page(&mut self) -> Result<Option<Page<T, B::Output>>> {
        let mut page = Page::default();
        while page.match_count() == 0 && !self.call.is_finished {
            self.call.fetch_page(&mut page, usize::MAX, usize::MAX).await?;
        }
        Ok((page.match_count() > 0).then_some(page))
    }

    /// Returns at most the next `count` matches, with the cursor directly after the last of them.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let first_page = table.query(Order::partition("ada")).up_to(20).await?;
    /// if let Some(cursor) = first_page.cursor {
    ///     let second_page = table.query(Order::partition("ada")).after(cursor).up_to(20).await?;
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](super::Error::Invalid) if `count` is zero, and otherwise the same as for
    /// [`all`](Read::all).
    pub async fn up_to(mut self, count: usize) -> Result<Page<T, B::Output>> {
        if count == 0 {
            return Err(Error::new(ErrorKind::Expression, "the `count` of `up_to` must be at least 1").into());
        }
        let mut page = Page::default();
        let mut growing_limit = count;
        while page.match_count() < count && !self.call.is_finished {
            let remaining_count = count - page.match_count();
            // A `Limit` of `remaining_count` makes DynamoDB's cursor exact, but needs many requests under a
            // selective filter. So the limit doubles, and `fetch_page` discards the excess matches. It then
            // builds the cursor from the last match, which requires that the item contains its keys.
            let limit =
                if self.call.options.builder.may_omit_keys() { remaining_count } else { growing_limit };
            self.call.fetch_page(&mut page, limit, remaining_count).await?;
            growing_limit = growing_limit.saturating_mul(2);
        }
        Ok(page)
    }

    /// Returns all remaining matches, with the SDK's output of each request.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let page = table.scan::<Order>().all().await?;
    /// println!("{} orders in {} requests", page.items.len(), page.outputs.len());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](super::Error::Invalid) if an expression or option is invalid,
    /// [`Error::Unreadable`](super::Error::Unreadable) if an item cannot be read as `T` and the call is not
    /// [`lenient`](Read::lenient), and [`Error::Sdk`](super::Error::Sdk) if a request fails.
    pub async fn all(self) -> Result<Page<T, B::Output>> {
        if self.call.parallel_segment_count.is_none() {
            return self.up_to(usize::MAX).await;
        }
        let mut page = Page::default();
        for segment_page in
            try_join_all(self.split_segments().map(|segment| segment.up_to(usize::MAX))).await?
        {
            page.append(segment_page, true)?;
        }
        Ok(page)
    }

    /// Returns the number of remaining matches, without deserializing them. DynamoDB bills every item read.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let order_count = table.query(Order::partition("ada")).count().await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`all`](Read::all), but an item is unreadable only if the filter cannot evaluate it.
    pub async fn count(self) -> Result<usize> {
        if self.call.parallel_segment_count.is_none() {
            return self.call.count_matches::<T>().await;
        }
        let counts =
            try_join_all(self.split_segments().map(|segment| segment.call.count_matches::<T>())).await?;
        Ok(counts.into_iter().sum())
    }

    /// Returns a stream of the remaining matches, which keeps one response for each segment in memory.
    ///
    /// The stream ends after an error, except that a [`lenient`](Read::lenient) one continues after
    /// [`Error::Unreadable`](super::Error::Unreadable).
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let mut orders = table.scan::<Order>().into_stream();
    /// while let Some(order) = orders.try_next().await? {
    ///     println!("{}", order.quantity);
    /// }
    /// # Ok(()) }
    /// ```
    pub fn into_stream(self) -> ItemStream<T> {
        let is_lenient = self.call.is_lenient;
        ItemStream::new(self.split_segments().map(|segment| segment.call), is_lenient)
    }

    /// Returns the call for each segment of a parallel scan, or else only this call.
    fn split_segments(self) -> impl Iterator<Item = Read<B, T>> {
        self.call.split_segments().into_iter().map(|call| Read { call, item_type: PhantomData })
    }
}

impl<B: ReadOperation, T: DeserializeOwned + Send + 'static> IntoFuture for Read<B, T> {
    type Output = Result<Vec<T>>;
    type IntoFuture = CallFuture<Vec<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(self.all().await?.items) })
    }
}

impl<B: ReadOperation, T: DeserializeOwned + Send + 'static> IntoFuture for Read<B, T, Lenient> {
    type Output = Result<Page<T, B::Output>>;
    type IntoFuture = CallFuture<Page<T, B::Output>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.all())
    }
}

impl<B: Clone, T, M> Clone for Read<B, T, M> {
    fn clone(&self) -> Self {
        Read { call: self.call.clone(), item_type: PhantomData }
    }
}

impl<B, T, M> fmt::Debug for Read<B, T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Read")
            .field("table", &self.call.table.name())
            .field("start", &self.call.start)
            .field("is_finished", &self.call.is_finished)
            .finish_non_exhaustive()
    }
}
