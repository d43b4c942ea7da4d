//! Through erased-serde, a derived type either uses its stored form or returns an error.

use std::collections::BTreeSet;

use dynojson::Dyno;

use super::*;

fn write_erased(value: &dyn erased_serde::Serialize) -> dynojson::Result<String> {
    let result = dynojson::to_string(&value);
    assert_eq!(dynojson::to_item(&value).is_ok(), result.is_ok());
    assert_eq!(dynojson::to_value(&value).is_ok(), result.is_ok());
    assert_eq!(dynojson::item_size(&value).is_ok(), result.is_ok());
    let mut buffer = Vec::new();
    let mut serializer = dynojson::Serializer::new(&mut buffer);
    assert_eq!(erased_serde::serialize(value, &mut serializer).is_ok(), result.is_ok());
    result
}

fn read_erased<T: DeserializeOwned>(text: &str) -> Result<T, erased_serde::Error> {
    let mut deserializer = dynojson::Deserializer::from_str(text);
    erased_serde::deserialize(&mut <dyn erased_serde::Deserializer>::erase(&mut deserializer))
}

#[track_caller]
fn assert_erased_serde_error<T: Debug>(result: Result<T, impl ToString + Debug>) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains("erased-serde"), "{message}");
}

#[derive(Dyno, Debug, PartialEq)]
struct Renamed {
    #[dyno(rename = "n")]
    name: Option<String>,
}

#[derive(Dyno, Debug, PartialEq)]
struct Labels {
    #[dyno(set)]
    tags: BTreeSet<u8>,
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(partition_key(pk = "ORDER#{id}"))]
struct Order {
    id: u8,
}

#[derive(Dyno, Debug, PartialEq)]
struct Plain<T> {
    content: T,
}

#[test]
fn write_rejects_erased_type_with_stored_form() {
    assert_erased_serde_error(write_erased(&Renamed { name: None }));
    assert_erased_serde_error(write_erased(&Labels { tags: [1].into() }));
    assert_erased_serde_error(write_erased(&Order { id: 1 }));
    assert_erased_serde_error(write_erased(&Plain { content: vec![Renamed { name: None }] }));
}

#[test]
fn read_rejects_erased_type_with_stored_form() {
    assert_erased_serde_error(read_erased::<Renamed>(r#"{"n":{"S":"a"}}"#));
    assert_erased_serde_error(read_erased::<Labels>("{}"));
    assert_erased_serde_error(read_erased::<Plain<Renamed>>(r#"{"content":{"M":{"n":{"S":"a"}}}}"#));
}

#[test]
fn stored_form_is_rejected_in_tagged_untagged_and_flattened_types() {
    #[derive(Dyno, Debug)]
    #[serde(tag = "type")]
    enum Tagged {
        Renamed(Renamed),
    }

    #[derive(Dyno, Debug)]
    #[serde(untagged)]
    enum Untagged {
        Renamed(Renamed),
    }

    #[derive(Dyno, Debug)]
    struct Flattened {
        #[serde(flatten)]
        content: Renamed,
    }

    #[derive(serde::Serialize, serde::Deserialize, Debug)]
    struct SerdeFlattened {
        #[serde(flatten)]
        content: Renamed,
    }

    let text = r#"{"type":{"S":"Renamed"},"n":{"S":"a"}}"#;
    assert_erased_serde_error(read_erased::<Tagged>(text));
    // Serde discards the error of each untagged variant.
    assert!(read_erased::<Untagged>(text).is_err());
    assert_erased_serde_error(read_erased::<SerdeFlattened>(text));
    assert_erased_serde_error(write_erased(&SerdeFlattened { content: Renamed { name: None } }));
    assert_erased_serde_error(read_erased::<Flattened>(text));
    assert_erased_serde_error(write_erased(&Tagged::Renamed(Renamed { name: None })));
    assert_erased_serde_error(write_erased(&Flattened { content: Renamed { name: None } }));
}

#[test]
fn write_rejects_erased_type_with_bounds_or_key_checks() {
    #[derive(Dyno)]
    struct Bounded {
        #[dyno(max_len = 1)]
        name: String,
    }

    #[derive(Dyno)]
    struct User {
        #[dyno(partition_key)]
        id: String,
        #[dyno(index(by_email, partition_key))]
        email: Option<String>,
    }

    assert_erased_serde_error(write_erased(&Bounded { name: "long".into() }));
    assert_erased_serde_error(write_erased(&User { id: "a".into(), email: None }));
}

#[test]
fn read_rejects_erased_type_with_tag_check() {
    #[derive(Dyno, Debug)]
    #[serde(tag = "type")]
    struct Team {
        id: u8,
    }

    assert_erased_serde_error(read_erased::<Team>(r#"{"type":{"S":"User"},"id":{"N":"1"}}"#));
}

#[test]
fn type_without_a_stored_form_round_trips() {
    let text = r#"{"content":{"N":"7"}}"#;
    assert_eq!(write_erased(&Plain { content: 7 }).unwrap(), text);
    assert_eq!(read_erased::<Plain<u8>>(text).unwrap(), Plain { content: 7 });
}

#[test]
fn item_round_trips_unchanged() {
    let text = r#"{"tags":{"NS":["1"]},"ratio":{"N":"0.1"},"bytes":{"B":"AQ=="}}"#;
    let item: Item = dynojson::from_str(text).unwrap();
    assert_eq!(write_erased(&item).unwrap(), text);
    assert_eq!(read_erased::<Item>(text).unwrap(), item);
}

#[test]
fn other_formats_are_unaffected() {
    let value: &dyn erased_serde::Serialize = &Renamed { name: Some("a".into()) };
    assert_erased_serde_error(write_erased(value));
    assert_eq!(serde_json::to_string(value).unwrap(), r#"{"name":"a"}"#);
}
