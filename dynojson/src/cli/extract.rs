//! Deserializes selected attributes of an item and skips the others.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};

use crate::cli::input::InputOptions;
use crate::{Error, ErrorKind, Value};

/// Returns the value of each attribute in `names`, in that order, or `None` where `item_json` lacks it.
pub fn extract_attributes(
    item_json: &[u8],
    options: InputOptions,
    names: &[&str],
) -> crate::Result<Vec<Option<Value>>> {
    let visitor = AttributeExtractor { names };
    if options.is_plain {
        let result = serde_json::Deserializer::from_slice(item_json).deserialize_map(visitor);
        return result.map_err(|error| Error::new(ErrorKind::Syntax, error));
    }
    crate::Deserializer::from_slice(item_json).deserialize_map(visitor)
}

struct AttributeExtractor<'a> {
    names: &'a [&'a str],
}

impl<'de> Visitor<'de> for AttributeExtractor<'_> {
    type Value = Vec<Option<Value>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an item")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut values = vec![None; self.names.len()];
        while let Some(name_index) = map.next_key_seed(NameIndexSeed { names: self.names })? {
            if let Some(index) = name_index {
                values[index] = Some(map.next_value()?);
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(values)
    }
}

/// Deserializes an attribute name as its index in `names`, without allocating.
struct NameIndexSeed<'a> {
    names: &'a [&'a str],
}

impl<'de> DeserializeSeed<'de> for NameIndexSeed<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NameIndexSeed<'_> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an attribute name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Option<usize>, E> {
        Ok(self.names.iter().position(|candidate| *candidate == name))
    }
}
