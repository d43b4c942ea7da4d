//! Groups items by entity type, for `--by`.

use anyhow::{Result, bail};

use crate::Value;

/// Returns the label of an item whose `--by` attribute is `value`.
pub fn get_group_label(value: Option<&Value>) -> String {
    match value {
        Some(Value::S(text)) => get_entity_type(text).to_owned(),
        Some(other) => other.to_plain_json(),
        None => "(none)".to_owned(),
    }
}

/// Returns the entity type in the attribute value `text`: its first nonempty segment between `#` characters.
pub fn get_entity_type(text: &str) -> &str {
    text.split('#').find(|segment| !segment.is_empty()).unwrap_or(text)
}

/// Returns an error if `entity_count` exceeds `max_count`, which shows that the attribute contains IDs.
pub fn check_entity_count(entity_count: usize, max_count: usize) -> Result<()> {
    if entity_count > max_count {
        bail!("`--by` found more than {max_count} values; use an attribute that contains the entity type");
    }
    Ok(())
}
