//! The result of a query, a scan or a batch of reads.

use serde::de::DeserializeOwned;

use super::cursor::Cursor;
use super::error::{Result, UnreadableItem};
use super::reader::{ItemReader, Outcome};
use crate::Document;

/// The items of a query, a scan or a batch of reads. `O` is the SDK's output for that operation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page<T, O> {
    /// The items, in the order of the query or scan, or of the keys of a batch.
    pub items: Vec<T>,
    /// The items that cannot be read as `T`. It is empty unless the call was `lenient`.
    pub unreadable: Vec<UnreadableItem>,
    /// The number of items of other entities that a query or scan skipped.
    pub other_entity_count: usize,
    /// The position to resume from, or `None` at the end. The page after a cursor may be empty.
    pub cursor: Option<Cursor>,
    /// The SDK's output of each request, without its items: counts, consumed capacity and request IDs.
    pub outputs: Vec<O>,
}

impl<T, O> Default for Page<T, O> {
    fn default() -> Self {
        Page {
            items: Vec::new(),
            unreadable: Vec::new(),
            other_entity_count: 0,
            cursor: None,
            outputs: Vec::new(),
        }
    }
}

impl<T: DeserializeOwned, O> Page<T, O> {
    /// Returns the number of items that matched the request, whether readable or not.
    pub(super) fn match_count(&self) -> usize {
        self.items.len() + self.unreadable.len()
    }

    /// Reads the next item of a response, and returns its text.
    #[inline]
    pub(super) fn read_item<'a>(
        &mut self,
        reader: &ItemReader,
        json: &mut Document<'a>,
    ) -> crate::Result<&'a str> {
        let (result, text) = json.attempt(Document::item)?;
        self.push_outcome(reader.classify(text, result));
        Ok(text)
    }

    #[inline]
    pub(super) fn push_outcome(&mut self, outcome: Outcome<T>) {
        match outcome {
            Outcome::Match(item) => self.items.push(item),
            Outcome::Unreadable(item) => self.unreadable.push(item),
            Outcome::OtherEntity => self.other_entity_count += 1,
            Outcome::Filtered => {}
        }
    }

    /// Appends the items and outputs of `next`. Fails on an unreadable item unless `is_lenient` is set.
    pub(super) fn append(&mut self, mut next: Page<T, O>, is_lenient: bool) -> Result<()> {
        if !is_lenient && !next.unreadable.is_empty() {
            return Err(next.unreadable.swap_remove(0).into());
        }
        if self.items.is_empty() {
            self.items = next.items;
        } else {
            self.items.append(&mut next.items);
        }
        self.unreadable.append(&mut next.unreadable);
        self.other_entity_count += next.other_entity_count;
        self.outputs.append(&mut next.outputs);
        Ok(())
    }
}

/// The mode of a call that fails on an unreadable item. Awaiting the call returns a `Vec`.
#[derive(Debug)]
pub enum Strict {}

/// The mode of a call after `lenient`. Awaiting the call returns a [`Page`], with its unreadable items.
#[derive(Debug)]
pub enum Lenient {}
