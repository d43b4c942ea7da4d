//! Serializes a schema as the input of `CreateTable`.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::TableSchema;
use super::definition::{KeyDefinition, TableDefinition};

/// Fails with the error of [`TableSchema::validate`] if the entities cannot share a table.
impl Serialize for TableSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut input = self.resolve().map_err(serde::ser::Error::custom)?.to_create_input();
        if let Some(name) = &self.name {
            input["TableName"] = json!(name);
        }
        input.serialize(serializer)
    }
}

impl TableDefinition {
    /// Returns the input of `CreateTable`, without the table's name.
    pub fn to_create_input(&self) -> Value {
        let attributes = self.attribute_types.iter();
        let mut input = json!({
            "AttributeDefinitions":
                Value::from_iter(attributes.map(|(name, tag)| json!({ "AttributeName": name, "AttributeType": tag.as_str() }))),
            "KeySchema": to_key_schema(&self.key),
            "BillingMode": "PAY_PER_REQUEST",
        });
        for (member_name, is_local) in [("GlobalSecondaryIndexes", false), ("LocalSecondaryIndexes", true)] {
            let mut indexes = Vec::new();
            for (name, index) in self.indexes.iter().filter(|(_, index)| index.is_local == is_local) {
                let mut projection = json!({ "ProjectionType": index.get_projection_type() });
                if let Some(names) = index.non_key_attributes.as_ref().filter(|names| !names.is_empty()) {
                    projection["NonKeyAttributes"] = json!(names);
                }
                indexes.push(json!({ "IndexName": name, "KeySchema": to_key_schema(&index.key), "Projection": projection }));
            }
            // DynamoDB rejects an empty list.
            if !indexes.is_empty() {
                input[member_name] = indexes.into();
            }
        }
        input
    }
}

fn to_key_schema(key: &KeyDefinition) -> Value {
    key.iter_elements()
        .map(|(name, key_type)| json!({ "AttributeName": name, "KeyType": key_type }))
        .collect()
}
