//! Checks that the emulator's stream records deserialize to the values that were written.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use aws_sdk_dynamodb::types::{StreamSpecification, StreamViewType};
use dynojson::envelope::{Change, ChangeKind, Event};
use dynojson::{Dyno, Item, Tag};
use dynojson_sdk_tests::{Emulator, TableSpec};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

#[derive(Dyno, Clone, Debug, PartialEq)]
struct Parcel {
    #[dyno(rename = "pk")]
    id: String,
    #[dyno(set)]
    sizes: BTreeSet<i64>,
    #[dyno(binary)]
    label: Vec<u8>,
    route: Vec<(String, f64)>,
    note: Option<String>,
}

/// Sends `body` to the `target` operation and returns the raw response body.
///
/// Uses HTTP directly, because this crate does not depend on the DynamoDB Streams SDK.
async fn send_request(emulator: &Emulator, target: &str, body: Value) -> String {
    let host = emulator.endpoint.trim_start_matches("http://");
    let body = body.to_string();
    let request = format!(
        "POST / HTTP/1.0\r\nhost: {host}\r\ncontent-type: application/x-amz-json-1.0\r\n\
         authorization: AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/dynamodb/aws4_request, \
         SignedHeaders=host, Signature=dummy\r\nx-amz-date: 20260101T000000Z\r\n\
         x-amz-target: {target}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(host).await.unwrap();
    let mut response = String::new();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream.read_to_string(&mut response).await.unwrap();
    assert!(response.starts_with("HTTP/1.0 200"), "{response}");
    response.split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// Puts each of `versions`, deletes the item, and returns the resulting stream records.
async fn record_changes(view_type: StreamViewType, versions: [&Parcel; 2]) -> Vec<Change<Parcel>> {
    let emulator = Emulator::start().await;
    let stream =
        StreamSpecification::builder().stream_enabled(true).stream_view_type(view_type).build().unwrap();
    let table = TableSpec { name: "parcels", keys: &[("pk", Tag::S)], indexes: &[] };
    let created = table.request(&emulator.client).stream_specification(stream).send().await.unwrap();
    let arn = created.table_description.unwrap().latest_stream_arn.unwrap();

    for version in versions {
        let put = json!({ "TableName": "parcels", "Item": dynojson::Wire(version) });
        send_request(&emulator, "DynamoDB_20120810.PutItem", put).await;
    }
    let delete = json!({ "TableName": "parcels", "Key": { "pk": { "S": "p-1" } } });
    send_request(&emulator, "DynamoDB_20120810.DeleteItem", delete).await;

    let call_streams_api = async |operation, body| {
        send_request(&emulator, &format!("DynamoDBStreams_20120810.{operation}"), body).await
    };
    let description: Value =
        call_streams_api("DescribeStream", json!({ "StreamArn": arn })).await.parse().unwrap();
    let shard = &description["StreamDescription"]["Shards"][0]["ShardId"];
    let iterator_request = json!({ "StreamArn": arn, "ShardId": shard, "ShardIteratorType": "TRIM_HORIZON" });
    let iterator = call_streams_api("GetShardIterator", iterator_request).await.parse().unwrap();
    let event: Event<Parcel> = call_streams_api("GetRecords", iterator).await.parse().unwrap();
    assert!(event.context["NextShardIterator"].is_string());
    event.into_iter().map(Result::unwrap).collect()
}

#[tokio::test]
async fn stream_records_match_writes_for_every_view_type() {
    let first = Parcel {
        id: "p-1".into(),
        sizes: [-1, 20, i64::MAX].into(),
        label: vec![0, 255, 7, 9],
        route: vec![("Zoë's \"depot\"\n".into(), 0.1)],
        note: None,
    };
    let second = Parcel { sizes: [].into(), note: Some("late".into()), ..first.clone() };
    let written = [
        (ChangeKind::Insert, None, Some(&first)),
        (ChangeKind::Modify, Some(&first), Some(&second)),
        (ChangeKind::Remove, Some(&second), None),
    ];
    for (view_type, has_old, has_new) in [
        (StreamViewType::KeysOnly, false, false),
        (StreamViewType::OldImage, true, false),
        (StreamViewType::NewImage, false, true),
        (StreamViewType::NewAndOldImages, true, true),
    ] {
        let changes = record_changes(view_type, [&first, &second]).await;
        let actual: Vec<_> =
            changes.iter().map(|change| (change.kind, change.old.as_ref(), change.new.as_ref())).collect();
        assert_eq!(
            actual,
            written.map(|(kind, old, new)| (kind, old.filter(|_| has_old), new.filter(|_| has_new)))
        );
        for change in changes {
            assert_eq!((change.keys, change.expired), (Item::from([("pk", "p-1")]), false));
            // A tolerance of one day is enough to detect a wrong timestamp unit.
            let day = Duration::from_secs(86_400);
            assert!((SystemTime::now() - day..SystemTime::now() + day).contains(&change.time.unwrap()));
        }
    }
}
