//! The stored form of each field attribute. The expected texts are stored formats and must not change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::time::{Duration, SystemTime};

use dynojson::{Dyno, ErrorKind};
use proptest::prelude::*;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{assert_stored_as, get_read_error, get_write_error, read_item};

/// Declares `struct One { v: $type }` with the given field attributes.
macro_rules! declare_item {
    ($(#[$attribute:meta])* $type:ty) => {
        #[derive(Dyno, Debug, PartialEq)]
        struct One {
            $(#[$attribute])*
            v: $type,
        }
    };
}

/// Asserts that `$value` is stored as `$stored`, is also read from each `$other`, and is within `SIZE`.
/// An empty string represents an absent attribute.
macro_rules! assert_encoding {
    ($(#[$attribute:meta])* $type:ty = $value:expr => $stored:literal $(, also $other:literal)*) => {{
        declare_item!($(#[$attribute])* $type);
        let item = |value: &str| if value.is_empty() { "{}".to_owned() } else { format!(r#"{{"v":{value}}}"#) };
        assert_stored_as(One { v: $value }, &item($stored));
        $(assert_eq!(read_item::<One>(&item($other)), One { v: $value });)*
        let size = dynojson::item_size(&One { v: $value }).unwrap();
        assert!(One::SIZE.min <= size && One::SIZE.max.is_none_or(|max| size <= max));
    }};
}

#[derive(Dyno, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Colour {
    #[dyno(rename = "r")]
    Red,
    Blue,
}

#[derive(Dyno, Debug, PartialEq, Eq, Hash)]
struct Id(u32);

#[derive(Dyno, Debug, PartialEq)]
struct Ids(Vec<Id>);

fn parse_decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

#[test]
fn set_encoding_matches_stored_format() {
    assert_encoding!(#[dyno(set)] BTreeSet<String> = ["a".into(), "b".into()].into() => r#"{"SS":["a","b"]}"#, also r#"{"L":[{"S":"b"},{"S":"a"}]}"#);
    assert_encoding!(#[dyno(set)] Vec<f64> = vec![1.5, -2.0] => r#"{"NS":["1.5","-2"]}"#);
    assert_encoding!(#[dyno(set)] Vec<u8> = vec![1] => r#"{"NS":["1"]}"#);
    assert_encoding!(#[dyno(set)] Vec<Vec<u8>> = vec![vec![1], vec![]] => r#"{"BS":["AQ==",""]}"#);
    assert_encoding!(#[dyno(set, binary)] [[u8; 1]; 1] = [[1]] => r#"{"BS":["AQ=="]}"#);
    assert_encoding!(#[dyno(set, number)] VecDeque<Decimal> = [parse_decimal("1.50")].into() => r#"{"NS":["1.5"]}"#, also r#"{"SS":["1.50"]}"#);
    assert_encoding!(#[dyno(set)] BTreeSet<Colour> = [Colour::Red, Colour::Blue].into() => r#"{"SS":["r","Blue"]}"#, also r#"{"SS":["Blue","Red"]}"#);
    assert_encoding!(#[dyno(set)] HashSet<Id> = [Id(7)].into() => r#"{"NS":["7"]}"#);
    assert_encoding!(#[dyno(set)] Ids = Ids(vec![Id(7)]) => r#"{"NS":["7"]}"#);
    assert_encoding!(#[dyno(set)] Option<Vec<char>> = Some(vec!['x']) => r#"{"SS":["x"]}"#);
}

#[test]
fn none_and_empty_set_are_omitted_if_absence_is_equivalent() {
    type OptionAlias = Option<u8>;
    fn get_default_option() -> Option<u8> {
        Some(1)
    }
    fn get_default_members() -> Vec<u8> {
        vec![1]
    }

    assert_encoding!(Option<u8> = None => "", also r#"{"NULL":true}"#);
    assert_encoding!(OptionAlias = None => "");
    assert_encoding!(#[serde(default)] Option<u8> = None => "");
    assert_encoding!(#[serde(default = "get_default_option")] Option<u8> = None => r#"{"NULL":true}"#);
    assert_encoding!(#[dyno(null)] Option<u8> = None => r#"{"NULL":true}"#, also "");
    assert_encoding!(#[dyno(number)] Option<Decimal> = None => "", also r#"{"NULL":true}"#);
    assert_encoding!(#[dyno(set)] Vec<u8> = vec![] => "", also r#"{"NULL":true}"#, also r#"{"NS":[]}"#, also r#"{"L":[]}"#);
    assert_encoding!(#[dyno(set)] Ids = Ids(vec![]) => "");
    assert_encoding!(#[dyno(set)] Option<Vec<u8>> = None => "", also r#"{"NULL":true}"#);
    assert_encoding!(#[dyno(set, null)] Vec<u8> = vec![] => r#"{"NULL":true}"#, also "");
    assert_encoding!(#[dyno(set)] #[serde(default = "get_default_members")] Vec<u8> = vec![] => r#"{"NULL":true}"#);
    assert_encoding!(Vec<Option<u8>> = vec![None] => r#"{"L":[{"NULL":true}]}"#);
}

#[test]
fn write_rejects_invalid_sets() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Tags(#[dyno(set)] Vec<f64>);

    #[derive(Dyno)]
    struct Sets {
        #[dyno(set)]
        maybe: Option<Vec<u8>>,
        listed: Vec<Tags>,
    }

    assert_eq!(
        get_write_error(&Sets { maybe: Some(vec![]), listed: vec![] }),
        (ErrorKind::Set, "maybe".into())
    );
    assert_eq!(
        get_write_error(&Sets { maybe: None, listed: vec![Tags(vec![])] }),
        (ErrorKind::Set, "listed[0]".into())
    );
    assert_eq!(
        get_write_error(&Sets { maybe: None, listed: vec![Tags(vec![0.0, -0.0])] }),
        (ErrorKind::Set, "listed[0][1]".into())
    );
}

#[test]
fn binary_encoding_matches_stored_format() {
    assert_encoding!(#[dyno(binary)] Vec<u8> = vec![1, 2] => r#"{"B":"AQI="}"#, also r#"{"L":[{"N":"1"},{"N":"2"}]}"#);
    assert_encoding!(#[dyno(binary)] [u8; 2] = [1, 2] => r#"{"B":"AQI="}"#, also r#"{"L":[{"N":"1"},{"N":"2"}]}"#);
    assert_encoding!(#[dyno(binary)] Box<[u8]> = Box::new([]) => r#"{"B":""}"#);
    assert_encoding!(#[dyno(binary)] Uuid = Uuid::from_u128(1) => r#"{"B":"AAAAAAAAAAAAAAAAAAAAAQ=="}"#, also r#"{"S":"00000000-0000-0000-0000-000000000001"}"#);
    assert_encoding!(#[dyno(binary)] Vec<Option<Vec<u8>>> = vec![None, Some(vec![1])] => r#"{"L":[{"NULL":true},{"B":"AQ=="}]}"#);
    assert_encoding!(#[dyno(binary)] HashMap<u8, Vec<u8>> = [(1, vec![1])].into() => r#"{"M":{"1":{"B":"AQ=="}}}"#);

    declare_item!(
        #[dyno(binary)]
        [u8; 2]
    );
    assert_eq!(get_read_error::<One>(r#"{"v":{"B":"AQID"}}"#).path().to_string(), "v");
    assert_eq!(get_read_error::<One>("{}").kind(), ErrorKind::Missing);
}

#[test]
fn number_encoding_matches_stored_format() {
    assert_encoding!(#[dyno(number)] Decimal = parse_decimal("-12.3400") => r#"{"N":"-12.34"}"#, also r#"{"S":"-12.3400"}"#, also r#"{"N":"-1234e-2"}"#);
    assert_encoding!(#[dyno(number)] Decimal = Decimal::MAX => r#"{"N":"79228162514264337593543950335"}"#);
    assert_encoding!(#[dyno(number)] u64 = 5 => r#"{"N":"5"}"#, also r#"{"S":"5"}"#);
    assert_encoding!(#[dyno(number)] f64 = 0.1 => r#"{"N":"0.1"}"#, also r#"{"N":"0.10000000000000000000001"}"#);
    assert_encoding!(#[dyno(number)] BTreeMap<String, Box<Decimal>> = [("a".into(), parse_decimal("1").into())].into() => r#"{"M":{"a":{"N":"1"}}}"#);
}

#[test]
fn number_encoding_rejects_lossy_read() {
    declare_item!(#[dyno(number)] Vec<Decimal>);
    for tag in ["N", "S"] {
        let error = get_read_error::<One>(&format!(
            r#"{{"v":{{"L":[{{"{tag}":"0.12345678901234567890123456789012345678"}}]}}}}"#
        ));
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Number, "v[0]".into()));
    }
}

#[test]
fn number_encoding_requires_string_in_normal_form() {
    declare_item!(
        #[dyno(number)]
        String
    );
    assert_stored_as(One { v: "1.5".into() }, r#"{"v":{"N":"1.5"}}"#);
    assert_eq!(get_write_error(&One { v: "1.50".into() }), (ErrorKind::Number, "v".into()));
}

#[test]
fn time_encodings_match_stored_format() {
    const MILLIS: i64 = 1_700_000_000_500;
    let system = SystemTime::UNIX_EPOCH + Duration::from_millis(MILLIS as u64);
    let jiff = jiff::Timestamp::from_millisecond(MILLIS).unwrap();
    let chrono = chrono::DateTime::from_timestamp_millis(MILLIS).unwrap();
    let time = time::OffsetDateTime::from(system);

    assert_encoding!(#[dyno(timestamp)] SystemTime = system => r#"{"S":"2023-11-14T22:13:20.500000000Z"}"#,
        also r#"{"M":{"secs_since_epoch":{"N":"1700000000"},"nanos_since_epoch":{"N":"500000000"}}}"#);
    assert_encoding!(#[dyno(timestamp)] jiff::Timestamp = jiff => r#"{"S":"2023-11-14T22:13:20.500000000Z"}"#, also r#"{"S":"2023-11-14T22:13:20.5Z"}"#);
    assert_encoding!(#[dyno(timestamp)] Option<chrono::DateTime<chrono::Utc>> = Some(chrono) => r#"{"S":"2023-11-14T22:13:20.500000000Z"}"#,
        also r#"{"S":"2023-11-14T23:13:20.500+01:00"}"#);
    assert_encoding!(#[dyno(timestamp, set)] Vec<time::OffsetDateTime> = vec![time] => r#"{"SS":["2023-11-14T22:13:20.500000000Z"]}"#);

    let whole_second = jiff::Timestamp::from_second(1_700_000_000).unwrap();
    assert_encoding!(#[dyno(ttl)] jiff::Timestamp = whole_second => r#"{"N":"1700000000"}"#, also r#"{"S":"2023-11-14T22:13:20Z"}"#);
    assert_encoding!(#[dyno(ttl)] SystemTime = SystemTime::UNIX_EPOCH - Duration::from_secs(1) => r#"{"N":"-1"}"#);
    assert_encoding!(#[dyno(ttl)] Option<u64> = Some(1_700_000_000) => r#"{"N":"1700000000"}"#);
}

#[test]
fn ttl_truncates_fraction_on_write_only() {
    declare_item!(
        #[dyno(ttl)]
        jiff::Timestamp
    );
    let fractional_second = One { v: jiff::Timestamp::from_millisecond(1500).unwrap() };
    assert_eq!(dynojson::to_string(&fractional_second).unwrap(), r#"{"v":{"N":"1"}}"#);
    assert_eq!(read_item::<One>(r#"{"v":{"N":"1.5"}}"#), fractional_second);
    assert_eq!(get_read_error::<One>(r#"{"v":{"N":"1700000000000"}}"#).kind(), ErrorKind::Number);
}

#[test]
fn unrepresentable_times_are_rejected() {
    {
        declare_item!(
            #[dyno(ttl)]
            u64
        );
        assert_eq!(get_write_error(&One { v: 1_700_000_000_000 }), (ErrorKind::Number, "v".into()));
    }
    declare_item!(#[dyno(timestamp)] chrono::DateTime<chrono::Utc>);
    for (seconds, nanos) in [(253_402_300_800, 0), (-62_167_219_201, 0), (59, 1_500_000_000)] {
        let v = chrono::DateTime::from_timestamp(seconds, nanos).unwrap();
        assert_eq!(get_write_error(&One { v }), (ErrorKind::Number, "v".into()));
    }
    for text in [
        "2023-02-30T00:00:00.000000000Z",
        "0000-00-00T00:00:00.000000000Z",
        "9999-99-99T99:99:99.999999999Z",
        "é000-01-01T00:00:00.00000000Z",
    ] {
        assert_eq!(get_read_error::<One>(&format!(r#"{{"v":{{"S":"{text}"}}}}"#)).path().to_string(), "v");
    }
}

proptest! {
    #![proptest_config(dynojson_tests::create_seeded_config(2000))]

    #[test]
    fn timestamp_encoding_matches_chrono_rfc_3339(day in -719_528_i64..2_932_897, second in prop_oneof![Just(0), 0_i64..86_400], nanos in 0_u32..1_000_000_000) {
        declare_item!(#[dyno(timestamp)] chrono::DateTime<chrono::Utc>);
        let v = chrono::DateTime::from_timestamp(day * 86_400 + second, nanos).unwrap();
        let text = v.to_rfc3339_opts(chrono::SecondsFormat::Nanos, true);
        assert_stored_as(One { v }, &format!(r#"{{"v":{{"S":"{text}"}}}}"#));
    }
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{value:x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(serde::de::Error::custom)
    }
}

#[test]
fn custom_encoding_matches_stored_format() {
    assert_encoding!(#[dyno(with = "hex", max_len = 2)] u8 = 255 => r#"{"S":"ff"}"#);
}

#[test]
fn encoding_modules_work_with_serde_derives() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Plain {
        #[serde(with = "dynojson::set")]
        set: Option<Vec<u8>>,
        #[serde(with = "dynojson::binary")]
        binary: Vec<Vec<u8>>,
        #[serde(with = "dynojson::number")]
        number: Decimal,
        #[serde(with = "dynojson::ttl")]
        ttl: jiff::Timestamp,
        #[serde(with = "dynojson::timestamp")]
        timestamp: Option<jiff::Timestamp>,
    }

    let epoch = jiff::Timestamp::UNIX_EPOCH;
    let plain = Plain {
        set: Some(vec![1]),
        binary: vec![vec![1]],
        number: parse_decimal("1.5"),
        ttl: epoch,
        timestamp: Some(epoch),
    };
    let json = r#"{"set":[1],"binary":[[1]],"number":"1.5","ttl":"1970-01-01T00:00:00Z","timestamp":"1970-01-01T00:00:00Z"}"#;
    assert!(
        serde_dynamo::to_item::<_, serde_dynamo::Item>(&plain)
            .unwrap_err()
            .to_string()
            .contains("dynojson::")
    );
    assert_eq!(serde_json::to_string(&plain).unwrap(), json);
    assert_eq!(serde_json::from_str::<Plain>(json).unwrap(), plain);
    assert_stored_as(
        plain,
        concat!(
            r#"{"set":{"NS":["1"]},"binary":{"L":[{"B":"AQ=="}]},"number":{"N":"1.5"},"#,
            r#""ttl":{"N":"0"},"timestamp":{"S":"1970-01-01T00:00:00.000000000Z"}}"#
        ),
    );
}

#[test]
fn serde_dynamo_fails_only_for_types_with_stored_form() {
    #[derive(Dyno, Debug, PartialEq)]
    struct WithoutStoredForm {
        v: Option<u8>,
    }

    declare_item!(#[dyno(rename = "x")] Option<u8>);
    let item: serde_dynamo::Item = serde_dynamo::to_item(WithoutStoredForm { v: Some(1) }).unwrap();
    assert_eq!(
        serde_dynamo::from_item::<_, WithoutStoredForm>(item.clone()).unwrap(),
        WithoutStoredForm { v: Some(1) }
    );
    let read_error = serde_dynamo::from_item::<_, One>(item).unwrap_err();
    let write_error = serde_dynamo::to_item::<_, serde_dynamo::Item>(One { v: None }).unwrap_err();
    for error in [read_error, write_error] {
        assert!(
            error.to_string().contains("`One` has a stored form") && error.to_string().contains("from_item"),
            "{error}"
        );
    }
}
