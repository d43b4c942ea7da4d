//! `Event`, which parses DynamoDB Streams records from Lambda, Pipes and `GetRecords`.

use dynojson::envelope::{BadRecord, BatchResponse, Change, ChangeKind, Event, Record};
use dynojson::{Dyno, ErrorKind, Item};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;

use super::*;

fn parse_single_record<T: DeserializeOwned>(text: &str) -> Record<T> {
    let mut records = text.parse::<Event<T>>().unwrap().records;
    assert_eq!(records.len(), 1);
    records.remove(0)
}

fn parse_change(text: &str) -> Change<Stock> {
    parse_single_record(text).unwrap()
}

#[test]
fn every_view_type_returns_its_images() {
    let old = format!(r#""OldImage":{},"#, format_image(1));
    let new = format!(r#""NewImage":{},"#, format_image(2));
    for (members, images) in [
        (String::new(), (None, None)),
        (r#""OldImage":null,"#.into(), (None, None)),
        (old.clone(), (Some(create_stock(1)), None)),
        (new.clone(), (None, Some(create_stock(2)))),
        (new + &old, (Some(create_stock(1)), Some(create_stock(2)))),
    ] {
        let change = parse_change(&format_record("MODIFY", &members));
        assert_eq!((change.kind, change.keys), (ChangeKind::Modify, Item::from([("id", "a")])));
        assert_eq!((change.old, change.new), images);
    }
}

#[test]
fn every_envelope_returns_same_records() {
    let first = format_insert_record(&format_image(1));
    let second = format_insert_record(&format_image(2));
    for text in [
        format!("{{\"shardId\":\"s\",\n\"Records\":[{first},\n{second}]}}\n"),
        format!("[{first},\n{second}]"),
        format!("{first}{second}"),
        format!("{first}\n{second}\n"),
    ] {
        for bytes in create_encoding_variants(&text) {
            let records = Event::<Stock>::from_slice(&bytes).unwrap().into_iter();
            assert_eq!(
                format_results(records.map(|record| record.map(|change| change.new.unwrap()))),
                ["1", "2"]
            );
        }
    }
}

#[test]
fn event_deserializes_through_every_serde_json_entry_point() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Buffered {
        Stream(Event<Stock>),
    }

    let text = format!(r#"{{"Records":[{}]}}"#, format_insert_record(&format_image(3)));
    let Buffered::Stream(buffered) = serde_json::from_str(&text).unwrap();
    let from_value = serde_json::from_value(serde_json::from_str(&text).unwrap()).unwrap();
    for event in [buffered, from_value, serde_json::from_reader(text.as_bytes()).unwrap()] {
        assert_eq!(event.records[0].as_ref().unwrap().new, Some(create_stock(3)));
    }
}

#[test]
fn creation_time_is_parsed_in_every_unit() {
    for (time, expected) in [
        ("1731924555", 1_731_924_555_000_000),
        ("1731924555.37", 1_731_924_555_370_000),
        ("1.731924555E9", 1_731_924_555_000_000),
        (r#""1.731924555E9""#, 1_731_924_555_000_000),
        ("1731924555370", 1_731_924_555_370_000),
        ("1731924555370123", 1_731_924_555_370_123),
        (r#"5,"ApproximateCreationDateTimePrecision":"MICROSECOND""#, 5),
        (r#"5,"ApproximateCreationDateTimePrecision":"MILLISECOND""#, 5000),
        (r#""2024-11-18T10:09:15Z""#, 1_731_924_555_000_000),
        (r#""2024-11-18T15:39:15.370000+05:30""#, 1_731_924_555_370_000),
        (r#""2024-11-18T06:39:15-03:30""#, 1_731_924_555_000_000),
    ] {
        let text = format_record("INSERT", &format!(r#""ApproximateCreationDateTime":{time},"#));
        assert_eq!(parse_change(&text).time, Some(create_time_from_micros(expected)), "{time}");
    }
}

#[test]
fn only_removal_by_dynamodb_service_is_expired() {
    for (event_name, identity, expired) in [
        ("REMOVE", r#"{"type":"Service","principalId":"dynamodb.amazonaws.com"}"#, true),
        ("REMOVE", r#"{"PrincipalId":"dynamodb.amazonaws.com","Type":"Service"}"#, true),
        ("REMOVE", r#"{"type":"Service","principalId":"someone"}"#, false),
        ("REMOVE", "null", false),
        ("INSERT", r#"{"type":"Service","principalId":"dynamodb.amazonaws.com"}"#, false),
    ] {
        let text =
            format_record(event_name, "").replacen('{', &format!(r#"{{"userIdentity":{identity},"#), 1);
        assert_eq!(parse_change(&text).expired, expired, "{text}");
    }
}

#[test]
fn invalid_record_retains_index_and_members() {
    let invalid_record =
        format_record("MODIFY", &format!(r#""NewImage":{INVALID_IMAGE},"OldImage":{},"#, format_image(1)));
    let event: Event<Stock> = format!(
        "[{},{invalid_record},{}]",
        format_insert_record(&format_image(1)),
        format_insert_record(&format_image(2))
    )
    .parse()
    .unwrap();
    let [Ok(_), Err(bad_record), Ok(last)] = &event.records[..] else { panic!("{event:?}") };

    assert_eq!(bad_record.to_string(), "record 7: NewImage.left: expected N, found S");
    assert_eq!((bad_record.kind, &bad_record.keys), (Some(ChangeKind::Modify), &Item::from([("id", "a")])));
    assert_eq!(
        (bad_record.old.as_deref(), bad_record.new.as_deref()),
        (Some(&*format_image(1)), Some(INVALID_IMAGE))
    );
    assert_eq!((&bad_record.text, &last.new), (&invalid_record, &Some(create_stock(2))));

    let mut response = BatchResponse::default();
    assert_eq!(serde_json::to_string(&response).unwrap(), r#"{"batchItemFailures":[]}"#);
    response.fail(bad_record.batch_id());
    assert_eq!(
        serde_json::to_string(&response).unwrap(),
        r#"{"batchItemFailures":[{"itemIdentifier":"7"}]}"#
    );
}

#[test]
fn batch_id_is_event_id_for_pipes_and_sequence_number_for_lambda() {
    for image in [INVALID_IMAGE, &format_image(1)] {
        let record = format!(
            r#"{{"eventID":"e","eventName":"INSERT","dynamodb":{{"SequenceNumber":"7","Keys":{{}},"NewImage":{image}}}}}"#
        );
        for (text, id) in [(format!("[{record}]"), "e"), (format!(r#"{{"Records":[{record}]}}"#), "7")] {
            let event: Event<Stock> = text.parse().unwrap();
            assert_eq!(
                event.records[0]
                    .as_ref()
                    .map_or_else(|bad_record| bad_record.batch_id(), |change| change.batch_id()),
                Some(id)
            );
        }
    }
}

#[test]
fn corrupt_record_retains_sequence_number() {
    let deeply_nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (text, path) in [
        (format_insert_record(r#"{"id":"plain"}"#), "NewImage.id"),
        (format_insert_record(&deeply_nested), "NewImage"),
        (format_record("UPSERT", ""), "eventName"),
        (format_record("INSERT", r#""SizeBytes":"big","#), "SizeBytes"),
        (format_record("INSERT", r#""ApproximateCreationDateTime":-1,"#), "ApproximateCreationDateTime"),
        (format_record("INSERT", r#""ApproximateCreationDateTime":"noon","#), "ApproximateCreationDateTime"),
        (format_record("INSERT", r#""Keys":{},"#), "Keys"),
        (format_record("INSERT", "").replace("Keys", "Locks"), "dynamodb"),
    ] {
        let bad_record = parse_single_record::<Stock>(&text).unwrap_err();
        assert_eq!(
            (bad_record.error.path().to_string(), bad_record.sequence_number.as_deref()),
            (path.into(), Some("7"))
        );
    }
    assert_eq!(parse_single_record::<Stock>("[3]").unwrap_err().text, "3");
}

#[test]
fn unknown_entity_is_distinguished_from_corrupt_record() {
    #[derive(Dyno, Debug)]
    #[serde(tag = "type")]
    enum Entity {
        Order { payment: Payment },
    }

    #[derive(Dyno, Debug)]
    #[serde(tag = "by")]
    enum Payment {
        Card,
    }

    let format_order = |payment_method| {
        format!(r#"{{"type":{{"S":"Order"}},"payment":{{"M":{{"by":{{"S":"{payment_method}"}}}}}}}}"#)
    };
    let known = format_order("Card");
    let corrupt = format_order("Goat");
    let unknown = r#"{"type":{"S":"Invoice"}}"#;
    let parse_bad_record = |old: &str, new: &str| -> Box<BadRecord> {
        parse_single_record::<Entity>(&format_record(
            "MODIFY",
            &format!(r#""OldImage":{old},"NewImage":{new},"#),
        ))
        .unwrap_err()
    };
    assert!(parse_bad_record("null", unknown).is_unknown_entity());
    assert!(parse_bad_record(unknown, unknown).is_unknown_entity());
    assert!(!parse_bad_record("null", &corrupt).is_unknown_entity());
    assert!(!parse_bad_record("null", "{}").is_unknown_entity());
    assert!(!parse_bad_record(&known, unknown).is_unknown_entity());
    assert_eq!(parse_bad_record(&corrupt, unknown).error.path().to_string(), "OldImage.payment.by");
}

#[test]
fn invalid_event_error_reports_location() {
    let get_parse_error = |text: &str| text.parse::<Event<Stock>>().unwrap_err();
    assert_eq!(get_parse_error(r#"{"Items":[]}"#).kind(), ErrorKind::Missing);
    assert_eq!(get_parse_error(&format!("[{}0]", "0,".repeat(100_000))).kind(), ErrorKind::TooLarge);
    assert_eq!(get_parse_error("").kind(), ErrorKind::Syntax);
    assert_eq!(
        get_parse_error(r#"{"Records":3}"#).to_string(),
        r#"Records: expected an array, found "3}" at line 1 column 12"#
    );
    assert_eq!(
        get_parse_error("{\"Records\":[\n {\"é\":?}]}").to_string(),
        "expected value at line 2 column 7"
    );

    let complete = format!(r#"{{"Records":[{}]}}"#, format_insert_record(&format_image(1)));
    (0..complete.len())
        .for_each(|length| assert_eq!(get_parse_error(&complete[..length]).kind(), ErrorKind::Syntax));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

    #[test]
    fn mutated_event_has_same_record_count_as_serde_json(offset: prop::sample::Index, replacement in r#"[\[\]{}",:\\a1é ]{0,2}"#) {
        let mut mutated = format_record("MODIFY", &format!(r#""OldImage":{},"SizeBytes":12,"#, format_image(1)));
        let offset = offset.index(mutated.len());
        mutated.replace_range(offset..=offset, &replacement);
        let text = format!("[{mutated},{}]", format_insert_record(&format_image(2)));

        let expected = serde_json::from_str::<Vec<serde_json::Value>>(&text).ok().map(|records| records.len());
        prop_assert_eq!(text.parse::<Event<Stock>>().ok().map(|event| event.records.len()), expected);
    }
}
