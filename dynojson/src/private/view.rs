//! Reads a `view_of` type with the description of its entity.

use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::record::{read_into_rest, read_next_name, skip_value};
use super::tag::check_tag;
use crate::error::{Error, ErrorKind, is_dynojson_error};
use crate::schema::codec::Codec;
use crate::schema::const_support::{const_for, const_str_eq};
use crate::schema::entity::{Entity, Schema};
use crate::schema::{Body, Field, Role};
use crate::value::Value;
use crate::value::item::Item;

/// Returns the attribute field of `entity` whose Rust name is `ident`.
pub const fn find_view_field(entity: Schema, ident: &str) -> Option<Field> {
    let Body::Record(fields) = entity.body else { return None };
    const_for!(field in fields => {
        if matches!(field.role, Role::Attribute) && const_str_eq(field.names.ident, ident) {
            return Some(*field);
        }
    });
    None
}

/// Fails if `E` is dynojson's error, because a put of the view `name` would remove the entity's other fields.
pub fn reject_view_write<E: serde::ser::Error>(name: &str) -> Result<(), E> {
    if !is_dynojson_error::<E>() {
        return Ok(());
    }
    let message = format_args!("`{name}` is a read-only view; write its entity, or use an update");
    Err(Error::new(ErrorKind::Type, message).into_ser())
}

/// Reads one field of a view as its entity does.
#[derive(Debug)]
pub struct ViewField<T> {
    codec: Codec<T>,
    field: &'static Field,
}

impl<T> ViewField<T> {
    /// Creates the reader for the entity's field at `path`.
    pub fn new<R, K>(path: impl crate::expr::derived::AnyField<R, T, K>) -> Self {
        let (codec, field) =
            path.into_path().get_codec().expect("`find_view_field` accepts only a field that has a codec");
        ViewField { codec, field }
    }

    /// Converts `stored`, where `None` is an absent attribute.
    pub fn read<E: de::Error>(&self, stored: Option<Value>) -> Result<T, E> {
        self.codec.decode_attribute(stored, self.field).map_err(Error::into_de)
    }
}

/// Checks the tag, and returns the stored value of each of the `N` fields of `view`.
pub fn read_view<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
    view: Schema,
) -> Result<[Option<Value>; N], D::Error> {
    deserializer.deserialize_map(ViewVisitor(view))
}

struct ViewVisitor<const N: usize>(Schema);

impl<'de, const N: usize> Visitor<'de> for ViewVisitor<N> {
    type Value = [Option<Value>; N];

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let fields = self.0.get_fields();
        let tag = Entity::from_record(self.0).tag;
        let mut values = [const { None }; N];
        // Bit `rank` is set if the field's name of that precedence has been seen.
        let mut seen_ranks = [0_u64; N];
        let mut keys = Item::new();
        let is_in_key = |field: &Field, name: &str| {
            field.forms.key_only.is_some_and(|key_only| (key_only.get_key)().name == name)
        };
        while let Some(name) = read_next_name(&mut map)? {
            let found = fields.iter().enumerate().find_map(|(index, field)| {
                Some((index, field.names.accepted.iter().position(|accepted| *accepted == name)?))
            });
            match (found, tag) {
                (Some((index, rank)), _) => {
                    let bit = 1 << rank;
                    if seen_ranks[index] & bit != 0 {
                        return Err(de::Error::duplicate_field(fields[index].names.accepted[rank]));
                    }
                    seen_ranks[index] |= bit;
                    let value = map.next_value()?;
                    if seen_ranks[index] & (bit - 1) == 0 {
                        values[index] = Some(value);
                    }
                }
                (None, Some(tag)) if tag.name == name => check_tag(&mut map, tag)?,
                (None, _) if fields.iter().any(|field| is_in_key(field, &name)) => {
                    read_into_rest(&mut keys, &mut map, name)?;
                }
                (None, _) => skip_value(&mut map)?,
            }
        }
        for (field, value) in fields.iter().zip(&mut values) {
            if let (Some(key_only), None) = (field.forms.key_only, &value) {
                *value = key_only.read_stored(&keys).map_err(Error::into_de::<A::Error>)?;
            }
        }
        Ok(values)
    }
}
