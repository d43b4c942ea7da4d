//! A field that an item stores only as text inside its primary key.

use super::entity::Attributes;
use super::keys::{KeyAttribute, KeyPart, create_key_error, describe_key};
use crate::error::Result;
use crate::ser::top_level::KeyEntry;
use crate::value::Value;

/// The location of a field in the template of a primary key attribute.
#[derive(Clone, Copy, Debug)]
pub struct KeyOnly {
    pub get_key: fn() -> &'static KeyAttribute,
    pub part_index: usize,
    /// Whether a write omits the field's own attribute. Otherwise only other releases do.
    pub is_omitted: bool,
}

impl KeyOnly {
    /// Reads the field with `decode` from `key`, the stored value of its key attribute.
    pub(crate) fn decode<T>(&self, key: &Value, decode: impl Fn(Value) -> Result<T>) -> Result<T> {
        let attribute = (self.get_key)();
        let texts = key.as_str().and_then(|key| attribute.split_text(key));
        let value = texts.and_then(|texts| decode_text(texts[self.part_index], decode));
        value.ok_or_else(|| {
            let name = attribute.parts[self.part_index].name;
            let message = format_args!("the key {} does not contain a valid `{name}`", describe_key(key));
            create_key_error(message).within(attribute.name)
        })
    }

    /// Returns the value that the field's own attribute would have, or `None` if `item` lacks the key.
    pub(crate) fn read_stored(&self, item: &impl Attributes) -> Result<Option<Value>> {
        let attribute = (self.get_key)();
        let Some(key) = item.get_value(attribute.name) else { return Ok(None) };
        self.decode(&key, |stored| attribute.parts[self.part_index].recode(Some(stored)))
    }
}

/// Decodes the text of a template part as an `S`, or else as an `N`.
pub(super) fn decode_text<T>(text: &str, decode: impl Fn(Value) -> Result<T>) -> Option<T> {
    decode(text.into()).or_else(|_| decode(Value::N(text.parse()?))).ok()
}

impl KeyAttribute {
    pub(crate) fn has_key_only_part(&self) -> bool {
        self.parts.iter().any(|part| part.get_key_only().is_some())
    }

    /// Fails unless each `key_only` field in `key` reads back as its element of `values`.
    pub(super) fn check_key_only_parts(&self, key: &Value, values: &[Option<Value>]) -> Result<()> {
        let texts = key.as_str().and_then(|key| self.split_text(key)).unwrap_or_default();
        for (index, (part, value)) in self.parts.iter().zip(values).enumerate() {
            let parse = || part.parse_text(texts.get(index)?);
            if part.needs_read_back_check() && parse().as_ref() != Some(value) {
                return Err(create_key_error(format_args!(
                    "`{}` would not read back from the key {} as the same value; remove `key_only`",
                    part.name,
                    describe_key(key)
                )));
            }
        }
        Ok(())
    }
}

impl KeyPart {
    pub(crate) fn get_key_only(&self) -> Option<KeyOnly> {
        (self.get_field)().forms.key_only
    }

    /// Whether the part is `key_only`, and its type may read its text as another value.
    pub(super) fn needs_read_back_check(&self) -> bool {
        !self.is_verbatim
            && self.recode.is_some()
            && self.get_key_only().is_some_and(|key_only| key_only.is_omitted)
    }
}

/// Returns an entry that fails the write if `stored`, the value of a `key_only` field, is an error. The item
/// omits the field's own entry, which would otherwise report it.
pub fn check_key_only_part(stored: &Result<Option<Value>>) -> Option<KeyEntry> {
    stored.as_ref().err().map(|error| KeyEntry(Err(error.clone())))
}
