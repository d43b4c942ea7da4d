//! Compares `Item` with `IndexMap`, which could replace it, and the encoding `timestamp` with jiff alone.

use std::time::{Duration, SystemTime};

use dynojson::{Item, Value};
use dynojson_benches::Table;
use serde::{Deserialize, Serialize, Serializer};

use crate::generate_values;

type IndexMap = indexmap::IndexMap<String, Value, foldhash::fast::RandomState>;

const LIBRARY_COLUMN: &str = "library";

fn run_item_rows(table: &mut Table, attribute_count: usize) {
    let names = generate_values(attribute_count, |rng| (0..8).map(|_| rng.lowercase()).collect::<String>());
    let entries = || names.iter().map(|name| (name.clone(), Value::Null));
    let (item, map) = (Item::from_iter(entries()), IndexMap::from_iter(entries()));
    table
        .start_row(format!("Item of {attribute_count} or IndexMap, build"), || Item::from_iter(entries()))
        .add_peer(LIBRARY_COLUMN, || IndexMap::from_iter(entries()))
        .run();
    table
        .start_row(format!("Item of {attribute_count} or IndexMap, clone"), || item.clone())
        .add_peer(LIBRARY_COLUMN, || map.clone())
        .run();
    table
        .start_row(format!("Item of {attribute_count} or IndexMap, lookup"), || {
            names.iter().filter(|name| item.contains_key(name)).count()
        })
        .add_peer(LIBRARY_COLUMN, || names.iter().filter(|name| map.contains_key(*name)).count())
        .run();
}

#[derive(Serialize, Deserialize)]
struct OwnCalendar {
    #[serde(with = "dynojson::timestamp")]
    times: Vec<SystemTime>,
}

#[derive(Serialize, Deserialize)]
struct JiffCalendar {
    times: Vec<JiffTime>,
}

#[derive(Serialize, Deserialize)]
struct JiffTime(#[serde(serialize_with = "serialize_nine_decimals")] jiff::Timestamp);

fn serialize_nine_decimals<S: Serializer>(time: &jiff::Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.9}"))
}

fn run_calendar_rows(table: &mut Table) {
    let times =
        generate_values(1000, |rng| SystemTime::UNIX_EPOCH + Duration::from_nanos(rng.u64(..1 << 61)));
    let jiff = JiffCalendar { times: times.iter().map(|&time| JiffTime(time.try_into().unwrap())).collect() };
    let own = OwnCalendar { times };
    let text = dynojson::to_string(&own).unwrap();
    assert_eq!(dynojson::to_string(&jiff).unwrap(), text);
    table
        .start_row("timestamp or jiff, write", || dynojson::to_string(&own).unwrap())
        .add_peer(LIBRARY_COLUMN, || dynojson::to_string(&jiff).unwrap())
        .unit_count(own.times.len())
        .run();
    table
        .start_row("timestamp or jiff, read", || dynojson::from_str::<OwnCalendar>(&text).unwrap())
        .add_peer(LIBRARY_COLUMN, || dynojson::from_str::<JiffCalendar>(&text).unwrap())
        .unit_count(own.times.len())
        .run();
}

pub fn run_benchmarks(table: &mut Table) {
    run_item_rows(table, 8);
    run_item_rows(table, 100);
    run_calendar_rows(table);
}
