//! Number formatting, sizes and conversions, compared with bigdecimal and the standard library.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use bigdecimal::Zero;
use dynojson::{Number, Value};
use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_dynamo::number_set::NumberSet;

use crate::{create_seeded_config, oracle, strategies};

/// Returns the digits written for `number`, or `None` if it is rejected.
///
/// Asserts that an attribute, a set member and a `Value` have the same digits.
fn write_number(number: impl Serialize) -> Option<String> {
    let item = BTreeMap::from([("n", &number)]);
    let text = dynojson::to_string(&item).ok()?;
    let digits = text.strip_prefix(r#"{"n":{"N":""#).unwrap().strip_suffix(r#""}}"#).unwrap();
    assert_eq!(digits, oracle::normalize_number(digits));
    assert_eq!(
        dynojson::item_size(&item).unwrap() - 1,
        oracle::compute_number_size(digits).unwrap(),
        "{digits}"
    );
    assert_eq!(dynojson::to_value(&number).unwrap().as_number().unwrap().to_string(), digits);

    let set = BTreeMap::from([("n", NumberSet([&number]))]);
    assert_eq!(dynojson::to_string(&set).unwrap(), format!(r#"{{"n":{{"NS":["{digits}"]}}}}"#));
    assert_eq!(dynojson::item_size(&set).unwrap(), dynojson::item_size(&item).unwrap());
    Some(digits.to_owned())
}

/// Deserializes `digits` as `T`, or returns `None` if they are rejected.
///
/// Asserts that the fast paths, the general parser and `from_value` agree.
fn read_number<T: DeserializeOwned + PartialEq + Debug>(digits: &str) -> Option<T> {
    let read_attribute =
        |value: String| dynojson::from_str::<BTreeMap<String, (T,)>>(&format!(r#"{{"n":{value}}}"#));
    let results = [
        format!(r#"{{"L":[{{"N":"{digits}"}}]}}"#),
        format!(r#"{{"L":[{{"N": "{digits}"}}]}}"#),
        format!(r#"{{"NS":["{digits}"]}}"#),
    ]
    .map(|value| Some(read_attribute(value).ok()?.remove("n")?.0));
    let from_value = digits.parse().and_then(|number| dynojson::from_value(Value::N(number))).ok();
    assert!(results.iter().all(|result| *result == from_value), "{digits}: {results:?} and {from_value:?}");
    from_value
}

fn check_integer<I: Serialize + DeserializeOwned + Display + PartialEq + Debug>(integer: I) {
    let expected = Some(integer.to_string()).filter(|digits| oracle::compute_number_size(digits).is_some());
    assert_eq!(write_number(&integer), expected);
    assert_eq!(read_number(&integer.to_string()), expected.map(|_| integer));
}

/// Checks that `float` round-trips with the minimum number of digits.
///
/// Two representations can be equally short and equally accurate, so only the digit count is compared
/// with the standard library's output.
fn check_float<F: Serialize + DeserializeOwned + Display + FromStr + PartialEq + Debug>(float: F) {
    let shortest = float.to_string();
    let is_finite = !shortest.contains(char::is_alphabetic);
    match write_number(&float) {
        Some(digits) => {
            assert_eq!(
                oracle::parse_decimal(&digits).digits(),
                oracle::parse_decimal(&shortest).digits(),
                "{digits}"
            );
            assert_eq!(digits.parse::<F>().ok().as_ref(), Some(&float));
            assert_eq!(read_number(&digits), Some(float));
        }
        None => {
            assert!(!is_finite || oracle::compute_number_size(&shortest).is_none(), "{shortest} was rejected")
        }
    }
}

#[test]
fn numbers_near_powers_of_ten_round_trip() {
    for power in 0..=38 {
        for integer in [-1, 0, 1]
            .map(|step| 10_i128.pow(power) + step)
            .into_iter()
            .flat_map(|integer| [integer, -integer])
        {
            check_integer(integer);
            if let Ok(signed) = i64::try_from(integer) {
                check_integer(signed);
            }
            if let Ok(unsigned) = u64::try_from(integer) {
                check_integer(unsigned);
            }
        }
    }
    for power in -131..=126 {
        let double: f64 = format!("1e{power}").parse().unwrap();
        let single: f32 = format!("1e{power}").parse().unwrap();
        [double.next_down(), double, double.next_up()].into_iter().for_each(check_float);
        [single.next_down(), single, single.next_up()].into_iter().for_each(check_float);
    }
}

proptest! {
    #![proptest_config(create_seeded_config(1500))]

    #[test]
    fn number_parses_exactly_or_is_rejected(text in strategies::generate_decimal_text()) {
        // `format/number.rs` tests the exponent range that DynamoDB allows for zero.
        prop_assume!(!(oracle::parse_decimal(&text).is_zero() && text.contains('E')));
        let number = text.parse::<Number>().ok();
        prop_assert_eq!(number.map(|number| number.size()), oracle::compute_number_size(&text));
        prop_assert_eq!(number.and_then(write_number), number.map(|_| oracle::normalize_number(&text)));
        prop_assert_eq!(read_number::<Number>(&text), number);
    }

    #[test]
    fn number_ordering_matches_bigdecimal(a in strategies::generate_numbers(), b in strategies::generate_numbers()) {
        let expected = oracle::parse_decimal(&a.to_string()).cmp(&oracle::parse_decimal(&b.to_string()));
        prop_assert_eq!((a.cmp(&b), a == b), (expected, expected.is_eq()));
    }

    #[test]
    fn integers_read_exactly_and_floats_round_once(text in strategies::generate_decimal_text()) {
        let normal = text.parse::<Number>().ok().map(|_| oracle::normalize_number(&text)).unwrap_or_default();
        prop_assert_eq!(read_number::<u8>(&text), normal.parse().ok());
        prop_assert_eq!(read_number::<i64>(&text), normal.parse().ok());
        prop_assert_eq!(read_number::<u64>(&text), normal.parse().ok());
        prop_assert_eq!(read_number::<i128>(&text), normal.parse().ok());
        prop_assert_eq!(read_number::<f64>(&text), normal.parse().ok());
        prop_assert_eq!(read_number::<f32>(&text), normal.parse().ok().filter(|float: &f32| float.is_finite()));
    }

    #[test]
    fn untyped_target_receives_every_digit_or_fails(number in strategies::generate_numbers()) {
        let digits = number.to_string();
        match read_number::<serde_json::Value>(&digits) {
            Some(json) => prop_assert_eq!(oracle::normalize_number(&json.to_string()), digits),
            None => prop_assert!(oracle::parse_decimal(&digits).digits() > 15),
        }
    }

    #[test]
    fn integers_of_every_length_round_trip(bits: i128, shift in 0..128_u32, zeros in 0..12_u32) {
        let integer = (bits >> shift) / 10_i128.pow(zeros) * 10_i128.pow(zeros);
        check_integer(integer);
        check_integer(integer.unsigned_abs());
        check_integer((bits as i64 >> (shift / 2)) / 10_i64.pow(zeros) * 10_i64.pow(zeros));
        check_integer(bits as u64 >> (shift / 2));
    }

    #[test]
    fn floats_of_any_bit_pattern_round_trip(bits: u64) {
        check_float(f64::from_bits(bits));
        check_float(f32::from_bits(bits as u32));
    }

    #[test]
    fn prices_and_adjacent_floats_round_trip(units: i32, shift in 0..32, decimals in 0..4) {
        let price = f64::from(units >> shift) / 10_f64.powi(decimals);
        [price, price.next_up()].into_iter().for_each(check_float);
        [price as f32, (price as f32).next_down()].into_iter().for_each(check_float);
    }
}

#[test]
fn floats_with_few_decimals_are_written_as_display_prints_them() {
    use std::collections::BTreeMap;

    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..20_000 {
        let limit = 10_i64.pow(rng.u32(1..=15));
        let float: f64 = format!("{}e-{}", rng.i64(-limit..limit), rng.u8(..=7)).parse().unwrap();
        let item = dynojson::to_string(&BTreeMap::from([("v", float)])).unwrap();
        assert_eq!(item, format!(r#"{{"v":{{"N":"{float}"}}}}"#));
        let size = dynojson::item_size(&BTreeMap::from([("v", float)])).unwrap();
        assert_eq!(Some(size - 1), crate::oracle::compute_number_size(&float.to_string()), "{float}");
    }
}
