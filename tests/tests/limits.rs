//! Input that exceeds a limit is rejected within 256 MB of heap, and the deepest input fits a 2 MB stack.

use std::alloc::System;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::sync::Mutex;

use dynojson::convert::Text;
use dynojson::envelope::{Event, Export};
use dynojson::limits::TEXT_BYTES;
use dynojson::{Deserializer, ErrorKind, Item, Number, Result, Value, Wire};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// Aborts the process if the heap exceeds 256 MB.
#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, 256_000_000);

/// Runs `test` on a stack of 2 MB. A lock serializes the tests, because they share the heap limit.
fn run_with_limits(test: impl FnOnce() + Send + 'static) {
    static HEAP_LOCK: Mutex<()> = Mutex::new(());
    let _guard = HEAP_LOCK.lock();
    std::thread::Builder::new().stack_size(2_000_000).spawn(test).unwrap().join().unwrap();
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Node {
    v: Option<Box<Node>>,
}

/// `flatten` makes serde buffer the content at every level.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Buffered {
    #[serde(flatten)]
    inner: BTreeMap<String, Option<Buffered>>,
}

#[derive(Deserialize)]
struct EmptyStruct {}

fn assert_rejected_as<T: DeserializeOwned>(text: &str, expected_kind: ErrorKind) {
    let results: [Result<T>; 5] = [
        dynojson::from_str(text),
        dynojson::from_slice(text.as_bytes()),
        dynojson::from_reader(text.as_bytes()),
        T::deserialize(&mut Deserializer::from_str(text)),
        T::deserialize(&mut Deserializer::from_slice(text.as_bytes())),
    ];
    assert_eq!(results.map(|result| result.err().map(|error| error.kind())), [Some(expected_kind); 5]);
}

fn assert_rejected_by_all_types(text: &str, expected_kind: ErrorKind) {
    assert_rejected_as::<Item>(text, expected_kind);
    assert_rejected_as::<Node>(text, expected_kind);
    assert_rejected_as::<Buffered>(text, expected_kind);
    assert_rejected_as::<EmptyStruct>(text, expected_kind);
    assert_rejected_as::<IgnoredAny>(text, expected_kind);
    assert_rejected_as::<serde_json::Value>(text, expected_kind);
}

fn create_nested_maps(depth: usize) -> String {
    format!(r#"{{"v":{}{{"NULL":true}}{}}}"#, r#"{"M":{"v":"#.repeat(depth), "}}".repeat(depth))
}

#[test]
fn item_at_depth_limit_round_trips() {
    fn assert_round_trip<T: Serialize + DeserializeOwned>(text: &str) {
        let value: T = dynojson::from_str(text).unwrap();
        assert_eq!(dynojson::to_string(&value).unwrap(), text);
        let item = dynojson::to_item(&value).unwrap();
        assert_eq!(dynojson::item_size(&dynojson::from_item::<T>(item).unwrap()).unwrap(), 31 * 5 + 2);
        let pretty = serde_json::to_string_pretty(&Wire(value)).unwrap();
        assert_eq!(dynojson::to_string(&serde_json::from_str::<Wire<T>>(&pretty).unwrap()).unwrap(), text);
    }

    run_with_limits(|| {
        let text = create_nested_maps(31);
        assert_round_trip::<Item>(&text);
        assert_round_trip::<Node>(&text);
        assert_round_trip::<Buffered>(&text);
        assert_round_trip::<serde_json::Value>(&text);
        dynojson::from_str::<EmptyStruct>(&text).unwrap();
        let item: Item = dynojson::from_str(&text).unwrap();
        assert_eq!(Item::from_plain_json(&item.to_plain_json()).unwrap(), item);
    });
}

#[test]
fn text_exceeding_depth_limit_is_rejected() {
    run_with_limits(|| {
        for depth in [32, 1_000_000] {
            assert_rejected_by_all_types(&create_nested_maps(depth), ErrorKind::TooDeep);
            let lists = format!(r#"{{"v":{}{{"#, r#"{"L":["#.repeat(depth));
            assert_rejected_as::<Item>(&lists, ErrorKind::TooDeep);
            assert_rejected_as::<EmptyStruct>(&lists, ErrorKind::TooDeep);

            let error = serde_json::from_str::<Wire<Item>>(&create_nested_maps(depth)).unwrap_err();
            assert!(error.to_string().contains("nest more than 31 deep"), "{error}");
            let plain = format!("{}0{}", "[".repeat(depth), "]".repeat(depth));
            assert_eq!(Value::from_plain_json(&plain).unwrap_err().kind(), ErrorKind::TooDeep);
            assert_eq!(
                Item::from_plain_json(&format!(r#"{{"v":{plain}}}"#)).unwrap_err().kind(),
                ErrorKind::TooDeep
            );
        }
        assert_rejected_by_all_types(&"[".repeat(1_000_000), ErrorKind::Syntax);
        assert_rejected_by_all_types(&"{".repeat(1_000_000), ErrorKind::Syntax);
    });
}

#[test]
fn from_item_rejects_item_exceeding_depth_limit() {
    run_with_limits(|| {
        let item = (0..32).fold(Item::from([("v", Value::Null)]), |inner, _| Item::from([("v", inner)]));
        assert_eq!(dynojson::from_item::<Node>(&item).unwrap_err().kind(), ErrorKind::TooDeep);
        assert_eq!(dynojson::from_item::<Item>(item).unwrap_err().kind(), ErrorKind::TooDeep);
    });
}

#[test]
fn text_length_limit_is_exactly_32_mib() {
    run_with_limits(|| {
        let mut text = format!("{}{{}}", " ".repeat((32 << 20) - 2));
        assert_eq!(dynojson::from_str::<Item>(&text).unwrap(), Item::new());
        text.push(' ');
        assert_rejected_by_all_types(&text, ErrorKind::TooLarge);
        assert_eq!(Item::from_plain_json(&text).unwrap_err().kind(), ErrorKind::TooLarge);

        let text = format!(r#"{{"v":{{"S":"{}"}}}}"#, "x".repeat(TEXT_BYTES));
        let error = serde_json::from_str::<Wire<Item>>(&text).unwrap_err();
        assert!(error.to_string().contains("limited to 32 MiB"), "{error}");
    });
}

#[test]
fn from_reader_stops_at_text_limit() {
    run_with_limits(|| {
        let mut infinite_reader = io::repeat(b' ').take(u64::MAX);
        assert_eq!(
            dynojson::from_reader::<_, Item>(&mut infinite_reader).unwrap_err().kind(),
            ErrorKind::TooLarge
        );
        assert_eq!(u64::MAX - infinite_reader.limit(), TEXT_BYTES as u64 + 1);
    });
}

#[test]
fn longest_valid_item_is_within_text_limit() {
    run_with_limits(|| {
        // Each element is billed as three bytes, and has 141 characters of text.
        let min_number: Number = "1e-130".parse().unwrap();
        let item = Item::from([("v", vec![Value::N(min_number); (409_600 - 4) / 3])]);
        let text = dynojson::to_string(&item).unwrap();
        assert_eq!(text.len() / 1_000_000, 19);
        assert_eq!(dynojson::from_str::<Item>(&text).unwrap(), item);
    });
}

#[test]
fn out_of_range_number_is_rejected_without_expansion() {
    run_with_limits(|| {
        for digits in ["1e999999999", "1e-999999999", "0e999999999", &"9".repeat(1_000_000)] {
            let text = format!(r#"{{"v":{{"N":"{digits}"}}}}"#);
            assert_rejected_as::<Item>(&text, ErrorKind::Number);
            assert_rejected_as::<BTreeMap<String, f64>>(&text, ErrorKind::Number);
            assert_rejected_as::<BTreeMap<String, u128>>(&text, ErrorKind::Number);
        }
    });
}

#[test]
fn oversized_value_is_rejected_before_copying() {
    run_with_limits(|| {
        let oversized = "\0".repeat(150_000_000);
        let text = BTreeMap::from([("v", oversized.as_str())]);
        let bytes = BTreeMap::from([("v", serde_bytes::Bytes::new(oversized.as_bytes()))]);
        assert_eq!(dynojson::to_string(&text).unwrap_err().kind(), ErrorKind::TooLarge);
        assert_eq!(dynojson::to_item(&text).unwrap_err().kind(), ErrorKind::TooLarge);
        assert_eq!(dynojson::to_string(&bytes).unwrap_err().kind(), ErrorKind::TooLarge);
    });
}

#[test]
fn read_rejects_text_exceeding_value_count_limit() {
    run_with_limits(|| {
        let chain = format!(r#"{}{{"NULL":true}}{},"#, r#"{"M":{"v":"#.repeat(20), "}}".repeat(20));
        let text =
            format!(r#"{{"v":{{"L":[{}{{"NULL":true}}]}}}}"#, chain.repeat(TEXT_BYTES / chain.len() - 1));
        assert_rejected_as::<Item>(&text, ErrorKind::TooLarge);
        let plain = format!(r#"{{"v":[{}0]}}"#, "{},".repeat(10_000_000));
        assert_eq!(Item::from_plain_json(&plain).unwrap_err().kind(), ErrorKind::TooLarge);
    });
}

#[test]
fn measurement_rejects_text_exceeding_value_count_limit() {
    run_with_limits(|| {
        let set = format!(r#"{{"v":{{"NS":[{}"1"]}}}}"#, r#""1","#.repeat(8_000_000));
        let plain = format!(r#"{{"v":[{}0]}}"#, "0,".repeat(16_000_000));
        for text in [Text::dynamodb(&set), Text::plain(&plain)] {
            assert_eq!(dynojson::item_size(&text).unwrap_err().kind(), ErrorKind::TooLarge);
            assert_eq!(dynojson::measure(&text).unwrap_err().kind(), ErrorKind::TooLarge);
        }
        assert_eq!(dynojson::from_str::<Item>(&set).unwrap_err().kind(), ErrorKind::TooLarge);
    });
}

#[test]
fn to_plain_rejects_oversized_exponent_expansion() {
    run_with_limits(|| {
        let text = format!(r#"{{"v":{{"NS":[{}"1"]}}}}"#, r#""1e-130","#.repeat(3_500_000));
        assert_eq!(Text::dynamodb(&text).to_plain().unwrap_err().kind(), ErrorKind::TooLarge);
    });
}

#[test]
fn item_with_max_value_count_round_trips() {
    run_with_limits(|| {
        // The name and the list are billed as four bytes, and each set as one.
        let text = format!(r#"{{"v":{{"L":[{}]}}}}"#, [r#"{"SS":[""]}"#].repeat(409_600 - 4).join(","));
        assert_eq!(dynojson::item_size(&Text::dynamodb(&text)).unwrap(), 409_600);
        assert_eq!(dynojson::to_string(&dynojson::from_str::<Item>(&text).unwrap()).unwrap(), text);
    });
}

#[test]
fn event_with_oversized_metadata_is_rejected() {
    run_with_limits(|| {
        let members = format!(r#"{{{}"Records":[]}}"#, r#""":0,"#.repeat(6_000_000));
        let state = format!(r#"{{"Records":[],"state":[{}0]}}"#, r#"{"":0},"#.repeat(4_000_000));
        for text in [members, state] {
            assert_eq!(text.parse::<Event<Item>>().unwrap_err().kind(), ErrorKind::TooLarge);
        }
    });
}

#[test]
fn gzip_decompression_stops_at_text_limit() {
    run_with_limits(|| {
        let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        member.write_all(&vec![b'x'; 1 << 20]).unwrap();
        // Concatenated gzip members form one stream, which decompresses to a single line of 10 GB.
        let bomb = io::Cursor::new(member.finish().unwrap().repeat(10_000));
        let error = Export::<Item>::from_reader("bomb", bomb).unwrap().next().unwrap().unwrap_err();
        assert!(error.to_string().contains("32 MiB"), "{error}");
    });
}
