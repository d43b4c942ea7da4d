//! Compares a live table with a [`TableSchema`].

use std::collections::BTreeMap;
use std::fmt;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::http::HttpResponse;
use aws_sdk_dynamodb::error::SdkError;
use aws_sdk_dynamodb::types::{
    IndexStatus, KeySchemaElement, KeyType, Projection, ProjectionType, TableDescription, TimeToLiveStatus,
};

use super::error::{Error, Result};
use super::table::Table;
use crate::TableSchema;
use crate::table_schema::NamedEntity;
use crate::table_schema::definition::{IndexDefinition, KeyDefinition, TableDefinition};

/// The differences that [`TableSchema::verify_table`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SchemaMismatch {
    /// The name of the table.
    pub table: String,
    /// A description of each difference.
    pub differences: Vec<String>,
}

impl fmt::Display for SchemaMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the table {:?} differs from its types; change the table or the types:", self.table)?;
        self.differences.iter().try_for_each(|difference| write!(f, "\n- {difference}"))
    }
}

impl std::error::Error for SchemaMismatch {}

impl TableSchema {
    /// Checks that the live table `name` has this schema's keys, indexes, projections and TTL attribute, and that
    /// its configuration names no field by a name that the types do not write.
    ///
    /// The table may have more indexes and project more attributes, so that it can change before the program
    /// does. The call needs permission for `DescribeTable` and `DescribeTimeToLive`.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// # let client = table.client().clone();
    /// let table = dynojson::TableSchema::new().entity::<Order>().verify_table(&client, "orders").await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::SchemaMismatch`] with every difference, [`Error::Invalid`] with the error of
    /// [`validate`](TableSchema::validate), and [`Error::Sdk`] if a request fails or the table does not exist.
    pub async fn verify_table(&self, client: &Client, name: &str) -> Result<Table> {
        let expected = self.resolve()?;
        let description =
            client.describe_table().table_name(name).send().await.map_err(convert_sdk_error)?.table;
        let description = description.unwrap_or_else(|| TableDescription::builder().build());
        let ttl = client.describe_time_to_live().table_name(name).send().await.map_err(convert_sdk_error)?;
        let ttl = ttl.time_to_live_description.filter(|ttl| {
            matches!(ttl.time_to_live_status, Some(TimeToLiveStatus::Enabled | TimeToLiveStatus::Enabling))
        });
        let live = to_definition(&description, ttl.and_then(|ttl| ttl.attribute_name));

        let mut comparison = Comparison { entities: &self.entities, differences: Vec::new() };
        comparison.compare_keys(&expected, &live, &description);
        comparison.compare_indexes(&expected, &live, &description);
        comparison.compare_ttl(&expected, &live);
        comparison.compare_names(&live, &description);
        if comparison.differences.is_empty() {
            return Ok(expected.open_table(client, name));
        }
        Err(Error::SchemaMismatch(Box::new(SchemaMismatch {
            table: name.to_owned(),
            differences: comparison.differences,
        })))
    }
}

fn convert_sdk_error<E: Into<aws_sdk_dynamodb::Error>>(error: SdkError<E, HttpResponse>) -> Error {
    error.map_service_error(Into::into).into()
}

fn to_key(elements: &[KeySchemaElement]) -> KeyDefinition {
    let list_names = |key_type| {
        elements
            .iter()
            .filter(|element| element.key_type == key_type)
            .map(|element| element.attribute_name.clone())
            .collect()
    };
    KeyDefinition { partition: list_names(KeyType::Hash), sort: list_names(KeyType::Range) }
}

/// Returns the keys, indexes and TTL attribute of a live table. The attribute types stay in `description`.
fn to_definition(description: &TableDescription, ttl_attribute: Option<String>) -> TableDefinition {
    let mut indexes = BTreeMap::new();
    let mut add_index = |name: Option<&str>, key, projection: Option<&Projection>, is_local| {
        let partial = projection.filter(|projection| projection.projection_type != Some(ProjectionType::All));
        let non_key_attributes =
            partial.map(|projection| projection.non_key_attributes().iter().cloned().collect());
        indexes.insert(
            name.unwrap_or_default().to_owned(),
            IndexDefinition { key: to_key(key), is_local, non_key_attributes },
        );
    };
    for index in description.global_secondary_indexes() {
        add_index(index.index_name(), index.key_schema(), index.projection(), false);
    }
    for index in description.local_secondary_indexes() {
        add_index(index.index_name(), index.key_schema(), index.projection(), true);
    }
    TableDefinition {
        key: to_key(description.key_schema()),
        indexes,
        ttl_attribute,
        ..TableDefinition::default()
    }
}

struct Comparison<'a> {
    entities: &'a [NamedEntity],
    differences: Vec<String>,
}

impl Comparison<'_> {
    fn compare_keys(
        &mut self,
        expected: &TableDefinition,
        live: &TableDefinition,
        description: &TableDescription,
    ) {
        if live.key != expected.key {
            self.differences.push(format!("the table has {}, but the types have {}", live.key, expected.key));
        }
        for attribute in description.attribute_definitions() {
            let (name, live_type) = (&attribute.attribute_name, attribute.attribute_type.as_str());
            if let Some(tag) = expected.attribute_types.get(name).filter(|tag| tag.as_str() != live_type) {
                self.differences.push(format!(
                    "the key attribute {name:?} has the type {live_type}, but the types store {tag}"
                ));
            }
        }
    }

    fn compare_indexes(
        &mut self,
        expected: &TableDefinition,
        live: &TableDefinition,
        description: &TableDescription,
    ) {
        for (name, index) in &expected.indexes {
            let mut report =
                |difference: String| self.differences.push(format!("the index {name:?} {difference}"));
            let Some(live_index) = live.indexes.get(name) else {
                report("does not exist".into());
                continue;
            };
            if live_index.key != index.key {
                report(format!("has {}, but the types have {}", live_index.key, index.key));
            }
            if live_index.is_local != index.is_local {
                let [live_scope, scope] =
                    if index.is_local { ["global", "local"] } else { ["local", "global"] };
                report(format!("is {live_scope}, but the types declare it {scope}"));
            }
            match (&live_index.non_key_attributes, &index.non_key_attributes) {
                (None, _) => {}
                (Some(_), None) => report(format!(
                    "has the projection {}, but the types declare no `projection`",
                    live_index.get_projection_type()
                )),
                (Some(live_names), Some(names)) => {
                    names
                        .difference(live_names)
                        .for_each(|attribute| report(format!("does not project {attribute:?}")));
                }
            }
            let mut global_indexes = description.global_secondary_indexes().iter();
            let status = global_indexes
                .find(|index| index.index_name() == Some(name))
                .and_then(|index| index.index_status());
            if let Some(status @ (IndexStatus::Creating | IndexStatus::Deleting)) = status {
                report(format!("cannot be queried while its status is {status}"));
            }
        }
    }

    fn compare_ttl(&mut self, expected: &TableDefinition, live: &TableDefinition) {
        let is_stored = |name: &str| {
            let mut fields = self.entities.iter().flat_map(|named| named.entity.list_attribute_fields());
            fields.any(|field| field.names.get_stored_name() == name)
        };
        let difference = match (&live.ttl_attribute, &expected.ttl_attribute) {
            (None, Some(name)) => format!("TTL is not enabled, but the types expire items by {name:?}"),
            (Some(live_name), Some(name)) if live_name != name => {
                format!("the TTL attribute is {live_name:?}, but the types expire items by {name:?}")
            }
            (Some(name), None) if is_stored(name) => {
                format!("the TTL attribute is {name:?}, which the types store but do not expire items by")
            }
            _ => return,
        };
        self.differences.push(difference);
    }

    /// Reports each name in the table's configuration that refers to a field which is stored under another.
    fn compare_names(&mut self, live: &TableDefinition, description: &TableDescription) {
        self.check_names("the table's key", live.key.iter_names());
        for (name, index) in &live.indexes {
            self.check_names(&format!("the key of the index {name:?}"), index.key.iter_names());
            self.check_names(
                &format!("the projection of the index {name:?}"),
                index.non_key_attributes.iter().flatten(),
            );
        }
        self.check_names("the TTL setting", &live.ttl_attribute);
        for index in description.vector_indexes() {
            let vector = index.vector_attribute().map(|attribute| &attribute.attribute_name);
            let searched = index.search_schema().iter().map(|element| &element.attribute_name);
            let projected = index.projection().into_iter().flat_map(Projection::non_key_attributes);
            let owner = format!("the vector index {:?}", index.index_name().unwrap_or_default());
            self.check_names(&owner, vector.into_iter().chain(searched).chain(projected));
        }
    }

    /// `owner` describes the part of the table's configuration that lists `names`.
    fn check_names<'n>(&mut self, owner: &str, names: impl IntoIterator<Item = &'n String>) {
        let names: Vec<_> = names.into_iter().map(String::as_str).collect();
        for NamedEntity { name: entity_name, entity, .. } in self.entities {
            let fields = entity.list_attribute_fields();
            let is_written = |name: &str| fields.iter().any(|field| field.names.get_stored_name() == name);
            for field in fields.iter().filter(|field| !names.contains(&field.names.get_stored_name())) {
                let refers_to_field =
                    |name: &&&str| field.names.accepted.contains(name) || field.names.ident == **name;
                if let Some(name) = names.iter().filter(refers_to_field).find(|name| !is_written(name)) {
                    self.differences.push(format!(
                        "{owner} names {name:?}, but `{entity_name}` stores its field `{}` as {:?}",
                        field.names.ident,
                        field.names.get_stored_name()
                    ));
                }
            }
        }
    }
}
