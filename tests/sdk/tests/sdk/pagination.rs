//! Queries and scans: ranges, pages, cursors and items that fail to deserialize.

use dynojson::expr::{KeyCondition, attribute};
use dynojson::sdk::{Cursor, Error, Query, Table};
use dynojson::{Dyno, Item};

use crate::fixtures::*;

/// Creates a table with orders `000` to `099`. Every tenth order is urgent, with priority 9.
async fn create_table_with_100_orders() -> Table {
    let table = create_shop_table().await;
    let orders =
        (0..100).map(|index| Order { priority: index % 10, ..create_order(2026, &format!("{index:03}")) });
    table.batch().put_all(orders).await.unwrap();
    table
}

fn query_urgent_orders(table: &Table) -> Query<Order> {
    table.query(Order::partition("ada")).filter(Order::fields().priority().eq(9))
}

fn list_urgent_ids() -> Vec<String> {
    (0..10).map(|tens| format!("0{tens}9")).collect()
}

#[tokio::test]
async fn sort_key_ranges_exclude_other_entities() {
    let table = create_shop_table().await;
    let orders = [(999, "a"), (2024, "b"), (2025, "c"), (2025, "c😀"), (2025, "d"), (2026, "e")];
    let adjacent_items =
        ["ORDER", "ORDER!", "ORDER$", "PROFILE"].map(|sk| Item::from([("pk", "CUSTOMER#ada"), ("sk", sk)]));
    table
        .batch()
        .put_all(orders.map(|(year, id)| create_order(year, id)))
        .put_all(adjacent_items)
        .await
        .unwrap();

    let partition = || Order::partition("ada");
    for (range, expected) in [
        (partition(), "a b c c😀 d e"),
        (partition().eq(2025), "c c😀 d"),
        (partition().eq((2025, "c")), "c"),
        (partition().begins_with(2025), "c c😀 d"),
        (partition().begins_with((2025, "c")), "c c😀"),
        (partition().between(2024, 2025), "b c c😀 d"),
        (partition().between((2025, "d"), 2026), "d e"),
        (partition().lt(2025), "a b"),
        (partition().lt((2025, "d")), "a b c c😀"),
        (partition().le(2025), "a b c c😀 d"),
        (partition().le((2025, "c")), "a b c"),
        (partition().gt(2025), "e"),
        (partition().gt((2025, "c")), "c😀 d e"),
        (partition().ge(2025), "c c😀 d e"),
    ] {
        assert_eq!(collect_ids(&table.query(range).await.unwrap()).join(" "), expected);
    }
    assert_eq!(collect_ids(&table.query(partition().lt(2025)).descending().await.unwrap()), ["b", "a"]);
    assert_eq!(table.query(partition().whole::<Item>()).await.unwrap().len(), 10);

    let key = |name| attribute::<Item, String>(name);
    let untyped_condition =
        KeyCondition::new(None, key("pk").eq("CUSTOMER#ada").and(key("sk").begins_with("PRO")));
    assert_eq!(table.query(untyped_condition).await.unwrap().len(), 1);
}

#[tokio::test]
async fn next_page_skips_empty_pages() {
    let table = create_table_with_100_orders().await;
    let mut query = query_urgent_orders(&table).with(|query| query.limit(3));
    let mut found = Vec::new();
    while let Some(page) = query.next_page().await.unwrap() {
        assert!(page.items.len() == 1 && page.outputs.len() >= 3);
        found.extend(page.items);
    }
    assert_eq!(collect_ids(&found), list_urgent_ids());
}

#[tokio::test]
async fn cursor_resumes_after_last_returned_item() {
    #[derive(Dyno)]
    struct Id {
        id: String,
    }

    let table = create_table_with_100_orders().await;
    let query_index =
        || table.query(Order::open(Status::Open)).filter(Order::fields().id().is_in(list_urgent_ids()));
    let queries: [&dyn Fn() -> Query<Order>; 4] = [
        &|| query_urgent_orders(&table),
        &query_index,
        &|| query_index().project(Order::fields().id()),
        &|| query_urgent_orders(&table).with(|query| query.projection_expression("id")),
    ];
    for query in queries {
        let mut encoded_cursor = None::<String>;
        let mut page_sizes = Vec::new();
        let mut found = Vec::new();
        loop {
            let cursor = encoded_cursor.map(|text| text.parse::<Cursor>().unwrap());
            let page = query().read_as::<Id>().after(cursor).up_to(3).await.unwrap();
            page_sizes.push(page.items.len());
            found.extend(page.items.into_iter().map(|item| item.id));
            encoded_cursor = page.cursor.map(|cursor| cursor.to_string());
            let Some(text) = &encoded_cursor else { break };
            assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
        }
        found.sort();
        assert_eq!((page_sizes, found), (vec![3, 3, 3, 1], list_urgent_ids()));
    }

    let page = query_urgent_orders(&table).up_to(3).await.unwrap();
    assert_eq!(page.cursor.unwrap().key()["sk"], "ORDER#2026#029".into());
    assert!(page.outputs.len() <= 4, "a strict filter must not send one request per item");
}

#[test]
fn cursor_format_is_stable_and_rejects_invalid_text() {
    let text = "eyJwayI6eyJTIjoiYSJ9fQ";
    let cursor: Cursor = text.parse().unwrap();
    assert_eq!((cursor.key(), cursor.to_string().as_str()), (&Item::from([("pk", "a")]), text));
    // Includes truncated text, invalid base64, `{}`, and `{"pk":{"L":[]}}`.
    for invalid_text in ["", &text[..12], "a b/c", "e30", "eyJwayI6eyJMIjpbXX19", &"e".repeat(1 << 20)] {
        assert!(invalid_text.parse::<Cursor>().is_err());
    }
}

#[tokio::test]
async fn scan_segments_return_each_item_once() {
    let table = create_shop_table().await;
    table.batch().put_all((0..40).map(|index| create_stock(&index.to_string(), index))).await.unwrap();
    let mut found = Vec::new();
    for segment in 0..3 {
        let segment_items = table.scan::<Stock>().segment(segment, 3).await.unwrap();
        assert!(segment_items.len() < 40);
        found.extend(segment_items.into_iter().map(|stock| stock.left));
    }
    found.sort();
    assert_eq!(found, Vec::from_iter(0..40));
}

#[tokio::test]
async fn unreadable_item_reports_its_key_and_lenient_query_continues() {
    let table = create_table_with_100_orders().await;
    let mut invalid_item = dynojson::to_item(&create_order(2026, "050")).unwrap();
    invalid_item.insert("priority", "high");
    table.put(&invalid_item).await.unwrap();
    let key = Order::key("ada", 2026, "050").unwrap();

    let errors = [
        table.query(Order::partition("ada")).await.unwrap_err(),
        table.get(&key).await.unwrap_err(),
        table.get_many([&key]).await.unwrap_err(),
    ];
    for error in errors {
        let Error::Unreadable(item) = error else { panic!("{error}") };
        assert_eq!((&item.key, item.error.path().to_string().as_str()), (key.attributes(), "priority"));
    }

    let page = table.query(Order::partition("ada")).lenient().all().await.unwrap();
    assert_eq!((page.items.len(), page.unreadable.len(), &page.unreadable[0].item), (99, 1, &invalid_item));
}
