//! Stored items remain readable after a field's encoding or name changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use chrono::{DateTime, Utc};
use dynojson::{Dyno, ErrorKind};
use rust_decimal::Decimal;
use time::OffsetDateTime;

use super::*;

/// Stores a decimal as an integer number of hundredths.
pub mod cents {
    use rust_decimal::Decimal;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &Decimal, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64((value * Decimal::ONE_HUNDRED).try_into().unwrap())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Decimal, D::Error> {
        Ok(Decimal::new(i64::deserialize(deserializer)?, 2))
    }
}

/// Declares a struct `$name` whose one field, `v`, has the given attributes.
macro_rules! declare_item {
    ($name:ident, $(#[$attribute:meta])* v: $type:ty) => {
        #[derive(Dyno, Debug, PartialEq)]
        struct $name {
            $(#[$attribute])*
            v: $type,
        }
    };
}

const SECONDS: &str = r#"{"v":{"N":"1700000000"}}"#;
const RFC_3339: &str = r#"{"v":{"S":"2023-11-14T22:13:20Z"}}"#;
const TIMESTAMP: &str = r#"{"v":{"S":"2023-11-14T22:13:20.000000000Z"}}"#;

fn create_offset_time() -> OffsetDateTime {
    OffsetDateTime::from_unix_timestamp(1_700_000_000).unwrap()
}

fn create_chrono_time() -> DateTime<Utc> {
    DateTime::from_timestamp(1_700_000_000, 0).unwrap()
}

#[test]
fn ttl_reads_adapter_representation() {
    declare_item!(Required, #[serde(with = "time::serde::rfc3339")] #[dyno(ttl)] v: OffsetDateTime);
    declare_item!(Optional, #[serde(with = "time::serde::rfc3339::option")] #[dyno(ttl)] v: Option<OffsetDateTime>);

    let v = create_offset_time();
    assert_stored_as(Required { v }, SECONDS);
    assert_eq!(read_item::<Required>(RFC_3339), Required { v });
    assert_eq!(serde_json::to_string(&Required { v }).unwrap(), r#"{"v":"2023-11-14T22:13:20Z"}"#);
    assert_stored_as(Optional { v: None }, "{}");
    assert_eq!(read_item::<Optional>(RFC_3339), Optional { v: Some(v) });
    assert_eq!(read_item::<Optional>(r#"{"v":{"NULL":true}}"#), Optional { v: None });
}

#[test]
fn timestamp_with_rfc_3339_adapter_is_unambiguous() {
    declare_item!(Event, #[serde(with = "time::serde::rfc3339")] #[dyno(timestamp)] v: OffsetDateTime);

    assert_stored_as(Event { v: create_offset_time() }, TIMESTAMP);
    assert_eq!(read_item::<Event>(RFC_3339).v, create_offset_time());
}

#[test]
fn ttl_with_seconds_adapter_is_unambiguous() {
    declare_item!(Session, #[serde(with = "chrono::serde::ts_seconds")] #[dyno(ttl)] v: DateTime<Utc>);

    assert_stored_as(Session { v: create_chrono_time() }, SECONDS);
}

#[test]
fn two_numeric_representations_are_ambiguous() {
    declare_item!(Price, #[serde(with = "cents")] #[dyno(number)] v: Decimal);
    declare_item!(Session, #[serde(with = "chrono::serde::ts_milliseconds")] #[dyno(ttl)] v: DateTime<Utc>);

    assert_eq!(get_write_error(&Price { v: Decimal::new(199, 1) }), (ErrorKind::Type, "v".into()));
    assert_eq!(get_write_error(&Session { v: create_chrono_time() }), (ErrorKind::Type, "v".into()));
    for error in [get_read_error::<Price>(r#"{"v":{"N":"1990"}}"#), get_read_error::<Session>(SECONDS)] {
        assert!(error.message().contains("#[dyno(migrated)]"), "{error}");
    }
}

#[test]
fn migrated_resolves_ambiguity() {
    declare_item!(OnField, #[serde(with = "cents")] #[dyno(number, migrated)] v: Decimal);

    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(migrated)]
    struct OnType {
        #[serde(with = "cents")]
        #[dyno(number)]
        v: Decimal,
    }

    let v = Decimal::new(199, 1);
    assert_stored_as(OnField { v }, r#"{"v":{"N":"19.9"}}"#);
    assert_stored_as(OnType { v: Decimal::from(1990) }, r#"{"v":{"N":"1990"}}"#);
    assert_eq!(serde_json::to_string(&OnField { v }).unwrap(), r#"{"v":1990}"#);
}

#[test]
fn accept_number_reads_n_and_writes_s() {
    declare_item!(Price, #[dyno(accept(number))] v: Decimal);
    declare_item!(Text, #[dyno(accept(number))] v: Option<String>);

    assert_stored_as(Price { v: Decimal::new(199, 1) }, r#"{"v":{"S":"19.9"}}"#);
    assert_eq!(read_item::<Price>(r#"{"v":{"N":"19.9"}}"#).v, Decimal::new(199, 1));
    assert_stored_as(Text { v: Some("none".into()) }, r#"{"v":{"S":"none"}}"#);
    assert_stored_as(Text { v: None }, "{}");
    assert_eq!(read_item::<Text>(r#"{"v":{"N":"7"}}"#).v.unwrap(), "7");
}

#[test]
fn accept_timestamp_reads_fixed_width_text() {
    declare_item!(Plain, #[dyno(accept(timestamp))] v: DateTime<Utc>);
    declare_item!(Expiring, #[dyno(ttl, accept(timestamp))] v: SystemTime);

    let v = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
    assert_stored_as(Expiring { v }, SECONDS);
    assert_eq!(read_item::<Expiring>(TIMESTAMP).v, v);
    assert_stored_as(Plain { v: create_chrono_time() }, RFC_3339);
    assert_eq!(read_item::<Plain>(TIMESTAMP).v, create_chrono_time());
}

#[test]
fn accept_ttl_reads_seconds() {
    declare_item!(Plain, #[dyno(accept(ttl))] v: DateTime<Utc>);
    declare_item!(Sortable, #[dyno(timestamp, accept(ttl))] v: DateTime<Utc>);

    let v = create_chrono_time();
    assert_stored_as(Plain { v }, RFC_3339);
    assert_stored_as(Sortable { v }, TIMESTAMP);
    assert_eq!(read_item::<Plain>(SECONDS).v, v);
    assert_eq!(read_item::<Sortable>(SECONDS).v, v);
    assert_eq!(read_item::<Sortable>(RFC_3339).v, v);
}

#[test]
fn accept_binary_reads_b_and_writes_a_list() {
    declare_item!(Blob, #[dyno(accept(binary))] v: Vec<u8>);

    assert_stored_as(Blob { v: vec![1] }, r#"{"v":{"L":[{"N":"1"}]}}"#);
    assert_stored_as(Blob { v: vec![] }, r#"{"v":{"L":[]}}"#);
    assert_eq!(read_item::<Blob>(r#"{"v":{"B":"AQI="}}"#).v, [1, 2]);
}

#[test]
fn accept_set_reads_a_set_and_writes_a_list() {
    declare_item!(Labels, #[dyno(accept(set))] v: BTreeSet<String>);

    assert_stored_as(Labels { v: ["a".into()].into() }, r#"{"v":{"L":[{"S":"a"}]}}"#);
    assert_stored_as(Labels { v: [].into() }, r#"{"v":{"L":[]}}"#);
    assert_eq!(read_item::<Labels>(r#"{"v":{"SS":["a"]}}"#).v, ["a".into()].into());
    // `set` stores an empty collection in these two ways.
    assert_eq!(read_item::<Labels>("{}").v, [].into());
    assert_eq!(read_item::<Labels>(r#"{"v":{"NULL":true}}"#).v, [].into());
}

#[test]
fn accept_reads_a_set_of_encoded_members() {
    declare_item!(Prices, #[dyno(accept(set, number))] v: Vec<Decimal>);

    assert_stored_as(Prices { v: vec![Decimal::new(15, 1)] }, r#"{"v":{"L":[{"S":"1.5"}]}}"#);
    assert_eq!(read_item::<Prices>(r#"{"v":{"NS":["1.5"]}}"#).v, [Decimal::new(15, 1)]);
    assert_eq!(read_item::<Prices>("{}").v, []);
}

#[test]
fn scale_is_enforced_on_write_only() {
    declare_item!(Price, #[dyno(number, scale = 2)] v: Decimal);
    declare_item!(Prices, #[dyno(number, scale = 0)] v: Option<Vec<Decimal>>);

    assert_stored_as(Price { v: Decimal::new(-1999, 2) }, r#"{"v":{"N":"-19.99"}}"#);
    assert_stored_as(Price { v: Decimal::new(19_9000, 4) }, r#"{"v":{"N":"19.9"}}"#);
    assert_eq!(get_write_error(&Price { v: Decimal::new(19_999, 3) }), (ErrorKind::Bound, "v".into()));
    let prices = Prices { v: Some(vec![Decimal::TEN, Decimal::new(5, 1)]) };
    assert_eq!(get_write_error(&prices), (ErrorKind::Bound, "v[1]".into()));
    assert_eq!(read_item::<Price>(r#"{"v":{"N":"19.999"}}"#).v, Decimal::new(19_999, 3));
}

#[test]
fn shorten_preserves_name_of_ttl_adapter_field() {
    use dynojson::ttl;

    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(shorten)]
    struct Session {
        #[serde(with = "dynojson::ttl")]
        expires_at: u64,
        #[serde(with = "ttl")]
        purged_at: u64,
    }

    assert_stored_as(
        Session { expires_at: 1, purged_at: 2 },
        r#"{"expires_at":{"N":"1"},"purged_at":{"N":"2"}}"#,
    );
}

#[test]
fn shorten_reads_the_short_name_of_an_alias() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(shorten)]
    struct Counters {
        #[serde(default, alias = "shipping_address")]
        a: u32,
        #[serde(default)]
        #[dyno(alias = "expires_at")]
        b: u32,
    }

    let expected = Counters { a: 1000, b: 7 };
    assert_eq!(read_item::<Counters>(r#"{"sa21":{"N":"1000"},"ea5u":{"N":"7"}}"#), expected);
    assert_eq!(
        read_item::<Counters>(r#"{"shipping_address":{"N":"1000"},"expires_at":{"N":"7"}}"#),
        expected
    );
    assert_eq!(read_item::<Counters>(r#"{"a":{"N":"1000"},"sa21":{"N":"1"},"b":{"N":"7"}}"#), expected);
    assert_stored_as(expected, r#"{"a":{"N":"1000"},"b":{"N":"7"}}"#);
}

#[test]
fn map_rejects_two_names_of_one_variant() {
    #[derive(Dyno, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    enum Color {
        #[dyno(rename = "r")]
        Red,
        #[serde(alias = "Azure")]
        Blue,
    }

    #[derive(Dyno, Debug)]
    struct Flattened {
        #[serde(flatten)]
        counts: HashMap<Color, u8>,
    }

    for text in
        [r#"{"r":{"N":"1"},"Red":{"N":"2"}}"#, r#"{"Azure":{"N":"1"},"r":{"N":"2"},"Blue":{"N":"3"}}"#]
    {
        assert_eq!(get_read_error::<BTreeMap<Color, u8>>(text).kind(), ErrorKind::Duplicate);
        assert_eq!(get_read_error::<Flattened>(text).kind(), ErrorKind::Duplicate);
        let item: Item = dynojson::from_str(text).unwrap();
        assert_eq!(dynojson::from_item::<HashMap<Color, u8>>(item).unwrap_err().kind(), ErrorKind::Duplicate);
    }
    let nested = r#"{"Red":{"M":{"r":{"S":"Red"}}},"Azure":{"M":{"r":{"S":"r"}}}}"#;
    let create_inner = || BTreeMap::from([(Color::Red, Color::Red)]);
    assert_eq!(
        read_item::<BTreeMap<_, _>>(nested),
        [(Color::Red, create_inner()), (Color::Blue, create_inner())].into()
    );
}
