//! Builds and sends the requests of a query or scan.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::batch::KeyBatch;
use super::cursor::Cursor;
use super::error::{Error, Result};
use super::json_object::JsonObjectBuilder;
use super::page::Page;
use super::read::ReadOperation;
use super::reader::ItemReader;
use super::table::{Table, select_attributes};
use super::transport::{Options, Received};
use crate::expr::{ClientFilter, ExpressionsBuilder, OrderCheck, ProjectedAttributes};
use crate::schema::entity::{Entity, Schema};
use crate::schema::index::Index;
use crate::{Document, ErrorKind, Item};

/// What a read returns for each match.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    /// The attributes that the table or the index stores.
    Items,
    /// The primary key, if the item is an entity of this schema.
    Keys(Schema),
    /// The item that the table stores under the primary key.
    FetchedItems,
}

/// The state of a [`Read`](super::Read) that does not depend on the item type.
#[derive(Clone)]
pub(super) struct ReadCall<B> {
    pub table: Table,
    pub options: Options<B>,
    pub expressions: ExpressionsBuilder,
    /// The entity that the key condition, or the scan's type, selects.
    pub entity: Entity,
    /// The index that a query reads, and the entity that declares it.
    pub index: Option<(&'static Index, Entity)>,
    pub selection: Selection,
    /// The check that `descending` makes on a query's sort key.
    pub order_check: Option<OrderCheck>,
    /// The first invalid option.
    pub error: Option<crate::Error>,
    pub is_lenient: bool,
    pub skips_unknown_entities: bool,
    pub parallel_segment_count: Option<u16>,
    pub start: Option<Cursor>,
    /// Whether `start` is from the caller, and not from the previous response.
    pub is_start_unchecked: bool,
    pub is_finished: bool,
}

impl<B: ReadOperation> ReadCall<B> {
    pub fn new(table: &Table, builder: B, entity: Entity, expressions: ExpressionsBuilder) -> Self {
        ReadCall {
            table: table.clone(),
            options: table.create_options(builder),
            expressions,
            entity,
            index: None,
            selection: Selection::Items,
            order_check: None,
            error: None,
            is_lenient: false,
            skips_unknown_entities: false,
            parallel_segment_count: None,
            start: None,
            is_start_unchecked: false,
            is_finished: false,
        }
    }

    /// Returns the call for each segment of a parallel scan. Any other call, or an invalid one, is not split.
    pub fn split_segments(self) -> Vec<Self> {
        let is_whole_table = || self.options.builder.describe_scope().starts_with("s0/1:");
        match self.parallel_segment_count {
            Some(segment_count) if self.error.is_none() && self.start.is_none() && is_whole_table() => (0
                ..segment_count)
                .map(|segment| {
                    let options = self
                        .options
                        .clone()
                        .map_builder(|builder| builder.with_segment(segment, segment_count));
                    ReadCall { options, parallel_segment_count: None, ..self.clone() }
                })
                .collect(),
            _ => vec![self],
        }
    }

    /// Fails if an option or the caller's cursor is invalid.
    pub fn check_options(&self) -> Result<()> {
        let reject = |message| Err(crate::Error::new(ErrorKind::Expression, message).into());
        self.error.clone().map_or(self.expressions.check(), Err)?;
        if self.parallel_segment_count.is_some() {
            return reject(
                "a `parallel` scan has no single position, so it excludes `after`, `up_to`, `next_page` and `segment`; remove one of them",
            );
        }
        let is_global = self.index.is_some_and(|(index, _)| !index.is_local);
        if is_global
            && self.options.builder.is_consistent()
            && !matches!(self.selection, Selection::FetchedItems)
        {
            return reject(
                "a global index has no strongly consistent reads; remove `consistent`, or add `fetch_items`",
            );
        }
        match &self.start {
            Some(cursor) if self.is_start_unchecked && !self.accepts_cursor(cursor) => {
                Err(Error::CursorMismatch)
            }
            _ => Ok(()),
        }
    }

    fn accepts_cursor(&self, Cursor { key, scope }: &Cursor) -> bool {
        let key_names = self.list_declared_key_names();
        let has_unknown_index_key = self.index.is_none() && self.options.builder.reads_index();
        (scope.is_empty() || *scope == self.options.builder.describe_scope())
            && key_names.iter().all(|name| key.contains_key(name))
            && (has_unknown_index_key || key.len() == key_names.len())
            && self.table.check_key(&self.table.extract_key(key)).is_ok()
            && self.expressions.is_in_key_range(key)
    }

    /// Returns the names of the table's key attributes and of the declared index's, without duplicates.
    fn list_declared_key_names(&self) -> Vec<String> {
        let mut names = self.table.key_names().to_vec();
        for key in self.index.iter().flat_map(|(index, _)| index.iter_key_attributes()) {
            if names.iter().all(|name| name != key.name) {
                names.push(key.name.to_owned());
            }
        }
        names
    }

    /// Returns the names in a cursor. Those of an index that no type declares are known only from a cursor.
    fn list_key_names(&self) -> Vec<String> {
        self.start
            .as_ref()
            .map_or_else(|| self.list_declared_key_names(), |start| start.key.keys().cloned().collect())
    }

    /// Returns the attributes that the index stores, unless it stores all of them.
    pub fn find_projected_attributes(&self, mut entities: Vec<Entity>) -> Option<ProjectedAttributes> {
        let (index, owner) = self.index?;
        entities.push(owner);
        ProjectedAttributes::resolve(index, &entities, self.table.key_names())
    }

    /// Returns the members of a request, and the reader of its items as `T`.
    fn prepare_items<T: DeserializeOwned>(&self) -> crate::Result<(JsonObjectBuilder, ItemReader)> {
        let reader = ItemReader::new::<T>(&self.table, &self.entity)?;
        let projected = self.index.and_then(|_| self.find_projected_attributes(reader.list_entities()));
        let mut expressions = Cow::Borrowed(&self.expressions);
        let builder = &self.options.builder;
        if builder.may_omit_keys() {
            // A hand-written projection may omit the attributes that the client would test.
            let entity = reader.get_entity();
            if !builder.has_hand_written_filter() && can_test_tag(&entity, projected.as_ref()) {
                expressions.to_mut().filter_entity(&entity);
            }
            expressions.check_server_side()?;
            let reader = reader.for_query_or_scan(ClientFilter::default(), self.skips_unknown_entities);
            return Ok((render_members(expressions, projected.as_ref())?, reader));
        }
        if let Some(projected) = &projected
            && expressions.get_projection().is_empty()
        {
            projected.check_coverage(reader.get_target())?;
        }
        let reader =
            reader.for_query_or_scan(expressions.create_client_filter(), self.skips_unknown_entities);
        if !expressions.get_projection().is_empty() {
            let key_names = self.list_key_names();
            expressions = Cow::Owned(reader.complete_projection(
                expressions.into_owned(),
                &key_names,
                projected.as_ref(),
            )?);
        }
        Ok((render_members(expressions, projected.as_ref())?, reader))
    }

    /// Like `prepare_items`, but requests only what identifies an item as an entity of `schema`.
    pub fn prepare_keys<T: DeserializeOwned>(
        &self,
        schema: Schema,
    ) -> crate::Result<(JsonObjectBuilder, ItemReader)> {
        let reader = ItemReader::new::<T>(&self.table, &self.entity)?.with_identity(schema);
        let entities = reader.list_entities();
        let projected = self.find_projected_attributes(entities.clone());
        let mut expressions = self.expressions.clone();
        expressions.clear_projection();
        if let (Selection::FetchedItems, Some(projected)) = (self.selection, &projected) {
            expressions = expressions.retain_index_filters(projected);
        }
        let reader = reader.for_query_or_scan(expressions.create_client_filter(), true);
        // The parts of the key identify an item that has no tag, and whose key does not match its template.
        let part_names = entities.iter().flat_map(|entity| entity.keys.iter_primary_part_names());
        let part_names =
            part_names.filter(|name| projected.as_ref().is_none_or(|projected| projected.contains(name)));
        let key_names = self.list_key_names();
        let names = key_names.iter().map(String::as_str).chain(part_names.map(|name| -> &str { name }));
        let expressions = expressions.extend_projection(names, &ClientFilter::default());
        let expressions = reader.complete_projection(expressions, &[], projected.as_ref())?;
        Ok((render_members(Cow::Owned(expressions), projected.as_ref())?, reader))
    }

    /// Sends one request from the current position, which evaluates at most `limit` items.
    pub async fn send_from_position<C: Default + Send + 'static>(
        &self,
        mut members: JsonObjectBuilder,
        limit: usize,
        read_member: impl Fn(&mut C, &str, &mut Document<'_>) -> crate::Result<bool> + Send + Sync + 'static,
    ) -> Result<Received<C, B::Output>> {
        if let Some(start) = &self.start {
            members.push("ExclusiveStartKey", crate::to_vec(&start.key)?);
        }
        let mut options = self.options.clone();
        if limit < usize::MAX {
            options = options.map_builder(|builder| builder.cap_limit(limit));
        }
        if matches!(self.selection, Selection::FetchedItems)
            && self.index.is_none_or(|(index, _)| !index.is_local)
        {
            options = options.map_builder(|builder| builder.set_consistency(None));
        }
        Ok(options.send(members, read_member).await?)
    }

    /// Sends one request that evaluates at most `limit` items, and reads at most `max_match_count` matches.
    pub async fn send_request<T: DeserializeOwned + Send + 'static>(
        &self,
        members: JsonObjectBuilder,
        reader: ItemReader,
        (limit, max_match_count): (usize, usize),
    ) -> Result<Response<T, B::Output>> {
        let read_member =
            move |response: &mut Response<T, B::Output>, name: &str, json: &mut Document<'_>| {
                if name != "Items" {
                    return read_next_key(&mut response.next_key, name, json);
                }
                json.elements(|json| response.read_item(&reader, json, max_match_count))?;
                Ok(true)
            };
        let received = self.send_from_position(members, limit, read_member).await?;
        let mut response = received.content;
        response.page.outputs.push(received.output);
        if response.is_truncated {
            response.next_key =
                select_attributes(&crate::from_str(&response.last_match_json)?, &self.list_key_names());
        }
        Ok(response)
    }

    /// Reads the keys of one page of an index, and then their items from the table.
    async fn fetch_table_items<T: DeserializeOwned + Send + 'static>(
        &self,
        limit: usize,
        max_match_count: usize,
    ) -> Result<Response<T, B::Output>> {
        let item_reader = ItemReader::new::<T>(&self.table, &self.entity)?
            .for_query_or_scan(self.expressions.create_complete_filter(), self.skips_unknown_entities);
        let projection = self.expressions.clone().take_projection();
        let projection = item_reader.complete_projection(projection, self.table.key_names(), None)?;
        // An invalid projection must fail before the first request.
        JsonObjectBuilder::from_expressions(&projection)?;

        let (members, key_reader) = self.prepare_keys::<Item>(Schema::UNKNOWN)?;
        let Response { page: keys, mut next_key, .. } =
            self.send_request::<Item>(members, key_reader, (limit, usize::MAX)).await?;

        let primary_keys: Vec<_> = keys.items.iter().map(|key| self.table.extract_key(key)).collect();
        let mut batch = KeyBatch::new(&self.table, &primary_keys);
        batch.options.overrides.clone_from(&self.options.overrides);
        batch.is_consistent = self.options.builder.is_consistent();
        let (outcomes, _) = batch.send::<T>(item_reader, &projection).await?;

        let Page { unreadable, other_entity_count, outputs, .. } = keys;
        let mut page = Page { unreadable, other_entity_count, outputs, ..Page::default() };
        for (position, outcome) in outcomes {
            page.push_outcome(outcome);
            if page.match_count() >= max_match_count && position < keys.items.len() - 1 {
                next_key = select_attributes(&keys.items[position], &self.list_key_names());
                break;
            }
        }
        Ok(Response { page, next_key, ..Response::default() })
    }

    /// Moves the position to `next_key`, which is empty after the last page.
    pub fn advance(&mut self, next_key: Item) {
        self.is_finished = next_key.is_empty();
        self.start = (!self.is_finished)
            .then(|| Cursor { key: next_key, scope: self.options.builder.describe_scope() });
        self.is_start_unchecked = false;
    }

    /// Reads one page that evaluates at most `limit` items, and adds at most `max_match_count` matches to `page`.
    pub async fn fetch_page<T: DeserializeOwned + Send + 'static>(
        &mut self,
        page: &mut Page<T, B::Output>,
        limit: usize,
        max_match_count: usize,
    ) -> Result<()> {
        self.check_options()?;
        let prepared = match self.selection {
            Selection::Items => Some(self.prepare_items::<T>()?),
            Selection::Keys(schema) => Some(self.prepare_keys::<T>(schema)?),
            Selection::FetchedItems => None,
        };
        let response = match prepared {
            Some((members, reader)) => self.send_request(members, reader, (limit, max_match_count)).await?,
            // Boxed, so that the futures of other reads stay small.
            None => Box::pin(self.fetch_table_items(limit, max_match_count)).await?,
        };
        page.append(response.page, self.is_lenient)?;
        self.advance(response.next_key);
        page.cursor.clone_from(&self.start);
        Ok(())
    }
}

/// Returns the members for `expressions`, which name only the `projected` attributes if an index omits others.
pub(super) fn render_members(
    expressions: Cow<'_, ExpressionsBuilder>,
    projected: Option<&ProjectedAttributes>,
) -> crate::Result<JsonObjectBuilder> {
    match projected {
        Some(projected) => {
            JsonObjectBuilder::from_expressions(&expressions.into_owned().restrict_to_index(projected)?)
        }
        None => JsonObjectBuilder::from_expressions(&expressions),
    }
}

/// Reads the response member `name` if it is the key at which the next page starts, and returns whether it is.
pub(super) fn read_next_key(next_key: &mut Item, name: &str, json: &mut Document<'_>) -> crate::Result<bool> {
    if name != "LastEvaluatedKey" {
        return Ok(false);
    }
    *next_key = json.item()?;
    Ok(true)
}

/// Whether a filter may name the tag of `entity`, if it has one.
pub(super) fn can_test_tag(entity: &Entity, projected: Option<&ProjectedAttributes>) -> bool {
    entity.tag.zip(projected).is_none_or(|(tag, projected)| projected.contains(tag.name))
}

pub(super) struct Response<T, O> {
    pub page: Page<T, O>,
    /// The key after which the next request starts. It is empty after the last page.
    pub next_key: Item,
    /// The JSON of the last match that fits in `max_match_count`.
    last_match_json: String,
    /// Whether items after that match were discarded.
    is_truncated: bool,
}

impl<T, O> Default for Response<T, O> {
    fn default() -> Self {
        Response {
            page: Page::default(),
            next_key: Item::new(),
            last_match_json: String::new(),
            is_truncated: false,
        }
    }
}

impl<T: DeserializeOwned, O> Response<T, O> {
    #[inline]
    fn read_item(
        &mut self,
        reader: &ItemReader,
        json: &mut Document<'_>,
        max_match_count: usize,
    ) -> crate::Result<()> {
        match max_match_count - self.page.match_count() {
            0 => {
                json.skip()?;
                self.is_truncated = true;
            }
            1 => self.last_match_json = self.page.read_item(reader, json)?.to_owned(),
            _ => {
                self.page.read_item(reader, json)?;
            }
        }
        Ok(())
    }
}
