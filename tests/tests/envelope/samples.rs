//! The public samples and recorded sizes in `../shared`.

use dynojson::envelope::ChangeKind::{Insert, Modify, Remove};
use dynojson::envelope::{Change, ChangeFile, Event, Export, Page};
use dynojson::{Item, Value, item_size};
use dynojson_tests::{load_test_vectors, resolve_shared_path};

use super::create_time_from_micros;

fn load_event(name: &str) -> Event<Item> {
    Event::from_slice(&std::fs::read(resolve_shared_path(&format!("samples/{name}.json"))).unwrap()).unwrap()
}

fn load_changes(name: &str) -> Vec<Change<Item>> {
    load_event(name).into_iter().map(Result::unwrap).collect()
}

fn compute_billed_size(change: &Change<Item>) -> usize {
    change.old.iter().chain(&change.new).chain([&change.keys]).map(|item| item_size(item).unwrap()).sum()
}

#[test]
fn every_stream_sample_is_read_as_event_and_as_file() {
    let samples: [(_, &[_]); 7] = [
        ("streams/lambda-all-types", &[Insert, Insert]),
        ("streams/lambda-ttl-bom", &[Insert, Remove]),
        ("streams/lambda-tumbling-window", &[Insert, Modify, Remove]),
        ("streams/get-records-response", &[Insert, Modify, Remove]),
        ("streams/pipes-array", &[Insert, Insert]),
        ("kinesis/lambda-event", &[Insert, Insert]),
        ("kinesis/bare-record", &[Insert]),
    ];
    for (name, kinds) in samples {
        assert_eq!(load_changes(name).iter().map(|change| change.kind).collect::<Vec<_>>(), kinds, "{name}");
        let file = ChangeFile::open(resolve_shared_path(&format!("samples/{name}.json"))).unwrap();
        assert_eq!(file.map(|record| record.unwrap().unwrap()).collect::<Vec<_>>(), load_changes(name));
    }
}

#[test]
fn sample_edge_cases_are_parsed() {
    let [insert, expiry] = &load_changes("streams/lambda-ttl-bom")[..] else { panic!() };
    assert_eq!([insert.time, expiry.time], [Some(create_time_from_micros(1_480_642_020_000_000)); 2]);
    assert_eq!(
        (insert.expired, expiry.expired, expiry.table.as_deref()),
        (false, true, Some("Example-Table"))
    );
    assert_eq!(insert.new.as_ref().unwrap()["asdf1"], Value::B(vec![0, 1, 42, 65]));

    assert_eq!(
        load_changes("streams/get-records-response")[0].time,
        Some(create_time_from_micros(1_464_806_460_000_000))
    );
    assert_eq!(load_event("streams/lambda-tumbling-window").context["state"]["1"], "state1");

    let kinesis = &load_changes("kinesis/lambda-event")[0];
    assert_eq!(
        (kinesis.time, compute_billed_size(kinesis)),
        (Some(create_time_from_micros(1_731_924_555_370_000)), 60)
    );
    assert_eq!(kinesis.event_id.as_deref(), Some("d9428029-0f63-4056-86da-ce10d545b1b9"));
    assert!(kinesis.sequence_number.as_ref().unwrap().ends_with("325192589314"));
}

#[test]
fn item_sizes_sum_to_recorded_size_bytes() {
    for case in load_test_vectors("stream-sizes") {
        let record = serde_json::json!({ "eventName": "MODIFY", "dynamodb": case["record"] });
        let change = serde_json::from_value::<Event<Item>>(record).unwrap().records.remove(0).unwrap();
        assert_eq!(case["record"]["SizeBytes"], compute_billed_size(&change), "{case}");
        assert_eq!(change.size_bytes, Some(compute_billed_size(&change)));
    }
}

#[test]
fn export_and_page_samples_are_parsed() {
    let items: Vec<Item> =
        Export::open(resolve_shared_path("samples/exports")).unwrap().map(Result::unwrap).collect();
    assert_eq!(
        items.iter().map(|item| item["id"].as_str().unwrap()).collect::<Vec<_>>(),
        ["bar", "K3TXQk84Si", "foo"]
    );
    assert_eq!(items[1]["j"], Value::B(b"hello".into()));

    for (name, count) in [("query-response", 2), ("scan-one-item", 1)] {
        let text = std::fs::read(resolve_shared_path(&format!("samples/api/{name}.json"))).unwrap();
        assert_eq!(Page::<Item>::from_slice(&text).unwrap().items.len(), count);
    }
}
