//! The entry API of [`Item`].

use super::Value;
use super::item::Item;

/// An attribute of an [`Item`] that may be absent. [`Item::entry`] returns it.
#[derive(Debug)]
pub struct ItemEntry<'a> {
    pub(super) item: &'a mut Item,
    pub(super) name: String,
}

impl<'a> ItemEntry<'a> {
    /// Returns the name of the attribute.
    pub fn key(&self) -> &str {
        &self.name
    }

    /// Appends the attribute with the value `default` if it is absent, and returns its value.
    pub fn or_insert(self, default: impl Into<Value>) -> &'a mut Value {
        self.or_insert_with(|| default)
    }

    /// Appends the attribute with the result of `create_default` if it is absent, and returns its value.
    pub fn or_insert_with<V: Into<Value>>(self, create_default: impl FnOnce() -> V) -> &'a mut Value {
        self.item.get_or_insert_with(self.name, || create_default().into())
    }

    /// Calls `modify` with the value if the attribute is present.
    pub fn and_modify(self, modify: impl FnOnce(&mut Value)) -> Self {
        if let Some(value) = self.item.get_mut(&self.name) {
            modify(value);
        }
        self
    }
}
