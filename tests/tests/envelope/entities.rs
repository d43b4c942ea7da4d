//! Streams, exports and dry runs distinguish the entity types of one table.

use std::fmt::Debug;
use std::io::Cursor;

use dynojson::envelope::{BatchResponse, DryRun, Event, Export, ExportedChange, Finding};
use dynojson::{Dyno, ErrorKind};
use serde::de::DeserializeOwned;

use super::*;

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "order", alias = "Order"), partition_key(pk = "ORDER#{id}"))]
struct Order {
    id: u8,
    total: u8,
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "line"), partition_key(pk = "ORDER#{id}#LINE#{n:03}"))]
struct Line {
    id: u8,
    n: u8,
    total: u8,
}

#[derive(Dyno, Debug, PartialEq)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Entity {
    Order(Order),
    Line(Line),
}

const ORDER: &str = r#"{"type":{"S":"order"},"pk":{"S":"ORDER#1"},"id":{"N":"1"},"total":{"N":"100"}}"#;
const ALIASED_ORDER: &str =
    r#"{"type":{"S":"Order"},"pk":{"S":"ORDER#1"},"id":{"N":"1"},"total":{"N":"100"}}"#;
const UNTAGGED_ORDER: &str = r#"{"pk":{"S":"ORDER#1"},"id":{"N":"1"},"total":{"N":"100"}}"#;
const INVALID_ORDER: &str = r#"{"pk":{"S":"ORDER#1"},"id":{"N":"1"},"total":{"S":"many"}}"#;
/// An order whose stored key differs from `ORDER#1`, the key computed from its fields.
const STALE_ORDER: &str =
    r#"{"type":{"S":"order"},"pk":{"S":"ORDER#01"},"id":{"N":"1"},"total":{"N":"100"}}"#;
const LINE: &str =
    r#"{"type":{"S":"line"},"pk":{"S":"ORDER#1#LINE#001"},"id":{"N":"1"},"n":{"N":"1"},"total":{"N":"60"}}"#;
const UNTAGGED_LINE: &str =
    r#"{"pk":{"S":"ORDER#1#LINE#001"},"id":{"N":"1"},"n":{"N":"1"},"total":{"N":"60"}}"#;
const USER: &str = r#"{"type":{"S":"user"},"pk":{"S":"USER#1"}}"#;
const UNTAGGED_USER: &str = r#"{"pk":{"S":"USER#1"}}"#;

fn create_event<T: DeserializeOwned>(images: &[&str]) -> Event<T> {
    let records: Vec<_> = images.iter().map(|image| format_insert_record(image)).collect();
    format!(r#"{{"Records":[{}]}}"#, records.join(",")).parse().unwrap()
}

/// Checks the result of `image` in a stream event and in both kinds of export, with and without whitespace.
#[track_caller]
fn assert_image<T: DeserializeOwned + PartialEq + Debug>(image: &str, expected: Result<T, ErrorKind>) {
    for image in [image.to_owned(), image.replace("\":", "\" : ")] {
        let record = create_event::<T>(&[&image]).into_iter().next().unwrap();
        let is_unknown_entity = record.as_ref().is_err_and(|bad_record| bad_record.is_unknown_entity());
        assert_eq!(
            record.map(|change| change.new.unwrap()).map_err(|bad_record| bad_record.error.kind()),
            expected,
            "{image}"
        );
        assert_eq!(is_unknown_entity, expected == Err(ErrorKind::UnknownEntity));

        let mut export =
            Export::<T>::from_reader("data", Cursor::new(format!("{{\"Item\":{image}}}\n"))).unwrap();
        assert_eq!(export.next().unwrap().map_err(|error| error.error.kind()), expected, "{image}");

        let line = format!(r#"{{"Metadata":{{"WriteTimestampMicros":"1"}},"Keys":{{}},"NewImage":{image}}}"#);
        let change = line.parse::<ExportedChange<T>>();
        assert_eq!(
            change.map(|change| change.new.unwrap()).map_err(|error| error.kind()),
            expected,
            "{image}"
        );
    }
}

#[test]
fn struct_accepts_matching_images() {
    for image in [ORDER, ALIASED_ORDER, UNTAGGED_ORDER, STALE_ORDER] {
        assert_image(image, Ok(Order { id: 1, total: 100 }));
    }
    assert_image::<Order>(INVALID_ORDER, Err(ErrorKind::Type));
}

#[test]
fn struct_rejects_other_entities() {
    for image in [LINE, UNTAGGED_LINE, USER, UNTAGGED_USER] {
        assert_image::<Order>(image, Err(ErrorKind::UnknownEntity));
    }
    assert_image::<Line>(UNTAGGED_ORDER, Err(ErrorKind::UnknownEntity));
}

#[test]
fn enum_selects_a_variant_by_tag_or_key() {
    for image in [ORDER, ALIASED_ORDER, UNTAGGED_ORDER] {
        assert_image(image, Ok(Entity::Order(Order { id: 1, total: 100 })));
    }
    for image in [LINE, UNTAGGED_LINE] {
        assert_image(image, Ok(Entity::Line(Line { id: 1, n: 1, total: 60 })));
    }
    assert_image::<Entity>(INVALID_ORDER, Err(ErrorKind::Type));
    assert_image::<Entity>(USER, Err(ErrorKind::UnknownEntity));
    assert_image::<Entity>(UNTAGGED_USER, Err(ErrorKind::UnknownEntity));
}

#[test]
fn stream_loop_skips_only_unknown_entities() {
    let mut handled = Vec::new();
    let mut response = BatchResponse::default();
    for record in
        create_event::<Entity>(&[ORDER, USER, LINE, UNTAGGED_USER, ALIASED_ORDER, INVALID_ORDER, LINE])
    {
        match record {
            Ok(change) => handled.extend(change.new),
            Err(bad_record) if bad_record.is_unknown_entity() => {}
            Err(bad_record) => {
                response.fail(bad_record.batch_id());
                break;
            }
        }
    }
    let create_order = || Entity::Order(Order { id: 1, total: 100 });
    assert_eq!(handled, [create_order(), Entity::Line(Line { id: 1, n: 1, total: 60 }), create_order()]);
    assert_eq!(
        serde_json::to_string(&response).unwrap(),
        r#"{"batchItemFailures":[{"itemIdentifier":"7"}]}"#
    );
}

#[test]
fn batch_response_returns_window_state() {
    let mut response = BatchResponse::default();
    response.set_state(serde_json::json!({ "count": 1 }));
    response.set_state(serde_json::json!({ "count": 2 }));
    response.fail(Some("7"));
    assert_eq!(
        serde_json::to_string(&response).unwrap(),
        r#"{"batchItemFailures":[{"itemIdentifier":"7"}],"state":{"count":2}}"#
    );
}

fn check_dry_run<T: Serialize + DeserializeOwned>(image: &str) -> Vec<Finding> {
    DryRun::<T>::new().check(&dynojson::from_str(image).unwrap())
}

#[test]
fn dry_run_reports_other_entities() {
    for image in [LINE, UNTAGGED_LINE, USER, UNTAGGED_USER] {
        let findings = check_dry_run::<Order>(image);
        assert!(
            matches!(&findings[..], [Finding::Unreadable(error)] if error.kind() == ErrorKind::UnknownEntity),
            "{image}: {findings:?}"
        );
    }
    assert!(check_dry_run::<Order>(ORDER).is_empty());
    let findings = check_dry_run::<Entity>(UNTAGGED_LINE);
    assert_eq!(findings.iter().map(Finding::to_string).collect::<Vec<_>>(), ["type: S is added"]);
}

#[test]
fn dry_run_reports_a_stale_primary_key() {
    let findings = check_dry_run::<Order>(STALE_ORDER);
    let [Finding::Changed { path, stored, written }] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!(path.to_string(), "pk");
    assert_eq!(*stored, "ORDER#01".into());
    assert_eq!(*written, "ORDER#1".into());
}
