//! Repeated calls on one table, which copy the request that the SDK serialized for an earlier call.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use aws_sdk_dynamodb::config::interceptors::BeforeSerializationInterceptorContextMut;
use aws_sdk_dynamodb::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_dynamodb::error::BoxError;
use aws_sdk_dynamodb::types::AttributeValue;
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_json::protocol::aws_json_rpc::AwsJsonRpcProtocol;
use dynojson::Dyno;
use dynojson::sdk::{Error, Table};
use dynojson_sdk_tests::{MockResponse, MockServer};
use serde_json::{Value, json};

#[derive(Dyno)]
struct Counter {
    #[dyno(partition_key)]
    id: String,
    count: u8,
}

async fn start_server() -> (MockServer, Table) {
    let server = MockServer::start(|_, _| MockResponse::Ok(json!({}))).await;
    let table = Table::new(&server.client, "counters", "id");
    (server, table)
}

fn create_key_request(id: &str) -> Value {
    json!({ "TableName": "counters", "Key": { "id": { "S": id } } })
}

/// Returns the value of the header `name` in each request that `server` has received.
fn list_header_values(server: &MockServer, name: &str) -> Vec<String> {
    let find_value = |head: &String| {
        head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap().to_owned()
    };
    server.list_request_heads().iter().map(find_value).collect()
}

#[tokio::test]
async fn repeated_calls_send_the_same_request_as_the_sdk() {
    let (server, table) = start_server().await;
    // The keys have different lengths, so that a stale `content-length` fails.
    for id in ["a", "a longer key", "b"] {
        let sdk_delete = server.client.delete_item().table_name("counters");
        sdk_delete.key("id", AttributeValue::S(id.into())).send().await.unwrap();
        table.delete(&Counter::key(id).unwrap()).await.unwrap();
    }

    // These headers differ between any two calls.
    let unique_names = ["authorization", "x-amz-date", "amz-sdk-invocation-id"];
    let list_stable_lines = |head: &str| -> BTreeSet<String> {
        let lines = head
            .lines()
            .map(|line| unique_names.into_iter().find(|name| line.starts_with(name)).unwrap_or(line));
        lines.map(str::to_owned).collect()
    };
    for [sdk_head, head] in server.list_request_heads().as_chunks().0 {
        assert_eq!(list_stable_lines(head), list_stable_lines(sdk_head));
    }
    for [sdk_body, body] in server.requests().as_chunks().0 {
        assert_eq!(body, sdk_body);
    }
    assert_eq!(BTreeSet::from_iter(list_header_values(&server, "amz-sdk-invocation-id")).len(), 6);
}

#[tokio::test]
async fn each_call_sends_its_own_operation_and_options() {
    let (server, table) = start_server().await;
    let key = Counter::key("a").unwrap();
    for _ in 0..2 {
        table.get(&key).await.unwrap();
        table.get(&key).consistent().await.unwrap();
        table.delete(&key).await.unwrap();
        table.delete(&key).return_old().await.unwrap();
    }

    let mut expected = [(); 4].map(|()| create_key_request("a"));
    expected[1]["ConsistentRead"] = json!(true);
    expected[3]["ReturnValues"] = json!("ALL_OLD");
    assert_eq!(server.requests(), [expected.clone(), expected].concat());
    let targets =
        ["GetItem", "GetItem", "DeleteItem", "DeleteItem"].map(|name| format!("DynamoDB_20120810.{name}"));
    assert_eq!(list_header_values(&server, "x-amz-target"), [targets.clone(), targets].concat());
}

#[tokio::test]
async fn more_distinct_options_than_cache_entries_are_all_sent() {
    let (server, table) = start_server().await;
    let limits = Vec::from_iter((1..=40).chain((1..=40).rev()));
    for &limit in &limits {
        table.scan::<Counter>().up_to(limit).await.unwrap();
    }
    let expected = limits.iter().map(|limit| json!({ "TableName": "counters", "Limit": limit }));
    assert_eq!(server.requests(), Vec::from_iter(expected));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn concurrent_calls_send_their_own_keys() {
    let server = MockServer::start(|_, request| {
        MockResponse::Ok(json!({ "Item": { "id": request["Key"]["id"], "count": { "N": "1" } } }))
    })
    .await;
    let table = Table::new(&server.client, "counters", "id");
    let mut tasks = tokio::task::JoinSet::new();
    for id in (0..32).map(|number: u8| number.to_string()) {
        let get = table.get(&Counter::key(&id).unwrap());
        tasks.spawn(async move { assert_eq!(get.await.unwrap().unwrap().id, id) });
    }
    tasks.join_all().await;
}

#[tokio::test]
async fn cancelled_call_does_not_affect_the_next() {
    let (server, table) = start_server().await;
    // The first poll serializes the request, and then waits for a connection.
    let mut cancelled = table.delete(&Counter::key("cancelled").unwrap()).into_future();
    assert!(std::future::poll_fn(|context| Poll::Ready(cancelled.as_mut().poll(context))).await.is_pending());
    drop(cancelled);
    table.delete(&Counter::key("a").unwrap()).await.unwrap();
    assert_eq!(server.requests(), [create_key_request("a")]);
}

#[tokio::test]
async fn repeated_write_is_retried_only_if_it_was_not_applied() {
    let server = MockServer::start(|request_index, _| match request_index {
        1 => MockResponse::Error(400, "ThrottlingException"),
        3 => MockResponse::Error(500, "InternalServerError"),
        _ => MockResponse::Ok(json!({})),
    })
    .await;
    let table = Table::new(&server.client, "counters", "id");
    let increment = |id| table.update(&Counter::key(id).unwrap(), Counter::fields().count().add(1));
    increment("a").await.unwrap();
    increment("b").await.unwrap();
    assert!(matches!(increment("c").await, Err(Error::OutcomeUnknown(_))));
    let ids = Vec::from_iter(server.requests().iter().map(|request| request["Key"]["id"]["S"].clone()));
    assert_eq!(ids, ["a", "b", "b", "c"]);
}

#[tokio::test]
async fn overridden_protocol_applies_to_its_call_only() {
    let (server, table) = start_server().await;
    let delete = table.delete(&Counter::key("a").unwrap());
    delete.clone().await.unwrap();
    let overrides = Config::builder().protocol(AwsJsonRpcProtocol::aws_json_1_1());
    delete.clone().config_override(overrides).await.unwrap();
    delete.await.unwrap();
    let expected = ["1.0", "1.1", "1.0"].map(|version| format!("application/x-amz-json-{version}"));
    assert_eq!(list_header_values(&server, "content-type"), expected);
}

/// Selects the protocol `awsJson1_1` for every second call.
#[derive(Debug, Default)]
struct ProtocolInterceptor {
    is_selected: AtomicBool,
}

impl Intercept for ProtocolInterceptor {
    fn name(&self) -> &'static str {
        "protocol"
    }

    fn modify_before_serialization(
        &self,
        _: &mut BeforeSerializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        if self.is_selected.fetch_not(Ordering::Relaxed) {
            let source = Config::builder().protocol(AwsJsonRpcProtocol::aws_json_1_1()).build();
            config.interceptor_state().store_or_unset(source.protocol().cloned());
        }
        Ok(())
    }
}

#[tokio::test]
async fn interceptor_of_the_client_can_change_the_serialization_of_each_call() {
    let (server, _) = start_server().await;
    let config = server.client.config().to_builder().interceptor(ProtocolInterceptor::default());
    let table = Table::new(&Client::from_conf(config.build()), "counters", "id");
    for _ in 0..3 {
        table.delete(&Counter::key("a").unwrap()).await.unwrap();
    }
    let expected = ["1.0", "1.1", "1.0"].map(|version| format!("application/x-amz-json-{version}"));
    assert_eq!(list_header_values(&server, "content-type"), expected);
}

#[tokio::test]
async fn count_reads_each_form_of_response_and_retries_a_truncated_one() {
    let server = MockServer::start(|request_index, _| match request_index {
        // Half of this body ends within the digits of `Count`.
        0 => MockResponse::TruncatedJson(json!({ "Count": 12_345_678_901_u64 })),
        1 => MockResponse::Ok(
            json!({ "Count": 3, "LastEvaluatedKey": { "id": { "S": "a" } }, "ScannedCount": 4 }),
        ),
        2 => MockResponse::Ok(json!({ "Count": 20, "ScannedCount": 50 })),
        _ => MockResponse::Ok(json!({ "Count": 7 })),
    })
    .await;
    let table = Table::new(&server.client, "counters", "id");
    assert_eq!(table.scan::<Counter>().count().await.unwrap(), 23);
    assert_eq!(table.scan::<Counter>().count().await.unwrap(), 7);
}
