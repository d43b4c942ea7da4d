//! Benchmarks typed SDK calls against the same calls with serde_dynamo, using mock responses.
//!
//! Both sides build and sign the request and deserialize the response into structs. No socket is opened.

mod data_layer;

use std::time::Duration;

use aws_sdk_dynamodb::config::http::{HttpRequest, HttpResponse};
use aws_sdk_dynamodb::config::{BehaviorVersion, Credentials, Intercept, Region};
use aws_sdk_dynamodb::types::{AttributeValue, PutRequest, ReturnValue, WriteRequest};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use bytes::Bytes;
use dynojson::Dyno;
use dynojson::sdk::{self, Attributes};
use dynojson_benches::Table;
use dynojson_benches::derived_orders::{Address, Line};
use dynojson_benches::orders::{self, Order};
use tokio::runtime::Runtime;

const PEER: &str = "SDK with serde_dynamo";

/// [`Order`] with typed keys and paths. It serializes to the same items.
#[derive(Dyno)]
struct KeyedOrder {
    #[dyno(partition_key)]
    pk: String,
    #[dyno(sort_key)]
    sk: String,
    email: String,
    created_at: u64,
    total: f64,
    paid: bool,
    address: Address,
    lines: Vec<Line>,
    tags: Vec<String>,
    note: Option<String>,
}

/// Responds to every request with status 200 and `body`, after `latency`.
#[derive(Debug)]
struct MockConnector {
    body: Bytes,
    /// The body for `BatchGetItem` instead, if there is one.
    batch_get_body: Option<Bytes>,
    latency: Duration,
}

impl HttpConnector for MockConnector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let is_batch_get =
            || request.headers().get("x-amz-target").is_some_and(|target| target.ends_with("BatchGetItem"));
        let body = self.batch_get_body.as_ref().filter(|_| is_batch_get()).unwrap_or(&self.body);
        std::hint::black_box(request);
        let mut response = HttpResponse::new(200.try_into().unwrap(), body.clone().into());
        response.headers_mut().insert("content-type", "application/x-amz-json-1.0");
        response.headers_mut().insert("x-amzn-requestid", "0".repeat(52));
        let latency = self.latency;
        if latency.is_zero() {
            return HttpConnectorFuture::ready(Ok(response));
        }
        HttpConnectorFuture::new(async move {
            tokio::time::sleep(latency).await;
            Ok(response)
        })
    }
}

/// Measures the SDK's fixed overhead for a per-call interceptor.
#[derive(Debug)]
struct NoopInterceptor;

impl Intercept for NoopInterceptor {
    fn name(&self) -> &'static str {
        "no-op"
    }
}

/// Returns a client that receives `body` in response to every call, and a table that uses the client.
fn create_mock_client(body: String) -> (Client, sdk::Table) {
    create_client(MockConnector { body: body.into(), batch_get_body: None, latency: Duration::ZERO })
}

fn create_client(connector: MockConnector) -> (Client, sdk::Table) {
    let connector = SharedHttpConnector::new(connector);
    let config = Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .endpoint_url("http://127.0.0.1:1")
        .region(Region::new("us-east-1"))
        .credentials_provider(Credentials::new("dummy", "dummy", None, None, "dummy"))
        .http_client(http_client_fn(move |_, _| connector.clone()));
    let client = Client::from_conf(config.build());
    let table = sdk::Table::with_sort_key(&client, "shop", "pk", "sk");
    (client, table)
}

fn serialize_order(order: &Order) -> String {
    dynojson::to_string(order).unwrap()
}

fn to_peer_item(order: &Order) -> Attributes {
    serde_dynamo::to_item(order).unwrap()
}

fn create_string_value(text: &str) -> AttributeValue {
    AttributeValue::S(text.into())
}

/// Runs a row that compares dynojson's async expression with the peer's. Both must succeed.
macro_rules! benchmark_call {
    ($table:ident, $runtime:ident, $name:expr, $dynojson_call:expr, $peer_call:expr) => {
        $table
            .start_row($name, || $runtime.block_on(async { $dynojson_call }))
            .add_peer(PEER, || $runtime.block_on(async { $peer_call }))
            .run()
    };
}

use benchmark_call;

fn benchmark_multi_item_calls(
    results: &mut Table,
    runtime: &Runtime,
    orders: &[Order],
    keyed: &[KeyedOrder],
) {
    let mut page_size = 0;
    let fits_in_page = |order: &&Order| {
        page_size += dynojson::item_size(order).unwrap();
        page_size <= 1 << 20
    };
    let items: Vec<_> = orders.iter().take_while(fits_in_page).map(serialize_order).collect();
    let count = items.len();
    let (client, table) = create_mock_client(format!(
        r#"{{"Count":{count},"Items":[{}],"ScannedCount":{count}}}"#,
        items.join(",")
    ));
    benchmark_call!(
        results,
        runtime,
        format!("Query, a 1 MB page of {count} orders"),
        assert_eq!(table.query(KeyedOrder::partition("a")).await.unwrap().len(), count),
        {
            let query = client.query().table_name("shop").key_condition_expression("pk = :pk");
            let page =
                query.expression_attribute_values(":pk", create_string_value("a")).send().await.unwrap();
            assert_eq!(serde_dynamo::from_items::<_, Order>(page.items.unwrap()).unwrap().len(), count)
        }
    );

    let (client, table) = create_mock_client(r#"{"UnprocessedItems":{}}"#.into());
    benchmark_call!(
        results,
        runtime,
        "BatchWriteItem, 25 orders",
        table.batch().put_all(&keyed[..25]).await.unwrap(),
        {
            let put = |order| PutRequest::builder().set_item(Some(to_peer_item(order))).build().unwrap();
            let writes =
                orders[..25].iter().map(|order| WriteRequest::builder().put_request(put(order)).build());
            client.batch_write_item().request_items("shop", writes.collect()).send().await.unwrap()
        }
    );
}

fn benchmark_single_item_calls(results: &mut Table, runtime: &Runtime, order: &Order, keyed: &KeyedOrder) {
    let key = || KeyedOrder::key(&order.pk, &order.sk).unwrap();
    let build_peer_key = || {
        Some(Attributes::from([
            ("pk".into(), create_string_value(&order.pk)),
            ("sk".into(), create_string_value(&order.sk)),
        ]))
    };
    let read = |item: Option<Attributes>| serde_dynamo::from_item::<_, Order>(item.unwrap()).unwrap();

    let (client, table) = create_mock_client(format!(r#"{{"Item":{}}}"#, serialize_order(order)));
    benchmark_call!(
        results,
        runtime,
        "GetItem",
        table.get(&key()).await.unwrap().unwrap(),
        read(client.get_item().table_name("shop").set_key(build_peer_key()).send().await.unwrap().item)
    );

    let update = || KeyedOrder::fields().paid().set(true).and(KeyedOrder::fields().total().add(1.5));
    let build_peer_update = |client: &Client| {
        let update = client.update_item().table_name("shop").set_key(build_peer_key());
        update
            .update_expression("SET paid = :paid ADD #total :total")
            .condition_expression("attribute_exists(pk)")
            .expression_attribute_names("#total", "total")
            .expression_attribute_values(":paid", AttributeValue::Bool(true))
            .expression_attribute_values(":total", AttributeValue::N(1.5.to_string()))
    };
    let (client, table) = create_mock_client(format!(r#"{{"Attributes":{}}}"#, serialize_order(order)));
    benchmark_call!(
        results,
        runtime,
        "UpdateItem, returning the item",
        table.update(&key(), update()).return_new().await.unwrap(),
        read(build_peer_update(&client).return_values(ReturnValue::AllNew).send().await.unwrap().attributes)
    );

    let (client, table) = create_mock_client("{}".into());
    benchmark_call!(
        results,
        runtime,
        "UpdateItem",
        table.update(&key(), update()).await.unwrap(),
        build_peer_update(&client).send().await.unwrap()
    );
    benchmark_call!(
        results,
        runtime,
        "PutItem",
        table.put(keyed).await.unwrap(),
        client.put_item().table_name("shop").set_item(Some(to_peer_item(order))).send().await.unwrap()
    );
    benchmark_call!(
        results,
        runtime,
        "DeleteItem",
        table.delete(&key()).await.unwrap(),
        client.delete_item().table_name("shop").set_key(build_peer_key()).send().await.unwrap()
    );
    benchmark_call!(
        results,
        runtime,
        "DeleteItem, where the peer has a no-op interceptor",
        table.delete(&key()).await.unwrap(),
        client
            .delete_item()
            .table_name("shop")
            .set_key(build_peer_key())
            .customize()
            .interceptor(NoopInterceptor)
            .send()
            .await
            .unwrap()
    );
}

fn benchmark_conversions(results: &mut Table, orders: &[Order]) {
    let items: Vec<_> = orders.iter().map(to_peer_item).collect();
    results
        .start_row("order to AttributeValue", || orders.iter().all(|order| sdk::to_item(order).is_ok()))
        .add_peer(PEER, || orders.iter().all(|order| serde_dynamo::to_item::<_, Attributes>(order).is_ok()))
        .unit_count(orders.len())
        .run();
    // Reading by value consumes the map, so the time of each side includes a clone.
    results
        .start_row("order from AttributeValue, with a copy", || {
            items.iter().all(|item| sdk::from_item::<Order>(item.clone()).is_ok())
        })
        .add_peer(PEER, || items.iter().all(|item| serde_dynamo::from_item::<_, Order>(item.clone()).is_ok()))
        .unit_count(orders.len())
        .run();
    results
        .start_row("order from &AttributeValue", || {
            items.iter().all(|item| sdk::from_item::<Order>(item).is_ok())
        })
        .add_peer(PEER, || items.iter().all(|item| serde_dynamo::from_item::<_, Order>(item.clone()).is_ok()))
        .unit_count(orders.len())
        .run();
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let orders = orders::generate_orders(5000);
    let keyed: Vec<KeyedOrder> =
        orders[..25].iter().map(|order| dynojson::from_str(&serialize_order(order)).unwrap()).collect();
    let mut results = Table::from_args();
    benchmark_multi_item_calls(&mut results, &runtime, &orders, &keyed);
    benchmark_single_item_calls(&mut results, &runtime, &orders[0], &keyed[0]);
    benchmark_conversions(&mut results, &orders[..200]);
    data_layer::benchmark_reads(&mut results, &runtime, &orders);
    data_layer::benchmark_locking(&mut results, &runtime);
    data_layer::benchmark_provisioning(&mut results, &runtime);
    println!("{results}");
    if results.is_selected("load") {
        data_layer::print_load_times(&runtime, &orders);
    }
}
