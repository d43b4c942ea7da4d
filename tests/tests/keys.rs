//! Keys and tags: their stored form, and the values that they reject.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use dynojson::expr::{Expressions, Key, KeyCondition, Keyed};
use dynojson::{Dyno, ErrorKind, Item, Value};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

#[derive(Dyno, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
#[dyno(tag(type = "order"), partition_key(pk = "C#{customer}"), sort_key(sk = "ORDER#{year:04}#{id}"))]
#[dyno(index(by_coupon, name = "GSI-1", partition_key("gsi-1" = "COUPON#{coupon}"), sort_key(sk)))]
struct Order {
    #[dyno(max_len = 8)]
    customer: String,
    year: i32,
    #[dyno(rename = "i", max_len = 4)]
    id: String,
    #[dyno(max_len = 2)]
    coupon: Option<String>,
}

fn create_order() -> Order {
    Order { customer: "ada".into(), year: 27, id: "a".into(), coupon: None }
}

const KEY_ATTRIBUTES: &str = r#""pk":{"S":"C#ada"},"sk":{"S":"ORDER#0027#a"}"#;
const FIELD_ATTRIBUTES: &str = r#""customer":{"S":"ada"},"year":{"N":"27"},"i":{"S":"a"}"#;

#[test]
fn item_round_trips_with_tag_and_computed_keys() {
    let text = format!(r#"{{"type":{{"S":"order"}},{KEY_ATTRIBUTES},{FIELD_ATTRIBUTES}}}"#);
    assert_eq!(dynojson::to_string(&create_order()).unwrap(), text);
    assert_eq!(dynojson::from_str::<Order>(&text).unwrap(), create_order());
    assert_eq!(
        dynojson::to_item(&Order { coupon: Some("X".into()), ..create_order() }).unwrap()["gsi-1"],
        "COUPON#X".into()
    );
    assert_eq!(
        serde_json::to_string(&create_order()).unwrap(),
        r#"{"customer":"ada","year":27,"id":"a","coupon":null}"#
    );
    assert!(serde_dynamo::to_item::<_, serde_dynamo::Item>(create_order()).is_err());
}

#[test]
fn nested_struct_omits_and_does_not_validate_keys() {
    let nested = dynojson::to_string(&BTreeMap::from([("last", create_order())])).unwrap();
    assert_eq!(nested, format!(r#"{{"last":{{"M":{{{FIELD_ATTRIBUTES}}}}}}}"#));
    assert!(dynojson::to_string(&BTreeMap::from([("last", Order { year: -1, ..create_order() })])).is_ok());
}

#[test]
fn enum_variant_and_flattened_struct_write_keys() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Entity {
        Order(Order),
        #[dyno(partition_key(pk = "C#{customer}"), sort_key(sk = "NOTE#{number}"))]
        StickyNote {
            customer: String,
            number: u8,
        },
    }

    #[derive(serde::Serialize)]
    #[serde(tag = "type")]
    enum SerdeEntity {
        #[serde(rename = "order")]
        Order(Order),
    }

    #[derive(serde::Serialize)]
    struct Audited {
        by: u8,
        #[serde(flatten)]
        order: Order,
    }

    let struct_text = dynojson::to_string(&create_order()).unwrap();
    assert_eq!(dynojson::to_string(&Entity::Order(create_order())).unwrap(), struct_text);
    assert_eq!(dynojson::to_string(&SerdeEntity::Order(create_order())).unwrap(), struct_text);
    assert_eq!(dynojson::from_str::<Entity>(&struct_text).unwrap(), Entity::Order(create_order()));
    assert_eq!(
        dynojson::to_string(&Audited { by: 1, order: create_order() }).unwrap(),
        format!(r#"{{"by":{{"N":"1"}},{KEY_ATTRIBUTES},{FIELD_ATTRIBUTES}}}"#)
    );

    let note = Entity::StickyNote { customer: "ada".into(), number: 7 };
    let item = dynojson::to_item(&note).unwrap();
    assert_eq!(item["sk"], "NOTE#7".into());
    assert_eq!(Entity::sticky_note_key("ada", 7).unwrap().attributes()["sk"], item["sk"]);
    assert_eq!(Entity::parse_sticky_note_key(&item).unwrap(), ("ada".into(), 7));
    assert_eq!(dynojson::from_item::<Entity>(item).unwrap(), note);
}

#[test]
fn key_is_built_extracted_and_parsed() {
    let key = Order::key("ada", 27, "a").unwrap();
    assert_eq!(dynojson::to_string(&key).unwrap(), format!("{{{KEY_ATTRIBUTES}}}"));
    assert_eq!(create_order().to_key().unwrap(), key);
    assert_eq!(Key::from_item(&dynojson::to_item(&create_order()).unwrap()).unwrap(), key);
    assert_eq!(Order::parse_key(key.attributes()).unwrap(), ("ada".into(), 27, "a".into()));

    for invalid_key in
        ["PROFILE", "ORDER#27#a", "ORDER#+027#a", "ORDER#0027", "ORDER#0027#a#LINE#1", "ORDER#002é#a"]
    {
        let error = Order::parse_key(&Item::from([("pk", "C#ada"), ("sk", invalid_key)])).unwrap_err();
        assert_eq!(error.to_string(), format!("sk: {invalid_key:?} is not a key of this type"));
    }
    assert_eq!(Order::parse_key(&Item::from([("pk", "C#ada")])).unwrap_err().kind(), ErrorKind::Missing);
}

#[test]
fn template_rejects_ambiguous_parts() {
    for (year, id, message) in [
        (27, "a#b", "sk: `i` contains the separator '#', which would make the key ambiguous"),
        (
            10_000,
            "a",
            "sk: padded part `year` must be a non-negative integer of at most 4 digits, found \"10000\"",
        ),
        (-1, "a", "sk: padded part `year` must be a non-negative integer of at most 4 digits, found \"-1\""),
    ] {
        assert_eq!(Order::key("ada", year, id).unwrap_err().to_string(), message);
        assert_eq!(
            dynojson::to_string(&Order { year, id: id.into(), ..create_order() }).unwrap_err().to_string(),
            message
        );
    }
    assert_eq!(Order::key("ada", 27, "too long").unwrap_err().kind(), ErrorKind::Bound);
}

#[test]
fn distinct_parts_produce_distinct_keys() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "{a}#x{b}{{{n:01}{c}"))]
    struct AdjacentParts {
        a: String,
        b: String,
        n: u8,
        c: String,
    }

    let generate_part = || {
        proptest::collection::vec(proptest::sample::select(&['#', 'x', '{', '1', '1', 'x'][..]), 0..3)
            .prop_map(String::from_iter)
    };
    let mut runner = TestRunner::deterministic();
    let mut parts_by_key = HashMap::new();
    for _ in 0..3000 {
        let parts = (generate_part(), generate_part(), 0..12_u8, generate_part())
            .new_tree(&mut runner)
            .unwrap()
            .current();
        if let Ok(key) = AdjacentParts::key(&parts.0, &parts.1, parts.2, &parts.3) {
            assert_eq!(AdjacentParts::parse_key(key.attributes()).unwrap(), parts);
            assert_eq!(*parts_by_key.entry(key).or_insert(parts.clone()), parts);
        }
    }
    assert!(parts_by_key.len() > 300);
}

#[test]
fn size_bounds_include_tag_and_keys() {
    let largest_order =
        Order { customer: "c".repeat(8), year: 9999, id: "i".repeat(4), coupon: Some("XX".into()) };
    // The tag, `pk`, `sk` and `gsi-1`, and then the fields.
    let max_size = (4 + 5) + (2 + 10) + (2 + 15) + (5 + 9) + (8 + 8) + (4 + 7) + (1 + 4) + (6 + 2);
    assert_eq!(Order::SIZE.max, Some(max_size));
    // Padding limits the year to four digits, which is four bytes smaller than the largest `i32`.
    assert_eq!(dynojson::item_size(&largest_order).unwrap(), max_size - 4);
    let smallest_order = Order { customer: String::new(), year: 0, id: String::new(), coupon: None };
    assert_eq!(Order::SIZE.min, dynojson::item_size(&smallest_order).unwrap() - "typeorder".len());
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(shorten, index(by_shard, partition_key(shard = compute_shard(device)), sort_key(measured_at)))]
struct Reading {
    #[dyno(partition_key, binary)]
    device: Vec<u8>,
    #[dyno(sort_key, timestamp)]
    measured_at: SystemTime,
    #[dyno(index(by_owner, partition_key))]
    owner_name: Option<String>,
    #[dyno(rest)]
    rest: Item,
}

fn compute_shard(device: &[u8]) -> u8 {
    device.first().map_or(0, |byte| byte % 4)
}

#[test]
fn field_and_function_keys_use_their_encoding() {
    let measured_at = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
    let create_reading = |device: &[u8], owner: Option<&str>| Reading {
        device: device.into(),
        measured_at,
        owner_name: owner.map(Into::into),
        rest: Item::new(),
    };
    let text = dynojson::to_string(&create_reading(&[7], Some("ada"))).unwrap();
    assert_eq!(
        text,
        r#"{"shard":{"N":"3"},"device":{"B":"Bw=="},"measured_at":{"S":"1970-01-01T00:00:01.000000000Z"},"owner_name":{"S":"ada"}}"#
    );
    assert_eq!(dynojson::from_str::<Reading>(&text).unwrap(), create_reading(&[7], Some("ada")));
    assert_eq!(Reading::parse_key(&dynojson::from_str(&text).unwrap()).unwrap(), (vec![7], measured_at));
    assert_eq!(
        render_key_condition(Reading::by_shard(vec![7])),
        ("by_shard".into(), "#dj0 = :dj0".into(), vec![3.into()])
    );

    assert!(dynojson::to_string(&create_reading(&[0; 2048], None)).is_ok());
    for (reading, message) in [
        (create_reading(&[], None), "device: key length must be 1 to 2048 bytes, found 0"),
        (create_reading(&[0; 2049], None), "device: key length must be 1 to 2048 bytes, found 2049"),
        (create_reading(&[7], Some("")), "owner_name: key length must be 1 to 2048 bytes, found 0"),
    ] {
        assert_eq!(dynojson::to_string(&reading).unwrap_err().to_string(), message);
    }
    let colliding_reading = Reading { rest: Item::from([("shard", 1)]), ..create_reading(&[7], None) };
    assert_eq!(dynojson::to_string(&colliding_reading).unwrap_err().kind(), ErrorKind::Duplicate);
}

#[test]
fn borrowed_and_generic_types_have_keys() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "V#{id}"))]
    struct View<'a> {
        id: &'a str,
    }

    #[derive(Dyno)]
    struct Row<T> {
        #[dyno(partition_key)]
        id: u8,
        payload: T,
    }

    assert_eq!(dynojson::to_item(&View { id: "a" }).unwrap()["pk"], "V#a".into());
    assert_eq!(Row { id: 1, payload: true }.to_key().unwrap(), Row::<bool>::key(1).unwrap());
    assert_eq!(Row::<bool>::fields().payload().path().to_string(), "payload");
}

/// Returns the index name, the expression and the values of `condition`.
fn render_key_condition<R, S>(condition: KeyCondition<R, S>) -> (String, String, Vec<Value>) {
    let index = condition.index().unwrap_or_default().to_owned();
    let built = Expressions::builder().key_condition(condition).build().unwrap();
    (index, built.key_condition.unwrap(), built.values.values().cloned().collect())
}

#[test]
fn key_condition_uses_template() {
    let prefix_condition = "#dj0 = :dj0 AND begins_with(#dj1, :dj1)".to_owned();
    assert_eq!(
        render_key_condition(Order::partition("ada")),
        (String::new(), prefix_condition.clone(), vec!["C#ada".into(), "ORDER#".into()])
    );
    assert_eq!(
        render_key_condition(Order::by_coupon("X").begins_with(27)),
        ("GSI-1".into(), prefix_condition, vec!["COUPON#X".into(), "ORDER#0027#".into()])
    );

    let (_, text, values) = render_key_condition(Order::partition("ada").between((26, "b"), 27));
    assert_eq!(
        (text.as_str(), &values[1]),
        ("#dj0 = :dj0 AND #dj1 BETWEEN :dj1 AND :dj2", &"ORDER#0026#b".into())
    );
    assert_eq!(values[2], format!("ORDER#0027#{}\u{7F}", "\u{10FFFF}".repeat(253)).into());

    let get_error_kind =
        |condition| Expressions::builder().key_condition(condition).build().unwrap_err().kind();
    assert_eq!(get_error_kind(Order::partition("ada").between(28, 27)), ErrorKind::Expression);
    assert_eq!(get_error_kind(Order::partition("a#b")), ErrorKind::Key);
    assert_eq!(get_error_kind(Order::by_coupon(None)), ErrorKind::Key);
}
