//! `view_of` types read what their entity reads, and key functions respect their bounds.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use dynojson::{Dyno, ErrorKind, Item, Value};

#[derive(Dyno, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
#[dyno(shorten, tag(type = "order", alias = "Order"), partition_key(pk = "O#{id}"))]
struct Order {
    id: u32,
    #[dyno(rename = "t", alias = "headline")]
    order_title: String,
    #[dyno(ttl, accept(timestamp))]
    expires: SystemTime,
    #[dyno(set)]
    tags: BTreeSet<u8>,
    #[serde(default = "get_default_limit")]
    limit: u8,
    note: Option<String>,
    secret: String,
}

fn get_default_limit() -> u8 {
    7
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(view_of = Order)]
struct Summary {
    order_title: String,
    expires: SystemTime,
    tags: BTreeSet<u8>,
    limit: u8,
    note: Option<String>,
}

fn create_summary(tags: &[u8], limit: u8) -> Summary {
    let expires = SystemTime::UNIX_EPOCH + Duration::from_secs(60);
    Summary { order_title: "Tea".into(), expires, tags: tags.iter().copied().collect(), limit, note: None }
}

#[test]
fn a_view_inherits_names_and_encodings() {
    let Summary { order_title, expires, tags, limit, note } = create_summary(&[1, 2], 3);
    let order = Order { id: 1, order_title, expires, tags, limit, note, secret: "x".into() };
    let text = dynojson::to_string(&order).unwrap();
    assert_eq!(dynojson::from_str::<Summary>(&text).unwrap(), create_summary(&[1, 2], 3));
    assert!(Summary::stored_names().to_string().contains("orderTitle = t"));
}

#[test]
fn a_view_inherits_legacy_representations_and_defaults() {
    let mut item =
        Item::from([("type", "Order"), ("headline", "Tea"), ("expires", "1970-01-01T00:01:00.000000000Z")]);
    assert_eq!(dynojson::from_item::<Summary>(&item).unwrap(), create_summary(&[], 7));
    item.insert("tags", Value::Null);
    item.insert("orderTitle", "Overridden");
    assert_eq!(dynojson::from_item::<Summary>(&item).unwrap(), create_summary(&[], 7));
    item.insert("limit", 256);
    assert_eq!(dynojson::from_item::<Summary>(&item).unwrap_err().kind(), ErrorKind::Number);
    assert_eq!(dynojson::from_item::<Summary>(Item::new()).unwrap_err().kind(), ErrorKind::Missing);
    item.insert("type", "line");
    assert_eq!(dynojson::from_item::<Summary>(&item).unwrap_err().kind(), ErrorKind::UnknownEntity);
}

#[test]
fn a_view_is_written_only_to_other_formats() {
    let summary = create_summary(&[1], 3);
    assert!(dynojson::to_string(&summary).unwrap_err().to_string().contains("read-only view"));
    let json = serde_json::to_value(&summary).unwrap();
    assert_eq!(json["order_title"], "Tea");
    assert_eq!(serde_json::from_value::<Summary>(json).unwrap(), summary);
}

#[test]
fn max_len_bounds_a_key_function() {
    fn repeat_letter(count: &u8) -> String {
        "x".repeat(usize::from(*count))
    }
    #[derive(Dyno)]
    #[dyno(partition_key(pk = repeat_letter(n), max_len = 4))]
    struct Shard {
        n: u8,
    }
    // The names have three bytes, and a `u8` has up to three.
    assert_eq!(Shard::SIZE.max, Some(3 + 4 + 3));
    dynojson::to_string(&Shard { n: 4 }).unwrap();
    assert_eq!(dynojson::to_string(&Shard { n: 5 }).unwrap_err().kind(), ErrorKind::Key);
}
