//! Decimal adapters that write through serde_json's `arbitrary_precision`.

use bigdecimal::BigDecimal;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::support::*;

const NUMBERS: [&str; 7] = [
    "0",
    "-7",
    "0.1",
    "19.99",
    "0.10000000000000001",
    "18446744073709551616",
    "1234567890.123456789012345678",
];

#[test]
fn bigdecimal_json_num_round_trips() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(transparent)]
    struct Required(#[serde(with = "bigdecimal::serde::json_num")] BigDecimal);

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(transparent)]
    struct Optional(#[serde(with = "bigdecimal::serde::json_num_option")] Option<BigDecimal>);

    for text in NUMBERS {
        let stored_form = format!(r#"{{"N":"{text}"}}"#);
        assert_stored_as(Required(text.parse().unwrap()), &stored_form);
        assert_stored_as(Optional(Some(text.parse().unwrap())), &stored_form);
    }
    assert_stored_as(Optional(None), r#"{"NULL":true}"#);
}

#[test]
fn rust_decimal_arbitrary_precision_round_trips() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(transparent)]
    struct Required(#[serde(with = "rust_decimal::serde::arbitrary_precision")] Decimal);

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(transparent)]
    struct Optional(#[serde(with = "rust_decimal::serde::arbitrary_precision_option")] Option<Decimal>);

    for text in NUMBERS {
        let stored_form = format!(r#"{{"N":"{text}"}}"#);
        assert_stored_as(Required(text.parse().unwrap()), &stored_form);
        assert_stored_as(Optional(Some(text.parse().unwrap())), &stored_form);
    }
    assert_stored_as(Optional(None), r#"{"NULL":true}"#);
}
