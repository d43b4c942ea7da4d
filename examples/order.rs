//! Writes an order as DynamoDB JSON, reads it back, and compares its cost before and after adding attributes.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use dynojson::{Capacity, Dyno, Prices, ReadMode, Traffic, WriteMode};

#[derive(Dyno, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
#[dyno(partition_key(pk = "CUSTOMER#{customer_id}"), sort_key(sk = "ORDER#{order_id}"), budget = "4 KB")]
struct Order {
    #[dyno(key_only, max_len = 36)]
    customer_id: String,
    #[dyno(key_only, max_len = 36)]
    order_id: String,
    #[dyno(rename = "at", epoch_millis, accept(timestamp))]
    placed_at: SystemTime,
    #[dyno(skip_default = "EUR", max_len = 3)]
    currency: String,
    #[dyno(max_items = 40)]
    lines: Vec<Line>,
    #[dyno(set, max_items = 8, max_len = 16)]
    tags: BTreeSet<String>,
}

#[derive(Dyno, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[dyno(rename = "sku", max_len = 16)]
    product_code: String,
    #[dyno(rename = "qty", skip_default = 1)]
    quantity: u16,
    #[dyno(rename = "price")]
    unit_price: f64,
    #[dyno(skip_default)]
    gift_wrapped: bool,
}

/// The same order with serde's names, and with every field stored.
#[derive(Dyno)]
#[serde(rename_all = "camelCase")]
#[dyno(partition_key(pk = "CUSTOMER#{customer_id}"), sort_key(sk = "ORDER#{order_id}"))]
struct OriginalOrder {
    customer_id: String,
    order_id: String,
    #[dyno(timestamp)]
    placed_at: SystemTime,
    currency: String,
    lines: Vec<OriginalLine>,
    #[dyno(set)]
    tags: BTreeSet<String>,
}

#[derive(Dyno)]
#[serde(rename_all = "camelCase")]
struct OriginalLine {
    product_code: String,
    quantity: u16,
    unit_price: f64,
    gift_wrapped: bool,
}

fn create_original_order(line_count: u16) -> OriginalOrder {
    let create_line = |number| OriginalLine {
        product_code: format!("TEA-{number:04}"),
        quantity: if number % 2 == 0 { 2 } else { 1 },
        unit_price: 4.95,
        gift_wrapped: false,
    };
    OriginalOrder {
        customer_id: "c-77".into(),
        order_id: "o-1042".into(),
        placed_at: SystemTime::UNIX_EPOCH + Duration::from_millis(1_790_000_000_123),
        currency: "EUR".into(),
        lines: (1..=line_count).map(create_line).collect(),
        tags: ["express".into(), "gift".into()].into(),
    }
}

/// Reads the item of `original` as an `Order`, which accepts the earlier names and forms.
fn convert_order(original: &OriginalOrder) -> dynojson::Result<Order> {
    dynojson::from_item(dynojson::to_item(original)?)
}

fn main() -> dynojson::Result<()> {
    let order = convert_order(&create_original_order(2))?;
    let text = dynojson::to_string(&order)?;
    println!("{text}\n");

    let decoded: Order = dynojson::from_str(&text)?;
    assert_eq!(decoded, order);
    println!("It deserializes to an equal value: {decoded:?}\n");
    println!("{}\n", dynojson::measure(&order)?);

    let traffic =
        Traffic { items: 10_000_000, writes: 100_000_000, reads: 100_000_000, ..Traffic::default() };
    let prices = Prices::default();
    println!("With 10 million orders, and 100 million writes and reads a month, at {prices}:");
    for original in [2, 24].map(create_original_order) {
        let size_before = dynojson::item_size(&original)?;
        let size_after = dynojson::item_size(&convert_order(&original)?)?;
        let compute_cost = |bytes| Capacity::of(bytes).monthly_cost(&traffic, &prices).total();
        println!("\nAn order of {} lines", original.lines.len());
        for (label, bytes) in [("before", size_before), ("after ", size_after)] {
            let write_units = Capacity::of(bytes).write_units(WriteMode::Standard);
            let read_units = Capacity::of(bytes).read_units(ReadMode::Eventual);
            let cost = compute_cost(bytes);
            println!(
                "  {label} {bytes:>5} bytes  write units: {write_units}  read units: {read_units}  ${cost:.2} a month"
            );
        }
        let saved_cost = compute_cost(size_before) - compute_cost(size_after);
        println!("  saved  {:>5} bytes  ${saved_cost:.2} a month", size_before - size_after);
    }
    Ok(())
}
