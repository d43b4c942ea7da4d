//! Exponential backoff with jitter, for the part of a batch that DynamoDB leaves unprocessed.

use std::time::Duration;

use aws_sdk_dynamodb::config::{AsyncSleep, SharedAsyncSleep, Sleep};

/// The retry policy for the writes or keys that DynamoDB returns as unprocessed.
///
/// It also applies to a request that is still throttled after the SDK's own retries, and to no other
/// failure. Each delay is a random duration between half of its maximum and its maximum.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// The maximum number of retries for the contents of one request. The default is 10. The count
    /// restarts whenever DynamoDB processes part of the contents.
    pub retries: u32,
    /// The maximum delay before the first retry. It doubles with each retry. The default is 50 ms.
    pub first: Duration,
    /// The maximum delay before any retry. The default is 5 s.
    pub longest: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Backoff { retries: 10, first: Duration::from_millis(50), longest: Duration::from_secs(5) }
    }
}

impl Backoff {
    /// Returns the delay before the retry that follows `retry_count` earlier ones.
    ///
    /// Returns `None` if the retries are exhausted or the client has no `timer`.
    pub(super) fn create_delay(&self, retry_count: u32, timer: Option<SharedAsyncSleep>) -> Option<Sleep> {
        let timer = timer.filter(|_| retry_count < self.retries)?;
        let max_delay = self.first.saturating_mul(2_u32.saturating_pow(retry_count)).min(self.longest);
        let min_delay = max_delay / 2;
        Some(timer.sleep(min_delay + min_delay.mul_f64(fastrand::f64())))
    }
}
