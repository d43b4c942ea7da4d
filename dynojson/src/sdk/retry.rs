//! Decides whether a failed attempt may have been applied, and whether the SDK may repeat it.

use std::error::Error;
use std::io;

use aws_sdk_dynamodb::config::ConfigBag;
use aws_sdk_dynamodb::config::interceptors::FinalizerInterceptorContextRef;
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::error::BoxError;

/// Whether the SDK may retry after an attempt that may have been applied.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RetryPolicy {
    /// The SDK's own rules, because repeating the request is harmless.
    #[default]
    Always,
    /// No further attempt. The SDK still retries after throttling or a failure to connect.
    UnlessAmbiguous,
}

/// The state of the attempts of one call.
#[derive(Default)]
pub struct Attempts {
    pub policy: RetryPolicy,
    /// The number of requests that have been sent.
    pub count: u32,
    /// Whether a request has been passed to the HTTP client and its attempt has not ended.
    is_in_flight: bool,
    has_ambiguous_attempt: bool,
}

impl Attempts {
    pub fn new(policy: RetryPolicy) -> Attempts {
        Attempts { policy, ..Attempts::default() }
    }

    /// Whether DynamoDB may have applied a request for which no success was reported.
    pub fn is_ambiguous(&self) -> bool {
        self.is_in_flight || self.has_ambiguous_attempt
    }

    /// Records that a request is about to be sent. Fails if a retry strategy has ignored the policy.
    pub fn start(&mut self) -> Result<(), BoxError> {
        if self.is_ambiguous() && self.policy == RetryPolicy::UnlessAmbiguous {
            return Err("an earlier attempt may have been applied, so the write is not repeated".into());
        }
        self.is_in_flight = true;
        self.count += 1;
        Ok(())
    }

    /// Records the end of an attempt, and forbids further ones if the policy requires that.
    pub fn finish(&mut self, context: &FinalizerInterceptorContextRef<'_>, config: &mut ConfigBag) {
        if !std::mem::take(&mut self.is_in_flight) || was_not_applied(context) {
            return;
        }
        self.has_ambiguous_attempt = true;
        let has_failed = !matches!(context.output_or_error(), Some(Ok(_)));
        if has_failed && self.policy == RetryPolicy::UnlessAmbiguous {
            let retry_config = config.load::<RetryConfig>().cloned().unwrap_or_else(RetryConfig::standard);
            config.interceptor_state().store_put(retry_config.with_max_attempts(1));
        }
    }
}

/// Whether DynamoDB rejected the request, or certainly never received it.
fn was_not_applied(context: &FinalizerInterceptorContextRef<'_>) -> bool {
    const REQUEST_TIMEOUT: u16 = 408;

    if let Some(response) = context.response() {
        return response.status().is_client_error() && response.status().as_u16() != REQUEST_TIMEOUT;
    }
    let connector_error = context.output_or_error().and_then(|result| result.err()?.as_connector_error());
    let first_cause = connector_error.map(|error| error as &(dyn Error + 'static));
    std::iter::successors(first_cause, |&cause| cause.source()).any(is_connect_error)
}

fn is_connect_error(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.kind() == io::ErrorKind::ConnectionRefused,
        // The SDK does not export hyper's error type. This text covers DNS, TLS and connect timeouts.
        None => error.to_string() == "client error (Connect)",
    }
}
