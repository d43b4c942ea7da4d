//! A minimal reference implementation of DynamoDB's rules that shares no logic with dynojson.

use std::collections::HashSet;

use bigdecimal::{BigDecimal, Signed, Zero};
use data_encoding::BASE64;
use dynojson::{Item, Value};
use serde_json::{Value as Json, json};

pub fn parse_decimal(text: &str) -> BigDecimal {
    text.parse::<BigDecimal>().unwrap().normalized()
}

pub fn normalize_number(text: &str) -> String {
    parse_decimal(text).to_plain_string()
}

/// Returns the billed size of the number `text` in bytes, or `None` if DynamoDB rejects it.
pub fn compute_number_size(text: &str) -> Option<usize> {
    let number = parse_decimal(text);
    if number.is_zero() {
        return Some(1);
    }
    let min_exponent = -number.fractional_digit_count();
    let max_exponent = min_exponent + number.digits() as i64 - 1;
    let digit_pair_count = (max_exponent.div_euclid(2) - min_exponent.div_euclid(2) + 1) as usize;
    let is_accepted = number.digits() <= 38 && (-130..=125).contains(&max_exponent);
    is_accepted.then_some(21.min(1 + digit_pair_count + usize::from(number.is_negative())))
}

/// Returns the billed size of the DynamoDB JSON `item` in bytes.
///
/// Returns `None` if DynamoDB rejects the item or if a number is not in normal form.
pub fn compute_item_size(item: &Json) -> Option<usize> {
    let compute_attribute_size = |(name, value): (&String, _)| {
        Some(name.len() + compute_value_size(value).filter(|_| !name.is_empty())?)
    };
    item.as_object()?.iter().map(compute_attribute_size).sum()
}

fn compute_value_size(value: &Json) -> Option<usize> {
    let (tag, payload) = value.as_object().filter(|tags| tags.len() == 1)?.iter().next()?;
    match (tag.as_str(), payload) {
        ("S", Json::String(text)) => Some(text.len()),
        ("N", Json::String(text)) if normalize_number(text) == *text => compute_number_size(text),
        ("B", Json::String(text)) => Some(BASE64.decode(text.as_bytes()).ok()?.len()),
        ("BOOL", Json::Bool(_)) | ("NULL", Json::Bool(true)) => Some(1),
        ("M", Json::Object(map)) => Some(3 + map.len() + compute_item_size(payload)?),
        ("L", Json::Array(list)) => {
            Some(3 + list.len() + list.iter().map(compute_value_size).sum::<Option<usize>>()?)
        }
        ("SS" | "NS" | "BS", Json::Array(set))
            if !set.is_empty() && HashSet::<&Json>::from_iter(set).len() == set.len() =>
        {
            set.iter().map(|member| compute_value_size(&json!({ &tag[..1]: member }))).sum()
        }
        _ => None,
    }
}

/// Converts `item` to DynamoDB JSON.
pub fn encode_item(item: &Item) -> Json {
    item.iter().map(|(name, value)| (name.clone(), encode_value(value))).collect()
}

fn encode_value(value: &Value) -> Json {
    match value {
        Value::S(text) => json!({"S": text}),
        Value::N(number) => json!({"N": number.to_string()}),
        Value::B(bytes) => json!({"B": BASE64.encode(bytes)}),
        Value::Bool(flag) => json!({"BOOL": flag}),
        Value::Null => json!({"NULL": true}),
        Value::M(map) => json!({"M": encode_item(map)}),
        Value::L(list) => json!({"L": Json::from_iter(list.iter().map(encode_value))}),
        Value::Ss(set) => json!({"SS": set}),
        Value::Ns(set) => json!({"NS": Json::from_iter(set.iter().map(ToString::to_string))}),
        Value::Bs(set) => json!({"BS": Json::from_iter(set.iter().map(|bytes| BASE64.encode(bytes)))}),
    }
}
