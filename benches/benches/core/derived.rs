//! Benchmarks for features of the `Dyno` derive: stored names, aliases and single-table enums.

use dynojson::{Dyno, Item};
use dynojson_benches::derived_orders::{Address, Line, Order};
use dynojson_benches::{Table, orders};
use serde::{Deserialize, Serialize};

use crate::case::{Case, Input, create_job};
use crate::order::{ORDER_COUNT, WireOrder};

#[derive(Clone, Dyno)]
#[serde(tag = "type")]
enum Entity {
    Order(Order),
    Address(Address),
}

/// `Entity` with serde's derive, which buffers the item to find its tag.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum SerdeEntity {
    Order(orders::Order),
    Address(orders::Address),
}

#[derive(Dyno)]
#[dyno(shorten)]
struct Shortened {
    pk: String,
    sk: String,
    email: String,
    created_at: u64,
    total: f64,
    paid: bool,
    address: Address,
    lines: Vec<Line>,
    tags: Vec<String>,
    note: Option<String>,
}

fn generate_entities() -> Vec<SerdeEntity> {
    orders::generate_orders(ORDER_COUNT).into_iter().map(SerdeEntity::Order).collect()
}

pub fn run_benchmarks(table: &mut Table) {
    Case::new::<Entity>(Input::from_values(&generate_entities()))
        .add_serde_dynamo_peers::<SerdeEntity>()
        .add_plain_json_peers::<SerdeEntity>()
        .run(table, "tagged enum");
}

/// Compares reading with each feature against reading a struct that has no stored names and no tag.
pub fn run_overhead_benchmarks(table: &mut Table) {
    fn run_row<T: for<'de> Deserialize<'de>>(
        table: &mut Table,
        name: &str,
        texts: &[String],
        reference_texts: &[String],
    ) {
        table
            .start_row(name, create_job(texts, |text| dynojson::from_str::<T>(text).unwrap()))
            .add_peer(
                "untagged struct",
                create_job(reference_texts, |text| dynojson::from_str::<Order>(text).unwrap()),
            )
            .add_peer(
                "wire, sonic-rs",
                create_job(reference_texts, |text| sonic_rs::from_str::<WireOrder>(text).unwrap()),
            )
            .unit_count(ORDER_COUNT)
            .run();
    }

    let reference_texts = Input::from_values(&orders::generate_orders(ORDER_COUNT)).texts;
    let tag = r#""type":{"S":"Order"}"#;
    let tag_first_texts: Vec<_> =
        reference_texts.iter().map(|text| format!("{{{tag},{}", &text[1..])).collect();
    let tag_last_texts: Vec<_> =
        reference_texts.iter().map(|text| format!("{},{tag}}}", &text[..text.len() - 1])).collect();
    run_row::<Entity>(table, "tag first", &tag_first_texts, &reference_texts);
    run_row::<Entity>(
        table,
        "tag anywhere",
        &Input::from_values(&generate_entities()).texts,
        &reference_texts,
    );
    run_row::<Entity>(table, "tag last", &tag_last_texts, &reference_texts);

    let shorten_names = |text: &String| {
        let stored = dynojson::to_item(&dynojson::from_str::<Shortened>(text).unwrap()).unwrap();
        serde_json::from_str::<serde_json::Value>(&Item::to_plain_json(&stored)).unwrap()
    };
    let short_input = Input::from_values(&reference_texts.iter().map(shorten_names).collect::<Vec<_>>());
    run_row::<Shortened>(table, "short names", &short_input.texts, &reference_texts);
    run_row::<Shortened>(table, "aliases", &reference_texts, &reference_texts);
}
