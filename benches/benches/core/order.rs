//! Benchmarks the orders with each derive and each text format.

use dynojson::Item;
use dynojson_benches::derived_orders::Order;
use dynojson_benches::{Table, orders, words};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::case::{Case, Input, Payload};
use crate::wire::{Bool, L, M, N, Text};

pub const ORDER_COUNT: usize = 2000;

#[derive(Serialize, Deserialize)]
pub struct WireOrder {
    pk: Text,
    sk: Text,
    email: Text,
    created_at: N<u64>,
    total: N<f64>,
    paid: Bool,
    address: M<WireAddress>,
    lines: L<M<WireLine>>,
    tags: L<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Text>,
}

#[derive(Serialize, Deserialize)]
struct WireAddress {
    street: Text,
    city: Text,
    zip: Text,
    country: Text,
}

#[derive(Serialize, Deserialize)]
struct WireLine {
    sku: Text,
    quantity: N<u32>,
    price: N<f64>,
}

fn create_case<T: Payload + Clone>(input: Input) -> Case {
    Case::new::<T>(input).add_serde_dynamo_peers::<orders::Order>().add_wire_peers::<WireOrder>()
}

/// Generates `count` orders of `line_count` lines. An order of 10,000 lines is near the 400 KB limit.
pub fn generate_large_orders(count: usize, line_count: usize) -> Input {
    let order = orders::generate_orders(1).remove(0);
    let generate_lines = |rng: &mut Rng| (0..line_count).map(|_| orders::generate_line(rng)).collect();
    Input::from_values(&crate::generate_values(count, |rng| orders::Order {
        lines: generate_lines(rng),
        ..order.clone()
    }))
}

pub fn run_benchmarks(table: &mut Table) {
    let all_orders = orders::generate_orders(ORDER_COUNT);
    create_case::<Order>(Input::from_values(&all_orders))
        .add_plain_json_peers::<orders::Order>()
        .run(table, "orders");
    Case::for_bytes::<Order, orders::Order, WireOrder>(Input::from_values(&all_orders))
        .run_with_reuse::<Order>(table, "orders as bytes");
    create_case::<orders::Order>(Input::from_values(&all_orders))
        .add_plain_json_peers::<orders::Order>()
        .run(table, "orders by serde's derive");
    create_case::<Order>(generate_large_orders(1, 10_000))
        .add_plain_json_peers::<orders::Order>()
        .run(table, "400 KB");

    let pretty = Input::with_formatter(&all_orders, |item| dynojson::to_string_pretty(&item).unwrap());
    create_case::<Order>(pretty).run_read(table, "indented");

    // The format of Python's `json.dumps`. No string in an order contains a comma or a colon.
    let format_with_spaces = |item| dynojson::to_string(&item).unwrap().replace(',', ", ").replace(':', ": ");
    create_case::<Order>(Input::with_formatter(&all_orders, format_with_spaces)).run_read(table, "spaced");

    let mut rng = Rng::with_seed(4);
    let with_unknown = Input::with_formatter(&all_orders, |item| {
        // Duplicate each attribute under a random name, so that half of the text is unknown attributes.
        let unknown =
            item.clone().into_iter().map(|(_, value)| (words::generate_word(&mut rng, 8..=14), value));
        let mixed = item.into_iter().zip(unknown).flat_map(|(known, unknown)| [known, unknown]);
        dynojson::to_string(&mixed.collect::<Item>()).unwrap()
    });
    create_case::<Order>(with_unknown)
        .add_plain_json_peers::<orders::Order>()
        .run_read(table, "unknown attributes");
}
