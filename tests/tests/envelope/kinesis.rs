//! Change records delivered through Kinesis Data Streams and Firehose.

use data_encoding::BASE64;
use dynojson::envelope::Event;
use dynojson::{Item, Value};

use super::*;

/// `AQID` is the bytes 1, 2 and 3, and `QVFJRA==` is the text `AQID`.
const BINARIES: &str = r#"{"eventName":"INSERT","dynamodb":{"Keys":{"id":{"B":"QVFJRA=="}},
    "NewImage":{"in":{"L":[{"M":{"set":{"BS":["QVFJRA=="]}}},{"N":"1.5"},{"S":"QVFJRA=="}]}}},
    "recordFormat":"application/json","tableName":"stock"}"#;

#[test]
fn every_wrapper_returns_change_with_wrapper_sequence_number() {
    let data = BASE64.encode(format_insert_record(&format_image(4)).as_bytes());
    for text in [
        format!(
            r#"{{"Records":[{{"kinesis":{{"data":"{data}","sequenceNumber":"49"}},"eventName":"aws:kinesis:record"}}]}}"#
        ),
        format!(r#"{{"Records":[{{"SequenceNumber":"49","Data":"{data}"}}],"MillisBehindLatest":0}}"#),
        format!(r#"[{{"sequenceNumber":"49","data":"{data}","eventSource":"aws:kinesis"}}]"#),
        format!(r#"{{"invocationId":"i","records":[{{"recordId":"49","data":"{data}"}}]}}"#),
    ] {
        let change = text.parse::<Event<Stock>>().unwrap().records.remove(0).unwrap();
        assert_eq!((change.new, change.sequence_number.as_deref()), (Some(create_stock(4)), Some("49")));
    }
}

#[test]
fn binaries_are_decoded_twice_from_kinesis_and_once_from_streams() {
    let parse_change = |text: &str| text.parse::<Event<Item>>().unwrap().records.remove(0).unwrap();
    let plain = r#"{"in":{"L":[{"M":{"set":{"BS":["AQID"]}}},{"N":"1.5"},{"S":"QVFJRA=="}]}}"#;
    for text in [BINARIES.into(), format!(r#"[{{"data":"{}"}}]"#, BASE64.encode(BINARIES.as_bytes()))] {
        let change = parse_change(&text);
        assert_eq!(change.keys["id"], Value::B(vec![1, 2, 3]));
        assert_eq!(change.new, Some(dynojson::from_str(plain).unwrap()));
        assert_eq!(change.table.as_deref(), Some("stock"));
    }
    assert_eq!(parse_change(&BINARIES.replace("recordFormat", "other")).keys["id"], Value::B(b"AQID".into()));

    let bad_record = BINARIES.parse::<Event<Stock>>().unwrap().records.remove(0).unwrap_err();
    assert_eq!(bad_record.new.as_deref(), Some(plain));
}

#[test]
fn invalid_data_member_returns_bad_record() {
    let encoded_once = BASE64.encode(BINARIES.replace("QVFJRA==", "AQID").as_bytes());
    for (data, path) in [
        ("!", "data"),
        ("aGVsbG8=", "data"),
        ("/w==", "data"),
        ("e30=", "dynamodb"),
        (&encoded_once, "Keys.id"),
    ] {
        let text = format!(r#"[{{"data":"{data}","sequenceNumber":"49"}}]"#);
        let bad_record = text.parse::<Event<Item>>().unwrap().records.remove(0).unwrap_err();
        assert_eq!(
            (bad_record.error.path().to_string(), bad_record.sequence_number.as_deref()),
            (path.into(), Some("49"))
        );
    }
}
