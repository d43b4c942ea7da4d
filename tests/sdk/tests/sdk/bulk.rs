//! Streams, counts and concurrent batches, against a mock server.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use aws_sdk_dynamodb::config::interceptors::{
    BeforeSerializationInterceptorContextRef, FinalizerInterceptorContextRef,
};
use aws_sdk_dynamodb::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_dynamodb::error::BoxError;
use aws_sdk_dynamodb::{Client, Config};
use dynojson::sdk::{Backoff, Error, Table};
use dynojson::{Dyno, Item};
use dynojson_sdk_tests::{MockResponse, MockServer};
use serde_json::{Value, json};

const SHORT_BACKOFF: Backoff =
    Backoff { retries: 10, first: Duration::from_millis(1), longest: Duration::from_millis(2) };

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "row"))]
struct Row {
    #[dyno(partition_key)]
    id: usize,
}

fn open_table(client: &Client) -> Table {
    Table::new(client, "rows", "id")
}

fn create_row_json(id: usize) -> Value {
    json!({ "id": { "N": id.to_string() } })
}

#[tokio::test]
async fn a_stream_requests_a_page_only_when_it_needs_one() {
    let server = MockServer::start(|index, _| match index {
        0 | 1 => MockResponse::Ok(json!({
            "Items": [create_row_json(2 * index), create_row_json(2 * index + 1)],
            "LastEvaluatedKey": create_row_json(2 * index + 1),
        })),
        _ => MockResponse::Error(400, "ValidationException"),
    })
    .await;
    let mut rows = open_table(&server.client).scan::<Row>().into_stream();
    for id in 0..4 {
        assert_eq!(rows.try_next().await.unwrap(), Some(Row { id }));
        assert_eq!(server.requests().len(), id / 2 + 1);
    }
    assert!(matches!(rows.try_next().await, Err(Error::Sdk(_))));
    assert_eq!(rows.try_next().await.unwrap(), None);
}

#[tokio::test]
async fn a_lenient_stream_continues_after_an_unreadable_item() {
    let server = MockServer::start(|index, _| {
        MockResponse::Ok(match index {
            0 => json!({ "Items": [{ "id": { "N": "-1" } }], "LastEvaluatedKey": { "id": { "N": "-1" } } }),
            _ => json!({ "Items": [create_row_json(1)] }),
        })
    })
    .await;
    let mut rows = open_table(&server.client).scan::<Row>().lenient().into_stream();
    assert!(matches!(rows.try_next().await, Err(Error::Unreadable(_))));
    assert_eq!(rows.try_next().await.unwrap(), Some(Row { id: 1 }));
}

#[tokio::test]
async fn count_transfers_no_item_if_the_tag_identifies_the_entity() {
    let server = MockServer::start(|index, _| {
        MockResponse::Ok(if index == 0 {
            json!({ "Count": 40, "LastEvaluatedKey": create_row_json(1) })
        } else {
            json!({ "Count": 2 })
        })
    })
    .await;
    assert_eq!(open_table(&server.client).scan::<Row>().count().await.unwrap(), 42);
    let request = &server.requests()[0];
    assert_eq!(
        (&request["Select"], &request["ExpressionAttributeValues"][":dj0"]),
        (&json!("COUNT"), &json!({ "S": "row" }))
    );
    assert_eq!(request.get("ProjectionExpression"), None);
}

#[tokio::test]
async fn invalid_bulk_options_fail_before_any_request() {
    let server = MockServer::start(|_, _| MockResponse::Ok(json!({}))).await;
    let table = open_table(&server.client);
    for result in [
        table.scan::<Row>().parallel(0).await.map(drop),
        table.scan::<Row>().parallel(2).up_to(5).await.map(drop),
        table.scan::<Row>().parallel(2).segment(1, 2).await.map(drop),
        table.batch().concurrency(0).put(&Row { id: 1 }).await,
    ] {
        assert!(matches!(result, Err(Error::Invalid(_))), "{result:?}");
    }
    assert!(server.requests().is_empty());
}

/// Records the number of calls in flight when each call starts.
#[derive(Clone, Debug, Default)]
struct ConcurrencyRecorder {
    in_flight_count: Arc<AtomicUsize>,
    samples: Arc<std::sync::Mutex<Vec<usize>>>,
}

impl Intercept for ConcurrencyRecorder {
    fn name(&self) -> &'static str {
        "ConcurrencyRecorder"
    }

    fn read_before_execution(
        &self,
        _: &BeforeSerializationInterceptorContextRef<'_>,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.samples.lock().unwrap().push(self.in_flight_count.fetch_add(1, Ordering::Relaxed) + 1);
        Ok(())
    }

    fn read_after_execution(
        &self,
        _: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.in_flight_count.fetch_sub(1, Ordering::Relaxed);
        Ok(())
    }
}

#[tokio::test]
async fn a_batch_lowers_its_concurrency_under_throttling_and_recovers() {
    let server = MockServer::start(|index, request| match index {
        0..80 if index % 2 == 0 => MockResponse::Error(400, "ProvisionedThroughputExceededException"),
        0..80 => MockResponse::Ok(json!({ "UnprocessedItems": { "rows": request["RequestItems"]["rows"].as_array().unwrap()[1..] } })),
        _ => MockResponse::Ok(json!({})),
    })
    .await;
    let recorder = ConcurrencyRecorder::default();
    let no_retry = aws_sdk_dynamodb::config::retry::RetryConfig::disabled();
    let batch = open_table(&server.client).batch().backoff(SHORT_BACKOFF);
    let batch = batch.config_override(Config::builder().retry_config(no_retry).interceptor(recorder.clone()));
    batch.put_all((0..25 * 150).map(|id| Item::from([("id", id)]))).await.unwrap();
    let samples = recorder.samples.lock().unwrap();
    assert_eq!(samples.iter().max(), Some(&16));
    assert!(samples[60..78].iter().all(|&count| count <= 2), "{samples:?}");
    assert!(samples[80..].iter().any(|&count| count > 8), "{samples:?}");
}
