//! The conditional update that migrates one stored item.

use super::migration::Migration;
use super::path::create_path;
use super::plan::{Assigned, Clause, Plan};
use super::predicate::{Comparator, Predicate};
use crate::Dyno;
use crate::dyno::get_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::{Entity, Schema};
use crate::schema::keys::KeyAttribute;
use crate::schema::{Body, Role};
use crate::value::item::Item;

/// Keeps the longest condition within DynamoDB's limit on an expression.
const MAX_TESTS: usize = 100;

/// The conditional update that rewrites one stored item's legacy names and forms, and its index keys.
///
/// It is safe under concurrent writes. DynamoDB itself moves a renamed top-level attribute, with the value
/// that it has by then. Any other attribute is replaced on condition that it is unchanged. If the
/// condition fails, compute the backfill of the item as it is now.
///
/// ```
/// use dynojson::expr::{Backfill, Expressions};
/// use dynojson::{Dyno, Item};
///
/// #[derive(Dyno)]
/// struct Page {
///     #[dyno(rename = "v")]
///     views: u64,
/// }
///
/// let backfill = Backfill::of::<Page>(&Item::from([("views", 7)])).unwrap();
/// let expressions = Expressions::builder().backfill(backfill).build()?;
/// assert_eq!(expressions.update.unwrap(), "SET #dj0 = #dj1 REMOVE #dj1");
/// assert_eq!(expressions.condition.unwrap(), "attribute_not_exists(#dj0) AND attribute_exists(#dj1)");
///
/// assert!(Backfill::of::<Page>(&Item::from([("v", 7)])).is_none());
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Backfill(pub(super) Result<Steps>);

#[derive(Clone, Debug)]
pub enum Steps {
    Update(Plan),
    /// The primary key changes, so a transaction puts `item` and deletes the old one if `is_unchanged`.
    #[cfg_attr(not(feature = "aws-sdk"), expect(dead_code))]
    Move {
        item: Item,
        is_unchanged: Predicate,
    },
}

impl Backfill {
    /// The backfill of the whole stored `item`, or `None` if it needs none or is another entity than `T`.
    ///
    /// An item with dozens of legacy attributes needs several backfills, so repeat this on the result
    /// until it is `None`. A value that cannot be converted, or a primary key that changes, is an error in
    /// [`ExpressionsBuilder::build`](super::ExpressionsBuilder::build). `Table::backfill` moves such a key.
    pub fn of<T: Dyno>(item: &Item) -> Option<Backfill> {
        plan_steps(get_schema::<T>(), item).transpose().map(Backfill)
    }

    pub(super) fn into_plan(self) -> Result<Plan> {
        match self.0? {
            Steps::Update(plan) => Ok(plan),
            Steps::Move { .. } => {
                let message = "the item's fields produce another primary key, which an update cannot change; move it with `Table::backfill`";
                Err(Error::new(ErrorKind::Key, message))
            }
        }
    }
}

fn plan_steps(schema: Schema, item: &Item) -> Result<Option<Steps>> {
    if item.is_empty() {
        return Ok(None);
    }
    let Some(entity) = schema.list_entities(item).find(|entity| entity.check_item(item).is_ok()) else {
        return Ok(None);
    };
    let mut migration = Migration::default();
    let mut migrated = item.clone();
    migration.migrate_body(schema.body, &mut migrated)?;
    if let Some(tag) = entity.tag.filter(|_| migration.tags.is_empty())
        && let Some(value) = migrated.get_mut(tag.name)
    {
        *value = tag.values[0].into();
    }

    // The keys of an enum's variant are known only from its tag.
    let is_identified = !matches!(schema.body, Body::Enum(_)) || !migration.tags.is_empty();
    let mut computed_keys = Vec::new();
    if is_identified {
        entity.record.visit_flattened(&mut |schema| {
            computed_keys.extend(schema.keys.attributes.iter().filter(|key| !key.is_field()))
        });
    }
    let mut changed_keys = Vec::new();
    for key in computed_keys {
        migrate_key_only_parts(key, item, &mut migrated, &mut migration);
        // A key whose parts are absent or invalid stays as it is.
        if let Ok(value) = key.compute_from_item(item)
            && value.as_ref() != item.get(key.name)
            && (!key.is_primary || item.contains_key(key.name))
        {
            match value {
                Some(value) => migrated.insert(key.name, value),
                None => migrated.remove(key.name),
            };
            changed_keys.push(key);
        }
    }
    if migrated == *item {
        return Ok(None);
    }
    if entity.keys.iter_primary_attributes().any(|key| migrated.get(key.name) != item.get(key.name)) {
        return Ok(Some(Steps::Move {
            item: migrated,
            is_unchanged: build_item_unchanged_predicate(&entity, item),
        }));
    }
    let tags: Vec<_> = migration.tags.iter().copied().chain(entity.tag.map(|tag| tag.name)).collect();
    let mut plan = Plan::default();
    // Another entity could replace the item, and use its names for other fields.
    tags.into_iter().for_each(|name| plan.add_condition(build_unchanged_predicate(item, name)));
    if !changed_keys.is_empty() {
        plan.conditions.extend(
            entity.keys.iter_primary_attributes().take(1).map(|key| Predicate::Exists(create_path(key.name))),
        );
    }
    if !migration.added.is_empty() {
        // A `SET` of an absent attribute would otherwise recreate a deleted item.
        let key =
            entity.keys.iter_primary_attributes().map(|key| key.name).find(|name| item.contains_key(name));
        if let Some(name) = key.or(item.keys().next().map(String::as_str)) {
            plan.add_condition(Predicate::Exists(create_path(name)));
        }
        for alias in migration.added.iter().flat_map(|names| &names[1..]) {
            plan.add_condition(build_unchanged_predicate(item, alias));
        }
    }
    add_key_conditions(&mut plan, &changed_keys, item);
    add_clauses(&mut plan, &migration, item, &migrated);
    Ok(Some(Steps::Update(plan)))
}

/// Removes the attribute of each `key_only` part of `key` from `migrated`, or adds it for `accept(key_only)`.
fn migrate_key_only_parts(key: &KeyAttribute, item: &Item, migrated: &mut Item, migration: &mut Migration) {
    for part in key.parts {
        let Some(key_only) = part.get_key_only().filter(|key_only| (key_only.get_key)().name == key.name)
        else {
            continue;
        };
        // The attribute is the only copy of the value unless the key can be computed from it.
        if !item.contains_key(key.name) || key.compute_from_item(item).is_err() {
            return;
        }
        if key_only.is_omitted {
            migrated.remove(part.name);
        } else if !migrated.contains_key(part.name)
            && let Ok(Some(value)) = key_only.read_stored(item)
        {
            migrated.insert(part.name, value);
            migration.added.push((part.get_field)().names.accepted);
        }
    }
}

fn build_unchanged_predicate(item: &Item, name: &str) -> Predicate {
    match item.get(name) {
        Some(value) => Predicate::compare(create_path(name), Comparator::Eq, value.clone()),
        None => !Predicate::Exists(create_path(name)),
    }
}

/// Tests that each attribute of `item` is unchanged, and that no field of `entity` has been added.
fn build_item_unchanged_predicate(entity: &Entity, item: &Item) -> Predicate {
    let mut names: Vec<_> = item.keys().map(String::as_str).collect();
    entity.record.visit_flattened(&mut |schema| {
        let fields = schema.get_fields().iter().filter(|field| matches!(field.role, Role::Attribute));
        names.extend(fields.flat_map(|field| field.names.accepted).filter(|name| !item.contains_key(name)));
    });
    Predicate::all(names.into_iter().map(|name| build_unchanged_predicate(item, name)))
}

/// Requires that the parts of each rewritten index key are unchanged.
fn add_key_conditions(plan: &mut Plan, keys: &[&KeyAttribute], item: &Item) {
    for name in keys.iter().flat_map(|key| key.parts).flat_map(|part| (part.get_field)().names.accepted) {
        plan.add_condition(build_unchanged_predicate(item, name));
    }
}

/// Adds the clauses that turn `item` into `migrated`, as many as fit in one request.
fn add_clauses(plan: &mut Plan, migration: &Migration, item: &Item, migrated: &Item) {
    let aliases: Vec<_> = migration.renamed.iter().flat_map(|names| &names[1..]).collect();
    let removed = item
        .keys()
        .map(String::as_str)
        .filter(|name| !migrated.contains_key(name) && !aliases.contains(&name));
    let omitted = migration
        .renamed
        .iter()
        .map(|names| names[0])
        .filter(|name| !migrated.contains_key(name) && !item.contains_key(name));
    for stored_name in migrated.keys().map(String::as_str).chain(removed).chain(omitted) {
        if plan.conditions.len().max(plan.clauses.len()) >= MAX_TESTS && !plan.clauses.is_empty() {
            return;
        }
        let single_name = [stored_name];
        let names = migration
            .renamed
            .iter()
            .find(|names| names[0] == stored_name)
            .map_or(&single_name[..], |names| names);
        let source_index = names.iter().position(|name| item.contains_key(name)).unwrap_or(0);
        let source_name = names[source_index];
        let value = migrated.get(stored_name);
        let is_rewritten = item.get(source_name) != value;
        if names.len() == 1 && !is_rewritten {
            continue;
        }
        for name in &names[..source_index] {
            plan.add_condition(build_unchanged_predicate(item, name));
        }
        if is_rewritten {
            plan.add_condition(build_unchanged_predicate(item, source_name));
            plan.assign(create_path(stored_name), value.cloned());
        } else {
            plan.add_condition(Predicate::Exists(create_path(source_name)));
            if source_index > 0 {
                plan.clauses
                    .push((create_path(stored_name), Clause::Set(Assigned::At(create_path(source_name)))));
            }
        }
        for alias in names[1..].iter().filter(|name| item.contains_key(name)) {
            plan.assign(create_path(alias), None);
        }
    }
}

impl Plan {
    fn add_condition(&mut self, predicate: Predicate) {
        if !self.conditions.contains(&predicate) {
            self.conditions.push(predicate);
        }
    }
}
