//! The primary key of one item.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Dyno;
use crate::dyno::get_schema;
use crate::error::{Error, Result};
use crate::schema::entity::{Entity, Schema};
use crate::schema::keys::{KeyPartReader, Keys, create_key_error};
use crate::ser::to_item;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::key::check_key_value;
use crate::value::limits::PARTITION_KEY_BYTES;

/// The primary key of an item of type `T`.
///
/// For a type with a `partition_key`, the derive generates a function `key`, whose parameters are the
/// fields of the key. A key serializes as the item of its one or two attributes.
pub struct Key<T>(pub(crate) KeyData, PhantomData<fn() -> T>);

/// A [`Key`] without its item type.
#[derive(Clone)]
pub struct KeyData {
    pub(crate) attributes: Item,
    pub(crate) entity: Entity,
    /// The fields that the computed attributes determine. A field that is itself an attribute need not be listed.
    parts: KeyParts,
}

/// The name and the stored value of each of some fields.
type KeyParts = Vec<(&'static str, Option<Value>)>;

impl KeyData {
    /// Returns the stored value of the field `name`. Fails if the key does not determine it.
    pub(crate) fn get_part(&self, name: &str) -> Result<Option<Value>> {
        if let Some((_, value)) = self.parts.iter().find(|(part_name, _)| *part_name == name) {
            return Ok(value.clone());
        }
        match get_field_value(self.entity.keys, &self.attributes, name) {
            Some(value) => Ok(Some(value.clone())),
            None => Err(create_key_error("this field cannot be parsed from the primary key").within(name)),
        }
    }
}

/// Returns the value in `item` of the field `name`, if that field is an attribute of the primary key.
fn get_field_value<'a>(keys: &Keys, item: &'a Item, name: &str) -> Option<&'a Value> {
    let is_key =
        keys.iter_primary_attributes().any(|attribute| attribute.is_field() && attribute.name == name);
    item.get(name).filter(|_| is_key)
}

/// A type that derives `Dyno` and has a `partition_key`.
pub trait Keyed: Sized {
    /// Returns the primary key of this item.
    ///
    /// # Errors
    ///
    /// Fails if a key attribute is invalid, for example empty or too long.
    fn to_key(&self) -> Result<Key<Self>>;
}

impl<T> Key<T> {
    /// Creates a key from the attributes that `attributes` serializes to, for a type that declares no key.
    ///
    /// ```
    /// use dynojson::{Item, expr::Key};
    ///
    /// let key = Key::<Item>::new(&Item::from([("pk", "a")]))?;
    /// assert_eq!(dynojson::to_string(&key)?, r#"{"pk":{"S":"a"}}"#);
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails unless there are one or two attributes, and each is a valid key value of type `S`, `N` or `B`.
    pub fn new(attributes: &impl Serialize) -> Result<Self> {
        let attributes = to_item(attributes)?;
        if !(1..=2).contains(&attributes.len()) {
            let message = format_args!("a key must have one or two attributes, found {}", attributes.len());
            return Err(create_key_error(message));
        }
        for (name, value) in &attributes {
            check_key_value(value, PARTITION_KEY_BYTES).map_err(|error| error.within(name))?;
        }
        Ok(Key(KeyData { attributes, entity: Entity::ANY, parts: Vec::new() }, PhantomData))
    }

    /// Creates a key from the stored value of each of `entity.keys.primary_parts()`.
    #[doc(hidden)]
    pub fn of_parts<const N: usize>(entity: Entity, values: [Result<Option<Value>>; N]) -> Result<Self> {
        KeyData::from_parts(entity, &mut values.into_iter()).map(|key| Key(key, PhantomData))
    }

    /// Records that the item at this key is `entity`.
    #[cfg(feature = "aws-sdk")]
    pub(crate) fn with_entity(mut self, entity: Entity) -> Self {
        self.0.parts = parse_computed_parts(entity.keys, self.attributes()).unwrap_or_default();
        self.0.entity = entity;
        self
    }

    /// Returns the key's attributes, under their stored names.
    pub fn attributes(&self) -> &Item {
        &self.0.attributes
    }

    /// Converts the key to another type that the item can be read as.
    pub fn cast<U>(self) -> Key<U> {
        Key(self.0, PhantomData)
    }
}

impl<T: Dyno + Keyed> Key<T> {
    /// Parses the key in `item`, which may be a whole item or only its key, as in a stream record.
    ///
    /// # Errors
    ///
    /// Fails if a key attribute is missing, or does not match the key that `T` declares.
    pub fn from_item(item: &Item) -> Result<Self> {
        let entity = Entity::from_record(get_schema::<T>());
        if entity.keys.iter_primary_attributes().next().is_none() {
            return Err(create_key_error(
                "each variant declares its own key; use the variant's `parse_…_key` function",
            ));
        }
        KeyData::parse(entity, item).map(|key| Key(key, PhantomData))
    }
}

impl KeyData {
    /// Creates the key from the stored values of its fields, in the order of `iter_primary_part_names`.
    fn from_parts(
        entity: Entity,
        values: &mut dyn Iterator<Item = Result<Option<Value>>>,
    ) -> Result<KeyData> {
        let keys = entity.keys;
        let mut key = KeyData { attributes: Item::with_capacity(2), entity, parts: Vec::new() };
        let has_computed_key = entity.has_computed_key();
        if has_computed_key {
            for (name, value) in keys.iter_primary_part_names().zip(&mut *values) {
                key.parts.push((name, value.map_err(|error| error.within(name))?));
            }
        }
        for attribute in keys.iter_primary_attributes() {
            let value = if has_computed_key {
                let parts = attribute.parts.iter().map(|part| key.get_part(part.name));
                attribute.build_value(parts.collect::<Result<_>>()?)?
            } else {
                let value = values.next().transpose().map_err(|error| error.within(attribute.name))?;
                attribute.check_field_value(value.flatten())?
            };
            if let Some(value) = value {
                key.attributes.insert(attribute.name, value);
            }
        }
        Ok(key)
    }

    pub(crate) fn parse(entity: Entity, item: &Item) -> Result<KeyData> {
        let parts = parse_computed_parts(entity.keys, item)?;
        let attributes =
            collect_key_attributes(entity.keys, |name| Some((name.to_owned(), item.get(name)?.clone())));
        Ok(KeyData { attributes, entity, parts })
    }

    /// Parses the key in `item` as that of the first entity of `schema` that accepts it.
    fn parse_any_entity(schema: Schema, mut item: Item) -> Result<KeyData> {
        let mut result = None;
        for entity in schema.list_entities(&item) {
            if !matches!(result, Some(Ok(_))) && entity.keys.iter_primary_attributes().next().is_some() {
                let parts = entity.check_item(&item).and_then(|()| parse_computed_parts(entity.keys, &item));
                result = Some(parts.map(|parts| (entity, parts)));
            }
        }
        let create_error =
            || create_key_error("the type declares no `partition_key`; read the keys as `Item`");
        let (entity, parts) = result.ok_or_else(create_error)??;
        let is_only_key =
            item.keys().eq(entity.keys.iter_primary_attributes().map(|attribute| attribute.name));
        let attributes = if is_only_key {
            item
        } else {
            collect_key_attributes(entity.keys, |name| item.remove_entry(name))
        };
        Ok(KeyData { attributes, entity, parts })
    }
}

/// Validates the primary key in `item`, and returns the fields that its computed attributes determine.
fn parse_computed_parts(keys: &Keys, item: &Item) -> Result<KeyParts> {
    let mut parts = KeyParts::new();
    for attribute in keys.iter_primary_attributes() {
        let key = item.get(attribute.name);
        let key = key.ok_or_else(|| <Error as serde::de::Error>::missing_field(attribute.name))?;
        if attribute.is_field() {
            attribute.check_field_key(key)?;
            continue;
        }
        for (part, value) in attribute.parts.iter().zip(attribute.parse_parts(key)?.unwrap_or_default()) {
            let other_value = match parts.iter().find(|(name, _)| *name == part.name) {
                Some((_, earlier)) => Some(earlier.as_ref()),
                None => get_field_value(keys, item, part.name).map(Some),
            };
            if other_value.is_some_and(|other_value| other_value != value.as_ref()) {
                let message = "the partition key and the sort key contain different values for this field";
                return Err(create_key_error(message).within(part.name));
            }
            parts.push((part.name, value));
        }
    }
    Ok(parts)
}

/// Returns the attributes of the primary key, with the partition key first. `find_attribute` supplies each by name.
fn collect_key_attributes(keys: &Keys, find_attribute: impl FnMut(&str) -> Option<(String, Value)>) -> Item {
    let mut attributes = Item::with_capacity(2);
    attributes
        .extend(keys.iter_primary_attributes().map(|attribute| attribute.name).filter_map(find_attribute));
    attributes
}

/// Returns the fields of the primary key in `item`.
#[doc(hidden)]
pub fn parse_key_inputs(entity: Entity, item: &Item) -> Result<KeyPartReader> {
    let key = KeyData::parse(entity, item)?;
    let inputs = entity.keys.iter_primary_part_names().map(|name| Ok((name, key.get_part(name)?)));
    Ok(KeyPartReader(inputs.collect::<Result<Vec<_>>>()?.into_iter()))
}

impl_clone_and_debug!(Key<T>, |key| Key(key.0.clone(), PhantomData), |key| key.attributes());

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.attributes() == other.attributes()
    }
}

impl<T> Eq for Key<T> {}

impl<T> Hash for Key<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Equal keys may contain their attributes in either order.
        let mut attributes: Vec<_> = self.attributes().iter().collect();
        attributes.sort_by_key(|&(name, _)| name);
        for (_, value) in attributes {
            (value.as_str(), value.as_number(), value.as_bytes()).hash(state);
        }
    }
}

impl<T> Serialize for Key<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.attributes().serialize(serializer)
    }
}

/// Reads the key of an item, as [`Key::from_item`] does. For an enum, it is the key of the matching variant.
impl<'de, T: Dyno> Deserialize<'de> for Key<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let item = Item::deserialize(deserializer)?;
        KeyData::parse_any_entity(get_schema::<T>(), item)
            .map(|key| Key(key, PhantomData))
            .map_err(Error::into_de)
    }
}
