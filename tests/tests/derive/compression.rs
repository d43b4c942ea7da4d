//! The stored format of `compress`. The golden frames come from the `zstd` command.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use data_encoding::BASE64;
use dynojson::expr::{Backfill, Expressions, Keyed, Update};
use dynojson::limits::EXPANDED_BYTES;
use dynojson::{Dyno, ErrorKind, Item, Value, from_item, item_size, to_item, to_string};

use crate::{assert_stored_as, get_read_error, get_write_error, read_item};

const MARKER: [u8; 8] = [0x5D, 0x2A, 0x4D, 0x18, 1, 0, 0, 0];
const STRING_FRAME: &str = "XSpNGAEAAABTKLUv/SBQVQAAIHRlYSABADnqiA==";
const BINARY_FRAME: &str = "XSpNGAEAAABCKLUv/SBARQAAEAcHAQCTABY=";
const JSON_FRAME: &str = "XSpNGAEAAABKKLUv/SCXDQEA0HsiTCI6W3siUyI6ImdyZWVuIHRlYSJ9LF19AQDoSucY";
/// `DELIVERY_NOTE` with `notes-v1.dict`, whose id is 40001.
const DICTIONARY_FRAME: &str = "XSpNGAEAAABTKLUv/SJBnE79AACzwAFMw9n8+mw+CPzfFuiNRSOrbbMpudh++j8/h8Dj";
const DELIVERY_NOTE: &str = "the parcel was delivered to the front desk and signed for by reception on time";
const REFUND_NOTE: &str = "customer asked for a refund because the kettle arrived damaged in its box";

#[derive(Dyno, Debug, PartialEq)]
struct Packed<T> {
    #[dyno(compress)]
    v: T,
}

#[derive(Dyno, Debug, PartialEq)]
struct Blob {
    #[dyno(binary, compress, max_len = 64)]
    v: Vec<u8>,
}

#[derive(Dyno, Debug, PartialEq)]
struct FirstDictionary {
    #[dyno(compress(dictionaries("../data/notes-v1.dict")))]
    v: String,
}

#[derive(Dyno, Debug, PartialEq)]
struct SecondDictionary {
    #[dyno(compress(dictionaries("../data/notes-v2.dict", "../data/notes-v1.dict")))]
    v: String,
}

fn format_item(frame: &str) -> String {
    format!(r#"{{"v":{{"B":"{frame}"}}}}"#)
}

fn create_item(payload_type: u8, payload: &[u8]) -> Item {
    let frame = zstd::bulk::compress(payload, 1).unwrap();
    Item::from([("v", Value::B([&MARKER[..], &[payload_type], &frame].concat()))])
}

fn get_frame(value: &impl serde::Serialize) -> Vec<u8> {
    match to_item(value).unwrap().remove("v") {
        Some(Value::B(frame)) => frame,
        other => panic!("{other:?} is not compressed"),
    }
}

fn get_dictionary_id(frame: &[u8]) -> Option<u32> {
    zstd::zstd_safe::get_dict_id_from_frame(&frame[9..]).map(u32::from)
}

fn generate_bytes(len: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len).map(|_| rng.u8(..)).collect()
}

#[test]
fn golden_frames_are_read() {
    assert_eq!(read_item::<Packed<String>>(&format_item(STRING_FRAME)).v, "tea ".repeat(20));
    assert_eq!(read_item::<Blob>(&format_item(BINARY_FRAME)).v, [7; 64]);
    assert_eq!(read_item::<Packed<Vec<String>>>(&format_item(JSON_FRAME)).v, ["green tea"; 8]);
    assert_eq!(read_item::<FirstDictionary>(&format_item(DICTIONARY_FRAME)).v, DELIVERY_NOTE);
}

/// The compressed bytes depend on the version of zstd, so this compares the header and the payload.
#[test]
fn a_stock_decoder_reads_written_frames() {
    for (written, golden) in [
        (get_frame(&Packed { v: "tea ".repeat(20) }), STRING_FRAME),
        (get_frame(&Blob { v: vec![7; 64] }), BINARY_FRAME),
        (get_frame(&Packed { v: ["green tea"; 8] }), JSON_FRAME),
    ] {
        let golden = BASE64.decode(golden.as_bytes()).unwrap();
        assert_eq!(written[..9], golden[..9]);
        assert_eq!(zstd::decode_all(&written[..]).unwrap(), zstd::decode_all(&golden[..]).unwrap());
    }
}

#[test]
fn a_value_that_would_not_shrink_is_stored_uncompressed() {
    assert_stored_as(Packed { v: "tea".to_owned() }, r#"{"v":{"S":"tea"}}"#);
    assert_stored_as(Packed { v: vec![1, 2] }, r#"{"v":{"L":[{"N":"1"},{"N":"2"}]}}"#);
    assert_eq!(get_frame(&Blob { v: generate_bytes(64) }), generate_bytes(64));
    assert_eq!(
        serde_json::to_string(&Blob { v: vec![0; 40] }).unwrap(),
        format!(r#"{{"v":[{}0]}}"#, "0,".repeat(39))
    );
}

#[test]
fn a_binary_that_starts_with_the_marker_is_wrapped_within_the_size_bounds() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Accepting {
        #[dyno(binary, accept(compress))]
        v: Vec<u8>,
    }

    let golden = BASE64.decode(BINARY_FRAME.as_bytes()).unwrap();
    for bytes in [MARKER.to_vec(), golden, [&MARKER[..], &generate_bytes(56)].concat()] {
        let blob = Blob { v: bytes.clone() };
        assert!(get_frame(&blob).len() > bytes.len());
        assert!(item_size(&blob).unwrap() <= Blob::SIZE.max.unwrap());
        assert_eq!(read_item::<Blob>(&to_string(&blob).unwrap()), blob);
        assert_eq!(read_item::<Accepting>(&to_string(&Accepting { v: bytes.clone() }).unwrap()).v, bytes);
    }
    assert_eq!(get_frame(&Accepting { v: vec![7; 64] }), [7; 64]);
}

#[test]
fn bounds_apply_to_the_uncompressed_value() {
    #[derive(Dyno)]
    struct Zeros {
        #[dyno(compress)]
        v: [u8; 32],
    }
    #[derive(Dyno)]
    struct Text {
        #[dyno(compress, max_len = 100)]
        v: String,
    }

    assert_eq!(get_write_error(&Blob { v: vec![0; 65] }), (ErrorKind::Bound, "v".into()));
    assert_eq!(get_write_error(&Packed { v: [1.0, f64::NAN] }), (ErrorKind::Number, "v[1]".into()));
    assert!(Zeros::SIZE.min <= item_size(&Zeros { v: [0; 32] }).unwrap());
    assert_eq!((Text::SIZE.min, Text::SIZE.max), (1, Some(101)));
}

#[test]
fn the_first_dictionary_writes_and_all_of_them_read() {
    #[derive(Dyno)]
    struct AcceptsDictionary {
        #[dyno(compress, accept(compress(dictionaries("../data/notes-v1.dict"))))]
        v: String,
    }

    let old_text = format_item(DICTIONARY_FRAME);
    assert_eq!(read_item::<SecondDictionary>(&old_text).v, DELIVERY_NOTE);
    assert_eq!(dynojson::from_str::<AcceptsDictionary>(&old_text).unwrap().v, DELIVERY_NOTE);
    assert_eq!(get_dictionary_id(&get_frame(&AcceptsDictionary { v: DELIVERY_NOTE.repeat(3) })), None);

    let new = SecondDictionary { v: REFUND_NOTE.repeat(3) };
    assert_eq!(get_dictionary_id(&get_frame(&new)), Some(40002));
    let error = get_read_error::<FirstDictionary>(&to_string(&new).unwrap());
    assert!(
        error.to_string().starts_with("v: the compressed value needs the dictionary with id 40002"),
        "{error}"
    );

    let old: Item = dynojson::from_str(&old_text).unwrap();
    assert!(Backfill::of::<FirstDictionary>(&old).is_none());
    assert!(Backfill::of::<SecondDictionary>(&old).is_some());
}

#[test]
fn a_value_can_exceed_the_item_limit_up_to_the_expanded_limit() {
    let largest = Packed { v: "a".repeat(EXPANDED_BYTES) };
    assert!(read_item::<Packed<String>>(&to_string(&largest).unwrap()) == largest);
    assert_eq!(get_write_error(&Packed { v: largest.v + "a" }), (ErrorKind::TooLarge, "v".into()));
    // 500,000 bytes as a list, and 6 MB as text.
    let list = Packed { v: vec![1_u8; 500_000] };
    assert_eq!(to_string(&list).unwrap_err().kind(), ErrorKind::TooLarge);

    let oversized = create_item(b'S', &vec![b'a'; EXPANDED_BYTES + 1]);
    assert_eq!(from_item::<Packed<String>>(oversized).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn an_invalid_frame_is_an_error() {
    let golden = BASE64.decode(JSON_FRAME.as_bytes()).unwrap();
    let read = |frame: &[u8]| from_item::<Packed<Vec<String>>>(Item::from([("v", Value::B(frame.to_vec()))]));
    for len in MARKER.len()..golden.len() {
        assert_eq!(read(&golden[..len]).unwrap_err().path().to_string(), "v");
    }
    assert!(read(&[&golden[..], &golden[9..]].concat()).is_err());
    // Byte 14 is the content size, which is now less than the payload's length.
    assert!(read(&[&golden[..14], &[10], &golden[15..]].concat()).is_err());

    // A frame header with no content size, and one raw block of 8 bytes.
    let streamed = [&[0x28, 0xB5, 0x2F, 0xFD, 0, 0, 0x41, 0, 0][..], br#"{"L":[]}"#].concat();
    assert!(read(&[&golden[..9], &streamed].concat()).unwrap_err().message().contains("content size"));
    for (payload_type, payload) in [(b'S', &b"\xFF"[..]), (b'J', br#"{"S":"a"} x"#), (b'X', b"a")] {
        assert!(from_item::<Packed<String>>(create_item(payload_type, payload)).is_err());
    }
}

#[test]
fn nesting_is_bounded_in_a_recursive_type() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Chain {
        text: String,
        #[dyno(compress)]
        v: Option<Box<Chain>>,
    }

    let create_link = |v: Option<Chain>, _| Some(Chain { text: "tea ".repeat(500), v: v.map(Box::new) });
    let chain = (0..20).fold(None, create_link).unwrap();
    assert_eq!(read_item::<Chain>(&to_string(&chain).unwrap()), chain);

    let mut item = Item::from([("text", "")]);
    for _ in 0..20 {
        item = create_item(b'J', format!(r#"{{"M":{}}}"#, to_string(&item).unwrap()).as_bytes());
        item.insert("text", "");
    }
    assert_eq!(from_item::<Chain>(&item).unwrap_err().kind(), ErrorKind::TooDeep);
    let backfill = Backfill::of::<Chain>(&item).unwrap();
    assert_eq!(Expressions::builder().backfill(backfill).build().unwrap_err().kind(), ErrorKind::TooDeep);
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
struct Report {
    #[dyno(partition_key)]
    id: u32,
    #[dyno(compress, set)]
    tags: BTreeSet<String>,
    #[dyno(compress, epoch_millis, accept(timestamp))]
    times: Vec<SystemTime>,
    #[dyno(compress, rename = "c", skip_default)]
    counts: HashMap<String, u32>,
    #[dyno(compress)]
    note: Option<String>,
}

fn create_report() -> Report {
    let names = || (0..100).map(|index| format!("a name with the number {index}"));
    Report {
        id: 1,
        tags: names().collect(),
        times: vec![SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_123); 100],
        counts: names().zip(0..).collect(),
        note: Some("tea ".repeat(20)),
    }
}

#[test]
fn compression_combines_with_encodings_and_omission() {
    #[derive(Dyno)]
    #[dyno(view_of = Report)]
    struct View {
        tags: BTreeSet<String>,
    }

    assert_stored_as(Report::default(), r#"{"id":{"N":"0"},"times":{"L":[]}}"#);
    let (report, item) = (create_report(), to_item(&create_report()).unwrap());
    assert!(["tags", "times", "c", "note"].iter().all(|name| matches!(item[*name], Value::B(_))));
    assert_eq!(read_item::<Report>(&to_string(&item).unwrap()), report);
    assert_eq!(from_item::<View>(&item).unwrap().tags, report.tags);
    assert!(Backfill::of::<Report>(&item).is_none());
}

#[test]
fn a_difference_ignores_the_order_inside_a_frame() {
    let (old, new) = (create_report(), Report { note: None, ..create_report() });
    let update = Expressions::builder().update(&old.to_key().unwrap(), Update::from_diff(&old, &new));
    assert_eq!(update.build().unwrap().update.unwrap(), "REMOVE #dj0");
}

#[test]
fn a_struct_with_a_compressed_field_cannot_be_compared() {
    #[derive(Dyno)]
    struct Parent {
        report: Report,
    }

    let filter = Parent::fields().report().eq(create_report());
    assert_eq!(Expressions::builder().filter(filter).build().unwrap_err().kind(), ErrorKind::Expression);
}

#[test]
fn a_table_rejects_compression_of_the_index_key_of_another_entity() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "USER#{name}"))]
    struct User {
        #[dyno(index(by_name, partition_key))]
        name: String,
    }
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "TEAM"))]
    struct Team {
        #[dyno(compress)]
        name: String,
    }

    let error = dynojson::TableSchema::new().entity::<User>().entity::<Team>().validate().unwrap_err();
    assert!(error.message().starts_with("`Team` has `compress` on \"name\""), "{error}");
}

#[test]
fn a_write_only_type_compresses_a_borrowed_field() {
    #[derive(Dyno)]
    #[dyno(write_only)]
    struct Borrowed<'a> {
        #[dyno(compress)]
        v: &'a str,
    }

    let v = "tea ".repeat(20);
    assert_eq!(get_frame(&Borrowed { v: &v }), get_frame(&Packed { v }));
}
