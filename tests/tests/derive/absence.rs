//! Serialization of `None` and deserialization of absent attributes.

use chrono::{DateTime, Utc};
use dynojson::{Dyno, ErrorKind};
use serde::Deserialize;

use super::*;

/// Stores `None` as -1.
pub mod sentinel {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &Option<u8>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i16(value.map_or(-1, i16::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
        Ok(i16::deserialize(deserializer)?.try_into().ok())
    }
}

#[test]
fn adapter_serializes_none() {
    #[derive(Dyno, Debug, Default, PartialEq)]
    struct Limits {
        #[serde(with = "sentinel")]
        a: Option<u8>,
        #[serde(default, serialize_with = "sentinel::serialize", deserialize_with = "sentinel::deserialize")]
        b: Option<u8>,
        #[dyno(with = "sentinel")]
        c: Option<u8>,
        #[serde(with = "sentinel", skip_serializing_if = "Option::is_none")]
        d: Option<u8>,
    }

    assert_stored_as(Limits::default(), r#"{"a":{"N":"-1"},"b":{"N":"-1"},"c":{"N":"-1"}}"#);
    assert_eq!(read_item::<Limits>("{}"), Limits::default());
}

#[test]
fn serde_dynamo_reads_none_written_by_adapter() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Visit {
        #[serde(with = "chrono::serde::ts_milliseconds_option")]
        at: Option<DateTime<Utc>>,
    }

    let cases = [
        (None, r#"{"at":{"NULL":true}}"#),
        (DateTime::from_timestamp_millis(1500), r#"{"at":{"N":"1500"}}"#),
    ];
    for (at, text) in cases {
        assert_stored_as(Visit { at }, text);
        let item: serde_dynamo::Item = serde_json::from_str(text).unwrap();
        assert_eq!(serde_dynamo::from_item::<_, Visit>(item).unwrap(), Visit { at });
    }
}

#[test]
fn index_key_omits_null_and_writes_sentinel() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Task {
        #[dyno(partition_key)]
        id: u8,
        #[serde(with = "chrono::serde::ts_milliseconds_option")]
        #[dyno(index(by_due, partition_key))]
        due: Option<DateTime<Utc>>,
        #[serde(with = "sentinel")]
        #[dyno(index(by_rank, partition_key))]
        rank: Option<u8>,
    }

    assert_stored_as(Task { id: 1, due: None, rank: None }, r#"{"id":{"N":"1"},"rank":{"N":"-1"}}"#);
}

#[test]
fn container_default_omits_a_sparse_index_key() {
    #[derive(Dyno, Debug, Default, PartialEq)]
    #[serde(default)]
    struct User {
        #[dyno(partition_key)]
        id: u8,
        #[dyno(index(by_email, partition_key))]
        email: Option<String>,
        note: Option<String>,
    }

    assert_stored_as(User { id: 1, ..User::default() }, r#"{"id":{"N":"1"},"note":{"NULL":true}}"#);
    assert_stored_as(
        User { id: 1, email: Some("a".into()), note: None },
        r#"{"id":{"N":"1"},"email":{"S":"a"},"note":{"NULL":true}}"#,
    );
}

#[test]
fn index_key_rejects_none_if_its_default_is_some() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(default)]
    struct Ticket {
        #[dyno(partition_key)]
        id: u8,
        #[dyno(index(by_queue, partition_key))]
        queue: Option<u8>,
    }

    impl Default for Ticket {
        fn default() -> Self {
            Ticket { id: 0, queue: Some(1) }
        }
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(default)]
    struct Generic<T> {
        #[dyno(partition_key)]
        id: u8,
        #[dyno(index(by_queue, partition_key))]
        queue: Option<u8>,
        body: T,
    }

    impl<T: Default> Default for Generic<T> {
        fn default() -> Self {
            Generic { id: 0, queue: Some(1), body: T::default() }
        }
    }

    assert_eq!(get_write_error(&Ticket { id: 1, queue: None }), (ErrorKind::Key, "queue".into()));
    assert_eq!(
        get_write_error(&Generic { id: 1, queue: None, body: true }),
        (ErrorKind::Key, "queue".into())
    );
}

#[test]
fn option_deserialize_requires_the_attribute() {
    #[derive(Dyno, Debug, Default, PartialEq)]
    struct Patch {
        #[serde(deserialize_with = "Option::deserialize")]
        a: Option<u8>,
        #[serde(deserialize_with = "Option::<u8>::deserialize")]
        b: Option<u8>,
        #[serde(deserialize_with = "<Option<u8>>::deserialize")]
        c: Option<u8>,
        #[serde(deserialize_with = "serde::Deserialize::deserialize")]
        d: Option<u8>,
    }

    let text = r#"{"a":{"NULL":true},"b":{"NULL":true},"c":{"NULL":true},"d":{"NULL":true}}"#;
    assert_stored_as(Patch::default(), text);
    for name in ["a", "b", "c", "d"] {
        let error = get_read_error::<Patch>(&text.replace(&format!("\"{name}\""), "\"other\""));
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Missing, name.into()));
    }
}

#[derive(Dyno, Debug, PartialEq)]
struct Address {
    city: String,
    zip: u8,
}

#[derive(Dyno, Debug, PartialEq)]
struct Flattened<T> {
    id: u8,
    #[serde(flatten)]
    content: T,
}

#[derive(Dyno, Debug, PartialEq)]
struct Boxed {
    id: u8,
    #[serde(flatten)]
    content: Box<Option<Address>>,
}

#[test]
fn flattened_none_round_trips_in_type_parameter_or_box() {
    let none = r#"{"id":{"N":"1"}}"#;
    assert_stored_as(Flattened { id: 1, content: None::<Address> }, none);
    assert_stored_as(Flattened { id: 1, content: Box::new(None::<Address>) }, none);
    assert_stored_as(Flattened { id: 1, content: None::<Box<Address>> }, none);
    assert_stored_as(Boxed { id: 1, content: Box::new(None) }, none);

    let some = r#"{"id":{"N":"1"},"city":{"S":"Gent"},"zip":{"N":"9"}}"#;
    let create_address = || Some(Address { city: "Gent".into(), zip: 9 });
    assert_stored_as(Flattened { id: 1, content: create_address() }, some);
    assert_stored_as(Boxed { id: 1, content: Box::new(create_address()) }, some);
}

#[test]
fn flattened_option_rejects_partial_content() {
    let partial = r#"{"id":{"N":"1"},"city":{"S":"Gent"}}"#;
    assert_eq!(get_read_error::<Flattened<Option<Address>>>(partial).kind(), ErrorKind::Missing);
    assert_eq!(get_read_error::<Boxed>(partial).kind(), ErrorKind::Missing);
    // The outer struct reads a map, so it requests no attribute by name.
    assert_eq!(
        get_read_error::<Flattened<Option<Nested>>>(r#"{"id":{"N":"1"},"label":{"S":"a"}}"#).kind(),
        ErrorKind::Missing
    );
    assert_eq!(get_read_error::<Flattened<Address>>(r#"{"id":{"N":"1"}}"#).kind(), ErrorKind::Missing);

    #[derive(Dyno, Debug)]
    struct Nested {
        label: String,
        #[serde(flatten)]
        address: Address,
    }
}

#[test]
fn flattened_option_is_some_if_every_field_is_optional() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Note {
        text: Option<String>,
    }

    // As in serde, no attribute is required, so the content is never missing.
    assert_eq!(
        read_item::<Flattened<Option<Note>>>(r#"{"id":{"N":"1"}}"#).content,
        Some(Note { text: None })
    );
}
