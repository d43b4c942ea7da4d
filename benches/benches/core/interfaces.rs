//! Benchmarks the remaining public functions on the orders, against each peer's closest equivalent.

use std::rc::Rc;

use dynojson::{Item, Wire};
use dynojson_benches::derived_orders::Order;
use dynojson_benches::{Table, orders};
use serde::{Deserialize, Serialize};

use crate::case::{BASELINE_COLUMN, Case, Input, create_job};
use crate::codec::{
    Codec, Dynojson, SERDE_DYNAMO_COLUMNS, SerdeJson, Sonic, WIRE_COLUMNS, from_tree, to_tree,
};
use crate::order::{ORDER_COUNT, WireOrder};

/// Column name for serde_dynamo in the rows that involve no JSON text.
const TREE_COLUMN: &str = "serde_dynamo";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page<T> {
    items: Vec<T>,
}

/// The same orders in the type that each implementation uses.
struct Orders {
    input: Input,
    dyno: Vec<Order>,
    plain: Vec<orders::Order>,
    wire: Vec<WireOrder>,
}

impl Orders {
    fn new() -> Orders {
        let input = Input::from_values(&orders::generate_orders(ORDER_COUNT));
        Orders {
            dyno: input.deserialize_all::<Dynojson, _>(),
            plain: input.deserialize_all::<Dynojson, _>(),
            wire: input.deserialize_all::<SerdeJson, _>(),
            input,
        }
    }
}

/// Runs a row for a write function that has the same name in dynojson, serde_json and sonic-rs.
macro_rules! benchmark_write_function {
    ($table:ident, $orders:ident, $function:ident($($sink:expr)?)) => {
        $table
            .start_row(
                stringify!($function),
                create_job(&$orders.dyno, |order| {
                    dynojson::$function($($sink,)? order).unwrap()
                }),
            )
            .add_peer(
                SERDE_DYNAMO_COLUMNS[0],
                create_job(&$orders.plain, |order| {
                    serde_json::$function($($sink,)? &to_tree(order)).unwrap()
                }),
            )
            .add_peer(
                SERDE_DYNAMO_COLUMNS[1],
                create_job(&$orders.plain, |order| {
                    sonic_rs::$function($($sink,)? &to_tree(order)).unwrap()
                }),
            )
            .add_peer(
                WIRE_COLUMNS[0],
                create_job(&$orders.wire, |order| {
                    serde_json::$function($($sink,)? order).unwrap()
                }),
            )
            .add_peer(
                WIRE_COLUMNS[1],
                create_job(&$orders.wire, |order| {
                    sonic_rs::$function($($sink,)? order).unwrap()
                }),
            )
            .unit_count(ORDER_COUNT)
            .run()
    };
}

/// Runs a row for a read function that has the same name in dynojson, serde_json and sonic-rs.
macro_rules! benchmark_read_function {
    ($table:ident, $texts:ident, $function:ident) => {
        $table
            .start_row(
                stringify!($function),
                create_job(&$texts, |&text| -> Order { dynojson::$function(text).unwrap() }),
            )
            .add_peer(
                SERDE_DYNAMO_COLUMNS[0],
                create_job(&$texts, |&text| from_tree::<orders::Order>(serde_json::$function(text).unwrap())),
            )
            .add_peer(
                SERDE_DYNAMO_COLUMNS[1],
                create_job(&$texts, |&text| from_tree::<orders::Order>(sonic_rs::$function(text).unwrap())),
            )
            .add_peer(
                WIRE_COLUMNS[0],
                create_job(&$texts, |&text| -> WireOrder { serde_json::$function(text).unwrap() }),
            )
            .add_peer(
                WIRE_COLUMNS[1],
                create_job(&$texts, |&text| -> WireOrder { sonic_rs::$function(text).unwrap() }),
            )
            .unit_count(ORDER_COUNT)
            .run()
    };
}

pub fn run_benchmarks(table: &mut Table) {
    let orders = Orders::new();
    benchmark_write_function!(table, orders, to_string());
    benchmark_write_function!(table, orders, to_string_pretty());
    benchmark_write_function!(table, orders, to_writer(&mut Vec::with_capacity(1000)));

    let texts: Vec<&[u8]> = orders.input.texts.iter().map(|text| text.as_bytes()).collect();
    benchmark_read_function!(table, texts, from_slice);
    benchmark_read_function!(table, texts, from_reader);

    benchmark_wire_page(table, &orders);

    let untyped = Case::new::<Item>(orders.input)
        .add_peer_pair::<SerdeJson, Sonic, serde_dynamo::Item>(SERDE_DYNAMO_COLUMNS);
    untyped.run(table, "Item");

    if let Some(path) = crate::get_option("--items=") {
        let texts: Rc<[String]> = std::fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
        let input = Input { items: texts.iter().map(|text| Dynojson::read(text)).collect(), texts };
        Case::new::<Item>(input)
            .add_peer_pair::<SerdeJson, Sonic, serde_dynamo::Item>(SERDE_DYNAMO_COLUMNS)
            .run(table, "Item, from a file");
    }
}

/// Measures `Wire` inside serde_json, on one query page that contains every order.
fn benchmark_wire_page(table: &mut Table, orders: &Orders) {
    let dyno = Page { items: orders.dyno.iter().map(Wire).collect() };
    let build_tree_page = || Page { items: orders.plain.iter().map(to_tree).collect() };
    let wire = Page { items: orders.wire.iter().collect() };
    table
        .start_row("Wire, write", || serde_json::to_string(&dyno).unwrap())
        .add_peer(SERDE_DYNAMO_COLUMNS[0], || serde_json::to_string(&build_tree_page()).unwrap())
        .add_peer(SERDE_DYNAMO_COLUMNS[1], || sonic_rs::to_string(&build_tree_page()).unwrap())
        .add_peer(WIRE_COLUMNS[0], || serde_json::to_string(&wire).unwrap())
        .add_peer(WIRE_COLUMNS[1], || sonic_rs::to_string(&wire).unwrap())
        .unit_count(ORDER_COUNT)
        .run();

    let text = format!(r#"{{"Items":[{}]}}"#, orders.input.texts.join(","));
    let read = || serde_json::from_str::<Page<Wire<Order>>>(&text).unwrap();
    let deserialize_items =
        |page: Page<_>| page.items.into_iter().map(from_tree).collect::<Vec<orders::Order>>();
    assert_eq!(
        deserialize_items(serde_json::from_str(&serde_json::to_string(&read()).unwrap()).unwrap()),
        orders.plain
    );
    table
        .start_row("Wire, read", read)
        .add_peer(SERDE_DYNAMO_COLUMNS[0], || deserialize_items(serde_json::from_str(&text).unwrap()))
        .add_peer(SERDE_DYNAMO_COLUMNS[1], || deserialize_items(sonic_rs::from_str(&text).unwrap()))
        .add_peer(WIRE_COLUMNS[0], || serde_json::from_str::<Page<WireOrder>>(&text).unwrap())
        .add_peer(WIRE_COLUMNS[1], || sonic_rs::from_str::<Page<WireOrder>>(&text).unwrap())
        .unit_count(ORDER_COUNT)
        .run();
}

/// Measures the functions that involve no text. serde_dynamo cannot compute an item's size, so the
/// size functions are compared with building its tree.
pub fn run_tree_benchmarks(table: &mut Table) {
    let Orders { input, dyno, plain, .. } = Orders::new();
    let items: Vec<Item> = input.deserialize_all::<Dynojson, _>();
    let trees: Vec<serde_dynamo::Item> = input.deserialize_all::<SerdeJson, _>();
    for ((order, item), expected) in dyno.iter().zip(&items).zip(&plain) {
        assert_eq!(&dynojson::to_item(order).unwrap(), item);
        assert_eq!(&dynojson::from_item::<orders::Order>(item).unwrap(), expected);
    }

    let mut run_row =
        |name, dynojson_job: &mut dyn FnMut(), peer_job: &mut dyn FnMut(), baseline_job: &mut dyn FnMut()| {
            table
                .start_row(name, dynojson_job)
                .add_peer(TREE_COLUMN, peer_job)
                .add_peer(BASELINE_COLUMN, baseline_job)
                .unit_count(ORDER_COUNT)
                .run();
        };
    let create_clone_job = || create_job(&items, Item::clone);
    let create_to_tree_job = || create_job(&plain, to_tree);
    // `serde_dynamo::from_item` consumes its argument, so the tree must be cloned.
    let create_from_tree_job = || create_job(&trees, |tree| from_tree::<orders::Order>(tree.clone()));
    let read = |item: &Item| dynojson::from_item::<Order>(item).unwrap();
    let read_owned = |item: &Item| dynojson::from_item::<Order>(item.clone()).unwrap();
    run_row(
        "to_item",
        &mut create_job(&dyno, |order| dynojson::to_item(order).unwrap()),
        &mut create_to_tree_job(),
        &mut create_clone_job(),
    );
    run_row(
        "from_item, borrowed",
        &mut create_job(&items, read),
        &mut create_from_tree_job(),
        &mut create_job(&dyno, Order::clone),
    );
    run_row(
        "from_item, of a clone",
        &mut create_job(&items, read_owned),
        &mut create_from_tree_job(),
        &mut create_clone_job(),
    );

    let size = create_job(&dyno, |order| dynojson::item_size(order).unwrap());
    table
        .start_row("item_size", size)
        .add_peer(TREE_COLUMN, create_to_tree_job())
        .unit_count(ORDER_COUNT)
        .run();
    let measure = create_job(&dyno, |order| dynojson::measure(order).unwrap());
    table
        .start_row("measure", measure)
        .add_peer(TREE_COLUMN, create_to_tree_job())
        .unit_count(ORDER_COUNT)
        .run();
}
