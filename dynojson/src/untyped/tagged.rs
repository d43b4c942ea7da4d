//! Serializes untyped values as DynamoDB JSON through another format, without validating them.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::json::base64;
use crate::value::Value;
use crate::value::item::Item;

/// Serializes an item or a value as the maps and strings of DynamoDB JSON.
pub(crate) struct Tagged<'a, T>(pub &'a T);

impl Serialize for Tagged<'_, Item> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, Tagged(value))))
    }
}

impl Serialize for Tagged<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn map_elements<'a, T, U>(elements: &'a [T], convert: impl Fn(&'a T) -> U) -> Vec<U> {
            elements.iter().map(convert).collect()
        }

        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_key(self.0.tag().as_str())?;
        match self.0 {
            Value::S(text) => map.serialize_value(text),
            Value::N(number) => map.serialize_value(number.to_normalized_text().as_str()),
            Value::B(bytes) => map.serialize_value(&base64::encode(bytes)),
            Value::Bool(flag) => map.serialize_value(flag),
            Value::Null => map.serialize_value(&true),
            Value::M(item) => map.serialize_value(&Tagged(item)),
            Value::L(list) => map.serialize_value(&map_elements(list, Tagged)),
            Value::Ss(set) => map.serialize_value(set),
            Value::Ns(set) => map.serialize_value(&map_elements(set, ToString::to_string)),
            Value::Bs(set) => map.serialize_value(&map_elements(set, |bytes| base64::encode(bytes))),
        }?;
        map.end()
    }
}
