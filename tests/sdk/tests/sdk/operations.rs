//! Single-item operations, batches and transactions on the emulator.

use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_sdk_dynamodb::types::{AttributeValue, ReturnConsumedCapacity};
use dynojson::expr::{Condition, Keyed, Projection, Refusal};
use dynojson::sdk::{ActionKind, Error, ReadTransaction, Table, Transaction};
use dynojson::{Dyno, ErrorKind, Item};

use crate::fixtures::*;

#[tokio::test]
async fn put_get_and_delete_round_trip_item() {
    let table = create_shop_table().await;
    let order = create_order(2026, "a");
    let key = Order::key("ada", 2026, "a").unwrap();
    assert_eq!(table.get(&key).await.unwrap(), None);
    assert_eq!(table.put(&order).return_old().await.unwrap(), None);
    assert_eq!(table.get(&key).consistent().await.unwrap().as_ref(), Some(&order));

    let string_value = |text: &str| AttributeValue::S(text.into());
    let sdk_request = table.client().get_item().table_name("shop").key("pk", string_value("CUSTOMER#ada"));
    let stored = sdk_request.key("sk", string_value("ORDER#2026#a")).send().await.unwrap().item.unwrap();
    assert_eq!((&stored["type"], &stored["gsi1sk"]), (&string_value("order"), &string_value("2026#05")));

    assert_eq!(table.delete(&key).return_old().await.unwrap(), Some(order));
    assert_eq!(table.get(&key).await.unwrap(), None);
}

#[tokio::test]
async fn condition_error_contains_action_and_old_item() {
    let table = create_shop_table().await;
    table.put(&create_stock("tea", 3)).if_absent().await.unwrap();
    let error = table.put(&create_stock("tea", 9)).if_absent().await.unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"Put of {"pk": S("STOCK#tea"), "sk": S("STOCK")} in "shop" failed: its condition is false"#
    );
    assert_eq!(error.service_error().unwrap().code(), Some("ConditionalCheckFailedException"));
    let Error::Condition(failed) = error else { panic!("{error}") };
    assert_eq!(failed.old().unwrap(), Some(create_stock("tea", 3)));

    let missing_item_error = table.delete(&Stock::key("rum").unwrap()).if_present().await.unwrap_err();
    assert!(
        matches!(missing_item_error, Error::Condition(failed) if failed.action == ActionKind::Delete && failed.stored.is_none())
    );
}

#[tokio::test]
async fn requests_expose_sdk_options_and_errors() {
    let table = create_shop_table().await;
    let put = table
        .put(&create_stock("tea", 3))
        .with(|put| put.return_consumed_capacity(ReturnConsumedCapacity::Total));
    assert_eq!(put.send().await.unwrap().output.consumed_capacity.unwrap().capacity_units, Some(1.0));

    let query_with_sdk_filter = |min_left: &str| {
        let min_left = AttributeValue::N(min_left.into());
        let query = table.query(Stock::partition("tea"));
        query.with(|query| {
            query
                .filter_expression("#l >= :l")
                .expression_attribute_names("#l", "left")
                .expression_attribute_values(":l", min_left)
        })
    };
    assert_eq!(query_with_sdk_filter("3").await.unwrap(), [create_stock("tea", 3)]);
    assert_eq!(query_with_sdk_filter("4").await.unwrap(), []);
    let duplicate_filter_error =
        query_with_sdk_filter("3").filter(Stock::fields().left().gt(0)).await.unwrap_err();
    assert!(
        duplicate_filter_error.to_string().contains("`FilterExpression` is set both"),
        "{duplicate_filter_error}"
    );

    let missing_table_error =
        Table::with_sort_key(table.client(), "nowhere", "pk", "sk").scan::<Item>().await.unwrap_err();
    assert!(matches!(
        missing_table_error.service_error(),
        Some(aws_sdk_dynamodb::Error::ResourceNotFoundException(_))
    ));

    let wrong_key_result = Table::new(table.client(), "shop", "id").get(&Stock::key("tea").unwrap()).await;
    assert!(matches!(wrong_key_result, Err(Error::Invalid(error)) if error.kind() == ErrorKind::Key));
}

#[tokio::test]
async fn projection_returns_requested_attributes() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(read_only)]
    struct Label {
        #[dyno(rename = "addr")]
        address: Address,
    }

    let table = create_shop_table().await;
    let order = create_order(2026, "a");
    table.put(&order).await.unwrap();
    let key = order.to_key().unwrap();
    let label = table.get(&key).project(Projection::of::<Label>()).read_as().await.unwrap();
    assert_eq!(label, Some(Label { address: order.address }));

    let city =
        table.get(&key).project(Order::fields().address().city()).read_as::<Item>().await.unwrap().unwrap();
    let mut names: Vec<_> = city.keys().collect();
    names.sort();
    assert_eq!(names, ["addr", "pk", "sk", "type"]);
    assert_eq!(city["addr"], Item::from([("c", "Berlin")]).into());
}

#[tokio::test]
async fn filter_conditions_match_rust_semantics() {
    let table = create_shop_table().await;
    let mut orders: Vec<_> = ["a", "b", "c", "d"].map(|id| create_order(2026, id)).into();
    orders[0].priority = 1;
    orders[0].note = Some("Berlin".into());
    orders[1].status = Status::Shipped;
    orders[1].address.city = "Bern".into();
    orders[2].tags = ["gift".into(), "big".into()].into();
    orders[3].labels.insert("a.b #c :d[0]".into(), 7);
    orders[3].lines.push(create_line("rum", 2));
    table.batch().put_all(&orders).put(&create_stock("tea", 1)).await.unwrap();

    let fields = Order::fields();
    let cases: [(Condition<Order>, &str); 22] = [
        (fields.address().city().eq("Bern"), "b"),
        (fields.address().city().ne("Bern"), "acd"),
        (fields.address().city().begins_with("Berl"), "acd"),
        (fields.note().contains_text("erl"), "a"),
        (fields.note().eq(fields.address().city()), "a"),
        (fields.note().eq(None), "bcd"),
        (fields.note().ne("Berlin"), "bcd"),
        (fields.note().is_some(), "a"),
        (fields.priority().lt(5), "a"),
        (fields.priority().between(2, 5), "bcd"),
        (fields.priority().is_in(5..=250), "bcd"),
        (fields.priority().is_in(0..0), ""),
        (fields.status().eq(Status::Shipped), "b"),
        (fields.tags().contains("gift"), "c"),
        (fields.tags().size().eq(0), "abd"),
        (fields.tags().size().lt(2), "abd"),
        (fields.lines().size().ge(2), "d"),
        (fields.lines().at(1).quantity().ge(2), "d"),
        (fields.lines().contains(create_line("rum", 2)), "d"),
        (fields.labels().entry("a.b #c :d[0]").eq(7), "d"),
        (!fields.priority().gt(1).and(fields.status().eq(Status::Open)), "ab"),
        (fields.priority().le(1).or(fields.tags().exists()).and(fields.note().not_exists()), "c"),
    ];
    for (filter, expected) in cases {
        let description = format!("{filter:?}");
        let result = table.query(Order::partition("ada")).filter(filter).await;
        assert_eq!(collect_ids(&result.unwrap()).concat(), expected, "{description}");
    }
    assert_eq!(table.scan().filter(Condition::<Stock>::is_tagged()).await.unwrap(), [create_stock("tea", 1)]);
}

#[tokio::test]
async fn large_batch_is_split_into_requests() {
    let table = create_shop_table().await;
    let stocks: Vec<_> = (0..260).map(|index| create_stock(&format!("{index:03}"), index)).collect();
    assert_eq!(table.batch().put_all(&stocks).send().await.unwrap().len(), 11);

    let keys: Vec<_> = stocks
        .iter()
        .chain(&stocks[..5])
        .chain([&create_stock("none", 0)])
        .map(|stock| stock.to_key().unwrap())
        .collect();
    let mut page = table.get_many(&keys).consistent().send().await.unwrap();
    page.items.sort_by_key(|stock| stock.left);
    assert_eq!((page.outputs.len(), page.items), (3, stocks));

    keys[1..260].iter().fold(table.batch(), |batch, key| batch.delete(key)).await.unwrap();
    assert_eq!(table.scan::<Stock>().await.unwrap(), [create_stock("000", 0)]);

    let error = table.batch().put(&create_stock("fine", 1)).put(&create_stock("a#b", 1)).await.unwrap_err();
    assert!(error.to_string().starts_with("[1].pk: `sku` contains the separator '#'"), "{error}");
    assert_eq!(table.scan::<Stock>().await.unwrap().len(), 1);
}

#[tokio::test]
async fn transaction_is_atomic() {
    let table = create_shop_table().await;
    let order = create_order(2026, "a");
    table
        .batch()
        .put_all([create_stock("tea", 3), create_stock("rum", 1), create_stock("gin", 0)])
        .await
        .unwrap();
    let [tea, rum, gin] = ["tea", "rum", "gin"].map(|sku| Stock::key(sku).unwrap());
    let left = Stock::fields().left();
    let create_purchase = |rum_quantity, gin_left| {
        Transaction::new(table.client())
            .and(table.put(&order).if_absent())
            .and(table.update(&tea, left.subtract(1)))
            .and(table.update(&rum, left.subtract(rum_quantity)))
            .and(table.check(&gin, left.eq(gin_left)))
    };
    let read_order_and_tea_count = async || {
        let mut reads = ReadTransaction::new(table.client());
        let order = reads.add(table.get(&order.to_key().unwrap()));
        let tea = reads.add(table.get(&tea));
        let mut snapshot = reads.send().await.unwrap();
        (snapshot.take(order).unwrap(), snapshot.take(tea).unwrap().unwrap().left)
    };

    let Err(Error::Condition(failed)) = create_purchase(2, 5).await else {
        panic!("expected a condition error")
    };
    assert_eq!((failed.position, failed.action), (Some(2), ActionKind::Update));
    assert!(matches!(&failed.refusal, Refusal::OutOfBounds(path) if path.to_string() == "left"));
    assert_eq!(failed.old().unwrap(), Some(create_stock("rum", 1)));
    let others: Vec<_> =
        failed.others.iter().map(|other| (other.position, other.action, &other.refusal)).collect();
    assert_eq!(others, [(Some(3), ActionKind::ConditionCheck, &Refusal::Condition)]);
    assert_eq!(read_order_and_tea_count().await, (None, 3));

    create_purchase(1, 0).await.unwrap();
    assert_eq!(read_order_and_tea_count().await, (Some(order.clone()), 2));
}

#[tokio::test]
async fn invalid_transaction_is_rejected_before_sending() {
    let table = create_shop_table().await;
    let mut oversized = Transaction::new(table.client());
    oversized.extend((0..101).map(|index| table.put(&create_stock(&index.to_string(), 1))));
    let with_options = Transaction::new(table.client()).and(table.put(&create_stock("a", 1)).with(|put| put));
    for transaction in [Transaction::new(table.client()), oversized, with_options] {
        assert!(matches!(transaction.await, Err(Error::Invalid(_))));
    }
}

#[tokio::test]
async fn key_of_matches_only_top_level_attributes() {
    let client = create_shop_table().await.client().clone();
    for name in ["pk", "a\"b", "a\\", "/\n\u{8}\u{1f}\u{7f}", "é€", ":{"] {
        let nested_map = Item::from([(name, "nested")]);
        let mut item = Item::from([("x,", nested_map.clone()), (&format!("a,\"{name}"), nested_map)]);
        item.insert("text", format!(",\"{name}\":{{"));
        let table = Table::with_sort_key(&client, "shop", name, "sk");
        item.insert("sk", 7);
        assert_eq!(table.key_of(&item).unwrap_err().kind(), ErrorKind::Key, "{name:?}");

        item.insert(name, "top");
        let mut expected = Item::from([(name, "top")]);
        expected.insert("sk", 7);
        assert_eq!(table.key_of(&item).unwrap().attributes(), &expected, "{name:?}");
    }
}
