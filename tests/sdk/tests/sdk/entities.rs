//! A typed call sees and changes only items of its own entity.

use dynojson::expr::{Keyed, Projection, Refusal};
use dynojson::sdk::{Error, Table, Transaction};
use dynojson::{Dyno, ErrorKind, Item, Value, to_item};

use crate::fixtures::create_shop_table;

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "order"), partition_key(pk = "C#{customer}"), sort_key(sk = "ORDER#{id}"))]
struct Order {
    customer: u8,
    id: u8,
    #[dyno(rename = "t")]
    total: u32,
    #[serde(default)]
    copy_count: u8,
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "line"), partition_key(pk = "C#{customer}"), sort_key(sk = "ORDER#{id}#LINE#{n:03}"))]
struct Line {
    customer: u8,
    id: u8,
    n: u8,
    total: u32,
}

const ORDER: Order = Order { customer: 1, id: 1, total: 100, copy_count: 2 };
const LINES: [Line; 2] =
    [Line { customer: 1, id: 1, n: 1, total: 60 }, Line { customer: 1, id: 1, n: 2, total: 40 }];

async fn create_order_table() -> Table {
    let table = create_shop_table().await;
    table.batch().put(&ORDER).put_all(&LINES).await.unwrap();
    table
}

#[track_caller]
fn get_invalid_message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    let Err(Error::Invalid(error)) = result else { panic!("expected `Error::Invalid`, found {result:?}") };
    error.to_string()
}

#[tokio::test]
async fn a_query_or_scan_skips_and_counts_other_entities() {
    let table = create_order_table().await;
    let mut untagged_line = to_item(&Line { customer: 1, id: 1, n: 3, total: 0 }).unwrap();
    untagged_line.remove("type");
    table.put(&untagged_line).await.unwrap();

    let page = table.query(Order::partition(1)).all().await.unwrap();
    assert_eq!((page.items, page.other_entity_count), (vec![ORDER], 3));
    assert_eq!(table.scan::<Order>().await.unwrap(), [ORDER]);
    assert_eq!(table.scan::<Line>().await.unwrap().len(), 3);
    let totals = table.query(Order::partition(1)).project(Order::fields().total()).read_as::<Item>();
    assert_eq!(totals.await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_enum_skips_an_unknown_variant_only_on_request() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Entity {
        Order(Order),
    }

    let table = create_order_table().await;
    assert!(matches!(table.scan::<Entity>().await, Err(Error::Unreadable(_))));
    assert_eq!(table.scan::<Entity>().skip_unknown_entities().await.unwrap(), [Entity::Order(ORDER)]);
    let page = table.scan::<Entity>().lenient().await.unwrap();
    assert_eq!((page.items.len(), page.unreadable.len()), (1, 2));
}

#[tokio::test]
async fn a_call_on_one_item_rejects_another_entity() {
    let table = create_shop_table().await;
    let fields = Order::fields();
    let mut team = to_item(&ORDER).unwrap();
    team.insert("type", "team");
    team.insert("total", 7);
    table.put(&team).await.unwrap();

    let key = ORDER.to_key().unwrap();
    let Err(Error::Unreadable(unreadable)) = table.get(&key).await else { panic!("a team read as an order") };
    assert_eq!(unreadable.error.kind(), ErrorKind::UnknownEntity);
    for result in [
        table.update(&key, fields.total().set(1)).await,
        table.update(&key, fields.total().set(1).upsert()).await,
        table.delete(&key).await,
        Transaction::new(table.client()).and(table.check(&key, fields.total().gt(0))).await,
    ] {
        assert_eq!(result.unwrap_err().refusal(), Some(&Refusal::OtherEntity));
    }
    assert!(!table.backfill::<Order>(&team).await.unwrap());
    assert_eq!(table.scan::<Item>().await.unwrap(), [team]);
}

#[tokio::test]
async fn an_upsert_creates_a_readable_item_or_is_rejected() {
    let table = create_shop_table().await;
    let fields = Order::fields();
    let key = ORDER.to_key().unwrap();
    let message = get_invalid_message(table.update(&key, fields.copy_count().set(2).upsert()).await);
    assert!(message.contains("without `t`"), "{message}");
    table.update(&key, fields.copy_count().set(2).and(fields.total().add(100)).upsert()).await.unwrap();
    assert_eq!(table.scan::<Item>().await.unwrap(), [to_item(&ORDER).unwrap()]);
}

#[tokio::test]
async fn an_upsert_writes_the_tag_of_its_enum() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Entity {
        #[dyno(partition_key(pk = "U#{id}"), sort_key(sk = "U"))]
        User { id: u8, age: Option<u8> },
    }

    let table = create_shop_table().await;
    let key = Entity::user_key(1).unwrap();
    table.update(&key, dynojson::expr::attribute::<_, u8>("age").set(3).upsert()).await.unwrap();
    assert_eq!(table.get(&key).await.unwrap(), Some(Entity::User { id: 1, age: Some(3) }));
}

#[tokio::test]
async fn a_projection_is_read_only_as_a_type_that_it_covers() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(read_only)]
    struct Total {
        #[dyno(rename = "t")]
        total: u32,
    }

    #[derive(Dyno, Debug)]
    #[dyno(read_only)]
    struct MisnamedTotal {
        #[expect(dead_code, reason = "the view is rejected before a read")]
        total: Option<u32>,
    }

    let table = create_order_table().await;
    let fields = Order::fields();
    let key = ORDER.to_key().unwrap();
    let without_copy_count = Projection::from(fields.customer()).and(fields.id()).and(fields.total());
    let message = get_invalid_message(table.get(&key).project(without_copy_count).await);
    assert!(message.contains("copy_count"), "{message}");
    let message = get_invalid_message(table.get(&key).read_as::<MisnamedTotal>().await);
    assert!(message.contains("total"), "{message}");
    let totals = table.query(Order::partition(1)).project(Projection::of::<Total>()).read_as::<Total>();
    assert_eq!(totals.await.unwrap(), [Total { total: 100 }]);
}

#[tokio::test]
async fn a_stale_primary_key_is_reported_and_moved_by_a_backfill() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "PRICE"), sort_key(sk = "P#{amount}"))]
    struct Before {
        amount: rust_decimal::Decimal,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(partition_key(pk = "PRICE"), sort_key(sk = "P#{amount}"))]
    struct After {
        #[dyno(number)]
        amount: rust_decimal::Decimal,
    }

    let table = create_shop_table().await;
    let amount = "1.50".parse().unwrap();
    table.put(&Before { amount }).await.unwrap();
    let Err(Error::Unreadable(stale)) = table.scan::<After>().await else { panic!("a stale key was read") };
    assert!(stale.to_string().contains("P#1.50") && stale.error.to_string().contains("P#1.5\""), "{stale}");

    assert!(table.backfill::<After>(&stale.item).await.unwrap());
    assert_eq!(table.scan::<After>().await.unwrap(), [After { amount }]);
    assert_eq!(table.scan::<Item>().await.unwrap()[0]["sk"], Value::from("P#1.5"));
}

#[tokio::test]
async fn a_request_that_dynamodb_rejects_is_not_sent() {
    let table = create_shop_table().await;
    let fields = Order::fields();
    let key = ORDER.to_key().unwrap();
    let twice = Transaction::new(table.client()).and(table.put(&ORDER)).and(table.delete(&key));
    assert!(get_invalid_message(twice.await).contains("ORDER#1"));
    assert!(get_invalid_message(table.scan::<Order>().segment(5, 2).await).contains("segment"));
    assert!(
        get_invalid_message(table.delete(&key).condition(fields.total().eq(fields.total())).await)
            .contains("itself")
    );

    let pk = dynojson::expr::attribute::<Item, String>("pk");
    let either = dynojson::expr::KeyCondition::new(None, pk.eq("a").or(pk.eq("b")));
    assert!(get_invalid_message(table.query(either).await).contains("key condition"));
}
