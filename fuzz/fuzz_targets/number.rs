//! Checks that text parses to the same number as with bigdecimal, and that primitives are written exactly.

#![no_main]

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::str::FromStr;

use dynojson::Number;
use dynojson_fuzz::{oracle, reference};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(&bits) = bytes.first_chunk() {
        let bits = u64::from_le_bytes(bits);
        check_write(bits);
        check_write(bits as i64);
        check_write(f64::from_bits(bits));
        check_write(f32::from_bits(bits as u32));
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (first, second) = text.split_once(' ').unwrap_or((text, "0"));
    if let (Some(a), Some(b)) = (check_text(first), check_text(second)) {
        assert_eq!(
            a.cmp(&b),
            oracle::parse_decimal(&a.to_string()).cmp(&oracle::parse_decimal(&b.to_string()))
        );
    }
});

fn check_text(text: &str) -> Option<Number> {
    let number = text.parse::<Number>().ok();
    let normalized = reference::normalize_number(text);
    assert_eq!(number.map(|number| number.to_string()), normalized);
    assert_eq!(
        number.map(|number| number.size()),
        normalized.as_deref().and_then(oracle::compute_number_size)
    );

    let item = json!({"n": {"N": text}}).to_string();
    let normalized = normalized.unwrap_or_default();
    check_read::<Number>(&item, number);
    check_read::<u8>(&item, normalized.parse().ok());
    check_read::<i64>(&item, normalized.parse().ok());
    check_read::<u128>(&item, normalized.parse().ok());
    check_read::<f64>(&item, normalized.parse().ok());
    check_read::<f32>(&item, normalized.parse().ok().filter(|float: &f32| float.is_finite()));
    number
}

fn check_read<T: DeserializeOwned + Serialize + FromStr + ToString + PartialEq + Debug>(
    item: &str,
    expected: Option<T>,
) {
    let actual = dynojson::from_str::<BTreeMap<&str, T>>(item).ok().and_then(|mut item| item.remove("n"));
    assert_eq!(actual, expected);
    if let Some(number) = actual {
        check_write(number);
    }
}

fn check_write<T: Serialize + FromStr + ToString + PartialEq + Debug>(number: T) {
    let item = BTreeMap::from([("n", &number)]);
    let shortest = reference::normalize_number(&number.to_string());
    let text = dynojson::to_string(&item).ok();
    assert_eq!(text.is_some(), shortest.is_some());
    let (Some(text), Some(shortest)) = (text, shortest) else { return };

    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let digits = json["n"]["N"].as_str().unwrap();
    assert_eq!(dynojson::item_size(&item).ok(), oracle::compute_item_size(&json));
    assert_eq!(oracle::parse_decimal(digits).digits(), oracle::parse_decimal(&shortest).digits());
    assert_eq!(digits.parse().ok(), Some(number));
}
