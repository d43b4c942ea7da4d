//! Change records that SQS, SNS or EventBridge forwards.

use data_encoding::BASE64;
use dynojson::envelope::{Event, Record};
use dynojson::{ErrorKind, Item, Value};
use serde_json::{Value as Json, json};

use super::*;

fn read_records<T: serde::de::DeserializeOwned>(event: Json) -> Vec<Record<T>> {
    event.to_string().parse::<Event<T>>().unwrap().records
}

#[test]
fn every_record_of_a_message_has_its_message_id() {
    let records =
        format!("[{},{}]", format_insert_record(&format_image(1)), format_insert_record(INVALID_IMAGE));
    let notification = json!({"Type": "Notification", "MessageId": "sns", "Message": records});
    let event = json!({"Records": [
        {"messageId": "first", "body": notification.to_string()},
        {"messageId": "second", "body": "hello"},
    ]});
    let [Ok(change), Err(invalid_image), Err(invalid_body)] = &read_records::<Stock>(event)[..] else {
        panic!()
    };
    assert_eq!((&change.new, change.sequence_number.as_deref()), (&Some(create_stock(1)), Some("7")));
    assert_eq!(
        [change.batch_id(), invalid_image.batch_id(), invalid_body.batch_id()],
        ["first", "first", "second"].map(Some)
    );
    assert_eq!(invalid_body.error.path().to_string(), "body");
}

#[test]
fn streams_record_forwarded_to_kinesis_has_binaries_decoded_once() {
    let change = json!({"Keys": {"id": {"B": "QVFJRA=="}}, "StreamViewType": "KEYS_ONLY"});
    let record = json!({"eventName": "REMOVE", "dynamodb": change});
    for payload in [json!({"detail": record}), record] {
        let event = json!({"Records": [{"SequenceNumber": "49", "Data": BASE64.encode(payload.to_string().as_bytes())}]});
        let change = read_records::<Item>(event).remove(0).unwrap();
        assert_eq!((&change.keys["id"], change.batch_id()), (&Value::B(b"AQID".into()), Some("49")));
    }
}

#[test]
fn forwarding_depth_is_limited() {
    let record: Json = serde_json::from_str(&format_insert_record(&format_image(1))).unwrap();
    let message = (0..50).fold(record, |inner, _| json!([{"detail": inner}]));
    assert_eq!(read_records::<Stock>(message).remove(0).unwrap_err().error.kind(), ErrorKind::TooDeep);
}
