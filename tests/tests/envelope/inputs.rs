//! Reads the files in `inputs`, which have the shapes that other tools and services produce.

use std::fs;
use std::path::{Path, PathBuf};

use dynojson::envelope::{ChangeFile, ChangeKind, Event, Export, Page, data_files};
use dynojson::{Item, Value};

use super::*;

fn resolve_input(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/envelope/inputs").join(name)
}

fn read_input(name: &str) -> Vec<u8> {
    fs::read(resolve_input(name)).unwrap()
}

#[test]
fn wrapped_change_record_is_one_insert() {
    for (name, epoch_micros) in [
        ("kinesis-get-records.json", Some(1_700_000_000_123_000)),
        ("pipes-kinesis-batch.json", Some(1_700_000_000_123_000)),
        ("firehose-transform-event.json", Some(1_700_000_000_123_456)),
        ("sqs-body.json", None),
        ("python-str-time.json", Some(1_700_000_000_000_000)),
    ] {
        let changes: Vec<_> =
            Event::<Item>::from_slice(&read_input(name)).unwrap().into_iter().map(Result::unwrap).collect();
        let [change] = &changes[..] else { panic!("{name}: {changes:?}") };
        assert_eq!((change.kind, &change.new), (ChangeKind::Insert, &Some(Item::from([("id", "a")]))));
        assert_eq!(change.time, epoch_micros.map(create_time_from_micros), "{name}");
        let file = ChangeFile::<Item>::open(resolve_input(name)).unwrap();
        assert_eq!(file.map(|record| record.unwrap().unwrap()).collect::<Vec<_>>(), changes);
    }
}

#[test]
fn tags_of_step_functions_and_emr_are_read() {
    #[derive(dynojson::Dyno, Debug, PartialEq)]
    struct Row {
        id: String,
        n: u8,
        #[dyno(set)]
        t: Vec<String>,
        z: Option<u8>,
        f: bool,
    }

    let row: Row = dynojson::from_slice(&read_input("emr-lower-case-tags.json")).unwrap();
    assert_eq!(row, Row { id: "a".into(), n: 1, t: vec!["x".into()], z: None, f: true });
    let page = Page::<Item>::from_slice(&read_input("step-functions-bool.json")).unwrap();
    assert_eq!(page.items, [Item::from([("id", Value::from("a")), ("on", true.into())])]);
    assert_eq!(dynojson::from_str::<Item>(r#"{"z":{"Nul":true}}"#).unwrap()["z"], Value::Null);
}

#[test]
fn page_reads_response_model_and_dump() {
    for name in [
        "workbench-extra-member.json",
        "search-vectors-response.json",
        "dynamodump",
        "batch-get-unprocessed.json",
    ] {
        let files = data_files(resolve_input(name)).unwrap();
        let [file] = &files[..] else { panic!("{name}: {files:?}") };
        let page: Page<Item> = std::io::read_to_string(file.open().unwrap()).unwrap().parse().unwrap();
        assert_eq!(page.is_partial(), name == "batch-get-unprocessed.json");
        assert_eq!(page.items, [Item::from([("id", "a")])], "{name}");
    }
}

#[test]
fn unquoted_number_is_an_error_at_its_attribute() {
    let error = dynojson::from_slice::<Item>(&read_input("unquoted-number.json")).unwrap_err();
    assert_eq!((error.path().to_string(), error.column()), ("n".to_owned(), Some(26)));
}

#[test]
fn every_reader_names_an_unsupported_format() {
    for (name, expected) in [("console.csv", "CSV"), ("export.ion", "Amazon Ion")] {
        let bytes = read_input(name);
        for message in [
            dynojson::from_slice::<Item>(&bytes).unwrap_err().to_string(),
            Page::<Item>::from_slice(&bytes).unwrap_err().to_string(),
            Event::<Item>::from_slice(&bytes).unwrap_err().to_string(),
            Export::<Item>::open(resolve_input(name)).unwrap().next().unwrap().unwrap_err().to_string(),
            ChangeFile::<Item>::open(resolve_input(name)).unwrap().next().unwrap().unwrap_err().to_string(),
        ] {
            assert!(message.contains(expected) && message.contains("to get DynamoDB JSON"), "{message}");
        }
    }
    let mut event = Event::<Item>::from_slice(&read_input("cloudtrail.json")).unwrap();
    assert!(event.records.remove(0).unwrap_err().to_string().contains("CloudTrail"));
}
