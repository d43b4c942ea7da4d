//! A derived type writes and reads the times of jiff and chrono as those crates do.

use chrono::{DateTime, Utc};
use dynojson::Dyno;
use dynojson_tests::create_seeded_config;
use jiff::Timestamp;
use proptest::prelude::*;

#[derive(Dyno, Debug, PartialEq)]
struct Times {
    jiff: Option<Timestamp>,
    chrono: DateTime<Utc>,
}

/// Returns Unix seconds near the ends of the four-digit years, near 1970, and in between.
fn generate_seconds() -> impl Strategy<Value = i64> {
    prop_oneof![
        -62_167_219_203..-62_167_219_197_i64,
        -3..3_i64,
        253_402_300_797..253_402_300_803_i64,
        -70_000_000_000..260_000_000_000_i64,
    ]
}

fn generate_nanos() -> impl Strategy<Value = u32> {
    (0..1_000_000_000_u32, 0..10_u32).prop_map(|(nanos, zero_count)| nanos - nanos % 10_u32.pow(zero_count))
}

fn format_item(jiff: Option<&str>, chrono: &str) -> String {
    let jiff = jiff.map(|text| format!(r#""jiff":{{"S":{text}}},"#)).unwrap_or_default();
    format!(r#"{{{jiff}"chrono":{{"S":{chrono}}}}}"#)
}

#[test]
fn leap_second_round_trips() {
    let times = Times { jiff: None, chrono: DateTime::from_timestamp(1_483_228_799, 1_500_000_000).unwrap() };
    let text = format_item(None, r#""2016-12-31T23:59:60.500Z""#);
    assert_eq!(dynojson::to_string(&times).unwrap(), text);
    assert_eq!(dynojson::from_str::<Times>(&text).unwrap(), times);
}

#[test]
fn times_combine_with_keys_and_types_of_the_same_name() {
    #[derive(Dyno)]
    struct Timestamp(u8);

    #[derive(Dyno)]
    #[dyno(index(by_due, partition_key(due)))]
    struct Task {
        #[dyno(partition_key)]
        created: jiff::Timestamp,
        due: Option<DateTime<Utc>>,
        tick: Timestamp,
    }

    let task = Task { created: jiff::Timestamp::new(60, 0).unwrap(), due: None, tick: Timestamp(7) };
    let expected = r#"{"created":{"S":"1970-01-01T00:01:00Z"},"tick":{"N":"7"}}"#;
    assert_eq!(dynojson::to_string(&task).unwrap(), expected);
}

proptest! {
    #![proptest_config(create_seeded_config(3000))]

    #[test]
    fn times_are_written_in_their_serde_form(seconds in generate_seconds(), nanos in generate_nanos()) {
        let times = Times {
            jiff: Timestamp::new(seconds, nanos as i32).ok(),
            chrono: DateTime::from_timestamp(seconds, nanos).unwrap(),
        };
        let jiff_text = times.jiff.map(|time| serde_json::to_string(&time).unwrap());
        let expected = format_item(jiff_text.as_deref(), &serde_json::to_string(&times.chrono).unwrap());
        prop_assert_eq!(&dynojson::to_string(&times).unwrap(), &expected);
        prop_assert_eq!(dynojson::from_str::<Times>(&expected).unwrap(), times);
    }

    #[test]
    fn time_texts_are_read_as_their_crates_read_them(
        text in r#""(0000|1900|2000|9999|[0-9]{4})-(0[0-9]|1[23])-([012][0-9]|3[012])[TTT t](0[0-9]|2[34]):(0[0-9]|59|60):(0[0-9]|59|60)(\.[0-9]{0,11})?[ZZZz]""#,
    ) {
        let epoch = r#""1970-01-01T00:00:00Z""#;
        let read = |jiff, chrono| dynojson::from_str::<Times>(&format_item(jiff, chrono)).ok();
        prop_assert_eq!(read(Some(&text), epoch).and_then(|times| times.jiff), serde_json::from_str(&text).ok());
        prop_assert_eq!(read(None, &text).map(|times| times.chrono), serde_json::from_str(&text).ok());
    }
}
