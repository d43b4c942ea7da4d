//! The effect of updates on stored items and on indexes.

use dynojson::expr::{Key, Keyed, Refusal, Update};
use dynojson::sdk::{Table, Transaction};
use dynojson::{Dyno, Item};

use crate::fixtures::*;

async fn create_table_with_order() -> (Table, Key<Order>) {
    let table = create_shop_table().await;
    let order = create_order(2026, "a");
    table.put(&order).await.unwrap();
    (table, order.to_key().unwrap())
}

#[tokio::test]
async fn update_of_nested_fields_and_collections_matches_put() {
    let (table, key) = create_table_with_order().await;
    let fields = Order::fields();
    let mut expected = create_order(2026, "a");
    let mut assert_update = async |update: Update<Order>, change_expected: fn(&mut Order)| {
        change_expected(&mut expected);
        assert_eq!(table.update(&key, update).return_new().await.unwrap(), expected);
        // An update must store the same item as a put of the expected value.
        let stored = table.get(&key).read_as::<Item>().await.unwrap();
        assert_eq!(stored, Some(dynojson::to_item(&expected).unwrap()));
    };

    assert_update(fields.address().city().set("Oslo").and(fields.address().zip().set("0150")), |order| {
        order.address = Address { city: "Oslo".into(), zip: Some("0150".into()) };
    })
    .await;
    assert_update(fields.lines().at(0).quantity().add(4), |order| order.lines[0].quantity = 5).await;
    assert_update(fields.lines().append([create_line("rum", 1)]), |order| {
        order.lines.push(create_line("rum", 1))
    })
    .await;
    assert_update(fields.lines().prepend([create_line("gin", 1)]), |order| {
        order.lines.insert(0, create_line("gin", 1))
    })
    .await;
    assert_update(fields.lines().remove_at(1), |order| drop(order.lines.remove(1))).await;
    assert_update(fields.labels().entry("size").set(3), |order| order.labels = [("size".into(), 3)].into())
        .await;
    assert_update(fields.labels().entry("a.b").add(2).and(fields.labels().remove_entry("size")), |order| {
        order.labels = [("a.b".into(), 2)].into();
    })
    .await;
    assert_update(fields.tags().insert(["x", "y"]), |order| order.tags = ["x".into(), "y".into()].into())
        .await;
    assert_update(fields.tags().delete(["x"]), |order| order.tags = ["y".into()].into()).await;
    assert_update(fields.tags().set(std::collections::BTreeSet::new()), |order| order.tags.clear()).await;
    assert_update(fields.note().set_if_not_exists("first"), |order| order.note = Some("first".into())).await;
    assert_update(fields.note().set_if_not_exists("second"), |_| {}).await;
    assert_update(fields.note().set(fields.address().city()), |order| order.note = Some("Oslo".into())).await;
    assert_update(fields.note().set(None).and(fields.address().zip().remove()), |order| {
        order.note = None;
        order.address.zip = None;
    })
    .await;
    assert_update(fields.priority().set(7), |order| order.priority = 7).await;
    assert_update(fields.status().set(Status::Shipped), |order| order.status = Status::Shipped).await;
    assert_update(Update::default(), |_| {}).await;
}

#[tokio::test]
async fn arithmetic_accepts_value_and_field_operands() {
    let table = create_shop_table().await;
    let key = Stock::key("tea").unwrap();
    let fields = Stock::fields();
    table.put(&create_stock("tea", 10)).await.unwrap();
    let sell = || {
        fields
            .left()
            .set(fields.left().minus(3))
            .and(fields.sold().set(fields.sold().if_not_exists(0).plus(3)))
    };
    table.update(&key, sell()).await.unwrap();
    table.update(&key, sell()).await.unwrap();
    let restocked =
        table.update(&key, fields.left().set(fields.left().plus(fields.sold()))).return_new().await.unwrap();
    assert_eq!((restocked.left, restocked.sold), (10, Some(6)));
}

#[tokio::test]
async fn update_maintains_sparse_index_keys() {
    let (table, key) = create_table_with_order().await;
    let fields = Order::fields();
    table.put(&Order { priority: 3, ..create_order(2026, "b") }).await.unwrap();
    table.put(&Order { status: Status::Shipped, ..create_order(2026, "c") }).await.unwrap();
    let query_open_ids =
        async || collect_ids(&table.query(Order::open(Status::Open)).await.unwrap()).concat();
    assert_eq!(query_open_ids().await, "ba");

    for (update, expected) in [
        (fields.priority().set(1), "ab"),
        (fields.status().set(Status::Shipped), "b"),
        (fields.status().set(Status::Open), "ab"),
    ] {
        table.update(&key, update).await.unwrap();
        assert_eq!(query_open_ids().await, expected);
    }
    assert_eq!(collect_ids(&table.query(Order::open(Status::Open).gt((2026, 1))).await.unwrap()), ["b"]);
}

#[tokio::test]
async fn update_rejects_overflow_and_exceeded_bounds() {
    let (table, key) = create_table_with_order().await;
    let fields = Order::fields();
    let fill_to_limits = fields
        .tags()
        .insert(["a", "b", "c"])
        .and(fields.labels().entry("x").set(u32::MAX))
        .and(fields.labels().entry("y").set(0));
    let order_at_limits = table.update(&key, fill_to_limits).return_new().await.unwrap();
    let quantity = fields.lines().at(0).quantity();
    for (update, path) in [
        (quantity.subtract(2), "lines[0].quantity"),
        (quantity.set(quantity.minus(2)), "lines[0].quantity"),
        (fields.labels().entry("x").add(1), "labels.x"),
        (fields.labels().entry("z").set(1), "labels"),
        (fields.tags().insert(["d"]), "tags"),
        (fields.lines().append(vec![create_line("rum", 1); 3]), "lines"),
    ] {
        let error = table.update(&key, update).await.unwrap_err();
        assert!(
            matches!(error.refusal(), Some(Refusal::OutOfBounds(error_path)) if error_path.to_string() == path),
            "{error}"
        );
    }
    let no_growth = fields.tags().insert(["a"]).and(fields.labels().entry("y").set(0));
    assert_eq!(table.update(&key, no_growth).return_new().await.unwrap(), order_at_limits);

    let condition_error =
        table.update(&key, quantity.add(1)).condition(fields.note().is_some()).await.unwrap_err();
    assert_eq!(condition_error.refusal(), Some(&Refusal::Condition));
}

#[tokio::test]
async fn only_upsert_creates_missing_item() {
    let table = create_shop_table().await;
    let key = Stock::key("tea").unwrap();
    let restock = || Stock::fields().left().add(2);
    assert_eq!(table.update(&key, restock()).await.unwrap_err().refusal(), Some(&Refusal::NotFound));
    table.update(&key, restock().upsert()).await.unwrap();
    table.update(&key, restock().upsert()).await.unwrap();
    assert_eq!(table.scan::<Item>().await.unwrap(), [dynojson::to_item(&create_stock("tea", 4)).unwrap()]);
}

#[tokio::test]
async fn is_none_matches_missing_and_null_attributes() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "STOCK#{sku}"), sort_key(sk = "STOCK"))]
    struct LegacyStock {
        sku: String,
        left: u32,
        #[dyno(null)]
        sold: Option<u32>,
    }

    let table = create_shop_table().await;
    let legacy_stock = LegacyStock { sku: "null".into(), left: 0, sold: None };
    table
        .batch()
        .put(&legacy_stock)
        .put(&create_stock("absent", 0))
        .put(&Stock { sold: Some(0), ..create_stock("some", 0) })
        .await
        .unwrap();
    let mut unsold = table.scan().filter(Stock::fields().sold().is_none()).await.unwrap();
    unsold.sort_by(|a, b| a.sku.cmp(&b.sku));
    assert_eq!(unsold, [create_stock("absent", 0), create_stock("null", 0)]);
}

#[tokio::test]
async fn empty_update_in_transaction_acts_as_condition_check() {
    let (table, key) = create_table_with_order().await;
    let fields = Order::fields();
    let restock = async |priority: u8| {
        let check = table.update(&key, fields.priority().given(priority));
        Transaction::new(table.client())
            .and(check)
            .and(table.put(&create_stock("tea", priority.into())))
            .await
    };
    restock(5).await.unwrap();
    assert_eq!(restock(6).await.unwrap_err().refusal(), Some(&Refusal::Condition));
    assert_eq!(table.query(Stock::partition("tea")).await.unwrap(), [create_stock("tea", 5)]);
}

#[tokio::test]
async fn batch_applies_last_write_for_duplicate_key() {
    let table = create_shop_table().await;
    let batch =
        table.batch().put_all([create_stock("tea", 1), create_stock("rum", 1), create_stock("tea", 2)]);
    batch.delete(&Stock::key("rum").unwrap()).await.unwrap();
    assert_eq!(table.scan::<Stock>().await.unwrap(), [create_stock("tea", 2)]);
}

#[tokio::test]
async fn upsert_writes_entity_tag_and_index_keys() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type")]
    #[dyno(partition_key(pk = "JOB#{id}"), sort_key(sk = "JOB"))]
    #[dyno(index(queue, name = "gsi1", partition_key(gsi1pk = "QUEUE#{lane}"), sort_key(gsi1sk = "{id}")))]
    #[dyno(index(by_owner, partition_key(held = "OWNER#{owner}")))]
    struct Job {
        id: String,
        #[serde(default)]
        lane: u8,
        runs: u8,
        owner: Option<String>,
    }

    let table = create_shop_table().await;
    let key = Job::key("a").unwrap();
    let fields = Job::fields();
    let error = table.update(&key, fields.runs().add(1).upsert()).await.unwrap_err();
    assert!(error.to_string().contains("lacks the value of `lane`"), "{error}");

    table.update(&key, fields.runs().add(1).and(fields.lane().set(2)).upsert()).await.unwrap();
    let job = Job { id: "a".into(), lane: 2, runs: 1, owner: None };
    assert_eq!(
        table.query(Job::queue(2)).read_as::<Item>().await.unwrap(),
        [dynojson::to_item(&job).unwrap()]
    );
}

#[tokio::test]
async fn constant_sort_key_is_not_matched_as_prefix() {
    let table = create_shop_table().await;
    let log = Item::from([("pk", "STOCK#tea"), ("sk", "STOCKLOG#1")]);
    table.batch().put(&log).put(&create_stock("tea", 1)).await.unwrap();
    assert_eq!(table.query(Stock::partition("tea")).await.unwrap(), [create_stock("tea", 1)]);
}
