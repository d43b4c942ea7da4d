//! An adapter that discards errors never replaces a high-precision number with a default value.

use std::fmt::Debug;

use dynojson::{ErrorKind, Number};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_with::{As, DefaultOnError, Same, VecSkipError};

use crate::support::*;

const LONG_NUMBER: &str = r#"{"N":"0.10000000000000001"}"#;

#[derive(Deserialize, Debug, Default, PartialEq)]
struct Weight(f64);

#[derive(Deserialize, Debug, PartialEq)]
#[serde(bound = "T: DeserializeOwned + Default")]
struct Defaulted<T> {
    #[serde(with = "As::<DefaultOnError>")]
    v: T,
}

#[derive(Deserialize, Debug, PartialEq)]
#[serde(bound = "T: DeserializeOwned")]
struct Skipping<T> {
    #[serde(with = "As::<VecSkipError<Same>>")]
    v: Vec<T>,
}

#[derive(Deserialize, Debug, PartialEq)]
struct Flattened<T> {
    #[serde(flatten)]
    content: Option<T>,
}

#[track_caller]
fn assert_equal_or_rejected<T: DeserializeOwned + PartialEq + Debug>(text: &str, expected: T) {
    let mut results = read_with_text_entry_points::<T>(text);
    results.push(dynojson::from_item(dynojson::from_str::<dynojson::Item>(text).unwrap()));
    for result in results {
        match result {
            Ok(value) => assert_eq!(value, expected),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Number, "{error}"),
        }
    }
}

#[test]
fn float_is_read_or_rejected() {
    let list = format_item(&format!(r#"{{"L":[{{"N":"2"}},{LONG_NUMBER}]}}"#));
    assert_equal_or_rejected(&format_item(LONG_NUMBER), Defaulted { v: 0.1_f64 });
    assert_equal_or_rejected(&format_item(LONG_NUMBER), Defaulted { v: Some(0.1_f32) });
    assert_equal_or_rejected(&list, Skipping { v: vec![2.0, 0.1] });
    assert_equal_or_rejected(&format_item(LONG_NUMBER), Flattened { content: Some(create_item(0.1)) });
}

#[test]
fn newtype_of_a_float_is_read_or_rejected() {
    assert_equal_or_rejected(&format_item(LONG_NUMBER), Defaulted { v: Weight(0.1) });
    assert_equal_or_rejected(
        &format_item(&format!(r#"{{"L":[{LONG_NUMBER}]}}"#)),
        Skipping { v: vec![Weight(0.1)] },
    );
    assert_equal_or_rejected(
        &format_item(LONG_NUMBER),
        Flattened { content: Some(create_item(Weight(0.1))) },
    );
}

#[test]
fn float_flattened_with_exact_number_is_read_or_rejected() {
    #[derive(Deserialize, Debug, PartialEq)]
    struct Pair {
        #[serde(flatten)]
        exact: dynojson::Item,
        #[serde(flatten)]
        float: Option<TestItem<f64>>,
    }

    let text = format_item(LONG_NUMBER);
    assert_equal_or_rejected(
        &text,
        Pair { exact: dynojson::from_str(&text).unwrap(), float: Some(create_item(0.1)) },
    );
}

#[test]
fn adapters_preserve_their_default_and_skip_behavior() {
    assert_eq!(read_item::<Defaulted<f64>>(&format_item(r#"{"N":"0.1"}"#)).v, 0.1);
    assert_eq!(read_item::<Defaulted<f64>>(&format_item(r#"{"S":"none"}"#)).v, 0.0);
    assert_eq!(
        read_item::<Defaulted<Number>>(&format_item(LONG_NUMBER)).v,
        parse_number("0.10000000000000001")
    );
    assert_eq!(read_item::<Skipping<f64>>(&format_item(r#"{"L":[{"M":{}},{"N":"2"}]}"#)).v, [2.0]);
    assert_eq!(
        read_item::<Flattened<TestItem<f64>>>(&format!(r#"{{"ignored":{LONG_NUMBER}}}"#)).content,
        None
    );
}

#[test]
fn untagged_enum_continues_to_an_exact_variant() {
    #[derive(Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Amount {
        Float(f64),
        Exact(Number),
    }

    assert_eq!(read_value::<Amount>(LONG_NUMBER), Amount::Exact(parse_number("0.10000000000000001")));
}
