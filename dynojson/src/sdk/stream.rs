//! The matches of a query or scan as a stream.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use serde::de::DeserializeOwned;

use super::error::{Error, Result};
use super::page::Page;
use super::read::ReadOperation;
use super::read_call::ReadCall;

/// A stream of matches, from [`Read::into_stream`](super::Read::into_stream). It implements the `Stream` trait
/// of the futures crate, and requests a page only when the previous one is consumed.
#[must_use = "a stream does nothing until it is polled"]
pub struct ItemStream<T> {
    /// `None` after the end, or after an error that ends the stream.
    results: Option<BoxStream<'static, Result<T>>>,
    is_lenient: bool,
}

impl<T: DeserializeOwned + Send + 'static> ItemStream<T> {
    pub(super) fn new<B: ReadOperation>(
        segments: impl Iterator<Item = ReadCall<B>>,
        is_lenient: bool,
    ) -> Self {
        let read_segment = |call| stream::unfold(call, read_next_page).flat_map(stream::iter).boxed();
        ItemStream { results: Some(stream::select_all(segments.map(read_segment)).boxed()), is_lenient }
    }
}

async fn read_next_page<B: ReadOperation, T: DeserializeOwned + Send + 'static>(
    mut call: ReadCall<B>,
) -> Option<(Vec<Result<T>>, ReadCall<B>)> {
    if call.is_finished {
        return None;
    }
    let mut page = Page::default();
    let failure = call.fetch_page(&mut page, usize::MAX, usize::MAX).await.err();
    let errors = page.unreadable.into_iter().map(Error::from).chain(failure);
    Some((page.items.into_iter().map(Ok).chain(errors.map(Err)).collect(), call))
}

impl<T> ItemStream<T> {
    /// Returns the next match, or `None` at the end. It needs no import of a trait.
    ///
    /// # Errors
    ///
    /// The same as for [`Read::all`](super::Read::all).
    pub async fn try_next(&mut self) -> Result<Option<T>> {
        self.next().await.transpose()
    }
}

impl<T> Stream for ItemStream<T> {
    type Item = Result<T>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        let Some(results) = &mut self.results else { return Poll::Ready(None) };
        let next = ready!(results.poll_next_unpin(context));
        match &next {
            Some(Ok(_)) => {}
            Some(Err(Error::Unreadable(_))) if self.is_lenient => {}
            Some(Err(_)) | None => self.results = None,
        }
        Poll::Ready(next)
    }
}

impl<T> fmt::Debug for ItemStream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ItemStream").field("is_finished", &self.results.is_none()).finish_non_exhaustive()
    }
}
