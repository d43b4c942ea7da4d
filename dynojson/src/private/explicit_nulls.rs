//! Writes `NULL` for the attributes that a struct omits, where their names identify an untagged variant.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, SerializeStruct, Serializer};
use smallvec::SmallVec;

use super::flatten::{FlatMapSerializer, FlattenTarget};
use crate::error::Error;
use crate::schema::entity::{Entity, Schema};
use crate::schema::{Role, Shape};
use crate::ser::key::with_name;

type Names = SmallVec<&'static str, 8>;

/// The content or a flattened field of an untagged variant.
pub struct ExplicitNulls<'a, T: ?Sized> {
    pub value: &'a T,
    pub shape: Shape,
}

impl<T: ?Sized> fmt::Debug for ExplicitNulls<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExplicitNulls").finish_non_exhaustive()
    }
}

/// Returns the names that a struct of this `shape` omits for `None` or an empty set.
///
/// There are none if the struct has a tag or keys. Those identify it, and an index key cannot be `NULL`.
fn list_omissible_names(shape: Shape) -> Names {
    let mut names = Names::new();
    let mut is_entity = false;
    Entity::from_record(Schema::from_shape(shape)).record.visit_flattened(&mut |schema| {
        is_entity |= schema.keys.tag.is_some() || !schema.keys.attributes.is_empty();
        for field in schema.get_fields() {
            if matches!(field.role, Role::Attribute) && field.omits_empty && !field.is_skippable {
                names.push(field.names.get_stored_name());
            }
        }
    });
    if is_entity { Names::new() } else { names }
}

impl<T: Serialize + ?Sized> Serialize for ExplicitNulls<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unwritten = list_omissible_names(self.shape);
        if unwritten.is_empty() {
            return self.value.serialize(serializer);
        }
        self.value.serialize(FlatMapSerializer { target: NullFiller { inner: serializer, unwritten } })
    }
}

/// Wraps a serializer, and then its map. At the end of the map, writes `NULL` for each name in `unwritten`.
struct NullFiller<S> {
    inner: S,
    unwritten: Names,
}

impl<S: Serializer> FlattenTarget for NullFiller<S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type Map = NullFiller<S::SerializeMap>;
    type Struct = NullFiller<S::SerializeMap>;

    fn begin_map(self) -> Result<Self::Map, S::Error> {
        Ok(NullFiller { inner: self.inner.serialize_map(None)?, unwritten: self.unwritten })
    }

    fn begin_struct(self, _name: &'static str, _len: usize) -> Result<Self::Struct, S::Error> {
        self.begin_map()
    }

    fn write_none(self) -> Result<S::Ok, S::Error> {
        self.inner.serialize_none()
    }
}

impl<M: SerializeMap> NullFiller<M> {
    fn record_name<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), M::Error> {
        let remove = |name: &str| {
            self.unwritten.retain(|unwritten| *unwritten != name);
            Ok(())
        };
        with_name(key, remove).map_err(Error::into_ser)
    }
}

impl<M: SerializeMap> SerializeMap for NullFiller<M> {
    type Ok = M::Ok;
    type Error = M::Error;

    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), M::Error> {
        self.record_name(key)?;
        self.inner.serialize_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), M::Error> {
        self.inner.serialize_value(value)
    }

    fn serialize_entry<K: Serialize + ?Sized, T: Serialize + ?Sized>(
        &mut self,
        key: &K,
        value: &T,
    ) -> Result<(), M::Error> {
        self.record_name(key)?;
        self.inner.serialize_entry(key, value)
    }

    fn end(mut self) -> Result<M::Ok, M::Error> {
        for name in self.unwritten {
            self.inner.serialize_entry(name, &())?;
        }
        self.inner.end()
    }
}

impl<M: SerializeMap> SerializeStruct for NullFiller<M> {
    type Ok = M::Ok;
    type Error = M::Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), M::Error> {
        self.serialize_entry(name, value)
    }

    fn end(self) -> Result<M::Ok, M::Error> {
        SerializeMap::end(self)
    }
}
