//! The definition of a table, computed from the types of its entities.

mod create_input;
pub(crate) mod definition;
mod overlap;
mod resolve;

use std::any::type_name;

use serde::Serialize;

use self::definition::{IndexDefinition, TableDefinition};
use crate::Dyno;
use crate::dyno::get_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::{Field, stored};
use crate::schema::entity::Entity;
use crate::ser::to_item;
use crate::size::write_units::{IndexLayout, WriteUnits, compute_write_units};
use crate::value::item::Item;

/// The keys, indexes, projections and TTL attribute of a table, from the types of its entities.
///
/// It serializes as the input of `CreateTable`, with on-demand billing. With the feature `aws-sdk`, it also
/// creates the table or verifies a live one.
///
/// ```
/// use dynojson::{Dyno, TableSchema};
///
/// #[derive(Dyno)]
/// #[dyno(tag(type = "user"), partition_key(pk = "USER#{id}"))]
/// struct User {
///     id: u64,
///     #[dyno(index(by_email, partition_key, projection(keys_only)))]
///     email: String,
/// }
///
/// let schema = TableSchema::new().entity::<User>();
/// let input = serde_json::to_value(schema.with_name("app"))?;
/// assert_eq!(input["TableName"], "app");
/// assert_eq!(input["GlobalSecondaryIndexes"][0]["Projection"]["ProjectionType"], "KEYS_ONLY");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TableSchema {
    pub(crate) entities: Vec<NamedEntity>,
    name: Option<String>,
    ttl: TtlChoice,
}

/// An entity and the name of its Rust type, for messages.
#[derive(Clone)]
pub(crate) struct NamedEntity {
    pub name: String,
    pub entity: Entity,
    /// The name of the struct that contains the attributes, which identifies an entity that is added twice.
    record_type: String,
}

impl std::fmt::Debug for NamedEntity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

/// How the TTL attribute is selected.
#[derive(Clone, Debug, Default)]
enum TtlChoice {
    /// The attribute of the fields that have the encoding `ttl`.
    #[default]
    Inferred,
    Attribute(String),
    Disabled,
}

impl TableSchema {
    /// Creates a schema that has no entity.
    pub fn new() -> TableSchema {
        TableSchema::default()
    }

    /// Adds the entity `T`, or each variant if `T` is an enum.
    pub fn entity<T: Dyno>(mut self) -> TableSchema {
        let schema = get_schema::<T>();
        let full_name = type_name::<T>();
        let short_name =
            full_name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(full_name);
        let mut variants = schema.get_variants().iter();
        for entity in schema.list_entities(&Item::new()) {
            let (name, record_type) = match variants.next() {
                None => (short_name.to_owned(), full_name.to_owned()),
                Some(variant) => (
                    format!("{short_name}::{}", variant.names.ident),
                    match variant.body {
                        crate::schema::Body::Newtype(field) => (field.get_type_name)().to_owned(),
                        _ => format!("{full_name}::{}", variant.names.ident),
                    },
                ),
            };
            if self.entities.iter().all(|existing| existing.record_type != record_type) {
                self.entities.push(NamedEntity { name, entity, record_type });
            }
        }
        self
    }

    /// Makes `field` the TTL attribute. This is needed only if `ttl` fields have several stored names.
    pub fn with_ttl<R, T>(self, field: Field<R, T, stored::Ttl>) -> TableSchema {
        let name = field.get_codec().map_or("", |(_, field)| field.names.get_stored_name());
        TableSchema { ttl: TtlChoice::Attribute(name.to_owned()), ..self }
    }

    /// States that items never expire, although fields have the encoding `ttl`.
    pub fn without_ttl(self) -> TableSchema {
        TableSchema { ttl: TtlChoice::Disabled, ..self }
    }

    /// Sets the `TableName` of the serialized schema, which otherwise has none.
    pub fn with_name(self, name: &str) -> TableSchema {
        TableSchema { name: Some(name.to_owned()), ..self }
    }

    /// Checks that the entities can share a table. Every other use of the schema makes the same checks.
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Key`](crate::ErrorKind::Key) if an entity has no primary key, if two entities
    /// disagree on a key, an index or the TTL attribute, if their primary keys can collide, if an index that
    /// does not store the tag cannot distinguish them, or if the table exceeds one of DynamoDB's limits.
    pub fn validate(&self) -> Result<()> {
        self.resolve().map(drop)
    }

    /// Returns the name of the TTL attribute, which is not part of the input of `CreateTable`.
    ///
    /// # Errors
    ///
    /// The same as for [`validate`](TableSchema::validate).
    pub fn get_ttl_attribute(&self) -> Result<Option<String>> {
        Ok(self.resolve()?.ttl_attribute)
    }

    /// Returns the write units of a write that replaces `old` by `new`, for the table and for each index.
    /// `old` is `None` for an insert, and `new` is `None` for a delete.
    ///
    /// # Errors
    ///
    /// The same as for [`validate`](TableSchema::validate) and [`to_item`](crate::to_item). Returns
    /// [`ErrorKind::Key`](crate::ErrorKind::Key) if an item lacks the table's primary key, or if the two
    /// items have different primary keys.
    pub fn compute_write_units<T: Serialize>(&self, old: Option<&T>, new: Option<&T>) -> Result<WriteUnits> {
        let table = self.resolve()?;
        let (old, new) = (old.map(to_item).transpose()?, new.map(to_item).transpose()?);
        let table_key: Vec<_> = table.key.iter_names().cloned().collect();
        for name in &table_key {
            let values: Vec<_> = old.iter().chain(&new).map(|item| item.get(name)).collect();
            if values.iter().any(|value| value.is_none() || *value != values[0]) {
                let message = "`old` and `new` must have this key attribute, with the same value; a change of \
                               the primary key is a delete and an insert";
                return Err(Error::new(ErrorKind::Key, message).within(name));
            }
        }
        let create_layout = |(name, index): (String, IndexDefinition)| IndexLayout {
            name,
            key_attributes: index.key.iter_names().cloned().collect(),
            non_key_attributes: index.non_key_attributes,
        };
        let indexes: Vec<_> = table.indexes.into_iter().map(create_layout).collect();
        compute_write_units(old.as_ref(), new.as_ref(), &table_key, &indexes)
    }

    pub(crate) fn resolve(&self) -> Result<TableDefinition> {
        resolve::resolve_table(&self.entities, &self.ttl)
    }
}
