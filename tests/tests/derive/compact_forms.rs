//! The stored formats of `key_only`, `skip_default` and `epoch_millis`.

use std::time::{Duration, SystemTime};

use dynojson::expr::{Backfill, Expressions, Keyed, Update};
use dynojson::{Dyno, ErrorKind, Item, from_item, from_str, item_size, to_item};

use crate::{assert_stored_as, get_read_error, get_write_error, read_item};

fn create_time(millis: i64) -> SystemTime {
    let offset = Duration::from_millis(millis.unsigned_abs());
    if millis < 0 { SystemTime::UNIX_EPOCH - offset } else { SystemTime::UNIX_EPOCH + offset }
}

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(partition_key(pk = "SHOP#{shop}"), sort_key(sk = "SALE#{time:013}#{line}"))]
struct Sale {
    #[dyno(key_only, max_len = 4)]
    shop: String,
    #[dyno(key_only, epoch_millis)]
    time: SystemTime,
    #[dyno(key_only, rename = "l")]
    line: i8,
}

const SALE: &str = r#"{"pk":{"S":"SHOP#007"},"sk":{"S":"SALE#0000000001500#-3"}}"#;

fn create_sale() -> Sale {
    Sale { shop: "007".into(), time: create_time(1500), line: -3 }
}

#[test]
fn key_only_fields_are_stored_only_where_the_key_is_not() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Nested {
        sale: Sale,
    }
    #[derive(Dyno, Debug, PartialEq)]
    struct Flattened {
        #[serde(flatten)]
        sale: Sale,
    }
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Entity {
        Sale(Sale),
        #[dyno(partition_key(pk = "USER#{id}"))]
        User {
            #[dyno(key_only)]
            id: uuid::Uuid,
        },
    }

    assert_stored_as(create_sale(), SALE);
    assert_stored_as(Flattened { sale: create_sale() }, SALE);
    assert_stored_as(Entity::Sale(create_sale()), &SALE.replacen('{', r#"{"type":{"S":"Sale"},"#, 1));
    assert_stored_as(
        Entity::User { id: uuid::Uuid::from_u128(1) },
        r#"{"type":{"S":"User"},"pk":{"S":"USER#00000000-0000-0000-0000-000000000001"}}"#,
    );
    assert_stored_as(
        Nested { sale: create_sale() },
        r#"{"sale":{"M":{"shop":{"S":"007"},"time":{"N":"1500"},"l":{"N":"-3"}}}}"#,
    );

    // Two names of 2 bytes, `SHOP#` and 4 bytes, and `SALE#`, 13 digits, `#` and `-128`.
    assert_eq!(Sale::SIZE.max, Some(4 + 9 + 23));
    let largest = Sale { shop: "abcd".into(), line: -128, ..create_sale() };
    assert_eq!(item_size(&largest).unwrap(), 36);
    assert!(Sale::SIZE.min <= item_size(&Sale { shop: String::new(), line: 0, ..create_sale() }).unwrap());
    assert_eq!(Flattened::SIZE.max, Some(36));
    assert!(item_size(&Nested { sale: largest }).unwrap() <= Nested::SIZE.max.unwrap());
}

#[test]
fn a_key_only_field_is_validated_on_write() {
    /// Its `1` and `"1"` have the same text in a key.
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(untagged)]
    enum Id {
        Number(u32),
        Text(String),
    }
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "ID#{id}"))]
    struct Ambiguous {
        #[dyno(key_only)]
        id: Id,
    }

    let with_shop = |shop: &str| Sale { shop: shop.into(), ..create_sale() };
    assert_eq!(get_write_error(&with_shop("abcde")), (ErrorKind::Bound, "shop".into()));
    assert_eq!(get_write_error(&with_shop("a#b")), (ErrorKind::Key, "pk".into()));
    assert!(to_item(&Ambiguous { id: Id::Text("1".into()) }).is_ok());
    assert_eq!(get_write_error(&Ambiguous { id: Id::Number(1) }), (ErrorKind::Key, "pk".into()));
}

#[test]
fn a_key_only_field_prefers_its_attribute_and_reports_an_invalid_key() {
    #[derive(Dyno)]
    #[dyno(view_of = Sale)]
    struct View {
        line: i8,
    }

    let mut item: Item = from_str(SALE).unwrap();
    assert_eq!(from_item::<View>(&item).unwrap().line, -3);
    item.insert("line", 9);
    assert_eq!((from_item::<Sale>(&item).unwrap().line, from_item::<View>(&item).unwrap().line), (9, 9));

    let error = get_read_error::<Sale>(&SALE.replace("-3", "300"));
    assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Key, "sk".into()));
    assert_eq!(get_read_error::<Sale>(r#"{"pk":{"S":"SHOP#007"}}"#).kind(), ErrorKind::Missing);
}

#[test]
fn expressions_reject_a_key_only_field() {
    let error = Expressions::builder().filter(Sale::fields().line().eq(1)).build().unwrap_err();
    assert!(error.to_string().starts_with("l: a `key_only` field has no attribute"), "{error}");

    let (old, new) = (create_sale(), Sale { line: 1, ..create_sale() });
    let update = Expressions::builder().update(&old.to_key().unwrap(), Update::from_diff(&old, &new));
    assert_eq!(update.build().unwrap_err().kind(), ErrorKind::Key);
}

const fn get_default_limit() -> Option<u8> {
    Some(5)
}

#[derive(Dyno, Debug, PartialEq)]
struct Settings {
    #[dyno(skip_default)]
    archived: bool,
    #[dyno(skip_default = "EUR", max_len = 3)]
    currency: String,
    #[serde(default = "get_default_limit")]
    #[dyno(skip_default)]
    limit: Option<u8>,
    #[dyno(accept(skip_default = 3))]
    retries: u8,
}

#[test]
fn a_constant_default_is_omitted() {
    let defaults = Settings { archived: false, currency: "EUR".into(), limit: Some(5), retries: 3 };
    assert_eq!(read_item::<Settings>("{}"), defaults);
    let json = r#"{"archived":false,"currency":"EUR","limit":5,"retries":3}"#;
    assert_eq!(serde_json::to_string(&defaults).unwrap(), json);
    assert_stored_as(defaults, r#"{"retries":{"N":"3"}}"#);
    assert_stored_as(
        Settings { archived: true, currency: String::new(), limit: None, retries: 0 },
        r#"{"archived":{"BOOL":true},"currency":{"S":""},"limit":{"NULL":true},"retries":{"N":"0"}}"#,
    );
    assert_eq!((Settings::SIZE.min, Settings::SIZE.max), (7 + 1, Some(9 + 11 + 8 + 10)));
    let expected = r#"archived = archived (default {"BOOL":false})
currency = currency (default {"S":"EUR"})
limit = limit (default {"N":"5"})
retries = retries (default {"N":"3"})
"#;
    assert_eq!(Settings::stored_names().to_string(), expected);
}

#[test]
fn a_backfill_adds_no_default_to_a_flattened_none() {
    #[derive(Dyno)]
    struct Audit {
        editor: String,
        #[dyno(accept(skip_default))]
        revision: u8,
    }
    #[derive(Dyno)]
    struct Page {
        #[serde(flatten)]
        audit: Option<Audit>,
    }

    assert!(Backfill::of::<Page>(&Item::from([("id", 1)])).is_none());
    assert!(Backfill::of::<Page>(&Item::from([("editor", "ada")])).is_some());
}

#[derive(Dyno, Debug, PartialEq)]
struct Event {
    #[dyno(epoch_millis, accept(timestamp))]
    t: SystemTime,
}

#[test]
fn epoch_millis_rounds_down_to_a_number() {
    for millis in [0, -1, 1_700_000_000_123, 253_402_300_799_999, -62_167_219_199_999] {
        let event = Event { t: create_time(millis) };
        assert!(item_size(&event).unwrap() <= Event::SIZE.max.unwrap());
        assert_stored_as(event, &format!(r#"{{"t":{{"N":"{millis}"}}}}"#));
    }
    let event = Event { t: SystemTime::UNIX_EPOCH - Duration::from_nanos(1) };
    assert_eq!(to_item(&event).unwrap(), Item::from([("t", -1)]));
    assert_eq!(
        get_write_error(&Event { t: create_time(253_402_300_800_000) }),
        (ErrorKind::Number, "t".into())
    );
    assert_eq!(read_item::<Event>(r#"{"t":{"S":"1970-01-01T00:00:01.500000000Z"}}"#).t, create_time(1500));
}

#[test]
fn a_comparison_keeps_the_fraction_of_a_millisecond() {
    #[derive(Dyno)]
    struct Migrated {
        #[dyno(epoch_millis, migrated)]
        t: SystemTime,
    }

    let filter = Migrated::fields().t().lt(SystemTime::UNIX_EPOCH + Duration::from_micros(1500));
    let values = Expressions::builder().filter(filter).build().unwrap().values;
    assert!(values.values().any(|value| value.as_f64() == Some(1.5)), "{values:?}");
}

#[test]
fn epoch_millis_cannot_accept_ttl() {
    #[derive(Dyno, Debug)]
    struct Ambiguous {
        #[dyno(epoch_millis, accept(ttl))]
        t: SystemTime,
    }

    assert_eq!(get_write_error(&Ambiguous { t: create_time(1_700_000_000_000) }).0, ErrorKind::Type);
    assert!(get_read_error::<Ambiguous>(r#"{"t":{"N":"1700000000"}}"#).message().contains("`epoch_millis`"));
}
