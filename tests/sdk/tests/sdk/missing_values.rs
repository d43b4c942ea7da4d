//! Updates that depend on an attribute that is missing, is `NULL` or has a serde default.

use std::collections::BTreeSet;

use dynojson::expr::{Key, Refusal};
use dynojson::sdk::Table;
use dynojson::{Dyno, Item, Value};

use crate::fixtures::{Address, create_shop_table};

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(partition_key(pk = "USER#{id}"), sort_key(sk = "USER"))]
#[serde(default)]
struct User {
    id: u8,
    name: String,
    credit: u8,
    seen: Vec<u8>,
    #[dyno(set)]
    roles: BTreeSet<String>,
    #[dyno(set)]
    tags: BTreeSet<String>,
    nickname: Option<String>,
    visits: Option<u8>,
    address: Option<Address>,
}

impl Default for User {
    fn default() -> User {
        User {
            id: 1,
            name: "Ada".into(),
            credit: 10,
            seen: vec![1],
            roles: ["reader".into()].into(),
            tags: BTreeSet::new(),
            nickname: None,
            visits: None,
            address: None,
        }
    }
}

/// Creates a table with one user, whose item contains only its key and `attributes`.
async fn create_table_with_user(attributes: Item) -> (Table, Key<User>) {
    let table = create_shop_table().await;
    let key = User::key(1).unwrap();
    table.put(&key.attributes().clone().into_iter().chain(attributes).collect::<Item>()).await.unwrap();
    (table, key)
}

#[tokio::test]
async fn update_uses_default_for_missing_attribute() {
    let (table, key) = create_table_with_user(Item::new()).await;
    let fields = User::fields();
    let update = fields
        .credit()
        .subtract(3)
        .and(fields.seen().append([2]))
        .and(fields.tags().insert(["x"]))
        .and(fields.visits().add(1));
    let expected =
        User { credit: 7, seen: vec![1, 2], tags: ["x".into()].into(), visits: Some(1), ..User::default() };
    assert_eq!(table.update(&key, update).return_new().await.unwrap(), expected);
}

#[tokio::test]
async fn set_update_is_rejected_if_non_empty_default_would_apply() {
    let (table, key) = create_table_with_user(Item::new()).await;
    let roles = User::fields().roles();
    let get_refusal = async |update| table.update(&key, update).await.unwrap_err().refusal().cloned();
    assert_eq!(get_refusal(roles.insert(["admin"])).await, Some(Refusal::NoValue(roles.path())));
    assert_eq!(get_refusal(roles.delete(["reader"])).await, Some(Refusal::NoValue(roles.path())));

    table.update(&key, roles.set(BTreeSet::from(["admin".into(), "owner".into()]))).await.unwrap();
    table.update(&key, roles.delete(["owner"])).await.unwrap();
    table.update(&key, roles.delete(["owner"])).await.unwrap();
    assert_eq!(get_refusal(roles.delete(["admin"])).await, Some(Refusal::Emptied(roles.path())));
}

#[tokio::test]
async fn update_rejects_null_operand_or_parent() {
    let nulls = ["tags", "nickname", "visits", "address"].map(|name| (name, Value::Null));
    let (table, key) = create_table_with_user(nulls.into()).await;
    let fields = User::fields();
    for (update, path) in [
        (fields.tags().insert(["x"]), fields.tags().path()),
        (fields.visits().add(1), fields.visits().path()),
        (fields.name().set(fields.nickname()), fields.nickname().path()),
        (fields.nickname().set_if_not_exists("x"), fields.nickname().path()),
        (fields.address().zip().set("0150"), fields.address().path()),
    ] {
        assert_eq!(table.update(&key, update).await.unwrap_err().refusal(), Some(&Refusal::NoValue(path)));
    }
    assert_eq!(table.get(&key).await.unwrap(), Some(User::default()));
}
