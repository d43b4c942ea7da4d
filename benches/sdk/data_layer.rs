//! Benchmarks the bulk reads, optimistic locking, the table's schema and a load with latency.

use std::time::{Duration, Instant};

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::types::{AttributeValue, KeysAndAttributes, Select};
use dynojson::expr::{Keyed, Update};
use dynojson::sdk::Attributes;
use dynojson::{Dyno, TableSchema};
use dynojson_benches::Table;
use dynojson_benches::orders::Order;
use tokio::runtime::Runtime;

use crate::{
    KeyedOrder, MockConnector, PEER, benchmark_call, create_client, create_mock_client, create_string_value,
    serialize_order,
};

const PAGE_LEN: usize = 100;
const SEGMENT_COUNT: u16 = 4;

#[derive(Dyno)]
#[dyno(view_of = KeyedOrder)]
struct OrderSummary {
    email: String,
    total: f64,
}

#[derive(serde::Deserialize)]
#[expect(dead_code, reason = "the benchmark only deserializes it")]
struct PeerSummary {
    email: String,
    total: f64,
}

#[derive(Dyno, Clone)]
#[dyno(index(by_title, partition_key(title), projection(keys_only)))]
struct Note {
    #[dyno(partition_key)]
    pk: String,
    #[dyno(sort_key)]
    sk: String,
    title: String,
    #[dyno(version)]
    version: u64,
}

fn create_peer_key(partition: &str, sort: &str) -> Attributes {
    Attributes::from([
        ("pk".into(), create_string_value(partition)),
        ("sk".into(), create_string_value(sort)),
    ])
}

async fn query_with_peer(client: &Client, select: Option<Select>) -> (Vec<Attributes>, i32) {
    let query = client.query().table_name("shop").key_condition_expression("pk = :pk").set_select(select);
    let output = query.expression_attribute_values(":pk", create_string_value("a")).send().await.unwrap();
    (output.items.unwrap_or_default(), output.count)
}

async fn get_with_peer(client: &Client, keys: Vec<Attributes>) -> Vec<Order> {
    let request = KeysAndAttributes::builder().set_keys(Some(keys)).build().unwrap();
    let output = client.batch_get_item().request_items("shop", request).send().await.unwrap();
    serde_dynamo::from_items(output.responses.unwrap().remove("shop").unwrap()).unwrap()
}

pub fn benchmark_reads(results: &mut Table, runtime: &Runtime, orders: &[Order]) {
    let orders: Vec<_> = (orders.iter().take(PAGE_LEN).enumerate())
        .map(|(index, order)| Order { pk: "a".into(), sk: index.to_string(), ..order.clone() })
        .collect();
    let keys: Vec<_> = orders.iter().map(|order| KeyedOrder::key(&order.pk, &order.sk).unwrap()).collect();
    let items = Vec::from_iter(orders.iter().map(serialize_order)).join(",");
    let key_items = Vec::from_iter(keys.iter().map(|key| dynojson::to_string(key).unwrap())).join(",");
    let partition = || KeyedOrder::partition("a");

    let (client, table) = create_mock_client(format!(r#"{{"Items":[{items}]}}"#));
    benchmark_call!(
        results,
        runtime,
        "into_stream, 100 orders",
        {
            let mut stream = table.query(partition()).into_stream();
            while stream.try_next().await.unwrap().is_some() {}
        },
        serde_dynamo::from_items::<_, Order>(query_with_peer(&client, None).await.0).unwrap()
    );
    benchmark_call!(
        results,
        runtime,
        "view_of, 100 orders",
        table
            .query(partition())
            .read_as::<OrderSummary>()
            .await
            .unwrap()
            .iter()
            .map(|order| order.total + order.email.len() as f64)
            .sum::<f64>(),
        serde_dynamo::from_items::<_, PeerSummary>(query_with_peer(&client, None).await.0).unwrap()
    );
    benchmark_call!(
        results,
        runtime,
        "parallel, 4 segments of 100 orders",
        assert_eq!(table.scan::<KeyedOrder>().parallel(SEGMENT_COUNT).await.unwrap().len(), 4 * PAGE_LEN),
        for segment in 0..SEGMENT_COUNT {
            let scan =
                client.scan().table_name("shop").segment(segment.into()).total_segments(SEGMENT_COUNT.into());
            serde_dynamo::from_items::<_, Order>(scan.send().await.unwrap().items.unwrap()).unwrap();
        }
    );

    let (client, table) = create_client(MockConnector {
        body: format!(r#"{{"Items":[{key_items}]}}"#).into(),
        batch_get_body: Some(format!(r#"{{"Responses":{{"shop":[{items}]}}}}"#).into()),
        latency: Duration::ZERO,
    });
    benchmark_call!(
        results,
        runtime,
        "keys, 100 orders, which the peer does not parse",
        assert_eq!(table.query(partition()).keys().await.unwrap().len(), PAGE_LEN),
        query_with_peer(&client, None).await
    );
    benchmark_call!(
        results,
        runtime,
        "get_many, 100 orders",
        assert_eq!(table.get_many(&keys).await.unwrap().len(), PAGE_LEN),
        get_with_peer(&client, orders.iter().map(|order| create_peer_key(&order.pk, &order.sk)).collect())
            .await
    );
    benchmark_call!(
        results,
        runtime,
        "fetch_items, 100 orders",
        assert_eq!(table.query(partition()).fetch_items().await.unwrap().len(), PAGE_LEN),
        get_with_peer(&client, query_with_peer(&client, None).await.0).await
    );

    let (client, table) = create_mock_client(r#"{"Count":100}"#.into());
    benchmark_call!(
        results,
        runtime,
        "count",
        assert_eq!(table.query(partition()).count().await.unwrap(), 100),
        assert_eq!(query_with_peer(&client, Some(Select::Count)).await.1, 100)
    );
}

pub fn benchmark_locking(results: &mut Table, runtime: &Runtime) {
    let (client, table) = create_mock_client("{}".into());
    let old = Note { pk: "a".into(), sk: "b".into(), title: "Draft".into(), version: 1 };
    let new = Note { title: "Final".into(), ..old.clone() };
    let create_number = |number: u64| AttributeValue::N(number.to_string());
    benchmark_call!(results, runtime, "save", table.save(&mut new.clone()).await.unwrap(), {
        let item = serde_dynamo::to_item(Note { version: new.version + 1, ..new.clone() }).unwrap();
        let put = client
            .put_item()
            .table_name("shop")
            .set_item(Some(item))
            .condition_expression("version = :version");
        put.expression_attribute_values(":version", create_number(new.version)).send().await.unwrap()
    });
    benchmark_call!(
        results,
        runtime,
        "from_diff",
        table.update(&old.to_key().unwrap(), Update::from_diff(&old, &new)).await.unwrap(),
        (client.update_item().table_name("shop").set_key(Some(create_peer_key(&old.pk, &old.sk))))
            .update_expression("SET title = :title, version = :next")
            .condition_expression("version = :version")
            .expression_attribute_values(":title", create_string_value(&new.title))
            .expression_attribute_values(":version", create_number(old.version))
            .expression_attribute_values(":next", create_number(old.version + 1))
            .send()
            .await
            .unwrap()
    );
}

pub fn benchmark_provisioning(results: &mut Table, runtime: &Runtime) {
    let (client, _) = create_mock_client(
        r#"{"Table":{"TableStatus":"ACTIVE",
            "KeySchema":[{"AttributeName":"pk","KeyType":"HASH"},{"AttributeName":"sk","KeyType":"RANGE"}],
            "GlobalSecondaryIndexes":[{"IndexName":"by_title","KeySchema":[{"AttributeName":"title","KeyType":"HASH"}]}]}}"#
            .into(),
    );
    let create_schema = || TableSchema::new().entity::<Note>();
    results.start_row("open_table", || create_schema().open_table(&client, "shop").unwrap()).run();
    results
        .start_row("create_table", || {
            runtime.block_on(create_schema().create_table(&client, "shop")).unwrap()
        })
        .run();
    results
        .start_row("verify_table", || {
            runtime.block_on(create_schema().verify_table(&client, "shop")).unwrap()
        })
        .run();
}

/// Prints the elapsed time of one load of 50,000 items, with the default concurrency and with none.
pub fn print_load_times(runtime: &Runtime, orders: &[Order]) {
    let (_, table) = create_client(MockConnector {
        body: "{}".into(),
        batch_get_body: None,
        latency: Duration::from_millis(10),
    });
    let items: Vec<_> = (orders.iter().cycle().take(50_000).enumerate())
        .map(|(index, order)| Order { sk: index.to_string(), ..order.clone() })
        .collect();
    for (name, batch) in
        [("by default", table.batch()), ("with concurrency(1)", table.batch().concurrency(1))]
    {
        let start = Instant::now();
        runtime.block_on(batch.put_all(&items).into_future()).unwrap();
        println!("A load of 50,000 orders with 10 ms of latency takes {:.2?} {name}.", start.elapsed());
    }
}
