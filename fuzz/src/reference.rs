//! A slow reference parser for DynamoDB JSON and plain JSON, built on serde_json and bigdecimal.
//!
//! It returns DynamoDB JSON with normalized numbers, or `None` for text that must be rejected.

use std::fmt;

use bigdecimal::Zero;
use data_encoding::{BASE64, BASE64_NOPAD};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json, json};

use crate::oracle;

const TAGS: [&str; 10] = ["S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS"];

/// The maximum number of containers around a value, including the item.
const MAX_DEPTH: usize = 32;

pub fn parse_item(text: &str) -> Option<Json> {
    parse_map(text, 1, parse_typed_value)
}

pub fn parse_plain_item(text: &str) -> Option<Json> {
    parse_map(text, 1, parse_plain_value)
}

/// Returns the normal form of the number in `text`, or `None` if DynamoDB rejects it.
pub fn normalize_number(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (integer, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{integer}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?);
    let last_digit_exponent = exponent - fraction.len() as i64;
    let scientific =
        format!("{}{digits}e{last_digit_exponent}", if mantissa.starts_with('-') { "-" } else { "" });
    if oracle::parse_decimal(&scientific).is_zero() {
        return (exponent >= -130 && last_digit_exponent <= 125).then(|| "0".to_owned());
    }
    oracle::compute_number_size(&scientific).map(|_| oracle::normalize_number(&scientific))
}

fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    serde_json::from_str(text).ok()
}

/// Parses the text of one value. The second parameter is its depth, where the item counts as one level.
type ValueParser = fn(&str, usize) -> Option<Json>;

fn parse_map(text: &str, depth: usize, parse_value: ValueParser) -> Option<Json> {
    let mut map = Map::new();
    for (name, value) in parse_json::<Members>(text)?.entries {
        if depth > MAX_DEPTH || map.insert(name, parse_value(value.get(), depth)?).is_some() {
            return None;
        }
    }
    Some(map.into())
}

fn parse_list(text: &str, depth: usize, parse_value: ValueParser) -> Option<Json> {
    let elements = parse_json::<Vec<&RawValue>>(text)?;
    elements
        .iter()
        .map(|element| if depth > MAX_DEPTH { None } else { parse_value(element.get(), depth) })
        .collect()
}

fn parse_typed_value(text: &str, depth: usize) -> Option<Json> {
    let Members { entries: mut members } = parse_json(text)?;
    for (tag, _) in &mut members {
        tag.make_ascii_uppercase();
        if tag == "NUL" || tag == "NULLVALUE" {
            *tag = "NULL".to_owned();
        }
    }
    members.retain(|(tag, payload)| payload.get() != "null" || !TAGS.contains(&tag.as_str()));
    let [(tag, payload)] = &members[..] else { return None };
    let text = payload.get();
    let payload = match tag.as_str() {
        "S" | "N" | "B" => normalize_scalar(tag, parse_json(text)?)?,
        "BOOL" => parse_boolean(text)?.into(),
        "NULL" => parse_boolean(text).filter(|&is_null| is_null)?.into(),
        "M" => parse_map(text, depth + 1, parse_typed_value)?,
        "L" => parse_list(text, depth + 1, parse_typed_value)?,
        "SS" | "NS" | "BS" => parse_json::<Vec<String>>(text)?
            .into_iter()
            .map(|member| normalize_scalar(&tag[..1], member))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    Some(json!({ tag: payload }))
}

fn normalize_scalar(tag: &str, text: String) -> Option<Json> {
    Some(Json::String(match tag {
        "N" => normalize_number(&text)?,
        "B" => {
            let unpadded = text.trim_end_matches('=');
            let padded = BASE64.encode(&BASE64_NOPAD.decode(unpadded.as_bytes()).ok()?);
            padded.starts_with(&text).then_some(padded)?
        }
        _ => text,
    }))
}

fn parse_boolean(text: &str) -> Option<bool> {
    parse_json(text).or_else(|| match parse_json::<String>(text)?.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" => Some(true),
        "false" | "f" | "no" | "n" | "0" => Some(false),
        _ => None,
    })
}

fn parse_plain_value(text: &str, depth: usize) -> Option<Json> {
    Some(match text.bytes().next()? {
        b'{' => json!({"M": parse_map(text, depth + 1, parse_plain_value)?}),
        b'[' => json!({"L": parse_list(text, depth + 1, parse_plain_value)?}),
        b'"' => json!({"S": parse_json::<String>(text)?}),
        b't' | b'f' => json!({"BOOL": text == "true"}),
        b'n' => json!({"NULL": true}),
        _ => json!({"N": normalize_number(text)?}),
    })
}

/// The members of an object, including duplicates, with unparsed values.
#[derive(Default)]
struct Members<'a> {
    entries: Vec<(String, &'a RawValue)>,
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.entries.push(member);
        }
        Ok(self)
    }
}
