//! The response that reports a partial batch failure.

use serde::Serialize;

/// A handler's response to Lambda or Pipes, which lists the records to retry. The default lists none.
///
/// Lambda uses it only if the event source mapping enables `ReportBatchItemFailures`. It then retries
/// from the lowest listed sequence number, so a handler should stop at its first failure.
///
/// ```
/// let mut response = dynojson::envelope::BatchResponse::default();
/// response.fail(Some("222"));
/// assert_eq!(serde_json::to_string(&response)?, r#"{"batchItemFailures":[{"itemIdentifier":"222"}]}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchResponse {
    batch_item_failures: Vec<BatchItemFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
struct BatchItemFailure {
    item_identifier: Option<String>,
}

impl BatchResponse {
    /// Sets the state that a tumbling window passes to its next invocation.
    ///
    /// Lambda treats a window's response without a state as a failed invocation. The previous state is the
    /// member `state` of [`Event::context`](super::event::Event::context).
    ///
    /// ```
    /// let mut response = dynojson::envelope::BatchResponse::default();
    /// response.set_state(serde_json::json!({ "orders": 3 }));
    /// assert_eq!(serde_json::to_string(&response)?, r#"{"batchItemFailures":[],"state":{"orders":3}}"#);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn set_state(&mut self, state: impl Into<serde_json::Value>) {
        self.state = Some(state.into());
    }

    /// Reports that the record with this [`batch_id`](super::change::Change::batch_id) failed. With `None`,
    /// Lambda retries the whole batch.
    pub fn fail(&mut self, batch_id: Option<&str>) {
        self.batch_item_failures.push(BatchItemFailure { item_identifier: batch_id.map(str::to_owned) });
    }
}
