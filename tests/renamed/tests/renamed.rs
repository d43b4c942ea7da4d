//! `#[dyno(crate = "path")]`, in a crate that depends on neither `dynojson` nor `serde` by name.

use std::collections::BTreeSet;

use storage::expr::{Expressions, Keyed};
use storage::{Dyno, Item};

mod facade {
    pub use storage as inner;
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(crate = "storage", shorten, tag(type = "order"), partition_key(pk = "ORDER#{id}"))]
#[dyno(index(by_shard, partition_key(shard = compute_shard(id)), sort_key(expires_at)))]
struct Order {
    id: u8,
    #[serde(with = "storage::ttl")]
    expires_at: u64,
    #[dyno(set, max_items = 2)]
    tags: BTreeSet<String>,
    #[dyno(number, scale = 2)]
    cost: String,
    shipping_address: Address<String>,
    #[dyno(rest)]
    rest: Item,
}

fn compute_shard(id: &u8) -> String {
    (id % 4).to_string()
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(crate = "crate::facade::inner")]
struct Address<T> {
    #[dyno(rename = "c")]
    city: T,
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(crate = "::storage")]
#[serde(tag = "type", rename_all = "lowercase")]
enum Entity {
    Order(Box<Order>),
    #[dyno(partition_key(pk = "NOTE#{id}"))]
    Note {
        id: u8,
    },
}

const ORDER: &str = concat!(
    r#"{"type":{"S":"order"},"pk":{"S":"ORDER#7"},"shard":{"S":"3"},"id":{"N":"7"},"expires_at":{"N":"60"},"#,
    r#""tags":{"SS":["a"]},"cost":{"N":"1.5"},"sa21":{"M":{"c":{"S":"Gent"}}}}"#
);

fn create_order() -> Order {
    Order {
        id: 7,
        expires_at: 60,
        tags: ["a".to_owned()].into(),
        cost: "1.5".into(),
        shipping_address: Address { city: "Gent".into() },
        rest: Item::new(),
    }
}

#[test]
fn items_round_trip() {
    assert_eq!(storage::to_string(&create_order()).unwrap(), ORDER);
    assert_eq!(storage::from_str::<Order>(ORDER).unwrap(), create_order());
    assert_eq!(storage::from_str::<Entity>(ORDER).unwrap(), Entity::Order(Box::new(create_order())));
}

#[test]
fn keys_are_built_and_parsed() {
    let key = Order::key(7).unwrap();
    assert_eq!(storage::to_string(&key).unwrap(), r#"{"pk":{"S":"ORDER#7"}}"#);
    assert_eq!(create_order().to_key().unwrap(), key);
    assert_eq!(Order::parse_key(key.attributes()).unwrap(), 7);
    assert_eq!(storage::to_string(&Entity::note_key(2).unwrap()).unwrap(), r#"{"pk":{"S":"NOTE#2"}}"#);
}

#[test]
fn fields_use_stored_names() {
    let expressions = Expressions::builder().filter(Order::fields().id().eq(7)).build().unwrap();
    assert!(expressions.names.values().any(|name| name == "id"), "{expressions:?}");
    let projection = Order::fields().shipping_address().into();
    let expressions = Expressions::builder().projection(projection).build().unwrap();
    assert!(expressions.names.values().any(|name| name == "sa21"), "{expressions:?}");
}
