//! An untyped item.

use std::ops::{Index, IndexMut};
use std::{fmt, iter, mem, slice, vec};

use super::Value;
use super::entry::ItemEntry;
use super::name_index::NameIndex;

/// An item, or a map within one. It maps names to [`Value`]s and preserves insertion order.
///
/// ```
/// use dynojson::{Item, Value};
///
/// let mut item: Item = dynojson::from_str(r#"{"id":{"S":"a"}}"#)?;
/// item.insert("stock", 3);
///
/// assert_eq!(item["id"], Value::from("a"));
/// assert_eq!(dynojson::to_string(&item)?, r#"{"id":{"S":"a"},"stock":{"N":"3"}}"#);
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Item {
    entries: Vec<Attribute>,
    name_index: NameIndex,
}

type Attribute = (String, Value);

impl Item {
    /// Creates an item with no attributes.
    pub fn new() -> Item {
        Item::default()
    }

    /// Creates an empty item with space for `capacity` attributes.
    pub fn with_capacity(capacity: usize) -> Item {
        Item { entries: Vec::with_capacity(capacity), name_index: NameIndex::default() }
    }

    /// Returns the number of attributes.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no attributes.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the value of the attribute `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.name_index.find(&self.entries, name).map(|index| &self.entries[index].1)
    }

    /// Returns a mutable reference to the value of the attribute `name`.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.name_index.find(&self.entries, name).map(|index| &mut self.entries[index].1)
    }

    /// Returns the name and the value of the attribute `name`.
    pub fn get_key_value(&self, name: &str) -> Option<(&String, &Value)> {
        self.name_index.find(&self.entries, name).map(|index| borrow_attribute(&self.entries[index]))
    }

    /// Whether there is an attribute `name`.
    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Sets the attribute `name` and returns its previous value. A new attribute is appended.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Value>) -> Option<Value> {
        let (index, (_, value)) = self.push_if_absent(name.into(), value.into())?;
        Some(mem::replace(&mut self.entries[index].1, value))
    }

    /// Returns the entry for the attribute `name`, to modify it or to insert it if it is absent.
    ///
    /// ```
    /// let mut item = dynojson::Item::from([("stock", 3)]);
    /// item.entry("stock").or_insert(0);
    /// item.entry("sold").or_insert(0);
    ///
    /// assert_eq!(item.to_plain_json(), r#"{"stock":3,"sold":0}"#);
    /// ```
    pub fn entry(&mut self, name: impl Into<String>) -> ItemEntry<'_> {
        ItemEntry { item: self, name: name.into() }
    }

    /// Moves every attribute of `other` into this item, as [`Item::insert`] does, and leaves `other` empty.
    pub fn append(&mut self, other: &mut Item) {
        self.extend(mem::take(other));
    }

    /// Removes the attribute `name` and returns its value. The other attributes keep their order.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        self.remove_entry(name).map(|(_, value)| value)
    }

    /// Removes the attribute `name` and returns its name and value. The other attributes keep their order.
    pub fn remove_entry(&mut self, name: &str) -> Option<(String, Value)> {
        let index = self.name_index.find(&self.entries, name)?;
        self.name_index.remove(index);
        Some(self.entries.remove(index))
    }

    /// Removes the attributes for which `should_keep` returns `false`. The others keep their order.
    pub fn retain(&mut self, mut should_keep: impl FnMut(&String, &mut Value) -> bool) {
        // Every call precedes the first removal, so that a panic leaves `name_index` consistent.
        let keep_flags: Vec<bool> = self.iter_mut().map(|(name, value)| should_keep(name, value)).collect();
        let attributes = mem::take(self).into_iter().zip(keep_flags);
        self.extend(attributes.filter(|(_, is_kept)| *is_kept).map(|(attribute, _)| attribute));
    }

    /// Removes every attribute.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.name_index = NameIndex::default();
    }

    /// Iterates over the attributes, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&String, &Value)> + ExactSizeIterator + Clone {
        self.entries.iter().map(borrow_attribute)
    }

    /// Iterates over the attributes, in order, with mutable references to the values.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (&String, &mut Value)> + ExactSizeIterator {
        self.entries.iter_mut().map(|(name, value)| (&*name, value))
    }

    /// Iterates over the names, in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &String> {
        self.iter().map(|(name, _)| name)
    }

    /// Iterates over the values, in order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.iter().map(|(_, value)| value)
    }

    /// Iterates over mutable references to the values, in order.
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Value> {
        self.iter_mut().map(|(_, value)| value)
    }

    /// Converts the item to an iterator over its values, in order.
    pub fn into_values(self) -> impl ExactSizeIterator<Item = Value> {
        self.into_iter().map(|(_, value)| value)
    }

    /// Returns the value of `name`, after appending the result of `create_value` if `name` is absent.
    pub(super) fn get_or_insert_with(
        &mut self,
        name: String,
        create_value: impl FnOnce() -> Value,
    ) -> &mut Value {
        let index = match self.name_index.find(&self.entries, &name) {
            Some(index) => index,
            None => {
                self.insert(name, create_value());
                self.len() - 1
            }
        };
        &mut self.entries[index].1
    }

    /// Appends an attribute. Returns `name` in `Err` if the item already contains it.
    #[inline]
    pub(crate) fn insert_new(&mut self, name: String, value: Value) -> Result<(), String> {
        match self.push_if_absent(name, value) {
            Some((_, (name, _))) => Err(name),
            None => Ok(()),
        }
    }

    /// Appends an attribute. If `name` exists, returns its index and the arguments instead.
    #[inline(always)]
    fn push_if_absent(&mut self, name: String, value: Value) -> Option<(usize, Attribute)> {
        if let Some(index) = self.name_index.find_or_add(&self.entries, &name) {
            return Some((index, (name, value)));
        }
        self.entries.push((name, value));
        None
    }
}

#[inline]
fn borrow_attribute((name, value): &Attribute) -> (&String, &Value) {
    (name, value)
}

/// Ignores the order of the attributes.
impl PartialEq for Item {
    fn eq(&self, other: &Item) -> bool {
        self.len() == other.len() && self.iter().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl Eq for Item {}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// Panics if there is no such attribute, as the standard maps do. [`Item::get`] does not.
impl Index<&str> for Item {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        self.get(name).unwrap_or_else(|| panic!("the item has no attribute {name:?}"))
    }
}

/// Panics if there is no such attribute. To add one, use [`Item::insert`].
impl IndexMut<&str> for Item {
    fn index_mut(&mut self, name: &str) -> &mut Value {
        self.get_mut(name).unwrap_or_else(|| panic!("the item has no attribute {name:?}"))
    }
}

impl<K: Into<String>, V: Into<Value>> Extend<(K, V)> for Item {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, attributes: I) {
        let attributes = attributes.into_iter();
        self.entries.reserve(attributes.size_hint().0);
        for (name, value) in attributes {
            self.insert(name, value);
        }
    }
}

impl<K: Into<String>, V: Into<Value>> FromIterator<(K, V)> for Item {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(attributes: I) -> Item {
        let mut item = Item::new();
        item.extend(attributes);
        item
    }
}

impl<K: Into<String>, V: Into<Value>, const N: usize> From<[(K, V); N]> for Item {
    fn from(attributes: [(K, V); N]) -> Item {
        attributes.into_iter().collect()
    }
}

impl IntoIterator for Item {
    type Item = (String, Value);
    type IntoIter = vec::IntoIter<(String, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a> IntoIterator for &'a Item {
    type Item = (&'a String, &'a Value);
    type IntoIter = iter::Map<slice::Iter<'a, Attribute>, fn(&'a Attribute) -> Self::Item>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter().map(borrow_attribute)
    }
}
