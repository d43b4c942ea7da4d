//! Computes the update that turns one value of a type into another.

use std::marker::PhantomData;

use serde::Serialize;
use smallvec::SmallVec;

use super::operand::{Expression, Source};
use super::path::FieldPath;
use super::plan_keys::create_key_change_error;
use super::projection::collect_names;
use super::update::{Change, Changes, Update};
use crate::Dyno;
use crate::dyno::get_schema;
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::{Entity, Schema};
use crate::schema::keys::{KeyAttribute, KeyPart};
use crate::schema::representation::TypePosition;
use crate::schema::{Absence, Body, Field, Role};
use crate::ser::to_item;
use crate::value::Value;
use crate::value::item::Item;

impl<R: Dyno + Serialize> Update<R> {
    /// Returns the update that changes only the fields in which `new` differs from `old`.
    ///
    /// It descends into nested structs, and replaces any other value as a whole. Attributes that the type
    /// does not name are left as they are. The update is conditional on the version of `old`, if the type has
    /// one, and on each unchanged field that it needs to rewrite an index key.
    ///
    /// ```
    /// use dynojson::Dyno;
    /// use dynojson::expr::{Expressions, Keyed, Update};
    ///
    /// #[derive(Dyno, Clone)]
    /// struct Note {
    ///     #[dyno(partition_key)]
    ///     id: u32,
    ///     title: String,
    ///     body: String,
    /// }
    ///
    /// let old = Note { id: 1, title: "Draft".into(), body: "Text".into() };
    /// let new = Note { title: "Final".into(), ..old.clone() };
    /// let expressions = Expressions::builder().update(&old.to_key()?, Update::from_diff(&old, &new)).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = :dj0");
    /// assert_eq!(expressions.names["#dj0"], "title");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `new` cannot be written, or if the two values have different primary keys,
    /// versions or enum variants.
    pub fn from_diff(old: &R, new: &R) -> Self {
        Update(
            to_item(new).and_then(|new| compute_changes(get_schema::<R>(), &to_item(old)?, &new)),
            PhantomData,
        )
    }
}

fn compute_changes(schema: Schema, old: &Item, new: &Item) -> Result<Changes> {
    let entity =
        schema.list_entities(old).find(|entity| entity.check_item(old).is_ok()).unwrap_or(Entity::ANY);
    entity.check_item(new).map_err(|_| {
        Error::new(
            ErrorKind::Expression,
            "`old` and `new` are different variants; replace the item with a put",
        )
    })?;
    // A `key_only` field has no attribute of its own to compare.
    let mut computed_keys = entity.keys.iter_primary_attributes().filter(|key| key.has_key_only_part());
    if let Some(key) = computed_keys.find(|key| old.get(key.name) != new.get(key.name)) {
        return Err(create_key_change_error(key.name));
    }
    let mut keys = Vec::new();
    entity.record.visit_flattened(&mut |schema| keys.extend(schema.keys.attributes));
    let mut differ = Differ { root: entity.record, keys, changes: Changes::default() };
    differ.compare_maps(&FieldPath::default(), entity.record, old, new)?;
    differ.add_unchanged_parts(old)?;
    if let Some(version) = entity.find_version() {
        differ.changes.expected_version = read_part(&version.part, old)?;
    }
    Ok(differ.changes)
}

/// Returns the stored form of the value of `part` in `item`, even if a write omits it as its default.
fn read_part(part: &KeyPart, item: &Item) -> Result<Option<Value>> {
    match item.get(part.name) {
        Some(value) => Ok(Some(value.clone())),
        None => part.recode(None),
    }
}

/// The stored names that the fields of one struct use.
type KnownNames = SmallVec<&'static str, 16>;

struct Differ {
    root: Schema,
    keys: Vec<&'static KeyAttribute>,
    changes: Changes,
}

impl Differ {
    /// Adds the changes from `old` to `new`, which are the stored maps of the struct `schema` at `parent`.
    fn compare_maps(&mut self, parent: &FieldPath, schema: Schema, old: &Item, new: &Item) -> Result<()> {
        let mut known_names = KnownNames::new();
        self.compare_fields(&parent.clone().enter(schema), schema, (old, new), &mut known_names)?;
        // The attributes of a `rest` field or a flattened map.
        for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(name))) {
            if !known_names.contains(&name.as_str()) && old.get(name) != new.get(name) {
                self.assign_by_name(parent, name, new);
            }
        }
        Ok(())
    }

    fn compare_fields(
        &mut self,
        parent: &FieldPath,
        schema: Schema,
        (old, new): (&Item, &Item),
        known_names: &mut KnownNames,
    ) -> Result<()> {
        for field in schema.get_fields() {
            let name = field.names.get_stored_name();
            let inner = Schema::from_inner_shape(field.shape);
            let mut group_names = Vec::new();
            match field.role {
                Role::Attribute if old.get(name) != new.get(name) => {
                    self.compare_attribute(parent, field, old, new)?
                }
                Role::Flatten if !field.shape.is_option() && matches!(inner.body, Body::Record(_)) => {
                    self.compare_fields(&parent.clone().enter(inner), inner, (old, new), known_names)?;
                }
                // A flattened option or enum is valid only as a whole, so all its attributes are replaced.
                Role::Flatten if collect_names(field.shape, &mut group_names).is_some() => {
                    group_names.retain(|name| {
                        let is_new = !known_names.contains(name);
                        known_names.extend(is_new.then_some(*name));
                        is_new
                    });
                    if group_names.iter().any(|name| old.get(name) != new.get(name)) {
                        group_names.iter().for_each(|name| self.assign_by_name(parent, name, new));
                    }
                }
                _ => {}
            }
            known_names.push(name);
        }
        Ok(())
    }

    /// Adds the change to `field`, which differs between the maps `old` and `new`.
    fn compare_attribute(
        &mut self,
        parent: &FieldPath,
        field: &'static Field,
        old: &Item,
        new: &Item,
    ) -> Result<()> {
        let name = field.names.get_stored_name();
        let mut parts = self.keys.iter().flat_map(|key| key.parts);
        if let Some(part) = parts.find(|part| parent.len() == 0 && part.name == name) {
            let value = match read_part(part, new)? {
                Some(value) if !new.contains_key(name) => Expression::Skipped(value),
                value => to_expression(value),
            };
            self.changes.list.push((FieldPath::from_part(self.root, part), Change::Set(value)));
            return Ok(());
        }
        let path = parent.to_field(TypePosition::from_field(field, (field.get_type_name)()), None);
        let inner = Schema::from_inner_shape(field.shape);
        if let Some(compression) = field.get_compression() {
            // Equal values can have different frames, because the order of a map or a set can differ.
            let expand =
                |item: &Item| item.get(name).map(|value| compression.expand(value.clone())).transpose();
            if expand(old)? != expand(new)? {
                self.changes.list.push((path, Change::Set(to_expression(new.get(name).cloned()))));
            }
            return Ok(());
        }
        match (old.get(name), new.get(name), inner.body) {
            // A struct that has a default may be absent from the stored item.
            (Some(Value::M(old)), Some(Value::M(new)), Body::Record(_))
                if field.absence != Absence::Default =>
            {
                self.compare_maps(&path, inner, old, new)?;
            }
            (_, value, _) => self.changes.list.push((path, Change::Set(to_expression(value.cloned())))),
        }
        Ok(())
    }

    /// Sets the attribute `name` of the map at `parent` to its value in `new`, or removes it.
    fn assign_by_name(&mut self, parent: &FieldPath, name: &str, new: &Item) {
        let path = parent.to_element(Ok(Step::Name(name.to_owned())), "");
        self.changes.list.push((path, Change::Set(to_expression(new.get(name).cloned()))));
    }

    /// Supplies the value in `old` of each other part of the index keys that the changes affect.
    fn add_unchanged_parts(&mut self, old: &Item) -> Result<()> {
        let is_affected =
            |key: &KeyAttribute| key.parts.iter().any(|part| self.changes.modifies_attribute(part.name));
        // A key of one part has no other part.
        if !self.keys.iter().any(|key| key.parts.len() > 1 && is_affected(key)) {
            return Ok(());
        }
        let is_in_primary_key = |part: &KeyPart| {
            let primary_keys = self.keys.iter().filter(|key| key.is_primary && key.is_invertible());
            primary_keys.flat_map(|key| key.parts).any(|primary| primary.name == part.name)
        };
        let mut parts: Vec<_> = (self.keys.iter().filter(|key| is_affected(key)).flat_map(|key| key.parts))
            .filter(|part| !self.changes.modifies_attribute(part.name) && !is_in_primary_key(part))
            .collect();
        parts.sort_by_key(|part| part.name);
        parts.dedup_by_key(|part| part.name);
        for part in parts {
            self.changes
                .list
                .push((FieldPath::from_part(self.root, part), Change::Given(read_part(part, old)?)));
        }
        Ok(())
    }
}

fn to_expression(value: Option<Value>) -> Expression {
    value.map_or(Expression::Absent, |value| Expression::One(Source::Value(value)))
}
