//! Items exactly as 0.1.0 wrote them, for each kind of type whose stored form has changed since.
//!
//! Users' tables contain these texts, so they must not be edited.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use dynojson::{Dyno, ErrorKind};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::absence::sentinel;
use super::migration::cents;
use super::*;

#[track_caller]
fn assert_reads_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(text: &str, expected: T) {
    assert_eq!(read_item::<T>(text), expected);
}

#[test]
fn omitted_none_with_adapter_is_readable() {
    #[derive(Dyno, Debug, Default, PartialEq)]
    struct Limits {
        #[serde(with = "sentinel")]
        serde_with: Option<u8>,
        #[dyno(with = "sentinel")]
        dyno_with: Option<u8>,
        #[serde(serialize_with = "sentinel::serialize")]
        write_only: Option<u8>,
        #[serde(default, with = "chrono::serde::ts_milliseconds_option")]
        with_default: Option<DateTime<Utc>>,
    }

    assert_reads_as("{}", Limits::default());
}

#[test]
fn omitted_none_in_untagged_variant_is_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Square {
        side: u8,
        label: Option<String>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Shape {
        Circle {
            radius: u8,
            label: Option<String>,
        },
        Line {
            length: u8,
            #[serde(with = "sentinel")]
            width: Option<u8>,
        },
        Square(Square),
    }

    assert_reads_as(r#"{"radius":{"N":"1"}}"#, Shape::Circle { radius: 1, label: None });
    assert_reads_as(r#"{"length":{"N":"1"}}"#, Shape::Line { length: 1, width: None });
    assert_reads_as(r#"{"side":{"N":"1"}}"#, Shape::Square(Square { side: 1, label: None }));
}

#[test]
fn shortened_ttl_adapter_name_is_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(shorten)]
    struct Session {
        #[serde(with = "dynojson::ttl")]
        expires_at: u64,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(shorten)]
    struct Token {
        #[dyno(with = "dynojson::ttl")]
        expires_at: Option<u64>,
    }

    assert_reads_as(r#"{"ea5u":{"N":"60"}}"#, Session { expires_at: 60 });
    assert_reads_as(r#"{"ea5u":{"N":"60"}}"#, Token { expires_at: Some(60) });
    assert_reads_as("{}", Token { expires_at: None });
}

#[test]
fn fields_with_library_modules_as_adapters_are_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Product {
        #[serde(with = "dynojson::set")]
        tags: BTreeSet<u8>,
        #[serde(with = "dynojson::set")]
        sizes: Option<BTreeSet<u8>>,
        #[serde(with = "dynojson::number")]
        price: Option<Decimal>,
    }

    assert_reads_as(r#"{"tags":{"NS":["1"]}}"#, Product { tags: [1].into(), sizes: None, price: None });
    assert_reads_as(
        r#"{"tags":{"NS":["1"]},"sizes":{"NS":["2"]},"price":{"N":"1.5"}}"#,
        Product { tags: [1].into(), sizes: Some([2].into()), price: Some(Decimal::new(15, 1)) },
    );
}

#[test]
fn null_index_key_in_nested_struct_is_readable() {
    #[derive(Dyno, Debug, Default, PartialEq)]
    #[serde(default)]
    struct User {
        #[dyno(partition_key)]
        id: u8,
        #[dyno(index(by_email, partition_key))]
        email: Option<String>,
    }

    #[derive(Dyno, Debug, Default, PartialEq)]
    struct Team {
        owner: User,
    }

    assert_reads_as(r#"{"owner":{"M":{"id":{"N":"0"},"email":{"NULL":true}}}}"#, Team::default());
}

/// 0.1.0 accepted a variant `Issue` that wraps a struct tagged "issue", which is now a compile error.
/// These types apply the fix that the error suggests.
#[test]
fn variant_tag_that_differs_from_struct_tag_is_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(tag(type = "issue", alias = "Issue"))]
    struct Issue {
        id: u8,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Entity {
        #[serde(rename = "issue")]
        Issue(Issue),
    }

    let written_by_enum = r#"{"type":{"S":"Issue"},"id":{"N":"1"}}"#;
    let written_by_struct = r#"{"type":{"S":"issue"},"id":{"N":"1"}}"#;
    assert_reads_as(written_by_enum, Entity::Issue(Issue { id: 1 }));
    assert_reads_as(written_by_struct, Issue { id: 1 });
    assert_eq!(read_item::<Issue>(written_by_enum), Issue { id: 1 });
    assert_eq!(read_item::<Entity>(written_by_struct), Entity::Issue(Issue { id: 1 }));
}

/// The omitted `None` is identical to the absent attribute that this adapter must reject.
#[test]
fn omitted_none_with_option_deserialize_requires_default() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Unchanged {
        #[serde(deserialize_with = "Option::deserialize")]
        note: Option<u8>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Upgraded {
        #[serde(default, deserialize_with = "Option::deserialize")]
        #[dyno(null)]
        note: Option<u8>,
    }

    assert_eq!(get_read_error::<Unchanged>("{}").kind(), ErrorKind::Missing);
    assert_eq!(read_item::<Upgraded>("{}"), Upgraded { note: None });
    assert_stored_as(Upgraded { note: None }, r#"{"note":{"NULL":true}}"#);
}

#[test]
fn encoding_with_distinguishable_adapter_is_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Session {
        #[serde(with = "time::serde::rfc3339")]
        #[dyno(ttl)]
        expires: time::OffsetDateTime,
    }

    let expires = time::OffsetDateTime::from_unix_timestamp(60).unwrap();
    assert_reads_as(r#"{"expires":{"N":"60"}}"#, Session { expires });
}

/// The stored 20 is identical to 20 cents that the adapter wrote before the field had `number`.
#[test]
fn encoding_with_ambiguous_adapter_requires_migrated() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Product {
        #[serde(with = "cents")]
        #[dyno(number, migrated)]
        price: Decimal,
    }

    assert_reads_as(r#"{"price":{"N":"20"}}"#, Product { price: Decimal::from(20) });
}
