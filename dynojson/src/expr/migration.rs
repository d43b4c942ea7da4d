//! Rewrites the legacy names and forms of a stored item in memory.

use super::projection::collect_names;
use crate::encoding::compression::{Compression, NestingGuard};
use crate::error::{Error, Result};
use crate::schema::entity::Entity;
use crate::schema::representation::TypePosition;
use crate::schema::{Body, Field, Role, SetRole, Shape, Tagging, Variant};
use crate::value::Value;
use crate::value::item::Item;

/// Migrates one map, and records what it finds at the map's top level.
#[derive(Default)]
pub struct Migration {
    /// Every name of each attribute that was stored under an alias.
    pub renamed: Vec<&'static [&'static str]>,
    /// The enum tags that selected the fields.
    pub tags: Vec<&'static str>,
    /// Every name of each attribute that was absent and has been added.
    pub added: Vec<&'static [&'static str]>,
}

impl Migration {
    fn migrate_map(&mut self, shape: Shape, map: &mut Item) -> Result<()> {
        match shape {
            Shape::Option(inner) | Shape::Parameter(inner) => self.migrate_map(*inner, map),
            Shape::Map(keys, values) => {
                for variant in keys.get_variants() {
                    self.move_to_stored_name(variant.names.accepted, map);
                }
                map.iter_mut().try_for_each(|(name, value)| {
                    migrate_value(*values, value).map_err(|error| error.within(name))
                })
            }
            Shape::Derived(derived) => self.migrate_body(derived.resolve_body(), map),
            _ => Ok(()),
        }
    }

    pub fn migrate_body(&mut self, body: Body, map: &mut Item) -> Result<()> {
        match body {
            Body::Newtype(field) => self.migrate_map(field.shape, map),
            Body::Record(fields) => fields.iter().try_for_each(|field| self.migrate_field(field, map)),
            Body::Enum(variants) => {
                variants.iter().try_for_each(|variant| self.migrate_variant(variant, map))
            }
            Body::Unit | Body::Tuple(_) | Body::Omitted => Ok(()),
        }
    }

    fn migrate_field(&mut self, field: &'static Field, map: &mut Item) -> Result<()> {
        match field.role {
            Role::Attribute if let Some(value) = self.move_to_stored_name(field.names.accepted, map) => {
                let name = field.names.get_stored_name();
                let is_omitted =
                    migrate_content(field, value).map_err(|error| error.within(name))? == Outcome::Omitted;
                if is_omitted || is_omitted_default(field, value)? {
                    map.remove(name);
                }
                Ok(())
            }
            // Another release has omitted the default, which this one writes.
            Role::Attribute
                if let Some(default) = field.forms.omitted_default.filter(|default| !default.is_omitted) =>
            {
                if let Some(mut value) = (default.encode)(field)? {
                    if let Some(compression) = field.get_compression() {
                        value = compression.compress(value)?;
                    }
                    map.insert(field.names.get_stored_name(), value);
                    self.added.push(field.names.accepted);
                }
                Ok(())
            }
            // Adding a default to a flattened `None` would make it an incomplete `Some`.
            Role::Flatten if field.shape.is_option() && is_absent_group(field.shape, map) => Ok(()),
            // A flattened map contains only the names that no field claims, and they are not known here.
            Role::Flatten if !matches!(field.shape, Shape::Map(..)) => self.migrate_map(field.shape, map),
            _ => Ok(()),
        }
    }

    fn migrate_variant(&mut self, variant: &Variant, map: &mut Item) -> Result<()> {
        let content = match variant.tagging {
            Tagging::External => self.move_to_stored_name(variant.names.accepted, map),
            Tagging::Internal(tag) if self.migrate_tag(variant, tag, map) => {
                return self.migrate_body(variant.body, map);
            }
            Tagging::Adjacent(tag, content) if self.migrate_tag(variant, tag, map) => map.get_mut(content),
            // Only a read can determine which untagged variant a value is.
            _ => None,
        };
        content.map_or(Ok(()), |content| migrate_body_value(variant.body, content))
    }

    /// Returns whether `tag` names `variant`, and if so replaces an alias with the stored name.
    fn migrate_tag(&mut self, variant: &Variant, tag: &'static str, map: &mut Item) -> bool {
        let Some(value) = map.get_mut(tag) else { return false };
        let is_inner_tag =
            |name: &str| Entity::from_variant(variant).list_tag_values().any(|accepted| accepted == name);
        let is_match = rename_variant(variant, value) || value.as_str().is_some_and(is_inner_tag);
        if is_match {
            self.tags.push(tag);
        }
        is_match
    }

    /// Moves the value that a read uses to the first of `names`, and removes the other names.
    fn move_to_stored_name<'a>(
        &mut self,
        names: &'static [&'static str],
        map: &'a mut Item,
    ) -> Option<&'a mut Value> {
        let (&stored, aliases) = names.split_first()?;
        let alias_values: Vec<_> = aliases.iter().filter_map(|name| map.remove(name)).collect();
        if let Some(preferred) = alias_values.into_iter().next() {
            self.renamed.push(names);
            if !map.contains_key(stored) {
                map.insert(stored, preferred);
            }
        }
        map.get_mut(stored)
    }
}

#[derive(PartialEq)]
enum Outcome {
    Stored,
    /// The current form omits the attribute, as for an empty set.
    Omitted,
}

/// Whether `map` has no attribute of the flattened type `shape`.
fn is_absent_group(shape: Shape, map: &Item) -> bool {
    let mut names = Vec::new();
    collect_names(shape, &mut names).is_some() && !names.iter().any(|name| map.contains_key(name))
}

/// Whether `field` has `skip_default`, and its `stored` value is the default.
fn is_omitted_default(field: &'static Field, stored: &Value) -> Result<bool> {
    let Some(default) = field.forms.omitted_default.filter(|default| default.is_omitted) else {
        return Ok(false);
    };
    let default = (default.encode)(field)?;
    Ok(match field.get_compression() {
        Some(compression) => default == Some(compression.expand(stored.clone())?),
        None => default.as_ref() == Some(stored),
    })
}

/// Migrates the value inside `stored`, and compresses it as a write would.
fn migrate_compressed(
    field: &'static Field,
    compression: &Compression,
    stored: &mut Value,
) -> Result<Outcome> {
    let original = compression.expand(stored.clone())?;
    let mut migrated = original.clone();
    if let Some(recode) = field.forms.recode.filter(|_| is_legacy_form(field, &original)) {
        let Some(current) = recode(stored.clone(), field)? else { return Ok(Outcome::Omitted) };
        migrated = compression.expand(current)?;
    }
    let nesting = (compression.is_written || original != *stored).then(NestingGuard::enter);
    migrate_value(field.shape, &mut migrated)?;
    drop(nesting);
    // Compressing an equal value again could produce other bytes, and the backfill would never finish.
    if migrated != original || !compression.is_current_frame(stored) {
        *stored = compression.compress(migrated)?;
    }
    Ok(Outcome::Stored)
}

/// Migrates the stored `value` of `field`.
fn migrate_content(field: &'static Field, value: &mut Value) -> Result<Outcome> {
    if let Some(compression) = field.get_compression() {
        return migrate_compressed(field, compression, value);
    }
    if let Some(recode) = field.forms.recode.filter(|_| is_legacy_form(field, value)) {
        let Some(current) = recode(value.clone(), field)? else { return Ok(Outcome::Omitted) };
        *value = current;
    }
    migrate_value(field.shape, value).map(|()| Outcome::Stored)
}

fn is_legacy_form(field: &'static Field, value: &Value) -> bool {
    let forms = field.forms;
    let is_set = matches!(value, Value::Ss(_) | Value::Ns(_) | Value::Bs(_));
    match value {
        Value::Null => forms.accepts_set,
        Value::L(_) if matches!(field.constraints.set, SetRole::Collection) => true,
        _ if is_set && forms.accepts_set => true,
        _ => match TypePosition::from_field(field, "")
            .strip_wrappers()
            .constraints
            .encoding
            .filter(|_| field.constraints.encoding.is_some())
        {
            // Serde writes some times as a map or a list of numbers.
            Some((encoding, 0)) => !encoding.matches(value) || matches!(value, Value::L(_) | Value::M(_)),
            Some((encoding, _)) => !encoding.matches(value) || has_nested_container(value),
            None => forms.accepted.iter().any(|encoding| encoding.matches(value)),
        },
    }
}

fn has_nested_container(value: &Value) -> bool {
    let is_container = |value: &Value| matches!(value, Value::L(_) | Value::M(_));
    match value {
        Value::L(list) => list.iter().any(is_container),
        Value::M(map) => map.values().any(is_container),
        _ => false,
    }
}

fn migrate_value(shape: Shape, value: &mut Value) -> Result<()> {
    match (shape, value) {
        (Shape::Option(inner) | Shape::Parameter(inner), value) => migrate_value(*inner, value),
        (Shape::Derived(derived), value) => migrate_body_value(derived.resolve_body(), value),
        (Shape::List(element) | Shape::Array(element, _), Value::L(list)) => {
            migrate_elements(list, |_, value| migrate_value(*element, value))
        }
        (Shape::List(element), Value::Ss(set)) => {
            let mut members = indexmap::IndexSet::<String>::new();
            for mut member in set.drain(..).map(Value::S) {
                migrate_value(*element, &mut member)?;
                members.extend(member.as_str().map(str::to_owned));
            }
            set.extend(members);
            Ok(())
        }
        (Shape::Tuple(shapes), Value::L(list)) => migrate_elements(list, |index, value| {
            shapes.get(index).map_or(Ok(()), |shape| migrate_value(*shape, value))
        }),
        (shape, Value::M(map)) => Migration::default().migrate_map(shape, map),
        _ => Ok(()),
    }
}

fn migrate_elements(list: &mut [Value], migrate: impl Fn(usize, &mut Value) -> Result<()>) -> Result<()> {
    list.iter_mut().enumerate().try_for_each(|(index, value)| {
        migrate(index, value).map_err(|error: Error| error.within_index(index))
    })
}

fn migrate_body_value(body: Body, value: &mut Value) -> Result<()> {
    match (body, value) {
        (Body::Newtype(field), value) => migrate_content(field, value).map(drop),
        (Body::Tuple(fields), Value::L(list)) => migrate_elements(list, |index, value| {
            fields.get(index).map_or(Ok(()), |field| migrate_content(field, value).map(drop))
        }),
        (body, Value::M(map)) => Migration::default().migrate_body(body, map),
        (Body::Enum(variants), value) => {
            let mut external = variants.iter().filter(|variant| matches!(variant.tagging, Tagging::External));
            external.any(|variant| rename_variant(variant, value));
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Returns whether `value` is a name of `variant`, and if so replaces it with the stored name.
fn rename_variant(variant: &Variant, value: &mut Value) -> bool {
    let is_match = value.as_str().is_some_and(|name| variant.names.accepted.contains(&name));
    if is_match {
        *value = variant.names.get_stored_name().into();
    }
    is_match
}
