//! Allocation counts of serialization and deserialization.

use allocation_counter::measure;
use dynojson_benches::orders::{self, Order};

#[test]
fn append_to_preallocated_buffer_does_not_allocate() {
    let mut buffer = Vec::with_capacity(4096);
    for order in orders::generate_orders(200) {
        buffer.clear();
        assert_eq!(measure(|| dynojson::append(&mut buffer, &order).unwrap()).count_total, 0);
        assert!(buffer.len() > 300);
    }
}

#[test]
fn from_slice_allocation_count_equals_clone() {
    for order in orders::generate_orders(200) {
        let clone_allocation_count = measure(|| drop(std::hint::black_box(order.clone()))).count_total;
        for text in [dynojson::to_string(&order).unwrap(), dynojson::to_string_pretty(&order).unwrap()] {
            let read_allocations =
                measure(|| assert_eq!(dynojson::from_slice::<Order>(text.as_bytes()).unwrap(), order));
            assert_eq!(read_allocations.count_total, clone_allocation_count);
        }
    }
}

#[test]
fn from_slice_into_reuses_every_allocation() {
    #[derive(dynojson::Dyno, Default)]
    struct Basket {
        owner: String,
        lines: Vec<Vec<String>>,
        note: Option<String>,
    }

    let text =
        br#"{"note":{"S":"gift"},"lines":{"L":[{"SS":["a","b"]}]},"owner":{"S":"ada"},"other":{"N":"1"}}"#;
    let mut basket = Basket::default();
    let mut read = || measure(|| dynojson::from_slice_into(text, &mut basket).unwrap()).count_total;
    assert_eq!(read(), 6);
    // The second read may grow a string to the size of a block.
    read();
    assert_eq!(read(), 0);
}
