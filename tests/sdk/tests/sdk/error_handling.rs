//! Throttling, server errors, unprocessed items and truncated response bodies, from a mock server.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::error::SdkError;
use aws_sdk_dynamodb::operation::RequestId;
use dynojson::Item;
use dynojson::expr::Keyed;
use dynojson::sdk::{Backoff, BatchItem, Error, ReadTransaction, Transaction};
use dynojson_sdk_tests::{MockResponse, MockServer};
use serde_json::{Value, json};

use crate::fixtures::*;

const THROTTLED: MockResponse = MockResponse::Error(400, "ProvisionedThroughputExceededException");
const SERVER_ERROR: MockResponse = MockResponse::Error(500, "InternalServerError");
const SHORT_BACKOFF: Backoff =
    Backoff { retries: 3, first: Duration::from_millis(1), longest: Duration::from_millis(2) };

fn create_stock_json(index: u32) -> Value {
    json!({
        "type": {"S": "stock"}, "pk": {"S": format!("STOCK#{index}")}, "sk": {"S": "STOCK"},
        "sku": {"S": index.to_string()}, "left": {"N": index.to_string()},
    })
}

fn create_stocks(numbers: impl IntoIterator<Item = u32>) -> Vec<Stock> {
    numbers.into_iter().map(|index| create_stock(&index.to_string(), index)).collect()
}

fn get_write_requests(request: &Value) -> &[Value] {
    request["RequestItems"]["shop"].as_array().unwrap()
}

fn create_unprocessed_response(writes: &[Value]) -> MockResponse {
    MockResponse::Ok(
        json!({ "UnprocessedItems": if writes.is_empty() { json!({}) } else { json!({ "shop": writes }) } }),
    )
}

#[tokio::test]
async fn retry_sends_identical_request() {
    let server = MockServer::start(|request_index, _| match request_index {
        0 => THROTTLED,
        1 => SERVER_ERROR,
        _ => MockResponse::Ok(json!({})),
    })
    .await;
    let reply = create_table_handle(&server.client).put(&create_stock("7", 7)).send().await.unwrap();
    assert_eq!(reply.output.request_id(), Some("r-1"));
    assert_eq!(server.requests(), vec![json!({ "TableName": "shop", "Item": create_stock_json(7) }); 3]);
}

#[tokio::test]
async fn persistent_throttling_returns_sdk_error() {
    let server = MockServer::start(|_, _| THROTTLED).await;
    let no_retry_config = aws_sdk_dynamodb::Config::builder().retry_config(RetryConfig::disabled());
    let error = create_table_handle(&server.client)
        .put(&create_stock("7", 7))
        .config_override(no_retry_config)
        .await
        .unwrap_err();
    assert!(matches!(
        error.service_error(),
        Some(aws_sdk_dynamodb::Error::ProvisionedThroughputExceededException(_))
    ));
    assert_eq!(error.to_string(), "ProvisionedThroughputExceededException: as told");
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn transaction_retry_reuses_client_request_token() {
    let server = MockServer::start(|request_index, _| {
        if request_index == 0 {
            MockResponse::TruncatedBody(json!({"x": 1}))
        } else {
            MockResponse::Ok(json!({}))
        }
    })
    .await;
    let table = create_table_handle(&server.client);
    Transaction::new(&server.client).and(table.put(&create_stock("7", 7))).await.unwrap();
    let requests = server.requests();
    assert_eq!(
        requests[0]["TransactItems"],
        json!([{ "Put": { "TableName": "shop", "Item": create_stock_json(7) } }])
    );
    assert!(requests[0]["ClientRequestToken"].is_string());
    assert_eq!(requests[0], requests[1]);
}

#[tokio::test]
async fn scan_retries_truncated_page_without_duplicates() {
    let server = MockServer::start(|request_index, request| {
        let page = match request.get("ExclusiveStartKey") {
            None => json!({ "Items": Vec::from_iter((0..10).map(create_stock_json)), "LastEvaluatedKey": { "pk": {"S": "STOCK#9"} } }),
            Some(_) => json!({ "Items": Vec::from_iter((10..20).map(create_stock_json)), "LastEvaluatedKey": null }),
        };
        match request_index {
            0 => MockResponse::TruncatedBody(page),
            1 | 3 => MockResponse::TruncatedJson(page),
            4 => SERVER_ERROR,
            _ => MockResponse::Ok(page),
        }
    })
    .await;
    assert_eq!(create_table_handle(&server.client).scan::<Stock>().await.unwrap(), create_stocks(0..20));
    assert_eq!(server.requests().len(), 6);
}

#[tokio::test]
async fn next_page_can_be_retried_after_persistent_truncation() {
    let create_page = || json!({ "Items": Vec::from_iter((0..10).map(create_stock_json)) });
    let server = MockServer::start(move |request_index, _| {
        if request_index < 3 {
            MockResponse::TruncatedJson(create_page())
        } else {
            MockResponse::Ok(create_page())
        }
    })
    .await;
    let mut scan = create_table_handle(&server.client).scan::<Stock>().lenient();
    assert!(
        matches!(scan.next_page().await, Err(Error::Sdk(error)) if matches!(*error, SdkError::ResponseError(_)))
    );
    assert_eq!(scan.next_page().await.unwrap().unwrap().items, create_stocks(0..10));
    assert!(scan.next_page().await.unwrap().is_none());
}

#[tokio::test]
async fn batch_write_retries_only_unprocessed_items() {
    let written_items = Arc::new(Mutex::new(Vec::new()));
    let server_written_items = Arc::clone(&written_items);
    let server = MockServer::start(move |request_index, request| {
        if request_index % 3 == 1 {
            return THROTTLED;
        }
        let (processed, remaining) =
            get_write_requests(request).split_at(get_write_requests(request).len().min(10));
        server_written_items
            .lock()
            .unwrap()
            .extend(processed.iter().map(|write| write["PutRequest"]["Item"].clone()));
        create_unprocessed_response(remaining)
    })
    .await;
    create_table_handle(&server.client)
        .batch()
        .concurrency(1)
        .backoff(SHORT_BACKOFF)
        .put_all(create_stocks(0..60))
        .await
        .unwrap();
    assert_eq!(*written_items.lock().unwrap(), Vec::from_iter((0..60).map(create_stock_json)));
}

#[tokio::test]
async fn failed_batch_write_returns_unwritten_items() {
    let deleted_key = Stock::key("gone").unwrap();
    let create_put = |stock: &Stock| BatchItem::Put(dynojson::to_item(stock).unwrap());
    let list_writes_from = |first_index| {
        create_stocks(first_index..30)
            .iter()
            .map(create_put)
            .chain([BatchItem::Delete(deleted_key.attributes().clone())])
            .collect::<Vec<_>>()
    };

    let stalling_server = MockServer::start(|request_index, request| {
        create_unprocessed_response(&get_write_requests(request)[usize::from(request_index < 4)..])
    })
    .await;
    let failing_server = MockServer::start(|request_index, request| {
        if request_index == 0 {
            create_unprocessed_response(&get_write_requests(request)[20..])
        } else {
            SERVER_ERROR
        }
    })
    .await;
    for (server, first_unwritten, has_cause) in [(stalling_server, 4, false), (failing_server, 20, true)] {
        let batch = create_table_handle(&server.client)
            .batch()
            .concurrency(1)
            .backoff(SHORT_BACKOFF)
            .put_all(create_stocks(0..30))
            .delete(&deleted_key);
        let Err(Error::Unwritten(unwritten)) = batch.await else { panic!("expected Error::Unwritten") };
        assert_eq!(
            (&unwritten.writes, unwritten.cause.is_some()),
            (&list_writes_from(first_unwritten), has_cause)
        );

        let table = create_shop_table().await;
        table.put(&create_stock("gone", 0)).await.unwrap();
        table.batch().resume(unwritten.writes).await.unwrap();
        assert_eq!(table.scan::<Stock>().await.unwrap().len() as u32, 30 - first_unwritten);
    }
}

#[tokio::test]
async fn batch_write_retries_while_it_makes_progress() {
    let server =
        MockServer::start(|_, request| create_unprocessed_response(&get_write_requests(request)[1..])).await;
    create_table_handle(&server.client)
        .batch()
        .backoff(SHORT_BACKOFF)
        .put_all(create_stocks(0..20))
        .await
        .unwrap();
    assert_eq!(server.requests().len(), 20);
}

#[tokio::test]
async fn batch_write_is_split_at_request_size_limit() {
    let server = MockServer::start(|_, _| create_unprocessed_response(&[])).await;
    // Each control character is escaped as six bytes of JSON, so seven items exceed 16 MB.
    let create_item = |index: u8| {
        Item::from([("pk", index.to_string()), ("sk", "a".into()), ("v", "\u{1}".repeat(400_000))])
    };
    create_table_handle(&server.client).batch().put_all((0..7).map(create_item)).await.unwrap();
    assert_eq!(
        server.requests().iter().map(|request| get_write_requests(request).len()).collect::<Vec<_>>(),
        [6, 1]
    );
}

#[tokio::test]
async fn batch_get_retries_unprocessed_keys() {
    let process_four_keys = |_, request: &Value| {
        let table_request = &request["RequestItems"]["shop"];
        assert_eq!(table_request["ConsistentRead"], true);
        let keys = table_request["Keys"].as_array().unwrap();
        let (processed, remaining) = keys.split_at(keys.len().min(4));
        let create_item = |key: &Value| {
            create_stock_json(key["pk"]["S"].as_str().unwrap()["STOCK#".len()..].parse().unwrap())
        };
        let remaining = if remaining.is_empty() {
            json!({})
        } else {
            json!({ "shop": { "ConsistentRead": true, "Keys": remaining } })
        };
        MockResponse::Ok(
            json!({ "Responses": { "shop": Vec::from_iter(processed.iter().map(create_item)) }, "UnprocessedKeys": remaining }),
        )
    };
    let table = create_table_handle(&MockServer::start(process_four_keys).await.client);
    let keys: Vec<_> = create_stocks(0..20).iter().map(|stock| stock.to_key().unwrap()).collect();
    assert_eq!(
        table.get_many(&keys).consistent().backoff(SHORT_BACKOFF).await.unwrap(),
        create_stocks(0..20)
    );

    let stalling_server = MockServer::start(|_, request| {
        MockResponse::Ok(json!({ "UnprocessedKeys": request["RequestItems"] }))
    })
    .await;
    assert!(matches!(
        create_table_handle(&stalling_server.client).get_many(&keys).backoff(SHORT_BACKOFF).await,
        Err(Error::Unread(20))
    ));
}

#[tokio::test]
async fn actions_set_on_sdk_builder_are_rejected() {
    let server = MockServer::start(|_, _| MockResponse::Ok(json!({}))).await;
    let table = create_table_handle(&server.client);
    let key = Stock::key("7").unwrap();
    let mut reads =
        ReadTransaction::new(&server.client).with(|call| call.set_transact_items(Some(Vec::new())));
    reads.add(table.get(&key));
    let writes = Transaction::new(&server.client).with(|call| call.set_transact_items(Some(Vec::new())));
    for result in [
        reads.send().await.map(drop),
        writes.and(table.delete(&key)).await,
        table.batch().delete(&key).with(|call| call.request_items("other", Vec::new())).await,
        table.get_many([&key]).with(|call| call.set_request_items(Some([].into()))).await.map(drop),
    ] {
        assert!(matches!(result, Err(Error::Invalid(error)) if error.message().contains("is set both")));
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn put_with_invalid_key_is_rejected_before_sending() {
    let server = MockServer::start(|_, _| MockResponse::Ok(json!({}))).await;
    let table = create_table_handle(&server.client);
    let oversized_key = "x".repeat(1025);
    for item in [
        Item::from([("pk", "a")]),
        Item::from([("pk", ""), ("sk", "a")]),
        Item::from([("pk", "a"), ("sk", &oversized_key)]),
    ] {
        for result in [table.put(&item).await, table.batch().put(&item).await] {
            assert!(matches!(result, Err(Error::Invalid(error)) if error.kind() == dynojson::ErrorKind::Key));
        }
    }
    assert!(server.requests().is_empty());
}
