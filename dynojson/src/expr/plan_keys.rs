//! The part of an update's plan that identifies the item and keeps its keys correct.

use smallvec::SmallVec;

use super::guard::Refusal;
use super::keys::KeyData;
use super::operand::{Expression, Source};
use super::path::{FieldPath, create_path};
use super::plan::Plan;
use super::predicate::Predicate;
use super::update::{Change, Changes};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::Entity;
use crate::schema::keys::{KeyAttribute, KeyCase, Keys};
use crate::value::Value;

pub(super) fn create_key_change_error(name: &str) -> Error {
    let message = "an update cannot change the primary key or a field that it is made from; \
                   put a new item and delete this one, in one transaction";
    Error::new(ErrorKind::Key, message).within(name)
}

impl Plan {
    /// Adds the guards on the item's identity, the attributes of an upsert, and the changed index keys.
    pub(super) fn add_keys(&mut self, key: &KeyData, entity: &Entity, changes: &Changes) -> Result<()> {
        let check_unchanged = |name: &str| {
            if changes.modifies_attribute(name) { Err(create_key_change_error(name)) } else { Ok(()) }
        };
        key.attributes.keys().try_for_each(|name| check_unchanged(name))?;

        let mut attributes = SmallVec::<&KeyAttribute, 8>::new();
        let mut add_attributes = |keys: &'static Keys| {
            for attribute in keys.attributes {
                if attributes.iter().all(|known| known.name != attribute.name) {
                    attributes.push(attribute);
                }
            }
        };
        entity.record.visit_flattened(&mut |schema| add_attributes(schema.keys));
        for (path, _) in &changes.list {
            path.get_keys().iter().copied().for_each(&mut add_attributes);
        }
        attributes.sort_unstable_by_key(|attribute| attribute.name);
        for attribute in attributes.iter().filter(|attribute| attribute.is_primary) {
            attribute.parts.iter().try_for_each(|part| check_unchanged(part.name))?;
        }
        if changes.is_upsert {
            self.add_upsert_attributes(key, entity, changes)?;
        } else if let Some(partition_key) = key.attributes.keys().next() {
            self.guards.require(Refusal::NotFound, Predicate::Exists(create_path(partition_key)));
        }
        self.guards.require_entity(entity, &key.attributes)?;
        if let (Some(expected), Some(partition_key)) =
            (&changes.expected_version, key.attributes.keys().next())
        {
            self.guards.require_version(entity, partition_key, expected.clone())?;
        }
        for attribute in attributes.into_iter().filter(|attribute| !attribute.is_primary) {
            self.update_index_key(attribute, key, changes)?;
        }
        Ok(())
    }

    /// Writes the tag and the fields of the key, and checks that the update sets every other required field.
    fn add_upsert_attributes(&mut self, key: &KeyData, entity: &Entity, changes: &Changes) -> Result<()> {
        let parts = entity.keys.iter_primary_attributes().flat_map(|attribute| attribute.parts);
        let omitted_parts =
            parts.filter(|part| part.get_key_only().is_some_and(|key_only| key_only.is_omitted));
        let omitted_names: Vec<_> = omitted_parts.map(|part| part.name).collect();
        let is_in_key = |name: &&str| {
            key.attributes.contains_key(name) || omitted_names.iter().any(|omitted| omitted == name)
        };
        for name in entity.keys.iter_primary_part_names().filter(|name| !is_in_key(name)) {
            self.assign(create_path(name), key.get_part(name)?);
        }
        if let Some(tag) = entity.tag {
            self.assign(create_path(tag.name), Some(tag.values[0].into()));
        }
        let is_written = |name: &&str| {
            let path = create_path(name);
            is_in_key(name)
                || changes.writes_attribute(&path)
                || self.clauses.iter().any(|(assigned, _)| *assigned == path)
        };
        let mut missing = entity.record.list_required_attributes();
        missing.retain(|names| !names.iter().any(is_written));
        let Some(first) = missing.first() else { return Ok(()) };
        let names: Vec<_> = missing.iter().map(|names| format!("`{}`", names[0])).collect();
        let message = format_args!(
            "an upsert would create an item without {}, which a read requires; add `set` or `set_if_not_exists` \
             for each, or use a put",
            names.join(", ")
        );
        Err(Error::new(ErrorKind::Missing, message).within(first[0]))
    }

    /// Rewrites or removes an index key whose parts change.
    fn update_index_key(&mut self, attribute: &KeyAttribute, key: &KeyData, changes: &Changes) -> Result<()> {
        let is_changed = attribute.parts.iter().any(|part| changes.modifies_attribute(part.name));
        if !is_changed && !changes.is_upsert {
            return Ok(());
        }
        if attribute.is_field() {
            // DynamoDB maintains the index of a field, so only a value that is stored needs a check.
            return match changes.find_new_value(attribute.name) {
                Some(value) if changes.writes_attribute(&create_path(attribute.name)) => {
                    attribute.check_field_value(value).map(drop)
                }
                _ => Ok(()),
            };
        }
        let find_value = |name| changes.find_new_value(name).or_else(|| key.get_part(name).ok());
        let values: Vec<_> = attribute.parts.iter().map(|part| find_value(part.name)).collect();
        let unknown_parts: Vec<_> = attribute
            .parts
            .iter()
            .zip(&values)
            .filter(|(_, value)| value.is_none())
            .map(|(part, _)| part)
            .collect();
        // A new item lacks an optional part that the update does not set, and so lacks the key.
        let is_sparse = unknown_parts
            .iter()
            .any(|part| part.recode(None).is_ok_and(|value| attribute.is_absent_with(value.as_ref())));
        if !is_changed && is_sparse {
            return Ok(());
        }
        let known_values: Option<Vec<_>> = values.iter().cloned().collect();
        let value = match known_values {
            Some(values) => attribute.build_value(values)?,
            None if values.iter().flatten().any(|value| attribute.is_absent_with(value.as_ref())) => None,
            None => {
                let names: Vec<_> = unknown_parts.iter().map(|part| format!("`{}`", part.name)).collect();
                let message = format!(
                    "this index key would go stale, as the update lacks the value of {}; \
                     use `set` with a value, or `given`",
                    names.join(" and ")
                );
                return Err(Error::new(ErrorKind::Key, message).within(attribute.name));
            }
        };
        self.assign(create_path(attribute.name), value);
        if !changes.is_upsert {
            self.require_exact_case(attribute, key, changes)?;
        }
        Ok(())
    }

    /// Requires that each part which `attribute` takes from a case-insensitive primary key is stored in the
    /// letter case that the key was built with.
    fn require_exact_case(
        &mut self,
        attribute: &KeyAttribute,
        key: &KeyData,
        changes: &Changes,
    ) -> Result<()> {
        let converts_case = |primary: &&KeyAttribute| {
            ![KeyCase::Unchanged, attribute.get_case()].contains(&primary.get_case())
        };
        for part in
            key.entity.keys.iter_primary_attributes().filter(converts_case).flat_map(|primary| primary.parts)
        {
            if attribute.parts.iter().any(|own| own.name == part.name)
                && changes.find_new_value(part.name).is_none()
            {
                let path = FieldPath::from_part(key.entity.record, part);
                self.conditions.push(path.build_is_in_predicate(vec![key.get_part(part.name)?])?);
            }
        }
        Ok(())
    }
}

impl Changes {
    /// Returns the entity of the item at `key`. A key from `Key::new` has none, and the changed fields supply it.
    pub(super) fn find_entity(&self, key: &KeyData) -> Entity {
        match self.list.iter().find_map(|(path, _)| path.get_root()) {
            Some(root) if !key.entity.is_known() => Entity::from_record(root),
            _ => key.entity,
        }
    }

    /// Returns the stored value of the top-level field `name` after the update, if the update determines it.
    fn find_new_value(&self, name: &str) -> Option<Option<Value>> {
        let is_modified = self.modifies_attribute(name);
        let mut changes = self.list.iter().filter(|(path, _)| path.starts_at(name) && path.len() == 1);
        changes.find_map(|(_, change)| match change {
            Change::Set(Expression::Absent) => Some(None),
            Change::Set(Expression::One(Source::Value(value)) | Expression::Skipped(value)) => {
                Some(Some(value.clone()))
            }
            Change::Given(value) if !is_modified => Some(value.clone()),
            _ => None,
        })
    }
}
