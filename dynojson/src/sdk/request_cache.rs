//! Caches the requests that the SDK serializes for one table.
//!
//! The SDK's input contains only the table's name and the options of a call, so few distinct inputs occur.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, PoisonError, RwLock};

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::http::HttpRequest;

/// Bounds the memory and the linear search, because a limit or a segment can differ in each call.
const MAX_ENTRY_COUNT: usize = 16;

/// The unsigned request for each recently serialized input, before dynojson adds its members.
pub struct RequestCache {
    /// The oldest entry is first.
    entries: RwLock<VecDeque<(Box<dyn Any + Send + Sync>, HttpRequest)>>,
}

impl RequestCache {
    /// Creates a cache, unless a custom protocol or an interceptor of `client` can make the request depend on
    /// more than the input.
    pub fn for_client(client: &Client) -> Option<Arc<RequestCache>> {
        let config = client.config();
        let is_cacheable = config.protocol().is_none() && config.interceptors().next().is_none();
        is_cacheable.then(|| Arc::new(RequestCache { entries: RwLock::default() }))
    }

    /// Returns a copy of the request for `input`, if it is cached.
    pub fn find_request<I: Any + PartialEq>(&self, input: &I) -> Option<HttpRequest> {
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner);
        entries.iter().find(|(cached_input, _)| cached_input.downcast_ref() == Some(input))?.1.try_clone()
    }

    /// Caches a copy of `request`, which the SDK has serialized from `input`.
    pub fn insert_request(&self, input: Box<dyn Any + Send + Sync>, request: &HttpRequest) {
        let Some(request) = request.try_clone() else { return };
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == MAX_ENTRY_COUNT {
            entries.pop_front();
        }
        entries.push_back((input, request));
    }
}
