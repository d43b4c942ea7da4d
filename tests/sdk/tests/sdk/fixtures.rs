//! The entities and the table that most tests share.

use std::collections::{BTreeMap, BTreeSet};

use dynojson::sdk::Table;
use dynojson::{Dyno, Tag};
use dynojson_sdk_tests::{Emulator, TableSpec};

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(tag(type = "order"))]
#[dyno(partition_key(pk = "CUSTOMER#{customer}"), sort_key(sk = "ORDER#{year:04}#{id}"))]
#[dyno(index(open, name = "gsi1", partition_key(gsi1pk = compute_open_index_key(status)), sort_key(gsi1sk = "{year:04}#{priority:02}")))]
pub struct Order {
    pub customer: String,
    pub year: u16,
    pub id: String,
    pub status: Status,
    pub priority: u8,
    #[dyno(rename = "addr")]
    pub address: Address,
    #[dyno(max_items = 3)]
    pub lines: Vec<Line>,
    #[dyno(set, max_items = 3, max_len = 8)]
    pub tags: BTreeSet<String>,
    #[dyno(max_items = 2)]
    pub labels: BTreeMap<String, u32>,
    pub note: Option<String>,
}

#[derive(Dyno, Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Open,
    #[dyno(rename = "S")]
    Shipped,
}

/// Returns `None` unless `status` is `Open`, which makes the index sparse.
fn compute_open_index_key(status: &Status) -> Option<&'static str> {
    (*status == Status::Open).then_some("OPEN")
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Address {
    #[dyno(rename = "c")]
    pub city: String,
    pub zip: Option<String>,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Line {
    pub sku: String,
    pub quantity: u32,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(tag(type = "stock"), partition_key(pk = "STOCK#{sku}"), sort_key(sk = "STOCK"))]
pub struct Stock {
    pub sku: String,
    pub left: u32,
    pub sold: Option<u32>,
}

pub fn create_order(year: u16, id: &str) -> Order {
    Order {
        customer: "ada".into(),
        year,
        id: id.into(),
        status: Status::Open,
        priority: 5,
        address: Address { city: "Berlin".into(), zip: None },
        lines: vec![create_line("tea", 1)],
        tags: BTreeSet::new(),
        labels: BTreeMap::new(),
        note: None,
    }
}

pub fn create_line(sku: &str, quantity: u32) -> Line {
    Line { sku: sku.into(), quantity }
}

pub fn create_stock(sku: &str, left: u32) -> Stock {
    Stock { sku: sku.into(), left, sold: None }
}

pub fn collect_ids(orders: &[Order]) -> Vec<&str> {
    orders.iter().map(|order| order.id.as_str()).collect()
}

/// Returns a handle to the `shop` table without sending a request.
pub fn create_table_handle(client: &aws_sdk_dynamodb::Client) -> Table {
    Table::with_sort_key(client, "shop", "pk", "sk")
}

/// Starts an emulator and creates an empty `shop` table on it.
pub async fn create_shop_table() -> Table {
    let Emulator { client, .. } = Emulator::start().await;
    let indexes = &[("gsi1", &[("gsi1pk", Tag::S), ("gsi1sk", Tag::S)][..])];
    let spec = TableSpec { name: "shop", keys: &[("pk", Tag::S), ("sk", Tag::S)], indexes };
    spec.request(&client).send().await.unwrap();
    create_table_handle(&client)
}
