//! Sends the requests of a batch concurrently, and retries what DynamoDB leaves unprocessed.

use std::collections::{HashSet, VecDeque};

use aws_sdk_dynamodb::config::Sleep;
use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use futures_util::stream::{FuturesUnordered, StreamExt};

use super::Backoff;
use crate::sdk::error::{Result, ServiceError};
use crate::sdk::json_object::JsonObjectBuilder;
use crate::sdk::transport::{Failure, Operation, Options};
use crate::{Document, ErrorKind};

/// The limits on how fast a batch sends its requests.
#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    pub backoff: Backoff,
    /// The maximum number of requests in flight.
    pub concurrency: usize,
}

impl Default for Pacing {
    fn default() -> Self {
        Pacing { backoff: Backoff::default(), concurrency: 16 }
    }
}

/// The JSON of each write or key of one request.
pub type Elements = Vec<Vec<u8>>;

/// One request, or what remains of it.
pub struct Request {
    /// Its zero-based position in the batch.
    position: usize,
    elements: Elements,
    /// A request starts only after each earlier one that has one of these hashes has completed.
    key_hashes: Vec<u64>,
    retry_count: u32,
    delay: Option<Sleep>,
}

impl Request {
    pub fn new(position: usize, elements: Elements, key_hashes: Vec<u64>) -> Request {
        Request { position, elements, key_hashes, retry_count: 0, delay: None }
    }
}

/// The part of a batch that was not confirmed, in its original order.
pub struct Remainder {
    pub elements: Elements,
    /// The error of the first request that failed, or `None` if elements stayed unprocessed.
    pub cause: Option<ServiceError>,
}

/// The number of requests that may be in flight: additive increase, and multiplicative decrease.
struct Window {
    size: usize,
    max_size: usize,
    /// The number of unthrottled responses since `size` changed.
    success_count: usize,
    /// Increases with each decrease, so that the requests that were in flight together cause only one.
    generation: usize,
}

impl Window {
    fn record_response(&mut self, generation: usize, is_throttled: bool) {
        if is_throttled && generation == self.generation {
            *self =
                Window { size: self.size.div_ceil(2), success_count: 0, generation: generation + 1, ..*self };
        } else if !is_throttled {
            self.success_count += 1;
            if self.success_count >= self.size {
                self.size = self.size.saturating_add(1).min(self.max_size);
                self.success_count = 0;
            }
        }
    }
}

fn is_throttling_error(error: &ServiceError) -> bool {
    matches!(
        error.code(),
        Some("ProvisionedThroughputExceededException" | "ThrottlingException" | "RequestLimitExceeded")
    )
}

/// Sends `unsent`, and passes the content and output of each response to `accept`. Returns what remains if a
/// request fails or exhausts its retries.
///
/// `read_member` parses a response into its content and the elements that are unprocessed.
pub async fn dispatch_requests<B, C, F>(
    options: &Options<B>,
    pacing: Pacing,
    mut unsent: VecDeque<Request>,
    build_members: impl Fn(&Elements) -> JsonObjectBuilder,
    read_member: F,
    mut accept: impl FnMut(C, B::Output),
) -> Result<Option<Remainder>>
where
    B: Operation,
    C: Default + Send + 'static,
    F: Fn(&mut (C, Elements), &str, &mut Document<'_>) -> crate::Result<bool> + Clone + Send + Sync + 'static,
{
    if pacing.concurrency == 0 {
        return Err(crate::Error::new(
            ErrorKind::Expression,
            "the `concurrency` of a batch must be at least 1",
        )
        .into());
    }
    let mut window =
        Window { size: pacing.concurrency, max_size: pacing.concurrency, success_count: 0, generation: 0 };
    let mut in_flight = FuturesUnordered::new();
    let mut retries = VecDeque::new();
    // The keys of the requests that have started and not completed.
    let mut busy_keys = HashSet::<u64, foldhash::fast::RandomState>::default();
    // It is `Some` after a failure, and no request starts then.
    let mut stop_cause = None;
    loop {
        while stop_cause.is_none() && in_flight.len() < window.size {
            let is_ready =
                |request: &mut Request| request.key_hashes.iter().all(|hash| !busy_keys.contains(hash));
            let Some(mut request) = retries.pop_front().or_else(|| unsent.pop_front_if(is_ready)) else {
                break;
            };
            if !unsent.is_empty() {
                busy_keys.extend(&request.key_hashes);
            }
            let (options, read_member) = (options.clone(), read_member.clone());
            let (members, generation) = (build_members(&request.elements), window.generation);
            in_flight.push(async move {
                if let Some(delay) = request.delay.take() {
                    delay.await;
                }
                (request, generation, options.send_with_report(members, read_member).await)
            });
        }
        let Some((mut request, generation, (result, report))) = in_flight.next().await else { break };
        let cause = match result {
            Ok(received) => {
                let (content, unprocessed) = received.content;
                accept(content, received.output);
                if unprocessed.is_empty() {
                    window.record_response(generation, report.attempt_count > 1);
                    if !busy_keys.is_empty() {
                        request.key_hashes.iter().for_each(|hash| _ = busy_keys.remove(hash));
                    }
                    continue;
                }
                // A response can be partial without throttling, so only a lack of progress counts as a retry.
                if unprocessed.len() < request.elements.len() {
                    request.retry_count = 0;
                }
                request.elements = unprocessed;
                None
            }
            Err(Failure::Invalid(error)) => return Err(error.into()),
            Err(Failure::Definite(cause) | Failure::Ambiguous(cause)) => Some(*cause),
        };
        window.record_response(generation, true);
        let is_retryable = cause.as_ref().is_none_or(is_throttling_error);
        request.delay =
            pacing.backoff.create_delay(request.retry_count, report.sleep).filter(|_| is_retryable);
        request.retry_count = request.retry_count.saturating_add(1);
        if request.delay.is_none() {
            stop_cause.get_or_insert(cause);
        }
        retries.push_front(request);
    }
    Ok(stop_cause.map(|cause| {
        retries.make_contiguous().sort_by_key(|request| request.position);
        Remainder {
            elements: retries.into_iter().chain(unsent).flat_map(|request| request.elements).collect(),
            cause,
        }
    }))
}
