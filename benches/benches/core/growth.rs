//! Measures how the time per byte changes when items are ten times larger.

use dynojson::Item;
use dynojson_benches::Table;
use dynojson_benches::derived_orders::Order;

use crate::case::{Input, Jobs, Payload};
use crate::codec::Dynojson;
use crate::{order, scalars, structures};

/// The ratio in this column is per byte of text, so it is 1 for linear complexity.
const LARGE_INPUT_COLUMN: &str = "ten times the size, per byte";

fn run_rows<T: Payload>(table: &mut Table, name: &str, inputs: [Input; 2]) {
    let [small, large] = inputs.map(|input| Jobs::new_verified::<Dynojson, T, Dynojson>(&input));
    table
        .start_row(format!("growth of {name}, write"), small.write)
        .add_peer(LARGE_INPUT_COLUMN, large.write)
        .run();
    table
        .start_row(format!("growth of {name}, read"), small.read)
        .add_peer(LARGE_INPUT_COLUMN, large.read)
        .run();
}

/// The two inputs of a row have the same total size: the second has a tenth as many items, each ten
/// times larger.
pub fn run_benchmarks(table: &mut Table) {
    let generate_map_inputs = || [structures::generate_maps(10, 800), structures::generate_maps(1, 8000)];
    run_rows::<Order>(
        table,
        "lists",
        [order::generate_large_orders(10, 1000), order::generate_large_orders(1, 10_000)],
    );
    run_rows::<scalars::Sets>(
        table,
        "sets",
        [scalars::generate_sets(10, 1000), scalars::generate_sets(1, 10_000)],
    );
    run_rows::<structures::Maps>(table, "hash maps", generate_map_inputs());
    run_rows::<Item>(table, "Item", generate_map_inputs());
    run_rows::<structures::Node>(
        table,
        "depth",
        [structures::generate_nested_maps(5000, 3), structures::generate_nested_maps(500, 30)],
    );
}
