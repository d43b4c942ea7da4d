//! Counts the matches of a query or scan: in DynamoDB if that is exact, and otherwise on the client.

use std::borrow::Cow;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::error::Result;
use super::json_object::JsonObjectBuilder;
use super::page::Page;
use super::read::ReadOperation;
use super::read_call::{ReadCall, Selection, can_test_tag, read_next_key, render_members};
use crate::schema::entity::{Entity, Schema};
use crate::schema::probe::ReadTarget;

impl<B: ReadOperation> ReadCall<B> {
    /// Returns the members of a request with which DynamoDB counts exactly the entities of `schema`, if there is one.
    fn prepare_server_count(&self, schema: Schema) -> crate::Result<Option<JsonObjectBuilder>> {
        if self.expressions.needs_client_filter()
            || self.options.builder.has_hand_written_filter()
            || !schema.get_variants().is_empty()
        {
            return Ok(None);
        }
        let source = self.entity.has_identity().then_some(self.entity);
        let target = Entity::from_record(schema);
        let iter_entities = || source.iter().chain([&target]);
        let projected =
            self.index.and_then(|_| self.find_projected_attributes(iter_entities().copied().collect()));
        if iter_entities()
            .any(|entity| entity.has_computed_key() || !can_test_tag(entity, projected.as_ref()))
        {
            return Ok(None);
        }
        let mut expressions = Cow::Borrowed(&self.expressions);
        for entity in iter_entities().filter(|entity| entity.tag.is_some()) {
            expressions.to_mut().filter_entity(entity);
        }
        if !expressions.get_projection().is_empty() {
            expressions.to_mut().clear_projection();
        }
        Ok(Some(render_members(expressions, projected.as_ref())?.with_member("Select", br#""COUNT""#)))
    }

    /// Returns the number of remaining items that a read as `T` would match.
    pub async fn count_matches<T: DeserializeOwned + Send + 'static>(mut self) -> Result<usize> {
        let schema = match self.selection {
            Selection::Keys(schema) => schema,
            Selection::Items | Selection::FetchedItems => ReadTarget::of::<T>().get_schema(),
        };
        let mut match_count = 0;
        while !self.is_finished {
            if let Selection::FetchedItems = self.selection {
                let mut page = Page::<T, _>::default();
                // This future and the one below are boxed, so that the future of a server-side count stays small.
                Box::pin(self.fetch_page(&mut page, usize::MAX, usize::MAX)).await?;
                match_count += page.match_count();
                continue;
            }
            self.check_options()?;
            let next_key = if let Some(members) = self.prepare_server_count(schema)? {
                let received = self.send_from_position(members, usize::MAX, read_next_key).await?;
                match_count += B::get_match_count(&received.output);
                received.content
            } else {
                let (members, reader) = self.prepare_keys::<IgnoredAny>(schema)?;
                let response =
                    Box::pin(self.send_request::<IgnoredAny>(members, reader, (usize::MAX, usize::MAX)))
                        .await?;
                let mut page = Page::default();
                page.append(response.page, self.is_lenient)?;
                match_count += page.items.len();
                response.next_key
            };
            self.advance(next_key);
        }
        Ok(match_count)
    }
}
