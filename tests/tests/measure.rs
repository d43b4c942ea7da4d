//! `measure`, capacity units and cost, compared with values calculated from DynamoDB's rules.

use dynojson::{Capacity, ErrorKind, Item, Prices, ReadMode, Traffic, WriteMode, item_size, measure};

const ORDER: &str = r#"{"id":{"S":"o-1"},"tags":{"SS":["ab","c"]},"to":{"M":{"city":{"S":"Köln"}}},
    "lines":{"L":[{"M":{"sku":{"B":"AAEC"},"price":{"N":"1.5"}}},{"NULL":true}]}}"#;

#[test]
fn measure_separates_name_and_value_bytes_at_every_depth() {
    let order: Item = dynojson::from_str(ORDER).unwrap();
    let measured = measure(&order).unwrap();
    let city = measured.get("to").unwrap().get("city").unwrap();
    assert_eq!((city.name_bytes(), city.value_bytes()), (4, 5));
    assert_eq!(measured.get("lines").unwrap().contents()[1].bytes(), 1);
    assert_eq!(measured.bytes(), item_size(&order).unwrap());
    assert_eq!(
        measured.to_string(),
        "\
attribute  type  name  value  total
id         S        2      3      5
tags       SS       4      3      7
to         M        2     13     15
  city     S        4      5      9
lines      L        5     25     30
  [0]      M        0     19     19
    sku    B        3      3      6
    price  N        5      3      8

size   57 bytes, of which names take 25 (44%)
write  1 unit, 2 in a transaction; 967 bytes left before the next
read   0.5 units, 1 if strongly consistent, 2 in a transaction; 4039 bytes left before the next
"
    );
}

#[test]
fn measure_accepts_item_exceeding_size_limit() {
    let measured = measure(&Item::from([("body", "x".repeat(500_000))])).unwrap();
    assert_eq!(measured.bytes(), 500_004);
    assert!(measured.to_string().ends_with("90404 over DynamoDB's limit of 409600\n"));
}

#[test]
fn measure_rejects_invalid_items() {
    assert_eq!(measure(&[1]).unwrap_err().kind(), ErrorKind::Type);
    assert_eq!(measure(&Item::from([("", 1)])).unwrap_err().kind(), ErrorKind::Name);
}

#[test]
fn display_escapes_control_characters_in_names() {
    let table = measure(&Item::from([("\u{1b}[2J", 1)])).unwrap().to_string();
    assert!(table.contains(r#"["\u{1b}[2J"]"#) && !table.contains('\u{1b}'), "{table}");
}

#[test]
fn capacity_units_round_up_at_block_boundaries() {
    // Item size, write units, write headroom, strongly consistent read units, read headroom.
    let cases = [
        (0, 1, 1024, 1.0, 4096),
        (1, 1, 1023, 1.0, 4095),
        (1024, 1, 0, 1.0, 3072),
        (1025, 2, 1023, 1.0, 3071),
        (4096, 4, 0, 1.0, 0),
        (4097, 5, 1023, 2.0, 4095),
        (409_600, 400, 0, 100.0, 0),
    ];
    for (bytes, expected_write_units, write_headroom, strong_read_units, read_headroom) in cases {
        let capacity = Capacity::of(bytes);
        let write_units =
            [WriteMode::Standard, WriteMode::Transactional].map(|mode| capacity.write_units(mode));
        let read_modes = [ReadMode::Eventual, ReadMode::Strong, ReadMode::Transactional];
        assert_eq!(write_units, [expected_write_units, expected_write_units * 2], "{bytes}");
        assert_eq!(
            read_modes.map(|mode| capacity.read_units(mode)),
            [strong_read_units / 2.0, strong_read_units, strong_read_units * 2.0]
        );
        assert_eq!((capacity.write_headroom(), capacity.read_headroom()), (write_headroom, read_headroom));
    }
}

#[test]
fn monthly_cost_uses_prices_and_modes() {
    // With its 100 bytes of overhead this item occupies 2 KB, so 2^20 of them occupy 2 GB.
    let measured = measure(&Item::from([("a", "x".repeat(1947))])).unwrap();
    let traffic = Traffic { items: 1 << 20, writes: 8_000_000, reads: 16_000_000, ..Traffic::default() };
    assert_eq!(
        measured.monthly_cost(&traffic, &Prices::default()).to_string(),
        "$11.50 a month (writes $10.00, reads $1.00, storage $0.50)"
    );

    let custom_prices = Prices { million_write_units: 1.0, million_read_units: 2.0, gb_month: 3.0 };
    let traffic = Traffic { write_mode: WriteMode::Transactional, read_mode: ReadMode::Strong, ..traffic };
    assert_eq!(measured.monthly_cost(&traffic, &custom_prices).total(), 32.0 + 32.0 + 6.0);
}
