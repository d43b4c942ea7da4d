//! The types of [`orders`](crate::orders) with `#[derive(Dyno)]`. They read and write the same items.

#![allow(missing_docs)]

use dynojson::Dyno;

#[derive(Clone, Dyno)]
pub struct Order {
    pk: String,
    sk: String,
    email: String,
    created_at: u64,
    total: f64,
    paid: bool,
    address: Address,
    lines: Vec<Line>,
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Clone, Dyno)]
pub struct Address {
    street: String,
    city: String,
    zip: String,
    country: String,
}

#[derive(Clone, Dyno)]
pub struct Line {
    sku: String,
    quantity: u32,
    price: f64,
}
